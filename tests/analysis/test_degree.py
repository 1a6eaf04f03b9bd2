from fractions import Fraction
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from strategies import variants

from luffa import Variant, spec
from luffa.analysis import degree_bounds
from luffa.analysis._word_sums import group_boxes
from luffa.analysis.degree import (
    TABLE_5,
    TABLE_6,
    Recurrence,
    bcd_bound,
    degrees,
    distinguisher_bound,
    recurrence_bound,
    upper_bound,
    weight_bound,
)
from luffa.lab import plots

V1, WEAKENED, V2 = Variant(version=1), Variant(shuffle=False), Variant()


def row(bound, variant, steps=range(1, 9), **options):
    return [bound(variant.replace(steps=r), **options) for r in steps]


def true_degrees(variant, inverse):
    """The degree of all outputs and of the lowest sum of words, from a toy's whole truth table."""
    n = variant.word_bits
    x = np.arange(1 << 8 * n, dtype=np.uint32)
    block = [x >> n * k & variant.word_mask for k in range(8)]
    if inverse:
        form = np.array(spec.permute_inverse(block, 1, variant), np.uint8)
    else:
        form = np.array(spec.mix_words_inverse(spec.permute(block, 1, variant), variant), np.uint8)
    for i in range(8 * n):
        halves = form.reshape(8, -1, 2, 1 << i)
        halves[:, :, 1] ^= halves[:, :, 0]
    sums = (np.bitwise_xor.reduce(form[[g + k for k in range(4) if m >> k & 1]]) for g in (0, 4) for m in range(1, 16))
    found = [int(np.bitwise_count(x[words > 0]).max()) for words in sums]
    return {"all": max(found), "lowest": min(found)}


@settings(max_examples=8)
@given(variants(max_steps=5, word_bits=(1, 2, 2)))
def test_no_bound_is_below_the_true_degree_of_a_toy(variant):
    for inverse in (False, True):
        for output, degree in true_degrees(variant, inverse).items():
            for bound in (recurrence_bound, bcd_bound, weight_bound):
                assert bound(variant, inverse=inverse, output=output) >= degree


def test_only_the_weights_reach_the_true_degree_of_this_toy():
    variant = Variant(version=1, steps=4, word_bits=2, rotations=(1, 1, 1, 0))
    assert true_degrees(variant, False)["all"] == weight_bound(variant) < bcd_bound(variant)


def test_lower_bounds_of_a_toy_are_sound_and_close():
    variant = Variant(steps=3, word_bits=2, rotations=(1, 0, 1, 1))
    for found in degrees(variant, j=1).permutation:
        truth = true_degrees(variant.replace(steps=found.steps), False)["all"]
        assert truth - 1 <= found.lower <= truth <= found.upper


def test_the_recurrences_give_the_published_tables():
    assert [TABLE_5.distinguisher_degree(r) for r in range(2, 9)] == [2, 5, 13, 33, 84, 214, 545]
    assert [TABLE_6.distinguisher_degree(r) for r in range(2, 9)] == [2, 5, 13, 35, 94, 252, 675]


def test_table_5_is_what_the_normal_form_gives_and_table_6_can_be_tightened():
    tight = TABLE_6.derived()
    assert TABLE_5.derived() == TABLE_5
    assert all(recurrence.holds(20) for recurrence in (TABLE_5, TABLE_6, tight))
    assert [tight.distinguisher_degree(r) for r in range(2, 9)] == [2, 5, 13, 34, 89, 233, 610]
    assert row(recurrence_bound, WEAKENED, range(1, 8), output="lowest") == [2, 5, 13, 34, 89, 233, 610]
    assert "(x0+x1)" in str(TABLE_6.derivation())


def test_a_wrong_recurrence_does_not_hold():
    assert not Recurrence(V1, TABLE_5.sums, {**TABLE_5.rules, "A": "ADD"}).holds()
    assert not Recurrence(V2, TABLE_6.sums, TABLE_6.rules).holds()  # the shuffle spoils it


def test_with_the_shuffle_only_the_sum_of_all_four_words_stays_low():
    word, total = 1, 1
    for steps in range(1, 9):
        word, total = 2 * word + total, 2 * word
        assert recurrence_bound(Variant(steps=steps)) == word
        assert recurrence_bound(Variant(steps=steps), output="lowest") == total


def test_bounds_at_full_size():
    assert row(bcd_bound, V1) == row(bcd_bound, V1, inverse=True) == [3, 8, 20, 51, 130, 214, 242, 251]
    assert row(bcd_bound, V2) == row(bcd_bound, V2, inverse=True) == [3, 8, 22, 60, 164, 225, 245, 252]
    assert row(upper_bound, V1, (6, 7, 8)) == [206, 237, 248]
    assert row(distinguisher_bound, V2) == [1, 2, 6, 16, 44, 120, 204, 238]
    assert upper_bound(Variant(steps=64)) == 255


def test_a_linear_s_box_keeps_degree_one():
    assert upper_bound(Variant(sbox=range(16))) == 1


def test_the_weight_checker_gives_the_two_simpler_bounds_from_their_weights():
    boxes, basis, cubic = group_boxes(V1), (1, 2, 4, 8), frozenset({0b0111})

    def bound(weight):
        return degree_bounds._bound_from_weights([[weight] * 4], boxes, basis, cubic, 32)

    assert bound(Fraction(3)) == 3 * 3
    assert bound(Fraction(1, 3)) == 256 - Fraction(256 - 3, 3)


@pytest.mark.parametrize("inverse", [False, True])
@pytest.mark.parametrize("variant", [V1, WEAKENED, V2], ids=str)
def test_estimate_upper_and_lower_bound_are_consistent(variant, inverse):
    result = degrees(variant.replace(steps=5), 2, inverse=inverse, max_order=17)
    for found in (result.permutation, result.distinguisher):
        assert all(d.lower == min(d.upper, 17) for d in found)
        assert all(d.upper <= d.bcd <= d.recurrence for d in found)
        assert all(a.upper < b.upper for a, b in pairwise(found))
        if inverse:
            assert all(d.estimate is None for d in found)
        elif not variant.shuffle:
            assert all(d.upper <= d.estimate for d in found)


def test_the_shuffle_lifts_the_degree_above_table_6():
    result = degrees(Variant(steps=4), max_order=16)
    assert [(d.estimate, d.lower) for d in result.distinguisher] == [(2, 2), (5, 6), (13, 16)]
    ax = result.plot()
    assert [[bar.get_height() for bar in bars] for bars in ax.containers] == [[2, 5, 13], [2, 6, 16], [2, 6, 16]]
    assert plots.render(degrees(Variant(steps=1), inverse=True).plot(), "svg")


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: degrees(max_order=65), "max_order"),
        (lambda: degrees(j=5), "j must"),
        (lambda: degrees(inverse="no"), "inverse"),
        (lambda: upper_bound(output="best"), "output must"),
    ],
)
def test_refusals(call, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        call()
