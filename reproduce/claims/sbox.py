"""The S-box: Tables 1 and 2, and the properties that its designers list."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from luffa.analysis import anf, ddt, lat
from luffa.analysis.sbox_profile import profile
from luffa.analysis.sbox_table import SBoxTable
from luffa.lab.results import Evidence
from luffa.reproduce.claim import Settings, Topic, Verdict, agreement, claim, published


def _compare(claim_id: str, table: SBoxTable, computed: NDArray[Any], what: str, note: str = "") -> Verdict:
    stated = published(claim_id)["cells"]
    equal = int(np.count_nonzero(computed == np.array(stated)))
    summary = f"{equal} of {computed.size} {what} agree"
    status = agreement(equal == computed.size)
    return Verdict(status, Evidence.PROVED, stated, computed, summary, note, details=[table], plots=[table.plot])


@claim("table-1", Topic.COMPONENTS, "The differential profile of the S-box")
def table_1(settings: Settings) -> Verdict:
    """Compare the DDT cell by cell."""
    table = ddt.table()
    return _compare("table-1", table, table[1:, 1:], "cells of the DDT")


@claim("table-2", Topic.COMPONENTS, "The linear profile of the S-box")
def table_2(settings: Settings) -> Verdict:
    """Compare the LAT cell by cell."""
    table = lat.table(scale="matches-half")
    note = "The paper prints matches − 8 without its sign, so absolute values are compared."
    return _compare("table-2", table, np.abs(table[1:, 1:]), "cells of the LAT", note)


@claim("sbox", Topic.COMPONENTS, "The properties and polynomials of the S-box")
def sbox(settings: Settings) -> Verdict:
    """Compare the listed properties, the polynomials term by term, and which sums of outputs are sparse."""
    found, stated = profile(), published("sbox")
    del stated["source"]
    terms = {mask: len(anf.monomials(found.sbox, mask)) for mask in range(1, 16)}
    bits = (1, 2, 4, 8)
    sparse = [mask for mask in terms if mask.bit_count() == 2 and 2 * terms[mask] <= min(terms[bit] for bit in bits)]
    computed: dict[str, Any] = {
        "differential_probability": found.differential_probability,
        "linear_probability": found.linear_probability,
        "fixed_points": list(found.fixed_points),
        "output_degrees": [found.degrees[bit] for bit in bits],
        "anf": found.anf,
        "sparse_sums": sparse,
    }

    def comparable(values: dict[str, Any]) -> dict[str, Any]:
        return {**values, "anf": [sorted(polynomial.split(" + ")) for polynomial in values["anf"]]}

    agreeing = sum(comparable(computed)[name] == value for name, value in comparable(stated).items())
    best = f"best probabilities {found.differential_probability} and {found.linear_probability}"
    note = (
        "Linear probability is the squared correlation. A sum of two output bits counts as sparse if it has at most "
        f"half the terms of any one bit: y0 + y1 = {anf.polynomial(found.sbox, 3)} and "
        f"y2 + y3 = {anf.polynomial(found.sbox, 12)}."
    )
    summary = f"{agreeing} of {len(stated)} properties agree; {best}"
    return Verdict(agreement(agreeing == len(stated)), Evidence.PROVED, stated, computed, summary, note, [found])
