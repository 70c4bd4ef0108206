"""The real window on a running service. Tests here are plain functions: Qt's event loop runs the coroutines."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest
import qasync
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QAbstractButton, QApplication, QDialog, QLabel, QWidget

from addi_desktop.gui.context import GuiContext
from addi_desktop.gui.window import Window
from addi_desktop.system.files import patiently
from tests.support.systems import IS_WINDOWS, IS_WINE, SLOWDOWN


class User:
    """Finds widgets by what they show or are called, waiting for them to appear."""

    def __init__(self, qtbot, window):
        self.qtbot, self.window = qtbot, window

    @property
    def front(self):
        return next((d for d in reversed(self.window.findChildren(QDialog)) if d.isVisible()), self.window)

    def until(self, condition):
        self.qtbot.waitUntil(lambda: bool(patiently(condition)), timeout=20_000 * SLOWDOWN)
        return patiently(condition)

    def find(self, name):
        def named(widget):
            return name in (widget.accessibleName(), isinstance(widget, QAbstractButton) and widget.text())

        usable = (w for w in self.front.findChildren(QWidget) if w.isVisible() and w.isEnabled())
        return next(filter(named, usable), None)

    def click(self, name):
        self.until(lambda: self.find(name)).click()

    def type(self, name, text):
        widget = self.until(lambda: self.find(name))
        widget.setFocus()
        self.qtbot.keyClick(widget, Qt.Key.Key_A, Qt.KeyboardModifier.ControlModifier)
        self.qtbot.keyClick(widget, Qt.Key.Key_Delete)
        QApplication.clipboard().setText(text)
        self.qtbot.keyClick(widget, Qt.Key.Key_V, Qt.KeyboardModifier.ControlModifier)

    def choose(self, name, text):
        box = self.until(lambda: self.find(name))
        index = box.findText(text)
        assert index >= 0
        box.setCurrentIndex(index)
        box.activated.emit(index)

    def press(self, widget, keys):
        self.window.activateWindow()
        widget.setFocus()
        self.until(widget.hasFocus)
        self.qtbot.keySequence(widget, keys)

    def look_for(self, text):
        """Types into Ctrl+P, and returns it once it has read every page."""
        self.press(self.window.focusWidget() or self.window.sidebar, "Ctrl+P")
        palette = self.window.focusWidget().parent().parent()
        palette.box.insert(text)
        self.until(lambda: not palette.is_loading)
        return palette

    def go_to(self, text):
        self.qtbot.keyClick(self.look_for(text).box, Qt.Key.Key_Return)

    def text(self):
        return "\n".join(label.text() for label in self.front.findChildren(QLabel) if label.isVisible())

    def sees(self, text):
        self.until(lambda: text in self.text())


@pytest.fixture(scope="session")
def qapp(qapp):
    if IS_WINDOWS:  # There, the offscreen platform takes whichever font it finds first.
        qapp.setFont(QFont("DejaVu Sans" if IS_WINE else "Segoe UI", 9))
    return qapp


@pytest.fixture
def window(qapp, qtbot, service):
    loop, threads = qasync.QSelectorEventLoop(qapp, already_running=True), ThreadPoolExecutor(4)
    loop.set_default_executor(threads)
    context = GuiContext(service)
    window = Window(context)
    window.show()
    yield window
    context.close()
    threads.shutdown()
    qtbot.waitUntil(lambda: not (asyncio.all_tasks(loop) or context._tasks))  # Their callbacks come a turn later.
    window.deleteLater()
    qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    asyncio.events._set_running_loop(None)
    loop._QEventLoop__is_running = False  # Its `stop` would end the application for the next tests too.
    loop.close()


@pytest.fixture
def user(qtbot, window):
    return User(qtbot, window)
