"""Ctrl+P: a box over the window that finds any item or command."""

import asyncio
from collections.abc import Callable, Iterable, Mapping

from PySide6.QtCore import QEvent, QModelIndex, QObject, QPersistentModelIndex, QSize, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QMouseEvent, QPainter
from PySide6.QtWidgets import (
    QApplication,
    QListWidget,
    QListWidgetItem,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)
from shiboken6 import isValid

from addi_desktop.gui.context import GuiContext, Offer, Page
from addi_desktop.gui.finding import MOST_CHARACTERS, Entry, entries_of, find
from addi_desktop.gui.icons import icon
from addi_desktop.gui.theme import colour
from addi_desktop.gui.widgets import column, frame, label, search_box
from addi_desktop.i18n import tr

MOST_ROWS, _ROWS_IN_VIEW, _WIDTH = 100, 10, 600
_DETAIL, _CORNER = Qt.ItemDataRole.AccessibleDescriptionRole, Qt.ItemDataRole.UserRole
_MOVES = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)


class Palette(QWidget):
    """It covers the window and is no pop-up, in which some input methods do not work.

    `pages` has, by name, each page's title and a way to import its class.
    """

    def __init__(
        self,
        window: QWidget,
        context: GuiContext,
        commands: Iterable[Offer],
        pages: Mapping[str, tuple[str, Callable[[], type[Page]]]],
        typed: str,
    ) -> None:
        super().__init__(window)
        self._context, self._pages, self._before = context, pages, window.focusWidget()
        self._entries, self._shown = list[Entry](), list[Entry]()
        self.is_loading, self._is_chosen, self._has_moved = True, False, False
        self.box, self.list = search_box(tr("Search models, providers, tools, chats and commands")), QListWidget()
        self.box.setMaxLength(MOST_CHARACTERS)
        self.box.setText(typed)
        self.list.setProperty("role", "flat")
        self.list.setAccessibleName(tr("Matches"))
        self.list.setItemDelegate(_Row(self.list))
        self.list.setUniformItemSizes(True)
        self.list.setIconSize(QSize(16, 16))
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._note = label(role="muted")
        self._note.setContentsMargins(6, 2, 6, 2)
        card = frame(column(self.box, self.list, self._note, margin=8, spacing=6), "popup")
        card.setFixedWidth(_WIDTH)
        self.setLayout(layout := column(card, None, margin=12))
        layout.setAlignment(card, Qt.AlignmentFlag.AlignHCenter)
        self.box.textChanged.connect(self._typed)
        self.list.itemClicked.connect(self._choose)
        for watched in (self.box, window):
            watched.installEventFilter(self)
        self.resize(window.size())
        self._list()
        self.show()
        self.box.setFocus()
        context.spawn(self, self._load(commands))

    def dismiss(self) -> None:
        self.box.removeEventFilter(self)
        if self._before and isValid(self._before) and self.box.hasFocus():
            self._before.setFocus()
        self.hide()
        self.deleteLater()

    async def _load(self, commands: Iterable[Offer]) -> None:
        """Page by page, so that a slow one holds up only those after it."""

        def read(name: str) -> list[Entry]:
            return entries_of(name, self._pages[name][1]().offers(self._context) if name else commands)

        for name in ("", *self._pages):
            try:
                self._entries += await asyncio.to_thread(read, name)
            except Exception as error:
                self._context.report(error)
            self._list()
        self.is_loading = False
        self._list()
        if self._is_chosen:
            self._choose()

    def _typed(self) -> None:
        self._is_chosen = self._has_moved = False
        self._list()

    def _list(self) -> None:
        found = find(self._entries, self.box.text())
        if found[:MOST_ROWS] != self._shown:
            current = self._shown[self.list.currentRow()] if self._has_moved and self._shown else None
            self._shown = found[:MOST_ROWS]
            self.list.clear()
            for page, offer, *_ in self._shown:
                item = QListWidgetItem(
                    icon(offer.icon) if offer.icon else icon("right", "disabled"), _one_line(offer.title), self.list
                )
                keys = QKeySequence(offer.keys).toString(QKeySequence.SequenceFormat.NativeText)
                item.setData(_DETAIL, _one_line(offer.detail))
                item.setData(_CORNER, "   ".join(filter(None, (keys, page and self._pages[page][0]))))
            self.list.setCurrentRow(self._shown.index(current) if current in self._shown else 0)
            self.list.setFixedHeight(max(0, self.list.sizeHintForRow(0)) * min(len(found), _ROWS_IN_VIEW))
        self.list.setVisible(bool(found))
        more = len(found) - MOST_ROWS
        empty = tr("Searching…") if self.is_loading else tr("Nothing matches.")
        self._note.setText(tr("{count} more. Keep typing to narrow them down.", count=more) if more > 0 else empty)
        self._note.setVisible(more > 0 or not found)

    def _choose(self) -> None:
        if self._shown and self.isVisible():
            page, offer, *_ = self._shown[self.list.currentRow()]
            self.dismiss()
            if page:
                self._context.revealed.emit(page, offer.key)
            elif callable(offer.key):
                offer.key()

    def _press(self, event: QKeyEvent) -> bool:
        if event.key() in _MOVES:
            self._has_moved = True
            QApplication.sendEvent(self.list, event)
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            # Someone who types fast means the best of all matches, not of those that have been read so far.
            is_exact = bool(self._shown) and self._shown[0].title == self.box.text().strip().casefold()
            self._is_chosen = self.is_loading and not (self._has_moved or is_exact)
            if not self._is_chosen:
                self._choose()
        elif event.key() == Qt.Key.Key_Escape:
            self.dismiss()
        else:
            return event.key() in (Qt.Key.Key_Tab, Qt.Key.Key_Backtab)
        return True

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if watched is not self.box:
            if event.type() == QEvent.Type.Resize:
                self.resize(self.window().size())
        elif isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress:
            return self._press(event)
        elif isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Escape:
            event.accept()  # Before a shortcut of the page beneath takes it.
        elif event.type() == QEvent.Type.FocusOut and self.window().focusWidget() is not self.box:
            self.dismiss()
        return False

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if not self.childAt(event.position()):
            self.dismiss()


class _Row(QStyledItemDelegate):
    """After the title come its detail and, in the corner, its shortcut and page."""

    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        metrics, middle = option.fontMetrics, Qt.AlignmentFlag.AlignVCenter
        area = option.rect.adjusted(28, 0, -8, 0)
        super().paint(painter, option, index)
        painter.save()
        painter.setPen(colour("muted"))
        painter.drawText(area, middle | Qt.AlignmentFlag.AlignRight, corner := index.data(_CORNER))
        area.adjust(0, 0, -metrics.horizontalAdvance(corner) - 16, 0)
        for text, tint in ((index.data(), "text"), (index.data(_DETAIL), "muted")):
            text = metrics.elidedText(text, Qt.TextElideMode.ElideRight, area.width())
            painter.setPen(colour(tint))
            painter.drawText(area, middle, text)
            area.adjust(metrics.horizontalAdvance(text) + 10, 0, 0, 0)
        painter.restore()

    def initStyleOption(self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex) -> None:
        super().initStyleOption(option, index)
        option.text = " "


def _one_line(text: str) -> str:
    return " ".join(text[:300].split())
