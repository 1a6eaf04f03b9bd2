"""Trails through Q_0, Q_1 and Q_2 at once that one message difference starts and the next injection cancels.

MixWord treats its four word pairs alike, so it maps "the same words differ at each position of a pattern" to the same
words on another pattern. One cancelled difference, (0d, 08, 02), fits in four words and so has that form too. All
three permutations can therefore follow one sequence of activity patterns, each with its own differences. The tweak
would pull their patterns apart, so with it the first pattern must leave a4..a7 alone.

A column is the eight bits at one position of a block: a field element, and two crumbs.
"""

import random
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import combinations
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from luffa import spec
from luffa.analysis import injection
from luffa.analysis.attacks._free_start import column
from luffa.variant import Variant

Pattern: TypeAlias = tuple[int, int]
"""The active positions of the first group, and of the second."""

FROM_MESSAGE = np.array([[injection.GF256.times(row[-1], m) for m in range(256)] for row in injection.matrix(3)])
"""Entry [j, m] is what a message column m adds to X_j."""

_SPREADS = (0x01, 0x10, 0x11)  # a 4-bit difference times these is a column active in the first, second or both groups
_PATTERNS_KEPT = 40
_TRAILS_FOR_EACH_PATTERN = 4


@dataclass(frozen=True)
class CollisionTrail:
    """A trail for each of Q_0, Q_1 and Q_2.

    Attributes:
        patterns: the activity pattern of each step.
        words: for each Q_j and step, which of a group's four words differ after an active S-box.
        weights: for each Q_j and step, −log2 of the probability, given the likeliest message difference.
    """

    patterns: tuple[Pattern, ...]
    words: tuple[tuple[int, ...], ...]
    weights: tuple[tuple[float, ...], ...]

    @property
    def active(self) -> tuple[int, ...]:
        """The active S-boxes of one permutation in each step."""
        return tuple(left.bit_count() + right.bit_count() for left, right in self.patterns)

    def rotated(self, n: int, variant: Variant) -> "CollisionTrail":
        """Return the same trail n positions higher, where it meets other constants."""
        return replace(self, patterns=tuple(_rotate(pattern, n, variant) for pattern in self.patterns))

    def leaving(self, j: int, step: int) -> spec.Block:
        """Return the difference that leaves SubCrumb in Q_j, the trail's first step being step 0."""
        (left, right), words = self.patterns[step], self.words[j][step]
        return spec.add(column(words, left), column(words << 4, right))

    def first_columns(self) -> Iterator[tuple[int, tuple[int, ...]]]:
        """Yield each active position of the first step, with the three columns that leave its SubCrumb."""
        for spread, positions in zip(_SPREADS, _split(self.patterns[0]), strict=True):
            for position in range(positions.bit_length()):
                if positions >> position & 1:
                    yield position, tuple(words[0] * spread for words in self.words)


def _rotate(pattern: Pattern, n: int, variant: Variant) -> Pattern:
    return spec.rol(pattern[0], n, variant.word_bits), spec.rol(pattern[1], n, variant.word_bits)


def _split(pattern: Pattern) -> tuple[int, int, int]:
    left, right = pattern
    return left & ~right, right & ~left, left & right


@cache
def output_differences(variant: Variant) -> NDArray[np.int64]:
    """Return SubCrumb's output difference at [d, x], for a column x and an input difference d."""
    x = np.arange(256)
    words = spec.sub_crumb([x >> k & 1 for k in range(8)], variant)
    image = np.sum([(word & 1) << k for k, word in enumerate(words)], axis=0)
    return np.asarray(image ^ image[x[:, None] ^ x])


@cache
def _column_weights(variant: Variant) -> NDArray[np.float64]:
    counts = np.array([np.bincount(row, minlength=256) for row in output_differences(variant)])
    with np.errstate(divide="ignore"):
        return np.asarray(8 - np.log2(counts))


def likeliest_message_difference(leaving: tuple[int, ...], variant: Variant) -> int:
    """Return the message column whose difference most often makes these three columns leave the first SubCrumb."""
    return int(_column_weights(variant)[FROM_MESSAGE, np.array(leaving)[:, None]].sum(axis=0).argmin())


def _expand(pattern: Pattern, variant: Variant) -> tuple[Pattern, ...]:
    patterns = [pattern]
    while len(patterns) < variant.steps:
        patterns.append(spec.mix_word(*patterns[-1], variant))
    return tuple(patterns)


def _light_patterns(variant: Variant) -> list[tuple[Pattern, ...]]:
    """Find light words of the code of pattern sequences, by Lee and Brickell's information-set decoding."""
    n, generator = variant.word_bits, random.Random(0)

    def codeword(first: Pattern) -> int:
        return sum((right << n | left) << 2 * n * step for step, (left, right) in enumerate(_expand(first, variant)))

    basis = [codeword((1 << i, 0)) for i in range(n)]
    light: set[int] = set()
    if not variant.tweak:
        basis += [codeword((0, 1 << i)) for i in range(n)]
        # Decoding twice the dimension misses long words, but these tend to have three light steps somewhere.
        for first, _, _ in _light_patterns(variant.replace(steps=3)) if variant.steps > 3 else ():
            for _shift in range(variant.steps - 2):
                light.add(codeword(first))
                first = spec.mix_word_inverse(*first, variant)
    for _trial in range(min(10 * variant.steps**2, 200)):
        for i in range(len(basis)):
            row = basis[i]
            while not row & (pivot := 1 << generator.randrange(row.bit_length())):
                pass
            basis = [other ^ row if other & pivot and other != row else other for other in basis]
        light.update(sorted(basis + [a ^ b for a, b in combinations(basis, 2)], key=int.bit_count)[:8])

    firsts: dict[Pattern, None] = {}
    for word in sorted(sorted(light), key=int.bit_count):
        first = word & variant.word_mask, word >> n & variant.word_mask
        firsts[min(_rotate(first, k, variant) for k in range(n))] = None
        if len(firsts) == _PATTERNS_KEPT:
            break
    return [_expand(first, variant) for first in firsts]


def _best_endings(
    patterns: tuple[Pattern, ...], last: int, variant: Variant
) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """For each 4-bit difference leaving the first step, return the lightest way on to `last`: words, and weights."""
    table, choices = _column_weights(variant), np.arange(16)
    words, weights = choices[:, None], np.where(choices == last, 0, np.inf)[:, None]
    for pattern in reversed(patterns[1:]):
        by_group = zip(pattern, (table[:16, :16], table[::16, ::16]), strict=True)
        step = np.sum([active.bit_count() * group for active, group in by_group if active], axis=0)
        following = (step + weights.sum(axis=1)).argmin(axis=1)
        words = np.column_stack([choices, words[following]])
        weights = np.column_stack([step[choices, following], weights[following]])
    return words, weights  # the last column of the weights only marks dead ends


@cache
def _first_step_weights(spread: int, variant: Variant) -> NDArray[np.float64]:
    """Return one column's weight at [j, a, b, c], when a, b and c leave Q_0, Q_1 and Q_2."""
    q0, q1, q2 = _column_weights(variant)[FROM_MESSAGE][:, :, np.arange(16) * spread]
    each = np.array(np.broadcast_arrays(q0[:, :, None, None], q1[:, None, :, None], q2[:, None, None, :]))
    return np.take_along_axis(each, each.sum(axis=0).argmin(axis=0)[None, None], axis=1)[:, 0]


def log2_solving_seconds(weights: NDArray[np.float64]) -> NDArray[np.float64]:
    """Estimate SAT's time for three separate trails of these weights; a rough fit to 5 steps."""
    return np.asarray(np.logaddexp2.reduce((weights - 140) / 5, axis=0))


@cache
def collision_trails(variant: Variant) -> tuple[CollisionTrail, ...]:
    """Return the lightest trails found, best first. The search is a heuristic, and proves nothing about others.

    >>> collision_trails(Variant(steps=1))[0].words
    ((13,), (8,), (2,))
    """
    (ending,) = (state for _, *state in injection.cancellations(3) if max(state) < 16)
    ranked = []
    for patterns in _light_patterns(variant):
        words, later = zip(*(_best_endings(patterns, last, variant) for last in ending), strict=True)
        by_spread = zip(_SPREADS, _split(patterns[0]), strict=True)
        first = np.sum(
            [on.bit_count() * _first_step_weights(spread, variant) for spread, on in by_spread if on], axis=0
        )
        cost = log2_solving_seconds(first + np.meshgrid(*(rows.sum(axis=1) for rows in later), indexing="ij"))
        for best in cost.argsort(axis=None, kind="stable")[:_TRAILS_FOR_EACH_PATTERN]:
            if np.isfinite(cost[choice := np.unravel_index(best, cost.shape)]):
                trail = CollisionTrail(
                    patterns,
                    tuple(tuple(words[j][d].tolist()) for j, d in enumerate(choice)),
                    tuple((float(first[j][choice]), *later[j][d, :-1].tolist()) for j, d in enumerate(choice)),
                )
                ranked.append((cost[choice], trail))
    return tuple(trail for _, trail in sorted(ranked, key=lambda entry: entry[0]))
