"""The meet-in-the-middle attack (§4.3), which needs the fewest queries.

The injection keeps bit positions apart. Call a state tame if it equals the IV outside a few free positions, which hold
q values of a block. From a tame state, a message block within those positions asks each Q_j only one of q known
inputs. A second block is then sought that takes all w inputs among the q preimages of tame blocks.
"""

import math
from collections import deque
from collections.abc import Iterator

import numpy as np

from luffa.analysis.attacks._experiment import (
    Experiment,
    SmallCollision,
    admit_small,
    log2_query_seconds,
    span,
    with_tables,
)
from luffa.analysis.attacks._limits import Estimate
from luffa.analysis.attacks._mode import Array, Mode
from luffa.lab.progress import progress

_State = tuple[int, ...]


class _Middle:
    """The preimages of tame blocks, indexed in pairs by X_1 + c·X_0, which no message changes."""

    def __init__(self, experiment: Experiment, free_bits: list[int]) -> None:
        self.experiment, self.mode = experiment, (mode := experiment.mode)
        free = span(free_bits)
        self.preimages = [np.sort(experiment.query(j, free ^ block, inverse=True)) for j, block in enumerate(mode.iv)]
        keys = (mode.multiply(mode.matrix[1][-1], self.preimages[0])[:, None] ^ self.preimages[1]).ravel()
        order = keys.argsort(kind="stable")
        self.keys, self.x0 = keys[order], self.preimages[0][order // len(free)]
        experiment.work += len(keys)

    def connections(self, state: _State, firsts: Array) -> Iterator[tuple[tuple[int, int], _State]]:
        """Yield each two blocks, the first among `firsts`, that lead to a tame state, and that state."""
        mode, experiment = self.mode, self.experiment
        mixed = mode.inject(experiment.round(state, firsts), 0)
        keys = mixed[1] ^ mode.multiply(mode.matrix[1][-1], mixed[0])
        starts = self.keys.searchsorted(keys)
        counts = self.keys.searchsorted(keys, "right") - starts
        which = np.repeat(np.arange(len(keys)), counts)
        matches = np.arange(len(which)) + (starts + counts - counts.cumsum())[which]
        seconds = self.x0[matches] ^ mixed[0][which]
        experiment.work += len(seconds)

        inputs = np.array(
            [x[which] ^ mode.multiply(row[-1], seconds) for x, row in zip(mixed, mode.matrix, strict=True)]
        )
        tame = np.ones(len(seconds), bool)
        for x, allowed in zip(inputs[2:], self.preimages[2:], strict=True):
            tame &= allowed.take(allowed.searchsorted(x), mode="clip") == x
        blocks = zip(firsts[which[tame]].tolist(), seconds[tame].tolist(), strict=True)
        ends = np.array([experiment.query(j, x) for j, x in enumerate(inputs[:, tame])])
        return zip(blocks, map(tuple, ends.T.tolist()), strict=True)


def _free_positions(mode: Mode) -> int:
    return math.ceil((mode.w - 1) * mode.word_bits / (mode.w + 1))


def meet_in_the_middle_estimate(mode: Mode) -> Estimate:
    """Return roughly what `meet_in_the_middle_collision` needs."""
    w, n, q = mode.w, mode.block_bits, _free_positions(mode) * mode.field.bits
    nodes, candidates = q * (w - 1) / 2, 1 + max(q, 3 * q - n)
    surplus = max(0, (w + 1) * q - (w - 1) * n)  # rounding q up gives each node many children, so few are expanded
    each_node = max(candidates + log2_query_seconds(mode) + 2, -11)
    seconds = max(2 * q - 22, nodes - 14, max(nodes - surplus, 0) + each_node)
    return with_tables(mode, seconds, max(2 * q + 5, nodes + 10, candidates + 7))


def meet_in_the_middle_collision(mode: Mode, insist: bool = False) -> SmallCollision:
    """Connect tame states until two collide: a few times q = 2^((w−1)/(w+1)·n_b) queries, rounded up to positions.

    >>> from luffa.analysis.attacks import RandomPermutations
    >>> meet_in_the_middle_collision(Mode(RandomPermutations(10), field_bits=5)).queries <= 3 * 2**5
    True
    """
    admit_small("the meet-in-the-middle attack", mode, meet_in_the_middle_estimate(mode), insist)
    n, positions = mode.block_bits, _free_positions(mode)
    experiment = Experiment("The meet-in-the-middle attack", mode)
    free = [1 << i for i in range(n) if i % mode.word_bits < positions]
    fixed = [1 << i for i in range(n) if i % mode.word_bits >= positions]
    middle = _Middle(experiment, free)
    # A state has one connection on average, so the paper's chain soon dies. Each extra message bit doubles that.
    for extra in range(bool(fixed), len(fixed) + 1):
        firsts = span(free + fixed[:extra])
        waiting: deque[tuple[tuple[int, ...], _State]] = deque([((), mode.iv)])
        sprigs: dict[_State, tuple[int, ...]] = {}
        with progress("Connecting states", 2 ** (positions * mode.field.bits * (mode.w - 1) / 2 + 1)) as advance:
            while waiting:
                message, state = waiting.popleft()
                for blocks, end in middle.connections(state, firsts):
                    # One more block clears X_0's free positions, which leaves (w − 1)·log2 q bits to collide.
                    last = mode.inject(end, 0)[0] & sum(free)
                    sprig = tuple(mode.inject(end, last))
                    experiment.hold(len(middle.keys) + len(sprigs))
                    if sprig in sprigs:
                        return experiment.succeeded([sprigs[sprig], (*message, *blocks, last)])
                    sprigs[sprig] = (*message, *blocks, last)
                    waiting.append(((*message, *blocks), end))
                    advance(1)
    return experiment.failed("every chain of connections died out")
