"""The C kernel's shards as stages of a job."""

import base64
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal, TypeAlias

import numpy as np

from luffa import backend
from luffa.analysis.trail_search import _plan
from luffa.analysis.trail_search._code import Code, Trails, by_weight
from luffa.lab.jobs import Job

Stop: TypeAlias = Literal["time-limit", "interrupt", "memory-limit"]

_PRIME = 2_654_435_761
_NO_CORES = bytes(8 * _plan.WEIGHTS**2)
# How many times its raw size a stored trail takes at worst, while it is sorted, written to a checkpoint or returned.
_OVERHEAD = 12
# A thread has two stacks, which double as they grow, and 16 finished shards that wait to be merged.
_SHARES_PER_THREAD = 48


class CutShortError(Exception):
    """A stage did not finish, so it proves nothing. `found` holds the trails of the shards that did."""

    def __init__(self, reason: Stop, found: Trails) -> None:
        super().__init__(reason)
        self.reason, self.found = reason, found


@dataclass(frozen=True)
class Task:
    """What the kernel is to do; see search.h. `thin` drops unwanted trails before a shard returns."""

    code: Code
    truncated: bool
    lightest: bool
    steps: int
    budget: int
    shards: int
    need: bytes
    starts: bytes = _NO_CORES
    seeds: bytes = b""
    tails: tuple[tuple[bytes, int], ...] = ()
    thin: Callable[[Trails], Trails] | None = None


def _run_shard(task: Task, memory: int, stop: bytearray, shard: int) -> bytes:
    from luffa._native import trails

    isa = "portable" if backend.current() == "numpy" else backend.current()  # the kernel has no NumPy form
    shard = shard * _PRIME % task.shards  # the heavy shards lie together, which would spoil the estimate of time
    problem = task.code, task.truncated, task.lightest, task.steps, task.budget
    found = trails.run(isa, *problem, task.need, task.starts, task.seeds, task.tails, shard, task.shards, memory, stop)
    if found and task.thin and not stop[0]:
        return task.thin(np.frombuffer(found, np.uint64).reshape(-1, task.steps)).tobytes()
    return found


class Stages:
    """Runs tasks for one code and model within a job and a limit on memory, in bytes."""

    def __init__(self, job: Job, code: Code, memory: int, threads: int) -> None:
        self.job, self.code, self.memory = job, code, memory
        self._shard_memory = memory // (_SHARES_PER_THREAD * threads)
        self._halves: dict[tuple[bool, int], bytes] = {}

    def run(self, name: str, task: Task) -> Trails:
        """Return what the task finds, the lightest first."""
        latest: list[str] = []
        size = 0

        def merge(parts: list[str], found: bytes) -> list[str]:
            nonlocal latest, size
            size = (size or sum(map(len, parts)) * 3 // 4) + len(found)
            if size * _OVERHEAD > self.memory // 2:
                raise MemoryError
            little_endian = np.frombuffer(found, np.uint64).astype("<u8").tobytes()
            latest = [*parts, base64.b64encode(little_endian).decode()] if found else parts
            return latest

        stopped: Stop | None
        try:
            work = partial(_run_shard, task, self._shard_memory, self.job.stop)
            outcome = self.job.try_fold(name, work, task.shards, merge, latest)
            latest, stopped = outcome.value, outcome.stopped
        except MemoryError:
            stopped = "memory-limit"
        stored = np.frombuffer(b"".join(map(base64.b64decode, latest)), "<u8")
        found = by_weight(stored.astype(np.uint64).reshape(-1, task.steps))
        if stopped:
            raise CutShortError(stopped, found)
        return found

    def from_cores(
        self,
        name: str,
        truncated: bool,
        steps: int,
        budget: int,
        bounds: list[int],
        *,
        lightest: bool = False,
        limit: int = 128,
        thin: Callable[[Trails], Trails] | None = None,
    ) -> Trails:
        """Return some rotation of every trail within the budget, or with `lightest` at least of a lightest one."""
        task, heaviest = self._core_task(truncated, steps, budget, bounds, limit)
        halves = self._light_halves(truncated, heaviest // 2)
        return self.run(name, replace(task, lightest=lightest, seeds=halves, thin=thin))

    def _core_task(self, truncated: bool, steps: int, budget: int, bounds: list[int], limit: int) -> tuple[Task, int]:
        need = _plan.need(self.code, steps, bounds)
        starts = _plan.starts(self.code, need, budget, limit)
        shards, heaviest = _plan.shard_count(self.code, starts, truncated), _plan.heaviest_core(starts)
        tables = need[: heaviest + 1].tobytes(), starts.tobytes()
        return Task(self.code, truncated, False, steps, budget, shards, *tables), heaviest

    def _light_halves(self, truncated: bool, budget: int) -> bytes:
        """Return every core within the budget that lies in the odd half, the lightest first."""
        if not self.code.split or budget < 2:
            return b""
        if (truncated, budget) not in self._halves:
            name = f"{'truncated' if truncated else 'code'} half cores up to {budget}"
            even = self.run(name, self._core_task(truncated, 2, budget, [], budget)[0])
            if even.nbytes * self.code.word_bits // 2 * _OVERHEAD > self.memory:
                raise CutShortError("memory-limit", even[:0])
            odd = np.concatenate([self.code.rotate(even, n) for n in range(1, self.code.word_bits, 2)])
            self._halves[truncated, budget] = by_weight(np.unique(odd, axis=0)).tobytes()
        return self._halves[truncated, budget]
