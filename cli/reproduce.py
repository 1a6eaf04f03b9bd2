"""`luffa reproduce`."""

import textwrap
from pathlib import Path
from typing import Annotated

import typer

from luffa.cli._options import Json, Seed, runner_options, show
from luffa.lab.jobs import Runner
from luffa.lab.progress import notify
from luffa.reproduce import Status, run

app = typer.Typer()


@app.command()
@runner_options()
def reproduce(
    runner: Runner,
    ids: Annotated[list[str] | None, typer.Argument(metavar="[ID]...", help="Claims to run; all by default.")] = None,
    full: Annotated[bool, typer.Option("--full", help="Run every experiment at its published size.")] = False,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Write report.html and report.json here.")] = None,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Recompute the published claims and show each verdict. Naming claims also prints their tables."""
    if out is not None:
        out.mkdir(parents=True, exist_ok=True)  # fail before the work, not after it
    report = run(ids or (), full, seed, runner)
    show(report, as_json)
    for item in () if as_json else report.claims:
        if item.verdict.note and (ids or item.verdict.status in (Status.DIFFERS, Status.FAILED)):
            print("", textwrap.fill(f"{item.claim.id}: {item.verdict.note}", 100, subsequent_indent="  "), sep="\n")
        for detail in item.verdict.details if ids else ():
            print("", detail, sep="\n")
    if out is not None:
        notify(f"Wrote {report.write(out)}")
    raise typer.Exit(int(report.failed))
