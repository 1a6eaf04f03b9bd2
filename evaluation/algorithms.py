"""Hash functions by name, Luffa and its rivals alike, for `luffa hash` and `luffa kat`."""

import re
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import luffa
from luffa import spec
from luffa.variant import LUFFA, Variant, as_variant

__all__ = ["HashFunction", "by_name"]


class HashFunction(NamedTuple):
    """A hash function: `new()` starts a stream, and `digest(message, bit_length=n)` hashes n bits."""

    name: str
    new: Callable[[], luffa.Hash]
    digest: Callable[..., bytes]


def by_name(name: str = "luffa", variant: Variant = LUFFA) -> dict[int, HashFunction]:
    """Return the functions that a name such as "luffa", "fugue" or "Keccak-256" covers, by digest size in bits.

    >>> list(by_name("luffa")), list(by_name("Luffa-512"))
    ([224, 256, 384, 512], [512])
    """
    wanted = re.sub(r"[-_ ]", "", name.lower())
    as_variant(variant)
    found = {
        bits: HashFunction(
            f"luffa{bits}", partial(luffa.new, bits, variant=variant), partial(luffa.digest, bits=bits, variant=variant)
        )
        for bits in spec.WIDTHS
        if wanted in ("luffa", f"luffa{bits}")
    }
    return found or _rivals(wanted, variant)


def _rivals(wanted: str, variant: Variant) -> dict[int, HashFunction]:
    from luffa.evaluation import rivals

    found = {
        8 * algorithm.digest_size: HashFunction(key, partial(rivals.new, key), partial(rivals.digest, key))
        for key, algorithm in rivals.ALGORITHMS.items()
        if wanted in (key, key.rstrip("0123456789"))
    }
    if not found:
        names = ", ".join([*(f"luffa{bits}" for bits in spec.WIDTHS), *rivals.ALGORITHMS])
        raise ValueError(f"unknown algorithm {wanted!r}: choose from {names}")
    if variant != LUFFA:
        raise ValueError(f"{wanted} has no variants: they belong to Luffa")
    return found
