import itertools

import pytest

import luffa
from luffa import Variant, backend, reproduce, spec
from luffa.evaluation import _yardstick, benchmark, timing
from luffa.reproduce.claim import published

needs_c = pytest.mark.skipif(backend.current() == "numpy", reason="needs the C build")


def test_race_takes_turns_and_keeps_the_best(monkeypatch):
    now, order = [0.0], []
    monkeypatch.setattr(timing.time, "perf_counter", lambda: now[0])

    def contender(name, durations):
        durations = itertools.cycle(durations)

        def call():
            order.append(name)
            now[0] += next(durations)

        return call

    times = timing.race({"a": contender("a", [5, 4, 9, 2]), "b": contender("b", [3])}, seconds=1)
    assert times == {"a": 2, "b": 3}
    assert order[-6:] == ["a", "b"] * 3


def test_the_yardstick_computes_the_same_sum():
    if not (scalar := _yardstick.compiled()):
        pytest.skip("needs a C compiler")
    outputs = [spec.permute([1 ^ i, *range(2, 9)], 0, Variant(steps=5)) for i in range(16)]
    assert scalar(range(1, 9), 4) == spec.add(*outputs)


@needs_c
def test_every_section_has_ratios_from_its_own_times(cli, tmp_path):
    sections = [section for section in benchmark.SECTIONS if section != "start"]
    report = cli("bench", *sections, "--seconds", 0.001, "--size", 2048, "--json", "--plot", tmp_path / "p.svg").json
    timings = report["timings"]
    assert {row["section"] for row in timings} == set(sections)
    rates = {row["implementation"]: row["amount"] / row["seconds"] for row in timings}
    for row in timings:
        if row["baseline"] in rates:
            assert row["ratio"] == pytest.approx(row["amount"] / row["seconds"] / rates[row["baseline"]])
    assert {"portable plain", "portable perfect-shuffle", "hashlib.sha3_256", "2 threads"} <= set(rates)
    assert "Luffa-512, 64-byte messages" in (tmp_path / "p.svg").read_text()


@needs_c
def test_each_entry_computes_what_it_names():
    message = benchmark._message(2048)
    for entry in [*benchmark._one_message(2048), *benchmark._layouts(2048)]:
        assert entry.call() == luffa.digest(message, int(entry.function[-3:]))
    for entry in benchmark._batches(2048):
        assert entry.call()[0].tobytes() == luffa.digest(message[:64], int(entry.function[-3:]))
    assert next(benchmark._start_up(2048)).call().stdout.decode() == f"{spec.digest(b'').hex()}  -\n"


@needs_c
@pytest.mark.parametrize(
    ("arguments", "cause"),
    [("all", "unknown section"), ("--size 1025", "multiple"), ("calls --seconds nan", "positive")],
)
def test_bad_input(cli, arguments, cause):
    cli("bench", *arguments.split()).assert_refused(cause)


@pytest.mark.parametrize("number", [12, 16])
def test_the_quoted_throughputs_follow_from_the_quoted_cycles(number):
    for row in published(f"table-{number}")["rows"]:
        assert [2400 * 8 / cycles for cycles in row[1::2]] == pytest.approx(row[2::2], rel=0.003)


@needs_c
def test_claims_quote_the_paper_beside_this_machine():
    report = reproduce.run(["perfect-shuffle", *(f"table-{number}" for number in range(9, 18))])
    assert report["perfect-shuffle"].status in ("reproduced", "differs")
    assert {report[f"table-{number}"].status for number in range(9, 18)} == {"quoted"}
    assert report["table-16"].summary.startswith("Luffa-256: 13.3 cycles/byte there")
    assert list(report["table-17"].computed) == [f"{backend.current()} cycles/message"]


def test_claims_without_a_c_back_end():
    with backend.use("numpy"):
        report = reproduce.run(["perfect-shuffle", "table-9"])
    assert (report["perfect-shuffle"].status, report["table-9"].status) == ("not-run", "quoted")
    assert report["table-9"].computed is None
