import itertools
import random
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from strategies import blocks, variants
from toy_trails import every_block

from luffa import Variant, spec
from luffa.analysis import trails
from luffa.analysis._trails import inbound
from luffa.analysis._trails.checker import pair_trail
from luffa.lab.jobs import Runner

BIT = (1, 0, 0, 0, 0, 0, 0, 0)
PATH = trails.read_trail(Path(__file__).with_name("trail_inputs") / "table-3.txt")
TOY = Variant(word_bits=2, steps=3, rotations=(1, 0, 1, 1), first_step=2)


@pytest.fixture(scope="module")
def lifted():
    return trails.lift(PATH).trail


def follows(a, b, trail):
    """Whether inputs of Q_j have the trail's differences; for arrays, which of them do."""
    variant, right = trail.variant, True
    a, b = spec.tweak(a, trail.j, variant), spec.tweak(b, trail.j, variant)
    for r, entering, leaving in zip(variant.step_numbers, trail.inputs, trail.outputs, strict=True):
        wrong = spec.add(a, b, entering) + spec.add(spec.sub_crumb(a, variant), spec.sub_crumb(b, variant), leaving)
        right &= np.bitwise_or.reduce(wrong) == 0
        a, b = spec.step(a, trail.j, r, variant), spec.step(b, trail.j, r, variant)
    return right


def true_probability(trail):
    a = every_block(trail.variant)
    return follows(a, spec.add(a, spec.tweak_inverse(trail.inputs[0], trail.j, trail.variant)), trail).mean()


@pytest.fixture(scope="module")
def toy_trails():
    """Trails of real pairs of Q_3, then trails of real pairs of Q_0, which Q_3's constants may not allow."""
    rng = random.Random(0)
    firsts = [[rng.getrandbits(2) for _ in range(8)] for _ in range(6)]
    real = [pair_trail(first, spec.add(first, BIT), TOY, j) for j in (3, 0) for first in firsts]
    return [trails.Trail(trail.inputs, trail.outputs, TOY, j=3) for trail in real]


def test_right_pairs_exist_exactly_when_brute_force_finds_one(toy_trails):
    answers = set()
    for trail in toy_trails:
        verdict = trails.check(trail)
        assert verdict.satisfiable == (true_probability(trail) > 0)
        assert verdict.right_pair is None or follows(*verdict.right_pair, trail)
        answers.add(verdict.satisfiable)
    assert answers == {True, False}


@settings(max_examples=8)
@given(variants(max_steps=2), blocks(), blocks(), st.integers(0, 4))
def test_the_trail_of_a_real_pair_gets_a_right_pair(variant, first, second, j):
    trail = pair_trail(first, second, variant, j)
    assert follows(*trails.check(trail).right_pair, trail)


@pytest.mark.parametrize("rows", [(0, 1), (1, 3), (4, 7), (1, 5), (3, 7)])
def test_linear_algebra_gives_right_pairs(lifted, rows):
    trail = lifted.part(*rows)
    first = next(filter(None, itertools.islice(inbound.attempts(trail, 0), 50)))
    assert follows(first, spec.add(first, trail.inputs[0]), trail)


def test_a_time_out_is_not_a_proof(lifted):
    verdict = trails.check(lifted, time_limit=0.01)
    assert (verdict.valid, verdict.weight, verdict.satisfiable, verdict.right_pair) == (True, 224, None, None)


@pytest.mark.parametrize(
    ("max_work", "steps", "next_work"), [(12, (2, 7), 24), pytest.param(24, (1, 7), 68, marks=pytest.mark.slow)]
)
def test_a_real_pair_follows_the_designers_path(max_work, steps, next_work):
    result = trails.follow(PATH, max_work=max_work, j=2)
    assert (result.steps, result.next_work) == (steps, next_work)
    a, b = (spec.tweak(block, 2) for block in result.pair)
    for r in range(8):
        assert (trails.activity(spec.add(a, b)) == PATH.patterns[r]) == (steps[0] <= r <= steps[1])
        a, b = spec.step(a, 2, r), spec.step(b, 2, r)


def test_measured_intervals_hold_the_true_probability(toy_trails):
    chances = {trail: true_probability(trail) for trail in toy_trails[:3]}
    assert any(chances.values())
    for trail, chance in chances.items():
        low, high = trails.measure(trail, 100_000).interval
        assert low <= chance <= high < 2 * chance + 1e-5


@pytest.mark.parametrize("linear", [False, True])
def test_measuring_the_ends_agrees_with_every_input(linear):
    variant = Variant(word_bits=2, steps=2, rotations=(1, 1, 0, 1))
    real = pair_trail((0,) * 8, BIT, variant, 1)
    trail = trails.search(variant, "bit", start=BIT, linear=True, j=1).trail if linear else real
    x, end = every_block(variant), trails.propagate(trail.outputs[-1], variant, linear=linear)
    y = spec.permute(x, 1, variant)
    if linear:
        parity = sum(np.bitwise_count(word & mask) for word, mask in zip(x + y, BIT + end, strict=True)) % 2
        truth = (1 - 2 * parity.mean()) ** 2
    else:
        truth = (np.bitwise_or.reduce(spec.add(y, spec.permute(spec.add(x, BIT), 1, variant), end)) == 0).mean()
    low, high = trails.measure(trail, 200_000, ends_only=True).interval
    assert truth / 2 < low <= truth <= high < 2 * truth


def test_a_measurement_depends_on_the_seed_and_not_on_threads(lifted):
    def hits(seed, threads):
        return trails.measure(lifted.part(3, 5), 70_000, seed=seed, runner=Runner(threads)).hits

    assert hits(0, 1) == hits(0, 3) != hits(1, 1)


def test_only_valid_bit_level_trails_are_measured():
    with pytest.raises(TypeError, match="bit-level"):
        trails.measure(PATH)
    with pytest.raises(ValueError, match="impossible at step 1"):
        trails.measure(trails.Trail([BIT, BIT], [BIT, BIT]))
