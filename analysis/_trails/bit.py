"""The `bit` model: the lightest real characteristic, and the total of all those between two ends."""

import math
import time
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from luffa._checks import integer
from luffa.analysis._trails.checker import minus_log2, probability, weight
from luffa.analysis._trails.crumbs import least_weight
from luffa.analysis._trails.maxsat import TOLERANCE, Ascent, Stop
from luffa.analysis._trails.model import Trail, TruncatedTrail
from luffa.analysis._trails.pairs import deadline_after
from luffa.analysis._trails.question import Question
from luffa.lab.jobs import Runner
from luffa.lab.results import Evidence, Result
from luffa.lab.tables import Table
from luffa.variant import LUFFA, Variant


@dataclass(frozen=True, kw_only=True)
class BitSearch(Result):
    """What a search of bit-level trails proved and what it found. Weights are −log2 of a probability.

    Attributes:
        lower_bound: no trail weighs less; infinite (null in JSON) if it is proved that there is no trail.
        best: the weight of `trail`, the lightest one found; None if none was.
        proved: whether the two meet.
        stopped: why the search ended early, if it did.
    """

    model: str = "bit"
    linear: bool
    lower_bound: float
    best: float | None
    proved: bool
    trail: Trail | None
    stopped: Stop

    @property
    def patterns(self) -> tuple[int, ...]:
        """The activity patterns of the best trail."""
        return self.trail.patterns if self.trail else ()

    def to_dict(self) -> dict[str, Any]:
        """Return the JSON form, with the keys of the trail at the top level."""
        summary = super().to_dict()
        return summary | (summary.pop("trail") or {"patterns": [], "differences": []})

    def tables(self) -> list[Table]:
        """Show the best trail, then the two figures."""
        facts = {"proved lower bound": self.lower_bound, "best found": self.best if self.trail else "none"}
        if self.lower_bound == math.inf:
            facts = {"best found": "none: no such trail exists"}
        title = f"Least weight, as −log2 of the {'squared correlation' if self.linear else 'probability'}"
        summary = Table.facts(title, {**facts, "proved": self.proved, "stopped by": self.stopped})
        return [self.trail.table(), summary] if self.trail else [summary]


def _result(question: Question, bound: float, trail: Trail | None, stopped: Stop) -> BitSearch:
    best = weight(trail) if trail else math.inf
    proved = bound >= best - TOLERANCE
    return BitSearch(
        evidence=Evidence.PROVED if proved else Evidence.FOUND,
        variant=question.variant,
        linear=question.linear,
        lower_bound=best if proved else int(bound) if bound == int(bound) else bound,
        best=best if trail else None,
        proved=proved,
        trail=trail,
        stopped=stopped if stopped == "interrupt" or not proved else None,
    )


def lift(trail: TruncatedTrail, *, j: int = 0, time_limit: float | None = None) -> BitSearch:
    """Find the lightest bit-level trail with the activity patterns of a truncated one, or prove that there is none.

    >>> lift(TruncatedTrail([1, 0x00004401_00008002])).best
    12
    """
    if not isinstance(trail, TruncatedTrail):
        raise TypeError(f"lift takes a truncated trail, not a {type(trail).__name__}")
    deadline = deadline_after(time_limit)
    question = Question(trail.variant, trail.linear, integer("j", j, 0, 4), patterns=trail.patterns)
    run = Ascent(question, deadline, question.guess()).minimise()
    return _result(question, run.bound, run.best, run.stopped)


def _by_lifting(question: Question, enough: float, memory_limit: float, runner: Runner) -> BitSearch:
    """Lift truncated trails, lightest first, until their active S-boxes alone outweigh the best characteristic."""
    from luffa.analysis import trail_search

    deadline, unit = deadline_after(runner.time_limit), least_weight(question.variant, question.linear)
    common: dict[str, Any] = {"linear": question.linear, "memory_limit": memory_limit}
    prove = None if enough == math.inf else math.ceil(enough / unit)
    truncated = trail_search.search(question.variant, "truncated", prove=prove, runner=runner, **common)
    active, best, stopped = truncated.lower_bound, question.guess(), truncated.stopped
    assert best is not None  # nothing is fixed, so every guess is an answer

    def improve(patterns: tuple[int, ...]) -> Stop:
        nonlocal best
        assert best is not None
        narrower = replace(question, patterns=patterns)
        best = min(best, narrower.guess() or best, key=weight)
        # After a stop, a short grace: the trail just found deserves its lift.
        run = Ascent(narrower, time.monotonic() + 0.5 if stopped else deadline, best).minimise()
        best = run.best
        return run.stopped

    try:
        stopped = next(filter(None, [stopped, improve(truncated.patterns)]), None)
        while not stopped and unit * active < min(weight(best), enough) - TOLERANCE:
            left = None if deadline == math.inf else max(deadline - time.monotonic(), 1e-3)
            rest = replace(runner, checkpoint=None, time_limit=left)
            listed = trail_search.list_trails(question.variant, "truncated", max_weight=active, runner=rest, **common)
            stopped = listed.stopped
            for patterns in listed.trails:
                if not stopped and sum(map(int.bit_count, patterns)) == active and unit * active < weight(best):
                    stopped = improve(patterns) or ("time-limit" if time.monotonic() >= deadline else None)
            active += not stopped
    except KeyboardInterrupt:
        stopped = "interrupt"
    return _result(question, unit * active, best, stopped)


def search_bits(question: Question, prove: int | None, memory_limit: float, runner: Runner) -> BitSearch:
    """Find the lightest trail that answers a question."""
    enough = math.inf if prove is None else integer("prove", prove, 1)
    # Counting active S-boxes says nothing if one can be active for free.
    if not (question.entering or question.leaving) and least_weight(question.variant, question.linear):
        return _by_lifting(question, enough, memory_limit, runner)
    for name in ("checkpoint", "scheduler"):
        if getattr(runner, name) is not None:
            raise ValueError(f"this search runs in one SAT solver, which cannot use a {name}")
    run = Ascent(question, deadline_after(runner.time_limit), question.guess()).minimise(enough)
    return _result(question, run.bound, run.best, run.stopped)


@dataclass(frozen=True, kw_only=True)
class TrailTotal(Result):
    """Every trail between two ends, up to a weight.

    Attributes:
        counts: how many trails have each weight.
        probability: the sum of their probabilities, or squared correlations; `weight` is its −log2.
        complete: whether every trail up to `max_weight` is here. If not, every trail lighter than `reached` is.
        reached: no other trail weighs less; infinite (null in JSON) if there is no other trail at all.
        trails: the trails, lightest first.
    """

    linear: bool
    max_weight: float | None
    counts: dict[float, int]
    probability: Fraction
    weight: float
    complete: bool
    reached: float
    stopped: Stop
    trails: tuple[Trail, ...]

    def to_dict(self) -> dict[str, Any]:
        """Return the JSON form, in which each trail is its list of differences."""
        summary = super().to_dict()
        return summary | {"trails": [trail["differences"] for trail in summary["trails"]]}

    def tables(self) -> list[Table]:
        """Show the trails by weight, then their total."""
        facts = {
            "trails": len(self.trails),
            "squared correlation" if self.linear else "probability": float(self.probability),
            "weight": self.weight,
            "other trails": "none" if self.reached == math.inf else f"weigh {self.reached:g} or more",
            "stopped by": self.stopped,
        }
        return [Table("Trails by weight", ("weight", "trails"), list(self.counts.items())), Table.facts("Total", facts)]


def total_probability(
    start: Iterable[int] | str | None,
    end: Iterable[int] | str | None = None,
    variant: Variant = LUFFA,
    *,
    max_weight: float | None = None,
    linear: bool = False,
    j: int = 0,
    time_limit: float | None = None,
) -> TrailTotal:
    """List the trails of Q_j from one difference or mask to another, and add up their probabilities.

    Either end may be None, for any. The total is a lower bound on the differential's probability, or on the linear
    hull's squared correlation, averaged over random step constants; `measure` gives that of the real constants.

    >>> total = total_probability([1, 0, 0, 0, 0, 0, 0, 0], variant=Variant(steps=1))
    >>> total.counts, total.probability
    ({2: 1, 3: 6}, Fraction(1, 1))
    """
    if start is None and end is None:
        raise ValueError("a total needs a fixed input, a fixed output, or both")
    if max_weight is not None and not max_weight >= 0:
        raise ValueError(f"the largest weight must be at least 0, not {max_weight}")
    question = Question.between(start, end, variant, linear, j)
    run = Ascent(question, deadline_after(time_limit)).collect(math.inf if max_weight is None else float(max_weight))
    chances = list(map(probability, run.found))
    total = sum(chances, Fraction(0))
    return TrailTotal(
        evidence=Evidence.FOUND if run.stopped else Evidence.PROVED,
        variant=variant,
        linear=question.linear,
        max_weight=None if max_weight is None else float(max_weight),
        counts=dict(Counter(map(minus_log2, chances))),
        probability=total,
        weight=minus_log2(total),
        complete=not run.stopped,
        reached=run.bound,
        stopped=run.stopped,
        trails=tuple(run.found),
    )
