"""Right pairs by linear algebra: three steps for nothing, and trial and error for the rest.

Hold every S-box of one step to a small flat on which it is affine. The conditions of that step then hold, those of the
steps on both sides become linear equations, and each solution follows all three.
"""

import itertools
import random
from collections.abc import Iterator
from functools import cache

import numpy as np

from luffa import spec
from luffa.analysis._trails import gf2
from luffa.analysis._trails.checker import minus_log2, step_probabilities
from luffa.analysis._trails.crumbs import right_inputs, spread
from luffa.analysis._trails.model import Block, Trail, crumb, every_box
from luffa.analysis._trails.sampling import backwards, forwards, input_of, survivors

BATCH_BITS = 14
_SHIFT_BITS = 7  # 2^7 batches from one space, so that an unlucky choice of flats is soon left behind

_Flat = tuple[int, ...]  # a point, then its directions


@cache
def _flats(sbox: tuple[int, ...], a: int, b: int) -> list[_Flat]:
    """List planes, or else lines, of right inputs of a → b on which the S-box is affine."""
    points = right_inputs(sbox, a, b)
    planes: list[_Flat] = [
        (p, p ^ q, p ^ r)
        for p, q, r, s in itertools.combinations(points, 4)
        if p ^ q == r ^ s and sbox[p] ^ sbox[q] == sbox[r] ^ sbox[s]
    ]
    return planes or [(p, p ^ q) for p, q in itertools.combinations(points, 2)]


def _offset(value: int, flat: _Flat) -> int:
    """Return an affine function of a crumb that is 0 exactly on the flat."""
    return min(value ^ flat[0] ^ gf2.combine(flat[1:], choice) for choice in range(4))


def plan(trail: Trail) -> tuple[float, int]:
    """Return the weight that is left to trial and error, and the middle row that makes it least."""
    weights = list(map(minus_log2, step_probabilities(trail)))
    return min((sum(weights) - sum(weights[max(row - 1, 0) : row + 2]), row) for row in range(len(weights)))


def _space(trail: Trail, row: int, rng: random.Random) -> tuple[Block, list[Block]] | None:
    """Return a point and the directions of a space of values that follow rows row − 1 to row + 1; None for bad luck."""
    variant, sbox = trail.variant, trail.variant.sbox

    def flats(other: int) -> dict[int, _Flat]:
        transitions = trail.transitions(other) if 0 <= other < variant.steps else {}
        return {box: rng.choice(_flats(sbox, a, b)) for box, (a, b) in transitions.items()}

    behind = {box: (sbox[p], *(sbox[p] ^ sbox[p ^ d] for d in rest)) for box, (p, *rest) in flats(row - 1).items()}
    ahead = flats(row + 1)
    middle = {box: rng.choice(_flats(sbox, 0, 0)) for box in every_box(variant)} | flats(row)

    def syndrome(block: Block) -> int:
        sides = [(backwards(block, trail, row), behind)] if behind else []
        sides.append((forwards(spec.sub_crumb(block, variant), trail, row), ahead))
        offsets = (_offset(crumb(value, box, variant), flat) for value, side in sides for box, flat in side.items())
        return sum(offset << 4 * i for i, offset in enumerate(offsets))

    origin = spec.add(*(spread(flat[0], 1 << box, variant) for box, flat in middle.items()))
    directions = [spread(d, 1 << box, variant) for box, flat in middle.items() for d in flat[1:]]
    at_origin = syndrome(origin)
    solution, kernel = gf2.solve((syndrome(spec.add(origin, d)) ^ at_origin for d in directions), at_origin)
    if solution is None:
        return None

    def block_of(choice: int) -> Block:
        return tuple(gf2.combine(words, choice) for words in zip(*directions, strict=True))

    # Random sums, since a basis from elimination moves only a few S-boxes in its first directions.
    mixed = (
        gf2.combine(kernel, rng.getrandbits(len(kernel))) for _ in range(min(len(kernel), BATCH_BITS + _SHIFT_BITS))
    )
    return spec.add(origin, block_of(solution)), list(map(block_of, mixed))


def attempts(trail: Trail, seed: int) -> Iterator[Block | None]:
    """Try batch after batch for ever. Yield an input of Q_j that starts a right pair, or None if the batch had none."""
    rng, (_, row) = random.Random(seed), plan(trail)
    while True:
        if (space := _space(trail, row, rng)) is None:
            yield from [None] * 16  # as many batches would have taken as long
            continue
        batch, directions = np.array(space[0], np.uint32)[:, None], np.array(space[1], np.uint32).reshape(-1, 8, 1)
        for direction in directions[:BATCH_BITS]:
            batch = np.hstack([batch, batch ^ direction])
        shifts = directions[BATCH_BITS:]
        for count in range(1 << len(shifts)):
            if count:  # Gray code
                batch ^= shifts[(count & -count).bit_length() - 1]
            found = survivors(batch, trail, row, range(row - 1, row + 2))
            yield input_of(found[:, 0], trail, row) if found.size else None
