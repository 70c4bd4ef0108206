"""A list of titles, each with a muted detail. Only the rows in sight cost anything, however many there are."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from PySide6.QtCore import QAbstractListModel, QModelIndex, QPersistentModelIndex, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter
from PySide6.QtWidgets import QLineEdit, QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from addi_desktop.gui.theme import colour
from addi_desktop.gui.widgets import tooltip

_Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()
_PADDING, _GAP = 5, 3


class ListLine(NamedTuple):
    title: str
    detail: str
    key: Any
    tip: str = ""


class _Lines(QAbstractListModel):
    lines: Sequence[ListLine] = ()

    def rowCount(self, parent: _Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.lines)

    def data(self, index: _Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        line = self.lines[index.row()]
        if role in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.AccessibleTextRole):
            return f"{line.title}, {line.detail}"
        return tooltip(line.tip) if role == Qt.ItemDataRole.ToolTipRole else None


class _Painter(QStyledItemDelegate):
    def __init__(self, model: _Lines, stacked: bool) -> None:
        super().__init__(model)
        self._model, self._stacked = model, stacked

    def sizeHint(self, option: QStyleOptionViewItem, _index: _Index) -> QSize:
        return QSize(0, (option.fontMetrics.height() + _GAP) * (1 + self._stacked) - _GAP + 2 * _PADDING)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: _Index) -> None:
        line, metrics, elide = self._model.lines[index.row()], option.fontMetrics, Qt.TextElideMode
        option.widget.style().drawPrimitive(
            QStyle.PrimitiveElement.PE_PanelItemViewItem, option, painter, option.widget
        )
        box = option.rect.adjusted(_PADDING + 2, _PADDING, -_PADDING - 2, -_PADDING)
        detail = metrics.elidedText(line.detail, elide.ElideRight, box.width() // (2 - self._stacked))
        beside = 0 if self._stacked else metrics.horizontalAdvance(detail) + 12
        # Models' names, which have their detail beside them, often differ only at the end.
        title = metrics.elidedText(line.title, elide.ElideMiddle if beside else elide.ElideRight, box.width() - beside)
        base = box.top() + metrics.ascent()  # By the baseline, or Chinese would sit lower than Latin letters.
        painter.setPen(colour("link" if option.state & QStyle.StateFlag.State_HasFocus else "text"))
        painter.drawText(box.left(), base, title)
        painter.setPen(colour("muted"))
        if beside:
            painter.drawText(box.right() - metrics.horizontalAdvance(detail), base, detail)
        else:
            painter.drawText(box.left(), base + metrics.height() + _GAP, detail)


class LineList(QListView):
    """Emits `chosen` with a line's key. A `stacked` detail goes below its title, and otherwise beside it."""

    chosen = Signal(object)

    def __init__(self, name: str, stacked: bool) -> None:
        super().__init__()
        self.setUniformItemSizes(True)
        self.setProperty("role", "flat")
        self.setAccessibleName(name)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._model = _Lines(self)
        self.setModel(self._model)
        self.setItemDelegate(_Painter(self._model, stacked))
        self.clicked.connect(lambda index: self.chosen.emit(self.lines[index.row()].key))

    @property
    def lines(self) -> Sequence[ListLine]:
        return self._model.lines

    @property
    def current(self) -> Any:
        """The current line's key, or None."""
        return self.lines[index.row()].key if (index := self.currentIndex()).isValid() else None

    def show_lines(self, lines: Sequence[ListLine], current: int = -1) -> None:
        self._model.beginResetModel()
        self._model.lines = lines
        self._model.endResetModel()
        self.setCurrentIndex(self._model.index(current))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)
        elif self.lines:
            self.chosen.emit(self.lines[max(0, self.currentIndex().row())].key)


class LineFilter(QLineEdit):
    """A search box, from which the arrow keys and Enter work the list."""

    def __init__(self, name: str, target: LineList) -> None:
        super().__init__(placeholderText=name, clearButtonEnabled=True)
        self.setAccessibleName(name)
        self._target = target

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key
        if event.key() in (key.Key_Up, key.Key_Down, key.Key_PageUp, key.Key_PageDown, key.Key_Return, key.Key_Enter):
            self._target.keyPressEvent(event)
            event.accept()
        elif event.key() == key.Key_Escape and self.text():
            self.clear()
        else:
            super().keyPressEvent(event)
