import random
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import closing

import pytest
from pytest import approx

from addi_desktop.activity import upgrade
from addi_desktop.activity.journal import Journal
from addi_desktop.activity.periods import last_days
from addi_desktop.activity.pricing import tariff_of
from addi_desktop.activity.records import Cost, Label, Record, Totals, pack
from addi_desktop.activity.summary import cost_text, in_all, shares_of
from addi_desktop.config.home import Home
from addi_desktop.config.types import Model, Price
from addi_desktop.i18n import Phrase
from addi_desktop.llm.events import Usage
from tests.support.client import ROOT, add_provider
from tests.support.prices import MAKER, install_prices
from tests.support.statistics import as_version_1

DAY = 86_400
YUAN = Price(input=2, output=8, cached=0.4, currency="CNY")


@pytest.fixture
def journal(home):
    install_prices(home)
    add_provider(home, MAKER, "tiered", "yuan", Model(id="yuan", price=YUAN), id="p")
    return Journal(home)


def record(model="tiered", prompt=300_000, age=0, **fields):
    usual = {"provider_id": "p", "provider": "Acme", "input": prompt, "output": 1000}
    return Record(time.time() - age, "VS Code", model, "ok")._replace(**usual | fields)


def stored_by_0_1_0(journal, records, *statements):
    journal.database.add(records)
    as_version_1(journal.database.path, *statements)


def totals(journal):
    return in_all(shares_of(journal.database, None))


def shares(journal):
    return [(share[:5], share.totals) for share in journal.database.shares(last_days(7))]


def contents(journal):
    with closing(sqlite3.connect(journal.database.path)) as db:
        return db.execute("PRAGMA user_version").fetchone()[0], list(db.iterdump())


def test_old_records_and_their_days_cost_what_new_ones_would(journal, home):
    chance, provider, records = random.Random(5), home.config.value.providers[0], []
    for _ in range(400):
        model, prompt = chance.choice(["tiered", "cacher", "yuan", "unlisted"]), chance.choice([0, 200_000, 200_001, 9])
        cache = (chance.randint(0, prompt // 2) for _ in range(2))
        usage = Usage(prompt, chance.choice([0, 700]), *cache, estimated=chance.random() < 0.2)
        tariff = tariff_of(home, provider, Model(id=model, price=YUAN if model == "yuan" else None))
        cost = tariff.cost(usage) if usage.input or usage.output else Cost()
        fields = {name: getattr(usage, name) for name in ("output", "cached", "cache_write", "estimated")}
        fields |= {"seconds": 2, "first_token": chance.choice([None, 0.5, 1.99])}
        fields |= {"client": chance.choice(["Codex", "verify"]), "outcome": chance.choice(["ok", "error", "cancelled"])}
        fields["notes"] = pack([Phrase("Waited {seconds} s.", seconds=chance.random())] * chance.randrange(2))
        records.append(record(model, prompt, chance.random() * 5 * DAY, **fields, **cost._asdict()))
    journal.database.add([*records, record("lint", 0, output=0, is_tool=True)])
    expected, days = journal.database.records(limit=999), shares(journal)
    as_version_1(journal.database.path)
    journal.flush()
    assert journal.database.records(limit=999) == [approx(found) for found in expected]
    assert shares(journal) == [(names, approx(totals)) for names, totals in days]
    labels = journal.database.labels()
    assert set(labels.values()) == set(map(Label.of, expected))
    assert all(Label.of(journal.database.records([number])[0]) == label for number, label in labels.items())


def test_they_are_priced_once_and_new_requests_add_to_them(journal, home):
    stored_by_0_1_0(journal, [record(), record(prompt=20_000), record(provider_id="deleted")])
    journal.flush()
    with home.config.edit() as config:
        config.providers[0].price_multiplier = 10
    later = Journal(home)
    later.add(record(cny=3, priced_by="typed"))
    later.close()
    assert (cost_text(later.today), later.today.unpriced, contents(later)[0]) == ("$1.27 + ¥3.00 + ?", 1, 2)


def test_totals_that_have_outlived_their_records_are_kept_and_priced(journal, home):
    gone = [record(prompt=p, age=age, client="gone") for p, age in ((20_000, 0), (1000, 2 * DAY), (3000, 2 * DAY))]
    gone += [record(model, 1_000_000, client="gone") for model in ("yuan", "unlisted", "unlisted")]
    journal.database.add([record(), *gone])
    before = totals(journal)
    as_version_1(journal.database.path, "DELETE FROM records WHERE client = 'gone'")
    journal.flush()
    # The two small requests could have been in different tiers.
    costs = {"usd": 1.27 + 0.032, "cny": 2.008, "priced": 5, "unpriced": 2, "estimated_costs": 2}
    assert totals(journal) == approx(before._replace(**costs))


def test_records_from_another_time_zone_count_once_and_on_their_own_day(journal):
    records = [record(age=DAY), record(prompt=20_000)]
    stored_by_0_1_0(journal, records, "UPDATE days SET day = date(day, '-1 day')")
    journal.flush()
    assert [totals.usd for _, totals in shares(journal)] == approx([1.218, 0.052])


def test_a_kill_leaves_version_1_whole_and_the_next_start_upgrades_it(journal, home):
    stored_by_0_1_0(journal, [record(), record(prompt=20_000)])
    before = contents(journal)
    script = """
import os
from addi_desktop import cli
from addi_desktop.activity import upgrade
convert = upgrade.convert
upgrade.convert = lambda db, home: (db.execute("PRAGMA cache_size = 0"), convert(db, home), os._exit(9))
cli.main(["usage"])
"""
    assert subprocess.run([sys.executable, "-c", script], cwd=ROOT, check=False).returncode == 9
    assert contents(journal) == before
    journal.flush()
    assert cost_text(journal.today) == "$1.27"


def test_readers_do_not_wait_and_records_are_taken_meanwhile(journal, home, monkeypatch):
    stored_by_0_1_0(journal, [record()])
    convert, seen = upgrade.convert, []

    def watched(db, home):
        convert(db, home)
        journal.add(record(usd=1, priced_by="reported"))
        seen.append((len(journal.database.records()), totals(journal)))

    monkeypatch.setattr(upgrade, "convert", watched)
    journal.flush()
    journal.close()
    assert seen == [(0, Totals())]
    assert journal.today.usd == approx(2.218)


def test_they_wait_for_a_config_that_cannot_be_read(journal, home):
    stored_by_0_1_0(journal, [record()])
    good = home.config.path.read_bytes()
    for path in (home.config.path, home.config.last_good):
        path.write_text("{")
    broken = Journal(Home(home.paths))
    broken.flush()
    assert (broken.problem.code, contents(journal)[0]) == ("file_damaged", 1)
    home.config.path.write_bytes(good)
    journal.flush()
    assert journal.today.usd == approx(1.218)


@pytest.mark.parametrize("is_awaited", [False, True])
def test_quitting_gives_up_the_conversion_unless_a_record_waits_for_it(journal, home, monkeypatch, caplog, is_awaited):
    stored_by_0_1_0(journal, [record()])
    monkeypatch.setattr("addi_desktop.activity.journal.CHECK_STEPS", 50)
    convert, begun, closed = upgrade.convert, threading.Event(), threading.Event()
    monkeypatch.setattr(upgrade, "convert", lambda *given: (begun.set(), closed.wait(20), convert(*given)))
    (converting := threading.Thread(target=journal.flush)).start()
    assert begun.wait(20)
    if is_awaited:
        journal.add(record())
        closed.set()
    journal.close()
    closed.set()
    converting.join()
    assert (contents(journal)[0], journal.problem, caplog.text) == (1 + is_awaited, None, "")
    (later := Journal(home)).flush()
    assert later.today.requests == 1 + is_awaited
