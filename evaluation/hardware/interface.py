"""The ports that every core has, and the description from which the tools drive it. Nothing here is about Luffa."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from amaranth import Module, Signal, Value
from amaranth.lib.wiring import Component, In, Out

from luffa.variant import Variant

__all__ = ["Core", "Design", "layer"]

Words: TypeAlias = tuple[Value, ...]


@dataclass(frozen=True, kw_only=True)
class Design:
    """One architecture of one hash function.

    Attributes:
        name, algorithm: such as "retimed" and "Luffa-256".
        circuit: adds the logic to a module, given the core whose ports it reads and drives.
        pad: cuts a message into padded blocks of `block_bits` bits.
        reference: computes the digest in software.
        output_bits: the width of `out_data`. A longer digest leaves in several beats; surplus low bits are dropped.
        lanes: how many independent messages the core holds at once.
        round_cycles: the intended cycles from one block of a message to the next. It sets the simulators' patience;
            every reported figure is measured.
    """

    name: str
    algorithm: str
    circuit: Callable[[Module, "Core"], None] = field(repr=False)
    pad: Callable[[bytes], Sequence[bytes]] = field(repr=False)
    reference: Callable[[bytes], bytes] = field(repr=False)
    block_bits: int
    output_bits: int
    digest_bits: int
    round_cycles: int
    lanes: int = 1
    variant: Variant | None = None

    @property
    def module_name(self) -> str:
        """The name of the Verilog module, such as luffa256_two_stage."""
        return re.sub(r"\W", "_", f"{self.algorithm.replace('-', '')}_{self.name}".lower(), flags=re.ASCII)

    @property
    def beats(self) -> int:
        """How many transfers deliver one digest."""
        return -(-self.digest_bits // self.output_bits)

    @property
    def lane_bits(self) -> int:
        """The width of `in_lane` and `out_lane`."""
        return max(1, (self.lanes - 1).bit_length())

    @property
    def patience(self) -> int:
        """The cycles without a transfer after which a core that nothing holds up counts as hung."""
        return 4 * self.round_cycles + 16


class Core(Component):  # type: ignore[misc]
    """A design as an Amaranth component, in the domain `sync` with its synchronous reset.

    A transfer happens at a rising clock edge where valid and ready are both high. Padded blocks enter by `in_block`,
    first byte in the top bits, with `in_last` on a message's last. Digests leave by `out_data` in the same byte order,
    with `out_last` on the last beat; the outputs hold still until `out_ready`. The core names the lane whose block it
    would take in `in_lane`, and the lane that a beat belongs to in `out_lane`.
    """

    def __init__(self, design: Design) -> None:
        self.design = design
        super().__init__(
            {
                "in_valid": In(1),
                "in_ready": Out(1),
                "in_block": In(design.block_bits),
                "in_last": In(1),
                "in_lane": Out(design.lane_bits),
                "out_valid": Out(1),
                "out_ready": In(1),
                "out_data": Out(design.output_bits),
                "out_last": Out(1),
                "out_lane": Out(design.lane_bits),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        """Build the design's circuit."""
        m = Module()
        self.design.circuit(m, self)
        return m


def layer(m: Module, name: str, words: Sequence[Value], word_bits: int) -> Words:
    """Compute words in a submodule of their own, and return the signals that carry them.

    Amaranth copies an expression wherever it is used, so a deep circuit must be cut into layers like this.
    """
    m.submodules[name] = logic = Module()
    signals = tuple(Signal(word_bits, name=f"{name}_{k}") for k in range(len(words)))
    logic.d.comb += [signal.eq(word) for signal, word in zip(signals, words, strict=True)]
    return signals
