"""The one value that says which Luffa is meant."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal, get_args

from luffa._checks import flag, integer, integers

__all__ = ["LUFFA", "MAX_STEPS", "ROTATIONS", "SBOXES", "BlankRound", "Variant"]

MAX_STEPS = 64
ROTATIONS = (2, 14, 10, 1)
SBOXES: dict[int, tuple[int, ...]] = {
    1: (7, 13, 11, 10, 12, 4, 8, 3, 5, 15, 6, 0, 9, 1, 2, 14),
    2: (13, 14, 0, 1, 5, 10, 7, 6, 11, 3, 9, 12, 15, 8, 2, 4),
}

BlankRound = Literal["always", "multi-block", "never"]


@dataclass(frozen=True, init=False, repr=False)
class Variant:
    """Luffa, or a reduced or altered form of it. The defaults give the full v2.

    Attributes:
        version: 1 or 2. It sets the defaults of `shuffle`, `sbox` and `blank_round`, and nothing else.
        steps: how many steps each Q_j runs, 1 to 64.
        first_step: the number of the first step, which selects the constants.
        tweak: whether Q_j begins by rotating a4..a7 by j bits.
        shuffle: whether the second S-box reads a5 a6 a7 a4 rather than a4 a5 a6 a7.
        sbox: any permutation of 0..15.
        rotations: MixWord's σ1..σ4, kept modulo `word_bits`.
        constants: whether AddConstant runs.
        blank_round: when a blank round precedes the first output: "always" (or True), "never" (or False), or
            "multi-block", v1's rule, for messages of more than one padded block.
        word_bits: 32, or fewer for a toy of our own that keeps the low bits of every constant and of the IV.

    >>> Variant(version=1, steps=4).shuffle
    False
    >>> print(Variant(steps=4, tweak=False))
    Luffa v2, 4 steps, no tweak
    """

    version: int
    steps: int
    first_step: int
    tweak: bool
    shuffle: bool
    sbox: tuple[int, ...]
    rotations: tuple[int, ...]
    constants: bool
    blank_round: BlankRound
    word_bits: int

    def __init__(
        self,
        version: int = 2,
        steps: int = 8,
        first_step: int = 0,
        tweak: bool = True,
        shuffle: bool | None = None,
        sbox: Sequence[int] | None = None,
        rotations: Sequence[int] = ROTATIONS,
        constants: bool = True,
        blank_round: BlankRound | bool | None = None,
        word_bits: int = 32,
    ) -> None:
        version = integer("version", version, 1, 2)
        word_bits = integer("word_bits", word_bits, 1, 32)
        sbox = SBOXES[version] if sbox is None else integers("sbox", sbox, 16, 0, 15)
        if len(set(sbox)) != 16:
            raise ValueError("sbox must be a permutation of 0..15")
        if blank_round is None:
            blank_round = "always" if version == 2 else "multi-block"
        elif not isinstance(blank_round, str):
            blank_round = "always" if flag("blank_round", blank_round) else "never"
        elif blank_round not in get_args(BlankRound):
            raise ValueError(f"blank_round must be one of {', '.join(get_args(BlankRound))}, not {blank_round!r}")
        vars(self).update(
            version=version,
            steps=integer("steps", steps, 1, MAX_STEPS),
            first_step=integer("first_step", first_step, 0, MAX_STEPS - 1),
            tweak=flag("tweak", tweak),
            shuffle=version == 2 if shuffle is None else flag("shuffle", shuffle),
            sbox=sbox,
            rotations=tuple(sigma % word_bits for sigma in integers("rotations", rotations, 4, 0, 31)),
            constants=flag("constants", constants),
            blank_round=blank_round,
            word_bits=word_bits,
        )

    @property
    def word_mask(self) -> int:
        """The word with every bit set."""
        return (1 << self.word_bits) - 1

    @property
    def step_numbers(self) -> range:
        """The numbers of the steps that Q_j runs."""
        return range(self.first_step, self.first_step + self.steps)

    def replace(self, **changes: Any) -> "Variant":
        """Return a copy with some fields changed. Fields left at their defaults follow a new version or word size.

        >>> Variant(steps=3).replace(version=1) == Variant(version=1, steps=3)
        True
        """
        return Variant(**{"version": self.version, "word_bits": self.word_bits, **self._changes(), **changes})

    def _changes(self) -> dict[str, Any]:
        standard = asdict(Variant(self.version, word_bits=self.word_bits))
        return {name: value for name, value in asdict(self).items() if value != standard[name]}

    def __repr__(self) -> str:
        toy = {} if self.word_bits == 32 else {"word_bits": self.word_bits}
        fields = {"version": self.version, **self._changes(), **toy}
        return f"Variant({', '.join(f'{name}={value!r}' for name, value in fields.items())})"

    def __str__(self) -> str:
        parts = [f"Luffa v{self.version}"]
        for name, value in self._changes().items():
            if name == "steps":
                parts.append("1 step" if value == 1 else f"{value} steps")
            elif isinstance(value, bool):
                parts.append(f"{'with' if value else 'no'} {name}")
            else:
                parts.append(f"{name.replace('_', ' ')} {value}")
        if self.word_bits != 32:
            parts.append(f"toy with {self.word_bits}-bit words")
        return ", ".join(parts)


LUFFA = Variant()


def as_variant(variant: object) -> Variant:
    """Return an argument that is a Variant, and refuse any other by name."""
    if not isinstance(variant, Variant):
        raise TypeError(f"variant must be a Variant, not {type(variant).__name__}")
    return variant
