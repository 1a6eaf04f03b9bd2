"""The refusal of attacks that are too large."""

import math
from typing import NamedTuple

from luffa._checks import flag
from luffa.lab.progress import duration, notify

_MAX_SECONDS = 3600
_MAX_BYTES = 4e9


class Estimate(NamedTuple):
    """Roughly what an attack needs."""

    log2_seconds: float
    log2_bytes: float

    @property
    def copies_in_memory(self) -> int:
        """How many such attacks may run at once; at least one."""
        return max(1, int(_MAX_BYTES * 2**-self.log2_bytes))


def admit(what: str, estimate: Estimate, insist: bool) -> None:
    """Refuse work of over an hour or 4 GB unless the user insists, and announce work of over a minute."""
    log2_seconds, log2_bytes = estimate
    cost = duration(2**log2_seconds) if log2_seconds < 35 else f"2^{log2_seconds:.0f} seconds"
    if log2_bytes > 28:
        cost += f" and {2**log2_bytes / 1e9:,.1f} GB" if log2_bytes < 50 else f" and 2^{log2_bytes:.0f} bytes"
    too_large = log2_seconds > math.log2(_MAX_SECONDS) or log2_bytes > math.log2(_MAX_BYTES)
    if not flag("insist", insist) and too_large:
        raise ValueError(f"{what} would need roughly {cost}; past an hour or 4 GB it runs only with --insist")
    if too_large or log2_seconds > math.log2(60):
        notify(f"{what}: expected to need roughly {cost}")
