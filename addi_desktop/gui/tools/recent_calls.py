"""The latest calls since Addi started, with what went in and what came out."""

import json
import time

from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem, QWidget

from addi_desktop.activity.summary import duration
from addi_desktop.activity.wording import OUTCOMES
from addi_desktop.gui.theme import colour
from addi_desktop.gui.tools.run_panel import output_box
from addi_desktop.gui.widgets import column, label
from addi_desktop.i18n import tr
from addi_desktop.tools.registry import Registry
from addi_desktop.tools.types import FinishedCall


class RecentCalls(QWidget):
    def __init__(self, registry: Registry) -> None:
        super().__init__()
        self._registry, self._calls = registry, list[FinishedCall]()
        self._empty = label(tr("No calls yet. Ask an agent to use a tool, or run one here."), "muted")
        self.table, self.detail = QTreeWidget(), output_box(tr("Call"))
        self.table.setRootIsDecorated(False)
        self.table.setAccessibleName(tr("Recent calls"))
        self.table.setHeaderLabels([tr("Time"), tr("Tool"), tr("From"), tr("Result")])
        self.table.header().setStretchLastSection(False)
        self.table.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.table.header().setSectionResizeMode(1, QHeaderView.ResizeMode.Stretch)
        self.table.currentItemChanged.connect(self._show_detail)
        layout = column(self._empty, self.table, self.detail)
        layout.setContentsMargins(0, 10, 0, 0)
        self.setLayout(layout)
        self.detail.hide()

    def refresh(self, name: str | None = None) -> None:
        """With a name, only that tool's calls."""
        calls = [call for call in reversed(tuple(self._registry.recent)) if name in (None, call.tool)]
        self._empty.setVisible(not calls)
        if calls == self._calls:
            return
        current = self._current()
        self.table.clear()
        self._calls = calls
        origins = {"manual": tr("This page"), "mcp": "MCP"}
        for call in calls:
            outcome = str(OUTCOMES["cancelled" if call.cancelled else "error" if call.result.is_error else "ok"])
            outcome += f" · {duration(call.seconds)}"
            moment = time.strftime("%H:%M:%S", time.localtime(call.started))
            item = QTreeWidgetItem(self.table, [moment, call.tool, origins.get(call.mode) or tr("Chat"), outcome])
            item.setForeground(3, colour("error" if call.result.is_error and not call.cancelled else "muted"))
            if call is current:
                self.table.setCurrentItem(item)

    def _current(self) -> FinishedCall | None:
        index = self.table.indexOfTopLevelItem(item) if (item := self.table.currentItem()) else -1
        return self._calls[index] if index >= 0 else None

    def _show_detail(self) -> None:
        self.detail.setVisible(bool(call := self._current()))
        if call:
            arguments = json.dumps(dict(call.arguments), indent=2, ensure_ascii=False)[:20_000]
            self.detail.setPlainText(f"{call.workspace or ''}\n{arguments}\n\n{call.result.text}".lstrip())
