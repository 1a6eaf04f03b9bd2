"""Time the DDT, LAT and BCT of one random permutation here and in Sage, by turns, and check that they agree."""

import argparse
import random
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from luffa.analysis import bct, ddt, lat
from luffa.analysis.sage import to_sage
from luffa.lab.tables import Table

TABLES: dict[str, tuple[Callable[[list[int]], Any], str]] = {
    "DDT": (ddt.table, "difference_distribution_table"),
    "LAT": (lat.table, "linear_approximation_table"),
    "BCT": (bct.table, "boomerang_connectivity_table"),
}


def timed(compute: Callable[[], Any]) -> tuple[float, Any]:
    """Return the CPU milliseconds of a call, and its result."""
    started = time.process_time()
    result = compute()
    return 1000 * (time.process_time() - started), result


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--bits", type=int, choices=range(4, 13), default=10)
parser.add_argument("--rounds", type=int, choices=range(1, 21), default=3, metavar="N")
options = parser.parse_args()
box = random.Random(0).sample(range(2**options.bits), 2**options.bits)

rows = []
for name, (table, method) in TABLES.items():
    our_times, sage_times = [], []
    for _ in range(options.rounds):
        our_time, ours = timed(partial(table, box))
        sage_time, theirs = timed(getattr(to_sage(box), method))  # a new object, as Sage keeps its tables
        our_times.append(our_time)
        sage_times.append(sage_time)
    if not np.array_equal(ours.values.ravel(), list(map(int, theirs.list()))):
        raise SystemExit(f"the two {name}s differ")
    rows.append((name, round(min(sage_times)), round(min(our_times), 1), round(min(sage_times) / min(our_times))))
title = f"A {options.bits}-bit permutation, best of {options.rounds}"
print(Table(title, ("table", "Sage (ms)", "luffa (ms)", "times faster"), rows))
