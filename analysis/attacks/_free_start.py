"""Free-start attacks at full size (§5; Jia, Desmedt, Han and Wang): with the IV free, a round can run backwards."""

import random
from dataclasses import replace
from itertools import product

from luffa import spec
from luffa._checks import integer
from luffa.analysis import injection
from luffa.analysis.attacks._results import Collision, Preimage
from luffa.variant import LUFFA, Variant, as_variant

_QUOTED_PREIMAGE_COSTS = {384: 64, 512: 128}


def column(element: int, positions: int) -> spec.Block:
    """Return the block that holds a field element at the bit positions set in `positions`, and 0 elsewhere."""
    return tuple(positions * (element >> k & 1) for k in range(8))


def _random_block(generator: random.Random, variant: Variant) -> spec.Block:
    return tuple(generator.getrandbits(variant.word_bits) for _ in range(8))


def free_start_second_preimage(message: bytes, bits: int = 256, variant: Variant = LUFFA) -> Collision:
    """Return another message and an IV under which it has the digest that `message` has under the standard IV.

    The first injection cancels the two changes, and none that leaves valid padding touches fewer bits of the IV.

    >>> collision = free_start_second_preimage(b"abc")
    >>> collision.digest.hex()[:16], collision.iv_bits_changed
    ('f29311b87e9e40de', 5)
    """
    iv = spec.initial_state(bits, variant)
    first, *rest = spec.pad(message, None, variant)
    tail = b"".join(spec.to_bytes(block, variant) for block in rest)
    for (in_message, *in_state), position in product(injection.cancellations(len(iv)), range(variant.word_bits)):
        # In a short message the change may move the padding, which must still follow whole bytes.
        padded = (spec.to_bytes(spec.add(first, column(in_message, 1 << position)), variant) + tail).rstrip(b"\0")
        if padded.endswith(b"\x80"):
            other = tuple(spec.add(block, column(d, 1 << position)) for block, d in zip(iv, in_state, strict=True))
            messages = bytes(memoryview(message)), padded[:-1]
            return Collision(
                attack="Free-start second preimage", bits=int(bits), variant=variant, ivs=(iv, other), messages=messages
            )
    raise ValueError("this toy's one block holds no other message of whole bytes: give a longer message")


def free_start_collision(bits: int = 256, variant: Variant = LUFFA, seed: int = 0) -> Collision:
    """Return two one-block messages that collide, a random one under the standard IV and one under a nearby IV.

    >>> free_start_collision(256).iv_bits_changed
    5
    """
    seed = integer("seed", seed, 0)
    message = spec.to_bytes(_random_block(random.Random(seed), as_variant(variant)), variant)
    return replace(free_start_second_preimage(message, bits, variant), attack="Free-start collision", seed=seed)


def free_start_preimage(
    target: bytes, bits: int | None = None, variant: Variant = LUFFA, message: bytes = b"", seed: int = 0
) -> Preimage:
    """Return an IV under which `message` has the Luffa-224 or -256 digest `target`, whose length gives `bits`.

    Any final state whose blocks add up to the target will do, and each round can be undone.

    >>> found = free_start_preimage(bytes(32), message=b"abc")
    >>> spec.digest(b"abc", iv=found.iv) == bytes(32)
    True
    """
    target, n, seed = bytes(memoryview(target)), as_variant(variant).word_bits, integer("seed", seed, 0)
    lengths = {size: len(spec.to_bytes([0] * (size // 32), variant)) for size in (256, 224, 384, 512)}
    if bits is None:
        bits = next((size for size, length in lengths.items() if length == len(target)), 256)
    if spec.width(bits) > 3:
        cost = _QUOTED_PREIMAGE_COSTS[bits]
        raise ValueError(f"free-start preimages run for 224 and 256 bits only; Luffa-{bits}'s is published at 2^{cost}")
    if len(target) != lengths[bits]:
        raise ValueError(f"a Luffa-{bits} digest has {lengths[bits]} bytes, and the target has {len(target)}")
    number = int.from_bytes(target.ljust(n, b"\0"))
    output = [number >> n * (7 - k) & variant.word_mask for k in range(8)]
    if spec.to_bytes(output[: bits // 32], variant) != target:
        raise ValueError(f"the target has bits set past the {bits // 32 * n} of this toy's digest")

    generator = random.Random(seed)
    free = _random_block(generator, variant), _random_block(generator, variant)
    state: spec.State = (*free, spec.add(output, *free))
    blocks = spec.pad(message, None, variant)
    if variant.blank_round == "always" or (variant.blank_round == "multi-block" and len(blocks) > 1):
        blocks.append((0,) * 8)
    for block in reversed(blocks):
        state = spec.round_inverse(state, block, variant)
    return Preimage(bits=int(bits), variant=variant, seed=seed, iv=state, message=bytes(message), digest=target)
