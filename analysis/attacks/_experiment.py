"""What the small-size attacks share: the count of their costs, the check of their collisions, and their result."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from luffa import spec
from luffa.analysis.attacks._limits import Estimate, admit
from luffa.analysis.attacks._mode import Array, Blocks, Mode, RandomPermutations, SmallLuffa
from luffa.lab.results import Evidence, Result
from luffa.lab.tables import Table

_BLOCKS_SHOWN = 12


@dataclass(frozen=True, kw_only=True)
class SmallCollision(Result):
    """One run of an attack on a small mode.

    Attributes:
        messages: two different sequences of blocks that lead from `iv` to one state; None if the attack failed.
        queries: the most distinct points at which any one Q_j or its inverse was asked.
        work: the states and input pairs computed, and the candidates indexed or examined.
        memory: the most states and table entries held at once, the permutations' own tables apart.
    """

    attack: str
    mode: Mode
    iv: tuple[int, ...]
    messages: tuple[tuple[int, ...], ...] | None = field(repr=False)
    digest: bytes | None
    queries: int
    work: int
    memory: int
    reason: str = ""

    def __bool__(self) -> bool:
        return self.messages is not None

    def _hex(self, blocks: Sequence[int]) -> list[str]:
        return [f"{block:0{(self.mode.block_bits + 3) // 4}x}" for block in blocks]

    def to_dict(self) -> dict[str, Any]:
        """The JSON form, with blocks in hex. A toy Luffa's messages are then its bytes."""
        messages = self.messages and ["".join(self._hex(message)) for message in self.messages]
        record = super().to_dict()
        del record["iv"]
        return {**record, "found": bool(self), "ivs": [self._hex(self.iv)] * 2, "messages": messages}

    def tables(self) -> Sequence[Table]:
        """The collision, with long messages cut short, and its costs."""
        facts: dict[str, object] = {"mode": str(self.mode), "IV": " ".join(self._hex(self.iv))}
        for number, message in enumerate(self.messages or (), 1):
            more = f" … ({len(message):,} blocks)" if len(message) > _BLOCKS_SHOWN else ""
            facts[f"message {number}"] = " ".join(self._hex(message[:_BLOCKS_SHOWN])) + more
        facts |= {"digest": self.digest, "not found": self.reason or None}
        costs = {"queries": self.queries, "work": self.work, "memory": self.memory}
        facts |= {name: f"{cost:,} = 2^{math.log2(cost):.1f}" for name, cost in costs.items()}
        return [Table.facts(self.attack, facts)]


def with_tables(mode: Mode, log2_seconds: float, log2_bytes: float) -> Estimate:
    """Add to an attack's own needs those of tabulating random permutations."""
    if isinstance(mode.permutations, RandomPermutations):
        entries = mode.block_bits + math.log2(mode.w)
        log2_seconds, log2_bytes = np.logaddexp2([log2_seconds, log2_bytes], [entries - 24, entries + 2])
    return Estimate(float(log2_seconds), float(log2_bytes))


def admit_small(what: str, mode: Mode, estimate: Estimate, insist: bool) -> None:
    """Refuse an attack that is too large."""
    admit(f"{what} with w = {mode.w} and {mode.block_bits}-bit blocks", estimate, insist)
    if mode.block_bits > 32:
        raise ValueError(f"the small-size attacks take blocks of up to 32 bits, not {mode.block_bits}")


def log2_query_seconds(mode: Mode) -> float:
    """Return roughly what one block of an array costs to permute."""
    return -24 + math.log2(mode.variant.steps if mode.variant else 1)


def span(basis: Sequence[int]) -> Array:
    """Return every sum of these vectors; the bits of an entry's index say which it holds.

    >>> span([1, 4]).tolist()
    [0, 1, 4, 5]
    """
    sums = np.zeros(1, np.uint64)
    for vector in basis:
        sums = np.concatenate([sums, sums ^ np.uint64(vector)])
    return sums


def first_repeat(values: Array) -> tuple[int, int] | None:
    """Return the two indices of the value that first occurs a second time.

    >>> first_repeat(np.array([5, 7, 9, 7, 5]))
    (1, 3)
    """
    ordered = np.sort(values)
    repeated = ordered[1:][ordered[1:] == ordered[:-1]]
    seen: dict[int, int] = {}
    for index in np.flatnonzero(np.isin(values, repeated)).tolist():
        if (earlier := seen.setdefault(int(values[index]), index)) != index:
            return earlier, index
    return None


def growing_ranges(first: float, stop: int) -> Iterator[Array]:
    """Cut 0..stop−1 into ranges that each add a quarter, so that a search overshoots by little."""
    start = 0
    while start < stop:
        end = min(stop, max(start + start // 4 + 1, math.ceil(first)))
        yield np.arange(start, end, dtype=np.uint64)
        start = end


def _leads_through(mode: Mode, message: Array, states: Array) -> bool:
    """Check every round of a message at once, given the claimed states. A toy Luffa is checked by the reference."""
    before, after = list(states[:, :-1]), states[:, 1:]
    if isinstance(toy := mode.permutations, SmallLuffa) and mode.injection == "luffa":
        words = spec.round_function(list(map(toy.words, before)), toy.words(message), toy.variant)
        return np.array_equal(list(map(toy.join, words)), after)
    return np.array_equal(mode.round(before, message), after)


class Experiment:
    """An attack's access to the permutations, and the count of what it costs."""

    def __init__(self, attack: str, mode: Mode) -> None:
        self.attack, self.mode = attack, mode
        self.work = self.memory = 0
        self._asked = np.zeros((mode.w, 1 << mode.block_bits), bool)  # pages that stay untouched take no memory

    def query(self, j: int, blocks: Blocks, inverse: bool = False) -> Array:
        """Ask Q_j, or its inverse."""
        answers = self.mode.permutations.apply(j, blocks, inverse)
        self._asked[j, answers if inverse else blocks] = True
        return answers

    def round(self, state: Sequence[Blocks], message: Blocks) -> list[Array]:
        """Compute a round, for one state or many."""
        state = [self.query(j, block) for j, block in enumerate(self.mode.inject(state, message))]
        self.work += state[0].size
        return state

    def hold(self, entries: int) -> None:
        """Note that this many entries are in memory."""
        self.memory = max(self.memory, entries)

    def failed(self, reason: str) -> SmallCollision:
        """Return the result of a run that found nothing."""
        return self._result(Evidence.MEASURED, self.mode.iv, None, None, reason)

    def succeeded(
        self, messages: Sequence[Blocks], iv: Sequence[int] | None = None, states: Sequence[Array] | None = None
    ) -> SmallCollision:
        """Check an inner collision and return it. Long messages bring their `states`, as (w, length + 1) arrays."""
        mode, iv = self.mode, tuple(map(int, self.mode.iv if iv is None else iv))
        arrays = [np.array(message, np.uint64) for message in messages]
        states = states or [np.array(mode.states(message, iv), np.uint64).T for message in messages]
        starts, ends = ({tuple(path[:, i].tolist()) for path in states} for i in (0, -1))
        followed = all(_leads_through(mode, *pair) for pair in zip(arrays, states, strict=True))
        if not followed or starts != {iv} or len(ends) > 1 or np.array_equal(arrays[0], arrays[1]):
            raise AssertionError("the attack's messages do not collide")
        blocks = tuple(tuple(message.tolist()) for message in arrays)
        return self._result(Evidence.FOUND, iv, blocks, mode.finalize(ends.pop()))

    def _result(
        self,
        evidence: Evidence,
        iv: tuple[int, ...],
        messages: tuple[tuple[int, ...], ...] | None,
        digest: bytes | None,
        reason: str = "",
    ) -> SmallCollision:
        return SmallCollision(
            evidence=evidence,
            variant=self.mode.variant,
            seed=self.mode.seed,
            attack=self.attack,
            mode=self.mode,
            iv=iv,
            messages=messages,
            digest=digest,
            queries=max(int(np.count_nonzero(asked)) for asked in self._asked),
            work=self.work,
            memory=self.memory,
            reason=reason,
        )
