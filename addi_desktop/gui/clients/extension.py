"""The companion extension: a card for each editor whose command is found."""

import asyncio
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFrame

from addi_desktop.companion.installs import Install
from addi_desktop.gui.clients.card import card
from addi_desktop.gui.context import GuiContext, Page
from addi_desktop.gui.dialogs import pick_file
from addi_desktop.gui.widgets import button, clear, column, label, row
from addi_desktop.i18n import tr


class ExtensionCards(Page):
    def __init__(self, context: GuiContext) -> None:
        super().__init__(context)
        self._cards, self._linked = column(), label("", "muted", wrap=False)
        self._shown: object = None
        self._looking: asyncio.Task[None] | None = None
        self._working: set[str] = set()
        #: By editor: what is left for the user to do.
        self._notes: dict[str, str] = {}
        save = button(tr("Save as VSIX…"), lambda: self.spawn(self._save()))
        self.setLayout(column(self._cards, row(save, 8, self._linked, None)))

    @property
    def is_dirty(self) -> bool:
        return bool(self._working)

    def refresh(self) -> None:
        count = len(self.service.windows.all)
        self._linked.setText(tr("Editor windows linked: {count}", count=count) if count else tr("No window is linked"))
        if self._looking:
            self._looking.cancel()
        self._looking = self.spawn(self._look())

    async def _look(self) -> None:
        found = await asyncio.to_thread(self.service.extensions.all)
        if (shown := (found, set(self._working), dict(self._notes))) != self._shown:
            self._shown = shown
            clear(self._cards)
            for install in found:
                self._cards.addWidget(self._card(install))
            if not found:
                text = tr("No editor's command was found. Save the file, and run “Extensions: Install from VSIX”.")
                self._cards.addWidget(label(text))

    def _card(self, install: Install) -> QFrame:
        extensions, is_working = self.service.extensions, install.name in self._working
        titles = {"absent": tr("Install"), "outdated": tr("Update"), "installed": tr("Reinstall")}
        role = "" if install.state == "installed" else "primary"
        buttons = [button(titles[install.state], partial(self._do, extensions.install, install), role)]
        if install.state != "absent":
            buttons.append(button(tr("Uninstall"), partial(self._do, extensions.remove, install)))
        for made in buttons:
            made.setDisabled(is_working)
        notes = [label(note, "muted")] if (note := self._notes.get(install.name)) else []
        state = "working" if is_working else install.state
        return card(install.name, Path(install.command), state, None, buttons, *notes)

    def _do(self, work: Callable[[Install], None], install: Install) -> None:
        async def run() -> None:
            try:
                await asyncio.to_thread(work, install)
                self._notes[install.name] = tr("In windows that are open, run “Developer: Reload Window”.")
            finally:
                self._working.discard(install.name)
                self.refresh()

        if install.name not in self._working:
            self._working.add(install.name)
            self._notes.pop(install.name, None)
            self.refresh()
            self.spawn(run())

    async def _save(self) -> None:
        if file := await pick_file(self, tr("Save as VSIX…"), "addi-companion.vsix"):
            await asyncio.to_thread(self.service.extensions.write, file)
