import contextlib
import random

import pytest

from luffa import Variant
from luffa.evaluation import rivals

hardware = pytest.importorskip("luffa.evaluation.hardware", exc_type=ImportError)
pytestmark = pytest.mark.slow

# The algorithm, the messages in flight, and the cycles for a block and for a one-block message.
CORES = {
    "keccak": ("keccak256", 1, 25, 25),
    "keccak-pipelined": ("keccak256", 5, 121, 121),
    "bmw": ("bmw256", 1, 1, 2),
    "bmw-pipelined": ("bmw256", 18, 18, 36),
}


@pytest.mark.parametrize("core", CORES)
def test_cycle_counts(core):
    design = hardware.design(core)
    assert (design.lanes, hardware.timing(design)) == (CORES[core][1], hardware.Timing(*CORES[core][2:]))


@pytest.mark.parametrize("core", CORES)
def test_interleaved_messages_under_back_pressure_after_a_reset(core):
    design, rng = hardware.design(core), random.Random(core)
    size = design.block_bits // 8
    lengths = [0, 2 * size + 1, size - 3, 7, size, size - 9, 1]  # lanes end at different times, and start again
    messages = [rng.randbytes(lengths[i % 7]) for i in range(design.lanes + 4)]
    reset_after = design.round_cycles * 3 // 2 + 1
    run = hardware.simulate(design, messages, stall=0.3, reset_after=reset_after)
    assert run.digests == tuple(rivals.digest(CORES[core][0], message) for message in messages)
    assert run.matches


@pytest.mark.parametrize("core", ["keccak-pipelined", "bmw-pipelined"])
def test_one_message_passes_through_an_otherwise_idle_pipeline(core):
    assert hardware.simulate(hardware.design(core), [b"\xcc"]).digest == rivals.digest(CORES[core][0], b"\xcc")


def test_luffas_options_are_refused():
    with pytest.raises(ValueError, match="must be 256, not 512"):
        hardware.design("bmw", 512)
    with pytest.raises(ValueError, match=r"cannot serve the variant .*4 steps"):
        hardware.design("keccak", variant=Variant(steps=4))


@pytest.mark.parametrize("core", ["keccak", "two-stage"])
def test_a_free_running_core_hashes_but_cannot_wait(core):
    from luffa.evaluation.rivals.cores import free_running

    design, messages = free_running(hardware.design(core)), [b"a" * 140, b"b" * 140]
    assert hardware.simulate(design, messages).matches
    with contextlib.suppress(hardware.simulation.ProtocolError):
        assert not hardware.simulate(design, messages, stall=0.9).matches
