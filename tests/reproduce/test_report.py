import json
import re

import pytest

from luffa import backend
from luffa.lab.extras import require
from luffa.reproduce import claim, claim_ids, run
from luffa.reproduce.claims import higher_order


@pytest.fixture
def small_table_7(monkeypatch):
    monkeypatch.setitem(higher_order.DEFAULT_ORDER, backend.current(), 14)


def test_every_claim_names_its_source():
    assert all(claim.published(claim_id)["source"] for claim_id in claim_ids())


def test_table_7_differs_at_order_one_only_and_marks_what_did_not_run(cli, tmp_path, small_table_7):
    done = cli("reproduce", "table-7", "--json", "--out", tmp_path)
    (result,) = done.json["claims"]
    assert (done.status, result["status"]) == (0, "differs")
    assert "exactly 3/4" in result["note"]
    assert result["computed"]["weakened"][13][3] == result["published"]["weakened"][13][3] == 1
    assert result["computed"]["v2"][14] == [None] * 5
    assert json.loads((tmp_path / "report.json").read_text()) == done.json
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "not run (0.16)" in page
    assert {link[:5] for link in re.findall(r'(?:src|href)="([^"]*)', page)} == {"data:", "#tabl"}


def test_a_wrong_experiment_fails(cli, monkeypatch, small_table_7):
    monkeypatch.setitem(higher_order.VARIANTS, "v2", higher_order.VARIANTS["weakened"])
    done = cli("reproduce", "table-7")
    assert done.status == 1
    assert "differ above order 1" in done.out


def test_order_one_must_fit_its_exact_share(monkeypatch, small_table_7):
    monkeypatch.setattr(higher_order, "_exact_one_step_share", lambda sbox: 11 / 16)
    assert run(["table-7"]).failed


def test_a_missing_extra_is_not_a_failure(monkeypatch):
    claim_ids()
    needy = claim.Claim("table-7", claim.Topic.DEGREE, "", lambda settings: require("absent_module", "sage"))
    monkeypatch.setitem(claim.CLAIMS, "table-7", needy)
    verdict = run(["table-7"])["table-7"]
    assert verdict.status == "not-run"
    assert 'pip install ".[sage]"' in verdict.note
