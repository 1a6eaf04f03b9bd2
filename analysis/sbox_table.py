"""A table over an S-box's inputs and outputs, as an array, as text in every format, and as a heat map."""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from luffa.analysis.sbox import SBox
from luffa.lab import plots
from luffa.lab.results import Evidence, Result
from luffa.lab.tables import Table

if TYPE_CHECKING:
    from matplotlib.axes import Axes

__all__ = ["SBoxTable"]

# kind: the title, what a row stands for, what a column stands for
_KINDS = {
    "ddt": ("Difference distribution table", "input difference", "output difference"),
    "lat": ("Linear approximation table", "input mask", "output mask"),
    "bct": ("Boomerang connectivity table", "input difference", "output difference"),
    "act": ("Autocorrelation table", "input difference", "output mask"),
}
_SCALE_NAMES = {
    "count": "count of inputs",
    "matches-half": "matches − half",
    "walsh": "Walsh coefficient",
    "squared-correlation": "squared correlation",
    "sum": "sum of signs",
}
_MAX_SHOWN_SIDE = 64
_MAX_ANNOTATED_SIDE = 32
_MAX_PIXELS = 256


@dataclass(frozen=True, kw_only=True)
class SBoxTable(Result):
    """`values[a, b]`, read-only, is the cell in row a (the input side) and column b, row and column 0 included.

    `kind` is "ddt", "lat", "bct" or "act". The table can be indexed, and passed to NumPy, as if it were the array.

    >>> from luffa.analysis import ddt
    >>> print(ddt.table([0, 1, 1, 1]))
    Difference distribution table (count of inputs)
       0  1
    0  4  0
    1  2  2
    2  2  2
    3  2  2
    Row: input difference. Column: output difference. Both in hex.
    (proved)
    """

    evidence: Evidence = Evidence.PROVED
    sbox: SBox
    kind: str
    scale: str
    values: NDArray[Any] = field(compare=False)  # the other fields determine it

    def __post_init__(self) -> None:
        self.values.setflags(write=False)

    def __getitem__(self, index: Any) -> Any:
        cells = self.values[index]
        return cells if cells.ndim else cells.item()

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.values, dtype, copy=copy)

    @property
    def scale_name(self) -> str:
        """The scale, in words."""
        return _SCALE_NAMES.get(self.scale, self.scale)

    def tables(self) -> list[Table]:
        """The whole table, under a title that names its scale."""
        title, row, column = _KINDS[self.kind]
        row_labels, column_labels = map(_labels, self.values.shape)
        rows = [(label, *cells) for label, cells in zip(row_labels, self.values.tolist(), strict=True)]
        note = f"Row: {row}. Column: {column}. Both in hex."
        return [Table(f"{title} ({self.scale_name})", ("", *column_labels), rows, note)]

    def to_csv(self) -> str:
        """Write the table with its scale in the corner. Labels start with 0x, or a spreadsheet would alter them."""
        (table,) = self.tables()
        header = (f"{self.kind} ({self.scale})", *(f"0x{label}" for label in table.header[1:]))
        return replace(table, header=header, rows=[(f"0x{label}", *cells) for label, *cells in table.rows]).to_csv()

    def to_dict(self) -> dict[str, Any]:
        """The JSON form."""
        without_cells = Result.to_dict(replace(self, values=np.empty(0)))  # converting cell by cell is slow
        return {**without_cells, "output_bits": self.sbox.output_bits, "values": self.values.tolist()}

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw a heat map. The trivial cells of row and column 0 may lie beyond the colour scale.

        Above 256 rows or columns, each pixel shows the most extreme of its cells, so that no peak is lost.
        """
        title, row, column = _KINDS[self.kind]
        height, width = self.values.shape
        centre = len(self.sbox) / 2 if self.scale == "matches" else 0
        offsets = self.values - centre if centre else self.values
        telling = {"ddt": offsets[1:], "lat": offsets[:, 1:]}.get(self.kind, offsets[1:, 1:])
        reach = np.abs(telling).max().item() or np.abs(offsets).max().item()
        is_signed = self.kind in ("lat", "act") and self.scale != "squared-correlation"
        with plots.axes(ax, size=(5.6, 4.7)) as ax:
            shown = offsets
            if max(height, width) > _MAX_PIXELS:  # the trivial cells would hide their neighbours
                shown = np.zeros_like(offsets)
                shown[height - telling.shape[0] :, width - telling.shape[1] :] = telling
            image = ax.imshow(
                _peaks(shown) + centre,
                cmap=plots.DIVERGING if is_signed else plots.SEQUENTIAL,
                vmin=centre - reach * is_signed,
                vmax=centre + reach,
                extent=(-0.5, width - 0.5, height - 0.5, -0.5),
                aspect="auto",
                interpolation="nearest",
            )
            bar = ax.figure.colorbar(image, ax=ax, label=self.scale_name, shrink=0.85)
            if self.values.dtype.kind == "i":
                from matplotlib.ticker import MaxNLocator

                bar.locator = MaxNLocator(5, integer=True)
            for axis, length in ((ax.yaxis, height), (ax.xaxis, width)):
                stride = 1 if length <= 16 else length // 8
                axis.set_ticks(range(0, length, stride), _labels(length)[::stride])
            ax.set(title=title, xlabel=f"{column} (hex)", ylabel=f"{row} (hex)")
            if (side := max(height, width)) <= _MAX_ANNOTATED_SIDE and self.values.dtype.kind == "i":
                for a, b in np.argwhere(offsets).tolist():
                    colour = "white" if abs(offsets[a, b]) > 0.6 * reach else "black"
                    size = 7.5 if side <= 16 else 4.5
                    ax.text(b, a, str(self[a, b]).replace("-", "−"), ha="center", va="center", c=colour, size=size)
            return ax

    def _displayed(self) -> Table | None:
        """Return a stand-in for a table that is too large to display unasked."""
        if max(self.values.shape) <= _MAX_SHOWN_SIDE:
            return None
        facts = {"size": "{} × {}".format(*self.values.shape), "scale": self.scale_name}
        return Table.facts(_KINDS[self.kind][0], facts, "Too large to show: use .values, .plot() or .save(path).")

    def _repr_html_(self) -> str:
        return (self._displayed() or self).to_html()

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text((self._displayed() or self).to_text())


def _labels(length: int) -> list[str]:
    digits = len(f"{length - 1:x}")
    return [f"{index:0{digits}x}" for index in range(length)]


def _peaks(cells: NDArray[Any]) -> NDArray[Any]:
    """Shrink to at most _MAX_PIXELS a side, keeping the cell of largest magnitude in each tile."""
    height, width = (min(length, _MAX_PIXELS) for length in cells.shape)
    tiles = cells.reshape(height, -1, width, cells.shape[1] // width)
    high, low = tiles.max(axis=(1, 3)), tiles.min(axis=(1, 3))
    return np.asarray(np.where(high >= -low, high, low))
