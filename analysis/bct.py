"""How boomerangs return through an invertible S-box."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from luffa._checks import integer
from luffa.analysis import _walsh
from luffa.analysis.sbox import LUFFA_V2, Box, SBox
from luffa.analysis.sbox_table import SBoxTable

__all__ = ["inputs", "table", "uniformity"]

_NAME = "the boomerang connectivity table (BCT)"


def table(box: Box = LUFFA_V2) -> SBoxTable:
    """Return the boomerang connectivity table of a permutation.

    Cell (a, b) counts the x with S⁻¹(S(x) ⊕ b) ⊕ S⁻¹(S(x ⊕ a) ⊕ b) = a.

    >>> table()[1, :6].tolist()
    [16, 4, 0, 2, 0, 2]
    """
    box = SBox.of(box)
    box.require_permutation(_NAME)
    s, inverse, size = box.array().astype(np.int32), box.inverse().array().astype(np.int32), len(box)
    counts = np.full((size, size), size, np.int32)
    for b in _walsh.batches(size, size, start=1):
        counts[:, b[0] : b[-1] + 1] = _columns(inverse.take(s ^ b[:, None])).T
    return SBoxTable(sbox=box, kind="bct", scale="count", values=counts)


def _columns(partners: NDArray[np.int32]) -> NDArray[np.int32]:
    """Return one column of the BCT for each row of `partners`, which maps x to x' = S⁻¹(S(x) ⊕ b).

    A boomerang returns exactly when x and x ⊕ a have the same d = x ⊕ x'. So sort the pairs {x, x'} into classes by
    d, and count differences within each class: about 2^n steps for a column, where the definition takes 4^n.
    """
    lines, size = partners.shape
    n, low = size.bit_length() - 1, size - 1
    x, line = np.arange(size, dtype=np.int32), np.arange(lines, dtype=np.int32)[:, None]
    pairs = np.sort(((line << n | partners ^ x) << n | x).compress((x < partners).ravel()))  # bits: line, d, x
    counts = np.zeros(lines * size, np.int32)

    # In a class of more than √size pairs, transforms are cheaper than trying every two of them.
    crowd = 1 << n // 2
    crowded = np.unique(pairs[crowd:][(pairs[crowd:] ^ pairs[:-crowd]) < size] >> n)
    for batch in _walsh.batches(len(crowded), size):
        rows, d = crowded[batch] >> n, crowded[batch] & low
        np.add.at(counts.reshape(lines, size), rows, _difference_counts((partners[rows] ^ x == d[:, None]).T).T)
    if len(crowded):
        pairs = pairs[~np.isin(pairs >> n, crowded)]

    cells = pairs >> n  # line and d
    np.add.at(counts, cells, np.int32(2))  # a = d: x with its own partner
    first = np.flatnonzero(cells[1:] == cells[:-1])
    pairs, gap = np.append(pairs, np.int32(-1)), 1  # the last entry belongs to no class
    while len(first):
        a = (pairs[first] ^ pairs[first + gap]) & low
        np.add.at(counts, cells[first] & ~low | a, np.int32(4))
        np.add.at(counts, cells[first] ^ a, np.int32(4))  # a ⊕ d: with the other one's partner
        gap += 1
        first = first[pairs[first + gap] >> n == cells[first]]
    counts[::size] = size
    return counts.reshape(lines, size)


def _difference_counts(members: NDArray[np.bool_]) -> NDArray[Any]:
    """For each column, a set, count in row a the x with both x and x ⊕ a in the set."""
    return np.asarray(_walsh.transform(_walsh.transform(members.astype(np.int32)) ** 2) // len(members))


def inputs(box: Box, a: int, b: int) -> tuple[int, ...]:
    """Return the inputs that cell (a, b) counts.

    >>> inputs(LUFFA_V2, 1, 3)
    (0, 1)
    """
    box = SBox.of(box)
    box.require_permutation(_NAME)
    a = integer("the input difference", a, 0, len(box) - 1)
    b = integer("the output difference", b, 0, len(box) - 1)
    inverse = box.inverse()
    return tuple(x for x, y in enumerate(box) if inverse[y ^ b] ^ inverse[box[x ^ a] ^ b] == a)


def uniformity(box: Box = LUFFA_V2) -> int:
    """Return the boomerang uniformity: the largest count outside row and column 0.

    >>> uniformity()
    16
    """
    return int(table(box)[1:, 1:].max())
