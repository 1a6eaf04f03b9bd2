"""`luffa distinguish`."""

import re
from functools import partial
from typing import Annotated, Any, Literal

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
from luffa.cli._options import Bits, Json, Out, Plot, Seed, runner_options, show, variant_options
from luffa.lab import plots
from luffa.lab.jobs import Runner

app = typer.Typer()
group = typer.Typer(cls=FirstByDefault, help="Run distinguisher experiments. Without a subcommand, runs `cube`.")
app.add_typer(group, name="distinguish")

Kind = Annotated[
    Literal["permutation", "inverse", "round", "hash"], typer.Option("--target", help="The function to examine.")
]
Scope = Annotated[
    Literal["bits", "words"] | None,
    typer.Option(help="Look among sums of output bits, or of words (far cheaper); by default bits up to order 20."),
]
Confirmations = Annotated[int | None, typer.Option(help="How many fresh bases must confirm a finding.")]
_WORDS_HELP = "in hex, 8 digits a word, or as bits such as 0,32"


@group.command()
@variant_options(steps=4)
@runner_options()
def cube(
    variant: Variant,
    runner: Runner,
    kind: Kind = "permutation",
    order: Order = None,
    word: Word = None,
    cube_bits: CubeBits = None,
    directions: Directions = None,
    scope: Scope = None,
    confirmations: Confirmations = None,
    j: J = 0,
    bits: Bits = 256,
    seed: Seed = 0,
    as_json: Json = False,
    out: Out = None,
) -> None:
    """Find what is balanced over a cube, and confirm it at fresh bases."""
    from luffa.analysis.degree_bounds import distinguisher_bound
    from luffa.analysis.distinguish import Target, distinguish

    target = Target(kind, variant, j=j, bits=bits)
    degree = partial(distinguisher_bound, variant, inverse=kind == "inverse")
    chosen = read_cube(variant, order, word, cube_bits, directions, degree)
    show(distinguish(target, chosen, scope=scope, confirmations=confirmations, seed=seed, runner=runner), as_json, out)


@group.command()
@variant_options(steps=4)
@runner_options()
def search(
    variant: Variant,
    runner: Runner,
    kind: Kind = "permutation",
    max_order: Annotated[int, typer.Option(help="The largest cube to try.")] = 14,
    attempts: Annotated[int, typer.Option(help="Random cubes to try at each order, beside the regular ones.")] = 8,
    scope: Scope = None,
    j: J = 0,
    bits: Bits = 256,
    seed: Seed = 0,
    as_json: Json = False,
    out: Out = None,
) -> None:
    """Search for the smallest cube that distinguishes."""
    from luffa.analysis.distinguish_search import smallest_cube
    from luffa.analysis.targets import Target

    target = Target(kind, variant, j=j, bits=bits)
    found = smallest_cube(target, max_order=max_order, attempts=attempts, scope=scope, seed=seed, runner=runner)
    show(found, as_json, out)


@group.command("zero-sum")
@variant_options(steps=5)
@runner_options()
def zero_sum(
    variant: Variant,
    runner: Runner,
    backward: Annotated[int | None, typer.Option(help="Steps before the cube; by default just under half.")] = None,
    order: Order = None,
    word: Word = None,
    cube_bits: CubeBits = None,
    directions: Directions = None,
    scope: Scope = None,
    confirmations: Confirmations = None,
    j: J = 0,
    seed: Seed = 0,
    as_json: Json = False,
    out: Out = None,
) -> None:
    """Sum Q_j's inputs and outputs over a cube placed in the middle."""
    from luffa.analysis import distinguish_search
    from luffa.analysis.degree_bounds import upper_bound

    before = max((variant.steps - 1) // 2, 1) if backward is None else backward

    def degree() -> int:
        return upper_bound(variant.replace(steps=max(min(before, variant.steps), variant.steps - abs(before) - 1, 1)))

    chosen = read_cube(variant, order, word, cube_bits, directions, degree)
    settings: dict[str, Any] = {"scope": scope, "confirmations": confirmations, "seed": seed, "runner": runner}
    show(distinguish_search.zero_sum(chosen, before, j, variant, **settings), as_json, out)


@group.command()
@variant_options(steps=5)
@runner_options()
def avalanche(
    variant: Variant,
    runner: Runner,
    samples: Annotated[int, typer.Option(help="Random states in which to flip each bit.")] = 1024,
    j: J = 0,
    inverse: Inverse = False,
    seed: Seed = 0,
    as_json: Json = False,
    out: Out = None,
    plot: Plot = None,
) -> None:
    """Measure diffusion after each step."""
    from luffa.analysis import avalanche as diffusion

    result = diffusion.avalanche(variant, j, inverse=inverse, samples=samples, seed=seed, runner=runner)
    show(result, as_json, out)
    if plot is not None:
        plots.save(result.plot(), plot)


@group.command()
@variant_options(steps=1)
@runner_options()
def bias(
    variant: Variant,
    runner: Runner,
    kind: Kind = "permutation",
    difference: Annotated[str, typer.Option(metavar="WORDS", help=f"The input difference, {_WORDS_HELP}.")] = "0",
    linear: Annotated[bool, typer.Option("--linear", help="A differential-linear bias, not a differential.")] = False,
    output: Annotated[
        str | None, typer.Option(metavar="WORDS", help="The output difference or mask; by default a pilot's best.")
    ] = None,
    samples: Annotated[int, typer.Option(help="How many random pairs.")] = 1 << 20,
    j: J = 0,
    bits: Bits = 256,
    seed: Seed = 0,
    as_json: Json = False,
    out: Out = None,
) -> None:
    """Measure a differential or a differential-linear bias."""
    from luffa.analysis.bias import differential, differential_linear
    from luffa.analysis.targets import Target

    target, measure = Target(kind, variant, j=j, bits=bits), differential_linear if linear else differential
    event = None if output is None else _read_words(output, target.output_words)
    show(measure(target, _read_words(difference, 8), event, samples=samples, seed=seed, runner=runner), as_json, out)


def _read_words(text: str, count: int) -> list[int]:
    """Read `count` words given in hex, or by their set bits. No bit number has eight digits."""
    if re.search(r"[0-9a-fA-F]{8}", text):
        return _hex_words(text, count)
    bits = parse_bits(text)
    if max(bits) >= 32 * count or len(set(bits)) < len(bits):
        raise ValueError(f"bits must be different and below {32 * count}, not {text!r}")
    return [sum(1 << bit % 32 for bit in bits if bit // 32 == k) for k in range(count)]


def _hex_words(text: str, count: int) -> list[int]:
    digits = re.sub(r"\b0[xX]|[\s,_]", "", text)
    if not re.fullmatch(f"[0-9a-fA-F]{{{8 * count}}}", digits):
        raise ValueError(f"expected {8 * count} hex digits, not {text!r}")
    return [int(digits[i : i + 8], 16) for i in range(0, len(digits), 8)]
