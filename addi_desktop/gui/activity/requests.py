"""The live list of requests and tool calls, and the details of the selected one."""

import asyncio

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QCheckBox, QPlainTextEdit, QTreeWidgetItem

from addi_desktop.activity.records import Record, Totals
from addi_desktop.activity.summary import cost_text
from addi_desktop.gui.activity.attempts import AttemptTable, show_outcome, token_cells
from addi_desktop.gui.activity.tab import Tab
from addi_desktop.gui.activity.tables import Table, clock, duration
from addi_desktop.gui.context import GuiContext
from addi_desktop.gui.theme import code_font
from addi_desktop.gui.widgets import Choice, button, column, copy_text, frame, label, row, search_box
from addi_desktop.i18n import Phrase, tr

PAGE = 200
_ACTIONS = {
    "repaired": Phrase("repaired"),
    "retried": Phrase("retried"),
    "switched": Phrase("switched"),
    "rescued": Phrase("rescued"),
    "stopped": Phrase("stopped"),
}
_PRICE_SOURCES = {
    "reported": Phrase("The provider reported the cost."),
    "typed": Phrase("The cost is by the price in the model's form."),
    "catalogue": Phrase("The cost is by the catalogue's price at this provider."),
    "maker": Phrase("The cost is by the maker's price, since the catalogue has none at this provider."),
    "plan": Phrase("A plan is not billed by the token."),
    "unknown": Phrase("No price is known. You can enter one in the model's form."),
}
#: Callers inside Addi. A tool call's client is its mode.
_CLIENTS = {
    "": Phrase("Chat"),
    "ask": Phrase("Chat"),
    "agent": Phrase("Chat"),
    "verify": Phrase("Verify"),
    "manual": Phrase("By hand"),
    "mcp": "MCP",
}


class Requests(Tab):
    def __init__(self, context: GuiContext) -> None:
        super().__init__(context)
        self.records: list[Record] = []
        self._wanted: Record | None = None
        self._limit, self._recorder = PAGE, context.service.recorder
        kinds = {
            "all": tr("Everything"),
            "requests": tr("Requests"),
            "tools": tr("Tool calls"),
            "failures": tr("Failures"),
            "helped": tr("Where Addi stepped in"),
        }
        self._kind, self._search = Choice(kinds.items()), search_box(tr("Search"))
        self._kind.setAccessibleName(tr("Filter"))
        self._kind.setMinimumContentsLength(17)
        capture = QCheckBox(tr("Capture bodies"))
        capture.setChecked(self._recorder.capturing)
        capture.setToolTip(tr("Keeps the latest requests and replies in memory, masked, until you turn this off."))
        titles = [tr("Time"), tr("Client"), tr("Model or tool"), tr("Outcome")]
        titles += [tr("First token"), tr("Tokens/s"), tr("Input"), tr("Output"), tr("Cached"), tr("What Addi did")]
        self.table = Table(tr("Requests"), titles, wide=2, numbers=range(4, 9))
        self.table.setRootIsDecorated(False)
        self._notes, self._curl = label(), button(tr("Copy as curl"), self._copy_curl)
        self.attempts = AttemptTable()
        self.panes = [QPlainTextEdit(readOnly=True) for _ in range(3)]
        columns = []
        for pane, title in zip(self.panes, (tr("The client sent"), tr("The provider got"), tr("Reply")), strict=True):
            pane.setFont(code_font())
            pane.setAccessibleName(title)
            columns.append(column(label(title, "heading"), pane, spacing=4))
        self._bodies, top = frame(row(*columns)), row(self._notes, self._curl)
        top.setStretch(0, 1)
        filters = row(self._search, self._kind, 4, capture)
        layout = column(filters, self.table, self.attempts, top, self._bodies, margin=12)
        layout.setStretch(1, 1)
        layout.setStretch(4, 1)
        self.setLayout(layout)
        capture.toggled.connect(self._set_capturing)
        self._search.textChanged.connect(self._start_over)
        self._kind.currentIndexChanged.connect(self._start_over)
        self.table.itemSelectionChanged.connect(self._show_details)
        self.table.verticalScrollBar().valueChanged.connect(self._scrolled)

    @property
    def selected(self) -> Record | None:
        items = self.table.selectedItems()
        return self.records[self.table.indexOfTopLevelItem(items[0])] if items else None

    def query(self) -> object:
        return self.service.journal.revision, self._kind.currentData(), self._search.text(), self._limit, self._wanted

    def show_record(self, record: Record) -> None:
        self._wanted = record
        self._search.clear()
        self._kind.setCurrentIndex(self._kind.findData("failures" if record.outcome == "error" else "all"))
        self.refresh()

    async def load(self) -> None:
        find = self.service.journal.database.records
        records = await asyncio.to_thread(find, self._kind.currentData(), self._search.text(), self._limit)
        selected, bar = self.selected, self.table.verticalScrollBar()
        topmost = self.records[bar.value()] if 0 < bar.value() < len(self.records) else None
        self.records = records
        with QSignalBlocker(self.table), QSignalBlocker(bar):
            self.table.clear()
            self.table.addTopLevelItems([self._line(record) for record in records])
            if selected in records:
                self.table.setCurrentIndex(self.table.model().index(records.index(selected), 0))
            self.table.doItemsLayout()
            bar.setValue(records.index(topmost) if topmost in records else 0)
        self.table.fit()
        if self._wanted in records:
            self.table.setCurrentIndex(self.table.model().index(records.index(self._wanted), 0))
            self._wanted = None
        if self.selected != selected or not selected:
            self._show_details()

    def _line(self, record: Record) -> QTreeWidgetItem:
        about, model = "~" if record.estimated else "", " → ".join(filter(None, (record.asked, record.model)))
        item = self.table.line(
            [
                clock(record.time),
                str(_CLIENTS.get(record.client, record.client)),
                tr("Tool: {name}", name=record.model) if record.is_tool else model,
                "",
                duration(record.seconds if record.is_tool else record.first_token),
                f"{about}{record.speed:.0f}" if record.speed else "",
                *token_cells(record),
                " · ".join(str(_ACTIONS[kind]) for kind in record.actions.split()),
            ]
        )
        show_outcome(item, 3, record.outcome, f" {record.status}" if record.status else "")
        return item

    def _show_details(self) -> None:
        record = self.selected
        captured = self._recorder.captured(record) if record else None
        if record:
            cost = cost_text(Totals.of_cost(record.cost)) if record.priced_by != "unknown" else ""
            key = record.key_name and tr("key {name}", name=record.key_name)
            lines = [" · ".join(filter(None, (record.provider, record.model, key, duration(record.seconds), cost)))]
            if record.asked:
                lines.append(tr("It went to this fallback in place of {model}.", model=record.asked))
            lines += self._recorder.notes(record)[-8:]
            lines += [str(_PRICE_SOURCES[source]) for source in record.priced_by.split()]
            lines += [tr("~ marks an estimate: the provider did not report its usage.")] * record.estimated
        elif self.records:
            lines = [tr("Select a line to see what Addi did, or why it failed.")]
        elif self._search.text() or self._kind.currentIndex():
            lines = [tr("Nothing matches.")]
        else:
            lines = [tr("Nothing yet. Send a message in VS Code or on the Chat page, and it appears here.")]
        self._notes.setText("\n".join(lines))
        self.attempts.show_tries(record.tries if record else [])
        self._bodies.setVisible(bool(captured))
        self._curl.setVisible(bool(captured and captured.command))
        for pane, text in zip(self.panes, captured or ("", "", ""), strict=False):
            pane.setPlainText(text)

    def _copy_curl(self) -> None:
        if self.selected and (captured := self._recorder.captured(self.selected)):
            copy_text(captured.curl)

    def _set_capturing(self, capturing: bool) -> None:
        self._recorder.set_capturing(capturing)
        self._show_details()

    def _start_over(self) -> None:
        self._limit = PAGE
        self.refresh()

    def _scrolled(self, position: int) -> None:
        if position == self.table.verticalScrollBar().maximum() and len(self.records) == self._limit:
            self._limit += PAGE
            self.refresh()
