"""The scalar loop that cube sums are measured against, compiled on the spot."""

import ctypes
import os
import shlex
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from functools import cache
from importlib import resources
from pathlib import Path

_FLAGS = ("-O3", "-march=native", "-fno-tree-vectorize", "-shared", "-fPIC")


@cache
def compiled() -> Callable[[Sequence[int], int], tuple[int, ...]] | None:
    """Return the function from a block and an order to its five-step cube sum, or None without a working compiler."""
    source = resources.files("luffa.evaluation").joinpath("yardstick.c").read_bytes()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        path = str(Path(folder, "yardstick.so"))
        command = [*shlex.split(os.environ.get("CC", "cc")), *_FLAGS, "-o", path, "-x", "c", "-"]
        try:
            subprocess.run(command, input=source, capture_output=True, check=True)
            library = ctypes.CDLL(path)
        except (OSError, subprocess.CalledProcessError):
            return None

    def cube_sum(block: Sequence[int], order: int) -> tuple[int, ...]:
        state = (ctypes.c_uint32 * 8)(*block)
        library.cube_sum(state, ctypes.c_uint32(1 << order))
        return tuple(state)

    return cube_sum
