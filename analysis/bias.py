"""Measured differential and differential-linear biases of any target."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from operator import add
from typing import Any, Literal

import numpy as np

from luffa._checks import integer, integers
from luffa.analysis import _masks
from luffa.analysis._masks import Words
from luffa.analysis._target_sums import sums
from luffa.analysis.targets import Target
from luffa.lab.jobs import THREADS, Runner, as_runner
from luffa.lab.results import Evidence, Result
from luffa.lab.statistics import interval
from luffa.lab.tables import Table
from luffa.notation import format_block

__all__ = ["Bias", "differential", "differential_linear"]

MAX_SAMPLES = 1 << 50
_SHARD = 1 << 16
_PILOT, _MEASUREMENT, _CONTROL = range(3)
_LOG2_SIGNIFICANCE = -20


@dataclass(frozen=True, kw_only=True)
class Bias(Result):
    """How often random pairs with one input difference showed an event.

    Attributes:
        output: the output difference that was counted, or the mask whose sum had to agree in both outputs.
        chosen: whether `output` was picked from a pilot sample. The pilot's pairs are not among `samples`.
        low, high: the ends of an exact 95% interval for the probability.
        expected: the probability for a random function.
        control_hits: the hits of a random function in as many samples.
        log2_p_value: a random function strays this far with probability at most 2 to this power (Chernoff's bound).
        distinguishes: whether that is below 2^−20, which is thus the probability of a false positive.
    """

    kind: Literal["differential", "differential-linear"]
    target: Target
    difference: tuple[int, ...]
    output: tuple[int, ...]
    chosen: bool
    samples: int
    hits: int
    probability: float
    low: float
    high: float
    expected: float
    control_hits: int
    log2_p_value: float
    distinguishes: bool

    @property
    def correlation(self) -> float:
        """2·probability − 1, the usual scale for a differential-linear bias."""
        return 2 * self.probability - 1

    def tables(self) -> list[Table]:
        """The event, its frequency and the verdict."""
        linear = self.kind == "differential-linear"
        power = f" = 2^{math.log2(self.probability):.2f}" if self.hits and not linear else ""
        facts = {
            "input difference": format_block(self.difference, " "),
            "output mask" if linear else "output difference": format_block(self.output, " "),
            "chosen from a pilot": self.chosen,
            "hits": f"{self.hits} of {self.samples}",
            "probability": f"{self.probability:.6g}{power}, 95% interval {self.low:.6g} to {self.high:.6g}",
            "correlation": self.correlation if linear else None,
            "random function": f"{self.control_hits} hits",
            "p-value": f"at most 2^{math.ceil(self.log2_p_value)}",
            "verdict": "distinguished" if self.distinguishes else "not distinguished",
            "false positive": f"below 2^{_LOG2_SIGNIFICANCE}",
        }
        return [Table.facts(f"{self.kind.capitalize()} bias of {self.target}", facts)]

    def to_dict(self) -> dict[str, Any]:
        """The JSON form, with words in hex."""
        return {**super().to_dict(), "difference": format_block(self.difference), "output": format_block(self.output)}


def differential(
    target: Target,
    difference: Sequence[int],
    output: Sequence[int] | None = None,
    *,
    samples: int = 1 << 20,
    seed: int = 0,
    runner: Runner = THREADS,
) -> Bias:
    """Measure the probability that an input difference gives an output difference, by default a pilot's commonest.

    >>> from luffa import Variant
    >>> found = differential(Target(variant=Variant(steps=1)), [1, 0, 0, 0, 0, 0, 0, 0], samples=4096)
    >>> found.low < 1 / 4 < found.high
    True
    """
    return _measure("differential", target, difference, output, samples, seed, runner)


def differential_linear(
    target: Target,
    difference: Sequence[int],
    mask: Sequence[int] | None = None,
    *,
    samples: int = 1 << 20,
    seed: int = 0,
    runner: Runner = THREADS,
) -> Bias:
    """Measure the probability that a sum of output bits is the same for both inputs of a pair.

    The default mask is a pilot's most biased among the output bits and the bits before the last MixWord.

    >>> from luffa import Variant
    >>> abs(differential_linear(Target(variant=Variant(steps=2)), [1, 0, 0, 0, 0, 0, 0, 0], samples=256).correlation)
    1.0
    """
    return _measure("differential-linear", target, difference, mask, samples, seed, runner)


def _measure(
    kind: Literal["differential", "differential-linear"],
    target: Target,
    difference: Sequence[int],
    output: Sequence[int] | None,
    samples: int,
    seed: int,
    runner: Runner,
) -> Bias:
    if not isinstance(target, Target):
        raise TypeError(f"target must be a Target, not {type(target).__name__}")
    variant, linear = target.variant, kind == "differential-linear"
    difference = integers("the input difference", difference, 8, 0, variant.word_mask)
    if not any(difference):
        raise ValueError("the input difference is zero")
    samples, seed = integer("samples", samples, 1, MAX_SAMPLES), integer("seed", seed, 0)
    if samples > 1 << 4 * variant.word_bits - 1:  # the p-value takes the pairs to be different
        raise ValueError(f"{variant.word_bits}-bit words allow at most {1 << 4 * variant.word_bits - 1} samples")
    draw = partial(_differences, target, target.checked_directions([difference]), seed, samples)
    if chosen := output is None:
        output = (_most_biased if linear else _commonest)(target, draw(_PILOT, 0))
    output = integers(
        "the output mask" if linear else "the output difference", output, target.output_words, 0, variant.word_mask
    )
    if linear and not any(output):
        raise ValueError("the output mask is zero")

    identity = {"target": target, "variant": variant, "difference": difference, "output": output}
    with as_runner(runner).start(kind, **identity, samples=samples, seed=seed) as job:
        hits, control_hits = (
            job.fold(stage, partial(_count, partial(draw, stream), output, linear), -(-samples // _SHARD), add, 0)
            for stage, stream in (("Counting pairs", _MEASUREMENT), ("Counting on a random function", _CONTROL))
        )
    log2_expected = -1 if linear else -target.output_words * variant.word_bits
    log2_p_value = _log2_p_value(hits, samples, log2_expected)
    low, high = interval(hits, samples)
    return Bias(
        evidence=Evidence.MEASURED,
        variant=variant,
        seed=seed,
        kind=kind,
        target=target,
        difference=difference,
        output=output,
        chosen=chosen,
        samples=samples,
        hits=hits,
        probability=hits / samples,
        low=low,
        high=high,
        expected=2.0**log2_expected,
        control_hits=control_hits,
        log2_p_value=log2_p_value,
        distinguishes=log2_p_value < _LOG2_SIGNIFICANCE,
    )


def _differences(target: Target, direction: Words, seed: int, samples: int, stream: int, shard: int) -> Words:
    """Return one shard's output differences. Those of a random function are uniform."""
    count, words = min(_SHARD, samples - shard * _SHARD), target.output_words if stream == _CONTROL else 8
    raw = np.random.PCG64([seed, stream, shard]).random_raw(count * words // 2 + 1)  # the same in every NumPy version
    blocks: Words = raw.astype("<u8", copy=False).view("<u4")[: count * words].reshape(count, words)
    if stream == _CONTROL:
        return blocks & np.uint32(target.variant.word_mask)
    return sums(target, target.inputs_from(blocks), direction)


def _count(draw: Callable[[int], Words], output: tuple[int, ...], linear: bool, shard: int) -> int:
    columns, misses = draw(shard).T, np.uint32(0)
    for column, word in zip(columns, np.array(output, np.uint32), strict=True):
        misses = misses ^ column & word if linear else misses | column ^ word
    return len(columns[0]) - int(np.count_nonzero(np.bitwise_count(misses) & 1 if linear else misses))


def _commonest(target: Target, differences: Words) -> Sequence[int]:
    rows, counts = np.unique(differences.view(f"V{4 * target.output_words}"), return_counts=True)
    return tuple(np.frombuffer(rows[counts.argmax()].tobytes(), np.uint32))


def _most_biased(target: Target, differences: Words) -> Sequence[int]:
    n = target.variant.word_bits
    units = _masks.unit_vectors(target.output_words, n)
    flips = [
        _masks.unpack(view, n).sum(axis=0, dtype=np.int32) for view in (differences, target.undo_mix_word(differences))
    ]
    undone, best = divmod(int(np.abs(2 * np.concatenate(flips) - len(differences)).argmax()), len(units))
    feeding = _masks.unpack(target.undo_mix_word(units) if undone else units, n)[:, best]
    return tuple(np.bitwise_xor.reduce(units[feeding == 1], axis=0))


def _log2_p_value(hits: int, samples: int, log2_expected: int) -> float:
    """Chernoff's two-sided bound, 2·2^(−samples·D) for the relative entropy D, which cannot underflow."""
    log2_rest = math.log1p(-(2.0**log2_expected)) / math.log(2)
    sides = ((hits, log2_expected), (samples - hits, log2_rest))
    return min(0.0, 1 - sum(count * (math.log2(count / samples) - log2) for count, log2 in sides if count))
