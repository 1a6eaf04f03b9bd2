"""How differences pass through an S-box. `lat` mirrors this module for linear masks."""

import math
from typing import Literal

import numpy as np

from luffa._checks import integer
from luffa.analysis import _walsh
from luffa.analysis.sbox import LUFFA_V2, Box, SBox
from luffa.analysis.sbox_table import SBoxTable

__all__ = ["branch_number", "inputs", "table", "uniformity", "weight"]


def table(box: Box = LUFFA_V2, scale: Literal["count", "probability"] = "count") -> SBoxTable:
    """Return the difference distribution table: cell (a, b) counts the x with S(x) ⊕ S(x ⊕ a) = b.

    >>> table([0, 1, 1, 3, 2, 0, 3, 3])[6].tolist()
    [0, 0, 2, 6]
    >>> table(scale="probability")[1, 1]
    0.25
    """
    if scale not in ("count", "probability"):
        raise ValueError(f"the scale of a DDT is count or probability, not {scale!r}")
    box = SBox.of(box)
    s, size, width = box.array(), len(box), 1 << box.output_bits
    counts = np.zeros((size, width), np.int32)
    counts[0, 0] = size
    for top in (1 << bit for bit in range(box.input_bits)):
        x = np.flatnonzero(np.arange(size) & top == 0)  # one of each pair {x, x ⊕ a}, for every a with this top bit
        for a in _walsh.batches(2 * top, max(size, width), start=top):
            cells = s.take(x ^ a[:, None])
            cells ^= s[x]
            cells += (a[:, None] - a[0]) * width
            counts[a[0] : a[-1] + 1] = 2 * np.bincount(cells.ravel(), minlength=len(a) * width).reshape(-1, width)
    return SBoxTable(sbox=box, kind="ddt", scale=scale, values=counts if scale == "count" else counts / size)


def inputs(box: Box, a: int, b: int) -> tuple[int, ...]:
    """Return the inputs that cell (a, b) counts. They come in pairs x, x ⊕ a.

    >>> inputs(LUFFA_V2, 1, 1)
    (2, 3, 6, 7)
    """
    box = SBox.of(box)
    a = integer("the input difference", a, 0, len(box) - 1)
    b = integer("the output difference", b, 0, (1 << box.output_bits) - 1)
    return tuple(x for x, y in enumerate(box) if y ^ box[x ^ a] == b)


def weight(box: Box, a: int, b: int) -> float:
    """Return −log2 of the probability that difference a becomes b; infinity if it cannot.

    >>> round(weight([0, 1, 1, 3, 2, 0, 3, 3], 6, 3), 3)
    0.415
    """
    box = SBox.of(box)
    count = len(inputs(box, a, b))
    return box.input_bits - math.log2(count) if count else math.inf


def uniformity(box: Box = LUFFA_V2) -> int:
    """Return the differential uniformity: the largest count outside row 0.

    >>> uniformity()
    4
    """
    return int(table(box)[1:].max())


def branch_number(box: Box = LUFFA_V2) -> int:
    """Return the fewest bits, in and out together, in which two different inputs and their outputs differ.

    >>> branch_number()
    2
    """
    return _walsh.branch_number(table(box).values)
