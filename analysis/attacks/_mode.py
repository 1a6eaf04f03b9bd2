"""Luffa's chaining mode, written once over a block size and a family of permutations, as §4 treats it.

A block is one integer, or an array of them. It holds as many words as the field has bits, word 0 highest.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, reduce
from operator import index, xor
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from luffa import spec
from luffa._checks import integer, integers
from luffa.analysis.injection import Field, Matrix, inverse, matrix
from luffa.variant import Variant

Blocks: TypeAlias = Any
"""An int, or an array of uint64."""
Array: TypeAlias = NDArray[np.uint64]

_CHUNK = 1 << 16


def _checked(blocks: Blocks, block_bits: int) -> NDArray[np.uint32]:
    array = np.asarray(blocks if isinstance(blocks, np.ndarray | list | tuple) else integer("a block", blocks))
    if block_bits > 32:
        raise ValueError(f"the small mode takes blocks of up to 32 bits, not {block_bits}")
    if array.dtype.kind not in "iu" or (array.size and not 0 <= int(array.min()) <= int(array.max()) < 1 << block_bits):
        raise ValueError(f"blocks must be integers of {block_bits} bits")
    return array.astype(np.uint32)


@dataclass(frozen=True)
class RandomPermutations:
    """Uniformly random permutations Q_0, Q_1, … of `block_bits` bits, each tabulated when it is first used.

    >>> family = RandomPermutations(8, seed=1)
    >>> int(family.apply(2, family.apply(2, 77), inverse=True))
    77
    """

    block_bits: int
    seed: int = 0
    _tables: dict[tuple[int, bool], NDArray[np.uint32]] = field(
        default_factory=dict, init=False, compare=False, repr=False
    )

    def __post_init__(self) -> None:
        vars(self).update(block_bits=integer("block_bits", self.block_bits, 4, 256), seed=integer("seed", self.seed, 0))

    def _table(self, j: int, inverse: bool) -> NDArray[np.uint32]:
        if (j, inverse) not in self._tables:
            table = np.arange(1 << self.block_bits, dtype=np.uint32)
            if inverse:
                table[self._table(j, False)] = table.copy()
            else:
                np.random.default_rng([self.seed, self.block_bits, j]).shuffle(table)
            self._tables[j, inverse] = table
        return self._tables[j, inverse]

    def apply(self, j: int, blocks: Blocks, inverse: bool = False) -> Array:
        """Return Q_j, or its inverse, of each block."""
        inputs = _checked(blocks, self.block_bits)
        return np.asarray(self._table(integer("j", j, 0), inverse)[inputs], np.uint64)

    def __str__(self) -> str:
        return "random permutations"


@dataclass(frozen=True)
class SmallLuffa:
    """Q_0, Q_1, … of a variant with short words: a toy of our own, not the designers'. A block has 8·word_bits bits.

    >>> SmallLuffa(Variant(word_bits=2)).block_bits
    16
    """

    variant: Variant

    @property
    def block_bits(self) -> int:
        """The size of a block."""
        return 8 * self.variant.word_bits

    def words(self, blocks: Blocks) -> spec.Block:
        """Cut blocks into the reference's eight words."""
        return tuple(blocks >> self.variant.word_bits * (7 - k) & self.variant.word_mask for k in range(8))

    def join(self, words: Sequence[Blocks]) -> Blocks:
        """Undo `words`."""
        return reduce(lambda high, word: high << self.variant.word_bits | word, words)

    def apply(self, j: int, blocks: Blocks, inverse: bool = False) -> Array:
        """Return Q_j, or its inverse, of each block."""
        permute = spec.permute_inverse if inverse else spec.permute
        flat = (inputs := _checked(blocks, self.block_bits)).ravel()
        parts = [int(flat[0])] if flat.size == 1 else np.array_split(flat, flat.size // _CHUNK + 1)
        images = [self.join(permute(self.words(part), j, self.variant)) for part in parts]
        return np.hstack(images).astype(np.uint64).reshape(inputs.shape)

    def __str__(self) -> str:
        return str(self.variant)


@dataclass(frozen=True)
class Mode:
    """The mode over a family of permutations.

    Attributes:
        permutations: `RandomPermutations`, with a random IV, or `SmallLuffa`, with the real IV cut down.
        w: the number of blocks in the state: 3 to 5, or up to 8 with `injection="xor"`.
        injection: "luffa", or "xor" for X_j = H_j ⊕ M, the weakened injection of §4.4.
        field_bits: the injection works over GF(2^field_bits); by default the divisor of the block size nearest 8.

    >>> mode = Mode(SmallLuffa(variant := Variant(word_bits=2)))
    >>> mode.digest([0x6162]) == spec.digest(b"ab", variant=variant)
    True
    """

    permutations: RandomPermutations | SmallLuffa
    w: int = 3
    injection: Literal["luffa", "xor"] = "luffa"
    field_bits: int | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.permutations, RandomPermutations | SmallLuffa):
            raise TypeError(f"permutations must be RandomPermutations or SmallLuffa, not {self.permutations!r}")
        if self.injection not in ("luffa", "xor"):
            raise ValueError(f"the injection must be luffa or xor, not {self.injection!r}")
        w = integer("w", self.w, 3, 5 if self.injection == "luffa" or self.variant else 8)
        sizes = [8] if self.variant else [size for size in range(2, 33) if self.block_bits % size == 0]
        if not sizes:
            raise ValueError(f"a block of {self.block_bits} bits does not divide into field elements of 2 to 32 bits")
        nearest = min(sizes, key=lambda size: abs(size - 8))
        bits = nearest if self.field_bits is None else integer("field_bits", self.field_bits)
        if bits not in sizes:
            raise ValueError(f"field_bits must be one of {', '.join(map(str, sizes))} for these blocks, not {bits}")
        vars(self).update(w=w, field_bits=bits)
        inverse(self.matrix, self.field)  # refuses a field so small that the matrix is singular

    @property
    def block_bits(self) -> int:
        """The size of a block, n_b."""
        return self.permutations.block_bits

    @property
    def variant(self) -> Variant | None:
        """The toy Luffa whose permutations these are, if they are."""
        return self.permutations.variant if isinstance(self.permutations, SmallLuffa) else None

    @property
    def seed(self) -> int | None:
        """The seed of the random permutations, if they are random."""
        return self.permutations.seed if isinstance(self.permutations, RandomPermutations) else None

    @cached_property
    def field(self) -> Field:
        """The injection's field."""
        return Field(self.field_bits or 8)

    @property
    def word_bits(self) -> int:
        """The number of field elements in a block, which the injection keeps apart."""
        return self.block_bits // self.field.bits

    @cached_property
    def matrix(self) -> Matrix:
        """The injection, laid out as `injection.matrix` is."""
        if self.injection == "xor":
            return tuple((*(int(j == k) for k in range(self.w)), 1) for j in range(self.w))
        return matrix(self.w, self.field)

    @cached_property
    def iv(self) -> tuple[int, ...]:
        """The initial state."""
        if isinstance(family := self.permutations, SmallLuffa):
            return tuple(
                family.join([word & family.variant.word_mask for word in block]) for block in spec.IV[: self.w]
            )
        return tuple(np.random.default_rng(family.seed).integers(1 << self.block_bits, size=self.w).tolist())

    @cached_property
    def _feedback(self) -> int:
        bits = self.field.bits
        return sum((self.field.modulus >> k & 1) << self.word_bits * (bits - 1 - k) for k in range(bits))

    def multiply(self, factor: int, blocks: Blocks) -> Blocks:
        """Multiply blocks by a field element."""
        factor, product, n = index(factor), blocks & 0, self.word_bits
        for power in reversed(range(factor.bit_length())):
            if factor >> power > 1:
                product = product >> n ^ (product & (1 << n) - 1) * self._feedback
            if factor >> power & 1:
                product = product ^ blocks
        return product

    def transform(self, rows: Matrix, blocks: Sequence[Blocks]) -> list[Blocks]:
        """Multiply a matrix over the field by a column of blocks."""
        return [reduce(xor, map(self.multiply, row, blocks)) for row in rows]

    def inject(self, state: Sequence[Blocks], message: Blocks) -> list[Blocks]:
        """Return X_0..X_{w−1}. X_0 always takes the message block as it is."""
        return self.transform(self.matrix, [*state, message])

    def permute(self, mixed: Sequence[Blocks]) -> list[Array]:
        """Apply Q_j to block j."""
        return [self.permutations.apply(j, block) for j, block in enumerate(mixed)]

    def round(self, state: Sequence[Blocks], message: Blocks) -> list[Array]:
        """Return the state after one round."""
        return self.permute(self.inject(state, message))

    def states(self, message: Sequence[int], iv: Sequence[int] | None = None) -> list[tuple[int, ...]]:
        """Return the IV and the state after each block of a message."""
        top = (1 << self.block_bits) - 1
        states = [self.iv if iv is None else integers("the IV", iv, self.w, 0, top)]
        for block in message:
            states.append(tuple(map(int, self.round(states[-1], integer("a block", block, 0, top)))))
        return states

    def digest(self, message: Sequence[int], iv: Sequence[int] | None = None) -> bytes:
        """Hash whole blocks, with Luffa's padding and blank rounds, to (w−1)/2 blocks of output (two at most)."""
        return self.finalize(self.states(message, iv)[-1], len(message) > 0)

    def finalize(self, state: Sequence[int], after_blocks: bool = True) -> bytes:
        """Absorb the padding block into a state, and return the digest."""
        n, rule = self.block_bits, self.variant.blank_round if self.variant else "always"
        blank = rule == "always" or (rule == "multi-block" and after_blocks)
        *_, first, second = self.states([1 << n - 1] + [0] * (1 + blank), state)
        length = min(self.w - 1, 4) * n // 2
        output = (reduce(xor, first) << n | reduce(xor, second)) >> 2 * n - length
        return (output << -length % 8).to_bytes((length + 7) // 8)

    def __str__(self) -> str:
        mixing = "XOR-only injection" if self.injection == "xor" else f"injection over GF(2^{self.field_bits})"
        return f"w = {self.w}, {self.block_bits}-bit blocks, {self.permutations}, {mixing}"
