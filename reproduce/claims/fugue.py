"""Çalık's speed-up of Fugue over table-based C."""

import random
from functools import partial
from statistics import geometric_mean

from luffa import backend
from luffa.evaluation import rivals
from luffa.evaluation.timing import race
from luffa.lab.results import Evidence
from luffa.lab.tables import Table
from luffa.reproduce.claim import Settings, Status, Topic, Verdict, claim, published

FORMS = {"shuffle": "byte shuffles", "aesni": "AES-NI"}
MESSAGE_BYTES = 1 << 17


@claim("fugue", Topic.SOFTWARE, "Constant-time Fugue against table-based C")
def fugue(settings: Settings) -> Verdict:
    """Race the vector forms against our own table-based C. Only a wrong digest fails."""
    backend.require_native("timing Fugue")
    slides = published("fugue")
    stated = {name: slides["table"][name] / cycles for name, cycles in slides["shuffle"].items()}
    forms = [form for form in FORMS if form in rivals.implementations("fugue256")]
    if not forms:
        return Verdict(Status.NOT_RUN, Evidence.QUOTED, stated, None, "needs an x86-64 processor with SSSE3")

    message = random.Random(settings.seed).randbytes(MESSAGE_BYTES)
    ratios: dict[str, dict[str, float]] = {form: {} for form in forms}
    rows = []
    for name in stated:
        runs = {form: partial(rivals.digest, name, message, None, form) for form in ("portable", *forms)}
        if len({run() for run in runs.values()}) > 1:
            return Verdict(
                Status.FAILED, Evidence.MEASURED, stated, None, f"the forms of {name} give different digests"
            )
        seconds = race(runs, seconds=2.0 if settings.full else 0.2)
        for form in forms:
            ratios[form][name] = seconds["portable"] / seconds[form]
        speed = MESSAGE_BYTES / seconds["portable"] / 1e6
        rows.append((rivals.ALGORITHMS[name].title, speed, *(ratios[form][name] for form in forms), stated[name]))

    target, means = geometric_mean(stated.values()), {form: geometric_mean(ratios[form].values()) for form in forms}
    header = ("hash", "table-based C, MB/s", *(FORMS[form] for form in forms), "published, byte shuffles")
    return Verdict(
        Status.REPRODUCED if means["shuffle"] >= target else Status.DIFFERS,
        Evidence.MEASURED,
        stated,
        ratios,
        ", ".join(f"{FORMS[form]} {mean:.2f}×" for form, mean in means.items()) + f"; published {target:.2f}×",
        "The status follows the byte shuffles, by the geometric mean over the three sizes. The slides measured them in "
        "assembly against someone else's C on a Core 2, and left AES-NI as future work; the processor and the "
        "table-based C both differ here.",
        [Table("Speed as a multiple of table-based C", header, rows)],
    )
