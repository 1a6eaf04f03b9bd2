"""Sums of a target over many parallel cubes: the choice of kernel, and the cutting into shards."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, get_args

import numpy as np

from luffa import _cubes, backend, spec
from luffa._packing import pack
from luffa.analysis._masks import Words
from luffa.analysis.targets import Kind, Target
from luffa.lab.jobs import Job

_CUBE_KERNEL_FROM = 12  # smaller cubes do not repay the cube kernel's set-up
_LANE_DIMENSION = 5
_SHARD_DIMENSION = 29  # log2 of the steps in a shard


def sums(target: Target, bases: Words, directions: Words) -> Words:
    """Return the sum over the cube at each base, as [base][word], in one short call."""
    if len(directions) >= _CUBE_KERNEL_FROM and _is_one_round(target):
        return _by_cube_kernel(target, bases, directions)
    if not _has_word_kernel(target):
        outputs = np.stack(target.reference(list(_spread(bases, directions).T)), axis=1)
        return _gather(outputs, len(bases))
    # The kernel gives each base a lane, so a few large cubes become many smaller ones.
    lanes = _LANE_DIMENSION if len(bases) < 1 << _LANE_DIMENSION + 2 else 0
    return _gather(_word_sliced(target, _spread(bases, directions[:lanes]), directions[lanes:]), len(bases))


def job_sums(target: Target, bases: Words, directions: Words, job: Job, stage: str) -> Words:
    """Return `sums` for cubes of any size, as one stage of a job."""
    work = _Shards(target, bases, directions, job.stop)
    if work.count == 1 and len(bases) << len(directions) <= 1 << work.piece_dimension:
        return sums(target, bases, directions)

    def merge(total: Any, part: Words) -> Any:
        return (np.array(total, np.uint32) ^ part).tolist()

    return np.array(job.fold(stage, work, work.count, merge, 0), np.uint32)


@dataclass(frozen=True)
class _Shards:
    """A shard is some whole cubes or a part of one, on every back end alike. It runs in pieces to heed Ctrl-C."""

    target: Target
    bases: Words
    directions: Words
    stop: bytearray

    @property
    def dimension(self) -> int:
        return _SHARD_DIMENSION - (_permutations(self.target) * self.target.variant.steps - 1).bit_length()

    @property
    def count(self) -> int:
        return -(-(len(self.bases) << len(self.directions)) >> self.dimension)

    @property
    def piece_dimension(self) -> int:
        dimension = _cubes.piece_dimension(self.target.variant) - (_permutations(self.target) - 1).bit_length()
        if not (len(self.directions) >= _CUBE_KERNEL_FROM and _is_one_round(self.target)):
            dimension = dimension - 2 if _has_word_kernel(self.target) else min(dimension, 14)
        return min(dimension, self.dimension)

    def __call__(self, shard: int) -> Words:
        total = np.zeros((len(self.bases), self.target.output_words), np.uint32)
        order, room = len(self.directions), self.piece_dimension
        inner, outer = self.directions[:room], self.directions[room:]
        end = min(shard + 1 << self.dimension, len(self.bases) << order)
        for point in range(shard << self.dimension, end, 1 << room):
            if self.stop[0]:
                break
            chosen = slice(point >> order, (point + (1 << room) - 1 >> order) + 1)
            offset = np.bitwise_xor.reduce(outer[[i for i in range(len(outer)) if point >> room + i & 1]], axis=0)
            total[chosen] ^= sums(self.target, self.bases[chosen] ^ offset, inner)
        return total


def _rounds(target: Target) -> int:
    if target.kind != "hash":
        return 1
    return 1 + (target.variant.blank_round == "always") + (target.bits > 256)


def _permutations(target: Target) -> int:
    return _rounds(target) * len(target.state) if target.kind in ("round", "hash") else 1


def _is_one_round(target: Target) -> bool:
    return target.kind != "inverse" and _rounds(target) == 1


def _has_word_kernel(target: Target) -> bool:
    return backend.current() != "numpy" and target.variant.word_bits == 32


def _spread(bases: Words, directions: Words) -> Words:
    """List the points of the cubes, cube by cube."""
    points = bases[:, None]
    for direction in directions:
        points = np.concatenate([points, points ^ direction], axis=1)
    return points.reshape(-1, 8)


def _gather(outputs: Words, cubes: int) -> Words:
    total: Words = np.bitwise_xor.reduce(outputs.reshape(cubes, -1, outputs.shape[-1]), axis=1)
    return total


def _injected(state: Sequence[Sequence[int]], messages: Words) -> Words:
    """Return X_0..X_{w-1} for each message, as [message][j][word]."""
    mixed = np.array(spec.inject(state, list(messages.T)), np.uint32)
    return np.ascontiguousarray(np.moveaxis(mixed, -1, 0))


def _by_cube_kernel(target: Target, bases: Words, directions: Words) -> Words:
    """The injection is affine, so it turns a cube of messages into a cube of inputs to each Q_j."""

    def of_permutation(j: int, bases: Words, directions: Words) -> Words:
        return _cubes.sums(bases, directions, j, target.variant, len(directions))[:, 0, -1]

    if target.kind == "permutation":
        return of_permutation(target.j, bases, directions)
    w = len(target.state)
    bases, directions = _injected(target.state, bases), _injected([(0,) * 8] * w, directions)
    blocks = np.stack([of_permutation(j, bases[:, j], directions[:, j]) for j in range(w)], axis=1)
    if target.kind == "round":
        return blocks.reshape(len(bases), -1)
    return _gather(blocks, len(bases))[:, : target.output_words]


def _word_sliced(target: Target, bases: Words, directions: Words) -> Words:
    from luffa._native import targets

    function = get_args(Kind).index(target.kind), target.j, target.output_words
    blocks = (np.array(words, np.uint32).tobytes() for words in (target.state, directions, bases))
    packed = targets.sums(backend.current(), pack(target.variant), *function, *blocks)
    return np.frombuffer(packed, np.uint32).reshape(len(bases), -1)
