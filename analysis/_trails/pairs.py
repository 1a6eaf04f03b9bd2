"""Checking a trail in full: is every transition possible, and does any pair really follow it?"""

import math
import time
from dataclasses import dataclass
from typing import Any

from luffa import spec
from luffa._checks import integer
from luffa.analysis._trails import inbound
from luffa.analysis._trails.checker import first_fault, is_code_word, minus_log2, pair_trail, step_probabilities, weight
from luffa.analysis._trails.crumbs import right_inputs
from luffa.analysis._trails.model import Block, Trail, TruncatedTrail, box_words, require_bit_level
from luffa.analysis._trails.sampling import forwards, input_of
from luffa.analysis.sat import Formula, SatWord, Solver
from luffa.lab.jobs import Runner
from luffa.lab.progress import progress
from luffa.lab.results import Evidence, Result
from luffa.lab.tables import Table
from luffa.notation import format_block

_HOPELESS_WEIGHT = 40  # of trial and error


def deadline_after(time_limit: float | None) -> float:
    """Return the reading of `time.monotonic` at which a time limit runs out."""
    return time.monotonic() + float(Runner(time_limit=time_limit).time_limit or math.inf)


def require_valid(trail: Trail) -> Trail:
    """Return a trail if it is bit-level and valid, and else say what it is."""
    require_bit_level(trail)
    if fault := first_fault(trail):
        raise ValueError(f"the trail is impossible at step {fault.step}: {fault.reason}")
    return trail


def pair_formula(trail: Trail) -> tuple[Formula, list[SatWord]]:
    """Return clauses whose models are the values that follow a valid trail, and the words entering its first step."""
    formula, variant = Formula(), trail.variant
    start = [formula.word(variant.word_bits) for _ in range(8)]
    block = tuple(start)
    for row in range(variant.steps):
        if row:
            block = forwards(spec.sub_crumb(block, variant, formula.lookup), trail, row - 1)
        for box, (a, b) in trail.transitions(row).items():
            bits = [block[k].bits[box % 32] for k in box_words(box, variant)]
            formula.restrict(bits, right_inputs(variant.sbox, a, b))
    return formula, start


def partner(first: Block, trail: Trail) -> Block:
    """Return the input of Q_j that has the trail's first difference from this one."""
    return spec.add(first, spec.tweak_inverse(trail.inputs[0], trail.j, trail.variant))


def _right_input(trail: Trail, deadline: float, seed: int) -> Block | bool | None:
    """Return half of a right pair, False if there is none, or None if time ran out. SAT and `inbound` take turns."""
    formula, start = pair_formula(trail)
    attempts = inbound.attempts(trail, seed) if inbound.plan(trail)[0] < _HOPELESS_WEIGHT else None
    with Solver(formula) as solver, progress("looking for a right pair") as advance:
        while True:
            if (answer := solver.solve(time_limit=0)) is not None:
                return answer and input_of(map(solver.value, start), trail, 0)
            # Turns are counted, not timed, so that a seed always gives the same pair.
            for _ in range(64 if attempts else 1):
                if attempts and (found := next(attempts)):
                    return found
                if time.monotonic() >= deadline:
                    return None
                advance(0)


@dataclass(frozen=True, kw_only=True)
class TrailCheck(Result):
    """The verdict on a trail.

    Attributes:
        valid: whether every step's entry and every transition is possible, each taken alone.
        active: the number of active S-boxes, and `counts` the same for each step.
        first_bad_step, reason: the first step whose entry or transition is impossible, and why.
        code_word: whether the patterns are a word of the MixWord code.
        weight: −log2 of the probability, or of the squared correlation; None for a truncated or invalid trail.
        satisfiable: whether a pair follows the trail. None if time ran out, or for a truncated or linear trail.
        right_pair: two inputs of Q_j that follow it.
    """

    trail: Trail | TruncatedTrail
    valid: bool
    active: int
    counts: tuple[int, ...]
    first_bad_step: int | None
    reason: str | None
    code_word: bool
    weight: float | None = None
    satisfiable: bool | None = None
    right_pair: tuple[Block, Block] | None = None

    def to_dict(self) -> dict[str, Any]:
        """Return the JSON form, with the pair in hex."""
        return {**super().to_dict(), "right_pair": self.right_pair and list(map(format_block, self.right_pair))}

    def tables(self) -> list[Table]:
        """Show the trail, then the verdict."""
        facts = {"valid": self.valid, "first bad step": self.first_bad_step, "reason": self.reason}
        facts["active S-boxes"] = f"{self.active} = {' + '.join(map(str, self.counts))}"
        if isinstance(self.trail, TruncatedTrail):
            facts["word of the MixWord code"] = self.code_word
        elif self.valid:
            parts = " + ".join(f"{minus_log2(chance):g}" for chance in step_probabilities(self.trail))
            facts["weight"] = f"{self.weight:g} = {parts}"
            if not self.trail.linear:
                answers = {True: "found", False: "none exists", None: "unknown: the time limit was reached"}
                facts["right pair"] = answers[self.satisfiable]
            for name, block in zip(("first input", "second input"), self.right_pair or (), strict=False):
                facts[name] = format_block(block, " ")
        return [self.trail.table(), Table.facts("Verdict", facts)]


def check(trail: Trail | TruncatedTrail, *, time_limit: float | None = 10, seed: int = 0) -> TrailCheck:
    """Check a trail against the reference. For a bit-level differential trail, find a right pair or prove none exists.

    A valid trail may have no right pair, because one step's conditions on the values can contradict another's.

    >>> verdict = check(Trail([[1, 0, 0, 0, 0, 0, 0, 0]], [[1, 0, 0, 0, 0, 0, 0, 0]]))
    >>> verdict.valid, verdict.weight, verdict.satisfiable
    (True, 2, True)
    """
    deadline, seed, fault = deadline_after(time_limit), integer("seed", seed, 0), first_fault(trail)
    truncated = trail.truncated() if isinstance(trail, Trail) else trail
    bit_level: dict[str, Any] = {}
    if isinstance(trail, Trail):
        bit_level["weight"] = None if fault else weight(trail)
        if not trail.linear:
            first = False if fault else _right_input(trail, deadline, seed)
            bit_level["seed"] = None if fault else seed
            bit_level["satisfiable"] = None if first is None else bool(first)
            if isinstance(first, tuple):
                bit_level["right_pair"] = pair = first, partner(first, trail)
                if pair_trail(*pair, trail.variant, trail.j) != trail:
                    raise RuntimeError("a right pair failed its check")
    return TrailCheck(
        evidence=Evidence.PROVED,
        variant=trail.variant,
        trail=trail,
        valid=fault is None,
        active=truncated.active,
        counts=truncated.counts,
        first_bad_step=fault.step if fault else None,
        reason=fault.reason if fault else None,
        code_word=is_code_word(truncated),
        **bit_level,
    )
