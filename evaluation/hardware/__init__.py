"""Hash functions in hardware: generate, simulate and synthesise the published cores. Needs the extra `hardware`.

>>> simulate(design("retimed"), [b"abc"]).cycles
18
"""

from luffa.lab.extras import require

require("amaranth", "hardware")

from luffa.evaluation.hardware.catalogue import CORES, LUFFA_CORES, design  # noqa: E402
from luffa.evaluation.hardware.interface import Core, Design  # noqa: E402
from luffa.evaluation.hardware.liberty import installed_liberty  # noqa: E402
from luffa.evaluation.hardware.simulation import Simulation, Timing, simulate, timing  # noqa: E402
from luffa.evaluation.hardware.synthesis import Figures, Synthesis, synthesise  # noqa: E402
from luffa.evaluation.hardware.verilog import bench_verilog, core_verilog  # noqa: E402

__all__ = [
    "CORES",
    "LUFFA_CORES",
    "Core",
    "Design",
    "Figures",
    "Simulation",
    "Synthesis",
    "Timing",
    "bench_verilog",
    "core_verilog",
    "design",
    "installed_liberty",
    "simulate",
    "synthesise",
    "timing",
]
