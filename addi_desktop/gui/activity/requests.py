"""The live list of requests and tool calls."""

import asyncio
import math
from collections.abc import Hashable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QSplitter

from addi_desktop.activity.records import VERIFY, Record
from addi_desktop.activity.search import Query, VerifyRun, find
from addi_desktop.activity.summary import cost_text, duration, requests_text
from addi_desktop.activity.wording import ACTIONS, client_name, outcome_text, subject
from addi_desktop.config.parsing import format_tokens
from addi_desktop.gui.activity.attempts import OUTCOME_TINTS, usage_cells
from addi_desktop.gui.activity.details import RecordDetails
from addi_desktop.gui.activity.tab import Tab
from addi_desktop.gui.activity.tables import Table, TableRow, clock, tinted
from addi_desktop.gui.context import GuiContext
from addi_desktop.gui.widgets import Choice, button, column, row, search_box
from addi_desktop.i18n import tr

PAGE = 200
#: Past this many lines the list moves on in place of growing.
MOST = 1000


class Requests(Tab):
    def __init__(self, context: GuiContext) -> None:
        super().__init__(context)
        self.lines: dict[Hashable, Record | VerifyRun] = {}
        self._limit, self._before, self._recorder = PAGE, math.inf, context.service.recorder
        self._wanted: Record | None = None
        kinds = {
            "all": tr("Everything"),
            "requests": tr("Requests"),
            "tools": tr("Tool calls"),
            "failures": tr("Failures"),
            "helped": tr("Where Addi stepped in"),
            "verify": tr("Verify & Detect"),
        }
        self._kind, self.search = Choice(kinds.items()), search_box(tr("Search"))
        self._kind.setAccessibleName(tr("Filter"))
        self._kind.setMinimumContentsLength(17)
        self._latest = button(tr("Back to the latest"), self._start_over)
        capture = QCheckBox(tr("Capture bodies"))
        capture.setChecked(self._recorder.capturing)
        capture.setToolTip(tr("Keeps the latest requests and replies in memory, masked, until you turn this off."))
        titles = [tr("Time"), tr("Client"), tr("Model or tool"), tr("Outcome"), tr("Duration")]
        titles += [tr("First token"), tr("Tokens/s"), tr("Input"), tr("Output"), tr("Cached"), tr("Cost")]
        self.table = Table(tr("Requests"), titles, wide=2, numbers=range(4, 11), spare=(9, 6, 8, 5, 7))
        self.details = RecordDetails(self._recorder)
        splitter = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=1)
        splitter.addWidget(self.table)
        splitter.addWidget(self.details)
        splitter.setSizes([1000, 1000])
        layout = column(row(self.search, self._latest, self._kind, 4, capture), splitter, margin=12)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self._latest.hide()
        capture.toggled.connect(self._set_capturing)
        self.search.textChanged.connect(self._start_over)
        self._kind.currentIndexChanged.connect(self._start_over)
        self.table.itemSelectionChanged.connect(self._show_details)
        self.table.activated.connect(self._unfold)
        self.details.unfolded.connect(self._unfold)
        self.table.verticalScrollBar().valueChanged.connect(self._scrolled)

    @property
    def selected(self) -> Record | VerifyRun | None:
        return self.lines.get(self.table.selected)

    def show_kind(self, kind: str) -> None:
        self.search.clear()
        self._kind.setCurrentIndex(self._kind.findData(kind))
        self._start_over()

    def show_record(self, record: Record) -> None:
        self.show_kind("verify" if record.client == VERIFY else "failures" if record.outcome == "error" else "all")
        self._wanted = record

    def query(self) -> object:
        return self.service.journal.revision, self.home.config.value, self._query(), self._wanted

    async def load(self) -> None:
        query, wanted = self._query(), self._wanted
        lines, rows = await asyncio.to_thread(self._find, query)
        if query != self._query():
            return
        selected = self.table.selected
        await self.table.build(rows)
        self.lines = lines
        self._latest.setVisible(query.before < math.inf)
        nothing = tr("Nothing yet. Send a message in VS Code or on the Chat page, and it appears here.")
        self.table.placeholder.setText(self.if_empty(nothing if query == Query() else tr("Nothing matches.")))
        if self.table.selected != selected:
            self._show_details()
        if wanted and wanted is self._wanted:
            self._go_to(wanted)

    def _query(self) -> Query:
        return Query(self._kind.currentData(), self.search.text(), self._limit, self._before)

    def _find(self, query: Query) -> tuple[dict[Hashable, Record | VerifyRun], list[TableRow]]:
        found = find(self.service.journal.database, self._recorder, self.home.config.value, query)
        rows = [_record_row(line) if isinstance(line, Record) else _run_row(line) for line in found]
        return {row.key: line for row, line in zip(rows, found, strict=True)}, rows

    def _go_to(self, record: Record) -> None:
        """One that is not among the latest becomes the list's first."""
        if record.id in self.lines or self._before < math.inf:
            self._wanted = None
            self.table.select(record.id)
            self.table.setFocus()
        else:
            self._before = math.nextafter(record.time, math.inf)

    def _unfold(self) -> None:
        if isinstance(run := self.selected, VerifyRun):
            self.show_kind("verify")
            self._before = math.nextafter(run.time, math.inf)

    def _show_details(self) -> None:
        self.details.show_line(self.selected)

    def _set_capturing(self, capturing: bool) -> None:
        self._recorder.set_capturing(capturing)
        self._show_details()

    def _start_over(self) -> None:
        self._limit, self._before, self._wanted = PAGE, math.inf, None
        self.table.scrollToTop()
        self.refresh()

    def _scrolled(self, position: int) -> None:
        if position and position == self.table.verticalScrollBar().maximum() and len(self.lines) == self._limit:
            if self._limit < MOST:
                self._limit += PAGE
            else:
                self._before = list(self.lines.values())[PAGE - 1].time
            self.refresh()


def _record_row(record: Record) -> TableRow:
    cells = (
        clock(record.time),
        str(client_name(record.client)),
        " · ".join(filter(None, (str(subject(record)), record.provider))),
        " · ".join([outcome_text(record), *(str(ACTIONS[kind]) for kind in record.actions.split())]),
        duration(record.seconds),
        duration(record.first_token),
        f"{'~' * record.estimated}{speed:.0f}" if (speed := record.speed) else "",
        *usage_cells(record),
    )
    tint = "warning" if record.actions and record.outcome == "ok" else OUTCOME_TINTS[record.outcome]
    return TableRow(record.id, cells, tinted("muted", 0) + tinted(tint, 3))


def _run_row(run: VerifyRun) -> TableRow:
    totals = run.totals
    models = tr("{count} models", count=len(run.models)) if run.models[1:] else f"{run.models[0]} · {run.providers[0]}"
    names = (clock(run.time), str(client_name(VERIFY)), models, requests_text(totals.requests))
    tokens = (format_tokens(count) if count else "" for count in (totals.all_input, totals.all_output, totals.cached))
    cells = (*names, "", "", "", *tokens, cost_text(totals))
    return TableRow((VERIFY, run.time), cells, tinted("muted", *range(len(cells))))
