"""Every promise about a key holds for each of several."""

import json
import shutil
from dataclasses import replace

import pytest

from addi_desktop import masking
from addi_desktop.activity.diagnostics import diagnostics
from addi_desktop.config.home import Home
from addi_desktop.config.secrets.access import Access, ApiKey
from addi_desktop.config.transfer import read
from addi_desktop.config.transfer.merge import merge, preview
from addi_desktop.config.transfer.undo import undo
from addi_desktop.config.transfer.write import export
from addi_desktop.config.types import Provider
from addi_desktop.errors import AddiError
from addi_desktop.system.paths import Paths
from tests.config.transfer.support import PASSWORD, URL, record
from tests.support.upstream import as_json, error

A, B, C, D = (f"sk-{letter * 5}-0123456789-{letter * 4}" for letter in "abcd")
KEYS = (ApiKey(A, "Work"), ApiKey(B), ApiKey(C, "备用"))


@pytest.fixture
def provider(home):
    home.save_provider(Provider(id="p1", name="P", api_endpoint=URL), Access().with_keys(KEYS))
    return home.config.value.provider("p1")


def keys_of(paths, provider_id="p1"):
    """What a request would get after a new start."""
    home = Home(paths)
    credentials = home.vault.credentials(home.config.value.provider(provider_id))
    return credentials.keys or (ApiKey(credentials.key),)


def incoming(**fields):
    return read.parse(json.dumps([record(**fields)]).encode()).providers


def test_they_are_in_the_keyring_alone_and_masked(home, provider, monkeypatch):
    files = "".join(path.read_text() for path in home.paths.config.rglob("*.json*"))
    assert "Work" in files and "0123456789" not in files and "Work" not in home.config.path.read_text()
    monkeypatch.setattr(masking, "_masks", {})
    assert keys_of(home.paths) == KEYS
    assert "0123456789" not in masking.scrub(f"{A} {B} {C}") + diagnostics(home) + repr(home.vault.reveal(provider))
    assert home.vault.hints(provider) == ["sk-a***aaaa", "sk-b***bbbb", "sk-c***cccc"]


def test_other_edits_keep_them_and_removing_one_erases_it(home, provider, system_keyring):
    home.save_provider(provider.model_copy(update={"extra_header": {"X-Api-Key": "s"}}), home.vault.access(provider))
    home.set_key("p1", D)
    assert keys_of(home.paths) == (ApiKey(D, "Work"), *KEYS[1:])
    home.save_provider(provider, Access("****"))
    assert [json.loads(entry) for entry in system_keyring.entries().values()] == [{"key": D}]


def test_none_follows_to_another_address(home, provider):
    moved = provider.model_copy(update={"api_endpoint": "https://other.test/v1"})
    with pytest.raises(AddiError, match="needs key"):
        home.vault.saved_key(moved, 1)
    home.save_provider(moved, replace(home.vault.access(provider), key=D))
    assert keys_of(home.paths) == (ApiKey(D),)


def test_duplicate_delete_and_undo(home, provider, system_keyring):
    copy = home.duplicate(("p1", None))
    home.restore(home.delete([("p1", None)]))
    home.purge()
    assert keys_of(home.paths) == keys_of(home.paths, copy[0]) == KEYS
    home.delete([("p1", None), copy])
    home.purge()
    assert not system_keyring.entries()


@pytest.mark.parametrize("carry", [shutil.move, shutil.copytree])
def test_they_follow_the_home(home, provider, tmp_path, carry):
    carry(home.paths.config, tmp_path / "there")
    assert keys_of(Paths.under(tmp_path / "there")) == KEYS


def test_they_outlive_the_state(home, provider):
    for file in home.paths.state.glob("state*"):
        file.unlink()
    again = Home(home.paths)
    again.save_provider(provider.model_copy(update={"extra_header": {"X-Api-Key": "s"}}), again.vault.access(provider))
    assert [key.value for key in keys_of(home.paths)] == [A, B, C]


def test_one_that_the_keyring_lost_is_asked_for_while_the_others_serve(home, provider):
    home.grants.keyring.put(home.vault.grant(provider).slot, json.dumps({"key": A, "key 2": B}))
    again = Home(home.paths)
    assert again.vault.credentials(provider).keys == KEYS[:2]
    assert again.vault.missing(provider) == ["API key 3"]


def test_only_the_encrypted_export_has_them(home, provider, tmp_path):
    export(home, plain := tmp_path / "plain")
    assert not any(word in plain.read_text() for word in ("apiKeys", "Work", "0123456789"))
    merge(home, read.parse(plain.read_bytes()).providers)
    assert keys_of(home.paths) == KEYS
    export(home, sealed := tmp_path / "sealed", PASSWORD)
    entries = read.parse(sealed.read_bytes(), PASSWORD).providers
    merge(other := Home(Paths.under(tmp_path / "other")), entries)
    assert keys_of(other.paths) == KEYS and preview(home, entries[0]).is_same


@pytest.mark.parametrize(
    ("fields", "keys", "replaced"),
    [
        ({"apiKeys": [C, {" Key": f" {D}\r\n", "LABEL": " New "}, C]}, (ApiKey(C), ApiKey(D, "New")), "key, API key 2"),
        ({"apiKey": D, "apiKeys": [A, B, C]}, tuple(map(ApiKey, (D, A, B, C))), ""),
        ({"apiKeys": [{"key": A, "label": B}, B, "${KEY}", C]}, tuple(map(ApiKey, (A, B, C))), ""),
        ({"apiKey": D}, (ApiKey(D, "Work"), *KEYS[1:]), "key"),
        ({"apiKey": B}, KEYS, ""),
        ({"apiKeys": []}, KEYS, ""),
    ],
)
def test_an_import_and_its_undo(home, provider, fields, keys, replaced):
    notes = " ".join(map(str, merge(home, incoming(**fields))))
    assert keys_of(home.paths) == keys
    assert f"(API {replaced})" in notes if replaced else not notes
    undo(home)
    assert keys_of(home.paths) == KEYS


def test_undo_does_not_lose_a_later_label(home):
    merge(home, incoming(apiKeys=[A, B]))
    provider = home.config.value.provider("p1")
    home.save_provider(provider, replace(home.vault.access(provider), label="Mine"))
    undo(home)
    assert home.vault.access(provider).label == "Mine"


@pytest.mark.parametrize("keys", [A, [[A]], [{"label": "x"}], [f"{A}{number}" for number in range(21)]])
def test_a_bad_list_is_refused_without_being_quoted(keys):
    with pytest.raises(AddiError, match=r"apiKeys|at most 20") as caught:
        incoming(apiKeys=keys)
    assert A not in str(caught.value)


def test_the_config_takes_none():
    with pytest.raises(ValueError, match="does not belong"):
        Provider.model_validate({"name": "P", "apiEndpoint": URL, "apiKeys": [A]})


def test_models_are_listed_with_the_first_key_that_works(service, upstream):
    service.home.save_provider(provider := Provider(name="P", api_endpoint=upstream.url), Access().with_keys(KEYS))
    listed = as_json({"data": [{"id": "m"}]})
    upstream.answer = lambda seen: error(401, "No") if A in seen.headers["authorization"] else listed
    offer = service.submit(service.fetch_models(service.home.config.value.provider(provider.id))).result()
    assert len(offer.models) == 1 and not any(C in seen.headers["authorization"] for seen in upstream.requests)
