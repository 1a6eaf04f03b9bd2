"""Differential and linear trails of Luffa's permutations: build, read, check, search, measure and draw them."""

from collections.abc import Iterable
from typing import Literal

from luffa.analysis import trail_search
from luffa.analysis._trails.bit import BitSearch, TrailTotal, lift, search_bits, total_probability
from luffa.analysis._trails.checker import Fault, first_fault, is_code_word, weight
from luffa.analysis._trails.dimacs import pair_dimacs, search_dimacs
from luffa.analysis._trails.follow import Following, follow
from luffa.analysis._trails.graphs import Cycle, iterative_cycles, trail_graph, transition_graph
from luffa.analysis._trails.measure import Measurement, measure
from luffa.analysis._trails.mixword import (
    branch_number,
    code_word,
    generator_matrix,
    mixword_polynomials,
    propagate,
    right_kernel,
)
from luffa.analysis._trails.model import Trail, TruncatedTrail, activity
from luffa.analysis._trails.pairs import TrailCheck, check
from luffa.analysis._trails.pictures import plot_trail, plot_transitions, to_latex, to_tikz
from luffa.analysis._trails.question import Question
from luffa.analysis._trails.reader import parse_trail, read_trail
from luffa.analysis.trail_search import TrailList, TrailSearch, ladder_bound, leon, list_trails, minima
from luffa.lab.jobs import THREADS, Runner
from luffa.variant import LUFFA, Variant

__all__ = [
    "BitSearch",
    "Cycle",
    "Fault",
    "Following",
    "Measurement",
    "Trail",
    "TrailCheck",
    "TrailList",
    "TrailSearch",
    "TrailTotal",
    "TruncatedTrail",
    "activity",
    "branch_number",
    "check",
    "code_word",
    "first_fault",
    "follow",
    "generator_matrix",
    "is_code_word",
    "iterative_cycles",
    "ladder_bound",
    "leon",
    "lift",
    "list_trails",
    "measure",
    "minima",
    "mixword_polynomials",
    "pair_dimacs",
    "parse_trail",
    "plot_trail",
    "plot_transitions",
    "propagate",
    "read_trail",
    "right_kernel",
    "search",
    "search_dimacs",
    "to_latex",
    "to_tikz",
    "total_probability",
    "trail_graph",
    "transition_graph",
    "weight",
]


def search(
    variant: Variant = LUFFA,
    model: Literal["code", "truncated", "bit"] = "code",
    *,
    linear: bool = False,
    start: Iterable[int] | str | None = None,
    end: Iterable[int] | str | None = None,
    j: int = 0,
    prove: int | None = None,
    memory_limit: float = 4.0,
    runner: Runner = THREADS,
) -> TrailSearch | BitSearch:
    """Find the lightest nonzero trail over the variant's steps, and prove that none is lighter.

    The result holds the proved `lower_bound` and the `best` trail found apart; a time limit or Ctrl-C keeps both.

    Args:
        model: "code" gives all active S-boxes of a step the same difference and "truncated" any nonzero ones; both
            count active S-boxes. "bit" takes real characteristics, and weighs them by −log2 of their probability.
        linear: search masks rather than differences.
        start, end: for "bit", the difference or mask at the input and at the output of Q_j, as words or in hex.
        prove: stop once the lower bound reaches this.
        memory_limit: gigabytes that the lists of a code or truncated search may take.

    >>> search(Variant(steps=3), "bit", start=[0, 0, 0, 0, 0, 1, 0, 0]).best
    52
    """
    if model == "bit":
        return search_bits(Question.between(start, end, variant, linear, j), prove, memory_limit, runner)
    if model not in ("code", "truncated"):
        raise ValueError(f"the model must be code, truncated or bit, not {model!r}")
    if start is not None or end is not None or j != 0:
        raise ValueError(f"a fixed input, a fixed output and j belong to the bit model, not the {model} model")
    return trail_search.search(variant, model, linear=linear, prove=prove, memory_limit=memory_limit, runner=runner)
