"""Luffa's parts as SageMath objects, with the extra `sage` or inside a full Sage. Sage loads on first use.

Vectors are columns, so a matrix M acts as `M * v`, and they list the lowest bit first.
"""

import importlib
import math
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from luffa import spec
from luffa._checks import integer
from luffa.analysis.cubes import Cube
from luffa.analysis.sbox import LUFFA_V2, Box, SBox
from luffa.analysis.trails import generator_matrix
from luffa.lab.extras import MissingExtraError, require
from luffa.lab.progress import progress
from luffa.lab.results import Evidence, Result
from luffa.lab.tables import Table
from luffa.variant import LUFFA, Variant, as_variant

__all__ = [
    "Polynomials",
    "from_sage",
    "injection_field_matrix",
    "injection_matrix",
    "mixword_code",
    "mixword_matrix",
    "polynomials",
    "to_sage",
]

_FIELD_MODULUS = (1, 1, 0, 1, 1, 0, 0, 0, 1)  # 1 + x + x³ + x⁴ + x⁸


def _load(module: str, name: str) -> Any:
    with suppress(ModuleNotFoundError):  # a full Sage has no such module, and starts from sage.all
        importlib.import_module("passagemath_modules")
    with suppress(ModuleNotFoundError):
        importlib.import_module("sage.all")
    require("sage", "sage")
    return getattr(require(f"sage.{module}", "sage"), name)


def _field(*arguments: Any, **options: Any) -> Any:
    return _load("rings.finite_rings.finite_field_constructor", "GF")(*arguments, **options)


def _matrix(ring: Any, rows: Sequence[Sequence[Any]]) -> Any:
    return _load("matrix.constructor", "matrix")(ring, rows)


def to_sage(box: Box = LUFFA_V2) -> Any:
    """Return a `sage.crypto.sbox.SBox`. Sage infers the output width from the largest entry, so a wider box is refused.

    >>> to_sage().differential_uniformity()
    4
    """
    box = SBox.of(box)
    converted = _load("crypto.sbox", "SBox")(list(box))
    if converted.output_size() != box.output_bits:
        widths = f"{converted.output_size()} output bits, not {box.output_bits}"
        raise ValueError(f"Sage takes the width from the largest entry, and would give this S-box {widths}")
    return converted


def from_sage(box: Any, output_bits: int | None = None) -> SBox:
    """Return Sage's S-box as ours. Sage's `big_endian` only orders its bit lists, and leaves the entries as they are.

    >>> from_sage(to_sage([0, 1, 1, 3]), output_bits=4)
    SBox([0, 1, 1, 3], output_bits=4)
    """
    return SBox(box, output_bits)


def mixword_matrix(variant: Variant = LUFFA, *, linear: bool = False) -> Any:
    """Return MixWord over GF(2), on the left word's bits and then the right's. `linear` gives its inverse transpose.

    Only the variant's rotations and word size bear on MixWord.

    >>> mixword_matrix().column(32).nonzero_positions()  # from bit 0 of the right word
    [0, 10, 14, 33, 47]
    """
    images = generator_matrix(as_variant(variant).replace(steps=2), linear=linear)[:, 2 * variant.word_bits :]
    return _matrix(_field(2), images.T.tolist())


def mixword_code(variant: Variant = LUFFA, *, linear: bool = False) -> Any:
    """Return the `LinearCode` of the words (v, M·v, M²·v, …), with one part for each of the variant's steps.

    >>> mixword_code(Variant(steps=2))
    [128, 64] linear code over GF(2)
    """
    rows = generator_matrix(variant, linear=linear).tolist()
    return _load("coding.linear_code", "LinearCode")(_matrix(_field(2), rows))


def injection_matrix(bits: int = 256) -> Any:
    """Return the message injection at one bit position, over GF(2). Entry 8·j + k of a vector is word k of block j.

    It takes the w blocks of the state, then the message block, to X_0..X_{w−1}.

    >>> injection_matrix(256).dimensions()
    (24, 32)
    """
    w = spec.width(bits)
    *state, message = ([1 << 8 * j + k for k in range(8)] for j in range(w + 1))  # each position tries one unit vector
    words = [word for block in spec.inject(state, message) for word in block]
    return _matrix(_field(2), [[word >> column & 1 for column in range(8 * w + 8)] for word in words])


def injection_field_matrix(bits: int = 256) -> Any:
    """Return the message injection as w rows and w + 1 columns over GF(2^8) = GF(2)[x]/(x⁸+x⁴+x³+x+1).

    Sage builds this field with PARI, which a full Sage has and the extra lacks.
    """
    rows = spec.INJECTION[spec.width(bits)]
    try:
        gf256 = _field(256, "x", modulus=list(_FIELD_MODULUS))
    except ModuleNotFoundError:
        raise MissingExtraError("GF(2^8) needs a full Sage, or: pip install passagemath-pari") from None
    return _matrix(gf256, [[gf256.from_integer(entry) for entry in row] for row in rows])


@dataclass(frozen=True)
class _Word:
    """Boolean polynomials, lowest bit first, with the operations that `spec` asks of a word."""

    bits: tuple[Any, ...]

    def __xor__(self, other: "_Word | int") -> "_Word":
        others = other.bits if isinstance(other, _Word) else [other >> i & 1 for i in range(len(self.bits))]
        return _Word(tuple(a + b for a, b in zip(self.bits, others, strict=True)))

    __rxor__ = __xor__

    def __and__(self, other: "_Word") -> "_Word":
        return _Word(tuple(a * b for a, b in zip(self.bits, other.bits, strict=True)))

    def rotate_left(self, n: int) -> "_Word":
        cut = -n % len(self.bits)
        return _Word(self.bits[cut:] + self.bits[:cut])


@dataclass(frozen=True, kw_only=True)
class Polynomials(Result):
    """Q_j's output bits as Boolean polynomials. `words[k][i]` is bit i of word k, an element of `ring`.

    The variables are c0, c1, … for the cube's directions, then ak_i for each free bit i of input word k.
    `degrees[r][k]` is the exact degree of word k after r + 1 steps, in all the variables; a constant has degree 0.
    """

    cube: Cube
    j: int
    free_bits: tuple[int, ...]
    degrees: tuple[tuple[int, ...], ...]
    _words: tuple[tuple[Any, ...], ...] = field(repr=False, compare=False)

    @property
    def words(self) -> tuple[tuple[Any, ...], ...]:
        """The eight output words."""
        return self._words

    @property
    def ring(self) -> Any:
        """The `BooleanPolynomialRing`."""
        return self._words[0][0].ring()

    @cached_property
    def superpolys(self) -> tuple[tuple[Any, ...], ...]:
        """For each output bit, the coefficient of c0·c1·…: its sum over the cube, as a function of the free bits."""
        top = math.prod(self.ring.gens()[: self.cube.dimension], start=self.ring.one()).lead()
        return tuple(tuple(bit / top for bit in word) for word in self._words)

    def cube_sum(self, values: Sequence[int] | None = None) -> tuple[int, ...]:
        """Evaluate the superpolys at one value for each free bit, by default the one in the cube's base."""
        if values is None:
            values = [self.cube.base[bit // 32] >> bit % 32 & 1 for bit in self.free_bits]
        if len(values) != len(self.free_bits):
            raise ValueError(f"give a value for each of the {len(self.free_bits)} free bits, not {len(values)}")
        point = [0] * self.cube.dimension + [integer("the value of a free bit", value, 0, 1) for value in values]
        return tuple(sum(int(bit(*point)) << i for i, bit in enumerate(word)) for word in self.superpolys)

    def tables(self) -> list[Table]:
        """The degree of each word after each step."""
        title = f"Exact degrees in Q_{self.j}, over {self.cube.dimension} cube and {len(self.free_bits)} free variables"
        rows = [(steps, *degrees) for steps, degrees in enumerate(self.degrees, 1)]
        return [Table(title, ("steps", *(f"a{k}" for k in range(8))), rows)]


def _inputs(cube: Cube, free_bits: tuple[int, ...], word_bits: int) -> list[_Word]:
    names = [*(f"c{t}" for t in range(cube.dimension)), *(f"a{bit // 32}_{bit % 32}" for bit in free_bits)]
    ring = _load("rings.polynomial.pbori.pbori", "BooleanPolynomialRing")(names=names)
    variables = ring.gens()
    free = dict(zip(free_bits, variables[cube.dimension :], strict=True))

    def bit(k: int, i: int) -> Any:
        moving = (c for c, direction in zip(variables, cube.directions, strict=False) if direction[k] >> i & 1)
        return sum(moving, free.get(32 * k + i, ring(cube.base[k] >> i & 1)))

    return [_Word(tuple(bit(k, i) for i in range(word_bits))) for k in range(8)]


def polynomials(
    cube: Cube, j: int = 0, variant: Variant = LUFFA, free_bits: Iterable[int] = (), max_terms: int = 1 << 20
) -> Polynomials:
    """Run the reference's Q_j on polynomials, with a variable for each direction of a cube and for each free bit.

    Args:
        cube: its base gives every other input bit.
        j: which permutation.
        variant: in practice one of a few steps, or there must be few variables.
        free_bits: input bits to keep as unknowns, where 32·k + i is bit i of word k.
        max_terms: refuse a step after which one polynomial could have more terms than this.

    >>> found = polynomials(Cube.of_bits([0] * 8, [0]), variant=Variant(steps=1), free_bits=[32, 64, 96])
    >>> found.superpolys[0][0]
    a1_0*a3_0 + a2_0*a3_0 + a3_0 + 1
    """
    if not isinstance(cube, Cube):
        raise TypeError(f"cube must be a Cube, not {type(cube).__name__}")
    j, max_terms = integer("j", j, 0, 4), integer("max_terms", max_terms, 1)
    free = tuple(dict.fromkeys(integer("a free bit", bit, 0, 255) for bit in free_bits))
    if not (count := cube.dimension + len(free)):
        raise ValueError("there are no variables: give the cube a direction, or name a free bit")
    words_used = [*cube.base, *map(max, cube.directions), *(1 << bit % 32 for bit in free)]
    if max(words_used) > as_variant(variant).word_mask:
        raise ValueError(f"the cube or a free bit is out of range for {variant.word_bits}-bit words")
    degrees: list[tuple[int, ...]] = []

    with progress("Expanding polynomials", 2 * variant.steps) as advance:

        def lookup(sbox: tuple[int, ...], x: Sequence[_Word], word_mask: int) -> Sequence[_Word]:
            if (terms := _most_terms(x, count)) > max_terms:
                raise ValueError(
                    f"after {len(degrees) + 1} steps a polynomial could have {terms:,} terms: "
                    "use fewer steps or variables, or raise max_terms"
                )
            advance(1)
            return spec.substitute(sbox, x, word_mask)

        def record(name: str, block: spec.Block) -> None:
            if name.endswith("AddConstant"):
                degrees.append(tuple(max(0, *(int(bit.deg()) for bit in word.bits)) for word in block))

        output = spec.permute(_inputs(cube, free, variant.word_bits), j, variant, lookup, record)
    return Polynomials(
        evidence=Evidence.PROVED,
        variant=variant,
        cube=cube,
        j=j,
        free_bits=free,
        degrees=tuple(degrees),
        _words=tuple(word.bits for word in output),
    )


def _most_terms(x: Sequence[_Word], variables: int) -> int:
    """Bound the terms of a product of three of an S-box's inputs, both by their terms and by their degrees."""
    most = 0
    for crumb in zip(*(word.bits for word in x), strict=True):
        degree = sum(sorted(max(int(bit.deg()), 0) for bit in crumb)[1:])
        by_terms = math.prod(sorted(max(len(bit), 1) for bit in crumb)[1:])
        most = max(most, min(by_terms, sum(math.comb(variables, d) for d in range(degree + 1))))
    return most
