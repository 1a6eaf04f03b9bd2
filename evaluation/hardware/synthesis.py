"""Area and speed of cores, from open synthesis tools."""

import hashlib
import re
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from amaranth.back import rtlil

from luffa.backend import thread_count
from luffa.evaluation.hardware._flow import map_circuit, yosys_command
from luffa.evaluation.hardware.interface import Core, Design
from luffa.evaluation.hardware.liberty import Library, read_liberty
from luffa.evaluation.hardware.simulation import timing
from luffa.lab import plots
from luffa.lab.files import StrPath
from luffa.lab.jobs import THREADS, Runner, as_runner
from luffa.lab.progress import duration, notify
from luffa.lab.results import Evidence, Result
from luffa.lab.tables import Table

if TYPE_CHECKING:
    from matplotlib.axes import Axes

__all__ = ["TARGETS", "Figures", "Synthesis", "synthesise"]

TARGETS = ("xilinx", "ice40", "asic")
_SECONDS_PER_GATE = 6e-4  # for each bit of an operator in the unsynthesised circuit


@dataclass(frozen=True)
class Figures:
    """One core's figures. Cycles come from simulation; those of a target that did not run are None.

    >>> core = Figures("retimed", "Luffa-256", 256, 1, 9, 18, gate_equivalents=32000, critical_path_ns=2.0)
    >>> core.clock_mhz, round(core.long_message_mbps), round(core.one_block_mbps), round(core.kbps_per_gate)
    (500.0, 14222, 7111, 444)
    """

    core: str
    algorithm: str
    block_bits: int
    lanes: int
    round_cycles: int
    one_block_cycles: int
    xilinx_luts: int | None = None
    xilinx_flip_flops: int | None = None
    ice40_luts: int | None = None
    ice40_flip_flops: int | None = None
    gate_equivalents: int | None = None
    critical_path_ns: float | None = None

    @property
    def bits_per_cycle(self) -> float:
        """The long-message throughput for each clock cycle, with every lane busy."""
        return self.block_bits * self.lanes / self.round_cycles

    @property
    def clock_mhz(self) -> float | None:
        """The highest clock that the critical path allows."""
        return 1000 / self.critical_path_ns if self.critical_path_ns else None

    @property
    def long_message_mbps(self) -> float | None:
        """Block bits × lanes × clock / cycles a round, in 10^6 bits a second."""
        return self.clock_mhz and self.clock_mhz * self.bits_per_cycle

    @property
    def one_block_mbps(self) -> float | None:
        """The same for messages of one padded block, with every blank round counted."""
        return self.clock_mhz and self.clock_mhz * self.block_bits * self.lanes / self.one_block_cycles

    @property
    def kbps_per_gate(self) -> float | None:
        """Long-message throughput for each gate equivalent."""
        speed, area = self.long_message_mbps, self.gate_equivalents
        return 1000 * speed / area if speed and area else None

    def to_dict(self) -> dict[str, Any]:
        """The JSON form, with the derived figures."""
        derived = ("bits_per_cycle", "clock_mhz", "long_message_mbps", "one_block_mbps", "kbps_per_gate")
        return asdict(self) | {name: getattr(self, name) for name in derived}


_COLUMNS = {
    "core": "core",
    "algorithm": "hash",
    "round_cycles": "cycles",
    "xilinx_luts": "Xilinx LUT",
    "xilinx_flip_flops": "Xilinx FF",
    "ice40_luts": "iCE40 LUT",
    "ice40_flip_flops": "iCE40 FF",
    "gate_equivalents": "GE",
    "critical_path_ns": "path ns",
    "one_block_mbps": "one-block Mbps",
    "long_message_mbps": "long Mbps",
    "kbps_per_gate": "kbps/GE",
}


@dataclass(frozen=True, kw_only=True)
class Synthesis(Result):
    """The figures of some cores, before placement and routing, and the tools and cell library behind them."""

    cores: tuple[Figures, ...]
    yosys: str
    library: str | None
    timer: str | None

    def tables(self) -> list[Table]:
        """One row for each core."""
        names = [name for name in _COLUMNS if getattr(self.cores[0], name) is not None]
        if self.timer is None:
            names.insert(3, "bits_per_cycle")
        note = f"{self.yosys}, before placement and routing."
        if self.library is not None:
            timed = f"timed by {self.timer}" if self.timer else "for the critical path, install Debian's opensta"
            note += f" Library {self.library}; {timed}."
        header = [_COLUMNS.get(name, "bits a cycle") for name in names]
        return [Table("Synthesis", header, [[getattr(core, name) for name in names] for core in self.cores], note)]

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Plot area against long-message throughput: in gates and Mbps if timed, else in LUTs and bits a cycle."""
        speed, speed_unit = ("long_message_mbps", "Mbps") if self.timer else ("bits_per_cycle", "bits a cycle")
        areas = {"gate_equivalents": "gate equivalents", "xilinx_luts": "Xilinx LUTs", "ice40_luts": "iCE40 LUTs"}
        area = next(name for name in areas if getattr(self.cores[0], name) is not None)
        several_hashes = len({core.algorithm for core in self.cores}) > 1
        with plots.axes(ax) as ax:
            for i, name in enumerate(dict.fromkeys(core.core for core in self.cores)):
                own = [core for core in self.cores if core.core == name]
                points = [(getattr(core, area), getattr(core, speed)) for core in own]
                marker = plots.MARKERS[(i + i // len(plots.COLOURS)) % len(plots.MARKERS)]
                ax.plot(*zip(*points, strict=True), marker=marker, markersize=6, linewidth=0.8, label=name)
                if several_hashes and len(own) > 1:
                    for core, point in zip(own, points, strict=True):
                        size = core.algorithm.rpartition("-")[2]
                        ax.annotate(size, point, xytext=(4, 3), textcoords="offset points", fontsize=7)
            ax.set(xscale="log", yscale="log", xlabel=f"area ({areas[area]})")
            ax.set_ylabel(f"long-message throughput ({speed_unit})")
            ax.xaxis.set_major_formatter("{x:,.0f}")
            ax.xaxis.set_minor_formatter(lambda x, _: f"{x:,.0f}" if f"{x:.0e}"[0] in "235" else "")
            ax.legend(loc="upper left", bbox_to_anchor=(1, 1))  # outside, where no marker passes for a core
        return ax


def synthesise(
    designs: Iterable[Design],
    liberty: StrPath | None = None,
    targets: Iterable[str] | None = None,
    runner: Runner = THREADS,
) -> Synthesis:
    """Map designs to Xilinx 7-series and iCE40 LUTs and, given a Liberty file, to its cells ("asic").

    `targets` picks some of `TARGETS`. Gate equivalents are the cell area over that of the smallest two-input NAND.
    """
    as_runner(runner)
    designs, library = list(designs), None if liberty is None else read_liberty(liberty)
    chosen = _targets(targets, library)
    if not designs:
        raise ValueError("there is no design to synthesise")
    yosys = yosys_command()
    circuits = [rtlil.convert(Core(design), name="core", emit_src=False) for design in designs]
    tasks = [(circuit, target) for circuit in circuits for target in chosen]
    costs = [sum(map(int, re.findall(r"\\Y_WIDTH (\d+)", circuit))) * _SECONDS_PER_GATE for circuit, _ in tasks]
    if (seconds := max(*costs, sum(costs) / thread_count(runner.threads))) > 60:
        notify(f"Synthesis: expected to take about {duration(seconds)}")

    fingerprints = [hashlib.sha256(text.encode()).hexdigest() for text in (*circuits, library.text if library else "")]
    with runner.start("synthesis", sources=fingerprints, targets=chosen, yosys=yosys) as job:
        none: list[dict[str, Any]] = []
        work = partial(_map_task, tasks, library, job.stop)
        parts = job.fold("Synthesising", work, len(tasks), lambda done, part: [*done, part], none)

    tools = {name: part[name] for part in parts for name in ("yosys", "timer") if name in part}
    cores = []
    for i, design in enumerate(designs):
        own = parts[i * len(chosen) : (i + 1) * len(chosen)]
        figures = {name: value for part in own for name, value in part.items() if name not in tools}
        cycles = asdict(timing(design))
        cores.append(Figures(design.name, design.algorithm, design.block_bits, design.lanes, **cycles, **figures))
    variants = {design.variant for design in designs} - {None}
    return Synthesis(
        evidence=Evidence.MEASURED,
        variant=variants.pop() if len(variants) == 1 else None,
        cores=tuple(cores),
        yosys=tools["yosys"],
        library=f"{library.name}, in units of {library.nand}" if library and "asic" in chosen else None,
        timer=tools.get("timer"),
    )


def _targets(targets: Iterable[str] | None, library: Library | None) -> list[str]:
    chosen = list(dict.fromkeys([targets] if isinstance(targets, str) else targets or ()))
    if unknown := [target for target in chosen if target not in TARGETS]:
        raise ValueError(f"no target is called {unknown[0]!r}: choose from {', '.join(TARGETS)}")
    if "asic" in chosen and library is None:
        raise ValueError("the target asic needs a Liberty file")
    # A library that the tools cannot use should fail before the other targets have run.
    return sorted(chosen or (TARGETS if library else TARGETS[:2]), key=lambda target: target != "asic")


def _map_task(
    tasks: Sequence[tuple[str, str]], library: Library | None, stop: bytearray, number: int
) -> dict[str, Any]:
    return map_circuit(*tasks[number], library, stop)
