"""Leon's probabilistic search for light code words, with which the designers found their path."""

import itertools
from functools import cache, partial

import numpy as np
from numpy.typing import NDArray

from luffa._checks import flag, integer
from luffa.analysis.trail_search._code import Code, weights
from luffa.analysis.trail_search._results import TrailSearch, conclude
from luffa.lab.jobs import THREADS, Runner, as_runner
from luffa.variant import LUFFA, Variant

_ONES = 3  # Leon's p
_WINDOW = 4  # Leon's s
_ITERATIONS_PER_SHARD = 25


@cache
def _choices(rows: int) -> tuple[NDArray[np.intp], NDArray[np.uint8]]:
    """Return every choice of 1 to _ONES rows as a column, padded with the number `rows`, and its size."""
    chosen = [choice for size in range(1, _ONES + 1) for choice in itertools.combinations(range(rows), size)]
    padded = np.array([choice + (rows,) * (_ONES - len(choice)) for choice in chosen], np.intp).T.copy()
    return padded, (padded < rows).sum(axis=0, dtype=np.uint8)


def _systematic(rows: list[int], order: list[int]) -> tuple[list[int], list[int]]:
    """Reduce the rows to the identity on the first information set in this order. Also give the positions after it."""
    done: list[int] = []
    positions = iter(order)
    while rows:
        bit = 1 << next(positions)
        if pivot := next((row for row in rows if row & bit), 0):
            rows = [row ^ pivot if row & bit else row for row in rows if row != pivot]
            done = [*(row ^ pivot if row & bit else row for row in done), pivot]
    return done, list(itertools.islice(positions, _WINDOW))


def _lighter(a: list[int], b: list[int]) -> list[int]:
    return min(a, b, key=lambda patterns: sum(map(int.bit_count, patterns)))


def _run_shard(code: Code, steps: int, seed: int, iterations: int, shard: int) -> list[int]:
    boxes = [group + i for group in (0, 32) for i in range(code.word_bits)]
    generator = [sum(pattern << 64 * k for k, pattern in enumerate(code.word(1 << box, steps))) for box in boxes]
    positions = [64 * k + box for k in range(steps) for box in boxes]
    choices, sizes = _choices(len(boxes))
    best = code.word(1, steps)
    for iteration in range(iterations)[shard * _ITERATIONS_PER_SHARD :][:_ITERATIONS_PER_SHARD]:
        order = np.random.default_rng([seed, iteration]).permutation(positions).tolist()
        rows, window = _systematic(generator, order)
        rows.append(0)
        in_window = np.array([sum((row >> i & 1) << k for k, i in enumerate(window)) for row in rows], np.uint8)
        passed = choices[:, sizes + np.bitwise_count(np.bitwise_xor.reduce(in_window.take(choices))) <= _ONES]
        if passed.size:
            matrix = np.frombuffer(b"".join(row.to_bytes(8 * steps, "little") for row in rows), "<u8")
            words = np.bitwise_xor.reduce(matrix.reshape(-1, steps)[passed])
            best = _lighter(best, words[weights(words).argmin()].tolist())
    return best


def leon(
    variant: Variant = LUFFA, *, linear: bool = False, iterations: int = 5000, seed: int = 0, runner: Runner = THREADS
) -> TrailSearch:
    """Look for a light word of the code model by Leon's algorithm, which proves nothing about lighter ones.

    Each iteration draws an information set and 4 further positions, and weighs every word that has at most 3 ones
    among them. The other arguments are those of `search`.

    >>> result = leon(Variant(steps=3), iterations=10)
    >>> result.best, result.proved
    (14, False)
    """
    linear, iterations, seed = flag("linear", linear), integer("iterations", iterations, 1), integer("seed", seed, 0)
    code, steps = Code.of(variant, linear), variant.steps
    question = {"steps": steps, "rotations": variant.rotations, "word_bits": variant.word_bits, "linear": linear}
    with as_runner(runner).start("Leon's algorithm", iterations=iterations, seed=seed, **question) as job:
        work, shards = partial(_run_shard, code, steps, seed, iterations), -(-iterations // _ITERATIONS_PER_SHARD)
        outcome = job.try_fold("Leon's algorithm", work, shards, _lighter, code.word(1, steps))
    return conclude(variant, "code", linear, outcome.value, steps, outcome.stopped, seed)
