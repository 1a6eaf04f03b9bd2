"""`luffa sbox`."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from luffa.cli._options import Json, Out, Plot, show

if TYPE_CHECKING:
    from luffa.analysis.sbox import SBox
    from luffa.analysis.sbox_table import SBoxTable

app = typer.Typer()

Kind = Literal["ddt", "lat", "bct", "act"]
Scale = Literal["matches-half", "matches", "walsh", "bias", "correlation", "squared-correlation"]


@app.command()
def sbox(
    entries: Annotated[
        list[str] | None, typer.Argument(metavar="[SBOX]", help="The entries, as a list or a hex string.")
    ] = None,
    file: Annotated[Path | None, typer.Option(help="Read the box from this file; - is standard input.")] = None,
    v1: Annotated[bool, typer.Option("--v1", help="Luffa v1's box instead of v2's.")] = False,
    base: Annotated[int | None, typer.Option(help="Base of the entries: 2, 8, 10 or 16.")] = None,
    output_bits: Annotated[int | None, typer.Option(help="Output width; by default the largest entry's.")] = None,
    flat: Annotated[bool, typer.Option("--flat", help="Take every number as an entry, none as a heading.")] = False,
    inverse: Annotated[bool, typer.Option("--inverse", help="Analyse the inverse of the box.")] = False,
    table: Annotated[Kind | None, typer.Option(help="Give only this table; act is the autocorrelation.")] = None,
    scale: Annotated[Scale | None, typer.Option(help="Scale of --table lat; matches-half by default.")] = None,
    cell: Annotated[str | None, typer.Option(metavar="A,B", help="List the inputs in this cell, given in hex.")] = None,
    as_json: Json = False,
    out: Out = None,
    plot: Plot = None,
) -> None:
    """Analyse an S-box of up to 12 bits, Luffa's by default: its figures, polynomials, DDT and LAT."""
    from luffa.analysis import sbox_profile
    from luffa.lab import plots

    if scale and table != "lat":
        raise ValueError("--scale goes with --table lat")
    box = _read(entries, file, v1, base, output_bits, flat)
    box = box.inverse() if inverse else box
    if cell is not None:
        show(sbox_profile.cell(box, table or "ddt", *_position(cell)), as_json, out)
    else:
        show(_table(box, table, scale) if table else sbox_profile.profile(box), as_json, out)
    if plot:
        kinds: list[Kind] = [table] if table else ["ddt", "lat"]
        figure, _ = plots.subplots(1, len(kinds), size=(5.6 * len(kinds), 4.7))
        for kind, ax in zip(kinds, figure.axes, strict=True):
            _table(box, kind, scale).plot(ax)
        plots.save(figure, plot)


def _table(box: "SBox", kind: Kind, scale: Scale | None) -> "SBoxTable":
    from luffa.analysis import bct, ddt, lat

    if kind == "lat":
        return lat.table(box, scale or "matches-half")
    return ddt.table(box) if kind == "ddt" else bct.table(box) if kind == "bct" else lat.autocorrelation(box)


def _read(
    entries: list[str] | None, file: Path | None, v1: bool, base: int | None, output_bits: int | None, flat: bool
) -> "SBox":
    from luffa.analysis import sbox_reader
    from luffa.analysis.sbox import LUFFA_V1, LUFFA_V2, SBox
    from luffa.lab.files import read_input

    if sum(map(bool, (entries, file, v1))) > 1:
        raise ValueError("give only one of SBOX, --file and --v1")
    if file or entries == ["-"]:
        text = read_input(file or "-")
    elif entries:
        text = " ".join(entries)
        if os.path.isfile(text):  # noqa: PTH113 (Path.is_file raises on a long name)
            raise ValueError(f"{text} is a file: read it with --file")
    else:
        return SBox(LUFFA_V1 if v1 else LUFFA_V2, output_bits)
    reading = sbox_reader.parse(text, base, output_bits, flat)
    for note in reading.notes:
        print(f"note: {note}", file=sys.stderr)
    return reading.sbox


def _position(cell: str) -> tuple[int, int]:
    try:
        a, b = (int(part, 16) for part in cell.replace(",", " ").split())
    except ValueError:
        raise ValueError(f"--cell takes a row and a column in hex, such as 1,f, not {cell!r}") from None
    return a, b
