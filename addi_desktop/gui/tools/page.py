"""The Tools page. The registry is slow to load, so the page's content is built once another thread has done that."""

import asyncio
from collections.abc import Iterator

from addi_desktop.gui.context import GuiContext, Offer, Page
from addi_desktop.gui.widgets import column
from addi_desktop.i18n import tr


class ToolsPage(Page):
    def __init__(self, context: GuiContext) -> None:
        super().__init__(context)
        self.browser: Page | None = None
        self._building = self.spawn(self._build())

    @property
    def is_dirty(self) -> bool:
        return bool(self.browser and self.browser.is_dirty)

    def refresh(self) -> None:
        if self.browser:
            self.browser.refresh()

    async def may_quit(self) -> bool:
        return not self.browser or await self.browser.may_quit()

    @staticmethod
    def offers(context: GuiContext) -> Iterator[Offer]:
        from addi_desktop.gui.tools.rows import read_rows

        yield Offer(tr("New tool…"), ("command", "new"), keys="Ctrl+N")
        yield Offer(tr("Add workspace…"), ("command", "workspace"))
        for group in read_rows(context.service.registry):
            for row in group.walk():
                if row.file or row.tool:
                    yield Offer(row.title, ("row", row.key), group.title, "tools")

    def reveal(self, key: object) -> None:
        async def once_built() -> None:
            await asyncio.wait([self._building])
            if self.browser:
                self.browser.reveal(key)

        self.spawn(once_built())

    async def _build(self) -> None:
        await asyncio.to_thread(lambda: self.service.registry)
        from addi_desktop.gui.tools.browser import Browser

        self.browser = Browser(self.context)
        self.setLayout(column(self.browser))
        self.refresh()
