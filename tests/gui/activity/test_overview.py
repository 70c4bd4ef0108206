import csv
import json
import time

import pytest
from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import QHelpEvent
from PySide6.QtWidgets import QApplication, QFileDialog, QToolTip

from addi_desktop.activity.periods import last_days
from addi_desktop.activity.records import Record
from addi_desktop.config.money import amount_text
from addi_desktop.config.types import Price
from addi_desktop.gui.tray import Tray
from tests.support.client import add_provider, request
from tests.support.statistics import made_up


@pytest.fixture
def show(user, window, service):
    """Stores the records, and returns the overview once it has them."""

    def show(*records):
        service.journal.database.add(records)
        service.journal.flush()
        overview = window.open("activity").current
        overview.refresh()
        user.until(lambda: not overview.is_loading)
        return overview

    return show


def record(model="m", provider="Acme", days_ago=0, hour=0, outcome="ok", **fields):
    moment = last_days(days_ago + 1)[0].begin + hour * 3600
    return Record(moment, "Codex", model, outcome, False, provider, provider, priced_by="typed", **fields)


def lines(table):
    items = map(table.topLevelItem, range(table.topLevelItemCount()))
    return [[item.text(column).strip() for column in range(table.columnCount())] for item in items]


def test_without_a_click_it_says_what_today_cost_on_what_and_what_failed(show, user, window):
    failed = [record("kimi", outcome="error", code="billing", hour=hour) for hour in (1, 2)]
    overview = show(
        record("cheap", usd=0.25, input=1000, cached=250),
        record("dear", cny=30, hour=2),
        *failed,
        *(record(days_ago=days, usd=days) for days in (6, 7, 29, 30)),
    )
    assert [overview.cards[days].accessibleDescription() for days in (1, 7, 30)] == [
        "$0.25 + ¥30.00, 4 requests, 2 failed",
        "$6.25 + ¥30.00, 5 requests, 2 failed",
        "$42.25 + ¥30.00, 7 requests, 2 failed",
    ]
    assert [(*line[:4], line[7]) for line in lines(overview.table)] == [
        ("In all", "$0.25 + ¥30.00", "4", "2", "25%"),
        ("dear · Acme", "¥30.00", "1", "", ""),
        ("cheap · Acme", "$0.25", "1", "", "25%"),
        ("kimi · Acme", "$0.00", "2", "2", ""),
    ]
    assert [(lane.top, lane.values[:3]) for lane in overview.chart.lanes] == [
        ("$0.3", [0.25, 0, 0]),
        ("¥30", [0, 0, 30]),
    ]
    assert [line[:2] for line in lines(overview.failures)] == [["2× no balance", "kimi · Acme"]]
    user.qtbot.mouseClick(overview.failures.viewport(), Qt.MouseButton.LeftButton, pos=QPoint(20, 8))
    assert user.until(lambda: window.page.current.selected).time == failed[1].time


def test_the_period_and_the_measure_change_the_chart(show, user):
    overview = show(record(input=5, output=1), record(days_ago=2, input=7, outcome="error"), record(days_ago=40))
    assert user.find("The chart shows").currentText() == "Requests"  # Nothing cost anything.
    user.click("Last 7 days")
    user.until(lambda: len(overview.chart.bars) == 7)
    assert overview.chart.lanes[0][2:] == ([0, 0, 0, 0, 1, 0, 1], [0, 0, 0, 0, 1, 0, 0])
    user.choose("The chart shows", "Tokens")
    assert [lane.values[4:] for lane in overview.chart.lanes] == [[7, 0, 5], [0, 0, 1]]
    user.click("All")
    user.until(lambda: len(overview.chart.bars) == 41 and lines(overview.table)[0][2] == "3")
    assert "1 failed · Tokens: 7 in, 0 out" in overview.chart.accessibleDescription()


def test_each_provider_of_a_model_has_its_own_speed_and_a_column_sorts(show, user):
    overview = show(
        record("v4", "Maker", usd=2, seconds=3, first_token=1, output=200),
        record("maker/V4", "Relay", usd=1, seconds=7, first_token=3, output=100),
        record("v4-mini", "Maker", usd=2.5, seconds=1, first_token=0.5, output=200),
    )
    table = overview.table
    assert [(line[0], line[1], *line[8:10]) for line in lines(table)[1:]] == [
        ("v4", "$3.00", "2.0 s", "50"),
        ("Maker", "$2.00", "1.0 s", "100"),
        ("Relay · maker/V4", "$1.00", "3.0 s", "25"),
        ("v4-mini · Maker", "$2.50", "500 ms", "400"),
    ]
    for column, first in ((9, "v4-mini · Maker"), (0, "v4")):
        table.sortByColumn(column, Qt.SortOrder.DescendingOrder if column else Qt.SortOrder.AscendingOrder)
        user.until(lambda first=first: not overview.is_loading and lines(table)[1][0] == first)


@pytest.mark.parametrize(("tab", "by"), [(1, "provider"), (2, "client")])
def test_the_page_the_csv_file_and_the_command_agree(show, user, addi, tmp_path, tab, by):
    overview = show(*made_up(time.time() - n * 1500 for n in range(600)))
    user.click("Last 7 days")
    user.find("Totals by").setCurrentIndex(tab)
    user.click("Export CSV…")
    user.until(lambda: isinstance(user.front, QFileDialog))
    user.front.setDirectory(str(tmp_path))
    user.front.accept()
    text = user.until(lambda: not overview.is_loading and next(tmp_path.glob("*.csv"), None)).read_text("utf-8-sig")
    usage = json.loads(addi("usage", "--json", "--days", 7).out)
    printed, shown = usage[f"{by}s"], lines(overview.table)
    assert len(printed) >= 5 and usage["passedOnRequests"] and usage["cost"].keys() == {"USD", "CNY"}
    for figures, line in zip([usage, *printed], shown, strict=True):
        cost = " + ".join(amount_text(amount, code) for code, amount in figures["cost"].items())
        counts = [figures[name] for name in ("requests", "failedRequests", "passedOnRequests", "inputTokens")]
        assert (line[0], line[1].rstrip(" +?")) == (figures.get(by, "In all"), cost)
        assert [int(cell.replace(",", "") or 0) for cell in line[2:6]] == counts
    for figures, row in zip(printed, csv.DictReader(text.splitlines()), strict=True):
        assert {code: float(cell) for code in ("USD", "CNY") if (cell := row[f"Estimated cost ({code})"])} == figures[
            "cost"
        ]
        assert (row[by.title()], int(row["Input tokens"])) == (figures[by], figures["inputTokens"])


def test_a_typed_price_counts_from_then_on_and_clearing_empties_the_page(user, window, service, client, upstream):
    provider, overview = add_provider(service.home, upstream.url), window.open("activity").current
    user.sees("No requests in this period.")
    assert overview.failures.header().length() <= overview.failures.viewport().width()
    client.post("/v1/chat/completions", json=request())
    user.sees("? marks requests without a price")
    priced = provider.models[0].model_copy(update={"price": Price(input=2e4, output=2e5, currency="CNY")})
    service.home.save_models(provider.id, [priced])
    client.post("/v1/chat/completions", json=request())
    user.until(lambda: lines(overview.table)[1][:3] == ["m · Acme", "¥1.62 + ?", "2"])
    user.find("More").menu().actions()[0].trigger()
    user.click("Clear")
    user.until(lambda: not lines(overview.table) and window.status.today.text() == "Today: no requests")


def test_the_status_bar_and_the_tray_show_today_and_start_anew_at_midnight(show, user, window, monkeypatch):
    tray, overview = Tray(window.context, window), show(record(cny=3.1), record(days_ago=1, cny=9))
    window.open("models")
    user.click("Today: 1 request, ¥3.10")
    assert overview.isVisible() and "Today: 1 request, ¥3.10" in tray.toolTip()
    now = last_days(1)[0].end - 0.01
    monkeypatch.setattr(time, "time", lambda: now)
    window.status.refresh()
    assert window.status.midnight.interval() < 100
    now += 1
    user.until(lambda: "Today: no requests" in tray.toolTip() and not lines(overview.table))
    assert (window.status.today.text(), overview.cards[7].cost) == ("Today: no requests", "¥12.10")


@pytest.mark.parametrize("language", ["en", "zh_CN"])
def test_it_fits_a_small_screen_whatever_the_names(show, user, window, service, language):
    service.home.set_settings(language=language)
    window.resize(960, 540)
    overview = show(
        *made_up([time.time()] * 50), record("m" * 500, "P" * 500, outcome="error", code="c" * 300, usd=1e5)
    )
    assert window.size().toTuple() == (960, 540)
    assert overview.table.viewport().height() >= 4 * overview.table.sizeHintForRow(0)
    for table in (overview.table, overview.failures):
        assert table.header().length() <= table.viewport().width()
    at = QPoint(9, overview.table.sizeHintForRow(0) + 9)
    QApplication.sendEvent(overview.table.viewport(), QHelpEvent(QEvent.Type.ToolTip, at, at))
    assert "m" * 500 in QToolTip.text() and overview.table.headerItem().text(10) in QToolTip.text()
    QToolTip.hideText()
