"""`luffa hash`, with its help and the variant flags. Plainer command lines take `_hash.quick` instead."""

from typing import Annotated

import typer

from luffa import Variant
from luffa.cli import _hash
from luffa.cli._options import variant_options

app = typer.Typer()


@app.command("hash")
@variant_options()
def hash_files(
    variant: Variant,
    files: Annotated[list[str] | None, typer.Argument(help="Files; none, or -, means standard input.")] = None,
    bits: Annotated[
        int | None, typer.Option("-a", "--bits", help="Digest size: 224, 256 (default), 384 or 512.")
    ] = None,
    algorithm: Annotated[str, typer.Option(metavar="NAME", help="luffa, fugue, keccak or bmw.")] = "luffa",
    check: Annotated[bool, typer.Option("-c", "--check", help="Read checksums from the files and check them.")] = False,
    binary: Annotated[bool, typer.Option("-b", "--binary", help="Mark each name with *.")] = False,
    text: Annotated[bool, typer.Option("-t", "--text", help="Do not mark names; the default.")] = False,
    tag: Annotated[bool, typer.Option("--tag", help="Write BSD-style lines.")] = False,
    zero: Annotated[bool, typer.Option("-z", "--zero", help="End lines with NUL, and escape no names.")] = False,
    ignore_missing: Annotated[bool, typer.Option("--ignore-missing", help="Check: pass over missing files.")] = False,
    quiet: Annotated[bool, typer.Option("--quiet", help="Check: do not print OK.")] = False,
    status: Annotated[bool, typer.Option("--status", help="Check: let the exit status tell.")] = False,
    strict: Annotated[bool, typer.Option("--strict", help="Check: fail on malformed lines.")] = False,
    warn: Annotated[bool, typer.Option("-w", "--warn", help="Check: name malformed lines.")] = False,
) -> None:
    """Print or check digests, as sha256sum does."""
    flags = {"check": check, "binary": binary, "text": text, "tag": tag, "zero": zero}
    flags |= {"ignore-missing": ignore_missing, "quiet": quiet, "status": status, "strict": strict, "warn": warn}
    raise typer.Exit(_hash.run(files or [], [flag for flag in flags if flags[flag]], algorithm, bits, variant))
