"""Health as `addi status` tells it, and as processes share it."""

import json

import pytest

from addi_desktop.config.secrets.vault import Access
from addi_desktop.config.types import Provider
from addi_desktop.llm.errors import KINDS, Fault, ProviderError, cause_text
from addi_desktop.llm.routing import health
from addi_desktop.llm.routing.health import Health
from tests.support.client import add_provider, eventually, request
from tests.support.upstream import error, says

CHAT = "/v1/chat/completions"


def fail(health, provider, cause, key=0, keys=1, key_name=""):
    health.failed(provider, provider.models[0], key, keys, ProviderError(provider, Fault(cause)), key_name)
    health.close()


def statuses(addi):
    return {provider["name"]: provider for provider in json.loads(addi("status", "--json").out)["providers"]}


def test_status_tells_each_state(service, client, upstream, addi):
    for name, models in (("Fine", "f"), ("Empty", "ab"), ("Partly", "xy")):
        add_provider(service.home, upstream.url, *models, name=name)
    add_provider(service.home, upstream.url, "o", name="Off", enabled=False)
    add_provider(service.home, "", "n", name="Nowhere", key="")
    with service.home.config.edit() as config:
        config.providers.append(Provider(name="Keyless", api_endpoint=upstream.url, has_api_key=True))
    upstream.script(error(402, "Pay \x1b[2J<b>up</b>"), error(404, "model not found"))
    for model in "ax":
        client.post(CHAT, json=request(model=model))
    service.health.close()
    found = statuses(addi)
    assert [p["state"] for p in found.values()] == ["ok", "resting", "partial", "off", "needs_address", "needs_key"]
    (empty,), (partly,) = found["Empty"]["troubles"], found["Partly"]["troubles"]
    assert (empty["cause"], empty["model"], empty["restingUntil"] - empty["since"]) == ("billing", None, 60)
    assert (partly["cause"], partly["model"]) == ("unknown_model", "x")
    text = addi("status").out
    assert "\nFine: working, or not yet used\nEmpty: no balance, resting until " in text
    assert "<b>up</b>”\nPartly: one model fails\n  x: unknown model, resting until " in text and "\x1b" not in text
    assert text.endswith("\nOff: switched off\nNowhere: needs address\nKeyless: needs key\n")


def test_a_provider_rests_only_once_every_key_does(service, addi):
    provider = add_provider(service.home, "http://127.0.0.1:1")
    fail(service.health, provider, "auth", 0, 2, "Work")
    assert "Acme: one key fails\n  key Work: key refused, resting until " in addi("status").out
    fail(service.health, provider, "billing", 1, 2, "#2")
    assert [statuses(addi)["Acme"]["state"], [t["key"] for t in statuses(addi)["Acme"]["troubles"]]] == [
        "resting",
        ["Work", "#2"],
    ]


def test_a_rest_that_is_over_is_not_called_working(service, addi, monkeypatch):
    monkeypatch.setattr(health, "FIRST_REST_SECONDS", 0)
    fail(service.health, provider := add_provider(service.home, "http://127.0.0.1:1"), "billing", 0, 2, "#1")
    fail(service.health, provider, "overloaded", 1, 2, "#2")
    assert "Acme: overloaded, the next request tries again" in addi("status").out
    assert statuses(addi)["Acme"]["state"] == "failed"


def test_status_goes_by_the_variables_of_the_running_addi(monkeypatch, addi, request):
    monkeypatch.setenv("SET_THERE", "a-key-in-a-variable")
    service = request.getfixturevalue("service")
    monkeypatch.delenv("SET_THERE")
    monkeypatch.setenv("SET_HERE", "another")
    for name in ("SET_THERE", "SET_HERE"):
        service.home.save_provider(Provider(name=name, api_endpoint="http://127.0.0.1:1"), Access("", name))
    assert [provider["state"] for provider in statuses(addi).values()] == ["ok", "needs_key"]
    assert "a-key-in" not in (service.paths.state / "instance.json").read_text()
    service.stop()
    assert [provider["state"] for provider in statuses(addi).values()] == ["needs_key", "ok"]


def test_a_spare_keys_rate_limit_is_that_keys_and_passes_while_an_empty_balance_stays(service, addi, monkeypatch):
    monkeypatch.setattr(health, "FIRST_REST_SECONDS", 0)
    provider = add_provider(service.home, "http://127.0.0.1:1")
    fail(service.health, provider, "rate_limit", 1, 3, "#2")
    assert "Acme: one key fails" in addi("status").out
    fail(service.health, provider, "billing", 2, 3, "#3")
    service.health.succeeded(provider, provider.models[0], 0)
    assert [rest.cause for rest in service.health.troubles(provider)] == ["billing"]


def test_processes_keep_and_hear_of_each_others_findings(service):
    one, two, three = (add_provider(service.home, "http://127.0.0.1:1", name, name=name) for name in "abc")
    service.health.alert_listeners.append((told := []).append)
    command = Health(service.home)
    fail(service.health, one, "overloaded")
    fail(command, two, "billing")
    fail(service.health, three, "auth")
    stored = Health(service.home)
    assert [r.cause for p in (one, two, three) for r in stored.troubles(p)] == ["overloaded", "billing", "auth"]
    eventually(lambda: len(told) == 2 and service.health.troubles(two))
    service.health.wake(two)
    service.health.close()
    fail(command, one, "cut")
    eventually(lambda: service.health.troubles(one)[0].cause == "cut")
    assert (service.health.troubles(two), sorted(text[0] for text in told)) == ([], ["b", "c"])


def test_a_commands_success_ends_the_apps_rest(service, client, upstream, addi, tmp_path):
    provider = add_provider(service.home, upstream.url)
    upstream.script(error(402, "Empty"), says("ok"))
    client.post(CHAT, json=request())
    service.health.close()
    assert service.health.troubles(provider) and addi("ask", "m", "Hi", "--workspace", tmp_path).code == 0
    eventually(lambda: not service.health.troubles(provider))


@pytest.mark.parametrize("damage", ["garbage", "folder"])
def test_a_broken_file_loses_no_rest(service, damage):
    provider, path = add_provider(service.home, "http://127.0.0.1:1"), service.paths.state / "health.json"
    path.write_text("{") if damage == "garbage" else path.mkdir()
    fail(service.health, provider, "auth")
    service.health.refresh()
    assert service.health.is_resting(provider, provider.models[0])


def test_removing_the_data_removes_the_file(service):
    fail(service.health, add_provider(service.home, "http://127.0.0.1:1"), "auth")
    assert (service.paths.state / "health.json").exists()
    service.remove_data()
    service.stop()
    assert not service.paths.state.exists()


def test_every_kind_of_failure_has_translated_words(service):
    service.home.set_settings(language="zh_CN")
    assert [kind for kind in KINDS if cause_text(kind).isascii()] == []
