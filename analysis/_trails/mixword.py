"""MixWord as a linear map, and the code [I | A | A² | …] that repeating it defines."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from luffa import spec
from luffa._checks import flag
from luffa.analysis._trails import gf2
from luffa.analysis._trails.model import TruncatedTrail, as_pattern, boxes, every_box, halves, join
from luffa.variant import LUFFA, Variant, as_variant


def mix_pair(left: Any, right: Any, variant: Variant, linear: bool) -> tuple[Any, Any]:
    """Take a difference through MixWord, or a mask through its inverse transpose."""
    if not linear:
        return spec.mix_word(left, right, variant)
    # Transposing and inverting keeps each rotation and turns each XOR round.
    (s1, s2, s3, s4), n = variant.rotations, variant.word_bits
    left = spec.rol(left ^ right, s1, n)
    right = spec.rol(right ^ left, s2, n)
    left = spec.rol(left ^ right, s3, n)
    return left, spec.rol(right ^ left, s4, n)


def unmix_pair(left: Any, right: Any, variant: Variant, linear: bool) -> tuple[Any, Any]:
    """Undo `mix_pair`."""
    if not linear:
        return spec.mix_word_inverse(left, right, variant)
    (s1, s2, s3, s4), n = variant.rotations, variant.word_bits
    right = spec.rol(right, -s4, n) ^ left
    left = spec.rol(left, -s3, n) ^ right
    right = spec.rol(right, -s2, n) ^ left
    return spec.rol(left, -s1, n) ^ right, right


def propagate(
    block: Sequence[Any], variant: Variant = LUFFA, *, linear: bool = False, inverse: bool = False
) -> spec.Block:
    """Take the difference or mask that leaves one SubCrumb to the one that enters the next, or back again.

    >>> [hex(word) for word in propagate([0, 0, 0, 0, 1, 0, 0, 0])[::4]]
    ['0x4401', '0x8002']
    """
    if len(block) != 8:
        raise ValueError(f"a block has 8 words, not {len(block)}")
    layer, variant = unmix_pair if inverse else mix_pair, as_variant(variant)
    lefts, rights = zip(*(layer(block[k], block[k + 4], variant, linear) for k in range(4)), strict=True)
    return lefts + rights


def _next(pattern: int, variant: Variant, linear: bool) -> int:
    return join(*mix_pair(*halves(pattern), variant, linear))


def code_word(pattern: int, variant: Variant = LUFFA, *, linear: bool = False) -> TruncatedTrail:
    """Return the word of the MixWord code that begins with this pattern, one pattern for each step.

    It is the truncated trail in which all active S-boxes of a step carry the same difference.

    >>> code_word(1, Variant(steps=3)).counts
    (1, 5, 20)
    """
    patterns = [as_pattern(pattern, variant)]
    while len(patterns) < variant.steps:
        patterns.append(_next(patterns[-1], variant, linear))
    return TruncatedTrail(patterns, variant, linear=linear)


def generator_matrix(variant: Variant = LUFFA, *, linear: bool = False) -> NDArray[np.uint8]:
    """Return [I | A | A² | …], one square for each step. Row i of A is the image of bit i; the left word comes first.

    >>> generator_matrix(Variant(steps=4)).shape
    (64, 256)
    """
    order = [base + i for base in (32, 0) for i in range(as_variant(variant).word_bits)]
    words = (code_word(1 << box, variant, linear=linear).patterns for box in order)
    return np.array([[pattern >> box & 1 for pattern in word for box in order] for word in words], np.uint8)


def mixword_polynomials(variant: Variant = LUFFA, *, linear: bool = False) -> list[list[list[int]]]:
    """Return MixWord as a 2×2 matrix over GF(2)[t]/(t^n + 1), each entry as its exponents. Row 0 gives the left word.

    >>> mixword_polynomials()[1]
    [[1, 3, 15], [1, 15]]
    """
    images = [mix_pair(*unit, as_variant(variant), flag("linear", linear)) for unit in ((1, 0), (0, 1))]
    return [[boxes(image[row]) for image in images] for row in range(2)]


def branch_number(variant: Variant = LUFFA, *, linear: bool = False) -> int:
    """Return the least number of bits set in a nonzero input of MixWord and its output together, by exhaustion.

    >>> branch_number()
    5
    """
    units = [halves(1 << box) for box in every_box(variant)]
    both_ways = [[join(*layer(*unit, variant, linear)) for unit in units] for layer in (mix_pair, unmix_pair)]
    best = 2 * len(units)
    for size in itertools.count(1):
        if best <= 2 * size:  # a word not yet seen has at least `size` bits on both sides
            break
        for images in both_ways:
            sums = (gf2.combine(chosen, -1) for chosen in itertools.combinations(images, size))
            best = min([best, *(size + total.bit_count() for total in sums)])
    return best


def right_kernel(variant: Variant = LUFFA) -> list[int]:
    """Return a basis of the words b that MixWord takes from (0, b) to some (a′, 0): those with b·(1 + t^σ2) = 0.

    >>> [hex(b) for b in right_kernel()]
    ['0x55555555', '0xaaaaaaaa']
    """
    return gf2.solve(spec.mix_word(0, 1 << i, variant)[1] for i in range(as_variant(variant).word_bits))[1]
