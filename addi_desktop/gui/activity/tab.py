"""A tab that loads its content off the window's thread, one load at a time."""

import asyncio

from addi_desktop.gui.context import GuiContext, Page


class Tab(Page):
    def __init__(self, context: GuiContext) -> None:
        super().__init__(context)
        self._loaded: object = None
        self._loading: asyncio.Task[None] | None = None

    def query(self) -> object:
        """Whatever the content depends on. It is loaded again when this changes."""
        raise NotImplementedError

    async def load(self) -> None:
        raise NotImplementedError

    def refresh(self) -> None:
        if not self._loading or self._loading.done():
            self._loading = self.spawn(self._catch_up())

    async def _catch_up(self) -> None:
        while (query := (self.query(), self.palette().cacheKey())) != self._loaded:
            self._loaded = query
            await self.load()
