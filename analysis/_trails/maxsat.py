"""The trails of a question, lightest first, with a lower bound that holds at every moment.

This is core-guided MaxSAT (OLL). Assume that no costly literal is true. Each set of assumptions that cannot hold
together raises the bound by its least cost, and is replaced by "no more than one of them is true".
"""

import math
import time
from collections.abc import Callable
from typing import Literal, TypeAlias

from luffa.analysis._trails.checker import weight
from luffa.analysis._trails.model import Trail
from luffa.analysis._trails.question import Encoding, Question
from luffa.analysis.sat import FALSE, TRUE, Solver
from luffa.lab.progress import progress

Stop: TypeAlias = Literal["time-limit", "interrupt", "memory-limit"] | None
TOLERANCE = 1e-8
"""More than rounding can put between a bound and a weight, when an S-box has weights such as log2(16/6)."""


class Ascent:
    """One run of the solver on a question.

    Attributes:
        found: the lightest trails, in order of weight.
        bound: no other trail weighs less. Infinite once there is no other.
        best: the lightest trail known, even if it is not yet known to be the lightest.
        stopped: why the run ended early, if it did.
    """

    def __init__(self, question: Question, deadline: float, best: Trail | None = None) -> None:
        self.found: list[Trail] = []
        self.bound, self.best = 0.0, best
        self.stopped: Stop = None
        self._question, self._deadline = question, deadline
        self._best_weight = math.inf if best is None else weight(best)
        self._costs: dict[int, float] = {}
        self._sums: dict[int, tuple[tuple[int, ...], int]] = {}

    def minimise(self, enough: float = math.inf) -> "Ascent":
        """Run until `best` is proved the lightest, or the bound reaches `enough`."""
        return self._run(lambda: self.bound >= min(self._best_weight, enough) - TOLERANCE, want_any=True)

    def collect(self, max_weight: float) -> "Ascent":
        """Run until `found` holds every trail up to this weight."""
        return self._run(lambda: self.bound > max_weight + TOLERANCE, want_any=False)

    def _run(self, done: Callable[[], bool], want_any: bool) -> "Ascent":
        try:
            encoding = Encoding(self._question)
            self._costs = {literal: cost for literal, cost in encoding.costs.items() if cost}
            self.bound = self._costs.pop(TRUE, 0.0)
            # The dearest literals are assumed first and the others level by level; each level's model is a trail.
            level, probing = max(self._costs.values(), default=0), False
            with Solver(encoding.formula) as solver, progress("searching bit-level trails") as advance:
                while not done() and self.bound < math.inf and not self.stopped:
                    probing = want_any and self.best is None and not probing  # every other turn, any trail will do
                    assumed = [] if probing else [literal for literal, cost in self._costs.items() if cost >= level]
                    answer = solver.solve([-literal for literal in assumed], time_limit=0)
                    if answer:
                        level = self._accept(encoding, encoding.trail(solver), level, probing)
                    elif answer is False:
                        self._relax(encoding, tuple(-literal for literal in solver.core()))
                    if time.monotonic() >= self._deadline and not done() and self.bound < math.inf:
                        self.stopped = "time-limit"
                    advance(0)
        except KeyboardInterrupt:
            self.stopped = "interrupt"
        return self

    def _accept(self, encoding: Encoding, trail: Trail, level: float, probing: bool) -> float:
        """Take note of a model, and return the next level."""
        if (its_weight := weight(trail)) < self._best_weight:
            self.best, self._best_weight = trail, its_weight
        if probing:
            return level
        if cheaper := [cost for cost in self._costs.values() if cost < level]:
            return max(cheaper)
        if abs(its_weight - self.bound) > TOLERANCE:
            raise RuntimeError("the solver and the checker disagree on a weight")
        self.found.append(trail)
        encoding.exclude(trail)
        return level

    def _relax(self, encoding: Encoding, core: tuple[int, ...]) -> None:
        least = min((self._costs[literal] for literal in core), default=math.inf)
        self.bound += least
        encoding.formula.add(core)
        for literal in core:
            if rest := self._costs.pop(literal) - least:
                self._costs[literal] = rest
        for literals, count in [(core, 1), *(self._sums[literal] for literal in core if literal in self._sums)]:
            if (more := encoding.at_least(literals, count + 1)) != FALSE:
                self._costs[more], self._sums[more] = self._costs.get(more, 0) + least, (literals, count + 1)
