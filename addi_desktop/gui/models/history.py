"""The changes that can be undone, and the banner that tells of the latest."""

import asyncio
from collections.abc import Callable, Sequence
from typing import NamedTuple

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QPushButton, QWidget

from addi_desktop.config.home import Home, Ref
from addi_desktop.config.types import Config
from addi_desktop.config.undoable import Done
from addi_desktop.gui.context import GuiContext
from addi_desktop.gui.widgets import Banner, Handler, button, clear, column
from addi_desktop.i18n import tr

MOST_STEPS = 100


class _Change(NamedTuple):
    text: str
    undo: Callable[[], int]
    is_deletion: bool


class UndoHistory(QWidget):
    """Changes and their undoing take turns, in the order in which they were asked for. `changed` follows each."""

    changed = Signal()

    def __init__(self, context: GuiContext) -> None:
        super().__init__()
        self._context, self._home, self._layout = context, context.home, column(spacing=0)
        self._changes: list[_Change] = []
        self._turn = asyncio.Lock()
        self.setLayout(self._layout)

    @property
    def can_undo(self) -> bool:
        return bool(self._changes)

    async def run(self, work: Callable[[], Done], words: Callable[[str], str], is_deletion: bool = False) -> Done:
        """`words` gets the name or the number of what was changed."""
        async with self._turn:
            before = self._home.config.value
            done = await self._context.with_keys(self, work)
            if done.refs:
                text = words(_named(self._home, before if is_deletion else self._home.config.value, done.refs))
                self._changes = [*self._changes, _Change(text, done.undo, is_deletion)][-MOST_STEPS:]
                undo = button(tr("Undo"), lambda: self._context.spawn(self, self.undo()))
                self.say(text, undo, on_close=self._make_final if is_deletion else None)
                self.changed.emit()
        return done

    async def undo(self) -> None:
        async with self._turn:
            if not self._changes:
                return
            change = self._changes[-1]
            left = await asyncio.to_thread(change.undo)
            self._changes = [other for other in self._changes if other is not change]
            spared = tr("What has been changed since was left as it is ({count}).", count=left) if left else ""
            self.say(f"{tr('Undone: {change}', change=change.text)}\n{spared}".strip())
            self.changed.emit()

    def say(self, text: str, *buttons: QPushButton, on_close: Handler | None = None) -> None:
        clear(self._layout)
        self._layout.addWidget(Banner(text, "info", *buttons, on_close=on_close or self.dismiss))

    def dismiss(self) -> None:
        clear(self._layout)

    def _make_final(self) -> None:
        async def purge() -> None:
            async with self._turn:
                self._changes = [change for change in self._changes if not change.is_deletion]
                self.changed.emit()
                await asyncio.to_thread(self._home.purge)

        self.dismiss()
        self._context.spawn(self, purge())


def _named(home: Home, config: Config, refs: Sequence[Ref]) -> str:
    if len(refs) == 1 and (provider := config.provider(refs[0][0])):
        model = provider.model(refs[0][1] or "")
        return home.knowledge.facts(provider, model).name.value if model else provider.name
    if all(sid for _, sid in refs):
        return tr("{count:,} models", count=len(refs))
    return tr("{count:,} items", count=len(refs))
