"""`luffa hardware`. The cores load inside each command, so that help works without the extra."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from luffa import Variant
from luffa.cli._options import Bits, Json, Out, Plot, Seed, runner_options, show, variant_options
from luffa.lab import plots
from luffa.lab.files import MAX_INPUT_BYTES, write_atomically
from luffa.lab.jobs import Runner
from luffa.lab.progress import notify
from luffa.lab.results import FORMAT

group = typer.Typer(help="Generate, simulate and synthesise hardware cores.")
app = typer.Typer()
app.add_typer(group, name="hardware")

_NAMES = "iterative, retimed, compact, serial, pipelined, two-stage; keccak, keccak-pipelined, bmw, bmw-pipelined"
CoreName = Annotated[str, typer.Option("--core", metavar="NAME", help=f"{_NAMES}.")]


@group.command()
@variant_options()
def verilog(
    variant: Variant,
    core: CoreName = "retimed",
    bits: Bits = 256,
    out: Annotated[Path, typer.Option("-o", "--out", help="A folder, or the module's file ending in .v.")] = Path(),
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Write a core as a synthesisable Verilog module, and a self-checking test bench beside it."""
    from luffa.evaluation import hardware

    design = hardware.design(core, bits, variant)
    module = out if out.suffix.lower() == ".v" else out / f"{design.module_name}.v"
    bench = module.with_stem(f"{module.stem}_tb")
    module.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(module, hardware.core_verilog(design))
    write_atomically(bench, hardware.bench_verilog(design, seed))
    written = {"format": FORMAT, "module": design.module_name, "verilog": str(module), "test_bench": str(bench)}
    print(json.dumps(written) if as_json else f"{module}\n{bench}")


def _read(path: Path) -> bytes:
    """Read no more than the simulator needs to see that a file is over its limit."""
    if str(path) == "-":
        return sys.stdin.buffer.read(MAX_INPUT_BYTES + 1)
    with path.open("rb") as file:
        return file.read(MAX_INPUT_BYTES + 1)


@group.command()
@variant_options()
def simulate(
    variant: Variant,
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="The messages; - is standard input.")],
    core: CoreName = "retimed",
    bits: Bits = 256,
    vcd: Annotated[Path | None, typer.Option(help="Save the waveforms in this file.")] = None,
    simulator: Annotated[str, typer.Option(help="amaranth, or iverilog for the exported Verilog.")] = "amaranth",
    stall: Annotated[float, typer.Option(help="Chance that the source or the sink holds back in a cycle.")] = 0,
    reset_after: Annotated[int, typer.Option(metavar="CYCLES", help="First run random messages, then reset.")] = 0,
    seed: Seed = 0,
    as_json: Json = False,
    out: Out = None,
) -> None:
    """Hash files on a simulated core, count the cycles, and compare with the reference."""
    from luffa.evaluation import hardware

    design, messages = hardware.design(core, bits, variant), [_read(path) for path in files]
    try:
        run = hardware.simulate(
            design, messages, stall=stall, reset_after=reset_after, seed=seed, vcd=vcd, simulator=simulator
        )
    except hardware.simulation.ProtocolError as fault:  # the core is at fault, not the input
        notify(f"luffa: {fault}")
        raise typer.Exit(1) from None
    show(run, as_json, out)
    if not run.matches:
        raise typer.Exit(1)


@group.command()
@variant_options()
@runner_options()
def synth(
    variant: Variant,
    runner: Runner,
    cores: Annotated[
        list[str] | None,
        typer.Option("--core", metavar="NAME", help=f"{_NAMES}; luffa (the first six); all. May be repeated."),
    ] = None,
    sizes: Annotated[list[int] | None, typer.Option("-a", "--bits", help="Digest size. May be repeated.")] = None,
    liberty: Annotated[Path | None, typer.Option(help="A cell library, for gate equivalents and delays.")] = None,
    targets: Annotated[list[str] | None, typer.Option("--target", help="Only xilinx, ice40 or asic.")] = None,
    as_json: Json = False,
    out: Out = None,
    plot: Plot = None,
) -> None:
    """Report LUTs and flip-flops, and with a cell library area, critical path and throughput."""
    from luffa.evaluation import hardware

    groups = {"luffa": hardware.LUFFA_CORES, "all": hardware.CORES}
    names = dict.fromkeys(name for core in cores or ["retimed"] for name in groups.get(core, [core]))
    designs = [hardware.design(name, bits, variant) for name in names for bits in dict.fromkeys(sizes or [256])]
    result = hardware.synthesise(designs, liberty, targets, runner)
    show(result, as_json, out)
    if plot is not None:
        plots.save(result.plot(), plot)
