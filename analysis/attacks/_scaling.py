"""The small-size attacks over several block sizes and seeds, and the exponents that their costs show."""

import math
import operator
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, cast

import numpy as np

from luffa._checks import integer
from luffa.analysis.attacks._costs import exponents
from luffa.analysis.attacks._experiment import SmallCollision
from luffa.analysis.attacks._limits import Estimate, admit
from luffa.analysis.attacks._long_message import (
    long_message_collision,
    long_message_estimate,
    tree_collision,
    tree_estimate,
)
from luffa.analysis.attacks._meet_in_the_middle import meet_in_the_middle_collision, meet_in_the_middle_estimate
from luffa.analysis.attacks._mode import Mode, RandomPermutations
from luffa.analysis.attacks._multicollision import multicollision, multicollision_estimate
from luffa.analysis.attacks._semi_free_start import semi_free_start_collision, semi_free_start_estimate
from luffa.backend import thread_count
from luffa.lab import plots
from luffa.lab.jobs import THREADS, Runner, as_runner
from luffa.lab.results import Evidence, Result
from luffa.lab.tables import Table

if TYPE_CHECKING:
    from matplotlib.axes import Axes

SMALL_ATTACKS: dict[str, Callable[[Mode, bool], SmallCollision]] = {
    "long-message": long_message_collision,
    "tree": tree_collision,
    "meet-in-the-middle": meet_in_the_middle_collision,
    "multicollision": multicollision,
    "semi-free-start": semi_free_start_collision,
}
"""The collision attacks on a small `Mode`, by name."""

_ESTIMATES = {
    "long-message": long_message_estimate,
    "tree": tree_estimate,
    "meet-in-the-middle": meet_in_the_middle_estimate,
    "multicollision": multicollision_estimate,
    "semi-free-start": semi_free_start_estimate,
}
_COSTS = ("queries", "work", "memory")
# Where a cost is rounded up to whole bits or positions, these sizes need no rounding.
_DEFAULT_SIZES: dict[str, dict[int, tuple[int, ...]]] = {
    "long-message": {3: (6, 9, 12, 15), 4: (4, 8, 12), 5: (5, 10)},
    "tree": {3: (6, 9, 12, 15, 18), 4: (4, 8, 12), 5: (5, 10)},
    "meet-in-the-middle": {3: (8, 10, 12, 14, 16), 4: (10, 15), 5: (6, 9)},
    "multicollision": {3: (10, 12, 14, 16, 18), 4: (12, 14, 16, 18), 5: (12, 14, 16)},
    "semi-free-start": dict.fromkeys((3, 4, 5), (9, 12, 15, 18)),
}


def _known(attack: str) -> str:
    if attack not in SMALL_ATTACKS:
        raise ValueError(f"no attack is called {attack!r}: choose from {', '.join(SMALL_ATTACKS)}")
    return attack


def random_mode(attack: str, block_bits: int, w: int = 3, seed: int = 0, injection: str | None = None) -> Mode:
    """Return the mode over random permutations that an attack is meant for.

    Unless `injection` says otherwise, the multicollision gets the XOR-only one. Meet-in-the-middle gets the field that
    lets it free the fewest bits.

    >>> random_mode("meet-in-the-middle", 12).field_bits
    6
    """
    family = RandomPermutations(block_bits, seed)
    attack = attack if attack == "saturation" else _known(attack)
    usual = "xor" if attack == "multicollision" else "luffa"
    kind = cast(Literal["luffa", "xor"], usual if injection is None else injection)  # Mode checks it
    mode = Mode(family, w, kind)
    if attack != "meet-in-the-middle":
        return mode
    n = family.block_bits
    fields = [bits for bits in range(min(n, 32), 1, -1) if n % bits == 0]
    return Mode(family, w, kind, min(fields, key=lambda bits: bits * math.ceil((w - 1) * n / bits / (w + 1))))


@dataclass(frozen=True)
class Fit:
    """How fast log2 of a cost grows with n_b, the standard error of that slope, and what the paper's formula says."""

    exponent: float
    error: float
    formula: float | None


@dataclass(frozen=True, kw_only=True)
class Scaling(Result):
    """The costs of many runs, each of which ended in a checked collision.

    Attributes:
        runs: (block bits, queries, work, memory) of each run.
        fits: the least-squares exponent of "queries", "work" and "memory".
    """

    attack: str
    w: int
    runs: tuple[tuple[int, ...], ...]
    fits: dict[str, Fit]

    def _means(self) -> dict[int, list[float]]:
        runs = np.array(self.runs)
        return {int(n): np.log2(runs[runs[:, 0] == n, 1:]).mean(axis=0).tolist() for n in np.unique(runs[:, 0])}

    def tables(self) -> Sequence[Table]:
        """The mean costs at each size, then the exponents."""
        means = [(n, *(f"{mean:.1f}" for mean in row)) for n, row in self._means().items()]
        title = f"The {self.attack} attack, w = {self.w}: mean log2 of {len(self.runs) // len(means)} runs at each size"
        fits = [
            (name, f"{fit.exponent:.2f} ± {fit.error:.2f}", fit.formula and f"{fit.formula:.2f}")
            for name, fit in self.fits.items()
        ]
        return [
            Table(title, ("block bits", *_COSTS), means),
            Table("Exponents, as multiples of the block size", ("cost", "measured", "formula"), fits),
        ]

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw each cost against the block size, with the paper's formulas as lines."""
        means = self._means()
        sizes = np.array(list(means))
        with plots.axes(ax) as ax:
            for i, (name, fit) in enumerate(self.fits.items()):
                style: dict[str, Any] = {"color": plots.COLOURS[i], "markersize": 7 - i, "fillstyle": "none"}
                label = f"{name}: {fit.exponent:.2f}"
                ax.plot(sizes, [row[i] for row in means.values()], plots.MARKERS[i], label=label, **style)
                if fit.formula:
                    label = f"formula: {fit.formula:.2f}"
                    ax.plot(sizes, fit.formula * sizes, ("-", "--")[i], color=plots.COLOURS[i], label=label)
            ax.set(
                title=f"{self.attack}, w = {self.w}",
                xlabel="block bits",
                ylabel="log2 cost (slopes in the legend)",
                xticks=sizes,
            )
            low, high = ax.get_ylim()
            ax.set_ylim(low, high + (high - low) / 5)  # room for the legend
            ax.legend(ncols=3, loc="upper left", fontsize="small", columnspacing=0.8, handletextpad=0.4)
            return ax


def _run(attack: str, w: int, cases: list[tuple[int, int]], insist: bool, shard: int) -> list[list[int]]:
    block_bits, seed = cases[shard]
    run = SMALL_ATTACKS[attack](random_mode(attack, block_bits, w, seed), insist)
    if not run:
        raise ValueError(f"with {block_bits}-bit blocks and seed {seed}, {run.reason}; choose larger blocks")
    return [[block_bits, run.queries, run.work, run.memory]]


def _admitted(attack: str, w: int, sizes: list[int], trials: int, runner: Runner, insist: bool) -> Runner:
    """Judge all the runs together, and return a runner with no more threads than the memory limit has room for."""
    seconds, memory = zip(*(_ESTIMATES[attack](random_mode(attack, size, w)) for size in sizes), strict=True)
    total = Estimate(float(np.logaddexp2.reduce(seconds)) + math.log2(trials), max(memory))
    threads = min(thread_count(runner.threads), total.copies_in_memory, trials)
    what = f"{trials} runs of the {attack} attack at each size up to {max(sizes)} bits"
    admit(what, total._replace(log2_seconds=total.log2_seconds - math.log2(threads)), insist)
    return replace(runner, threads=threads)


def _fit(sizes: Sequence[int], costs: Sequence[int], formula: float | None) -> Fit:
    x, y = np.array(sizes) - np.mean(sizes), np.log2(costs) - np.log2(costs).mean()
    slope = x @ y / (x @ x)
    return Fit(float(slope), math.sqrt(((y - slope * x) ** 2).sum() / (len(x) - 2) / (x @ x)), formula)


def scaling(
    attack: str,
    w: int = 3,
    block_bits: Iterable[int] | None = None,
    trials: int = 8,
    seed: int = 0,
    runner: Runner = THREADS,
    insist: bool = False,
) -> Scaling:
    """Run an attack on `trials` families of random permutations at each block size, and fit its exponents.

    >>> round(scaling("long-message", block_bits=[6, 9], trials=2).fits["queries"].exponent, 3)
    0.667
    """
    w, trials, seed = integer("w", w, 3, 8), integer("trials", trials, 2, 10_000), integer("seed", seed, 0)
    defaults = _DEFAULT_SIZES[_known(attack)][min(w, 5)]
    chosen = defaults if block_bits is None else block_bits
    sizes = sorted({random_mode(attack, size, w).block_bits for size in chosen}, reverse=True)
    if len(sizes) < 2:
        raise ValueError("an exponent needs at least two block sizes")
    cases = [(size, seed * trials + trial) for size in sizes for trial in range(trials)]
    runner = _admitted(attack, w, sizes, trials, as_runner(runner), insist)
    with runner.start("scaling", attack=attack, w=w, cases=cases) as job:
        work = partial(_run, attack, w, cases, insist)
        runs: list[list[int]] = job.fold(f"Running the {attack} attack", work, len(cases), operator.add, [])
    each_size, *each_cost = zip(*runs, strict=True)
    formulas = [*map(float, exponents(w)[attack]), None]
    fits = dict(zip(_COSTS, map(partial(_fit, each_size), each_cost, formulas), strict=True))
    return Scaling(evidence=Evidence.MEASURED, seed=seed, attack=attack, w=w, runs=tuple(map(tuple, runs)), fits=fits)
