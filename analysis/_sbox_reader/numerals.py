"""How numbers are spelled, and which base and width a list of them is in. Every token is in lower case."""

import re
from collections.abc import Sequence
from functools import lru_cache

from luffa.analysis.sbox import MAX_BITS

BASES = {10: "decimal", 16: "hexadecimal", 2: "binary", 8: "octal"}
_WIDTHS = {1: "nibbles (one hex digit to an entry)", 2: "bytes (two hex digits)", 3: "three hex digits to an entry"}

_TYPE_SUFFIX = r"(?:u?l{0,2}|n|_?[ui](?:8|16|32|64|size))"
_BARE = re.compile(rf"\+?([0-9a-f]+)(?:\.0*|{_TYPE_SUFFIX})")
_MARKED = (
    (re.compile(rf"0x([0-9a-f][0-9a-f_]*?){_TYPE_SUFFIX}"), 16),
    (re.compile(r"([0-9a-f]+)(?:_?h|_x|_16)"), 16),
    (re.compile(rf"0b([01][01_]*?){_TYPE_SUFFIX}"), 2),
    (re.compile(r"([01]+)_2"), 2),
    (re.compile(r"0o([0-7]+)"), 8),
    (re.compile(r"([0-9]+)_10"), 10),
)
_SCIENTIFIC = re.compile(r"[0-9](?:\.[0-9]+e\+?|e\+)[0-9]{1,2}")
_UNUSABLE = re.compile(r"-(?:0x[0-9a-f]+|[0-9]+)|-?[0-9]*\.[0-9]+(?:e[-+]?[0-9]+)?|\.\.\.")
_NUMERAL = re.compile("|".join(form.pattern for form in (_BARE, _SCIENTIFIC, _UNUSABLE, *dict(_MARKED))))
_MAX_DIGITS = 64


def is_numeral(token: str) -> bool:
    """Whether a token stands where an entry would. -1, 2.5 and ... do, so that they are refused, not passed over."""
    return bool(_NUMERAL.fullmatch(token))


@lru_cache(maxsize=1 << 15)  # each layout that is tried asks again
def value(token: str, base: int) -> int | None:
    """Return a token's value, in `base` unless it names its own; None if it has none."""
    if len(token) > _MAX_DIGITS:
        return None
    if not (base == 16 and len(token) == 3 and token.startswith("0b")):  # 0b1 lies between 0b0 and 0b2
        for pattern, own_base in _MARKED:
            if marked := pattern.fullmatch(token):
                return int(marked[1].replace("_", ""), own_base)
    if _SCIENTIFIC.fullmatch(token):
        return int(float(token)) if float(token).is_integer() else None
    bare = _BARE.fullmatch(token)
    return int(bare[1], base) if bare and int(max(bare[1]), 16) < base else None


def values(tokens: Sequence[str], base: int) -> list[int] | None:
    """Return the value of every token, or None if one has none."""
    found = []
    for token in tokens:
        if (number := value(token, base)) is None:
            return None
        found.append(number)
    return found


def is_permutation(numbers: Sequence[int]) -> bool:
    """Whether the numbers are 0, 1, …, 2^n − 1 in some order."""
    return len(numbers).bit_count() == 1 and sorted(numbers) == list(range(len(numbers)))


def _hex_digits(tokens: Sequence[str]) -> str:
    """Join tokens that may be a string of hex digits cut into groups; return "" if they cannot be."""
    groups = [re.fullmatch(rf"(?:0x)?([0-9a-f][0-9a-f_]*?){_TYPE_SUFFIX}", token) for token in tokens]
    digits = [group[1].replace("_", "") for group in groups if group]
    is_even = len(digits) == len(tokens) and len({len(group) for group in digits[:-1]}) <= 1
    return "".join(digits) if is_even and len(digits[0]) >= max(len(digits[-1]), 2) else ""


def _candidates(tokens: Sequence[str], base: int | None) -> dict[str, list[int]]:
    """Return every reading under its name, the one to fall back on first."""
    is_padded_binary = len({len(token) for token in tokens}) == 1 and any(re.match("0[01]", token) for token in tokens)
    bases = [base] if base else sorted(BASES, key=lambda other: not (other == 2 and is_padded_binary))
    if not base and all(token.startswith("0b") and value(token, 2) is not None for token in tokens):
        bases = [2]
    readings = {BASES[each]: found for each in bases if len(tokens) > 1 and (found := values(tokens, each))}
    digits = _hex_digits(tokens) if base in (None, 16) or set("".join(tokens)) <= {"0", "1"} else ""
    strings = {
        name: [int(digits[i : i + width], 16) for i in range(0, len(digits), width)]
        for width, name in _WIDTHS.items()
        if digits and len(digits) % width == 0 and len(digits) // width > 1
    }
    fits = any(max(found) < 1 << MAX_BITS for found in readings.values())
    if digits and (len(tokens) == 1 or (not fits and (len(tokens[0]) >= 8 or re.search("[a-f]", digits)))):
        return strings
    # Separate numbers are separate entries, unless they are the groups of a string that spells a permutation.
    return readings | {name: found for name, found in strings.items() if is_permutation(found) and len(found) >= 16}


def read(tokens: Sequence[str], base: int | None, output_bits: int | None) -> tuple[list[int], list[str]]:
    """Return the entries, and a note if the tokens could be read in another way."""
    candidates = _candidates(tokens, base)
    if not candidates:
        wrong = next((token for token in tokens if value(token, base or 16) is None), None)
        if wrong is None or (len(tokens) == 1 and _hex_digits(tokens)):
            raise ValueError("an S-box has at least 2 entries, not 1")
        raise ValueError(f"{wrong[:20]!r} is not a whole number of at least 0{f' in base {base}' if base else ''}")

    def suits(name: str) -> bool:
        found = candidates[name]
        if name in _WIDTHS.values() and output_bits and name != _WIDTHS[-(-output_bits // 4)]:
            return False
        is_box = len(found).bit_count() == 1 and len(found) <= 1 << MAX_BITS
        return is_box and max(found) < 1 << (output_bits or MAX_BITS)

    def permutes(name: str) -> bool:
        found = candidates[name]
        return is_permutation(found) and output_bits in (None, len(found).bit_length() - 1)

    # Octal is too rare to fall back on, or to mention.
    usable = [name for name in candidates if suits(name) and (name != "octal" or base or permutes(name))]
    if not usable:  # SBox names the cause
        return candidates.get(_WIDTHS[-(-(output_bits or 1) // 4)], next(iter(candidates.values()))), []
    chosen = next(filter(permutes, usable), usable[0])
    entries = candidates[chosen]
    if chosen not in _WIDTHS.values() and permutes(chosen):
        usable = [name for name in usable if name not in _WIDTHS.values()]
    others = [name.split(" (")[0] for name in usable if candidates[name] != entries]
    if not others:
        return entries, [f"read as {chosen}"] if chosen in _WIDTHS.values() and not output_bits else []
    reason = ", which gives a permutation" if permutes(chosen) else ""
    option = "--output-bits" if chosen in _WIDTHS.values() else "--base"
    return entries, [f"read as {chosen}{reason}; {option} can choose {' or '.join(others)} instead"]
