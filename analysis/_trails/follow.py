"""How much of a truncated path a real pair can be made to follow."""

import itertools
import time
from dataclasses import dataclass
from typing import Any

from luffa import spec
from luffa._checks import integer
from luffa.analysis._trails import inbound
from luffa.analysis._trails.bit import lift
from luffa.analysis._trails.checker import first_fault, pair_trail
from luffa.analysis._trails.maxsat import Stop
from luffa.analysis._trails.model import Block, Trail, TruncatedTrail
from luffa.analysis._trails.pairs import deadline_after, partner
from luffa.analysis._trails.sampling import input_of
from luffa.lab.progress import progress
from luffa.lab.results import Evidence, Result
from luffa.lab.tables import Table
from luffa.notation import format_block

_PATIENCE = 16  # give a stretch up after this many times its expected work


@dataclass(frozen=True, kw_only=True)
class Following(Result):
    """A real pair, and the rows of a truncated path whose activity it has. A longer stretch may exist.

    Attributes:
        steps: the first and the last step whose pattern the pair has.
        pair: two inputs of Q_j.
        trail: the differences that the pair really has in every step.
        work: log2 of the trials expected for this stretch, and `next_work` for the cheapest one a step longer.
    """

    path: TruncatedTrail
    steps: tuple[int, int]
    pair: tuple[Block, Block]
    trail: Trail
    work: float
    next_work: float | None
    stopped: Stop

    def to_dict(self) -> dict[str, Any]:
        """Return the JSON form, with the pair in hex."""
        return {**super().to_dict(), "pair": list(map(format_block, self.pair))}

    def tables(self) -> list[Table]:
        """Show the pair's activity beside the path's."""
        steps = zip(self.path.variant.step_numbers, self.path.patterns, self.trail.patterns, strict=True)
        rows = [(step, wanted.bit_count(), real.bit_count(), wanted == real) for step, wanted, real in steps]
        facts = {
            "follows steps": f"{self.steps[0]} to {self.steps[1]}",
            "first input": format_block(self.pair[0], " "),
            "second input": format_block(self.pair[1], " "),
            "expected trials": f"2^{self.work:g}",
            "for one step more": None if self.next_work is None else f"2^{self.next_work:g} (estimated)",
            "stopped by": self.stopped,
        }
        header = ("step", "path", "pair", "same pattern")
        return [Table("Active S-boxes", header, rows), Table.facts(f"A pair of inputs of Q{self.trail.j}", facts)]


def _stretches(lifted: Trail, length: int) -> list[tuple[float, int]]:
    """List the work and the first row of every stretch of inner rows of this length, cheapest first."""
    firsts = range(1, lifted.variant.steps - length)
    return sorted((inbound.plan(lifted.part(first, first + length))[0], first) for first in firsts)


def _pair(
    lifted: Trail, first: int, length: int, work: float, seed: int, deadline: float
) -> tuple[Block, Block] | None:
    """Return inputs of Q_j whose values follow these rows bit for bit, if the search finds them."""
    inner = lifted.part(first, first + length)
    batches = max(1, round(2 ** (work - inbound.BATCH_BITS)))
    with progress(f"following {length + 2} steps", batches) as advance:
        for found in itertools.islice(inbound.attempts(inner, seed), _PATIENCE * max(batches, 16)):
            if found:
                a, b = (spec.tweak(block, inner.j, inner.variant) for block in (found, partner(found, inner)))
                return input_of(a, lifted, first), input_of(b, lifted, first)
            if time.monotonic() >= deadline:
                raise TimeoutError
            advance(1)
    return None


def follow(
    path: TruncatedTrail, *, max_work: int = 24, j: int = 0, seed: int = 0, time_limit: float | None = None
) -> Following:
    """Find a real pair with a path's activity in as many consecutive steps as 2^max_work trials can reach.

    The path is lifted to its lightest characteristic. A pair that follows some inner steps of that bit for bit also has
    the right activity in the step before and in the step after, since an S-box is active on both sides or on neither.

    >>> from luffa import Variant
    >>> from luffa.analysis.trails import code_word
    >>> follow(code_word(1, Variant(steps=3))).steps
    (0, 2)
    """
    if not isinstance(path, TruncatedTrail) or path.linear:
        raise TypeError("follow takes a truncated differential trail; check finds a right pair of a bit-level one")
    if fault := first_fault(path):
        raise ValueError(f"the trail is impossible at step {fault.step}: {fault.reason}")
    max_work, seed = integer("max_work", max_work, 0, 64), integer("seed", seed, 0)
    deadline, lifting = deadline_after(time_limit), lift(path, j=j, time_limit=time_limit)
    if lifting.stopped == "interrupt":
        raise KeyboardInterrupt
    if (lifted := lifting.trail) is None:
        raise ValueError("no characteristic has this path's patterns" if lifting.proved else "no time to lift the path")
    # Any right pair of the first step has the activity of the first two.
    opening = lifted.part(0, 1)
    start = next(filter(None, inbound.attempts(opening, seed)))
    pair, rows, work = (start, partner(start, opening)), range(min(2, path.variant.steps)), 0.0
    stopped: Stop = None
    try:
        for length in range(1, path.variant.steps - 1):
            for cost, first in _stretches(lifted, length):
                if cost <= max_work and (found := _pair(lifted, first, length, cost, seed, deadline)):
                    pair, rows, work = found, range(first - 1, first + length + 1), cost
                    break
            else:
                break
    except (TimeoutError, KeyboardInterrupt) as error:
        stopped = "time-limit" if isinstance(error, TimeoutError) else "interrupt"
    real = pair_trail(*pair, path.variant, lifted.j)
    if any(real.patterns[row] != path.patterns[row] for row in rows):
        raise RuntimeError("a pair failed its check")
    longer = _stretches(lifted, len(rows) - 1) if len(rows) < path.variant.steps else []
    return Following(
        evidence=Evidence.FOUND,
        variant=path.variant,
        seed=seed,
        path=path,
        steps=(path.variant.step_numbers[rows[0]], path.variant.step_numbers[rows[-1]]),
        pair=pair,
        trail=real,
        work=work,
        next_work=longer[0][0] if longer else None,
        stopped=stopped,
    )
