"""Every intermediate value of one hash, from the reference."""

from dataclasses import dataclass
from typing import Any

from luffa import spec
from luffa._checks import integer
from luffa.lab.results import Evidence, Result
from luffa.lab.tables import Table
from luffa.notation import format_block
from luffa.variant import LUFFA, Variant

__all__ = ["MAX_TRACE_BYTES", "Trace", "trace"]

MAX_TRACE_BYTES = 4096


@dataclass(frozen=True, kw_only=True)
class Trace(Result):
    """`values` lists (round, name, block) in the order computed. Round 0 holds the IV; blank rounds count too."""

    bits: int
    values: tuple[tuple[int, str, tuple[int, ...]], ...]
    digest: bytes

    def tables(self) -> list[Table]:
        """One row for each value."""
        rows = [(number, name, format_block(block, " ")) for number, name, block in self.values]
        return [Table(f"Luffa-{self.bits}", ("round", "value", "a0 … a7"), rows, f"digest {self.digest.hex()}")]

    def to_dict(self) -> dict[str, Any]:
        """The JSON form, with blocks in hex."""
        values = [{"round": number, "name": name, "block": format_block(block)} for number, name, block in self.values]
        return {**super().to_dict(), "values": values}


def trace(message: bytes, bits: int = 256, bit_length: int | None = None, variant: Variant = LUFFA) -> Trace:
    """Hash a message of at most 4096 bytes with the reference, recording the block after every layer.

    >>> next(f"{block[0]:08x}" for _, name, block in trace(b"abc").values if name == "X1 injection")
    'e208c448'
    """
    integer("the length of a traced message in bytes", len(message), 0, MAX_TRACE_BYTES)
    values = [(0, f"H{j} initial", block) for j, block in enumerate(spec.initial_state(bits, variant))]

    def record(name: str, block: spec.Block) -> None:
        values.append((values[-1][0] + (name == "message"), name, block))

    digest = spec.digest(message, bits, bit_length, variant, observe=record)
    return Trace(evidence=Evidence.PROVED, variant=variant, bits=int(bits), values=tuple(values), digest=digest)
