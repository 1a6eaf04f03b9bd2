"""Blocks as vectors over GF(2): bit 32·k + i of a number is bit i of word k, whatever the word size."""

from collections.abc import Iterable, Sequence
from functools import reduce
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from luffa._checks import integer

Words: TypeAlias = NDArray[np.uint32]


def to_number(words: Sequence[int] | Words) -> int:
    """Join words, word 0 lowest."""
    return int.from_bytes(np.asarray(words, "<u4").tobytes(), "little")


def set_bits(number: int) -> tuple[int, ...]:
    """List the bits of a number that are 1."""
    return tuple(bit for bit in range(number.bit_length()) if number >> bit & 1)


def to_words(number: int, words: int = 8) -> tuple[int, ...]:
    """Undo `to_number`."""
    return tuple(number >> 32 * k & 0xFFFFFFFF for k in range(words))


def bit_numbers(words: int, word_bits: int) -> list[int]:
    """List the bits that exist in so many words."""
    return [32 * k + i for k in range(words) for i in range(word_bits)]


def unit_vectors(words: int, word_bits: int) -> Words:
    """Return a row for each of `bit_numbers`, with only that bit set."""
    return np.array([to_words(1 << bit, words) for bit in bit_numbers(words, word_bits)], np.uint32)


def unpack(rows: Words, word_bits: int) -> NDArray[np.uint8]:
    """Spread the last axis, of words, into one entry for each of `bit_numbers`."""
    bits = np.unpackbits(np.ascontiguousarray(rows, "<u4").view(np.uint8), axis=-1, bitorder="little")
    return bits if word_bits == 32 else bits[..., bit_numbers(rows.shape[-1], word_bits)]


def sum_of_bits(bits: Iterable[Any], words: int, word_bits: int) -> int:
    """Return the mask of some output bits after checking them."""
    if isinstance(bits, str) or not isinstance(bits, Iterable):
        raise TypeError(f"a sum of output bits is a list of bit numbers, not {type(bits).__name__}")
    mask = 0
    for bit in (integer("an output bit", bit, 0, 32 * words - 1) for bit in bits):
        if bit % 32 >= word_bits:
            raise ValueError(f"output bit {bit} is out of range for {word_bits}-bit words")
        if mask >> bit & 1:
            raise ValueError(f"output bit {bit} is repeated")
        mask |= 1 << bit
    if not mask:
        raise ValueError("a sum of output bits needs at least one bit")
    return mask


def runs(numbers: Iterable[int]) -> str:
    """Write numbers with their runs shortened.

    >>> runs([0, 1, 2, 7])
    '0-2,7'
    """
    ends: list[list[int]] = []
    for number in numbers:
        if ends and ends[-1][1] == number - 1:
            ends[-1][1] = number
        else:
            ends.append([number, number])
    return ",".join(str(first) if first == last else f"{first}-{last}" for first, last in ends)


def describe_directions(directions: Sequence[Sequence[int]]) -> str:
    """Name a cube's directions by their bits."""
    bits = [set_bits(to_number(direction)) for direction in directions]
    if all(len(direction) == 1 for direction in bits):
        return f"order {len(bits)}, bits {runs(direction[0] for direction in bits)}"
    if max(map(len, bits)) > 4:
        return f"order {len(bits)}, an affine subspace"
    return f"order {len(bits)}, directions " + ", ".join("+".join(map(str, direction)) for direction in bits)


class Span:
    """The linear span of some vectors."""

    def __init__(self, vectors: Iterable[int]) -> None:
        self.basis: list[int] = []
        for vector in vectors:
            if rest := self.residue(vector):
                self.basis.append(rest)

    def residue(self, vector: int) -> int:
        """Return the one member of the vector's coset that stands for all of it; 0 for the span itself."""
        return reduce(lambda rest, pivot: min(rest, rest ^ pivot), self.basis, vector)
