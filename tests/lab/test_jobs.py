import json
import operator
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from luffa import Variant, backend
from luffa.analysis.cubes import Cube, cube_sum
from luffa.lab import jobs
from luffa.lab.jobs import Runner
from luffa.notation import format_block

LUFFA = Path(sys.executable).with_name("luffa")
STATE = "0123456789abcdef" * 4
needs_speed = pytest.mark.skipif(backend.current() == "numpy", reason="needs a cube of many shards")


def listing(runner, work=lambda shard: [shard], count=20):
    with runner.start("listing", count=count) as job:
        return job.try_fold("stage", work, count, operator.add, [])


def interrupt_at_7(shard):
    if shard == 7:
        raise KeyboardInterrupt
    return [shard]


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def shards_done(checkpoint):
    stages = json.loads(checkpoint.read_text())["stages"] if checkpoint.exists() else {}
    return sum(stage["done"] for stage in stages.values())


def start_sum(order, *options):
    command = [LUFFA, "higher-order", "--steps", 5, "--order", order, "--state", STATE, "--json", *options]
    return subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def test_shards_merge_in_order_whatever_order_they_finish_in():
    outcome = listing(Runner(threads=4), lambda shard: time.sleep(-shard % 4 / 500) or [shard])
    assert (outcome.value, outcome.stopped) == (list(range(20)), None)


def test_tasks_of_several_shards_cover_each_shard_once(monkeypatch):
    sizes, run_task = [], jobs._run_task
    monkeypatch.setattr(jobs, "_run_task", lambda work, shards: sizes.append(len(shards)) or run_task(work, shards))
    with Runner(threads=2).start("listing") as job:
        job._task_seconds = 1e3  # as on Dask
        assert job.fold("stage", lambda shard: [shard], 333, operator.add, []) == list(range(333))
    assert (max(sizes), sum(sizes)) == (16, 333)


def test_an_interrupted_job_keeps_its_value_and_resumes_without_repeating_work(tmp_path):
    runner, ran = Runner(checkpoint=tmp_path / "job"), []
    first = listing(runner, interrupt_at_7)
    assert (first.value, first.stopped) == (list(range(7)), "interrupt")
    assert listing(runner, lambda shard: ran.append(shard) or [shard]).value == list(range(20))
    assert sorted(ran) == list(range(7, 20))


def test_a_time_limit_stops_long_shards_and_later_stages():
    with Runner(time_limit=0.05).start("endless") as job:
        outcome = job.try_fold("first", lambda shard: wait_until(lambda: job.stop[0]) or 1, 2**60, operator.add, 0)
        assert (outcome.value, outcome.stopped) == (0, "time-limit")
        with pytest.raises(TimeoutError, match="0 of 3 shards"):
            job.fold("second", int, 3, operator.add, 0)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda text: text[:-9], "damaged"),
        (lambda text: "", "damaged"),
        (lambda text: "[1]", "damaged"),
        (lambda text: text.replace('"done": 20', '"done": 19'), "damaged"),
        (lambda text: text.replace('"format": 1', '"format": 2'), "format 2"),
        (lambda text: text, "another job .it differs in count"),
    ],
)
def test_a_foreign_or_damaged_checkpoint_is_refused_and_left_alone(tmp_path, spoil, cause):
    path = tmp_path / "job"
    listing(Runner(checkpoint=path))
    path.write_text(before := spoil(path.read_text()))
    with pytest.raises(ValueError, match=cause):
        listing(Runner(checkpoint=path), count=21)
    assert path.read_text() == before


def test_an_unwritable_checkpoint_fails_before_the_work(tmp_path):
    with pytest.raises(FileNotFoundError, match="absent/job"):
        listing(Runner(checkpoint=tmp_path / "absent" / "job"), lambda shard: pytest.fail("ran"))


@needs_speed
def test_ctrl_c_ends_a_huge_sum_with_status_130(tmp_path):
    with start_sum(64, "--checkpoint", tmp_path / "job") as process:
        wait_until(lambda: shards_done(tmp_path / "job"))
        process.send_signal(signal.SIGINT)
        out, err = process.communicate(timeout=60)
    assert (process.returncode, out) == (130, "")
    assert "Traceback" not in err


@pytest.mark.slow
@needs_speed
def test_a_killed_order_32_sum_resumes_to_the_same_value(tmp_path):
    checkpoint = tmp_path / "job"
    with start_sum(32, "--checkpoint", checkpoint, "--threads", 1) as process:
        wait_until(lambda: shards_done(checkpoint))
        process.kill()
    assert 0 < shards_done(checkpoint) < 64
    with start_sum(32, "--checkpoint", checkpoint) as process:
        resumed = json.loads(process.communicate()[0])["sum"]
    assert resumed == format_block(cube_sum(Cube.of_order(STATE, 32), variant=Variant(steps=5)))


@pytest.mark.slow
@needs_speed
def test_dask_gives_the_threads_value_though_a_worker_is_killed(tmp_path):
    import distributed

    cube, variant, checkpoint = Cube.of_order(STATE, 32), Variant(steps=5), tmp_path / "job"
    with distributed.LocalCluster(
        n_workers=0, host="127.0.0.1", dashboard_address=None, local_directory=str(tmp_path)
    ) as cluster:
        command = [LUFFA.with_name("dask"), "worker", cluster.scheduler_address, "--host", "127.0.0.1", "--nthreads=1"]
        workers = [subprocess.Popen([*command, "--no-nanny", "--no-dashboard"], cwd=tmp_path) for _ in range(2)]
        try:
            with distributed.Client(cluster) as client:
                client.wait_for_workers(2, timeout=120)
                small = Cube.of_order(STATE, 27)
                assert cube_sum(small, 0, variant, Runner(scheduler=client)) == cube_sum(small, 0, variant)
            with start_sum(32, "--checkpoint", checkpoint, "--scheduler", cluster.scheduler_address) as process:
                wait_until(lambda: shards_done(checkpoint))
                workers[0].kill()
                assert shards_done(checkpoint) < 64
                on_dask = json.loads(process.communicate(timeout=300)[0])["sum"]
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()
    assert on_dask == format_block(cube_sum(cube, 0, variant))


def test_finished_shards_are_saved_while_a_slow_one_runs(tmp_path):
    checkpoint = tmp_path / "job"

    def work(shard):
        if shard == 3:
            wait_until(lambda: shards_done(checkpoint) == 3)
        return [shard]

    assert listing(Runner(checkpoint=checkpoint), work, 4).value == [0, 1, 2, 3]


def test_no_stage_runs_after_one_has_failed():
    with Runner().start("failing") as job:
        with pytest.raises(ZeroDivisionError):
            job.fold("first", lambda shard: 1 // shard, 3, operator.add, 0)
        with pytest.raises(RuntimeError, match="earlier stage"):
            job.fold("second", lambda shard: 0 if job.stop[0] else 1, 3, operator.add, 0)


@pytest.mark.slow
@needs_speed
def test_a_lost_scheduler_is_named_as_the_cause(tmp_path):
    import distributed

    checkpoint, local = tmp_path / "job", {"host": "127.0.0.1", "local_directory": str(tmp_path)}
    with distributed.LocalCluster(
        n_workers=0, processes=False, protocol="tcp://", dashboard_address=None, threads_per_worker=1, **local
    ) as cluster:
        process = start_sum(40, "--checkpoint", checkpoint, "--scheduler", cluster.scheduler_address)
        try:
            assert "no workers yet" in process.stderr.readline()
            cluster.scale(1)
            wait_until(lambda: shards_done(checkpoint))
            cluster.sync(cluster.scheduler.close)
            out, err = process.communicate(timeout=120)
        finally:
            process.kill()
    assert (process.returncode, out) == (2, "")
    assert err.endswith("luffa: the Dask scheduler went away, or cancelled the job\n")
    assert "jobs.py" not in err  # Dask logs its own failure to reconnect
