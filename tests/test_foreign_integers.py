"""Public functions take NumPy's and Sage's integers as they take Python's.

Every docstring example runs again with each integer that it passes to the package replaced by a foreign one, much as
Sage's preparser replaces what a user types, and must print the same.
"""

import ast
import doctest

import numpy as np
import pytest
from public_names import import_modules, public_callables

import luffa
from luffa.analysis import sage
from luffa.lab.results import Result

FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


class RouteCalls(ast.NodeTransformer):
    def visit_Call(self, node):
        self.generic_visit(node)
        node.func = ast.Call(ast.Name("_with_foreign_integers"), [node.func], [])
        return node


def converted(value, integer):
    if type(value) is int:
        return integer(value)
    if type(value) in (list, tuple):
        return type(value)(converted(item, integer) for item in value)
    return value


def wrapper(public, integer, calls):
    def wrap(function):
        owner = getattr(function, "__self__", function)
        if not any(known is owner or known is type(owner) for known in public):
            return function

        def call(*arguments, **options):
            calls.append(function)
            options = {name: converted(value, integer) for name, value in options.items()}
            result = function(*converted(arguments, integer), **options)
            if isinstance(result, Result) and not isinstance(function, type):
                result.to_json()  # a foreign integer that was stored as it came has no JSON form
            return result

        return call

    return wrap


@pytest.fixture(scope="module")
def modules():
    return import_modules()


def numpy_integer(value):
    return np.int64(value) if abs(value) < 2**63 else value


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["numpy", "sage"])
def test_every_example_prints_the_same(kind, modules, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    integer = numpy_integer if kind == "numpy" else sage._load("rings.integer", "Integer")
    calls, faults, runner = [], {}, doctest.DocTestRunner(optionflags=FLAGS | doctest.REPORT_ONLY_FIRST_FAILURE)
    wrap = wrapper(public_callables(modules), integer, calls)
    for module in modules:
        for test in doctest.DocTestFinder().find(module):
            test.globs["_with_foreign_integers"] = wrap
            for example in test.examples:
                example.source = ast.unparse(RouteCalls().visit(ast.parse(example.source))) + "\n"
            with np.printoptions(legacy="1.25"):  # a NumPy integer prints as a plain one
                report = []
                if runner.run(test, out=report.append).failed:
                    faults[test.name] = "".join(report)
    assert not faults, "".join(faults.values())
    assert {luffa.Variant, luffa.permute, sage.polynomials} <= set(calls)
