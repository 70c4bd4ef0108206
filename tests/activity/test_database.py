import csv
import io
import sqlite3
import time
from contextlib import closing

import pytest

from addi_desktop import i18n
from addi_desktop.activity.journal import Journal
from addi_desktop.activity.records import Record, Totals
from addi_desktop.activity.summary import cost, summarise, to_csv
from addi_desktop.config.types import Config, Model, Price, Provider

DAY = 86_400


@pytest.fixture
def journal(home):
    return Journal(home)


def record(model="m", outcome="ok", age=0, **fields):
    return Record(time.time() - age, "VS Code", model, outcome, **{"provider_id": "p", "provider": "Acme"} | fields)


def config(url="https://api.example.test/v1", *models):
    return Config(providers=[Provider(id="p", name="Acme", api_endpoint=url, models=list(models))])


def test_filter_and_search(journal):
    journal.database.add(
        [
            record("Fast"),
            record("slow", "error", code="auth"),
            record("lint", is_tool=True),
            record("50%", actions="rescued"),
        ]
    )

    def models(*query):
        return [found.model for found in journal.database.records(*query)]

    assert models() == ["50%", "lint", "slow", "Fast"]
    assert [models(kind) for kind in ("tools", "failures", "helped")] == [["lint"], ["slow"], ["50%"]]
    assert [models("all", text) for text in (" acme FAST", "auth", "%", "' OR 1 --")] == [
        ["Fast"],
        ["slow"],
        ["50%"],
        [],
    ]


def test_totals_by_provider_and_model(journal):
    done = [record(input=100, cached=50, output=10, seconds=1), record(age=DAY, input=100, output=10, seconds=3)]
    journal.database.add([*done, record(outcome="error", seconds=9), record("n", input=7, estimated=True)])
    journal.database.add([record("lint", is_tool=True)])
    priced = Model(id="m", price=Price(input=1000, output=10_000, cached=100))
    (provider,) = summarise(journal.database.days(), config("https://api.example.test", priced))
    first, second = provider.models
    assert (first.totals.requests, first.totals.latency, first.totals.hit_rate) == (3, 2, 0.25)
    assert (first.cost, second.cost, second.totals.unreported) == (pytest.approx(0.355), None, 1)
    assert (provider.totals.error_rate, provider.cost, provider.is_partial) == (0.25, first.cost, True)


def test_a_listed_price_applies_only_at_that_providers_address_and_to_the_average_request():
    one, model = Totals(1, 1, input=100_000, output=1000), "gemini-2.5-pro"
    google = config("https://generativelanguage.googleapis.com/v1beta")
    assert (
        cost(google, "p", model, Totals(50, 50, input=5_000_000, output=50_000))
        == 50 * cost(google, "p", model, one)
        > 0
    )
    assert cost(config("http://localhost:11434/v1"), "p", model, one) is None
    assert cost(google, "p", "no-such-model", one) is None


def test_csv_keeps_names_as_text_and_chinese_intact(journal):
    i18n.set_language("zh_CN")
    journal.database.add([record('=HYPERLINK("x")', provider_id="gone", provider="深度, 求索;@a")])
    content = to_csv(summarise(journal.database.days(), config()))
    header, row = csv.reader(io.StringIO(content.decode("utf-8-sig")))
    assert content.startswith(b"\xef\xbb\xbf") and header[0] == "提供商"
    assert (row[0], row[1], row[2], row[-1]) == ("深度, 求索;'@a", '\'=HYPERLINK("x")', "1", "")


def test_retention_and_clearing(journal, home):
    journal.database.add([record(age=days * DAY) for days in (400, 20, 0)])
    journal.flush()
    assert (len(journal.database.records()), len(journal.database.days())) == (2, 2)
    home.set_settings(stats_days=7)
    journal.flush()
    assert (len(journal.database.records()), journal.today.requests) == (1, 1)
    journal.clear()
    assert (journal.database.records(), journal.today, home.config.value.settings.stats_days) == ([], Totals(), 7)


def test_closing_writes_what_waits(journal):
    journal.add(record())
    journal.close()
    assert len(journal.database.records()) == 1


def test_a_newer_database_is_left_as_it_is(journal):
    journal.flush()
    with closing(sqlite3.connect(journal.database.path)) as db:
        db.execute("PRAGMA user_version = 99")
    journal.add(record())
    journal.close()
    assert journal.problem.code == "file_newer"
