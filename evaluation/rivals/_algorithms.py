"""Each rival as a state of bytes and a way to advance it, so that C can stand in for the reference."""

import struct
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import ClassVar

from luffa.evaluation.rivals import _fugue_tables, bmw, fugue, keccak


@dataclass(frozen=True)
class Algorithm(ABC):
    """A rival hash function at one digest size. `title`, `digest_size` and `block_size` (in bytes) describe it."""

    title: str
    bits: int
    family: ClassVar[str]
    block_size: ClassVar[int]

    @property
    def digest_size(self) -> int:
        """Bytes in a digest."""
        return self.bits // 8

    @abstractmethod
    def padding(self, length: int) -> bytes:
        """Return what follows a message of `length` bytes."""

    @abstractmethod
    def _start(self) -> bytes:
        """Return the first state."""

    @abstractmethod
    def _advance(self, state: bytes, blocks: bytes | memoryview, last: bool) -> bytes:
        """Absorb whole blocks by the reference, and finalize if they are the last."""

    @abstractmethod
    def _output(self, state: bytes) -> bytes:
        """Pick the digest out of the last state."""

    def _tables(self, implementation: str) -> bytes:
        """Derive the constants that a C kernel takes."""
        return b""


def _columns(data: bytes | memoryview) -> tuple[int, ...]:
    return struct.unpack(f">{len(data) // 4}I", data)


class _Fugue(Algorithm):
    family, block_size = "fugue", 4
    padding = staticmethod(fugue.padding)

    def _start(self) -> bytes:
        state = fugue.initial_state(self.bits)
        return struct.pack(f">{len(state)}I", *state)

    def _advance(self, state: bytes, blocks: bytes | memoryview, last: bool) -> bytes:
        s = fugue.absorb(self.bits, _columns(state), _columns(blocks))
        return struct.pack(f">{len(s)}I", *(fugue.final_rounds(self.bits, s) if last else s))

    def _output(self, state: bytes) -> bytes:
        return struct.pack(f">{self.bits // 32}I", *fugue.output(self.bits, _columns(state)))

    def _tables(self, implementation: str) -> bytes:
        return _fugue_tables.DERIVATIONS[implementation]()


class _Keccak(Algorithm):
    family, block_size = "keccak", keccak.RATE
    padding = staticmethod(keccak.padding)

    def _start(self) -> bytes:
        return bytes(200)

    def _advance(self, state: bytes, blocks: bytes | memoryview, last: bool) -> bytes:
        lanes: keccak.Lanes = struct.unpack("<25Q", state)
        for block in struct.iter_unpack("<17Q", blocks):
            lanes = keccak.absorb(lanes, block)
        return struct.pack("<25Q", *lanes)

    def _output(self, state: bytes) -> bytes:
        return state[:32]

    def _tables(self, implementation: str) -> bytes:
        return struct.pack("<24Q", *keccak.round_constants())


class _Bmw(Algorithm):
    family, block_size = "bmw", 64
    padding = staticmethod(bmw.padding)

    def _start(self) -> bytes:
        return struct.pack("<16I", *bmw.IV)

    def _advance(self, state: bytes, blocks: bytes | memoryview, last: bool) -> bytes:
        h: bmw.Words = struct.unpack("<16I", state)
        for block in struct.iter_unpack("<16I", blocks):
            h = bmw.compress(h, block)
        return struct.pack("<16I", *(bmw.compress(bmw.FINAL, h) if last else h))

    def _output(self, state: bytes) -> bytes:
        return state[32:]


ALGORITHMS: Mapping[str, Algorithm] = MappingProxyType(
    {
        **{f"fugue{bits}": _Fugue(f"Fugue-{bits}", bits) for bits in fugue.SHAPES},
        "keccak256": _Keccak("Keccak-256", 256),
        "bmw256": _Bmw("BMW-256", 256),
    }
)
