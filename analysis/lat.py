"""How linear masks pass through an S-box. a·x is the parity of the bits of x that the mask a selects."""

import math
from collections.abc import Callable
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from luffa._checks import integer
from luffa.analysis import _walsh, ddt
from luffa.analysis.sbox import LUFFA_V2, Box, SBox
from luffa.analysis.sbox_table import SBoxTable

__all__ = [
    "Scale",
    "autocorrelation",
    "branch_number",
    "inputs",
    "linear_structures",
    "linearity",
    "nonlinearity",
    "table",
    "weight",
]

Scale = Literal["matches-half", "matches", "walsh", "bias", "correlation", "squared-correlation"]

_FROM_WALSH: dict[str, Callable[[NDArray[Any], int], NDArray[Any]]] = {
    "matches-half": lambda walsh, size: (walsh >> 1).astype(np.int32),
    "matches": lambda walsh, size: ((walsh + size) >> 1).astype(np.int32),
    "walsh": lambda walsh, size: walsh.astype(np.int32),
    "bias": lambda walsh, size: walsh / (2 * size),
    "correlation": lambda walsh, size: walsh / size,
    "squared-correlation": lambda walsh, size: (walsh / size) ** 2,
}


def table(box: Box = LUFFA_V2, scale: Scale = "matches-half") -> SBoxTable:
    """Return the linear approximation table: cell (a, b) says how often a·x = b·S(x), in the chosen scale.

    With k matches among N inputs: "matches" is k, "matches-half" k − N/2, "walsh" 2k − N, "bias" k/N − 1/2,
    "correlation" 2k/N − 1, and "squared-correlation" its square, also called the linear probability.

    >>> [table(scale=scale)[1, 1] for scale in ("matches", "matches-half", "walsh", "correlation")]
    [4, -4, -8, -0.5]
    """
    if scale not in _FROM_WALSH:
        raise ValueError(f"the scale of a LAT is one of {', '.join(_FROM_WALSH)}, not {scale!r}")
    box = SBox.of(box)
    s = box.array()
    signs = np.ones((len(box), 1 << box.output_bits), np.int16)  # becomes (−1)^(b·S(x)), one bit of b at a time
    for bit in range(box.output_bits):
        flips = (1 - 2 * (s >> bit & 1)).astype(np.int16)
        np.multiply(signs[:, : 1 << bit], flips[:, None], out=signs[:, 1 << bit : 2 << bit])
    return SBoxTable(sbox=box, kind="lat", scale=scale, values=_FROM_WALSH[scale](_walsh.transform(signs), len(box)))


def inputs(box: Box, a: int, b: int) -> tuple[int, ...]:
    """Return the matches of cell (a, b): the x with a·x = b·S(x).

    >>> inputs(LUFFA_V2, 1, 1)
    (2, 3, 9, 14)
    """
    box = SBox.of(box)
    a = integer("the input mask", a, 0, len(box) - 1)
    b = integer("the output mask", b, 0, (1 << box.output_bits) - 1)
    return tuple(x for x, y in enumerate(box) if (a & x ^ b & y).bit_count() % 2 == 0)


def weight(box: Box, a: int, b: int) -> float:
    """Return −log2 of the squared correlation of a·x with b·S(x); infinity if they are uncorrelated.

    >>> weight(LUFFA_V2, 1, 1), weight(LUFFA_V2, 1, 2)
    (2.0, inf)
    """
    box = SBox.of(box)
    walsh = abs(2 * len(inputs(box, a, b)) - len(box))
    return 2 * (box.input_bits - math.log2(walsh)) if walsh else math.inf


def linearity(box: Box = LUFFA_V2) -> int:
    """Return the largest absolute Walsh coefficient outside column 0.

    >>> linearity()
    8
    """
    return int(np.abs(table(box, "walsh")[:, 1:]).max())


def nonlinearity(box: Box = LUFFA_V2) -> int:
    """Return the fewest inputs at which a component b·S(x), b ≠ 0, differs from an affine function.

    >>> nonlinearity()
    4
    """
    box = SBox.of(box)
    return (len(box) - linearity(box)) // 2


def branch_number(box: Box = LUFFA_V2) -> int:
    """Return the fewest bits, in and out together, in a pair of masks other than (0, 0) with nonzero correlation.

    >>> branch_number([0, 0, 0, 2])  # output bit 0 is biased by itself
    1
    """
    return _walsh.branch_number(table(box).values)


def autocorrelation(box: Box = LUFFA_V2) -> SBoxTable:
    """Return the autocorrelation table: cell (a, b) is Σ_x (−1)^(b·S(x) ⊕ b·S(x ⊕ a)).

    Each row is the Walsh transform of the DDT's. Halved, it is the differential-linear connectivity table.

    >>> autocorrelation()[2, :5].tolist()
    [16, 0, 0, 0, -8]
    """
    counts = ddt.table(box)
    sums = _walsh.transform(counts.values.astype(np.int16).T).T
    return SBoxTable(sbox=counts.sbox, kind="act", scale="sum", values=sums.astype(np.int32, order="C"))


def linear_structures(box: Box = LUFFA_V2) -> NDArray[np.intp]:
    """Return a row (b, a, c) for all nonzero b and a such that b·S(x) ⊕ b·S(x ⊕ a) is the same bit c for every x.

    >>> linear_structures([0, 0, 1, 1]).tolist()
    [[1, 1, 0], [1, 2, 1], [1, 3, 1]]
    """
    sums = autocorrelation(box).values
    b, a = np.argwhere(np.abs(sums[1:, 1:].T) == len(sums)).T + 1
    return np.column_stack([b, a, sums[a, b] < 0])
