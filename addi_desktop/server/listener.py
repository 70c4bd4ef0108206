"""Runs the app on a socket."""

import asyncio
import socket

import uvicorn
from starlette.types import ASGIApp


class Listener(uvicorn.Server):
    """A uvicorn server that sleeps until `close`, where uvicorn's own wakes ten times a second."""

    def __init__(self, app: ASGIApp, server: socket.socket) -> None:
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
        self._closing = asyncio.Event()
        self.task = asyncio.create_task(self.serve([server]), name="listener")

    async def main_loop(self) -> None:
        await self._closing.wait()

    def close(self, abort: bool = False) -> None:
        """Stops accepting. Requests under way run to their end, unless `abort`."""
        self._closing.set()
        if abort:
            for connection in list(self.server_state.connections):
                connection.transport.abort()
