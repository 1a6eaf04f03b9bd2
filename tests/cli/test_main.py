import pytest

from luffa import backend
from luffa.notation import format_block


def test_help_lists_the_commands(cli):
    assert {"info", "reproduce", "higher-order", "trace"} <= set(cli().out.split())


def test_info_names_the_back_end(cli, every_backend):
    assert cli("info", "--json").json["backend"] == every_backend
    assert ("slow" in cli("info").out) == (every_backend == "numpy")


def test_a_back_end_is_chosen_by_the_environment(cli, monkeypatch):
    monkeypatch.setattr(backend, "_chosen", None)
    monkeypatch.setenv("LUFFA_BACKEND", "avx3")
    cli("info").assert_refused("unknown back end 'avx3'")
    monkeypatch.setenv("LUFFA_BACKEND", "numpy")
    assert cli("info", "--json").json["backend"] == "numpy"


def test_trace_shows_the_intermediate_values(cli):
    form = cli("trace", "--hex", "616263", "--json").json
    values = {value["name"]: value["block"] for value in form["values"] if value["round"] == 1}
    assert values["X1 injection"] == "e208c448c072836ab0361d97c5f0fa8fd4bc0d49bf7d78bab6adbe7f71dfb8bc"
    assert values["Q1 step 0 AddConstant"] == "528da5e6ba90bd0fb77d576779de9586193722abc129d3f5fe1ebdc2761b2249"
    assert form["values"][-1]["block"] == form["digest"]
    assert format_block([0x528DA5E6, 0xBA90BD0F], " ") in cli("trace", "abc").out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["trails-search"], "No such command"),
        (["trace", "--steps", 65], "from 1 to 64"),
        (["trace", "--steps", "four"], "--steps"),
        (["trace", "--rotations", "a,b"], "--rotations"),
        (["trace", "--hex", "abc"], "pairs of hex digits"),
        (["trace", "-a", 100], "digest size"),
        (["trace", "x" * 5000], "4096"),
        (["higher-order", "--order", 64, "--plot", "rates.bmp"], ".svg, .pdf, .png"),
        (["higher-order", "--order", 64, "--out", "absent/rates.csv"], "no folder absent"),
        (["reproduce", "table-99"], "no claim is called 'table-99'"),
    ],
)
def test_bad_input_gets_one_line(cli, arguments, cause):
    cli(*arguments).assert_refused(cause)
