"""What a trail is: activity patterns, crumbs, and the truncated and bit-level trails made of them."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from functools import reduce
from operator import or_
from typing import Any, TypeAlias

from luffa import spec
from luffa._checks import flag, integer, integers
from luffa.lab.results import FORMAT, plain
from luffa.lab.tables import Table
from luffa.notation import format_block, parse_block
from luffa.variant import LUFFA, MAX_STEPS, Variant, as_variant

Block: TypeAlias = tuple[int, ...]


def join(first: int, second: int) -> int:
    """Return the pattern whose two groups are active at these positions."""
    return first << 32 | second


def halves(pattern: int) -> tuple[int, int]:
    """Undo `join`."""
    return pattern >> 32, pattern & 0xFFFFFFFF


def boxes(pattern: int) -> list[int]:
    """List a pattern's active S-boxes by their bits in it: 32 + i is position i of the first group, i of the second."""
    return [box for box in range(64) if pattern >> box & 1]


def every_box(variant: Variant) -> list[int]:
    """List the S-boxes of one step."""
    mask = as_variant(variant).word_mask
    return boxes(join(mask, mask))


def box_name(box: int) -> str:
    """Name an S-box for people."""
    return f"position {box % 32} of the {'first' if box >= 32 else 'second'} group"


def box_words(box: int, variant: Variant) -> tuple[int, ...]:
    """Return which words give x0..x3 of an S-box."""
    return spec.crumb_words(variant)[box < 32]


def crumb(block: Sequence[int], box: int, variant: Variant) -> int:
    """Return the four bits of a block that one S-box reads, in the order in which it reads them."""
    return sum((block[k] >> box % 32 & 1) << i for i, k in enumerate(box_words(box, variant)))


def activity(block: Sequence[int]) -> int:
    """Return a block's activity pattern: the first group in the high 32 bits, position i as bit i.

    >>> f"{activity([1, 2, 0, 0, 0, 0, 0, 8]):016x}"
    '0000000300000008'
    """
    words = integers("a block", block, 8, 0, LUFFA.word_mask)
    return join(reduce(or_, words[:4]), reduce(or_, words[4:]))


def as_block(name: str, block: Iterable[int] | str, variant: Variant) -> Block:
    """Return eight words of the variant's size, or 64 hex digits, as ints."""
    mask = as_variant(variant).word_mask
    return parse_block(block, variant) if isinstance(block, str) else integers(name, block, 8, 0, mask)


def as_pattern(pattern: int, variant: Variant) -> int:
    """Return a pattern as an int, if it fits the variant's words."""
    pattern = integer("a pattern", pattern, 0, 2**64 - 1)
    if max(halves(pattern)) > as_variant(variant).word_mask:
        raise ValueError(f"the pattern {pattern:016x} does not fit words of {variant.word_bits} bits")
    return pattern


def _sized(variant: Variant, steps: int) -> Variant:
    if not 1 <= steps <= MAX_STEPS:
        raise ValueError(f"a trail has 1 to {MAX_STEPS} steps, not {steps}")
    return variant.replace(steps=steps)


def _part(variant: Variant, start: int, stop: int) -> tuple[slice, Variant]:
    start = integer("start", start, 0, variant.steps - 1)
    stop = integer("stop", stop, start + 1, variant.steps)
    return slice(start, stop), variant.replace(first_step=variant.first_step + start)


class _Tabular(ABC):
    @abstractmethod
    def table(self) -> Table: ...

    def __str__(self) -> str:
        return self.table().to_text()

    def _repr_html_(self) -> str:
        return self.table().to_html().replace("<table>", '<table style="font-family:monospace">')


@dataclass(frozen=True, init=False)
class TruncatedTrail(_Tabular):
    """Which S-boxes are active in each step, whatever their nonzero differences or masks.

    Attributes:
        patterns: one activity pattern for each step.
        variant: the variant given, with as many steps as the trail has.
        linear: whether the trail is of masks rather than differences.

    >>> TruncatedTrail([1, 0x00004401_00008002]).counts
    (1, 5)
    """

    patterns: tuple[int, ...]
    variant: Variant
    linear: bool

    def __init__(self, patterns: Iterable[int], variant: Variant = LUFFA, *, linear: bool = False) -> None:
        patterns = tuple(as_pattern(pattern, variant) for pattern in patterns)
        vars(self).update(patterns=patterns, variant=_sized(variant, len(patterns)), linear=flag("linear", linear))

    @property
    def counts(self) -> tuple[int, ...]:
        """The number of active S-boxes in each step."""
        return tuple(pattern.bit_count() for pattern in self.patterns)

    @property
    def active(self) -> int:
        """The number of active S-boxes."""
        return sum(self.counts)

    def part(self, start: int, stop: int) -> "TruncatedTrail":
        """Return rows start..stop − 1 as a trail that begins at that step of the permutation."""
        rows, variant = _part(self.variant, start, stop)
        return TruncatedTrail(self.patterns[rows], variant, linear=self.linear)

    def table(self) -> Table:
        """Lay the trail out as the designers do, top bit first."""
        rows = [
            (step, *(f"{half:0{self.variant.word_bits}b}" for half in halves(pattern)), pattern.bit_count())
            for step, pattern in zip(self.variant.step_numbers, self.patterns, strict=True)
        ]
        title = f"Truncated {'linear' if self.linear else 'differential'} trail, {self.active} active S-boxes"
        return Table(title, ("step", "first group", "second group", "active"), rows)

    def to_dict(self) -> dict[str, Any]:
        """Return the JSON form, which `read_trail` reads."""
        patterns = [f"{pattern:016x}" for pattern in self.patterns]
        return {"format": FORMAT, "variant": plain(asdict(self.variant)), "linear": self.linear, "patterns": patterns}


@dataclass(frozen=True, init=False)
class Trail(_Tabular):
    """A characteristic of Q_j: the difference, or the mask, on both sides of every step's SubCrumb.

    Attributes:
        inputs: the block entering each SubCrumb; the first comes after the tweak.
        outputs: the block leaving each SubCrumb, before MixWord.
        variant: the variant given, with as many steps as the trail has.
        linear: whether the blocks are masks rather than differences.
        j: which permutation. It matters only to real pairs, which meet its tweak and its constants.

    >>> Trail([[1, 0, 0, 0, 0, 0, 0, 0]], [[1, 1, 0, 0, 0, 0, 0, 0]]).transitions(0)
    {32: (1, 3)}
    """

    inputs: tuple[Block, ...]
    outputs: tuple[Block, ...]
    variant: Variant
    linear: bool
    j: int

    def __init__(
        self,
        inputs: Iterable[Iterable[int]],
        outputs: Iterable[Iterable[int]],
        variant: Variant = LUFFA,
        *,
        linear: bool = False,
        j: int = 0,
    ) -> None:
        entering = tuple(as_block("an input block", block, variant) for block in inputs)
        leaving = tuple(as_block("an output block", block, variant) for block in outputs)
        if len(entering) != len(leaving):
            raise ValueError(f"a trail has an output for each input, not {len(leaving)} for {len(entering)}")
        vars(self).update(inputs=entering, outputs=leaving, variant=_sized(variant, len(entering)))
        vars(self).update(linear=flag("linear", linear), j=integer("j", j, 0, 4))

    @property
    def patterns(self) -> tuple[int, ...]:
        """The activity pattern of each step."""
        return tuple(activity(a) | activity(b) for a, b in zip(self.inputs, self.outputs, strict=True))

    def truncated(self) -> TruncatedTrail:
        """Forget the values of the crumbs."""
        return TruncatedTrail(self.patterns, self.variant, linear=self.linear)

    def transitions(self, row: int) -> dict[int, tuple[int, int]]:
        """Return the crumbs entering and leaving each active S-box of a row, by the S-box's bit in the pattern."""
        a, b, variant = self.inputs[row], self.outputs[row], self.variant
        return {box: (crumb(a, box, variant), crumb(b, box, variant)) for box in boxes(activity(a) | activity(b))}

    def part(self, start: int, stop: int) -> "Trail":
        """Return rows start..stop − 1 as a trail that begins at that step of the permutation."""
        rows, variant = _part(self.variant, start, stop)
        return Trail(self.inputs[rows], self.outputs[rows], variant, linear=self.linear, j=self.j)

    def table(self) -> Table:
        """Lay the trail out with one hex digit for each crumb as its S-box reads it, top position first."""
        rows, positions = [], range(self.variant.word_bits - 1, -1, -1)
        for step, a, b, pattern in zip(
            self.variant.step_numbers, self.inputs, self.outputs, self.patterns, strict=True
        ):
            for side, block, count in (("in", a, pattern.bit_count()), ("out", b, None)):
                groups = ([crumb(block, base + i, self.variant) for i in positions] for base in (32, 0))
                rows.append((step, side, *("".join(".123456789abcdef"[x] for x in group) for group in groups), count))
        title = f"{'Linear' if self.linear else 'Differential'} trail of Q{self.j}, crumb by crumb"
        return Table(title, ("step", "SubCrumb", "first group", "second group", "active"), rows)

    def to_dict(self) -> dict[str, Any]:
        """Return the JSON form, which `read_trail` reads."""
        pairs = zip(self.inputs, self.outputs, strict=True)
        steps = [{"in": format_block(a), "out": format_block(b)} for a, b in pairs]
        return {**self.truncated().to_dict(), "j": self.j, "differences": steps}


def require_trail(trail: object) -> None:
    """Refuse anything but a trail of either kind."""
    if not isinstance(trail, Trail | TruncatedTrail):
        raise TypeError(f"this needs a Trail or a TruncatedTrail, not a {type(trail).__name__}; see read_trail")


def require_bit_level(trail: object) -> None:
    """Refuse anything but a bit-level trail."""
    if not isinstance(trail, Trail):
        raise TypeError(
            f"this needs a bit-level trail, not a {type(trail).__name__}; lift gives one from a truncated trail"
        )
