"""Running claims, and the verdicts as a result."""

import importlib
import pkgutil
import re
import time
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from luffa import backend
from luffa._checks import integer
from luffa.lab.files import StrPath, write_atomically
from luffa.lab.jobs import THREADS, Runner, as_runner
from luffa.lab.progress import duration, progress
from luffa.lab.results import Evidence, Result, plain
from luffa.lab.tables import Table
from luffa.reproduce import _page, claims
from luffa.reproduce.claim import CLAIMS, Claim, Settings, Status, Topic, Verdict, published

__all__ = ["ClaimResult", "Report", "check", "claim_ids", "run"]


@dataclass(frozen=True)
class ClaimResult:
    """One claim, its verdict, and the seconds that the check took."""

    claim: Claim
    verdict: Verdict
    seconds: float

    def to_dict(self) -> dict[str, Any]:
        """The JSON form."""
        keys = ("status", "evidence", "published", "computed", "summary", "note")
        return {
            "id": self.claim.id,
            "title": self.claim.title,
            "source": published(self.claim.id)["source"],
            **{key: plain(getattr(self.verdict, key)) for key in keys},
            "seconds": round(self.seconds, 3),
        }

    def _ipython_display_(self) -> None:
        from IPython.display import display

        verdict = self.verdict
        facts = {"status": verdict.status, "result": verdict.summary, "evidence": verdict.evidence}
        display(Table.facts(f"{self.claim.id}: {self.claim.title}", facts, verdict.note), *verdict.details)
        for draw in verdict.plots:
            draw()  # Jupyter shows the figure when the cell ends


@dataclass(frozen=True, kw_only=True)
class Report(Result):
    """The verdicts of one run. `report["table-1"]` is that claim's verdict."""

    claims: tuple[ClaimResult, ...]
    full: bool
    backend: str

    def __getitem__(self, claim_id: str) -> Verdict:
        return {result.claim.id: result.verdict for result in self.claims}[claim_id]

    @property
    def failed(self) -> bool:
        """Whether any claim failed."""
        return any(result.verdict.status is Status.FAILED for result in self.claims)

    def tables(self) -> list[Table]:
        """The verdict table."""
        rows = [(item.claim.id, item.verdict.status, item.verdict.summary) for item in self.claims]
        counts = Counter(item.verdict.status for item in self.claims)
        tally = ", ".join(f"{counts[status]} {status}" for status in Status if counts[status])
        return [Table("", ("claim", "status", "result"), rows, tally)]

    def provenance(self) -> str:
        """The size, seed, back end and time of the run."""
        seconds = duration(sum(item.seconds for item in self.claims))
        return f"{'full' if self.full else 'default'} run; seed {self.seed}; {self.backend} back end; {seconds}"

    def write(self, folder: StrPath) -> Path:
        """Write report.json and a self-contained report.html into a folder, and return the page's path."""
        Path(folder).mkdir(parents=True, exist_ok=True)
        self.save(Path(folder, "report.json"))
        verdicts = [(item.claim, item.verdict) for item in self.claims]
        caption = f"{self.tables()[0].note}. luffa-toolkit {self.package_version}; {self.provenance()}."
        write_atomically(page := Path(folder, "report.html"), _page.render(verdicts, caption))
        return page


def claim_ids() -> list[str]:
    """Return the id of every claim in the report's order: by topic, the papers' tables first.

    >>> claim_ids()[:2]
    ['table-1', 'table-2']
    """
    for module in pkgutil.iter_modules(claims.__path__):
        importlib.import_module(f"{claims.__name__}.{module.name}")

    def position(claim_id: str) -> tuple[int, int, str]:
        table = re.fullmatch(r"table-(\d+)", claim_id)
        return list(Topic).index(CLAIMS[claim_id].topic), int(table[1]) if table else 1000, claim_id

    return sorted(CLAIMS, key=position)


def _check(claim: Claim, settings: Settings) -> ClaimResult:
    if (checkpoint := settings.runner.checkpoint) is not None:
        settings = replace(settings, runner=replace(settings.runner, checkpoint=f"{Path(checkpoint)}.{claim.id}"))
    started = time.monotonic()
    try:
        verdict = claim.check(settings)
    except ImportError as missing:  # an extra, or the C build
        summary = str(missing).split(":")[0]
        verdict = Verdict(Status.NOT_RUN, Evidence.QUOTED, published(claim.id), None, summary, str(missing))
    return ClaimResult(claim, verdict, time.monotonic() - started)


def run(ids: Iterable[str] = (), full: bool = False, seed: int = 0, runner: Runner = THREADS) -> Report:
    """Recompute the named claims, or all of them. `full` runs every experiment at its published size.

    >>> run(["table-1"])["table-1"].status
    <Status.REPRODUCED: 'reproduced'>
    """
    known = claim_ids()
    chosen = list(dict.fromkeys([ids] if isinstance(ids, str) else ids)) or known
    if unknown := [claim_id for claim_id in chosen if claim_id not in known]:
        raise ValueError(f"no claim is called {unknown[0]!r}: choose from {', '.join(known)}")
    settings, in_use = Settings(full, integer("seed", seed, 0), as_runner(runner)), backend.current()
    results = []
    with progress("Reproducing") as advance:
        for claim_id in chosen:
            results.append(_check(CLAIMS[claim_id], settings))
            advance(1)
    return Report(evidence=Evidence.MEASURED, seed=settings.seed, claims=tuple(results), full=full, backend=in_use)


def check(claim_id: str, full: bool = False, seed: int = 0, runner: Runner = THREADS) -> ClaimResult:
    """Recompute one claim. A notebook shows the result with its tables and plots.

    >>> print(check("table-2").verdict.status)
    reproduced
    """
    return run([claim_id], full, seed, runner).claims[0]
