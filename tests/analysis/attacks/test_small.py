from functools import reduce
from operator import xor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from luffa import Variant, spec
from luffa.analysis import attacks
from luffa.analysis.attacks import Mode, RandomPermutations, SmallLuffa
from luffa.analysis.attacks._experiment import Experiment
from luffa.analysis.attacks._long_message import tree_estimate
from luffa.lab.jobs import Runner

ON_LUFFA = ["long-message", "tree", "meet-in-the-middle", "semi-free-start"]
BITS = {3: 256, 4: 384, 5: 512}


def final_state(mode, iv, message):
    """The mode again, one field element at a time, sharing only the permutations and the field with the library."""
    m, n = mode.field_bits, mode.word_bits
    rows = spec.INJECTION[mode.w] if mode.injection == "luffa" else None

    def times(factor, block):
        product = 0
        for position in range(n):
            places = [n * (m - 1 - k) + position for k in range(m)]
            element = mode.field.times(factor, sum((block >> place & 1) << k for k, place in enumerate(places)))
            product |= sum((element >> k & 1) << place for k, place in enumerate(places))
        return product

    state = list(iv)
    for block in message:
        mixed = [reduce(xor, map(times, row, [*state, block])) for row in rows] if rows else [h ^ block for h in state]
        state = [int(mode.permutations.apply(j, x)) for j, x in enumerate(mixed)]
    return state


def assert_inner_collision(found):
    first, second = found.messages
    assert first != second
    assert final_state(found.mode, found.iv, first) == final_state(found.mode, found.iv, second)


@given(st.integers(1, 4), st.integers(3, 5), st.sampled_from(["always", "multi-block", "never"]), st.data())
def test_the_mode_over_a_toy_is_the_reference(word_bits, w, rule, data):
    variant = Variant(steps=2, word_bits=word_bits, blank_round=rule)
    blocks = data.draw(st.lists(st.binary(min_size=word_bits, max_size=word_bits), max_size=3))
    digest = Mode(SmallLuffa(variant), w).digest(list(map(int.from_bytes, blocks)))
    assert digest == spec.digest(b"".join(blocks), BITS[w], None, variant)


@pytest.mark.parametrize("attack", ON_LUFFA)
@pytest.mark.parametrize(("w", "block_bits"), [(3, 7), (3, 8), (4, 5), (4, 6), (5, 5)])
def test_collisions_on_random_permutations(attack, w, block_bits):
    for seed in range(2):
        mode = attacks.random_mode(attack, block_bits, w, seed)
        found = attacks.SMALL_ATTACKS[attack](mode)
        assert_inner_collision(found)
        assert attack == "semi-free-start" or found.iv == mode.iv


@pytest.mark.parametrize(
    ("attack", "word_bits", "w"),
    [
        pytest.param("long-message", 1, 3, marks=pytest.mark.slow),
        ("tree", 2, 3),
        ("tree", 1, 5),
        ("meet-in-the-middle", 1, 3),
        ("semi-free-start", 2, 4),
        pytest.param("meet-in-the-middle", 2, 3, marks=pytest.mark.slow),
        pytest.param("tree", 3, 3, marks=pytest.mark.slow),
    ],
)
def test_collisions_on_the_toy_replay_on_the_reference(attack, word_bits, w):
    toy = SmallLuffa(variant := Variant(word_bits=word_bits))
    found = attacks.SMALL_ATTACKS[attack](Mode(toy, w))
    first, second = map(bytes.fromhex, found.to_dict()["messages"])
    assert first != second
    iv = list(map(toy.words, found.iv))
    assert {spec.digest(message, BITS[w], None, variant, iv) for message in (first, second)} == {found.digest}


@pytest.mark.parametrize("w", [3, 4, 5])
def test_multicollision_breaks_only_the_xor_injection(w):
    assert_inner_collision(attacks.multicollision(Mode(RandomPermutations(10), w, "xor")))
    failure = attacks.multicollision(Mode(RandomPermutations(16), w))
    assert not failure
    assert "after link 2" in failure.reason


def test_multicollision_on_the_toy():
    assert_inner_collision(attacks.multicollision(Mode(SmallLuffa(Variant(word_bits=1)), injection="xor")))


@pytest.mark.parametrize("attack", attacks.SMALL_ATTACKS)
def test_queries_are_what_the_permutations_saw(attack, monkeypatch):
    seen, apply, finish = [set(), set(), set()], RandomPermutations.apply, Experiment.succeeded

    def watched(self, j, blocks, inverse=False):
        answers = apply(self, j, blocks, inverse)
        seen[j].update(answers.ravel().tolist() if not inverse else blocks.tolist())
        return answers

    def unwatched(*arguments, **keywords):
        monkeypatch.undo()
        return finish(*arguments, **keywords)

    monkeypatch.setattr(RandomPermutations, "apply", watched)
    monkeypatch.setattr(Experiment, "succeeded", unwatched)
    assert attacks.SMALL_ATTACKS[attack](attacks.random_mode(attack, 12)).queries == max(map(len, seen)) < 2**11


@pytest.mark.parametrize("family", [RandomPermutations(8), SmallLuffa(Variant(word_bits=1))], ids=str)
@pytest.mark.parametrize("messages", [[(1, 2), (3, 4)], [(1, 2), (1, 2)]])
def test_the_check_rejects_a_false_collision(family, messages):
    with pytest.raises(AssertionError, match="do not collide"):
        Experiment("", Mode(family)).succeeded(messages)


@pytest.mark.parametrize("family", [RandomPermutations(8), SmallLuffa(Variant(word_bits=1))], ids=str)
def test_permutations_take_any_integer_that_is_a_block(family):
    class Five:
        def __index__(self):
            return 5

    assert family.apply(1, Five()) == family.apply(np.int8(1), [4, 5])[1]
    for blocks in (-1, 256, 2**70, [0.5]):
        with pytest.raises(ValueError, match="integers of 8 bits"):
            family.apply(0, blocks)


def test_saturation_agrees_with_the_reference():
    variant = Variant(word_bits=1, steps=5)
    sums = attacks.saturation(Mode(toy := SmallLuffa(variant)), prefix=[0x5A])
    blocks = [toy.words(0x5A), toy.words(np.arange(256, dtype=np.uint32))]
    expected = [
        np.bitwise_xor.reduce(toy.join(spec.hash_blocks(blocks, 256, variant.replace(blank_round=rule))))
        for rule in (False, True)
    ]
    assert [sums.without_blank_round, sums.with_blank_round] == expected
    assert expected[0] == 0 != expected[1]


def test_saturation_outlives_the_blank_round_under_the_xor_injection():
    assert attacks.saturation(Mode(RandomPermutations(17), injection="xor")).with_blank_round == 0


@pytest.mark.parametrize("attack", [*attacks.SMALL_ATTACKS.values(), attacks.saturation])
@pytest.mark.parametrize("family", [RandomPermutations(32), RandomPermutations(256), SmallLuffa(Variant())], ids=repr)
def test_large_sizes_are_refused_at_once(attack, family):
    with pytest.raises(ValueError, match=r"would need roughly .* --insist"):
        attack(Mode(family))


def test_insisting_lifts_the_limit(monkeypatch, capsys):
    monkeypatch.setattr("luffa.analysis.attacks._limits._MAX_BYTES", 10)
    with pytest.raises(ValueError, match="would need"):
        attacks.tree_collision(Mode(RandomPermutations(6)))
    assert attacks.tree_collision(Mode(RandomPermutations(6)), insist=True)
    assert "expected to need" in capsys.readouterr().err


def test_scaling_runs_only_as_many_at_once_as_fit_in_memory(monkeypatch):
    monkeypatch.setattr(
        "luffa.analysis.attacks._limits._MAX_BYTES", 2.5 * 2 ** tree_estimate(Mode(RandomPermutations(9))).log2_bytes
    )
    start, threads = Runner.start, []
    monkeypatch.setattr(Runner, "start", lambda self, *a, **k: threads.append(self.threads) or start(self, *a, **k))
    attacks.scaling("tree", 3, [6, 9], 4, runner=Runner(8))
    assert threads == [2]


def test_scaling_fits_as_numpy_does_on_any_number_of_threads():
    one, three = (attacks.scaling("tree", 3, [6, 9, 12], 3, runner=Runner(threads)) for threads in (1, 3))
    assert one == three
    sizes, _, work, _ = zip(*one.runs, strict=True)
    (slope, _), covariance = np.polyfit(sizes, np.log2(work), 1, cov=True)
    assert (one.fits["work"].exponent, one.fits["work"].error) == pytest.approx((slope, covariance[0, 0] ** 0.5))
    assert len(one.plot().lines) == 5


def test_the_calculator_gives_the_papers_figures():
    results = [attacks.costs(w) for w in (3, 4, 5)]
    assert [result.output_trail_weight for result in results] == [128, 112, 102.4]
    assert [round(result.inner_trail_weight, 1) for result in results] == [170.7, 160, 153.6]
    assert results[0].generic["meet-in-the-middle"] == (128, 256)
    attack = attacks.costs(active=[22, 8, 4, 6, 16]).trail_attack
    assert (attack.state_search, attack.message_trials, attack.repeats, attack.work) == (132, 168, 36, 204)
