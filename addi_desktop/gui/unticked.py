"""The offer to tick boxes that nobody may have chosen to leave unticked."""

import asyncio

from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem, QWidget

from addi_desktop.config.home import Home
from addi_desktop.config.types import THINKING, VISION
from addi_desktop.config.unticked import Unticked, answer, unticked
from addi_desktop.gui.dialogs import Dialog, shown
from addi_desktop.gui.widgets import button, label, row
from addi_desktop.i18n import tr


class Suggestion:
    def __init__(self, parent: QWidget, home: Home) -> None:
        self._parent, self._home = parent, home
        self._source: object = None
        self._boxes: list[Unticked] = []

    @property
    def boxes(self) -> list[Unticked]:
        """This is asked after every request, so it is worked out only after a change. The id spares a comparison."""
        config = self._home.config
        if config.problem or not config.value.providers:
            return []
        if (source := (id(value := config.value), value, self._home.catalog.value)) != self._source:
            self._source, self._boxes = source, unticked(self._home)
        return self._boxes

    async def review(self) -> None:
        dialog = _OfferDialog(self._parent, boxes := self.boxes)
        if await shown(dialog):
            await asyncio.to_thread(answer, self._home, boxes, dialog.accepted_boxes)

    async def decline(self) -> None:
        await asyncio.to_thread(answer, self._home, self.boxes, ())


class _OfferDialog(Dialog):
    def __init__(self, parent: QWidget, boxes: list[Unticked]) -> None:
        super().__init__(parent, tr("What your models can do"), tr("Save"))
        titles = {VISION: tr("Vision"), THINKING: tr("Thinking")}
        self._items = {box: QTreeWidgetItem([box.public_id, box.provider, titles[box.tick]]) for box in boxes}
        self.list = QTreeWidget()
        self.list.setRootIsDecorated(False)
        self.list.setUniformRowHeights(True)
        self.list.setAccessibleName(tr("Models"))
        self.list.setHeaderLabels([tr("Model id"), tr("Provider"), tr("Switch on")])
        self.list.header().setStretchLastSection(False)
        self.list.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.list.setColumnWidth(1, 180)
        for item in self._items.values():
            item.setSizeHint(0, QSize(0, self.fontMetrics().height() + 10))
        self.list.addTopLevelItems(list(self._items.values()))
        self._tick(True)
        text = tr(
            "The catalogue says that these models can do more than is ticked for them. Those that you leave out here "
            "stay as they are, and Addi does not ask again. Thinking can make replies slower and costlier."
        )
        tools = row(
            button(tr("Tick all"), lambda: self._tick(True)), button(tr("Tick none"), lambda: self._tick(False)), None
        )
        self.arrange(label(text), self.list, tools)
        self.resize(640, 440)

    @property
    def accepted_boxes(self) -> list[Unticked]:
        return [box for box, item in self._items.items() if item.checkState(0) == Qt.CheckState.Checked]

    def _tick(self, ticked: bool) -> None:
        with QSignalBlocker(self.list):
            for item in self._items.values():
                item.setCheckState(0, Qt.CheckState.Checked if ticked else Qt.CheckState.Unchecked)
