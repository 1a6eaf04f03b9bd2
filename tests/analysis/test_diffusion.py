import math

import networkx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binomtest
from strategies import variants

from luffa import Variant, spec
from luffa.analysis.avalanche import avalanche, dependency_graph, dependency_matrices
from luffa.analysis.bias import differential, differential_linear
from luffa.analysis.targets import Target
from luffa.lab.jobs import Runner
from luffa.lab.statistics import random_blocks

BIT_0 = [1, 0, 0, 0, 0, 0, 0, 0]


@settings(max_examples=15)
@given(variants(max_steps=3, word_bits=(4, 9)).filter(lambda v: v.first_step < 60), st.integers(0, 4), st.booleans())
def test_flips_stay_within_the_structure_and_fill_it_in_one_step(variant, j, inverse):
    structure = dependency_matrices(variant, j, inverse=inverse)
    seen = avalanche(variant, j, inverse=inverse, samples=200).flips > 0
    assert not (seen & ~structure).any()
    assert (seen[0] == structure[0]).all()


@pytest.mark.parametrize("inverse", [False, True])
def test_flips_are_those_of_the_reference(inverse):
    variant, function = Variant(steps=2), spec.permute_inverse if inverse else spec.permute
    states = random_blocks(4, 300)
    flipped = np.array(function(list((states ^ np.uint32([0, 0, 0, 0, 0, 8, 0, 0])).T), 2, variant))
    difference = flipped ^ function(list(states.T), 2, variant)
    expected = [(difference[bit // 32] >> bit % 32 & 1).mean() for bit in range(256)]
    assert avalanche(variant, 2, inverse=inverse, samples=300, seed=4).matrix(2)[163].tolist() == expected


def test_diffusion_is_complete_after_four_steps():
    found = avalanche(Variant(steps=4), samples=128)
    assert (found.complete_in_structure, found.complete, found.looks_random) == (4, 4, 4)
    assert (found.plot().images[0].get_array() == found.matrix(3)).all()
    assert avalanche(Variant(steps=1), samples=4).complete is None


def test_avalanche_is_the_same_on_any_threads_and_from_a_checkpoint(tmp_path):
    variant, runner = Variant(steps=2, word_bits=5), Runner(3, tmp_path / "job")
    expected = avalanche(variant, samples=600, runner=Runner(1)).flips
    for _ in range(2):
        assert (avalanche(variant, samples=600, runner=runner).flips == expected).all()


def test_a_toy_with_fewer_states_than_samples_gets_no_p_value():
    found = avalanche(Variant(steps=12, word_bits=1))
    assert {row.p_value for row in found.rows} == {None}
    assert "random function" not in str(found)


def test_the_graph_has_the_paths_that_the_matrices_say():
    variant = Variant(steps=2)
    reached = {bit for steps, bit in networkx.descendants(dependency_graph(variant, 1), (0, 130)) if steps == 2}
    assert reached == set(np.flatnonzero(dependency_matrices(variant, 1)[1][130]))


def test_one_step_differentials_follow_the_s_box():
    variant = Variant(steps=1)
    outputs = [variant.sbox[x] ^ variant.sbox[x ^ 1] for x in range(16)]
    for crumb in (min(outputs), max(outputs), next(d for d in range(1, 16) if d not in outputs)):
        output = spec.mix_words([crumb >> k & 1 for k in range(8)])
        found = differential(Target(variant=variant), BIT_0, output, samples=70_000)
        assert found.probability == pytest.approx(outputs.count(crumb) / 16, abs=0.006)
        assert (found.distinguishes, found.control_hits, found.chosen) == (crumb in outputs, 0, False)


def test_a_differential_linear_bias_matches_the_reference():
    target, mask = Target("hash", Variant(steps=1, blank_round=False)), [1, 1, 0, 1, 0, 0, 0, 0]
    states = random_blocks(0, 20_000)
    states[:, 7] |= 1
    difference = np.array(target.reference(list(states.T))) ^ target.reference(list((states ^ np.uint32(BIT_0)).T))
    expected = (np.bitwise_count(difference & np.uint32(mask)[:, None]).sum(axis=0) % 2 == 0).mean()
    found = differential_linear(target, BIT_0, mask, samples=50_000)
    assert found.probability == pytest.approx(expected, abs=0.015)
    assert 0.05 < abs(found.correlation) < 1


def test_the_pilot_looks_behind_the_last_mix_word():
    found = differential_linear(Target(variant=Variant(steps=4)), BIT_0, samples=2000)
    assert (abs(found.correlation), found.distinguishes) == (1, True)
    assert sum(word.bit_count() for word in found.output) > 1


@pytest.mark.parametrize("measure", [differential, differential_linear])
def test_the_full_permutation_shows_no_bias_on_any_thread_count(measure):
    one, three = (measure(Target(), BIT_0, samples=70_000, runner=Runner(threads)) for threads in (1, 3))
    assert one == three
    assert not one.distinguishes
    assert one.log2_p_value >= math.log2(binomtest(one.hits, one.samples, one.expected).pvalue)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: differential(Target(), [0] * 8), "difference is zero"),
        (lambda: differential(Target("round"), BIT_0, BIT_0), "24 entries"),
        (lambda: differential_linear(Target(), BIT_0, [0] * 8), "mask is zero"),
        (lambda: differential(Target(variant=Variant(word_bits=2)), BIT_0), "at most 128 samples"),
        (lambda: avalanche(samples=0), "samples"),
    ],
)
def test_refusals(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()
