"""The searches against brute force on small words, which ORs code words from spec.py and uses no algebra."""

import itertools
from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from luffa import Variant, spec
from luffa.analysis.trail_search import _bridge, _plan, _stages, leon, list_trails, minima, search
from luffa.analysis.trail_search._code import Code, weights
from luffa.lab.jobs import Runner


@cache
def images(rotations, n, linear):
    """What each pair of words, as first << n | second, becomes; for masks, by the definition v·A(x) = u·x."""
    left, right = spec.mix_word(*np.divmod(np.arange(4**n), 2**n), Variant(rotations=rotations, word_bits=n))
    image = left << n | right
    if not linear:
        return image
    masks = np.arange(4**n)
    return np.argsort(sum((np.bitwise_count(masks & image[1 << i]) & 1).astype(int) << i for i in range(2 * n)))


@cache
def transitions(rotations, n, linear, model):
    """Every (before, after): the ORs of four pairs of words with their images, or in the code model of one."""
    words = (np.arange(4**n) << 2 * n | images(rotations, n, linear))[1:]
    seen = np.zeros(16**n, bool)
    seen[words] = True
    newest = words
    for _ in range(3 if model == "truncated" else 0):
        before = seen.copy()
        for word in words:
            seen[newest | word] = True
        newest = np.flatnonzero(seen & ~before)
    return np.divmod(np.flatnonzero(seen), 4**n)


def lightest_from(variant, linear, model):
    """For k = 1..steps, the weight of the lightest k steps that begin with each pattern."""
    before, after = transitions(variant.rotations, variant.word_bits, linear, model)
    weight = np.bitwise_count(np.arange(4**variant.word_bits)).astype(int)
    tables = [weight]
    for _ in range(variant.steps - 1):
        rest = np.full(len(weight), 10**6)
        np.minimum.at(rest, before, tables[-1][after])
        tables.append(weight + rest)
    return tables


def minimum(variant, linear, model):
    return lightest_from(variant, linear, model)[-1][1:].min()


def all_trails(variant, linear, model, budget):
    n = variant.word_bits
    before, after = transitions(variant.rotations, n, linear, model)
    tables = lightest_from(variant, linear, model)

    def grow(trail, room):
        if len(trail) == variant.steps:
            yield [divmod(pattern, 2**n) for pattern in trail]
            return
        options = after[slice(*np.searchsorted(before, [trail[-1], trail[-1] + 1]))] if trail else np.arange(1, 4**n)
        for pattern in options[tables[-1 - len(trail)][options] <= room].tolist():
            yield from grow([*trail, pattern], room - pattern.bit_count())

    return {
        min(tuple(spec.rol(left, k, n) << 32 | spec.rol(right, k, n) for left, right in trail) for k in range(n))
        for trail in grow([], budget)
    }


def toys(word_bits, steps):
    rotations = st.tuples(*[st.integers(0, 7)] * 4) | st.tuples(*[st.sampled_from([0, 2, 4])] * 3, st.integers(0, 3))
    return st.builds(Variant, steps=steps, rotations=rotations, word_bits=word_bits)


@pytest.mark.parametrize("model", ["code", "truncated"])
@given(variant=toys(st.sampled_from([4, 5, 3, 2, 1]), st.integers(1, 9)), linear=st.booleans())
def test_the_minimum_is_that_of_brute_force(model, variant, linear):
    result = search(variant, model, linear=linear)
    assert result.proved
    assert result.best == result.lower_bound == minimum(variant, linear, model)


@pytest.mark.parametrize("model", ["code", "truncated"])
@given(variant=toys(st.sampled_from([4, 5, 3]), st.integers(2, 6)), linear=st.booleans(), extra=st.integers(-1, 2))
def test_the_list_is_that_of_brute_force(model, variant, linear, extra):
    budget = minimum(variant, linear, model) + extra
    listed = list_trails(variant, model, max_weight=budget, linear=linear)
    assert listed.complete
    assert sorted(listed.trails) == sorted(all_trails(variant, linear, model, budget))


def test_every_transition_is_listed_on_every_backend(every_backend):
    variant = Variant(steps=2, rotations=(2, 0, 2, 1), word_bits=4)
    assert set(list_trails(variant, "truncated", max_weight=11).trails) == all_trails(variant, False, "truncated", 11)


@pytest.mark.parametrize("rotations", [(2, 6, 2, 1), (2, 4, 6, 3), (1, 3, 6, 2)])
@pytest.mark.parametrize("steps", [3, 5, 8])
def test_code_words_of_eight_bits(rotations, steps):
    variant = Variant(steps=steps, rotations=rotations, word_bits=8)
    words, total = np.arange(1, 4**8), 0
    for _ in range(steps):
        total, words = total + np.bitwise_count(words).astype(int), images(rotations, 8, False)[words]
    assert search(variant, "code").best == leon(variant, iterations=40).best == total.min()


def bridged(monkeypatch, variant, linear, limits):
    """The 8-step minimum as the bridging alone finds it: with no first trail, and with these limits on tails."""
    monkeypatch.setattr("luffa.analysis.trail_search._exact._Prover.scout", lambda self, steps: None)
    monkeypatch.setattr("luffa.analysis.trail_search._code.Code.word", lambda self, _, steps, at: [2**64 - 1] * steps)
    monkeypatch.setattr(_bridge, "tail_limits", lambda budget: dict(zip((2, 3), limits, strict=True)))
    monkeypatch.setattr(_bridge, "_shard_count", lambda budget: 3)
    return search(variant, "truncated", linear=linear, prove=minimum(variant, linear, "truncated") + 1)


LIMITS = [(0, 0), (0, 14), (9, 0), (6, 10)]


@pytest.mark.parametrize("limits", LIMITS)
@pytest.mark.parametrize(("rotations", "word_bits"), [((2, 2, 2, 1), 4), ((1, 2, 4, 1), 5), ((2, 1, 3, 3), 5)])
def test_bridging_with_any_limits_on_tails(monkeypatch, rotations, word_bits, limits):
    variant = Variant(rotations=rotations, word_bits=word_bits)
    result = bridged(monkeypatch, variant, False, limits)
    assert result.best == result.lower_bound == minimum(variant, False, "truncated")


@pytest.mark.slow
@pytest.mark.parametrize("linear", [False, True])
@pytest.mark.parametrize("rotations", [(2, 2, 4, 1), (2, 4, 2, 3)])
def test_six_bit_words(monkeypatch, rotations, linear):
    for steps in range(2, 9):
        variant = Variant(steps=steps, rotations=rotations, word_bits=6)
        assert search(variant, "truncated", linear=linear).best == minimum(variant, linear, "truncated")
    for limits, variant in itertools.product(LIMITS, [Variant(rotations=rotations, word_bits=6)]):
        assert bridged(monkeypatch, variant, linear, limits).best == minimum(variant, linear, "truncated")


@pytest.mark.parametrize(("rotations", "word_bits", "linear"), [((1, 2, 4, 1), 5, False), ((2, 2, 2, 1), 4, True)])
def test_each_head_alone_is_bridged_to_its_lightest_trail(rotations, word_bits, linear):
    """Many trails reach the overall minimum, which therefore hides a lost case at the seam between the tail limits."""
    variant = Variant(rotations=rotations, word_bits=word_bits)
    code, onwards = Code.of(variant, linear), lightest_from(variant, linear, "truncated")
    bounds = [0, *(int(table[1:].min()) for table in onwards)]
    need = _plan.need(code, 8, bounds)[0].tobytes()
    with Runner(threads=1).start("heads") as job:
        stages = _stages.Stages(job, code, 10**9, 1)

        def listed(steps, weight, end):
            return code.lightest_by_end(stages.from_cores(f"{steps} {weight}", True, steps, weight, bounds), end)

        heads = listed(4, bounds[4] + 5, -1)[:40]
        assert len(heads)
        for two, three in [(0, 0), (bounds[2] + 1, bounds[3] + 1), (bounds[2] + 3, bounds[3] + 4)]:
            tails = ((listed(2, two, 0).tobytes(), two), (listed(3, three, 0).tobytes(), three))
            for head in heads:
                first, second = divmod(int(head[-1]), 2**32)
                least = int(weights(head[None, :3])[0] + onwards[4][first << word_bits | second])
                for budget, expected in ((least, {least}), (least - 1, set())):
                    task = _stages.Task(code, True, True, 8, budget, 3, need, seeds=head.tobytes(), tails=tails)
                    found = b"".join(_stages._run_shard(task, 10**8, bytearray(1), shard) for shard in range(3))
                    assert set(weights(np.frombuffer(found, np.uint64).reshape(-1, 8)).tolist()) == expected


@pytest.mark.parametrize("rotations", [(4, 10, 22, 1), (6, 0, 18, 1), (8, 26, 12, 1)])
def test_exchanging_the_first_and_third_rotation_keeps_the_minima(rotations):
    pair = (Variant(steps=4, rotations=sigmas) for sigmas in (rotations, (*rotations[2::-1], 1)))
    first, second = ([result.best for result in minima(variant, "code").values()] for variant in pair)
    assert first == second
