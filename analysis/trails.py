"""Differential and linear trails of Luffa's permutations: build, read, check, search, measure and draw them."""

from luffa.analysis._trails.checker import Fault, first_fault, is_code_word, weight
from luffa.analysis._trails.mixword import (
    branch_number,
    code_word,
    generator_matrix,
    mixword_polynomials,
    propagate,
    right_kernel,
)
from luffa.analysis._trails.model import Trail, TruncatedTrail, activity

__all__ = [
    "Fault",
    "Trail",
    "TruncatedTrail",
    "activity",
    "branch_number",
    "code_word",
    "first_fault",
    "generator_matrix",
    "is_code_word",
    "mixword_polynomials",
    "propagate",
    "right_kernel",
    "weight",
]
