"""The first block of a collision under the real IV, which buys the freedom that the next block lacks.

At one position a message block has 8 bits, and the first step's S-boxes in three permutations ask for up to 18. What
is left falls on X_1 + 2·X_0 and X_2 + 4·X_0, the column's syndrome, which only the earlier state decides.
"""

import math
from collections.abc import Iterator
from functools import cache, partial
from operator import add

import numpy as np
from numpy.typing import NDArray

from luffa import spec
from luffa.analysis.attacks._free_start import column
from luffa.analysis.attacks._trails import FROM_MESSAGE, CollisionTrail, output_differences
from luffa.batch import permute
from luffa.lab.jobs import Job
from luffa.variant import Variant

_BATCH = 1 << 16
_MAX_SHARDS = 1 << 20
_HITS_KEPT = 4


@cache
def _message_differences(leaving: tuple[int, ...], variant: Variant) -> NDArray[np.uint8]:
    """Return, for each syndrome, a message difference under which some message makes these columns leave; else 0."""
    table = np.zeros((256, 256), np.uint8)
    for difference, entering in enumerate(FROM_MESSAGE.T):
        rows = output_differences(variant)[entering]
        x0, x1, x2 = np.ix_(*(np.flatnonzero(row == out) for row, out in zip(rows, leaving, strict=True)))
        table[x1 ^ FROM_MESSAGE[1, x0], x2 ^ FROM_MESSAGE[2, x0]] = difference
    return table


def log2_prefixes(trail: CollisionTrail, variant: Variant) -> float:
    """Return log2 of the number of random states among which one suits the trail's first step."""
    tables = (_message_differences(leaving, variant) for _, leaving in trail.first_columns())
    return sum(math.log2(table.size / np.count_nonzero(table)) for table in tables)


def _suitable(trail: CollisionTrail, variant: Variant, seed: tuple[int, ...], shard: int) -> list[list[list[int]]]:
    """Try a batch of random prefixes, and return [prefix, message difference] for the first few that suit."""
    generator = np.random.default_rng([*seed, shard])
    prefixes = generator.integers(0, variant.word_mask, (8, _BATCH), np.uint32, endpoint=True)
    inputs = spec.inject(spec.initial_state(256, variant), list(prefixes))
    state = [list(permute(np.stack(x, axis=1), j, variant, threads=1).T.copy()) for j, x in enumerate(inputs)]
    mixed = spec.inject(state, (0,) * 8)
    syndromes = np.array(spec.inject(state, mixed[0])[1:], np.uint32)  # that block makes X_0 zero
    alive, difference = np.arange(_BATCH), np.zeros((8, _BATCH), np.uint32)
    for position, leaving in reversed(list(trail.first_columns())):  # the most demanding columns first
        index = np.bitwise_or.reduce((syndromes >> position & 1) << np.arange(8, dtype=np.uint32)[:, None], axis=1)
        chosen = _message_differences(leaving, variant)[index[0], index[1]].astype(np.uint32)
        kept = np.flatnonzero(chosen)
        alive, syndromes = alive[kept], syndromes[:, :, kept]
        difference[:, alive] |= np.array(column(chosen[kept], 1 << position))
    return [[prefixes[:, i].tolist(), difference[:, i].tolist()] for i in alive[:_HITS_KEPT]]


def prefixes(
    trail: CollisionTrail, variant: Variant, seed: tuple[int, ...], job: Job
) -> Iterator[tuple[spec.Block, spec.Block]]:
    """Yield prefixes that suit the trail, each with the next block's difference. About 30 can be expected."""
    shards = min(math.ceil(2 ** log2_prefixes(trail, variant) / _BATCH / 4), _MAX_SHARDS)
    for stage in range(128):
        name = f"Trying first blocks, trail {seed[-1] + 1}, batch {stage + 1}"
        hits: list[list[list[int]]] = job.fold(
            name, partial(_suitable, trail, variant, (*seed, stage)), shards, add, []
        )
        yield from ((tuple(prefix), tuple(difference)) for prefix, difference in hits)
