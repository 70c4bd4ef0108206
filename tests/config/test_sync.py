import pytest

from addi_desktop.config.catalog import Catalog
from addi_desktop.config.exchange import read
from addi_desktop.config.paths import Paths
from addi_desktop.errors import AddiError
from tests.support.client import KEY, add_provider, eventually

URL = "https://api.example.test/v1"


@pytest.fixture
def other(tmp_path_factory):
    return Catalog(Paths.under(tmp_path_factory.mktemp("other")))


def names(catalog):
    catalog.refresh()
    return [provider.name for provider in catalog.config.value.providers]


def test_two_computers_share_providers_but_not_keys(catalog, other, tmp_path):
    ours, theirs = add_provider(catalog, URL, name="Ours"), add_provider(other, URL, "x", name="Theirs")
    catalog.config.use_folder(tmp_path)
    other.config.use_folder(tmp_path)
    assert names(catalog) == names(other) == names(Catalog(catalog.paths)) == ["Ours", "Theirs"]
    assert (catalog.vault.lacks_key(ours), catalog.vault.lacks_key(theirs)) == (False, True)
    assert catalog.config.conflicts() == other.config.conflicts() == []
    (file,) = tmp_path.iterdir()
    assert not any(
        private in file.read_text() for private in (KEY, catalog.state.value.token, str(catalog.paths.state))
    )
    catalog.config.use_folder(None)
    other.delete([(theirs.id, None)])
    assert (names(catalog), names(other)) == (["Ours", "Theirs"], ["Ours"])


def test_a_running_app_follows_the_folder_and_updates_vs_code(service, other, tmp_path, tmp_path_factory):
    service.connections.connect(editor := tmp_path_factory.mktemp("editor"))
    service.catalog.config.use_folder(tmp_path)
    other.config.use_folder(tmp_path)
    add_provider(other, URL, "from-afar")
    assert eventually(lambda: "from-afar" in (editor / "chatLanguageModels.json").read_text())


@pytest.mark.parametrize(
    "interrupt", [lambda file: file.write_bytes(file.read_bytes()[:50]), lambda file: file.unlink()]
)
def test_a_half_written_or_missing_file_loses_nothing(catalog, tmp_path, interrupt):
    add_provider(catalog, URL)
    catalog.config.use_folder(tmp_path)
    whole = catalog.config.path.read_bytes()
    interrupt(catalog.config.path)
    assert names(catalog) == names(Catalog(catalog.paths)) == ["Acme"]
    with pytest.raises(AddiError):
        catalog.set_settings(theme="dark")
    catalog.config.path.write_bytes(whole)
    assert (names(catalog), catalog.config.problem) == (["Acme"], None)


def test_a_version_that_was_overwritten_is_kept_as_a_conflict(catalog, other, tmp_path):
    catalog.config.use_folder(tmp_path)
    other.config.use_folder(tmp_path)
    common = catalog.config.path.read_bytes()
    add_provider(catalog, URL, name="Ours")
    catalog.config.path.write_bytes(common)
    add_provider(other, URL, name="Theirs")
    assert names(catalog) == ["Theirs"]
    (conflict,) = catalog.config.conflicts()
    assert [incoming.provider.name for incoming in read.parse(conflict.read_bytes())] == ["Ours"]


def test_a_sync_programs_conflicted_copy_is_noticed(catalog, tmp_path):
    catalog.config.use_folder(tmp_path)
    (copy := tmp_path / "addi-desktop (conflicted copy).json").write_text("{}")
    assert catalog.config.conflicts() == [copy]
    catalog.config.settle(copy)
    assert catalog.config.conflicts() == []


def test_a_damaged_file_in_the_folder_is_not_overwritten(catalog, tmp_path):
    (tmp_path / "addi-desktop.json").write_text("{")
    with pytest.raises(AddiError, match=r"addi-desktop\.json is damaged"):
        catalog.config.use_folder(tmp_path)
    assert not catalog.config.is_synced


def test_a_folder_that_appears_later_is_noticed(service, tmp_path):
    (folder := tmp_path / "cloud").mkdir()
    service.catalog.config.use_folder(folder)
    folder.rename(tmp_path / "away")
    eventually(lambda: service.catalog.config.problem)
    (tmp_path / "away").rename(folder)
    assert eventually(lambda: not service.catalog.config.problem)
