"""Eight truncated steps, met in the middle.

The lightest trails have two heavy steps side by side, where nearly any pattern can follow any other, so extending step
by step would list billions of successors. Instead a *head* of the first steps and a *tail* of the last ones are bridged
by the one step between them. Read in one direction or the other, a trail has a head of four steps within half the
budget. Either its tail is light, and is on a short list; or it is not, which leaves so little room that the head has
few continuations by one step. Those are heads of five steps, to which the same applies again.
"""

from functools import partial

import numpy as np

from luffa.analysis.trail_search import _plan
from luffa.analysis.trail_search._code import Code, Trails, by_weight, weights
from luffa.analysis.trail_search._stages import CutShortError, Stages, Task

STEPS = 8

_HEAD_STEPS = 4


def tail_limits(budget: int) -> dict[int, int]:
    """Return the most that a listed tail weighs, by its steps. Any values give the same minimum; these are fast."""
    return {3: budget // 3, 2: budget * 2 // 11}


def _shard_count(budget: int) -> int:
    return 1 << min(max(budget - 80, 0) * 2 // 3, 12)


def _lightest_by_both_ends(code: Code, trails: Trails) -> Trails:
    return np.unique(np.concatenate([code.lightest_by_end(trails, end) for end in (0, -1)]), axis=0)


def lightest(stages: Stages, budget: int, bounds: list[int]) -> Trails:
    """Return some trails within the budget, a lightest one first; none only if there are none."""
    name, limits = f"{STEPS} steps up to {budget}", {_HEAD_STEPS: budget // 2, **tail_limits(budget)}
    thin = partial(_lightest_by_both_ends, stages.code)
    lists = {
        steps: stages.from_cores(f"{name}: {steps} steps up to {limit}", True, steps, limit, bounds, thin=thin)
        for steps, limit in limits.items()
    }
    found = np.empty((0, STEPS), np.uint64)
    for way, code, order in (("forward", stages.code, 1), ("backward", stages.code.reversed(), -1)):
        task = Task(
            code,
            truncated=True,
            lightest=True,
            steps=STEPS,
            budget=int(weights(found).min(initial=budget + 1)) - 1,
            shards=_shard_count(budget),
            need=_plan.need(code, STEPS, bounds)[0].tobytes(),
            seeds=code.lightest_by_end(lists[_HEAD_STEPS][:, ::order], -1).tobytes(),
            tails=tuple((code.lightest_by_end(lists[k][:, ::order], 0).tobytes(), limits[k]) for k in (2, 3)),
        )
        try:
            stage = f"{name}: bridging {way} to tails up to {limits[3]} and {limits[2]}"  # the limits shape the shards
            found = by_weight(np.concatenate([found, stages.run(stage, task)[:, ::order]]))
        except CutShortError as cut:
            raise CutShortError(cut.reason, by_weight(np.concatenate([found, cut.found[:, ::order]]))) from None
    return found
