"""The Tools page. The registry is slow to load, so the page's content is built once another thread has done that."""

import asyncio

from addi_desktop.gui.context import GuiContext, Page
from addi_desktop.gui.widgets import column


class ToolsPage(Page):
    def __init__(self, context: GuiContext) -> None:
        super().__init__(context)
        self.browser: Page | None = None
        self.spawn(self._build())

    @property
    def is_dirty(self) -> bool:
        return bool(self.browser and self.browser.is_dirty)

    def refresh(self) -> None:
        if self.browser:
            self.browser.refresh()

    async def _build(self) -> None:
        await asyncio.to_thread(lambda: self.service.registry)
        from addi_desktop.gui.tools.browser import Browser

        self.browser = Browser(self.context)
        self.setLayout(column(self.browser))
        self.refresh()
