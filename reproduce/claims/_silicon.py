"""Simulation and synthesis for the hardware claims, each done once however many claims ask."""

from functools import cache
from typing import TYPE_CHECKING

from luffa.lab.jobs import Runner

if TYPE_CHECKING:
    from luffa.evaluation.hardware import Design, Figures, Timing

NO_LIBRARY = "Synthesis needs a cell library: install Debian's qflow-tech-osu018, or name a file in LUFFA_LIBERTY."

_FIGURES: dict[object, "Figures"] = {}


@cache
def simulated(core: str, bits: int) -> "Timing":
    """Return a core's cycle counts. Without the extra this raises its ImportError."""
    from luffa.evaluation import hardware

    return hardware.timing(hardware.design(core, bits))


def synthesised(design: "Design") -> "Figures | None":
    """Return a design's figures in the installed cell library, or None if there is none."""
    from luffa.evaluation import hardware

    if (liberty := hardware.installed_liberty()) is None:
        return None
    if (key := (design.name, design.algorithm, design.variant, liberty)) not in _FIGURES:
        _FIGURES[key] = hardware.synthesise([design], liberty, ["asic"], Runner(threads=1)).cores[0]
    return _FIGURES[key]
