"""Higher-order differentials: cube sums, and the experiment of the Supporting Document's Table 7.

This is also the way in to the rest of the subject: degree bounds, the division property, distinguishers on any
`Target`, avalanche and biases.

>>> two_steps = Variant(steps=2)
>>> cube = Cube.of_order([0] * 8, upper_bound(two_steps) + 1)
>>> len(distinguish(Target("permutation", two_steps), cube).balanced_bits)
256
"""

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from luffa._checks import integer
from luffa._cubes import Words
from luffa.analysis.avalanche import avalanche, dependency_graph
from luffa.analysis.bias import differential, differential_linear
from luffa.analysis.cubes import Cube, _Shards, cube_sum, cube_sums
from luffa.analysis.degree import Degrees, degrees, distinguisher_bound, lower_bound, upper_bound
from luffa.analysis.distinguish import Distinguisher, distinguish, target_sum
from luffa.analysis.distinguish_search import smallest_cube, zero_sum
from luffa.analysis.division import division_survey, prove_balanced
from luffa.analysis.targets import Target
from luffa.lab import plots
from luffa.lab.jobs import THREADS, Runner, as_runner
from luffa.lab.results import Evidence, Result
from luffa.lab.statistics import interval, random_blocks
from luffa.lab.tables import Table
from luffa.notation import format_block
from luffa.variant import LUFFA, Variant, as_variant

if TYPE_CHECKING:
    from matplotlib.axes import Axes

__all__ = [
    "Cube",
    "Degrees",
    "Difference",
    "Distinguisher",
    "SuccessRates",
    "Target",
    "avalanche",
    "cube_sum",
    "cube_sums",
    "degrees",
    "dependency_graph",
    "difference",
    "differential",
    "differential_linear",
    "distinguish",
    "distinguisher_bound",
    "division_survey",
    "lower_bound",
    "prove_balanced",
    "smallest_cube",
    "success_rates",
    "target_sum",
    "upper_bound",
    "zero_sum",
]


@dataclass(frozen=True, kw_only=True)
class Difference(Result):
    """The higher-order difference of Q_j over one cube."""

    j: int
    cube: Cube
    sum: tuple[int, ...]

    def tables(self) -> list[Table]:
        """The state and the sum."""
        facts = {"state": format_block(self.cube.base, " "), "sum": format_block(self.sum, " ")}
        return [Table.facts(f"Order-{self.cube.dimension} difference of Q_{self.j}", facts)]

    def to_dict(self) -> dict[str, Any]:
        """The JSON form, with the sum in hex."""
        return {**super().to_dict(), "order": self.cube.dimension, "sum": format_block(self.sum)}


def difference(cube: Cube, j: int = 0, variant: Variant = LUFFA, runner: Runner = THREADS) -> Difference:
    """Return `cube_sum` as a result that can be shown and saved.

    >>> any(difference(Cube.of_order([7] * 8, 2), variant=Variant(steps=1)).sum)
    False
    """
    total = cube_sum(cube, j, variant, runner)
    return Difference(evidence=Evidence.PROVED, variant=variant, j=int(j), cube=cube, sum=total)


@dataclass(frozen=True, kw_only=True)
class SuccessRates(Result):
    """For each step count and order, in how many of `trials` random states the paper's distinguisher succeeded.

    `successes[steps − 1][order − 1]` is that count. Where `steps` may be left out, it is the variant's.
    """

    j: int
    word: int
    trials: int
    successes: tuple[tuple[int, ...], ...]

    @property
    def orders(self) -> range:
        """The orders that were run."""
        return range(1, len(self.successes[0]) + 1)

    @property
    def rates(self) -> dict[int, float]:
        """The share of successes at each order, for the variant's full step count."""
        return {order: self.rate(order) for order in self.orders}

    def count(self, order: int, steps: int | None = None) -> int:
        """Return the number of successes in one cell."""
        row = self.successes[-1 if steps is None else integer("steps", steps, 1, len(self.successes)) - 1]
        return row[integer("order", order, 1, len(row)) - 1]

    def rate(self, order: int, steps: int | None = None) -> float:
        """Return the share of successes in one cell."""
        return self.count(order, steps) / self.trials

    def interval(self, order: int, steps: int | None = None, confidence: float = 0.95) -> tuple[float, float]:
        """Return the exact confidence interval of one cell's share."""
        return interval(self.count(order, steps), self.trials, confidence)

    def tables(self) -> list[Table]:
        """One row for each order, one column for each step count."""
        steps = range(1, len(self.successes) + 1)
        digits = max(2, len(str(self.trials - 1)))
        rows = [
            (
                order,
                *(f"{self.rate(order, r):.{digits}f}" for r in steps),
                " to ".join(f"{end:.{digits}f}" for end in self.interval(order)),
            )
            for order in self.orders
        ]
        title = f"Share of {self.trials} random states whose difference has x0=x1, x2=x3, x4=x5 or x6=x7"
        header = ("order", "1 step", *(f"{r} steps" for r in steps[1:]), "95% interval of the last")
        return [Table(title, header, rows, f"The cube is the lowest bits of word {self.word} of Q_{self.j}'s input.")]

    def to_dict(self) -> dict[str, Any]:
        """The JSON form, with `rates` and their 95% `intervals` by order."""
        rates = {str(order): rate for order, rate in self.rates.items()}
        intervals = {str(order): list(self.interval(order)) for order in self.orders}
        return {**super().to_dict(), "rates": rates, "intervals": intervals}

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the share against the order for each step count, with 95% intervals as bands."""
        with plots.axes(ax) as ax:
            for r in range(1, len(self.successes) + 1):
                rates, marker = [self.rate(order, r) for order in self.orders], plots.MARKERS[r % len(plots.MARKERS)]
                (line,) = ax.plot(self.orders, rates, marker=marker, label=f"{r} step{'s' * (r > 1)}")
                low, high = zip(*(self.interval(order, r) for order in self.orders), strict=True)
                ax.fill_between(self.orders, low, high, color=line.get_color(), alpha=0.15, linewidth=0)
            ax.set(xlabel="order of the difference", ylabel="share of states distinguished", title=str(self.variant))
            ax.locator_params(axis="x", integer=True)
            ax.legend(loc="center left", bbox_to_anchor=(1, 0.5))
            return ax


def _random_states(seed: int, word_bits: int, first: int, count: int) -> Words:
    return random_blocks(seed, count, word_bits, first)


def success_rates(
    order: int,
    trials: int = 100,
    word: int = 0,
    j: int = 0,
    variant: Variant = LUFFA,
    seed: int = 0,
    runner: Runner = THREADS,
) -> SuccessRates:
    """Run the Table 7 experiment for every order up to `order` and every step count up to the variant's.

    For each of `trials` random states, sum Q_j over `Cube.of_order(state, order, word)`. The distinguisher succeeds if
    the sum has equal words x0=x1, x2=x3, x4=x5 or x6=x7, as a random block has with probability about 2^−30.

    >>> success_rates(order=6, variant=Variant(steps=3)).rate(order=6)
    1.0
    """
    order, trials, seed = integer("order", order, 1), integer("trials", trials, 1), integer("seed", seed, 0)
    cube = Cube.of_order([0] * 8, order, word, as_variant(variant).word_bits)
    work = _Shards(partial(_random_states, seed, variant.word_bits), trials, cube, j, variant, everything=True)

    def merge(tally: dict[str, Any], part: Words) -> dict[str, Any]:
        sums = part ^ np.array(tally["sums"], np.uint32)
        if tally["parts"] + 1 < work.per_cube:
            return {**tally, "parts": tally["parts"] + 1, "sums": sums.tolist()}
        successes = (sums[..., 0::2] == sums[..., 1::2]).any(axis=-1).sum(axis=0)
        return {"parts": 0, "sums": 0, "successes": (successes + tally["successes"]).tolist()}

    parameters = {"order": order, "trials": trials, "word": int(word), "j": work.j, "variant": variant, "seed": seed}
    with as_runner(runner).start("success rates", **parameters) as job:
        work.stop = job.stop
        empty: dict[str, Any] = {"parts": 0, "sums": 0, "successes": 0}
        by_order = job.fold(f"Order-{order} differences of {variant}", work, work.shards, merge, empty)["successes"]
    return SuccessRates(
        evidence=Evidence.MEASURED,
        variant=variant,
        seed=seed,
        j=work.j,
        word=int(word),
        trials=trials,
        successes=tuple(zip(*by_order[1:], strict=True)),
    )
