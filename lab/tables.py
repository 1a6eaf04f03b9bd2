"""A table of values, and the one place that writes it as text, CSV, LaTeX or HTML. Cells always stay text."""

import csv
import html
import io
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Number
from typing import Any

__all__ = ["Table", "escape_latex", "format_value"]

_LATEX = {
    **{character: "\\" + character for character in "&%$#_{}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "]": "{]}", "*": "{*}", "\n": " "},
    **{"−": "$-$", "–": "--", "×": r"$\times$", "·": r"$\cdot$", "±": r"$\pm$", "≈": r"$\approx$", "≤": r"$\le$"},
    **{"≥": r"$\ge$", "≠": r"$\ne$", "→": r"$\to$", "⊕": r"$\oplus$", "σ": r"$\sigma$", "Δ": r"$\Delta$"},
    **{"µ": r"$\mu$", "…": r"\dots{}", "§": r"\S{}", "′": "$'$", "√": r"$\surd$", "∧": r"$\wedge$"},
    **{"γ": r"$\gamma$", "δ": r"$\delta$", "τ": r"$\tau$", "Σ": r"$\Sigma$"},
    **{raised: f"$^{{{level}}}$" for raised, level in zip("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-", strict=True)},
}
_NUMERAL = re.compile(r"[-+−]?(\d[\d,]*\.?\d*|\.\d+)(e[-+]?\d+)?%?")


def escape_latex(text: str) -> str:
    r"""Make text print as itself in LaTeX.

    >>> print(escape_latex("50% of a_0"))
    50\% of a\_0
    """
    return text.translate(str.maketrans(_LATEX))


def format_value(value: object) -> str:
    """Write one cell for people to read.

    >>> [format_value(value) for value in (None, True, 1 / 3, (1, 2))]
    ['', 'yes', '0.3333', '1, 2']
    """
    if value is None:
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.0f}" if 1e3 <= abs(value) < 1e9 else f"{value:.4g}"
    if isinstance(value, bytes):
        return value.hex()
    if isinstance(value, Mapping):
        return "; ".join(f"{key}: {format_value(item)}" for key, item in value.items())
    if isinstance(value, list | tuple):
        return ", ".join(map(format_value, value))
    return str(value)


def _csv_cell(value: object) -> object:
    if isinstance(value, Number) and not isinstance(value, bool):
        return value
    text = format_value(value)
    # A spreadsheet would run a cell that starts like a formula.
    is_formula = text.lstrip().startswith(("=", "+", "-", "@")) and not _NUMERAL.fullmatch(text)
    return "'" + text if is_formula else text


@dataclass(frozen=True)
class Table:
    """Rows of values under a title, with a header (empty for a list of facts) and a closing note.

    >>> print(Table("Minima", ("steps", "active"), [(2, 5), (3, 14)]))
    Minima
    steps  active
        2       5
        3      14
    """

    title: str
    header: Sequence[object]
    rows: Sequence[Sequence[object]]
    note: str = ""

    @classmethod
    def facts(cls, title: str, facts: Mapping[str, object], note: str = "") -> "Table":
        """Make a table of names and values, leaving out those that are None."""
        return cls(title, (), [(name, value) for name, value in facts.items() if value is not None], note)

    def _cells(self) -> tuple[list[list[str]], list[bool]]:
        """Return the header and rows as text, and for each column whether it is numeric and so set flush right."""
        body = [[format_value(value) for value in row] for row in self.rows]
        cells = [[format_value(value) for value in self.header], *body] if self.header else body
        numeric = [
            bool(self.header) and all(not cell or _NUMERAL.fullmatch(cell) for cell in column[1:])
            for column in zip(*cells, strict=True)
        ]
        return cells, numeric

    def to_text(self) -> str:
        """Write aligned columns."""
        cells, numeric = self._cells()
        widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
        layout = "  ".join(f"{{:{'>' if right else '<'}{width}}}" for right, width in zip(numeric, widths, strict=True))
        return "\n".join(filter(None, [self.title, *(layout.format(*row).rstrip() for row in cells), self.note]))

    def to_csv(self) -> str:
        """Write the header and the rows, numbers at full precision."""
        out = io.StringIO()
        rows = [self.header, *self.rows] if self.header else self.rows
        csv.writer(out, lineterminator="\n").writerows(map(_csv_cell, row) for row in rows)
        return out.getvalue()

    def to_latex(self) -> str:
        """Write a `table` environment that needs no package."""
        cells, numeric = self._cells()
        rows = [" & ".join(map(escape_latex, row)) + r" \\" for row in cells]
        if self.header:
            rows[0] += r" \hline"
        columns = "".join("r" if right else "l" for right in numeric) or "l"
        note = [rf"\par {escape_latex(self.note)}"] if self.note else []
        opening = [r"\begin{table}[ht]\centering", rf"\caption{{{escape_latex(self.title)}}}"]
        return "\n".join([*opening, rf"\begin{{tabular}}{{{columns}}}", *rows, r"\end{tabular}", *note, r"\end{table}"])

    def to_html(self) -> str:
        """Write an HTML table, for notebooks and reports."""
        cells, numeric = self._cells()

        def row_html(row: list[str], tag: str) -> str:
            # Jupyter sets cells flush right unless told otherwise.
            starts = [f"<{tag}>" if right else f'<{tag} style="text-align:left">' for right in numeric]
            items = (f"{start}{html.escape(cell)}</{tag}>" for start, cell in zip(starts, row, strict=True))
            return f"<tr>{''.join(items)}</tr>"

        head = f"<thead>{row_html(cells.pop(0), 'th')}</thead>" if self.header else ""
        body = "".join(row_html(row, "td") for row in cells)
        title = f"<p><b>{html.escape(self.title)}</b></p>" if self.title else ""
        note = f"<p><small>{html.escape(self.note)}</small></p>" if self.note else ""
        # The classes keep MathJax from reading dollar signs in the cells as formulas.
        return (
            f'<div class="tex2jax_ignore mathjax_ignore">{title}<table>{head}<tbody>{body}</tbody></table>{note}</div>'
        )

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(self.to_text())

    __str__ = to_text
    _repr_html_ = to_html
