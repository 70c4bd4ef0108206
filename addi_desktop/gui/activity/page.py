"""The Activity page: the overview, requests and the log."""

from collections.abc import Iterable

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QTabWidget

from addi_desktop.activity.records import Record
from addi_desktop.gui.activity.log import Log
from addi_desktop.gui.activity.overview import Overview
from addi_desktop.gui.activity.requests import Requests
from addi_desktop.gui.context import GuiContext, Offer, Page
from addi_desktop.gui.widgets import column, shortcut
from addi_desktop.i18n import tr


class ActivityPage(Page):
    def __init__(self, context: GuiContext) -> None:
        super().__init__(context)
        self.overview, self.requests, self.log = Overview(context), Requests(context), Log(context)
        self.tabs = QTabWidget()
        for tab, title in ((self.overview, tr("Overview")), (self.requests, tr("Requests")), (self.log, tr("Log"))):
            self.tabs.addTab(tab, title)
        self.tabs.currentChanged.connect(self.refresh)
        self.setLayout(column(6, self.tabs))
        shortcut(self, tr("Search"), self._search, QKeySequence.StandardKey.Find)

    @staticmethod
    def offers(context: GuiContext) -> Iterable[Offer]:
        return [
            Offer(tr("Show today's cost"), "today"),
            Offer(tr("Show failed requests"), "failures"),
            Offer(tr("Export usage as CSV…"), "export"),
            Offer(tr("Show log"), "log"),
        ]

    def refresh(self) -> None:
        (self.overview, self.requests, self.log)[self.tabs.currentIndex()].refresh()

    def reveal(self, key: object) -> None:
        """`key` is a record, or that of an offer."""
        is_listed = isinstance(key, Record) or key == "failures"
        self.tabs.setCurrentWidget(self.requests if is_listed else self.log if key == "log" else self.overview)
        if isinstance(key, Record):
            self.requests.show_record(key)
        elif key == "failures":
            self.requests.show_kind("failures")
        elif key == "today":
            self.overview.cards[1].setChecked(True)
        elif key == "export":
            self.overview.export()

    def _search(self) -> None:
        tab = self.log if self.tabs.currentWidget() is self.log else self.requests
        self.tabs.setCurrentWidget(tab)
        tab.search.setFocus()
        tab.search.selectAll()
