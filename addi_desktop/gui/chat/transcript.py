"""The messages of a chat. It builds those in sight first, a few at a time, and the others as the user scrolls."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtWidgets import QScrollArea, QWidget
from shiboken6 import isValid

from addi_desktop.agent.chat import Chat, ChatEntry
from addi_desktop.agent.chat_log import News, Printed
from addi_desktop.agent.figures import figures_of
from addi_desktop.gui.chat.items import CallItem, ReplyItem, Section
from addi_desktop.gui.chat.text_views import SLICE
from addi_desktop.gui.chat.turn_items import UndoBar, Wishes, offer, prompt_item, turn_footer
from addi_desktop.gui.widgets import button, clear, column, frame, label, row
from addi_desktop.i18n import tr
from addi_desktop.llm.events import Text, Thinking, ToolCall

#: The most entries that are built when a chat is opened, before anything is drawn.
FIRST_PAGE = 12
#: Pixels from an end of what is built, at which the next entry is.
NEAR_END = 400
#: Items of a chat that has been left, which are deleted at a time.
DELETED = 4


class Transcript(QScrollArea):
    """`chat` is its own copy, which grows with the news that it takes. Entries `_first` to `_last` are built."""

    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self.setAccessibleName(tr("Messages"))
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.wishes = Wishes(self)
        self._builder = QTimer(self, singleShot=True, interval=5)
        self._builder.timeout.connect(self._build_more)
        self._anchor: QWidget | None = None
        self._left: list[QWidget] = []
        self._sweeper = QTimer(self, interval=20)
        self._sweeper.timeout.connect(self._sweep)
        self._offers_writing = False
        self._sheet = QWidget()
        self._sheets = column(self._sheet)
        self.setWidget(frame(self._sheets))
        self.show_chat(Chat())
        bar = self.verticalScrollBar()
        bar.setEnabled(False)  # It keeps its room, so that text is not wrapped anew, but shows only when of use.
        bar.rangeChanged.connect(lambda _least, most: bar.setEnabled(most > 0))
        bar.rangeChanged.connect(self._keep_place)
        bar.valueChanged.connect(self._scrolled)

    def show_chat(self, chat: Chat, at: int | None = None) -> None:
        """At its end, or with the entry of this index at the top."""
        deadline = time.perf_counter() + SLICE
        self.chat, self._follows, self._anchor = chat.copy(), True, None
        self._first = self._last = len(chat.entries) if at is None else at
        self._live: ReplyItem | CallItem | None = None
        self._bars: dict[int, UndoBar] = {}
        self._start_anew()
        if at is None:
            self._show_tail()
        else:
            self._follows = False
            self._hold(self._build_newer()[-1:], -12)
        while self._follows and self._first > max(0, self._last - FIRST_PAGE) and time.perf_counter() < deadline:
            self._build_older()
        self._builder.start()

    def offer_writing(self, is_off: bool) -> None:
        """Whether there is a write switch to turn on, should the last turn have been refused a write."""
        if is_off != self._offers_writing:
            self._offers_writing = is_off
            self._show_tail()

    def begin_turn(self) -> None:
        self.wishes.bar(True)
        self.show_chat(self.chat) if self._last < len(self.chat.entries) else self._show_tail()
        self.follow()

    def end_turn(self) -> None:
        self._live = None
        self.wishes.bar(False)
        self._show_tail()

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

    def take(self, batch: Sequence[News]) -> None:
        for kind, run in groupby(batch, type):
            news = list(run)
            text = "".join(piece.text for piece in news if isinstance(piece, Text | Thinking | Printed))
            if kind in (Text, Thinking):
                if not isinstance(self._live, ReplyItem):
                    self._live = ReplyItem(self.wishes.open_file.emit)
                    self._append(self._live)
                self._live.extend(*((text, "") if kind is Text else ("", text)))
            elif kind is Printed and isinstance(self._live, CallItem):
                self._live.print(text)
            for item in news:
                if isinstance(item, ToolCall):
                    self._live = self._call_item(item.id, len(self.chat.entries))
                    self._append(self._live)
                elif isinstance(item, ChatEntry):
                    self._add_entry(item)

    def _add_entry(self, entry: ChatEntry) -> None:
        known, live, self._live = len(self.chat.entries), self._live, None
        self.chat.add(entry)
        if len(self.chat.entries) <= known:  # Another version of a turn begins.
            self.show_chat(self.chat)
        elif entry.role == "undo":
            self._last += self._last == known
            if bar := self._bars.get(entry.turn):
                bar.mark_undone()
        elif live and entry.role in ("assistant", "tool"):
            self._last += 1
            live.finish(entry)
            self._watched(live)
        else:
            self._build_newer()

    def _widgets(self, index: int) -> Iterator[QWidget]:
        entry = self.chat.entries[index]
        if entry.role == "user":
            yield from self._turn_end(index - 1)
            yield prompt_item(self.chat, index, self.wishes)
        elif entry.role == "notice" and entry.text:
            yield label(entry.text, "error" if entry.is_error else "muted")
        elif entry.role == "tool" or (entry.role == "assistant" and (entry.text.strip() or entry.reasoning)):
            is_call = entry.role == "tool"
            item = self._call_item(entry.call_id, index) if is_call else ReplyItem(self.wishes.open_file.emit)
            item.setParent(self._sheet)
            item.finish(entry)
            item.show()
            yield item

    def _call_item(self, call_id: str, before: int) -> CallItem:
        for entry in reversed(self.chat.entries[:before]):
            for call in entry.calls:
                if call.id == call_id:
                    return CallItem(call, figures_of([entry], in_full=True))
        return CallItem(ToolCall(call_id, "?", "{}"))

    def _turn_end(self, index: int) -> Iterator[QWidget]:
        """For the turn whose last entry this is."""
        if (turn := self.chat.turn_at(index)) is not None:
            if self.chat.changes(turn):
                bar = self._bars[self.chat.lines[turn]] = UndoBar(self.chat, turn, self.wishes)
                yield bar
            yield turn_footer(self.chat, turn, self.wishes)

    def _show_tail(self) -> None:
        """What ends the last turn. It is apart from the items, since that turn can be continued."""
        self._bars = {line: bar for line, bar in self._bars.items() if self._tail.indexOf(bar) < 0}
        clear(self._tail)
        entries, wishes = self.chat.entries, self.wishes
        if entries and self._last == len(entries) and not wishes.are_barred:
            for widget in self._turn_end(self._last - 1):
                self._tail.addWidget(widget)
            if self._offers_writing and self.chat.was_refused_a_write:
                text = tr("The model tried to change files, but writing is off.")
                self._tail.addWidget(offer(text, tr("Allow writing and continue"), wishes.allow_writing.emit))
            elif entries[-1].role in ("user", "tool", "notice"):
                is_retry = entries[-1].is_error and entries[-1].role == "notice" and not self.chat.ends_with_reply
                self._tail.addLayout(
                    row(button(tr("Try again") if is_retry else tr("Continue"), wishes.go_on.emit), None)
                )

    def _start_anew(self) -> None:
        """Deleting all of a long chat at once would hold up the window."""
        self._sheet.hide()
        self._sheets.removeWidget(self._sheet)
        direct = Qt.FindChildOption.FindDirectChildrenOnly
        self._left += [self._sheet, *self._sheet.findChildren(QWidget, options=direct)]
        self._sweeper.start()
        self._items, self._tail = column(spacing=6), column(spacing=6)
        self._sheet = frame(column(self._items, self._tail, None, margin=14, spacing=6))
        self._sheets.addWidget(self._sheet)
        self._sheet.show()

    def _sweep(self) -> None:
        for widget in filter(isValid, self._left[-DELETED:]):
            widget.deleteLater()
        del self._left[-DELETED:]
        if not self._left:
            self._sweeper.stop()

    def _append(self, widget: QWidget) -> None:
        self._items.addWidget(self._watched(widget))

    def _watched(self, widget: QWidget) -> QWidget:
        """Unfolding something must not scroll it away."""
        for section in [widget] if isinstance(widget, Section) else widget.findChildren(Section):
            section.toggle.clicked.connect(self._stop_following)
        return widget

    def _stop_following(self) -> None:
        self._follows, self._anchor = False, None

    def _build_older(self) -> None:
        self._first -= 1
        for widget in reversed(list(self._widgets(self._first))):
            self._items.insertWidget(0, self._watched(widget))

    def _build_newer(self) -> list[QWidget]:
        for widget in (widgets := list(self._widgets(self._last))):
            self._append(widget)
        self._last += 1
        self._show_tail()
        return widgets

    def _build_more(self) -> None:
        bar = self.verticalScrollBar()
        if not self.isVisible():
            return
        if self._last < len(self.chat.entries) and bar.maximum() - (self._place() or bar.value()) < NEAR_END:
            self._build_newer()
        elif not self._first or bar.value() >= NEAR_END:
            return
        elif not bar.isSliderDown():
            if (top := self._items.itemAt(0)) and (anchor := top.widget()) and not self._anchor:
                self._hold([anchor], bar.value() - anchor.y())
            self._build_older()
        self._builder.start()

    def _hold(self, anchors: Sequence[QWidget], offset: int) -> None:
        """Keeps the view this far below the widget's top, if there is one, while more is built around it."""
        for anchor in anchors:
            self._anchor, self._offset = anchor, offset
            anchor.installEventFilter(self)

    def _place(self) -> int | None:
        if self._follows:
            return self.verticalScrollBar().maximum()
        return self._anchor.y() + self._offset if self._anchor else None

    def _keep_place(self) -> None:
        if (place := self._place()) is not None:
            self.verticalScrollBar().setValue(place)
        self._builder.start()

    def _scrolled(self, value: int) -> None:
        most, place = self.verticalScrollBar().maximum(), self._place()
        if place is None or value != min(max(place, 0), most):  # It was the user.
            self._follows, self._anchor = value == most and self._last == len(self.chat.entries), None
        if not self._builder.isActive():
            self._builder.start()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Move and watched is vars(self).get("_anchor"):
            self._keep_place()
        return super().eventFilter(watched, event)

    def showEvent(self, _event: QEvent) -> None:
        self._builder.start()
