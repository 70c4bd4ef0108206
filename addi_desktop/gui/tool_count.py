"""The status bar's count of the user's tools, which leads to their page."""

import asyncio

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QPushButton

from addi_desktop.gui.context import GuiContext
from addi_desktop.i18n import tr


class ToolCount(QPushButton):
    """Hidden while there are none, and until `follow`, since loading the tools would slow the launch."""

    _stale = Signal()

    def __init__(self, context: GuiContext) -> None:
        super().__init__(autoDefault=False)
        self._context, self._count, self._turn = context, 0, asyncio.Lock()
        self.setProperty("role", "flat")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.clicked.connect(lambda: context.opened.emit("tools"))
        self._stale.connect(self._recount)
        context.changed.connect(self._show)
        self.hide()

    async def follow(self) -> None:
        service, poke = self._context.service, self._stale.emit
        registry = await asyncio.to_thread(lambda: service.registry)
        from addi_desktop.tools import watch

        registry.listeners.append(poke)
        self.destroyed.connect(lambda: registry.listeners.remove(poke))
        await self._context.call(watch.start(registry))
        self._recount()

    def _recount(self) -> None:
        registry = self._context.service.registry

        async def count() -> None:
            async with self._turn:
                tools = await asyncio.to_thread(lambda: registry.tools("mcp", registry.workspaces.all(), apart=True))
                self._count = sum(bool(tool.path) for tool in tools)
                self._show()

        self._context.spawn(self, count())

    def _show(self) -> None:
        self.setText(tr("1 tool") if self._count == 1 else tr("{count} tools", count=f"{self._count:,}"))
        self.setVisible(self._count > 0)
