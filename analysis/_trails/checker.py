"""The checker. It takes the S-box and MixWord from `spec.py` alone, and shares no table or shortcut with a search."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, reduce
from operator import or_

from luffa import spec
from luffa.analysis._trails import gf2
from luffa.analysis._trails.model import (
    Block,
    Trail,
    TruncatedTrail,
    activity,
    box_name,
    boxes,
    every_box,
    halves,
    join,
    require_bit_level,
    require_trail,
)
from luffa.analysis.sat import Formula, Solver
from luffa.variant import Variant


@dataclass(frozen=True)
class Fault:
    """The first step whose entry or transition is impossible, and why."""

    step: int
    reason: str


def _image(pattern: int, variant: Variant, linear: bool) -> int:
    """Take a difference or a mask on one pair of words through MixWord."""
    if not linear:
        return join(*spec.mix_word(*halves(pattern), variant))
    # Mask v after MixWord equals mask u before it when v·y = u·MixWord⁻¹(y) for every y.
    undone = {box: join(*spec.mix_word_inverse(*halves(1 << box), variant)) for box in every_box(variant)}
    return sum((pattern & x).bit_count() % 2 << box for box, x in undone.items())


def _block(planes: list[int]) -> Block:
    firsts, seconds = zip(*map(halves, planes), strict=True)
    return firsts + seconds


def _mixed(block: Block, variant: Variant, linear: bool) -> Block:
    return _block([_image(join(block[k], block[k + 4]), variant, linear) for k in range(4)])


@cache
def _chance(sbox: tuple[int, ...], a: int, b: int, linear: bool) -> Fraction:
    """Return the probability of a → b; for masks, the squared correlation."""
    if linear:
        return Fraction(sum((-1) ** (a & x ^ (b & sbox[x])).bit_count() for x in range(16)), 16) ** 2
    return Fraction(sum(sbox[x] ^ sbox[x ^ a] == b for x in range(16)), 16)


def step_probabilities(trail: Trail) -> list[Fraction]:
    """Return the product of each step's S-box probabilities."""
    require_bit_level(trail)
    rows = (trail.transitions(row).values() for row in range(trail.variant.steps))
    sbox = trail.variant.sbox
    return [math.prod((_chance(sbox, a, b, trail.linear) for a, b in row), start=Fraction(1)) for row in rows]


def probability(trail: Trail) -> Fraction:
    """Return the product of all the S-boxes' probabilities."""
    return math.prod(step_probabilities(trail), start=Fraction(1))


def minus_log2(probability: Fraction) -> float:
    """Return −log2 of a probability, however small; an int when it is whole."""
    if not probability:
        return math.inf
    value = math.log2(probability.denominator) - math.log2(probability.numerator)
    return round(value) if probability.numerator == probability.denominator.bit_count() == 1 else value


def weight(trail: Trail) -> float:
    """Return −log2 of the product of the S-boxes' probabilities; for a linear trail, of their squared correlations.

    >>> weight(Trail([[1, 0, 0, 0, 0, 0, 0, 0]], [[1, 0, 0, 0, 0, 0, 0, 0]]))
    2
    """
    return minus_log2(probability(trail))


def _cover(words: list[int], wanted: int) -> list[int] | None:
    """Return four sums of these words whose OR is `wanted`, or None if there are none."""
    planes, missing = [], wanted
    for _ in range(4):
        plane = 0
        for word in words * 2:
            plane = max(plane, plane ^ word, key=lambda candidate: (candidate & missing).bit_count())
        planes.append(plane)
        missing &= ~plane
    if not missing:
        return planes
    # The greedy choice fell short, so the solver decides.
    formula = Formula()
    choices = [formula.word(len(words)) for _ in range(4)]
    for position in range(wanted.bit_length()):
        if terms := [i for i, word in enumerate(words) if word >> position & 1]:
            formula.add([reduce(formula.xor, (choice.bits[i] for i in terms)) for choice in choices])
    with Solver(formula, "covering a pattern") as solver:
        return [gf2.combine(words, solver.value(choice)) for choice in choices] if solver.solve() else None


def _witness(before: int, after: int, variant: Variant, linear: bool) -> Block | str:
    """Return a block active at `before` whose MixWord image is active at `after`, or the reason why there is none."""
    words = [1 << box + 64 | _image(1 << box, variant, linear) for box in boxes(before)]
    _, kernel = gf2.solve(word % 2**64 & ~after for word in words)
    inside, wanted = [gf2.combine(words, choice) for choice in kernel], before << 64 | after
    if wanted and not inside:
        return "MixWord takes nothing within the previous step's pattern into this one"
    if missing := wanted & ~reduce(or_, inside, 0):
        box = missing.bit_length() - 1
        return f"MixWord leaves {box_name(box % 64)} inactive {'in the previous step' if box >= 64 else 'here'}"
    if (planes := _cover(inside, wanted)) is None:
        return "no four words of the MixWord code cover this pattern and the previous one"
    block = _block([plane >> 64 for plane in planes])
    if (activity(block), activity(_mixed(block, variant, linear))) != (before, after):
        raise RuntimeError("a witness failed its check")
    return block


def witnesses(trail: TruncatedTrail) -> tuple[tuple[Block, ...], Fault | None]:
    """Return blocks leaving each SubCrumb that realise the trail up to its first fault, and that fault."""
    found: list[Block] = []
    for step, before, after in zip(trail.variant.step_numbers[1:], trail.patterns, trail.patterns[1:], strict=False):
        if isinstance(witness := _witness(before, after, trail.variant, trail.linear), str):
            return tuple(found), Fault(step, witness)
        found.append(witness)
    return tuple(found), None


def is_code_word(trail: TruncatedTrail) -> bool:
    """Return whether each pattern, read as a pair of words, is the MixWord image of the one before.

    >>> is_code_word(TruncatedTrail([1, 0x00004401_00008002]))
    True
    """
    require_trail(trail)
    return all(
        _image(a, trail.variant, trail.linear) == b for a, b in zip(trail.patterns, trail.patterns[1:], strict=False)
    )


def first_fault(trail: Trail | TruncatedTrail) -> Fault | None:
    """Return the first step whose entry or transition is impossible, or None for a valid trail.

    >>> first_fault(TruncatedTrail([1, 1])).step
    1
    """
    require_trail(trail)
    if isinstance(trail, TruncatedTrail):
        return witnesses(trail)[1]
    variant, kind = trail.variant, "mask" if trail.linear else "difference"
    for row, step in enumerate(variant.step_numbers):
        expected = _mixed(trail.outputs[row - 1], variant, trail.linear) if row else trail.inputs[0]
        for k, (given, due) in enumerate(zip(trail.inputs[row], expected, strict=True)):
            if given != due:
                return Fault(step, f"word {k} enters with {kind} {given:08x}, but MixWord gives {due:08x}")
        for box, (a, b) in trail.transitions(row).items():
            if not _chance(variant.sbox, a, b, trail.linear):
                return Fault(step, f"the S-box at {box_name(box)} cannot take {kind} {a:x} to {b:x}")
    return None


def pair_trail(first: Block, second: Block, variant: Variant, j: int) -> Trail:
    """Return the differences that two inputs of Q_j really have in each step."""
    runs: list[list[Block]] = [[], []]
    for block, seen in zip((first, second), runs, strict=True):
        spec.permute(block, j, variant, observe=lambda name, value, seen=seen: seen.append(value))  # type: ignore[misc]
    differences = list(map(spec.add, *runs))  # after the tweak, then after each of a step's three layers
    return Trail(differences[:-1:3], differences[1::3], variant, j=j)
