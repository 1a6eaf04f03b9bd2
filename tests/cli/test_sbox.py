import io
import sys
from pathlib import Path

import pytest

from luffa.variant import SBOXES

SAMPLES = Path(__file__).parents[1] / "analysis" / "sboxes"


def test_json_has_the_fixed_keys(cli):
    found = cli("sbox", "--json").json
    assert (found["format"], found["sbox"], found["lat_scale"]) == (1, list(SBOXES[2]), "matches-half")
    assert (found["ddt"][0][0], found["ddt"][1][1]) == (16, 4)
    assert [found["lat"][a][b] for a, b in ((0, 0), (1, 1), (1, 2), (2, 1))] == [8, -4, 0, -2]
    assert cli("sbox", "--v1", "--json").json["sbox"] == list(SBOXES[1])


def test_notes_go_to_standard_error(cli):
    finished = cli("sbox", *SBOXES[2], "--json")
    assert finished.json["sbox"] == list(SBOXES[2])
    assert finished.err.startswith("note: read as decimal")


def test_standard_input(cli, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO("1, 2, 3, 0\r\n".encode("utf-16"))))
    assert cli("sbox", "--file", "-", "--inverse", "--json").json["sbox"] == [3, 0, 1, 2]


def test_three_to_two(cli):
    table = cli("sbox", "--file", SAMPLES / "three-to-two.txt", "--json").json["ddt"]
    assert (len(table), table[6]) == (8, [0, 0, 2, 6])
    assert "3/4, weight 0.415" in cli("sbox", "--file", SAMPLES / "three-to-two.txt").out


def test_not_a_permutation(cli):
    arguments = ("sbox", "--file", SAMPLES / "not-a-permutation.txt")
    found = cli(*arguments, "--json").json
    assert (found["linear_branch_number"], found["ddt"][1], found["boomerang_uniformity"]) == (1, [2, 0, 2, 0], None)
    cli(*arguments, "--inverse").assert_refused("the inverse needs a permutation")
    cli(*arguments, "--table", "bct").assert_refused("(BCT) needs a permutation")


def test_one_table_saved_and_drawn(cli, tmp_path):
    options = ("--table", "lat", "--scale", "correlation", "--out", tmp_path / "t.csv", "--plot", tmp_path / "t.svg")
    assert cli("sbox", *options).out.startswith("Linear approximation table (correlation)")
    assert (tmp_path / "t.csv").read_text().splitlines()[2].startswith("0x1,0.0,-0.5,")
    assert "<svg" in (tmp_path / "t.svg").read_text()


def test_cell(cli):
    assert cli("sbox", "--cell", "1,f", "--json").json["inputs"] == [4, 5]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("--file", SAMPLES / "fifteen-entries.txt"), "15 is not a power of two"),
        (("--file", "absent.txt"), "absent.txt"),
        ((SAMPLES / "c-array.txt",), "--file"),
        (("0123", "--v1"), "only one"),
        (("",), "found no S-box"),
        (("0 1 2 f", "--base", 10), "'f' is not a whole number of at least 0 in base 10"),
        (("0 1", "--base", 3), "base must be"),
        (("0 1", "--output-bits", 13), "from 1 to 12"),
        (("--scale", "walsh"), "--table lat"),
        (("--cell", "1"), "--cell takes"),
        (("--cell", "10,1"), "input difference"),
        (("--cell", "1,1", "--table", "act"), "count inputs"),
    ],
)
def test_bad_input(cli, arguments, cause):
    cli("sbox", *arguments).assert_refused(cause)
