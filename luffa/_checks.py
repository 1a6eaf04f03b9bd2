"""Argument checks that every layer shares, so that bad input is named the same way everywhere."""

import operator
from collections.abc import Iterable, Mapping, Set
from typing import Any


def integer(name: str, value: Any, low: int | None = None, high: int | None = None) -> int:
    """Return `value` as an int in low..high. NumPy and Sage integers pass; floats, strings and booleans do not."""
    if isinstance(value, bool) or not hasattr(value, "__index__"):
        raise TypeError(f"{name} must be an integer, not {type(value).__name__}")
    number = operator.index(value)
    if (low is not None and number < low) or (high is not None and number > high):
        bounds = f"at least {low}" if high is None else f"at most {high}" if low is None else f"from {low} to {high}"
        raise ValueError(f"{name} must be {bounds}, not {number}")
    return number


def integers(name: str, values: Any, count: int, low: int, high: int) -> tuple[int, ...]:
    """Return exactly `count` integers in low..high as a tuple."""
    # Braces pasted from C make a set, which forgets the order.
    if isinstance(values, str | Set | Mapping) or not isinstance(values, Iterable):
        raise TypeError(f"{name} must be a sequence of {count} integers, not {type(values).__name__}")
    numbers = tuple(integer(f"each entry of {name}", value, low, high) for value in values)
    if len(numbers) != count:
        raise ValueError(f"{name} must have {count} entries, not {len(numbers)}")
    return numbers


def flag(name: str, value: Any) -> bool:
    """Return `value` as a bool, refusing things that are merely truthy, such as the string "no"."""
    if isinstance(value, str) or value not in (False, True):
        raise TypeError(f"{name} must be True or False, not {value!r}")
    return bool(value)
