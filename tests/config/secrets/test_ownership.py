"""Homes that are moved, copied and restored."""

import json
import os
import shutil
import sys

import pytest

from addi_desktop.config.home import Home
from addi_desktop.config.secrets.ownership import RECORD
from addi_desktop.errors import AddiError
from addi_desktop.system.paths import Paths
from tests.released.v0_1_0.world import keyring_service
from tests.support.client import KEY, add_provider

URL = "https://api.example.test/v1"


def at(folder):
    return Home(Paths.under(folder))


def key_at(folder):
    home = at(folder)
    try:
        return home.vault.credentials(home.config.value.provider("p")).key
    except AddiError as error:
        return error.code


def delete_at(folder):
    (home := at(folder)).delete([("p", None)])
    home.purge()


def across_disks(source, target):
    shutil.copytree(source, target)
    shutil.rmtree(source)


@pytest.fixture
def folders(tmp_path):
    return [tmp_path / name for name in ("a", "b", "丙")]


@pytest.fixture(params=["new", "0.1.0"])
def made(request, folders, addi):
    """The first folder holds a home with a key. One made by 0.1.0 has since run a command that reads no key."""
    if request.param == "0.1.0":
        as_0_1_0(folders[0])
        assert addi("--home", folders[0], "token").code == 0
    else:
        add_provider(at(folders[0]), URL, id="p")
    return folders


def as_0_1_0(folder):
    folder.mkdir()
    (folder / "config.json").write_text("{}")
    add_provider(home := at(folder), URL, id="p")
    assert json.loads((home.paths.state / RECORD).read_bytes())["service"] == keyring_service(home.paths.state)
    for file in home.paths.state.glob("keyring.*"):
        file.unlink()


@pytest.mark.parametrize("move", [os.rename, across_disks])
def test_a_moved_home_keeps_its_keys_and_leaves_none_behind(made, system_keyring, move):
    a, b, c = made
    for source, target in ((a, b), (b, c), (c, a), (a, c)):
        move(source, target)
        assert key_at(target) == KEY
    delete_at(c)
    assert KEY not in str(system_keyring.entries())
    at(c).grants.clear_keyring()
    assert system_keyring.entries() == {}


@pytest.mark.parametrize("first", [0, 1])
def test_a_copy_has_its_own_entries_once_any_command_has_opened_it(made, addi, system_keyring, first):
    shutil.copytree(*made[:2])
    addi("--home", made[1], "status")
    delete_at(made[first])
    assert key_at(made[1 - first]) == KEY
    delete_at(made[1 - first])
    assert system_keyring.entries() == {}


@pytest.mark.parametrize(
    "change", [delete_at, lambda b: at(b).set_key("p", "other"), lambda b: at(b).grants.clear_keyring()]
)
def test_nothing_done_in_a_copy_reaches_the_original(made, system_keyring, change):
    a, b, _ = made
    before = system_keyring.entries()
    shutil.copytree(a, b)
    change(b)
    assert before.items() <= system_keyring.entries().items() and key_at(a) == KEY


def test_a_new_home_in_the_old_place_shares_nothing(made):
    a, b, _ = made
    a.rename(b)
    add_provider(at(a), URL, id="p", key="****")
    assert key_at(a) == "key_missing"
    at(a).set_key("p", "other")
    assert (key_at(a), key_at(b)) == ("other", KEY)


@pytest.mark.parametrize("restored_to", ["a", "elsewhere"])
def test_a_backup_restored_after_a_move_gets_entries_of_its_own(made, addi, restored_to):
    a, b, backup = made
    shutil.copytree(a, backup)
    a.rename(b)
    assert key_at(b) == KEY
    shutil.copytree(backup, restored := a.with_name(restored_to))
    addi("--home", restored, "status")
    delete_at(b)
    assert key_at(restored) == KEY


def test_a_backup_restored_in_place_has_the_keyrings_key_or_says_that_it_needs_one(made, addi):
    a, _, backup = made
    shutil.copytree(a, backup)
    for change, expected in ((lambda a: at(a).set_key("p", "sk-newer-0123456789"), "sk-n***6789"), (delete_at, "")):
        change(a)
        shutil.rmtree(a)
        shutil.copytree(backup, a)
        (home := at(a)).vault.look_up(providers := home.config.value.providers)
        assert (home.vault.hint(providers[0]), home.vault.lacks_key(providers[0])) == (expected, not expected)


def test_two_copies_of_a_home_that_has_gone_part_ways(made):
    a, b, c = made
    shutil.copytree(a, b)
    a.rename(c)
    assert key_at(b) == key_at(c) == KEY
    delete_at(b)
    assert key_at(c) == KEY


def test_two_homes_can_swap_places(made):
    a, b, c = made
    add_provider(at(b), URL, id="p", key="other")
    for source, target in ((a, c), (b, a), (c, b)):
        source.rename(target)
    assert (key_at(a), key_at(b)) == ("other", KEY)


def test_a_link_in_the_old_place_is_no_second_home(made, system_keyring):
    a = made[0]
    name = os.fsdecode(b"\xff") if sys.platform == "linux" else "moved"  # Elsewhere every name is Unicode.
    a.symlink_to(moved := a.rename(a.with_name(name)))
    delete_at(moved)
    assert KEY not in str(system_keyring.entries())


def unplug(folder, backup):
    """Its copy finds that the home was on a disk which is not there."""
    record = json.loads((file := backup / "addi-state" / RECORD).read_bytes())
    record["namedIn"]["device"] += 1
    file.write_text(json.dumps(record))
    return folder.rename(folder.with_name("unplugged"))


def test_a_home_on_an_unplugged_disk_keeps_its_entries(made):
    a, b, _ = made
    shutil.copytree(a, b)
    away = unplug(a, b)
    assert key_at(b) == KEY
    delete_at(b)
    assert key_at(away.rename(a)) == KEY


def test_a_home_carried_to_another_computer_and_back_has_its_keys_on_each(made, monkeypatch, tmp_path):
    a, b, _ = made
    unplug(a, a).rename(b)
    for turn in range(2):
        with monkeypatch.context() as other_computer:
            other_computer.setenv("TEST_KEYRING", str(tmp_path / "other.json"))
            assert key_at(b) == ("other" if turn else "key_missing")
            at(b).set_key("p", "other")
        assert key_at(b.rename(a)) == KEY
        a.rename(b)


def test_a_copy_made_while_the_keyring_is_locked_or_the_disk_is_full_parts_later(
    made, addi, system_keyring, monkeypatch
):
    def full_disk(_path, _data):
        raise AddiError("file_error", "No space left on device")

    a, b, _ = made
    shutil.copytree(a, b)
    system_keyring.lock()
    assert addi("--home", b, "status").code == 0
    system_keyring.lock(False)
    with monkeypatch.context() as patch:
        patch.setattr("addi_desktop.config.store.write_atomic", full_disk)
        assert key_at(b) == KEY
        with pytest.raises(AddiError, match="No space"):
            at(b).grants.clear_keyring()
    delete_at(b)
    assert key_at(a) == KEY


def test_a_home_that_0_1_0_left_needs_its_key_when_moved_and_has_it_when_brought_back(folders, addi):
    a, b, _ = folders
    as_0_1_0(a)
    assert "(needs key)" in addi("--home", a.rename(b), "models").out
    assert key_at(b.rename(a)) == KEY


def test_a_home_that_stays_put_leaves_the_keyring_alone_until_a_key_is_needed(made, addi, slow_keyring):
    slow_keyring.block()
    assert (addi("--home", made[0], "status").code, slow_keyring.dialogs) == (0, 0)


def test_a_lost_record_comes_back_from_its_copy(made):
    (made[0] / "addi-state" / RECORD).unlink()
    assert key_at(made[0]) == KEY


def test_the_default_home_finds_its_keys_after_the_state_folder_is_lost(tmp_path):
    paths = Paths(tmp_path / "config", tmp_path / "state")
    provider = add_provider(Home(paths), URL)
    shutil.rmtree(paths.state)
    home = Home(paths)
    home.save_provider(provider.model_copy(update={"extra_header": {"X-Token": "secret"}}), home.vault.access(provider))
    assert Home(paths).vault.credentials(provider).key == KEY


def test_the_key_file_moves_with_its_home(no_keyring, folders, monkeypatch):
    a, b, c = folders
    monkeypatch.setenv("ADDI_PASSPHRASE", "pass phrase")
    add_provider(at(a), URL, id="p")
    shutil.copytree(a, c)
    delete_at(c)
    assert key_at(a.rename(b)) == KEY
