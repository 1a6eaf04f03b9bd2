"""Reading the little that synthesis needs from a Liberty cell library."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from luffa.lab.files import StrPath, read_text

__all__ = ["Library", "installed_liberty", "read_liberty"]

_MAX_BYTES = 256 << 20
_DEBIAN = Path("/usr/share/qflow/tech/osu018/osu018_stdcells.lib")
_NAND = {"!(xx)", "!(x&x)", "!(x*x)", "(xx)'", "(x&x)'", "(x*x)'", "!x|!x", "!x+!x", "x'|x'", "x'+x'"}


@dataclass(frozen=True)
class Library:
    """A cell library. The area of `nand`, its smallest two-input NAND, is one gate equivalent."""

    name: str
    nand: str
    buffer: str
    areas: Mapping[str, float] = field(repr=False)
    text: str = field(repr=False)


def installed_liberty() -> Path | None:
    """Return the file named by LUFFA_LIBERTY, or else the 0.18 µm library of Debian's qflow-tech-osu018 if present."""
    if named := os.environ.get("LUFFA_LIBERTY"):
        return Path(named)
    return _DEBIAN if _DEBIAN.is_file() else None


def read_liberty(path: StrPath) -> Library:
    """Read a Liberty file of at most 256 MiB, or say what it lacks."""
    # Some of the tools stop at what the format allows around it: comments outside ASCII, spaces that end a line.
    text = re.sub(r"(?s)/\*.*?\*/", " ", read_text(path, _MAX_BYTES))
    text = re.sub(r"[^\S\n]+\n", "\n", text).strip() + "\n"
    if not (library := re.search(r'\blibrary\s*\(\s*"?([^")]*)', text)):
        raise ValueError(f"{path} is not a Liberty file: it has no library group")
    if text.count("{") != text.count("}"):
        raise ValueError(f"{path} is damaged or cut short: its braces do not balance")
    _, *parts = re.split(r'\bcell\s*\(\s*"?([^")\s]+)"?\s*\)', text)
    cells = dict(zip(parts[::2], parts[1::2], strict=True))
    areas = {
        name: float(area[1])
        for name, body in cells.items()
        if (area := re.search(r'\barea\s*:\s*"?(\d*\.?\d+(?:[eE][-+]?\d+)?)', body))
    }
    shapes = {name: _shape(cells[name]) for name, area in areas.items() if area}

    def smallest(kind: str, wanted: set[str]) -> str:
        if not (names := [name for name, shape in shapes.items() if shape in wanted]):
            raise ValueError(f"{path} has no {kind} with an area")
        return min(names, key=areas.__getitem__)

    nand, buffer = smallest("two-input NAND", _NAND), smallest("buffer", {"x"})
    if not re.search(r"\bff\s*\(", text):
        raise ValueError(f"{path} has no flip-flop")
    return Library(library[1].strip(), nand, buffer, areas, text)


def _shape(cell: str) -> str | None:
    """Return a plain gate's function with every pin written x, and without spaces or idle brackets."""
    functions = re.findall(r'\bfunction\s*:\s*"([^"]*)"', cell)
    if len(functions) != 1 or re.search(r'\b(ff|latch|statetable)\s*\(|\bthree_state\b|\bdont_use\s*:\s*"?true', cell):
        return None
    shape = re.sub(r"\((!?x'?)\)", r"\1", re.sub(r"[A-Za-z_]\w*", "x", functions[0]).replace(" ", ""))
    return shape[1:-1] if shape.startswith("(") and shape.endswith(")") else shape
