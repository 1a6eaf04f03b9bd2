"""Blocks and differences as grids of bits: one row for each word, the top bit on the left, as in hex."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from luffa import spec
from luffa._checks import integer, integers
from luffa.analysis import ddt
from luffa.lab import plots
from luffa.lab.statistics import random_blocks
from luffa.lab.tables import Table
from luffa.variant import LUFFA, Variant, as_variant

if TYPE_CHECKING:
    from matplotlib.axes import Axes

__all__ = ["plot_block", "plot_ddt_cell", "plot_layers", "plot_spread", "state_table"]


def state_table(blocks: Sequence[Sequence[int]] | Mapping[str, Sequence[int]], letter: str = "H") -> Table:
    """Return a state, or blocks by name, as a table with one row for each block.

    >>> state_table(spec.initial_state()).rows[0][:3]
    ('H0', '6d251e69', '44b051e0')
    """
    named = blocks if isinstance(blocks, Mapping) else {f"{letter}{j}": block for j, block in enumerate(blocks)}
    rows = [(name, *(f"{word:08x}" for word in integers(name, named[name], 8, 0, 2**32 - 1))) for name in named]
    return Table("", ("block", *(f"a{k}" for k in range(8))), rows)


def _grids(blocks: Mapping[str, Sequence[int]], word_bits: int, ax: "Axes | None", title: str = "") -> "Axes":
    """Draw captioned blocks three to a row, all on one set of axes."""
    columns = min(len(blocks), 3)
    rows, width, height = -(-len(blocks) // columns), word_bits + 3, 11
    with plots.axes(ax, size=(max(5, 3.1 * columns), 1.0 * rows + (0.7 if columns > 1 else 0.9))) as ax:
        for index, (caption, block) in enumerate(blocks.items()):
            left, top = index % columns * width, index // columns * height
            bits = np.array(block)[:, None] >> np.arange(word_bits)[::-1] & 1
            edges = left + np.arange(word_bits + 1), top + np.arange(9)
            ax.pcolormesh(*edges, bits, vmin=-0.12, vmax=1.25, edgecolors="white", linewidth=0.3)
            ax.text(left, top - 0.5, caption, fontsize=9, parse_math=False)
        marks = {
            left * width + x: bit for left in range(columns) for x, bit in ((0.5, word_bits - 1), (word_bits - 0.5, 0))
        }
        ax.set_xticks(list(marks), list(map(str, marks.values())))
        ax.set_yticks([top * height + k + 0.5 for top in range(rows) for k in (0, 4)], ["a0", "a4"] * rows)
        ax.set(xlabel="bit position", ylabel="word", title=title, aspect="equal", ylim=(rows * height - 3, -2.5))
        ax.tick_params(length=0, labelsize=8)
        ax.spines[:].set_visible(False)
        return ax


def plot_block(block: Sequence[int], caption: str = "", variant: Variant = LUFFA, ax: "Axes | None" = None) -> "Axes":
    """Draw one block; a dark cell is a 1.

    >>> plot_block(spec.IV[0], "H0").get_xlabel()
    'bit position'
    """
    return _grids({caption: integers("block", block, 8, 0, as_variant(variant).word_mask)}, variant.word_bits, ax)


def _differences(bit: int, j: int, variant: Variant, seed: int) -> dict[str, spec.Block]:
    """Return the difference after each layer between a random block and the same block with one bit flipped."""
    word, position = divmod(integer("bit", bit, 0, 255), 32)
    integer("the bit's position in its word", position, 0, as_variant(variant).word_bits - 1)
    flip = tuple((k == word) << position for k in range(8))
    block = random_blocks(seed, 1, variant.word_bits)[0].tolist()
    first: dict[str, spec.Block] = {}
    second: dict[str, spec.Block] = {}
    spec.permute(block, j, variant, observe=first.__setitem__)
    spec.permute(spec.add(block, flip), j, variant, observe=second.__setitem__)
    return {"input": flip} | {name.split(" ", 1)[1]: spec.add(first[name], second[name]) for name in first}


def _plot_differences(differences: dict[str, spec.Block], j: int, variant: Variant, ax: "Axes | None") -> "Axes":
    counts = {name: sum(word.bit_count() for word in block) for name, block in differences.items()}
    captioned = {f"{name}: {n} bit{'s' * (n != 1)}": differences[name] for name, n in counts.items()}
    return _grids(captioned, variant.word_bits, ax, f"Bits that differ in Q_{j} of {variant}")


def plot_layers(bit: int = 0, j: int = 0, variant: Variant = LUFFA, seed: int = 0, ax: "Axes | None" = None) -> "Axes":
    """Flip input bit 32·k + i of a random block, and draw the difference after every layer of Q_j that changes it.

    >>> plot_layers(0, variant=Variant(steps=1)).texts[0].get_text()
    'input: 1 bit'
    """
    differences = _differences(bit, j, variant, seed)
    return _plot_differences({name: d for name, d in differences.items() if "Constant" not in name}, j, variant, ax)


def plot_spread(bit: int = 0, j: int = 0, variant: Variant = LUFFA, seed: int = 0, ax: "Axes | None" = None) -> "Axes":
    """Like `plot_layers`, after the tweak and each whole step.

    >>> len(plot_spread(0, variant=Variant(steps=4)).texts)
    6
    """
    differences = _differences(bit, j, variant, seed)
    shown = {"input": differences["input"], "tweak": differences["tweak"]}
    shown |= {f"after step {r}": differences[f"step {r} AddConstant"] for r in variant.step_numbers}
    return _plot_differences(shown, j, variant, ax)


def plot_ddt_cell(before: int, after: int, variant: Variant = LUFFA, ax: "Axes | None" = None) -> "Axes":
    """Draw the DDT with one cell marked, and name the input pairs that it counts.

    >>> print(plot_ddt_cell(1, 1).get_title())
    1 → 1 holds for 4 of the 16 inputs
    S(2, 3) = (0, 1)    S(6, 7) = (7, 6)
    """
    from matplotlib.patches import Rectangle

    box, inputs = as_variant(variant).sbox, ddt.inputs(variant.sbox, before, after)
    pairs = [f"S({x:x}, {x ^ before:x}) = ({box[x]:x}, {box[x ^ before]:x})" for x in inputs if x < x ^ before]
    with plots.axes(ax, size=(5.4, 4.8)) as ax:
        ddt.table(box).plot(ax)
        ax.add_patch(Rectangle((after - 0.5, before - 0.5), 1, 1, fill=False, color=plots.COLOURS[1], linewidth=2.5))
        ax.set_title(f"{before:x} → {after:x} holds for {len(inputs)} of the 16 inputs\n{'    '.join(pairs)}")
        return ax
