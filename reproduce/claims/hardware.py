"""The ASIC tables: their cycles by simulation, their throughputs by formula, their areas and clocks by ratio."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import isclose
from typing import Any, Literal, NamedTuple

from luffa import spec
from luffa.lab.extras import MissingExtraError
from luffa.lab.results import Evidence
from luffa.lab.tables import Table
from luffa.reproduce.claim import Settings, Status, Topic, Verdict, agreement, claim, published
from luffa.reproduce.claims import _silicon

_ROUNDING = 0.005  # the papers print clocks in whole MHz, and some throughputs to three digits
_SLOW_TO_SIMULATE = ("serial", "pipelined")

_Key = tuple[str, int]


class _Row(NamedTuple):
    core: str
    bits: int
    gates: int
    mhz: int
    cycles: int
    one_block: float
    long_message: float

    def mbps(self, rounds: int) -> float:
        """The papers' formula, for a block that costs this many rounds."""
        messages: int = published("table-20")["messages"] if self.core == "pipelined" else 1
        return 256 * messages * self.mhz / (self.cycles * rounds)


@dataclass(frozen=True)
class _Ratio:
    """A ratio of two cores' figures, which means something even across cell libraries."""

    title: str
    figure: Literal["gate_equivalents", "clock_mhz", "long_message_mbps"]
    top: _Key
    bottom: _Key

    def stated(self, rows: Sequence[_Row]) -> float:
        """The ratio in the first published rows for the two cores."""
        column = {"gate_equivalents": "gates", "clock_mhz": "mhz", "long_message_mbps": "long_message"}[self.figure]
        top, bottom = (next(row for row in rows if row[:2] == key) for key in (self.top, self.bottom))
        return float(getattr(top, column) / getattr(bottom, column))


def _rows(claim_id: str) -> list[_Row]:
    return [_Row(*row) for row in published(claim_id)["rows"]]


def _one_block_rounds(bits: int) -> int:
    """Count the rounds that the reference runs on a message of one block."""
    names: list[str] = []
    spec.digest(b"", bits, observe=lambda name, _: names.append(name))
    return names.count("message")


def _simulate(rows: Sequence[_Row], full: bool) -> tuple[dict[_Key, int], bool, str]:
    """Return the cycles a round of the cores simulated, whether they agree with the rows, and what was left out."""
    chosen = [row for row in rows if full or row.bits == 256 or row.core not in _SLOW_TO_SIMULATE]
    try:
        found = {row[:2]: _silicon.simulated(row.core, row.bits) for row in chosen}
    except MissingExtraError as missing:
        return {}, True, f"No core was simulated; {missing}."
    stated = [(row, found[row[:2]]) for row in chosen]
    agree = all(
        (timing.round_cycles, timing.one_block_cycles) == (row.cycles, row.cycles * _one_block_rounds(row.bits))
        for row, timing in stated
    )
    left_out = (
        "Serial and pipelined cores over 256 bits are simulated only with --full." if len(chosen) < len(rows) else ""
    )
    return {key: timing.round_cycles for key, timing in found.items()}, agree, left_out


def _synthesise(rows: Sequence[_Row], ratios: Sequence[_Ratio]) -> tuple[dict[str, Any], list[Table], str]:
    """Return our figures and ratios, tables that set them beside the published ones, and a sentence on them."""
    from luffa.evaluation.hardware import design

    keys = sorted({key for ratio in ratios for key in (ratio.top, ratio.bottom)})
    ours = {key: figures for key in keys if (figures := _silicon.synthesised(design(*key)))}
    if not ours:
        return {}, [], _silicon.NO_LIBRARY
    beside = []
    for key, figures in ours.items():
        row = next(row for row in rows if row[:2] == key)
        beside.append((*key, row.gates or None, figures.gate_equivalents, row.mhz, figures.clock_mhz))
    compared = []
    for ratio in ratios:
        top, bottom = (getattr(ours[key], ratio.figure) for key in (ratio.top, ratio.bottom))
        if top and bottom:
            stated = ratio.stated(rows)
            compared.append((ratio.title, stated, top / bottom, (stated > 1) == (top > bottom)))
    tables = [
        Table("Area and clock", ("core", "bits", "published GE", "our GE", "published MHz", "our MHz"), beside),
        Table("Ratios", ("ratio", "published", "ours", "same order"), compared),
    ]
    listed = "; ".join(f"{title}, {found:.2f} ({stated:.2f})" for title, stated, found, _ in compared)
    computed = {"synthesis": list(ours.values()), "ratios": {title: found for title, _, found, _ in compared}}
    return computed, tables, f"Ratios in our cell library, with the published in brackets: {listed}."


def _check(
    claim_id: str,
    settings: Settings,
    ratios: Sequence[_Ratio],
    *,
    other_rows: Sequence[_Row] = (),
    holds: bool = True,
    facts: dict[str, float] | None = None,
    note: str = "",
) -> Verdict:
    """Check a table. `other_rows` are published rows from elsewhere that the ratios need."""
    stated, rows = published(claim_id), _rows(claim_id)
    cycles, cycles_agree, left_out = _simulate(rows, settings.full)
    cells = [cell for row in rows for cell in ((row.one_block, row.mbps(2)), (row.long_message, row.mbps(1)))]
    misprints = [(printed, due) for printed, due in cells if not isclose(printed, due, rel_tol=_ROUNDING)]
    rounds = {row.bits: _one_block_rounds(row.bits) for row in rows}
    short = [bits for bits, count in rounds.items() if count != 2]
    recomputed = [(*row[:2], cycles.get(row[:2]), row.mbps(rounds[row.bits]), row.mbps(1)) for row in rows]
    names = ("core", "bits", "cycles", "one_block_mbps", "long_message_mbps")
    computed: dict[str, Any] = {
        "rows": [dict(zip(names, row, strict=True)) for row in recomputed],
        "misprints": [printed for printed, _ in misprints],
        **(facts or {}),
    }
    header = ("core", "bits", "MHz", "cycles", "simulated", "one-block Mbps", "recomputed", "long Mbps", "recomputed")
    lines = [
        (*row[:2], row.mhz, row.cycles, simulated, row.one_block, one_block, row.long_message, long_message)
        for row, (_, _, simulated, one_block, long_message) in zip(rows, recomputed, strict=True)
    ]
    details = [Table("Cycles and throughput at the published clocks", header, lines)]

    notes = [f"The paper prints {printed:g} Mbps where its formula gives {due:.1f}." for printed, due in misprints]
    if short:
        sizes = " or ".join(map(str, short))
        notes.append(f"The one-block formula counts two rounds, but a digest of {sizes} bits takes {rounds[short[0]]}.")
    notes += [note, left_out]
    if not settings.full:
        notes.append(f"Areas and clocks are quoted: `luffa reproduce {claim_id} --full` compares their ratios.")
    elif cycles:
        figures, tables, sentence = _synthesise([*rows, *other_rows], ratios)
        computed, details, notes = computed | figures, details + tables, [*notes, sentence]

    counts = ", ".join(map(str, dict.fromkeys(cycles.values())))
    parts = [
        (f"cycles {'agree' if cycles_agree else 'differ'}: {counts}" if cycles else "arithmetic only"),
        f"{len(misprints)} throughputs misprinted" if misprints else "one-block 384, 512 overstated" if short else "",
    ]
    holds &= cycles_agree and computed["misprints"] == stated.pop("misprints")
    status = agreement(holds, Status.DIFFERS if misprints or short else Status.REPRODUCED)
    evidence = Evidence.MEASURED if cycles else Evidence.PROVED
    del stated["source"]
    stated["rows"] = [row._asdict() for row in rows]
    summary, explained = "; ".join(filter(None, parts)), " ".join(filter(None, notes))
    return Verdict(status, evidence, stated, computed, summary, explained, details)


def _growth(core: str) -> _Ratio:
    return _Ratio(f"{core} area at w = 5 over w = 3", "gate_equivalents", (core, 512), (core, 256))


def _area(top: str, bottom: str) -> _Ratio:
    return _Ratio(f"{top} over {bottom} area", "gate_equivalents", (top, 256), (bottom, 256))


def _speed(top: str, bottom: str) -> _Ratio:
    return _Ratio(f"{top} over {bottom} throughput", "long_message_mbps", (top, 256), (bottom, 256))


@claim("table-18", Topic.HARDWARE, "Cores optimised for throughput")
def table_18(settings: Settings) -> Verdict:
    """The retimed cores, and how they grow with w."""
    clock = _Ratio("retimed clock at w = 5 over w = 3", "clock_mhz", ("retimed", 512), ("retimed", 256))
    return _check("table-18", settings, [_growth("retimed"), clock])


@claim("table-19", Topic.HARDWARE, "Cores optimised for area")
def table_19(settings: Settings) -> Verdict:
    """The serial cores, and the number of S-boxes that their cycles imply."""
    row = _rows("table-19")[0]
    least = spec.width(row.bits) * 8 * 64
    note = f"§6.2.2 speaks of a single S-box, which needs at least {least} cycles; our core has two."
    facts: dict[str, float] = {"least_cycles_with_one_sbox": least}
    return _check("table-19", settings, [_growth("serial")], holds=least > row.cycles, facts=facts, note=note)


@claim("table-20", Topic.HARDWARE, "Pipelined cores")
def table_20(settings: Settings) -> Verdict:
    """The pipelined cores, and what pipelining costs and gains."""
    ratios = [_area("pipelined", "retimed"), _speed("pipelined", "retimed")]
    return _check("table-20", settings, ratios, other_rows=_rows("table-18"))


@claim("table-21", Topic.HARDWARE, "Trade-offs between area and throughput")
def table_21(settings: Settings) -> Verdict:
    """Every row's arithmetic, and the span from the smallest core to the fastest."""
    return _check("table-21", settings, [_area("retimed", "serial"), _speed("retimed", "serial")])


@claim("knezevic", Topic.HARDWARE, "Knežević and Verbauwhede's cores, and the gain from retiming")
def knezevic(settings: Settings) -> Verdict:
    """Their three tables, the gain from retiming, and the figures in their text."""
    stated = published("knezevic")
    before, after, text = stated["retiming"]["iterative"], stated["retiming"]["retimed"], stated["pipelined_in_text"]
    gain = before["ns"] * before["cycles"] / (after["ns"] * after["cycles"]) - 1
    mhz = 1000 / before["ns"]
    iterative = _Row("iterative", 256, 0, round(mhz), before["cycles"], 0, 256 * mhz / before["cycles"])
    pipelined = next(row for row in _rows("knezevic") if row.core == "pipelined")
    note = (
        f"By their critical paths retiming gains {gain:.1%}. Their text gives the pipelined core {text['gbps']} Gbps "
        f"in {text['kge']} kGE, where Table 3 has {pipelined.mbps(1) / 1000:.1f} in {pipelined.gates / 1000:.1f}."
    )
    holds = round(gain, 1) == stated["retiming"]["gain"] and _simulate([iterative], settings.full)[1]
    ratios = [
        _speed("retimed", "iterative"),
        _area("retimed", "compact"),
        _area("serial", "compact"),
        _growth("compact"),
    ]
    others = [iterative, *_rows("table-19")]
    return _check(
        "knezevic", settings, ratios, other_rows=others, holds=holds, facts={"retiming_gain": gain}, note=note
    )
