import itertools
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from strategies import blocks, variants

from luffa import Variant, spec
from luffa.analysis import trails
from luffa.analysis._trails.checker import _cover, pair_trail
from luffa.analysis.trails import Trail, TruncatedTrail

BIT = (1, 0, 0, 0, 0, 0, 0, 0)


@given(variants(max_steps=4), blocks(), blocks(), st.integers(0, 4))
def test_what_a_real_pair_does_is_valid(variant, first, second, j):
    trail = pair_trail(first, second, variant, j)
    assert trails.first_fault(trail) is None
    assert trails.first_fault(trail.truncated()) is None
    ends = spec.add(spec.permute(first, j, variant), spec.permute(second, j, variant))
    assert trails.propagate(trail.outputs[-1], variant) == ends


@pytest.mark.parametrize("linear", [False, True])
@pytest.mark.parametrize("rotations", [(0, 0, 0, 1), (1, 0, 1, 1)])
def test_truncated_transitions_are_exactly_those_of_some_block(rotations, linear):
    variant = Variant(word_bits=2, rotations=rotations, steps=2)
    patterns = [a << 32 | b for a in range(4) for b in range(4)]
    planes = [trails.code_word(pattern, variant, linear=linear).patterns for pattern in patterns]
    real = {
        (a[0] | b[0] | c[0] | d[0], a[1] | b[1] | c[1] | d[1]) for a, b, c, d in itertools.product(planes, repeat=4)
    }
    for pair in itertools.product(patterns, repeat=2):
        assert (trails.first_fault(TruncatedTrail(pair, variant, linear=linear)) is None) == (pair in real)


@pytest.mark.parametrize(("dimension", "coverable"), [(4, True), (5, False)])
def test_four_planes_cover_a_simplex_code_only_up_to_dimension_four(dimension, coverable):
    length = 2**dimension - 1
    words = [sum((x + 1 >> i & 1) << x for x in range(length)) for i in range(dimension)]
    assert (_cover(words, 2**length - 1) is not None) == coverable


@given(variants(), st.integers(1, 2**64 - 1), st.booleans())
def test_code_words_are_valid(variant, pattern, linear):
    word = trails.code_word(pattern, variant.replace(steps=3), linear=linear)
    assert trails.is_code_word(word)
    assert trails.first_fault(word) is None
    assert not trails.is_code_word(TruncatedTrail([*word.patterns[:2], word.patterns[2] ^ 1], variant, linear=linear))


def test_a_fault_names_its_step_and_cause():
    entering = trails.propagate(BIT)
    wrong_entry = trails.first_fault(Trail([BIT, BIT], [BIT, BIT]))
    assert wrong_entry == trails.Fault(
        1, f"word 0 enters with difference 00000001, but MixWord gives {entering[0]:08x}"
    )
    # The shuffle makes bit 0 of the word pattern crumb 8 in the second group, and 8 → 8 is impossible.
    blocks = [BIT, entering]
    assert trails.first_fault(Trail(blocks, blocks, Variant(first_step=3))) == trails.Fault(
        4, "the S-box at position 1 of the second group cannot take difference 8 to 8"
    )
    assert trails.first_fault(Trail(blocks, blocks, Variant(shuffle=False))) is None
    assert trails.first_fault(Trail([(0,) * 8], [BIT])).step == 0


def test_weights():
    assert trails.weight(Trail([BIT], [BIT], linear=True)) == 2  # correlation −1/2
    assert trails.weight(Trail([(0, 1, *BIT[2:])], [BIT], linear=True)) == 4
    assert trails.weight(Trail([BIT], [(0, 1, *BIT[2:])], linear=True)) == math.inf
    swap = Variant(sbox=(0, 2, 1, *range(3, 16)))
    assert trails.weight(Trail([BIT], [BIT], swap)) == pytest.approx(-math.log2(12 / 16))


@pytest.mark.parametrize(
    ("build", "cause"),
    [
        (lambda: TruncatedTrail([]), "1 to 64 steps"),
        (lambda: TruncatedTrail([1] * 65), "1 to 64 steps"),
        (lambda: TruncatedTrail([16], Variant(word_bits=4)), "does not fit"),
        (lambda: TruncatedTrail(["1"]), "must be an integer"),
        (lambda: Trail([BIT], []), "an output for each input"),
        (lambda: Trail([BIT[1:]], [BIT]), "8 entries"),
        (lambda: Trail([BIT], [BIT], j=5), "j must be"),
        (lambda: Trail([BIT], [BIT]).part(0, 2), "stop must be"),
    ],
)
def test_malformed_trails_are_refused(build, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        build()
