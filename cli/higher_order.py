"""`luffa higher-order`."""

from typing import Annotated

import typer

from luffa import Variant
from luffa.analysis.higher_order import Cube, difference, success_rates
from luffa.cli._options import Json, Out, Plot, Seed, runner_options, show, variant_options
from luffa.lab import plots
from luffa.lab.jobs import Runner

app = typer.Typer()


@app.command()
@runner_options()
@variant_options()
def higher_order(
    variant: Variant,
    runner: Runner,
    order: Annotated[int, typer.Option(help="The cube's dimension: this many of the word's lowest bits.")],
    trials: Annotated[int | None, typer.Option(help="Random states to try; 100 by default.")] = None,
    state: Annotated[str | None, typer.Option(metavar="BLOCK", help="Print the sum for this one state.")] = None,
    word: Annotated[int, typer.Option(help="The input word to vary, 0 to 7.")] = 0,
    j: Annotated[int, typer.Option("-j", help="Which permutation Q_j, 0 to 4.")] = 0,
    seed: Seed = 0,
    as_json: Json = False,
    out: Out = None,
    plot: Plot = None,
) -> None:
    """Run the Table 7 experiment, or sum one cube."""
    if state is not None:
        if trials is not None or plot is not None:
            raise ValueError("--state sums one cube, so --trials and --plot do not go with it")
        show(difference(Cube.of_order(state, order, word, variant.word_bits), j, variant, runner), as_json, out)
        return
    rates = success_rates(order, 100 if trials is None else trials, word, j, variant, seed, runner)
    show(rates, as_json, out)
    if plot is not None:
        plots.save(rates.plot(), plot)
