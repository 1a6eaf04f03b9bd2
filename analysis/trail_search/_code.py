"""MixWord as a 64 × 64 matrix over patterns, and arrays of trails under rotation."""

from functools import reduce
from operator import or_, xor
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from luffa import spec
from luffa.variant import Variant, as_variant

Trails: TypeAlias = NDArray[np.uint64]
"""One row for each trail, one pattern for each step."""

FORWARD, BACKWARD = 0, 1
_BOTH_WORDS = 0x1_0000_0001
_EVEN = 0x5555_5555_5555_5555


def _sum_columns(columns: list[int], pattern: int) -> int:
    return reduce(xor, (column for i, column in enumerate(columns) if pattern >> i & 1), 0)


def _reach(columns: list[int], pattern: int) -> int:
    return reduce(or_, (column for i, column in enumerate(columns) if pattern >> i & 1), 0)


class Code(NamedTuple):
    """The linear map between one step and the next, in the form that the C kernel takes.

    Attributes:
        matrices: the 64 columns of the map, then those of its inverse, as native uint64.
        forward_part, backward_part: the inputs and the outputs of the even half, where one step keeps even and odd
            positions apart. Otherwise all positions.
    """

    matrices: bytes
    word_bits: int
    forward_part: int
    backward_part: int

    @classmethod
    def of(cls, variant: Variant, linear: bool) -> "Code":
        """Return the map that differences follow, or for masks its inverse transpose."""
        as_variant(variant)
        everything = variant.word_mask * _BOTH_WORDS
        units = [divmod(1 << i & everything, 1 << 32) for i in range(64)]
        forward, backward = (
            [left << 32 | right for left, right in (layer(*unit, variant) for unit in units)]
            for layer in (spec.mix_word, spec.mix_word_inverse)
        )
        if linear:
            forward, backward = (
                [sum((column >> i & 1) << k for k, column in enumerate(columns)) for i in range(64)]
                for columns in (backward, forward)
            )
        parts = everything & _EVEN, _reach(forward, _EVEN)
        if variant.word_bits % 2 or parts[1] & _reach(forward, ~_EVEN):
            parts = everything, everything
        return cls(np.array([forward, backward], np.uint64).tobytes(), variant.word_bits, *parts)

    @property
    def columns(self) -> Trails:
        """The image of each position, for each direction."""
        return np.frombuffer(self.matrices, np.uint64).reshape(2, 64)

    @property
    def split(self) -> bool:
        """Whether a step falls into two independent halves."""
        return self.forward_part.bit_count() == self.word_bits

    @property
    def spread(self) -> int:
        """The most positions that one position reaches in a step, in either direction."""
        return int(np.bitwise_count(self.columns).max())

    def reversed(self) -> "Code":
        """Return the code whose trails are this one's, read backwards."""
        return Code(self.columns[::-1].tobytes(), self.word_bits, self.backward_part, self.forward_part)

    def word(self, pattern: int, steps: int, position: int = 0) -> list[int]:
        """Return the code word that has `pattern` at step `position`."""
        forward, backward = self.columns.tolist()
        patterns = [pattern]
        for _ in range(position):
            patterns.insert(0, _sum_columns(backward, patterns[0]))
        while len(patterns) < steps:
            patterns.append(_sum_columns(forward, patterns[-1]))
        return patterns

    def rotate(self, trails: Trails, n: int) -> Trails:
        """Rotate both words of every pattern by 0 ≤ n < word_bits."""
        low = ((1 << n) - 1) * _BOTH_WORDS
        high = ((1 << self.word_bits) - 1) * _BOTH_WORDS ^ low
        return np.asarray(trails << n & high | trails >> self.word_bits - n & low, np.uint64)

    def classes(self, trails: Trails) -> Trails:
        """Return the least rotation of each trail, once, the lightest first."""
        least, rows = trails.copy(), np.arange(len(trails))
        for n in range(1, self.word_bits):
            rotated = self.rotate(trails, n)
            step = (rotated != least).argmax(axis=1)
            smaller = rotated[rows, step] < least[rows, step]
            least[smaller] = rotated[smaller]
        return by_weight(np.unique(least, axis=0))

    def lightest_by_end(self, trails: Trails, end: int) -> Trails:
        """Keep one lightest trail for each rotation class of the pattern at step `end`, the lightest first."""
        trails = by_weight(trails)
        ends = reduce(np.minimum, (self.rotate(trails[:, end], n) for n in range(self.word_bits)))
        return trails[np.sort(np.unique(ends, return_index=True)[1])]


def weights(trails: Trails) -> NDArray[np.int64]:
    """Count each trail's active S-boxes."""
    return np.asarray(np.bitwise_count(trails).sum(axis=1, dtype=np.int64))


def by_weight(trails: Trails) -> Trails:
    """Sort trails, the lightest first."""
    return trails[np.argsort(weights(trails), kind="stable")]
