import json
import os
import subprocess
import sys

import pytest

from addi_desktop.config.home import Home
from addi_desktop.config.secrets.access import Access
from addi_desktop.config.types import Model
from addi_desktop.errors import AddiError
from addi_desktop.system import files
from addi_desktop.system.paths import Paths
from tests.support.client import KEY, ROOT, add_provider

URL = "https://api.example.test/v1"


def failure(work, *arguments, **options):
    with pytest.raises(AddiError) as caught:
        work(*arguments, **options)
    return caught.value


def public_ids(home):
    return [model["id"] for model in home.knowledge.describe_models()]


def test_no_secret_rests_in_a_file_and_state_is_owner_only(home):
    model = Model(id="m", extra_header={"X-Token": "model-secret"})
    provider = add_provider(home, URL, model, extra_header={"Authorization": "Basic provider-secret", "X-Team": "a"})
    written = b"".join(path.read_bytes() for path in home.paths.config.rglob("*") if path.is_file())
    assert not any(secret.encode() in written for secret in (KEY, "model-secret", "provider-secret"))
    credentials = Home(home.paths).vault.credentials(provider, provider.models[0])
    assert credentials.key == KEY
    assert credentials.headers == {"Authorization": "Basic provider-secret", "X-Team": "a", "X-Token": "model-secret"}
    assert home.state.value.token not in home.config.path.read_text()
    assert os.name == "nt" or home.paths.state.stat().st_mode & 0o077 == 0


def test_each_home_has_its_own_keys(home, tmp_path):
    provider = add_provider(home, URL)
    (tmp_path / "config.json").write_bytes(home.config.path.read_bytes())
    other = Home(Paths.under(tmp_path))
    assert other.vault.lacks_key(provider)
    assert failure(other.vault.credentials, provider).code == "key_missing"


@pytest.mark.parametrize(
    "moved", ["http://api.example.test/v1", "https://api.example.test:8443/v1", "https://b.test/v1"]
)
def test_a_key_is_bound_to_scheme_host_and_port(home, moved):
    provider = add_provider(home, URL)
    assert failure(home.vault.credentials, provider.model_copy(update={"api_endpoint": moved})).code == "key_missing"
    assert home.vault.credentials(provider.model_copy(update={"api_endpoint": f"{URL}/x"})).key == KEY


def test_a_key_variable_is_bound_in_the_same_way(home, monkeypatch):
    provider = add_provider(home, URL)
    home.save_provider(provider, Access(key_variable="ACME_KEY"))
    assert "ACME_KEY, which is not set" in str(failure(home.vault.credentials, provider))
    monkeypatch.setenv("ACME_KEY", "from-env\n")
    assert home.vault.credentials(provider).key == "from-env"
    moved = provider.model_copy(update={"api_endpoint": "https://b.test"})
    assert failure(home.vault.credentials, moved).code == "key_missing"


def test_a_locked_keyring_loses_nothing(home, system_keyring):
    provider = add_provider(home, URL)
    fresh = Home(home.paths)
    system_keyring.lock()
    fresh.save_provider(provider.model_copy(update={"name": "Renamed"}), fresh.vault.access(provider))
    assert failure(fresh.set_key, provider.id, "new").code == "keyring_locked"
    system_keyring.lock(False)
    assert (fresh.config.value.providers[0].name, fresh.vault.credentials(provider).key) == ("Renamed", KEY)


def test_without_a_keyring_keys_go_to_the_key_file(no_keyring, home, monkeypatch):
    assert failure(add_provider, home, URL).code == "no_keyring"
    assert home.config.value.providers == []
    home.vault.key_file.unlock("pass phrase")
    provider = add_provider(home, URL)
    again = Home(home.paths).vault
    assert failure(again.credentials, provider).code == "key_file_locked"
    assert failure(again.key_file.unlock, "wrong").code == "wrong_password"
    monkeypatch.setenv("ADDI_PASSPHRASE", "pass phrase")
    assert Home(home.paths).vault.credentials(provider).key == KEY


def test_a_failed_save_leaves_the_old_key_and_config(home, monkeypatch):
    def full_disk(path, data):
        if path == home.config.path:
            raise AddiError("file_error", "No space left on device")
        files.write_atomic(path, data)

    provider = add_provider(home, URL)
    with monkeypatch.context() as patch:
        patch.setattr("addi_desktop.config.store.write_atomic", full_disk)
        failure(home.save_provider, provider.model_copy(update={"name": "New"}), Access("new-key"))
    fresh = Home(home.paths)
    assert (fresh.config.value.providers, fresh.vault.credentials(provider).key) == ([provider], KEY)


def test_a_deleted_providers_key_goes_at_the_purge_even_after_a_crash(home, system_keyring):
    home.delete([(add_provider(home, URL).id, None)])
    assert system_keyring.entries()
    Home(home.paths).purge()
    assert system_keyring.entries() == {}


def test_undo_puts_models_back_in_their_places(home):
    provider = add_provider(home, URL, *"abcd")
    removed = home.delete([(provider.id, provider.models[index].sid) for index in (0, 2)])
    assert public_ids(home) == ["b", "d"]
    home.restore(removed)
    assert home.config.value.providers == [provider]


def test_a_public_id_never_changes_once_given(home):
    first, second = add_provider(home, URL), add_provider(home, URL, "m", "m", name="B")
    assert public_ids(home) == ["m", "m@b", "m@b-2"]
    home.delete([(first.id, None)])
    home.save_provider(second.model_copy(update={"name": "C"}), Access())
    home.save_models(second.id, [second.models[0].model_copy(update={"name": "Named"})])
    assert public_ids(home) == ["m@b", "m@b-2"]


@pytest.mark.parametrize(
    ("content", "code"),
    [
        (b"", "file_damaged"),
        (b'{"providers": [{"na', "file_damaged"),
        (b'{"providers": 5}', "file_damaged"),
        (b"\xff\xfe\xfd", "file_damaged"),
        (b'{"version": 99}', "file_newer"),
    ],
)
def test_a_damaged_or_newer_config_is_reported_and_never_overwritten(home, content, code):
    provider = add_provider(home, URL)
    home.config.path.write_bytes(content)
    fresh = Home(home.paths)
    assert (fresh.config.problem.code, fresh.config.value.providers) == (code, [provider])
    assert failure(fresh.set_settings, theme="dark").code == failure(home.set_settings, theme="dark").code == code
    assert home.config.path.read_bytes() == content


def test_a_config_saved_by_an_editor_opens_whole_and_keeps_unknown_fields(home):
    provider = add_provider(home, URL)
    raw = json.loads(home.config.path.read_text()) | {"note": "备注"}
    home.config.path.write_bytes(json.dumps(raw, indent=1).replace("\n", "\r\n").encode("utf-8-sig"))
    home.set_settings(theme="dark")
    assert home.config.value.providers == [provider]
    assert json.loads(home.config.path.read_bytes())["note"] == "备注"


def test_processes_that_save_at_once_lose_nothing(home):
    provider = add_provider(home, URL)
    script = (
        "import sys; from addi_desktop.config.home import *; home = Home(Paths.find())\n"
        "for n in range(15): home.save_models(sys.argv[1], [Model(id=f'{sys.argv[2]}{n}')])"
    )
    writers = [subprocess.Popen([sys.executable, "-c", script, provider.id, name], cwd=ROOT) for name in "abc"]
    assert [writer.wait() for writer in writers] == [0, 0, 0]
    home.refresh()
    assert len(public_ids(home)) == 46


def test_a_config_that_says_there_is_no_key_does_not_remove_the_one_saved_here(home):
    provider = add_provider(home, URL)
    with home.config.edit() as config:
        config.providers[0].has_api_key = False
    home.save_models(provider.id, [Model(id="more")])
    assert home.vault.credentials(home.config.value.providers[0]).key == KEY


def test_when_the_keyring_has_gone_the_other_ways_still_work(home, request):
    first, second = add_provider(home, URL), add_provider(home, URL)
    request.getfixturevalue("no_keyring")
    home.save_provider(first, Access(key_variable="PATH"))
    home.vault.key_file.unlock("pass phrase")
    home.set_key(second.id, "in-the-file")
    assert [home.vault.credentials(p).key for p in (first, second)] == [os.environ["PATH"], "in-the-file"]


def test_a_lost_state_file_comes_back_from_its_copy(home):
    home.state.path.unlink()
    assert Home(home.paths).state.value == home.state.value


@pytest.mark.parametrize("while_running", [False, True])
def test_a_lost_config_comes_back_from_its_copy(home, while_running):
    provider, saved = add_provider(home, URL), home.config.path.read_bytes()
    home.config.path.unlink()
    home = home if while_running else Home(home.paths)
    home.refresh()
    assert (home.config.value.providers, home.config.path.read_bytes()) == ([provider], saved)


def test_nothing_is_written_where_a_linked_config_has_gone(home, tmp_path):
    provider = add_provider(home, URL)
    home.config.path.unlink()
    home.config.path.symlink_to(tmp_path / "drive/config.json")
    assert failure(home.set_settings, theme="dark").code == "file_missing"
    assert (Home(home.paths).config.value.providers, list(tmp_path.iterdir())) == ([provider], [])


def test_looking_a_model_up_does_not_change_what_another_thread_may_be_copying(home):
    add_provider(home, URL)
    config = home.config.value
    fields = dict(vars(config))
    assert config.find("m") and vars(config) == fields
    with home.config.edit() as draft:
        draft.providers[0].models.clear()
        assert not draft.find("m")
