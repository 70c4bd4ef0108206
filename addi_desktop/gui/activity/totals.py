"""Totals for each provider and model."""

import asyncio
from datetime import date, timedelta

from PySide6.QtWidgets import QTreeWidgetItem

from addi_desktop.activity.database import first_of_last
from addi_desktop.activity.summary import Line, cost_text, in_all, sum_text, summarise, to_csv
from addi_desktop.config.parsing import format_tokens
from addi_desktop.gui.activity.chart import Chart
from addi_desktop.gui.activity.tab import Tab
from addi_desktop.gui.activity.tables import Table, clock, duration, percent
from addi_desktop.gui.context import GuiContext
from addi_desktop.gui.dialogs import ask, pick_file
from addi_desktop.gui.widgets import Choice, button, column, label, row
from addi_desktop.i18n import tr
from addi_desktop.system.files import write_atomic


class TotalsTab(Tab):
    def __init__(self, context: GuiContext) -> None:
        super().__init__(context)
        self.lines: list[Line] = []
        periods = [(30, tr("Last 30 days")), (7, tr("Last 7 days")), (1, tr("Today")), (0, tr("All that is kept"))]
        self._period, self.chart = Choice(periods), Chart()
        self._period.setAccessibleName(tr("Period"))
        self._period.setMinimumContentsLength(14)
        titles = [tr("Model"), tr("Cost"), tr("Requests"), tr("Successes"), tr("Errors"), tr("Input"), tr("Output")]
        titles += [tr("Cache hits"), tr("Latency"), tr("Last used")]
        self.table = Table(tr("Totals"), titles, wide=0, numbers=range(1, 10))
        self.table.setIndentation(16)
        export, clear = (
            button(tr("Export CSV…"), lambda: self.spawn(self._export())),
            button(tr("Clear…"), lambda: self.spawn(self._clear())),
        )
        key = tr(
            "~ includes estimates for usage that the provider did not report. ? stands for requests without a price: "
            "enter one in the model's form, and it counts from then on."
        )
        self._sum = label()
        top = row(self._period, None, export, clear)
        self.setLayout(column(top, self.chart, self.table, self._sum, label(key, "muted"), margin=12))
        self._period.currentIndexChanged.connect(self.refresh)

    def query(self) -> object:
        return self.service.journal.revision, self._period.currentData(), self.home.config.value

    async def load(self) -> None:
        count, today = self._period.currentData(), date.today()
        first = first_of_last(count)
        days = await asyncio.to_thread(self.service.journal.database.days, str(first))
        if not count:
            first = date.fromisoformat(days[0].day) if days else today
        self.chart.show_days(days, min(first, today - timedelta(6)) if count != 1 else today)
        self.lines = await asyncio.to_thread(summarise, days, self.home.config.value)
        self._sum.setText(sum_text(in_all(self.lines)))
        position = self.table.verticalScrollBar().value()
        self.table.clear()
        self.table.addTopLevelItems([self._item(line) for line in self.lines])
        self.table.expandAll()
        self.table.fit()
        self.table.verticalScrollBar().setValue(position)

    def _item(self, line: Line) -> QTreeWidgetItem:
        totals, about = line.totals, "~" if line.totals.unreported else ""
        item = self.table.line(
            [
                line.model or line.provider or tr("Unknown models"),
                cost_text(totals) + (f" ({totals.unpriced:,})" if totals.unpriced else ""),
                *(f"{totals.requests:,}", f"{totals.successes:,}"),
                f"{totals.errors:,} ({percent(totals.error_rate)})" if totals.errors else "0",
                *(about + format_tokens(count) for count in (totals.all_input, totals.all_output)),
                *(percent(totals.hit_rate), duration(totals.latency), clock(line.last_used)),
            ]
        )
        if line.models:
            font = self.font()
            font.setBold(True)
            item.setFont(0, font)
            item.addChildren([self._item(model) for model in line.models])
        return item

    async def _export(self) -> None:
        if path := await pick_file(self, tr("Export"), f"addi-usage-{date.today()}.csv"):
            await asyncio.to_thread(write_atomic, path, to_csv(self.lines))

    async def _clear(self) -> None:
        if await ask(self, tr("Clear all statistics? Providers, keys and chats stay."), tr("Clear"), risky=True):
            await asyncio.to_thread(self.service.recorder.clear)
