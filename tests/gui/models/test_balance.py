import pytest

from addi_desktop.llm.balance.sources import SOURCES
from tests.gui.models.test_page import open_form
from tests.llm.balance.test_balances import deepseek, relay
from tests.support.client import add_provider, request
from tests.support.upstream import as_json, error

pytestmark = pytest.mark.usefixtures("real_balances")


@pytest.fixture
def routes(service, upstream):
    add_provider(service.home, upstream.url)
    routes = {}
    upstream.answer = lambda seen: as_json(routes[seen.path]) if seen.path in routes else error(402, "Empty")
    return routes


def asked(upstream):
    return [seen.path for seen in upstream.requests if seen.method == "GET"]


def test_it_is_asked_for_when_the_user_looks_and_shown_in_the_form_and_the_tree(routes, user, window, upstream):
    routes |= relay("USD")
    page = window.open("models")
    open_form(user, page, "m")
    assert not upstream.requests
    open_form(user, page, "Acme")
    user.sees("$2.00")
    user.until(lambda: next(page.tree.shown_rows()).detail == "$2.00")
    routes |= relay("CNY", usd_exchange_rate=7)
    user.click("Refresh the balance")
    user.sees("¥14.00")
    assert len(asked(upstream)) == 4 and not page.is_dirty


def test_balance_errors_ask_once(routes, user, service, client, upstream, monkeypatch):
    monkeypatch.setitem(SOURCES, "127.0.0.1", SOURCES["api.deepseek.com"])
    routes |= deepseek(CNY=0)
    for _ in range(3):
        client.post("/v1/chat/completions", json=request())
        user.until(lambda: service.balances.readings)
    assert asked(upstream) == ["/user/balance"]


def test_an_unknown_relay_is_asked_only_when_the_user_looks(routes, user, window, service, client, upstream):
    client.post("/v1/chat/completions", json=request())
    page = window.open("models")
    open_form(user, page, "m")
    assert not asked(upstream)
    open_form(user, page, "Acme")
    user.until(lambda: service.balances.readings)
    page.refresh()
    assert asked(upstream) == ["/api/status"] and "Balance" not in user.text()
