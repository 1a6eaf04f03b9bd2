import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from strategies import blocks, variants

from luffa import Variant
from luffa.analysis import trails
from luffa.notation import format_block

INPUTS = Path(__file__).with_name("trail_inputs")
TEXT = (INPUTS / "table-3.txt").read_text()
ROWS = [line.split() for line in TEXT.splitlines()]
PATH = trails.TruncatedTrail([int(a + b, 2) for _, a, b, _ in ROWS])


def written(layout):
    return "\n".join(layout(*row) for row in ROWS)


def chunks(digits, size):
    return " ".join(digits[i : i + size] for i in range(0, len(digits), size))


LAYOUTS = {
    "as printed": TEXT,
    "bare": written(lambda r, a, b, n: f"{a} {b}"),
    "no counts": written(lambda r, a, b, n: f"{r}. {a}\xa0{b}"),
    "no step numbers": written(lambda r, a, b, n: f"{a}\t{b}\t{n}"),
    "joined": written(lambda r, a, b, n: f"Step {r}: {a}{b} ({n})"),
    "bytes": written(lambda r, a, b, n: f"r{r} {chunks(a + b, 8)} {n}"),
    "a cell for each bit": written(lambda r, a, b, n: ",".join([r, *a, *b, n])),
    "markdown": "| step | l | r | active |\n|---|---|---|---|\n" + written(lambda *row: f"| {' | '.join(row)} |"),
    "quoted csv": written(lambda r, a, b, n: f'{r}.0;"{a}";="{b}";{n}.0;;'),
    "latex": written(lambda r, a, b, n: rf"${r}$ & \texttt{{{a}}} & {{\tt {b}}} & {n} \\ \hline % row"),
    "hex": written(lambda r, a, b, n: f"{r} 0x{int(a, 2):08X} 0x{int(b, 2):08X} {n}"),
    "python": "[" + written(lambda r, a, b, n: f"(0b{a}, 0b{b}),") + "]",
    "page break": "Table 3: The path\n" + TEXT.replace("\n4 ", "\n\n© 2008-2009\n11\n\f4 ") + "Total 112",
    "our text": str(trails.check(PATH)),
    "our csv": trails.check(PATH).to_csv(),
    "our latex": trails.to_latex(PATH, standalone=True),
    "our json": trails.check(PATH).to_json(),
    "pasted json": "```json\n// the path\n" + json.dumps(PATH.to_dict()).replace("]}", "],}") + "\n```",
    "a json list": json.dumps(PATH.to_dict()["patterns"]),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_trail(layout, capsys):
    assert trails.parse_trail(LAYOUTS[layout]) == PATH
    assert capsys.readouterr().err == ""


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le"])
@pytest.mark.parametrize("name", ["table-3.txt", "no-right-pair.json"])
def test_encodings(name, encoding, tmp_path):
    (tmp_path / name).write_text((INPUTS / name).read_text(), encoding, newline="\r\n")
    assert trails.read_trail(tmp_path / name) == trails.read_trail(INPUTS / name)


@given(variants(word_bits=(32, 5)), st.data(), st.booleans(), st.integers(0, 4))
def test_json_keeps_everything(variant, data, linear, j):
    inputs, outputs = (data.draw(st.lists(blocks(variant.word_bits), min_size=2, max_size=2)) for _ in range(2))
    trail = trails.Trail(inputs, outputs, variant, linear=linear, j=j)
    for value in (trail, trail.truncated()):
        assert trails.parse_trail(json.dumps(value.to_dict())) == value


def test_a_table_of_blocks_is_a_bit_level_trail():
    trail = trails.read_trail(INPUTS / "no-right-pair.json")
    rows = (f"{r} {format_block(trail.inputs[r], ' ')} -> {format_block(trail.outputs[r], ' ')}" for r in range(2))
    assert trails.parse_trail("\n".join(rows)) == trail


def test_step_numbers_say_where_an_excerpt_begins():
    assert trails.parse_trail("\n".join(TEXT.splitlines()[2:7])) == PATH.part(2, 7)


def test_arguments_override_only_the_fields_that_they_change():
    text = json.dumps({"patterns": ["0" * 16], "variant": {"rotations": [1, 2, 3, 4]}})
    assert trails.parse_trail(text, Variant(shuffle=False)).variant == Variant(
        steps=1, rotations=(1, 2, 3, 4), shuffle=False
    )


def test_a_wrong_count_is_pointed_out(capsys):
    assert trails.parse_trail(TEXT.replace(" 22", " 21")) == PATH
    assert capsys.readouterr().err == "line 2 says 21 active S-boxes, but its pattern has 22\n"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "found no trail"),
        (
            TEXT.replace("0 000", "0 00", 1),
            "line 1 is not a row",
        ),  # the step number must not stand in for the lost digit
        (TEXT.replace("7 0001", "7 O001"), "line 8 is not a row"),
        (TEXT.replace("\n", " "), "line 1 is not a row"),
        (TEXT + "8,1.00001E+20,1.1E+27,5", "line 9 is not a row"),
        (TEXT.replace("\n3 ", "\n#3 "), "step 4 after step 2"),
        ("#N/A" + TEXT[1:], "line 1 is not a row"),
        (TEXT + "0" * 128, "mixes"),
        (LAYOUTS["bare"].join(["\n"] * 10), "1 to 64 steps"),
        (" " * 2**20 + TEXT, "1 MiB"),
        ('{"differences": [', "not valid JSON"),
        ('{"a":' * 10**5, "not valid JSON"),
        ("{}", "holds no trail"),
        ('{"differences": [{"in": "00"}]}', '"in" in entry 0'),
        ('{"differences": [3]}', 'has no "in"'),
        ('{"patterns": [1]}', "16 hex digits"),
        ('{"format": 2, "patterns": []}', "format 2"),
        ('{"variant": {"rounds": 2}, "patterns": []}', '"variant" must be'),
    ],
    ids=lambda value: value[:20],
)
def test_damage_is_named(text, cause):
    with pytest.raises(ValueError, match=cause):
        trails.parse_trail(text)
