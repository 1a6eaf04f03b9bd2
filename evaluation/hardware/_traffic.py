"""What a simulator is asked to send through a core, and what it brings back."""

from dataclasses import dataclass
from typing import NamedTuple

from luffa.evaluation.hardware.interface import Design


class ProtocolError(ValueError):
    """A core hung, or broke the rules of its interface."""


class Transfer(NamedTuple):
    """A block taken or a beat delivered, at a clock edge counted from the end of the reset."""

    cycle: int
    lane: int
    data: int
    last: bool


@dataclass(frozen=True)
class Traffic:
    """Messages, of which number i goes to lane i modulo the lanes, and the disturbances that `simulate` describes."""

    design: Design
    messages: tuple[bytes, ...]
    stall: float = 0
    reset_after: int = 0
    seed: int = 0

    def blocks(self, lane: int) -> list[tuple[int, bool]]:
        """Return the values of `in_block` and `in_last` for one lane, in order."""
        padded = map(self.design.pad, self.messages[lane :: self.design.lanes])
        return [(int.from_bytes(block), i == len(blocks)) for blocks in padded for i, block in enumerate(blocks, 1)]

    def digests(self, beats: list[Transfer]) -> tuple[bytes, ...]:
        """Sort the delivered beats into one digest for each message."""
        design, digests = self.design, [b""] * len(self.messages)
        for lane in range(design.lanes):
            own = [beat for beat in beats if beat.lane == lane]
            numbers = range(lane, len(self.messages), design.lanes)
            if [beat.last for beat in own] != ([False] * (design.beats - 1) + [True]) * len(numbers):
                raise ProtocolError(f"{design.name} did not deliver one digest for each message of lane {lane}")
            for i, number in enumerate(numbers):
                parts = own[i * design.beats : (i + 1) * design.beats]
                bits = "".join(f"{beat.data:0{design.output_bits}b}" for beat in parts)[: design.digest_bits]
                digests[number] = (int(bits, 2) << -len(bits) % 8).to_bytes((len(bits) + 7) // 8)
        return tuple(digests)
