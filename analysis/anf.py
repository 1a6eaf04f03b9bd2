"""An S-box as polynomials over GF(2): its algebraic normal form. x0 and y0 are the lowest input and output bits.

A number u stands for the monomial x^u, the product of the x_i with bit i of u set. An output mask selects a
component, the sum of those output bits: mask 1 is y0, mask 3 is y0 + y1.
"""

import numpy as np

from luffa._checks import integer
from luffa.analysis import _walsh
from luffa.analysis.sbox import LUFFA_V2, Box, SBox

__all__ = ["coefficients", "degrees", "monomials", "polynomial"]


def coefficients(box: Box = LUFFA_V2) -> tuple[int, ...]:
    """Return the Möbius transform of the box: bit i of entry u says whether y_i has the monomial x^u.

    >>> coefficients([0, 1, 1, 1])  # x0 OR x1 = x0 + x1 + x0·x1
    (0, 1, 1, 1)
    """
    box = SBox.of(box)
    form = box.array()
    for bit in range(box.input_bits):
        halves = form.reshape(-1, 2, 1 << bit)
        halves[:, 1] ^= halves[:, 0]
    return tuple(form.tolist())


def monomials(box: Box, mask: int) -> tuple[int, ...]:
    """Return the monomials of a component, in rising order.

    >>> monomials(LUFFA_V2, 0b0011)
    (0, 2, 3, 8)
    """
    box = SBox.of(box)
    mask = integer("the output mask", mask, 0, (1 << box.output_bits) - 1)
    return tuple(u for u, outputs in enumerate(coefficients(box)) if (outputs & mask).bit_count() % 2)


def polynomial(box: Box, mask: int) -> str:
    """Write a component as a polynomial, lowest degree first.

    >>> polynomial(LUFFA_V2, 0b0011)
    '1 + x1 + x3 + x0·x1'
    """
    terms = [[i for i in range(u.bit_length()) if u >> i & 1] for u in monomials(box, mask)]
    terms.sort(key=lambda term: (len(term), term))
    return " + ".join("·".join(f"x{i}" for i in term) or "1" for term in terms) or "0"


def degrees(box: Box = LUFFA_V2) -> tuple[int, ...]:
    """Return the algebraic degree of every component, indexed by output mask. A constant has degree 0.

    >>> [mask for mask, degree in enumerate(degrees()) if degree == 2]
    [3, 12, 15]
    """
    box = SBox.of(box)
    present = _walsh.parities(np.array(coefficients(box)), np.arange(1 << box.output_bits))
    return tuple((present * np.bitwise_count(np.arange(len(box)))[:, None]).max(axis=0).tolist())
