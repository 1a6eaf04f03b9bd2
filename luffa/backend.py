"""Which kernels run: the fastest that this processor has, unless `LUFFA_BACKEND` or `use` says otherwise."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from luffa._checks import integer

__all__ = ["BACKENDS", "available", "current", "require_native", "thread_count", "use"]

BACKENDS = ("avx512", "avx2", "ssse3", "neon", "portable", "numpy")
_MAX_THREADS = 1024

_chosen: str | None = None


@cache
def available() -> tuple[str, ...]:
    """Return the back ends that this build and this processor can run, fastest first.

    >>> available()[-1]
    'numpy'
    """
    try:
        from luffa._native import cpu
    except ImportError:  # installed without a compiler
        return ("numpy",)
    return (*cpu.instruction_sets(), "numpy")


def _checked(name: str) -> str:
    if name not in BACKENDS:
        raise ValueError(f"unknown back end {name!r}: choose from {', '.join(available())}")
    if name not in available():
        raise ValueError(f"the {name} back end cannot run here: choose from {', '.join(available())}")
    return name


def current() -> str:
    """Return the name of the back end in use."""
    global _chosen
    if _chosen is None:
        _chosen = _checked(os.environ.get("LUFFA_BACKEND", "").strip().lower() or available()[0])
    return _chosen


@contextmanager
def use(name: str) -> Iterator[None]:
    """Use one back end, in every thread, inside a `with` block.

    >>> with use("numpy"):
    ...     current()
    'numpy'
    """
    global _chosen
    previous, _chosen = _chosen, _checked(name)
    try:
        yield
    finally:
        _chosen = previous


def require_native(purpose: str) -> None:
    """Refuse, naming `purpose`, where the package was installed without its C kernels."""
    if available() == ("numpy",):
        raise ImportError(f"{purpose} needs the C build: install GCC or Clang and Python's headers, then reinstall")


def thread_count(threads: int | None = None) -> int:
    """Return `threads` checked, or for None the number of cores that this process may use.

    >>> thread_count(3)
    3
    """
    if threads is not None:
        return integer("threads", threads, 1, _MAX_THREADS)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
