"""Results are frozen values that know how far they can be trusted and what made them."""

import json
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields, is_dataclass
from enum import Enum, StrEnum
from fractions import Fraction
from pathlib import Path
from typing import Any

from luffa._version import __version__
from luffa.lab.files import StrPath, write_atomically
from luffa.lab.tables import Table
from luffa.variant import Variant

__all__ = ["FORMAT", "Evidence", "Result", "plain"]

FORMAT = 1
"""The version of every result's JSON form."""


class Evidence(StrEnum):
    """What stands behind a figure."""

    PROVED = "proved"  # an exact computation, or an exhaustive search that finished
    FOUND = "found"  # a checked example, with no claim that it is the best
    MEASURED = "measured"  # a sample or a timing
    ESTIMATED = "estimated"  # a formula under stated assumptions
    QUOTED = "quoted"  # someone else's figure


def plain(value: Any) -> Any:
    """Convert to what JSON holds: bytes become hex, and an object with `to_dict` speaks for itself.

    >>> plain({1: (b"\\xab", Evidence.FOUND, float("inf"))})
    {'1': ['ab', 'found', None]}
    """
    if isinstance(value, Enum):
        return value.value
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float | Fraction):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, bytes):
        return value.hex()
    if hasattr(value, "to_dict"):
        return value.to_dict()
    if hasattr(value, "tolist"):
        return plain(value.tolist())
    if hasattr(value, "__index__"):  # Sage's integers
        return int(value)
    if is_dataclass(value):
        return _plain_fields(value)
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, Iterable):
        return [plain(item) for item in value]
    raise TypeError(f"a {type(value).__name__} has no JSON form")


def _plain_fields(value: Any) -> dict[str, Any]:
    return {field.name: plain(getattr(value, field.name)) for field in fields(value) if not field.name.startswith("_")}


@dataclass(frozen=True, kw_only=True)
class Result:
    """The base of every result. A subclass adds its fields and says in `tables` how they read; the rest follows.

    >>> @dataclass(frozen=True, kw_only=True)
    ... class Minimum(Result):
    ...     active: int
    >>> print(Minimum(active=5, evidence=Evidence.PROVED, variant=Variant(steps=2)))
    Minimum
    active  5
    (proved; Luffa v2, 2 steps)
    """

    evidence: Evidence
    variant: Variant | None = None
    seed: int | None = None
    package_version: str = __version__

    def tables(self) -> Sequence[Table]:
        """Return what people should see; by default, the fields that the subclass added."""
        added = fields(self)[len(fields(Result)) :]
        facts = {field.name.replace("_", " "): getattr(self, field.name) for field in added}
        return [Table.facts(type(self).__name__, facts)]

    def provenance(self) -> str:
        """Return the evidence, the variant and the seed as one line."""
        parts = [self.evidence, self.variant, None if self.seed is None else f"seed {self.seed}"]
        return "; ".join(str(part) for part in parts if part is not None)

    def to_dict(self) -> dict[str, Any]:
        """Return the JSON form: the format version and every field whose name has no leading underscore."""
        return {"format": FORMAT, **_plain_fields(self)}

    def to_json(self) -> str:
        """Write `to_dict` as one JSON object."""
        return json.dumps(self.to_dict(), allow_nan=False)

    def to_text(self) -> str:
        """Write the tables as aligned text."""
        return "\n\n".join(table.to_text() for table in self.tables()) + f"\n({self.provenance()})"

    def to_csv(self) -> str:
        """Write the tables as CSV. Several tables each follow their title, with an empty line between."""
        tables = self.tables()
        if len(tables) == 1:
            return tables[0].to_csv()
        return "\n".join(Table("", [table.title], []).to_csv() + table.to_csv() for table in tables)

    def to_latex(self) -> str:
        """Write the tables as LaTeX."""
        return "\n\n".join(table.to_latex() for table in self.tables())

    def to_html(self) -> str:
        """Write the tables as HTML, as notebooks show them."""
        return "".join(table.to_html() for table in [*self.tables(), Table("", (), (), self.provenance())])

    def save(self, path: StrPath) -> None:
        """Write the result atomically, as .json, .csv, .tex, .html or .txt according to the name."""
        writers = {".json": self.to_json, ".csv": self.to_csv, ".tex": self.to_latex, ".txt": self.to_text}
        writers[".html"] = lambda: f'<!doctype html><meta charset="utf-8">{self.to_html()}'
        if (suffix := Path(path).suffix.lower()) not in writers:
            raise ValueError(f"cannot tell the format of {path}: end the name in {', '.join(writers)}")
        write_atomically(path, writers[suffix]().rstrip("\n") + "\n")

    def __str__(self) -> str:
        return self.to_text()

    def _repr_html_(self) -> str:
        return self.to_html()

    def _repr_mimebundle_(self, **options: Any) -> dict[str, str]:
        return {"text/plain": self.to_text()}  # or Jupyter stores the long repr beside the HTML
