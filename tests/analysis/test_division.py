import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from strategies import variants

from luffa import Variant, spec
from luffa.analysis._division_model import DivisionModel
from luffa.analysis.cubes import Cube
from luffa.analysis.division import division_survey, prove_balanced
from luffa.lab.statistics import random_blocks

ZERO = [0] * 8


def reference_sums(cube, j, variant, count=64):
    points = random_blocks(1, count, variant.word_bits).T[:, :, None]
    for direction in np.array(cube.directions, np.uint32):
        points = np.concatenate([points, points ^ direction[:, None, None]], axis=2)
    return [np.bitwise_xor.reduce(word, axis=1) for word in spec.permute(list(points), j, variant)]


def assert_sound(survey, sums):
    assert not any((sums[bit // 32] >> bit % 32 & 1).any() for bit in survey.balanced_bits)
    undone = np.array(spec.mix_words_inverse(sums, survey.variant))
    for row in survey.word_sums:
        assert not (np.bitwise_xor.reduce(undone[list(row.words)]) & sum(1 << i for i in row.balanced)).any()


@settings(max_examples=20)
@given(variants(max_steps=3, word_bits=(3, 8)), st.integers(0, 4), st.data())
def test_what_is_proved_balanced_sums_to_zero(variant, j, data):
    places = st.tuples(st.integers(0, 1), st.integers(0, variant.word_bits - 1), st.integers(0, 3))
    # The crumbs' top bits differ within an S-box, so the directions are independent.
    directions = [
        [(crumb << 4 * group >> k & 1) << i for k in range(8)]
        for group, i, top in data.draw(st.lists(places, min_size=1, max_size=8, unique=True))
        for crumb in [1 << top | data.draw(st.integers(0, (1 << top) - 1))]
    ]
    cube = Cube(ZERO, directions)
    assert_sound(division_survey(cube, j, variant), reference_sums(cube, j, variant))


def test_it_proves_just_the_bits_that_are_balanced_where_counting_degrees_proves_none():
    cube, variant = Cube.of_order(ZERO, 7), Variant(steps=3)  # the bits have degree 8
    survey, sums = division_survey(cube, 0, variant), reference_sums(cube, 0, variant, 512)
    assert_sound(survey, sums)
    assert survey.balanced_bits == tuple(bit for bit in range(256) if not (sums[bit // 32] >> bit % 32 & 1).any())
    assert 200 < len(survey.balanced_bits) < 256


def test_a_sum_of_bits_is_balanced_where_its_bits_are_not():
    cube, variant = Cube.of_order(ZERO, 14), Variant(version=1, steps=4)
    assert prove_balanced(cube, [[0], [32], [0, 32]], 0, variant).verdicts == ("no proof", "no proof", "balanced")
    assert (reference_sums(cube, 0, variant, 8)[0] & 1).any()


def test_the_solver_agrees_with_the_counting_shortcut(monkeypatch):
    cube, variant = Cube.of_order(ZERO, 6), Variant(version=1, steps=3)
    with_shortcut = division_survey(cube, 1, variant)
    monkeypatch.setattr(DivisionModel, "is_too_light", lambda self, term: False)
    assert division_survey(cube, 1, variant) == with_shortcut


def test_the_five_step_distinguisher_of_v1_is_proved():
    proof = prove_balanced(Cube.of_order(ZERO, 34), [[i, 32 + i] for i in range(32)], 0, Variant(version=1, steps=5))
    assert set(proof.verdicts) == {"balanced"}


def test_a_time_out_is_unknown():
    survey = division_survey(Cube.of_order(ZERO, 20), variant=Variant(steps=5), time_limit=1e-9)
    assert (survey.balanced_bits, len(survey.unknown_bits)) == ((), 256)
    assert "unknown output bits" in str(survey)


@pytest.mark.parametrize(
    ("cube", "sums", "options", "cause"),
    [
        (Cube(ZERO, [[3, 0, 0, 0, 0, 0, 0, 0]]), [[0]], {}, "several S-boxes"),
        (Cube(ZERO, []), [[0]], {}, "at least one direction"),
        (Cube.of_order(ZERO, 9), [[0]], {"variant": Variant(word_bits=8)}, "out of range"),
        (Cube.of_order(ZERO, 1), [[256]], {}, "output bit"),
        (Cube.of_order(ZERO, 1), [[1, 1]], {}, "repeated"),
        (Cube.of_order(ZERO, 1), [[]], {}, "at least one bit"),
        (Cube.of_order(ZERO, 1), [0], {}, "list of bit numbers"),
        (Cube.of_order(ZERO, 1), [[0]], {"time_limit": 0}, "time limit"),
    ],
)
def test_refusals(cube, sums, options, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        prove_balanced(cube, sums, **options)
