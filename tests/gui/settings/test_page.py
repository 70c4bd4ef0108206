import configparser
import plistlib
import shlex
import threading
from pathlib import Path

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QLineEdit

from addi_desktop.config.types import Capabilities, Model
from addi_desktop.system import autostart
from tests.support.catalog import entry, source
from tests.support.client import add_provider
from tests.support.upstream import Answer

URL = "https://api.example.test/v1"
NEWER = source(only=(URL, {"m": entry(1000, last_updated="2031-02-03")}))
COMMAND = ["/opt/my apps/addi", "--home", '/a "b" 100%']


@pytest.fixture(autouse=True)
def page(window):
    return window.open("settings")


def test_the_login_entry_of_each_system_keeps_its_words_apart():
    assert plistlib.loads(autostart.entry("darwin", COMMAND))["ProgramArguments"] == COMMAND
    assert autostart.entry("win32", COMMAND) == b'"/opt/my apps/addi" --home "/a \\"b\\" 100%"'
    desktop = configparser.ConfigParser()  # It reads %% as a desktop entry does.
    desktop.read_string(autostart.entry("linux", COMMAND).decode())
    assert shlex.split(desktop["Desktop Entry"]["Exec"].replace("\\\\", "\\")) == COMMAND


def test_start_at_login_and_start_hidden(user, service):
    user.click("Start at login")
    user.click("Start hidden in the tray")
    user.until(lambda: autostart.is_enabled() and service.home.state.value.start_hidden)
    assert str(service.paths.config) in autostart.stored().decode()
    user.until(lambda: user.find("Start at login").isChecked())
    user.click("Start at login")
    user.until(lambda: not autostart.is_enabled())


def test_renewing_the_token_updates_vs_code_and_ends_the_old_one(user, service, client, tmp_path):
    add_provider(service.home, URL)
    service.connections.connect(tmp_path)
    old = service.home.state.value.token
    user.click("Renew…")
    user.click("Renew")
    user.until(lambda: not any(old in file.read_text() for file in tmp_path.iterdir()))
    assert service.home.state.value.token in (tmp_path / "chatLanguageModels.json").read_text()
    assert client.get("/v1/models").status_code == 401


def test_updating_the_catalogue_can_fail_be_cancelled_and_succeed(user, service, upstream, monkeypatch):
    monkeypatch.setattr("addi_desktop.service.SOURCE_URL", f"{upstream.origin}/api.json")
    upstream.script(Answer([b"<html>"]), Answer([threading.Event()]), Answer([NEWER]))
    user.sees(shipped := f"Date: {service.home.catalog.value.date}.")
    assert "© models.dev, MIT licence" in user.text() and not upstream.requests
    user.press(user.find("Update from models.dev"), "Space")
    user.sees("the old one stays")
    assert user.find("Update from models.dev").hasFocus()
    user.click("Update from models.dev")
    user.until(lambda: len(upstream.requests) == 2)
    user.click("Cancel")
    user.until(upstream.requests[1].hung_up.is_set)
    assert shipped in user.text() and "the old one stays" not in user.text()
    user.click("Update from models.dev")
    user.sees("Date: 2031-02-03. Providers: 1.")


def test_updating_the_catalogue_from_a_file(user, tmp_path):
    (file := tmp_path / "api.json").write_bytes(NEWER)
    user.click("Update from a file…")
    user.until(lambda: isinstance(user.front, QFileDialog))
    user.front.findChild(QLineEdit).setText(str(file))
    user.front.accept()
    user.sees("Date: 2031-02-03. Providers: 1.")


def test_a_model_typed_in_the_form_gets_the_default_family_and_version(qtbot, user, window, service):
    home = service.home
    for name, text in (("Family", " 团队 "), ("Version", "7")):
        user.type(name, text)
        qtbot.keyClick(user.find(name), Qt.Key.Key_Return)
    user.until(lambda: home.config.value.settings.default_model_version == "7")
    provider, page = add_provider(home, URL), window.open("models")
    page.spawn(page.pane.start_new(provider.id))
    user.type("Model id", "typed")
    user.click("Save")
    _, model = user.until(lambda: home.config.value.find("typed"))
    assert (model.family, model.version) == ("团队", "7")


def test_choosing_and_leaving_a_synced_folder(user, service, tmp_path):
    user.click("Sync through a folder…")
    user.until(lambda: isinstance(user.front, QFileDialog))
    user.front.setDirectory(str(tmp_path))
    user.front.accept()
    user.sees(str(tmp_path / "addi-desktop.json"))
    user.click("Stop syncing")
    user.sees(str(service.paths.config / "config.json"))


def test_remove_my_data_leaves_nothing_behind(qtbot, user, window, service, system_keyring, tmp_path):
    add_provider(service.home, URL)
    service.connections.connect(tmp_path)
    autostart.set_enabled(True)
    user.click("Remove my data…")
    with qtbot.waitSignal(window.context.ended):
        user.click("Remove and quit")
    service.stop()
    assert system_keyring.entries() == {}
    assert [path for folder in (tmp_path, Path.home()) for path in folder.rglob("*") if path.is_file()] == []


def test_the_vision_model_is_off_until_one_with_vision_is_picked(user, page):
    home = page.home
    provider = add_provider(home, URL, "blind", Model(id="eyes", capabilities=Capabilities(image_input=True)))
    box = user.until(lambda: user.find("Described by"))
    user.until(lambda: box.count() > 1)
    assert [box.itemText(at) for at in range(box.count())] == ["Off", "eyes · Acme"]
    assert (box.currentText(), home.config.value.settings.vision_model) == ("Off", "")
    user.choose("Described by", "eyes · Acme")
    user.sees("The images go to Acme.")
    home.set_enabled([provider.id], False)
    user.sees("Pick another.")
    assert box.currentText() == home.config.value.settings.vision_model == "eyes"
    home.delete([(provider.id, None)])
    user.until(lambda: box.currentText() == "Off")
