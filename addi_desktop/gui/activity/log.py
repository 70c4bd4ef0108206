"""The end of the log file."""

import asyncio
import logging

from PySide6.QtCore import QFileSystemWatcher
from PySide6.QtWidgets import QPlainTextEdit

from addi_desktop.activity.diagnostics import diagnostics
from addi_desktop.gui.activity.tab import Tab
from addi_desktop.gui.context import GuiContext
from addi_desktop.gui.theme import code_font
from addi_desktop.gui.widgets import Choice, button, column, copy_text, row, search_box
from addi_desktop.i18n import tr
from addi_desktop.system import logs


class Log(Tab):
    def __init__(self, context: GuiContext) -> None:
        super().__init__(context)
        self._file = context.service.paths.log_file
        levels = (logging.DEBUG, logging.INFO, logging.WARNING, logging.ERROR)
        self._level = Choice(zip(levels, (tr("Debug"), tr("Info"), tr("Warning"), tr("Error")), strict=True))
        self._level.setAccessibleName(tr("Log level"))
        self.search = search_box(tr("Search"))
        self.view = QPlainTextEdit(readOnly=True, placeholderText=tr("Nothing matches."))
        self.view.setAccessibleName(tr("Log"))
        self.view.setFont(code_font())
        copy = button(tr("Copy diagnostics"), lambda: self.spawn(self._copy()))
        self.setLayout(column(row(self.search, self._level, copy), self.view, margin=12))
        self._watcher = QFileSystemWatcher(self)
        for changed in (self._watcher.fileChanged, self._watcher.directoryChanged):
            changed.connect(context.poke)
        self.search.textChanged.connect(self.refresh)
        self._level.currentIndexChanged.connect(self.refresh)

    def query(self) -> object:
        return self._file.exists() and self._file.stat().st_size, self._level.currentData(), self.search.text()

    async def load(self) -> None:
        watched = self._watcher.files() + self._watcher.directories()
        for path in (self._file, self._file.parent):  # Rotation replaces the file.
            if path.exists() and str(path) not in watched:
                self._watcher.addPath(str(path))
        entries = await asyncio.to_thread(logs.read, self._file, self._level.currentData(), self.search.text())
        bar = self.view.verticalScrollBar()
        position, follows = bar.value(), bar.value() == bar.maximum()
        self.view.setPlainText("".join(entries))
        bar.setValue(bar.maximum() if follows else position)

    async def _copy(self) -> None:
        copy_text(await asyncio.to_thread(diagnostics, self.home))
