"""`luffa trace`."""

import os
from typing import Annotated

import typer

from luffa import Variant
from luffa.cli._options import Bits, Json, Out, show, variant_options
from luffa.lab import trace as tracing

app = typer.Typer()


@app.command()
@variant_options()
def trace(
    variant: Variant,
    message: Annotated[str, typer.Argument(help="The message, as text.")] = "",
    is_hex: Annotated[bool, typer.Option("--hex", help="The message is in hex.")] = False,
    bit_length: Annotated[int | None, typer.Option(help="Hash only this many leading bits.")] = None,
    bits: Bits = 256,
    as_json: Json = False,
    out: Out = None,
) -> None:
    """Print every intermediate value of one hash, computed by the reference."""
    try:
        data = bytes.fromhex(message) if is_hex else os.fsencode(message)
    except ValueError:
        raise ValueError(f"with --hex the message is pairs of hex digits, not {message!r}") from None
    show(tracing.trace(data, bits, bit_length, variant), as_json, out)
