"""Ctrl+P."""

import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication

from addi_desktop import i18n
from addi_desktop.agent.chats import ChatEntry, Header
from addi_desktop.gui.context import Offer, Page
from addi_desktop.gui.finding import entries_of, find
from addi_desktop.gui.palette import MOST_ROWS, Palette
from addi_desktop.gui.settings.page import SettingsPage
from tests.support.client import add_provider
from tests.tools.support import global_folder, write

OFFERS = [
    Offer("deepseek-v4-pro", 0, "OpenRouter", "models"),
    Offer("Why is DeepSeek slow?", 1, "", "chat"),
    Offer("deepseek-v4-pro", 2, "硅基流动", "models"),
    Offer("flash", 3, "DeepSeek", "models"),
    Offer("DeepSeek", 4, "", "provider"),
    Offer("Add provider", 5),
]


@pytest.mark.parametrize(
    ("typed", "keys"),
    [
        (" DEEPSEEK ", [4, 0, 2, 1, 3]),
        ("pro 硅基", [2]),
        ("dsv4", [0, 2]),
        ("pro", [0, 2, 5]),
        (">pro", [5]),
        ("》", [5]),
        ("", [5, 0, 1, 2, 3, 4]),
        (".*", []),
    ],
)
def test_the_best_match_comes_first(typed, keys):
    assert [entry.offer.key for entry in find(entries_of("models", OFFERS), typed)] == keys


@given(st.text(max_size=30).filter(lambda title: not title.strip().startswith((">", "》"))), st.text(max_size=9))
def test_any_title_finds_itself_and_any_text_may_be_typed(title, other):
    entries = entries_of("chat", [Offer(title, 0, icon="chat")])
    assert find(entries, title) == entries and find(entries, other) in ([], entries)


def test_in_chinese_a_command_answers_to_its_english_name_and_an_item_does_not():
    i18n.set_language("zh_CN")
    entries = entries_of("models", [Offer("添加提供商", 0), Offer("添加提供商", 1, icon="chat")])
    assert [entry.offer.key for entry in find(entries, "add prov")] == [0]


def titles(palette):
    return [palette.list.item(row).text() for row in range(palette.list.count())]


def test_a_tool_is_found_without_building_pages_and_then_shown(user, window):
    path = write(global_folder() / "deploy.yml", "echo", name="deploy")
    palette = user.look_for("depl")
    assert titles(palette) == ["deploy"]
    assert {type(page).__name__ for page in window.findChildren(Page)} == {"ModelsPage"}
    user.qtbot.keyClick(palette.box, Qt.Key.Key_Return)
    user.until(lambda: window.page.browser and window.page.browser.view.shown.key == str(path))


def test_a_model_a_provider_and_a_chat_are_found_from_another_page(user, window, service, upstream):
    add_provider(service.home, upstream.url, "m", name="First")
    second = add_provider(service.home, upstream.url, "m", name="Second")
    service.agent.chats.append(Header(title="About the cart"), ChatEntry(role="user", text="Why is it empty?"))
    user.go_to("cart")
    user.until(lambda: window.is_showing("chat") and window.page.conversation.chat.header.title == "About the cart")
    for typed, sid in (("m@second", second.models[0].sid), ("second", None)):
        user.go_to(typed)
        user.until(lambda sid=sid: window.page.tree.selected == [(second.id, sid)])


def test_commands_run_and_settings_get_the_focus(user, window, service):
    user.go_to(">dark")
    user.until(lambda: service.home.config.value.settings.theme == "dark")
    user.go_to("keep stat")
    user.until(lambda: user.find("Keep statistics").hasFocus() and user.find("Keep statistics").visibleRegion())
    user.go_to("pause")
    assert service.host.paused
    user.go_to("copy token")
    assert QApplication.clipboard().text() == service.home.state.value.token
    user.go_to("copy url")
    assert QApplication.clipboard().text() == f"{service.host.url}/v1"
    user.go_to("new tool")
    user.until(lambda: user.front.windowTitle() == "New tool")


def test_arrows_choose_and_escape_or_a_click_outside_gives_the_focus_back(user, window):
    palette = user.look_for("")
    for key in (Qt.Key.Key_Down, Qt.Key.Key_Down, Qt.Key.Key_Up, Qt.Key.Key_Return):
        user.qtbot.keyClick(palette.box, key)
    assert window.is_showing("tools")
    window.open("settings").fields["port"].focus()
    user.qtbot.keyClick(user.look_for("qqqq").box, Qt.Key.Key_Return)
    user.sees("Nothing matches.")
    user.qtbot.keyClick(QApplication.focusWidget(), Qt.Key.Key_Escape)
    assert user.find("Port").hasFocus()
    user.qtbot.mouseClick(user.look_for(""), Qt.MouseButton.LeftButton, pos=QPoint(3, 300))
    assert user.find("Port").hasFocus()
    user.until(lambda: not window.findChildren(Palette))


def test_enter_waits_for_a_page_that_is_still_being_read(user, window, monkeypatch):
    slow, revealed = threading.Event(), []
    monkeypatch.setattr(SettingsPage, "offers", lambda _: slow.wait(20) and [Offer("tool", "exact")])
    monkeypatch.setattr(SettingsPage, "reveal", lambda _, key: revealed.append(key))
    window.find_anything("tool")
    user.until(window.findChild(Palette).list.count)
    user.qtbot.keyClick(window.findChild(Palette).box, Qt.Key.Key_Return)
    slow.set()
    assert user.until(lambda: revealed) == ["exact"]


def test_a_long_list_is_cut_and_says_so(user, monkeypatch):
    monkeypatch.setattr(SettingsPage, "offers", lambda _: [Offer(f"<b>zz\n{n}", n) for n in range(2000)])
    shown = titles(user.look_for("zz"))
    assert len(shown) == MOST_ROWS and shown[0] == "<b>zz 0"
    user.sees("1900 more")
