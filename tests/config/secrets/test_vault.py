"""“Needs key”."""

import json

import pytest

from addi_desktop.config.home import Home
from addi_desktop.config.secrets.access import Access
from addi_desktop.config.types import Model
from addi_desktop.errors import AddiError
from tests.support.client import KEY, add_provider, request

URL = "https://api.example.test/v1"


def needing(addi):
    marked = [line.split()[0] for line in addi("models").out.splitlines() if "(needs key)" in line]
    assert marked == [model["id"] for model in json.loads(addi("models", "--json").out) if model["needsKey"]]
    return marked


def test_what_the_keyring_has_lost_is_named_in_the_list_and_the_error(addi, service, client, upstream, system_keyring):
    home = service.home
    add_provider(home, upstream.url, "key")
    add_provider(home, upstream.url, "header", key="", extra_header={"api-key": "secret"})
    add_provider(home, upstream.url, "free", Model(id="own", extra_header={"X-Auth": "secret"}), key="")
    home.save_provider(add_provider(home, upstream.url, "proxy", key=""), Access(proxy="http://a:b@127.0.0.1:1"))
    assert needing(addi) == []
    system_keyring.path.unlink()
    assert needing(addi) == ["key", "header", "own", "proxy"]
    message = client.post("/v1/chat/completions", json=request(model="key")).json()["error"]["message"]
    assert "“needs key”: this computer has no API key" in message and not upstream.requests
    provider, _ = home.find("key")
    assert home.vault.lacks_key(provider)
    home.set_key(provider.id, KEY)
    assert needing(addi) == ["header", "own", "proxy"] and not home.vault.lacks_key(provider)


def test_a_variable_that_is_not_set_is_a_missing_key(addi, home, monkeypatch):
    home.save_provider(add_provider(home, URL), Access(key_variable="ACME_KEY"))
    assert needing(addi) == ["m"]
    monkeypatch.setenv("ACME_KEY", KEY)
    assert needing(addi) == []


def test_keys_in_a_keyring_that_refuses_or_does_not_answer_are_not_missing(addi, home, slow_keyring):
    add_provider(home, URL)
    add_provider(home, URL, "other")
    slow_keyring.lock()
    assert needing(addi) == []
    slow_keyring.block()
    assert (addi("models").out.count("Acme"), slow_keyring.dialogs) == (2, 1)


def test_a_locked_key_file_is_not_a_missing_key_but_a_deleted_one_is(no_keyring, addi, home):
    home.vault.key_file.unlock("pass phrase")
    provider = add_provider(home, URL)
    assert needing(addi) == []
    home.vault.key_file.path.unlink()
    assert needing(addi) == ["m"]
    with pytest.raises(AddiError, match="needs key"):
        Home(home.paths).vault.credentials(provider)
    home.set_key(provider.id, "entered-again")
    assert home.vault.credentials(provider).key == "entered-again"


def test_a_header_that_the_config_has_in_clear_is_not_missing(addi, home):
    add_provider(home, URL)
    with home.config.edit() as config:
        config.providers[0].extra_header["X-Token"] = "by-hand"
    assert needing(addi) == []
