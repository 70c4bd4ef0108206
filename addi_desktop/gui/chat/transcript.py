"""The messages of a chat. It builds the newest first, and earlier ones as the user scrolls up to them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import groupby

from PySide6.QtCore import QEvent, QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QScrollArea, QWidget
from shiboken6 import isValid

from addi_desktop.agent.chat_log import News, Printed
from addi_desktop.agent.chats import Chat, ChatEntry
from addi_desktop.gui.chat.items import CallItem, ReplyItem, Section, UndoBar, prompt_item, usage_of
from addi_desktop.gui.widgets import button, clear, column, frame, label, row
from addi_desktop.i18n import tr
from addi_desktop.llm.events import Text, Thinking, ToolCall

#: Entries built when a chat is opened, and for each step upwards.
FIRST_PAGE, PAGE = 16, 2
#: Pixels from the top at which the next step is built.
NEAR_TOP = 400


class Transcript(QScrollArea):
    """Signals: `undo_wanted` (the index of the turn's prompt), `continue_wanted`."""

    undo_wanted = Signal(int)
    continue_wanted = Signal()

    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self.setAccessibleName(tr("Messages"))
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self._items, self._tail = column(spacing=6), column(spacing=6)
        self.setWidget(frame(column(self._items, self._tail, None, margin=16, spacing=6)))
        self._older = QTimer(self, singleShot=True, interval=10)
        self._older.timeout.connect(self._build_older)
        self._anchor: QWidget | None = None
        self.show_chat([])
        self.verticalScrollBar().rangeChanged.connect(self._keep_place)
        self.verticalScrollBar().valueChanged.connect(self._scrolled)

    def show_chat(self, entries: Sequence[ChatEntry]) -> None:
        clear(self._items)
        self._chat, self._first = Chat(entries=list(entries)), len(entries)
        self._live: ReplyItem | CallItem | None = None
        self._bars: dict[int, UndoBar] = {}
        self._follows, self._anchor = True, None
        self._prepend(FIRST_PAGE)
        self.end_turn()

    def begin_turn(self) -> None:
        self._clear_tail()
        self.follow()

    def end_turn(self) -> None:
        self._clear_tail()
        self._live, entries = None, self._chat.entries
        for bar in self._undo_bar(len(entries)):
            self._tail.addWidget(bar)
        if entries and entries[-1].role in ("user", "tool", "notice"):
            self._tail.addLayout(row(button(tr("Continue"), self.continue_wanted.emit), None))

    def follow(self) -> None:
        self._follows = True
        self._keep_place()

    @contextmanager
    def asking(self, question: QWidget) -> Iterator[None]:
        call = self._live if isinstance(self._live, CallItem) else None
        if call:
            call.set_waiting(True)
        self._items.addWidget(question)
        self.follow()
        try:
            yield
        finally:
            if isValid(question):
                question.hide()
                question.deleteLater()
                if call:
                    call.set_waiting(False)

    def _append(self, widget: QWidget) -> None:
        self._items.addWidget(self._watched(widget))

    def take(self, batch: Sequence[News]) -> None:
        for kind, run in groupby(batch, type):
            news = list(run)
            text = "".join(piece.text for piece in news if isinstance(piece, Text | Thinking | Printed))
            if kind in (Text, Thinking):
                if not isinstance(self._live, ReplyItem):
                    self._live = ReplyItem()
                    self._append(self._live)
                self._live.extend(*((text, "") if kind is Text else ("", text)))
            elif kind is Printed and isinstance(self._live, CallItem):
                self._live.print(text)
            for item in news:
                if isinstance(item, ToolCall):
                    self._live = self._call_item(item.id, len(self._chat.entries))
                    self._append(self._live)
                elif isinstance(item, ChatEntry):
                    self._add_entry(item)

    def _add_entry(self, entry: ChatEntry) -> None:
        self._chat.entries.append(entry)
        live, self._live = self._live, None
        if live and entry.role in ("assistant", "tool"):
            live.finish(entry)
            self._watched(live)
        elif entry.role == "undo" and entry.turn in self._bars:
            self._bars[entry.turn].mark_undone()
        else:
            for widget in self._widgets(len(self._chat.entries) - 1):
                self._append(widget)

    def _widgets(self, index: int) -> Iterator[QWidget]:
        entry = self._chat.entries[index]
        if entry.role == "user":
            yield from self._undo_bar(index)
            yield prompt_item(entry)
        elif entry.role == "notice" and entry.text:
            yield label(entry.text, "error" if entry.is_error else "muted")
        elif entry.role == "tool" or (entry.role == "assistant" and (entry.text.strip() or entry.reasoning)):
            item = self._call_item(entry.call_id, index) if entry.role == "tool" else ReplyItem()
            item.setParent(self.widget())
            item.finish(entry)
            item.show()
            yield item

    def _call_item(self, call_id: str, before: int) -> CallItem:
        for entry in reversed(self._chat.entries[:before]):
            for call in entry.calls:
                if call.id == call_id:
                    return CallItem(call, usage_of(entry) if call is entry.calls[0] and not entry.text.strip() else "")
        return CallItem(ToolCall(call_id, "?", "{}"))

    def _undo_bar(self, end: int) -> Iterator[UndoBar]:
        """For the turn that ends at this index, if it changed anything."""
        entries = self._chat.entries
        turn = next((index for index in reversed(range(end)) if entries[index].role == "user"), None)
        if turn is not None and (changes := self._chat.changes(turn)):
            bar = self._bars[turn] = UndoBar(changes, partial(self.undo_wanted.emit, turn))
            if any(entry.role == "undo" and entry.turn == turn for entry in entries):
                bar.mark_undone()
            yield bar

    def _clear_tail(self) -> None:
        self._bars = {turn: bar for turn, bar in self._bars.items() if self._tail.indexOf(bar) < 0}
        clear(self._tail)

    def _watched(self, widget: QWidget) -> QWidget:
        """Unfolding something must not scroll it away."""
        for section in [widget] if isinstance(widget, Section) else widget.findChildren(Section):
            section.toggle.clicked.connect(self._stop_following)
        return widget

    def _stop_following(self) -> None:
        self._follows, self._anchor = False, None

    def _prepend(self, count: int) -> None:
        start = max(0, self._first - count)
        widgets = [widget for index in range(start, self._first) for widget in self._widgets(index)]
        for widget in reversed(widgets):
            self._items.insertWidget(0, self._watched(widget))
        self._first = start
        self._older.start()

    def _build_older(self) -> None:
        bar = self.verticalScrollBar()
        if self._first and self.isVisible() and bar.value() < NEAR_TOP and not bar.isSliderDown():
            if (top := self._items.itemAt(0)) and (anchor := top.widget()) and not self._anchor:
                self._anchor, self._offset = anchor, bar.value() - anchor.y()
                anchor.installEventFilter(self)
            self._prepend(PAGE)
        elif self._first and bar.isSliderDown():
            self._older.start()

    def _place(self) -> int | None:
        if self._follows:
            return self.verticalScrollBar().maximum()
        return self._anchor.y() + self._offset if self._anchor else None

    def _keep_place(self) -> None:
        if (place := self._place()) is not None:
            self.verticalScrollBar().setValue(place)
        self._older.start()

    def _scrolled(self, value: int) -> None:
        most, place = self.verticalScrollBar().maximum(), self._place()
        if place is None or value != min(max(place, 0), most):  # It was the user.
            self._follows, self._anchor = value == most, None
        if not self._older.isActive():
            self._older.start()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Move and watched is vars(self).get("_anchor"):
            self._keep_place()
        return super().eventFilter(watched, event)
