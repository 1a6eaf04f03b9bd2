"""The six Luffa architectures. Each function builds one, and its docstring gives the schedule for 8 steps."""

from collections.abc import Callable

from amaranth import Cat, Module, Signal

from luffa import spec
from luffa.evaluation.hardware._blocks import Datapath, choose
from luffa.evaluation.hardware.interface import Core, Design, layer
from luffa.evaluation.hardware.sequencer import Sequencer
from luffa.variant import Variant, as_variant

__all__ = ["luffa_design"]


def _iterative(m: Module, path: Datapath) -> None:
    """w step blocks. The injection shares a cycle with the first step, and so lengthens the critical path."""
    steps = path.variant.steps
    state, cycle = path.registers("state"), Signal(range(steps))
    control = Sequencer(m, path.core, cycle == 0, path.variant.blank_round)
    stepped = []
    for j, injected in enumerate(path.inject(state, control.blank, control.fresh)):
        operand = path.wires(f"operand{j}", choose(cycle == 0, injected, state[j]))
        stepped.append(path.step(f"q{j}", operand, path.rom(f"rom{j}", cycle, [(j, r) for r in range(steps)])))
    with m.If(control.advance):
        path.count(cycle, steps)
        path.load(state, stepped)


def _retimed(m: Module, path: Datapath) -> None:
    """w step blocks behind the registers: one cycle injects, eight step."""
    steps = path.variant.steps
    state, cycle = path.registers("state"), Signal(range(steps + 1))
    control = Sequencer(m, path.core, cycle == 0, path.variant.blank_round)
    following = []
    for j, injected in enumerate(path.inject(state, control.blank, control.fresh)):
        constants = path.rom(f"rom{j}", cycle, [(j, r) for r in range(-1, steps)])
        following.append(choose(cycle == 0, injected, path.step(f"q{j}", state[j], constants)))
    with m.If(control.advance):
        path.count(cycle, steps + 1)
        path.load(state, following)


def _compact(m: Module, path: Datapath) -> None:
    """One step block: one cycle delivers output or loads the IV, one injects, 8w step.

    The registers form a ring through the step block, so the permutations take turns and need no multiplexer to read.
    """
    schedule = [(j, r) for r in range(path.variant.steps) for j in range(path.w)]
    state, cycle = path.registers("state"), Signal(range(len(schedule) + 2))
    control = Sequencer(m, path.core, cycle == 1, path.variant.blank_round, output_turn=cycle == 0)
    injected = path.inject(state, control.blank)
    stepped = path.step("q", state[0], path.rom("rom", cycle, schedule[-2:] + schedule))
    with m.If(control.advance):
        path.count(cycle, len(schedule) + 2)
        with m.If(cycle == 1):
            path.load(state, injected)
        with m.Elif(cycle != 0):
            path.load(state, [*state[1:], stepped])
        with m.Elif(control.fresh):
            path.load(state, path.iv)


def _serial(m: Module, path: Datapath) -> None:
    """Two S-boxes and one MixWord, on eight working registers beside the state.

    Each permutation takes one cycle to load them, the first also to inject. Each step then takes 32 cycles that shift
    the words through the S-boxes, four that pass the pairs through MixWord, and one for AddConstant.
    """
    variant, n = path.variant, path.variant.word_bits
    state, a = path.registers("state"), path.register("work")
    loading, j, r, cycle = Signal(init=1), Signal(range(path.w)), Signal(range(variant.steps)), Signal(range(n + 5))
    control = Sequencer(m, path.core, loading & (j == 0), variant.blank_round)
    injected = path.inject(state, control.blank, control.fresh)

    crumbs = layer(m, "sboxes", spec.sub_crumb([word[-1] for word in a], variant.replace(word_bits=1)), 1)
    left, right = path.wires("mix_word", spec.mix_word(a[0], a[4], variant))
    schedule = [(row, step % variant.steps) for row in range(path.w) for step in range(2 ** len(r))]
    added = path.wires("add_constant", spec.add(a, path.rom("rom", Cat(r, j), schedule)))

    with m.If(loading):
        path.load([a], [choose(j == 0, injected[0], state[0])])
        with m.If(control.advance):
            m.d.sync += loading.eq(0)
            with m.If(j == 0):
                path.load(state[1:], injected[1:])
    with m.Else():
        path.count(cycle, n + 5)
        with m.If(cycle < n):
            path.load([a], [tuple(Cat(bit, word[:-1]) for bit, word in zip(crumbs, a, strict=True))])
        with m.Elif(cycle < n + 4):
            path.load([a], [(*a[1:4], left, *a[5:], right)])
        with m.Else():
            path.load([a], [added])
            path.count(r, variant.steps)
            with m.If(r == variant.steps - 1):
                path.load(state, [*state[1:], added])
                path.count(j, path.w)
                m.d.sync += loading.eq(1)


def _pipelined(m: Module, path: Datapath) -> None:
    """A ring of nine stages, the injection and eight steps with their constants wired in, that holds eight messages."""
    steps = path.variant.steps
    stages, cycle = [path.registers(f"stage{r}_") for r in range(steps + 1)], Signal(range(steps + 1))
    control = Sequencer(m, path.core, cycle != steps, path.variant.blank_round)
    following = [*path.inject(stages[-1], control.blank, control.fresh)]
    for r in range(steps):
        following += [path.step(f"q{j}_step{r}", a, path.constants(j, r)) for j, a in enumerate(stages[r])]
    with m.If(control.advance):
        path.count(cycle, steps + 1)
        path.load([register for stage in stages for register in stage], following)


def _two_stage(m: Module, path: Datapath) -> None:
    """w step blocks cut after MixWord's second rung, with a message in each half.

    A chaining value waits in a third register for its injection, which leaves both halves to the other message.
    """
    steps = path.variant.steps
    front, middle, chain = path.registers("front"), path.registers("middle"), path.registers("chain")
    cycle = Signal(range(2 * steps + 1))
    control = Sequencer(m, path.core, cycle < 2, path.variant.blank_round)
    halfway, stepped, following = [], [], []
    for j, injected in enumerate(path.inject(chain, control.blank, control.fresh)):
        constants = path.rom(f"rom{j}", cycle[1:], [(j, r) for r in range(-1, steps)])
        halfway.append(path.half_mix(f"q{j}", path.sub_crumb(f"q{j}", front[j]), 0))
        stepped.append(path.wires(f"q{j}_add_constant", spec.add(path.half_mix(f"q{j}", middle[j], 1), constants)))
        following.append(choose(cycle < 2, injected, stepped[j]))
    with m.If(control.advance):
        path.count(cycle, 2 * steps + 1)
        path.load([*front, *middle, *chain], [*following, *halfway, *stepped])


def luffa_design(name: str, bits: int, variant: Variant) -> Design:
    """Describe one of the six architectures for a digest size and any variant."""
    as_variant(variant)
    w, steps, n = spec.width(bits), variant.steps, variant.word_bits
    architectures: dict[str, tuple[Callable[[Module, Datapath], None], int, int]] = {
        "iterative": (_iterative, 1, steps),
        "retimed": (_retimed, 1, steps + 1),
        "compact": (_compact, 1, w * steps + 2),
        "serial": (_serial, 1, w * (steps * (n + 5) + 1)),
        "pipelined": (_pipelined, steps, steps + 1),
        "two-stage": (_two_stage, 2, 2 * steps + 1),
    }
    build, lanes, round_cycles = architectures[name]

    def circuit(m: Module, core: Core) -> None:
        build(m, Datapath(m, core, bits, variant))

    return Design(
        name=name,
        algorithm=f"Luffa-{int(bits)}",
        circuit=circuit,
        pad=lambda message: [spec.to_bytes(block, variant) for block in spec.pad(message, None, variant)],
        reference=lambda message: spec.digest(message, bits, variant=variant),
        block_bits=8 * n,
        output_bits=8 * n,
        digest_bits=int(bits) // 32 * n,
        round_cycles=round_cycles,
        lanes=lanes,
        variant=variant,
    )
