"""The Activity page: requests, totals and the log."""

from PySide6.QtWidgets import QTabWidget

from addi_desktop.activity.records import Record
from addi_desktop.gui.activity.log import Log
from addi_desktop.gui.activity.requests import Requests
from addi_desktop.gui.activity.totals import TotalsTab
from addi_desktop.gui.context import GuiContext, Page
from addi_desktop.gui.widgets import column
from addi_desktop.i18n import tr


class ActivityPage(Page):
    def __init__(self, context: GuiContext) -> None:
        super().__init__(context)
        self.requests, self.totals, self.log = Requests(context), TotalsTab(context), Log(context)
        self.tabs = QTabWidget()
        for tab, title in ((self.requests, tr("Requests")), (self.totals, tr("Totals")), (self.log, tr("Log"))):
            self.tabs.addTab(tab, title)
        self.tabs.currentChanged.connect(self.refresh)
        self.setLayout(column(6, self.tabs))

    def refresh(self) -> None:
        (self.requests, self.totals, self.log)[self.tabs.currentIndex()].refresh()

    def show_record(self, record: Record) -> None:
        self.tabs.setCurrentWidget(self.requests)
        self.requests.show_record(record)

    def show_log(self) -> None:
        self.tabs.setCurrentWidget(self.log)
