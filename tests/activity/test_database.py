import csv
import io
import sqlite3
import time
from contextlib import closing

import pytest

from addi_desktop import i18n
from addi_desktop.activity.export import to_csv
from addi_desktop.activity.journal import Journal
from addi_desktop.activity.records import Record, Totals
from addi_desktop.activity.summary import cost_text, in_all, shares_of, summarise
from addi_desktop.config.home import Home
from addi_desktop.config.types import Config, Provider
from addi_desktop.llm.request import VERIFY
from tests.support.sync import Computer, exchange, saved_by_0_1_0

DAY = 86_400


@pytest.fixture
def journal(home):
    return Journal(home)


def record(model="m", outcome="ok", age=0, **fields):
    return Record(time.time() - age, "VS Code", model, outcome, **{"provider_id": "p", "provider": "Acme"} | fields)


def config():
    return Config(providers=[Provider(id="p", name="Acme", api_endpoint="https://api.example.test/v1")])


def shares(journal):
    return shares_of(journal.database, None)


def exported(journal, by="model"):
    return list(csv.reader(io.StringIO(to_csv(summarise(shares(journal), config(), by), by).decode("utf-8-sig"))))


def test_totals_by_model_provider_and_client(journal):
    done = [record(input=100, cached=50, output=10, seconds=1), record(age=DAY, input=100, output=10, seconds=3)]
    done = [done[0]._replace(usd=0.25, priced_by="reported"), done[1]._replace(cny=3, priced_by="typed")]
    unpriced = record("n", input=7, estimated=True, priced_by="unknown")._replace(client="")
    journal.database.add([*done, record(outcome="error", seconds=9), unpriced, record("lint", is_tool=True)])
    (first, second), (provider,) = (summarise(shares(journal), config(), by) for by in ("model", "provider"))
    assert (first.totals.requests, first.totals.latency, first.totals.hit_rate) == (3, 2, 0.25)
    assert [cost_text(line.totals) for line in (first, second, provider)] == ["$0.25 + ¥3.00", "?", "$0.25 + ¥3.00 + ?"]
    assert (provider.totals.error_rate, provider.totals.unpriced, second.totals.unreported) == (0.25, 1, 1)
    assert [row[15:19] for row in exported(journal)[1:]] == [["0.25", "3", "0", "0"], ["", "", "1", "0"]]
    assert [row[:2] for row in exported(journal, "client")] == [["Client", "Requests"], ["VS Code", "3"], ["Chat", "1"]]


def test_verify_costs_money_but_neither_fails_nor_sets_the_pace(journal):
    timed = record(seconds=3, first_token=1, output=100, usd=1)
    probes = [timed._replace(first_token=0.1), record(outcome="error")]
    journal.database.add([timed, *(probe._replace(client=VERIFY) for probe in probes)])
    totals = in_all(shares(journal))
    assert (totals.requests, totals.usd, totals.failed, totals.first_token, totals.speed) == (3, 2, 0, 1, 50)
    assert not any(label.is_failure for label in journal.database.labels().values())


def test_csv_keeps_names_as_text_and_chinese_intact(journal):
    i18n.set_language("zh_CN")
    journal.database.add([record('=HYPERLINK("x")', provider_id="gone", provider="深度, 求索;@a")])
    header, row = exported(journal)
    assert to_csv([]).startswith(b"\xef\xbb\xbf") and header[0] == "提供商"
    assert (row[0], row[1], row[2], row[15]) == ("深度, 求索;'@a", '\'=HYPERLINK("x")', "1", "")


def test_csv_marks_only_names_that_a_spreadsheet_would_change(journal):
    changed, kept = (
        ["007", "3-5", "1E5", "4.10", "True", " +1", "@cf/llama"],
        ["o3", "4o", "e5", "302.AI", "true-1", ""],
    )
    journal.database.add([record(name)._replace(client=name) for name in changed + kept])
    assert {row[1] for row in exported(journal)[1:]} == {f"'{name}" for name in changed} | set(kept)
    assert "'@cf/llama" in {row[0] for row in exported(journal, "client")}


def test_retention_and_clearing(journal, home):
    journal.database.add([record(age=age * DAY) for age in (400, 20, 0)])
    journal.flush()
    assert (len(journal.database.records()), in_all(shares(journal)).requests) == (2, 2)
    home.set_settings(stats_days=7)
    journal.flush()
    assert (len(journal.database.records()), journal.today.requests) == (1, 1)
    journal.clear()
    assert (journal.database.records(), journal.today, home.config.value.settings.stats_days) == ([], Totals(), 7)


@pytest.fixture
def use(journal, monkeypatch):
    """Makes a request with the clock that many days ahead, and returns how many are recorded and how many summed."""
    now = time.time()

    def use(ahead):
        monkeypatch.setattr(time, "time", lambda: now + ahead * DAY)
        journal.add(record())
        journal.flush()
        return len(journal.database.records()), in_all(shares(journal)).requests

    yield use
    journal.close()


@pytest.mark.parametrize("wrong", [[365], [365, 366, 367], [-9000], [3650, -365]])
def test_a_wrong_clock_erases_nothing_then_or_afterwards(journal, use, wrong):
    journal.database.add([record(age=age * DAY) for age in (80, 20, 1)])
    for ahead in (*wrong, 0):
        kept = use(ahead)
    assert kept == (4 + len(wrong),) * 2 and journal.today.requests == 1


def test_records_expire_as_addi_is_used_and_one_wrong_day_costs_none(use, home):
    home.set_settings(stats_days=3)
    assert [use(day)[0] for day in (0, 1, 2, 400, 3, 4, 5, 6, 7)] == [1, 2, 3, 4, 4, 4, 4, 5, 5]


def test_a_synced_setting_lengthens_the_time_and_only_the_user_here_shortens_it(tmp_path):
    here = Computer(tmp_path / "here")
    there, journal = Computer(tmp_path / "there", here), Journal(here.home)
    journal.database.add([record(age=age * DAY) for age in (400, 20, 0)])
    for count in (3650, 7):
        there.home.set_settings(stats_days=count)
        exchange(there, here)
        journal.flush()
    here.home.config.use_folder(None)
    here.home.config.use_folder(here.folder)
    journal.flush()
    assert (len(journal.database.records()), here.home.config.stats_days) == (3, 3650)
    here.home.set_settings(stats_days=30)
    journal.flush()
    assert len(journal.database.records()) == 2


def test_a_shorter_time_that_arrives_just_after_the_upgrade_erases_nothing(tmp_path):
    here = Computer(tmp_path)
    here.home.set_settings(stats_days=3650)
    here.home.set_state(stats_days=None)
    here.file.write_bytes(saved_by_0_1_0(here.data, lambda raw: raw["settings"].update(statsDays=7)))
    here.restart()
    assert (here.config.settings.stats_days, here.home.config.stats_days) == (7, 3650)


def test_nothing_expires_while_the_config_cannot_be_read(journal, home):
    journal.database.add([record(age=400 * DAY), record()])
    home.config.path.write_text("{")
    home.refresh()
    journal.flush()
    assert len(journal.database.records()) == 2


def test_records_that_could_not_be_written_are_written_later(journal):
    (obstacle := journal.database.path).mkdir(parents=True)
    journal.add(record())
    journal.flush()
    assert journal.problem.code == "stats_failed"
    obstacle.rmdir()
    journal.close()
    assert (len(journal.database.records()), journal.problem) == (1, None)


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


@pytest.mark.parametrize("by_hand", [False, True])
def test_the_time_outlives_the_config_and_its_spare_copy(home, journal, by_hand):
    if by_hand:
        home.config.path.write_text('{"settings": {"statsDays": 3650}}')
        home.refresh()
        journal.flush()
    else:
        home.set_settings(stats_days=3650)
    journal.database.add([record(age=age * DAY) for age in (400, 0)])
    home.config.path.unlink()
    home.config.last_good.unlink()
    for _ in range(2):
        Journal(home := Home(home.paths)).flush()
        assert len(journal.database.records()) == 2
        home.set_settings(theme="dark")
    home.config.path.write_text('{"settings": {"statsDays": 7}}')
    Journal(Home(home.paths)).flush()
    assert len(journal.database.records()) == 1
