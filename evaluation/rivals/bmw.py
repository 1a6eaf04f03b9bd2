"""The reference for Blue Midnight Wish-256 with its round-2 tweak. A word is an int or a hardware word."""

from collections.abc import Callable, Sequence

from luffa.spec import Word, rol

__all__: list[str] = []  # to be read; `rivals.new(name, implementation="reference")` runs it

Words = Sequence[Word]
Adder = Callable[[Words, Words], Word]
"""Adds some words and subtracts others, modulo 2³². Hardware brings its own, so the slowest terms are listed last."""

IV = tuple(0x40414243 + i * 0x04040404 for i in range(16))
FINAL = tuple(0xAAAAAAA0 + i for i in range(16))
"""The chaining value of the last call, whose message is the real chaining value."""

# For each W[j], the words that are added and those that are subtracted.
_W = (
    *[((5, 10, 13, 14), (7,)), ((6, 11, 14), (8, 15)), ((0, 7, 9, 15), (12,)), ((0, 8, 13), (1, 10))],
    *[((1, 2, 9), (11, 14)), ((3, 10, 15), (2, 12)), ((4, 13), (0, 3, 11)), ((1,), (4, 5, 12, 14))],
    *[((2, 13), (5, 6, 15)), ((0, 6, 14), (3, 7)), ((8, 15), (1, 4, 7)), ((8, 9), (0, 2, 5))],
    *[((1, 3, 10), (6, 9)), ((2, 4, 7, 10, 11), ()), ((3, 8), (5, 11, 12)), ((12, 13), (4, 6, 9))],
)
_S = ((-1, 3, 4, 19), (-1, 2, 8, 23), (-2, 1, 12, 25), (-2, 2, 15, 29))
_R = (3, 7, 13, 16, 19, 23, 27)
_FOLD = ((5, -5, 8), (-7, 8, -6), (-5, 5, 6), (-1, 5, 4), (-3, 0, -3), (6, -6, -4), (-4, 6, -7), (-11, 2, -2))
_MASK = 0xFFFFFFFF


def _add(plus: Words, minus: Words) -> Word:
    return (sum(plus) - sum(minus)) & _MASK


def _shift(x: Word, n: int) -> Word:
    return x << n & _MASK if n >= 0 else x >> -n


def _s(i: int, x: Word) -> Word:
    if i >= 4:
        return x >> i - 3 ^ x
    a, b, c, d = _S[i]
    return _shift(x, a) ^ _shift(x, b) ^ rol(x, c) ^ rol(x, d)


def f0(h: Words, m: Words, add: Adder = _add) -> list[Word]:
    """Return Q[0..15]."""
    d = [a ^ b for a, b in zip(m, h, strict=True)]
    w = [add([d[i] for i in plus], [d[i] for i in minus]) for plus, minus in _W]
    return [add([_s(j % 5, w[j]), h[(j + 1) % 16]], []) for j in range(16)]


def expand(h: Words, m: Words, q: Words, add: Adder = _add) -> Word:
    """Return the word that follows `q`: one sixteenth of f1, by expand1 twice and then by expand2."""
    j = len(q) - 16
    a, b, c = (rol(m[i % 16], i % 16 + 1) for i in (j, j + 3, j + 10))
    element = add([a, b, (j + 16) * 0x05555555], [c]) ^ h[(j + 7) % 16]
    if j < 2:
        return add([*(_s((i + 1) % 4, q[j + i]) for i in range(16)), element], [])
    return add([*q[j:-2:2], *map(rol, q[j + 1 : -2 : 2], _R), _s(4, q[-2]), element, _s(5, q[-1])], [])


def f2(m: Words, q: Words, add: Adder = _add) -> list[Word]:
    """Fold the message and Q[0..31] into the new chaining value."""
    x = q[16] ^ q[17] ^ q[18] ^ q[19] ^ q[20] ^ q[21] ^ q[22] ^ q[23]
    y = x ^ q[24] ^ q[25] ^ q[26] ^ q[27] ^ q[28] ^ q[29] ^ q[30] ^ q[31]
    n = []
    for i, (a, b, _) in enumerate(_FOLD):
        n.append(add([_shift(y, a) ^ _shift(q[16 + i], b) ^ m[i], x ^ q[24 + i] ^ q[i]], []))
    for i, (_, _, c) in enumerate(_FOLD):
        early = _shift(x, c) ^ q[16 + (i + 7) % 8] ^ q[8 + i]
        n.append(add([early, y ^ q[24 + i] ^ m[8 + i], rol(n[(i + 4) % 8], 9 + i)], []))
    return n


def compress(h: Words, m: Words, add: Adder = _add) -> list[Word]:
    """Return the chaining value that follows `h` under the block `m`. The digest is `compress(FINAL, h)[8:]`.

    >>> hex(compress(FINAL, compress(IV, [0x80] + [0] * 15))[8])  # the empty message
    '0xbfc4ca82'
    """
    q = f0(h, m, add)
    while len(q) < 32:
        q.append(expand(h, m, q, add))
    return f2(m, q, add)


def padding(length: int) -> bytes:
    """Return what follows a message of `length` bytes: 80, zeros, then the length in bits."""
    return b"\x80" + bytes((55 - length) % 64) + (8 * length % 2**64).to_bytes(8, "little")
