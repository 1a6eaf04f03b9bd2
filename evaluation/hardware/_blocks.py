"""The building blocks of the Luffa cores: the reference's own layers, applied to Amaranth signals."""

from collections.abc import Sequence

from amaranth import Array, Cat, Const, Module, Mux, Signal, Value

from luffa import spec
from luffa.evaluation.hardware.interface import Core, layer
from luffa.spec import Block, State
from luffa.variant import Variant


def choose(condition: Value, chosen: Sequence[Value], otherwise: Sequence[Value]) -> Block:
    """Select one of two blocks."""
    return tuple(Mux(condition, a, b) for a, b in zip(chosen, otherwise, strict=True))


class Datapath:
    """Adds registers and logic for one Luffa to a module. Each piece of logic becomes a submodule with its name."""

    def __init__(self, m: Module, core: Core, bits: int, variant: Variant) -> None:
        self.m, self.core, self.variant = m, core, variant
        self.iv = spec.initial_state(bits, variant)
        self.w = len(self.iv)

    def wires(self, name: str, words: Sequence[Value]) -> Block:
        """Name a block, so that its logic is built once however often it is used."""
        return layer(self.m, name, words, self.variant.word_bits)

    def register(self, name: str) -> Block:
        """Make a register for one block. It needs no reset, since every message starts by loading it."""
        return tuple(Signal(self.variant.word_bits, name=f"{name}_a{k}", reset_less=True) for k in range(8))

    def registers(self, name: str) -> State:
        """Make registers for the w blocks of a state."""
        return tuple(self.register(f"{name}{j}") for j in range(self.w))

    def load(self, registers: Sequence[Block], blocks: Sequence[Block]) -> None:
        """Store blocks at the next clock edge."""
        for register, block in zip(registers, blocks, strict=True):
            self.m.d.sync += [word.eq(value) for word, value in zip(register, block, strict=True)]

    def count(self, counter: Signal, period: int) -> None:
        """Step a counter modulo `period` at the next clock edge."""
        self.m.d.sync += counter.eq(Mux(counter == period - 1, 0, counter + 1))

    def inject(self, state: State, blank: Value, fresh: Value | None = None) -> State:
        """Drive `out_data` with the XOR of a state's blocks, and return the state after MI and the tweak.

        MI is taken in its factored form, which needs far fewer gates than its matrix and shares that XOR. Where `fresh`
        is high the IV stands in for the state.
        """
        total = self.wires("output", spec.add(*state))
        self.m.d.comb += self.core.out_data.eq(Cat(reversed(total)))
        doubled = self.wires("doubled", spec.multiply(2, total))
        mixed = [self.wires(f"spread{j}", spec.add(block, doubled)) for j, block in enumerate(state)]
        for name, offset in {3: [], 4: [("down", -1)], 5: [("up", 1), ("down", -1)]}[self.w]:
            mixed = [
                self.wires(f"{name}{j}", spec.add(spec.multiply(2, block), mixed[(j + offset) % self.w]))
                for j, block in enumerate(mixed)
            ]
        if fresh is not None:
            mixed = [choose(fresh, *pair) for pair in zip(spec.inject(self.iv, (0,) * 8), mixed, strict=True)]

        words = [self.core.in_block.word_select(7 - k, self.variant.word_bits) for k in range(8)]
        message = [self.wires("message0", choose(blank, (0,) * 8, words))]
        for j in range(1, self.w):
            message.append(self.wires(f"message{j}", spec.multiply(2, message[-1])))
        injected = [self.wires(f"inject{j}", spec.add(mixed[j], message[j])) for j in range(self.w)]
        return tuple(spec.tweak(block, j, self.variant) for j, block in enumerate(injected))

    def constants(self, j: int, r: int) -> Block:
        """Return what AddConstant adds in Q_j's step r, counted from the variant's first, as a block of integers."""
        return spec.add_constant((0,) * 8, j, self.variant.step_numbers[r], self.variant)

    def rom(self, name: str, address: Value, schedule: Sequence[tuple[int, int]]) -> Block:
        """Look up the constants of `schedule[address]`, a pair (j, r)."""
        columns = zip(*(self.constants(j, r) for j, r in schedule), strict=True)
        words = [[Const(word, self.variant.word_bits) for word in column] for column in columns]
        return self.wires(name, [Array(column)[address] if k % 4 == 0 else 0 for k, column in enumerate(words)])

    def sub_crumb(self, name: str, a: Block) -> Block:
        """Build the S-boxes for a whole block."""
        return self.wires(f"{name}_sub_crumb", spec.sub_crumb(a, self.variant))

    def half_mix(self, name: str, a: Block, half: int) -> Block:
        """Build the first (0) or last (1) two rungs of the four MixWord ladders. The rotations are only wiring."""
        left_turn, right_turn = self.variant.rotations[2 * half : 2 * half + 2]
        rights = self.wires(f"{name}_mix_right{half}", spec.add(a[:4], a[4:]))
        lefts = self.wires(f"{name}_mix_left{half}", spec.add([word.rotate_left(left_turn) for word in a[:4]], rights))
        return (*lefts, *(word.rotate_left(right_turn) for word in rights))

    def step(self, name: str, a: Block, constants: Block) -> Block:
        """Build a step block: SubCrumb, four MixWords and AddConstant."""
        return self.wires(f"{name}_mix", spec.add(spec.mix_words(self.sub_crumb(name, a), self.variant), constants))
