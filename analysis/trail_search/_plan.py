"""Which cores a search must list, and when it may drop a partial trail. Only weights are looked at here.

The *core* of a trail is its lightest pair of neighbouring steps. With an even number of steps only the pairs
(0, 1), (2, 3), … compete, which tile the trail; with an odd number, all do.
"""

import math
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from luffa.analysis.trail_search._code import Code, Trails

Need: TypeAlias = NDArray[np.uint16]

WEIGHTS = 65
_MAX_SHARDS = 1 << 14
_PATTERNS_PER_SHARD = 1_000_000  # a tenth of a second or so


def combined(bounds: Sequence[int]) -> list[int]:
    """Raise each lower bound, indexed by the number of steps, to the best sum of two for fewer steps.

    >>> combined([0, 1, 5, 14, 33, 0, 0, 0, 0])
    [0, 1, 5, 14, 33, 34, 38, 47, 66]
    """
    raised: list[int] = []
    for steps, bound in enumerate(bounds):
        raised.append(max([bound, *(raised[k] + raised[steps - k] for k in range(1, steps))]))
    return raised


def need(code: Code, steps: int, bounds: Sequence[int]) -> Need:
    """Return, at [c, k, w], the least that k more steps add beyond a pattern of weight w if the core weighs c."""
    core, end = np.arange(2 * WEIGHTS - 1)[:, None], np.arange(WEIGHTS)
    neighbour = -(-end // code.spread)
    table = np.zeros((len(core), steps, WEIGHTS), np.uint16)
    for k in range(1, steps - 1):
        # The steps fall into pairs that are no lighter than the core. An odd one pairs up with the pattern itself.
        pairs = k // 2 * core + k % 2 * np.maximum(core - end, neighbour)
        known = np.maximum(np.maximum(bounds[k], bounds[k + 1] - end), neighbour + bounds[k - 1])
        table[:, k] = np.maximum(pairs, known)
    return table


def starts(code: Code, table: Need, budget: int, heaviest: int = 2 * WEIGHTS) -> Trails:
    """Return, at [a, b], the mask of steps where a core of weights a and b can begin in a trail within the budget."""
    steps, (a, b) = table.shape[1], np.indices((WEIGHTS, WEIGHTS))
    small, large = np.minimum(a, b), np.maximum(a, b)
    exists = (small > 0) & (large <= np.minimum(small * code.spread, 2 * code.word_bits)) & (a + b <= heaviest)
    masks = np.zeros((WEIGHTS, WEIGHTS), np.uint64)
    for step in range(0, steps - 1, 2 - steps % 2):
        least = a + b + table[a + b, step, a] + table[a + b, steps - 2 - step, b]
        masks[exists & (least <= budget)] |= np.uint64(1 << step)
    return masks


def heaviest_core(masks: Trails) -> int:
    """Return the most that an admitted core weighs."""
    return int(np.argwhere(masks).sum(axis=1).max(initial=0))


def shard_count(code: Code, masks: Trails, truncated: bool) -> int:
    """Return into how many shards to cut the listing of these cores."""
    lighter_side = int(np.argwhere(masks).min(axis=1).max(initial=0))
    positions = code.forward_part.bit_count()
    # Past weight 8, listing a pattern's truncated successors takes three times as long for each further position.
    costs = [3 ** max(0, w - 8) if truncated else 1 for w in range(lighter_side + 1)]
    work = sum(math.comb(positions, w) * cost for w, cost in enumerate(costs)) * 4 / positions
    return min(math.ceil(work / _PATTERNS_PER_SHARD), _MAX_SHARDS)
