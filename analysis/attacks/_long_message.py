"""The long-message inner collision and its tree form (§4.2).

A message block can make n_b chosen bits of X_0..X_{w−1} zero. Then each Q_j sees only a subspace V_j, which is
tabulated once, and the walk through the remaining (w−1)·n_b bits of state needs no more queries.
"""

import math
from collections.abc import Sequence
from functools import reduce
from operator import xor

import numpy as np

from luffa.analysis.attacks._experiment import (
    Experiment,
    SmallCollision,
    admit_small,
    first_repeat,
    log2_query_seconds,
    span,
    with_tables,
)
from luffa.analysis.attacks._limits import Estimate
from luffa.analysis.attacks._mode import Array, Blocks, Mode
from luffa.lab.progress import progress

_STEPS_BETWEEN_REPORTS = 1 << 14


class _Walk:
    """The map from one X in V_0 × … × V_{w−1} to the next. A node is the bits of X that are not forced to zero."""

    def __init__(self, experiment: Experiment, branching: bool) -> None:
        self.experiment, self.mode = experiment, (mode := experiment.mode)
        n, w = mode.block_bits, mode.w
        if (w - 1) * n >= 64:
            raise ValueError(f"the walk holds up to 63 bits of state, and (w − 1)·block_bits is {(w - 1) * n}")

        # Gaussian elimination on what each message bit does to X, taking the pivots from the w blocks in turn.
        effects = [self._join(mode.inject([0] * w, 1 << i)) for i in range(n)]
        self.zeroing: list[tuple[int, int]] = []
        while effects:
            effect, shift = effects.pop(), len(self.zeroing) % w * n
            pivot = shift + (effect >> shift & (1 << n) - 1).bit_length() - 1
            effects = [other ^ effect * (other >> pivot & 1) for other in effects]
            self.zeroing.append((pivot, effect))
        # The tree gives up the last condition, so that two blocks qualify at every node.
        spare = self.zeroing.pop()[1] if branching else 0
        self.free = sorted(set(range(w * n)) - {pivot for pivot, _ in self.zeroing})
        self.branch, self.root = self._node(spare), self._node(self._join(mode.inject(mode.iv, 0)))

        self.inputs = [span([1 << bit % n for bit in self.free if bit // n == j]) for j in range(w)]
        self.outputs = [experiment.query(j, inputs) for j, inputs in enumerate(self.inputs)]
        self.shifts = [sum(bit < j * n for bit in self.free) for j in range(w)]
        self.tables = [self._contributions(j) for j in range(w)]

    def _join(self, blocks: Sequence[int]) -> int:
        return sum(block << j * self.mode.block_bits for j, block in enumerate(blocks))

    def _node(self, mixed: int) -> int:
        for pivot, effect in self.zeroing:
            mixed ^= effect * (mixed >> pivot & 1)
        return sum((mixed >> bit & 1) << i for i, bit in enumerate(self.free))

    def _contributions(self, j: int) -> Array:
        """What Q_j's output adds to the next node, for each element of V_j. The way from H to the node is linear."""
        table = np.zeros_like(self.outputs[j])
        for i in range(self.mode.block_bits):
            state = [(k == j) << i for k in range(self.mode.w)]
            table ^= (self.outputs[j] >> i & 1) * self._node(self._join(self.mode.inject(state, 0)))
        return table

    def look_up(self, tables: Sequence[Blocks], nodes: Blocks) -> list[Blocks]:
        return [table[nodes >> shift & len(table) - 1] for table, shift in zip(tables, self.shifts, strict=True)]

    def finish(self, paths: Sequence[Sequence[int] | Array], nodes_held: int) -> SmallCollision:
        """Turn two paths from the root to one node into messages."""
        self.experiment.work += nodes_held
        self.experiment.hold(sum(map(len, self.tables)) + nodes_held)
        messages, states = [], []
        for path in paths:
            nodes = np.array(path, np.uint64)
            after = np.column_stack([np.array(self.mode.iv, np.uint64), self.look_up(self.outputs, nodes)])
            messages.append(self.look_up(self.inputs, nodes)[0] ^ self.mode.inject(list(after[:, :-1]), 0)[0])
            states.append(after)
        return self.experiment.succeeded(messages, states=states)


def _estimate(mode: Mode, log2_node_seconds: float, log2_node_bytes: float) -> Estimate:
    nodes = (mode.w - 1) / 2 * mode.block_bits + 1
    tables = math.ceil((mode.w - 1) / mode.w * mode.block_bits) + 2 + log2_query_seconds(mode)
    return with_tables(mode, max(nodes + log2_node_seconds, tables), nodes + log2_node_bytes)


def long_message_estimate(mode: Mode) -> Estimate:
    """Return roughly what `long_message_collision` needs."""
    return _estimate(mode, -18 + bool(mode.variant), 8 + bool(mode.variant))


def tree_estimate(mode: Mode) -> Estimate:
    """Return roughly what `tree_collision` needs."""
    return _estimate(mode, -22, 5.5)


def long_message_collision(mode: Mode, insist: bool = False) -> SmallCollision:
    """Walk from the IV until a state repeats: 2^((w−1)/w·n_b) queries, and a message of 2^((w−1)/2·n_b) blocks.

    >>> from luffa.analysis.attacks import RandomPermutations
    >>> long_message_collision(Mode(RandomPermutations(9))).queries
    64
    """
    admit_small("the long-message attack", mode, long_message_estimate(mode), insist)
    walk = _Walk(Experiment("The long-message attack", mode), branching=False)
    tables, node = [table.tolist() for table in walk.tables], walk.root
    seen: dict[int, int] = {}
    with progress("Walking", 2 ** ((mode.w - 1) / 2 * mode.block_bits + 1)) as advance:
        while node not in seen:
            seen[node] = len(seen)
            node = reduce(xor, walk.look_up(tables, node))
            if len(seen) % _STEPS_BETWEEN_REPORTS == 0:
                advance(_STEPS_BETWEEN_REPORTS)
    path = [*seen, node]
    return walk.finish([path[: seen[node] + 1], path], len(path))


def tree_collision(mode: Mode, insist: bool = False) -> SmallCollision:
    """Grow a binary tree of states until two agree: the long-message attack's cost, in (w−1)/2·n_b blocks or so.

    >>> from luffa.analysis.attacks import RandomPermutations
    >>> max(map(len, tree_collision(Mode(RandomPermutations(9))).messages)) < 13
    True
    """
    admit_small("the tree attack", mode, tree_estimate(mode), insist)
    walk = _Walk(Experiment("The tree attack", mode), branching=True)
    # Node i has the children 2i + 2 and 2i + 3. Siblings differ by `branch`, so only the first of each pair is kept.
    firsts = level = np.array([walk.root], np.uint64)
    with progress("Growing the tree", 2 ** ((mode.w - 1) / 2 * mode.block_bits + 1)) as advance:
        while (repeat := first_repeat(np.minimum(firsts, firsts ^ np.uint64(walk.branch)))) is None:
            parents = np.column_stack([level, level ^ np.uint64(walk.branch)]).ravel()
            level = reduce(xor, walk.look_up(walk.tables, parents))
            firsts = np.concatenate([firsts, level])
            advance(len(level))

    def path_to(index: int) -> list[int]:
        return [] if index < 0 else [*path_to(index // 2 - 1), int(firsts[index // 2]) ^ walk.branch * (index % 2)]

    first, second = repeat
    return walk.finish([path_to(2 * first), path_to(2 * second + int(firsts[first] != firsts[second]))], len(firsts))
