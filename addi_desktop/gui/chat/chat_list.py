"""The saved chats, beside the open one: finding, renaming and exporting them."""

import asyncio
import threading
from collections.abc import Callable
from datetime import date
from functools import lru_cache, partial

from PySide6.QtCore import QDate, QLocale, Qt, Signal
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QFrame

from addi_desktop.agent.chat import Header
from addi_desktop.agent.export import as_markdown, file_name
from addi_desktop.agent.search import FoundChat, search
from addi_desktop.gui.chat.dialogs import ask_title
from addi_desktop.gui.chat.lines import LineFilter, LineList, ListLine
from addi_desktop.gui.context import GuiContext
from addi_desktop.gui.dialogs import pick_file
from addi_desktop.gui.widgets import action, column, icon_button, label, row, shortcut
from addi_desktop.i18n import language, tr
from addi_desktop.system.files import write_atomic

WIDTH = 200


class ChatList(QFrame):
    """Signals: `new_wanted`, `chosen` with a `FoundChat`, and `delete_wanted` with a header.

    `opened` is the open chat's own header, which stands in for the saved copy of it.
    """

    new_wanted = Signal()
    chosen = Signal(object)
    delete_wanted = Signal(object)

    def __init__(self, context: GuiContext) -> None:
        super().__init__()
        self.setProperty("role", "chats")
        self.setFixedWidth(WIDTH)
        self._context, self._chats, self.opened = context, context.service.agent.chats, Header()
        self._by_id: dict[str, Header] = {}
        self._given_up = threading.Event()
        self.list = LineList(tr("Saved chats"), stacked=True)
        self.list.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.list.chosen.connect(lambda match: self.chosen.emit(match._replace(header=self._own(match.header))))
        self.search, self._none = LineFilter(tr("Search chats"), self.list), label(role="muted")
        self.search.textChanged.connect(self._find)
        action(self.list, tr("Rename…"), partial(self._with_current, self.retitle), "F2")
        action(self.list, tr("Export as Markdown…"), partial(self._with_current, self.export))
        action(
            self.list,
            tr("Delete chat"),
            partial(self._with_current, self.delete_wanted.emit),
            QKeySequence.StandardKey.Delete,
        )
        shortcut(self, "", self._go_to_search, QKeySequence.StandardKey.Find)
        top = row(self.search, icon_button("add", tr("New chat"), self.new_wanted.emit), spacing=4)
        self.setLayout(column(top, self._none, self.list, margin=8))

    @property
    def headers(self) -> list[Header]:
        """Newest first."""
        return list(map(self._own, self._by_id.values()))

    async def load(self) -> None:
        """A chat that began meanwhile stays first."""
        for header in await asyncio.to_thread(self._chats.headers):
            self._by_id.setdefault(header.id, header)
        self._find()

    async def remove(self, header: Header) -> None:
        await asyncio.to_thread(self._chats.delete, header)
        self._by_id.pop(header.id, None)
        self._find()

    def replace_opened(self, header: Header) -> None:
        """The header of the chat that is left stays in the list, with all that has changed in it."""
        self._by_id = {each.id: each for each in self.headers}
        self.opened = header
        self.mark_opened()

    def put_first(self) -> None:
        """The open chat, which has just grown or begun."""
        self._by_id = {self.opened.id: self.opened} | self._by_id
        self._find()

    def retitle(self, header: Header) -> None:
        async def retitle() -> None:
            if title := await ask_title(self, self._own(header).title):
                (renamed := self._own(header)).title = title
                await asyncio.to_thread(self._chats.save, renamed)
                self._find()

        self._context.spawn(self, retitle())

    def export(self, header: Header) -> None:
        async def export() -> None:
            if path := await pick_file(self, tr("Export as Markdown"), file_name(header.title)):
                own = self._own(header)
                await asyncio.to_thread(lambda: write_atomic(path, as_markdown(self._chats.load(own)).encode()))

        self._context.spawn(self, export())

    def mark_opened(self) -> None:
        rows = (row for row, line in enumerate(self.list.lines) if line.key.header.id == self.opened.id)
        self.list.setCurrentIndex(self.list.model().index(next(rows, -1), 0))

    def _own(self, header: Header) -> Header:
        return self.opened if header.id == self.opened.id else self._by_id.get(header.id, header)

    def _with_current(self, does: Callable[[Header], object]) -> None:
        if match := self.list.current:
            does(self._own(match.header))

    def _go_to_search(self) -> None:
        self.search.setFocus()
        self.search.selectAll()

    def _find(self) -> None:
        async def find(query: str, given_up: threading.Event) -> None:
            matches = await asyncio.to_thread(search, self._chats, self.headers, query, given_up)
            if not given_up.is_set():
                self._show(matches, tr("No chat matches."))

        self._given_up.set()
        self._given_up = threading.Event()
        if query := self.search.text().strip():
            self._context.spawn(self, find(query, self._given_up))
        else:
            self._show([FoundChat(header) for header in self.headers], tr("Your chats will be listed here."))

    def _show(self, matches: list[FoundChat], otherwise: str) -> None:
        lines, today = [], date.today()
        for match in matches:
            header = self._own(match.header)
            day = _day(date.fromtimestamp(header.updated) if header.updated else today, today, language())
            detail = match.excerpt or " · ".join(filter(None, (day, header.workspace.name if header.workspace else "")))
            tip = "\n".join(map(str, filter(None, (header.title, header.workspace, match.excerpt))))
            lines.append(ListLine(header.title or tr("Untitled"), detail, match, tip))
        self.list.show_lines(lines)
        self.mark_opened()
        self._none.setText(otherwise)
        self._none.setVisible(not lines)


@lru_cache(maxsize=1024)
def _day(day: date, today: date, _language: str) -> str:
    if (today - day).days in (0, 1):
        return tr("Today") if day == today else tr("Yesterday")
    return QLocale().toString(QDate(day.year, day.month, day.day), QLocale.FormatType.ShortFormat)
