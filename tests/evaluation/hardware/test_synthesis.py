import shutil

import pytest

from luffa import Variant
from luffa.lab import plots

pytest.importorskip("amaranth")

from luffa.evaluation.hardware import Figures, Synthesis, design, installed_liberty, synthesise
from luffa.evaluation.hardware.liberty import read_liberty

LIBRARY = """/* 0.18 µm: cell (NAND0) { */
library ("tiny") {
  cell (BUF) { area : 3; pin (Y) { function : "A"; } }
  cell (TRISTATE) { area : 1; pin (Y) { function : "A"; three_state : "EN"; } }
  cell (NOR) { area : 1; pin (Y) { function : "(!(A+B))"; } }
  cell (BIG_NAND) { area : 8; pin (Y) { function : "!(A B)"; } }
  cell ("NAND") { area : 2.5; pin (Y) { function : "!(P Q)"; } }
  cell (DFF) { area : 2; ff (IQ, IQN) { next_state : "D"; } pin (Q) { function : "IQ"; } }
}
"""
TOY = design("retimed", 256, Variant(word_bits=1))


@pytest.fixture
def liberty(tmp_path):
    def write(text, encoding="utf-8"):
        (tmp_path / "my cells.lib").write_bytes(text.encode(encoding))
        return tmp_path / "my cells.lib"

    return write


@pytest.mark.parametrize("function", ["(!(A B))", "!(A1 & A2)", "(!A) | (!B)", "(A*B)'", "!A+!B"])
def test_finds_the_smallest_nand_however_it_is_written(liberty, function):
    library = read_liberty(liberty(LIBRARY.replace("!(P Q)", function)))
    assert (library.name, library.nand, library.areas["NAND"], library.buffer) == ("tiny", "NAND", 2.5, "BUF")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_reads_a_library_however_it_was_saved(liberty, encoding):
    assert read_liberty(liberty(LIBRARY.replace("\n", " \r\n"), encoding)) == read_liberty(liberty(LIBRARY))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "not a Liberty file"),
        (LIBRARY[:-20], "cut short"),
        (LIBRARY.replace("!(", "("), "no two-input NAND"),
        (LIBRARY.replace("area : 3;", ""), "no buffer"),
        (LIBRARY.replace("ff (", "latch ("), "no flip-flop"),
    ],
)
def test_names_what_a_library_lacks(liberty, text, cause):
    with pytest.raises(ValueError, match=cause):
        synthesise([TOY], liberty(text))


@pytest.mark.parametrize("timer", ["OpenSTA", None])
def test_tabulates_and_plots_with_and_without_a_clock(timer):
    core = Figures("pipelined", "Luffa-512", 256, 8, 9, 27, gate_equivalents=10**5, critical_path_ns=timer and 2.0)
    result = Synthesis(evidence="measured", cores=(core,), yosys="Yosys", library="tiny", timer=timer)
    (point,) = (ax := result.plot()).lines[0].get_xydata()
    assert point == pytest.approx([10**5, 256 * 8 / 9 * (500 if timer else 1)])
    assert core.one_block_mbps == (timer and pytest.approx(point[1] / 3))
    assert ("install Debian's opensta" in result.to_text()) == (timer is None)
    assert plots.render(ax, "svg").startswith(b"<?xml")


@pytest.mark.slow
def test_maps_a_toy_to_every_target():
    (core,) = synthesise([TOY], installed_liberty()).cores
    assert read_liberty(installed_liberty()).areas["NAND2X1"] == 24
    # 24 bits of state, 4 of the counter, and up to 4 phase flags.
    assert 24 + 4 < core.xilinx_flip_flops == core.ice40_flip_flops <= 24 + 4 + 4
    assert 24 < core.xilinx_luts < core.ice40_luts
    assert core.gate_equivalents > core.xilinx_flip_flops * 96 / 24
    assert 0.5 < core.critical_path_ns < 5


@pytest.mark.slow
def test_without_opensta_abc_times_the_logic_alone(tmp_path, monkeypatch):
    whole = synthesise([TOY], installed_liberty(), ["asic"])
    for program in ("yosys", "yosys-abc", "berkeley-abc"):
        if path := shutil.which(program):
            (tmp_path / program).symlink_to(path)
    monkeypatch.setenv("PATH", str(tmp_path))
    logic = synthesise([TOY], installed_liberty(), ["asic"])
    assert (whole.timer, logic.timer[:3]) == ("OpenSTA", "ABC")
    assert 0 < logic.cores[0].critical_path_ns < whole.cores[0].critical_path_ns


@pytest.mark.slow
def test_a_library_that_the_tools_reject_gives_their_error(liberty):
    with pytest.raises(ChildProcessError, match="yosys failed: ERROR"):
        synthesise([TOY], liberty(LIBRARY))
