import json
from unittest.mock import AsyncMock

import pytest
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication

from tests.gui.chat.support import answered, say
from tests.support.upstream import calls, error, says


@pytest.fixture
def editor(user, page, service, open_window, tmp_path):
    (tmp_path / "a.txt").write_text("one\nmarmalade\n")
    editor = open_window(tmp_path, service)
    editor.open(tmp_path / "a.txt", 2, 2)
    come_back(page)
    user.sees("a.txt:2")
    return editor


def come_back(page):
    QApplication.sendEvent(page, QEvent(QEvent.Type.WindowActivate))


def talk(user, page, upstream, answer, *before):
    upstream.script(*before, says(answer))
    say(user, "fix this")
    answered(user, page, answer)
    return json.dumps(upstream.requests[-1].body["messages"])


def test_a_message_takes_what_the_chip_showed_also_when_it_is_regenerated(user, page, editor, upstream, tmp_path):
    (tmp_path / "b.txt").write_text("hunter2\n")
    editor.open(tmp_path / "b.txt", 1, 1)
    sent = talk(user, page, upstream, "A", calls("get_current_file_path", {}))
    assert sent.count("marmalade") == 2 and "hunter2" not in sent
    user.sees("b.txt:1")
    upstream.script(says("B"))
    user.click("Regenerate")
    answered(user, page, "B")
    assert b"marmalade" in upstream.requests[-1].raw and b"hunter2" not in upstream.requests[-1].raw
    chats = page.service.agent.chats
    assert chats.load(*chats.headers()).entries[0].focus.place.text.splitlines() == ["marmalade"]


def test_a_removed_chip_stays_away_from_the_message_and_the_tool(user, page, editor, upstream, tmp_path):
    user.click("Leave the editor's file out")
    for answer in "AB":
        editor.type(f"one\nmarmalade {answer}\n")
        sent = talk(user, page, upstream, answer, calls("get_current_file_path", {}, answer))
        assert "marmalade" not in sent and "cannot see" in sent and page.bar.editor.isHidden()
    editor.open(tmp_path / "a.txt", 1, 2)
    come_back(page)
    user.sees("a.txt:1-2")
    user.click("Leave the editor's file out")
    page.chats.new_wanted.emit()
    user.until(lambda: not page.conversation.chat.entries and page.bar.editor.focus)


def test_going_on_after_a_failure_keeps_what_the_message_took(user, page, editor, upstream):
    upstream.script(error(400, "No"))
    say(user, "fix this")
    user.until(lambda: user.find("Try again"))
    upstream.script(calls("get_current_file_path", {}), says("A"))
    user.click("Try again")
    answered(user, page, "A")
    assert "marmalade" in upstream.requests[-1].body["messages"][-1]["content"]


def test_a_secret_gets_no_chip_and_asking_about_it_asks_first(user, page, editor, upstream, tmp_path):
    (tmp_path / ".env").write_text("hunter2\n")
    editor.open(tmp_path / ".env", 1, 1)
    come_back(page)
    user.until(page.bar.editor.isHidden)
    editor.run("addi.ask")
    user.sees(".env:1")
    say(user, "fix this")
    user.click("Decline")
    answered(user, page, "Hello")
    assert b"hunter2" not in upstream.requests[-1].raw and "hunter2" not in str(page.conversation.chat.log)


def test_asking_about_a_problem_opens_a_chat_in_that_workspace(user, page, upstream, open_window, tmp_path_factory):
    talk(user, page, upstream, "A")
    user.window.open("models")
    (file := (root := tmp_path_factory.mktemp("other")) / "b.zig").write_text("one\ntwo\n")
    editor = open_window(root, page.service)
    editor.open(file)
    editor.report(file, [2, "no such name"])
    user.until(lambda: "check" in editor.status())
    editor.quickFix()
    user.sees("b.zig:2 · problems: 1")
    assert page.conversation.chat.header.workspace == root and not page.conversation.chat.entries
    sent = talk(user, page, upstream, "B")
    assert "b.zig:2: error: no such name" in sent and r"2\ttwo" in sent
    user.until(lambda: page.bar.editor.text.text() == "b.zig")


def test_undo_waits_for_unsaved_typing_and_for_a_silent_editor(user, page, editor, upstream, tmp_path, monkeypatch):
    page.bar.write.setChecked(True)
    talk(user, page, upstream, "A", calls("write_file", {"path": "a.txt", "content": "jam"}))
    editor.type("typed")
    user.click("Undo")
    user.sees("First save or revert the editor's unsaved changes to: a.txt")
    assert (tmp_path / "a.txt").read_text() == "jam"
    editor.type("jam", False)
    (window,) = page.service.windows.all
    with monkeypatch.context() as patch:
        patch.setattr(window, "ask", AsyncMock(return_value={"isSilent": True}))
        user.click("Undo")
        user.sees("the editor does not answer")
    user.click("Undo")
    user.until(lambda: "marmalade" in (tmp_path / "a.txt").read_text())
