"""The control that any core can share: the handshakes, and where each lane stands in its message."""

from amaranth import Module, Mux, Signal, Value
from amaranth.lib.data import StructLayout

from luffa.evaluation.hardware.interface import Core
from luffa.variant import BlankRound

__all__ = ["Sequencer"]

# What a lane's next turn does: start from the IV, run without a block, deliver a beat, prepare the second beat.
_PHASE = StructLayout({"fresh": 1, "blank": 1, "deliver": 1, "second": 1})


class Sequencer:
    """Drives every port of a core but `out_data`.

    The datapath raises `turn` when it holds a lane's chaining value and can begin a round; lanes take their turns in
    order. A lane first delivers any beat it owes, in the same cycle or, if `output_turn` is given, in that earlier one.
    `blank_round` says when a round without a block follows the last block. A second beat takes one more such round.

    Attributes:
        advance: low while the core must wait, when the datapath keeps all its registers as they are. With several
            lanes, one that is between messages and is offered no block lets its turn pass instead.
        fresh: the round starts from the IV. Like `blank` it comes straight from a flip-flop.
        blank: the round takes no block.
    """

    def __init__(
        self, m: Module, core: Core, turn: Value, blank_round: BlankRound, output_turn: Value | None = None
    ) -> None:
        lanes, two_beats = core.design.lanes, core.design.beats == 2
        if core.design.beats > 2:
            raise ValueError(f"a sequencer delivers a digest in one or two beats, not {core.design.beats}")
        phases = [Signal(_PHASE, init={"fresh": 1}, name=f"phase{k}") for k in range(lanes)]
        phase, following = phases[0], Signal(_PHASE)
        self.advance, self.fresh, self.blank = Signal(name="advance"), phase.fresh, phase.blank

        m.submodules.sequencer = control = Module()
        blocked = core.out_valid & ~core.out_ready
        starved = turn & ~phase.blank & ~core.in_valid
        control.d.comb += [
            core.out_valid.eq((turn if output_turn is None else output_turn) & phase.deliver),
            core.out_last.eq(phase.fresh),
            core.out_lane.eq(core.in_lane),
            core.in_ready.eq(turn & ~phase.blank & ~blocked),
            self.advance.eq(~blocked & ~(starved & ~phase.fresh if lanes > 1 else starved)),
        ]

        def flags(*names: str) -> Value:
            return _PHASE.const(dict.fromkeys(names, 1)).as_value()

        last_beat = flags("deliver", "fresh")
        first_beat = flags("deliver", "blank", "second") if two_beats else last_beat
        skips_blank = {"always": 0, "multi-block": phase.fresh, "never": 1}[blank_round]
        with control.If(phase.blank):
            control.d.comb += following.eq(Mux(phase.second, last_beat, first_beat))
        with control.Elif(~core.in_valid):
            control.d.comb += following.eq(flags("fresh"))
        with control.Elif(core.in_last):
            control.d.comb += following.eq(Mux(skips_blank, first_beat, flags("blank")))

        with control.If(turn & self.advance):
            control.d.sync += [old.eq(new) for old, new in zip(phases, [*phases[1:], following], strict=True)]
            if lanes > 1:
                control.d.sync += core.in_lane.eq(Mux(core.in_lane == lanes - 1, 0, core.in_lane + 1))
        with control.Elif(core.out_valid & core.out_ready):
            control.d.sync += phase.deliver.eq(0)
