"""An S-box's properties gathered in one result, and one cell of its tables as another."""

import math
from collections import Counter
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from luffa._checks import integer
from luffa.analysis import anf, bct, ddt, lat
from luffa.analysis._walsh import branch_number
from luffa.analysis.sbox import LUFFA_V2, Box, SBox
from luffa.lab.results import Evidence, Result
from luffa.lab.tables import Table

__all__ = ["Cell", "Profile", "cell", "profile"]

_MAX_LISTED = 16
_MAX_SHOWN_BITS = 5


@dataclass(frozen=True, kw_only=True)
class Profile(Result):
    """The figures by which S-boxes are compared. `ddt`, `lat`, `bct` and `anf` define them.

    Attributes:
        differential_probability: the largest, over nonzero input differences; its −log2 is `differential_weight`.
        linear_probability: the largest squared correlation over nonzero output masks; its −log2 is `linear_weight`.
        boomerang_uniformity: None unless the box is a permutation.
        linear_structures: how many there are; `lat.linear_structures` lists them.
        degrees: of every component, indexed by output mask.
        anf: the polynomials of y0, y1, ….
    """

    sbox: SBox
    input_bits: int
    output_bits: int
    permutation: bool
    fixed_points: tuple[int, ...]
    differential_uniformity: int
    differential_probability: Fraction
    differential_weight: float
    differential_branch_number: int
    linearity: int
    nonlinearity: int
    linear_probability: Fraction
    linear_weight: float
    linear_branch_number: int
    boomerang_uniformity: int | None
    linear_structures: int
    degrees: tuple[int, ...]
    anf: tuple[str, ...]

    def tables(self) -> list[Table]:
        """The figures; for a box of up to 5 bits also the polynomials, the DDT and the LAT."""
        counts = Counter(self.degrees[1:])
        facts = {
            "entries (decimal)": _listed(self.sbox.values),
            "permutation": self.permutation,
            "fixed points": _listed(self.fixed_points) or "none",
            "differential uniformity": self.differential_uniformity,
            "best differential probability": f"{self.differential_probability}, weight {self.differential_weight:.4g}",
            "differential branch number": self.differential_branch_number,
            "linearity (largest Walsh coefficient)": self.linearity,
            "nonlinearity": self.nonlinearity,
            "best squared correlation": f"{self.linear_probability}, weight {self.linear_weight:.4g}",
            "linear branch number": self.linear_branch_number,
            "boomerang uniformity": self.boomerang_uniformity,
            "linear structures": self.linear_structures,
            "degrees of y0, y1, …": [self.degrees[1 << bit] for bit in range(self.output_bits)],
        }
        for degree in sorted(counts):
            masks = tuple(mask for mask, found in enumerate(self.degrees) if mask and found == degree)
            facts[f"output masks of degree {degree}"] = _listed(masks)
        title = f"S-box from {self.input_bits} to {self.output_bits} bits"
        if max(self.input_bits, self.output_bits) > _MAX_SHOWN_BITS:
            return [Table.facts(title, facts, "The tables are too wide to show here: see --table, --plot and --json.")]
        polynomials = {f"y{bit}": polynomial for bit, polynomial in enumerate(self.anf)}
        return [
            Table.facts(title, facts),
            Table.facts("Algebraic normal form (x0 and y0 are the lowest bits)", polynomials),
            *ddt.table(self.sbox).tables(),
            *lat.table(self.sbox).tables(),
        ]

    def to_dict(self) -> dict[str, Any]:
        """The JSON form: every field, the DDT, and the LAT as matches − half."""
        counts, biases = ddt.table(self.sbox), lat.table(self.sbox)
        tables = {"ddt": counts.values.tolist(), "lat": biases.values.tolist(), "lat_scale": biases.scale}
        return {**super().to_dict(), **tables}


def _listed(numbers: tuple[int, ...]) -> str:
    rest = f" … ({len(numbers)} in all)" if len(numbers) > _MAX_LISTED else ""
    return " ".join(map(str, numbers[:_MAX_LISTED])) + rest


def profile(box: Box = LUFFA_V2) -> Profile:
    """Compute every figure of an S-box.

    >>> found = profile([0, 1, 1, 3, 2, 0, 3, 3])
    >>> print(found.differential_probability, round(found.differential_weight, 3))
    3/4 0.415
    """
    box = SBox.of(box)
    size, counts, walsh = len(box), ddt.table(box).values, lat.table(box, "walsh").values
    uniformity, linearity = int(counts[1:].max()), int(np.abs(walsh[:, 1:]).max())
    return Profile(
        evidence=Evidence.PROVED,
        sbox=box,
        input_bits=box.input_bits,
        output_bits=box.output_bits,
        permutation=box.is_permutation,
        fixed_points=box.fixed_points(),
        differential_uniformity=uniformity,
        differential_probability=Fraction(uniformity, size),
        differential_weight=math.log2(size / uniformity),
        differential_branch_number=branch_number(counts),
        linearity=linearity,
        nonlinearity=(size - linearity) // 2,
        linear_probability=Fraction(linearity, size) ** 2,
        linear_weight=2 * math.log2(size / linearity),
        linear_branch_number=branch_number(walsh),
        boomerang_uniformity=bct.uniformity(box) if box.is_permutation else None,
        linear_structures=int(np.count_nonzero(np.abs(lat.autocorrelation(box)[1:, 1:]) == size)),
        degrees=anf.degrees(box),
        anf=tuple(anf.polynomial(box, 1 << bit) for bit in range(box.output_bits)),
    )


@dataclass(frozen=True, kw_only=True)
class Cell(Result):
    """The inputs behind cell (a, b) of the table `kind`; for a LAT, the matches."""

    sbox: SBox
    kind: str
    a: int
    b: int
    inputs: tuple[int, ...]

    def tables(self) -> list[Table]:
        """One row for each input, beside its partner where the table is about differences."""
        title = f"{self.kind.upper()} cell ({self.a:#x}, {self.b:#x}): {len(self.inputs)} of {len(self.sbox)} inputs"
        header = ("x", "S(x)") if self.kind == "lat" else ("x", "S(x)", "x ⊕ a", "S(x ⊕ a)")
        rows = [(x, self.sbox[x], x ^ self.a, self.sbox[x ^ self.a]) for x in self.inputs]
        return [Table(title, header, [[hex(number) for number in row[: len(header)]] for row in rows])]


def cell(box: Box, kind: str, a: int, b: int) -> Cell:
    """Return the inputs that make up a cell of the table "ddt", "lat" or "bct".

    >>> print(cell(LUFFA_V2, "ddt", 1, 3))
    DDT cell (0x1, 0x3): 2 of 16 inputs
    x    S(x)  x ⊕ a  S(x ⊕ a)
    0x0  0xd   0x1    0xe
    0x1  0xe   0x0    0xd
    (proved)
    """
    finders = {"ddt": ddt.inputs, "lat": lat.inputs, "bct": bct.inputs}
    if kind not in finders:
        raise ValueError(f"only the cells of ddt, lat and bct count inputs, not those of {kind!r}")
    box, a, b = SBox.of(box), integer("a", a), integer("b", b)
    return Cell(evidence=Evidence.PROVED, sbox=box, kind=kind, a=a, b=b, inputs=finders[kind](box, a, b))
