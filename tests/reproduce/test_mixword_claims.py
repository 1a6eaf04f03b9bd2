import pytest

from luffa.reproduce.claim import Settings, published
from luffa.reproduce.claims import mixword


def test_verdicts(cli):
    claims = {
        c["id"]: c
        for c in cli("reproduce", "mixword", "mixword-kernel", "table-3", "iterative", "--json").json["claims"]
    }
    statuses = {"mixword": "reproduced", "mixword-kernel": "differs", "table-3": "reproduced", "iterative": "differs"}
    assert {name: claim["status"] for name, claim in claims.items()} == statuses
    assert claims["mixword-kernel"]["computed"] == 16
    assert claims["iterative"]["computed"] == {"without_shuffle": [1, 2, 4], "with_shuffle": [2, 4]}


@pytest.mark.parametrize(
    ("check", "change"),
    [
        (mixword.mixword, {"branch_number": 6}),
        (mixword.table_3, {"rows": published("table-3")["rows"][::-1]}),
        (mixword.iterative, {"differences": [2, 3]}),
    ],
)
def test_a_false_statement_fails(check, change, monkeypatch):
    monkeypatch.setattr(mixword, "published", lambda claim_id: published(claim_id) | change)
    assert check(Settings()).status == "failed"
