import json
import subprocess
import sys

import pytest

from addi_desktop.config.home import Home
from addi_desktop.config.secrets.access import Access
from addi_desktop.config.transfer import read
from addi_desktop.config.transfer.merge import merge, preview
from addi_desktop.config.types import Model
from addi_desktop.errors import AddiError
from addi_desktop.system import files
from tests.config.transfer.support import PASSWORD, URL, key_of, record
from tests.support.client import KEY, ROOT, add_provider

ELSEWHERE = "https://elsewhere.test/v1"


def everything(home):
    fresh = Home(home.paths)
    return [fresh.vault.reveal(provider) for provider in fresh.config.value.providers]


@pytest.fixture
def saved(home):
    """Every kind of secret, and a header that counts as one only by its value."""
    model = Model(id="mine", extra_header={"X-Auth": "model-secret"})
    headers = {"X-Token": "header-secret", "X-Tenant": "0123456789abcdef"}
    provider = add_provider(home, URL, "m", model, id="p1", extra_header=headers)
    home.save_provider(provider, Access(KEY, proxy="http://me:proxy-secret@proxy.test:1"))
    add_provider(home, URL, "keyless", id="p2", key="")
    home.save_provider(add_provider(home, URL, "variable", id="p3"), Access(key_variable="PATH"))
    return everything(home)


@pytest.mark.parametrize("options", [(), ("--replace",)])
@pytest.mark.parametrize(
    "content",
    [
        [record(id="new", apiKey="sk-imported")],
        [record(id=name, apiKey="sk-imported") for name in ("p1", "p2", "p3")],
        [record(id=name, apiKey="sk-imported", apiEndpoint=ELSEWHERE) for name in ("p1", "p2", "p3")],
        [record(apiEndpoint=ELSEWHERE)],
        [record(extraHeader={"X-Tenant": "plain"})],
        [record({"id": "mine", "extraHeader": {"x-auth": "sk-imported"}})],
    ],
    ids=["added", "keys", "keys and address", "address", "no longer secret", "model's header"],
)
def test_undo_of_any_import_brings_every_secret_back(addi, load, home, saved, system_keyring, content, options):
    entries = system_keyring.entries()
    assert load(content, *options).code == 0
    Home(home.paths).purge()  # As at the app's next start.
    assert addi("import", "--undo").code == 0
    assert (everything(home), system_keyring.entries()) == (saved, entries)
    assert "no import to undo" in addi("import", "--undo").err
    assert not list(home.paths.state.glob("*before-import*"))


def test_replacing_all_with_nothing_needs_no_keyring_and_can_be_repeated(addi, load, home, saved, system_keyring):
    system_keyring.lock()
    assert "Removed providers: Acme, Acme, Acme" in load([], "--replace").out
    system_keyring.lock(False)
    load([], "--replace")
    assert "needs" not in addi("import", "--undo").out
    assert everything(home) == saved


@pytest.mark.parametrize("options", [(), ("--replace",)])
def test_an_import_into_a_synced_config_can_be_undone(addi, load, home, saved, tmp_path, options):
    (folder := tmp_path / "synced").mkdir()
    home.config.use_folder(folder)
    model = {"id": "m", "extraBody": {"z": 1, "a": {"y": 1.0, "b": None}}, "price": {"input": 1, "output": 2}}
    headers = {"X-Z": "z", "X-Token": "imported-secret", "X-A": "a"}
    load([record({"id": "first"}, model, apiKey="sk-imported", extraHeader=headers), record(id="new")], *options)
    home.set_settings(theme="dark")
    assert addi("import", "--undo").err == ""
    assert everything(home) == saved


def test_what_undo_needs_goes_with_the_next_import(load, home, saved, system_keyring):
    load([record(id="p2", apiKey="sk-first")], "--replace")
    load([record(id="p2", apiKey="sk-second")])
    assert KEY not in str(system_keyring.entries()) and "sk-first" in str(system_keyring.entries())
    load([record(id="other")])
    assert [json.loads(entry) for entry in system_keyring.entries().values()] == [{"key": "sk-second"}]


def test_an_import_that_fails_leaves_the_one_before_to_be_undone(addi, load, home, saved, monkeypatch):
    def full_disk(path, data):
        if path == home.config.path:
            raise AddiError("file_error", "No space left on device")
        files.write_atomic(path, data)

    load([record(apiKey="sk-first")], "--replace")
    with monkeypatch.context() as patch:
        patch.setattr("addi_desktop.config.store.write_atomic", full_disk)
        assert load([record(apiKey="sk-second")]).code == 1
    assert addi("import", "--undo").code == 0
    assert everything(home) == saved


def test_an_import_does_not_make_a_deletion_in_the_window_final(addi, load, home, saved):
    removed = home.delete([("p1", None)])
    load([record(id="other")], "--replace")
    addi("import", "--undo")
    home.restore(removed)
    assert everything(home) == saved


def test_undo_takes_no_id_from_a_model_added_since(addi, load, home, saved):
    load([], "--replace")
    add_provider(home, ELSEWHERE, "m", id="later")
    assert addi("import", "--undo").code == 0
    home.refresh()
    assert (home.find("m")[0].id, home.find("m@acme")[0].id, key_of(home)) == ("later", "p1", KEY)


def test_an_import_where_the_keyring_is_away_can_be_previewed_and_undone(addi, home, monkeypatch):
    add_provider(home, URL, id="p1")
    with monkeypatch.context() as patch:
        patch.setenv("ADDI_PASSPHRASE", PASSWORD)
        patch.setattr("addi_desktop.config.secrets.keychain.SystemKeyring.exists", lambda _self: False)
        away, incoming = Home(home.paths), read.parse(json.dumps([record(apiKey="sk-imported")]).encode()).providers
        assert preview(away, incoming[0]).replaced == ["API key"]
        merge(away, incoming)
        assert key_of(away) == "sk-imported"
        assert addi("import", "--undo").code == 0
        assert away.vault.key_file.get("p1 https://api.example.test:443") is None
    assert key_of(Home(home.paths)) == KEY


def test_undo_brings_back_replaced_keys_and_models_but_never_loses_later_work(addi, load, home, system_keyring):
    old = add_provider(home, URL, "m", "mine", id="p1", extra_header={"X-Token": "header-secret"})
    entries, content = system_keyring.entries(), [record(apiKey="older-key"), record(id="p2", apiKey="new-key")]
    assert "Removed models: mine" in load(content).out
    load(content)
    assert addi("import", "--undo").code == 0
    home.refresh()
    assert (home.config.value.providers, system_keyring.entries()) == ([old], entries)
    load(content)
    home.set_key("p2", "typed-later")
    assert "P has been changed since the import, so it stays" in addi("import", "--undo").out
    home.refresh()
    assert (home.config.value.providers[0], key_of(home), key_of(home, "p2")) == (old, KEY, "typed-later")
    home.delete([("p1", None), ("p2", None)])
    home.purge()
    assert system_keyring.entries() == {}


@pytest.mark.parametrize("fields", [{"apiKey": "sk-imported"}, {}])
def test_an_edited_provider_stays_and_its_earlier_self_comes_back_beside_it(addi, load, home, saved, fields):
    add_provider(home, URL, "dropped", id="p4", key="sk-dropped")
    load([record(**fields)], "--replace")
    home.set_visible([("p1", None)], False)
    edited = everything(home)[0]
    assert "Acme before import" in addi("import", "--undo").out
    Home(home.paths).purge()
    (earlier, access), *others, (_, dropped), last = everything(home)
    assert (others, dropped.key, last) == (saved[1:], "sk-dropped", edited)
    assert (access, earlier.extra_header) == (saved[0][1], saved[0][0].extra_header)
    assert [(m.public_id, m.extra_header) for m in earlier.models][1] == ("mine", {"X-Auth": "model-secret"})


def test_a_provider_deleted_since_stays_deleted_and_holds_back_no_other(addi, load, home, saved):
    load([record(apiKey="sk-imported")], "--replace")
    home.delete([("p1", None)])
    assert addi("import", "--undo").code == 0
    assert everything(home) == saved[1:]


def test_an_import_over_a_deletion_says_so_and_both_can_be_undone(addi, load, home, saved):
    removed, content = home.delete([("p1", None)]), [record(apiKey="sk-imported")]
    assert preview(home, read.parse(json.dumps(content).encode()).providers[0]).replaced == ["API key"]
    assert "replaced the saved one" in load(content).out
    with pytest.raises(AddiError, match="Undo that import first"):
        home.restore(removed)
    assert addi("import", "--undo").code == 0
    home.restore(removed)
    assert everything(home) == saved


@pytest.mark.parametrize("fields", [{"apiKey": "sk-imported"}, {"hasApiKey": True}])
def test_undo_leaves_a_key_that_outlived_its_provider(addi, load, home, system_keyring, fields):
    add_provider(home, URL, id="p1")
    home.config.path.write_text("{}")  # As when another computer deletes it.
    entries = system_keyring.entries()
    assert (load([record(**fields)]).code, addi("import", "--undo").code) == (0, 0)
    assert system_keyring.entries() == entries


LATER_RELEASE = """
import sys
from pydantic.fields import FieldInfo
from addi_desktop.config import state, types

kinds = (types.Capabilities, types.Model, types.Provider, types.Config, state.Grant, state.Pending, state.State)
for kind in kinds:
    fields = dict(kind.model_fields)
    kind.model_fields.clear()
    kind.model_fields.update({"novel": FieldInfo(annotation=int, default=7)} | fields)
    kind.model_rebuild(force=True)

from addi_desktop.config.home import Home, Paths
from addi_desktop.config.transfer.undo import undo

home = Home(Paths.find())
with home.config.edit() as config:
    config.settings.theme = "dark"
    config.providers[0].models[0].novel = int(sys.argv[1])
assert '"novel": 7' in home.config.path.read_text()
print(len(undo(home)))
"""


def test_fields_that_a_later_release_adds_count_only_once_they_are_edited(load, home, saved):
    def undo_later(value):
        return subprocess.run([sys.executable, "-c", LATER_RELEASE, value], cwd=ROOT, capture_output=True, text=True)

    load([record(apiKey="sk-imported")])
    assert undo_later("7").stdout == "0\n"
    assert key_of(Home(home.paths)) == KEY
    load([record(apiKey="sk-imported")])
    assert undo_later("8").stdout == "1\n"
