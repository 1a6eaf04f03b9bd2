"""A second proof for four steps, which shares no search code with the first and uses no linear algebra.

Activity goes through MixWord one XOR at a time: one active input makes the output active, and two leave it open. Every
truncated trail obeys these rules, so the lightest trail that obeys them bounds the minimum from below.
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from luffa import spec
from luffa._checks import flag, integer
from luffa.variant import LUFFA, Variant, as_variant

Words: TypeAlias = NDArray[np.uint32]
Numbers: TypeAlias = NDArray[np.intp]
Ladder: TypeAlias = list[tuple[int, int | None]]
"""Operations on word 0 or 1: a rotation, or for None the XOR of the other word."""

_STEPS = 4
_MAX_WEIGHT = 33
_MAX_COLUMNS = 1 << 25  # some two gigabytes in all


def _weight(words: Words) -> Numbers:
    return np.asarray(np.bitwise_count(words).sum(axis=0, dtype=np.intp))


def _check_size(columns: float) -> None:
    if columns > _MAX_COLUMNS:
        raise ValueError("the ladder bound would need too much memory for this variant; lower max_weight")


def _least_weight(ladder: Ladder, words: Words, bits: int) -> Numbers:
    """Count the outputs that are active however the open ones turn out."""
    surely, maybe = list(words), list(words)
    for k, n in ladder:
        if n is None:
            surely[k], maybe[k] = surely[0] & ~maybe[1] | surely[1] & ~maybe[0], maybe[0] | maybe[1]
        else:
            surely[k], maybe[k] = spec.rol(surely[k], n, bits), spec.rol(maybe[k], n, bits)
    return _weight(np.array(surely))


def _images(ladder: Ladder, words: Words, room: Numbers, bits: int) -> tuple[Words, Numbers]:
    """Return what the columns of `words` can become within their room, and which column each came from."""
    words, source = words.copy(), np.arange(words.shape[1])
    for done, (k, n) in enumerate(ladder):
        if n is not None:
            words[k] = spec.rol(words[k], n, bits)
            continue
        keep = _least_weight(ladder[done:], words, bits) <= room[source]
        words, source = words[:, keep], source[keep]
        undecided = words[0] & words[1]
        _check_size(np.exp2(np.bitwise_count(undecided), dtype=np.float64).sum())
        words[k] = words[0] ^ words[1]
        while (split := np.flatnonzero(undecided)).size:
            active, rest = words[:, split], undecided[split] & (undecided[split] - 1)
            active[k] |= undecided[split] ^ rest
            undecided[split] = rest
            words, source, undecided = np.hstack([words, active]), np.r_[source, source[split]], np.r_[undecided, rest]
    keep = _weight(words) <= room[source]
    return words[:, keep], source[keep]


def _light_pairs(forward: Ladder, backward: Ladder, most: int, variant: Variant) -> Words:
    """Return a rotation of each pair of steps that weighs at most `most`, as a column of four words."""
    bits, found = variant.word_bits, []
    even = np.zeros(1, np.uint32)
    for position in range(0, bits, 2):
        even = np.r_[even, even | 1 << position]
    firsts = np.unique(np.min([spec.rol(even, n, bits) for n in range(0, bits, 2)], axis=0))
    for ladder, offset in ((forward, 0), (backward, variant.rotations[3])):
        for count in range(most // 2 + 1):
            seconds = spec.rol(even[np.bitwise_count(even) <= most // 2 - count], offset, bits)
            lighter = np.array(np.meshgrid(firsts[np.bitwise_count(firsts) == count], seconds)).reshape(2, -1)
            images, source = _images(ladder, lighter, most - _weight(lighter), bits)
            found.append(np.vstack([lighter[:, source], images][:: 1 if ladder is forward else -1]))
    halves = np.unique(np.hstack(found), axis=1)
    halves = halves[:, _weight(halves) > 0]
    pairs, size = [halves], 0
    light = halves[:, _weight(halves) <= most // 2]
    for other in np.unique(np.hstack([spec.rol(light, n, bits) for n in range(1, bits, 2)]), axis=1).T[:, :, None]:
        pairs.append(halves[:, _weight(halves) + _weight(other) <= most] | other)
        size += pairs[-1].shape[1]
        _check_size(size)
    return np.hstack(pairs)


def ladder_bound(variant: Variant = LUFFA, *, max_weight: int, linear: bool = False) -> int:
    """Return a lower bound on the active S-boxes of four truncated steps, by rules for single XORs.

    It is the weight of the lightest trail that obeys the rules, or `max_weight` + 1 if that is less. The variant must
    have four steps, and an even word size and σ1 to σ3, as Luffa has.

    >>> ladder_bound(Variant(steps=4), max_weight=12)
    13
    """
    budget, bits = integer("max_weight", max_weight, 0, _MAX_WEIGHT), as_variant(variant).word_bits
    if variant.steps != _STEPS or any(n % 2 for n in (bits, *variant.rotations[:3])):
        raise ValueError(f"the ladder bound needs {_STEPS} steps, an even word size and even rotations σ1 to σ3")
    # A mask goes against each XOR: where a difference takes r ^= l, a mask takes l ^= r.
    target = 0 if flag("linear", linear) else 1
    forward: Ladder = []
    for i, n in enumerate(variant.rotations):
        forward += [((target + i) % 2, None), (i % 2, n)]
    backward: Ladder = [(k, None if n is None else -n) for k, n in reversed(forward)]

    # Steps 0 and 1, or else steps 2 and 3, take at most half of the budget.
    pairs, lightest = _light_pairs(forward, backward, budget // 2, variant), budget + 1
    for ladder, ends in ((forward, pairs[2:]), (backward, pairs[:2])):
        totals = _weight(pairs)
        for reserved in (1, 0):
            ends, source = _images(ladder, ends, budget - totals - reserved, bits)
            totals = totals[source] + _weight(ends)
        lightest = int(totals.min(initial=lightest))
    return lightest
