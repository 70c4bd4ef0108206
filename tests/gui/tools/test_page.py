import threading
from pathlib import Path

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction

from addi_desktop.gui.tools import browser, details
from addi_desktop.system import files
from addi_desktop.tools import builtin
from addi_desktop.tools.functions import tool
from addi_desktop.tools.types import Approval, ToolContext
from tests.tools.support import SLEEPER, global_folder, has_ended, has_line, python, source, write


@pytest.fixture
def page(user, window):
    return user.until(lambda: window.open("tools").browser)


@pytest.fixture
def choose(user, page):
    def choose(key):
        user.until(lambda: page.tree.row(str(key)))
        page.tree.setCurrentItem(page.tree.item_by_key[str(key)])
        user.until(lambda: page.view.shown.key == str(key) or user.front is not user.window)
        return page.view

    return choose


def names(service, mode="mcp", *workspaces):
    return [tool.name for tool in service.registry.tools(mode, workspaces)]


def test_the_registry_is_not_loaded_on_the_windows_thread(user, window, monkeypatch):
    threads = []
    monkeypatch.setattr(builtin, "builtins", lambda: threads.append(threading.current_thread()) or [])
    window.open("tools")
    user.sees("Your scripts as tools")
    assert len(threads) == 1 and threads != [threading.main_thread()]


def test_a_new_tool_is_made_from_a_template_and_run(user, page, service):
    user.click("New tool…")
    user.type("Name", "no good")
    user.click("Create")
    user.sees("English letters")
    user.type("Name", "greet")
    user.click("Create")
    user.sees("No problems found.")
    assert "greet" in names(service)
    page.view.tabs.setCurrentWidget(page.view.panel)
    user.click("Run")
    user.sees("A required input is missing: who")
    user.type("who *", '<b>"A"')
    user.type("times", "2")
    user.click("Run")
    user.sees("Done in")
    assert page.view.panel.output.toPlainText() == 'Hello, <b>"A"!\n' * 2
    user.until(lambda: page.view.calls.table.topLevelItemCount() == 1)


def test_live_output_and_stop(user, page, choose, service, tmp_path):
    service.registry.workspaces.set_trusted(tmp_path, True)
    view = choose(write(tmp_path / ".addi/public/slow.yml", SLEEPER))
    view.tabs.setCurrentWidget(view.panel)
    user.click("Run")
    user.until(lambda: view.panel.output.toPlainText() == "so far\n" and has_line(tmp_path / "pid"))
    assert user.window.page.is_dirty
    user.click("Stop")
    user.sees("Stopped.")
    user.until(lambda: has_ended(tmp_path / "pid"))
    assert not page.is_dirty


def test_editing_shows_errors_and_keeps_the_files_form(user, page, choose):
    path = write(global_folder() / "a.yml", "echo")
    path.write_bytes(source("echo").replace("\n", "\r\n").encode("utf-8-sig"))
    editor = choose(path).editor
    user.type("YAML", source("${{ nope }}"))
    user.sees("Errors: 1.")
    assert editor.problems.item(0).text().startswith("line 7: error: nope is unknown")
    user.type("YAML", source("echo\xa0b"))
    user.sees("No problems found.")
    user.click("Save")
    user.until(lambda: not page.is_dirty)
    assert path.read_bytes() == source("echo\xa0b").replace("\n", "\r\n").encode("utf-8-sig")


def test_neither_typed_text_nor_an_outside_edit_is_lost(user, page, choose):
    path = write(global_folder() / "a.yml", "echo")
    editor = choose(path).editor
    write(path, "echo outside")
    user.until(lambda: "outside" in editor.box.text)
    user.type("YAML", "typed")
    write(path, "echo again")
    choose("addi_server_info")
    user.click("Save")
    user.sees("changed or removed outside Addi")
    user.click("Cancel")
    user.until(lambda: page.tree.selected.key == str(path))
    assert editor.box.text == "typed" and "again" in path.read_text()


def test_the_editor_indents_and_can_be_left_by_keyboard(user, choose, qtbot):
    box = choose(write(global_folder() / "a.yml", "echo")).editor.box
    user.type("YAML", "  - env:")
    for key in (Qt.Key.Key_Return, Qt.Key.Key_A, Qt.Key.Key_Tab, Qt.Key.Key_Backtab, Qt.Key.Key_Backtab):
        qtbot.keyClick(box, key)
    assert box.text == "  - env:\n    a"
    user.press(box, "Escape")
    assert not box.hasFocus()


def test_a_workspace_is_trusted_and_a_tool_approved(user, page, choose, service, tmp_path):
    path = write(tmp_path / ".addi/public/a.yml", python("open('ran', 'x').close()"), read_only=True)
    service.registry.workspaces.locate(None, [tmp_path])
    user.sees("has tools of its own")
    view = choose(path)
    view.tabs.setCurrentWidget(view.panel)
    user.click("Run")
    user.sees("Failed.")
    assert not (tmp_path / "ran").exists()
    user.click("Trust")
    user.click("Approve")
    user.sees("Approved as read-only")
    assert "a" in names(service, "ask", tmp_path) and "has tools of its own" not in user.text()
    choose(tmp_path)
    user.click("Stop trusting")
    user.until(lambda: "a" not in names(service, "mcp", tmp_path))
    user.click("Remove from list")
    user.until(lambda: not page.tree.row(str(tmp_path)))


def test_adding_a_workspace_does_not_trust_it(user, page, service, tmp_path, monkeypatch):
    async def pick(*_):
        return tmp_path

    monkeypatch.setattr(browser, "pick_folder", pick)
    user.click("Add workspace…")
    user.sees("read them before you trust it")
    assert service.registry.workspaces.all() == [tmp_path]


def test_built_in_tools_have_switches_and_ask_here(user, page, choose, service):
    @tool()
    async def clean(context: ToolContext, targets: list[str]) -> str:
        await context.require(Approval("command", "Run it?", "make clean"))
        return "+".join(targets)

    service.registry.builtins.append(clean)
    page.refresh()
    view = choose("clean")
    assert view.shown.switches == (("agent", True), ("mcp", False))
    user.click("MCP")
    user.until(lambda: "clean" in names(service) and ("mcp", True) in page.tree.row("clean").switches)
    page.tree.item_by_key["clean"].setCheckState(2, Qt.CheckState.Unchecked)
    user.until(lambda: "clean" not in names(service, "agent") and not user.find("Agent").isChecked())
    user.type("targets *", "a\nb")
    user.click("Run")
    user.click("Allow")
    user.until(lambda: view.panel.output.toPlainText() == "a+b")


def test_search_and_clashes(user, page, choose):
    write(global_folder() / "a.yml", "echo", name="same", description="Deploys the site.")
    choose(write(global_folder() / "b.yml", "echo", name="same"))
    user.sees("a.yml has the same name")
    user.type("Search", "SITE global")
    shown = [key for key, item in page.tree.item_by_key.items() if not item.isHidden()]
    assert shown == [str(global_folder()), str(global_folder() / "a.yml")]


def test_the_run_form_follows_the_file_and_keeps_what_was_typed(user, choose):
    path = write(global_folder() / "a.yml", "echo", inputs={"kept": {}, "old": {}})
    view = choose(path)
    view.tabs.setCurrentWidget(view.panel)
    user.type("kept", "typed")
    write(path, "echo", inputs={"kept": {}, "new": {}})
    user.until(lambda: user.find("new"))
    assert not user.find("old") and user.find("kept").toPlainText() == "typed"


def test_a_file_that_is_held_for_a_moment_still_goes_to_the_trash(user, choose, monkeypatch, tmp_path):
    class File(str):
        def moveToTrash(self):
            return not next(refusals, False) and bool(Path(self).rename(tmp_path / "trashed"))

    refusals = iter([True, True])
    monkeypatch.setattr(files, "PATIENCE_SECONDS", 3)
    monkeypatch.setattr(details, "QFile", File)
    view = choose(file := write(global_folder() / "slow.yml", SLEEPER))
    next(action for action in view.findChildren(QAction) if action.text() == "Move to trash").trigger()
    user.sees("to the trash?")
    user.click("Move to trash")
    user.until((tmp_path / "trashed").exists)
    assert not file.exists()
