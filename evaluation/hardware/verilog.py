"""A core as Verilog, with a test bench that checks it against the reference."""

import random
import re
import tempfile
from importlib import resources
from pathlib import Path
from string import Template

from amaranth.back import verilog

from luffa._checks import integer
from luffa._version import __version__
from luffa.evaluation.hardware import _tools
from luffa.evaluation.hardware._traffic import ProtocolError, Traffic, Transfer
from luffa.evaluation.hardware.interface import Core, Design
from luffa.lab.progress import progress

__all__ = ["bench_verilog", "core_verilog"]


class _Template(Template):
    delimiter = "@"  # Verilog has its own use for the dollar sign


def core_verilog(design: Design) -> str:
    """Return the core as synthesisable Verilog-2005, with the ports of `Core` and `clk` and `rst`."""
    text: str = verilog.convert(Core(design), name=design.module_name, emit_src=False, strip_internal_attrs=True)
    variant = "" if design.variant is None else f" ({design.variant})"
    return f"// The {design.name} core for {design.algorithm}{variant}, written by luffa-toolkit {__version__}.\n{text}"


def bench_verilog(design: Design, seed: int = 0) -> str:
    """Return a test bench that prints PASS, or prints FAIL and stops with an error.

    After a reset in mid-message it sends every lane messages of one and of several blocks, under random back-pressure.

    >>> from luffa.evaluation.hardware import design
    >>> "luffa256_serial core" in bench_verilog(design("serial"))
    True
    """
    rng, size = random.Random(seed := integer("seed", seed, 0)), design.block_bits // 8
    lengths = [0, 2 * size + 3, size - 1, size]
    messages = [rng.randbytes(lengths[(lane + i) % 4]) for i in range(4) for lane in range(design.lanes)]
    return _bench(Traffic(design, tuple(messages), 0.3, design.round_cycles * 3 // 2, seed))


def _bench(traffic: Traffic) -> str:
    design, lines = traffic.design, []
    width, surplus = design.output_bits, design.beats * design.output_bits - design.digest_bits
    blocks = beats = 0
    for lane in range(design.lanes):
        lines.append(f"next_block[{lane}] = {blocks}; next_beat[{lane}] = {beats};")
        for block, last in traffic.blocks(lane):
            lines.append(f"block[{blocks}] = {{1'b{last:d}, {design.block_bits}'h{block:x}}};")
            blocks += 1
        for message in traffic.messages[lane :: design.lanes]:
            digest = int.from_bytes(design.reference(message)) >> -design.digest_bits % 8 << surplus
            for left in reversed(range(design.beats)):
                lines.append(f"beat[{beats}] = {{1'b{not left:d}, {width}'h{(digest >> left * width) % 2**width:x}}};")
                beats += 1
        lines.append(f"end_block[{lane}] = {blocks};")
    return _Template(resources.files(__package__).joinpath("bench.v.in").read_text("utf-8")).substitute(
        {name: getattr(design, name) for name in ("lanes", "lane_bits", "block_bits", "output_bits", "patience")},
        module=design.module_name,
        blocks=blocks,
        beats=beats,
        stall=round(traffic.stall * 65536),
        reset_after=traffic.reset_after,
        seed=traffic.seed % 2**31,
        last_mask=f"{width}'h{2**width - 2**surplus:x}",
        vectors="\n".join(f"    {line}" for line in lines),
    )


def run_in_icarus(traffic: Traffic, vcd: Path | None) -> tuple[list[Transfer], list[Transfer]]:
    """Run the exported Verilog under Icarus, and return the blocks that it took and the beats that it delivered."""
    compiler, engine, name = _tools.find("iverilog", "iverilog"), _tools.find("vvp", "iverilog"), traffic.design.name
    with tempfile.TemporaryDirectory() as temporary, progress(f"Simulating {name}") as advance:
        folder = Path(temporary)
        (folder / "core.v").write_text(core_verilog(traffic.design), "utf-8")
        # The caller judges the digests, so a failure is read from the log and not from the exit status.
        (folder / "bench.v").write_text(_bench(traffic).replace("$fatal", "$finish"), "utf-8")
        _tools.run([compiler, "-g2005", "-o", "bench", "bench.v", "core.v"], folder)
        log = _tools.run([engine, "-n", "bench", "+log", *["+vcd"] * bool(vcd)], folder, lambda: advance(0))
        if vcd is not None:
            (folder / "waves.vcd").replace(vcd)
    if not re.search(r"^(PASS|FAIL: a wrong digest)", log, re.MULTILINE):
        raise ProtocolError(f"{name} failed under iverilog: {log.rpartition('FAIL: ')[2].strip().splitlines()[0]}")

    def transfers(kind: str) -> list[Transfer]:
        found = re.findall(rf"^{kind} (\d+) (\d+) ([0-9a-f]+) ([01])$", log, re.MULTILINE)
        return [Transfer(int(cycle), int(lane), int(data, 16), last == "1") for cycle, lane, data, last in found]

    return transfers("block"), transfers("beat")
