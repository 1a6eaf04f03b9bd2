"""`luffa kat`."""

from pathlib import Path
from typing import Annotated

import typer

from luffa import Variant
from luffa.cli._options import Json, Out, show, variant_options
from luffa.evaluation.kat import check

app = typer.Typer()


@app.command()
@variant_options()
def kat(
    variant: Variant,
    file: Annotated[Path, typer.Argument(help="A known-answer file in NIST's format.")],
    algorithm: Annotated[str, typer.Option(metavar="NAME", help="luffa, fugue, keccak or bmw.")] = "luffa",
    as_json: Json = False,
    out: Out = None,
) -> None:
    """Check a file of known answers, taking the digest size from it."""
    result = check(file, algorithm, variant)
    show(result, as_json, out)
    raise typer.Exit(1 if result.failed else 0)
