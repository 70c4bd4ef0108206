import pytest

from addi_desktop.config.home import Home
from addi_desktop.config.transfer import read
from addi_desktop.errors import AddiError
from addi_desktop.system.paths import Paths
from tests.support.client import KEY, add_provider, eventually

URL = "https://api.example.test/v1"


@pytest.fixture
def other(tmp_path_factory):
    return Home(Paths.under(tmp_path_factory.mktemp("other")))


def names(home):
    home.refresh()
    return [provider.name for provider in home.config.value.providers]


def test_two_computers_share_providers_but_not_keys(home, other, tmp_path):
    ours, theirs = add_provider(home, URL, name="Ours"), add_provider(other, URL, "x", name="Theirs")
    home.config.use_folder(tmp_path)
    other.config.use_folder(tmp_path)
    assert names(home) == names(other) == names(Home(home.paths)) == ["Ours", "Theirs"]
    assert (home.vault.lacks_key(ours), home.vault.lacks_key(theirs)) == (False, True)
    assert home.config.conflicts() == other.config.conflicts() == []
    (file,) = tmp_path.iterdir()
    assert not any(private in file.read_text() for private in (KEY, home.state.value.token, str(home.paths.state)))
    home.config.use_folder(None)
    other.delete([(theirs.id, None)])
    assert (names(home), names(other)) == (["Ours", "Theirs"], ["Ours"])


def test_a_running_app_follows_the_folder_and_updates_vs_code(service, other, tmp_path, tmp_path_factory):
    service.connections.connect(editor := tmp_path_factory.mktemp("editor"))
    service.home.config.use_folder(tmp_path)
    other.config.use_folder(tmp_path)
    add_provider(other, URL, "from-afar")
    assert eventually(lambda: "from-afar" in (editor / "chatLanguageModels.json").read_text())


@pytest.mark.parametrize(
    "interrupt", [lambda file: file.write_bytes(file.read_bytes()[:50]), lambda file: file.unlink()]
)
def test_a_half_written_or_missing_file_loses_nothing(home, tmp_path, interrupt):
    add_provider(home, URL)
    home.config.use_folder(tmp_path)
    whole = home.config.path.read_bytes()
    interrupt(home.config.path)
    assert names(home) == names(Home(home.paths)) == ["Acme"]
    with pytest.raises(AddiError):
        home.set_settings(theme="dark")
    home.config.path.write_bytes(whole)
    assert (names(home), home.config.problem) == (["Acme"], None)


def test_a_version_that_was_overwritten_is_kept_as_a_conflict(home, other, tmp_path):
    home.config.use_folder(tmp_path)
    other.config.use_folder(tmp_path)
    common = home.config.path.read_bytes()
    add_provider(home, URL, name="Ours")
    home.config.path.write_bytes(common)
    add_provider(other, URL, name="Theirs")
    assert names(home) == ["Theirs"]
    (conflict,) = home.config.conflicts()
    assert [incoming.provider.name for incoming in read.parse(conflict.read_bytes())] == ["Ours"]


def test_a_sync_programs_conflicted_copy_is_noticed(home, tmp_path):
    home.config.use_folder(tmp_path)
    (copy := tmp_path / "addi-desktop (conflicted copy).json").write_text("{}")
    assert home.config.conflicts() == [copy]
    home.config.settle(copy)
    assert home.config.conflicts() == []


def test_a_damaged_file_in_the_folder_is_not_overwritten(home, tmp_path):
    (tmp_path / "addi-desktop.json").write_text("{")
    with pytest.raises(AddiError, match=r"addi-desktop\.json is damaged"):
        home.config.use_folder(tmp_path)
    assert not home.config.is_synced


def test_a_folder_that_appears_later_is_noticed(service, tmp_path):
    (folder := tmp_path / "cloud").mkdir()
    service.home.config.use_folder(folder)
    folder.rename(tmp_path / "away")
    eventually(lambda: service.home.config.problem)
    (tmp_path / "away").rename(folder)
    assert eventually(lambda: not service.home.config.problem)
