"""The course's exercises. A student's name seeds the numbers, so neighbours get different ones."""

import math
import random
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np

from luffa import spec
from luffa._checks import integers
from luffa.analysis import anf, ddt, lat
from luffa.analysis.cubes import Cube, cube_sum, cube_sums
from luffa.analysis.trails import code_word
from luffa.course._exercise import Exercise
from luffa.lab.statistics import interval, random_blocks
from luffa.notation import format_block, parse_block
from luffa.variant import LUFFA, Variant

__all__ = ["exercise", "exercise_names"]

_Setter = Callable[[random.Random], Exercise]
_SETTERS: dict[str, _Setter] = {}
_S = LUFFA.sbox


def _sets(setter: _Setter) -> _Setter:
    _SETTERS[setter.__name__.strip("_").replace("_", "-")] = setter
    return setter


def _words(answer: Any, count: int) -> tuple[int, ...]:
    if count == 8 and isinstance(answer, str):  # as the questions write a block
        return parse_block(answer)
    return integers("the answer", answer, count, 0, 2**32 - 1)


def _number(answer: Any) -> float:
    try:
        return float(Fraction(answer.replace("−", "-")) if isinstance(answer, str) else answer)
    except (TypeError, ValueError, ZeroDivisionError):
        raise TypeError("the answer must be one number") from None


def _equals(expected: int) -> Callable[[Any], bool]:
    return lambda answer: _number(answer) == expected


def _near(expected: float) -> Callable[[Any], bool]:
    return lambda answer: math.isclose(_number(answer), expected, rel_tol=0.01)


def _block(rng: random.Random) -> tuple[int, ...]:
    return tuple(rng.getrandbits(32) for _ in range(8))


def _transition(rng: random.Random) -> tuple[int, int]:
    a, x = rng.randrange(1, 16), rng.randrange(16)
    return a, _S[x] ^ _S[x ^ a]


@_sets
def _mix_word(rng: random.Random) -> Exercise:
    i = rng.randrange(32)
    return Exercise(
        f"On paper, apply MixWord to left = 0 and right = 1 << {i}. Answer with the two output words.",
        {"i": i},
        "Track the set bits through the four rungs. Positions add modulo 32, and the right word is rotated last.",
        lambda answer: _words(answer, 2) == spec.mix_word(0, 1 << i),
    )


@_sets
def _rounds(rng: random.Random) -> Exercise:
    length, bits = 32 * rng.randrange(1, 40) - rng.randrange(2), rng.choice([256, 384, 512])
    return Exercise(
        f"How many times is some Q_j called when Luffa-{bits} hashes {length} bytes?",
        {"length": length, "bits": bits},
        "Padding always adds a bit. Count the blank rounds, and remember that each round calls w permutations.",
        _equals(spec.width(bits) * (len(spec.pad(bytes(length))) + 1 + (bits > 256))),
    )


@_sets
def _ddt_cell(rng: random.Random) -> Exercise:
    a, b = _transition(rng)
    return Exercise(
        f"List every input x of v2's S-box with S(x) ⊕ S(x ⊕ {a}) = {b}.",
        {"a": a, "b": b},
        f"The DDT says how many there are, and they come in pairs x, x ⊕ {a}.",
        lambda answer: sorted(answer) == sorted(ddt.inputs(_S, a, b)),
    )


@_sets
def _lat_cell(rng: random.Random) -> Exercise:
    a, b = rng.choice([(a, b) for a in range(1, 16) for b in range(1, 16) if len(lat.inputs(_S, a, b)) != 8])
    return Exercise(
        f"What is the correlation, with its sign, of input mask {a} and output mask {b} in v2's S-box?",
        {"a": a, "b": b},
        "Mind the scale: the correlation is (matches − mismatches) / 16.",
        _near(len(lat.inputs(_S, a, b)) / 8 - 1),
    )


@_sets
def _branch(rng: random.Random) -> Exercise:
    i = rng.randrange(32)

    def accepts(answer: Any) -> bool:
        left, right = _words(answer, 2)
        output = spec.mix_word(left, right)
        return bool(output[0] >> i & 1) and sum(word.bit_count() for word in (left, right, *output)) == 5

    return Exercise(
        f"Find words (left, right) that with their MixWord image have only 5 set bits, "
        f"one being bit {i} of the new left word.",
        {"i": i},
        "Two input bits suffice: let the first rung cancel one. Then rotate the whole example.",
        accepts,
    )


@_sets
def _code_word(rng: random.Random) -> Exercise:
    pattern = sum(1 << i for i in rng.sample(range(64), 2))
    return Exercise(
        f"How many active S-boxes has the MixWord code's 4-step word that starts with {pattern:#018x}?",
        {"pattern": pattern},
        "Four steps have four patterns, so MixWord acts three times. The first group is the high half.",
        _equals(code_word(pattern, Variant(steps=4)).active),
    )


@_sets
def _right_pair(rng: random.Random) -> Exercise:
    (a, b), i = _transition(rng), rng.randrange(32)
    before, after = (tuple((k > 3 and d >> (k - 5) % 4 & 1) << i for k in range(8)) for d in (a, b))

    def accepts(answer: Any) -> bool:
        block = _words(answer, 8)
        return spec.add(spec.sub_crumb(block), spec.sub_crumb(spec.add(block, before))) == after

    return Exercise(
        f"Find a block on which v2's SubCrumb takes the difference {format_block(before, ' ')} "
        f"to {format_block(after, ' ')}.",
        {"before": before, "after": after},
        "The one active S-box is in the second group, whose crumb reads a5, a6, a7, a4 from the lowest bit.",
        accepts,
    )


@_sets
def _degree(rng: random.Random) -> Exercise:
    state, word = _block(rng), rng.randrange(8)
    nonzero = cube_sums(Cube.of_order(state, 10, word), variant=Variant(steps=3))[-1].any(axis=1)
    return Exercise(
        f"For 3 steps of Q_0 at the state {format_block(state, ' ')}, vary the t lowest bits of word {word}. "
        "What is the highest t with a nonzero sum?",
        {"state": state, "word": word},
        "The first step is affine here and each later one at most triples the degree, so one pass at order 9 tells.",
        _equals(int(np.flatnonzero(nonzero)[-1])),
    )


@_sets
def _small_cube(rng: random.Random) -> Exercise:
    bit, seed = rng.randrange(256), rng.getrandbits(32)

    def accepts(answer: Any) -> bool:
        bits = list(answer)
        cubes = (Cube.of_bits(state, bits) for state in random_blocks(seed, 64))
        return len(bits) == 2 and bit in bits and not any(any(cube_sum(cube, 0, Variant(steps=2))) for cube in cubes)

    return Exercise(
        f"Find two input bits, one of them bit {bit}, over which two steps of Q_0 sum to zero in every state.",
        {"bit": bit},
        "A product of the two variables appears only if they meet in an S-box. Keep them apart for two steps.",
        accepts,
    )


@_sets
def _free_start(rng: random.Random) -> Exercise:
    first, second = rng.randbytes(4), rng.randbytes(4)
    return Exercise(
        f"Find an IV (three blocks) under which the bytes {second.hex()} have the Luffa-256 digest that {first.hex()} "
        "has under the real IV.",
        {"first": first, "second": second},
        "Make the first injection give the same result. For a fixed message block it can be inverted.",
        lambda answer: spec.digest(second, iv=answer) == spec.digest(first),
    )


@_sets
def _batch(rng: random.Random) -> Exercise:
    start = rng.randbytes(2)

    def accepts(answer: Any) -> bool:
        if isinstance(answer, str | int):
            raise TypeError("the answer must be the bytes that you hashed")
        return spec.digest(answer).startswith(start)

    return Exercise(
        f"Find a message whose Luffa-256 digest starts with {start.hex()}.",
        {"start": start},
        "Expect 2^16 tries. One call of luffa.hash_many on a million counters takes a moment.",
        accepts,
    )


@_sets
def _throughput(rng: random.Random) -> Exercise:
    clock, cycles = rng.randrange(200, 1200), rng.choice([9, 26, 891])
    return Exercise(
        f"A Luffa-256 core takes {cycles} cycles a round at {clock} MHz. How many Mbit/s of message does it hash if "
        "every message has 64 bytes?",
        {"clock": clock, "cycles": cycles},
        "The padding of 64 bytes takes a block of its own, and the blank round one more round.",
        _near(512 * clock / (4 * cycles)),
    )


@_sets
def _monomials(rng: random.Random) -> Exercise:
    mask = rng.randrange(1, 16)
    terms = " + ".join(f"y{i}" for i in range(4) if mask >> i & 1)
    return Exercise(
        f"How many monomials, the constant included, has {terms} of v2's S-box?",
        {"mask": mask},
        "y0 is the lowest output bit, and monomials that occur twice cancel.",
        _equals(len(anf.monomials(_S, mask))),
    )


@_sets
def _interval(rng: random.Random) -> Exercise:
    count = rng.randrange(1, 20)
    return Exercise(
        f"A cell of Table 7 reads {count / 100:.2f}, from 100 states. Up to what true share is that plausible? "
        "Give the upper end of the exact 95% interval, to three digits.",
        {"count": count},
        "Find the share at which this many successes or fewer have probability 2.5%.",
        _near(interval(count, 100)[1]),
    )


def exercise_names() -> list[str]:
    """Return the exercises' names in the order of the course.

    >>> exercise_names()[0]
    'mix-word'
    """
    return list(_SETTERS)


def exercise(name: str, student: str = "") -> Exercise:
    """Return a student's own instance of an exercise: the same for the same name, whatever its case and spacing.

    >>> task = exercise("mix-word", student="Ada")
    >>> task.check(spec.mix_word(0, 1 << task.given["i"]))
    Correct.
    """
    if name not in _SETTERS:
        raise ValueError(f"no exercise is called {name!r}: choose from {', '.join(_SETTERS)}")
    return _SETTERS[name](random.Random(f"{name}/{' '.join(str(student).casefold().split())}"))
