"""/mcp, which loads the tools when it is first called."""

import asyncio
from collections.abc import Callable
from typing import TYPE_CHECKING

from starlette.types import ASGIApp, Receive, Scope, Send

if TYPE_CHECKING:
    from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

    from addi_desktop.tools.registry import Registry


class McpRoute:
    """`admit` raises while Addi is paused."""

    def __init__(self, registry: Callable[[], "Registry"], admit: Callable[[], None]) -> None:
        self._registry, self._admit = registry, admit
        self._app: asyncio.Future[ASGIApp] | None = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if self._app is None:
            self._app = asyncio.get_running_loop().create_future()
            self._task = asyncio.create_task(self._run(self._app), name="mcp")
        app = await asyncio.shield(self._app)
        await app(scope, receive, send)

    async def _run(self, ready: asyncio.Future[ASGIApp]) -> None:
        """Lasts until the service's loop ends."""

        def load() -> "StreamableHTTPSessionManager":
            from addi_desktop.server.mcp.transports import http_manager

            return http_manager(self._registry(), self._admit)

        try:
            manager = await asyncio.to_thread(load)
        except Exception as error:
            self._app = None
            ready.set_exception(error)
            return
        async with manager.run():
            ready.set_result(manager.handle_request)
            await asyncio.Event().wait()
