import io
from pathlib import Path

import pytest

from luffa import Variant, spec
from luffa.analysis import trails
from luffa.analysis.sat import Solver
from luffa.notation import parse_block

INPUTS = Path(__file__).parents[1] / "analysis" / "trail_inputs"
BIT = "00000001" + "0" * 56


@pytest.mark.parametrize(
    ("name", "status", "expected"),
    [
        ("table-3.txt", 0, {"valid": True, "active": 112, "first_bad_step": None, "code_word": True}),
        ("table-3-typo.txt", 1, {"valid": False, "first_bad_step": 4}),
        ("no-right-pair.json", 1, {"valid": True, "weight": 192, "satisfiable": False, "right_pair": None}),
    ],
)
def test_check(cli, name, status, expected):
    run = cli("trails", "check", INPUTS / name, "--json")
    assert (run.status, {key: run.json[key] for key in expected}) == (status, expected)


def test_variant_flags_reach_the_checker(cli):
    assert cli("trails", "check", INPUTS / "table-3.txt", "--rotations", "2,14,10,3").status == 1
    assert cli("trails", "check", INPUTS / "table-3.txt", "--linear").status == 1
    assert cli("trails", "check", INPUTS / "table-3-typo.txt", "--steps", 4, "--json").json["active"] == 50


def test_standard_input(cli, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO((INPUTS / "table-3.txt").read_bytes())))
    assert "112 = 16 + 22 + 8" in cli("trails", "check", "-").out


@pytest.mark.parametrize("linear", [(), ("--linear",)])
@pytest.mark.parametrize("model", ["code", "truncated", "bit"])
def test_what_a_search_saves_passes_the_check(cli, tmp_path, model, linear):
    found = cli(
        "trails", "search", "--model", model, "--steps", 3, *linear, "--json", "--out", tmp_path / "t.json"
    ).json
    assert (found["proved"], found["lower_bound"], len(found["patterns"])) == (True, found["best"], 3)
    checked = cli("trails", "check", tmp_path / "t.json", "--json").json
    assert checked["valid"]
    assert checked["weight" if model == "bit" else "active"] == found["best"]


def test_a_right_pair_is_two_inputs_of_the_permutation(cli, tmp_path):
    start = "0" * 40 + "00000001" + "0" * 16
    cli("trails", "search", "--model", "bit", "--steps", 2, "--input", start, "-j", 3, "--out", tmp_path / "t.json")
    pair = [parse_block(block) for block in cli("trails", "check", tmp_path / "t.json", "--json").json["right_pair"]]
    assert spec.add(*pair) == parse_block(start)
    outputs = (spec.permute(block, 3, Variant(steps=2)) for block in pair)
    assert spec.add(*outputs) == trails.propagate(trails.read_trail(tmp_path / "t.json").outputs[-1])


@pytest.mark.parametrize(("model", "limit"), [("truncated", 1), pytest.param("bit", 1, marks=pytest.mark.slow)])
def test_an_eight_step_search_keeps_its_bound_and_trail_at_the_time_limit(cli, tmp_path, model, limit):
    run = cli(
        "trails",
        "search",
        "--model",
        model,
        "--time-limit",
        limit,
        "--threads",
        1,
        "--json",
        "--out",
        tmp_path / "t.json",
    )
    assert (run.status, run.json["proved"], run.json["stopped"]) == (0, False, "time-limit")
    assert 0 < run.json["lower_bound"] < run.json["best"]
    assert trails.first_fault(trails.read_trail(tmp_path / "t.json")) is None


def test_ctrl_c_prints_the_result_and_exits_with_130(cli, monkeypatch):
    def interrupt(*arguments, **options):
        raise KeyboardInterrupt

    monkeypatch.setattr(Solver, "solve", interrupt)
    run = cli("trails", "search", "--model", "bit", "--steps", 4, "--input", BIT, "--json")
    assert (run.status, run.json["proved"], len(run.json["differences"])) == (130, False, 4)


def test_leon_and_list(cli):
    assert cli("trails", "search", "--steps", 3, "--method", "leon", "--iterations", 200, "--json").json["best"] == 14
    assert list(cli("trails", "list", "--steps", 2, "--max-weight", 5, "--json").json["counts"]) == ["5"]


def test_lift_measure_total_follow_and_export(cli, tmp_path):
    table, saved = INPUTS / "table-3.txt", tmp_path / "lifted.json"
    assert cli("trails", "lift", table, "--json", "--out", saved).json["best"] == 224
    assert cli("trails", "measure", saved, "--steps", 1, "--samples", 10, "--json").json["probability"] == 2**-32
    assert cli("trails", "total", "--input", BIT, "--steps", 1, "--json").json["counts"] == {"2": 1, "3": 6}
    assert cli("trails", "follow", table, "--steps", 4, "--json").json["steps"] == [0, 3]
    assert cli("trails", "export", saved).out == trails.to_tikz(trails.read_trail(saved))
    assert cli("trails", "export", table, "--plot", tmp_path / "t.svg").out == ""
    assert "<svg" in (tmp_path / "t.svg").read_text()
    assert "\np cnf " in cli("trails", "dimacs", "--steps", 1, "--max-weight", 2).out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("check", "missing.txt"), "No such file"),
        (("check", INPUTS / "table-3.txt", "--time-limit", 0), "time limit"),
        (("search", "--model", "word"), "--model"),
        (("search", "--model", "bit", "--input", "12"), "64 hex digits"),
        (("search", "--model", "bit", "--method", "leon"), "code model"),
        (("search", "--steps", 65), "steps"),
        (("measure", INPUTS / "table-3.txt"), "bit-level"),
        (("follow", INPUTS / "table-3-typo.txt"), "step 4"),
        (("total",), "fixed input"),
    ],
)
def test_bad_input(cli, arguments, cause):
    cli("trails", *arguments).assert_refused(cause)


@pytest.mark.parametrize(
    "call",
    [
        lambda: trails.search(3, "bit"),
        lambda: trails.code_word(1, 3),
        lambda: trails.branch_number(3),
        lambda: trails.total_probability(BIT, None, 3),
        lambda: trails.parse_trail("0000000000000001", 3),
        lambda: trails.weight(trails.code_word(1)),
        lambda: trails.first_fault([1, 2]),
        lambda: trails.is_code_word([1, 2]),
    ],
)
def test_an_argument_of_the_wrong_kind_is_named(call):
    with pytest.raises(TypeError, match=r"must be a Variant|this needs a"):
        call()


def test_a_right_pair_carries_its_seed():
    assert trails.check(trails.search(Variant(steps=1), "bit", start=BIT).trail, seed=5).seed == 5


def test_what_was_asked_for_and_not_done_is_said(cli, tmp_path):
    assert "only 8 of the 12 steps" in cli("trails", "check", INPUTS / "table-3.txt", "--steps", 12).err
    cli("trails", "check", INPUTS / "table-3.txt", "-j", 9).assert_refused("j must be from 0 to 4")
    ends = "--input", BIT, "--output", BIT
    assert (
        "no trail to draw"
        in cli("trails", "search", "--model", "bit", "--steps", 2, *ends, "--plot", tmp_path / "t.png").err
    )
