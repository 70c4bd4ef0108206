from PySide6.QtCore import Qt
from PySide6.QtGui import QInputMethodEvent
from PySide6.QtWidgets import QApplication

from addi_desktop.gui.chat.picker import ModelPicker
from addi_desktop.gui.chat.text_views import TextView


def shown(page):
    views = (view for view in page.findChildren(TextView) if view.isVisible())
    return "\n".join(view.toPlainText() for view in sorted(views, key=lambda view: top_of(view, page)))


def top_of(view, page):
    return view.mapTo(page, view.rect().topLeft()).y()


def say(user, text):
    user.until(lambda: user.find("Send"))
    user.type("Message", text)
    user.press(user.find("Message"), "Return")


def answered(user, page, text):
    user.until(lambda: text in shown(page) and user.find("Send"))


def open_picker(user, by="Model"):
    user.click(by)
    (picker,) = (picker for picker in user.window.findChildren(ModelPicker) if picker.isVisible())
    user.until(lambda: picker.list.lines)
    return picker


def pick_model(user, typed, by="Model"):
    open_picker(user, by)
    user.type("Search models", typed)
    user.qtbot.keyClick(user.find("Search models"), Qt.Key.Key_Return)


def confirm_candidate(user, box, text):
    """As those input methods do which let the Enter through."""
    box.window().activateWindow()
    box.setFocus()
    user.until(lambda: QApplication.focusObject() is box)
    QApplication.sendEvent(box, QInputMethodEvent("pinyin", []))
    user.qtbot.keyClick(box, Qt.Key.Key_Return)
    (commit := QInputMethodEvent()).setCommitString(text)
    QApplication.sendEvent(box, commit)
