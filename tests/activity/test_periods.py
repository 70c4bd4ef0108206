"""Today is what the clock on the wall says, also after a journey or a change to summer time."""

import time
from datetime import datetime

import pytest

from addi_desktop.activity.journal import Journal
from addi_desktop.activity.periods import last_days
from addi_desktop.activity.records import Record
from addi_desktop.system import time_zone
from tests.support.client import eventually
from tests.support.systems import windows_lacks

summer_time = windows_lacks("rules for summer time in the variable TZ")
NEW_YORK, SANTIAGO = "EST5EDT,M3.2.0,M11.1.0", "CLT4CLST,M9.1.6/24,M4.1.6/24"


def at(text):
    return datetime.fromisoformat(f"{text}Z").timestamp()


@pytest.fixture
def travel(monkeypatch):
    def travel(zone, now):
        monkeypatch.setenv("TZ", zone)
        monkeypatch.setattr(time, "time", lambda: at(now))

    yield travel
    monkeypatch.undo()
    time_zone.refresh()


@pytest.mark.parametrize(
    ("zone", "now", "begin", "hours"),
    [
        ("NPT-5:45", "2026-06-01T18:15", "2026-06-01T18:15", 24),
        ("NPT-5:45", "2026-06-01T18:14:59", "2026-05-31T18:15", 24),
        pytest.param(NEW_YORK, "2026-03-08T20:00", "2026-03-08T05:00", 23, marks=summer_time),
        pytest.param(NEW_YORK, "2026-11-01T20:00", "2026-11-01T04:00", 25, marks=summer_time),
        pytest.param(SANTIAGO, "2026-09-06T20:00", "2026-09-06T04:00", 23, marks=summer_time),
    ],
)
def test_a_day_begins_at_its_midnight(travel, zone, now, begin, hours):
    travel(zone, now)
    yesterday, today = last_days(2)
    assert (yesterday.end, today.begin, len(today.hours())) == (at(begin), at(begin), hours)


def test_todays_figures_and_its_hours_follow_the_zone_and_the_date(travel, home):
    travel("UTC0", "2026-06-01T20:00")
    journal = Journal(home)
    times = ("2026-05-31T23:59:59", "2026-06-01T00:00", "2026-06-01T18:14:59", "2026-06-01T18:15", "2026-06-01T19:50")
    journal.database.add([Record(at(moment), "Codex", "m", "ok") for moment in times])
    journal.flush()
    assert journal.today.requests == 4
    travel("NPT-5:45", "2026-06-01T20:00")
    eventually(lambda: journal.today.requests == 2)
    assert [hour.totals.requests for hour in journal.database.sums(last_days(1)[0].hours())[:3]] == [1, 1, 0]
    travel("NPT-5:45", "2026-06-02T18:15")
    assert journal.today.requests == 0
    journal.close()


def test_a_request_that_ends_after_midnight_joins_the_day_on_which_it_began(travel, home):
    travel("UTC0", "2026-06-02T00:01")
    database = Journal(home).database
    for count in (1, 2):
        database.add([Record(at("2026-06-01T23:59"), "Codex", "m", "ok", seconds=100)])
        assert [day.totals.requests for day in database.sums(last_days(2))] == [count, 0]
