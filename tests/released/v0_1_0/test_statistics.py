import sqlite3
from contextlib import closing

import pytest

from tests.released.v0_1_0 import window
from tests.support.client import eventually


def test_every_record_has_its_values(user, request):
    with closing(sqlite3.connect(user / "addi/addi-state/stats/stats.db")) as db:
        db.row_factory = sqlite3.Row
        then = [dict(row) for row in db.execute("SELECT * FROM records ORDER BY id")]
    now = window.records(request.getfixturevalue("service"))
    columns = then[0].keys() - {"id", "notes"}
    assert len(then) == 39
    assert [{c: record[c] for c in columns} for record in now] == [{c: record[c] for c in columns} for record in then]


def test_repairs_and_errors_are_still_explained_in_the_user_s_language(service):
    notes = {(record["model"], record["status"]): record["notes"] for record in window.records(service)}
    repairs = notes["shendu-old", 0]
    assert len(repairs) == 5 and not any(note.isascii() for note in repairs)
    assert "max_completion_tokens" in repairs[0] and "temperature" in repairs[2]
    (failure,) = notes["spare-chat", 401]
    assert "备用" in failure and "密钥" in failure


def test_the_totals_are_kept_and_new_requests_add_to_them(service, send):
    then = {
        ("深度云", "shendu-lite"): (9, 1, 67, 41, 0, None),
        ("深度云", "shendu-pro"): (12, 0, 12_121, 577, 8000, pytest.approx((4121 * 2 + 8000 * 0.5 + 577 * 8) / 1e6)),
        ("深度云", "shendu-old"): (1, 0, 11, 7, 0, None),
        ("Acme", "acme-large"): (1, 0, 11, 7, 0, None),
        ("中转站", "relay-writer"): (3, 1, 22, 14, 0, None),
        ("书房的显卡", "local-32b"): (1, 0, 11, 7, 0, None),
        ("星辰", "star-flash"): (1, 0, 11, 7, 0, None),
        ("备用", "spare-chat"): (2, 2, 3, 3, 0, None),
        ("", "no-such-model"): (1, 1, 0, 0, 0, None),
    }
    assert window.totals(service) == then
    send("relay-writer")
    eventually(lambda: window.totals(service) != then)
    assert window.totals(service) == then | {("中转站", "relay-writer"): (4, 1, 33, 21, 0, None)}
