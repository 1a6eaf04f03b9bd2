"""The job runner: work cut into numbered shards, run on threads or on Dask, and merged in order.

Because shards are deterministic and merge in order, a result does not depend on threads, machines or restarts, and a
checkpoint need hold only a count and the value so far.
"""

import math
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any, Generic, Literal, TypeVar

from luffa.backend import thread_count
from luffa.lab import _checkpoint, _cluster
from luffa.lab.files import StrPath
from luffa.lab.progress import progress
from luffa.lab.results import plain

__all__ = ["THREADS", "Job", "Outcome", "Runner"]

T = TypeVar("T")
Part = TypeVar("Part")

_SAVE_SECONDS = 1.0
_POLL_SECONDS = 0.1
_TASKS_AHEAD = 16  # for each worker: enough to ride out a slow task, and the bound on memory
# A thread's task is one shard. A Dask task costs some 10 ms, so it takes as many shards as last about this long.
_DASK_TASK_SECONDS = 1.2
_MAX_TASK_SHARDS = 16


def _run_task(work: Callable[[int], Part], shards: range) -> tuple[list[Part], float]:
    started = time.monotonic()
    return [work(shard) for shard in shards], time.monotonic() - started


@dataclass(frozen=True)
class Outcome(Generic[T]):
    """The merged value of shards 0..done−1, and why the rest did not run, if they did not."""

    value: T
    done: int
    stopped: Literal["time-limit", "interrupt"] | None


@dataclass(frozen=True)
class Runner:
    """Where and for how long a job runs. None of this changes its result.

    Attributes:
        threads: how many threads to use; all cores by default.
        checkpoint: a file in which progress is saved every second, and from which the same job resumes.
        scheduler: the address of a Dask scheduler, or a `distributed.Client`, to use instead of threads.
        time_limit: seconds after which the job stops.

    >>> with Runner(threads=2).start("squares", count=10) as job:
    ...     job.fold("sum", lambda shard: shard**2, 10, lambda total, part: total + part, 0)
    285
    """

    threads: int | None = None
    checkpoint: StrPath | None = None
    scheduler: Any = None
    time_limit: float | None = None

    def __post_init__(self) -> None:
        thread_count(self.threads)
        if isinstance(self.time_limit, str):
            raise TypeError("the time limit must be a number of seconds, not a string")
        if self.time_limit is not None and not self.time_limit > 0:
            raise ValueError(f"the time limit must be a positive number of seconds, not {self.time_limit}")

    @contextmanager
    def start(self, name: str, /, **parameters: Any) -> Iterator["Job"]:
        """Open a job. `parameters` must be everything its result depends on: they identify its checkpoint."""
        with ExitStack() as stack:
            yield Job(self, plain({"name": name, **parameters}), stack)


THREADS = Runner()
"""The default: every core of this machine, no checkpoint, no time limit."""


def as_runner(runner: object) -> Runner:
    """Return an argument that is a Runner, and refuse any other by name."""
    if not isinstance(runner, Runner):
        raise TypeError(f"runner must be a Runner, such as Runner(threads=2), not {type(runner).__name__}")
    return runner


class Job:
    """One or more stages that share workers, a time limit and a checkpoint. `Runner.start` makes it.

    Attributes:
        stop: one byte that turns 1 when the job stops early. A shard that can outlast half a second should poll it
            and return; what it then returns is discarded.
    """

    def __init__(self, runner: Runner, identity: dict[str, Any], stack: ExitStack) -> None:
        self.stop = bytearray(1)
        self._path, self._identity = runner.checkpoint, identity
        self._deadline = time.monotonic() + float(runner.time_limit or math.inf)
        self._stopped: Literal["time-limit", "interrupt"] | None = None
        self._stages = {} if self._path is None else _checkpoint.load(self._path, identity)
        self._done_on_disk = {stage: saved["done"] for stage, saved in self._stages.items()}
        self._submit: Callable[..., Future[Any]]
        self._task_seconds = 0 if runner.scheduler is None else _DASK_TASK_SECONDS
        if runner.scheduler is None:
            self._workers = thread_count(runner.threads)
            self._submit = stack.enter_context(ThreadPoolExecutor(self._workers)).submit
        else:
            self._submit, self._workers = stack.enter_context(_cluster.connect(runner.scheduler))
        self._save()  # an unwritable checkpoint should fail now, not after the first hour

    def fold(
        self, stage: str, work: Callable[[int], Part], shards: int, merge: Callable[[T, Part], T], initial: T
    ) -> T:
        """Return `initial` merged with work(0), …, work(shards − 1); raise KeyboardInterrupt or TimeoutError if cut."""
        outcome = self.try_fold(stage, work, shards, merge, initial)
        if outcome.stopped == "interrupt":
            raise KeyboardInterrupt
        if outcome.stopped:
            raise TimeoutError(f"the time limit was reached after {outcome.done} of {shards} shards of {stage}")
        return outcome.value

    def try_fold(
        self, stage: str, work: Callable[[int], Part], shards: int, merge: Callable[[T, Part], T], initial: T
    ) -> Outcome[T]:
        """Like `fold`, but a time limit or Ctrl-C gives the value so far, for this stage and every later one.

        `stage` names the work in the progress bar and in the checkpoint, so it is unique within the job. `work` must
        be picklable to run on Dask. `merge` returns a new value and leaves its arguments alone; that value must come
        back unchanged from JSON (lists, not tuples).
        """
        if self.stop[0] and not self._stopped:  # shards would return at once, and pass for finished ones
            raise RuntimeError(f"{stage} cannot run: an earlier stage of this job failed")
        saved = self._stages.get(stage, {"shards": shards, "done": 0, "value": initial})
        if saved["shards"] != shards:
            raise ValueError(f"{self._path} cuts {stage} into other shards than this job does; name another file")
        done, value = saved["done"], saved["value"]
        pending: deque[Future[tuple[list[Part], float]]] = deque()
        submitted, task_shards = done, 1
        next_save = time.monotonic() + _SAVE_SECONDS
        try:
            with progress(stage, shards - done) as advance:
                while done < shards and not self._stopped:
                    while len(pending) < _TASKS_AHEAD * self._workers and submitted < shards:
                        # Tasks shrink towards the end, so that the workers finish together.
                        count = max(1, min(task_shards, (shards - submitted) // (2 * self._workers)))
                        pending.append(self._submit(_run_task, work, range(submitted, submitted + count)))
                        submitted += count
                    parts: list[Part] = []
                    if wait([pending[0]], _POLL_SECONDS).done:
                        parts, seconds = pending.popleft().result()
                        task_shards = min(int(self._task_seconds * len(parts) / (seconds + 1e-9)), _MAX_TASK_SHARDS)
                    for part in parts:
                        # One assignment, so that Ctrl-C cannot part the count from the value.
                        done, value = done + 1, merge(value, part)
                    advance(len(parts))
                    if (now := time.monotonic()) >= self._deadline and done < shards:
                        self._stopped = "time-limit"
                    if now >= next_save and self._record(stage, shards, done, value):
                        next_save = time.monotonic() + _SAVE_SECONDS  # a large checkpoint takes long to save
        except KeyboardInterrupt:
            self._stopped = "interrupt"
        finally:
            self.stop[0] |= done < shards
            for future in pending:
                future.cancel()
            self._record(stage, shards, done, value)
        return Outcome(value, done, self._stopped if done < shards or self._stopped == "interrupt" else None)

    def _record(self, stage: str, shards: int, done: int, value: Any) -> bool:
        """Save a stage if it has moved on, and return whether it had."""
        if self._path is None or self._done_on_disk.get(stage) == done:
            return False
        self._stages[stage] = {"shards": shards, "done": done, "value": value}
        self._save()
        self._done_on_disk[stage] = done
        return True

    def _save(self) -> None:
        if self._path is not None:
            _checkpoint.save(self._path, self._identity, self._stages)
