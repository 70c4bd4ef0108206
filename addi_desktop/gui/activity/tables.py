"""A table that is shown anew after each change, and builds only the rows that differ."""

import asyncio
import time
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from PySide6.QtCore import QEvent, QSignalBlocker, Qt
from PySide6.QtGui import QColor, QFontMetrics, QHelpEvent, QResizeEvent
from PySide6.QtWidgets import QToolTip, QTreeWidget, QTreeWidgetItem

from addi_desktop.gui.theme import colour
from addi_desktop.gui.widgets import column, label, tooltip

RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
#: So many rows are built before the window has its turn.
_BATCH = 100
_PADDING = 14


class TableRow(NamedTuple):
    """`key` stays the same while its cells change. `tints` are columns with their colours, from `tinted`."""

    key: Hashable
    cells: tuple[str, ...]
    tints: tuple[tuple[int, int], ...] = ()
    is_bold: bool = False


class Table(QTreeWidget):
    """Column `wide` takes the room that the others leave, and the `spare` ones give way to it, in that order.

    Columns in `numbers` are aligned right. A spare column that is empty is hidden.
    """

    def __init__(
        self, name: str, titles: Sequence[str], wide: int, numbers: Sequence[int] = (), spare: Sequence[int] = ()
    ) -> None:
        super().__init__()
        self.rows: Sequence[TableRow] = ()
        self._wide, self._numbers, self._spare = wide, numbers, spare
        self._items: dict[TableRow, QTreeWidgetItem] = {}
        self._widths = [0] * len(titles)
        self.setAccessibleName(name)
        self.setUniformRowHeights(True)
        self.setRootIsDecorated(False)
        self.setHeaderItem(self._item(TableRow(None, tuple(titles))))
        self.header().setStretchLastSection(False)
        self.header().setSectionsMovable(False)
        #: Shown while there are no rows.
        self.placeholder = label(role="muted")
        self.placeholder.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.viewport().setLayout(column(self.placeholder, margin=8))

    @property
    def selected(self) -> Hashable:
        """Its key, or None."""
        indexes = self.selectedIndexes()
        return self.rows[indexes[0].row()].key if indexes else None

    def select(self, key: Hashable) -> None:
        if (number := self._number_of(key)) is not None:
            self.setCurrentIndex(self.model().index(number, self._wide))

    async def build(self, rows: Sequence[TableRow]) -> None:
        """As `show_rows`, for any number of them."""
        for count, row in enumerate((row for row in rows if row not in self._items), 1):
            self._items[row] = self._item(row)
            if count % _BATCH == 0:
                await asyncio.sleep(0.001)
        self.show_rows(rows)

    def show_rows(self, rows: Sequence[TableRow]) -> None:
        """The selection stays, and so does the topmost row, unless the table is at its top."""
        if rows == self.rows:
            return
        self.placeholder.setVisible(not rows)
        selected, bar = self.selected, self.verticalScrollBar()
        topmost = self.rows[bar.value()].key if 0 < bar.value() < len(self.rows) else None
        with QSignalBlocker(self):
            self.invisibleRootItem().takeChildren()
            self._items = {row: self._items.get(row) or self._item(row) for row in rows}
            self.rows = list(self._items)
            self.addTopLevelItems(list(self._items.values()))
            self.select(selected)
            self._measure()
            self.doItemsLayout()
            bar.setValue(self._number_of(topmost) or 0)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def viewportEvent(self, event: QEvent) -> bool:
        """A row's tooltip has what does not fit: the cell if it is cut, and the columns that gave way."""
        if isinstance(event, QHelpEvent) and (index := self.indexAt(event.pos())).isValid():
            cells, at = self.rows[index.row()].cells, index.column()
            lines = [cells[at]] * (self.fontMetrics().horizontalAdvance(cells[at]) + _PADDING > self.columnWidth(at))
            lines += [f"{self.headerItem().text(n)} {c}" for n, c in enumerate(cells) if c and self.isColumnHidden(n)]
            QToolTip.showText(event.globalPos(), tooltip("\n".join(lines)), self)
            return True
        return super().viewportEvent(event)

    def _number_of(self, key: Hashable) -> int | None:
        return next((number for number, row in enumerate(self.rows) if row.key == key), None)

    def _item(self, row: TableRow) -> QTreeWidgetItem:
        item = QTreeWidgetItem(list(row.cells))
        for index in self._numbers:
            item.setTextAlignment(index, RIGHT)
        for index, tint in row.tints:
            item.setForeground(index, QColor(tint))
        if row.is_bold:
            (font := self.font()).setBold(True)
            for index in range(len(row.cells)):
                item.setFont(index, font)
        return item

    def _measure(self) -> None:
        """By the longest texts: Qt would lay out every cell."""
        (bold := self.font()).setBold(True)
        for index in range(self.columnCount()):
            widths = [0]
            for is_bold, metrics in ((False, self.fontMetrics()), (True, QFontMetrics(bold))):
                texts = {row.cells[index] for row in self.rows if row.is_bold == is_bold}
                widths += map(metrics.horizontalAdvance, sorted(texts, key=lambda text: len(text.encode()))[-8:])
            self._widths[index] = max(widths) and max(widths) + _PADDING
        self._fit()

    def _fit(self) -> None:
        """No name, however long, takes more than its share from the other columns."""
        room, header = self.viewport().width(), self.header()
        widths = {}
        for index, width in enumerate(self._widths):
            if width or index not in self._spare:
                title = "" if header.isHidden() else self.headerItem().text(index)
                width = max(
                    width, header.fontMetrics().horizontalAdvance(title) + _PADDING, header.minimumSectionSize()
                )
                widths[index] = min(width, max(180, room * 27 // 100))
        for index in self._spare:
            if sum(widths.values()) > room:
                widths.pop(index, None)
        widths[self._wide] = max(80, room - sum(widths.values()) + widths[self._wide])
        for index in range(self.columnCount()):
            self.setColumnHidden(index, index not in widths)
            if index in widths:
                self.setColumnWidth(index, widths[index])


def tinted(tint: str, *columns: int) -> tuple[tuple[int, int], ...]:
    """In the theme of the moment, so that a change of theme makes a row differ."""
    return tuple((index, colour(tint).rgb()) for index in columns)


def clock(moment: float, brief: bool = False) -> str:
    """With the date, unless it is today, and with the year if that could be mistaken."""
    then, now = time.localtime(moment), time.time()
    if then[:3] == time.localtime(now)[:3]:
        return time.strftime("%H:%M" if brief else "%H:%M:%S", then)
    day = "%m-%d" if 0 < now - moment < 300 * 86_400 else "%Y-%m-%d"
    return time.strftime(day if brief else f"{day} %H:%M", then)
