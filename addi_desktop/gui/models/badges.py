"""Paints a row of the tree: its state, its name, and its badges in columns that line up."""

from collections.abc import Callable

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRect, Qt
from PySide6.QtGui import QFontMetrics, QPainter
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTreeView

from addi_desktop.gui.icons import icon
from addi_desktop.gui.models.rows import ABILITIES, ICONS, ModelRow
from addi_desktop.gui.theme import colour

_ICON, _GAP = 14, 5
Index = QModelIndex | QPersistentModelIndex


class Badges(QStyledItemDelegate):
    def __init__(self, view: QTreeView, row_at: Callable[[Index], ModelRow]) -> None:
        super().__init__(view)
        self._view, self._row_at = view, row_at

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        self._view.style().drawPrimitive(QStyle.PrimitiveElement.PE_PanelItemViewItem, option, painter, self._view)
        row, line = self._row_at(index), _Line(painter, option.rect.adjusted(2, 0, -4, 0))
        is_hidden, is_failing = "hidden" in row.traits, "failing" in row.traits
        font, small = self._view.font(), self._view.font()
        small.setPointSizeF(font.pointSizeF() * 0.9)
        font.setBold(not row.ref[1])
        painter.save()
        painter.setFont(small)
        if row.ref[1]:
            for trait in reversed(ABILITIES):
                line.icon(ICONS[trait] if trait in row.traits else "", "icon", at_end=True)
            line.pill(row.window_text)
            mark = "failing" if is_failing else "unverified" if "unverified" in row.traits else ""
            line.icon(ICONS.get(mark, "check"), {"failing": "warning", "unverified": "disabled"}.get(mark, "good"))
        spare = line.room.width() - QFontMetrics(font).horizontalAdvance(row.title) - 2 * _GAP
        if not row.ref[1] or painter.fontMetrics().horizontalAdvance(row.detail) < spare:  # A model's name comes first.
            line.text(row.detail, "warning" if is_failing else "muted", max(spare, line.room.width() // 2), at_end=True)
        if is_failing and not row.ref[1]:
            line.icon(ICONS["failing"], "warning", at_end=True)
        has_focus = option.state & QStyle.StateFlag.State_HasFocus
        painter.setFont(font)
        tone = "link" if has_focus else "muted" if is_hidden else "text"
        line.text(row.title, tone, line.room.width() - is_hidden * (_ICON + _GAP))
        if is_hidden:
            line.icon(ICONS["hidden"], "muted")
        painter.restore()


class _Line:
    """Each part takes its place from one end of the room that is left."""

    def __init__(self, painter: QPainter, room: QRect) -> None:
        self._painter, self.room = painter, room

    def icon(self, name: str, tint: str, at_end: bool = False) -> None:
        place = self._take(_ICON, at_end)
        if name:
            icon(name, tint).paint(self._painter, place)

    def text(self, text: str, tone: str, most: int, at_end: bool = False) -> None:
        metrics = self._painter.fontMetrics()
        if text := metrics.elidedText(" ".join(text.split()), Qt.TextElideMode.ElideMiddle, most):
            self._painter.setPen(colour(tone))
            place = self._take(metrics.horizontalAdvance(text) + 1, at_end)
            self._painter.drawText(place, Qt.AlignmentFlag.AlignVCenter, text)

    def pill(self, text: str) -> None:
        painter, metrics = self._painter, self._painter.fontMetrics()
        place = self._take(metrics.horizontalAdvance(text) + 10, at_end=True)
        inset = max(0, place.height() - metrics.height() - 2) // 2
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour("button"))
        painter.drawRoundedRect(place.adjusted(0, inset, 0, -inset), 4, 4)
        painter.setPen(colour("muted"))
        painter.drawText(place, Qt.AlignmentFlag.AlignCenter, text)

    def _take(self, width: int, at_end: bool) -> QRect:
        room = self.room
        self.room = room.adjusted(0, 0, -width - _GAP, 0) if at_end else room.adjusted(width + _GAP, 0, 0, 0)
        return QRect(room.right() + 1 - width if at_end else room.left(), room.top(), width, room.height())
