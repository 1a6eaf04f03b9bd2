"""`luffa degree`."""

from typing import Annotated

import typer

from luffa import Variant
from luffa.cli._cube_options import (
    CubeBits,
    Directions,
    FirstByDefault,
    Inverse,
    J,
    Order,
    Word,
    parse_bits,
    read_cube,
)
from luffa.cli._options import Json, Out, Plot, Seed, TimeLimit, runner_options, show, variant_options
from luffa.lab import plots
from luffa.lab.jobs import Runner

app = typer.Typer()
group = typer.Typer(cls=FirstByDefault, help="Bound the algebraic degree of Q_j. Without a subcommand, runs `bounds`.")
app.add_typer(group, name="degree")


@group.command()
@variant_options()
@runner_options()
def bounds(
    variant: Variant,
    runner: Runner,
    j: J = 0,
    inverse: Inverse = False,
    max_order: Annotated[int, typer.Option(help="The largest cube to sum for a lower bound.")] = 23,
    seed: Seed = 0,
    as_json: Json = False,
    out: Out = None,
    plot: Plot = None,
) -> None:
    """Estimates, proved upper bounds and measured lower bounds for each step count."""
    from luffa.analysis.degree import degrees

    result = degrees(variant, j, inverse=inverse, max_order=max_order, seed=seed, runner=runner)
    show(result, as_json, out)
    if plot is not None:
        plots.save(result.plot(), plot)


@group.command()
@variant_options(steps=3)
def division(
    variant: Variant,
    order: Order = None,
    word: Word = None,
    cube_bits: CubeBits = None,
    directions: Directions = None,
    sums: Annotated[
        list[str] | None,
        typer.Option("--output", metavar="BITS", help="Examine only the sum of these output bits; may be repeated."),
    ] = None,
    j: J = 0,
    time_limit: TimeLimit = 60,
    as_json: Json = False,
    out: Out = None,
) -> None:
    """Prove output bits, or sums of them, balanced over a cube, by the division property."""
    from luffa.analysis.degree_bounds import distinguisher_bound
    from luffa.analysis.division import division_survey, prove_balanced

    cube = read_cube(variant, order, word, cube_bits, directions, lambda: distinguisher_bound(variant))
    if sums:
        show(prove_balanced(cube, map(parse_bits, sums), j, variant, time_limit), as_json, out)
    else:
        show(division_survey(cube, j, variant, time_limit), as_json, out)
