"""Where the config is kept, and removing everything."""

import asyncio
from pathlib import Path

from addi_desktop.gui.context import GuiContext, Page
from addi_desktop.gui.dialogs import ask, pick_folder
from addi_desktop.gui.fields import Rows
from addi_desktop.gui.widgets import Elided, button, column, label, row
from addi_desktop.i18n import tr


class DataSection(Page):
    def __init__(self, context: GuiContext) -> None:
        super().__init__(context)
        self.rows, self._path = Rows([]), Elided()
        self.sync = button(tr("Sync through a folder…"), lambda: self.spawn(self._choose()))
        self._stop = button(tr("Stop syncing"), lambda: self.spawn(self._use(None)))
        hint = tr("Pick a folder that OneDrive, iCloud, Dropbox or the like syncs. Keys stay on each computer.")
        self._path.setMinimumHeight(self.fontMetrics().height() + 12)
        self.rows.place(
            tr("Config file"), column(self._path, row(self.sync, self._stop, None), label(hint, "muted"), spacing=4)
        )
        remove = button(tr("Remove my data…"), lambda: self.spawn(self._remove()))
        self.setLayout(column(self.rows, 8, row(remove, None)))

    def refresh(self) -> None:
        self._path.setText(str(self.home.config.path))
        self._stop.setVisible(self.home.config.is_synced)

    async def _choose(self) -> None:
        if folder := await pick_folder(self, tr("Sync through a folder…")):
            await self._use(folder)

    async def _use(self, folder: Path | None) -> None:
        await asyncio.to_thread(self.home.config.use_folder, folder)

    async def _remove(self) -> None:
        text = tr(
            "This deletes your providers, keys, chats, statistics and logs from this computer, takes Addi out of "
            "VS Code and your agents, and quits. It cannot be undone. A synced config and your own tool files stay."
        )
        if await ask(self, text, tr("Remove and quit"), risky=True):
            await self.context.with_keys(self, self.service.remove_data)
            self.context.ended.emit()
