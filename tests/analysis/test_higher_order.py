import pytest

from luffa import Variant, spec
from luffa.analysis import cubes
from luffa.analysis.higher_order import success_rates
from luffa.lab.jobs import Runner
from luffa.lab.statistics import random_blocks
from luffa.notation import format_block


def reference_sum(state, order, word, j, variant):
    points = ([a ^ x * (k == word) for k, a in enumerate(state)] for x in range(2**order))
    return spec.add(*(spec.permute(point, j, variant) for point in points))


def test_counts_are_those_of_the_reference(every_backend):
    variant, states = Variant(steps=3, shuffle=False), random_blocks(5, 12).tolist()
    result = success_rates(4, trials=12, word=5, j=2, variant=variant, seed=5)
    for steps, order in [(1, 1), (2, 1), (2, 2), (3, 3), (3, 4)]:
        sums = [reference_sum(state, order, 5, 2, variant.replace(steps=steps)) for state in states]
        assert result.count(order, steps) == sum(any(x[k] == x[k + 1] for k in (0, 2, 4, 6)) for x in sums)


def test_one_step_at_order_one_is_three_quarters():
    low, high = success_rates(1, trials=5000, variant=Variant(steps=1)).interval(1, confidence=0.999)
    assert 0.7 < low < 0.75 < high < 0.8


def test_result_does_not_depend_on_shards_or_threads(monkeypatch):
    variant = Variant(steps=4, shuffle=False)
    expected = success_rates(12, trials=9, variant=variant, runner=Runner(threads=1))
    assert 0 < expected.count(10) < 9
    monkeypatch.setattr(cubes, "_SHARD_WORK", 11)
    assert success_rates(12, trials=9, variant=variant, runner=Runner(threads=3)) == expected


def test_command_prints_rates_and_draws(cli, tmp_path):
    done = cli("higher-order", "--order", 6, "--steps", 3, "--json", "--plot", tmp_path / "rates.svg")
    assert list(done.json["rates"]) == list("123456")
    assert (done.json["rates"]["1"], done.json["rates"]["6"]) == (0, 1)
    assert "order of the difference" in (tmp_path / "rates.svg").read_text()


def test_command_sums_one_state(cli):
    state = random_blocks(9, 1)[0].tolist()
    done = cli("higher-order", "--order", 3, "--state", format_block(state), "--word", 6, "-j", 3, "--v1", "--json")
    assert done.json["sum"] == format_block(reference_sum(state, 3, 6, 3, Variant(version=1)))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--order", 65], "from 0 to 64"),
        (["--order", 0], "order must be at least 1"),
        (["--order", 2, "--steps", 0], "steps must be"),
        (["--order", 2, "--trials", 0], "trials"),
        (["--order", 2, "--state", "12"], "64 hex digits"),
        (["--order", 2, "--word", 8], "word must be"),
        (["--order", 2, "--threads", 0], "threads"),
        (["--order", 2, "--rotations", "1,2,3"], "4 entries"),
        ([], "--order"),
    ],
)
def test_command_refuses_bad_input(cli, arguments, cause):
    cli("higher-order", *arguments).assert_refused(cause)
