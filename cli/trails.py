"""`luffa trails`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from luffa import Variant
from luffa.cli._options import Json, Out, Plot, Seed, TimeLimit, runner_options, show, variant_options
from luffa.lab.files import read_input, write_atomically
from luffa.lab.jobs import Runner
from luffa.lab.progress import notify
from luffa.variant import LUFFA, MAX_STEPS

if TYPE_CHECKING:
    from luffa.analysis.trails import Trail, TruncatedTrail

group = typer.Typer(help="Search, check, measure and draw differential and linear trails.")
app = typer.Typer()
app.add_typer(group, name="trails")

File = Annotated[Path, typer.Argument(metavar="FILE", help="Our JSON or a pasted table; - for standard input.")]
Linear = Annotated[bool, typer.Option("--linear", help="Masks instead of differences.")]
Start = Annotated[str | None, typer.Option("--input", metavar="BLOCK", help="Difference or mask entering Q_j.")]
End = Annotated[str | None, typer.Option("--output", metavar="BLOCK", help="Difference or mask leaving Q_j.")]
J = Annotated[int, typer.Option("-j", help="Which permutation Q_j.")]
FileJ = Annotated[int | None, typer.Option("-j", help="Which permutation Q_j; by default the file's, or 0.")]
Memory = Annotated[float, typer.Option(metavar="GB", help="Memory that a search may take.")]
# A file sets its own length, which --steps can only cut.
file_variant_options = variant_options(steps=MAX_STEPS)


def _read(file: Path, variant: Variant, linear: bool, j: int | None) -> Any:
    from luffa.analysis import trails

    trail = trails.parse_trail(read_input(file), variant.replace(steps=LUFFA.steps), linear=linear, j=j)
    if trail.variant.steps < variant.steps < MAX_STEPS:
        notify(f"note: the trail has only {trail.variant.steps} of the {variant.steps} steps asked for")
    return trail.part(0, min(variant.steps, trail.variant.steps))


def _draw(trail: "Trail | TruncatedTrail | None", plot: Path | None, edges: bool = False) -> None:
    if trail is None and plot is not None:
        notify(f"note: there is no trail to draw, so {plot} was not written")
    elif trail is not None and plot is not None:
        from luffa.analysis import trails
        from luffa.lab import plots

        plots.save(trails.plot_trail(trail, edges=edges), plot)


def _finish(result: Any, as_json: bool, out: Path | None, plot: Path | None = None) -> None:
    """Show a result, then pass on the Ctrl-C that cut it short, if one did."""
    show(result, as_json, out)
    _draw(getattr(result, "trail", None), plot)
    if getattr(result, "stopped", None) == "interrupt":
        raise KeyboardInterrupt


def _emit(text: str, out: Path | None) -> None:
    if out is None:
        print(text, end="")
    else:
        write_atomically(out, text)


@group.command()
@variant_options()
@runner_options()
def search(
    variant: Variant,
    runner: Runner,
    model: Annotated[Literal["code", "truncated", "bit"], typer.Option(help="Which trails count.")] = "code",
    linear: Linear = False,
    start: Start = None,
    end: End = None,
    j: J = 0,
    prove: Annotated[int | None, typer.Option(metavar="N", help="Stop once the lower bound reaches N.")] = None,
    method: Annotated[
        Literal["exact", "leon"], typer.Option(help="Leon's algorithm finds but cannot prove.")
    ] = "exact",
    iterations: Annotated[int, typer.Option(help="Information sets that Leon's algorithm tries.")] = 5000,
    seed: Seed = 0,
    time_limit: TimeLimit = None,
    memory_limit: Memory = 4.0,
    as_json: Json = False,
    out: Out = None,
    plot: Plot = None,
) -> None:
    """Find the lightest trail, and prove a lower bound. A time limit or Ctrl-C keeps both."""
    from luffa.analysis import trails

    options: dict[str, Any] = {"linear": linear, "runner": replace(runner, time_limit=time_limit)}
    if method == "exact":
        result = trails.search(
            variant, model, start=start, end=end, j=j, prove=prove, memory_limit=memory_limit, **options
        )
    elif (model, start, end, j, prove) == ("code", None, None, 0, None):
        result = trails.leon(variant, iterations=iterations, seed=seed, **options)
    else:
        raise ValueError("--method leon searches the code model, and takes no --input, --output, -j or --prove")
    _finish(result, as_json, out, plot)


@group.command("list")
@variant_options()
@runner_options()
def list_trails(
    variant: Variant,
    runner: Runner,
    max_weight: Annotated[int, typer.Option(help="The most active S-boxes.")],
    model: Annotated[Literal["code", "truncated"], typer.Option(help="Which trails count.")] = "code",
    linear: Linear = False,
    time_limit: TimeLimit = None,
    memory_limit: Memory = 4.0,
    as_json: Json = False,
    out: Out = None,
) -> None:
    """List every trail up to a number of active S-boxes, one for each rotation class."""
    from luffa.analysis import trails

    options: dict[str, Any] = {"linear": linear, "runner": replace(runner, time_limit=time_limit)}
    _finish(
        trails.list_trails(variant, model, max_weight=max_weight, memory_limit=memory_limit, **options), as_json, out
    )


@group.command()
@file_variant_options
def check(
    file: File,
    variant: Variant,
    linear: Linear = False,
    j: FileJ = None,
    time_limit: Annotated[float, typer.Option(metavar="SECONDS", help="Time to look for a right pair.")] = 10,
    seed: Seed = 0,
    as_json: Json = False,
    out: Out = None,
    plot: Plot = None,
) -> None:
    """Check a trail, and find a right pair. The exit status is 1 if it is invalid or no pair follows it."""
    from luffa.analysis import trails

    verdict = trails.check(_read(file, variant, linear, j), time_limit=time_limit, seed=seed)
    _finish(verdict, as_json, out, plot)
    if not verdict.valid or verdict.satisfiable is False:
        raise typer.Exit(1)


@group.command()
@file_variant_options
def lift(
    file: File,
    variant: Variant,
    linear: Linear = False,
    j: J = 0,
    time_limit: TimeLimit = None,
    as_json: Json = False,
    out: Out = None,
    plot: Plot = None,
) -> None:
    """Find the lightest bit-level trail with the activity of a truncated one."""
    from luffa.analysis import trails

    _finish(trails.lift(_read(file, variant, linear, j), j=j, time_limit=time_limit), as_json, out, plot)


@group.command()
@file_variant_options
def follow(
    file: File,
    variant: Variant,
    max_work: Annotated[int, typer.Option(metavar="BITS", help="Try stretches that take up to 2^BITS trials.")] = 24,
    j: J = 0,
    seed: Seed = 0,
    time_limit: TimeLimit = None,
    as_json: Json = False,
    out: Out = None,
    plot: Plot = None,
) -> None:
    """Find a real pair that has a truncated trail's activity for as many steps as possible."""
    from luffa.analysis import trails

    result = trails.follow(_read(file, variant, False, j), max_work=max_work, j=j, seed=seed, time_limit=time_limit)
    _finish(result, as_json, out, plot)


@group.command()
@file_variant_options
@runner_options()
def measure(
    file: File,
    variant: Variant,
    runner: Runner,
    samples: Annotated[int, typer.Option(help="Pairs or inputs to try.")] = 2**20,
    ends_only: Annotated[bool, typer.Option("--ends-only", help="Count every route to the last difference.")] = False,
    linear: Linear = False,
    j: FileJ = None,
    seed: Seed = 0,
    time_limit: TimeLimit = None,
    as_json: Json = False,
    out: Out = None,
) -> None:
    """Measure a bit-level trail's probability on the real permutation, with a confidence interval."""
    from luffa.analysis import trails

    trail, runner = _read(file, variant, linear, j), replace(runner, time_limit=time_limit)
    _finish(trails.measure(trail, samples, ends_only=ends_only, seed=seed, runner=runner), as_json, out)


@group.command()
@variant_options()
def total(
    variant: Variant,
    start: Start = None,
    end: End = None,
    max_weight: Annotated[float | None, typer.Option(help="Leave out heavier trails.")] = None,
    linear: Linear = False,
    j: J = 0,
    time_limit: TimeLimit = None,
    as_json: Json = False,
    out: Out = None,
) -> None:
    """Add up the probabilities of all bit-level trails from an input, to an output, or between the two."""
    from luffa.analysis import trails

    result = trails.total_probability(
        start, end, variant, max_weight=max_weight, linear=linear, j=j, time_limit=time_limit
    )
    _finish(result, as_json, out)


@group.command()
@variant_options()
def dimacs(
    variant: Variant,
    max_weight: Annotated[int, typer.Option(help="The largest weight allowed.")],
    start: Start = None,
    end: End = None,
    linear: Linear = False,
    j: J = 0,
    out: Annotated[Path | None, typer.Option(help="Write to this file instead of standard output.")] = None,
) -> None:
    """Write the search for a bit-level trail as DIMACS CNF."""
    from luffa.analysis import trails

    _emit(trails.search_dimacs(variant, max_weight=max_weight, start=start, end=end, linear=linear, j=j), out)


@group.command()
@file_variant_options
def export(
    file: File,
    variant: Variant,
    to: Annotated[
        Literal["tikz", "latex", "json", "dimacs"], typer.Option(help="dimacs asks for a right pair.")
    ] = "tikz",
    edges: Annotated[bool, typer.Option("--edges", help="Join each active S-box to those it feeds.")] = False,
    standalone: Annotated[bool, typer.Option("--standalone", help="Write a whole LaTeX document.")] = False,
    linear: Linear = False,
    j: FileJ = None,
    out: Annotated[Path | None, typer.Option(help="Write to this file instead of standard output.")] = None,
    plot: Plot = None,
) -> None:
    """Write a trail as a TikZ picture, a LaTeX table, JSON or DIMACS CNF; or, with --plot alone, only draw it."""
    import json

    from luffa.analysis import trails

    trail = _read(file, variant, linear, j)
    writers = {
        "tikz": lambda: trails.to_tikz(trail, edges=edges, standalone=standalone),
        "latex": lambda: trails.to_latex(trail, standalone=standalone),
        "json": lambda: json.dumps(trail.to_dict(), indent=1) + "\n",
        "dimacs": lambda: trails.pair_dimacs(trail),
    }
    if out is not None or plot is None:
        _emit(writers[to](), out)
    _draw(trail, plot, edges)
