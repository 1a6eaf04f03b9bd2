"""The reference: Luffa as its specification states it, each layer with its inverse beside it.

A block is eight words a0..a7, and the state is w blocks. The layers use only ^, & and rotation, so a word may be an
int, a NumPy array of unsigned integers, or a symbolic word with those operators and a `rotate_left` method.
"""

from collections.abc import Callable, Sequence
from functools import cache, reduce
from operator import and_, xor
from typing import Any, TypeAlias

from luffa._checks import integer, integers
from luffa.variant import LUFFA, Variant, as_variant

Word: TypeAlias = Any
Block: TypeAlias = tuple[Word, ...]
State: TypeAlias = tuple[Block, ...]
Lookup: TypeAlias = Callable[[tuple[int, ...], Sequence[Word], int], Sequence[Word]]
"""A way to apply an S-box to four words, with the signature of `substitute`. Solvers and hardware bring their own."""
Observer: TypeAlias = Callable[[str, Block], None]
"""Called with the name and the value of every intermediate block."""

WIDTHS = {224: 3, 256: 3, 384: 4, 512: 5}
"""The number of blocks in the state, w, for each digest size."""
IV = (
    (0x6D251E69, 0x44B051E0, 0x4EAA6FB4, 0xDBF78465, 0x6E292011, 0x90152DF4, 0xEE058139, 0xDEF610BB),
    (0xC3B44B95, 0xD9D2F256, 0x70EEE9A0, 0xDE099FA3, 0x5D9B0557, 0x8FC944B3, 0xCF1CCF0E, 0x746CD581),
    (0xF7EFC89D, 0x5DBA5781, 0x04016CE5, 0xAD659C05, 0x0306194F, 0x666D1836, 0x24AA230A, 0x8B264AE7),
    (0x858075D5, 0x36D79CCE, 0xE571F7D7, 0x204B1F67, 0x35870C6A, 0x57E9E923, 0x14BCB808, 0x7CDE72CE),
    (0x6C68E9BE, 0x5EC41E22, 0xC825B7C7, 0xAFFB4363, 0xF5DF3999, 0x0FC688F1, 0xB07224CC, 0x03E86CEA),
)
INJECTION = {
    3: ((3, 2, 2, 1), (2, 3, 2, 2), (2, 2, 3, 4)),
    4: ((4, 6, 6, 7, 1), (7, 4, 6, 6, 2), (6, 7, 4, 6, 4), (6, 6, 7, 4, 8)),
    5: (
        (15, 8, 10, 10, 8, 1),
        (8, 15, 8, 10, 10, 2),
        (10, 8, 15, 8, 10, 4),
        (10, 10, 8, 15, 8, 8),
        (8, 10, 10, 8, 15, 16),
    ),
}
"""MI for each w, over GF(2^8): row j gives X_j from H_0..H_{w-1} and, last, the message block."""
CONSTANT_SEEDS = (0x181CCA53380CDE06, 0x5B6F0876F16F8594, 0x7E106CE938979CB0, 0xBB62F36492E93C29, 0x9A025047CFF2A940)
CONSTANT_FEEDBACK = 0xC4D6496C55C61C8D


def _unobserved(name: str, block: Block) -> None:
    pass


# The permutation Q_j


def rol(word: Word, n: int, word_bits: int = 32) -> Word:
    """Rotate a word by n bits towards its top bit; a negative n rotates the other way.

    >>> hex(rol(0x80000001, 4))
    '0x18'
    """
    n %= word_bits
    if hasattr(word, "rotate_left"):
        return word.rotate_left(n)
    return (word << n | word >> (word_bits - n)) & ((1 << word_bits) - 1) if n else word


@cache
def normal_form(sbox: tuple[int, ...]) -> tuple[int, ...]:
    """Return the S-box's algebraic normal form: bit i of entry u says whether y_i has the monomial x^u.

    >>> normal_form(LUFFA.sbox)[0b0011]  # only y1 contains x0·x1
    2
    """
    return tuple(reduce(xor, (sbox[x] for x in range(16) if x & u == x)) for u in range(16))


def substitute(sbox: tuple[int, ...], x: Sequence[Word], word_mask: int) -> list[Word]:
    """Apply an S-box to the crumb at every bit position of four words, x[0] giving the lowest bit.

    >>> substitute(LUFFA.sbox, [0b10, 0, 0, 0], 0b11)  # S(0) = 0b1101 at position 0, S(1) = 0b1110 at position 1
    [1, 2, 3, 3]
    """
    form = normal_form(sbox)
    monomials = {u: reduce(and_, (x[i] for i in range(4) if u >> i & 1)) for u in range(1, 16) if form[u]}
    monomials[0] = word_mask
    return [reduce(xor, (term for u, term in monomials.items() if form[u] >> i & 1)) for i in range(4)]


def crumb_words(variant: Variant = LUFFA) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """Return which words give x0..x3 in each of SubCrumb's two groups.

    >>> crumb_words()
    ((0, 1, 2, 3), (5, 6, 7, 4))
    """
    return (0, 1, 2, 3), (5, 6, 7, 4) if variant.shuffle else (4, 5, 6, 7)


def sub_crumb(a: Sequence[Word], variant: Variant = LUFFA, lookup: Lookup = substitute) -> Block:
    """SubCrumb: the S-box on both groups of four words. Each output bit returns to the word its input came from.

    >>> sub_crumb([0] * 8, Variant(word_bits=1))
    (1, 0, 1, 1, 1, 1, 0, 1)
    """
    out = list(a)
    for group in crumb_words(variant):
        for k, y in zip(group, lookup(variant.sbox, [a[k] for k in group], variant.word_mask), strict=True):
            out[k] = y
    return tuple(out)


def sub_crumb_inverse(a: Sequence[Word], variant: Variant = LUFFA, lookup: Lookup = substitute) -> Block:
    """Undo `sub_crumb`."""
    return sub_crumb(a, variant, lambda sbox, y, word_mask: lookup(tuple(map(sbox.index, range(16))), y, word_mask))


def mix_word(left: Word, right: Word, variant: Variant = LUFFA) -> tuple[Word, Word]:
    """MixWord: a Feistel ladder of four XORs and four rotations on a pair of words.

    >>> [f"{word:016b}" for word in mix_word(0, 1)]
    ['0100010000000001', '1000000000000010']
    """
    (s1, s2, s3, s4), n = variant.rotations, variant.word_bits
    right = right ^ left
    left = rol(left, s1, n) ^ right
    right = rol(right, s2, n) ^ left
    left = rol(left, s3, n) ^ right
    return left, rol(right, s4, n)


def mix_word_inverse(left: Word, right: Word, variant: Variant = LUFFA) -> tuple[Word, Word]:
    """Undo `mix_word`."""
    (s1, s2, s3, s4), n = variant.rotations, variant.word_bits
    right = rol(right, -s4, n)
    left = rol(left ^ right, -s3, n)
    right = rol(right ^ left, -s2, n)
    left = rol(left ^ right, -s1, n)
    return left, right ^ left


def mix_words(a: Sequence[Word], variant: Variant = LUFFA) -> Block:
    """Apply MixWord to the four pairs (a_k, a_{k+4}) of a block."""
    lefts, rights = zip(*(mix_word(a[k], a[k + 4], variant) for k in range(4)), strict=True)
    return lefts + rights


def mix_words_inverse(a: Sequence[Word], variant: Variant = LUFFA) -> Block:
    """Undo `mix_words`."""
    lefts, rights = zip(*(mix_word_inverse(a[k], a[k + 4], variant) for k in range(4)), strict=True)
    return lefts + rights


@cache
def step_constants(j: int, r: int) -> tuple[int, int]:
    """Return the two words that step r of Q_j adds, by clocking the 64-bit generator from Q_j's seed.

    >>> [f"{word:08x}" for word in step_constants(0, 1)]
    ['c0e65299', '441ba90d']
    """
    register, emitted = CONSTANT_SEEDS[integer("j", j, 0, 4)], []
    for _ in range(2 * integer("the step number", r, 0) + 2):
        register = (register << 1) % 2**64 ^ (CONSTANT_FEEDBACK if register >> 63 else 0)
        emitted.append(register >> 32)
        register = rol(register, 32, 64)
    return emitted[-2], emitted[-1]


def add_constant(a: Sequence[Word], j: int, r: int, variant: Variant = LUFFA) -> Block:
    """AddConstant: XOR the constants of step r of Q_j into a0 and a4. It is its own inverse."""
    if not variant.constants:
        return tuple(a)
    c0, c4 = (constant & variant.word_mask for constant in step_constants(j, r))
    return (a[0] ^ c0, *a[1:4], a[4] ^ c4, *a[5:])


def tweak(a: Sequence[Word], j: int, variant: Variant = LUFFA) -> Block:
    """Rotate a4..a7 left by j bits, as Q_j does before its first step.

    >>> tweak([1] * 8, 2)
    (1, 1, 1, 1, 4, 4, 4, 4)
    """
    return (*a[:4], *(rol(word, j if variant.tweak else 0, variant.word_bits) for word in a[4:]))


def tweak_inverse(a: Sequence[Word], j: int, variant: Variant = LUFFA) -> Block:
    """Undo `tweak`."""
    return tweak(a, -j, variant)


def step(
    a: Sequence[Word],
    j: int,
    r: int,
    variant: Variant = LUFFA,
    lookup: Lookup = substitute,
    observe: Observer = _unobserved,
) -> Block:
    """Step r of Q_j: SubCrumb, MixWord, AddConstant."""
    observe(f"Q{j} step {r} SubCrumb", a := sub_crumb(a, variant, lookup))
    observe(f"Q{j} step {r} MixWord", a := mix_words(a, variant))
    observe(f"Q{j} step {r} AddConstant", a := add_constant(a, j, r, variant))
    return a


def step_inverse(a: Sequence[Word], j: int, r: int, variant: Variant = LUFFA, lookup: Lookup = substitute) -> Block:
    """Undo `step`."""
    return sub_crumb_inverse(mix_words_inverse(add_constant(a, j, r, variant), variant), variant, lookup)


def permute(
    a: Sequence[Word],
    j: int = 0,
    variant: Variant = LUFFA,
    lookup: Lookup = substitute,
    observe: Observer = _unobserved,
) -> Block:
    """Q_j: the tweak, then the variant's steps.

    >>> permute_inverse(permute(range(8), j=2), j=2)
    (0, 1, 2, 3, 4, 5, 6, 7)
    """
    j = integer("j", j, 0, 4)
    observe(f"Q{j} tweak", a := tweak(_eight_words(a, variant), j, variant))
    for r in variant.step_numbers:
        a = step(a, j, r, variant, lookup, observe)
    return a


def permute_inverse(a: Sequence[Word], j: int = 0, variant: Variant = LUFFA, lookup: Lookup = substitute) -> Block:
    """Undo `permute`."""
    j, a = integer("j", j, 0, 4), _eight_words(a, variant)
    for r in reversed(variant.step_numbers):
        a = step_inverse(a, j, r, variant, lookup)
    return tweak_inverse(a, j, variant)


def _eight_words(a: Sequence[Word], variant: Variant) -> Block:
    if len(a) != 8:
        raise ValueError(f"a block has 8 words, not {len(a)}")
    n = as_variant(variant).word_bits
    if wide := [word for word in a if isinstance(word, int) and word >> n]:
        raise ValueError(f"{wide[0]:#x} is not a word of {n} bits")
    return tuple(a)


# The round


def add(*blocks: Sequence[Word]) -> Block:
    """XOR blocks word by word."""
    return tuple(reduce(xor, words) for words in zip(*blocks, strict=True))


def multiply(factor: int, a: Sequence[Word]) -> Block:
    """Multiply a block, read as a0 + a1·x + … + a7·x⁷ modulo x⁸+x⁴+x³+x+1, by a nonzero element of GF(2^8).

    >>> multiply(2, [0, 0, 0, 0, 0, 0, 0, 9])
    (9, 9, 0, 9, 9, 0, 0, 0)
    """
    terms = []
    for power in range(integer("factor", factor, 1, 255).bit_length()):
        if factor >> power & 1:
            terms.append(a)
        a = (a[7], a[0] ^ a[7], a[1], a[2] ^ a[7], a[3] ^ a[7], a[4], a[5], a[6])
    return add(*terms)


def inject(state: Sequence[Sequence[Word]], message: Sequence[Word]) -> State:
    """Return X_0..X_{w-1}, the message injection MI of a state and a message block."""
    if len(state) not in INJECTION:
        raise ValueError(f"a state has 3, 4 or 5 blocks, not {len(state)}")
    return tuple(add(*map(multiply, row, (*state, message))) for row in INJECTION[len(state)])


def inject_inverse(mixed: Sequence[Sequence[Word]], message: Sequence[Word]) -> State:
    """Return the state that `inject` maps to `mixed` under this message block.

    >>> inject_inverse(inject(IV, range(8)), range(8)) == IV
    True
    """
    from_message = inject([(0,) * 8] * len(mixed), message)
    return _solve([list(row[:-1]) for row in INJECTION[len(mixed)]], list(map(add, mixed, from_message)))


def _solve(matrix: list[list[int]], blocks: list[Block]) -> State:
    """Gauss-Jordan elimination over GF(2^8). No minor of MI is singular, so no row needs exchanging."""

    def times(p: int, q: int) -> int:
        return sum(bit << i for i, bit in enumerate(multiply(p, [q >> i & 1 for i in range(8)])))

    for i in range(len(blocks)):
        scale = next(f for f in range(1, 256) if times(f, matrix[i][i]) == 1)
        matrix[i], blocks[i] = [times(scale, q) for q in matrix[i]], multiply(scale, blocks[i])
        for k, row in enumerate(matrix):
            if k != i and (factor := row[i]):
                matrix[k] = [p ^ times(factor, q) for p, q in zip(row, matrix[i], strict=True)]
                blocks[k] = add(blocks[k], multiply(factor, blocks[i]))
    return tuple(blocks)


def round_function(
    state: Sequence[Sequence[Word]],
    message: Sequence[Word],
    variant: Variant = LUFFA,
    lookup: Lookup = substitute,
    observe: Observer = _unobserved,
) -> State:
    """One round: the message injection, then Q_j on block j."""
    observe("message", tuple(message))
    mixed = inject(state, message)
    for j, block in enumerate(mixed):
        observe(f"X{j} injection", block)
    return tuple(permute(block, j, variant, lookup, observe) for j, block in enumerate(mixed))


def round_inverse(state: Sequence[Sequence[Word]], message: Sequence[Word], variant: Variant = LUFFA) -> State:
    """Undo `round_function`, given its message block."""
    return inject_inverse([permute_inverse(block, j, variant) for j, block in enumerate(state)], message)


# The hash


def width(bits: int) -> int:
    """Return w, the number of blocks in the state, for a digest size.

    >>> width(384)
    4
    """
    if integer("the digest size", bits) not in WIDTHS:
        raise ValueError(f"the digest size must be 224, 256, 384 or 512, not {bits}")
    return WIDTHS[int(bits)]


def initial_state(bits: int = 256, variant: Variant = LUFFA, iv: Sequence[Sequence[int]] | None = None) -> State:
    """Return the standard IV for a digest size, or `iv` after checking that it is w blocks."""
    w, variant = width(bits), as_variant(variant)
    if iv is None:
        return tuple(tuple(word & variant.word_mask for word in block) for block in IV[:w])
    if len(iv) != w:
        raise ValueError(f"the IV of Luffa-{bits} has {w} blocks, not {len(iv)}")
    return tuple(integers("an IV block", block, 8, 0, variant.word_mask) for block in iv)


def pad(message: bytes, bit_length: int | None = None, variant: Variant = LUFFA) -> list[Block]:
    """Cut the first `bit_length` bits of a message, then a 1 bit, then 0 bits, into blocks of big-endian words.

    >>> [f"{word:08x}" for word in pad(b"abcde")[0][:3]]
    ['61626364', '65800000', '00000000']
    """
    bits = "".join(f"{byte:08b}" for byte in bytes(memoryview(message)))
    if bit_length is not None:
        bits = bits[: integer("bit_length", bit_length, 0, len(bits))]
    n = variant.word_bits
    bits += "1" + "0" * (-(len(bits) + 1) % (8 * n))
    words = [int(bits[i : i + n], 2) for i in range(0, len(bits), n)]
    return [tuple(words[i : i + 8]) for i in range(0, len(words), 8)]


def hash_blocks(
    blocks: Sequence[Sequence[Word]],
    bits: int = 256,
    variant: Variant = LUFFA,
    state: Sequence[Sequence[Word]] | None = None,
    observe: Observer = _unobserved,
) -> Block:
    """Absorb padded blocks into `state` (the IV by default), finalize, and return the digest's bits/32 words."""
    state = initial_state(bits, variant) if state is None else state
    blank = (0,) * 8
    if variant.blank_round == "always" or (variant.blank_round == "multi-block" and len(blocks) > 1):
        blocks = [*blocks, blank]
    for block in blocks:
        state = round_function(state, block, variant, observe=observe)
    observe("Z0 output", output := add(*state))
    if bits > 256:
        observe("Z1 output", more := add(*round_function(state, blank, variant, observe=observe)))
        output += more
    return output[: bits // 32]


def to_bytes(words: Sequence[int], variant: Variant = LUFFA) -> bytes:
    """Join words big-endian. Toy words that do not fill the last byte are followed by 0 bits.

    >>> to_bytes([0x61626364])
    b'abcd'
    """
    length = len(words) * variant.word_bits
    number = reduce(lambda high, word: high << variant.word_bits | int(word), words, 0)
    return (number << -length % 8).to_bytes((length + 7) // 8)


def digest(
    message: bytes,
    bits: int = 256,
    bit_length: int | None = None,
    variant: Variant = LUFFA,
    iv: Sequence[Sequence[int]] | None = None,
    observe: Observer = _unobserved,
) -> bytes:
    """Hash a message, or its first `bit_length` bits.

    >>> digest(b"abc").hex()[:16]
    'f29311b87e9e40de'
    """
    state = initial_state(bits, variant, iv)
    return to_bytes(hash_blocks(pad(message, bit_length, variant), bits, variant, state, observe), variant)
