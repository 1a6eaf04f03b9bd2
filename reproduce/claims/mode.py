"""The chaining mode: §4 and §5 of the Supporting Document, and the published attacks."""

import math
import random
from dataclasses import replace
from fractions import Fraction

from luffa import Variant, spec
from luffa.analysis import attacks, injection
from luffa.lab.results import Evidence
from luffa.lab.tables import Table
from luffa.reproduce.claim import Settings, Status, Topic, Verdict, agreement, claim, published

_QUICK_SIZES = {
    "long-message": (6, 9, 12),
    "tree": (6, 9, 12, 15),
    "meet-in-the-middle": (8, 10, 12),
    "multicollision": (10, 13, 16),
    "semi-free-start": (9, 12, 15),
}
_LOWER_ORDER_TERMS = 0.05  # what they may add to a slope at these sizes


def _measure(attack: str, w: int, settings: Settings) -> attacks.Scaling:
    runner = replace(settings.runner, checkpoint=None)  # each of these is a job of its own, and takes seconds
    sizes, trials = (None, 16) if settings.full else (_QUICK_SIZES[attack], 12)
    return attacks.scaling(attack, w, sizes, trials, settings.seed, runner)


def _margin(result: attacks.Scaling, cost: str) -> float:
    """How far a measured exponent may lie from the published one."""
    return _LOWER_ORDER_TERMS + 3 * result.fits[cost].error


def _margin_note(results: list[attacks.Scaling]) -> str:
    widest = max(_margin(result, cost) for result in results for cost in ("queries", "work"))
    return f"An exponent agrees within {_LOWER_ORDER_TERMS} and three standard errors: here {widest:.2f} at most."


def _shows(result: attacks.Scaling, cost: str, exponent: str) -> bool:
    """Whether a measured exponent is the published one, within the margin."""
    expected = float(Fraction(exponent))
    if result.attack == "multicollision":  # the table leaves out §4.4.2's polynomial factor
        low, high = min(result.runs)[0], max(result.runs)[0]
        expected += (result.w - 2) * math.log2(high / low) / (high - low)
    return abs(result.fits[cost].exponent - expected) <= _margin(result, cost)


@claim("injection", Topic.MODE, "The message injection's branch numbers and non-diffusion")
def message_injection(settings: Settings) -> Verdict:
    """Compute both properties for each width."""
    stated, results = published("injection"), [injection.analyse(bits) for bits in (256, 384, 512)]
    numbers, apart = [result.branch_number for result in results], all(r.keeps_positions_apart for r in results)
    computed = {"branch_numbers": numbers, "keeps_positions_apart": apart}
    stated = {key: stated[key] for key in computed}
    summary = f"branch numbers {', '.join(map(str, numbers))}; bit positions {'stay apart' if apart else 'mix'}"
    return Verdict(agreement(computed == stated), Evidence.PROVED, stated, computed, summary, details=results)


@claim("table-8", Topic.MODE, "The costs of the generic inner-collision attacks")
def table_8(settings: Settings) -> Verdict:
    """Run each attack on random permutations of several sizes, and compare the fitted exponents."""
    table = published("table-8")["exponents"]
    cases = [(attack, 3) for attack in ("long-message", "tree", "meet-in-the-middle", "multicollision")]
    cases += [("tree", 4), ("tree", 5), ("multicollision", 4)] if settings.full else []
    results = [_measure(attack, w, settings) for attack, w in cases]
    stated, computed, rows, agrees = {}, {}, [], []
    for result in results:
        name = f"{result.attack}, w = {result.w}"
        stated[name] = table["long-message" if result.attack == "tree" else result.attack][result.w - 3]
        computed[name] = [round(result.fits[cost].exponent, 2) for cost in ("queries", "work")]
        # The wider multicollision asks for most of a small permutation, so its distinct queries show no exponent.
        saturated = result.attack == "multicollision" and result.w > 3
        agrees.append(_shows(result, "work", stated[name][1]))
        agrees += [] if saturated else [_shows(result, "queries", stated[name][0])]
        rows.append((name, stated[name][0], computed[name][0], stated[name][1], computed[name][1]))
    on_real = attacks.multicollision(attacks.Mode(attacks.RandomPermutations(16, settings.seed)))
    largest = max(max(result.runs)[0] for result in results)
    note = "The multicollision's slopes exceed 1/2 by its factor (n_b/2)^(w−2), which the table leaves out."
    saturation_note = "For w = 4 it asks for most of a small permutation, so only its work is compared."
    return Verdict(
        agreement(all(agrees) and not on_real),
        Evidence.MEASURED,
        stated,
        computed,
        f"{sum(agrees)} of {len(agrees)} exponents agree, on blocks of up to {largest} bits",
        f"{_margin_note(results)} {note} "
        + (saturation_note if settings.full else "`--full` adds larger blocks and widths."),
        [Table("Exponents", ("attack", "queries", "measured", "work", "measured"), rows), on_real],
        [result.plot for result in results],
    )


@claim("saturation", Topic.MODE, "Outputs sum to zero over all last blocks, unless a blank round follows")
def saturation(settings: Settings) -> Verdict:
    """Take both sums for each width, on 16-bit random permutations and on the toy Luffa."""
    families = attacks.RandomPermutations(16, settings.seed), attacks.SmallLuffa(Variant(word_bits=2))
    results = [attacks.saturation(attacks.Mode(family, w)) for family in families for w in (3, 4, 5)]
    without, with_blank = sum(not r.without_blank_round for r in results), sum(not r.with_blank_round for r in results)
    # With the blank round one sum in 2^16 is zero by chance.
    computed = {"zero_without_blank_round": without == len(results), "zero_with_blank_round": with_blank > 1}
    stated = {key: published("saturation")[key] for key in computed}
    summary = f"of {len(results)} small modes, {without} sum to 0 without the blank round, {with_blank} with it"
    return Verdict(agreement(computed == stated), Evidence.MEASURED, stated, computed, summary, details=results)


@claim("free-start", Topic.MODE, "Free-start collisions, second preimages and preimages")
def free_start(settings: Settings) -> Verdict:
    """Run them on the full function. Each collision is a second preimage of a random message."""
    stated, generator = published("free-start"), random.Random(settings.seed)
    collisions = [attacks.free_start_collision(bits, seed=settings.seed) for bits in spec.WIDTHS]
    preimages = [attacks.free_start_preimage(generator.randbytes(size), seed=settings.seed) for size in (28, 32)]
    sizes = {"collision_sizes": [c.bits for c in collisions], "preimage_sizes": [p.bits for p in preimages]}
    changed = [collision.iv_bits_changed for collision in collisions]
    stated = {key: stated[key] for key in sizes}
    summary = f"collisions {', '.join(map(str, changed))} IV bits apart; 224- and 256-bit preimages"
    computed = {**sizes, "iv_bits_changed": changed}
    return Verdict(agreement(sizes == stated), Evidence.FOUND, stated, computed, summary, "", [*collisions, *preimages])


@claim("semi-free-start", Topic.MODE, "The cost of the generic semi-free-start collision")
def semi_free_start(settings: Settings) -> Verdict:
    """Measure the exponent for each width, and evaluate the formula at full size."""
    stated = {key: value for key, value in published("semi-free-start").items() if key != "source"}
    results = [_measure("semi-free-start", w, settings) for w in (3, 4, 5)]
    measured = [round(result.fits["work"].exponent, 2) for result in results]
    _, cost = attacks.costs(5).generic["semi-free-start"]
    agrees = all(
        _shows(result, "work", exponent) for result, exponent in zip(results, stated["exponents"], strict=True)
    )
    return Verdict(
        agreement(agrees and cost == stated["log2_cost_of_luffa_512"]),
        Evidence.MEASURED,
        stated,
        {"exponents": measured, "log2_cost_of_luffa_512": cost},
        f"exponents {', '.join(map(str, measured))} for {', '.join(stated['exponents'])}; 2^{cost} at w = 5",
        _margin_note(results),
        details=results,
        plots=[result.plot for result in results],
    )


@claim("published-attacks", Topic.MODE, "Published attacks too costly to run, beside the collisions found here")
def published_attacks(settings: Settings) -> Verdict:
    """Quote theirs, and find ours afresh."""
    quoted, runner = published("published-attacks")["attacks"], replace(settings.runner, checkpoint=None)
    cases = [(Variant(steps=2), False), (Variant(steps=4), True)]
    cases += [(Variant(steps=3, tweak=False), False)] if settings.full else []
    results = [attacks.reduced_collision(variant, free, seed=settings.seed, runner=runner) for variant, free in cases]
    found = [f"{result.attack}: {result.variant}" for result in results if isinstance(result, attacks.Collision)]
    rows = [(item["attack"], item["steps"], f"2^{item['log2_cost']}", item["by"]) for item in quoted]
    return Verdict(
        agreement(all(results), Status.QUOTED),
        Evidence.QUOTED,
        quoted,
        found,
        f"ours: a collision at {cases[0][0].steps} steps, a semi-free-start one at {cases[1][0].steps}",
        "--full adds 3 steps without the tweak. `luffa attack collision --semi-free-start --steps 5` takes minutes.",
        [Table("Quoted", ("attack", "steps", "cost", "by"), rows), *results],
    )
