"""Luffa v1 and v2, exactly and fast, with the reduced variants that cryptanalysis needs."""

from typing import TYPE_CHECKING

from luffa._version import __version__
from luffa.hashing import Hash, digest, luffa224, luffa256, luffa384, luffa512, new
from luffa.variant import Variant

__all__ = [
    "Hash",
    "Variant",
    "__version__",
    "digest",
    "hash_many",
    "luffa224",
    "luffa256",
    "luffa384",
    "luffa512",
    "new",
    "permute",
]

if TYPE_CHECKING:
    from luffa.batch import hash_many, permute
else:

    def __getattr__(name: str) -> object:
        """Load NumPy only when a batch function is first asked for."""
        if name not in ("hash_many", "permute"):
            raise AttributeError(f"module 'luffa' has no attribute {name!r}")
        from luffa import batch

        return globals().setdefault(name, getattr(batch, name))

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
