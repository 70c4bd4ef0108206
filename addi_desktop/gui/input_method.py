"""Typing through an input method: reaching Fcitx, and leaving it the keys that it is using."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QInputMethodEvent, QKeyEvent
from PySide6.QtWidgets import QApplication

_KEYS = (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Escape)
_REPEAT_MS = 250


def fcitx_variables(environ: Mapping[str, str]) -> dict[str, str]:
    """Fcitx's plugin for Qt fits only the system's Qt, not PySide's. But Fcitx 5 also answers at IBus's portal.

    On Wayland, Qt asks the compositor unless it is told otherwise.
    """
    chosen = environ.get("QT_IM_MODULES") or environ.get("QT_IM_MODULE", "")
    on_x11 = not environ.get("WAYLAND_DISPLAY") or environ.get("QT_QPA_PLATFORM", "").startswith("xcb")
    if "fcitx" in environ.get("XMODIFIERS", "") and (chosen in ("ibus", "xim") or (on_x11 and not chosen)):
        chosen = "fcitx"
    if "fcitx" not in chosen:
        return {}
    return {"QT_IM_MODULES": re.sub("fcitx5?", "ibus", chosen), "IBUS_USE_PORTAL": "1"}


@contextmanager
def reaching_fcitx() -> Iterator[None]:
    """For while Qt starts. The programs that Addi starts later get the user's own variables."""
    before = {name: os.environ.get(name) for name in fcitx_variables(os.environ)}
    os.environ.update(fcitx_variables(os.environ))
    yield
    for name, value in before.items():
        if value is None:
            del os.environ[name]
        else:
            os.environ[name] = value


class CandidateGuard(QObject):
    """Some input methods let through the Enter that confirms a candidate, or the Escape that drops it.

    While one is composing, in any box of any window, these keys reach no widget, shortcut or default button.
    Nor do their repeats, if the key is held for longer.
    """

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        app = QApplication.instance()
        assert isinstance(app, QApplication)
        self._app, self._keys = app, _KeyCatcher(self, app)
        app.focusObjectChanged.connect(self._follow_focus)

    def _follow_focus(self) -> None:
        self._app.removeEventFilter(self._keys)
        if box := self._app.focusObject():
            box.installEventFilter(self)

    def eventFilter(self, _watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QInputMethodEvent):
            self._keys.is_composing = bool(event.preeditString())
            if self._keys.is_composing:
                self._app.installEventFilter(self._keys)
        return False


class _KeyCatcher(QObject):
    """A filter on the application comes before all others, but slows every event, so it stays no longer than needed."""

    def __init__(self, parent: QObject, app: QApplication) -> None:
        super().__init__(parent)
        self._app, self.is_composing, self._released_at, self._repeated_at = app, False, -1, -_REPEAT_MS

    def eventFilter(self, _watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent):
            return False
        if event.type() == QEvent.Type.KeyRelease:
            self._released_at = event.timestamp() or -1
            return False
        # X11 repeats a key by releasing and pressing it at one instant, which Qt can miss on a busy machine.
        # Through IBus those events can also overtake each other, so a press close to a repeat is one too.
        at = event.timestamp()
        if event.isAutoRepeat() or at == self._released_at or abs(at - self._repeated_at) < _REPEAT_MS:
            self._repeated_at = at if at and event.key() in _KEYS else -_REPEAT_MS
        elif not self.is_composing:
            self._app.removeEventFilter(self)
            return False
        if event.key() in _KEYS:
            event.accept()  # Which also overrides a shortcut.
            return True
        return False
