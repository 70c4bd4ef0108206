import threading

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QApplication

from addi_desktop.config.types import Model, Price
from addi_desktop.gui.chat.text_views import MarkdownView, Prose
from addi_desktop.gui.tray import Tray
from tests.gui.chat.support import answered, confirm_candidate, open_picker, pick_model, say, shown
from tests.support.client import add_provider
from tests.support.upstream import Answer, calls, chunk, ending, says


def talk(user, page, upstream, prompt, *answers):
    upstream.script(*answers[:-1], says(answers[-1]))
    say(user, prompt)
    answered(user, page, answers[-1])


def test_a_message_is_edited_and_both_versions_and_the_draft_stay(user, page, upstream):
    talk(user, page, upstream, "One", "A")
    talk(user, page, upstream, "Two", "B")
    user.type("Message", "Half a thought")
    user.click("Edit message")
    assert page.composer.toPlainText() == "One"
    talk(user, page, upstream, "Uno", "C")
    assert shown(page) == "Uno\nC" and page.composer.toPlainText() == "Half a thought"
    user.sees("2 / 2")
    user.click("Previous version")
    user.until(lambda: shown(page) == "One\nA\nTwo\nB")
    user.click("Next version")
    user.until(lambda: shown(page) == "Uno\nC")


def test_an_edit_is_only_discarded_on_request(user, page, upstream):
    talk(user, page, upstream, "One", "A")
    user.click("Edit message")
    user.press(page.composer, "Escape")
    user.until(lambda: not page.is_dirty)
    user.type("Message", "Draft")
    user.click("Edit message")
    user.type("Message", "Uno")
    user.click("Cancel editing")
    user.click("Cancel")
    user.click("New chat")
    user.until(lambda: page.composer.toPlainText() == "Uno\n\nDraft" and not user.find("Cancel editing"))


def test_another_model_answers_again_and_each_reply_has_its_figures(user, page, upstream):
    add_provider(page.home, upstream.url, Model(id="dear", price=Price(input=1000, output=2000)), name="深度")
    talk(user, page, upstream, "Hi", "First")
    upstream.script(Answer([chunk(content="Second"), go_on := threading.Event(), *ending()]), says("Third"))
    pick_model(user, "深度", by="Regenerate with another model")
    user.until(lambda: shown(page) == "Hi\nSecond")
    assert not user.find("Edit message")
    go_on.set()
    user.sees("dear (深度) · 11 tokens in, 7 out")
    assert " s · $0.03" in user.text() and [seen.body["model"] for seen in upstream.requests] == ["m", "dear"]
    user.click("Regenerate")
    user.sees("3 / 3")
    for _ in range(2):
        user.click("Previous version")
    user.sees("m (Acme) · 11 tokens in")
    user.click("Copy reply")
    assert QApplication.clipboard().text() == "First" and "$" not in user.text()


@pytest.mark.parametrize(("choice", "content"), [("Undo them first", "old"), ("Keep them", "new")])
def test_regenerating_offers_to_undo_the_files_first(user, page, upstream, tmp_path, choice, content):
    (tmp_path / "a.py").write_text("old")
    user.click("Allow writing")
    talk(user, page, upstream, "Go", calls("write_file", {"path": "a.py", "content": "new"}), "Done")
    upstream.script(says("Again"))
    for answer in ("Cancel", choice):
        user.click("Regenerate")
        user.sees("the model has changed: a.py")
        user.click(answer)
    answered(user, page, "Again")
    assert (tmp_path / "a.py").read_text() == content and len(upstream.requests) == 3
    user.click("Previous version")
    user.sees("Undone: a.py" if content == "old" else "Changed: a.py")


def test_an_edit_whose_undo_is_refused_stays_open(user, page, upstream, tmp_path):
    user.click("Allow writing")
    talk(user, page, upstream, "Go", calls("write_file", {"path": "a.py", "content": "1\n2\n3\n"}), "Done")
    user.click("Copy code")
    assert QApplication.clipboard().text() == "--- /dev/null\n+++ b/a.py\n@@ -0,0 +1,3 @@\n+1\n+2\n+3\n"
    (tmp_path / "a.py").write_text("mine")
    user.click("Edit message")
    say(user, "Go on")
    user.click("Undo them first")
    user.sees("Nothing was undone")
    user.until(lambda: page.composer.toPlainText() == "Go on" and user.find("Cancel editing"))
    assert "Done" in shown(page)


def test_a_refused_write_offers_to_switch_writing_on(user, page, upstream, tmp_path):
    talk(user, page, upstream, "Read", calls("read_file", {"path": "none"}), "Missing")
    assert "Failed" in user.text() and not user.find("Allow writing and continue")
    write = calls("write_file", {"path": "a.py", "content": "x"})
    talk(user, page, upstream, "Write", write, "I cannot")
    user.sees("Writing is off")
    upstream.script(write, says("Done"))
    user.click("Allow writing and continue")
    answered(user, page, "Done")
    assert (tmp_path / "a.py").exists() and user.find("Allow writing").isChecked()


def test_a_waiting_approval_is_announced_and_marked_until_it_is_answered(user, page, upstream, monkeypatch):
    told, tray = [], Tray(page.context, user.window)
    monkeypatch.setattr(tray, "showMessage", lambda _title, text, *_: told.append(text))
    go_on, call = threading.Event(), calls("run_in_terminal", {"command": "echo hi"})
    upstream.script(Answer([go_on, *call.parts]), says("Fine"))
    say(user, "Go")
    user.window.open("settings")
    go_on.set()
    user.until(lambda: "approval" in user.window.sidebar.item(2).toolTip() and tray.waiting.isVisible())
    assert told == ["Chat is waiting for your approval."]
    tray.messageClicked.emit()
    user.click("Decline")
    user.sees("Declined")
    user.until(lambda: not (user.window.sidebar.item(2).toolTip() or tray.waiting.isVisible()))


def test_the_picker_filters_by_name_and_provider_as_you_type(user, page, upstream, qtbot):
    add_provider(page.home, upstream.url, "big-1", "big-2", "blind", name="智谱")
    picker = open_picker(user)
    box = user.find("Search models")
    confirm_candidate(user, box, "智谱")
    qtbot.keyClicks(box, " BIG")
    assert picker.isVisible() and [line[:2] for line in picker.list.lines] == [("big-1", "智谱"), ("big-2", "智谱")]
    qtbot.keyClicks(box, "x")
    user.sees("No model matches")
    for key in (Qt.Key.Key_Return, Qt.Key.Key_Backspace, Qt.Key.Key_Down, Qt.Key.Key_Return):
        qtbot.keyClick(box, key)
    assert user.find("Model").text() == "big-2 · 智谱" and page.conversation.chat.header.model == "big-2"


def test_the_meter_follows_the_chat_and_the_model(user, page, upstream):
    add_provider(page.home, upstream.url, Model(id="small", max_input_tokens=10_000), name="Other")
    upstream.script(Answer([chunk(content="Hello"), *ending(prompt=9000)]))
    say(user, "Hi")
    user.sees("9.01k / ")
    assert page.bar.meter.property("role") == "muted"
    pick_model(user, "small")
    user.sees("9.01k / 10k")
    assert page.bar.meter.property("role") == "warning" and "90%" in page.bar.meter.toolTip()


def test_a_link_opens_a_workspace_file_in_the_editor_and_no_other(user, page, upstream, tmp_path, qtbot, monkeypatch):
    opened = []
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: not opened.append(url.toString()))
    with page.home.state.edit() as state:
        (folder := tmp_path / "Code/User").mkdir(parents=True)
        state.editors = [str(folder)]
    (tmp_path / "购物 车.py").touch()
    upstream.script(says("[the cart](<购物 车.py#L3>)"), says("[the other](../cart.py)"))
    for text in ("the cart", "the other"):
        say(user, "Where?")
        answered(user, page, text)
        (prose,) = (view for view in page.findChildren(Prose) if view.toPlainText() == text)
        qtbot.mouseClick(prose.viewport(), Qt.MouseButton.LeftButton, pos=prose.cursorRect().center() + QPoint(9, 0))
    user.sees("../cart.py is not in the workspace")
    assert user.until(lambda: opened) == [f"vscode://file/{tmp_path.resolve().as_posix().lstrip('/')}/购物 车.py:3"]


def test_what_only_looks_like_a_link_stays_text(qtbot):
    qtbot.addWidget(view := MarkdownView())
    view.show_text(text := "[ERROR]: cart.py\nCall handlers[name](event), or [run](vscode://a.b/c).")
    assert view.findChild(Prose).toPlainText() == text
