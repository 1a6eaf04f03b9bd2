"""Joux's multicollisions against the XOR-only injection (§4.4), whose w lines never meet before the output."""

import math
from collections.abc import Callable

import numpy as np

from luffa.analysis.attacks._experiment import (
    Experiment,
    SmallCollision,
    admit_small,
    first_repeat,
    growing_ranges,
    log2_query_seconds,
    with_tables,
)
from luffa.analysis.attacks._limits import Estimate
from luffa.analysis.attacks._mode import Array, Mode
from luffa.lab.progress import progress

_Pair = tuple[list[int], list[int]]


class _StuckError(Exception):
    pass


def _collide_two_lines(experiment: Experiment, state: list[int]) -> _Pair:
    """One block collides by birthday in X_1 + c·X_0, and a second makes X_0 zero."""
    mode = experiment.mode
    seconds = keys = np.zeros(0, np.uint64)
    for firsts in growing_ranges(2 ** (mode.block_bits / 2), 1 << mode.block_bits):
        x0, x1, *_ = mode.inject(experiment.round(state, firsts), 0)
        seconds = np.concatenate([seconds, x0])
        keys = np.concatenate([keys, x1 ^ mode.multiply(mode.matrix[1][-1], x0)])
        experiment.hold(len(keys))
        if repeat := first_repeat(keys):
            a, b = repeat
            return [a, int(seconds[a])], [b, int(seconds[b])]
    raise _StuckError("no two blocks collided in the first two lines")


def _absorb(experiment: Experiment, states: Array, message: list[int]) -> Array:
    for block in message:
        states = np.array(experiment.round(list(states), block))
    return states


def _collide(experiment: Experiment, state: list[int], lines: int, advance: Callable[[float], None]) -> _Pair:
    """Return two messages after which the first `lines` blocks of the state agree."""
    if lines == 2:
        return _collide_two_lines(experiment, state)
    states = np.array(state, np.uint64)[:, None]
    links: list[_Pair] = []
    # Each link doubles the messages that agree on one line fewer, until two of them meet in that line as well.
    while (repeat := first_repeat(states[lines - 1])) is None:
        links.append(_collide(experiment, states[:, 0].tolist(), lines - 1, advance))
        states = np.hstack([_absorb(experiment, states, message) for message in links[-1]])
        experiment.hold(states.shape[1])
        advance(0)
        if (states[: lines - 1] != states[: lines - 1, :1]).any():
            raise _StuckError(
                f"the injection mixed the lines: after link {len(links)}, the {states.shape[1]} messages "
                f"no longer agreed on the first {lines - 1}"
            )
    first, second = ([block for i, link in enumerate(links) for block in link[index >> i & 1]] for index in repeat)
    return first, second


def multicollision_estimate(mode: Mode) -> Estimate:
    """Return roughly what `multicollision` needs."""
    half = mode.block_bits / 2
    pairs = (mode.w - 2) * math.log2(half + 1) if mode.injection == "xor" else 1
    each_pair = max(half + 4 + log2_query_seconds(mode), -4 if mode.variant else -8)
    return with_tables(mode, pairs + each_pair, max(half + 9, pairs + 8))


def multicollision(mode: Mode, insist: bool = False) -> SmallCollision:
    """Collide line after line in about (n_b/2)^(w−2)·2^(n_b/2) rounds. On Luffa's own injection the chain falls apart.

    >>> from luffa.analysis.attacks import RandomPermutations
    >>> [bool(multicollision(Mode(RandomPermutations(12), injection=kind))) for kind in ("xor", "luffa")]
    [True, False]
    """
    admit_small("the multicollision attack", mode, multicollision_estimate(mode), insist)
    experiment = Experiment("The multicollision attack", mode)
    try:
        with progress("Chaining partial collisions") as advance:
            messages = _collide(experiment, list(mode.iv), mode.w, advance)
    except _StuckError as stuck:
        return experiment.failed(str(stuck))
    return experiment.succeeded(messages)
