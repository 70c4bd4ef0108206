import logging

import pytest
from PySide6.QtWidgets import QApplication, QFileDialog

from addi_desktop.gui.tray import Tray
from addi_desktop.system import logs
from tests.support.client import KEY, add_provider, request
from tests.support.upstream import error, says

CHAT = "/v1/chat/completions"


@pytest.fixture
def page(window, service, upstream):
    add_provider(service.home, upstream.url)
    return window.open("activity")


def cells(table, index=0):
    item = table.topLevelItem(index)
    return [item.text(column) for column in range(table.columnCount())] if item else []


def test_the_list_is_live_and_a_failure_shows_cause_and_remedy(user, page, client, upstream):
    user.sees("Nothing yet")
    upstream.script(error(401, f"Bad key {KEY}"), says("ok"))
    client.post(CHAT, json=request())
    user.until(lambda: "Failed 401" in cells(page.requests.table))
    page.requests.table.setCurrentItem(page.requests.table.topLevelItem(0))
    user.sees("Bad key sk-t***9f2e” — Check the API key")
    client.post(CHAT, json=request())
    user.until(lambda: "Succeeded" in cells(page.requests.table))
    assert page.requests.selected.outcome == "error"
    user.choose("Filter", "Failures")
    user.until(lambda: len(page.requests.records) == 1)
    user.type("Search", "nothing like it")
    user.sees("Nothing matches.")


def test_captured_bodies_show_side_by_side(user, page, client):
    user.click("Capture bodies")
    client.post(CHAT, json=request(max_completion_tokens=9))
    user.until(lambda: page.requests.records)
    page.requests.table.setCurrentItem(page.requests.table.topLevelItem(0))
    asked, sent, reply = (pane.toPlainText() for pane in page.requests.panes)
    assert "max_completion_tokens" in asked and '"max_tokens"' in sent and "Hello" in reply
    user.click("Copy as curl")
    assert "$API_KEY" in QApplication.clipboard().text()


def test_totals_use_the_users_price_and_can_be_exported_and_cleared(user, window, page, service, client, tmp_path):
    client.post(CHAT, json=request())
    page.tabs.setCurrentWidget(page.totals)
    user.until(lambda: cells(page.totals.table)[:7] == ["Acme", "? (1)", "1", "1", "0", "11", "7"])
    assert page.totals.chart.bars[-1][1].input == 11
    provider = service.home.config.value.providers[0]
    window.open("models").spawn(window.page.pane.edit((provider.id, provider.models[0].sid)))
    user.click("Advanced")
    user.type("Price", "１００００元 / 100000元")
    user.click("Save")
    user.sees("Saved")
    window.page.spawn(window.page.pane.edit((provider.id, None)))
    user.sees("Endpoint")
    user.click("Advanced")
    user.type("Price multiplier", "2倍")
    user.click("Save")
    user.until(lambda: service.home.config.value.providers[0].price_multiplier == 2)
    client.post(CHAT, json=request())
    window.open("activity")
    user.sees("Requests: 2, of which 1 had no price. Cost in all: ¥1.62 + ?")
    assert cells(page.totals.table)[1] == "¥1.62 + ? (1)"
    page.tabs.setCurrentWidget(page.requests)
    user.until(lambda: len(page.requests.records) == 2)
    page.requests.table.setCurrentItem(page.requests.table.topLevelItem(0))
    user.sees("· ¥1.62\nThe cost is by the price in the model's form.")
    page.tabs.setCurrentWidget(page.totals)
    user.click("Export CSV…")
    user.until(lambda: isinstance(user.front, QFileDialog))
    user.front.setDirectory(str(tmp_path))
    user.front.accept()
    assert "Acme,m,2,2,0" in user.until(lambda: next(tmp_path.glob("*.csv"), None)).read_text("utf-8")
    user.click("Clear…")
    user.click("Clear")
    user.until(lambda: not cells(page.totals.table))


def test_the_log_opens_from_the_tray_follows_the_file_and_filters(user, window, page, service):
    logs.start_logging(service.paths.log_file)
    tray, log = Tray(window.context, window), logging.getLogger("addi_desktop.test")
    log.info("first")
    next(action for action in tray.menu.actions() if action.text() == "Show log").trigger()
    user.until(lambda: "first" in page.log.view.toPlainText())
    log.error("second %s", KEY, exc_info=ValueError("below"))
    user.until(lambda: "second sk-t***9f2e" in page.log.view.toPlainText())
    user.choose("Log level", "Warning")
    user.until(lambda: "first" not in page.log.view.toPlainText())
    assert "ValueError: below" in page.log.view.toPlainText()
    user.click("Copy diagnostics")
    assert KEY not in user.until(lambda: "second" in (text := QApplication.clipboard().text()) and text)


def test_the_tray_has_todays_usage_and_notifies_once(user, window, page, client, upstream, monkeypatch):
    tray, messages = Tray(window.context, window), []
    monkeypatch.setattr(tray, "showMessage", lambda title, text, icon: messages.append(text))
    upstream.script(says("ok"), error(402, "<a href=x>Insufficient</a> balance"))
    for _ in range(3):
        client.post(CHAT, json=request())
    user.until(lambda: "Requests today: 3, tokens: 18" in tray.toolTip())
    assert len(messages) == 1 and "Top up" in messages[0] and "<" not in messages[0]
