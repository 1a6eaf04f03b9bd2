"""A Variant as the C kernels read it: `struct variant` of c_accel/common/variant.h."""

import struct
from functools import lru_cache
from typing import get_args

from luffa import spec
from luffa.variant import MAX_STEPS, SBOXES, BlankRound, Variant

_WIDTH = len(spec.IV)
_CIRCUITS = {sbox: version for version, sbox in SBOXES.items()}


@lru_cache(maxsize=256)
def pack(variant: Variant) -> bytes:
    """Return the bytes that `convert_variant` takes."""
    if variant.word_bits != 32:
        raise ValueError(f"the C kernels need word_bits=32, not {variant.word_bits}")
    circuit, rule = _CIRCUITS.get(variant.sbox, 0), get_args(BlankRound).index(variant.blank_round)
    inverse = tuple(map(variant.sbox.index, range(16)))
    head = (variant.steps, variant.tweak, variant.shuffle, circuit, rule, 0, 0, 0, *variant.rotations)
    boxes = (*variant.sbox, *spec.normal_form(variant.sbox), *spec.normal_form(inverse))
    numbers = variant.step_numbers if variant.constants else ()
    constants = [word for r in numbers for j in range(_WIDTH) for word in spec.step_constants(j, r)]
    return bytes(head + boxes) + struct.pack(f"={len(constants)}I", *constants).ljust(8 * _WIDTH * MAX_STEPS, b"\0")
