"""Runs the app on a socket."""

import asyncio
import socket
from collections.abc import Callable

import uvicorn
from starlette.types import ASGIApp


class _Watched(socket.socket):
    """An event loop that cannot accept any more tells nobody. It only lets go of the socket."""

    def __init__(self, server: socket.socket, released: Callable[[], None]) -> None:
        super().__init__(server.family, server.type, server.proto, server.detach())
        self._released = released

    def detach(self) -> int:
        self._released()
        return super().detach()

    def close(self) -> None:
        self._released()
        super().close()


class Listener(uvicorn.Server):
    """A uvicorn server that sleeps until `close`, where uvicorn's own wakes ten times a second.

    If the system ends the socket before that, it closes and calls `lost`.
    """

    def __init__(self, app: ASGIApp, server: socket.socket, lost: Callable[[], None]) -> None:
        config = uvicorn.Config(
            app,
            lifespan="off",
            ws="none",
            log_config=None,
            access_log=False,
            proxy_headers=False,
            server_header=False,
            date_header=False,
            timeout_keep_alive=75,
        )
        super().__init__(config)
        self._closing, self._lost = asyncio.Event(), lost
        self.task = asyncio.create_task(self.serve([_Watched(server, self._released)]), name="listener")

    @property
    def is_open(self) -> bool:
        return not (self._closing.is_set() or self.task.done())

    def _released(self) -> None:
        if self.is_open:
            self.close()
            self._lost()

    async def main_loop(self) -> None:
        await self._closing.wait()

    def close(self, abort: bool = False) -> None:
        """Stops accepting. Requests under way run to their end, unless `abort`."""
        self._closing.set()
        if abort:
            for connection in list(self.server_state.connections):
                connection.transport.abort()
