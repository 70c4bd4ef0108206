import asyncio
import logging
import time

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication

from addi_desktop.activity.records import Record
from addi_desktop.gui.activity import requests
from addi_desktop.gui.tray import Tray
from addi_desktop.system import logs
from addi_desktop.tools.types import Approval, Result, Tool, ToolContext
from tests.support.client import KEY, add_provider, request
from tests.support.upstream import error, says

CHAT = "/v1/chat/completions"


@pytest.fixture
def page(window, service, upstream):
    add_provider(service.home, upstream.url)
    page = window.open("activity")
    page.open_tab(requests.Requests)
    return page


@pytest.fixture
def store(service):
    """Adds records, each a second older than the one before."""

    def store(*records):
        service.journal.database.add([one._replace(time=time.time() - age) for age, one in enumerate(records)])
        service.journal.flush()

    return store


def record(model="m", outcome="ok", client="Codex", provider="Acme"):
    return Record(0, client, model, outcome, False, provider, provider)


def cells(table, index=0):
    item = table.topLevelItem(index)
    return [item.text(column) for column in range(table.columnCount())] if item else []


def names(table):
    return [table.topLevelItem(n).text(2) for n in range(table.topLevelItemCount())]


def test_the_list_is_live_and_a_failure_shows_cause_and_remedy(user, page, client, upstream):
    user.sees("Nothing yet")
    upstream.script(error(401, f"Bad key {KEY}"), says("ok"))
    client.post(CHAT, json=request())
    user.until(lambda: "Failed · key refused" in cells(page.current.table))
    page.current.table.setCurrentItem(page.current.table.topLevelItem(0))
    user.sees("Bad key sk-t***9f2e” — Check the API key")
    client.post(CHAT, json=request())
    user.until(lambda: "Succeeded" in cells(page.current.table))
    assert page.current.selected.outcome == "error"
    user.choose("Filter", "Failures")
    user.until(lambda: len(page.current.lines) == 1)
    user.type("Search", "nothing like it")
    user.sees("Nothing matches.")


def test_captured_bodies_show_side_by_side(user, page, client):
    user.click("Capture bodies")
    client.post(CHAT, json=request(max_completion_tokens=9))
    user.until(lambda: page.current.lines)
    page.current.table.setCurrentItem(page.current.table.topLevelItem(0))
    asked, sent, reply = (pane.toPlainText() for pane in page.current.details.panes)
    assert "max_completion_tokens" in asked and '"max_tokens"' in sent and "Hello" in reply
    user.click("Copy as curl")
    assert "$API_KEY" in QApplication.clipboard().text()


def test_one_model_at_two_providers_and_searching_from_anywhere(user, window, page, store):
    store(record(), record(provider="Other", outcome="error"))
    user.until(lambda: names(page.current.table) == ["m · Acme", "m · Other"])
    page.reveal("today")
    user.press(window.sidebar, "Ctrl+F")
    assert page.current.search.hasFocus()
    user.type("Search", "失败")
    user.until(lambda: names(page.current.table) == ["m · Other"])


def test_verify_is_one_line_that_opens(user, page, store):
    store(record("own"), *(record(f"m{n % 3}", "error", "verify") for n in range(30)))
    table = page.current.table
    user.until(lambda: cells(table, 1)[1:4] == ["Verify", "3 models", "30 requests"])
    user.qtbot.mouseClick(table.viewport(), Qt.MouseButton.LeftButton, pos=QPoint(9, table.sizeHintForRow(0) + 9))
    user.click("Show these requests")
    user.until(lambda: len(names(table)) == 30)


def test_the_wait_for_an_approval_is_no_part_of_a_tools_time(user, page, service, monkeypatch):
    clock, waits = time.perf_counter, []

    async def approve(_approval):
        waits.append(600)
        return await asyncio.sleep(0, True)

    async def run(_arguments, context):
        await context.require(Approval("tool", "Run?", "it", ()))
        return Result("done")

    monkeypatch.setattr(time, "perf_counter", lambda: clock() + sum(waits))
    service.submit(service.registry.call(Tool("lint", "", {}, run), {}, ToolContext(None, approver=approve))).result()
    assert user.until(lambda: cells(page.current.table))[5] == ""
    assert waits and 0 <= service.journal.database.records()[0].seconds < 600


def test_scrolling_goes_on_to_the_oldest_and_any_record_can_be_opened(user, window, page, service, store, monkeypatch):
    monkeypatch.setattr(requests, "PAGE", 40)
    monkeypatch.setattr(requests, "MOST", 80)
    store(*(record(f"m{n}") for n in range(150)))
    page.current.show_kind("all")
    table = page.current.table
    user.until(lambda: table.scrollToBottom() or "m149 · Acme" in names(table))
    assert len(names(table)) <= 80
    user.click("Back to the latest")
    user.until(lambda: names(table)[0] == "m0 · Acme")
    wanted = service.journal.database.records()[120]
    window.open("models")
    window.context.revealed.emit("activity", wanted)
    user.until(lambda: page.current.selected == wanted)
    user.sees("m120 · Acme")


def test_the_log_opens_from_the_tray_follows_the_file_and_filters(user, window, page, service):
    logs.start_logging(service.paths.log_file)
    tray, log = Tray(window.context, window), logging.getLogger("addi_desktop.test")
    log.info("first")
    next(action for action in tray.menu.actions() if action.text() == "Show log").trigger()
    user.until(lambda: "first" in page.current.view.toPlainText())
    log.error("second %s", KEY, exc_info=ValueError("below"))
    user.until(lambda: "second sk-t***9f2e" in page.current.view.toPlainText())
    user.choose("Log level", "Warning")
    user.until(lambda: "first" not in page.current.view.toPlainText())
    assert "ValueError: below" in page.current.view.toPlainText()
    user.click("Copy diagnostics")
    assert KEY not in user.until(lambda: "second" in (text := QApplication.clipboard().text()) and text)


def test_the_tray_has_todays_usage_and_notifies_once(user, window, page, client, upstream, monkeypatch):
    tray, messages = Tray(window.context, window), []
    monkeypatch.setattr(tray, "showMessage", lambda title, text, icon: messages.append(text))
    upstream.script(says("ok"), error(402, "<a href=x>Insufficient</a> balance"))
    for _ in range(3):
        client.post(CHAT, json=request())
    user.until(lambda: "Today: 3 requests" in tray.toolTip())
    assert len(messages) == 1 and "Top up" in messages[0] and "<" not in messages[0]
