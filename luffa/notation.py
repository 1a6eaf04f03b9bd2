"""How blocks are written: 64 hex digits, word 0 first."""

import re
from collections.abc import Sequence

from luffa._checks import integers
from luffa.variant import LUFFA, Variant, as_variant

__all__ = ["format_block", "parse_block"]


def format_block(block: Sequence[int], separator: str = "") -> str:
    """Write words as eight lower-case hex digits each.

    >>> format_block([1, 0xABC], " ")
    '00000001 00000abc'
    """
    return separator.join(f"{int(word):08x}" for word in block)


def parse_block(text: str, variant: Variant = LUFFA) -> tuple[int, ...]:
    """Read 64 hex digits as eight words. Spaces, commas, underscores and 0x prefixes are passed over.

    >>> parse_block("0x00000001 " * 8)
    (1, 1, 1, 1, 1, 1, 1, 1)
    """
    if not isinstance(text, str):
        raise TypeError(f"a block must be a string of 64 hex digits, not {type(text).__name__}")
    digits = re.sub(r"\b0[xX]|[\s,_]", "", text)
    if stray := re.search(r"[^0-9a-fA-F]", digits):
        raise ValueError(f"a block is 64 hex digits, and {stray[0]!r} is not one")
    if len(digits) != 64:
        raise ValueError(f"a block is 64 hex digits, not {len(digits)}")
    words = [int(digits[i : i + 8], 16) for i in range(0, 64, 8)]
    return integers("the block", words, 8, 0, as_variant(variant).word_mask)
