import json

import pytest
from PySide6.QtWidgets import QApplication, QFileDialog

from addi_desktop.config.transfer import read
from addi_desktop.config.types import Model
from tests.config.transfer.support import PASSWORD, SCHEME_A, URL, record
from tests.support.client import KEY, add_provider


@pytest.fixture
def home(service):
    return service.home


def paste(window, content):
    QApplication.clipboard().setText(content if isinstance(content, str) else json.dumps(content))
    window.open("models").commands.import_clipboard.trigger()


def names(home):
    return [provider.name for provider in home.config.value.providers]


def test_the_preview_shows_what_changes_and_undo_restores_even_the_key(user, window, home, system_keyring):
    before = add_provider(home, URL, "kept", "lost", id="p1")
    entries = system_keyring.entries()
    moved = record({"id": "kept"}, {"id": "fresh"}, apiEndpoint="https://elsewhere.test/v1", apiKey="other-key")
    paste(window, [moved, record(id="p2", name="New", apiKey="new-key"), record(id="p3", name="Unwanted")])
    user.sees("https://elsewhere.test/v1")
    assert all(words in user.text() for words in (f"was {URL}", "New models: fresh", "removes them: lost"))
    user.choose("P", "Overwrite")
    user.choose("Unwanted", "Skip")
    user.click("Import")
    user.sees("Providers: 2. Models: 3.")
    assert names(home) == ["P", "New"]
    user.click("Undo")
    user.until(lambda: "Imported" not in user.text())
    assert (home.config.value.providers, system_keyring.entries()) == ([before], entries)


def test_keeping_both_twice_gives_one_copy(user, window, home):
    add_provider(home, URL, id="p1")
    for _ in range(2):
        paste(window, [record(apiEndpoint="https://elsewhere.test/v1")])
        user.sees("The saved key does not follow")
        user.choose("P", "Keep both")
        user.click("Import")
        user.click("Dismiss")
    assert names(home) == ["Acme", "P copy"]
    assert not home.vault.grant(home.config.value.providers[1]).names


def test_a_key_imported_without_an_address_goes_to_the_one_that_the_user_enters(user, window, home):
    paste(window, SCHEME_A)
    user.type("Password", "wrong")
    user.click("OK")
    user.sees("password is wrong")
    user.type("Password", PASSWORD)
    user.click("OK")
    user.click("Import")
    user.sees("Imported")
    window.page.spawn(window.page.pane.edit(("p1", None)))
    user.type("Endpoint", URL)
    user.click("Save")
    user.sees("Saved")
    assert home.vault.credentials(home.config.value.providers[0]).key == "sk-test"


def test_export_with_keys(user, window, home, tmp_path):
    add_provider(home, URL)
    window.refresh()
    window.page.commands.export.trigger()
    user.click("With keys…")
    user.type("Password", "1")
    user.click("OK")
    user.sees("at least 8")
    user.type("Password", PASSWORD)
    user.type("Once more", PASSWORD)
    user.click("OK")
    user.until(lambda: isinstance(user.front, QFileDialog))
    user.front.setDirectory(str(tmp_path))
    user.front.accept()
    user.sees("Exported to")
    assert read.parse((tmp_path / "addi-config.encrypted.txt").read_bytes(), PASSWORD).providers[0].key == KEY


def test_export_without_keys_leaves_an_encrypted_backup_alone(user, window, home, tmp_path):
    add_provider(home, URL)
    (backup := tmp_path / "addi-config.json").write_text(SCHEME_A)
    window.refresh()
    window.page.commands.export.trigger()
    user.click("Without keys")
    user.until(lambda: isinstance(user.front, QFileDialog))
    user.front.setOption(QFileDialog.Option.DontConfirmOverwrite)
    user.front.setDirectory(str(tmp_path))
    user.front.accept()
    user.sees("choose another file")
    assert backup.read_text() == SCHEME_A


def test_a_copy_that_cannot_be_merged_is_reviewed_like_an_import(user, home, tmp_path):
    home.config.use_folder(tmp_path)
    (tmp_path / "addi-desktop.sync-conflict-1.json").write_text(json.dumps({"providers": [record()]}))
    home.refresh()
    user.click("Review…")
    user.click("Import")
    user.until(lambda: names(home) == ["P"] and "could not be merged" not in user.text())


def test_by_default_an_import_keeps_the_models_that_the_file_lacks(user, window, home):
    add_provider(home, URL, "m", Model(id="mine", extra_header={"X-Token": "model-secret"}), id="p1")
    paste(window, [record({"id": "m"}, {"id": "theirs"}, apiKey="other-key", extraBody={"a": 1})])
    user.sees("replaces the saved one")
    assert "Changed fields: name, extraBody" in user.text()
    user.click("Import")
    user.sees("replaced the saved one (API key)")
    (provider,) = home.config.value.providers
    assert [model.id for model in provider.models] == ["m", "theirs", "mine"]
    assert home.vault.credentials(provider, provider.models[2]).headers == {"X-Token": "model-secret"}


def test_undo_says_what_became_of_a_provider_that_was_changed_since(user, window, home):
    add_provider(home, URL, id="p1")
    paste(window, [record(apiKey="other-key")])
    user.sees("The file's key replaces")
    user.click("Import")
    user.sees("Imported.")
    home.set_enabled(["p1"], False)
    user.click("Undo")
    user.sees("Its earlier version is back as Acme before import.")
