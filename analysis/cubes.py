"""Cubes, and the sums of Q_j over them: the XOR of its outputs over an affine subspace of inputs."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from operator import or_
from typing import Any

import numpy as np

from luffa import _cubes, spec
from luffa._checks import integer, integers
from luffa._cubes import Words
from luffa.lab.jobs import THREADS, Runner, as_runner
from luffa.notation import format_block, parse_block
from luffa.variant import LUFFA, Variant, as_variant

__all__ = ["MAX_DIMENSION", "Cube", "cube_sum", "cube_sums"]

MAX_DIMENSION = 64
_ZERO = (0,) * 8
_SUMS_PER_PIECE = 1 << 16  # folding a sum out of the vectors takes a microsecond or two
_SHARD_WORK = 29  # log2 of the steps in one shard; checkpoints depend on it


def _block(name: str, block: Sequence[int] | str) -> tuple[int, ...]:
    return parse_block(block) if isinstance(block, str) else integers(name, block, 8, 0, 2**32 - 1)


def _at_most_64(items: Iterable[Any]) -> list[Any]:
    taken = [item for _, item in zip(range(MAX_DIMENSION + 1), items, strict=False)]
    if len(taken) > MAX_DIMENSION:
        raise ValueError(f"the cube is over the limit of {MAX_DIMENSION} dimensions")
    return taken


@dataclass(frozen=True, init=False)
class Cube:
    """The 2^dimension blocks `base` ⊕ (any sum of the `directions`), for up to 64 linearly independent directions.

    A block is eight words, or 64 hex digits.

    >>> Cube([0] * 8, [[1, 0, 0, 0, 0, 0, 0, 0], [3, 0, 0, 0, 0, 0, 0, 0], [2, 0, 0, 0, 0, 0, 0, 0]])
    Traceback (most recent call last):
    ValueError: the directions are linearly dependent: direction 2 is a sum of earlier ones
    """

    base: tuple[int, ...]
    directions: tuple[tuple[int, ...], ...]

    def __init__(self, base: Sequence[int] | str, directions: Iterable[Sequence[int] | str]) -> None:
        blocks = tuple(_block("a direction", direction) for direction in _at_most_64(directions))
        basis: list[int] = []
        for index, block in enumerate(blocks):
            if block == _ZERO:
                raise ValueError(f"direction {index} is zero")
            if block in blocks[:index]:
                raise ValueError(f"direction {index} is repeated: it equals direction {blocks.index(block)}")
            basis.append(reduce(lambda rest, pivot: min(rest, rest ^ pivot), basis, int(format_block(block), 16)))
            if not basis[-1]:
                raise ValueError(f"the directions are linearly dependent: direction {index} is a sum of earlier ones")
        vars(self).update(base=_block("the base", base), directions=blocks)

    @classmethod
    def of_bits(cls, base: Sequence[int] | str, bits: Iterable[int]) -> "Cube":
        """Return the cube over single bits, where bit 32·k + i is bit i of word k.

        >>> Cube.of_bits([0] * 8, [33]).directions
        ((0, 2, 0, 0, 0, 0, 0, 0),)
        """
        numbers = [integer("a cube bit", bit, 0, 255) for bit in _at_most_64(bits)]
        if repeated := [bit for bit in numbers if numbers.count(bit) > 1]:
            raise ValueError(f"cube bit {repeated[0]} is repeated")
        return cls(base, [[(k == bit // 32) << bit % 32 for k in range(8)] for bit in numbers])

    @classmethod
    def of_order(cls, base: Sequence[int] | str, order: int, word: int = 0, word_bits: int = 32) -> "Cube":
        """Return the paper's cube: the `order` lowest bits of a word, going on in word + 4 modulo 8 once that is full.

        >>> Cube.of_order([0] * 8, 33) == Cube.of_bits([0] * 8, [*range(32), 128])
        True
        """
        word, n = integer("word", word, 0, 7), integer("word_bits", word_bits, 1, 32)
        order = integer("the order (the cube's dimension)", order, 0, 2 * n)
        return cls.of_bits(base, (32 * ((word + 4 * (i // n)) % 8) + i % n for i in range(order)))

    @property
    def dimension(self) -> int:
        """The number of directions, which is the order of the higher-order difference."""
        return len(self.directions)

    def to_dict(self) -> dict[str, Any]:
        """The JSON form, with blocks in hex; `Cube(**form)` reads it."""
        return {"base": format_block(self.base), "directions": [format_block(block) for block in self.directions]}


def _degree_bounds(directions: Words, j: int, variant: Variant) -> list[int]:
    """Bound the degree in the cube's variables after 1, 2, … steps.

    The first S-box has no higher degree than it has varying inputs, and no 4-bit permutation more than triples it.
    """
    varying = spec.tweak([reduce(or_, map(int, words), 0) for words in directions.T], j, variant)
    inputs = max(sum(varying[k] >> i & 1 for k in group) for group in spec.crumb_words(variant) for i in range(32))
    return [min(min(inputs, 3) * 3**r, MAX_DIMENSION) for r in range(variant.steps)]


class _Shards:
    """Sums over the same directions from `count` bases, cut into shards of a fixed amount of work.

    Calling it with a shard's number returns that shard's share of the sums, as [base][order][steps − 1][word]: several
    whole cubes, or one of the `per_cube` parts of a large one. Unless `everything` is set, only the highest order and
    the last step count are kept.
    """

    def __init__(
        self,
        bases: Callable[[int, int], Words],
        count: int,
        cube: Cube,
        j: int,
        variant: Variant,
        everything: bool,
    ) -> None:
        if not isinstance(cube, Cube):
            raise TypeError(f"cube must be a Cube, not {type(cube).__name__}")
        if max(map(max, (cube.base, *cube.directions))) > as_variant(variant).word_mask:
            raise ValueError(f"the cube has bits out of range for {variant.word_bits}-bit words")
        self._bases, self._count, self._variant, self._everything = bases, count, variant, everything
        self.j = integer("j", j, 0, 4)
        self._directions = np.array(cube.directions, np.uint32).reshape(-1, 8)
        # A sum of higher order than the degree is zero, so shorter step counts need not be added up there.
        self._limits = [bound + 1 for bound in _degree_bounds(self._directions, self.j, variant)] if everything else []
        shard_dimension = _SHARD_WORK - (variant.steps - 1).bit_length()
        self._dimension = min(cube.dimension, shard_dimension)
        self.per_cube = 1 << (cube.dimension - self._dimension)
        self._batch = 1 << (shard_dimension - max(self._dimension, shard_dimension - 10))
        self.shards = -(-count // self._batch) * self.per_cube
        self.shape = (cube.dimension + 1, variant.steps, 8) if everything else (1, 1, 8)
        self.stop = bytearray(1)

    def __call__(self, shard: int) -> Words:
        batch, part = divmod(shard, self.per_cube)
        bases = self._bases(batch * self._batch, min(self._batch, self._count - batch * self._batch))
        total = np.zeros((len(bases), *self.shape), np.uint32)
        # A shard is the same on every back end; a piece is what this one can finish quickly enough for Ctrl-C.
        room = _cubes.piece_dimension(self._variant)
        dimension = min(self._dimension, room)
        pieces, together = 1 << (self._dimension - dimension), 1 << (room - dimension)
        together = min(together, _SUMS_PER_PIECE // (self.shape[0] * self.shape[1]))
        for first in range(0, len(bases), together):
            for piece in range(part * pieces, (part + 1) * pieces):
                if not self.stop[0]:
                    self._add_piece(total[first : first + together], bases[first : first + together], dimension, piece)
        return total

    def _add_piece(self, total: Words, bases: Words, dimension: int, piece: int) -> None:
        inner, outer = self._directions[:dimension], self._directions[dimension:]
        bases = bases ^ np.bitwise_xor.reduce(outer[[i for i in range(len(outer)) if piece >> i & 1]], axis=0)
        if not self._everything:
            total ^= _cubes.sums(bases, inner, self.j, self._variant, dimension)[:, :, -1:]
            return
        order = dimension + piece.bit_length()  # the lowest order whose cube holds all of this piece
        limits = [limit if limit > order or piece == 0 else 0 for limit in self._limits]
        sums = _cubes.sums(bases, inner, self.j, self._variant, dimension if piece else 0, limits)
        if piece == 0:
            total[:, :order] ^= sums[:, :-1]
        total[:, order:, -1] ^= sums[:, -1:, -1]
        for index, limit in enumerate(limits[:-1]):
            total[:, order:limit, index] ^= sums[:, -1:, index]


def _repeat(base: tuple[int, ...], first: int, count: int) -> Words:
    return np.array([base] * count, np.uint32)


def _sum_one(cube: Cube, j: int, variant: Variant, runner: Runner, everything: bool) -> Words:
    work = _Shards(partial(_repeat, getattr(cube, "base", _ZERO)), 1, cube, j, variant, everything)

    def merge(total: Any, part: Words) -> Any:
        return (np.array(total, np.uint32) ^ part[0]).tolist()

    kind = "cube sums" if everything else "cube sum"
    with as_runner(runner).start(kind, cube=cube, j=work.j, variant=variant) as job:
        work.stop = job.stop
        return np.array(job.fold("Summing the cube", work, work.shards, merge, 0), np.uint32)


def cube_sum(cube: Cube, j: int = 0, variant: Variant = LUFFA, runner: Runner = THREADS) -> tuple[int, ...]:
    """Return the XOR of Q_j's outputs over a cube of its inputs. It is zero if the dimension exceeds the degree.

    >>> cube_sum(Cube.of_order([7] * 8, 4), variant=Variant(steps=2))
    (0, 0, 0, 0, 0, 0, 0, 0)
    """
    return tuple(_sum_one(cube, j, variant, runner, everything=False)[0, 0].tolist())


def cube_sums(cube: Cube, j: int = 0, variant: Variant = LUFFA, runner: Runner = THREADS) -> Words:
    """Return, from one pass, the sum for every step count and every lower order, as uint32 [steps − 1][order][word].

    Order t uses the first t directions, so order 0 is the output at the base.

    >>> cube_sums(Cube.of_order([7] * 8, 3), variant=Variant(steps=2))[0].any(axis=1).tolist()  # one step is affine
    [True, True, False, False]
    """
    return _sum_one(cube, j, variant, runner, everything=True).swapaxes(0, 1)
