"""Finding and running the outside programs."""

import contextlib
import os
import re
import shutil
import signal
import subprocess
from collections.abc import Callable, Sequence
from pathlib import Path


def find(program: str, package: str) -> str:
    """Return the path of a program, or name the Debian package that holds it."""
    if (path := shutil.which(program)) is None:
        raise FileNotFoundError(f"this needs the program {program}: install it (on Debian, apt install {package})")
    return str(Path(path).absolute())


def run(command: Sequence[str], folder: Path, poll: Callable[[], object] = lambda: None) -> str:
    """Run a program in a folder and return what it printed. It is ended if `poll`, called meanwhile, returns true."""
    output = folder / "output.txt"
    environment = {**os.environ, "TMPDIR": str(folder)}
    with (
        output.open("wb") as file,
        subprocess.Popen(
            command, cwd=folder, env=environment, stdin=subprocess.DEVNULL, stdout=file, stderr=file, process_group=0
        ) as process,
    ):
        try:
            while process.poll() is None and not poll():
                with contextlib.suppress(subprocess.TimeoutExpired):
                    process.wait(0.2)
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)  # the whole group, since Yosys starts ABC
    text = output.read_text("utf-8", "replace")
    if process.returncode:
        causes = re.findall(r"(?im)^.*\berror\b.*$", text) or [f"exit status {process.returncode}"]
        raise ChildProcessError(f"{Path(command[0]).name} failed: {causes[0]}")
    return text
