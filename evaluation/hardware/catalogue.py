"""Every core, by name."""

import pkgutil

from luffa.evaluation.hardware.interface import Design
from luffa.variant import LUFFA, Variant, as_variant

__all__ = ["CORES", "LUFFA_CORES", "design"]

LUFFA_CORES = ("iterative", "retimed", "compact", "serial", "pipelined", "two-stage")

# Each name has a function of (name, bits, variant). They load on first use, since they import this package.
_MAKERS = dict.fromkeys(LUFFA_CORES, "luffa.evaluation.hardware.cores:luffa_design")
_MAKERS |= dict.fromkeys(
    ("keccak", "keccak-pipelined", "bmw", "bmw-pipelined"), "luffa.evaluation.rivals.cores:rival_design"
)

CORES = tuple(_MAKERS)


def design(core: str, bits: int = 256, variant: Variant = LUFFA) -> Design:
    """Describe the core of this name.

    >>> design("pipelined", 512).lanes
    8
    """
    if core not in CORES:
        raise ValueError(f"no core is called {core!r}: choose from {', '.join(CORES)}")
    as_variant(variant)
    made: Design = pkgutil.resolve_name(_MAKERS[core])(core, bits, variant)
    return made
