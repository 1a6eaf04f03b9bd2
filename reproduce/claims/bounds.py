"""How few S-boxes a trail can activate, and what follows for collision attacks."""

import itertools
import math
import random
from collections import Counter
from functools import partial

from luffa import Variant, spec
from luffa.analysis import ddt, trails
from luffa.analysis.trail_search import TrailSearch, ladder_bound, minima, search
from luffa.lab.jobs import Runner
from luffa.lab.results import Evidence
from luffa.lab.tables import Table
from luffa.reproduce.claim import Settings, Status, Topic, Verdict, agreement, claim, published
from luffa.reproduce.claims.mixword import designers_path
from luffa.variant import LUFFA

_BLOCK_BITS = 256
_LONG_PROOF = "`luffa trails search --model truncated --steps 8 --prove 96`"


def _finished(result: TrailSearch) -> TrailSearch:
    """A search returns at Ctrl-C, but the report must stop."""
    if result.stopped == "interrupt":
        raise KeyboardInterrupt
    return result


def _sbox_weight() -> int:
    """Return −log2 of the S-box's best differential probability."""
    return round(math.log2(16 / ddt.uniformity(LUFFA.sbox)))


@claim("table-4", Topic.TRAILS, "The best known differential probabilities for 5 to 8 steps")
def table_4(settings: Settings) -> Verdict:
    """Find the lightest code words, and prove them lightest where time allows."""
    stated = {int(steps): weight for steps, weight in published("table-4")["weights"].items()}
    exact = minima(Variant(steps=8 if settings.full else 6), "code", runner=settings.runner)
    found = {k: _finished(exact.get(k) or search(Variant(steps=k), "code", prove=1)) for k in range(2, 9)}
    # Only if every S-box can take its best transition is the count of S-boxes a probability.
    weights = {k: _sbox_weight() * found[k].best for k in stated}
    attained = all(trails.lift(found[k].trail).best == weights[k] for k in (stated if settings.full else [8]))
    proved = [k for k in stated if found[k].proved]
    complete = len(proved) == len(stated)
    rows = [(k, r.best, _sbox_weight() * r.best, stated.get(k), r.proved) for k, r in found.items()]
    return Verdict(
        agreement(weights == stated and attained, Status.IMPROVED if complete else Status.REPRODUCED),
        Evidence.PROVED if complete else Evidence.FOUND,
        stated,
        {"weights": weights, "proved_minimal": proved},
        f"2^-{', 2^-'.join(map(str, weights.values()))}; no better word up to {max(proved, default=4)} steps",
        "The paper found these words by a probabilistic search; here an exhaustive one shows that none is lighter."
        + ("" if complete else " For 7 and 8 steps that takes --full."),
        [Table("The lightest code words", ("steps", "active", "−log2 p", "published", "proved"), rows), found[8]],
    )


@claim("active-4", Topic.TRAILS, "At least 31 active S-boxes in 4 steps")
def active_4(settings: Settings) -> Verdict:
    """Find the truncated minimum, and bound it again by a method that shares no search code."""
    stated, variant = published("active-4")["active"], Variant(steps=4)
    result = _finished(search(variant, "truncated", runner=settings.runner))
    limit = result.best if settings.full else result.best - 2
    second = ladder_bound(variant, max_weight=limit)
    holds = result.proved and result.best >= stated and second == min(result.best, limit + 1)
    return Verdict(
        agreement(holds, Status.IMPROVED if result.best > stated else Status.REPRODUCED),
        Evidence.PROVED,
        stated,
        {"minimum": result.best, "second_method_bound": second},
        f"exactly {result.best}; the paper proves at least {stated}",
        f"A second method, which follows activity XOR by XOR, proves at least {second}."
        + ("" if settings.full else " --full takes it to the minimum."),
        [result],
    )


@claim("bound-8", Topic.TRAILS, "No characteristic of Q_j beats 2^−124")
def bound_8(settings: Settings) -> Verdict:
    """Prove as high a bound for 8 truncated steps as fits in a second, or with --full in a minute."""
    stated = published("bound-8")["weight"]
    result = _finished(search(LUFFA, "truncated", prove=88 if settings.full else 72, runner=settings.runner))
    weight = _sbox_weight() * result.lower_bound
    return Verdict(
        agreement(weight >= stated, Status.IMPROVED if weight > stated else Status.REPRODUCED),
        Evidence.PROVED,
        stated,
        {"active": result.lower_bound, "weight": weight},
        f"at least {result.lower_bound} S-boxes, so at most 2^-{weight}; the paper has 2^-{stated}",
        f"The paper calls a search past 4 steps infeasible. {_LONG_PROOF} proves more, in minutes.",
        [result],
    )


def _code_minima(candidates: list[tuple[int, ...]], steps: int, shard: int) -> list[list[int]]:
    found = minima(Variant(steps=steps, rotations=candidates[shard]), "code", runner=Runner(threads=1))
    if not all(result.proved for result in found.values()):
        raise RuntimeError(f"the search for the rotations {candidates[shard]} did not finish")
    return [[result.best for result in found.values()]]


def _backwards(rotations: tuple[int, ...]) -> tuple[int, ...]:
    """Exchanging σ1 and σ3 runs every trail backwards, so one of the two orders is enough."""
    return (*rotations[2::-1], rotations[3])


def _forwards(rotations: tuple[int, ...]) -> tuple[int, ...]:
    return min(rotations, _backwards(rotations))


@claim("rotations", Topic.TRAILS, "Most rotations diffuse alike, and Luffa's do best")
def rotations(settings: Settings) -> Verdict:
    """Find the exact code minima for even σ1 to σ3 and σ4 = 1: for all of them with --full, else for a sample."""
    stated = published("rotations")
    del stated["source"]
    steps = stated.pop("steps")
    every = [(*sigmas, 1) for sigmas in itertools.product(range(0, 32, 2), repeat=3)]
    candidates = every if settings.full else random.Random(settings.seed).sample(every, 6)
    luffa = LUFFA.rotations, _backwards(LUFFA.rotations)
    distinct = sorted({*luffa, *map(_forwards, candidates)})
    with settings.runner.start("rotations", candidates=distinct, steps=steps) as job:
        rows: list[list[int]] = []
        rows = job.fold("rotations", partial(_code_minima, distinct, steps), len(distinct), list.__add__, rows)
    found = dict(zip(distinct, map(tuple, rows), strict=True))
    chosen, profiles = found[luffa[0]], Counter(found[_forwards(sigmas)] for sigmas in candidates)
    better = [(row, sigmas) for sigmas, row in found.items() if row[-1] > chosen[-1]]
    better.sort(key=lambda entry: entry[0][::-1], reverse=True)
    beating = sum(count for row, count in profiles.items() if row[-1] > chosen[-1])
    computed = {
        "most_candidates_alike": 2 * max(profiles.values()) > len(candidates),
        "chosen_are_best": not better,
    }
    longest = Counter(row[-1] for row in profiles.elements())
    header = ("rotations", *(f"{k} steps" for k in range(2, steps + 1)))
    ranking = [(sigmas, *row) for row, sigmas in [*better[:20], (chosen, LUFFA.rotations)]]
    return Verdict(
        agreement(chosen == found[luffa[1]], Status.REPRODUCED if computed == stated else Status.DIFFERS),
        Evidence.PROVED,
        stated,
        {**computed, "candidates": len(candidates), "chosen": chosen, "better": beating, "minima": dict(longest)},
        f"{steps} steps: {min(longest)} to {max(longest)}; {beating} of {len(candidates)} beat Luffa's {chosen[-1]}",
        "The paper does not list its candidates and tried only light inputs; these are exact minima over even σ1 to σ3."
        + ("" if settings.full else f" --full tries all {len(every)}."),
        [
            Table("The best rotations, then Luffa's; σ1 and σ3 may be exchanged", header, ranking),
            Table(f"Candidates by their {steps}-step minimum", ("active", "candidates"), sorted(longest.items())),
        ],
    )


@claim("collision-conditions", Topic.TRAILS, "The probabilities that a differential collision attack needs")
def collision_conditions(settings: Settings) -> Verdict:
    """Redo the arithmetic, and see which of the six conditions a proved bound rules out."""
    stated, widths = published("collision-conditions"), sorted(set(spec.WIDTHS.values()))
    del stated["source"]
    # All w permutations must follow the characteristic, and the attacker has one message block and the generic work.
    work = {"output": _BLOCK_BITS / 4, "inner": _BLOCK_BITS / 2}
    needed = {kind: [(_BLOCK_BITS + (w - 1) * bits) / w for w in widths] for kind, bits in work.items()}
    goal = int(max(needed["inner" if settings.full else "output"])) // _sbox_weight() + 1
    result = _finished(search(LUFFA, "truncated", prove=goal, runner=settings.runner))
    weight = _sbox_weight() * result.lower_bound
    rows = [(kind, w, p, weight > p) for kind in needed for w, p in zip(widths, needed[kind], strict=True)]
    excluded, rounded = sum(row[3] for row in rows), {kind: [round(p, 1) for p in needed[kind]] for kind in needed}
    return Verdict(
        agreement(rounded == stated, Status.IMPROVED if excluded == len(rows) else Status.REPRODUCED),
        Evidence.PROVED,
        stated,
        {**rounded, "proved_weight": weight, "ruled_out": excluded},
        f"six conditions recomputed; the proved 2^-{weight} rules out {excluded}",
        "" if settings.full else "--full proves the bound that the inner collisions need.",
        [Table("Conditions on a characteristic", ("collision", "w", "−log2 p at most", "ruled out"), rows)],
    )


@claim("collision-5", Topic.TRAILS, "An inner collision for 5 steps without tweaks in 2^204")
def collision_5(settings: Settings) -> Verdict:
    """Redo the estimate from the counts of Table 3."""
    stated, width = published("collision-5"), spec.WIDTHS[256]
    first, *later = (designers_path().counts[row] for row in stated["rows"])
    state, fixed = first * _sbox_weight() * width, first * 4
    free, trials = _BLOCK_BITS - fixed, sum(later) * width * _sbox_weight()
    computed = {
        "state_conditions": state,
        "message_conditions": fixed,
        "free_message_bits": free,
        "remaining_sboxes": sum(later) * width,
        "log2_trials": trials,
        "log2_repetitions": trials - free,
        "log2_cost": round(trials - free + math.log2(2**state + 2**free)),
    }
    rows = [(name.replace("_", " "), stated["figures"][name], value) for name, value in computed.items()]
    return Verdict(
        agreement(computed == stated["figures"]),
        Evidence.ESTIMATED,
        stated["figures"],
        computed,
        f"2^{computed['log2_cost']}; the paper has 2^{stated['figures']['log2_cost']}",
        details=[Table("The attack's arithmetic", ("figure", "published", "computed"), rows)],
    )
