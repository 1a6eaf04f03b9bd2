import itertools
import math
import random
import re

import numpy as np
import pytest
from pysat.formula import CNF
from pysat.solvers import Minisat22
from toy_trails import number, spread_through_steps

from luffa import Variant, spec
from luffa.analysis import trails
from luffa.analysis.sat import Solver
from luffa.lab.jobs import Runner

BIT = (1, 0, 0, 0, 0, 0, 0, 0)
FRACTIONAL = (3, 9, 14, 1, 0, 12, 7, 5, 10, 15, 2, 4, 13, 6, 11, 8)
TOYS = [
    Variant(word_bits=2, steps=3),
    Variant(word_bits=2, steps=2, rotations=(1, 0, 1, 1), shuffle=False),
    Variant(version=1, word_bits=2, steps=3, rotations=(1, 1, 0, 1)),
    Variant(word_bits=1, steps=4, sbox=FRACTIONAL),
    Variant(word_bits=1, steps=3, sbox=(0, 2, 1, *range(3, 16))),  # an S-box can be active for free
]
each_toy = pytest.mark.parametrize("variant", TOYS, ids=str)
each_kind = pytest.mark.parametrize("linear", [False, True])


def from_block(block, variant):
    values = np.zeros(1 << 8 * variant.word_bits)
    values[number(block, variant)] = 1
    return values


@each_toy
@each_kind
def test_the_free_minimum_agrees_with_brute_force(variant, linear):
    best = spread_through_steps(1 - from_block((0,) * 8, variant), variant, linear, best=True).max()
    result = trails.search(variant, "bit", linear=linear, runner=Runner(threads=1))
    assert result.proved
    assert result.lower_bound == result.best == trails.weight(result.trail) == pytest.approx(-math.log2(best))


@each_toy
@each_kind
def test_fixed_ends_agree_with_brute_force(variant, linear):
    rng = random.Random(1)
    start, end = ([rng.getrandbits(variant.word_bits) for _ in range(7)] + [1] for _ in range(2))
    best = spread_through_steps(from_block(spec.tweak(start, 1, variant), variant), variant, linear, best=True)
    into = spread_through_steps(1 - from_block((0,) * 8, variant), variant, linear, best=True)
    last = number(end, variant)
    for ends, chance in (
        ({"start": start}, best.max()),
        ({"end": end}, into[last]),
        ({"start": start, "end": end}, best[last]),
    ):
        result = trails.search(variant, "bit", linear=linear, j=1, **ends)
        assert result.proved
        assert 2**-result.lower_bound == pytest.approx(chance)
        assert (result.trail is None) == (chance == 0)


@each_kind
@pytest.mark.parametrize("variant", [TOYS[1], Variant(word_bits=1, steps=3), TOYS[3].replace(steps=2)], ids=str)
def test_totals_agree_with_brute_force(variant, linear):
    sums = spread_through_steps(from_block(BIT, variant), variant, linear, best=False)
    end = [int(sums.argmax()) >> k * variant.word_bits & variant.word_mask for k in range(8)]
    total = trails.total_probability(BIT, end, variant, linear=linear)
    assert (total.complete, total.reached) == (True, math.inf)
    assert total.probability == pytest.approx(sums.max())
    assert len(set(total.trails)) == len(total.trails)
    lightest = min(total.counts)
    capped = trails.total_probability(BIT, end, variant, linear=linear, max_weight=lightest)
    assert capped.counts == {lightest: total.counts[lightest]}


def test_the_seven_one_step_trails_from_one_bit_add_up_to_exactly_one():
    total = trails.total_probability(BIT, variant=Variant(steps=1))
    assert (len(total.trails), total.probability) == (7, 1)


@pytest.mark.parametrize(("steps", "active"), [(2, 5), (3, 14)])
def test_luffas_lightest_trails_have_every_sbox_at_its_best(steps, active):
    result = trails.search(Variant(steps=steps), "bit")
    assert (result.lower_bound, result.best, result.trail.truncated().active) == (2 * active, 2 * active, active)


@pytest.mark.slow
@each_kind
def test_lifts_agree_with_listing_every_trail(linear):
    variant = Variant(word_bits=2, steps=2, rotations=(1, 0, 1, 1))
    lightest = {}
    for value in range(1, 16):
        start = [value >> k & 1 for k in range(4)] + [0] * 4
        for trail in trails.total_probability(start, None, variant, linear=linear, max_weight=7).trails:
            lightest[trail.patterns] = min(lightest.get(trail.patterns, 99), trails.weight(trail))
    assert lightest
    for patterns, least in lightest.items():
        assert trails.lift(trails.TruncatedTrail(patterns, variant, linear=linear)).best == least


def test_an_impossible_path_has_no_lift():
    result = trails.lift(trails.TruncatedTrail([1, 1]))
    assert (result.proved, result.best, result.lower_bound, result.to_dict()["differences"]) == (
        True,
        None,
        math.inf,
        [],
    )


def test_a_time_limit_keeps_the_bound_and_the_best_trail_apart():
    result = trails.search(Variant(steps=6), "bit", start=BIT, runner=Runner(time_limit=0.05))
    assert (result.proved, result.stopped, result.evidence) == (False, "time-limit", "found")
    assert 0 < result.lower_bound < result.best == trails.weight(result.trail)
    total = trails.total_probability(BIT, None, Variant(steps=2), time_limit=0.05)
    assert not total.complete
    assert total.probability < 1


def test_ctrl_c_keeps_the_bound_and_the_best_trail(monkeypatch):
    solve, calls = Solver.solve, itertools.count()

    def interrupted(self, *arguments, **options):
        if next(calls) == 10:
            raise KeyboardInterrupt
        return solve(self, *arguments, **options)

    monkeypatch.setattr(Solver, "solve", interrupted)
    result = trails.search(Variant(steps=4), "bit", start=BIT)
    assert (result.proved, result.stopped) == (False, "interrupt")
    assert 2 < result.lower_bound < result.best
    assert trails.first_fault(result.trail) is None


def solve_elsewhere(text):
    """Return the words that the comments name, from another solver's model."""
    with Minisat22(CNF(from_string=text)) as solver:
        if not solver.solve():
            return None
        true = set(solver.get_model())
    rows = re.findall(r"^c .* word \d: (.*)$", text, re.MULTILINE)
    return np.reshape([sum((int(bit) in true) << i for i, bit in enumerate(row.split())) for row in rows], (-1, 8))


@each_kind
def test_dimacs_is_satisfiable_from_the_minimum_on(linear):
    variant, options = Variant(steps=2), {"start": BIT, "linear": linear}
    least = trails.search(variant, "bit", **options).best
    assert solve_elsewhere(trails.search_dimacs(variant, max_weight=least - 1, **options)) is None
    blocks = solve_elsewhere(trails.search_dimacs(variant, max_weight=least, **options))
    trail = trails.Trail(blocks[::2], blocks[1::2], variant, linear=linear)
    assert (trails.first_fault(trail), trails.weight(trail), trail.inputs[0]) == (None, least, BIT)


def test_pair_dimacs_gives_a_right_pair():
    variant = Variant(steps=2)
    trail = trails.search(variant, "bit", start=BIT).trail
    (first,) = solve_elsewhere(trails.pair_dimacs(trail)).tolist()
    outputs = (spec.permute(block, 0, variant) for block in (first, spec.add(first, BIT)))
    assert spec.add(*outputs) == trails.propagate(trail.outputs[-1])


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: trails.search(model="bits"), "code, truncated or bit"),
        (lambda: trails.search(model="code", start=BIT), "belong to the bit model"),
        (lambda: trails.search(model="bit", start=[0] * 8), "must not be zero"),
        (lambda: trails.search(model="bit", start=BIT, runner=Runner(checkpoint="x")), "cannot use a checkpoint"),
        (lambda: trails.total_probability(None), "needs a fixed input"),
        (lambda: trails.total_probability(BIT, max_weight=math.nan), "at least 0"),
        (lambda: trails.total_probability(BIT, time_limit=0), "time limit"),
        (lambda: trails.search_dimacs(TOYS[3], max_weight=9), "whole weights"),
        (lambda: trails.lift(trails.Trail([BIT], [BIT])), "takes a truncated trail"),
    ],
)
def test_bad_questions_are_refused(call, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        call()
