"""The algebraic degree of Q_j from both sides: the paper's estimate, proved upper bounds, and nonzero cube sums."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from luffa._checks import flag, integer
from luffa.analysis._masks import Span, Words, to_number, to_words
from luffa.analysis._target_sums import job_sums
from luffa.analysis.cubes import MAX_DIMENSION
from luffa.analysis.degree_bounds import (
    Output,
    bcd_bound,
    distinguisher_bound,
    recurrence_bound,
    upper_bound,
    weight_bound,
)
from luffa.analysis.degree_estimates import TABLE_5, TABLE_6, Recurrence
from luffa.analysis.distinguish import balanced_words
from luffa.analysis.targets import Target
from luffa.lab import plots
from luffa.lab.jobs import THREADS, Job, Runner, as_runner
from luffa.lab.results import Evidence, Result
from luffa.lab.statistics import random_blocks
from luffa.lab.tables import Table
from luffa.variant import LUFFA, MAX_STEPS, Variant

if TYPE_CHECKING:
    from matplotlib.axes import Axes

__all__ = [
    "TABLE_5",
    "TABLE_6",
    "Degree",
    "Degrees",
    "Recurrence",
    "bcd_bound",
    "degrees",
    "distinguisher_bound",
    "lower_bound",
    "recurrence_bound",
    "upper_bound",
    "weight_bound",
]

_SAMPLES_PER_ORDER = 64
_HEADER = ("steps", "estimate", "recurrence", "BCD rule", "upper bound", "lower bound", "exact")
_RULE = "BCD rule: computed here by the rule of Boura, Canteaut and De Cannière."


@dataclass(frozen=True)
class Degree:
    """What is known of one degree.

    Attributes:
        estimate: from the recurrences behind Tables 5 and 6, which leave out the shuffle; None for other S-boxes and
            for the inverse.
        recurrence, bcd, upper: `recurrence_bound`, `bcd_bound` and `upper_bound`, all proved.
        lower: the highest order at which a cube sum was found to be nonzero.
    """

    steps: int
    estimate: int | None
    recurrence: int
    bcd: int
    upper: int
    lower: int


@dataclass(frozen=True, kw_only=True)
class Degrees(Result):
    """Two degrees for each step count.

    Attributes:
        permutation: the degree of the whole output in the whole input.
        distinguisher: from 2 steps on, the degree that Tables 5 and 6 estimate: that of the lowest sum of words leaving
            the last SubCrumb, in the bits leaving the first. A cube of one order more distinguishes, if it varies one
            bit or all four in each S-box that it meets.
    """

    j: int
    inverse: bool
    max_order: int
    permutation: tuple[Degree, ...]
    distinguisher: tuple[Degree, ...]

    @property
    def _name(self) -> str:
        return f"{'the inverse of ' * self.inverse}Q{self.j}"

    def tables(self) -> list[Table]:
        """One table for each of the two degrees."""

        def rows(found: tuple[Degree, ...]) -> list[tuple[object, ...]]:
            return [(d.steps, d.estimate, d.recurrence, d.bcd, d.upper, d.lower, d.lower == d.upper) for d in found]

        note = (
            f"The estimate leaves out the shuffle. Lower bounds are nonzero cube sums of order up to {self.max_order}."
        )
        return [
            Table(f"Degree of {self._name}", _HEADER, rows(self.permutation), _RULE),
            Table("Degree of the best distinguisher", _HEADER, rows(self.distinguisher), note),
        ]

    def plot(self, ax: "Axes | None" = None, *, distinguisher: bool = True) -> "Axes":
        """Draw the estimate, the upper bound and the lower bound side by side, for one of the two degrees."""
        found = self.distinguisher if distinguisher and self.distinguisher else self.permutation
        series: dict[str, list[int | None]] = {
            "estimate, without the shuffle": [d.estimate for d in found],
            "proved upper bound": [d.upper for d in found],
            f"measured lower bound (orders up to {self.max_order})": [d.lower for d in found],
        }
        steps = np.array([d.steps for d in found])
        with plots.axes(ax, size=(7.2, 4.0)) as ax:
            for i, (label, values) in enumerate(series.items()):
                if None not in values:
                    style = {"color": plots.COLOURS[i], "hatch": ("//", "", "..")[i], "edgecolor": "white"}
                    bars = ax.bar(steps + 0.29 * (i - 1), np.array(values), 0.29, label=label, **style)  # type: ignore[arg-type]
                    ax.bar_label(bars, fontsize=7.5)
            ax.set_yscale("log", base=2)
            ax.yaxis.set_major_formatter("{x:g}")
            subject = f"the best distinguisher of {self._name}" if found is self.distinguisher else self._name
            ax.set(xticks=steps, xlabel="steps", ylabel="degree", ylim=(1, None))
            ax.set_title(f"Degree of {subject}: {self.variant}")
            ax.legend(loc="upper left")
        return ax


def degrees(
    variant: Variant = LUFFA,
    j: int = 0,
    *,
    inverse: bool = False,
    max_order: int = 23,
    seed: int = 0,
    runner: Runner = THREADS,
) -> Degrees:
    """Bound the degree of Q_j, or of its inverse, for every step count up to the variant's.

    The figures are those of `upper_bound`, its parts and `lower_bound`.

    >>> [(d.lower, d.upper) for d in degrees(Variant(steps=2)).permutation]
    [(3, 3), (8, 8)]
    """
    inverse, max_order = flag("inverse", inverse), integer("max_order", max_order, 1, MAX_DIMENSION)
    j, seed = Target("permutation", variant, j=j).j, integer("seed", seed, 0)
    published = [table for table in (TABLE_5, TABLE_6) if table.variant.sbox == variant.sbox and not inverse]

    def examine(job: Job, steps: int, part: Variant, output: Output) -> Degree:
        target = Target("inverse" if inverse else "permutation", part, j=j)
        upper = upper_bound(part, inverse=inverse, output=output)
        pick = max if output == "all" else min
        return Degree(
            steps=steps,
            estimate=pick(published[0].values(part.steps).values()) if published else None,
            recurrence=recurrence_bound(part, inverse=inverse, output=output),
            bcd=bcd_bound(part, inverse=inverse, output=output),
            upper=upper,
            lower=_lower_bound(job, target, output, min(upper, max_order), seed),
        )

    def without_first_step(steps: int) -> Variant:
        if inverse:  # it runs the last step first
            return variant.replace(steps=steps - 1)
        if variant.first_step == MAX_STEPS - 1:
            raise ValueError(f"the distinguisher's degree needs first_step below {MAX_STEPS - 1}")
        return variant.replace(steps=steps - 1, first_step=variant.first_step + 1, tweak=False)

    counts = range(1, variant.steps + 1)
    identity = {"variant": variant, "j": j, "inverse": inverse, "max_order": max_order, "seed": seed}
    with as_runner(runner).start("degrees", **identity) as job:
        return Degrees(
            evidence=Evidence.PROVED,
            variant=variant,
            seed=seed,
            j=j,
            inverse=inverse,
            max_order=max_order,
            permutation=tuple(examine(job, r, variant.replace(steps=r), "all") for r in counts),
            distinguisher=tuple(examine(job, r, without_first_step(r), "lowest") for r in counts[1:]),
        )


def lower_bound(
    variant: Variant = LUFFA,
    j: int = 0,
    *,
    inverse: bool = False,
    output: Output = "all",
    max_order: int = 23,
    seed: int = 0,
    runner: Runner = THREADS,
) -> int:
    """Bound from below the degree that `upper_bound` bounds from above.

    A nonzero sum over a subspace of dimension d shows a degree of at least d. Random subspaces are tried from the
    upper bound or `max_order`, whichever is less, downwards; each costs 2^d evaluations.

    >>> lower_bound(Variant(version=1, steps=3), output="lowest")
    13
    """
    target = Target("inverse" if flag("inverse", inverse) else "permutation", variant, j=j)
    highest = min(
        upper_bound(variant, inverse=inverse, output=output), integer("max_order", max_order, 1, MAX_DIMENSION)
    )
    identity = {"target": target, "variant": variant, "output": output, "order": highest, "seed": seed}
    with as_runner(runner).start("lower bound", **identity) as job:
        return _lower_bound(job, target, output, highest, seed)


def _lower_bound(job: Job, target: Target, output: Output, highest: int, seed: int) -> int:
    """Return the highest order at which some word ("all") or every sum of words ("lowest") had a nonzero sum."""
    word_bits, seen = target.variant.word_bits, np.zeros((0, 8), np.uint32)
    attempts = -(-_SAMPLES_PER_ORDER // word_bits)
    for order in range(highest, 0, -1):
        for attempt in range(attempts):
            cube = _random_cube(order, word_bits, seed, order * attempts + attempt)
            stage = f"Order {order} on {target.variant.steps} steps ({output} outputs, try {attempt + 1})"
            seen = np.vstack([seen, job_sums(target, cube[:1], cube[1:], job, stage)])
            if seen.any() if output == "all" else not balanced_words(target, seen):
                return order
    return 0


def _random_cube(order: int, word_bits: int, seed: int, number: int) -> Words:
    """Return a base, then `order` independent directions."""
    base, *spare = random_blocks(seed, 2 * MAX_DIMENSION, word_bits, start=2 * MAX_DIMENSION * number)
    directions = Span(map(to_number, spare)).basis[:order]
    return np.array([base, *map(to_words, directions)], np.uint32)
