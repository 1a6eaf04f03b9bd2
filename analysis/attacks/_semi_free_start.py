"""The generic semi-free-start collision (§5): with the IV free, each permutation's input is chosen on its own."""

from functools import reduce

import numpy as np

from luffa.analysis.attacks._experiment import (
    Experiment,
    SmallCollision,
    admit_small,
    growing_ranges,
    log2_query_seconds,
    with_tables,
)
from luffa.analysis.attacks._limits import Estimate
from luffa.analysis.attacks._mode import Mode
from luffa.analysis.injection import inverse
from luffa.lab.progress import progress


def semi_free_start_estimate(mode: Mode) -> Estimate:
    """Return roughly what `semi_free_start_collision` needs."""
    pairs = (mode.w - 1) / mode.w * mode.block_bits
    return with_tables(mode, pairs + 6 + log2_query_seconds(mode), pairs + 7)


def semi_free_start_collision(mode: Mode, insist: bool = False) -> SmallCollision:
    """Find an IV and two two-block messages that collide, in 2^((w−1)/w·n_b) queries to each permutation.

    Fix the first block's difference. Each pair of inputs to Q_j then names the one difference in the second block that
    would cancel its output difference, and w pairs must name the same: a w-way collision on n_b bits.

    >>> from luffa.analysis.attacks import RandomPermutations
    >>> found = semi_free_start_collision(mode := Mode(RandomPermutations(12)))
    >>> [mode.digest(message, found.iv) == found.digest for message in found.messages]
    [True, True]
    """
    w, n = mode.w, mode.block_bits
    pairs = (w - 1) / w * n
    admit_small("the semi-free-start attack", mode, semi_free_start_estimate(mode), insist)
    undo = inverse(mode.matrix, mode.field)
    if not all(row[-1] for row in undo):
        raise ValueError(f"over GF(2^{mode.field_bits}) this injection cancels no difference in all {w} blocks")
    scales = [mode.field.reciprocal(row[-1]) for row in undo]

    experiment = Experiment("The generic semi-free-start attack", mode)
    with progress("Listing output differences") as advance:
        for difference in range(1, 1 << n):
            entering = mode.inject([0] * w, difference)
            inputs, named = np.zeros((2, w, 0), np.uint64)
            for numbers in growing_ranges(2 ** (pairs - 1), 1 << n - 1):
                # Leaving out the top bit of the difference meets each pair once.
                tops = (d.bit_length() - 1 for d in entering)
                more = [numbers >> top << top + 1 | numbers & (1 << top) - 1 for top in tops]
                leaving = (experiment.query(j, x) ^ experiment.query(j, x ^ entering[j]) for j, x in enumerate(more))
                inputs = np.hstack([inputs, more])
                named = np.hstack([named, list(map(mode.multiply, scales, leaving))])
                experiment.work += w * len(numbers)
                experiment.hold(named.size)
                advance(0)
                if len(common := reduce(np.intersect1d, named)):
                    mixed = inputs[range(w), (named == common[0]).argmax(axis=1)].tolist()
                    iv = mode.transform(undo, [*mixed, 0])
                    return experiment.succeeded([(0, 0), (difference, int(common[0]))], iv)
    return experiment.failed("no message difference led to a collision")
