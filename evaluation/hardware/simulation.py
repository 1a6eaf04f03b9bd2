"""Hashing on a simulated core, cycle by cycle."""

import random
import tempfile
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from dataclasses import dataclass
from numbers import Real
from pathlib import Path
from typing import Any

from amaranth import Cat, ClockDomain, Module
from amaranth.sim import Simulator

from luffa._checks import integer
from luffa.evaluation.hardware._traffic import ProtocolError, Traffic, Transfer
from luffa.evaluation.hardware.interface import Core, Design
from luffa.evaluation.hardware.verilog import run_in_icarus
from luffa.lab.files import MAX_INPUT_BYTES, StrPath, write_atomically
from luffa.lab.progress import progress
from luffa.lab.results import Evidence, Result
from luffa.lab.tables import Table

__all__ = ["ProtocolError", "Simulation", "Timing", "simulate", "timing"]


@dataclass(frozen=True, kw_only=True)
class Simulation(Result):
    """What a core delivered.

    Attributes:
        cycles: clock cycles from taking the first block to delivering the last beat of the last digest.
        matches: whether every digest equals the reference's.
    """

    core: str
    algorithm: str
    simulator: str
    digests: tuple[bytes, ...]
    blocks: int
    cycles: int
    matches: bool

    @property
    def digest(self) -> bytes:
        """The digest of the first message."""
        return self.digests[0]

    def tables(self) -> list[Table]:
        """The digests and the counts."""
        rows: list[tuple[str, object]] = [("digest", digest) for digest in self.digests]
        rows += [("matches the reference", self.matches), ("padded blocks", self.blocks), ("cycles", self.cycles)]
        return [Table(f"{self.algorithm} on the {self.core} core, simulated by {self.simulator}", (), rows)]

    def to_dict(self) -> dict[str, Any]:
        """The JSON form, with `digest`."""
        return {**super().to_dict(), "digest": self.digest.hex()}


def simulate(
    design: Design,
    messages: Iterable[bytes],
    *,
    stall: float = 0,
    reset_after: int = 0,
    seed: int = 0,
    vcd: StrPath | None = None,
    simulator: str = "amaranth",
) -> Simulation:
    """Hash messages, at most 1 MiB in all, on a core. Message i goes to lane i modulo the core's lanes.

    Args:
        stall: the chance, 0 to 0.9, that in any cycle the source offers no new block, and that the sink is not ready.
        reset_after: first hash random messages for this many cycles, and cut them off with a reset.
        vcd: a file for the waveforms.
        simulator: "amaranth", or "iverilog" to run the exported Verilog.

    >>> from luffa.evaluation.hardware import design
    >>> run = simulate(design("two-stage"), [b"abc", b""], stall=0.5)
    >>> run.digest.hex()[:8], run.matches
    ('f29311b8', True)
    """
    if simulator not in _SIMULATORS:
        raise ValueError(f"the simulator must be {' or '.join(_SIMULATORS)}, not {simulator!r}")
    if not isinstance(stall, Real) or not 0 <= float(stall) <= 0.9:
        raise ValueError(f"stall must be a chance from 0 to 0.9, not {stall!r}")
    if vcd is not None and not Path(vcd).parent.is_dir():
        raise ValueError(f"cannot save {vcd}: there is no folder {Path(vcd).parent}")
    disturbances = float(stall), integer("reset_after", reset_after, 0, 10**6), integer("seed", seed, 0)
    traffic = Traffic(design, _checked(messages), *disturbances)
    with tempfile.TemporaryDirectory() as folder:
        waves = None if vcd is None else Path(folder, "waves.vcd")
        taken, beats = _SIMULATORS[simulator](traffic, waves)
        if vcd is not None and waves is not None:
            write_atomically(vcd, waves.read_bytes())
    digests = traffic.digests(beats)
    return Simulation(
        evidence=Evidence.MEASURED,
        variant=design.variant,
        seed=traffic.seed if stall or reset_after else None,
        core=design.name,
        algorithm=design.algorithm,
        simulator=simulator,
        digests=digests,
        blocks=len(taken),
        cycles=beats[-1].cycle - taken[0].cycle,
        matches=digests == tuple(map(design.reference, traffic.messages)),
    )


def _checked(messages: Iterable[bytes]) -> tuple[bytes, ...]:
    try:
        views = [memoryview(message) for message in messages]
    except TypeError:
        raise TypeError("messages must be a list of byte strings, such as [b'abc']") from None
    if not views:
        raise ValueError("there is no message to simulate")
    if sum(view.nbytes for view in views) > MAX_INPUT_BYTES:
        raise ValueError("the messages are over the simulator's limit of 1 MiB")
    return tuple(map(bytes, views))


@dataclass(frozen=True)
class Timing:
    """Cycles from one block to the next on a lane: within a message, and when each block is a whole message."""

    round_cycles: int
    one_block_cycles: int


def timing(design: Design) -> Timing:
    """Measure a core's cycle counts in simulation, with every lane busy and nothing holding it up.

    >>> from luffa.evaluation.hardware import design
    >>> timing(design("retimed", 384))
    Timing(round_cycles=9, one_block_cycles=27)
    """
    messages = (b"",) * design.lanes + (bytes(design.block_bits // 8),) * design.lanes
    taken, _ = _run_in_amaranth(Traffic(design, messages), None, until_taken=True)
    only, first, second = [block.cycle for block in taken if block.lane == 0][:3]
    return Timing(second - first, first - only)


def _run_in_amaranth(
    traffic: Traffic, vcd: Path | None, until_taken: bool = False
) -> tuple[list[Transfer], list[Transfer]]:
    design, rng = traffic.design, random.Random(traffic.seed)
    top = Module()
    top.domains.sync = domain = ClockDomain()
    top.submodules[design.module_name] = core = Core(design)
    queues = [deque(traffic.blocks(lane)) for lane in range(design.lanes)]
    taken: list[Transfer] = []
    beats: list[Transfer] = []

    inputs = Cat(core.in_valid, core.in_last, core.out_ready, core.in_block)
    driven = 0

    def offer(context: Any, valid: bool, block: int, last: bool, ready: bool) -> None:
        nonlocal driven
        if (value := valid | last << 1 | ready << 2 | block << 3) != driven:  # each set settles the whole circuit
            context.set(inputs, driven := value)

    def noise() -> tuple[int, bool]:
        return rng.getrandbits(design.block_bits), rng.random() < 0.5

    async def bench(context: Any) -> None:
        if traffic.reset_after:
            for cycle in range(traffic.reset_after + 1):
                offer(context, True, *noise(), True)
                context.set(domain.rst, cycle == traffic.reset_after)
                await context.tick()
            context.set(domain.rst, False)
        offered = [False] * design.lanes
        cycle, quiet, waiting = 0, 0, None
        while any(queues) or (not until_taken and len(beats) < len(traffic.messages) * design.beats):
            lane = context.get(core.in_lane)
            valid = offered[lane] = bool(queues[lane]) and (offered[lane] or rng.random() >= traffic.stall)
            ready = rng.random() >= traffic.stall
            block, last = queues[lane][0] if valid else noise() if traffic.stall else (0, False)
            offer(context, valid, block, last, ready)
            ports = core.in_ready, core.out_valid, core.out_lane, core.out_data, core.out_last
            _, _, in_ready, out_valid, *beat = await context.tick().sample(*ports)
            if waiting is not None and (not out_valid or beat != waiting):
                raise ProtocolError(f"{design.name} changed its output in cycle {cycle}, before it was taken")
            waiting = beat if out_valid and not ready else None
            quiet += ready and (valid or not queues[lane])
            if valid and in_ready:
                taken.append(Transfer(cycle, lane, *queues[lane].popleft()))
                offered[lane], quiet = False, 0
                advance(1)
            if out_valid and ready:
                beats.append(Transfer(cycle, beat[0], beat[1], bool(beat[2])))
                quiet = 0
                if len(beats) > len(traffic.messages) * design.beats:
                    raise ProtocolError(f"{design.name} delivered more digests than it had messages")
            if quiet > design.patience:
                raise ProtocolError(f"{design.name} hung: nothing moved in the {quiet} cycles before cycle {cycle}")
            cycle += 1

    engine = Simulator(top)
    engine.add_clock(1e-8)
    engine.add_testbench(bench)
    waves = nullcontext() if vcd is None else engine.write_vcd(str(vcd))
    with progress(f"Simulating {design.name}", sum(map(len, queues))) as advance, waves:
        engine.run()
    return taken, beats


_SIMULATORS: dict[str, Callable[[Traffic, Path | None], tuple[list[Transfer], list[Transfer]]]] = {
    "amaranth": _run_in_amaranth,
    "iverilog": run_in_icarus,
}
