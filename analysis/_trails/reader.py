"""Reading trails: our JSON, or a table as it comes out of a paper, a spreadsheet or a LaTeX source."""

import itertools
import json
import re
import unicodedata
from dataclasses import asdict, dataclass
from typing import Any

from luffa._checks import integer
from luffa.analysis._trails.model import Block, Trail, TruncatedTrail, join
from luffa.lab.files import MAX_INPUT_BYTES, StrPath, read_text
from luffa.lab.progress import notify
from luffa.lab.results import FORMAT
from luffa.notation import parse_block
from luffa.variant import LUFFA, Variant, as_variant

_COMMENT = re.compile(r"(#(?![A-Z])|%|//).*")  # #N/A and #REF! are a spreadsheet's damage, not comments
# Around pasted JSON: comment lines, Markdown fences, and a comma before a closing bracket.
_NOT_JSON = re.compile(r"^[ \t]*(#|//|```).*|,(?=\s*[\]}])", re.MULTILINE)
_DECORATION = re.compile(r"\\[a-zA-Z]+|\b0x|\b0b(?=[01]{9})|(?<=\d)\.0*(?![\w.])|[\u200b\ufeff_]", re.IGNORECASE)
_LABEL = re.compile(r"(step|round|row|line|r)? ?(\d{1,2})?", re.IGNORECASE)
# What is left of a row that lost or gained a digit, or that a spreadsheet took for numbers.
_DAMAGED_ROW = re.compile(r"[01]{12}|[0-9a-f]{15}|\b[0-9a-f]{7,9}\W+[0-9a-f]{7,9}\b|\d[.,]?\d*e\+\d\d", re.IGNORECASE)


@dataclass(frozen=True)
class _Row:
    line: int
    step: int | None
    value: int | tuple[Block, Block]
    count: int | None


def _value(cells: list[str], variant: Variant) -> int | tuple[Block, Block] | None:
    """Read cells of one length as a pattern in binary or in hex, or as two blocks."""
    digits, n = "".join(cells), variant.word_bits
    if re.fullmatch(f"[01]{{{2 * n}}}", digits):
        return join(int(digits[:n], 2), int(digits[n:], 2))
    if re.fullmatch("[0-9a-fA-F]{16}", digits) and len(cells) <= 2:
        return int(digits, 16)
    if re.fullmatch("[0-9a-fA-F]{128}", digits):
        return parse_block(digits[:64], variant), parse_block(digits[64:], variant)
    return None


def _row(number: int, line: str, variant: Variant) -> _Row | None:
    cells = re.findall(r"[^\W_]+", _DECORATION.sub("", line))
    readings = []
    for start in (2, 1, 0):
        if (label := _LABEL.fullmatch(" ".join(cells[:start]))) and cells[start:]:
            run = list(itertools.takewhile(lambda cell: len(cell) == len(cells[start]), cells[start:]))  # noqa: B023
            # With a cell for each digit, a one-digit count joins the run.
            readings += [(label, start, len(run)), (label, start, len(run) - 1)][: 2 if len(run[0]) <= 2 else 1]
    for label, start, length in readings:
        value, rest = _value(cells[start : start + length], variant), cells[start + length :]
        if value is not None and not _DAMAGED_ROW.search(" ".join(rest)):
            count = int(rest[0]) if rest and re.fullmatch(r"\d{1,3}", rest[0]) else None
            return _Row(number, int(label[2]) if label[2] else None, value, count)
    if _DAMAGED_ROW.search(line):
        raise ValueError(
            f"line {number} is not a row of a trail: two groups of {variant.word_bits} binary digits, 16 hex digits "
            "or two blocks of 64, perhaps between a step number and a count (a spreadsheet must keep them as text)"
        )
    return None


def _from_table(text: str, variant: Variant, linear: bool, j: int) -> Trail | TruncatedTrail:
    lines = enumerate(unicodedata.normalize("NFKC", text).split("\n"), 1)
    rows = [row for number, line in lines if (row := _row(number, _COMMENT.sub("", line), variant))]
    if not rows:
        raise ValueError(f"found no trail: expected JSON, or rows with two groups of {variant.word_bits} binary digits")
    for above, row in itertools.pairwise(rows):
        if type(row.value) is not type(above.value):
            raise ValueError(f"line {row.line} mixes activity patterns and blocks in one table")
        if above.step is not None and row.step not in (None, above.step + 1):
            raise ValueError(f"line {row.line} has step {row.step} after step {above.step}")
    if variant.first_step == 0 and rows[0].step:
        variant = variant.replace(first_step=rows[0].step)
    if blocks := [row.value for row in rows if isinstance(row.value, tuple)]:
        return Trail([a for a, _ in blocks], [b for _, b in blocks], variant, linear=linear, j=j)
    trail = TruncatedTrail([row.value for row in rows if isinstance(row.value, int)], variant, linear=linear)
    for row, count in zip(rows, trail.counts, strict=True):
        if row.count not in (None, count):
            notify(f"line {row.line} says {row.count} active S-boxes, but its pattern has {count}")
    return trail


def _merged(stored: object, given: Variant) -> Variant:
    """Return a file's variant with every field replaced in which `given` is not the default."""
    if stored is None:
        return given
    standard = asdict(LUFFA)
    if not isinstance(stored, dict) or not stored.keys() <= standard.keys():
        raise ValueError(f'"variant" must be an object with keys among {", ".join(standard)}')
    return Variant(**stored | {name: value for name, value in asdict(given).items() if value != standard[name]})


def _from_json(data: Any, variant: Variant, linear: bool, j: int | None) -> Trail | TruncatedTrail:
    if isinstance(data, list):
        data = {"differences" if data and isinstance(data[0], dict) else "patterns": data}
    if integer('"format"', data.get("format", FORMAT), 1) > FORMAT:
        raise ValueError(f"the trail has format {data['format']}, and this version reads up to {FORMAT}")
    if isinstance(data.get("trail"), dict):
        data = data["trail"]
    variant, linear = _merged(data.get("variant"), variant), linear or data.get("linear", False)
    if isinstance(steps := data.get("differences"), list):
        sides: dict[str, list[Block]] = {"in": [], "out": []}
        for (row, step), side in itertools.product(enumerate(steps), sides):
            if not isinstance(step, dict) or side not in step:
                raise ValueError(f'entry {row} of "differences" has no "{side}"')
            try:
                sides[side].append(parse_block(step[side], variant))
            except (TypeError, ValueError) as error:
                raise ValueError(f'"{side}" in entry {row} of "differences": {error}') from None
        return Trail(sides["in"], sides["out"], variant, linear=linear, j=data.get("j", 0) if j is None else j)
    if not isinstance(patterns := data.get("patterns"), list):
        raise ValueError('the JSON holds no trail: it needs a list "differences" or a list "patterns"')
    for row, pattern in enumerate(patterns):
        if not isinstance(pattern, str) or not re.fullmatch(
            r"(0x)?[0-9a-f]{8}[ _]?[0-9a-f]{8}", pattern.strip().lower()
        ):
            raise ValueError(f'entry {row} of "patterns" is not a string of 16 hex digits')
    return TruncatedTrail([int(pattern.replace(" ", ""), 16) for pattern in patterns], variant, linear=linear)


def parse_trail(
    text: str, variant: Variant = LUFFA, *, linear: bool = False, j: int | None = None
) -> Trail | TruncatedTrail:
    """Read a trail from our JSON or from a pasted table. The text sets the number of steps.

    A row of a table is two groups of binary digits (top bit first), a pattern in hex, or the two blocks around
    SubCrumb, with or without a step number before and a count after. Titles, rules and page footers are passed over.
    JSON may name its own variant, `linear` and `j`; arguments that are not at their defaults override them.

    >>> parse_trail("step 0: 00000000 00000001 \\n step 1: 00004401 00008002").counts
    (1, 5)
    """
    if not isinstance(text, str):
        raise TypeError(f"parse_trail takes text, not {type(text).__name__}; read_trail takes a file")
    if len(text) > MAX_INPUT_BYTES:
        raise ValueError("the trail is over the limit of 1 MiB")
    variant, j = as_variant(variant), None if j is None else integer("j", j, 0, 4)
    bare = _NOT_JSON.sub("", text.replace("\ufeff", "").replace("\xa0", " "))
    if not re.match(r"""\s*(\{\s*["'“}]|\[\s*["{\]])""", bare):
        return _from_table(text, variant, linear, j or 0)
    try:
        data = json.loads(bare)
    except (json.JSONDecodeError, RecursionError) as error:
        raise ValueError(f"the trail is not valid JSON: {error}") from None
    return _from_json(data, variant, linear, j)


def read_trail(
    path: StrPath, variant: Variant = LUFFA, *, linear: bool = False, j: int | None = None
) -> Trail | TruncatedTrail:
    """Read a file of up to 1 MiB, in any usual encoding, as `parse_trail` reads text."""
    return parse_trail(read_text(path), variant, linear=linear, j=j)
