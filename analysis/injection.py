"""The message injection MI as a matrix over GF(2^8), or over another binary field for the small-size attacks."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import combinations, count
from operator import xor
from typing import TypeAlias

import numpy as np

from luffa import spec
from luffa._checks import integer
from luffa.lab.results import Evidence, Result
from luffa.lab.tables import Table

__all__ = [
    "GF256",
    "Field",
    "Injection",
    "analyse",
    "branch_number",
    "cancellations",
    "inverse",
    "keeps_positions_apart",
    "matrix",
]

Matrix: TypeAlias = tuple[tuple[int, ...], ...]


def _remainder(polynomial: int, modulus: int) -> int:
    while (shift := polynomial.bit_length() - modulus.bit_length()) >= 0:
        polynomial ^= modulus << shift
    return polynomial


@dataclass(frozen=True)
class Field:
    """GF(2^bits), modulo the smallest irreducible polynomial. For 8 bits that is Luffa's, x⁸+x⁴+x³+x+1.

    >>> hex(GF256.modulus), GF256.times(0x80, 2), GF256.reciprocal(2)
    ('0x11b', 27, 141)
    """

    bits: int

    def __post_init__(self) -> None:
        vars(self)["bits"] = integer("the field's size in bits", self.bits, 2, 32)

    @cached_property
    def modulus(self) -> int:
        """The field's polynomial, x^i as bit i."""
        divisors = range(2, 2 << self.bits // 2)
        return next(p for p in count(1 << self.bits) if all(_remainder(p, divisor) for divisor in divisors))

    def times(self, a: int, b: int) -> int:
        """Multiply two elements, or any two polynomials, which are then reduced."""
        a, b = integer("a factor", a, 0), integer("a factor", b, 0)
        return _remainder(reduce(xor, (a << i for i in range(b.bit_length()) if b >> i & 1), 0), self.modulus)

    def reciprocal(self, a: int) -> int:
        """Return 1/a, as a^(2^bits − 2)."""
        if not self.times(a, 1):
            raise ValueError("0 has no reciprocal")
        product = 1
        for _ in range(self.bits - 1):
            a = self.times(a, a)
            product = self.times(product, a)
        return product


GF256 = Field(8)


def _echelon(rows: Sequence[Sequence[int]], field: Field) -> list[list[int]]:
    """Return the nonzero rows of the reduced row echelon form."""
    waiting: list[list[int]] = [[field.times(entry, 1) for entry in row] for row in rows]
    done: list[list[int]] = []
    for column in range(len(rows[0])):
        if pivot := next((row for row in waiting if row[column]), None):
            waiting.remove(pivot)
            scale = field.reciprocal(pivot[column])
            pivot = [field.times(scale, entry) for entry in pivot]
            for row in (row for row in done + waiting if row[column]):
                row[:] = [entry ^ field.times(row[column], above) for entry, above in zip(row, pivot, strict=True)]
            done.append(pivot)
    return done


def _beside_identity(rows: Sequence[Sequence[int]]) -> list[list[int]]:
    return [[*row, *(int(i == k) for k in range(len(rows)))] for i, row in enumerate(rows)]


def matrix(w: int = 3, field: Field = GF256) -> Matrix:
    """Return MI: row j gives X_j from H_0..H_{w−1} and, last, the message block. Entries are polynomials in x.

    >>> matrix(3), matrix(3, Field(2))[2]
    (((3, 2, 2, 1), (2, 3, 2, 2), (2, 2, 3, 4)), (2, 2, 3, 3))
    """
    return tuple(tuple(field.times(entry, 1) for entry in row) for row in spec.INJECTION[integer("w", w, 3, 5)])


def inverse(injection: Matrix, field: Field = GF256) -> Matrix:
    """Undo an injection: row j of the result gives H_j from X_0..X_{w−1} and, last, the message block.

    >>> inverse(inverse(matrix(4))) == matrix(4)
    True
    """
    w = len(injection)
    rows = _echelon(_beside_identity(injection), field)
    if not all(row[i] for i, row in enumerate(rows)):
        raise ValueError(f"this injection is singular over GF(2^{field.bits})")
    return tuple((*row[w + 1 :], row[w]) for row in rows)


def branch_number(linear_map: Matrix, field: Field = GF256) -> int:
    """Return the fewest nonzero elements that a nonzero input and its image have between them.

    That is the size of the smallest set of dependent columns of (map | identity).

    >>> branch_number(matrix(3)), branch_number(((1, 0, 0, 1), (0, 1, 0, 1), (0, 0, 1, 1)))
    (4, 2)
    """
    columns = list(zip(*_beside_identity(linear_map), strict=True))
    subsets = (subset for size in count(1) for subset in combinations(columns, size))
    return next(len(subset) for subset in subsets if len(_echelon(subset, field)) < len(subset))


def cancellations(w: int = 3) -> list[tuple[int, ...]]:
    """Return every nonzero (ΔM, ΔH_0, …, ΔH_{w−1}) at one bit position that MI maps to 0, fewest state bits first.

    >>> cancellations(3)[0]
    (3, 13, 8, 2)
    """
    unit = (1, *(row[-1] for row in inverse(matrix(w))))
    multiples = (tuple(GF256.times(factor, entry) for entry in unit) for factor in range(1, 256))
    return sorted(multiples, key=lambda differences: sum(map(int.bit_count, differences[1:])))


def keeps_positions_apart(w: int = 3) -> bool:
    """Return whether each input bit of the reference's MI reaches only its own bit position of every word.

    MI is linear, so trying each of the 256·(w+1) input bits proves the non-diffusion property of §4.1.

    >>> keeps_positions_apart(3)
    True
    """
    words = 8 * (len(matrix(w)) + 1)
    positions = np.uint32(1) << np.arange(32, dtype=np.uint32)
    inputs = (np.eye(words, dtype=np.uint32)[:, :, None] * positions).reshape(-1, 8, words, 32)
    *state, message = map(list, inputs)
    return not (np.array(spec.inject(state, message)) & ~positions).any()


@dataclass(frozen=True, kw_only=True)
class Injection(Result):
    """What `analyse` found. `lightest_cancelled` is (ΔM, ΔH_0, …) with the fewest state bits."""

    w: int
    matrix: Matrix
    inverse: Matrix
    branch_number: int
    keeps_positions_apart: bool
    lightest_cancelled: tuple[int, ...]

    def tables(self) -> list[Table]:
        """The properties and both matrices, in hexadecimal."""

        def written(title: str, rows: Matrix, source: str, target: str) -> Table:
            header = ["", *(f"{source}{j}" for j in range(self.w)), "M"]
            return Table(title, header, [[f"{target}{j}", *bytes(row).hex(" ").split()] for j, row in enumerate(rows)])

        message, *state = self.lightest_cancelled
        facts = {
            "branch number": self.branch_number,
            "keeps bit positions apart": self.keeps_positions_apart,
            "lightest cancellation": f"ΔM = {message:02x} cancels ΔH = {bytes(state).hex(' ')}",
        }
        return [
            Table.facts(f"Message injection for w = {self.w}", facts),
            written("Matrix over GF(2^8)", self.matrix, "H", "X"),
            written("Inverse", self.inverse, "X", "H"),
        ]


def analyse(bits: int = 256) -> Injection:
    """Compute the properties of MI for a digest size. Every variant shares it.

    >>> analyse(256).branch_number
    4
    """
    forward = matrix(w := spec.width(bits))
    return Injection(
        evidence=Evidence.PROVED,
        w=w,
        matrix=forward,
        inverse=inverse(forward),
        branch_number=branch_number(forward),
        keeps_positions_apart=keeps_positions_apart(w),
        lightest_cancelled=cancellations(w)[0],
    )
