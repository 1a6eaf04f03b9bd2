"""Trail questions as DIMACS CNF, for other solvers."""

from collections.abc import Iterable, Sequence

from luffa._checks import integer
from luffa.analysis._trails.model import Trail
from luffa.analysis._trails.pairs import pair_formula, require_valid
from luffa.analysis._trails.question import Encoding, Question
from luffa.analysis.sat import TRUE, SatWord
from luffa.lab.results import FORMAT
from luffa.variant import LUFFA, Variant

_MAX_COUNTER = 2_000_000  # terms × bound, which is about the number of clauses


def _header(purpose: str, blocks: Iterable[tuple[str, Sequence[SatWord]]]) -> str:
    lines = [f"luffa-toolkit format {FORMAT}: {purpose}", "literals of each word, bit 0 first; variable 1 is true"]
    for name, block in blocks:
        lines += [f"{name} word {k}: {' '.join(map(str, word.bits))}" for k, word in enumerate(block)]
    return "".join(f"c {line}\n" for line in lines)


def search_dimacs(
    variant: Variant = LUFFA,
    *,
    max_weight: int,
    start: Iterable[int] | str | None = None,
    end: Iterable[int] | str | None = None,
    linear: bool = False,
    j: int = 0,
) -> str:
    """Write a formula whose models are the nonzero bit-level trails of at most this weight. Comments name its literals.

    >>> search_dimacs(Variant(steps=2, word_bits=4), max_weight=8).splitlines()[2]
    'c step 0 in word 0: 2 3 4 5'
    """
    max_weight = integer("max_weight", max_weight, 0)
    encoding = Encoding(Question.between(start, end, variant, linear, j))
    if any(cost % 1 for cost in encoding.costs.values()):
        raise ValueError("DIMACS export needs whole weights, and this sbox has probabilities that are not powers of 2")
    spare = max_weight - int(encoding.costs.pop(TRUE, 0))
    terms = tuple(literal for literal, cost in encoding.costs.items() for _ in range(int(cost)))
    if spare < len(terms) and len(terms) * spare > _MAX_COUNTER:
        raise ValueError(f"a weight of {max_weight} over {variant.steps} steps is over the limit of 2 million clauses")
    encoding.formula.add([-encoding.at_least(terms, spare + 1)])
    blocks = [
        (f"step {step} {side}", block)
        for step, *sides in zip(variant.step_numbers, encoding.inputs, encoding.outputs, strict=True)
        for side, block in zip(("in", "out"), sides, strict=True)
    ]
    purpose = f"{'linear' if linear else 'differential'} trails of weight at most {max_weight}; {variant}"
    return _header(purpose, blocks) + encoding.formula.to_dimacs()


def pair_dimacs(trail: Trail) -> str:
    """Write a formula whose models are the values, entering the first SubCrumb, that start a right pair of a trail.

    >>> pair_dimacs(Trail([[1] + [0] * 7], [[1] + [0] * 7], Variant(word_bits=2))).splitlines()[2]
    'c value word 0: 2 3'
    """
    if require_valid(trail).linear:
        raise ValueError("a linear trail has no right pairs")
    formula, start = pair_formula(trail)
    return _header(f"right pairs of a trail of Q{trail.j}; {trail.variant}", [("value", start)]) + formula.to_dimacs()
