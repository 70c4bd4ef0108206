"""The replies are in the forms that the providers document. A host's row is lent to a server on loopback."""

from types import SimpleNamespace

import pytest

from addi_desktop.config.secrets.access import Access, ApiKey
from addi_desktop.llm.balance.sources import SOURCES
from tests.support.client import KEY, add_provider
from tests.support.upstream import Answer, Upstream, as_json, error

pytestmark = pytest.mark.usefixtures("real_balances")
STATUS, USAGE = "/api/status", "/api/usage/token/"
MOONSHOT = {"/v1/users/me/balance": {"code": 0, "data": {"available_balance": 49.58894}, "status": True}}
SILICONFLOW = {"/v1/user/info": {"code": 20000, "message": "OK", "data": {"balance": "0.88", "totalBalance": "88.88"}}}
CREDITS = {"/api/v1/credits": {"data": {"total_credits": 100.5, "total_usage": 25.75}}}


def deepseek(**totals):
    return {"/user/balance": {"balance_infos": [{"currency": c, "total_balance": t} for c, t in totals.items()]}}


def limit(left):
    return {"/api/v1/key": {"data": {"limit_remaining": left}}}


def relay(shown, unlimited=False, **status):
    return {
        STATUS: {"success": True, "data": {"quota_per_unit": 500_000, "quota_display_type": shown, **status}},
        USAGE: {"code": True, "message": "ok", "data": {"total_available": 1_000_000, "unlimited_quota": unlimited}},
    }


@pytest.fixture
def account(service, upstream, monkeypatch):
    provider = add_provider(service.home, upstream.url)

    def serve(routes, host=None):
        upstream.answer = lambda seen: as_json(routes[seen.path]) if seen.path in routes else error(404, "Not found")
        if host:
            monkeypatch.setitem(SOURCES, "127.0.0.1", SOURCES[host])

    def look(again=False):
        saved = service.home.config.value.provider(provider.id)
        service.submit(service.balances.look(saved, again)).result()
        return service.balances.of(saved)

    return SimpleNamespace(provider=provider, serve=serve, look=look)


@pytest.mark.parametrize(
    ("host", "routes", "text"),
    [
        ("api.deepseek.com", deepseek(CNY="110.00"), "¥110.00"),
        ("api.deepseek.com", deepseek(USD="0.00", CNY="-0.31"), "−¥0.31"),
        ("api.deepseek.com", deepseek(USD="2", CNY="3"), "$2.00 + ¥3.00"),
        ("api.deepseek.com", deepseek(CNY="0.00"), "¥0.00"),
        *(("api.deepseek.com", deepseek(CNY=odd), "") for odd in ("nan", "<b>", True, None, [1])),
        ("api.deepseek.com", deepseek(EUR="5"), ""),
        ("api.moonshot.cn", MOONSHOT, "¥49.59"),
        ("api.moonshot.ai", MOONSHOT, "$49.59"),
        ("api.siliconflow.cn", SILICONFLOW, "¥88.88"),
        ("openrouter.ai", CREDITS | limit(None), "$74.75"),
        ("openrouter.ai", CREDITS | limit(500), "$74.75"),
        ("openrouter.ai", CREDITS | limit(5), "$5.00"),
        ("openrouter.ai", limit(5), "$5.00"),
        ("openrouter.ai", limit(None), ""),
        (None, relay("USD", usd_exchange_rate=7), "$2.00"),
        (None, relay("CNY", usd_exchange_rate=7), "¥14.00"),
        (None, relay("USD", unlimited=True), ""),
    ],
)
def test_each_row(account, host, routes, text):
    account.serve(routes, host)
    reading = account.look()
    assert reading.text == text and (text or reading.keys[0].note)


@pytest.mark.parametrize(
    "routes", [{}, {STATUS: []}, relay("TOKENS"), relay("CUSTOM"), relay("CNY"), relay("USD", quota_per_unit=0)]
)
def test_a_relay_that_names_no_unit_shows_nothing_and_gets_no_key(account, upstream, routes):
    account.serve(routes)
    assert account.look() is None
    assert [(seen.path, "authorization" in seen.headers) for seen in upstream.requests] == [(STATUS, False)]


def test_a_relay_without_the_route_shows_nothing(account):
    account.serve({STATUS: relay("USD")[STATUS]})
    assert account.look() is None


def test_each_key_has_its_own_and_a_refusal_is_masked(account, service, upstream):
    service.home.save_provider(account.provider, Access(KEY, more_keys=(ApiKey("empty"), ApiKey("full"))))
    account.serve({}, "api.deepseek.com")
    answers = {name: as_json(deepseek(CNY=left)["/user/balance"]) for name, left in (("empty", 0), ("full", 5))}
    upstream.answer = lambda seen: answers.get(seen.headers["authorization"][7:]) or error(401, f"Bad {KEY}")
    reading = account.look()
    assert ([balance.text for balance in reading.keys], reading.text) == (["", "¥0.00", "¥5.00"], "¥5.00")
    assert "Bad sk-t***" in str(reading.keys[0].note) and not service.health.troubles(account.provider)


def test_it_is_kept_for_a_while_but_not_for_another_key(account, service, upstream):
    account.serve(deepseek(CNY=1), "api.deepseek.com")
    assert account.look() is account.look() is not account.look(again=True)
    service.home.set_key(account.provider.id, "other")
    assert (service.balances.of(account.provider), len(upstream.requests)) == (None, 2)


def test_no_redirect_takes_the_key_elsewhere(account, upstream):
    account.serve({}, "api.deepseek.com")
    with Upstream() as other:
        upstream.script(Answer([], 307, {"location": other.url}))
        assert (account.look().text, other.requests) == ("", [])


def test_it_goes_through_the_providers_proxy(account, service, upstream):
    moved = account.provider.model_copy(update={"api_endpoint": "http://relay.test/v1"})
    service.home.save_provider(moved, Access(KEY, proxy=upstream.origin))
    account.serve({f"http://relay.test{path}": reply for path, reply in relay("USD").items()})
    assert account.look().text == "$2.00"
