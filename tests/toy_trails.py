"""Brute force over every block of a toy Luffa, sharing nothing with the trail code but the reference."""

import numpy as np

from luffa import spec


def every_block(variant):
    """Block number x has word k in bits k·n to k·n + n − 1."""
    numbers = np.arange(1 << 8 * variant.word_bits, dtype=np.uint32)
    return tuple(numbers >> k * variant.word_bits & variant.word_mask for k in range(8))


def number(block, variant):
    return sum(word << k * variant.word_bits for k, word in enumerate(block))


def crumb_chances(variant, linear):
    x, a, b = np.ogrid[:16, :16, :16]
    s = np.array(variant.sbox)
    if linear:
        return (1 - 2.0 * (np.bitwise_count(a & x ^ b & s[x]) % 2)).mean(axis=0) ** 2
    return (s[x] ^ s[x ^ a] == b).mean(axis=0)


def mixed(variant, linear):
    """The number of the difference or mask that each one becomes in MixWord."""
    blocks = every_block(variant)
    image = number(spec.mix_words(blocks, variant), variant)
    if not linear:
        return image
    numbers = number(blocks, variant)
    before = sum((np.bitwise_count(numbers & image[1 << i]) % 2).astype(int) << i for i in range(8 * variant.word_bits))
    return np.argsort(before)


def spread_through_steps(values, variant, linear, best):
    """Take a probability for each difference through every step, keeping the best trail or the sum of them all."""
    blocks, chances, images = every_block(variant), crumb_chances(variant, linear), mixed(variant, linear)
    crumbs = tuple(
        sum((blocks[k] >> position & 1) << i for i, k in enumerate(group))
        for group in spec.crumb_words(variant)
        for position in range(variant.word_bits)
    )
    for _ in range(variant.steps):
        cube = np.zeros((16,) * len(crumbs))
        cube[crumbs] = values
        for _ in crumbs:
            terms = np.moveaxis(cube, 0, -1)[..., None] * chances
            cube = terms.max(axis=-2) if best else terms.sum(axis=-2)
        values = np.zeros(len(images))
        values[images] = cube[crumbs]
    return values
