"""Every way of writing a box gives that box. Whatever could be another box is noted or refused."""

import json
import random
import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from luffa.analysis import lat
from luffa.analysis.sbox import LUFFA_V2, SBox
from luffa.analysis.sbox_profile import profile
from luffa.analysis.sbox_reader import parse, read

SAMPLES = Path(__file__).with_name("sboxes")
S = list(LUFFA_V2)
BYTES = random.Random(0).sample(range(256), 256)
SQUASHING = [random.Random(x).randrange(16) for x in range(64)]
BOXES = {"luffa": S, "bytes": BYTES, "six-to-four": SQUASHING}


def each(box, form, separator=" "):
    return separator.join(form.format(y, x=x) for x, y in enumerate(box))


def rows(box, form="{}", separator=" ", heading=""):
    width = 4 if len(box) == 16 else 8 if len(box) == 64 else 16
    return "\n".join(
        heading.format(row=start // width, start=start) + each(box[start : start + width], form, separator)
        for start in range(0, len(box), width)
    )


def headed(box, corner, form, separator, heading):
    width = len(rows(box).split("\n")[0].split())
    return corner + each(range(width), form, separator) + "\n" + rows(box, "{:02x}", separator, heading)


def strips(box, form="{:x}"):
    half = len(box) // 2
    parts = [(range(start, start + half), box[start : start + half]) for start in (0, half)]
    return "\n\n".join(f"x {each(xs, form)}\nS(x) {each(ys, form)}" for xs, ys in parts)


def unsorted(box, form):
    return "\n".join(form.format(y, x=x) for y, x in sorted((y, x) for x, y in enumerate(box)))


FORMS = {
    **{f"joined by {mark!r}": lambda b, mark=mark: each(b, "{}", mark) for mark in [*" ,;\t\n|&/:-，", " - ", "\xa0"]},
    **{
        f"spelled {form}": lambda b, form=form: each(b, form, ", ")
        for form in [
            *("{:x}", "{:02X}", "{:#x}", "0X{:02X}u", "{:#b}", "{:08b}", "{:#o}", "{:03}", "{}.0", "{}.", "{:.18e}"),
            *("{:02X}h", "${:02X}", "&H{:X}", "16#{:X}#", "8'h{:x}", "8'd{}", "8'b{:08b}", 'x"{:02X}"', "{}u8"),
            *("'{}'", '"{:x}"', "“{}”", "(byte) {:#x}", "np.uint8({})", "{}L", "{:x}₁₆", "${:x}_x$", "**{}**"),
            *(r"\texttt{{{:x}}}", r"$\mathtt{{0x{:x}}}$", r"${:X}_{{16}}$", "{:#06x}", "\x1b[1m{}\x1b[0m"),
        ]
    },
    "python": lambda b: f"import sys\nN = {len(b)}\na = 1\nf = {b}  # 2 boxes? no\nfor i in range(0, 16): print(f[i])",
    "tuple": lambda b: f"sage: S\n{tuple(b)}",
    "call": lambda b: f"SBox({b}, big_endian=False)",
    "dict": lambda b: f"S = {dict(reversed(list(enumerate(b))))}",
    "pairs": lambda b: str(list(enumerate(b))),
    "bytes": lambda b: f"S = {bytes(b)!r}",
    "escapes": lambda b: '"' + each(b, r"\x{:02x}", "") + '"',
    "numpy": lambda b: repr(np.array(b, np.uint8).reshape(4, -1)),
    "numpy printed": lambda b: str(np.array(b)),
    "reshaped": lambda b: f"np.array({b}).reshape(4, 4)",
    "c": lambda b: f"#include <stdint.h>\n/* 1 2\n3 4 */\nconst u8 s0[{len(b)}] = {{ // 4\n{rows(b, '{:#x},')}\n}};",
    "c with row comments": lambda b: f"int a[] =\n{{\n{rows(b, '{},', heading='/* {row} */ ')}\n}};",
    "c designated": lambda b: f"int s[{len(b)}] = {{{each(b, '[{x}] = {}', ', ')}}};",
    "switch": lambda b: "switch (x) {\n" + each(b, "case {x}: return {};", "\n") + "\n}",
    "rust": lambda b: f"const S: [u8; {len(b)}] = {b};",
    "go": lambda b: f"var s = [{len(b)}]byte{{{each(b, '{}', ', ')}}}",
    "matlab": lambda b: f"% box 2\nS = [{each(b, '{}')}];",
    "matlab table": lambda b: f"[{each(b, '{x}')}; {each(b, '{}')}]",
    "assembler": lambda b: "sbox:\n" + rows(b, "{:03x}h", ",", "  db "),
    "r": lambda b: f"s <- c({each(b, '{}', ', ')})",
    "r printed": lambda b: rows(b, heading="[1{start}] "),
    "verilog": lambda b: "input [7:0] x;\ncase (x)\n" + each(b, "8'h{x:x}: y = 8'h{:x};", "\n") + "\nendcase",
    "vhdl": lambda b: "-- 1 box\n" + each(b, 'when "{x:08b}" => y <= "{:08b}";', "\n"),
    "arrows": lambda b: each(b, "{x:x} -> {:x}", ", "),
    "equations": lambda b: "Table 2\n" + each(b, "S({x}) = {}", "\n"),
    "assignments": lambda b: each(b, "x = {x}, y = {}", "\n"),
    "yaml": lambda b: "bits: 4\nsbox:\n" + each(b, "  - {}", "\n"),
    "json": lambda b: json.dumps({"name": "box 2", "size": len(b), "values": b}),
    "json indented": lambda b: json.dumps({"sbox": b, "inverse": b[::-1]}, indent=2),
    "json object": lambda b: json.dumps(dict(enumerate(b))),
    "json records": lambda b: json.dumps([{"output": y, "input": x} for x, y in enumerate(b)]),
    "json rows": lambda b: json.dumps({"y": b, "x": list(range(len(b)))}),
    "prose": lambda b: f"Table 1: A 4-bit S-box of 2009\nThe entries of box 2 are {each(b, '{}', ', ')}.",
    "labelled": lambda b: f"Exported 2024-01-02 12:30\nS-box 1 (dec): {each(b, '{}')}\nPage 3",
    "fenced": lambda b: f"```python3\n{b}\n```",
    "grid": rows,
    "grid, headings": lambda b: headed(b, "", "{:x}", "\t", "{row:x}\t"),
    "grid, corner": lambda b: headed(b, "x\\y,", "{:02x}", ",", "{start:02x},"),
    "grid, x headings": lambda b: headed(b, "", "x{:x}", " | ", "{row:x}x | "),
    "grid, heading row": lambda b: headed(b, "", "{}", " ", ""),
    "dump": lambda b: rows(b, "{:02x}", heading="{start:04x}: "),
    "two rows": lambda b: each(b, "{x}") + "\n" + each(b, "{}"),
    "two rows, named": lambda b: f"x {each(b, '{x:x}')}\nPRESENT {each(b, '{:x}')}",
    "two rows, swapped": lambda b: f"f(x) {each(b, '{:x}')}\nx {each(b, '{x:x}')}",
    "two rows on one line": lambda b: f"x {each(b, '{x:X}')} S[x] {each(b, '{:X}')}",
    "with the inverse": lambda b: f"x {each(b, '{x}')}\nS(x) {each(b, '{}')}\nS⁻¹(x) {each(b[::-1], '{}')}",
    "strips": strips,
    "two columns": lambda b: each(b, "{x} {}", "\n"),
    "counted from 1": lambda b: "\n".join(f"{x}. {y}" for x, y in enumerate(b, 1)),
    "one column": lambda b: "S(x)\n" + each(b, "{}", "\n"),
    "one column, remarks": lambda b: "value,note\n" + each(b, "{},ok", "\n"),
    "series": lambda b: ",0\n" + each(b, "{x},{}", "\n"),
    "data frame": lambda b: ",x,S(x)\n" + each(b, "{x},{x},{}", "\n"),
    "data frame printed": lambda b: "   x  y\n" + each(b, "{x}  {x}  {}", "\n"),
    "sorted by output": lambda b: "x,S(x)\n" + unsorted(b, "{x},{}"),
    "output first": lambda b: 'Output (hex);note;"Input"\n' + each(b, '{:x};"a; 1";{x}', "\n") + "\n120;;Total",
    "decimal commas": lambda b: "sep=;\nx;y\n" + each(b, "{x},0;{},00", "\n"),
    "markdown": lambda b: f"| x | {each(b, '{x}', ' | ')} |\n|---|:-:|\n| S(x) | {each(b, '`{}`', ' | ')} |",
    "markdown columns": lambda b: "| in | out |\n| --- | --- |\n" + each(b, "| {x} | {} |", "\n"),
    "html": lambda b: (
        '<table border="1">\n<tr><th>x</th><th>S(x)</th></tr>' + each(b, "<tr>\n<td>{x}</td>\n<td>{}</td></tr>")
    ),
    "latex": lambda b: (
        "\\begin{table}[h]\\caption{Box 1 2 3 4}\n\\begin{tabular}{c|*{16}{c}}\\toprule % 1 2\n"
        f"$x$ & {each(b, '{x:x}', ' & ')}\\\\[2pt] \\cline{{2-17}} $S_0(x)$ &\n {each(b, '${:x}$', ' & ')}\\\\\n"
        "\\end{tabular}\\label{tab:1}\\end{table}"
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_box(form):
    for box in BOXES.values():
        assert list(parse(FORMS[form](box)).sbox) == box


@pytest.mark.parametrize("form", [form for form in FORMS if form not in ("bytes", "numpy")])
def test_a_spoilt_entry_is_refused(form):
    text = FORMS[form]([0x5A5 if y == 200 else y for y in BYTES])
    spoilt, count = re.subn(r"(0[xXob]0*)?(1445|5a5|5A5|10110100101|2645|1\.445)", "?z", text)
    assert count
    with pytest.raises(ValueError, match=r"number|power of two|input|no S-box"):
        parse(spoilt)


@settings(max_examples=100)
@given(st.sampled_from([2, 4, 8]).flatmap(lambda n: st.lists(st.integers(0, 4), min_size=n, max_size=n)))
@example([0, 1, 1, 3, 2, 0, 3, 3])  # every other entry counts 0, 1, 2, 3
def test_a_plain_list_is_never_taken_for_a_table(box):
    assert all(list(parse(each(box, "{}", mark)).sbox) == box for mark in (" ", "\n"))


@pytest.mark.parametrize(
    "name", ["hex-string.txt", "python-list.txt", "c-array.txt", "latex-table.txt", "spreadsheet.csv"]
)
@pytest.mark.parametrize("encoding", [None, "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_samples(name, encoding, tmp_path):
    data = (SAMPLES / name).read_bytes()
    (tmp_path / name).write_bytes(data.decode("utf-8-sig").encode(encoding) if encoding else data)
    assert read(tmp_path / name).sbox == LUFFA_V2


@pytest.mark.parametrize(
    ("text", "options", "entries", "note"),
    [
        ("10 11 12 13", {}, [10, 11, 12, 13], "read as decimal;"),
        ("10 11 12 13", {"base": 16}, [16, 17, 18, 19], None),
        (each(S, "{}"), {}, S, "decimal, which gives a permutation"),
        (each(S, "{}"), {"base": 16}, [int(str(y), 16) for y in S], None),
        ("11 0 10 1", {}, [3, 0, 2, 1], "binary, which gives a permutation"),
        ("00 01 01 11", {}, [0, 1, 1, 3], "read as binary;"),
        ("0 1 1 11", {}, [0, 1, 1, 11], "read as decimal;"),
        ("de015a76b39cf824", {}, S, "nibbles"),
        ("0xde01_5a76_b39c_f824ULL", {}, S, "nibbles"),
        ("DE01 5A76 B39C F824", {}, S, "nibbles"),
        ("de 01 5a 76 b3 9c f8 24", {}, S, "nibbles"),
        ("de 01 5a 76 b3 9c f8 24", {"output_bits": 8}, list(bytes.fromhex("de015a76b39cf824")), None),
        ("de015a76b39cf824", {"output_bits": 8}, list(bytes.fromhex("de015a76b39cf824")), None),
        ("de 01 5a 76", {}, [0xDE, 1, 0x5A, 0x76], None),
        ("de015a77", {}, [13, 14, 0, 1, 5, 10, 7, 7], "read as nibbles"),
        (bytes(S).hex(), {}, S, "bytes (two hex digits), which gives a permutation"),
        (bytes(S).hex(), {"output_bits": 4}, [digit for y in S for digit in (0, y)], None),
        (rows(BYTES, "{:02x}", ""), {}, BYTES, "bytes"),
        (each(range(511, -1, -1), "{:03x}", ""), {}, list(range(511, -1, -1)), "three hex digits"),
        (each(range(512), "{:03x}"), {}, list(range(512)), "the identity"),
        ("16", {}, [1, 6], "nibbles"),
        ("0b11 0b0 0b1 0b11", {}, [3, 0, 1, 3], None),
        ("0110", {}, [0, 1, 1, 0], "nibbles"),
        ("{0xd, 14, 0, 1}", {}, [13, 14, 0, 1], "decimal"),
        ("0 1 2 3\n7 6 5 4", {}, [0, 1, 2, 3, 7, 6, 5, 4], "row after row"),
        ("1e+00 0e+00 3e+00 2e+00", {}, [1, 0, 3, 2], None),
        ("0 1 2 3\n2 0 3 3", {}, [2, 0, 3, 3], "first row as the inputs"),
        ("0 1 2 3\n2 0 3 3", {"flat": True}, [0, 1, 2, 3, 2, 0, 3, 3], None),
        (str([*range(8)] * 2), {}, [*range(8)] * 2, None),
        (each([*range(8)] * 2, "{}"), {}, [*range(8)] * 2, "all were read as entries"),
        ("2 4 1 3", {}, [2, 4, 1, 3], "count from 1"),
        ("1 0", {}, [1, 0], None),
        ("size 2\n1 0", {}, [1, 0], "passed over 'size 2'"),
    ],
    ids=lambda value: value[:24] if isinstance(value, str) else "",
)
def test_choices_are_noted_and_can_be_overridden(text, options, entries, note):
    reading = parse(text, **options)
    assert list(reading.sbox) == entries
    assert note in " ".join(reading.notes) if note else not reading.notes


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "found no S-box"),
        ("x;S(x)", "found no S-box"),
        ("Luffa S-box 2009", "found no S-box"),
        ("7", "at least 2"),
        (each(S[:15], "{}"), "15 is not a power of two"),
        ("de015a76b39cf82", "15 is not a power of two"),
        (each(range(8192), "{}"), "limit of 12 input bits"),
        ("1\n" * 2**16, "limit of 12 input bits"),
        ("0 1 2 5000", "limit of 12 output bits"),
        (each(range(5000, 5016), "{}"), "limit of 12 output bits"),
        ("0" * 2**20 + "0", "limit of 1 MiB"),
        ("0 1 -2 3", "'-2' is not a whole number"),
        ("[0, 1, −2, 3]", "'-2' is not a whole number"),
        ('["N/A", 1, 2, 3]', "3 is not a power of two"),
        (",0,1,2,3\n0,13,14,0\n1,5,10,7\n2,11,3,9\n3,15,8,2", "4 column headings but 3 entries"),
        (",0,1,2,\n0,13,14,0,\n1,5,10,7,\n2,11,3,9,\n3,15,8,2,", "19 is not a power of two"),
        ("0 1 2.5 3", "'2.5' is not a whole number"),
        ("[0, 1, ..., 15]", "'...' is not a whole number"),
        ("13 14 0 1 5 1O 7 6\n11 3 9 12 15 8 2 4", "'1o' is not a number"),
        ("13 14 0 1 5 10 7 6\n11 3 9 12 15 8 2 4x", "15 is not a power of two"),
        ("x,y\n0,1\n1,\n2,3\n3,0", "the output for input 1"),
        ("x,y\n0,1\n1,2\n1,3\n3,0", "lacks the input 2 and repeats"),
        ("x,y\n1,2\n2,3\n3,0", "lacks the input 0"),
        ("x,y\n0,1\n1,1,024\n2,3\n3,0", "more cells than the header"),
        ("x 0 1 2 3 4\nS(x) 1 2 3 0", "5 inputs but 4 outputs"),
        (each([0, 1, 2, 3, 4, 5, 5, *range(7, 16)], "{}") + "\n" + each(S, "{}"), "look like inputs"),
        (each(S, "{x}") + " " + each(S, "{}"), "look like inputs"),
        (each(S, "{x}\n{}", "\n"), "look like inputs"),
        (each(S, "{} {x}", "\n"), "look like inputs"),
        (f"S = {S}\nT = {SQUASHING[:16]}", "'t' interrupts the numbers"),
        (f"Forward\n{rows(S)}\nInverse\n{rows(S[::-1])}", "'inverse' interrupts"),
        (f"{rows(S)}\n\n{rows(S[::-1])}", "2 permutations"),
        (str([S, S[::-1], S, S]), "4 permutations"),
        ("x S1(x) S2(x)\n" + each(S, "{x} {0} {0}", "\n"), "2 columns of outputs"),
        ("(0 13 8 11 12 15 4 5 10 9 3 1 14 2)(6 7)", "cycle notation"),
        ("\n".join(" ".join(f"{x:04b}{y:04b}") for x, y in enumerate(S)), "table of bits"),
    ],
    ids=lambda value: value[:24],
)
def test_refusals_name_the_cause(text, cause):
    with pytest.raises(ValueError, match=cause):
        parse(text)


def test_reads_its_own_json_with_the_width():
    box = SBox([0, 1, 1, 10], 7)
    assert parse(profile(box).to_json()).sbox == parse(lat.table(box).to_json()).sbox == box


@settings(max_examples=200)
@given(st.lists(st.sampled_from([*"01a9 ,;:=\n[](){}&$#\\\"'-.x", "0x", "S(x)", "x,y\n", "0 1 2 3", "</td>"])))
def test_any_text_gives_a_box_or_one_line(parts):
    try:
        message = repr(parse("".join(parts)).sbox)
    except ValueError as error:
        message = str(error)
    assert "\n" not in message
    assert any(word in message for word in ("SBox", "S-box", "number", "table", "entr", "input", "header"))
