"""httpx's transport: keeps connections for the next request. docs/architecture.md says why it is not a library's."""

import asyncio
import ssl
from collections import defaultdict
from collections.abc import AsyncIterator, Callable

import httpx

from addi_desktop.llm.http.connection import Connection
from addi_desktop.llm.http.dial import addressed, dial
from addi_desktop.system.certificates import trusting_context

#: How many idle connections to one origin are kept, and for how long.
MOST_IDLE, IDLE_SECONDS = 64, 60.0

_Idle = dict[Connection, asyncio.TimerHandle]


class Pool(httpx.AsyncBaseTransport):
    """The connections through one proxy, or through none. A request has its body in memory, and time-outs."""

    def __init__(self, proxy: str | None) -> None:
        self._proxy = httpx.Proxy(proxy) if proxy else None
        self._trusted: asyncio.Future[ssl.SSLContext] | None = None
        self._open: set[Connection] = set()
        self._idle: defaultdict[object, _Idle] = defaultdict(dict)

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        idle = self._idle[request.url.scheme, request.url.netloc]
        return await self._exchange(self._take(idle) or await self._dial(request), request, idle)

    async def aclose(self) -> None:
        for idle in self._idle.values():
            while idle:
                idle.popitem()[1].cancel()
        while self._open:
            self._open.pop().close()
        await asyncio.sleep(0)  # The loop closes their sockets.

    async def _exchange(self, connection: Connection, request: httpx.Request, idle: _Idle) -> httpx.Response:
        try:
            target, headers = addressed(request, self._proxy)
            timeout = request.extensions["timeout"]["read"]
            reply = await connection.send(request.method, target, headers, request.content, timeout)
        except BaseException:
            self._drop(connection, idle)
            raise
        body = _Body(connection.chunks(reply), lambda: self._rest(connection, idle))
        return httpx.Response(reply.status, headers=reply.headers, stream=body, request=request)

    async def _dial(self, request: httpx.Request) -> Connection:
        try:
            connection = await dial(request.url, self._proxy, self._trust, request.extensions["timeout"]["connect"])
        except httpx.ConnectError as error:
            if isinstance(error.__cause__, ssl.SSLError):
                self._trusted = None  # The user may be about to install the missing certificate.
            raise
        self._open.add(connection)
        return connection

    async def _trust(self) -> ssl.SSLContext:
        self._trusted = self._trusted or asyncio.get_running_loop().run_in_executor(None, trusting_context)
        return await asyncio.shield(self._trusted)

    def _take(self, idle: _Idle) -> Connection | None:
        while idle:
            connection, expiry = idle.popitem()
            expiry.cancel()
            if connection.is_reusable and not connection.has_news():
                return connection
            self._drop(connection, idle)
        return None

    def _rest(self, connection: Connection, idle: _Idle) -> None:
        if len(idle) < MOST_IDLE and connection.is_reusable:
            idle[connection] = asyncio.get_running_loop().call_later(IDLE_SECONDS, self._drop, connection, idle)
        else:
            self._drop(connection, idle)

    def _drop(self, connection: Connection, idle: _Idle) -> None:
        idle.pop(connection, None)
        self._open.discard(connection)
        connection.close()


class _Body(httpx.AsyncByteStream):
    def __init__(self, chunks: AsyncIterator[bytes], closed: Callable[[], None]) -> None:
        self._chunks, self._closed = chunks, closed

    def __aiter__(self) -> AsyncIterator[bytes]:
        return self._chunks

    async def aclose(self) -> None:
        self._closed()
