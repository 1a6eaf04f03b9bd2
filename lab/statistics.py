"""Seeded samples, and exact intervals and tests for shares."""

import hashlib
import math
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from luffa._checks import integer

__all__ = ["interval", "random_blocks", "same_share_p_value"]


def random_blocks(seed: int, count: int, word_bits: int = 32, start: int = 0) -> NDArray[np.uint32]:
    """Return blocks start..start+count−1 of a seed's sequence, as uint32 (count, 8).

    Block i is the BLAKE2s hash of "seed/i", so it is the same on every machine, library version and shard.

    >>> bool((random_blocks(7, 5)[3] == random_blocks(7, 1, start=3)).all())
    True
    """
    seed = integer("seed", seed, 0)
    data = b"".join(hashlib.blake2s(b"%d/%d" % (seed, i)).digest() for i in range(start, start + count))
    return np.array(np.frombuffer(data, ">u4") & (2**word_bits - 1), np.uint32).reshape(-1, 8)


def interval(successes: int, trials: int, confidence: float = 0.95) -> tuple[float, float]:
    """Return the Clopper–Pearson interval, which holds the true share with at least the given probability.

    >>> [round(end, 3) for end in interval(0, 100)]
    [0.0, 0.036]
    """
    from scipy.special import betaincinv

    trials = integer("trials", trials, 1)
    successes = integer("successes", successes, 0, trials)
    if not 0 < confidence < 1:
        raise ValueError(f"confidence must lie between 0 and 1, not {confidence}")
    tail, failures = (1 - float(confidence)) / 2, trials - successes
    low = float(betaincinv(successes, failures + 1, tail)) if successes else 0.0
    return low, float(betaincinv(successes + 1, failures, 1 - tail)) if failures else 1.0


def same_share_p_value(successes: int, trials: int, other_successes: int, other_trials: int) -> float:
    """Return the two-sided p-value of Fisher's exact test that two samples have the same true share.

    >>> round(same_share_p_value(0, 100, 5, 100), 3)
    0.059
    """
    total = successes + other_successes
    splits = range(max(0, total - other_trials), min(trials, total) + 1)
    ways = {k: math.comb(trials, k) * math.comb(other_trials, total - k) for k in splits}
    return float(Fraction(sum(count for count in ways.values() if count <= ways[successes]), sum(ways.values())))
