"""Write the input of tools/check_kernels.c: the reference on seeded variants, then any known-answer files named."""

import random
import struct
import sys
from functools import cache

from luffa import Variant, spec
from luffa._packing import pack
from luffa.evaluation import kat
from luffa.lab.files import read_text
from luffa.variant import LUFFA

_IV = b"".join(map(spec.to_bytes, spec.IV))


@cache
def _permuted(variant: Variant, j: int) -> spec.Block:
    return spec.permute(spec.IV[0], j, variant)


def _write(variant: Variant, message: bytes, bit_length: int | None, digest: bytes) -> None:
    bits = 8 * len(digest)
    w = spec.width(bits)
    numbers = (bits, w, bit_length, *spec.IV[0], *_permuted(variant, w - 1))
    sys.stdout.buffer.write(pack(variant) + struct.pack("=19I160s64s256s", *numbers, _IV, digest, message))


rng = random.Random(0)
for variant in (
    LUFFA,
    Variant(version=1),
    Variant(steps=3, first_step=2, tweak=False, shuffle=False),
    Variant(steps=2, rotations=(3, 0, 31, 8), blank_round="never"),
    Variant(steps=2, sbox=rng.sample(range(16), 16), constants=False),
):
    for size in spec.WIDTHS:
        for length in (0, 5, 248, 256, 259, 800):
            data = rng.randbytes(100)
            _write(variant, data, length, spec.digest(data, size, length, variant))
for path in sys.argv[1:]:
    for answer in kat.parse(read_text(path)):
        _write(LUFFA, answer.message, answer.bit_length, answer.digest)
