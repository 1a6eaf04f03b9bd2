"""Hash objects with hashlib's interface, and digests of messages of any bit length."""

from collections.abc import Sequence
from typing import Any, Protocol, Self

from luffa import _engines, backend, spec
from luffa._checks import integer
from luffa.variant import LUFFA, Variant, as_variant

__all__ = ["Hash", "digest", "luffa224", "luffa256", "luffa384", "luffa512", "new"]

_IV = Sequence[Sequence[int]] | None


class Hash(Protocol):
    """A hash in progress. Threads may share one; each `update` counts whole or, if interrupted, not at all."""

    @property
    def name(self) -> str:
        """The name, such as "luffa256"."""

    @property
    def digest_size(self) -> int:
        """The length of the digest in bytes."""

    @property
    def block_size(self) -> int:
        """The length of a message block in bytes."""

    def update(self, data: Any, /) -> None:
        """Append a bytes-like object to the message."""

    def digest(self) -> bytes:
        """Return the digest of the message so far."""

    def hexdigest(self) -> str:
        """Return the digest in lower-case hex."""

    def copy(self) -> Self:
        """Return an independent hash of the same message."""


def _start(bits: int, variant: Variant, iv: _IV = None) -> "_engines.Engine":
    if type(bits) is not int:
        bits = integer("the digest size", bits)
    if variant is LUFFA and iv is None:  # hashing a Variant to look it up would take as long as a short message
        return _engines.empty(backend.current(), bits)
    as_variant(variant)
    if iv is None:
        return _engines.empty(backend.current(), bits, variant)
    return _engines.with_iv(backend.current(), bits, variant, spec.initial_state(bits, variant, iv))


def new(
    bits: int = 256, data: Any = b"", variant: Variant = LUFFA, iv: _IV = None, *, usedforsecurity: bool = True
) -> Hash:
    """Start a hash with a digest of 224, 256, 384 or 512 bits. `usedforsecurity` is hashlib's, and changes nothing.

    >>> new(256, b"abc", variant=Variant(version=1)).hexdigest()[:16]
    'f1d566a4b469a38e'
    """
    return _start(bits, variant, iv)._extended(data)


def luffa224(data: Any = b"", variant: Variant = LUFFA, *, usedforsecurity: bool = True) -> Hash:
    """Start a Luffa-224 hash.

    >>> luffa224().digest_size
    28
    """
    return _start(224, variant)._extended(data)


def luffa256(data: Any = b"", variant: Variant = LUFFA, *, usedforsecurity: bool = True) -> Hash:
    """Start a Luffa-256 hash.

    >>> luffa256(b"abc").hexdigest()[:16]
    'f29311b87e9e40de'
    """
    return _start(256, variant)._extended(data)


def luffa384(data: Any = b"", variant: Variant = LUFFA, *, usedforsecurity: bool = True) -> Hash:
    """Start a Luffa-384 hash.

    >>> luffa384(b"abc").hexdigest()[:16]
    '9a7abb797a840e2d'
    """
    return _start(384, variant)._extended(data)


def luffa512(data: Any = b"", variant: Variant = LUFFA, *, usedforsecurity: bool = True) -> Hash:
    """Start a Luffa-512 hash.

    >>> luffa512(b"abc").hexdigest()[:16]
    'f40245973e80d79d'
    """
    return _start(512, variant)._extended(data)


def digest(
    message: Any, bits: int = 256, bit_length: int | None = None, variant: Variant = LUFFA, iv: _IV = None
) -> bytes:
    r"""Hash a message, or its first `bit_length` bits, from the standard IV or from `iv`, w lists of eight words.

    >>> digest(b"\xc0", bits=224, bit_length=2).hex()[:16]
    '802d5029ce7126ad'
    """
    start = _start(bits, variant, iv)
    if bit_length is None:
        return start._extended(message).digest()
    view = _engines.as_bytes(message)
    whole, spare = divmod(integer("bit_length", bit_length, 0, 8 * len(view)), 8)
    last_bits = view[whole] & 0xFF00 >> spare if spare else 0
    return start._extended(view[:whole])._digest_with(last_bits | 0x80 >> spare)
