"""What the searches return."""

import itertools
import math
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from luffa.analysis._trails import checker
from luffa.analysis._trails.model import Block, TruncatedTrail
from luffa.analysis.trail_search._stages import Stop
from luffa.lab.progress import track
from luffa.lab.results import Evidence, Result
from luffa.lab.tables import Table
from luffa.notation import format_block
from luffa.variant import Variant

Model: TypeAlias = Literal["code", "truncated"]


def _hex(patterns: Sequence[int]) -> list[str]:
    return [f"{pattern:016x}" for pattern in patterns]


def _kind(model: Model, linear: bool) -> str:
    return f"{'linear' if linear else 'differential'} trails in the {model} model"


def checked(patterns: Sequence[int], variant: Variant, model: Model, linear: bool) -> tuple[Block, ...]:
    """Return witnesses for a trail from the checker, which shares no code with the searches."""
    trail = TruncatedTrail(patterns, variant, linear=linear)
    witnesses, fault = checker.witnesses(trail)
    if fault or not all(patterns) or (model == "code" and not checker.is_code_word(trail)):
        raise RuntimeError(f"the search gave a trail that fails the check: {' '.join(_hex(patterns))}")
    return witnesses


def check_all(
    trails: Sequence[Sequence[int]], variant: Variant, model: Model, linear: bool, seconds: float | None
) -> tuple[int, Stop | None]:
    """Pass trails through the checker, each distinct step once. Return how many passed, and why the rest did not."""
    deadline, done, seen = time.monotonic() + float(seconds or math.inf), 0, set()
    try:
        for trail in track(trails, "checking the trails"):
            if time.monotonic() > deadline:
                return done, "time-limit"
            for pair in itertools.pairwise(trail):
                if pair not in seen:
                    checked(pair, variant, model, linear)
                    seen.add(pair)
            done += 1
    except KeyboardInterrupt:
        return done, "interrupt"
    return done, None


@dataclass(frozen=True, kw_only=True)
class TrailSearch(Result):
    """What is proved about the fewest active S-boxes, and apart from that the best trail found.

    Attributes:
        lower_bound: no trail of the model has fewer active S-boxes.
        best: the number of active S-boxes of `patterns`.
        proved: whether the two meet, so that `best` is the minimum.
        patterns: the best trail, one activity pattern for each step.
        witnesses: for each step but the last, a difference or mask leaving SubCrumb that is active at that step's
            pattern, and after MixWord at the next.
        stopped: why the search ended early, if it did.
    """

    variant: Variant
    model: Model
    linear: bool
    lower_bound: int
    best: int
    proved: bool
    patterns: tuple[int, ...]
    witnesses: tuple[Block, ...]
    stopped: Stop | None

    @property
    def trail(self) -> TruncatedTrail:
        """The best trail, ready to check, lift or draw."""
        return TruncatedTrail(self.patterns, self.variant, linear=self.linear)

    def tables(self) -> Sequence[Table]:
        """Return the two figures, then the trail."""
        facts = {
            "proved lower bound": self.lower_bound,
            "best trail": self.best,
            "minimum proved": self.proved,
            "stopped by": self.stopped,
        }
        return [Table.facts(f"Active S-boxes of {_kind(self.model, self.linear)}", facts), self.trail.table()]

    def to_dict(self) -> dict[str, Any]:
        """Return the JSON form, with patterns and blocks in hex."""
        witnesses = [format_block(block) for block in self.witnesses]
        return {**super().to_dict(), "patterns": _hex(self.patterns), "witnesses": witnesses}


def conclude(
    variant: Variant,
    model: Model,
    linear: bool,
    patterns: Sequence[int],
    lower_bound: int,
    stopped: Stop | None,
    seed: int | None = None,
) -> TrailSearch:
    """Check a trail and put it beside a lower bound."""
    best = sum(pattern.bit_count() for pattern in patterns)
    if lower_bound > best:
        raise RuntimeError(f"the search proved a bound of {lower_bound} but found a trail of {best}")
    return TrailSearch(
        evidence=Evidence.PROVED if lower_bound == best else Evidence.FOUND,
        variant=variant,
        seed=seed,
        model=model,
        linear=linear,
        lower_bound=lower_bound,
        best=best,
        proved=lower_bound == best,
        patterns=tuple(patterns),
        witnesses=checked(patterns, variant, model, linear),
        stopped=stopped,
    )


@dataclass(frozen=True, kw_only=True)
class TrailList(Result):
    """The trails up to a weight.

    Attributes:
        trails: the patterns of each trail, the lightest first. Rotating every word alike turns a trail into another;
            only the least of each such class is listed.
        complete: whether the search finished, so that there are no others.
        stopped: why it did not.
    """

    variant: Variant
    model: Model
    linear: bool
    max_weight: int
    trails: tuple[tuple[int, ...], ...]
    complete: bool
    stopped: Stop | None

    @property
    def counts(self) -> dict[int, int]:
        """How many of the listed trails have each number of active S-boxes."""
        return dict(Counter(sum(map(int.bit_count, trail)) for trail in self.trails))

    def tables(self) -> Sequence[Table]:
        """Return the counts, then the trails."""
        title = f"{_kind(self.model, self.linear).capitalize()} with up to {self.max_weight} active S-boxes"
        note = "One trail for each class of rotations." + ("" if self.complete else f" Incomplete: {self.stopped}.")
        rows = [(sum(map(int.bit_count, trail)), *_hex(trail)) for trail in self.trails]
        header = ("active", *(f"step {step}" for step in self.variant.step_numbers))
        return [Table(title, ("active", "trails"), list(self.counts.items()), note), Table("Trails", header, rows)]

    def to_dict(self) -> dict[str, Any]:
        """Return the JSON form, with patterns in hex."""
        counts = {str(weight): count for weight, count in self.counts.items()}
        return {**super().to_dict(), "trails": [_hex(trail) for trail in self.trails], "counts": counts}
