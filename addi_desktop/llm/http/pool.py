"""Keeps connections for the next request, at a cost that does not grow with their number."""

import asyncio
import ssl
from collections import defaultdict
from collections.abc import AsyncIterator, Callable
from typing import Any

import httpx
import truststore

from addi_desktop.llm.http.network import Network

#: How many idle connections to one origin are kept, and for how long.
MOST_IDLE, IDLE_SECONDS = 64, 60.0

_Lane = httpx.AsyncHTTPTransport
_Idle = dict[_Lane, asyncio.TimerHandle]


class Pool(httpx.AsyncBaseTransport):
    """WORKAROUND: httpx's own pool checks each connection against every other, twice for each request, and closes an
    idle one only during a later request. So each connection has a pool to itself: a lane.
    """

    def __init__(self, proxy: str | None) -> None:
        self._proxy, self._tls = proxy, truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        self._lanes: set[_Lane] = set()
        self._idle: defaultdict[object, _Idle] = defaultdict(dict)
        self._closing: set[asyncio.Task[None]] = set()

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        idle = self._idle[request.url.scheme, request.url.netloc]
        if idle:
            lane, expiry = idle.popitem()
            expiry.cancel()
        else:
            limits = httpx.Limits(keepalive_expiry=IDLE_SECONDS)
            self._lanes.add(lane := _Lane(self._tls, trust_env=False, limits=limits, proxy=self._proxy))
            lane._pool._network_backend = Network()  # WORKAROUND: httpx does not pass this option on to httpcore.
        try:
            response = await lane.handle_async_request(request)
        except BaseException:
            self._drop(lane, idle)
            raise
        assert isinstance(response.stream, httpx.AsyncByteStream)
        response.stream = _Body(response.stream, lambda: self._rest(lane, idle))
        return response

    async def aclose(self) -> None:
        for idle in self._idle.values():
            while idle:
                idle.popitem()[1].cancel()
        while self._lanes:
            await self._lanes.pop().aclose()
        await asyncio.gather(*self._closing)

    def _rest(self, lane: _Lane, idle: _Idle) -> None:
        if len(idle) < MOST_IDLE and _is_clean(lane):
            idle[lane] = asyncio.get_running_loop().call_later(IDLE_SECONDS, self._drop, lane, idle)
        else:
            self._drop(lane, idle)

    def _drop(self, lane: _Lane, idle: _Idle) -> None:
        """In a task of its own, which a cancelled request cannot interrupt."""
        idle.pop(lane, None)
        self._lanes.discard(lane)
        self._closing.add(task := asyncio.create_task(lane.aclose(), name="close a connection"))
        task.add_done_callback(self._closing.discard)


def _is_clean(lane: _Lane) -> bool:
    """WORKAROUND: httpcore keeps what follows a reply, and would hand it to the next request as its answer."""
    connection: Any = next(iter(lane._pool.connections), None)
    while hasattr(connection, "_connection"):
        connection = connection._connection
    return bool(connection and connection.is_idle() and not connection._h11_state.trailing_data[0])


class _Body(httpx.AsyncByteStream):
    def __init__(self, stream: httpx.AsyncByteStream, closed: Callable[[], None]) -> None:
        self._stream, self._closed = stream, closed

    def __aiter__(self) -> AsyncIterator[bytes]:
        return aiter(self._stream)

    async def aclose(self) -> None:
        try:
            await self._stream.aclose()
        finally:
            self._closed()
