import time
import tomllib

import pytest

from addi_desktop.activity.records import Record
from addi_desktop.clients.terminal.connections import AGENTS
from addi_desktop.gui.clients import menus
from addi_desktop.gui.tray import Tray
from tests.support.client import add_provider

URL = "https://api.example.test/v1"
CODEX = AGENTS["codex"]


@pytest.fixture
def config(service, monkeypatch):
    monkeypatch.setenv("PATH", "")
    add_provider(service.home, URL, "a", "b&c")
    (path := CODEX.files()[0]).parent.mkdir()
    path.write_text('model = "mine"\n')
    return path


def model_in(config):
    return tomllib.loads(config.read_text("utf-8"))["model"]


def test_an_agent_that_is_found_is_connected_switched_and_disconnected(user, window, service, config):
    window.open("clients")
    user.sees("Not found: Claude Code, OpenCode, Copilot CLI.")
    user.choose("Model of Codex", "b&c")
    user.click("Connect")
    user.until(lambda: user.find("Disconnect") and model_in(config) == "b&c")
    user.sees("No request yet")
    service.journal.add(Record(time.time() - 200, "Codex", "a", "ok"))
    user.sees("Last request 3 min ago")
    user.choose("Model of Codex", "a")
    user.until(lambda: model_in(config) == "a")
    user.click("Disconnect")
    user.until(lambda: config.read_text() == 'model = "mine"\n')


@pytest.mark.parametrize("is_grouped", [False, True])
def test_the_tray_switches_an_agents_model(user, window, service, config, monkeypatch, is_grouped):
    def submenu(menu, title):
        return next((action.menu() for action in menu.actions() if action.text() == title), None)

    monkeypatch.setattr(menus, "MOST_UNGROUPED", 1 if is_grouped else 2)
    tray = Tray(window.context, window)
    service.agents.connect(CODEX)
    menu = user.until(lambda: submenu(tray.menu, "Codex: a"))
    items = (submenu(menu, "Acme") if is_grouped else menu).actions()
    assert [(item.text(), item.isChecked()) for item in items] == [("a", True), ("b&&c", False)]
    items[1].trigger()
    user.until(lambda: submenu(tray.menu, "Codex: b&&c"))
    user.until(lambda: model_in(config) == "b&c")


def test_quitting_names_the_agents_that_will_stop(qtbot, user, window, service, config):
    for name in ("codex", "claude", "opencode"):
        service.agents.connect(AGENTS[name])
    other = AGENTS["opencode"].files()[0]
    other.write_text(other.read_text().replace("addi/a", "other/x"))
    with qtbot.assertNotEmitted(window.context.ended):
        user.click("Quit")
        user.sees("again: Claude Code, Codex.")
    with qtbot.waitSignal(window.context.ended):
        user.click("Quit")
