import pytest

from luffa.reproduce import report
from luffa.reproduce.claim import Status, published
from luffa.reproduce.claims import sbox


@pytest.mark.parametrize("claim_id", ["table-1", "table-2", "sbox"])
def test_is_reproduced(claim_id):
    assert report.run([claim_id])[claim_id].status is Status.REPRODUCED


@pytest.mark.parametrize(("claim_id", "key"), [("table-1", "cells"), ("table-2", "cells"), ("sbox", "anf")])
def test_fails_on_another_published_value(claim_id, key, monkeypatch):
    stated = published(claim_id)
    stated[key][2] = stated[key][3]
    monkeypatch.setattr(sbox, "published", lambda _: stated)
    assert report.run([claim_id])[claim_id].status is Status.FAILED
