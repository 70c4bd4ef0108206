"""What holds on every page: shortcuts, small screens, icons, marks, and Chinese."""

import re

import pytest
from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QAbstractButton, QComboBox, QLabel, QLineEdit, QMenu, QScrollArea, QTreeView, QWidget

from addi_desktop.gui import theme
from addi_desktop.gui.dialogs import ask, pick_file, pick_folder
from addi_desktop.gui.icons import icon
from addi_desktop.gui.sorting import name_order
from addi_desktop.gui.tray import Tray
from addi_desktop.gui.widgets import icon_button
from addi_desktop.gui.window import PAGES
from tests.tools.support import global_folder, write

WINDOW = Qt.ShortcutContext.WindowShortcut


def test_names_sort_by_pinyin_number_and_whatever_their_case():
    for names in (["阿里云", "硅基流动", "火山", "智谱"], ["alpha", "Beta", "gpt-5", "gpt-10"]):
        assert sorted(names[1:] + names[:1], key=name_order) == names


def test_an_icon_follows_the_theme_and_the_screens_density(window):
    drawn = icon("primitive-square")
    for choice in ("dark", "light"):
        theme.apply(choice)
        image = drawn.pixmap(QSize(16, 16), 2.0).toImage()
        assert image.width() == 32 and theme.colour("icon") in [image.pixelColor(x, 16) for x in range(32)]
    copy = QIcon(drawn)
    copy.setIsMask(True)  # Qt clones the engine.
    assert not copy.pixmap(16).isNull()


def test_a_page_that_needs_the_user_is_marked_and_notifies_only_from_elsewhere(user, window):
    tray, messages, item = Tray(window.context, window), [], window.sidebar.item(5)
    tray.showMessage = lambda _title, text, _icon: messages.append(text)
    window.context.set_attention("settings", "Run <b>?")
    user.until(lambda: tray.state == "problem" and "Run &lt;b&gt;?" in item.toolTip())
    assert messages == ["Run ‹b›?"] and tray.waiting.isVisible()
    tray.messageClicked.emit()
    user.until(lambda: window.is_showing("settings"))
    window.context.set_attention("settings", "Another")
    window.context.set_attention("settings", "")
    user.until(lambda: tray.state == "serving" and not item.toolTip())
    assert len(messages) == 1 and not tray.waiting.isVisible()


def test_each_pages_shortcuts_work_from_the_sidebar_and_none_is_taken_twice(user, window):
    for name in PAGES:
        page = window.open(name)
        if name == "tools":
            user.until(lambda page=page: page.browser and page.browser.isVisible())
        if name not in ("clients", "settings"):
            user.press(window.sidebar, "Ctrl+F")
            assert isinstance(focus := window.focusWidget(), QLineEdit) and page.isAncestorOf(focus), name
        owners = [window, *filter(QWidget.isVisible, window.findChildren(QWidget))]
        actions = {action for owner in owners for action in owner.actions()}
        keys = [
            key.toString() for action in actions for key in action.shortcuts() if action.shortcutContext() == WINDOW
        ]
        assert len(keys) == len(set(keys)) >= 10, name


def test_a_long_question_scrolls_and_keeps_its_buttons_on_the_screen(user, window):
    for lines, scrolls in ((3, False), (300, True)):
        window.page.spawn(ask(window, "A line that is long enough to be wrapped. " * 3 + "\nMore" * lines, "Delete"))
        button = user.until(lambda: user.front is not window and user.find("Delete"))
        assert user.front.height() < window.screen().availableSize().height() and button.visibleRegion()
        assert bool(user.front.findChild(QScrollArea).verticalScrollBar().maximum()) == scrolls
        button.click()


def test_a_risky_answer_is_red_and_not_the_default(user, window):
    window.open("settings")
    user.click("Remove my data…")
    button = user.until(lambda: user.find("Remove and quit"))
    assert button.grab().toImage().pixelColor(4, button.height() // 2) == theme.colour("danger")
    assert not button.isDefault()


def test_a_menus_button_goes_out_when_the_menu_closes(user, window):
    menu = QMenu(window)
    menu.addAction("Anything")
    button = icon_button("more", "More", menu)
    button.setParent(window)
    button.setGeometry(300, 300, 24, 24)
    button.show()
    button.setAttribute(Qt.WidgetAttribute.WA_UnderMouse)
    QTimer.singleShot(0, menu.close)
    button.showMenu()
    assert not button.underMouse() and not button.focusPolicy() & Qt.FocusPolicy.ClickFocus


def test_quitting_offers_to_save_a_tool(qtbot, user, window):
    path = write(global_folder() / "deploy.yml", "echo", name="deploy")
    user.go_to("deploy")
    editor = user.until(lambda: window.page.browser and getattr(window.page.browser.view, "editor", None))
    editor.box.appendPlainText("# kept")
    window.open("settings")
    user.click("Quit")
    user.sees("Save the changes to deploy?")
    with qtbot.waitSignal(window.context.ended):
        user.click("Save")
    assert "# kept" in path.read_text()


@pytest.mark.parametrize("pick", [pick_folder, pick_file])
def test_qts_file_dialogs_and_menus_are_in_chinese(user, window, service, pick):
    service.home.set_settings(language="zh_CN")
    user.until(lambda: window.sidebar.item(0).text() == "模型")
    window.page.spawn(pick(window, "选择"))
    dialog = user.until(lambda: user.front is not window and user.front)
    model = dialog.findChild(QTreeView).model()
    texts = [
        widget.text() or widget.toolTip() for kind in (QLabel, QAbstractButton) for widget in dialog.findChildren(kind)
    ]
    texts += [model.headerData(number, Qt.Orientation.Horizontal) for number in range(model.columnCount())]
    texts += [dialog.findChild(QComboBox, "fileTypeCombo").currentText()]
    texts += [
        action.text().split("\t")[0] for action in dialog.findChild(QLineEdit).createStandardContextMenu().actions()
    ]
    assert len(texts) > 20 and [text for text in texts if re.search("[A-Za-z]{2}", text)] == []


def test_what_is_typed_after_a_click_in_the_sidebar_goes_to_the_page(user, window):
    chat, sidebar = window.open("chat"), window.sidebar
    user.until(window.isActiveWindow)
    for number in (5, 2):
        middle = sidebar.visualItemRect(sidebar.item(number)).center()
        user.qtbot.mouseClick(sidebar.viewport(), Qt.MouseButton.LeftButton, pos=middle)
    user.qtbot.keyClicks(window.focusWidget(), "add")
    assert (window.page, chat.composer.toPlainText()) == (chat, "add")
