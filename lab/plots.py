"""One plot style, safe for colour-blind readers. Matplotlib loads when the first plot is drawn."""

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from luffa.lab.files import StrPath, write_atomically

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

__all__ = ["COLOURS", "DIVERGING", "MARKERS", "SEQUENTIAL", "axes", "render", "save", "subplots"]

COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
"""Okabe and Ito's palette. Vary `MARKERS` or line styles too, so that colour never carries a meaning alone."""
MARKERS = ("o", "s", "^", "D", "v", "P", "X")
SEQUENTIAL = "Blues"
DIVERGING = "RdBu_r"


def _style() -> Any:
    from cycler import cycler
    from matplotlib import rc_context

    return rc_context(
        {
            "axes.prop_cycle": cycler(color=COLOURS),
            "axes.spines.top": False,
            "axes.spines.right": False,
            "axes.titlesize": 11,
            "font.size": 9.5,
            "image.cmap": SEQUENTIAL,
            "legend.frameon": False,
            "lines.markersize": 4,
        }
    )


def subplots(rows: int = 1, columns: int = 1, size: tuple[float, float] = (6.4, 4.0)) -> tuple["Figure", Any]:
    """Return a figure and its axes in the shared style, `size` in inches.

    Where pyplot or Jupyter is in use the figure belongs to pyplot, so that it shows; elsewhere it needs no display.
    """
    # The figure is made outside the style: pyplot's first one switches on Jupyter's display, which leaving would undo.
    if "matplotlib.pyplot" in sys.modules or "ipykernel" in sys.modules:
        from matplotlib import pyplot

        figure = pyplot.figure(figsize=size, layout="constrained")
    else:
        from matplotlib.figure import Figure

        figure = Figure(figsize=size, layout="constrained")
    with _style():
        return figure, figure.subplots(rows, columns)


@contextmanager
def axes(ax: "Axes | None" = None, size: tuple[float, float] = (6.4, 4.0)) -> Iterator["Axes"]:
    """Draw in the shared style on `ax`, or on a new figure. Every plot function takes an `ax` and returns it.

    >>> with axes() as ax:
    ...     _ = ax.plot([2, 3, 4], [5, 14, 33])
    >>> render(ax, "png")[1:4]
    b'PNG'
    """
    target = subplots(size=size)[1] if ax is None else ax
    with _style():
        yield target


def render(plot: "Axes | Figure", file_format: str, close: bool = False) -> bytes:
    """Return a plot's whole figure as "svg", "pdf" or "png". With `close`, pyplot will neither keep nor show it."""
    from matplotlib import rc_context

    if file_format not in ("svg", "pdf", "png"):
        raise ValueError(f"a plot is saved as svg, pdf or png, not {file_format!r}")
    figure: Any = plot.figure
    undated = {"svg": {"Date": None}, "pdf": {"CreationDate": None}, "png": None}[file_format]
    out = io.BytesIO()
    with rc_context({"svg.hashsalt": "luffa"}):  # the same plot gives the same bytes
        figure.savefig(out, format=file_format, dpi=130, metadata=undated)
    if close and (pyplot := sys.modules.get("matplotlib.pyplot")):
        pyplot.close(figure)
    return out.getvalue()


def save(plot: "Axes | Figure", path: StrPath) -> None:
    """Write a plot atomically, as .svg, .pdf or .png according to the name."""
    write_atomically(path, render(plot, Path(path).suffix.lower().lstrip(".")))
