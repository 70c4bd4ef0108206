"""Writes a streamed reply, with one write for all that is ready at the same time."""

import asyncio
import time

from starlette.types import Send

#: Data that comes this soon after a write is part of a burst.
BURST_SECONDS = 0.0002
#: Past this much unsent, the caller waits for the client, and so in turn does the provider.
MOST_WAITING = 64 * 1024
_HEADERS = [(b"content-type", b"text/event-stream; charset=utf-8"), (b"cache-control", b"no-cache")]


class Outbox:
    """A write costs more than all other work on a chunk. The first of a burst goes out at once, and the rest together
    as soon as the caller has to wait for anything.
    """

    def __init__(self, send: Send) -> None:
        self.started = False
        self._send = send
        self._waiting = bytearray()
        self._turn = asyncio.Lock()
        self._written_at = 0.0
        self._later: asyncio.Task[None] | None = None

    async def write(self, data: bytes) -> None:
        self._waiting += data
        if len(self._waiting) > MOST_WAITING:
            await self._flush()
        elif not self._later or self._later.done():
            if time.perf_counter() - self._written_at < BURST_SECONDS:
                self._later = asyncio.create_task(self._flush(), name="write a burst")
            else:
                await self._flush()

    async def close(self, data: bytes = b"") -> None:
        self._waiting += data
        await self._flush(more=False)

    async def _flush(self, more: bool = True) -> None:
        async with self._turn:
            if not self.started:
                self.started = True
                await self._send({"type": "http.response.start", "status": 200, "headers": _HEADERS})
            while self._waiting or not more:
                data, self._waiting = bytes(self._waiting), bytearray()
                await self._send({"type": "http.response.body", "body": data, "more_body": more})
                if not more:
                    return
            self._written_at = time.perf_counter()
