"""Health in the tree, above the form and in the tray, and the attempts in Activity."""

import pytest

from addi_desktop.config.secrets.access import Access, ApiKey
from addi_desktop.config.types import Model
from addi_desktop.gui.activity.requests import Requests
from addi_desktop.gui.tray import Tray
from addi_desktop.llm.routing import health
from tests.support.client import add_provider, request
from tests.support.upstream import error, says


@pytest.fixture
def provider(service, upstream):
    add_provider(service.home, upstream.url, "b", name="Spare", key="")
    return add_provider(service.home, upstream.url, Model(id="a", fallbacks=["b"]), "c", name="R&D", key="")


@pytest.fixture
def fail(client, upstream, provider):
    def fail(failure):
        upstream.answer = lambda seen: failure if seen.body["model"] == "a" else says("b")
        client.post("/v1/chat/completions", json=request(model="a"))

    return fail


def details(page):
    return {row.title: row.detail for row in page.tree.shown_rows()}


def test_the_tree_follows_health_and_try_now_ends_the_rest(user, window, service, provider, fail):
    page = window.open("models")
    page.spawn(page.pane.edit((provider.id, None)))
    fail(error(402, "<b>Empty</b>"))
    user.sees("no balance, resting until")
    assert "“<b>Empty</b>”\nTop up" in user.text() and (details(page)["R&D"], details(page)["Spare"]) == (
        "no balance",
        "",
    )
    user.click("Try now")
    user.until(lambda: not (details(page)["R&D"] or user.find("Try now") or service.health.troubles(provider)))
    fail(error(404, "model not found"))
    user.until(lambda: details(page)["R&D"] == "one model fails")
    assert [detail for detail in details(page).values() if "unknown" in detail] == ["unknown model"]
    page.spawn(page.pane.edit((provider.id, provider.models[1].sid)))
    user.until(lambda: not user.find("Try now"))
    with service.home.config.edit() as config:
        config.provider(provider.id).enabled = False
    user.until(lambda: details(page)["R&D"] == "switched off")


def test_the_end_of_a_rest_shows_without_any_news(user, window, provider, fail, monkeypatch):
    monkeypatch.setattr(health, "FIRST_REST_SECONDS", 1.5)
    page = window.open("models")
    page.spawn(page.pane.edit((provider.id, None)))
    fail(error(402, "Empty"))
    user.sees("no balance, the next request tries again")


def test_the_tray_lists_providers_and_tells_once(user, window, service, provider, fail, monkeypatch):
    tray, messages = Tray(window.context, window), []
    monkeypatch.setattr(tray, "showMessage", lambda title, text, icon: messages.append(text))
    for _ in range(3):
        fail(error(402, "Pay & go"))
    user.until(lambda: "Today: 3" in tray.toolTip() and "Providers: 1 failing" in tray.toolTip())
    spare, own, cause, wake = tray.providers.actions()
    assert (spare.text(), tray.state, len(messages)) == ("Spare: working, or not yet used", "problem", 2)
    assert own.text().startswith("R&&D: no balance, resting until") and cause.text().strip() == "“Pay && go”"
    assert "Top up" in messages[1] and "b answers in its place" in messages[1]
    wake.trigger()
    user.until(lambda: tray.state == "serving" and len(tray.providers.actions()) == 2)
    assert not service.health.troubles(provider)


def test_activity_shows_each_attempt(user, window, fail):
    fail(error(402, "Empty"))
    requests = window.open("activity").open_tab(Requests)
    requests.table.setCurrentItem(line := user.until(lambda: requests.table.topLevelItem(0)))
    table = user.until(lambda: user.find("Attempts"))
    assert line.text(2) == "a → b · Spare"
    assert [[table.topLevelItem(n).text(column) for column in (1, 2, 4, 6, 9)] for n in (0, 1)] == [
        ["R&D", "a", "Failed · no balance", "", ""],
        ["Spare", "b", "Succeeded", "11", "?"],
    ]


def test_each_keys_failure_shows_under_its_label(user, window, service, client, upstream, provider):
    keys = [ApiKey("one", "Work"), ApiKey("two", "<b>Own</b>"), ApiKey("three")]
    service.home.save_provider(provider, Access().with_keys(keys))
    upstream.script(error(402, "Empty " * 50), error(429, "Slow down"), says("a"))
    client.post("/v1/chat/completions", json=request(model="a"))
    page = window.open("models")
    page.spawn(page.pane.edit((provider.id, None)))
    user.sees("• a · key <b>Own</b>: rate limited")
    assert "• key Work: no balance" in user.text() and "Empty" not in user.text()
    assert (details(page)["R&D"], details(page)["a"]) == ("partly failing", details(page)["c"])
    requests = window.open("activity").open_tab(Requests)
    requests.table.setCurrentItem(user.until(lambda: requests.table.topLevelItem(0)))
    table = user.until(lambda: user.find("Attempts"))
    assert [(table.topLevelItem(n).text(3), table.topLevelItem(n).text(4)) for n in range(3)] == [
        ("Work", "Failed · no balance"),
        ("<b>Own</b>", "Failed · rate limited"),
        ("#3", "Succeeded"),
    ]
