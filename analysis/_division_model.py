"""Division trails through Q_j as clauses.

The state is written in the basis of word sums with the lowest degrees: plain words would hide the cancellations that
make Luffa's distinguishers work. A literal says whether its state bit is a factor of the product being followed.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from typing import TypeAlias

from luffa.analysis._word_sums import (
    Basis,
    Box,
    coordinates,
    factors,
    group_boxes,
    input_degrees,
    lightest_basis,
    monomials,
)
from luffa.analysis.sat import FALSE, Formula, SatWord
from luffa.variant import Variant

Term: TypeAlias = tuple[int, int, int]
"""A monomial of the input of one of the last S-boxes: its group, its bit position and its factors."""

_IDENTITY = tuple(range(16))
# The trails of (s, t) → (s, s ⊕ t), with s as bit 0 and t as bit 1 before, and as bits 2 and 3 after.
_ADDITION = (0b00_00, 0b01_01, 0b10_01, 0b10_10, 0b11_11)


class DivisionModel:
    """The trails from a cube, given by its directions after the tweak, to the input of the last SubCrumb."""

    def __init__(self, directions: Iterable[Sequence[int]], variant: Variant) -> None:
        self.formula, self._variant, boxes = Formula(), variant, group_boxes(variant)
        self._basis = lightest_basis(input_degrees(boxes, max(variant.steps - 1, 1)))
        spans = _crumb_spans(directions, variant.word_bits)
        starts = [
            [_first_products(box, self._basis, frozenset(spans[group, i])) for i in range(variant.word_bits)]
            for group, box in enumerate(boxes)
        ]
        self._least_factors = sum(min(map(int.bit_count, products)) for group in starts for products in group)
        self._degrees = input_degrees(boxes, max(variant.steps - 2, 0))
        # A single step ends with the S-boxes that the start has already passed.
        self._last_boxes = boxes if variant.steps > 1 else (_IDENTITY, _IDENTITY)
        self._words = self._join([[self._start(products) for products in group] for group in starts])
        for step in range(variant.steps - 1):
            if step:
                self._words = self._join([self._sub_crumb(group, box) for group, box in enumerate(boxes)])
            for k in range(4):
                self._words[k], self._words[k + 4] = self._mix_word(self._words[k], self._words[k + 4])

    def terms(self, group: int, position: int, mask: int) -> list[Term]:
        """Return the monomials, none dividing another, of a sum of the outputs of one of the last S-boxes."""
        found = monomials(self._last_boxes[group], (mask,), self._basis)
        return [(group, position, u) for u in found if not any(u != other and u & other == u for other in found)]

    def is_too_light(self, term: Term) -> bool:
        """Return whether counting degrees already rules out a trail: a pigeonhole argument, on which solvers stall."""
        return sum(self._degrees[mask] for mask in factors(term[2], self._basis)) < self._least_factors

    def ends_within(self, term: Term) -> list[int]:
        """Return the assumptions that the trail ends in a divisor of the term."""
        group, position, monomial = term
        allowed = {(4 * group + k, position) for k in range(4) if monomial >> k & 1}
        ends = ((k, i, bit) for k, word in enumerate(self._words) for i, bit in enumerate(word.bits))
        return [-bit for k, i, bit in ends if bit != FALSE and (k, i) not in allowed]

    def _join(self, groups: Sequence[Sequence[Sequence[int]]]) -> list[SatWord]:
        return [SatWord(self.formula, bits) for crumbs in groups for bits in zip(*crumbs, strict=True)]

    def _start(self, products: list[int]) -> Sequence[int]:
        if products == [0]:
            return [FALSE] * 4
        self.formula.restrict(crumb := self.formula.word(4).bits, products)
        return crumb

    def _sub_crumb(self, group: int, box: Box) -> list[Sequence[int]]:
        crumbs: list[Sequence[int]] = []
        for crumb in zip(*(word.bits for word in self._words[4 * group : 4 * group + 4]), strict=True):
            image = crumb
            if set(crumb) != {FALSE}:
                image = self.formula.word(4).bits
                self.formula.restrict(crumb + image, _transitions(box, self._basis))
            crumbs.append(image)
        return crumbs

    def _add(self, source: SatWord, target: SatWord) -> tuple[SatWord, SatWord]:
        """XOR one word into another. Unlike a value, the source changes too: it may hand its factor over."""
        pairs = []
        for pair in zip(source.bits, target.bits, strict=True):
            pairs.append(pair if pair[0] == FALSE else self.formula.word(2).bits)
            if pair[0] != FALSE:
                self.formula.restrict([*pair, *pairs[-1]], _ADDITION)
        source, target = self._join([pairs])
        return source, target

    def _mix_word(self, left: SatWord, right: SatWord) -> tuple[SatWord, SatWord]:
        s1, s2, s3, s4 = self._variant.rotations
        left, right = self._add(left, right)
        right, left = self._add(right, left.rotate_left(s1))
        left, right = self._add(left, right.rotate_left(s2))
        right, left = self._add(right, left.rotate_left(s3))
        return left, right.rotate_left(s4)


def _crumb_spans(directions: Iterable[Sequence[int]], word_bits: int) -> dict[tuple[int, int], set[int]]:
    """Split the cube into one subspace of differences for each S-box."""
    spans: dict[tuple[int, int], set[int]] = defaultdict(lambda: {0})
    for index, block in enumerate(directions):
        crumbs = {
            (g, i): sum((block[4 * g + k] >> i & 1) << k for k in range(4)) for g in (0, 1) for i in range(word_bits)
        }
        (place, *others) = (place for place, crumb in crumbs.items() if crumb)
        if others:
            raise ValueError(f"direction {index} meets several S-boxes; the division property needs each within one")
        spans[place] |= {crumbs[place] ^ other for other in spans[place]}
    return spans


def _minimal(products: Iterable[int]) -> list[int]:
    found = list(products)
    return [v for v in found if not any(other != v and other & v == other for other in found)]


@cache
def _first_products(box: Box, basis: Basis, span: frozenset[int]) -> list[int]:
    """Return the least products of an S-box's outputs whose sum over some coset of `span` is not zero."""
    images = [[coordinates(box[base ^ x], basis) for x in span] for base in range(16)]
    return _minimal(v for v in range(16) if any(sum(y & v == v for y in coset) % 2 for coset in images))


@cache
def _transitions(box: Box, basis: Basis) -> frozenset[int]:
    """Return u | v << 4 for the least products y^v that hold a multiple of x^u."""
    forms = [monomials(box, factors(v, basis), basis) for v in range(16)]
    return frozenset(
        u | v << 4 for u in range(16) for v in _minimal(v for v in range(16) if any(t & u == u for t in forms[v]))
    )
