"""The catalogue of public models: its date, whose it is, and updating it."""

import asyncio
from pathlib import Path

from PySide6.QtWidgets import QProgressBar
from shiboken6 import isValid

from addi_desktop.errors import AddiError
from addi_desktop.gui.context import GuiContext, Page
from addi_desktop.gui.dialogs import pick_file
from addi_desktop.gui.fields import Rows
from addi_desktop.gui.widgets import button, column, label, restyle, row
from addi_desktop.i18n import tr


class CatalogSection(Page):
    def __init__(self, context: GuiContext) -> None:
        super().__init__(context)
        self._work: asyncio.Task[None] | None = None
        self._date, self._message = label(wrap=False), label()
        self._progress = QProgressBar(maximum=0, textVisible=False)
        self.download = button(tr("Update from models.dev"), lambda: self._start(None))
        self._starters = (
            self.download,
            button(tr("Update from a file…"), lambda: self.spawn(self._choose())),
        )
        self._cancel = button(tr("Cancel"), lambda: self._work and self._work.cancel())
        self._date.setMinimumHeight(self.fontMetrics().height() + 12)
        rows, buttons = Rows([]), row(*self._starters, self._cancel, None)
        rows.place(tr("In use"), column(self._date, buttons, self._progress, self._message, spacing=4))
        credit = tr(
            "Presets, limits, abilities and prices come from models.dev (© models.dev, MIT licence)."
            " Addi downloads it only when you ask."
        )
        self.setLayout(column(label(credit, "muted"), rows))
        self._show(busy=False)

    @property
    def is_dirty(self) -> bool:
        return bool(self._work and not self._work.done())

    def refresh(self) -> None:
        catalog = self.home.catalog.value
        self._date.setText(tr("Date: {date}. Providers: {count}.", date=catalog.date, count=len(catalog.providers)))

    async def _choose(self) -> None:
        if file := await pick_file(self, tr("Choose a copy of models.dev's api.json")):
            self._start(file)

    def _start(self, file: Path | None) -> None:
        self.setFocus()  # A button that is disabled would pass the focus on to the next setting.
        self._show(busy=True)
        if file:  # Only a download can be called off.
            self._cancel.hide()
        self._work = self.spawn(self._update(file))
        self._work.add_done_callback(self._ended)

    async def _update(self, file: Path | None) -> None:
        try:
            await self.context.call(self.service.update_catalog(file))
        except AddiError as error:
            self._say(str(error), "error")
        else:
            self._say(tr("The catalogue was updated."), "good")

    def _ended(self, _work: object) -> None:
        if isValid(self):
            if self._cancel.hasFocus():
                self.setFocus()
            self._show(busy=False)
            if self.hasFocus():
                self.download.setFocus()

    def _show(self, busy: bool) -> None:
        for starter in self._starters:
            starter.setEnabled(not busy)
        self._cancel.setVisible(busy)
        self._progress.setVisible(busy)
        self._message.setVisible(bool(self._message.text()) and not busy)
        if busy:
            self._message.clear()

    def _say(self, text: str, role: str) -> None:
        self._message.setText(text)
        restyle(self._message, "role", role)
