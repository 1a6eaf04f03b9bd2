"""Where a student's own Luffa first departs from the reference, and which common slip would explain it."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from luffa import spec
from luffa._checks import integers
from luffa.lab.results import Evidence, Result
from luffa.lab.statistics import random_blocks
from luffa.lab.tables import Table
from luffa.lab.trace import trace
from luffa.notation import format_block
from luffa.variant import LUFFA, SBOXES, Variant, as_variant

__all__ = ["LAYERS", "Diagnosis", "check_layer", "check_trace"]

_Words = tuple[int, ...]

# For each layer: the words it takes, its other arguments, and the reference with the same signature plus a variant.
_LAYERS: dict[str, tuple[int, list[tuple[int, ...]], Callable[..., Sequence[int]]]] = {
    "sub_crumb": (8, [()], spec.sub_crumb),
    "mix_word": (2, [()], lambda a, variant: spec.mix_word(a[0], a[1], variant)),
    "add_constant": (8, [(j, r) for j in range(5) for r in range(8)], spec.add_constant),
    "tweak": (8, [(j,) for j in range(5)], spec.tweak),
    "step": (8, [(j, r) for j in range(5) for r in range(8)], spec.step),
    "permute": (8, [(j,) for j in range(5)], spec.permute),
    "inject": (32, [()], lambda a, variant: sum(spec.inject([a[:8], a[8:16], a[16:24]], a[24:]), ())),
}
LAYERS = tuple(_LAYERS)
_RANDOM_INPUTS = 40
_DECORATION = re.compile(r"""\b0x|(?<=[0-9a-f]{8})u?l{0,2}\b|\b[a-z]\[?[0-7]\]?=|[,|'"]""")
_HEX_RUN = re.compile(r"(?<![\w-])[0-9a-f]+\b(?:\s+[0-9a-f]+\b)*")


@dataclass(frozen=True, kw_only=True)
class Diagnosis(Result):
    """Whether every comparison agreed; if not, the first `place` that did not, both values and perhaps a `hint`."""

    agrees: bool
    compared: int
    place: str | None = None
    given: _Words | None = None
    expected: _Words | None = None
    got: _Words | None = None
    hint: str | None = None

    def tables(self) -> list[Table]:
        """The verdict, with the words in hex."""
        if self.agrees:
            return [Table.facts("Agrees with the reference", {"values compared": self.compared})]
        blocks = {"input": self.given, "reference": self.expected, "yours": self.got}
        facts = {name: format_block(words, " ") for name, words in blocks.items() if words is not None}
        return [Table.facts(f"First departure: {self.place}", {**facts, "hint": self.hint})]


def _first_difference(expected: _Words, got: _Words) -> str:
    k, wrong = next((k, a ^ b) for k, (a, b) in enumerate(zip(expected, got, strict=True)) if a != b)
    return f"word {k}, bit {(wrong & -wrong).bit_length() - 1}"


def _slips(variant: Variant) -> dict[str, Variant]:
    """Return the variant that each common mistake would compute instead."""
    box, other = variant.sbox, 3 - variant.version
    mirror = [int(f"{x:04b}"[::-1], 2) for x in range(16)]
    return {
        "Check the order of the second group's words (the shuffle).": variant.replace(shuffle=not variant.shuffle),
        f"This is v{other}'s S-box.": variant.replace(sbox=SBOXES[other]),
        "The first word of a group gives the lowest bit of a crumb, not the highest.": variant.replace(
            sbox=[mirror[box[x]] for x in mirror]
        ),
        "Your rotations go right; they should go left.": variant.replace(
            rotations=[-sigma % variant.word_bits for sigma in variant.rotations]
        ),
        "The last rotation of MixWord is missing.": variant.replace(rotations=[*variant.rotations[:3], 0]),
        "Check the tweak.": variant.replace(tweak=not variant.tweak),
        "Check AddConstant.": variant.replace(constants=not variant.constants),
        "Steps are numbered from 0.": variant.replace(first_step=(variant.first_step + 1) % 64),
    }


def _inputs(size: int, word_bits: int, seed: int) -> Iterator[_Words]:
    """The simplest inputs first, since they are the easiest to debug."""
    yield (0,) * size
    for position in (0, word_bits - 1):
        yield from (tuple((k == word) << position for k in range(size)) for word in range(size))
    yield from map(tuple, random_blocks(seed, 4 * _RANDOM_INPUTS, word_bits).reshape(-1, 32)[:, :size].tolist())


def _call(layer: str, function: Callable[..., Any], words: _Words, others: tuple[int, ...]) -> _Words:
    if layer == "inject":
        output = function([list(words[i : i + 8]) for i in (0, 8, 16)], list(words[24:]))
    else:
        output = function(*words) if layer == "mix_word" else function(list(words), *others)
    if not isinstance(output, Iterable):
        raise TypeError(f"your {layer} returned {output!r}; it should return all the new words")
    if layer == "inject":
        return tuple(word for block in output for word in (block if isinstance(block, Iterable) else [block]))
    return tuple(output)


def check_layer(layer: str, function: Callable[..., Any], variant: Variant = LUFFA, seed: int = 0) -> Diagnosis:
    """Compare a function with a layer of the reference on zero, single bits and random inputs.

    The function has the signature of its namesake in `luffa.spec`, less the variant: `sub_crumb(a)`,
    `mix_word(left, right)`, `add_constant(a, j, r)`, `tweak(a, j)`, `step(a, j, r)`, `permute(a, j)`, or
    `inject(state, message)` for w = 3.

    >>> check_layer("sub_crumb", lambda a: spec.sub_crumb(a, Variant(shuffle=False))).hint
    "Check the order of the second group's words (the shuffle)."
    """
    if layer not in _LAYERS:
        raise ValueError(f"no layer is called {layer!r}: choose from {', '.join(LAYERS)}")
    size, arguments, reference = _LAYERS[layer]
    inputs = _inputs(size, as_variant(variant).word_bits, seed)
    cases = [(a, arguments[i % len(arguments)]) for i, a in enumerate(inputs)]
    common: dict[str, Any] = {"evidence": Evidence.MEASURED, "variant": variant, "seed": seed}

    def answers(model: Variant) -> list[_Words]:
        return [tuple(reference(words, *others, model)) for words, others in cases]

    expected = answers(variant)
    got = [
        integers("your result", _call(layer, function, *case), len(expected[0]), -(2**999), 2**999) for case in cases
    ]
    if got == expected:
        return Diagnosis(agrees=True, compared=len(cases), **common)
    index = next(i for i in range(len(cases)) if got[i] != expected[i])
    words, others = cases[index]
    if any(word & ~variant.word_mask for output in got for word in output):
        hint: str | None = f"Some words leave {variant.word_bits} bits: mask after every shift and every ~."
    else:
        hint = next((text for text, model in _slips(variant).items() if answers(model) == got), None)
    setting = "".join(f", {name} = {value}" for name, value in zip("jr", others, strict=False))
    place = f"{layer}{setting}, output {_first_difference(expected[index], got[index])}"
    common |= {"given": words, "expected": expected[index], "got": got[index]}
    return Diagnosis(agrees=False, compared=index + 1, place=place, hint=hint, **common)


def _printed_blocks(text: str) -> Iterator[_Words]:
    """Find blocks printed as eight hex words, padded or not, as 32 bytes, or as unbroken digits."""
    for number, line in enumerate(text.lower().splitlines(), 1):
        for run in _HEX_RUN.findall(_DECORATION.sub(" ", line)):
            items = run.split()
            if len(items) >= 32 and all(len(item) == 2 for item in items[-32:]):
                items = ["".join(items[len(items) % 32 :])]
            if len(items) >= 8 and any(len(item) > 8 and len(item) % 8 for item in items):
                raise ValueError(f"line {number} has a word of over 8 digits: print in hex, and mask words to 32 bits")
            if any(len(item) > 8 for item in items):
                items = re.findall(".{8}", "".join(item for item in items if len(item) % 8 == 0))
            while len(items) % 8:  # a step's number stands before the block, and a cut digest ends in part of one
                items.pop(0 if len(items[0]) < 8 else -1)
            if any(len(item) > 4 for item in items):  # else a heading, such as a0 … a7
                words = [int(item, 16) for item in items]
                yield from (tuple(words[i : i + 8]) for i in range(0, len(words), 8))


def check_trace(
    values: str | Iterable[Sequence[int]], message: bytes, bits: int = 256, variant: Variant = LUFFA
) -> Diagnosis:
    """Compare the blocks that a student's program printed with the reference's trace of the same message.

    `values` is a list of blocks, or text with a block in hex on each line; labels and other lines are passed over. Any
    selection of the trace will do, in any order, so a wrong block is matched to the value that it most resembles.

    >>> print(check_trace("M: 61626300" + " 00000000" * 7, b"abc").place)
    block 1 of yours, which should be round 1, message: word 0, bit 7
    """
    if isinstance(message, str):
        raise TypeError('the message must be bytes, such as b"abc", not text')
    if isinstance(values, str):
        values = _printed_blocks(values)
    blocks = [integers("a block", block, 8, 0, 2**32 - 1) for block in values]
    if not blocks:
        raise ValueError("the trace holds no line with a block of eight words in hex")
    reference = trace(message, bits, variant=variant).values
    position: dict[_Words, int] = {}
    for index, (_, _, block) in enumerate(reference):
        position.setdefault(block, index)
    common: dict[str, Any] = {"evidence": Evidence.PROVED, "variant": variant}
    count = next((i for i, block in enumerate(blocks) if block not in position), None)
    if count is None:
        return Diagnosis(agrees=True, compared=len(blocks), **common)

    got, hint = blocks[count], None
    swapped = tuple(int.from_bytes(word.to_bytes(4), "little") for word in got)
    if (meant := position.get(swapped)) is not None:
        hint = "Words are big-endian: the first byte is the highest."
    for text, model in _slips(variant).items():
        slipped = [block for _, _, block in trace(message, bits, variant=model).values]
        if meant is None and got in slipped:
            hint, meant = text, slipped.index(got)
            break
    distances = [sum(word.bit_count() for word in spec.add(got, block)) for _, _, block in reference]
    if meant is None and min(distances) <= 2.6 * variant.word_bits:  # unrelated blocks differ in about 4 words' worth
        meant = distances.index(min(distances))
    if meant is None:
        last = "none" if count == 0 else "round {}, {}".format(*reference[position[blocks[count - 1]]][:2])
        place = f"block {count + 1} of yours, which is like no value of the reference (last correct value: {last})"
        hint = "Print the block after every layer from there on."
        return Diagnosis(agrees=False, compared=count + 1, place=place, got=got, hint=hint, **common)
    number, name, expected = reference[meant]
    place = f"block {count + 1} of yours, which should be round {number}, {name}: {_first_difference(expected, got)}"
    return Diagnosis(agrees=False, compared=count + 1, place=place, expected=expected, got=got, hint=hint, **common)
