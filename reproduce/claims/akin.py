"""Akın et al.'s comparison of Keccak, Luffa and Blue Midnight Wish in hardware."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import product
from typing import Any, NamedTuple

from luffa import Variant
from luffa.lab.results import Evidence
from luffa.lab.tables import Table
from luffa.reproduce.claim import Settings, Status, Topic, Verdict, agreement, claim, published
from luffa.reproduce.claims._silicon import NO_LIBRARY, simulated

AUTHORS = "Akın et al."
BLOCK_BITS = {"Keccak": 1088, "Luffa": 256, "BMW": 512}
CORES = {
    "single-message": {"Keccak": "keccak", "Luffa": "retimed", "BMW": "bmw"},
    "multi-message": {"Keccak": "keccak-pipelined", "Luffa": "two-stage", "BMW": "bmw-pipelined"},
}


class _Row(NamedTuple):
    """A row of Table 2."""

    designers: str
    hash: str
    technology: str
    messages: int
    cycles: int
    mhz: str
    area: str
    gbps: str
    efficiency: str


class _Cell(NamedTuple):
    """A printed figure, and the one that follows from other printed figures."""

    name: str
    printed: str
    computed: float
    agrees: bool


def _bounds(printed: str) -> tuple[float, float]:
    """Return what a printed figure may stand for. The paper rounds some figures and cuts others short."""
    unit = 10.0 ** int(Decimal(printed).as_tuple().exponent)
    return float(printed) - unit / 2, float(printed) + unit


def _cell(name: str, printed: str, formula: Callable[..., float], *inputs: str) -> _Cell:
    """Recompute a figure by a formula that is monotonic in each input."""
    corners, (low, high) = [formula(*corner) for corner in product(*map(_bounds, inputs))], _bounds(printed)
    return _Cell(name, printed, formula(*map(float, inputs)), min(corners) <= high and low <= max(corners))


def _table_1(table: Mapping[str, Sequence[str]], rows: Sequence[_Row]) -> list[_Cell]:
    """Normalise the rows whose clock and area Table 2 gives. In the others, the last cell follows from the rest."""
    inputs, cells = {row.hash: row for row in rows if row.designers == "Tillich et al."}, []
    for name, (gbps, by_clock, by_area, by_both) in table.items():
        both = f"{name} at 100 MHz on 100 kGE"
        if row := inputs.get(name):
            cells += [
                _cell(f"{name} at 100 MHz", by_clock, lambda t, f: 100 * t / f, row.gbps, row.mhz),
                _cell(f"{name} on 100 kGE", by_area, lambda t, a: 100 * t / a, row.gbps, row.area),
                _cell(both, by_both, lambda t, f, a: 1e4 * t / f / a, row.gbps, row.mhz, row.area),
            ]
        else:
            cells.append(_cell(both, by_both, lambda t, tf, ta: tf * ta / t, gbps, by_clock, by_area))
    return cells


def _table_2(row: _Row, mbit_per_gbit: int) -> list[_Cell]:
    """Equation 2, block bits × messages × clock / cycles, and the throughput for each unit of area."""
    name = f"{row.designers}, {row.hash} × {row.messages}, {row.technology}"
    rate = BLOCK_BITS[row.hash] * row.messages / row.cycles / mbit_per_gbit
    return [
        _cell(f"{name}: Gbit/s", row.gbps, lambda f: rate * f, row.mhz),
        _cell(f"{name}: efficiency", row.efficiency, lambda t, a: t / a, row.gbps, row.area),
    ]


def _rankings(figures: Mapping[str, tuple[float, float]]) -> dict[str, str]:
    """Order the hashes, best first, given each core's throughput and area."""
    scores: dict[str, Callable[[float, float], float]] = {
        "throughput": lambda speed, area: speed,
        "small area": lambda speed, area: -area,
        "throughput per area": lambda speed, area: speed / area,
    }
    return {
        f"{kind} {measure}": " > ".join(sorted(cores, key=lambda name: -score(*figures[cores[name]])))
        for kind, cores in CORES.items()
        for measure, score in scores.items()
    }


def _with_cycles(verdict: Verdict, asic: Mapping[str, _Row]) -> Verdict:
    """Add the cycle counts of our six cores."""
    cycles = {core: simulated(core, 256).round_cycles for core in asic}
    rows = [(core, row.cycles, cycles[core]) for core, row in asic.items()]
    return replace(
        verdict,
        status=agreement(all(stated == found for _, stated, found in rows), verdict.status),
        published=verdict.published | {"cycles": {core: row.cycles for core, row in asic.items()}},
        computed=verdict.computed | {"cycles": cycles},
        details=[Table("Cycles a block", ("core", "published", "simulated"), rows), *verdict.details],
    )


def _with_rankings(verdict: Verdict, settings: Settings) -> Verdict:
    """Synthesise our six cores, and compare their order with that of the paper, which describes no stall logic."""
    from luffa.evaluation import hardware
    from luffa.evaluation.rivals.cores import free_running

    if (liberty := hardware.installed_liberty()) is None:
        raise FileNotFoundError(NO_LIBRARY)
    designs = [
        hardware.design(core, variant=Variant(version=1) if name == "Luffa" else Variant())  # the paper's S-box
        for cores in CORES.values()
        for name, core in cores.items()
    ]
    result = hardware.synthesise(map(free_running, designs), liberty, ["asic"], settings.runner)
    if result.timer is None:
        raise FileNotFoundError("The ranking needs delays: install Debian's opensta.")
    ours = _rankings({core.core: (core.long_message_mbps or 0, core.gate_equivalents or 0) for core in result.cores})
    theirs = verdict.published["rankings"]
    rows = [(measure, theirs[measure], order, order == theirs[measure]) for measure, order in ours.items()]
    changed = [f"{measure} ({order})" for measure, _, order, holds in rows if not holds]
    return replace(
        verdict,
        evidence=Evidence.MEASURED,
        computed=verdict.computed | {"rankings": ours, "cores": result.cores},
        summary=f"{verdict.summary}; {len(rows) - len(changed)} of {len(rows)} rankings hold",
        note=f"{verdict.note} Under our flow and library, with the cores' handshakes tied off, the order changes for "
        f"{'; '.join(changed) or 'nothing'}.",
        details=[Table("Rankings in ASIC", ("by", "published", "our flow", "holds"), rows), result, *verdict.details],
        plots=[result.plot],
    )


@claim("akin", Topic.HARDWARE, "Keccak, Luffa and Blue Midnight Wish in hardware")
def akin(settings: Settings) -> Verdict:
    """Recompute both tables from their own inputs, count our cores' cycles, and with --full rank them."""
    paper = published("akin")
    rows = [_Row(*row) for row in paper["table_2"]]
    own = [row for row in rows if row.designers == AUTHORS]
    tables = {
        "Table 1": _table_1(paper["table_1"], rows),
        "Table 2, the authors' cores, at 1,024 Mbit to the Gbit": [c for row in own for c in _table_2(row, 1024)],
        "Table 2, cited cores, at 1,000": [c for row in rows if row not in own for c in _table_2(row, 1000)],
    }
    normalised, implemented, cited = tables.values()
    checked, slips = normalised + implemented, [cell for cell in cited if not cell.agrees]
    decimal = sum(_table_2(row, 1000)[0].agrees for row in own)
    asic = {
        CORES["multi-message" if row.messages > 1 else "single-message"][row.hash]: row
        for row in own
        if "ASIC" in row.technology
    }
    rankings = _rankings({core: (float(row.gbps), float(row.area)) for core, row in asic.items()})
    stated: dict[str, Any] = {cell.name: float(cell.printed) for cell in checked + cited}
    verdict = Verdict(
        agreement(all(cell.agrees for cell in checked), Status.DIFFERS if decimal < len(own) else Status.REPRODUCED),
        Evidence.PROVED,
        stated | {"rankings": rankings},
        {cell.name: cell.computed for cell in checked + cited},
        f"{sum(cell.agrees for cell in checked)} of {len(checked)} cells at 1,024 Mbit a Gbit",
        f"Table 2 counts 1,024 Mbit to the Gbit in the authors' rows: at 1,000, {decimal} of their {len(own)} "
        f"throughputs agree. Table 1's 100 GE means 100 kGE, and the text has {paper['bmw_in_text']} for its "
        f"{paper['table_1']['BMW'][3]}. Only three of its rows come with a clock and an area; the others are checked "
        f"for consistency. In the rows that Table 2 cites from others, {len(slips)} of {len(cited)} figures do not "
        "follow from the printed inputs.",
        [Table(title, ("figure", "published", "computed", "agrees"), cells) for title, cells in tables.items()],
    )
    rest = "For the ranking under our flow run `luffa reproduce akin --full`."
    try:
        verdict = _with_cycles(verdict, asic)
        if settings.full:
            return _with_rankings(verdict, settings)
    except (ImportError, FileNotFoundError) as missing:
        rest = f"Our cores were not ranked ({missing})."
    return replace(verdict, summary=f"{verdict.summary}; ranking not run", note=f"{verdict.note} {rest}")
