"""What a claim is, and how one is declared."""

import tomllib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum, StrEnum
from importlib import resources
from typing import TYPE_CHECKING, Any

from luffa.lab.jobs import THREADS, Runner
from luffa.lab.results import Evidence, Result
from luffa.lab.tables import Table

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

__all__ = ["Claim", "Settings", "Status", "Topic", "Verdict", "agreement", "claim", "published"]


class Status(StrEnum):
    """How a claim fared. Only `FAILED` makes the exit status 1."""

    REPRODUCED = "reproduced"
    IMPROVED = "improved"  # a stronger result was computed
    DIFFERS = "differs"  # a known, explained disagreement
    QUOTED = "quoted"  # cannot be recomputed here
    NOT_RUN = "not-run"  # needs --full, an extra or the C build
    FAILED = "failed"


class Topic(Enum):
    """The report's sections, in order."""

    COMPONENTS = "S-box and linear layer"
    TRAILS = "Trails"
    DEGREE = "Algebraic degree"
    MODE = "The chaining mode"
    SOFTWARE = "Software"
    HARDWARE = "Hardware"


@dataclass(frozen=True)
class Settings:
    """What the user asked for. A check that uses `runner` gets a checkpoint file of its own."""

    full: bool = False
    seed: int = 0
    runner: Runner = THREADS


@dataclass(frozen=True)
class Verdict:
    """What a check found.

    Attributes:
        published, computed: the two values, in any form that has a JSON form.
        summary: both in under 70 characters, for the verdict table.
        note: why they differ, or what was left out and the command that runs it.
        details: results and tables for the HTML report.
        plots: functions that draw for the HTML report; they run only when it is written.
    """

    status: Status
    evidence: Evidence
    published: Any
    computed: Any
    summary: str
    note: str = ""
    details: Sequence[Result | Table] = ()
    plots: Sequence[Callable[[], "Axes | Figure"]] = ()


Check = Callable[[Settings], Verdict]


@dataclass(frozen=True)
class Claim:
    """A published statement and the check that recomputes it."""

    id: str
    topic: Topic
    title: str
    check: Check


CLAIMS: dict[str, Claim] = {}


def claim(claim_id: str, topic: Topic, title: str) -> Callable[[Check], Check]:
    """Declare the decorated function as the check of a claim, whose values are in published/<claim_id>.toml."""

    def register(check: Check) -> Check:
        CLAIMS[claim_id] = Claim(claim_id, topic, title, check)
        return check

    return register


def published(claim_id: str) -> dict[str, Any]:
    """Return a claim's published values, with their `source`. The layers that compute cannot import this."""
    return tomllib.loads(
        resources.files("luffa.reproduce").joinpath("published", f"{claim_id}.toml").read_text("utf-8")
    )


def agreement(agrees: bool, status: Status = Status.REPRODUCED) -> Status:
    """Return `status` if a check held, else `FAILED`."""
    return status if agrees else Status.FAILED
