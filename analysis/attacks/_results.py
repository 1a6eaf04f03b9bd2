"""What the full-size attacks return. A collision or a preimage exists only once the reference has confirmed it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from luffa import spec
from luffa.lab.results import Evidence, Result
from luffa.lab.tables import Table
from luffa.notation import format_block
from luffa.variant import Variant


def _iv_rows(name: str, iv: spec.State, bits: int, variant: Variant) -> list[tuple[str, str]]:
    if iv == spec.initial_state(bits, variant):
        return [(name, "the standard one")]
    return [("" if j else name, format_block(block)) for j, block in enumerate(iv)]


def _message_rows(name: str, message: bytes) -> list[tuple[str, str]]:
    lines = message.hex("\n", -32).split() or ["(empty)"]
    return [("" if i else name, line) for i, line in enumerate(lines)]


@dataclass(frozen=True, kw_only=True)
class Collision(Result):
    """Two different messages, each with its IV, that have one digest. Making it hashes both with the reference."""

    evidence: Evidence = Evidence.FOUND
    variant: Variant
    attack: str
    bits: int
    ivs: tuple[spec.State, spec.State]
    messages: tuple[bytes, bytes]
    digest: bytes = field(init=False)
    found: bool = field(default=True, init=False)

    def __post_init__(self) -> None:
        inputs = zip(self.messages, self.ivs, strict=True)
        first, second = (spec.digest(message, self.bits, None, self.variant, iv) for message, iv in inputs)
        if first != second or self.messages[0] == self.messages[1]:
            raise ValueError("the reference finds that these messages are not a collision")
        vars(self)["digest"] = first

    @property
    def iv_bits_changed(self) -> int:
        """The number of bits in which the two IVs differ."""
        return sum(word.bit_count() for blocks in zip(*self.ivs, strict=True) for word in spec.add(*blocks))

    def to_dict(self) -> dict[str, Any]:
        """The JSON form, in which an IV is a list of blocks in hex."""
        ivs = [list(map(format_block, iv)) for iv in self.ivs]
        return {**super().to_dict(), "ivs": ivs, "iv_bits_changed": self.iv_bits_changed}

    def tables(self) -> Sequence[Table]:
        """The IVs, the messages and their digest."""
        ivs = {"IV 1": self.ivs[0], "IV 2": self.ivs[1]} if self.iv_bits_changed else {"IV": self.ivs[0]}
        rows = [row for name, iv in ivs.items() for row in _iv_rows(name, iv, self.bits, self.variant)]
        rows += _message_rows("message 1", self.messages[0]) + _message_rows("message 2", self.messages[1])
        note = f"The IVs differ in {self.iv_bits_changed} bits." if self.iv_bits_changed else ""
        return [Table(f"{self.attack} for Luffa-{self.bits}", (), [*rows, ("digest", self.digest)], note)]


@dataclass(frozen=True, kw_only=True)
class Preimage(Result):
    """An IV under which a message has the target digest. Making it hashes the message with the reference."""

    evidence: Evidence = Evidence.FOUND
    variant: Variant
    bits: int
    iv: spec.State
    message: bytes
    digest: bytes

    def __post_init__(self) -> None:
        if spec.digest(self.message, self.bits, None, self.variant, self.iv) != self.digest:
            raise ValueError("the reference finds that this message is not a preimage")

    def to_dict(self) -> dict[str, Any]:
        """The JSON form, in which the IV is a list of blocks in hex."""
        return {**super().to_dict(), "iv": list(map(format_block, self.iv))}

    def tables(self) -> Sequence[Table]:
        """The IV, the message and its digest."""
        rows = _iv_rows("IV", self.iv, self.bits, self.variant) + _message_rows("message", self.message)
        return [Table(f"Free-start preimage for Luffa-{self.bits}", (), [*rows, ("digest", self.digest)])]


@dataclass(frozen=True, kw_only=True)
class NotFound(Result):
    """A search that ended with no collision, which says nothing about whether one exists. It is false in a test."""

    evidence: Evidence = Evidence.MEASURED
    reason: str
    found: bool = field(default=False, init=False)

    def __bool__(self) -> bool:
        return False

    def to_dict(self) -> dict[str, Any]:
        """The JSON form, with a collision's keys set to null."""
        return {**super().to_dict(), "ivs": None, "messages": None, "digest": None}

    def tables(self) -> Sequence[Table]:
        """The reason."""
        return [Table(f"Collision not found: {self.reason}", (), ())]
