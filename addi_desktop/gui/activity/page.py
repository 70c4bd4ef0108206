"""The Activity page: the overview, requests and the log."""

from collections.abc import Iterable
from typing import TypeVar, cast

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QLayout, QTabWidget

from addi_desktop.activity.records import Record
from addi_desktop.gui.activity.log import Log
from addi_desktop.gui.activity.overview import Overview
from addi_desktop.gui.activity.requests import Requests
from addi_desktop.gui.activity.tab import Tab
from addi_desktop.gui.context import GuiContext, Offer, Page
from addi_desktop.gui.widgets import column, frame, shortcut
from addi_desktop.i18n import tr

T = TypeVar("T", bound=Tab)
_TABS: tuple[type[Tab], ...] = (Overview, Requests, Log)


class ActivityPage(Page):
    """A tab is built when it is first needed."""

    def __init__(self, context: GuiContext) -> None:
        super().__init__(context)
        self._tabs = QTabWidget()
        for title in (tr("Overview"), tr("Requests"), tr("Log")):
            self._tabs.addTab(frame(column()), title)
        self._tabs.currentChanged.connect(self.refresh)
        self.setLayout(column(6, self._tabs))
        shortcut(self, tr("Search"), self._search, QKeySequence.StandardKey.Find)

    @property
    def current(self) -> Tab:
        return self.open_tab(_TABS[self._tabs.currentIndex()])

    @staticmethod
    def offers(context: GuiContext) -> Iterable[Offer]:
        return [
            Offer(tr("Show today's cost"), "today"),
            Offer(tr("Show failed requests"), "failures"),
            Offer(tr("Export usage as CSV…"), "export"),
            Offer(tr("Show log"), "log"),
        ]

    def open_tab(self, kind: type[T]) -> T:
        self._tabs.setCurrentIndex(_TABS.index(kind))
        holder = self._tabs.currentWidget()
        if not (tab := holder.findChild(kind)):
            cast(QLayout, holder.layout()).addWidget(tab := kind(self.context))
            tab.show()
        return tab

    def refresh(self) -> None:
        self.current.refresh()

    def reveal(self, key: object) -> None:
        """`key` is a record, or that of an offer."""
        if isinstance(key, Record):
            self.open_tab(Requests).show_record(key)
        elif key == "failures":
            self.open_tab(Requests).show_kind("failures")
        elif key == "today":
            self.open_tab(Overview).cards[1].setChecked(True)
        elif key == "export":
            self.open_tab(Overview).export()
        elif key == "log":
            self.open_tab(Log)

    def _search(self) -> None:
        search = (self.current if isinstance(self.current, Log) else self.open_tab(Requests)).search
        search.setFocus()
        search.selectAll()
