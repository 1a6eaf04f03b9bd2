import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from strategies import variants

from luffa import Variant

pytest.importorskip("amaranth")

from luffa.evaluation.hardware import LUFFA_CORES, Timing, design, simulate, timing

each_core = pytest.mark.parametrize("core", LUFFA_CORES)
ROUND_CYCLES = {
    "iterative": (8, 8, 8),
    "retimed": (9, 9, 9),
    "compact": (26, 34, 42),
    "serial": (891, 1188, 1485),
    "pipelined": (9, 9, 9),
    "two-stage": (17, 17, 17),
}


def survives_disturbance(core, seed):
    """Every lane gets messages of one and of several blocks, each lane out of step with its neighbours."""
    rng, size = random.Random(seed), core.block_bits // 8
    lengths = [size - 1, size, 0, 2 * size + 1] if core.round_cycles < 500 else [size, size - 1]
    count = max(len(lengths), 2 * core.lanes + 1) if core.lanes > 1 else len(lengths)
    messages = [rng.randbytes(lengths[(i + i // core.lanes * (core.lanes > 1)) % len(lengths)]) for i in range(count)]
    reset_after = rng.randrange(1, min(3 * core.round_cycles, 500))
    return simulate(core, messages, stall=0.5, reset_after=reset_after, seed=seed).matches


@each_core
def test_hashes_abc_in_two_rounds(core):
    run = simulate(design(core), [b"abc"])
    assert run.digest.hex() == "f29311b87e9e40de7699be23fbeb5a47cb16ea4f5556d47ca40c12ad764a73bd"
    assert run.cycles == 2 * ROUND_CYCLES[core][0] - (core == "compact")


@pytest.mark.parametrize(
    ("bits", "message", "start", "rounds"),
    [(256, b"abc", "f1d566a4", 1), (256, b"a" * 32, "83ee1573", 3), (384, b"abc", "b13b97f6", 2)],
)
def test_v1_runs_a_blank_round_only_after_several_blocks(bits, message, start, rounds):
    run = simulate(design("retimed", bits, Variant(version=1)), [message])
    assert (run.digest.hex()[:8], run.cycles, run.matches) == (start, 9 * rounds, True)


@each_core
def test_small_cores_survive_back_pressure_and_reset(core):
    assert survives_disturbance(design(core, 384, Variant(version=1, steps=3, word_bits=5)), seed=1)


@pytest.mark.slow
@each_core
@pytest.mark.parametrize("bits", [224, 256, 384, 512])
@pytest.mark.parametrize("version", [1, 2])
def test_every_core_and_size_survives_back_pressure_and_reset(core, bits, version):
    assert survives_disturbance(design(core, bits, Variant(version=version)), seed=bits + version)


@pytest.mark.slow
@each_core
@pytest.mark.parametrize(("column", "bits", "rounds"), [(1, 384, 3), (2, 512, 3)])
def test_wider_cores_take_the_published_cycles(core, column, bits, rounds):
    cycles = ROUND_CYCLES[core][column]
    assert design(core, bits).round_cycles == cycles
    assert timing(design(core, bits)) == Timing(cycles, rounds * cycles)


@settings(max_examples=10)
@given(
    st.sampled_from(LUFFA_CORES),
    st.sampled_from([224, 256, 384, 512]),
    variants(max_steps=3, word_bits=(1, 3, 8)),
    st.integers(0, 99),
)
def test_serves_every_field_of_a_variant(core, bits, variant, seed):
    assert survives_disturbance(design(core, bits, variant), seed)


@pytest.mark.parametrize(("core", "lanes", "cycles"), [("pipelined", 8, 9), ("two-stage", 2, 17)])
def test_lanes_run_at_once_and_stay_apart(core, lanes, cycles):
    messages = [bytes([lane]) * 40 for lane in range(lanes)]
    run = simulate(design(core), messages)
    assert run.matches
    assert len(set(run.digests)) == lanes
    assert run.cycles == 3 * cycles + lanes - 1


@pytest.mark.slow
@each_core
def test_a_reset_in_any_round_leaves_nothing_behind(core):
    toy = design(core, 384, Variant(steps=1 + (core == "pipelined"), word_bits=1))
    for cycle in range(1, 4 * toy.round_cycles, 1 + toy.round_cycles // 3):
        assert simulate(toy, [b"", b"a", b"bc"], reset_after=cycle, seed=cycle).matches


def test_refuses_what_it_cannot_build():
    with pytest.raises(ValueError, match="no core is called 'fast': choose from iterative"):
        design("fast")
    with pytest.raises(ValueError, match="digest size"):
        design("serial", 128)
    with pytest.raises(TypeError, match="variant"):
        design("serial", 256, 1)
