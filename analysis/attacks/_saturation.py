"""The saturation property (§4.6.1), and the blank round that ends it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from luffa.analysis.attacks._experiment import admit_small, log2_query_seconds, with_tables
from luffa.analysis.attacks._mode import Mode
from luffa.lab.progress import track
from luffa.lab.results import Evidence, Result
from luffa.lab.tables import Table

_CHUNK = 1 << 16


@dataclass(frozen=True, kw_only=True)
class Saturation(Result):
    """The XOR of the output Z_0 over every value of the last block, taken before the blank round and after it."""

    mode: Mode
    prefix: tuple[int, ...]
    without_blank_round: int
    with_blank_round: int

    def tables(self) -> Sequence[Table]:
        """The two sums."""
        digits = (self.mode.block_bits + 3) // 4
        facts = {
            "mode": str(self.mode),
            "without the blank round": f"{self.without_blank_round:0{digits}x}",
            "with the blank round": f"{self.with_blank_round:0{digits}x}",
        }
        return [Table.facts(f"Sum of the outputs over all 2^{self.mode.block_bits} last blocks", facts)]


def saturation(mode: Mode, prefix: Sequence[int] = (), insist: bool = False) -> Saturation:
    """Sum the outputs over all last blocks that can follow `prefix`, both without and with a blank round.

    The last block makes each Q_j run through all its inputs, so the first sum is 0. The second is 0 only by chance.

    >>> from luffa.analysis.attacks import RandomPermutations
    >>> sums = saturation(Mode(RandomPermutations(12)))
    >>> sums.without_blank_round, sums.with_blank_round != 0
    (0, True)
    """
    estimate = with_tables(mode, mode.block_bits + 3 + log2_query_seconds(mode), 0)
    admit_small("the saturation sum", mode, estimate, insist)
    state, size = mode.states(prefix)[-1], 1 << mode.block_bits
    before = after = 0
    for start in track(range(0, size, _CHUNK), "Summing outputs"):
        last = mode.round(state, np.arange(start, min(start + _CHUNK, size), dtype=np.uint64))
        before ^= int(np.bitwise_xor.reduce(last, axis=None))
        after ^= int(np.bitwise_xor.reduce(mode.round(last, 0), axis=None))
    return Saturation(
        evidence=Evidence.PROVED,
        variant=mode.variant,
        seed=mode.seed,
        mode=mode,
        prefix=tuple(map(int, prefix)),
        without_blank_round=before,
        with_blank_round=after,
    )
