"""Luffa v1 and v2, exactly and fast, with the reduced variants that cryptanalysis needs."""

from luffa._version import __version__
from luffa.variant import Variant

__all__ = ["Variant", "__version__"]
