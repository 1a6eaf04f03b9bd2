"""Collisions for step-reduced Luffa-256 (§3.2): a trail, a first block that suits it, and SAT for the second."""

import math
import random
import time
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from luffa import spec
from luffa._checks import flag, integer
from luffa.analysis.attacks._free_start import column
from luffa.analysis.attacks._limits import Estimate, admit
from luffa.analysis.attacks._prefixes import log2_prefixes, prefixes
from luffa.analysis.attacks._results import Collision, NotFound
from luffa.analysis.attacks._trails import (
    CollisionTrail,
    collision_trails,
    likeliest_message_difference,
    log2_solving_seconds,
)
from luffa.analysis.sat import Formula, SatWord, Solver
from luffa.lab.jobs import THREADS, Job, Runner, as_runner
from luffa.lab.tables import Table
from luffa.variant import Variant, as_variant

_ZERO = (0,) * 8
_TRAILS_TRIED = 8
_ROTATIONS_TRIED = 4
_PREFIXES_TRIED = 8


@dataclass(frozen=True, kw_only=True)
class ReducedCollision(Collision):
    """A collision under one IV, and the trail that the last block but one follows."""

    trail: CollisionTrail

    def tables(self) -> Sequence[Table]:
        """The collision, then its trail."""
        trail = self.trail
        steps = zip(self.variant.step_numbers, trail.patterns, trail.active, *trail.words, *trail.weights, strict=True)
        rows = [
            (r, f"{left:08x}{right:08x}", active, f"{d0:x} {d1:x} {d2:x}", sum(weights))
            for r, (left, right), active, d0, d1, d2, *weights in steps
        ]
        header = "step", "pattern", "active in each Q_j", "words leaving Q_0 Q_1 Q_2", "weight in all"
        return [*super().tables(), Table("Trail", header, rows)]


def _entering(difference: spec.Block) -> spec.State:
    return spec.inject([_ZERO] * 3, difference)


def _follow(block: Sequence[SatWord], entering: spec.Block, j: int, trail: CollisionTrail, variant: Variant) -> None:
    """Require an input of Q_j to follow the trail. Its partner then needs no variables: it is the input plus that."""
    formula, sbox = block[0].formula, variant.sbox
    block, entering = spec.tweak(block, j, variant), spec.tweak(entering, j, variant)
    for step, r in enumerate(variant.step_numbers):
        leaving = trail.leaving(j, step)
        for group in spec.crumb_words(variant):
            for position in range(variant.word_bits):
                a, b = (sum((d[k] >> position & 1) << i for i, k in enumerate(group)) for d in (entering, leaving))
                right_values = (x for x in range(16) if sbox[x] ^ sbox[x ^ a] == b)
                formula.restrict([block[k].bits[position] for k in group], right_values)
        if step + 1 < variant.steps:
            block, entering = spec.step(block, j, r, variant, formula.lookup), spec.mix_words(leaving, variant)


@dataclass(frozen=True)
class _Solution:
    """Blocks whose last, with and without `difference`, leads to states that one injection can make equal."""

    iv: spec.State
    blocks: list[spec.Block]
    difference: spec.Block

    def messages(self, variant: Variant) -> tuple[bytes, bytes]:
        def completed(blocks: list[spec.Block]) -> bytes:
            state = self.iv
            for block in blocks:
                state = spec.round_function(state, block, variant)
            clearing_x0 = spec.inject(state, _ZERO)[0]
            return b"".join(spec.to_bytes(block, variant) for block in [*blocks, clearing_x0])

        return completed(self.blocks), completed([*self.blocks[:-1], spec.add(self.blocks[-1], self.difference)])


@dataclass(frozen=True)
class _Search:
    variant: Variant
    seed: int
    generator: random.Random
    job: Job
    deadline: float

    def unknown_block(self) -> spec.Block:
        """Return eight free words in a new formula, their signs random so that the seed picks the solution."""
        formula, n = Formula(), self.variant.word_bits
        return tuple(formula.word(n) ^ self.generator.getrandbits(n) for _ in range(8))

    def solve(self, block: spec.Block, description: str) -> spec.Block | None:
        with Solver(block[0].formula, description) as solver:
            left = self.deadline - time.monotonic()
            if left <= 0 or (satisfiable := solver.solve(time_limit=left)) is None:
                raise TimeoutError
            return tuple(map(solver.value, block)) if satisfiable else None

    def from_any_iv(self, trail: CollisionTrail) -> _Solution | None:
        """Choose the IV too, which makes each permutation a problem of its own."""
        firsts = trail.first_columns()
        difference = spec.add(*(column(likeliest_message_difference(out, self.variant), 1 << i) for i, out in firsts))
        mixed = []
        for j, entering in enumerate(_entering(difference)):
            _follow(block := self.unknown_block(), entering, j, trail, self.variant)
            if (value := self.solve(block, f"Solving for the input of Q_{j}")) is None:
                return None
            mixed.append(value)
        return _Solution(spec.inject_inverse(mixed, _ZERO), [_ZERO], difference)

    def from_real_iv(self, trail: CollisionTrail, attempt: int) -> _Solution | None:
        """Find a prefix, then one block that serves all three permutations."""
        iv = spec.initial_state(256, self.variant)
        for prefix, difference in islice(
            prefixes(trail, self.variant, (self.seed, attempt), self.job), _PREFIXES_TRIED
        ):
            mixed = spec.inject(spec.round_function(iv, prefix, self.variant), block := self.unknown_block())
            for j, entering in enumerate(_entering(difference)):
                _follow(mixed[j], entering, j, trail, self.variant)
            if value := self.solve(block, "Solving for the second block"):
                return _Solution(iv, [prefix, value], difference)
        return None

    def along_any(self, trails: list[CollisionTrail], free_iv: bool) -> tuple[CollisionTrail, _Solution] | None:
        """Try the trails in order, each at a few positions."""
        for attempt in range(len(trails) * _ROTATIONS_TRIED):
            trail = trails[attempt // _ROTATIONS_TRIED].rotated(self.generator.randrange(32), self.variant)
            # A trail that contradicts itself shows up here, before any prefix is paid for.
            solution = self.from_any_iv(trail)
            if solution and not free_iv:
                solution = self.from_real_iv(trail, attempt)
            if solution:
                return trail, solution
        return None


def _log2_seconds(trail: CollisionTrail, variant: Variant, semi_free_start: bool) -> float:
    # At equal weight, a longer trail is much harder.
    apart = float(log2_solving_seconds(np.sum(trail.weights, axis=1))) + 5 * max(variant.steps - 5, 0)
    if semi_free_start:
        return apart
    # SAT meets the conditions of two steps at once, and about 36 later ones; past those its time soon doubles.
    together = (sum(sum(weights[2:]) for weights in trail.weights) - 36) / 2
    return float(np.logaddexp2.reduce([apart, max(together, 0), log2_prefixes(trail, variant) - 22]))


def reduced_collision(
    variant: Variant,
    semi_free_start: bool = False,
    bits: int = 256,
    seed: int = 0,
    runner: Runner = THREADS,
    insist: bool = False,
) -> ReducedCollision | NotFound:
    """Search for two messages with one digest of 224 or 256 bits, under the real IV or else one chosen IV.

    The whole states collide, so the pair collides at both digest sizes and with any common suffix. A search estimated
    at over an hour is refused, unless `insist` is set or the runner's time limit is shorter.

    >>> first, second = reduced_collision(variant := Variant(steps=1)).messages
    >>> first != second and spec.digest(first, variant=variant) == spec.digest(second, variant=variant)
    True
    """
    seed, semi_free_start = integer("seed", seed, 0), flag("semi_free_start", semi_free_start)
    variant, runner = as_variant(variant), as_runner(runner)
    if spec.width(bits) != 3:
        raise ValueError(f"the collision search serves Luffa-224 and Luffa-256, not Luffa-{bits}")
    limit = runner.time_limit or math.inf
    deadline = time.monotonic() + limit
    attack = "Semi-free-start collision" if semi_free_start else "Collision"
    costs = {
        trail: _log2_seconds(trail, variant, semi_free_start) for trail in collision_trails(variant)[:_TRAILS_TRIED]
    }
    if costs:
        admit(f"a {attack.lower()} for {variant}", Estimate(min(*costs.values(), math.log2(limit)), 0), insist)

    with runner.start("collision", variant=variant, semi_free_start=semi_free_start, seed=seed) as job:
        search = _Search(variant, seed, random.Random(seed), job, deadline)
        try:
            outcome = search.along_any(sorted(costs, key=costs.__getitem__), semi_free_start)
        except TimeoutError:
            return NotFound(variant=variant, seed=seed, reason=f"the time limit of {limit:g} s was reached")
    if outcome is None:
        reason = "no messages followed the trails tried" if costs else "no trail was met that the injection cancels"
        return NotFound(variant=variant, seed=seed, reason=reason)
    trail, solution = outcome
    ivs, messages = (solution.iv, solution.iv), solution.messages(variant)
    return ReducedCollision(
        attack=attack, bits=int(bits), variant=variant, seed=seed, ivs=ivs, messages=messages, trail=trail
    )
