import itertools

from hypothesis import given
from hypothesis import strategies as st
from strategies import blocks, variants

from luffa import spec
from luffa.analysis.sat import Formula, Solver, relation_clauses


@given(st.frozensets(st.integers(0, 31)))
def test_clauses_have_exactly_the_allowed_models(allowed):
    clauses = relation_clauses(allowed, 5)
    models = {x for x in range(32) if all(any((x >> abs(v) - 1 & 1) == (v > 0) for v in clause) for clause in clauses)}
    assert models == allowed


@given(variants(max_steps=2, word_bits=(4,)), blocks(4), st.booleans())
def test_the_solver_inverts_the_reference(variant, block, as_table):
    formula = Formula()
    unknown = [formula.constant(block[0], 4), *(formula.word(4) for _ in range(7))]
    image = spec.permute(unknown, 1, variant, formula.lookup if as_table else spec.substitute)
    for word, value in zip(image, spec.permute(block, 1, variant), strict=True):
        word.require(value)
    with Solver(formula) as solver:
        assert solver.solve()
        assert tuple(map(solver.value, unknown)) == block
        wrong = unknown[1].bits[0] * (-1 if block[1] & 1 else 1)
        assert solver.solve([wrong]) is False


def test_a_time_out_is_not_an_answer():
    formula = Formula()
    pigeons = [[formula.variable() for _ in range(14)] for _ in range(15)]
    for holes in pigeons:
        formula.add(holes)
    for first, second in itertools.combinations(pigeons, 2):
        for a, b in zip(first, second, strict=True):
            formula.add([-a, -b])
    with Solver(formula) as solver:
        assert solver.solve(time_limit=0.01) is None
