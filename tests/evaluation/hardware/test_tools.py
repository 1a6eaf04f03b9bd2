"""The interface, the simulators and the test bench, on a checksum that has nothing to do with Luffa."""

import subprocess
from dataclasses import replace
from functools import partial, reduce
from operator import xor

import numpy as np
import pytest

pytest.importorskip("amaranth")

from amaranth import Mux, Signal

from luffa.evaluation.hardware import Design, Timing, bench_verilog, core_verilog, simulate, timing
from luffa.evaluation.hardware.sequencer import Sequencer
from luffa.evaluation.hardware.simulation import ProtocolError

SIMULATORS = ["amaranth", pytest.param("iverilog", marks=pytest.mark.slow)]
MESSAGES = [b"", b"abc", b"luffa", b"x"]


def circuit(m, core, fault=None):
    """The XOR of all blocks, in two cycles for each."""
    total, busy = Signal(16, reset_less=fault == "no reset"), Signal()
    control = Sequencer(m, core, ~busy, "never")
    with m.If(control.advance):
        m.d.sync += busy.eq(1 if fault == "hangs" else ~busy)
        with m.If(core.out_valid):
            m.d.sync += total.eq(0)
        with m.If(core.in_valid & core.in_ready):
            m.d.sync += total.eq(Mux(core.out_valid, 0, total) ^ core.in_block)
    with m.Elif(core.out_valid & core.out_ready):
        m.d.sync += total.eq(0)
    m.d.comb += core.out_data.eq(Mux(core.out_ready, total, 0) if fault == "unstable" else total)


def pad(message):
    padded = message + b"\x80" + bytes(~len(message) % 2)
    return [padded[i : i + 2] for i in range(0, len(padded), 2)]


def checksum(fault=None):
    return Design(
        name="toy",
        algorithm="Sum-16",
        circuit=partial(circuit, fault=fault),
        pad=pad,
        reference=lambda message: reduce(xor, map(int.from_bytes, pad(message))).to_bytes(2),
        block_bits=16,
        output_bits=16,
        digest_bits=16,
        round_cycles=2,
    )


@pytest.mark.parametrize("simulator", SIMULATORS)
def test_counts_blocks_and_cycles_and_writes_waves(simulator, tmp_path):
    run = simulate(checksum(), [b"abc"], vcd=tmp_path / "run.vcd", simulator=simulator)
    assert (run.digest.hex(), run.blocks, run.cycles, run.matches) == ("02e2", 2, 4, True)
    assert "in_block" in (tmp_path / "run.vcd").read_text()


@pytest.mark.parametrize("simulator", SIMULATORS)
def test_back_pressure_costs_cycles_and_changes_nothing_else(simulator):
    calm = simulate(checksum(), MESSAGES, simulator=simulator)
    pressed = simulate(checksum(), MESSAGES, stall=0.8, reset_after=np.int64(7), simulator=simulator)
    assert pressed.matches
    assert pressed.digests == calm.digests
    assert pressed.cycles > calm.cycles


@pytest.mark.parametrize("simulator", SIMULATORS)
def test_sees_state_that_outlives_a_reset(simulator):
    assert simulate(checksum("no reset"), MESSAGES, simulator=simulator).matches
    assert not simulate(checksum("no reset"), MESSAGES, reset_after=7, simulator=simulator).matches


@pytest.mark.parametrize("simulator", SIMULATORS)
@pytest.mark.parametrize(("fault", "cause"), [("hangs", "hung"), ("unstable", "before it was taken")])
def test_names_a_broken_handshake(simulator, fault, cause):
    with pytest.raises(ProtocolError, match=cause):
        simulate(checksum(fault), MESSAGES, stall=0.7, simulator=simulator)


def test_timing_is_measured_and_not_copied_from_the_design():
    assert timing(replace(checksum(), round_cycles=50)) == Timing(2, 2)


@pytest.mark.slow
@pytest.mark.parametrize("fault", [None, "no reset", "hangs", "unstable"])
def test_the_exported_bench_passes_only_a_sound_core(fault, tmp_path):
    (tmp_path / "all.v").write_text(bench_verilog(checksum()) + core_verilog(checksum(fault)))
    subprocess.run(["iverilog", "-g2005", "all.v"], cwd=tmp_path, check=True)
    run = subprocess.run(["vvp", "-n", "a.out"], cwd=tmp_path, capture_output=True, text=True, check=False)
    assert (run.stdout[:4], run.returncode) == (("FAIL", 1) if fault else ("PASS", 0))


@pytest.mark.parametrize(
    ("messages", "options", "cause"),
    [
        (b"abc", {}, "list of byte strings"),
        (["abc"], {}, "list of byte strings"),
        ([], {}, "no message"),
        ([bytes(2**19), bytes(2**19 + 1)], {}, "limit of 1 MiB"),
        ([b""], {"stall": 1}, "stall"),
        ([b""], {"stall": float("nan")}, "stall"),
        ([b""], {"reset_after": -1}, "reset_after"),
        ([b""], {"simulator": "spice"}, "amaranth or iverilog"),
    ],
)
def test_refuses_bad_input(messages, options, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        simulate(checksum(), messages, **options)
