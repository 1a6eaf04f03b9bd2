import math

import pytest

from luffa import Variant, spec
from luffa.analysis import attacks
from luffa.lab.jobs import Runner


def assert_follows_its_trail(found, variant):
    """Replay both messages on the reference, and compare what leaves each SubCrumb with the trail."""
    assert found.messages[0] != found.messages[1]
    assert found.ivs[0] == found.ivs[1]
    seen = [], []
    for message, blocks in zip(found.messages, seen, strict=True):

        def observe(name, block, blocks=blocks):
            if name.endswith("SubCrumb"):
                blocks.append(block)

        assert spec.digest(message, found.bits, None, variant, found.ivs[0], observe) == found.digest
    differences = [difference for difference in map(spec.add, *seen) if any(difference)]
    assert differences == [found.trail.leaving(j, step) for j in range(3) for step in range(variant.steps)]


@pytest.mark.parametrize(
    "variant",
    [
        Variant(steps=1),
        Variant(steps=2),
        Variant(steps=2, tweak=False),
        Variant(version=1, steps=2),
        Variant(steps=2, first_step=5, shuffle=False, rotations=(3, 7, 12, 2)),
        Variant(steps=1, word_bits=5, constants=False),
        pytest.param(Variant(steps=3, tweak=False), marks=pytest.mark.slow),
    ],
    ids=str,
)
def test_collision_under_the_real_iv(variant):
    found = attacks.reduced_collision(variant)
    assert found.ivs[0] == spec.initial_state(256, variant)
    assert_follows_its_trail(found, variant)


@pytest.mark.parametrize("variant", [Variant(steps=4), Variant(steps=4, tweak=False)], ids=str)
def test_semi_free_start(variant):
    assert_follows_its_trail(attacks.reduced_collision(variant, semi_free_start=True, bits=224), variant)


def test_a_variant_with_no_fitting_trail_is_not_found():
    assert "not found: no trail" in str(attacks.reduced_collision(Variant(version=1, steps=1)))


def test_the_seed_decides_the_pair_and_threads_and_checkpoints_do_not(tmp_path):
    runners = Runner(1), Runner(3, tmp_path / "job"), Runner(2, tmp_path / "job")
    (pair,) = {attacks.reduced_collision(Variant(steps=1), seed=1, runner=runner).messages for runner in runners}
    assert pair != attacks.reduced_collision(Variant(steps=1), seed=2).messages


def test_trail_weights_are_those_of_the_difference_table():
    variant = Variant(steps=4)
    trail, sbox = attacks.collision_trails(variant)[0], variant.sbox
    assert sum(trail.active) == 49
    for j in range(3):
        for step in range(1, 4):
            sides, weight = (spec.mix_words(trail.leaving(j, step - 1)), trail.leaving(j, step)), 0
            for group in spec.crumb_words():
                for p in range(32):
                    a, b = (sum((side[k] >> p & 1) << i for i, k in enumerate(group)) for side in sides)
                    weight += 4 - math.log2(sum(sbox[x] ^ sbox[x ^ a] == b for x in range(16)))
            assert weight == trail.weights[j][step]


def test_a_time_out_says_not_found():
    result = attacks.reduced_collision(Variant(steps=3), runner=Runner(time_limit=0.5))
    assert not result
    assert "not found: the time limit" in str(result)
    assert result.to_dict()["messages"] is None


def test_refusals():
    with pytest.raises(ValueError, match=r"3 steps would need roughly 2\^\d+ seconds"):
        attacks.reduced_collision(Variant(steps=3))
    with pytest.raises(ValueError, match="not Luffa-512"):
        attacks.reduced_collision(Variant(steps=1), bits=512)
