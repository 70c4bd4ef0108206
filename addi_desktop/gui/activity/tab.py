"""A tab that loads its content off the window's thread, one load at a time."""

import asyncio

from addi_desktop.activity.periods import last_days
from addi_desktop.gui.context import GuiContext, Page
from addi_desktop.i18n import tr


class Tab(Page):
    def __init__(self, context: GuiContext) -> None:
        super().__init__(context)
        self._loaded: object = None
        self._loading: asyncio.Task[None] | None = None

    @property
    def is_loading(self) -> bool:
        return bool(self._loading and not self._loading.done())

    def query(self) -> object:
        """Whatever the content depends on. It is loaded again when this changes, or the theme or the day."""
        raise NotImplementedError

    async def load(self) -> None:
        raise NotImplementedError

    def if_empty(self, text: str) -> str:
        """The statistics read as empty until the journal has opened them, and converted those of 0.1.0."""
        return text if self.service.journal.revision else tr("Reading the statistics…")

    def refresh(self) -> None:
        if not self.is_loading:
            self._loading = self.spawn(self._catch_up())

    async def _catch_up(self) -> None:
        while (query := (self.query(), self.palette().cacheKey(), last_days(1))) != self._loaded:
            self._loaded = query
            await self.load()
