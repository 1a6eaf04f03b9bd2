import pytest

from luffa.reproduce import report
from luffa.reproduce.claim import Status, published


@pytest.mark.parametrize(
    ("claim_id", "wrong"),
    [
        ("injection", {"branch_numbers": [4, 5, 7]}),
        ("saturation", {"zero_with_blank_round": True}),
        ("semi-free-start", {"exponents": ["1", "3/4", "4/5"]}),
        ("table-8", {"exponents": {**published("table-8")["exponents"], "long-message": [["3/4", "1"]]}}),
    ],
)
@pytest.mark.slow
def test_a_claim_holds_and_would_fail_against_another_value(claim_id, wrong, monkeypatch):
    assert report.run([claim_id], seed=1)[claim_id].status is Status.REPRODUCED
    monkeypatch.setattr("luffa.reproduce.claims.mode.published", lambda name: published(name) | wrong)
    assert report.run([claim_id], seed=1).failed
