"""A keyring whose unlock dialog nobody answers."""

import asyncio
from concurrent.futures import ThreadPoolExecutor, wait

import httpx
import pytest

from addi_desktop.config.home import Home
from addi_desktop.config.secrets import waiting
from addi_desktop.config.secrets.access import Access
from addi_desktop.config.types import Model, Provider
from addi_desktop.errors import AddiError
from tests.server.mcp.support import NEW, names, over_http
from tests.support.client import KEY, add_provider, ask_to_end, eventually, request, start_addi, streamed

URL = "https://api.example.test/v1"
#: More than an event loop has threads.
CROWD = 40


@pytest.fixture
def threads(slow_keyring):
    with ThreadPoolExecutor() as threads:
        yield threads
        slow_keyring.unblock()


def saved_key(home):
    fresh = Home(home.paths)
    return fresh.vault.credentials(fresh.config.value.providers[0]).key


async def test_it_holds_up_only_the_requests_that_need_it(service, upstream, slow_keyring, monkeypatch):
    home, token = service.home, service.home.state.value.token
    monkeypatch.setenv("ACME", "from-env")
    add_provider(home, upstream.url, "unread")
    add_provider(home, upstream.url, "read")
    add_provider(home, upstream.url.replace("127.0.0.1", "localhost"), "keyless", key="")
    models = [Model(id="variable"), Model(id="other", extra_header={"X-Token": "secret"})]
    home.save_provider(Provider(name="Env", api_endpoint=upstream.url, models=models), Access(key_variable="ACME"))
    headers = {"authorization": f"Bearer {token}"}
    async with httpx.AsyncClient(base_url=service.host.url, headers=headers, timeout=30, verify=False) as client:

        def ask(model):
            return asyncio.ensure_future(client.post("/v1/chat/completions", json=request(model=model)))

        assert streamed(await ask("read")) == "Hello"
        slow_keyring.block()
        crowd = [ask("unread") for _ in range(CROWD)]
        await asyncio.to_thread(eventually, lambda: service.keyring_calls.is_blocked)
        assert [streamed(await ask(model)) for model in ("read", "keyless", "variable")] == ["Hello"] * 3
        async with over_http(service.host.url, token, NEW) as mcp:
            assert await names(mcp) == set()
        unsaved = await home.vault.fetch(Provider(name="New", api_endpoint=URL), access=Access("typed"))
        assert unsaved.key == "typed" and not any(task.done() for task in crowd)

        monkeypatch.setattr(waiting, "REQUEST_SECONDS", 0.05)
        refused = await ask("unread")
        assert refused.status_code == 503 and "Unlock it" in refused.json()["error"]["message"]
        assert slow_keyring.dialogs == 1

        slow_keyring.unblock()
        assert {streamed(reply) for reply in await asyncio.gather(*crowd)} == {"Hello"}
        assert streamed(await ask("unread")) == "Hello" and not service.keyring_calls.is_blocked


def test_a_command_says_so_and_waits_for_the_password(addi, home, upstream, slow_keyring, threads, monkeypatch):
    add_provider(home, upstream.url)
    monkeypatch.setattr(waiting, "REQUEST_SECONDS", 0)
    slow_keyring.block()

    @threads.submit
    def type_password():
        try:
            eventually(lambda: home.paths.log_file.exists() and "Unlock it" in home.paths.log_file.read_text())
        finally:
            slow_keyring.unblock()

    result = addi("ask", "m", "Hi")
    assert (result.code, result.out.strip(), "Unlock it" in result.err) == (0, "Hello", True)


def test_a_save_that_is_given_up_on_changes_nothing_and_the_next_one_works(home, slow_keyring, monkeypatch):
    provider = add_provider(home, URL)
    slow_keyring.block()
    with monkeypatch.context() as patch:
        patch.setattr(waiting, "TYPING_SECONDS", 0.2)
        for _ in range(2):
            with pytest.raises(AddiError, match="Unlock it"):
                home.set_key(provider.id, "sk-lost")
    assert slow_keyring.dialogs == 1
    slow_keyring.unblock()
    assert saved_key(home) == KEY
    home.set_key(provider.id, "sk-new")
    assert saved_key(home) == "sk-new"


def test_a_write_is_waited_for(home, slow_keyring, threads, monkeypatch):
    provider = add_provider(home, URL)
    monkeypatch.setattr(waiting, "TYPING_SECONDS", 0.3)
    slow_keyring.block("writes")
    saving = threads.submit(home.set_key, provider.id, "sk-new")
    assert not wait([saving], 0.6).done
    slow_keyring.unblock()
    saving.result()
    assert saved_key(home) == "sk-new"


def test_a_write_that_lands_after_quitting_does_not_count_and_is_cleared_away(home, slow_keyring, threads):
    provider, calls = add_provider(home, URL), home.vault.keyring.calls
    before = slow_keyring.entries()
    slow_keyring.block("writes")
    saving = threads.submit(home.set_key, provider.id, "sk-late")
    eventually(lambda: calls.is_blocked)
    calls.stop_waiting()
    assert saving.exception().code == "keyring_locked"
    slow_keyring.unblock()
    eventually(lambda: "sk-late" in str(slow_keyring.entries()))
    assert saved_key(home) == KEY
    Home(home.paths).purge()
    assert slow_keyring.entries() == before


def test_quitting_still_erases_deleted_keys_from_a_keyring_that_answers(service, system_keyring):
    service.home.delete([(add_provider(service.home, URL).id, None)])
    assert system_keyring.entries()
    service.stop()
    assert not system_keyring.entries()


@pytest.mark.parametrize("arguments", [["serve"], []], ids=["headless", "window"])
def test_addi_ends_while_requests_and_an_erasure_wait(home, upstream, slow_keyring, threads, arguments):
    add_provider(home, upstream.url)
    home.delete([(add_provider(home, URL, "gone").id, None)])
    slow_keyring.block()
    with start_addi(*arguments) as process:
        try:
            eventually(lambda: slow_keyring.dialogs, 40)
            home.refresh()
            url, headers = f"{home.state.value.url}/v1", {"authorization": f"Bearer {home.state.value.token}"}
            threads.submit(httpx.post, f"{url}/chat/completions", headers=headers, json=request(), verify=False)
            assert any("Unlock it" in line for line in process.stderr)
            ask_to_end(process)
            assert process.wait(20) == 0
        finally:
            process.kill()
    home.refresh()
    assert home.state.value.deleted and len(slow_keyring.entries()) == 2
