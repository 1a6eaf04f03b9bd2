"""Proved upper bounds on the algebraic degree of Q_j and its inverse. They hold for any j, rotations and constants."""

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import cache
from itertools import pairwise
from typing import Literal, TypeAlias

from luffa._checks import flag
from luffa.analysis._word_sums import (
    MASKS,
    Basis,
    Box,
    factors,
    group_boxes,
    input_degrees,
    lightest_basis,
    monomials,
    output_degree,
)
from luffa.variant import LUFFA, Variant, as_variant

__all__ = ["Output", "bcd_bound", "distinguisher_bound", "recurrence_bound", "upper_bound", "weight_bound"]

Output: TypeAlias = Literal["all", "lowest"]
"""Whose degree: that of all output bits, or that of the lowest sum of words leaving the last SubCrumb."""
_Weights: TypeAlias = Sequence[Sequence[Fraction]]

_WEIGHED_STEPS = 16  # the weights' bound has long been 8·word_bits − 1 by then


def recurrence_bound(variant: Variant = LUFFA, *, inverse: bool = False, output: Output = "all") -> int:
    """Bound the degree by carrying a bound for each of the 15 sums of four words through the S-box's normal form.

    The bound takes no notice of the block's size, and so passes 255.

    >>> [recurrence_bound(Variant(steps=steps)) for steps in range(1, 6)]
    [3, 8, 22, 60, 164]
    """
    boxes = group_boxes(variant, flag("inverse", inverse))
    return output_degree(*_last_sums(boxes, variant.steps, output), input_degrees(boxes, variant.steps - 1))


def bcd_bound(variant: Variant = LUFFA, *, inverse: bool = False, output: Output = "all") -> int:
    """Bound the degree by Boura, Canteaut and De Cannière's rule, or by `recurrence_bound` where that is lower.

    A layer of S-boxes put before a function of degree d in n bits leaves a degree of at most n − (n − d)/γ, where γ is
    the greatest (4 − i)/(4 − δ_i), and δ_i the highest degree of a product of i output bits of the S-box.

    >>> [bcd_bound(Variant(version=1, steps=steps)) for steps in range(5, 9)]
    [130, 214, 242, 251]
    """
    n, bound, gamma = 8 * as_variant(variant).word_bits, 1, _gamma(group_boxes(variant, flag("inverse", inverse))[0])
    for steps in range(1, variant.steps + 1):
        by_recurrence = recurrence_bound(variant.replace(steps=steps), inverse=inverse, output=output)
        bound = min(by_recurrence, math.floor(n - (n - bound) / gamma))
    return bound


def weight_bound(variant: Variant = LUFFA, *, inverse: bool = False, output: Output = "all") -> int:
    """Bound the degree by weighing monomials, which joins the arguments of `recurrence_bound` and `bcd_bound`.

    Give each of four independent sums of words a weight at each step, 1 at the input; a monomial weighs the sum of
    its variables' weights. MixWord, read backwards, never adds weight. An S-box adds at most a constant that its normal
    form shows, and a step has only 2·word_bits S-boxes. A linear program proposes the weights, and the bound is then
    computed from them in exact arithmetic, so it is sound whatever the solver returns.

    >>> weight_bound(Variant(version=1))
    248
    """
    boxes, ceiling = group_boxes(variant, flag("inverse", inverse)), 8 * variant.word_bits - 1
    last_boxes, masks = _last_sums(boxes, variant.steps, output)
    if variant.steps > _WEIGHED_STEPS:
        return ceiling
    basis = lightest_basis(input_degrees(boxes, variant.steps - 1))
    last_terms = frozenset(term for box in last_boxes for mask in masks for term in monomials(box, (mask,), basis))
    weights = _propose_weights(boxes, basis, last_terms, variant.steps, variant.word_bits)
    return min(math.floor(_bound_from_weights(weights, boxes, basis, last_terms, variant.word_bits)), ceiling)


def upper_bound(variant: Variant = LUFFA, *, inverse: bool = False, output: Output = "all") -> int:
    """Return the least of the three bounds.

    >>> upper_bound(Variant(shuffle=False, steps=4), output="lowest")
    34
    """
    bound = bcd_bound(variant, inverse=inverse, output=output)
    if 3 ** (variant.steps - 1) <= variant.word_bits:  # no monomial can yet run out of S-boxes, so weights gain nothing
        return bound
    return min(bound, weight_bound(variant, inverse=inverse, output=output))


def distinguisher_bound(variant: Variant = LUFFA, *, inverse: bool = False, output: Output = "lowest") -> int:
    """Return `upper_bound` over cubes that the first SubCrumb maps affinely, such as those of one bit in each S-box.

    Only the remaining steps count. A cube of one order more has a balanced sum of words, or for "all" a zero sum.

    >>> distinguisher_bound(Variant(version=1, steps=5))
    33
    """
    if as_variant(variant).steps == 1:
        return 1
    return upper_bound(variant.replace(steps=variant.steps - 1), inverse=inverse, output=output)


def _last_sums(boxes: tuple[Box, ...], steps: int, output: Output) -> tuple[Sequence[Box], Sequence[int]]:
    """Return the groups and the masks of the last SubCrumb that `output` speaks of."""
    if output == "all":
        return boxes, MASKS
    if output != "lowest":
        raise ValueError(f"output must be all or lowest, not {output!r}")
    degrees = input_degrees(boxes, steps - 1)
    _, box, mask = min((output_degree([box], [mask], degrees), box, mask) for box in boxes for mask in MASKS)
    return [box], [mask]


@cache
def _gamma(box: Box) -> Fraction:
    pairs = _expansions(box, (1, 2, 4, 8))
    return max(Fraction(4 - v.bit_count(), 4 - u.bit_count()) for u, v in pairs if 0 < v < 0b1111)


@cache
def _expansions(box: Box, basis: Basis) -> list[tuple[int, int]]:
    """List the pairs (u, v) for which the product y^v of the box's outputs holds the monomial x^u of its inputs."""
    return [(u, v) for v in range(16) for u in monomials(box, factors(v, basis), basis)]


def _bound_from_weights(
    weights: _Weights, boxes: Sequence[Box], basis: Basis, last_terms: frozenset[int], word_bits: int
) -> Fraction:
    """The checker: `weights` holds four non-negative numbers for the input of every step but the first."""
    layers = [[Fraction(1)] * 4, *weights]
    weigh = [[sum((w[i] for i in range(4) if term >> i & 1), Fraction()) for term in range(16)] for w in layers]
    bound = max(weigh[-1][term] for term in last_terms)
    for before, after in pairwise(weigh):
        bound += word_bits * sum(max(before[u] - after[v] for u, v in _expansions(box, basis)) for box in boxes)
    return bound


@cache
def _propose_weights(
    boxes: Sequence[Box], basis: Basis, last_terms: frozenset[int], steps: int, word_bits: int
) -> _Weights:
    """Minimise `_bound_from_weights`. The unknowns are the weights, then each maximum that it takes."""
    import numpy as np
    from scipy.optimize import linprog

    members = np.arange(16)[:, None] >> np.arange(4) & 1
    costs = [0] * 4 * steps + [word_bits] * 2 * (steps - 1) + [1]
    blocks = []
    for step in range(steps - 1):
        for group, box in enumerate(boxes):
            u, v = np.transpose(_expansions(box, basis))
            blocks.append(rows := np.zeros((len(u), len(costs))))
            rows[:, 4 * step : 4 * step + 8] = np.hstack([members[u], -members[v]])
            rows[:, 4 * steps + 2 * step + group] = -1
    blocks.append(rows := np.zeros((len(last_terms), len(costs))))
    rows[:, 4 * steps - 4 : 4 * steps], rows[:, -1] = members[list(last_terms)], -1
    matrix = np.vstack(blocks)
    solution = linprog(costs, matrix, np.zeros(len(matrix)), bounds=[(1, 1)] * 4 + [(0, None)] * (len(costs) - 4)).x
    return [[max(Fraction(weight), Fraction()) for weight in solution[4 * k : 4 * k + 4]] for k in range(1, steps)]
