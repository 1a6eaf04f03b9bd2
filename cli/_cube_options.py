"""How `luffa degree` and `luffa distinguish` read cubes, lists of bits and their subcommands."""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer.core import TyperGroup

from luffa._checks import integer
from luffa.variant import Variant

if TYPE_CHECKING:
    from luffa.analysis.cubes import Cube

_MAX_DEFAULT_ORDER = 24
_MAX_BIT = 5 * 256 - 1

J = Annotated[int, typer.Option("-j", help="Which permutation Q_j.")]
Inverse = Annotated[bool, typer.Option("--inverse", help="The inverse of Q_j.")]
Order = Annotated[
    int | None,
    typer.Option(
        help="The cube of this many low bits of --word, then of word + 4; by default, Q_j's degree + 1, up to 24."
    ),
]
Word = Annotated[int | None, typer.Option(help="The word in which --order starts; 0 by default.")]
CubeBits = Annotated[
    str | None, typer.Option("--cube", metavar="BITS", help="The cube's bits, as in 0-7,128: 32k+i is bit i of word k.")
]
Directions = Annotated[
    list[str] | None, typer.Option("--direction", metavar="BLOCK", help="A direction of the cube; repeat for each.")
]


class FirstByDefault(TyperGroup):
    """A group that runs its first subcommand when none is named."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Put the first subcommand's name before leading options."""
        if not args or (args[0].startswith("-") and args[0] not in ctx.help_option_names):
            args = [next(iter(self.commands)), *args]
        return super().parse_args(ctx, args)


def parse_bits(text: str) -> list[int]:
    """Read bit numbers and ranges, such as 0-7,128."""
    bits: list[int] = []
    for item in re.split(r"[\s,+]+", re.sub(r"\s*(-|–|\.\.)\s*", "-", text.strip("()[]{}, \t\r\n"))):
        if not (match := re.fullmatch(r"(\d{1,9})(?:-(\d{1,9}))?", item)):
            raise ValueError(f"bits are numbers and ranges such as 0-7,128, not {text!r}")
        first, last = int(match[1]), int(match[2] or match[1])
        if last > _MAX_BIT:
            raise ValueError(f"bit {last} is out of range")
        bits += range(first, integer(f"the end of the range {item}", last, first) + 1)
    return bits


def read_cube(
    variant: Variant,
    order: int | None,
    word: int | None,
    bits: str | None,
    directions: list[str] | None,
    degree: Callable[[], int],
) -> "Cube":
    """Return the cube that the options describe, at base zero; by default, one of an order above `degree`."""
    from luffa.analysis.cubes import Cube

    zero = [0] * 8
    if [order is not None, bits is not None, bool(directions)].count(True) > 1:
        raise ValueError("give the cube by only one of --order, --cube and --direction")
    if order is None and bits is None and not directions:
        order = min(degree() + 1, _MAX_DEFAULT_ORDER, 2 * variant.word_bits)
    if order is not None:
        return Cube.of_order(zero, order, word or 0, variant.word_bits)
    if word is not None:
        raise ValueError("--word goes with --order")
    return Cube(zero, directions or []) if bits is None else Cube.of_bits(zero, parse_bits(bits))
