"""SubCrumb seen through sums of words: the algebra that the degree bounds and the division property share.

MixWord treats the four word pairs alike, so it commutes with any change of basis among the four words of a group. A
*mask* names a sum of those words: bit i stands for a_i in the first group and for a_{4+i} in the second. A *basis* is
four independent masks, and a *monomial* is a set of basis members, again as four bits.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import TypeAlias

from luffa import spec
from luffa.variant import Variant, as_variant

Box: TypeAlias = tuple[int, ...]
Basis: TypeAlias = tuple[int, ...]

MASKS = range(1, 16)


def group_boxes(variant: Variant, inverse: bool = False) -> tuple[Box, Box]:
    """Return SubCrumb's table in each group with the words in their natural order, so with the shuffle folded in."""
    return _group_boxes(Variant(sbox=as_variant(variant).sbox, shuffle=variant.shuffle, word_bits=1), inverse)


@cache
def _group_boxes(one_bit: Variant, inverse: bool) -> tuple[Box, Box]:
    layer = spec.sub_crumb_inverse if inverse else spec.sub_crumb
    images = [layer([x >> k % 4 & 1 for k in range(8)], one_bit) for x in range(16)]
    first, second = (tuple(sum(image[k + i] << i for i in range(4)) for image in images) for k in (0, 4))
    return first, second


def coordinates(crumb: int, basis: Sequence[int]) -> int:
    """Return the value of each mask on a crumb, the first mask giving the lowest bit."""
    return sum((crumb & mask).bit_count() % 2 << i for i, mask in enumerate(basis))


@cache
def monomials(box: Box, outputs: tuple[int, ...], basis: Basis) -> tuple[int, ...]:
    """Return the algebraic normal form, over `basis` on the input, of the product of some sums of output words."""
    table = [0] * 16
    for x, y in enumerate(box):
        table[coordinates(x, basis)] = int(coordinates(y, outputs).bit_count() == len(outputs))
    return tuple(monomial for monomial, present in enumerate(spec.normal_form(tuple(table))) if present)


def factors(monomial: int, basis: Basis) -> tuple[int, ...]:
    """Return the masks whose product a monomial is."""
    return tuple(mask for i, mask in enumerate(basis) if monomial >> i & 1)


def lightest_basis(degrees: Mapping[int, int]) -> Basis:
    """Return four independent masks of least degree. In this basis no cancellation among top terms stays hidden."""
    basis, span = [], {0}
    for mask in sorted(degrees, key=lambda mask: (degrees[mask], mask.bit_count())):
        if mask not in span:
            basis.append(mask)
            span |= {mask ^ other for other in span}
    return tuple(basis)


def heaviest_term(boxes: Iterable[Box], outputs: Iterable[int], degrees: Mapping[int, int]) -> tuple[int, ...]:
    """Return the factors of the term of highest degree in any of these output sums, given the input sums' degrees."""
    basis, outputs = lightest_basis(degrees), tuple(outputs)
    terms = (factors(term, basis) for box in boxes for mask in outputs for term in monomials(box, (mask,), basis))
    return max(terms, key=lambda term: sum(degrees[mask] for mask in term))


def output_degree(boxes: Iterable[Box], outputs: Iterable[int], degrees: Mapping[int, int]) -> int:
    """Return the degree of `heaviest_term`."""
    return sum(degrees[mask] for mask in heaviest_term(boxes, outputs, degrees))


@cache
def input_degrees(boxes: tuple[Box, ...], steps: int) -> Mapping[int, int]:
    """Bound the degree of every mask after some steps. MixWord gives both groups the greater of their two degrees."""
    return {mask: output_degree(boxes, [mask], input_degrees(boxes, steps - 1)) if steps else 1 for mask in MASKS}


def name_words(mask: int, letter: str = "a") -> str:
    """Write a sum of words, such as a0+a1 for mask 3."""
    return "+".join(f"{letter}{k}" for k in range(mask.bit_length()) if mask >> k & 1)
