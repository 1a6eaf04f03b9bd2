"""Measuring a trail's probability on the real permutation, constants and all."""

import math
import operator
from dataclasses import dataclass
from functools import partial

import numpy as np

from luffa._checks import flag, integer
from luffa.analysis._trails.checker import probability, step_probabilities
from luffa.analysis._trails.crumbs import right_inputs
from luffa.analysis._trails.maxsat import Stop
from luffa.analysis._trails.mixword import propagate
from luffa.analysis._trails.model import Trail, box_words
from luffa.analysis._trails.pairs import require_valid
from luffa.analysis._trails.sampling import Batch, survivors
from luffa.batch import permute
from luffa.lab.jobs import THREADS, Runner, as_runner
from luffa.lab.results import Evidence, Result
from luffa.lab.statistics import interval
from luffa.lab.tables import Table

_SHARD = 1 << 15


@dataclass(frozen=True, kw_only=True)
class Measurement(Result):
    """A trail's probability as measured, beside the product of its S-boxes' probabilities.

    Attributes:
        event: what a hit is.
        probability: the estimate; for a linear trail, the square of `correlation`.
        interval: holds the true value with probability at least 95%.
        predicted: the product of the S-boxes' probabilities, which assumes that steps are independent.
        forced_step: the step that every sample was made to follow, whose exact probability is multiplied in.
    """

    event: str
    samples: int
    hits: int
    probability: float
    interval: tuple[float, float]
    predicted: float
    correlation: float | None
    forced_step: int | None
    stopped: Stop

    def tables(self) -> list[Table]:
        """Show the figures as powers of two."""

        def power(value: float) -> str:
            return f"2^{math.log2(value):.2f}" if value else "0"

        facts = {
            "hits": f"{self.hits:,} of {self.samples:,} {self.event}",
            "samples made to follow step": self.forced_step,
            "correlation": self.correlation,
            "measured": power(self.probability),
            "95% interval": " to ".join(map(power, self.interval)),
            "predicted": power(self.predicted),
            "stopped by": self.stopped,
        }
        return [Table.facts("Probability" if self.correlation is None else "Squared correlation", facts)]


def _force(batch: Batch, trail: Trail, row: int, rng: np.random.Generator) -> None:
    """Replace each active crumb by a uniform choice among the inputs that follow the row."""
    for box, (a, b) in trail.transitions(row).items():
        crumbs = rng.choice(np.array(right_inputs(trail.variant.sbox, a, b), np.uint32), batch.shape[1])
        for i, k in enumerate(box_words(box, trail.variant)):
            batch[k] ^= ((batch[k] >> box % 32 ^ crumbs >> i) & 1) << box % 32


def _hits(trail: Trail, forced: int | None, samples: int, seed: int, shard: int) -> int:
    rng = np.random.default_rng([seed, shard])
    batch = rng.integers(0, trail.variant.word_mask + 1, (8, min(_SHARD, samples - shard * _SHARD)), np.uint32)
    if forced is not None:
        _force(batch, trail, forced, rng)
        return int(survivors(batch, trail, forced, range(forced, forced + 1)).shape[1])
    # The trail starts after the tweak.
    steps = partial(permute, j=trail.j, variant=trail.variant.replace(tweak=False), threads=1)
    last = propagate(trail.outputs[-1], trail.variant, linear=trail.linear)
    x, (start, end) = np.ascontiguousarray(batch.T), np.array([trail.inputs[0], last], np.uint32)
    if trail.linear:
        wrong = np.bitwise_count(np.bitwise_xor.reduce(x & start ^ steps(x) & end, axis=1)) & 1
    else:
        wrong = np.bitwise_or.reduce(steps(x) ^ steps(x ^ start) ^ end, axis=1)
    return int(np.count_nonzero(wrong == 0))


def measure(
    trail: Trail, samples: int = 2**20, *, ends_only: bool = False, seed: int = 0, runner: Runner = THREADS
) -> Measurement:
    """Measure how often random pairs follow a differential trail, or the correlation between a linear trail's ends.

    Every pair is made to follow the heaviest step, so only the other steps cost samples. With `ends_only` the pairs
    are uniform and need only reach the trail's last difference, by any route.

    >>> measure(Trail([[1, 0, 0, 0, 0, 0, 0, 0]], [[1, 0, 0, 0, 0, 0, 0, 0]]), 100).probability
    0.25
    """
    chances, forced = step_probabilities(require_valid(trail)), None
    samples, seed = integer("samples", samples, 1, 2**48), integer("seed", seed, 0)
    if not (flag("ends_only", ends_only) or trail.linear):
        forced = chances.index(min(chances))
    with as_runner(runner).start("measure", trail=trail, forced=forced, samples=samples, seed=seed) as job:
        work = partial(_hits, trail, forced, samples, seed)
        outcome = job.try_fold("sampling", work, -(-samples // _SHARD), operator.add, 0)
    hits, samples = outcome.value, min(samples, outcome.done * _SHARD)
    share, (low, high) = (hits / samples, interval(hits, samples)) if samples else (math.nan, (0.0, 1.0))
    if trail.linear:
        squares = sorted((2 * end - 1) ** 2 for end in (low, high))
        estimate, bounds = (2 * share - 1) ** 2, (0.0 if low <= 0.5 <= high else squares[0], squares[1])
    else:
        scale = 1.0 if forced is None else float(chances[forced])
        estimate, bounds = scale * share, (scale * low, scale * high)
    pairs = "pairs reach the last difference" if forced is None else "pairs follow every step"
    return Measurement(
        evidence=Evidence.MEASURED,
        variant=trail.variant,
        seed=seed,
        event="inputs have equal parities at both ends" if trail.linear else pairs,
        samples=samples,
        hits=hits,
        probability=estimate,
        interval=bounds,
        predicted=float(probability(trail)),
        correlation=2 * share - 1 if trail.linear else None,
        forced_step=None if forced is None else trail.variant.first_step + forced,
        stopped=outcome.stopped,
    )
