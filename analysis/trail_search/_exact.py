"""The exact searches: the minimum, and every trail up to a weight."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from numbers import Real
from typing import get_args

import numpy as np

from luffa._checks import flag, integer
from luffa.analysis.trail_search import _bridge, _plan
from luffa.analysis.trail_search._code import Code, Trails, weights
from luffa.analysis.trail_search._results import Model, TrailList, TrailSearch, check_all, conclude
from luffa.analysis.trail_search._stages import CutShortError, Stages, Stop
from luffa.backend import require_native, thread_count
from luffa.lab.jobs import THREADS, Runner, as_runner
from luffa.lab.results import Evidence
from luffa.variant import LUFFA, Variant

MEMORY_LIMIT = 4.0
"""Gigabytes."""

# Raise it when a stage's shards or saved value change meaning, as they do with the tuning constants in c_accel/trails:
# an older checkpoint would otherwise skip work, and overstate a bound.
_STAGES_VERSION = 1
_SCOUTED_CORE = 12
_INSTANT_PER_STEP = 7  # budgets up to this many S-boxes a step take no time, and need no smaller ones first
_HELPFUL_STEPS = 4  # the minima for more steps cost more to prove than they save


class _Prover:
    """Raises lower bounds and lowers best trails. Both are sound at every moment, so it may be stopped anywhere."""

    def __init__(self, stages: Stages, truncated: bool, steps: int) -> None:
        self.stages, self.truncated, self.steps = stages, truncated, steps
        self.bounds = list(range(steps + 1))
        self.best = {k: stages.code.word(1, k, (k - 1) // 2) for k in range(1, steps + 1)}
        self.stopped: Stop | None = None
        self.unfinished = np.empty((0, steps), np.uint64)

    @contextmanager
    def until_stopped(self) -> Iterator[None]:
        """Leave the block at a limit or Ctrl-C, keeping the reason and what the unfinished stage had found."""
        try:
            yield
        except CutShortError as cut:
            self.stopped, self.unfinished = cut.reason, cut.found
            self.offer(cut.found)
        except KeyboardInterrupt:
            self.stopped = "interrupt"

    def best_weight(self, steps: int) -> int:
        return sum(pattern.bit_count() for pattern in self.best[steps])

    def offer(self, found: Trails) -> None:
        """Keep the first of these trails if it is the best yet."""
        steps = found.shape[1]
        if len(found) and weights(found)[0] < self.best_weight(steps):
            self.best[steps] = found[0].tolist()

    def scout(self, steps: int) -> None:
        """Find a good code word quickly, by trying light cores only. It is a truncated trail too."""
        if steps > 1:
            budget, name = self.best_weight(steps) - 1, f"a first trail of {steps} steps"
            bounds = list(range(steps + 1))
            self.offer(self.stages.from_cores(name, False, steps, budget, bounds, lightest=True, limit=_SCOUTED_CORE))

    def prepare(self, goal: int) -> None:
        """Bound the shorter trails, as far as their share of the goal."""
        for steps in range(2, min(self.steps, _HELPFUL_STEPS + 1)):
            self.scout(steps)
            self.climb(steps, math.ceil(goal * steps / self.steps))

    def climb(self, steps: int, goal: int) -> None:
        """Reach the goal by rising budgets, each several times as costly as the last, so that bounds come early."""
        stride = max(1, steps // 2 * (1 if self.truncated else 2))
        goal = min(goal, self.best_weight(steps))
        for bound in reversed(range(goal, min(goal - 1, _INSTANT_PER_STEP * steps), -stride)):
            self.prove(steps, bound)

    def prove(self, steps: int, goal: int) -> None:
        """Show that no trail is lighter than the goal, or else find the minimum."""
        budget = min(goal, self.best_weight(steps)) - 1
        if budget < self.bounds[steps]:
            return
        if self.truncated and steps == _bridge.STEPS:
            self.offer(_bridge.lightest(self.stages, budget, self.bounds))
        else:
            name = f"{steps} steps up to {budget}"
            self.offer(self.stages.from_cores(name, self.truncated, steps, budget, self.bounds, lightest=True))
        raised = min(budget + 1, self.best_weight(steps))
        self.bounds = _plan.combined([*self.bounds[:steps], raised, *self.bounds[steps + 1 :]])


@contextmanager
def _prover(
    variant: Variant, model: Model, linear: bool, memory_limit: float, runner: Runner, **goal: int | None
) -> Iterator[_Prover]:
    if model not in get_args(Model):
        raise ValueError(f"model must be code or truncated, not {model!r}")
    if not isinstance(memory_limit, Real) or not 0 < float(memory_limit) < 1e6:
        raise ValueError(f"the memory limit must be a positive number of gigabytes, not {memory_limit!r}")
    require_native("the trail search")
    code = Code.of(variant, linear)
    question = {"steps": variant.steps, "rotations": variant.rotations, "word_bits": variant.word_bits, **goal}
    runner = as_runner(runner)
    with runner.start("trail search", version=_STAGES_VERSION, model=model, linear=linear, **question) as job:
        stages = Stages(job, code, int(float(memory_limit) * 1e9), thread_count(runner.threads))
        yield _Prover(stages, model == "truncated", variant.steps)


def search(
    variant: Variant = LUFFA,
    model: Model = "code",
    *,
    linear: bool = False,
    prove: int | None = None,
    memory_limit: float = MEMORY_LIMIT,
    runner: Runner = THREADS,
) -> TrailSearch:
    """Find the fewest active S-boxes of any trail through `variant.steps` steps, and prove it.

    The result depends on the steps, the rotations and the word size, and holds for every value of the other fields. A
    time limit, Ctrl-C or the memory limit ends the search with the bound proved and the best trail found until then.

    Args:
        model: in "code" all active S-boxes of a step carry the same difference, so a trail is a word of the code
            [I | A | A² | …] of MixWord's matrix A. In "truncated" they carry any nonzero ones, so the bound holds for
            every characteristic.
        linear: search masks, which follow the inverse transpose of A, rather than differences.
        prove: go straight for this lower bound, without the ones below it, and stop there.
        memory_limit: in gigabytes.

    >>> result = search(Variant(steps=3), "truncated")
    >>> result.lower_bound, result.best, result.proved
    (14, 14, True)
    """
    linear, prove = flag("linear", linear), None if prove is None else integer("prove", prove, 1)
    with _prover(variant, model, linear, memory_limit, runner, prove=prove) as prover, prover.until_stopped():
        steps = variant.steps
        prover.scout(steps)
        goal = min(prover.best_weight(steps), prove or 64 * steps)
        if goal > prover.bounds[steps]:
            prover.prepare(goal)
            (prover.prove if prove else prover.climb)(steps, goal)
    return conclude(variant, model, linear, prover.best[variant.steps], prover.bounds[variant.steps], prover.stopped)


def minima(
    variant: Variant = LUFFA,
    model: Model = "code",
    *,
    linear: bool = False,
    memory_limit: float = MEMORY_LIMIT,
    runner: Runner = THREADS,
) -> dict[int, TrailSearch]:
    """Do what `search` does for each number of steps from 2 to `variant.steps`, as one job.

    >>> {steps: result.best for steps, result in minima(Variant(steps=4), "code").items()}
    {2: 5, 3: 14, 4: 33}
    """
    linear = flag("linear", linear)
    with _prover(variant, model, linear, memory_limit, runner, fewest_steps=2) as prover, prover.until_stopped():
        for steps in range(2, variant.steps + 1):
            prover.scout(steps)
        for steps in range(2, variant.steps + 1):
            prover.climb(steps, prover.best_weight(steps))
    return {
        k: conclude(variant.replace(steps=k), model, linear, prover.best[k], prover.bounds[k], prover.stopped)
        for k in range(2, variant.steps + 1)
    }


def list_trails(
    variant: Variant = LUFFA,
    model: Model = "code",
    *,
    max_weight: int,
    linear: bool = False,
    memory_limit: float = MEMORY_LIMIT,
    runner: Runner = THREADS,
) -> TrailList:
    """List every trail of two or more steps with at most `max_weight` active S-boxes, up to rotation.

    The other arguments are those of `search`. A list that was cut short says so. Checking the trails can take longer
    than finding them, and has the time limit afresh.

    >>> list_trails(Variant(steps=2), "code", max_weight=7).counts
    {5: 2, 6: 2, 7: 2}
    """
    linear, max_weight = flag("linear", linear), integer("max_weight", max_weight, 0)
    with _prover(variant, model, linear, memory_limit, runner, max_weight=max_weight) as prover:
        steps = integer("the number of steps to list", variant.steps, 2)
        budget, found = min(max_weight, 64 * steps), prover.unfinished
        with prover.until_stopped():
            prover.prepare(budget + 1)
            name = f"all of {steps} steps up to {budget}"
            found = prover.stages.from_cores(name, prover.truncated, steps, budget, prover.bounds)
    if (stopped := prover.stopped) and prover.unfinished.shape[1] == steps:
        found = prover.unfinished
    trails = tuple(map(tuple, prover.stages.code.classes(found).tolist()))
    # After Ctrl-C nobody wants to wait long for the checker.
    passed, cut = check_all(trails, variant, model, linear, 1 if stopped == "interrupt" else runner.time_limit)
    stopped = stopped or cut
    return TrailList(
        evidence=Evidence.FOUND if stopped else Evidence.PROVED,
        variant=variant,
        model=model,
        linear=linear,
        max_weight=max_weight,
        trails=trails[:passed],
        complete=not stopped,
        stopped=stopped,
    )
