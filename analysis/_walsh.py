"""The fast Walsh transform, and the other array work that the S-box tables share."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

_CELLS_IN_CACHE = 1 << 16


def transform(columns: NDArray[Any]) -> NDArray[Any]:
    """Return the array whose row a is Σ_x (−1)^(a·x) · columns[x], in the same type. `columns` may be overwritten.

    Working down the columns makes every butterfly a pair of long vector operations.
    """
    source = np.ascontiguousarray(columns)
    target, half = np.empty_like(source), len(source) // 2
    for _ in range(half.bit_length()):  # each pass transforms the top index bit and moves it to the bottom
        np.add(source[:half], source[half:], out=target[0::2])
        np.subtract(source[:half], source[half:], out=target[1::2])
        source, target = target, source
    return source


def parities(left: NDArray[Any], right: NDArray[Any]) -> NDArray[Any]:
    """Return the matrix of inner products left[i]·right[j] over GF(2), for values below 2^16."""
    return np.asarray(np.bitwise_count(left.astype(np.uint16)[:, None] & right.astype(np.uint16)) & 1)


def batches(lines: int, length: int, start: int = 0) -> Iterator[NDArray[np.intp]]:
    """Split the line numbers start..lines−1 into runs whose lines, of `length` cells each, fit in the cache."""
    size = max(_CELLS_IN_CACHE // length, 1)
    return (np.arange(first, min(first + size, lines)) for first in range(start, lines, size))


def branch_number(cells: NDArray[Any]) -> int:
    """Return the least wt(a) + wt(b) over the nonzero cells (a, b) other than (0, 0)."""
    rows, columns = (np.bitwise_count(np.arange(length)) for length in cells.shape)
    weights = rows[:, None] + columns
    return int(weights[(cells != 0) & (weights > 0)].min())
