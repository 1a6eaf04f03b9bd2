"""MixWord, the designers' path through its code, and the differences that carry that path."""

from functools import reduce
from operator import xor

from luffa import Variant, spec
from luffa.analysis import trails
from luffa.lab.results import Evidence
from luffa.lab.tables import Table
from luffa.reproduce.claim import Settings, Status, Topic, Verdict, agreement, claim, published
from luffa.variant import LUFFA


def designers_path(variant: Variant = LUFFA) -> trails.TruncatedTrail:
    """Return the path printed in Table 3, as a thing to check."""
    return trails.TruncatedTrail([int(row.replace(" ", ""), 2) for row in published("table-3")["rows"]], variant)


@claim("mixword", Topic.COMPONENTS, "The polynomials and the branch number of MixWord")
def mixword(settings: Settings) -> Verdict:
    """Compare the polynomial form and the branch number, and see whether odd and even bits stay apart."""
    stated = published("mixword")
    del stated["source"]

    def exponents(terms: list[list[int]]) -> list[int]:
        return sorted(reduce(xor, ({sum(LUFFA.rotations[i - 1] for i in term) % 32} for term in terms)))

    stated["polynomials"] = [[exponents(entry) for entry in row] for row in stated["polynomials"]]
    polynomials, branch = trails.mixword_polynomials(), trails.branch_number()
    # Bits of one parity reach only bits of one parity in an output word when all its exponents have the same parity.
    separate = all(len({exponent % 2 for entry in row for exponent in entry}) == 1 for row in polynomials)
    computed = {"polynomials": polynomials, "branch_number": branch, "odd_and_even_bits_separate": separate}
    summary = f"branch number {branch}; odd and even bits {'separate' if separate else 'mix'}"
    rows = [(name, *row) for name, row in zip(("a′", "b′"), polynomials, strict=True)]
    table = Table("Exponents of t in MixWord", ("output", "times a", "times b"), rows)
    return Verdict(agreement(computed == stated), Evidence.PROVED, stated, computed, summary, details=[table])


def _lightest_kernel_word(variant: Variant) -> int:
    words = [0]
    for vector in trails.right_kernel(variant):
        words += [word ^ vector for word in words]
    return min(words[1:], key=int.bit_count)


@claim("mixword-kernel", Topic.COMPONENTS, "The lightest input (0, b) that MixWord takes to (a′, 0)")
def mixword_kernel(settings: Settings) -> Verdict:
    """Find the lightest b, for Luffa's σ2 and for every other, and set it against 32/p and 32/2^p."""
    stated, rows = published("mixword-kernel"), {}
    s1, s2, s3, s4 = LUFFA.rotations
    for sigma in range(1, 32):
        variant, p = Variant(rotations=(s1, sigma, s3, s4)), (sigma & -sigma).bit_length() - 1
        b = _lightest_kernel_word(variant)
        rows[sigma] = (p, b.bit_count(), spec.mix_word(0, b, variant)[0].bit_count(), 32 >> p)
    found = rows[s2][1]
    explained = all(b == a == corrected for _, b, a, corrected in rows.values())
    status = Status.REPRODUCED if found == stated["weight"] else agreement(explained, Status.DIFFERS)
    note = f"The paper's {stated['formula']} is a misprint for 32/2^p, which is the weight for every σ2 from 1 to 31."
    header = ("σ2", "p", "weight of b", "weight of a′", "32/2^p")
    table = Table("The lightest b", header, [(sigma, *row) for sigma, row in rows.items()])
    summary = f"weight {found}; the paper's formula gives {stated['weight']}"
    return Verdict(status, Evidence.PROVED, stated["weight"], found, summary, note if explained else "", [table])


@claim("table-3", Topic.TRAILS, "The best known 8-step differential path")
def table_3(settings: Settings) -> Verdict:
    """Check the printed path, and lift it to the lightest characteristic that it holds."""
    path = designers_path()
    verdict, lifted = trails.check(path), trails.lift(path)
    computed = {"counts": list(verdict.counts), "active": verdict.active, "weight": lifted.best}
    stated = {name: published("table-3")[name] for name in computed}
    status = agreement(verdict.valid and verdict.code_word and computed == stated)
    summary = (
        f"{'valid' if verdict.valid else 'invalid'}, {verdict.active} active S-boxes, probability 2^−{lifted.best}"
    )
    note = "This checks the path. The claim table-4 asks whether a lighter one exists."
    plots = [lambda: trails.plot_trail(lifted.trail or path, edges=True)]
    return Verdict(status, Evidence.PROVED, stated, computed, summary, note, [verdict], plots)


def _carried_weight(words: int, variant: Variant) -> float | None:
    """Return the weight of the designers' path with its difference in these words throughout; None if impossible."""
    halves = (divmod(pattern, 2**32) for pattern in designers_path().patterns)
    blocks = [[half * (words >> k & 1) for half in pair for k in range(4)] for pair in halves]
    trail = trails.Trail(blocks, blocks, variant)
    return None if trails.first_fault(trail) else trails.weight(trail)


@claim("iterative", Topic.TRAILS, "The differences that carry the path from step to step")
def iterative(settings: Settings) -> Verdict:
    """Put every difference on the path, without the shuffle and with it."""
    stated = published("iterative")["differences"]
    variants = {"without_shuffle": Variant(shuffle=False), "with_shuffle": LUFFA}
    weights = {name: {d: _carried_weight(d, variant) for d in range(1, 16)} for name, variant in variants.items()}
    best = 2 * designers_path().active
    computed = {name: [d for d, weight in row.items() if weight == best] for name, row in weights.items()}
    plain, shuffled = ({*stated} & {*carriers} for carriers in computed.values())
    explained = plain == {*stated} and bool(shuffled)
    status = Status.REPRODUCED if shuffled == plain == {*stated} else agreement(explained, Status.DIFFERS)
    summary = "; ".join(f"{name.replace('_', ' ')} {', '.join(map(str, ds))}" for name, ds in computed.items())
    note = (
        "Both of the paper's differences carry the path without the shuffle. With it, a difference in words 0 and 4 is "
        "crumb 1 in the first group but crumb 8 in the second, and 8 → 8 is impossible. The probability is unchanged."
    )
    rows = [(d, *(row[d] or "impossible" for row in weights.values())) for d in range(1, 16)]
    table = Table("Weight of the path", ("word pattern", "without shuffle", "with shuffle"), rows)
    return Verdict(status, Evidence.PROVED, stated, computed, summary, note, [table], [trails.plot_transitions])
