"""What a period cost, on what, and what failed."""

import asyncio
from typing import NamedTuple

from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtWidgets import QButtonGroup, QMenu, QSizePolicy, QTabBar

from addi_desktop.activity import search, summary
from addi_desktop.activity.database import Sums
from addi_desktop.activity.export import to_csv
from addi_desktop.activity.periods import last_days, today
from addi_desktop.activity.records import Totals
from addi_desktop.gui.activity.breakdown import Breakdown, rows_of
from addi_desktop.gui.activity.cards import PeriodCard
from addi_desktop.gui.activity.chart import Chart
from addi_desktop.gui.activity.tab import Tab
from addi_desktop.gui.activity.tables import Table, TableRow, clock, tinted
from addi_desktop.gui.context import GuiContext
from addi_desktop.gui.dialogs import ask, pick_file
from addi_desktop.gui.widgets import Choice, Elided, button, column, icon_button, label, row, tooltip
from addi_desktop.i18n import tr
from addi_desktop.llm.errors import cause_text
from addi_desktop.system.files import write_atomic

#: The periods whose sums are always shown. 0 is all that is kept.
DAYS = (1, 7, 30)
MOST_FAILURES = 30
_GROUPINGS: tuple[summary.Grouping, ...] = ("model", "provider", "client")


class _Figures(NamedTuple):
    whole: Totals
    bars: list[Sums]
    rows: list[TableRow]
    failures: list[TableRow]


class Overview(Tab):
    def __init__(self, context: GuiContext) -> None:
        super().__init__(context)
        titles = {1: tr("Today"), 7: tr("Last 7 days"), 30: tr("Last 30 days"), 0: tr("All")}
        self.cards, self._periods, cards = {n: PeriodCard(t) for n, t in titles.items()}, QButtonGroup(self), row()
        for count, card in self.cards.items():
            self._periods.addButton(card, count)
            cards.addWidget(card, bool(count))
        self._shown_period = 1
        self.cards[1].setChecked(True)
        self.cards[0].setToolTip(tr("All that is kept"))
        self._measure = Choice([("cost", tr("Cost")), ("requests", tr("Requests")), ("tokens", tr("Tokens"))])
        self._measure.setAccessibleName(tr("The chart shows"))
        self._is_measure_chosen, self._by_time, self.chart = False, label(role="heading", wrap=False), Chart()
        self.failures = Table(tr("Latest failures"), [""] * 3, wide=1, numbers=(2,))
        self.failures.setHeaderHidden(True)
        self.failures.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.failures.setProperty("role", "flat")
        self.failures.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        heading = label(tr("Latest failures"), "heading")
        heading.setFixedHeight(self._measure.sizeHint().height())
        middle = row(spacing=20)
        middle.addLayout(charted := column(row(self._by_time, None, self._measure), self.chart, spacing=2), 9)
        middle.addLayout(failed := column(heading, self.failures, spacing=2), 10)
        charted.setStretch(1, 1)
        failed.setStretch(1, 1)
        self._by, self.table, self._note = QTabBar(drawBase=False, expanding=False), Breakdown(), Elided(role="muted")
        self._by.setAccessibleName(tr("Totals by"))
        for title in (tr("By model"), tr("By provider"), tr("By client")):
            self._by.addTab(title)
        more = QMenu(self)
        more.addAction(tr("Clear all statistics…"), lambda: self.spawn(self._clear()))
        bar = row(
            self._by, 8, self._note, button(tr("Export CSV…"), self.export), icon_button("more", tr("More"), more)
        )
        bar.setStretch(2, 1)
        layout = column(cards, middle, column(bar, self.table, spacing=4), margin=12, spacing=10)
        layout.setStretch(1, 1)
        layout.setStretch(2, 2)
        self.setLayout(layout)
        self._periods.idToggled.connect(self.refresh)
        self._by.currentChanged.connect(self.refresh)
        self._measure.activated.connect(self._choose_measure)
        self.table.header().sortIndicatorChanged.connect(self.refresh)
        self.failures.clicked.connect(self._open_failure)
        self.failures.activated.connect(self._open_failure)

    def export(self) -> None:
        self.spawn(self._export(self._periods.checkedId(), _GROUPINGS[self._by.currentIndex()]))

    def query(self) -> object:
        choices = self._periods.checkedId(), self._by.currentIndex(), self.table.order
        return self.service.journal.revision, self.home.config.value, choices

    async def load(self) -> None:
        count, by = self._periods.checkedId(), _GROUPINGS[self._by.currentIndex()]
        if count != self._shown_period:
            self._shown_period = count
            self._note.setText(tr("Reading the statistics…"))
        figures = await asyncio.to_thread(self._figures, count, by, self.table.order)
        if count:
            self.cards[count].show_totals(figures.whole)
        if not self._is_measure_chosen:
            self._measure.setCurrentIndex(0 if summary.weight(figures.whole) else 1)
        self._by_time.setText(tr("By hour") if count == 1 else tr("By day"))
        self.chart.show_bars(figures.bars, self._measure.currentData(), by_hour=count == 1)
        self.failures.placeholder.setText(self.if_empty(tr("Nothing failed in this period.")))
        nothing = tr("No requests in this period. Send a message in VS Code or on the Chat page.")
        self.table.placeholder.setText(self.if_empty(nothing))
        self.failures.show_rows(figures.failures)
        self._show_note(figures.whole)
        await self.table.build(figures.rows)
        month = await asyncio.to_thread(self.service.journal.database.sums, last_days(max(DAYS)))
        for days in set(DAYS) - {count}:
            self.cards[days].show_totals(summary.in_all(month[-days:]))

    def _figures(self, count: int, by: summary.Grouping, order: tuple[int, bool]) -> _Figures:
        database, config = self.service.journal.database, self.home.config.value
        days = last_days(count or max(7, (today() - database.first_day()).days + 1))
        bars, shares = database.sums(days[0].hours() if count == 1 else days), summary.shares_of(database, count)
        rows = rows_of(summary.summarise(shares, config, by), by, whole := summary.in_all(shares), order)
        failures = search.failures(database, config, summary.period_of(count))[:MOST_FAILURES]
        return _Figures(whole, bars, rows, list(map(_failure_row, failures)))

    def _show_note(self, whole: Totals) -> None:
        notes = [tr("? marks requests without a price")] * bool(whole.unpriced)
        notes += [tr("~ includes estimates")] * bool(whole.unreported or whole.estimated_costs)
        key = tr(
            "~ includes estimates for usage that the provider did not report. ? stands for requests without a price: "
            "enter one in the model's form, and it counts from then on."
        )
        self._note.setToolTip(tooltip(f"{summary.sum_text(whole)}\n{key}") if notes else "")
        self._note.setText(" · ".join(notes))

    def _choose_measure(self) -> None:
        self._is_measure_chosen = True
        self.chart.show_bars(self.chart.bars, self._measure.currentData(), by_hour=self.cards[1].isChecked())

    def _open_failure(self, index: QModelIndex) -> None:
        self.context.revealed.emit("activity", self.failures.rows[index.row()].key)

    async def _export(self, count: int, by: summary.Grouping) -> None:
        def write() -> bytes:
            shares = summary.shares_of(self.service.journal.database, count)
            return to_csv(summary.summarise(shares, self.home.config.value, by), by)

        if path := await pick_file(self, tr("Export"), f"addi-usage-{today()}.csv"):
            await asyncio.to_thread(lambda: write_atomic(path, write()))

    async def _clear(self) -> None:
        if await ask(self, tr("Clear all statistics? Providers, keys and chats stay."), tr("Clear"), risky=True):
            await asyncio.to_thread(self.service.recorder.clear)


def _failure_row(failure: search.Failure) -> TableRow:
    record, times = failure
    cause = (f"{times:,}× " if times > 1 else "") + cause_text(record.code)
    cells = (cause, " · ".join(filter(None, (record.model, record.provider))), clock(record.time, brief=True))
    return TableRow(record, cells, tinted("error", 0) + tinted("muted", 2))
