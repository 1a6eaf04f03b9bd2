"""Software speed: the Supporting Document's §6.1, and Oliveira and López's perfect shuffle."""

from contextlib import suppress
from functools import cache, partial
from statistics import geometric_mean

from luffa import backend
from luffa.evaluation import benchmark
from luffa.lab.results import Evidence
from luffa.lab.tables import Table
from luffa.reproduce.claim import Settings, Status, Topic, Verdict, claim, published

_SIZES = (256, 384, 512)
_METHOD = (
    "Cycles here are estimated: the best time of an interleaved run, times the clock rate that a chain of dependent "
    "additions shows in the same run. A message's cycles include the call from Python. `luffa bench` measures longer."
)
_TABLES = {
    9: "Speed and memory on an AVR ATmega8515",
    10: "Speed and memory on a Renesas H8/300L",
    11: "The 32-bit platforms",
    12: "Long messages on a Core 2 Duo, 32-bit",
    13: "One block on a Core 2 Duo, 32-bit",
    14: "Speed on an ARM926EJ-S",
    15: "The 64-bit platforms",
    16: "Long messages on a Core 2 Duo, 64-bit",
    17: "One block on a Core 2 Duo, 64-bit",
}


@cache
def _run(name: str, full: bool) -> benchmark.Benchmark:
    """One run serves all the claims; `name`, the back end, only keeps the cache honest."""
    return benchmark.run(["single", "calls", "layouts"], seconds=5.0 if full else 0.6, size=1 << 16)


def _measured(settings: Settings) -> benchmark.Benchmark:
    if backend.current() == "numpy":
        raise ImportError("timing needs one of the C back ends")
    return _run(backend.current(), settings.full)


def _figures(run: benchmark.Benchmark, unit: str) -> dict[str, dict[int, float]]:
    """Return this machine's columns for one unit of the paper's."""

    def column(section: str, implementation: str | None = None) -> dict[int, float]:
        return {bits: round(run.cycles(run.find(section, f"Luffa-{bits}", implementation)), 1) for bits in _SIZES}

    if unit == "cycles/message":
        return {f"{run.backend} {unit}": column("calls")}
    return {f"plain C {unit}": column("layouts", "portable plain"), f"{run.backend} {unit}": column("single")}


def _quote(number: int, settings: Settings) -> Verdict:
    table = published(f"table-{number}")
    columns, rows = table["columns"], table["rows"]
    stated, details = [dict(zip(columns, row, strict=True)) for row in rows], [Table("Published", columns, rows)]
    # The last column of each unit is the paper's fastest code.
    units = {unit: name for unit in ("cycles/message", "cycles/byte") for name in columns if name.endswith(unit)}
    with suppress(ImportError):
        run = _measured(settings)
        if not units:
            machine = {"processor": run.processor, "back end": run.backend, "GHz": round(run.hertz / 1e9, 2)}
            details.append(Table.facts("This machine", machine))
            summary = f"Core 2 Duo at 2.4 GHz; here {run.backend} at about {run.hertz / 1e9:.1f} GHz"
            return Verdict(Status.QUOTED, Evidence.QUOTED, stated, machine, summary, details=details)
        here = {name: column for unit in units for name, column in _figures(run, unit).items()}
        figures = [(bits, *(column[bits] for column in here.values())) for bits in _SIZES]
        details.append(Table(f"This machine: {run.processor}", ("bits", *here), figures))
        unit, name = units.popitem()
        theirs = next(row[name] for row in stated if row["bits"] == 256)
        summary = f"Luffa-256: {theirs:g} {unit} there, about {here[f'{run.backend} {unit}'][256]:g} here"
        return Verdict(Status.QUOTED, Evidence.QUOTED, stated, here, summary, _METHOD, details)
    return Verdict(Status.QUOTED, Evidence.QUOTED, stated, None, "nothing timed without a C back end", details=details)


for _number, _title in _TABLES.items():
    claim(f"table-{_number}", Topic.SOFTWARE, _title)(partial(_quote, _number))


@claim("perfect-shuffle", Topic.SOFTWARE, "Interleaving two sub-permutations speeds up 64-bit C")
def perfect_shuffle(settings: Settings) -> Verdict:
    """The gain of our reconstruction over our own plain C, on the geometric mean of the three state sizes."""
    (low, high), run = published("perfect-shuffle")["gain_percent"], _measured(settings)
    rows, speed_ups = [], {}
    for bits in _SIZES:
        plain, shuffled = (
            run.cycles(run.find("layouts", f"Luffa-{bits}", f"portable {layout}"))
            for layout in ("plain", "perfect-shuffle")
        )
        speed_ups[bits] = plain / shuffled
        rows.append((bits, round(plain, 1), round(shuffled, 1), f"{plain / shuffled - 1:.0%}"))
    gains = {bits: round(100 * (speed_up - 1)) for bits, speed_up in speed_ups.items()}
    holds = 100 * (geometric_mean(speed_ups.values()) - 1) >= low
    note = (
        "Only the abstract was at hand, so the code is a reconstruction, and the baseline is our own 32-bit C, not "
        "theirs. Luffa-384 gains most, since its four blocks fill two integers exactly. "
        + ("" if holds else "The gain depends on the processor and the compiler, and here it is smaller. ")
        + _METHOD
    )
    return Verdict(
        Status.REPRODUCED if holds else Status.DIFFERS,
        Evidence.MEASURED,
        {"gain_percent": [low, high]},
        {"gain_percent": gains},
        f"published {low} to {high}% faster; here {min(gains.values())} to {max(gains.values())}%",
        note,
        [Table("Cycles per byte", ("bits", "plain C", "perfect shuffle", "gain"), rows)],
    )
