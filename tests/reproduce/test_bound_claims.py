from dataclasses import replace

import pytest

from luffa import reproduce
from luffa.reproduce.claims import bounds


@pytest.mark.parametrize(
    ("claim_id", "status", "key", "value"),
    [
        ("table-4", "reproduced", "proved_minimal", [5, 6]),
        ("active-4", "improved", "second_method_bound", 32),
        ("bound-8", "improved", "weight", 144),
        ("rotations", "differs", "chosen_are_best", False),
        ("collision-conditions", "reproduced", "ruled_out", 3),
        ("collision-5", "reproduced", "log2_cost", 204),
    ],
)
def test_default_run(claim_id, status, key, value):
    verdict = reproduce.run([claim_id])[claim_id]
    assert (verdict.status, verdict.computed[key]) == (status, value)


@pytest.mark.slow
def test_the_full_bound_rules_out_every_collision_condition():
    verdict = reproduce.run(["collision-conditions"], full=True)["collision-conditions"]
    assert (verdict.status, verdict.computed["proved_weight"], verdict.computed["ruled_out"]) == ("improved", 172, 6)


def test_methods_that_disagree_fail(monkeypatch):
    monkeypatch.setattr(bounds, "ladder_bound", lambda *_, **__: 31)
    assert reproduce.run(["active-4"]).failed


def test_an_interrupted_search_stops_the_report():
    result = bounds.search(bounds.Variant(steps=2))
    with pytest.raises(KeyboardInterrupt):
        bounds._finished(replace(result, stopped="interrupt"))
