"""Higher-order differential distinguishers: which sums of output bits vanish over a cube, whatever its base."""

import hashlib
import itertools
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias, get_args

import numpy as np

from luffa._checks import integer
from luffa.analysis import _masks
from luffa.analysis._masks import Span, Words, to_number
from luffa.analysis._target_sums import job_sums
from luffa.analysis._trails.gf2 import solve
from luffa.analysis.cubes import Cube
from luffa.analysis.targets import Target
from luffa.lab.jobs import THREADS, Job, Runner, as_runner
from luffa.lab.results import Evidence, Result
from luffa.lab.statistics import random_blocks
from luffa.lab.tables import Table
from luffa.notation import format_block

__all__ = ["Distinguisher", "Scope", "Target", "distinguish", "target_sum"]

Scope: TypeAlias = Literal["bits", "words"]
"""Where to look: among all sums of output bits, or among sums of whole words with the last MixWord undone."""

MAX_CONFIRMATIONS = 100_000
_SMALL_ORDER = 20
_SPARE_SAMPLES = 16
_CONFIRMATIONS = 48
_LISTED = 12


@dataclass(frozen=True, kw_only=True)
class Distinguisher(Result):
    """What was balanced over a cube at every base tried.

    Attributes:
        cube: the cube, at the first base.
        trials, confirmations: how many bases served to find candidates, and how many fresh ones to confirm them.
        candidates: how many independent sums of output bits vanished in the trials.
        masks: a basis of those that also vanished at the fresh bases, as masks on the output words.
        balanced_bits: the single output bits in the span of `masks`.
        word_sums: a basis of the balanced sums of whole words, with the last MixWord undone, as lists of words.
        control: how many independent sums the same procedure confirmed on a random function.
        log2_false_positive: a random function is distinguished with probability below 2 to this power.
    """

    target: Target
    cube: Cube
    scope: Scope
    distinguishes: bool
    trials: int
    confirmations: int
    candidates: int
    masks: tuple[tuple[int, ...], ...]
    balanced_bits: tuple[int, ...]
    word_sums: tuple[tuple[int, ...], ...]
    control: int
    log2_false_positive: int

    def is_balanced(self, bits: Iterable[int]) -> bool:
        """Return whether the sum of these output bits is among those found; bit 32·k + i is bit i of word k."""
        mask = _masks.sum_of_bits(bits, self.target.output_words, self.target.variant.word_bits)
        return not Span(map(to_number, self.masks)).residue(mask)

    def tables(self) -> list[Table]:
        """The verdict and what stands behind it."""
        width = self.target.output_words * self.target.variant.word_bits
        view = "" if self.target.kind == "inverse" else ", last MixWord undone"
        words = ["+".join(f"a{k}" for k in words) for words in self.word_sums]
        facts = {
            "cube": _masks.describe_directions(self.cube.directions),
            "verdict": "distinguished" if self.distinguishes else "not distinguished",
            "searched": f"all sums of {self.scope}",
            "bases": f"{self.trials} to find, {self.confirmations} to confirm",
            "balanced sums": f"{len(self.masks)} independent of {width}, from {self.candidates} candidates",
            "balanced bits": _masks.runs(self.balanced_bits) or "none",
            f"balanced words{view}": words[:_LISTED] + ["…"] * (len(words) > _LISTED) or "none",
            "random function": f"{self.control} balanced sums",
            "false positive": f"below 2^{self.log2_false_positive}",
        }
        return [Table.facts(f"Cube sums of {self.target}", facts)]

    def to_dict(self) -> dict[str, Any]:
        """The JSON form, with masks in hex."""
        return {**super().to_dict(), "masks": [format_block(mask) for mask in self.masks]}


def target_sum(target: Target, cube: Cube, runner: Runner = THREADS) -> tuple[int, ...]:
    """Return the XOR of a target's outputs over one cube. For the hash, the base is a padded block with bit 224 set.

    >>> from luffa import Variant
    >>> target_sum(Target("inverse", Variant(steps=1)), Cube.of_order([7] * 8, 4))
    (0, 0, 0, 0, 0, 0, 0, 0)
    """
    directions, base = _directions(target, cube), np.array([cube.base], np.uint32)
    if (target.inputs_from(base) != base).any():
        raise ValueError("the cube's base must fit the word size and, for the hash, have its padding bit 224 set")
    with as_runner(runner).start("target sum", target=target, variant=target.variant, cube=cube) as job:
        return tuple(job_sums(target, base, directions, job, "Summing the cube")[0].tolist())


def distinguish(
    target: Target,
    cube: Cube,
    *,
    scope: Scope | None = None,
    confirmations: int | None = None,
    seed: int = 0,
    runner: Runner = THREADS,
) -> Distinguisher:
    """Find the sums of output bits that are balanced over a cube's directions, and confirm them at fresh bases.

    The bases come from `seed`, not from `cube`. The scope "bits" takes a cube sum for each output bit and 64 more. With
    "words" each bit position counts as a sample, so two sums can be enough. Up to order 20 the defaults are "bits" and
    48 confirmations; above it, "words" and one. If the trials leave no candidate, the confirmations are not run.

    >>> from luffa import Variant
    >>> found = distinguish(Target("hash", Variant(version=1, steps=3)), Cube.of_order([0] * 8, 6))
    >>> found.distinguishes, found.is_balanced([0, 32]), found.control
    (True, True, 0)
    """
    _directions(target, cube)
    identity = {"directions": cube.directions, "scope": scope, "confirmations": confirmations, "seed": seed}
    with as_runner(runner).start("distinguish", target=target, variant=target.variant, **identity) as job:
        return run_in_job(job, "the cube", target, cube, scope, confirmations, seed)


def run_in_job(
    job: Job, name: str, target: Target, cube: Cube, scope: Scope | None, confirmations: int | None, seed: int
) -> Distinguisher:
    """`distinguish`, as the stages of a larger job that `name` sets apart."""
    directions, word_bits = _directions(target, cube), target.variant.word_bits
    integer("the order (the cube's dimension)", cube.dimension, 1)
    is_large = cube.dimension > _SMALL_ORDER
    if scope is None:
        scope = "words" if is_large else "bits"
    if scope not in get_args(Scope):
        raise ValueError(f"scope must be bits or words, not {scope!r}")
    samples_per_base = word_bits if scope == "words" else 1
    unknowns = target.output_words * word_bits // samples_per_base
    trials = -(-(unknowns + _SPARE_SAMPLES) // samples_per_base)
    if confirmations is None:
        confirmations = -(-32 // word_bits) if scope == "words" and is_large else _CONFIRMATIONS
    planned = trials + integer("confirmations", confirmations, 1, MAX_CONFIRMATIONS)

    bases, cosets = _disjoint_cubes(target, directions, planned, seed)
    sums = job_sums(target, bases[:trials], directions, job, f"Summing {name}")
    if candidates := _balanced_masks(target, sums, scope):
        sums = np.vstack([sums, job_sums(target, bases[trials:], directions, job, f"Confirming {name}")])
    masks = _balanced_masks(target, sums, scope) if candidates else []
    span = Span(masks)
    return Distinguisher(
        evidence=Evidence.MEASURED,
        variant=target.variant,
        seed=int(seed),
        target=target,
        cube=Cube(bases[0].tolist(), cube.directions),
        scope=scope,
        distinguishes=bool(masks),
        trials=trials,
        confirmations=len(sums) - trials,
        candidates=len(candidates),
        masks=tuple(_masks.to_words(mask, target.output_words) for mask in masks),
        balanced_bits=tuple(bit for bit in range(32 * target.output_words) if not span.residue(1 << bit)),
        word_sums=tuple(map(_masks.set_bits, balanced_words(target, sums))) if masks else (),
        control=len(_balanced_masks(target, _random_function_sums(target, cosets, seed), scope)),
        # Each of the 2^unknowns − 1 nonzero sums survives a sample of a random function with probability 1/2.
        log2_false_positive=unknowns - planned * samples_per_base,
    )


def balanced_words(target: Target, sums: Words) -> list[int]:
    """Return a basis of the sums of words, bit k for word k, that are zero in every row once MixWord is undone."""
    return solve(map(to_number, target.undo_mix_word(sums).T))[1]


def _directions(target: Target, cube: Cube) -> Words:
    if not isinstance(target, Target):
        raise TypeError(f"target must be a Target, not {type(target).__name__}")
    if not isinstance(cube, Cube):
        raise TypeError(f"cube must be a Cube, not {type(cube).__name__}")
    return target.checked_directions(cube.directions)


def _disjoint_cubes(target: Target, directions: Words, count: int, seed: int) -> tuple[Words, list[int]]:
    """Draw bases whose cubes do not meet, so that a random function's sums are independent. Also name the cosets."""
    free_bits = 8 * target.variant.word_bits - (target.kind == "hash") - len(directions)
    if 2 * count > 1 << free_bits:
        raise ValueError(f"{target.variant.word_bits}-bit words leave no room for {count} separate cubes of this order")
    span = Span(map(to_number, directions))
    bases: dict[int, Words] = {}
    for start in itertools.count(0, count):
        for base in target.inputs_from(random_blocks(seed, count, start=start)):
            bases.setdefault(span.residue(to_number(base)), base)
        if len(bases) >= count:
            break
    return np.array(list(bases.values())[:count]), list(bases)[:count]


def _random_function_sums(target: Target, cosets: list[int], seed: int) -> Words:
    """The control. A random function's sum over a cube is itself uniform, so one hash of the coset stands for it."""
    size = 4 * target.output_words
    data = b"".join(hashlib.shake_256(b"%d/%d" % (seed, coset)).digest(size) for coset in cosets)
    sums: Words = np.frombuffer(data, "<u4").reshape(len(cosets), -1) & np.uint32(target.variant.word_mask)
    return sums


def _balanced_masks(target: Target, sums: Words, scope: Scope) -> list[int]:
    words, word_bits = target.output_words, target.variant.word_bits
    if scope == "bits":
        columns = np.packbits(_masks.unpack(sums, word_bits).T, axis=1)
        choices = solve(int.from_bytes(column.tobytes()) for column in columns)[1]
    else:
        choices = []
        for word_sum in balanced_words(target, sums):
            # Row b shows what output bit b adds to this sum of words, so its columns are the masks.
            images = target.undo_mix_word(_masks.unit_vectors(words, word_bits))[:, _masks.set_bits(word_sum)]
            columns = _masks.unpack(np.bitwise_xor.reduce(images, axis=1, keepdims=True), word_bits).T
            choices += [int.from_bytes(np.packbits(column, bitorder="little"), "little") for column in columns]
    word_mask = target.variant.word_mask
    return [to_number([choice >> word_bits * k & word_mask for k in range(words)]) for choice in choices]
