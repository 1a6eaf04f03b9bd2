"""The reference for round-2 Keccak-256, which differs from SHA3-256 only in its padding.

The state is 25 lanes, lane (x, y) at index x + 5y. A lane is an int or a hardware word.
"""

from collections.abc import Callable, Sequence
from functools import cache, reduce
from operator import xor

from luffa.spec import Word, rol

__all__: list[str] = []  # to be read; `rivals.new(name, implementation="reference")` runs it

ROUNDS = 24
RATE = 136
"""Bytes in a block."""

Lanes = Sequence[Word]


@cache
def round_constants() -> tuple[int, ...]:
    """Return the 24 constants of ι, by clocking the generator z⁸+z⁶+z⁵+z⁴+1.

    >>> hex(round_constants()[23])
    '0x8000000080008008'
    """
    register, constants = 1, [0] * ROUNDS
    for u in range(7 * ROUNDS):
        constants[u // 7] |= (register & 1) << 2 ** (u % 7) - 1
        register = register << 1 ^ 0x171 * (register >> 7)
    return tuple(constants)


def _rho_pi(a: Lanes) -> Lanes:
    b, x, y = list(a), 1, 0
    for u in range(1, 25):
        lane, x, y = a[x + 5 * y], y, (2 * x + 3 * y) % 5
        b[x + 5 * y] = rol(lane, u * (u + 1) // 2, 64)
    return b


def keccak_round(a: Lanes, constant: Word, cut: Callable[[Lanes], Lanes] = list) -> Lanes:
    """One round: θ, ρ, π, χ and ι. The live lanes pass through `cut` wherever Akın et al.'s pipeline has registers.

    >>> keccak_round([0] * 25, 1)[:2]
    [1, 0]
    """
    live = cut([*a, *(reduce(xor, a[x::5]) for x in range(5))])
    live = cut([*live[:25], *(live[25 + (x - 1) % 5] ^ rol(live[25 + (x + 1) % 5], 1, 64) for x in range(5))])
    b = cut(_rho_pi(cut([live[i] ^ live[25 + i % 5] for i in range(25)])))
    a = [b[y + x] ^ (~b[y + (x + 1) % 5] & b[y + (x + 2) % 5]) for y in range(0, 25, 5) for x in range(5)]
    return [a[0] ^ constant, *a[1:]]


def add_block(state: Lanes, block: Lanes) -> Lanes:
    """XOR a block of 17 lanes into the state."""
    return [*map(xor, state, block), *state[len(block) :]]


def absorb(state: Lanes, block: Lanes) -> Lanes:
    """Add a block, and apply Keccak-f[1600]."""
    return reduce(keccak_round, round_constants(), add_block(state, block))


def padding(length: int) -> bytes:
    """Return what follows a message of `length` bytes: 01, the digest's and the block's size, 01, then zeros."""
    return bytes([1, 32, RATE, 1]) + bytes(-(length + 4) % RATE)
