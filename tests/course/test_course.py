import pytest

from luffa import Variant, course, spec
from luffa.lab.trace import trace
from luffa.notation import format_block

REFERENCE = {name: getattr(spec, name) for name in course.diagnosis.LAYERS}


@pytest.mark.parametrize("layer", REFERENCE)
def test_the_reference_passes_its_own_check(layer):
    assert course.check_layer(layer, REFERENCE[layer]).agrees


@pytest.mark.parametrize(
    ("layer", "attempt", "place", "hint"),
    [
        ("mix_word", lambda a, b: spec.mix_word(a, b, Variant(rotations=(30, 18, 22, 31))), "word 0, bit 2", "go left"),
        ("tweak", lambda a, j: [*a[:4], *(w << j | w >> 32 - j for w in a[4:])], "tweak, j = ", "mask"),
        ("permute", lambda a, j: spec.permute(a, j, Variant(first_step=1)), "permute, j = 0", "numbered from 0"),
        ("permute", lambda a, j: spec.permute(a, j, Variant(tweak=False)), "permute, j = ", "tweak"),
        ("sub_crumb", lambda a: spec.sub_crumb(a, Variant(1, shuffle=True)), "output word 1, bit 0", "v1's S-box"),
    ],
)
def test_common_slips_are_located_and_named(layer, attempt, place, hint):
    diagnosis = course.check_layer(layer, attempt)
    assert not diagnosis.agrees
    assert place in diagnosis.place
    assert hint in str(diagnosis)


def printed(variant, keep=""):
    values = trace(b"abc", variant=variant).values
    return "\n".join(f"{name}: {format_block(block, ' ').upper()}" for _, name, block in values if keep in name)


def test_a_correct_trace_agrees_however_much_of_it_is_printed():
    assert course.check_trace(printed(Variant(), "AddConstant"), b"abc").compared == 2 * 3 * 8
    assert course.check_trace(str(trace(b"abc")), b"abc").agrees


@pytest.mark.parametrize(
    ("keep", "place"), [("", "Q0 step 0 SubCrumb: word 4"), ("step 7 Add", "Q0 step 7 AddConstant")]
)
def test_a_wrong_trace_names_the_first_wrong_value(keep, place):
    diagnosis = course.check_trace(printed(Variant(shuffle=False), keep), b"abc")
    assert f"round 1, {place}" in diagnosis.place
    assert "shuffle" in diagnosis.hint


@pytest.mark.parametrize(
    "write",
    [
        lambda block: "step 3 " + " ".join(f"{word:x}" for word in block),
        lambda block: str([hex(word) for word in block]),
        lambda block: " ".join(f"a{k}={word:08x}" for k, word in enumerate(block)),
        lambda block: "{" + ", ".join(f"0x{word:08X}UL" for word in block) + "}",
        lambda block: "3 | " + format_block(block, " | ") + " add",
        lambda block: "step 3 " + spec.to_bytes(block).hex(" "),
        lambda block: "step 3 " + format_block(block),
    ],
)
def test_no_block_is_passed_over_however_it_is_printed(write):
    blocks = [block for _, _, block in trace(b"abc").values if any(block)]
    lines = ["a0 a1 a2 a3 a4 a5 a6 a7", *map(write, blocks), f"Luffa-224 {'ab' * 28}"]
    diagnosis = course.check_trace("\r\n".join(lines), b"abc")
    assert (diagnosis.agrees, diagnosis.compared) == (True, len(blocks))
    assert not course.check_trace("\n".join([*lines, write((0x1234567, *blocks[-1][1:]))]), b"abc").agrees


def test_a_long_digest_and_an_unmasked_word_are_not_passed_over():
    digest = spec.digest(b"abc", 512)
    assert course.check_trace(digest.hex(), b"abc", 512).compared == 2
    assert "Z1 output" in course.check_trace(digest[:-1].hex() + f"{digest[-1] ^ 1:02x}", b"abc", 512).place
    with pytest.raises(ValueError, match=r"line 2 .* mask"):
        course.check_trace(format_block(spec.IV[0]) + "\n" + "1deadbeef " * 8, b"abc")


def test_little_endian_words_are_named():
    assert "big-endian" in course.check_trace("80636261" + " 0" * 7, b"abc").hint


@pytest.mark.parametrize(("layer", "attempt"), [("inject", lambda state, m: None), ("mix_word", lambda a, b: a)])
def test_a_layer_that_returns_too_little_is_told_so(layer, attempt):
    with pytest.raises(TypeError, match=f"your {layer} returned"):
        course.check_layer(layer, attempt)


def test_a_right_answer_counts_in_any_usual_form():
    rounds, cell, pair = (course.exercise(name, "Ada") for name in ("rounds", "lat-cell", "right-pair"))
    count = spec.width(rounds.given["bits"]) * (rounds.given["length"] // 32 + 2 + (rounds.given["bits"] > 256))
    assert all(map(rounds.check, (count, float(count), str(count))))
    assert not rounds.check(count + 0.5)
    assert sum(bool(cell.check(f"{eighths}/8")) for eighths in range(-8, 9)) == 1
    blocks = [[0] * 4 + [-(x >> k & 1) % 2**32 for k in range(4)] for x in range(16)]
    assert pair.check(format_block(next(filter(pair.check, blocks)), " "))
    assert rounds.check(...).message == "No answer yet."


def test_an_unrecognisable_value_names_the_last_correct_one():
    assert "last correct value: round 0, H1 initial" in course.check_trace([spec.IV[1], spec.IV[4]], b"abc").place


@pytest.mark.parametrize("name", course.exercise_names())
def test_exercises_depend_on_the_student_and_turn_down_wrong_answers(name):
    task = course.exercise(name, "Ada Lovelace")
    assert task.question == course.exercise(name, " ada  lovelace").question
    assert len({course.exercise(name, student).question for student in "abcdef"}) > 1
    for wrong in (-7, "text", [], [3, 3], object(), 10**400, "1/0"):
        assert not task.check(wrong)
        assert task.hint in task.check(wrong).message


@pytest.mark.slow
@pytest.mark.parametrize("explore", [course.explore_spread, course.explore_ddt])
def test_every_control_redraws_the_picture(explore):
    controls, image = explore().widget.children
    for control in controls.children:
        before = bytes(image.value)
        control.value = {"word": 5, "version": 1, "tweak": "off"}.get(control.description, 3)
        assert bytes(image.value) != before, control.description
