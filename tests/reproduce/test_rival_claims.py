from types import SimpleNamespace

import pytest

from luffa import backend
from luffa.evaluation import rivals
from luffa.lab.extras import require
from luffa.reproduce.claim import Settings, Status, published
from luffa.reproduce.claims import akin, fugue

needs_aesni = pytest.mark.skipif("aesni" not in rivals.implementations("fugue256"), reason="needs AES-NI")


@needs_aesni
@pytest.mark.parametrize(("shuffle", "status"), [(2, Status.REPRODUCED), (4, Status.DIFFERS)])
def test_fugue_takes_its_status_from_the_shuffles_and_no_timing_fails(monkeypatch, shuffle, status):
    monkeypatch.setattr(fugue, "race", lambda runs, seconds: {"portable": 4, "shuffle": shuffle, "aesni": 1})
    verdict = fugue.fugue(Settings())
    assert verdict.status == status
    assert (verdict.computed["shuffle"]["fugue384"], verdict.computed["aesni"]["fugue512"]) == (4 / shuffle, 4)
    assert verdict.published["fugue256"] == pytest.approx(1.742, abs=1e-3)


@needs_aesni
def test_fugue_fails_on_a_wrong_digest(monkeypatch):
    monkeypatch.setattr(rivals, "digest", lambda name, message, bit_length, form: form)
    assert fugue.fugue(Settings()).status == Status.FAILED


def test_fugue_needs_the_c_build(monkeypatch):
    monkeypatch.setattr(backend, "available", lambda: ("numpy",))
    with pytest.raises(ImportError, match="needs the C build"):
        fugue.fugue(Settings())


@pytest.fixture
def cycles(monkeypatch):
    """Stands in for the simulator, whose counts test_rival_cores.py checks."""
    counts = {"keccak": 25, "keccak-pipelined": 121, "retimed": 9, "two-stage": 17, "bmw": 1, "bmw-pipelined": 18}
    monkeypatch.setattr(akin, "simulated", lambda core, bits: SimpleNamespace(round_cycles=counts[core]))
    return counts


def test_akin_notices_a_wrong_cycle_count(cycles):
    cycles["keccak-pipelined"] = 120
    assert akin.akin(Settings()).status == Status.FAILED


def test_akin_checks_the_tables_without_the_extra(monkeypatch):
    monkeypatch.setattr(akin, "simulated", lambda *_: require("absent_module", "hardware"))
    verdict = akin.akin(Settings(full=True))
    assert (verdict.status, "cycles" in verdict.computed) == (Status.DIFFERS, False)
    assert ".[hardware]" in verdict.note


def test_akins_tables_follow_from_their_inputs(cycles):
    verdict = akin.akin(Settings())
    assert (verdict.status, verdict.summary[:8]) == (Status.DIFFERS, "68 of 68")
    assert verdict.computed["BMW at 100 MHz"] == pytest.approx(5.358 / 0.1046)
    assert verdict.computed["Akın et al., BMW × 18, 90nm ASIC: Gbit/s"] == 133
    assert verdict.published["rankings"]["multi-message throughput per area"] == "Keccak > Luffa > BMW"
    assert "rankings" not in verdict.computed
    assert "0 of their 24" in verdict.note


@pytest.mark.parametrize(("table", "row", "column", "misprint"), [("table_1", "BMW", 3, "31.18"), ("table_2", 1, 3, 4)])
def test_akin_notices_a_wrong_cell(monkeypatch, cycles, table, row, column, misprint):
    paper = published("akin")
    paper[table][row][column] = misprint
    monkeypatch.setattr(akin, "published", lambda _: paper)
    assert akin.akin(Settings()).status == Status.FAILED


@pytest.mark.slow
def test_akin_ranks_what_synthesis_reports(monkeypatch, cycles):
    hardware = pytest.importorskip("luffa.evaluation.hardware", exc_type=ImportError)

    def synthesise(designs, *_):
        """Every core gets one clock, and an area in proportion to its block."""
        cores = [
            hardware.Figures(
                *(d.name, d.algorithm, d.block_bits, d.lanes, d.round_cycles),
                one_block_cycles=1,
                gate_equivalents=d.block_bits,
                critical_path_ns=1,
            )
            for d in designs
        ]
        return hardware.Synthesis(evidence="measured", cores=tuple(cores), yosys="", library="", timer="stand-in")

    monkeypatch.setattr(hardware, "installed_liberty", lambda: "cells.lib")
    monkeypatch.setattr(hardware, "synthesise", synthesise)
    verdict = akin.akin(Settings(full=True))
    assert verdict.computed["rankings"]["single-message throughput"] == "BMW > Keccak > Luffa"
    assert verdict.computed["rankings"]["multi-message small area"] == "Luffa > BMW > Keccak"
    assert verdict.summary.endswith("1 of 6 rankings hold")
