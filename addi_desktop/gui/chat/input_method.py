"""Keeps the keys that an input method is using from sending, saving or closing anything."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QInputMethodEvent, QKeyEvent
from PySide6.QtWidgets import QWidget

_KEYS = (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Escape)


class CandidateGuard(QObject):
    def __init__(self, box: QWidget) -> None:
        super().__init__(box)
        self._composing = False
        box.installEventFilter(self)

    def eventFilter(self, _watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QInputMethodEvent):
            self._composing = bool(event.preeditString())
        elif isinstance(event, QKeyEvent) and self._composing and event.key() in _KEYS:
            event.accept()
            return True
        return False
