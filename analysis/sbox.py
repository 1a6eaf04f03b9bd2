"""An S-box as a value. `ddt`, `lat`, `bct` and `anf` analyse it, and `sbox_reader` reads it from text."""

from collections.abc import Iterable, Iterator, Mapping, Set
from dataclasses import dataclass
from itertools import islice
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from luffa._checks import integer
from luffa.variant import SBOXES

__all__ = ["LUFFA_V1", "LUFFA_V2", "MAX_BITS", "Box", "SBox"]

MAX_BITS = 12

Box: TypeAlias = Iterable[int]
"""An `SBox`, Sage's `SBox`, or the entries S(0), S(1), … in any sequence."""


@dataclass(frozen=True, init=False, repr=False)
class SBox:
    """A map from n to m bits, each 1 to 12, given by its entries S(0), S(1), …. Bit 0 is the lowest.

    The largest entry sets the output width, unless `output_bits` is given or `values` is a box with a width of its own.

    >>> box = SBox([0, 1, 1, 3, 2, 0, 3, 3])
    >>> box(4), box.input_bits, box.output_bits
    (2, 3, 2)
    """

    values: tuple[int, ...]
    output_bits: int

    def __init__(self, values: Box, output_bits: int | None = None) -> None:
        if isinstance(values, str | Mapping | Set) or not isinstance(values, Iterable):
            hint = ": read text with sbox_reader.parse" if isinstance(values, str) else ""
            raise TypeError(f"an S-box must be a sequence of integers, not {type(values).__name__}{hint}")
        entries = list(islice(values, (1 << MAX_BITS) + 1))
        _check_length(len(entries))
        if any(np.ndim(entry) for entry in entries[:1]):
            raise TypeError("an S-box must be a flat sequence of integers, not a sequence of rows")
        numbers = tuple(integer("each entry of an S-box", entry, 0) for entry in entries)
        needed = max(max(numbers).bit_length(), 1)
        if needed > MAX_BITS:
            raise ValueError(f"an entry of {needed} bits is over the limit of {MAX_BITS} output bits")
        if output_bits is None:
            output_bits = max(needed, _own_width(values))
        if (output_bits := integer("output_bits", output_bits, 1, MAX_BITS)) < needed:
            raise ValueError(f"the entry {max(numbers)} does not fit in {output_bits} output bits")
        vars(self).update(values=numbers, output_bits=output_bits)

    @classmethod
    def of(cls, box: Box) -> "SBox":
        """Return `box` itself if it is an `SBox`, else the `SBox` with its entries."""
        return box if isinstance(box, cls) else cls(box)

    @property
    def input_bits(self) -> int:
        """The input width n."""
        return len(self).bit_length() - 1

    @property
    def is_permutation(self) -> bool:
        """Whether the box maps n bits to n bits, one to one."""
        return self.input_bits == self.output_bits and len(set(self.values)) == len(self)

    def inverse(self) -> "SBox":
        """Return the inverse of a permutation.

        >>> LUFFA_V2.inverse()(13)
        0
        """
        self.require_permutation("the inverse")
        return SBox(np.argsort(self.array()).tolist())

    def require_permutation(self, purpose: str) -> None:
        """Refuse, naming `purpose` and the cause, unless the box is a permutation."""
        if self.input_bits != self.output_bits:
            raise ValueError(f"{purpose} needs a permutation, not {self.input_bits} bits to {self.output_bits}")
        first: dict[int, int] = {}
        for x, y in enumerate(self):
            if first.setdefault(y, x) != x:
                raise ValueError(f"{purpose} needs a permutation, but S({first[y]}) = S({x}) = {y}")

    def fixed_points(self) -> tuple[int, ...]:
        """Return every x with S(x) = x.

        >>> SBox([0, 2, 1, 3]).fixed_points()
        (0, 3)
        """
        return tuple(x for x, y in enumerate(self) if x == y)

    def array(self) -> NDArray[np.intp]:
        """Return the entries as a new NumPy array."""
        return np.array(self.values, np.intp)

    def to_dict(self) -> list[int]:
        """The JSON form: the list of entries."""
        return list(self.values)

    def __call__(self, x: int) -> int:
        """Return S(x)."""
        return self.values[integer("x", x, 0, len(self) - 1)]

    def __getitem__(self, x: int) -> int:
        return self.values[x]

    def __iter__(self) -> Iterator[int]:
        return iter(self.values)

    def __len__(self) -> int:
        return len(self.values)

    def __repr__(self) -> str:
        is_wider = self.output_bits > max(max(self.values).bit_length(), 1)
        return f"SBox({list(self.values)}{f', output_bits={self.output_bits}' if is_wider else ''})"


def _check_length(length: int) -> None:
    if length > 1 << MAX_BITS:
        raise ValueError(f"the S-box is over the limit of {MAX_BITS} input bits ({1 << MAX_BITS} entries)")
    if length < 2:
        raise ValueError(f"an S-box has at least 2 entries, not {length}")
    if length.bit_count() != 1:
        raise ValueError(f"the S-box has {length} entries, and {length} is not a power of two")


def _own_width(box: Any) -> int:
    return int(box.output_size() if hasattr(box, "output_size") else getattr(box, "output_bits", 0))


LUFFA_V1 = SBox(SBOXES[1])
LUFFA_V2 = SBox(SBOXES[2])
