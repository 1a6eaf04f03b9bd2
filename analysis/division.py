"""The bit-based division property by SAT: proofs that output bits of Q_j, or sums of them, are balanced over a cube.

A division trail follows a product of state bits through the layers. If no trail leads from the cube to any monomial of
an output, that output sums to zero for every base and all constants.
"""

import math
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from luffa import spec
from luffa.analysis import _masks
from luffa.analysis._division_model import DivisionModel, Term
from luffa.analysis._word_sums import MASKS, name_words
from luffa.analysis.cubes import Cube
from luffa.analysis.sat import Solver
from luffa.analysis.targets import Target
from luffa.lab.progress import progress
from luffa.lab.results import Evidence, Result
from luffa.lab.tables import Table
from luffa.variant import LUFFA, Variant, as_variant

__all__ = ["Balance", "BalanceProof", "DivisionSurvey", "WordBalance", "division_survey", "prove_balanced"]

Balance: TypeAlias = Literal["balanced", "no proof", "unknown"]
"""With "no proof" a trail exists, though the sum may still be balanced. With "unknown" time ran out."""

_FIRST_SLICE_SECONDS = 0.05
_LEGEND = "no proof: a division trail exists; unknown: time ran out"


@dataclass(frozen=True, kw_only=True)
class BalanceProof(Result):
    """A verdict for each sum of output bits that was asked about."""

    cube: Cube
    j: int
    sums: tuple[tuple[int, ...], ...]
    verdicts: tuple[Balance, ...]

    def tables(self) -> list[Table]:
        """One row for each sum."""
        rows = [(_masks.runs(bits), verdict) for bits, verdict in zip(self.sums, self.verdicts, strict=True)]
        return [Table(_title(self.cube, self.j), ("sum of output bits", "verdict"), rows, _LEGEND)]


@dataclass(frozen=True)
class WordBalance:
    """The bit positions at which a sum of words leaving the last SubCrumb is proved balanced, or is undecided."""

    words: tuple[int, ...]
    balanced: tuple[int, ...]
    unknown: tuple[int, ...]


@dataclass(frozen=True, kw_only=True)
class DivisionSurvey(Result):
    """Every output bit, and every sum of one group's words before the last MixWord. What is not listed has no proof."""

    cube: Cube
    j: int
    balanced_bits: tuple[int, ...]
    unknown_bits: tuple[int, ...]
    word_sums: tuple[WordBalance, ...]

    def tables(self) -> list[Table]:
        """The output bits, then the sums of words."""
        bits = {"balanced output bits": _masks.runs(self.balanced_bits) or "none"}
        bits |= {"unknown output bits": _masks.runs(self.unknown_bits)} if self.unknown_bits else {}
        rows = [
            (name_words(sum(1 << k for k in row.words)), len(row.balanced), len(row.unknown), _masks.runs(row.balanced))
            for row in self.word_sums
        ]
        header = ("words", "balanced", "unknown", "balanced positions")
        note = "Everything else has a division trail, and so no proof."
        return [Table.facts(_title(self.cube, self.j), bits), Table("Before the last MixWord", header, rows, note)]


def prove_balanced(
    cube: Cube, sums: Iterable[Iterable[int]], j: int = 0, variant: Variant = LUFFA, time_limit: float | None = 60
) -> BalanceProof:
    """Try to prove that each sum of Q_j's output bits is zero over a cube, for every base.

    Bit 32·k + i is bit i of word k. Each of the cube's directions must stay within one S-box after the tweak.

    >>> prove_balanced(Cube.of_order([0] * 8, 3), [[0], [0, 32]], variant=Variant(version=1, steps=2)).verdicts
    ('balanced', 'balanced')
    """
    masks = [_masks.sum_of_bits(bits, 8, as_variant(variant).word_bits) for bits in sums]
    model = _model(cube, j, variant)
    return BalanceProof(
        evidence=Evidence.PROVED,
        variant=variant,
        cube=cube,
        j=int(j),
        sums=tuple(map(_masks.set_bits, masks)),
        verdicts=tuple(_decide(model, _output_terms(model, masks, variant), time_limit)),
    )


def division_survey(cube: Cube, j: int = 0, variant: Variant = LUFFA, time_limit: float | None = 60) -> DivisionSurvey:
    """Run `prove_balanced` on every output bit, and on every sum of the outputs of one S-box of the last step.

    >>> len(division_survey(Cube.of_order([0] * 8, 4), variant=Variant(steps=2)).balanced_bits)
    256
    """
    model, n = _model(cube, j, variant), variant.word_bits
    bits, word_sums = _masks.bit_numbers(8, n), [(group, mask) for group in (0, 1) for mask in MASKS]
    questions = [model.terms(group, position, mask) for group, mask in word_sums for position in range(n)]
    verdicts = _decide(model, questions + _output_terms(model, [1 << bit for bit in bits], variant), time_limit)

    def where(verdict: Balance, first: int, labels: Sequence[int]) -> tuple[int, ...]:
        return tuple(label for i, label in enumerate(labels) if verdicts[first + i] == verdict)

    rows = [
        WordBalance(
            _masks.set_bits(mask << 4 * g), where("balanced", n * i, range(n)), where("unknown", n * i, range(n))
        )
        for i, (g, mask) in enumerate(word_sums)
    ]
    return DivisionSurvey(
        evidence=Evidence.PROVED,
        variant=variant,
        cube=cube,
        j=int(j),
        balanced_bits=where("balanced", len(questions), bits),
        unknown_bits=where("unknown", len(questions), bits),
        word_sums=tuple(row for row in rows if row.balanced or row.unknown),
    )


def _title(cube: Cube, j: int) -> str:
    return f"Division property of Q{j} over the cube of {_masks.describe_directions(cube.directions)}"


def _model(cube: Cube, j: int, variant: Variant) -> DivisionModel:
    if not isinstance(cube, Cube):
        raise TypeError(f"cube must be a Cube, not {type(cube).__name__}")
    if not cube.dimension:
        raise ValueError("the cube needs at least one direction")
    target = Target("permutation", variant, j=j)
    directions = target.checked_directions(cube.directions).tolist()
    return DivisionModel([spec.tweak(direction, target.j, variant) for direction in directions], variant)


def _output_terms(model: DivisionModel, masks: Sequence[int], variant: Variant) -> list[list[Term]]:
    """Carry masks on the output back through the last MixWord, and list the monomials of the S-boxes that they meet."""
    n = variant.word_bits
    images = [_masks.to_number(row) for row in np.transpose(spec.mix_words(list(_masks.unit_vectors(8, n).T), variant))]
    questions = []
    for mask in masks:
        before = [(image & mask).bit_count() % 2 for image in images]
        crumbs = ((g, i, sum(before[n * (4 * g + k) + i] << k for k in range(4))) for g in (0, 1) for i in range(n))
        questions.append([term for crumb in crumbs if crumb[2] for term in model.terms(*crumb)])
    return questions


def _decide(model: DivisionModel, questions: Sequence[Sequence[Term]], time_limit: float | None) -> list[Balance]:
    """Settle each question, a list of terms. Terms get ever longer turns, so that a hard one starves no easy one."""
    if time_limit is not None and not time_limit > 0:
        raise ValueError(f"the time limit must be a positive number of seconds, not {time_limit}")
    deadline, turn = time.monotonic() + float(time_limit or math.inf), _FIRST_SLICE_SECONDS
    reached = {term: False for terms in questions for term in terms if model.is_too_light(term)}

    def verdict(terms: Sequence[Term]) -> Balance:
        answers = [reached.get(term) for term in terms]
        return "no proof" if True in answers else "unknown" if None in answers else "balanced"

    with Solver(model.formula) as solver, progress("Division trails") as advance:
        pending = list(questions)
        while pending and time.monotonic() < deadline:
            tried = set(reached)
            for terms in pending:
                for term in terms:
                    if term in tried or verdict(terms) != "unknown" or (left := deadline - time.monotonic()) <= 0:
                        continue
                    tried.add(term)
                    if (answer := solver.solve(model.ends_within(term), min(turn, left))) is not None:
                        reached[term] = answer
                advance(0)
            pending, turn = [terms for terms in pending if verdict(terms) == "unknown"], 4 * turn
    return [verdict(terms) for terms in questions]
