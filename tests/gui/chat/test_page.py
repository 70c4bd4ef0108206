import subprocess
import sys
import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QInputMethodEvent
from PySide6.QtWidgets import QApplication

from addi_desktop.agent.chat import ChatEntry, Header
from addi_desktop.agent.search import FoundChat
from addi_desktop.gui.chat import markdown
from addi_desktop.gui.chat.text_views import Code, MarkdownView, Prose, TextView
from addi_desktop.gui.theme import colour
from tests.gui.chat.support import answered, pick_model, say, shown
from tests.support.client import add_provider
from tests.support.upstream import Answer, calls, chunk, ending, error, says
from tests.tools.support import python_command

BROKEN = b"def add(a, b):\r\n    return a - b\r\n"


def test_a_model_fixes_a_failing_test_and_undo_restores_it(user, page, upstream, tmp_path):
    (tmp_path / "calc.py").write_bytes(BROKEN)
    (tmp_path / "test_calc.py").write_text("from calc import add\nassert add(2, 3) == 5\nprint('passed')\n")
    test = [sys.executable, "-B", "test_calc.py"]
    upstream.script(
        calls("search_code", {"query": "def add"}),
        calls("read_file", {"path": "calc.py"}),
        calls("insert_edit_into_file", {"path": "calc.py", "old_text": "a - b", "new_text": "a + b"}),
        calls("run_in_terminal", {"command": python_command("test_calc.py")}),
        says("It **subtracted**. Fixed."),
    )
    user.click("Allow writing")
    say(user, "Fix the test")
    user.click("Allow once")
    answered(user, page, "It subtracted. Fixed.")
    results = [message["content"] for message in upstream.requests[-1].body["messages"] if message["role"] == "tool"]
    assert results[0] == "calc.py:1: def add(a, b):" and results[3] == "Exit code 0.\npassed"
    assert "-    return a - b\n+    return a + b" in shown(page)
    (diff,) = (code.document() for code in page.findChildren(Code) if code.language == "diff")
    backs = [diff.findBlockByNumber(line).blockFormat().background().color() for line in (1, 2, 3)]
    assert backs[1:] == [colour("error_back"), colour("good_back")] and backs[0] not in backs[1:]
    user.sees("m (Acme) · 55 tokens in, 35 out")

    fixed = (tmp_path / "calc.py").read_bytes()
    (tmp_path / "calc.py").write_bytes(fixed + b"# mine\r\n")
    user.click("Undo")
    user.sees("overwrite later changes to: calc.py")
    (tmp_path / "calc.py").write_bytes(fixed)
    user.click("Undo")
    user.sees("Undone: calc.py")
    assert (tmp_path / "calc.py").read_bytes() == BROKEN and not user.find("Undo")
    assert subprocess.run(test, cwd=tmp_path, capture_output=True).returncode == 1


def test_an_empty_page_says_what_to_do(user):
    user.window.open("chat")
    user.sees("Add a model first")
    assert not user.find("Send")
    user.click("Go to Models")
    assert user.window.sidebar.currentRow() == 0


def test_a_reply_streams_with_folded_thinking_and_copyable_code(user, page, upstream):
    go_on = threading.Event()
    start = [chunk(reasoning_content="Let me see"), chunk(content="1. Run\n   ```python\n   def f():")]
    upstream.script(Answer([*start, go_on, chunk(content=" pass\n   ```\n2. Smile"), *ending()]))
    say(user, "Hi")
    user.until(lambda: "def f():" in shown(page))
    assert "Let me see" not in shown(page)
    user.click("Thinking")
    user.until(lambda: "Let me see" in shown(page))
    go_on.set()
    answered(user, page, "Smile")
    user.click("Copy code")
    assert QApplication.clipboard().text() == "def f(): pass"
    user.until(lambda: len(page.findChild(Code).document().begin().textFormats()) > 2)
    assert page.findChildren(Prose)[-1].document().begin().textList().format().start() == 2


def test_model_text_stays_text(qtbot, tmp_path):
    picture = (tmp_path / "a.png").as_uri()
    qtbot.addWidget(view := MarkdownView())
    view.show_text(f'<img src="{picture}"> <b>x</b> ![a]({picture}) [b]({picture}) <{picture}> ![c](https://a.test/c)')
    html, text = (prose := view.findChild(Prose)).toHtml(), prose.toPlainText()
    assert "<img" not in html and 'href="file' not in html and 'href="https://a.test/c"' in html
    assert text.startswith(f'<img src="{picture}"> <b>x</b>')


BLOCKS = ["text", "", "", "# h", "- a", "1. b", "   ```py", "```", "    c", "> q", "|a|b|", "|-|-|", "===", "\r"]


@given(st.lists(st.sampled_from(BLOCKS), max_size=25), st.integers(1, 9))
def test_streaming_ends_in_the_same_pieces_as_parsing_whole(lines, step):
    def merged(pieces):
        return "".join(p.text if p.language is None else repr(p) for p in pieces)

    text, done, at = "\n".join(lines), [], 0
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(markdown, "SETTLE_CHARACTERS", 0)
        for end in range(0, len(text), step):
            settled, length, _ = markdown.split(text[at:end], settle=True)
            done, at = done + settled, at + length
    assert merged(done + markdown.split(text[at:])[2]) == merged(markdown.split(text)[2])


@pytest.mark.parametrize("how", ["button", "key"])
def test_stop_withdraws_a_question_and_the_chat_goes_on(user, page, upstream, how):
    upstream.script(calls("run_in_terminal", {"command": "echo \u202ehi"}), says("Fine"))
    say(user, "Go")
    user.until(lambda: user.find("Decline"))
    assert "echo \\u202ehi" in shown(page) and page.is_dirty
    user.click("Stop") if how == "button" else user.press(page.composer, "Escape")
    user.sees("Stopped.")
    assert not user.find("Decline") and not page.context.attention
    assert "Cancelled" in user.text() and "Failed" not in user.text()
    user.click("Continue")
    answered(user, page, "Fine")
    assert not page.is_dirty


def test_a_lasting_approval_can_be_taken_back(user, page, upstream, service):
    upstream.script(calls("run_in_terminal", {"command": "echo hi"}), says("Fine"))
    say(user, "Go")
    user.sees("Waiting for you")
    user.press(page.composer, "Tab")
    assert user.find("Allow once").hasFocus()
    user.click("Always allow")
    answered(user, page, "Fine")
    assert service.agent.preferences.value.always == [("command", "echo")]
    user.find("More").menu().actions()[-1].trigger()
    user.until(lambda: user.find("Lasting approvals")).item(0).setCheckState(Qt.CheckState.Unchecked)
    user.click("Save")
    user.until(lambda: service.agent.preferences.value.always == [])


def test_enter_belongs_to_the_input_method_while_it_composes(user, page, upstream):
    box = page.composer
    user.type("Message", "a")
    QApplication.sendEvent(box, QInputMethodEvent("nihao", []))
    user.press(box, "Return")
    (commit := QInputMethodEvent()).setCommitString("你好")
    QApplication.sendEvent(box, commit)
    user.press(box, "Shift+Return")
    assert box.toPlainText() == "a你好\n"
    user.press(box, "Return")
    answered(user, page, "Hello")
    assert len(upstream.requests) == 1


def test_at_completes_paths(user, page, qtbot, tmp_path):
    (tmp_path / "src").mkdir()
    for name in ("src/my notes.md", "dummy.py"):
        (tmp_path / name).touch()
    user.type("Message", "😀看@my")
    popup = page.composer.completer.popup()
    user.until(popup.isVisible)
    qtbot.keyClick(popup, Qt.Key.Key_Return)
    assert page.composer.toPlainText() == '😀看@"src/my notes.md" '


def test_a_pasted_image_is_sent_and_a_refused_prompt_comes_back(user, page, upstream):
    (image := QImage(3000, 30, QImage.Format.Format_RGB32)).fill(0)
    QApplication.clipboard().setImage(image)
    user.press(page.composer, "Ctrl+V")
    pick_model(user, "blind")
    say(user, "Look")
    user.sees("not marked as taking images")
    user.until(lambda: page.composer.toPlainText() == "Look" and user.find("Remove this image"))
    pick_model(user, "m")
    user.click("Send")
    answered(user, page, "Hello")
    assert upstream.requests[0].body["messages"][-1]["content"][1]["image_url"]["url"].startswith("data:image/png")


def test_with_a_vision_model_a_blind_one_takes_an_image(user, page, upstream):
    page.home.set_settings(vision_model="m")
    (image := QImage(30, 30, QImage.Format.Format_RGB32)).fill(0)
    QApplication.clipboard().setImage(image)
    user.press(page.composer, "Ctrl+V")
    pick_model(user, "blind")
    say(user, "Look")
    answered(user, page, "Hello")
    assert [(seen.body["model"], b"data:image" in seen.raw) for seen in upstream.requests] == [
        ("m", True),
        ("blind", False),
    ]


def test_settings_are_checked_and_kept_per_model(user, page, upstream):
    user.click("Chat settings")
    user.type("System prompt", "Be terse.")
    user.type("Temperature", "nan")
    user.click("Save")
    user.sees("from 0 to 2")
    user.type("Temperature", " 0,3")
    user.click("Save")
    user.until(lambda: page.service.agent.preferences.value.models)
    for model, temperature in (("m", 0.3), ("blind", None)):
        pick_model(user, model)
        upstream.script(says(f"I am {model}"))
        say(user, "Hi")
        answered(user, page, f"I am {model}")
        assert upstream.requests[-1].body.get("temperature") == temperature


def test_chats_are_listed_resumed_and_deleted(user, page, upstream, service):
    upstream.script(error(401, "<b>bad</b> key"), says("Hello"))
    user.click("Allow writing")
    say(user, "First")
    user.sees("<b>bad</b> key")
    user.until(lambda: page.chats.list.lines and user.find("Try again"))
    user.click("New chat")
    user.until(lambda: "First" not in shown(page))
    assert not user.find("Allow writing").isChecked()
    user.press(page.chats.list, "Return")
    user.click("Try again")
    answered(user, page, "First\nHello")
    user.press(page.chats.list, "Del")
    user.click("Delete")
    user.until(lambda: not page.chats.list.lines)
    assert service.agent.chats.headers() == [] and shown(page) == ""


def test_a_long_chat_opens_at_its_end_and_scrolling_up_keeps_the_place(user, page, service, qtbot):
    header = Header(model="m", title="Long")
    for number in range(60):
        service.agent.chats.append(header, ChatEntry(role=("user", "assistant")[number % 2], text=f"<{number}>\na\nb"))
    page.chats.chosen.emit(FoundChat(header))
    bar = page.transcript.verticalScrollBar()
    user.until(lambda: "<59>" in shown(page) and bar.value() == bar.maximum() > 400)
    assert "<0>" not in shown(page)
    top = min(
        filter(TextView.isVisible, page.findChildren(TextView)),
        key=lambda view: view.mapTo(page, view.rect().topLeft()).y(),
    )
    bar.setValue(0)
    place = top.mapTo(page, top.rect().topLeft())
    user.until(lambda: bar.value() >= 400 and top.mapTo(page, top.rect().topLeft()) == place)
    user.until(lambda: bar.setValue(0) or "<0>" in shown(page))


def test_the_write_switch_shows_that_another_folder_turned_it_off(user, page, tmp_path_factory):
    user.click("Allow writing")
    assert page.conversation.session.may_write
    page.setup.work_in(tmp_path_factory.mktemp("next"))
    assert not user.find("Allow writing").isChecked()


def test_it_fits_a_small_screen_with_long_names_and_a_long_draft(user, page, upstream, tmp_path):
    add_provider(page.home, upstream.url, long := "a-very-long-name-" * 5, name=long)
    (tmp_path / long).mkdir()
    page.setup.work_in(tmp_path / long)
    page.setup.pin(tmp_path / long / long)
    pick_model(user, long)
    say(user, "Hi")
    answered(user, page, "Hello")
    user.click("Edit message")
    user.type("Message", "line\n" * 50)
    user.window.resize(960, 540)
    user.until(lambda: page.width() <= 960 - page.x() and page.composer.height() > 100)
    assert page.minimumSizeHint().boundedTo(page.size()) == page.minimumSizeHint() and page.transcript.height() > 150
