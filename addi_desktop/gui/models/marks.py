"""An icon beside a line of text."""

from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from addi_desktop.gui.icons import icon


class Mark(QWidget):
    """It is painted, so that it follows the theme and the screen's scale."""

    def __init__(self, name: str, tint: str = "") -> None:
        super().__init__()
        self._icon = icon(name, tint)
        self.setFixedSize(15, max(15, self.fontMetrics().height()))

    def paintEvent(self, _event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self._icon.paint(painter, self.rect())
