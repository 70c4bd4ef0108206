"""What the list of requests and the totals share."""

import time
from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QTreeWidget, QTreeWidgetItem

RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class Table(QTreeWidget):
    """Column `wide` takes the room that the others leave. Those in `numbers` are aligned right."""

    def __init__(self, name: str, titles: Sequence[str], wide: int, numbers: range) -> None:
        super().__init__()
        self._wide, self._numbers = wide, numbers
        self.setAccessibleName(name)
        self.setUniformRowHeights(True)
        self.setHeaderItem(self.line(titles))
        self.header().setStretchLastSection(False)
        self.header().setSectionsMovable(False)

    def line(self, cells: Sequence[str]) -> QTreeWidgetItem:
        item = QTreeWidgetItem(list(cells))
        for index in self._numbers:
            item.setTextAlignment(index, RIGHT)
        return item

    def fit(self) -> None:
        others = [index for index in range(self.columnCount()) if index != self._wide]
        for index in others:
            self.setColumnWidth(index, max(self.sizeHintForColumn(index) + 8, self.header().sectionSizeHint(index)))
        self.setColumnWidth(self._wide, max(140, self.viewport().width() - sum(map(self.columnWidth, others))))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.fit()


def clock(moment: float) -> str:
    """With the date, unless it is today."""
    then = time.localtime(moment)
    return time.strftime("%H:%M:%S" if then[:3] == time.localtime()[:3] else "%m-%d %H:%M", then)


def duration(seconds: float | None) -> str:
    return "" if seconds is None else f"{seconds * 1000:.0f} ms" if seconds < 1 else f"{seconds:.1f} s"


def percent(share: float | None) -> str:
    return "" if share is None else f"{share:.0%}" if share == 0 or share >= 0.1 else f"{share:.1%}"
