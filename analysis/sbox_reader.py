"""Reading an S-box however it was pasted or saved. docs/sboxes.md lists the forms."""

import json
import re
from dataclasses import dataclass
from typing import Any

from luffa._checks import flag, integer
from luffa.analysis._sbox_reader import layout, numerals
from luffa.analysis._sbox_reader.text import clean
from luffa.analysis.sbox import MAX_BITS, SBox
from luffa.lab.files import MAX_INPUT_BYTES, StrPath, read_text

__all__ = ["Reading", "parse", "read"]

_MAX_COLUMNS = 8


@dataclass(frozen=True)
class Reading:
    """An S-box, and a note for each choice that was made in reading it."""

    sbox: SBox
    notes: tuple[str, ...]


def parse(text: str, base: int | None = None, output_bits: int | None = None, flat: bool = False) -> Reading:
    """Read an S-box from a list, a hex string, source code, JSON, or a table in text, CSV, Markdown, LaTeX or HTML.

    Of several possible readings it takes the one that gives a permutation, else decimal or nibbles, and notes which.

    Args:
        text: at most 1 MiB.
        base: 2, 8, 10 or 16, for entries without a mark such as 0x.
        output_bits: the output width, which also cuts a hex string. By default the largest entry sets it.
        flat: take every number as an entry, in order, even where some look like inputs or headings.

    >>> reading = parse("S = {0: 3, 1: 0, 3: 1, 2: 2}  # a toy")
    >>> reading.sbox
    SBox([3, 0, 2, 1])
    >>> parse("10 11 12 13").notes
    ('read as decimal; --base can choose hexadecimal instead',)
    """
    if not isinstance(text, str):
        raise TypeError(f"the text of an S-box must be a string, not {type(text).__name__}")
    if len(text) > MAX_INPUT_BYTES:
        raise ValueError(f"the text is over the limit of {MAX_INPUT_BYTES >> 20} MiB")
    if base is not None and (base := integer("the base", base)) not in numerals.BASES:
        raise ValueError(f"the base must be 2, 8, 10 or 16, not {base}")
    if output_bits is not None:
        output_bits = integer("output_bits", output_bits, 1, MAX_BITS)
    flat, form = flag("flat", flat), _json(text)
    if isinstance(form, dict) and "format" in form and isinstance(form.get("sbox"), list):  # one of our results
        return Reading(SBox(form["sbox"], output_bits or form.get("output_bits")), ())
    if isinstance(form, dict) and "sbox" in form:
        text, output_bits = json.dumps(form["sbox"], ensure_ascii=False), output_bits or form.get("output_bits")
        return parse(text.replace("\\n", "\n"), base, output_bits, flat)
    if isinstance(form, list) and form and all(isinstance(record, dict) for record in form):
        rows = [form[0], *([record.get(key, "") for key in form[0]] for record in form)]
        text = "\n".join(";".join(map(str, row)) for row in rows)
    text = clean(text)
    if len(re.findall(r"\b[0-9]", text)) > _MAX_COLUMNS << MAX_BITS:
        raise ValueError(f"the text holds too many numbers for the limit of {MAX_BITS} input bits")
    cells, layout_notes = layout.entries(text, flat)
    entries, number_notes = numerals.read(cells, base, output_bits)
    box = SBox(entries, output_bits)
    if entries == list(range(len(box))):
        number_notes.append("this is the identity: are these the inputs, without their outputs?")
    if sorted(entries) == list(range(1, len(box) + 1)):
        number_notes.append(f"the entries are 1 to {len(box)}: if they count from 1, subtract 1 from each")
    return Reading(box, (*layout_notes, *number_notes))


def read(path: StrPath, base: int | None = None, output_bits: int | None = None, flat: bool = False) -> Reading:
    """Read an S-box from a text file of at most 1 MiB in any common encoding, as `parse` does."""
    return parse(read_text(path), base, output_bits, flat)


def _json(text: str) -> Any:
    try:
        return json.loads(text.lstrip("\ufeff"))
    except (ValueError, RecursionError):
        return None
