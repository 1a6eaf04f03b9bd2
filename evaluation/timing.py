"""Timing that survives a busy machine: contenders take turns, and each keeps its best."""

import math
import time
from collections.abc import Callable, Mapping
from typing import TypeVar

from luffa.lab.progress import progress

__all__ = ["race"]

Name = TypeVar("Name")

_SAMPLE_SECONDS = 1e-4  # long beside the clock's own cost, short beside a scheduler's time slice
_FEWEST_TURNS = 3


def _sample(call: Callable[[], object], repeats: int) -> float:
    turns = range(repeats)
    started = time.perf_counter()
    for _ in turns:
        call()
    return max(time.perf_counter() - started, 1e-9) / repeats


def race(calls: Mapping[Name, Callable[[], object]], seconds: float = 1.0) -> dict[Name, float]:
    """Run the calls in turn for about `seconds` in all, and return each one's least time per call, in seconds.

    Taking turns gives all the same clock speed and the same neighbours, so ratios hold where absolute times do not.

    >>> times = race({"nothing": lambda: None, "a sum": lambda: sum(range(1000))}, seconds=0.001)
    >>> list(times)
    ['nothing', 'a sum']
    """
    if not 0 < seconds < math.inf:
        raise ValueError(f"seconds must be a positive number, not {seconds}")
    best = {name: min(_sample(call, 1), _sample(call, 1)) for name, call in calls.items()}
    now, turns = time.perf_counter(), 0
    deadline = now + seconds
    with progress("timing", seconds) as advance:
        while calls and (turns < _FEWEST_TURNS or now < deadline):
            for name, call in calls.items():
                best[name] = min(best[name], _sample(call, math.ceil(_SAMPLE_SECONDS / best[name])))
            before, now, turns = now, time.perf_counter(), turns + 1
            advance(now - before)
    return best
