"""A question about bit-level trails, and its translation into weighted clauses."""

import itertools
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from luffa import spec
from luffa._checks import flag, integer
from luffa.analysis._trails import beam
from luffa.analysis._trails.checker import first_fault, weight
from luffa.analysis._trails.crumbs import crumb_weights
from luffa.analysis._trails.mixword import propagate
from luffa.analysis._trails.model import Block, Trail, as_block, box_words, every_box
from luffa.analysis.sat import FALSE, TRUE, Formula, SatWord, Solver
from luffa.variant import Variant, as_variant


@dataclass(frozen=True)
class Question:
    """Which trails are wanted: nonzero ones, with this first input, last output and activity wherever those are set."""

    variant: Variant
    linear: bool
    j: int
    entering: Block | None = None
    leaving: Block | None = None
    patterns: tuple[int, ...] | None = None

    @classmethod
    def between(
        cls, start: Iterable[int] | str | None, end: Iterable[int] | str | None, variant: Variant, linear: bool, j: int
    ) -> "Question":
        """Ask for trails between differences or masks at Q_j's own input and output, outside the tweak and MixWord."""
        linear, j, entering, leaving = flag("linear", linear), integer("j", j, 0, 4), None, None
        if start is not None:
            entering = spec.tweak(as_block("the input", start, variant), j, variant)
        if end is not None:
            leaving = propagate(as_block("the output", end, variant), variant, linear=linear, inverse=True)
        if (0,) * 8 in (entering, leaving):
            raise ValueError(f"a fixed {'mask' if linear else 'difference'} must not be zero")
        return cls(as_variant(variant), linear, j, entering, leaving)

    def admits(self, trail: Trail) -> bool:
        """Return whether a trail is valid and answers the question."""
        return (
            any(trail.inputs[0])
            and self.entering in (None, trail.inputs[0])
            and self.leaving in (None, trail.outputs[-1])
            and self.patterns in (None, trail.patterns)
            and first_fault(trail) is None
        )

    def guess(self) -> Trail | None:
        """Return a light answer found at once, if there is one, with no claim that it is the lightest."""
        ends = [([end], backwards) for end, backwards in ((self.entering, False), (self.leaving, True)) if end]
        guesses = (
            trail
            for starts, backwards in ends or [(beam.uniform_blocks(self.patterns[0] if self.patterns else 1), False)]
            for trail in beam.guesses(starts, self.variant, self.linear, self.j, backwards, self.patterns)
        )
        return next(filter(self.admits, sorted(guesses, key=weight)), None)


class Encoding:
    """Clauses whose models are a question's trails.

    Attributes:
        costs: a trail's weight is the sum of the costs of the literals that are true.
        inputs, outputs: the words entering and leaving each SubCrumb.
    """

    def __init__(self, question: Question) -> None:
        self.question, self.formula = question, Formula()
        self.costs: dict[int, float] = defaultdict(float)
        self.inputs: list[spec.Block] = []
        self.outputs: list[spec.Block] = []
        self._counts: dict[tuple[tuple[int, ...], int], int] = {}
        variant, formula, n = question.variant, self.formula, question.variant.word_bits
        # Working away from a fixed end lets the zeros around it fold away.
        backwards = question.entering is None and question.leaving is not None
        start, end = (question.leaving, None) if backwards else (question.entering, question.leaving)
        block = tuple(formula.constant(start[k], n) if start else formula.word(n) for k in range(8))
        formula.add(bit for word in block for bit in word.bits)
        for row in range(variant.steps):
            image = self._sub_crumb(block, question.patterns[row] if question.patterns else None, backwards)
            self.inputs.insert(0 if backwards else row, image if backwards else block)
            self.outputs.insert(0 if backwards else row, block if backwards else image)
            if row < variant.steps - 1:
                block = propagate(image, variant, linear=question.linear, inverse=backwards)
        for word, value in zip(self.outputs[-1], end or (), strict=False):
            word.require(value)

    def _sub_crumb(self, block: spec.Block, pattern: int | None, backwards: bool) -> spec.Block:
        variant, formula = self.question.variant, self.formula
        weights = crumb_weights(variant.sbox, self.question.linear)
        levels = sorted({cost for (a, _), cost in weights.items() if a})
        cells = {b | a << 4 if backwards else a | b << 4: cost for (a, b), cost in weights.items()}
        relations = [frozenset(cell | (cost >= level) << 8 for cell, cost in cells.items()) for level in levels[1:]]
        image = [[FALSE] * variant.word_bits for _ in range(8)]
        for box in every_box(variant):
            x = [block[k].bits[box % 32] for k in box_words(box, variant)]
            required = None if pattern is None else bool(pattern >> box & 1)
            if required is False or (required is None and set(x) == {FALSE}):
                for bit in x:
                    formula.add([-bit])
                continue
            y, active = formula.word(4).bits, TRUE if required or TRUE in x else formula.variable()
            for k, bit in zip(box_words(box, variant), y, strict=True):
                image[k][box % 32] = bit
            for side in (x, y):
                formula.add([-active, *side])
                for bit in side:
                    formula.add([-bit, active])
            self.costs[active] += levels[0]
            for (lower, level), relation in zip(itertools.pairwise(levels), relations, strict=True):
                heavier = formula.variable()
                formula.restrict([*x, *y, heavier], relation)
                formula.add([-heavier, active])
                self.costs[heavier] += level - lower
            if not relations:
                formula.restrict([*x, *y], cells)
        return tuple(SatWord(formula, tuple(bits)) for bits in image)

    def at_least(self, literals: tuple[int, ...], count: int) -> int:
        """Return a literal that is forced true when `count` of these are: a totalizer, built only as far as asked."""
        if not 0 < count <= len(literals):
            return FALSE if count > 0 else TRUE
        if len(literals) == 1:
            return literals[0]
        if (literals, count) not in self._counts:
            self._counts[literals, count] = enough = self.formula.variable()
            left, right = literals[: len(literals) // 2], literals[len(literals) // 2 :]
            for share in range(max(0, count - len(right)), min(count, len(left)) + 1):
                self.formula.add([-self.at_least(left, share), -self.at_least(right, count - share), enough])
        return self._counts[literals, count]

    def trail(self, solver: Solver) -> Trail:
        """Return the trail in the model just found, after checking it."""
        inputs, outputs = ([map(solver.value, block) for block in side] for side in (self.inputs, self.outputs))
        trail = Trail(inputs, outputs, self.question.variant, linear=self.question.linear, j=self.question.j)
        if not self.question.admits(trail):
            raise RuntimeError("a trail failed its check")
        return trail

    def exclude(self, trail: Trail) -> None:
        """Rule one trail out."""
        words = (word for block in (self.inputs[0], *self.outputs) for word in block)
        values = (value for block in (trail.inputs[0], *trail.outputs) for value in block)
        self.formula.add(bit for word, value in zip(words, values, strict=True) for bit in (word ^ value).bits)
