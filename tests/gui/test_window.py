import gc
import json
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QComboBox,
    QHeaderView,
    QLabel,
    QLineEdit,
    QPlainTextEdit,
    QWidget,
)

from addi_desktop import i18n
from addi_desktop.gui import language
from addi_desktop.gui.context import GuiContext
from addi_desktop.gui.tray import Tray
from addi_desktop.gui.window import PAGES, SMALLEST
from tests.support.client import add_provider, request
from tests.tools.support import global_folder, write

URL = "https://api.example.test/v1"


def test_the_language_switches_without_a_restart_and_keeps_typed_text(user, window):
    user.click("Add provider")
    user.type("Name", "Half done")
    window.open("settings")
    user.choose("Language", "简体中文")
    user.sees("默认上限")
    user.sees("正在 127.0.0.1")
    assert window.sidebar.item(0).text() == "模型"
    assert QApplication.translate("QPlatformTheme", "Cancel") == "取消"
    assert window.open("models").pane.form.name.raw == "Half done"


def test_the_compiled_catalogue_gives_every_string(window):
    i18n.set_language("zh_CN")
    language.apply()
    assert [s for s, text in i18n.read_catalogue(i18n.CATALOGUE).items() if i18n._lookup(s) != text] == []


def test_the_theme_switches(user, window):
    window.open("settings")
    for name, dark in (("Dark", True), ("Light", False)):
        user.choose("Theme", name)
        user.until(lambda dark=dark: (window.palette().color(QPalette.ColorRole.Window).lightness() < 128) == dark)


def test_default_limits_and_the_port_reach_vs_code(user, window, service, tmp_path):
    add_provider(service.home, URL)
    service.connections.connect(tmp_path)
    window.open("settings")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        user.type("Port", str(port))
        user.press(user.find("Port"), "Return")
        user.sees(f"Port {port} cannot be used")
    user.press(user.find("Port"), "Return")
    user.sees(f"Serving on 127.0.0.1:{port}")
    user.type("Input limit", "64k")
    user.press(user.find("Input limit"), "Return")
    user.until(lambda: user.find("Input limit").text() == "64,000")
    (entry,) = json.loads((tmp_path / "chatLanguageModels.json").read_text())[0]["models"]
    assert (entry["maxInputTokens"], entry["url"]) == (64_000, f"http://127.0.0.1:{port}/v1/chat/completions")


def test_a_damaged_config_is_reported_and_can_be_restored(user, service):
    provider, path = add_provider(service.home, URL), service.home.config.path
    path.write_text('{"providers": [')
    user.sees("is damaged")
    user.click("Restore")
    user.sees("The last good copy is back")
    assert service.home.config.value.providers == [provider]
    assert [file.read_text() for file in path.parent.glob("config.damaged-*")] == ['{"providers": [']


def test_another_installations_entry_is_replaced_only_on_request(user, window, service, tmp_path):
    add_provider(service.home, URL)
    service.connections.connect(tmp_path)
    file, ours = tmp_path / "chatLanguageModels.json", service.home.state.value.installation
    file.write_text(file.read_text().replace(ours, "theirs"), newline="\n")
    window.open("clients")
    user.sees("Used by another Addi")
    user.click("Replace…")
    user.click("Replace")
    user.until(lambda: ours in file.read_text())
    user.until(lambda: "another Addi" not in user.text())
    user.click("Disconnect")
    user.until(lambda: not file.exists())


def test_the_token_is_masked_but_copied_whole(user, window, service):
    window.open("clients")
    token = service.home.state.value.token
    assert token not in user.find("API key").text()
    user.click("Copy API key")
    assert QApplication.clipboard().text() == token


def test_the_tray_shows_the_state_and_pauses(user, window, service, client):
    tray = Tray(window.context, window)
    next(action for action in tray.menu.actions() if action.text() == "Pause").trigger()
    user.until(lambda: tray.state == "paused")
    assert client.post("/v1/chat/completions", json=request()).json()["error"]["code"] == "paused"
    user.click("Resume")
    user.until(lambda: tray.state == "serving")


def test_the_status_bar_counts_the_tools_that_are_served(user, window, service, tmp_path):
    first = write(global_folder() / "a.yml", "echo")
    write(tmp_path / ".addi/public/b.yml", "echo")
    service.registry.workspaces.set_trusted(tmp_path, False)
    window.context.spawn(window, window.status.tools.follow())
    user.until(lambda: user.find("1 tool"))
    service.registry.workspaces.set_trusted(tmp_path, True)
    user.click("2 tools")
    user.sees("Your scripts as tools")
    first.unlink()
    service.registry.workspaces.set_trusted(tmp_path, False)
    user.until(window.status.tools.isHidden)


def test_a_blocked_keyring_shows_in_the_window_and_the_tray_until_it_answers(user, window, service, slow_keyring):
    tray, messages = Tray(window.context, window), []
    tray.showMessage = lambda _title, text, _icon: messages.append(text)
    provider = add_provider(service.home, URL)
    window.hide()
    user.until(lambda: not window.isActiveWindow())
    slow_keyring.block()
    saving = window.page.spawn(window.context.with_keys(window, lambda: service.home.set_key(provider.id, "sk-new")))
    user.until(lambda: tray.state == "problem")
    window.open("clients")
    user.sees("Unlock it")
    slow_keyring.unblock()
    user.until(lambda: saving.done() and tray.state == "serving" and "Unlock it" not in user.text())
    assert service.home.vault.credentials(provider).key == "sk-new"
    assert len(messages) == 1 and "Unlock it" in messages[0]


def test_quitting_ends_a_save_that_waits_for_the_keyring(user, service, slow_keyring):
    provider, context = add_provider(service.home, URL), GuiContext(service)
    slow_keyring.block()
    with ThreadPoolExecutor() as threads:
        saving = threads.submit(service.home.set_key, provider.id, "sk-new")
        user.sees("Unlock it")
        context.close()
        assert saving.exception(10).code == "keyring_locked"


def test_no_other_thread_frees_what_a_closed_window_leaves(window, service):
    GuiContext(service).close()
    assert not gc.isenabled()


def test_with_no_tray_the_window_stays_reachable(window):
    window.put_away()
    assert window.isVisible() and window.isMinimized()


def test_quitting_offers_to_save_and_stays_if_that_fails(qtbot, user, window):
    user.click("Add provider")
    user.type("Name", "Half done")
    with qtbot.assertNotEmitted(window.context.ended):
        user.click("Quit")
        user.sees("Save the changes")
        user.click("Save")  # It has no address yet.
        user.sees("Enter the provider's address")
        user.click("Quit")
        user.sees("Save the changes")
    with qtbot.waitSignal(window.context.ended):
        user.click("Discard")


@pytest.mark.parametrize("wording", ["en", "zh_CN"])
def test_every_page_fits_a_small_screen_with_named_inputs_and_plain_labels(user, window, service, wording):
    provider = add_provider(service.home, URL, "x" * 300, name="<img src=x> " * 30)
    service.home.set_settings(language=wording)
    for ref in ((provider.id, None), (provider.id, provider.models[0].sid)):
        task = window.page.spawn(window.page.pane.edit(ref))
        user.until(task.done)
        check(window)
    for name in PAGES:
        window.open(name)
        check(window)


def check(window):
    QApplication.processEvents()
    assert window.minimumSizeHint().boundedTo(SMALLEST) == window.minimumSizeHint()
    for widget in filter(QWidget.isVisible, window.findChildren(QWidget)):
        if isinstance(widget, QLabel):
            assert widget.textFormat() == Qt.TextFormat.PlainText, widget.text()
        elif isinstance(widget, QHeaderView) or isinstance(widget.parent(), QComboBox | QLineEdit):
            continue
        elif isinstance(widget, QLineEdit | QPlainTextEdit | QComboBox | QAbstractItemView | QAbstractButton):
            assert widget.accessibleName() or (isinstance(widget, QAbstractButton) and widget.text()), widget
