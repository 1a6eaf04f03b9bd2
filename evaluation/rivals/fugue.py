"""The reference for Fugue. The state is a list of 32-bit columns, each with row 0 as its top byte."""

import struct
from collections.abc import Sequence
from functools import cache, reduce
from operator import xor
from typing import NamedTuple

from luffa.spec import rol

__all__: list[str] = []  # to be read; `rivals.new(name, implementation="reference")` runs it


class Shape(NamedTuple):
    """What differs between the digest sizes: s, k, t and p of the specification."""

    columns: int
    steps: int
    blank_steps: int
    segments: int


SHAPES = {224: Shape(30, 2, 10, 2), 256: Shape(30, 2, 10, 2), 384: Shape(36, 3, 18, 3), 512: Shape(36, 4, 32, 4)}
M = ((1, 4, 7, 1), (1, 1, 4, 7), (7, 1, 1, 4), (4, 7, 1, 1))


@cache
def multiply(a: int, b: int) -> int:
    """Multiply in AES's field, modulo x⁸+x⁴+x³+x+1.

    >>> hex(multiply(0x57, 0x13))
    '0xfe'
    """
    product = 0
    while a:
        product ^= b * (a & 1)
        a, b = a >> 1, b << 1 ^ 0x11B * (b >> 7)
    return product


@cache
def inverses() -> bytes:
    """Return the inverse of every byte, and 0 for 0."""
    powers = [1]
    while len(powers) < 255:
        powers.append(multiply(3, powers[-1]))
    return bytes([0, *(powers[-powers.index(a)] for a in range(1, 256))])


@cache
def sbox() -> bytes:
    """Return the AES S-box.

    >>> hex(sbox()[0x53])
    '0xed'
    """
    return bytes(reduce(xor, (rol(b, n, 8) for n in range(5)), 0x63) for b in inverses())


def super_mix(data: bytes) -> bytes:
    """Super-Mix on four columns of four bytes: M·U + diag(d)·Mᵀ, with row i then rotated left by i places.

    >>> super_mix(b"\\1" + bytes(15)).hex(" ", 4)
    '01000000 00000004 00000700 00010000'
    """
    u = [data[i::4] for i in range(4)]
    d = [reduce(xor, u[i]) ^ u[i][i] for i in range(4)]

    def v(i: int, j: int) -> int:
        return reduce(xor, (multiply(M[i][row], u[row][j]) for row in range(4)), multiply(M[j][i], d[i]))

    return bytes(v(i, (i + j) % 4) for j in range(4) for i in range(4))


def _smix(s: list[int]) -> None:
    s[:4] = struct.unpack(">4I", super_mix(struct.pack(">4I", *s[:4]).translate(sbox())))


def _ror(s: list[int], m: int) -> None:
    s[:] = s[-m:] + s[:-m]


def _step(s: list[int]) -> None:
    _ror(s, 3)
    for i in range(3):  # CMIX
        s[i] ^= s[4 + i]
        s[len(s) // 2 + i] ^= s[4 + i]
    _smix(s)


def _tix(s: list[int], word: int, k: int) -> None:
    s[6 * k - 2] ^= s[0]
    s[0] = word
    s[8] ^= word
    for i in range(k - 1):
        s[3 * i + 1] ^= s[3 * (i - k)]


def _fan(s: list[int], e: int, p: int) -> None:
    for index in (4, *(j * len(s) // p + (j <= e) for j in range(1, p))):
        s[index] ^= s[0]


def absorb(bits: int, state: Sequence[int], words: Sequence[int]) -> list[int]:
    """Bring in each word by TIX and k steps."""
    s, k = list(state), SHAPES[bits].steps
    for word in words:
        _tix(s, word, k)
        for _ in range(k):
            _step(s)
    return s


def final_rounds(bits: int, state: Sequence[int]) -> list[int]:
    """Return the state after the blank steps, the 13 fanned rounds and the last fan."""
    s, (columns, _, t, p) = list(state), SHAPES[bits]
    for _ in range(t):
        _step(s)
    for e in [*range(p)] * 13:
        _fan(s, e, p)
        _ror(s, columns // p - (e == p - 1))
        _smix(s)
    _fan(s, 0, p)
    return s


def output(bits: int, state: Sequence[int]) -> list[int]:
    """Pick the digest's columns: four from column 1 on, and four from the start of each later segment."""
    columns, _, _, p = SHAPES[bits]
    return [state[(start or 1) + i] for start in range(0, columns, columns // p) for i in range(4)][: bits // 32]


@cache
def initial_state(bits: int) -> tuple[int, ...]:
    """Return zeros and then the IV, which is the output for the one unpadded word `bits` from a state of zeros.

    >>> hex(initial_state(256)[22])
    '0xe952bdde'
    """
    zeros = [0] * SHAPES[bits].columns
    iv = output(bits, final_rounds(bits, absorb(bits, zeros, [bits])))
    return (*zeros[len(iv) :], *iv)


def padding(length: int) -> bytes:
    """Return what follows a message of `length` bytes: zeros up to a whole word, then the length in bits."""
    return bytes(-length % 4) + (8 * length % 2**64).to_bytes(8, "big")
