import pickle
from functools import reduce

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from strategies import variants

from luffa import Variant, backend, spec
from luffa.analysis import _target_sums
from luffa.analysis import distinguish as experiments
from luffa.analysis.cubes import Cube
from luffa.analysis.distinguish import Target, distinguish, target_sum
from luffa.analysis.distinguish_search import smallest_cube, zero_sum
from luffa.lab.jobs import Runner
from luffa.lab.statistics import random_blocks

ZERO = [0] * 8


def v1(steps, **changes):
    return Variant(version=1, steps=steps, **changes)


def points(base, directions):
    return reduce(lambda found, d: np.vstack([found, found ^ d]), np.array(directions, np.uint32), np.uint32([base]))


def reference_sum(target, base, directions):
    return tuple(int(np.bitwise_xor.reduce(word)) for word in target.reference(list(points(base, directions).T)))


def parity(words, mask):
    return sum((int(word) & m).bit_count() for word, m in zip(words, mask, strict=True)) % 2


def random_cube(target, order):
    base, *directions = target.inputs_from(random_blocks(order, order + 1)).tolist()
    return Cube(base, [[*block[:7], block[7] & ~1] for block in directions])


@st.composite
def targets(draw):
    kind = draw(st.sampled_from(["permutation", "inverse", "round", "hash"]))
    variant = draw(variants(max_steps=5, word_bits=(32, 32, 32, 7)))
    if kind in ("permutation", "inverse"):
        return Target(kind, variant, j=draw(st.integers(0, 4)))
    bits = draw(st.sampled_from([224, 256, 384, 512]))
    iv = draw(st.sampled_from([None, random_blocks(9, spec.width(bits), variant.word_bits).tolist()]))
    return Target(kind, variant, bits=bits, iv=iv)


@settings(max_examples=40)
@given(targets(), st.sampled_from([0, 1, 3, 7, 12]))
def test_every_back_end_sums_like_the_reference(target, order):
    cube = random_cube(target, order)
    expected = reference_sum(target, cube.base, cube.directions)
    for name in backend.available():
        with backend.use(name):
            assert target_sum(target, cube) == expected


@pytest.mark.parametrize("bits", [224, 256, 384, 512])
@pytest.mark.parametrize("variant", [v1(3), Variant(steps=3)], ids=str)
def test_the_hash_target_is_the_digest_of_a_255_bit_message(variant, bits):
    target = Target("hash", variant, bits=bits)
    cube = random_cube(target, 2)
    digests = [spec.digest(spec.to_bytes(block), bits, 255, variant) for block in points(cube.base, cube.directions)]
    assert int.from_bytes(spec.to_bytes(target_sum(target, cube))) == reduce(int.__xor__, map(int.from_bytes, digests))


@pytest.mark.parametrize("kind", ["permutation", "inverse", "round", "hash"])
@pytest.mark.parametrize(("order", "count"), [(3, 333), (7, 9), (13, 3)])
def test_shards_and_pieces_do_not_change_the_sums(kind, order, count, monkeypatch):
    target = Target(kind, Variant(steps=4))
    bases, directions = target.inputs_from(random_blocks(0, count)), np.uint32(random_cube(target, order).directions)
    expected = _target_sums.sums(target, bases, directions)
    assert tuple(expected[-1]) == reference_sum(target, bases[-1], directions)
    monkeypatch.setattr(_target_sums, "_SHARD_DIMENSION", 14)
    monkeypatch.setattr(_target_sums._cubes, "piece_dimension", lambda variant: 11)
    with Runner(threads=3).start("test") as job:
        assert (_target_sums.job_sums(target, bases, directions, job, "sums") == expected).all()
        work = _target_sums._Shards(target, bases, directions, job.stop)
    assert (pickle.loads(pickle.dumps(work))(0) == work(0)).all()  # as Dask does


def test_an_interrupted_experiment_resumes_to_the_same_result(tmp_path, monkeypatch):
    monkeypatch.setattr(_target_sums, "_SHARD_DIMENSION", 18)
    arguments = Target("hash", v1(3)), Cube.of_order(ZERO, 8)
    runner, expected, run_shard = Runner(1, tmp_path / "job"), distinguish(*arguments), _target_sums._Shards.__call__
    ran = []

    def shard(self, number):
        ran.append(number)
        if number == 3 and ran.count(3) == 1:
            raise KeyboardInterrupt
        return run_shard(self, number)

    monkeypatch.setattr(_target_sums._Shards, "__call__", shard)
    with pytest.raises(KeyboardInterrupt):
        distinguish(*arguments, runner=runner)
    assert distinguish(*arguments, runner=runner) == expected
    assert ran.count(2) == 1
    with pytest.raises(ValueError, match="another job"):
        distinguish(*arguments, seed=1, runner=runner)


@pytest.mark.parametrize("scope", ["bits", "words"])
@pytest.mark.parametrize(
    ("target", "order"),
    [
        (Target("permutation", Variant(steps=3), j=2), 7),
        (Target("inverse", v1(2), j=1), 6),
        (Target("round", v1(3), bits=384), 6),
        (Target("hash", v1(3), bits=224), 6),
        (Target("hash", v1(3, word_bits=9)), 6),
    ],
    ids=str,
)
def test_every_mask_found_is_balanced_by_the_reference(target, order, scope):
    found = distinguish(target, Cube.of_order(ZERO, order), scope=scope, confirmations=150)
    total = reference_sum(target, target.inputs_from(random_blocks(99, 1))[0], found.cube.directions)
    assert found.distinguishes
    assert found.control == 0
    assert not any(parity(total, mask) for mask in found.masks)
    assert not any(total[bit // 32] >> bit % 32 & 1 for bit in found.balanced_bits)


@pytest.mark.parametrize(("steps", "order"), [(3, 6), (4, 14)])
def test_the_v1_hash_is_distinguished_unless_it_has_a_blank_round(steps, order):
    cube = Cube.of_order(ZERO, order)
    found = distinguish(Target("hash", v1(steps)), cube)
    assert all(found.is_balanced([bit, bit + 32]) for word in (0, 1, 4, 5) for bit in range(32 * word, 32 * word + 32))
    assert (found.control, found.log2_false_positive) == (0, -64)
    blanked = distinguish(Target("hash", v1(steps, blank_round=True)), cube)
    assert (blanked.distinguishes, blanked.masks, blanked.is_balanced([0, 32])) == (False, (), False)


def test_two_messages_distinguish_four_steps():
    target = Target("hash", v1(4))
    best = smallest_cube(target).best
    assert best.cube.dimension == 1
    for base in target.inputs_from(random_blocks(5, 10)):
        assert not any(parity(reference_sum(target, base, best.cube.directions), mask) for mask in best.masks)


def test_fresh_bases_weed_out_sums_that_are_only_often_zero():
    found = distinguish(Target(variant=v1(4)), Cube.of_bits(ZERO, [0, 6, 8, 10, 12, 14, 16]), scope="words")
    assert (found.candidates, found.distinguishes) == (64, False)


def test_the_false_positive_bound_holds_and_the_control_can_fail(monkeypatch):
    monkeypatch.setattr(experiments, "_SPARE_SAMPLES", 1)
    target, cube = Target(variant=Variant(steps=12, word_bits=4, rotations=(1, 2, 3, 1))), Cube.of_order(ZERO, 2, 0, 4)
    runs = [distinguish(target, cube, confirmations=2, seed=seed) for seed in range(150)]
    assert {run.log2_false_positive for run in runs} == {-3}
    assert 5 < sum(run.distinguishes for run in runs) < 32  # 150/8, give or take three deviations
    assert 5 < sum(run.control > 0 for run in runs) < 32


def test_the_search_beats_the_degree_bound_and_reports_failure():
    found = smallest_cube(Target(variant=v1(4)), scope="words", attempts=2)
    assert 1 < found.order < 14
    assert found.best.word_sums
    nothing = smallest_cube(Target("hash"), max_order=2, attempts=1)
    assert (nothing.order, nothing.best, nothing.control) == (None, None, 0)
    assert nothing.log2_false_positive == -64 + (nothing.cubes_tried - 1).bit_length()


def test_a_zero_sum_is_one_of_the_whole_permutation():
    variant = Variant(steps=5, first_step=1)
    found = zero_sum(Cube.of_order(ZERO, 9), 2, 3, variant)
    middle = list(points(found.inputs.cube.base, found.inputs.cube.directions).T)
    inputs = spec.permute_inverse(middle, 3, variant.replace(steps=2))
    assert found.complete
    assert not np.bitwise_xor.reduce([*inputs, *spec.permute(inputs, 3, variant)], axis=1).any()
    assert np.array_equal(spec.permute(inputs, 3, variant), found.outputs.target.reference(middle))
    smaller = zero_sum(Cube.of_order(ZERO, 7), 2, 3, variant)
    assert (smaller.complete, smaller.partial) == (False, True)
    assert not zero_sum(Cube.of_order(ZERO, 3), 1).partial


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: Target("cipher"), "target must be one of"),
        (lambda: Target("hash", j=1), "j does not apply"),
        (lambda: Target("inverse", bits=512), "digest size does not apply"),
        (lambda: Target(iv=spec.IV[:3]), "IV does not apply"),
        (lambda: distinguish(Target("hash"), Cube.of_bits(ZERO, [224])), "padding bit"),
        (lambda: target_sum(Target("hash"), Cube.of_order(ZERO, 1)), "padding bit"),
        (lambda: distinguish(Target(), Cube(ZERO, [])), "order"),
        (lambda: distinguish(Target(), [0, 1]), "must be a Cube"),
        (lambda: distinguish("hash", Cube.of_order(ZERO, 1)), "must be a Target"),
        (lambda: distinguish(Target(), Cube.of_order(ZERO, 1), scope="all"), "scope"),
        (lambda: distinguish(Target(), Cube.of_order(ZERO, 1), confirmations=0), "confirmations"),
        (lambda: distinguish(Target(variant=Variant(word_bits=4)), Cube.of_order(ZERO, 5)), "out of range"),
        (lambda: distinguish(Target(variant=Variant(word_bits=1)), Cube.of_order(ZERO, 1)), "no room"),
        (lambda: zero_sum(Cube.of_order(ZERO, 1), 8), "backward steps"),
    ],
)
def test_refusals(call, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        call()
