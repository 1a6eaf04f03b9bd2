"""How fast this machine runs Luffa, as ratios taken in one interleaved run."""

import hashlib
import platform
import re
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

import luffa
from luffa import _cubes, _engines, backend
from luffa._checks import integer
from luffa.evaluation import _yardstick, rivals
from luffa.evaluation.timing import race
from luffa.lab import plots
from luffa.lab.results import Evidence, Result
from luffa.lab.tables import Table

if TYPE_CHECKING:
    from matplotlib.axes import Axes

__all__ = ["SECTIONS", "Benchmark", "Timing", "run"]

_SIZES = (256, 384, 512)  # Luffa-224 is Luffa-256 cut short
_MAX_BYTES = 1 << 26
_CLOCK_ADDITIONS = 1 << 18
_CUBE_ORDER, _YARDSTICK_ORDER = 23, 16
_SHA3 = "hashlib.sha3_256"


@dataclass(frozen=True)
class Timing:
    """The least time that one call took for `amount` bytes, points or calls. `ratio` is its speed over `baseline`'s."""

    section: str
    function: str
    implementation: str
    amount: int
    seconds: float
    baseline: str | None
    ratio: float | None

    @property
    def rate(self) -> float:
        """The amount done in a second."""
        return self.amount / self.seconds


class _Entry(NamedTuple):
    function: str
    implementation: str
    amount: int
    call: Callable[[], object]
    baseline: str | None = _SHA3  # an implementation in the same run


def _hash(start: Callable[[bytes], luffa.Hash], message: bytes) -> Callable[[], object]:
    return lambda: start(message).digest()


def _message(size: int) -> bytes:
    return np.random.default_rng(0).bytes(size)


def _one_message(size: int) -> Iterator[_Entry]:
    for bits in _SIZES:
        chosen = getattr(luffa.new(bits), "_layout", "reference")
        yield _Entry(f"Luffa-{bits}", chosen, size, _hash(partial(luffa.new, bits), _message(size)))


def _layouts(size: int) -> Iterator[_Entry]:
    message = _message(size)
    for bits in _SIZES:
        for name in backend.available()[:-1]:
            for layout, empty in _engines.layouts(name, bits).items():
                yield _Entry(f"Luffa-{bits}", f"{name} {layout}", size, _hash(empty._extended, message))


def _batch(size: int, length: int, bits: int, threads: int = 1) -> Callable[[], object]:
    messages = np.frombuffer(_message(size), np.uint8).reshape(-1, length)
    return partial(luffa.hash_many, messages, bits, threads=threads)


def _batches(size: int) -> Iterator[_Entry]:
    for name, length in (("long messages", size // 32), ("64-byte messages", 64)):
        for bits in _SIZES:
            yield _Entry(f"Luffa-{bits}", name, size, _batch(size, length, bits))


def _threads(size: int) -> Iterator[_Entry]:
    total = min(16 * size, _MAX_BYTES)
    for threads in sorted({1, 2, backend.thread_count()}):
        name = "1 thread" if threads == 1 else f"{threads} threads"
        yield _Entry("Luffa-512", name, total, _batch(total, 1024, 512, threads), "1 thread")


def _cube_sums(size: int) -> Iterator[_Entry]:
    base, directions = np.arange(1, 9, dtype=np.uint32)[None], np.zeros((_CUBE_ORDER, 8), np.uint32)
    directions[:, 0] = 1 << np.arange(_CUBE_ORDER)
    kernel = partial(_cubes.sums, base, directions, 0, luffa.Variant(steps=5), lowest_order=_CUBE_ORDER)
    yield _Entry("Q_0, 5 steps", backend.current(), 1 << _CUBE_ORDER, kernel, "scalar loop")
    if scalar := _yardstick.compiled():  # it takes the same time for every point, so a smaller cube will do
        call = partial(scalar, range(1, 9), _YARDSTICK_ORDER)
        yield _Entry("Q_0, 5 steps", "scalar loop", 1 << _YARDSTICK_ORDER, call, "scalar loop")


def _calls(size: int) -> Iterator[_Entry]:
    for bits in _SIZES:
        yield _Entry(f"Luffa-{bits}", "3 bytes, from Python", 1, _hash(getattr(luffa, f"luffa{bits}"), b"abc"), None)
    yield _Entry("SHA3-256", "3 bytes, from Python", 1, _hash(hashlib.sha3_256, b"abc"), None)


def _start_up(size: int) -> Iterator[_Entry]:
    for name, code in (("luffa hash", "from luffa.cli import main; main(['hash'])"), ("python", "pass")):
        command = [sys.executable, "-P", "-c", code]
        yield _Entry(name, "new process", 1, partial(subprocess.run, command, input=b"", capture_output=True), None)


def _rivals(size: int) -> Iterator[_Entry]:
    message = _message(size)
    for name, algorithm in rivals.ALGORITHMS.items():
        for implementation in rivals.implementations(name)[:-1]:  # the last is the reference, in Python
            start = partial(rivals.new, name, implementation=implementation)
            yield _Entry(algorithm.title, implementation, size, _hash(start, message))


class _Section(NamedTuple):
    title: str
    unit: str
    entries: Callable[[int], Iterator[_Entry]]


_SECTIONS = {
    "single": _Section("One long message", "byte", _one_message),
    "batch": _Section("Many messages on one core", "byte", _batches),
    "threads": _Section("Many messages on several cores", "byte", _threads),
    "cubes": _Section("Cube sums on one core", "point", _cube_sums),
    "calls": _Section("A short message", "call", _calls),
    "start": _Section("Starting up", "call", _start_up),
    "layouts": _Section("One long message, in every layout", "byte", _layouts),
    "rivals": _Section("One long message, by the rivals", "byte", _rivals),
}
SECTIONS = tuple(_SECTIONS)


@dataclass(frozen=True, kw_only=True)
class Benchmark(Result):
    """The timings of one run. `hertz` is estimated in the same run, from a chain of one-cycle additions."""

    processor: str
    backend: str
    hertz: float
    timings: tuple[Timing, ...]

    def find(self, section: str, function: str, implementation: str | None = None) -> Timing:
        """Return the first timing with these names."""
        for timing in self.timings:
            if (timing.section, timing.function) == (section, function) and implementation in (
                None,
                timing.implementation,
            ):
                return timing
        raise ValueError(f"this run has no timing of {function} ({implementation or 'any'}) under {section!r}")

    def cycles(self, timing: Timing) -> float:
        """Estimate the cycles for each byte, point or call."""
        return self.hertz / timing.rate

    def _table(self, section: str) -> Table:
        title, unit, _ = _SECTIONS[section]
        timings = [timing for timing in self.timings if timing.section == section]
        if unit == "call":
            name, scale = ("ms", 1e3) if section == "start" else ("µs", 1e6)
            rows = [(t.function, t.implementation, f"{t.seconds * scale:.2f}") for t in timings]
            return Table(title, ("function", "how", name), rows)
        header = ("function", "how", "MB/s" if unit == "byte" else "million/s", f"cycles/{unit}", "ratio")
        figures = [
            (t.function, t.implementation, f"{t.rate / 1e6:.0f}", f"{self.cycles(t):.2f}", t.ratio and f"{t.ratio:.2f}")
            for t in timings
        ]
        note = "" if timings[0].ratio else f"No ratio: the {timings[0].baseline} needs a C compiler."
        return Table(f"{title}, against {timings[0].baseline}", header, figures, note)

    def tables(self) -> Sequence[Table]:
        """Return a table for each section, then the machine."""
        facts = {"processor": self.processor, "back end": self.backend, "clock": f"about {self.hertz / 1e9:.2f} GHz"}
        sections = dict.fromkeys(timing.section for timing in self.timings)
        return [*map(self._table, sections), Table.facts("Machine", facts)]

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw a bar for everything that was measured against SHA3-256."""
        shown = [t for t in self.timings if t.baseline == _SHA3 and t.implementation != _SHA3]
        if not shown:
            raise ValueError("nothing to plot: run the section single, batch, layouts or rivals")
        with plots.axes(ax, (7.0, 1.3 + 0.2 * len(shown))) as ax:
            for section in dict.fromkeys(t.section for t in shown):
                ratios = {place: t.ratio or 0 for place, t in enumerate(shown) if t.section == section}
                bars = ax.barh(list(ratios), list(ratios.values()), label=_SECTIONS[section].title, zorder=2)
                ax.bar_label(bars, fmt="%.2f", padding=2, fontsize=8, bbox={"color": "white", "pad": 0})
            ax.axvline(1, color="grey", linewidth=0.8, zorder=1)
            ax.set_yticks(range(len(shown)), [f"{t.function}, {t.implementation}" for t in shown], fontsize=8)
            ax.margins(x=0.08)
            ax.set(ylim=(len(shown) - 0.4, -0.6), xlabel=f"speed as a multiple of {_SHA3}")
            ax.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2, fontsize=8)
            return ax


def _processor() -> str:
    with suppress(OSError):
        if found := re.search(r"^model name\s*:\s*(.+)", Path("/proc/cpuinfo").read_text(), re.MULTILINE):
            return found[1]
    return platform.processor() or platform.machine()


def run(sections: Iterable[str] = SECTIONS, seconds: float = 10.0, size: int = 1 << 20) -> Benchmark:
    """Time some of `SECTIONS` in turn for about `seconds` in all, on messages of `size` bytes, a multiple of 1024.

    >>> result = run(["single"], seconds=0.001, size=1024)
    >>> result.find("single", "SHA3-256").ratio
    1.0
    """
    backend.require_native("the benchmark")
    from luffa._native.hashing import add_in_series

    if backend.current() == "numpy":
        raise ValueError("the benchmark measures the C back ends, and the numpy one is selected")
    if (size := integer("size", size, 1024, _MAX_BYTES)) % 1024:
        raise ValueError(f"size must be a multiple of 1024, not {size}")
    wanted = dict.fromkeys([sections] if isinstance(sections, str) else sections)
    if unknown := [section for section in wanted if section not in _SECTIONS]:
        raise ValueError(f"unknown section {unknown[0]!r}: choose from {', '.join(SECTIONS)}")
    entries = [("single", _Entry("SHA3-256", _SHA3, size, _hash(hashlib.sha3_256, _message(size))))]
    entries += [(section, entry) for section in wanted for entry in _SECTIONS[section].entries(size)]
    calls: list[Callable[[], object]] = [
        *(entry.call for _, entry in entries),
        partial(add_in_series, _CLOCK_ADDITIONS),
    ]
    *times, clock = race(dict(enumerate(calls)), seconds).values()
    rates = {entry.implementation: entry.amount / time for (_, entry), time in zip(entries, times, strict=True)}
    timings = []
    for (section, (function, implementation, amount, _, baseline)), time in zip(entries, times, strict=True):
        ratio = amount / time / rates[baseline] if baseline in rates else None
        timings.append(Timing(section, function, implementation, amount, time, baseline, ratio))
    return Benchmark(
        processor=_processor(),
        backend=backend.current(),
        hertz=_CLOCK_ADDITIONS / clock,
        timings=tuple(timings),
        evidence=Evidence.MEASURED,
    )
