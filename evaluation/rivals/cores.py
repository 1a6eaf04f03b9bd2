"""Akın et al.'s four cores for Keccak and Blue Midnight Wish: the references' own layers, applied to signals.

`luffa.evaluation.hardware.design` is the way to them. It needs the extra `hardware`.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from types import SimpleNamespace
from typing import cast

from luffa._checks import integer
from luffa.evaluation import rivals
from luffa.evaluation.hardware._blocks import choose
from luffa.evaluation.hardware.interface import Core, Design, Words, layer
from luffa.evaluation.hardware.sequencer import Sequencer
from luffa.evaluation.rivals import bmw, keccak
from luffa.variant import LUFFA, Variant, as_variant

# isort: split
# Only after the hardware package, which explains a missing extra.
from amaranth import Array, Cat, Const, Module, Mux, Signal, Value

__all__ = ["free_running", "rival_design"]


def _reverse_bytes(value: Value) -> Value:
    """The ports have the first byte at the top; both functions are little-endian."""
    return Cat(value[i : i + 8] for i in reversed(range(0, len(value), 8)))


class _Datapath:
    """Adds logic and registers, in words of one size, to a module."""

    def __init__(self, m: Module, core: Core, word_bits: int) -> None:
        self.m, self.core, self.word_bits, self._layers = m, core, word_bits, 0
        block = _reverse_bytes(core.in_block)
        self.block = self.wires("block", [block[i : i + word_bits] for i in range(0, len(block), word_bits)])

    def wires(self, name: str, words: Sequence[Value]) -> Words:
        self._layers += 1
        return layer(self.m, f"{name}{self._layers}", words, self.word_bits)

    def register(self, name: str, words: int) -> Words:
        return tuple(Signal(self.word_bits, name=f"{name}_{k}", reset_less=True) for k in range(words))

    def load(self, register: Words, words: Sequence[Value], control: Sequencer) -> None:
        with self.m.If(control.advance):
            self.m.d.sync += [old.eq(new) for old, new in zip(register, words, strict=True)]

    def stage(self, control: Sequencer, words: Sequence[Value]) -> Words:
        """Return words one cycle later. Synthesis drops the flip-flops of those that nothing reads."""
        self._layers += 1
        self.load(register := self.register(f"stage{self._layers}", len(words)), words, control)
        return register

    def deliver(self, words: Words) -> None:
        self.m.d.comb += self.core.out_data.eq(_reverse_bytes(Cat(words)))

    def add(self, plus: Sequence[Value], minus: Sequence[Value]) -> Value:
        """Sum by carry-save adders and one carry chain. The last two terms, the slowest, skip most of the tree."""
        constant = len(minus) + sum(term for term in plus if isinstance(term, int))  # −x is ~x + 1
        terms = [Const(constant, self.word_bits)] * bool(constant) + [~term for term in minus]
        terms = list(self.wires("terms", terms + [term for term in plus if not isinstance(term, int)]))
        while len(terms) > 2:
            taken = max(1, (len(terms) - 2) // 3) * 3
            saved = []
            for a, b, c in zip(*[iter(terms[:taken])] * 3, strict=True):
                saved += [a ^ b ^ c, (a & b | (a ^ b) & c).shift_left(1)]
            terms[:taken] = self.wires("carry_save", saved)
        return self.wires("sum", [terms[0] + terms[1]])[0]


def _keccak(m: Module, core: Core) -> None:
    """One cycle absorbs, and each round takes one cycle for each message in flight.

    The pipeline has three stages for θ, one for ρ and π, and one for χ and ι. A finished state waits for its block in a
    sixth register, as in Luffa's `two-stage` core, which leaves the five stages to the other messages.
    """
    path, lanes, period = _Datapath(m, core, 64), core.design.lanes, core.design.round_cycles
    state, cycle = path.register("state", 25), Signal(range(period))
    control = Sequencer(m, core, absorbing := cycle < lanes, "never")
    with m.If(control.advance):
        m.d.sync += cycle.eq(Mux(cycle == period - 1, 0, cycle + 1))

    schedule = [keccak.round_constants()[(c - lanes) % period // lanes % keccak.ROUNDS] for c in range(period)]
    (constant,) = path.wires("rom", [Array(Const(word, 64) for word in schedule)[cycle]])
    cut = partial(path.stage, control) if lanes > 1 else partial(path.wires, "round")
    result = path.wires("chi_iota", keccak.keccak_round(state, constant, cut))
    chain = path.stage(control, result) if lanes > 1 else state
    absorbed = path.wires("absorb", keccak.add_block(choose(control.fresh, [0] * 25, chain), path.block))
    path.load(state, choose(absorbing, absorbed, result), control)
    path.deliver(chain[:4])


def _bmw(m: Module, core: Core) -> None:
    """The whole compression function, in one cycle or in 18 stages: f0, the sixteen expansions and f2.

    The finalization is one more pass, with the chaining value as its message.
    """
    path = _Datapath(m, core, 32)
    chain, control = path.register("chain", 16), Sequencer(m, core, Const(1), "always")
    h = path.wires("h", choose(control.fresh, bmw.IV, choose(control.blank, bmw.FINAL, chain)))
    message = path.wires("message", choose(control.blank, chain, path.block))
    q = tuple(bmw.f0(h, message, path.add))
    while True:
        if core.design.lanes > 1:
            h, message, q = (path.stage(control, words) for words in (h, message, q))
        if len(q) == 32:
            break
        q += (bmw.expand(h, message, q, path.add),)
    path.load(chain, bmw.f2(message, q, path.add), control)
    path.deliver(chain[8:])


# The algorithm, the circuit, the messages in flight and the cycles a block.
_ARCHITECTURES: dict[str, tuple[str, Callable[[Module, Core], None], int, int]] = {
    "keccak": ("keccak256", _keccak, 1, keccak.ROUNDS + 1),
    "keccak-pipelined": ("keccak256", _keccak, 5, 5 * keccak.ROUNDS + 1),
    "bmw": ("bmw256", _bmw, 1, 1),
    "bmw-pipelined": ("bmw256", _bmw, 18, 18),
}


def rival_design(name: str, bits: int = 256, variant: Variant = LUFFA) -> Design:
    """Describe one of the four cores. They have one digest size, and no variants."""
    algorithm_name, circuit, lanes, round_cycles = _ARCHITECTURES[name]
    algorithm = rivals.ALGORITHMS[algorithm_name]
    if integer("the digest size", bits) != algorithm.bits:
        raise ValueError(f"the {name} core computes {algorithm.title}: the digest size must be 256, not {bits}")
    if as_variant(variant) != LUFFA:
        raise ValueError(f"the {name} core computes {algorithm.title}, so it cannot serve the variant {variant}")

    def pad(message: bytes) -> list[bytes]:
        padded = message + algorithm.padding(len(message))
        return [padded[i : i + algorithm.block_size] for i in range(0, len(padded), algorithm.block_size)]

    return Design(
        name=name,
        algorithm=algorithm.title,
        circuit=circuit,
        pad=pad,
        reference=partial(rivals.digest, algorithm_name, implementation="reference"),
        block_bits=8 * algorithm.block_size,
        output_bits=algorithm.bits,
        digest_bits=algorithm.bits,
        round_cycles=round_cycles,
        lanes=lanes,
    )


def free_running(design: Design) -> Design:
    """Tie `in_valid` and `out_ready` high, for a source and a sink that never wait.

    Synthesis then drops the stall logic, whose fan-out to every register can outweigh a short pipeline stage.
    """

    def circuit(m: Module, core: Core) -> None:
        design.circuit(m, cast(Core, SimpleNamespace(**vars(core) | {"in_valid": Const(1), "out_ready": Const(1)})))

    return replace(design, circuit=circuit)
