"""Every public function that takes a variant or a runner refuses anything else by name."""

import inspect

import numpy as np
import pytest
from public_names import import_modules, public_callables

from luffa import Variant
from luffa.analysis import trails
from luffa.analysis.higher_order import Cube, Target

BLOCK = [1, 0, 0, 0, 0, 0, 0, 0]
TWO_STEPS = Variant(steps=2)
# A good value for each argument that has no default.
ARGUMENTS = {
    **dict.fromkeys(["after", "backward", "before", "order", "pattern"], 1),
    **dict.fromkeys(["block", "difference", "start"], BLOCK),
    **dict.fromkeys(["sums", "values"], (BLOCK,)),
    **dict.fromkeys(["core", "name"], "keccak"),
    "attack": "tree",
    "bits": 256,
    "claim_id": "table-1",
    "cube": Cube.of_order(BLOCK, 2),
    "designs": [],
    "function": tuple,
    "layer": "sub_crumb",
    "max_weight": 5,
    "message": b"",
    "messages": np.zeros((1, 1), np.uint8),
    "path": "answers.txt",
    "states": np.zeros((1, 8), np.uint32),
    "target": Target("permutation", TWO_STEPS),
    "text": "0" * 64,
    "trail": trails.Trail([BLOCK], [BLOCK]),
    "variant": TWO_STEPS,
}
SPECIAL = {"free_start_preimage": {"target": bytes(32)}, "luffa_design": {"name": "serial"}}


def functions_taking(name):
    # The reference stays free of checks, to read like the specification.
    functions = filter(inspect.isfunction, public_callables(import_modules()))
    return [
        pytest.param(function, name, id=f"{function.__module__}.{function.__name__}-{name}")
        for function in sorted(functions, key=lambda function: (function.__module__, function.__name__))
        if name in inspect.signature(function).parameters
        and function.__module__ != "luffa.spec"
        and function.__name__ != f"as_{name}"
    ]


@pytest.mark.parametrize(("function", "name"), functions_taking("variant") + functions_taking("runner"))
def test_a_number_is_refused(function, name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "answers.txt").write_text(f"Len = 0\nMsg = 00\nMD = {'0' * 64}\n")
    required = [key for key, value in inspect.signature(function).parameters.items() if value.default is value.empty]
    arguments = {key: ARGUMENTS[key] for key in required} | SPECIAL.get(function.__name__, {})
    with pytest.raises(TypeError, match=f"{name} must be a {name.title()}"):
        function(**arguments | {name: 2})
