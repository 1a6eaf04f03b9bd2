"""One call of the cube kernel, on any back end. `luffa.analysis.cubes` checks the input and cuts up large cubes."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from luffa import _packing, backend, spec
from luffa.variant import MAX_STEPS, SBOXES, Variant

Words = NDArray[np.uint32]


def piece_dimension(variant: Variant) -> int:
    """Return log2 of the number of points that one call should cover, to last well under half a second."""
    work = {"numpy": 18, "portable": 24}.get(backend.current(), 27) - (0 if variant.sbox in SBOXES.values() else 3)
    return work - (variant.steps - 1).bit_length()


def sums(
    bases: Words, directions: Words, j: int, variant: Variant, lowest_order: int, orders_summed: Sequence[int] = ()
) -> Words:
    """Return Q_j's cube sums as [base][order − lowest_order][steps − 1][word], up to the order len(directions).

    The last step count is always summed. An earlier one, r + 1, is summed for the orders below `orders_summed[r]`
    and is zero elsewhere.
    """
    bases, directions = (np.stack(spec.tweak(list(blocks.T), j, variant), axis=1) for blocks in (bases, directions))
    limits = [*orders_summed, *[0] * (MAX_STEPS - len(orders_summed))]
    limits[variant.steps - 1] = len(directions) + 1
    kernel = _numpy_sums if backend.current() == "numpy" else _native_sums
    after_sub_crumb = kernel(bases, directions, j, variant, lowest_order, limits)
    result: Words = np.stack(spec.mix_words(list(np.moveaxis(after_sub_crumb, -1, 0)), variant), axis=-1)
    if lowest_order == 0:  # over any more than one point, the constants cancel
        for index, r in enumerate(variant.step_numbers):
            if limits[index]:
                result[:, 0, index] ^= np.array(spec.add_constant([0] * 8, j, r, variant), np.uint32)
    return result


def _native_sums(
    bases: Words, directions: Words, j: int, variant: Variant, lowest_order: int, limits: list[int]
) -> Words:
    from luffa._native import cubes

    # The kernel takes the word size apart from the rest, and reads only that many bits of each constant.
    form = _packing.pack(
        variant if variant.word_bits == 32 else variant.replace(word_bits=32, rotations=variant.rotations)
    )
    cube = bases.tobytes(), directions.tobytes()
    packed = cubes.sums(backend.current(), form, variant.word_bits, j, *cube, lowest_order, bytes(limits))
    return np.frombuffer(packed, np.uint32).reshape(len(bases), len(directions) - lowest_order + 1, variant.steps, 8)


def _numpy_sums(
    bases: Words, directions: Words, j: int, variant: Variant, lowest_order: int, limits: list[int]
) -> Words:
    points = bases.T[:, :, None]  # [word][base][point]
    for direction in directions:
        points = np.concatenate([points, points ^ direction[:, None, None]], axis=2)
    orders = range(lowest_order, len(directions) + 1)
    result = np.zeros((len(bases), len(orders), variant.steps, 8), np.uint32)
    block = tuple(points)
    for index, r in enumerate(variant.step_numbers):
        block = spec.sub_crumb(block, variant)
        for order in range(lowest_order, min(orders.stop, limits[index])):
            for k, word in enumerate(block):
                result[:, order - lowest_order, index, k] = np.bitwise_xor.reduce(word[:, : 1 << order], axis=1)
        block = spec.add_constant(spec.mix_words(block, variant), j, r, variant)
    return result
