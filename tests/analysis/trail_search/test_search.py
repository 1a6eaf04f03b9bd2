"""The searches at full word size: their figures, their cross-checks and their endings."""

import json
import signal
import threading
import time

import numpy as np
import pytest

from luffa import Variant, spec
from luffa.analysis import trails
from luffa.analysis.trail_search import _bridge, _plan, _stages, ladder_bound, leon, list_trails, minima, search
from luffa.analysis.trail_search._code import Code
from luffa.lab.jobs import Runner


@pytest.mark.parametrize("linear", [False, True])
def test_four_truncated_steps_with_witnesses(linear):
    result = search(Variant(steps=4), "truncated", linear=linear)
    assert (result.lower_bound, result.best, result.proved, result.evidence) == (33, 33, True, "proved")
    assert [trails.activity(block) for block in result.witnesses] == list(result.patterns[:-1])
    mixed = [trails.propagate(block, linear=linear) for block in result.witnesses]
    assert [trails.activity(block) for block in mixed] == list(result.patterns[1:])


@pytest.mark.slow
def test_the_code_minima():
    found = minima(Variant(), "code")
    assert [(r.best, r.proved) for r in found.values()] == [(n, True) for n in (5, 14, 33, 50, 72, 88, 112)]


@pytest.mark.slow
def test_five_truncated_steps():
    result = search(Variant(steps=5), "truncated", prove=51)
    assert (result.best, result.proved) == (50, True)


@pytest.mark.slow
def test_the_second_method_gives_33_too():
    assert ladder_bound(Variant(steps=4), max_weight=33) == 33


@pytest.mark.parametrize("linear", [False, True])
@pytest.mark.parametrize("rotations", [(14, 14, 28, 1), (28, 16, 14, 1), (6, 20, 26, 3)])
def test_the_two_methods_agree_on_other_rotations(rotations, linear):
    variant = Variant(steps=4, rotations=rotations)
    minimum = search(variant, "truncated", linear=linear).best
    assert ladder_bound(variant, max_weight=minimum, linear=linear) == minimum
    assert ladder_bound(variant, max_weight=minimum - 2, linear=linear) == minimum - 1


@pytest.mark.parametrize(
    ("rotations", "word_bits"),
    [((6, 30, 0, 1), 32), ((2, 6, 4, 1), 12), ((2, 4, 8, 3), 10), ((1, 3, 4, 2), 8)],
)
def test_bridging_agrees_with_plain_extension(monkeypatch, rotations, word_bits):
    variant = Variant(rotations=rotations, word_bits=word_bits)
    code, bounds = Code.of(variant, False), list(range(9))
    monkeypatch.setattr(_bridge, "STEPS", 0)
    minimum = search(variant, "truncated").best
    monkeypatch.undo()
    with Runner().start("bridging") as job:
        stages = _stages.Stages(job, code, 10**9, 1)
        assert len(_bridge.lightest(stages, minimum - 1, bounds)) == 0
        assert sum(map(int.bit_count, _bridge.lightest(stages, minimum + 1, bounds)[0].tolist())) == minimum


def test_the_second_method_refuses_to_exhaust_memory(monkeypatch):
    monkeypatch.setattr("luffa.analysis.trail_search._ladder._MAX_COLUMNS", 10)
    with pytest.raises(ValueError, match="too much memory"):
        ladder_bound(Variant(steps=4), max_weight=20)


def test_odd_rotations_at_full_size():
    variant = Variant(steps=2, rotations=(3, 7, 12, 1))
    assert search(variant, "truncated").best == trails.branch_number(variant)


def test_masks_follow_the_mirror_image_of_differences():
    """Why every minimum and bound for differential trails holds for linear ones."""
    for variant in (Variant(), Variant(rotations=(3, 7, 12, 5))):

        def mirror(pattern, n):
            first, second = divmod(int(f"{pattern:064b}"[::-1], 2), 2**32)
            return spec.rol(first, n) << 32 | spec.rol(second, n)

        differences, masks = Code.of(variant, False), Code.of(variant, True)
        for box in range(64):
            start, image = differences.word(1 << box, 2)
            turned = [masks.word(mirror(start, 0), 2)[1] == mirror(image, n) for n in range(32)]
            assert turned == [masks.word(mirror(1, 0), 2)[1] == mirror(differences.word(1, 2)[1], n) for n in range(32)]
            assert any(turned)


@pytest.mark.parametrize(("sums", "possible"), [(25, True), (26, False)])
def test_past_30_positions_the_witness_decides(sums, possible):
    """Five inputs and all 26 of their sums cannot all be nonzero crumbs, though the code words inside cover them."""
    from luffa._native import trails as kernel

    masks = [mask for mask in range(32) if mask.bit_count() > 1][:sums]
    columns = np.zeros((2, 64), np.uint64)
    columns[0, :5] = [sum((mask >> i & 1) << k for k, mask in enumerate(masks)) for i in range(5)]
    starts = np.zeros((_plan.WEIGHTS, _plan.WEIGHTS), np.uint64)
    starts[5, sums] = 1
    code, need = (columns.tobytes(), 32, 0b11111, 0), bytes(2 * 2 * 65 * 32)
    found = kernel.run("portable", code, True, False, 2, 31, need, starts.tobytes(), b"", (), 0, 1, 2**20, bytearray(1))
    assert np.frombuffer(found, np.uint64).tolist() == ([0b11111, 2**sums - 1] if possible else [])


def test_results_do_not_depend_on_threads_or_shards(monkeypatch):
    variant = Variant(steps=3)
    expected = list_trails(variant, "truncated", max_weight=20, runner=Runner(threads=1))
    monkeypatch.setattr(_plan, "shard_count", lambda *_: 7)
    assert list_trails(variant, "truncated", max_weight=20, runner=Runner(threads=3)) == expected
    assert min(expected.counts) == 14


def test_leon_is_seeded_and_proves_nothing():
    variant = Variant(steps=5)
    result = leon(variant, iterations=60, seed=1, runner=Runner(threads=1))
    assert result == leon(variant, iterations=60, seed=1, runner=Runner(threads=2))
    assert (result.best, result.proved, result.evidence, result.seed) == (50, False, "found", 1)


@pytest.mark.slow
def test_leon_finds_the_designers_weight():
    assert leon().best == 112


def test_a_time_limit_keeps_the_bound_and_the_trail():
    result = search(model="truncated", runner=Runner(time_limit=0.5))
    assert (result.proved, result.stopped, result.evidence) == (False, "time-limit", "found")
    assert 8 <= result.lower_bound < result.best == result.trail.active
    assert trails.first_fault(result.trail) is None


def test_ctrl_c_keeps_the_bound_and_the_trail(monkeypatch):
    run_shard = _stages._run_shard

    def interrupt_at_eight_steps(task, memory, stop, shard):
        if task.tails and shard == 0:
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
            deadline = time.monotonic() + 60
            while not stop[0]:
                assert time.monotonic() < deadline, "the interrupt never stopped the job"
                time.sleep(0.01)
        return run_shard(task, memory, stop, shard)

    monkeypatch.setattr(_stages, "_run_shard", interrupt_at_eight_steps)
    result = search(model="truncated")
    assert (result.lower_bound, result.best, result.proved, result.stopped) == (66, 112, False, "interrupt")


def test_a_search_resumes_from_its_checkpoint(monkeypatch, tmp_path):
    variant, runner = Variant(steps=4), Runner(threads=1, checkpoint=tmp_path / "saved.json")
    monkeypatch.setattr(_plan, "shard_count", lambda *_: 4)
    run_shard, ran, failing = _stages._run_shard, [], [(33, 2)]

    def watched(task, memory, stop, shard):
        if task.truncated and (task.budget, shard) in failing:
            raise MemoryError
        ran.append((task.budget, shard))
        return run_shard(task, memory, stop, shard)

    monkeypatch.setattr(_stages, "_run_shard", watched)
    first = search(variant, "truncated", runner=runner)
    assert (first.lower_bound, first.stopped) == (32, "memory-limit")
    failing.clear(), ran.clear()
    resumed = search(variant, "truncated", runner=runner)
    assert (resumed.best, resumed.proved, resumed.stopped) == (33, True, None)
    assert ran == [(33, 2), (33, 3)]
    with pytest.raises(ValueError, match="another job"):
        search(variant, "truncated", linear=True, runner=runner)


@pytest.mark.parametrize("limit", [{"memory_limit": 1e-3}, {"runner": Runner(time_limit=0.2)}])
def test_a_list_that_was_cut_short_says_so(limit):
    listed = list_trails(Variant(steps=2), "truncated", max_weight=22, **limit)
    assert (listed.complete, listed.evidence) == (False, "found")
    assert f"Incomplete: {'memory' if 'memory_limit' in limit else 'time'}-limit" in str(listed)


def test_json_has_patterns_in_hex():
    result = search(Variant(steps=2), "code")
    stored = json.loads(result.to_json())
    assert [int(pattern, 16) for pattern in stored["patterns"]] == list(result.patterns)
    assert {len(text) for text in stored["patterns"]} == {16}
    assert json.loads(list_trails(Variant(steps=2), "truncated", max_weight=5).to_json())["counts"] == {"5": 2}


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: search(4), "variant must be a Variant"),
        (lambda: search(model="bits"), "model must be code or truncated"),
        (lambda: search(prove=0), "prove must be at least 1"),
        (lambda: search(linear="no"), "linear must be True or False"),
        (lambda: search(memory_limit=float("nan")), "memory limit must be a positive number"),
        (lambda: list_trails(Variant(steps=1), max_weight=3), "steps to list must be at least 2"),
        (lambda: list_trails(max_weight=-1), "max_weight must be at least 0"),
        (lambda: leon(iterations=0), "iterations must be at least 1"),
        (lambda: ladder_bound(max_weight=20), "needs 4 steps"),
        (lambda: ladder_bound(Variant(steps=4, rotations=(1, 2, 4, 1)), max_weight=20), "even rotations"),
    ],
)
def test_bad_input_is_named(call, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        call()
