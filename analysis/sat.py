"""Formulas over words of SAT literals, on which the layers of `luffa.spec` run unchanged, and a timed solver."""

import itertools
import math
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from types import TracebackType

from luffa.lab.progress import progress

__all__ = ["FALSE", "TRUE", "Formula", "SatWord", "Solver", "relation_clauses"]

TRUE, FALSE = 1, -1
"""Variable 1 of every formula is true, so that constants are literals too and fold away."""

_CONFLICTS_BETWEEN_CHECKS = 2000


@cache
def relation_clauses(allowed: frozenset[int], size: int) -> tuple[tuple[int, ...], ...]:
    """Return short clauses over variables 1..size whose models are `allowed`, variable i being bit i − 1.

    >>> relation_clauses(frozenset({0b00, 0b01, 0b11}), 2)
    ((1, -2),)
    """
    uncovered, clauses = set(range(1 << size)) - allowed, []
    while uncovered:
        point = min(uncovered)
        # A clause excludes the points that agree with `point` on a mask; it is sound if no allowed point is among them.
        distances = [point ^ other for other in allowed]
        masks: list[int] = []
        for length in range(size + 1):
            candidates = (sum(1 << i for i in chosen) for chosen in itertools.combinations(range(size), length))
            if masks := [mask for mask in candidates if all(distance & mask for distance in distances)]:
                break
        mask = max(masks, key=lambda mask: sum(not (point ^ other) & mask for other in uncovered))
        uncovered = {other for other in uncovered if (point ^ other) & mask}
        clauses.append(tuple(-(i + 1) if point >> i & 1 else i + 1 for i in range(size) if mask >> i & 1))
    return tuple(clauses)


class Formula:
    """Clauses under construction.

    >>> from luffa import Variant, spec
    >>> formula, variant = Formula(), Variant(steps=1)
    >>> block = [formula.word() for _ in range(8)]
    >>> for word in spec.permute(block, 0, variant, formula.lookup):
    ...     word.require(0)
    >>> with Solver(formula) as solver:
    ...     solver.solve(), spec.permute([solver.value(word) for word in block], 0, variant)
    (True, (0, 0, 0, 0, 0, 0, 0, 0))
    """

    def __init__(self) -> None:
        self.clauses: list[list[int]] = [[TRUE]]
        self.variables = 1

    def variable(self) -> int:
        """Return a new variable."""
        self.variables += 1
        return self.variables

    def word(self, word_bits: int = 32) -> "SatWord":
        """Return a word of new variables."""
        return SatWord(self, tuple(self.variable() for _ in range(word_bits)))

    def constant(self, value: int, word_bits: int = 32) -> "SatWord":
        """Return the word that holds `value`."""
        return SatWord(self, tuple(TRUE if value >> i & 1 else FALSE for i in range(word_bits)))

    def add(self, clause: Iterable[int]) -> None:
        """Require at least one of these literals."""
        literals = [literal for literal in clause if literal != FALSE]
        if TRUE not in literals:
            self.clauses.append(literals or [FALSE])

    def restrict(self, literals: Sequence[int], allowed: Iterable[int]) -> None:
        """Require up to a dozen literals, read as a number with the first one lowest, to take an allowed value."""
        for clause in relation_clauses(frozenset(allowed), len(literals)):
            self.add(literals[i - 1] if i > 0 else -literals[-i - 1] for i in clause)

    def xor(self, a: int, b: int) -> int:
        """Return a literal that equals a ⊕ b."""
        if abs(a) == abs(b):
            return FALSE if a == b else TRUE
        if TRUE in (abs(a), abs(b)):
            return -a * b
        c = self.variable()
        self.clauses += [[-a, -b, -c], [a, b, -c], [a, -b, c], [-a, b, c]]
        return c

    def both(self, a: int, b: int) -> int:
        """Return a literal that equals a ∧ b."""
        if FALSE in (a, b) or a == -b:
            return FALSE
        if TRUE in (a, b) or a == b:
            return b if a == TRUE else a
        c = self.variable()
        self.clauses += [[a, -c], [b, -c], [-a, -b, c]]
        return c

    def lookup(self, sbox: tuple[int, ...], x: Sequence["SatWord | int"], word_mask: int) -> list["SatWord"]:
        """A `spec.Lookup` that states the S-box as a table, which propagates far better than its circuit."""
        words = [word if isinstance(word, SatWord) else self.constant(word, word_mask.bit_length()) for word in x]
        graph = frozenset(value | image << 4 for value, image in enumerate(sbox))
        crumbs = []
        for crumb in zip(*(word.bits for word in words), strict=True):
            if all(abs(bit) == TRUE for bit in crumb):
                image = self.constant(sbox[sum((bit == TRUE) << i for i, bit in enumerate(crumb))], 4).bits
            else:
                image = self.word(4).bits
                self.restrict(crumb + image, graph)
            crumbs.append(image)
        return [SatWord(self, bits) for bits in zip(*crumbs, strict=True)]

    def to_dimacs(self) -> str:
        """Write the formula in the DIMACS CNF format."""
        lines = (" ".join(map(str, [*clause, 0])) for clause in self.clauses)
        return "\n".join([f"p cnf {self.variables} {len(self.clauses)}", *lines, ""])


@dataclass(frozen=True)
class SatWord:
    """A word of literals, bit 0 first. It combines with other words and with ints."""

    formula: Formula
    bits: tuple[int, ...]

    def _bits_of(self, other: "SatWord | int") -> tuple[int, ...]:
        return other.bits if isinstance(other, SatWord) else self.formula.constant(other, len(self.bits)).bits

    def _combine(self, gate: Callable[[int, int], int], other: "SatWord | int") -> "SatWord":
        return SatWord(self.formula, tuple(map(gate, self.bits, self._bits_of(other))))

    def __xor__(self, other: "SatWord | int") -> "SatWord":
        return self._combine(self.formula.xor, other)

    def __and__(self, other: "SatWord | int") -> "SatWord":
        return self._combine(self.formula.both, other)

    __rxor__ = __xor__
    __rand__ = __and__

    def rotate_left(self, n: int) -> "SatWord":
        """Rotate towards the top bit."""
        cut = -n % len(self.bits)
        return SatWord(self.formula, self.bits[cut:] + self.bits[:cut])

    def require(self, other: "SatWord | int") -> None:
        """Require this word to equal another."""
        for a, b in zip(self.bits, self._bits_of(other), strict=True):
            self.formula.add([a, -b])
            self.formula.add([-a, b])


class Solver:
    """CaDiCaL on a formula, with a time limit and Ctrl-C. Clauses added to the formula later are picked up."""

    def __init__(self, formula: Formula, description: str = "SAT solving") -> None:
        from pysat.solvers import Cadical195

        self._solver, self._formula, self._description = Cadical195(), formula, description
        self._clauses_given = 0
        self._true: set[int] = set()

    def solve(self, assumptions: Sequence[int] = (), time_limit: float | None = None) -> bool | None:
        """Return whether the formula has a model in which the assumptions hold; None if time ran out first."""
        import pysolvers

        self._solver.append_formula(self._formula.clauses[self._clauses_given :])
        self._clauses_given = len(self._formula.clauses)
        deadline = time.monotonic() + (math.inf if time_limit is None else time_limit)
        with progress(self._description) as advance:
            while True:
                # CaDiCaL cannot be stopped from another thread, so it runs in slices and keeps what it has learnt.
                self._solver.conf_budget(_CONFLICTS_BETWEEN_CHECKS)
                try:
                    answer: bool | None = self._solver.solve_limited(assumptions)
                except pysolvers.error:  # how the binding reports SIGINT
                    raise KeyboardInterrupt from None
                if answer is not None or time.monotonic() >= deadline:
                    self._true = set(self._solver.get_model()) if answer else set()
                    return answer
                advance(0)

    def value(self, bits: SatWord | Sequence[int]) -> int:
        """Return the number that a word, or literals with the lowest first, hold in the model just found."""
        literals = bits.bits if isinstance(bits, SatWord) else bits
        return sum(((abs(literal) in self._true) == (literal > 0)) << i for i, literal in enumerate(literals))

    def core(self) -> list[int]:
        """Return the assumptions that the refutation just found rests on."""
        return self._solver.get_core() or []

    def __enter__(self) -> "Solver":
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, traceback: TracebackType | None) -> None:
        if kind is not KeyboardInterrupt:  # the binding leaves the solver by longjmp, and freeing it then aborts
            self._solver.delete()
        else:
            self._solver.cadical = None
