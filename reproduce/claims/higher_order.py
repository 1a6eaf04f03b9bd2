"""Table 7: the higher-order differential experiment."""

from dataclasses import replace
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from luffa import Variant, backend
from luffa.analysis.higher_order import SuccessRates, success_rates
from luffa.lab import plots
from luffa.lab.results import Evidence
from luffa.lab.statistics import same_share_p_value
from luffa.lab.tables import Table
from luffa.reproduce.claim import Settings, Status, Topic, Verdict, agreement, claim, published

if TYPE_CHECKING:
    from matplotlib.axes import Axes

VARIANTS = {"v2": Variant(steps=5), "weakened": Variant(steps=5, shuffle=False)}
STEPS = range(1, 6)
FULL_ORDER = 32
TRIALS = 100
# The highest order that each back end reaches in a few seconds.
DEFAULT_ORDER = {"avx512": 24, "avx2": 24, "ssse3": 23, "neon": 23, "portable": 21, "numpy": 16}
# The chance that sampling alone makes any cell differ; each cell gets an equal part of it (Bonferroni).
FAMILY_ERROR = 0.01


def _run(name: str, order: int, settings: Settings) -> SuccessRates:
    runner = settings.runner
    if runner.checkpoint is not None:
        runner = replace(runner, checkpoint=f"{Path(runner.checkpoint)}.{name}")
    return success_rates(order, TRIALS, variant=VARIANTS[name], seed=settings.seed, runner=runner)


def _exact_one_step_share(sbox: tuple[int, ...]) -> Fraction:
    """One step at order 1 succeeds exactly when the one active S-box's output difference has y0=y1 or y2=y3."""
    differences = [sbox[x] ^ sbox[x ^ 1] for x in range(16)]
    return Fraction(sum(d & 3 in (0, 3) or d >> 2 in (0, 3) for d in differences), 16)


def _side_by_side(name: str, rates: SuccessRates, paper: list[list[int]], differing: set[tuple[int, int]]) -> Table:
    def cell(order: int, steps: int) -> str:
        ours = f"{rates.rate(order, steps):.2f}" if order in rates.orders else "not run"
        return f"{ours} ({paper[order - 1][steps - 1] / 100:.2f}){' *' * ((order, steps) in differing)}"

    rows = [(order, *(cell(order, steps) for steps in STEPS)) for order in range(1, FULL_ORDER + 1)]
    header = ("order", "1 step", *(f"{steps} steps" for steps in STEPS[1:]))
    return Table(f"Table 7, {name}: computed (published)", header, rows, "* differs by more than sampling explains")


def _plot(rates: SuccessRates, paper: list[list[int]]) -> "Axes":
    with plots.axes(size=(8, 3.6)) as ax:
        rates.plot(ax)
        for steps in STEPS:
            shares, label = [row[steps - 1] / 100 for row in paper], "published" if steps == 1 else None
            ax.plot(range(1, FULL_ORDER + 1), shares, "x", color="0.2", markersize=5, label=label)
        ax.legend(loc="center left", bbox_to_anchor=(1, 0.5))
        return ax


@claim("table-7", Topic.DEGREE, "Success rates of the higher-order distinguisher")
def table_7(settings: Settings) -> Verdict:
    """Run the experiment, and compare every cell with the paper's by Fisher's exact test."""
    order = FULL_ORDER if settings.full else DEFAULT_ORDER[backend.current()]
    results = {name: _run(name, order, settings) for name in VARIANTS}
    exact = _exact_one_step_share(VARIANTS["v2"].sbox)
    large = [success_rates(1, 10_000, variant=v.replace(steps=2), seed=settings.seed) for v in VARIANTS.values()]
    # The disagreement at order 1 counts as explained only if our own experiment fits the exact share.
    intervals = [rates.interval(1, steps=1, confidence=1 - 1e-6) for rates in large]
    explained = all(low <= exact <= high for low, high in intervals)

    paper = published("table-7")
    cells = len(results) * order * len(STEPS)
    differing = {
        name: {
            (t, r)
            for t in rates.orders
            for r in STEPS
            if same_share_p_value(rates.count(t, r), TRIALS, paper[name][t - 1][r - 1], paper["trials"])
            < FAMILY_ERROR / cells
        }
        for name, rates in results.items()
    }
    orders_differing = [t for found in differing.values() for t, _ in found]
    unexplained = sum(t > 1 for t in orders_differing)
    note = (
        f"Order 1 disagrees with the paper. After one step the share is exactly {exact}, by row 1 of the paper's own "
        f"DDT, where it prints 1.00. After two steps 10,000 states give {large[0].rate(1):.4f} (weakened: "
        f"{large[1].rate(1):.4f}), where it prints {paper['v2'][0][1] / 100:.2f} "
        f"({paper['weakened'][0][1] / 100:.2f}), a gap that 100 states are too few to show. Each cell is compared by "
        f"Fisher's exact test at the level {FAMILY_ERROR}/{cells}."
    )
    summary = f"{cells - len(orders_differing)} of {cells} cells agree"
    summary += f"; {unexplained} differ above order 1" if unexplained else "; order 1 differs"
    summary += "" if explained else f"; one step misses the exact {exact}"
    if order < FULL_ORDER:
        summary += f"; orders {order + 1}-{FULL_ORDER} not run"
        note += " For the other orders run `luffa reproduce table-7 --full`."
    not_run = [[None] * len(STEPS)] * (FULL_ORDER - order)
    return Verdict(
        agreement(explained and not unexplained, Status.DIFFERS),
        Evidence.MEASURED,
        {name: [[count / 100 for count in row] for row in paper[name]] for name in VARIANTS},
        {name: [[rates.rate(t, r) for r in STEPS] for t in rates.orders] + not_run for name, rates in results.items()},
        summary,
        note,
        [_side_by_side(name, rates, paper[name], differing[name]) for name, rates in results.items()],
        [partial(_plot, rates, paper[name]) for name, rates in results.items()],
    )
