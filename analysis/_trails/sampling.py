"""Running many values along a differential trail at once, outwards from one of its steps."""

from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from luffa import spec
from luffa.analysis._trails.model import Block, Trail

Batch: TypeAlias = NDArray[np.uint32]
"""Blocks as an array (8, n)."""


def forwards(leaving: Sequence[Any], trail: Trail, row: int) -> spec.Block:
    """Take the value that leaves a row's SubCrumb to the one that enters the next row's."""
    return spec.add_constant(
        spec.mix_words(leaving, trail.variant), trail.j, trail.variant.first_step + row, trail.variant
    )


def backwards(entering: Sequence[Any], trail: Trail, row: int) -> spec.Block:
    """Take the value that enters a row's SubCrumb to the one that left the previous row's."""
    step = trail.variant.first_step + row - 1
    return spec.mix_words_inverse(spec.add_constant(entering, trail.j, step, trail.variant), trail.variant)


def input_of(entering: Iterable[int], trail: Trail, row: int) -> Block:
    """Return the input of Q_j that brings this value to a row's SubCrumb."""
    block = tuple(map(int, entering))
    for earlier in range(row, 0, -1):
        block = spec.sub_crumb_inverse(backwards(block, trail, earlier), trail.variant)
    return spec.tweak_inverse(block, trail.j, trail.variant)


def survivors(batch: Batch, trail: Trail, row: int, settled: range) -> Batch:
    """Keep the values entering a row's SubCrumb that follow the whole trail, given that they follow rows `settled`."""
    variant = trail.variant
    for rows in (range(row - 1, -1, -1), range(row + 1, variant.steps)):
        if all(other in settled for other in rows):
            continue
        ahead = rows.step > 0
        layer = spec.sub_crumb if ahead else spec.sub_crumb_inverse
        near, far = (trail.inputs, trail.outputs) if ahead else (trail.outputs, trail.inputs)
        value = spec.sub_crumb(tuple(batch), variant) if ahead else tuple(batch)
        for other in rows:
            before = forwards(value, trail, other - 1) if ahead else backwards(value, trail, other + 1)
            value = layer(before, variant)
            if other not in settled:
                wrong = spec.add(value, layer(spec.add(before, near[other]), variant), far[other])
                kept = np.flatnonzero(np.bitwise_or.reduce(wrong) == 0)
                batch, value = batch[:, kept], tuple(word[kept] for word in value)
                if not kept.size:
                    return batch
    return batch
