"""What one S-box can do to a difference or a mask, as the searches see it."""

import itertools
import math
from functools import cache

from luffa import spec
from luffa.analysis import ddt, lat
from luffa.analysis._trails.model import Block
from luffa.variant import Variant

# Weights such as log2(16/6) are rounded to this grid, on which floats add exactly.
_GRID = 2.0**-40


@cache
def crumb_weights(sbox: tuple[int, ...], linear: bool) -> dict[tuple[int, int], float]:
    """Return the weight of every possible transition (a, b), (0, 0) included."""
    chances = (lat.table(sbox, "squared-correlation") if linear else ddt.table(sbox, "probability")).values
    cells = itertools.product(range(16), repeat=2)
    return {(a, b): round(-math.log2(chances[a, b]) / _GRID) * _GRID for a, b in cells if chances[a, b]}


def least_weight(variant: Variant, linear: bool) -> float:
    """Return the least that an active S-box can weigh."""
    return min(weight for (a, _), weight in crumb_weights(variant.sbox, linear).items() if a)


@cache
def right_inputs(sbox: tuple[int, ...], a: int, b: int) -> tuple[int, ...]:
    """Return the inputs x with S(x) ⊕ S(x ⊕ a) = b."""
    return ddt.inputs(sbox, a, b)


def spread(value: int, pattern: int, variant: Variant) -> Block:
    """Return the block in which every S-box of a pattern reads the crumb `value`, and the others 0."""
    block = [0] * 8
    for words, positions in zip(spec.crumb_words(variant), divmod(pattern, 2**32), strict=True):
        for i, k in enumerate(words):
            block[k] = positions * (value >> i & 1)
    return tuple(block)
