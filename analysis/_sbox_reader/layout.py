"""Which numerals are entries, and in what order: lists, grids with or without headings, and tables of x and S(x).

Whatever could be two different boxes is either decided with a note, or refused.
"""

import csv
import re
from collections.abc import Sequence
from itertools import chain, islice, pairwise

from luffa.analysis._sbox_reader import numerals, text
from luffa.analysis._sbox_reader.text import INPUT_NAME, OUTPUT_NAME, Line, excerpt

Cells = Sequence[str]
Found = tuple[list[str], list[str]]
"""The entries in order, and notes."""

_OR_FLAT = "or pass --flat to read every number as an entry"
_MAX_TITLE_LINES = 30
_LONG_NUMERAL = 16


def entries(source: str, flat: bool) -> Found:
    """Find the entries in cleaned text."""
    if not flat and (found := _named_columns(source)):
        return found
    lines = _without_remarks(text.lines(source))
    data = [line for line in lines if line.cells]
    if not data:
        raise ValueError("found no S-box: give its entries, such as 13 14 0 1 … or de01…")
    remarks = [line.text for line in lines if not line.cells and any(map(str.isdecimal, text.tokens(line.text)))]
    notes = [f"passed over {excerpt(remark)}" for remark in dict.fromkeys(remarks)]
    if len(notes) > 3:
        notes[2:] = [f"passed over {len(notes) - 2} more lines of text with numbers"]
    rows = [line.cells for line in data]
    if flat or (len(data) == 1 and data[0].is_list):
        return _joined(rows), notes
    if re.search(r"\d\) ?\( ?\d", source) and len(set(_joined(rows))) == len(_joined(rows)):
        raise ValueError(f"this looks like cycle notation: list S(0), S(1), … instead, {_OR_FLAT}")
    if data[0].is_mapping:
        found = _by_input([x for x, _ in rows], [y for _, y in rows])
    elif not (found := _named_rows(data) or _indexed(rows)):
        _require_one_block(lines)
        found = _grid(rows)
    return found[0], notes + found[1]


def _joined(rows: Sequence[Cells]) -> list[str]:
    return list(chain.from_iterable(rows))


def _columns(rows: Sequence[Cells]) -> list[Cells]:
    return list(zip(*rows, strict=True)) if len(set(map(len, rows))) == 1 else []


def _without_remarks(lines: list[Line]) -> list[Line]:
    """Empty the lines whose numbers are incidental, such as "Table 2" or "size = 16"."""
    mapped = sum(len(line.cells) for line in lines if line.is_mapping)
    if mapped >= 4 and 2 * mapped > sum(len(line.cells) for line in lines):
        return [line if line.is_mapping else text.as_remark(line) for line in lines]

    def is_slight(line: Line, most: int) -> bool:
        is_short = len(line.cells) <= most and all(len(cell) < _LONG_NUMERAL for cell in line.cells)
        return not line.cells or line.is_mapping or (line.has_words and is_short)

    if not all(is_slight(line, 3) for line in lines):
        return [text.as_remark(line) if is_slight(line, 3) else line for line in lines]
    if sum(bool(line.cells) and not line.label for line in lines) >= 4:  # a column with a remark beside each entry
        return lines
    return [text.as_remark(line) if is_slight(line, 1) and "=" not in line.text else line for line in lines]


def _require_one_block(lines: list[Line]) -> None:
    first, *_, last = [index for index, line in enumerate(lines) if line.cells] * 2
    for line in lines[first + 1 : last + 1]:
        is_row_heading = re.fullmatch(r"row \w+|[0-9a-f]+[xy_]", line.label)
        if not line.cells or (line.label and not is_row_heading):
            place = excerpt(line.label if line.cells else line.text)
            raise ValueError(f"{place} interrupts the numbers: give one S-box at a time, {_OR_FLAT}")


# Tables of x and S(x)


def _counts(cells: Cells, step: int = 1) -> bool:
    """Whether the cells are 0, step, 2·step, … in some base, or 1, 2, 3, …."""
    runs = [list(range(0, step * len(cells), step)), *([list(range(1, len(cells) + 1))] if step == 1 else [])]
    return any(numerals.values(cells, base) in runs for base in numerals.BASES)


def _by_input(inputs: Cells, outputs: Cells) -> Found:
    """Sort outputs by their inputs, which must be 0..N−1 or 1..N."""
    if len(inputs) != len(outputs):
        raise ValueError(f"the table has {len(inputs)} inputs but {len(outputs)} outputs")
    readings = [found for base in numerals.BASES if (found := numerals.values(inputs, base))]
    for found in readings:
        if min(found) <= 1 and sorted(found) == list(range(min(found), min(found) + len(found))):
            if min(found) and len(found).bit_count() != 1:
                break
            notes = ["the inputs count from 1, so the first is taken as S(0)"] if min(found) else []
            return [y for _, y in sorted(zip(found, outputs, strict=True))], notes
    if not readings:
        raise ValueError("the table's inputs are not all whole numbers of at least 0")
    present = set(min(readings, key=max))
    missing = min(set(range(len(inputs))) - present)
    repeat = " and repeats another" if len(present) < len(inputs) else ""
    raise ValueError(f"the table lacks the input {missing}{repeat}")


def _named_columns(source: str) -> Found | None:
    """Read a table whose header names one input and one output column, whatever else it holds."""
    lines = [line for line in source.split("\n") if line.strip()]
    for number, header in enumerate(islice(lines, _MAX_TITLE_LINES)):
        separator = next((mark for mark in ";\t|&," if mark in header), " ")
        names = [" ".join(text.tokens(cell)) for cell in _cells(header[:1000], separator)]
        xs, ys = ([i for i, name in enumerate(names) if kind.fullmatch(name)] for kind in (INPUT_NAME, OUTPUT_NAME))
        if len(xs) != 1 or len(ys) != 1 or any(name.isdecimal() for name in names):
            continue
        inputs, outputs = [], []
        for line in lines[number + 1 :]:
            cells = _cells(line, separator) + [""] * len(names)
            x, y = text.tokens(cells[xs[0]]), text.tokens(cells[ys[0]])
            if len(x) != 1 or not numerals.is_numeral(x[0]) or x[0] == "dec":
                continue  # units, a rule or a total; _by_input notices a lost row
            if len(y) != 1 or not numerals.is_numeral(y[0]):
                raise ValueError(f"the output for input {x[0][:20]} is {excerpt(cells[ys[0]].strip())}, not a number")
            if separator != " " and any(map(str.strip, cells[len(names) :])):
                raise ValueError(f"the line {excerpt(line)} has more cells than the header")
            if separator == " " and len(cells) != 2 * len(names):
                return None  # words such as "input value" or a row index have shifted the columns
            inputs += x
            outputs += y
        if len(inputs) > 1:
            return _by_input(inputs, outputs)
    return None


def _cells(line: str, separator: str) -> list[str]:
    if separator == " ":
        return line.split()
    try:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=separator != "\t"))
    except csv.Error:  # a cell beyond the module's size limit
        return []


def _named_rows(data: list[Line]) -> Found | None:
    """Read rows labelled x and S(x), perhaps in several strips."""
    inputs = [line.cells for line in data if INPUT_NAME.fullmatch(line.label)]
    outputs = [line for line in data if OUTPUT_NAME.fullmatch(line.label)]
    is_complete = all(line.label for line in data) and len({line.label for line in outputs}) == 1
    if inputs and is_complete and len(inputs) == len(outputs):
        return _by_input(_joined(inputs), _joined([line.cells for line in outputs]))
    return None


def _spells_permutation(cells: Cells) -> bool:
    return any(numerals.is_permutation(numerals.values(cells, base) or ()) for base in numerals.BASES)


def _indexed(rows: Sequence[Cells]) -> Found | None:
    """Read unnamed rows or columns of which every other one counts 0, 1, 2, …."""
    if _spells_permutation(_joined(rows)):
        return None
    columns = _columns(rows)
    if len(columns) == 3 and _counts(columns[0]) and _counts(columns[1]):  # a data frame's own index comes first
        columns = columns[1:]
    for name, strips in (("row", rows), ("column", columns)):
        inputs, outputs = _joined(strips[0::2]), _joined(strips[1::2])
        if strips and len(strips) % 2 == 0 and len(strips[0]) >= 4 and _counts(inputs):
            found, notes = _by_input(inputs, outputs)
            which = "the first" if len(strips) == 2 else "every other"
            return found, [f"took {which} {name} as the inputs; --flat reads it as entries", *notes]
    return None


# Lists and grids


def _grid(rows: Sequence[Cells]) -> Found:
    notes: list[str] = []
    if not _spells_permutation(_joined(rows)):
        rows, notes = _without_headings(rows)
    if not _spells_permutation(_joined(rows)):
        notes += _check_shape(rows)
    return _joined(rows), notes + (["read row after row"] if len(rows) > 1 and len(rows[0]) > 1 else [])


def _without_headings(rows: Sequence[Cells]) -> tuple[Sequence[Cells], list[str]]:
    removed = []
    body = _columns(rows[1:])
    is_body = len(rows) > 2 and (len(rows) - 1).bit_count() == len(rows[0]).bit_count() == 1 and len(body) > 1
    if is_body and len(body) - len(rows[0]) in (0, 1) and _counts(rows[0]):
        if len(body) == len(rows[0]) and len(rows) > 4 and _counts(body[0]):
            raise ValueError(f"the grid has {len(body)} column headings but {len(body) - 1} entries in each row")
        rows, removed = rows[1:], ["row"]
    columns = _columns(rows)
    width = len(columns) - 1
    if len(rows) > 1 and width.bit_count() == 1 and (width > 1 or removed):
        rest = [row[1:] for row in rows]
        # Without a heading row, 0, 1, 2, … may as well be the inputs of several boxes.
        is_certain = width != 2 and (removed or _spells_permutation(_joined(rest)))
        if (is_certain and _counts(columns[0])) or (width > 1 and _counts(columns[0], width)):
            rows, removed = rest, [*removed, "column"]
        elif _counts(columns[0]):
            raise ValueError(f"the table has {width} columns of outputs: keep one, or head it S(x) and the inputs x")
    return rows, [f"took the first {' and '.join(removed)} as headings"] if removed else []


def _mostly_counts(cells: Cells) -> bool:
    """Whether this looks like a list of inputs, even with a slip in it."""
    for base in numerals.BASES:
        found = [numerals.value(cell, base) for cell in cells]
        if len(cells) >= 8 and 4 * len(set(found) & set(range(len(cells)))) >= 3 * len(cells):
            steps = [b - a for a, b in pairwise(found) if a is not None and b is not None]
            if 3 * max(steps.count(1), steps.count(-1)) >= 2 * len(cells):
                return True
    return False


def _check_shape(rows: Sequence[Cells]) -> list[str]:
    """Refuse numbers that make a box if read in order, but more likely mean something else; note a lesser doubt."""
    cells, columns = _joined(rows), _columns(rows)
    distinct, half = len(set(cells)), len(cells) // 2
    if len(cells).bit_count() != 1 and len(columns) != 2:
        return []  # no box at all, as SBox will say
    if len(columns) > 1 and len(rows) >= 4 and set(cells) <= {"0", "1"}:
        raise ValueError(f"this looks like a table of bits: write each entry as one binary number, {_OR_FLAT}")
    halves = [cells[:half], cells[half:], cells[0::2], cells[1::2]]
    others = [halves[index ^ 1] for index, part in enumerate(halves) if _mostly_counts(part)]
    is_table = len(rows) > 1 and len(rows[0]) > 1
    has_box = any(_spells_permutation(other) and not _mostly_counts(other) for other in others)
    has_unsorted_inputs = len(columns) == 2 and len(rows) >= 4 and any(map(_spells_permutation, columns))
    if (others and is_table) or has_box or has_unsorted_inputs:
        raise ValueError(f"half of the numbers look like inputs: label the rows or columns x and S(x), {_OR_FLAT}")
    for strips in (rows, columns) if is_table else ():
        joined = _joined(strips)
        parts = [joined[start : start + distinct] for start in range(0, len(joined), distinct)]
        if len(parts) > 1 and distinct >= 4 and all(map(_spells_permutation, parts)):
            raise ValueError(
                f"this holds {len(parts)} permutations, as several S-boxes or a table of DES would: "
                f"give one S-box in the order of its inputs, {_OR_FLAT}"
            )
    return ["half of the numbers look like inputs, but all were read as entries"] if others else []
