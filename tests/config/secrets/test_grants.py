"""Saves that stop halfway. `tests/stress/crash.py` kills real ones at every step."""

import json
from contextlib import contextmanager

import pytest

from addi_desktop.config.home import Home
from addi_desktop.config.secrets.access import Access
from addi_desktop.errors import AddiError
from addi_desktop.system import files
from tests.support.client import KEY, add_provider

URL = "https://api.example.test/v1"


@pytest.fixture
def disk_fills(monkeypatch):
    """Lets this many writes of the state and the config through, and no more. A save has three."""

    @contextmanager
    def after(count):
        def write(path, data):
            nonlocal count
            count -= "last-good" not in path.name
            if count < 0:
                raise AddiError("file_error", "No space left on device")
            files.write_atomic(path, data)

        with monkeypatch.context() as patch:
            patch.setattr("addi_desktop.config.store.write_atomic", write)
            yield

    return after


def key_in(home, provider):
    try:
        return Home(home.paths).vault.credentials(provider).key
    except AddiError as error:
        return error.code


def stored(system_keyring):
    return [json.loads(entry)["key"] for entry in system_keyring.entries().values()]


def test_a_refused_save_never_touches_the_key_in_use(home, system_keyring, disk_fills, monkeypatch):
    provider, written = add_provider(home, URL), []
    put = home.grants.keyring.put
    monkeypatch.setattr(home.grants.keyring, "put", lambda name, value: (written.append(name), put(name, value)))
    with disk_fills(1), pytest.raises(AddiError, match="No space"):
        home.set_key(provider.id, "new-key")
    assert written and home.vault.grant(provider).slot not in written
    assert (key_in(home, provider), stored(system_keyring)) == (KEY, [KEY])


def test_a_save_counts_once_the_config_is_written(home, disk_fills):
    provider = add_provider(home, URL)
    with disk_fills(2):
        home.set_key(provider.id, "sk-new-0123456789")
    assert home.state.value.pending
    assert (key_in(home, provider), home.vault.grant(provider).key_hint) == ("sk-new-0123456789", "sk-n***6789")
    home.settle()
    assert (key_in(home, provider), home.state.value.pending) == ("sk-new-0123456789", {})


def test_the_list_of_grants_includes_an_unsettled_save(home, disk_fills):
    provider = add_provider(home, URL)
    with disk_fills(2):
        home.save_provider(provider, Access(key_variable="ACME"))
    assert [grant.key_variable for grant in Home(home.paths).grants.all()] == ["ACME"]


@pytest.mark.parametrize("way", ["delete", "remove my data"])
def test_the_secrets_of_an_unsettled_save_can_be_erased(home, system_keyring, monkeypatch, way):
    provider = add_provider(home, URL)
    with monkeypatch.context() as patch:
        patch.setattr(home, "settle", lambda: None)
        home.set_key(provider.id, "new-key")
    assert stored(system_keyring) == [KEY, "new-key"]
    home.grants.erase([provider.id]) if way == "delete" else home.grants.clear_keyring()
    assert stored(system_keyring) == []
    home.settle()
    assert (key_in(home, provider), stored(system_keyring)) == ("key_missing", [])


def test_a_key_outlives_the_state_and_its_spare_copy(home):
    provider = add_provider(home, URL)
    home.state.path.unlink()
    home.state.last_good.unlink()
    assert key_in(home, provider) == KEY


@pytest.mark.parametrize(
    ("had_key", "entries", "config_written", "expected"),
    [
        (True, {"": "old"}, False, "old"),
        (True, {"": "old", " before": "old"}, False, "old"),
        (True, {"": "new", " before": "old"}, False, "old"),
        (True, {"": "new", " before": "old"}, True, "new"),
        (True, {"": "new"}, True, "new"),
        (False, {}, False, None),
        (False, {"": "new"}, False, None),
        (False, {"": "new"}, True, "new"),
    ],
)
def test_a_save_that_0_1_0_left_halfway_ends_up_right(home, system_keyring, had_key, entries, config_written, expected):
    """It wrote the state, the old entry under “… before”, the new entry in place and the config, in that order."""
    provider = add_provider(home, URL)
    grant = home.vault.grant(provider)
    old, new = (grant.model_dump() | {"revision": age, "keyHint": age} for age in ("old", "new"))
    save = {"revision": "r", "before": old if had_key else None, "changesSecrets": True, "hadSecrets": had_key}
    home.state.path.write_text(
        json.dumps({"version": 1, "grants": {grant.slot: new}, "unfinished": {grant.slot: save}})
    )
    home.grants.keyring.put(grant.slot, None)
    for suffix, key in entries.items():
        home.grants.keyring.put(grant.slot + suffix, json.dumps({"key": key}))
    with home.config.edit() as config:
        config.revisions += ["r"] * config_written

    def found():
        return key_in(home, provider), Home(home.paths).vault.grant(provider).key_hint

    before_settling = found()
    Home(home.paths).purge()
    assert before_settling == found() == (expected or "key_missing", expected or "")
    assert stored(system_keyring) == ([expected] if expected else [])
    assert json.loads(home.state.path.read_bytes()).items() >= {"version": 2, "pending": {}}.items()
