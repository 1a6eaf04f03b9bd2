"""`luffa bench`."""

from typing import Annotated

import typer

from luffa.cli._options import Json, Out, Plot, show

app = typer.Typer()

_SECTIONS = "Any of single, batch, threads, cubes, calls, start, layouts and rivals; all by default."


@app.command()
def bench(
    sections: Annotated[list[str] | None, typer.Argument(help=_SECTIONS)] = None,
    seconds: Annotated[float, typer.Option(help="How long to measure, in all.")] = 10.0,
    size: Annotated[int, typer.Option(help="Bytes in a long message; shorter ones suit a busy machine.")] = 1 << 20,
    as_json: Json = False,
    out: Out = None,
    plot: Plot = None,
) -> None:
    """Measure speed on this machine, as ratios taken in one interleaved run."""
    from luffa.evaluation import benchmark
    from luffa.lab import plots

    result = benchmark.run(sections or benchmark.SECTIONS, seconds, size)
    show(result, as_json, out)
    if plot is not None:
        plots.save(result.plot(), plot)
