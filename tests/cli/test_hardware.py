import importlib.util
import subprocess
import sys

import pytest

from luffa import spec

needs_extra = pytest.mark.skipif(importlib.util.find_spec("amaranth") is None, reason="needs the extra hardware")


@pytest.fixture
def message(tmp_path):
    (tmp_path / "message").write_bytes(b"a" * 40)
    return tmp_path / "message"


@needs_extra
def test_simulate_gives_the_digest_and_the_cycles(cli, message, tmp_path):
    run = cli("hardware", "simulate", message, "--core", "iterative", "-a", 512, "--json", "--vcd", tmp_path / "a.vcd")
    assert (run.status, run.json["digest"], run.json["cycles"]) == (0, spec.digest(b"a" * 40, 512).hex(), 4 * 8)
    assert (tmp_path / "a.vcd").stat().st_size


@needs_extra
def test_simulate_exits_1_if_the_reference_disagrees(cli, message, monkeypatch):
    monkeypatch.setattr(spec, "digest", lambda *_, **__: bytes(32))
    assert cli("hardware", "simulate", message, "--core", "compact").status == 1


@needs_extra
def test_simulate_exits_1_if_the_core_hangs(cli, message, monkeypatch):
    from luffa.evaluation.hardware import simulation

    def hang(traffic, waves):
        raise simulation.ProtocolError("the core hung")

    monkeypatch.setitem(simulation._SIMULATORS, "amaranth", hang)
    run = cli("hardware", "simulate", message)
    assert (run.status, run.err) == (1, "luffa: the core hung\n")


@needs_extra
def test_bad_input_gets_one_line(cli, message, tmp_path, monkeypatch):
    cli("hardware", "simulate", message, "--vcd", tmp_path / "absent" / "run.vcd").assert_refused("no folder")
    cli("hardware", "simulate", tmp_path / "absent").assert_refused("No such file")
    cli("hardware", "verilog", "--core", "fast").assert_refused("choose from iterative")
    cli("hardware", "synth", "-a", 100).assert_refused("digest size")
    cli("hardware", "synth", "--liberty", message).assert_refused("not a Liberty file")
    cli("hardware", "synth", "--target", "asic").assert_refused("needs a Liberty file")
    cli("hardware", "synth", "--target", "ecp5").assert_refused("no target is called")
    cli("hardware", "synth", "--plot", "area.gif").assert_refused("area.gif")
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("LUFFA_YOSYS", "yosys")
    cli("hardware", "simulate", message, "--simulator", "iverilog").assert_refused("apt install iverilog")
    cli("hardware", "synth").assert_refused("apt install yosys")


@pytest.mark.slow
def test_verilog_writes_a_core_that_passes_its_bench(cli, tmp_path):
    files = cli(
        "hardware", "verilog", "--core", "two-stage", "-a", 384, "--word-bits", 3, "-o", tmp_path, "--json"
    ).json
    assert files["module"] == "luffa384_two_stage"
    subprocess.run(["iverilog", "-o", tmp_path / "bench", files["verilog"], files["test_bench"]], check=True)
    assert subprocess.check_output(["vvp", "-n", tmp_path / "bench"]).startswith(b"PASS")


@pytest.mark.slow
def test_synth_gives_a_row_for_each_size_and_a_plot(cli, tmp_path):
    options = "--word-bits", 1, "--target", "ice40", "--json", "--plot", tmp_path / "area.png"
    small, large = cli("hardware", "synth", "--core", "compact", "-a", 256, "-a", 512, *options).json["cores"]
    assert (small["round_cycles"], large["round_cycles"]) == (26, 42)
    assert large["ice40_flip_flops"] >= small["ice40_flip_flops"] + 2 * 8
    assert (tmp_path / "area.png").read_bytes()[1:4] == b"PNG"


def test_without_the_extra_a_command_names_it_and_the_claims_do_their_arithmetic():
    script = """
import sys
sys.modules["amaranth"] = None
from luffa.cli import main
print(main(["hardware", "verilog"]), main(["reproduce", "table-19", "--full"]))
"""
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert run.stderr.startswith('luffa: this needs amaranth: run pip install ".[hardware]"')
    assert "arithmetic only; 2 throughputs misprinted" in run.stdout
    assert run.stdout.endswith("2 0\n")
