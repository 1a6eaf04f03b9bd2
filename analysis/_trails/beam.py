"""A quick guess at a light trail, so that a search cut short always has one to show."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import TypeAlias

from luffa import spec
from luffa.analysis._trails.crumbs import crumb_weights, least_weight, spread
from luffa.analysis._trails.mixword import propagate
from luffa.analysis._trails.model import Block, Trail, activity, boxes, crumb
from luffa.variant import Variant

_WIDTH = 24
_Path: TypeAlias = tuple[float, tuple[tuple[Block, Block], ...]]


@cache
def _choices(sbox: tuple[int, ...], linear: bool, backwards: bool) -> dict[tuple[int, int], tuple[int, float]]:
    """Map a crumb and a wish to the possible image nearest the wish, with its weight; wish 0 asks for the lightest."""
    weights = {cell[::-1] if backwards else cell: weight for cell, weight in crumb_weights(sbox, linear).items()}
    choices = {}
    for a in range(1, 16):
        for wish in range(16):
            ranked = ((wish and (b ^ wish).bit_count(), weight, b) for (x, b), weight in weights.items() if x == a)
            _, weight, b = min(ranked)
            choices[a, wish] = b, weight
    return choices


def _images(block: Block, variant: Variant, linear: bool, backwards: bool) -> Iterator[tuple[Block, float]]:
    """Yield the lightest image under SubCrumb, then images that keep to the same words wherever they can."""
    choices = _choices(variant.sbox, linear, backwards)
    alike: dict[tuple[bool, int], int] = {}
    for box in boxes(activity(block)):
        key = box < 32, crumb(block, box, variant)
        alike[key] = alike.get(key, 0) | 1 << box
    for words in range(16):
        wishes = [sum((words >> k % 4 & 1) << i for i, k in enumerate(group)) for group in spec.crumb_words(variant)]
        picks = [(*choices[a, wishes[group]], where) for (group, a), where in alike.items()]
        image = spec.add((0,) * 8, *(spread(b, where, variant) for b, _, where in picks))
        yield image, sum(weight * where.bit_count() for _, weight, where in picks)


def uniform_blocks(pattern: int) -> list[Block]:
    """List the blocks that hold a pattern in some of the four word pairs and 0 in the others."""
    return [
        tuple(half * (words >> k & 1) for half in divmod(pattern, 2**32) for k in range(4)) for words in range(1, 16)
    ]


def guesses(
    starts: Iterable[Block], variant: Variant, linear: bool, j: int, backwards: bool, patterns: Sequence[int] | None
) -> Iterator[Trail]:
    """Yield trails that enter their first SubCrumb (or leave their last) with one of `starts`, by beam search.

    With `patterns`, for forward searches, they have those activity patterns. For a code word the beam holds every trail
    whose active S-boxes all carry the same word pattern in each step.
    """
    beam: dict[Block, _Path] = dict.fromkeys(starts, (0.0, ()))
    floor = least_weight(variant, linear)
    for row in range(1, variant.steps + 1):
        last, reached = row == variant.steps, dict[Block, _Path]()
        for block, (so_far, path) in beam.items():
            for image, weight in _images(block, variant, linear, backwards):
                following = propagate(image, variant, linear=linear, inverse=backwards)
                fits = last or patterns is None or activity(following) == patterns[row]
                if fits and (following not in reached or so_far + weight < reached[following][0]):
                    reached[following] = so_far + weight, (*path, (block, image))
        outlook = {
            block: so_far + (not last) * floor * activity(block).bit_count() for block, (so_far, _) in reached.items()
        }
        beam = {block: reached[block] for block in sorted(outlook, key=outlook.__getitem__)[:_WIDTH]}
    for _, path in beam.values():
        near, far = zip(*path, strict=True)
        yield Trail(*((far[::-1], near[::-1]) if backwards else (near, far)), variant=variant, linear=linear, j=j)
