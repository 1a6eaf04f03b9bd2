import pytest

from luffa import reproduce
from luffa.reproduce import Status
from luffa.reproduce.claims import _silicon, hardware


@pytest.mark.parametrize(
    ("claim_id", "misprints"),
    [
        ("table-18", []),
        ("table-19", [17.6, 35.2]),
        ("table-20", []),
        ("table-21", [4772.5, 17.6, 35.2]),
        ("knezevic", []),
    ],
)
def test_finds_the_known_slips_and_no_others(claim_id, misprints):
    verdict = reproduce.run([claim_id])[claim_id]
    assert (verdict.status, verdict.computed["misprints"]) == (Status.DIFFERS, misprints)
    assert "512 bits takes 3" in verdict.note


def test_recomputes_the_throughput_of_serial_luffa_512():
    row = reproduce.run(["table-19"])["table-19"].computed["rows"][-1]
    assert (row["long_message_mbps"], row["one_block_mbps"]) == pytest.approx((59.3, 59.3 / 3), rel=1e-3)


def test_a_slip_that_is_not_known_fails(monkeypatch):
    rows = hardware._rows("table-18")
    monkeypatch.setattr(hardware, "_rows", lambda _: [rows[0]._replace(mhz=1000), *rows[1:]])
    assert reproduce.run(["table-18"]).failed


def test_a_core_with_other_cycles_fails(monkeypatch):
    pytest.importorskip("amaranth")
    iterative = _silicon.simulated("iterative", 256)
    monkeypatch.setattr(_silicon, "simulated", lambda *_: iterative)
    assert reproduce.run(["table-18"]).failed


@pytest.mark.slow
def test_full_compares_ratios(monkeypatch):
    """On toy words, since full synthesis takes minutes."""
    from luffa import Variant
    from luffa.evaluation.hardware import design

    real = _silicon.synthesised
    monkeypatch.setattr(
        _silicon, "synthesised", lambda core: real(design(core.name, core.digest_bits, Variant(word_bits=1)))
    )
    verdict = reproduce.run(["table-18"], full=True)["table-18"]
    assert verdict.computed["ratios"]["retimed area at w = 5 over w = 3"] > 1.3
    assert "(2.11)" in verdict.note
