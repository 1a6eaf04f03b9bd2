"""Tables 5 and 6, and the degree of the full Luffa v1."""

from operator import le

from luffa import Variant
from luffa.analysis.cubes import Cube
from luffa.analysis.degree import (
    TABLE_5,
    TABLE_6,
    Recurrence,
    bcd_bound,
    degrees,
    distinguisher_bound,
    lower_bound,
    upper_bound,
)
from luffa.analysis.distinguish import Distinguisher, Target, distinguish
from luffa.lab.results import Evidence
from luffa.lab.tables import format_value
from luffa.reproduce.claim import Settings, Status, Topic, Verdict, agreement, claim, published

FIVE_STEP_HASH = "luffa distinguish --v1 --target hash --steps 5 --order 34"


def _check_table(claim_id: str, recurrence: Recurrence, settings: Settings) -> Verdict:
    paper, variant = published(claim_id), recurrence.variant
    found = degrees(variant, max_order=distinguisher_bound(variant.replace(steps=4)), seed=settings.seed)
    estimates = [recurrence.distinguisher_degree(steps) for steps in paper["steps"]]
    upper, lower = [d.upper for d in found.distinguisher], [d.lower for d in found.distinguisher]
    if settings.full:
        row, after_first = paper["steps"].index(5), variant.replace(steps=4, first_step=1)
        lower[row] = lower_bound(
            after_first, output="lowest", max_order=upper[row], seed=settings.seed, runner=settings.runner
        )
    agrees = estimates == paper["degrees"] and recurrence.holds() and all(map(le, upper, estimates))
    exact = [steps for steps, low, high in zip(paper["steps"], lower, upper, strict=True) if low == high]
    note = (
        "The reconstructed recurrence gives the published row, and the S-box's normal form proves it an upper bound. "
        f"Nonzero cube sums show that the proved bounds are exact for {format_value(exact)} steps."
    )
    return Verdict(
        agreement(agrees, Status.REPRODUCED if upper == estimates else Status.IMPROVED),
        Evidence.PROVED,
        paper["degrees"],
        {"estimates": estimates, "upper_bounds": upper, "lower_bounds": lower},
        f"{'same row' if agrees else 'differs'}; proved at most {format_value(upper)}",
        note if settings.full else f"{note} `luffa reproduce {claim_id} --full` also tries 5 steps.",
        [recurrence.derivation(), found],
        [found.plot],
    )


@claim("table-5", Topic.DEGREE, "Degrees of the distinguishers for Luffa v1")
def table_5(settings: Settings) -> Verdict:
    """Run the recurrence, check it against the S-box, and bound the same degrees from both sides."""
    return _check_table("table-5", TABLE_5, settings)


@claim("table-6", Topic.DEGREE, "Degrees of the distinguishers for the weakened v2")
def table_6(settings: Settings) -> Verdict:
    """As for Table 5."""
    return _check_table("table-6", TABLE_6, settings)


def _hash_distinguisher(steps: int, settings: Settings) -> Distinguisher:
    variant = Variant(version=1, steps=steps)
    cube = Cube.of_order([0] * 8, distinguisher_bound(variant) + 1)
    return distinguish(Target("hash", variant), cube, scope="words", seed=settings.seed)


@claim("degree-v1", Topic.DEGREE, "The degree of the full Luffa v1 on one-block messages")
def degree_v1(settings: Settings) -> Verdict:
    """Recompute the bound, tighten it, and run the distinguisher that it stands for on the step-reduced hash."""
    stated, v1 = published("degree-v1")["degree"], Variant(version=1)
    theirs, ours = bcd_bound(v1), upper_bound(v1)
    runs = [_hash_distinguisher(steps, settings) for steps in (3, 4)]
    agrees = theirs == stated and all(run.is_balanced([0, 32]) and not run.control for run in runs)
    orders = {run.target.variant.steps: run.cube.dimension for run in runs if run.distinguishes}
    note = (
        "The published figure is quoted at second hand. A one-block v1 digest of up to 256 bits is a sum of Q_j on "
        f"affine images of the message, so it has Q_j's bound. Weighing the sums of words lowers that to {ours}. "
        "The hash was distinguished at "
        + ", ".join(f"{steps} steps by cubes of 2^{order} messages" for steps, order in orders.items())
        + f". `{FIVE_STEP_HASH}` runs 5 steps."
    )
    return Verdict(
        agreement(agrees, Status.IMPROVED if ours < stated else Status.REPRODUCED),
        Evidence.PROVED,
        stated,
        {"bcd_bound": theirs, "upper_bound": ours, "hash_distinguisher_orders": orders},
        f"their rule gives {theirs}; proved at most {ours}",
        note,
        runs,
    )
