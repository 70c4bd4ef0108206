"""The keys of an input method, in each kind of place where Enter or Escape does something."""

import asyncio
import os

import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QInputMethodEvent, QKeyEvent
from PySide6.QtWidgets import QApplication

from addi_desktop.gui.dialogs import ask_secret
from addi_desktop.gui.input_method import fcitx_variables, reaching_fcitx
from tests.support.client import add_provider

DOWN, UP = QEvent.Type.KeyPress, QEvent.Type.KeyRelease


def compose(user, box):
    box.window().activateWindow()
    box.setFocus()
    user.until(lambda: QApplication.focusObject() is box)
    QApplication.sendEvent(box, QInputMethodEvent("nihao", []))


def enter(box, *strokes, key=Qt.Key.Key_Return):
    for kind, time in strokes:
        event = QKeyEvent(kind, key, Qt.KeyboardModifier.NoModifier)
        event.setTimestamp(time)
        QApplication.sendEvent(box, event)


def confirm(user, box, text):
    """Each key comes while the candidate is still open, and Enter is held for longer."""
    compose(user, box)
    for key in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Escape):
        user.qtbot.keyClick(box, key)
    (commit := QInputMethodEvent()).setCommitString(text)
    QApplication.sendEvent(box, commit)
    held = QKeyEvent(QEvent.Type.KeyPress, Qt.Key.Key_Return, Qt.KeyboardModifier.NoModifier, "\r", True)
    QApplication.sendEvent(box, held)
    enter(box, (UP, 1000), (DOWN, 1000))  # As X11 repeats it.
    enter(box, (DOWN, 1080), (UP, 1040), (DOWN, 1040), (UP, 1080), (UP, 1100))  # As IBus can reorder that.


@pytest.fixture
def name_box(user, service):
    provider, page = add_provider(service.home, "https://relay.example.com/v1"), user.window.open("models")
    page.refresh()
    page.spawn(page.pane.edit((provider.id, provider.models[0].sid)))
    return user.until(lambda: user.find("Name"))


@pytest.mark.parametrize(
    ("key", "before"),
    [
        (Qt.Key.Key_Return, [(UP, 1540)]),
        (Qt.Key.Key_Return, [(UP, 1000), (DOWN, 1000), (UP, 1020)]),
        (Qt.Key.Key_Left, [(UP, 1500), (DOWN, 1500), (UP, 1520)]),
    ],
    ids=["tapped", "held", "another key held"],
)
def test_a_prompt_second_enter_is_no_repeat(user, name_box, key, before):
    user.type("Name", "A")
    compose(user, name_box)
    QApplication.sendEvent(name_box, QInputMethodEvent())
    enter(name_box, *before, key=key)
    enter(name_box, (DOWN, 1600))
    user.until(lambda: not user.window.page.is_dirty)


def test_a_form_is_saved_only_by_the_enter_after_the_candidate(user, service, name_box):
    user.type("Name", "A")
    tasks = len(asyncio.all_tasks())
    confirm(user, name_box, "模型")
    assert len(asyncio.all_tasks()) == tasks and user.window.page.is_dirty
    user.qtbot.keyClick(name_box, Qt.Key.Key_Return)
    assert user.until(lambda: service.home.find("m")[1].name) == "A模型"


def test_leaving_a_box_in_mid_word_frees_the_keys(user, service, name_box):
    user.type("Name", "A")
    compose(user, name_box)
    user.press(user.find("Model id"), "Return")
    assert user.until(lambda: service.home.find("m")[1].name) == "A"


def test_a_dialogs_buttons_are_not_pressed(user):
    answers = []

    async def ask():
        answers.append(await ask_secret(user.window, "Title", "Text", "Word"))

    user.window.context.spawn(user.window, ask())
    box = user.until(lambda: user.find("Word"))
    confirm(user, box, "你好")
    assert box.isVisible()
    user.qtbot.keyClick(box, Qt.Key.Key_Return)
    assert user.until(lambda: answers) == ["你好"]


def test_a_box_that_filters_its_own_keys_gets_none(user):
    palette = user.look_for("")
    confirm(user, palette.box, "设置")
    assert palette.isVisible() and palette.box.text() == "设置"


@pytest.mark.parametrize(
    ("environ", "modules"),
    [
        ({"QT_IM_MODULE": "fcitx"}, "ibus"),
        ({"QT_IM_MODULE": "fcitx5", "WAYLAND_DISPLAY": "w"}, "ibus"),
        ({"QT_IM_MODULES": "wayland;fcitx", "QT_IM_MODULE": "fcitx"}, "wayland;ibus"),
        ({"XMODIFIERS": "@im=fcitx"}, "ibus"),
        ({"XMODIFIERS": "@im=fcitx", "QT_IM_MODULE": "ibus"}, "ibus"),
        ({"XMODIFIERS": "@im=fcitx", "WAYLAND_DISPLAY": "w", "QT_QPA_PLATFORM": "xcb"}, "ibus"),
        ({"XMODIFIERS": "@im=fcitx", "WAYLAND_DISPLAY": "w"}, None),
        ({"XMODIFIERS": "@im=fcitx", "QT_IM_MODULE": "compose"}, None),
        ({"XMODIFIERS": "@im=ibus", "QT_IM_MODULE": "ibus"}, None),
        ({}, None),
    ],
)
def test_only_fcitx_is_reached_by_the_portal(environ, modules):
    assert fcitx_variables(environ) == ({"QT_IM_MODULES": modules, "IBUS_USE_PORTAL": "1"} if modules else {})


def test_children_get_the_users_own_variables(monkeypatch):
    monkeypatch.setenv("QT_IM_MODULES", "fcitx")
    before = dict(os.environ)
    with reaching_fcitx():
        assert os.environ["QT_IM_MODULES"] == "ibus"
    assert os.environ == before
