import pytest

from luffa.cli._cube_options import parse_bits

BIT_0 = "00000001" + "0" * 56


def test_degree_runs_bounds_by_default(cli, tmp_path):
    result = cli("degree", "--v1", "--steps", 3, "--max-order", 9, "--json", "--plot", tmp_path / "plot.svg").json
    assert [(d["estimate"], d["upper"], d["lower"]) for d in result["permutation"]] == [
        (3, 3, 3),
        (8, 8, 8),
        (20, 20, 9),
    ]
    assert "<svg" in (tmp_path / "plot.svg").read_text()


def test_division(cli):
    result = cli("degree", "division", "--v1", "--output", "0,32", "--output", "15", "--json").json
    assert result["verdicts"] == ["balanced", "no proof"]
    assert "balanced output bits  0-255" in cli("degree", "division", "--steps", 2, "--order", 4).out


def test_the_three_ways_to_give_a_cube_agree(cli):
    forms = [("--order", 1), ("--cube", "0"), ("--direction", BIT_0)]
    first, *others = (cli("distinguish", "--target", "hash", "--v1", *form, "--json").json for form in forms)
    assert others == [first, first]
    assert (first["distinguishes"], first["control"], len(first["masks"][0])) == (True, 0, 64)


@pytest.mark.parametrize(
    ("arguments", "key", "value"),
    [
        (["--steps", 3], "scope", "bits"),
        (["search"], "order", 1),
        (["zero-sum"], "complete", True),
        (["avalanche", "--steps", 1, "--samples", 8], "complete", None),
        (["bias", "--samples", 999], "difference", BIT_0),
        (
            ["bias", "--linear", "--difference", BIT_0, "--output", "317", "--target", "round", "--samples", 99],
            "hits",
            99,
        ),
    ],
)
def test_experiments(cli, arguments, key, value):
    assert cli("distinguish", *arguments, "--json").json[key] == value
    assert cli("distinguish", *arguments).out.endswith("seed 0)\n")


@pytest.mark.parametrize("text", ["0-2,7", "[0, 1, 2, 7]", " 0 - 2 7\r\n", "0..2,7,", "0–2+7"])
def test_lists_of_bits_however_typed(text):
    assert parse_bits(text) == [0, 1, 2, 7]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--cube", "1,1"], "repeated"),
        (["--cube", "256"], "from 0 to 255"),
        (["--cube", "0-999999999"], "out of range"),
        (["--cube", "0-64"], "64 dimensions"),
        (["--cube", "5-3"], "end of the range"),
        (["--cube", "low"], "numbers and ranges"),
        (["--order", 65], "order"),
        (["--order", 2, "--cube", "1"], "only one of"),
        (["--cube", "1", "--word", 2], "--word goes with"),
        (["--direction", BIT_0, "--direction", "2".zfill(64), "--direction", BIT_0[:-1] + "2"], "dependent"),
        (["--target", "hash", "--cube", "224"], "padding"),
        (["--target", "cipher"], "--target"),
        (["zero-sum", "--backward", 99], "backward steps"),
        (["zero-sum", "--backward", -99], "backward steps"),
        (["bias", "--difference", "256"], "below 256"),
        (["bias", "--output", "00000001"], "64 hex digits"),
    ],
)
def test_refusals(cli, arguments, cause):
    cli("distinguish", *arguments).assert_refused(cause)


def test_the_claims(cli):
    claims = cli("reproduce", "table-5", "table-6", "degree-v1", "--json").json["claims"]
    computed = {claim["id"]: claim["computed"] for claim in claims}
    assert {claim["status"] for claim in claims} == {"improved"}
    assert computed["table-6"]["upper_bounds"] == [2, 5, 13, 34, 89, 196, 235]
    assert computed["degree-v1"]["hash_distinguisher_orders"] == {"3": 6, "4": 14}
