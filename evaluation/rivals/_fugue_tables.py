"""Derives every constant of the three C forms of Fugue from the reference."""

from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from itertools import combinations
from operator import xor

from luffa.evaluation.rivals.fugue import M, inverses, multiply, sbox, super_mix

_NOTHING = 0x80
"""The index for which a byte shuffle gives 0."""
_CELLS = [(i, j) for j in range(4) for i in range(4)]
"""The row and the column of each of SMIX's 16 bytes."""

MULTIPLES = (1, 1, 1, 1, 2, 4, 4, 4, 7, 7, 7)
"""Super-Mix is the sum of one byte permutation of each of these multiples of its input."""


def _unit(position: int, value: int = 1) -> bytes:
    return bytes(value * (index == position) for index in range(16))


def _input(i: int, j: int) -> int:
    """Return where the shuffle form holds row i of column j on entering SMIX. Its columns run 3, 0, 1, 2."""
    return 4 * ((j + 1) % 4) + i


def portable_tables() -> bytes:
    """For each byte of row 0, what it adds to columns 0 and 1, interleaved, and to columns 2 and 3."""
    products = {factor: [multiply(factor, value) for value in sbox()] for factor in range(8)}
    tables: list[bytes] = []
    for j in range(4):
        image = super_mix(_unit(4 * j))
        for pair in (image[:8], image[8:]):
            interleaved = [products[pair[4 * half + row]] for row in range(4) for half in range(2)]
            tables += map(bytes, zip(*interleaved, strict=True))
    return b"".join(tables)


def _assign(terms: Sequence[tuple[int, int]], free: frozenset[int]) -> dict[int, int] | None:
    """Give each (source, coefficient) some of the free permutations, whose multiples sum to the coefficient."""
    if not terms:
        return {}
    source, coefficient = terms[0]
    for chosen in (c for size in (1, 2, 3) for c in combinations(sorted(free), size)):
        fits = reduce(xor, (MULTIPLES[slot] for slot in chosen)) == coefficient
        if fits and (rest := _assign(terms[1:], free.difference(chosen))) is not None:
            return rest | dict.fromkeys(chosen, source)
    return None


def permutations() -> list[bytes]:
    """Return the shuffle for each of `MULTIPLES`."""
    images = {_input(i, j): super_mix(_unit(4 * j + i)) for i, j in _CELLS}
    sources = []
    for target in range(16):
        terms = [(source, image[target]) for source, image in images.items() if image[target]]
        found = _assign(sorted(terms, key=lambda term: -term[1]), frozenset(range(len(MULTIPLES))))
        assert found is not None
        sources.append(found)
    return [bytes(found.get(slot, _NOTHING) for found in sources) for slot in range(len(MULTIPLES))]


def _span(basis: Iterable[int]) -> list[int]:
    elements = [0]
    for vector in basis:
        elements += [element ^ vector for element in elements]
    return elements


def shuffle_tables() -> bytes:
    """Hamburg's S-box, the multiples of its output and the permutations, all in the basis of the tower field.

    Write x = i·t + k over GF(16), with t² + a·t + a = 0, and j = i + k. With N = a·i² + a·i·k + k² the norm of x,
    p = j + 1/(1/i + a/k) is N/(k + a·i), q = i + 1/(1/j + a/k) is N/(k + a·j), and
    1/x = (1 + t/a + t/a²)/p + (t/a²)/q. The inverse of 0 is `_NOTHING`, which acts as infinity.
    """

    def over(x: int, y: int) -> int:
        return multiply(x, inverses()[y])

    def square(x: int) -> int:
        return multiply(x, x)

    subfield = [x for x in range(256) if square(square(square(square(x)))) == x]
    nibbles = _span(subfield[1 << n] for n in range(4))  # a sorted subspace has a basis at the powers of two
    a, t = next((a, t) for a in nibbles for t in range(256) if t not in nibbles and square(t) == multiply(a, t ^ 1))
    back = bytes(multiply(i, t) ^ k for i in nibbles for k in nibbles)
    into = bytes(map(back.index, range(256)))

    def quotients(numerator: int, encode: Callable[[int], int], at_zero: int) -> bytes:
        return bytes([at_zero, *(encode(over(numerator, n)) for n in nibbles[1:])])

    def output(factor: int, numerator: int) -> bytes:
        return quotients(numerator, lambda inverse: into[multiply(factor, sbox()[inverses()[inverse]] ^ 0x63)], 0)

    for_q = over(t, square(a))
    for_p = 1 ^ over(t, a) ^ for_q
    tables = [into[:16], into[::16], back[:16], back[::16]]
    tables += [quotients(numerator, nibbles.index, _NOTHING) for numerator in (1, a)]
    tables += [output(factor, numerator) for factor in (1, 2, 4) for numerator in (for_p, for_q)]
    return b"".join([*tables, super_mix(b"\x63" * 16).translate(into), *permutations()])


def aesni_tables() -> bytes:
    """The shuffles before and after the AES instructions, for a state held row by row.

    With c = MixColumns(U), row i of M·U is 2·c[i+1] + c[i+3] + U[i+1] + U[i+3]. MixColumns of (0, 0, 0, d) is
    (d, d, 3d, 2d). Twice that, plus (3d, 3d, d, 0), is (d, d, 7d, 4d): just what d[i] adds along row i.
    """

    def entering(i: int, j: int) -> int:
        return 4 * (i % 4) + (j + 1) % 4

    def before(source: Callable[[int, int], int]) -> bytes:
        """Bring source(row, column) to MixColumns, allowing for ShiftRows."""
        return bytes(source(i, (j - i) % 4) for i, j in _CELLS)

    def after(source: Callable[[int, int], int]) -> bytes:
        """Make source(i, j) a term of V[i][j], allowing for the rotation that ends Super-Mix."""
        return bytes(source(i, (i + j) % 4) for i in range(4) for j in range(4))

    def row_term(n: int) -> bytes:
        return before(lambda row, i: entering(i, i + n) if row == 3 else _NOTHING)

    def plain(n: int) -> bytes:
        """Fetch U[i+n][j] from AESENCLAST's output, where ShiftRows has moved it."""
        return after(lambda i, j: entering(i + n - (j + 1), j))

    def columns(n: int) -> bytes:
        return after(lambda i, j: 4 * j + (i + n) % 4)

    filler = bytes(multiply(factor, sbox()[0]) for factor in (0, 0, 2, 3)) * 4  # cancels the S-boxes of the zeros
    rows = after(lambda i, j: {1: 4 * i + 2, 7: 4 * i, 4: _NOTHING}[M[j][i]])
    y = [plain(1), plain(3), columns(3), rows]
    return b"".join([*map(row_term, (1, 2, 3)), before(entering), filler, *y, columns(1)])


DERIVATIONS = {"portable": portable_tables, "shuffle": shuffle_tables, "aesni": aesni_tables}
