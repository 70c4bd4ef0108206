"""httpx's transport: keeps connections for the next request. docs/architecture.md says why it is not a library's."""

import asyncio
import logging
import ssl
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Callable

import httpx

from addi_desktop.llm.http.connection import Connection, Vanished
from addi_desktop.llm.http.dial import addressed, dial
from addi_desktop.system.certificates import trusting_context

log = logging.getLogger(__name__)

#: How many idle connections to one origin are kept, and for how long.
MOST_IDLE, IDLE_SECONDS = 64, 60.0

#: Each has its timer, and since when it has rested by the wall clock: timers stand still while the machine sleeps.
_Idle = dict[Connection, tuple[asyncio.TimerHandle, float]]


class Pool(httpx.AsyncBaseTransport):
    """The connections through one proxy, or through none. A request has its body in memory, and time-outs."""

    def __init__(self, proxy: str | None) -> None:
        self._proxy = httpx.Proxy(proxy) if proxy else None
        self._trusted: asyncio.Future[ssl.SSLContext] | None = None
        self._open: set[Connection] = set()
        self._idle: defaultdict[object, _Idle] = defaultdict(dict)

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        """A POST that a server dropped may have been read, so whether to send that again is left to the caller."""
        idle = self._idle[request.url.scheme, request.url.netloc]
        if connection := self._take(idle):
            try:
                return await self._exchange(connection, request, idle)
            except (httpx.ReadError, httpx.WriteError, httpx.RemoteProtocolError) as error:
                self._drop_idle()  # What ended this one has probably ended the others.
                if request.method != "GET" and not isinstance(error, Vanished):
                    raise
                log.info("A kept connection to %s was dead (%s); sending on a new one", request.url.host, str(error))
        return await self._exchange(await self._dial(request), request, idle)

    async def aclose(self) -> None:
        self._drop_idle()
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
            connection, (expiry, since) = idle.popitem()
            expiry.cancel()
            if time.time() - since < IDLE_SECONDS and connection.is_reusable and not connection.has_news():
                return connection
            self._drop(connection, idle)
        return None

    def _rest(self, connection: Connection, idle: _Idle) -> None:
        if len(idle) < MOST_IDLE and connection.is_reusable:
            expiry = asyncio.get_running_loop().call_later(IDLE_SECONDS, self._drop, connection, idle)
            idle[connection] = expiry, time.time()
        else:
            self._drop(connection, idle)

    def _drop_idle(self) -> None:
        for idle in self._idle.values():
            for connection in list(idle):
                self._drop(connection, idle)

    def _drop(self, connection: Connection, idle: _Idle) -> None:
        if resting := idle.pop(connection, None):
            resting[0].cancel()
        self._open.discard(connection)
        connection.close()


class _Body(httpx.AsyncByteStream):
    def __init__(self, chunks: AsyncIterator[bytes], closed: Callable[[], None]) -> None:
        self._chunks, self._closed = chunks, closed

    def __aiter__(self) -> AsyncIterator[bytes]:
        return self._chunks

    async def aclose(self) -> None:
        self._closed()
