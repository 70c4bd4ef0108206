"""Sockets for httpx, straight on the event loop.

With its own, each read sets a timer and starts and stops watching the socket, and each request takes two writes.
"""

import asyncio
import math
import socket
import ssl
import time
from collections import deque
from collections.abc import Iterable
from typing import Any, cast

import aiohappyeyeballs
import anyio
import httpcore
from anyio.abc import ByteStream
from anyio.streams.tls import TLSStream

#: Past this much unread, the socket is left alone, so that the provider has to wait.
MOST_UNREAD = 128 * 1024
#: How long one of a host's addresses may stay silent before the next is tried beside it.
NEXT_ADDRESS_SECONDS = 0.25
_BROKEN = (anyio.BrokenResourceError, OSError)


class Network(httpcore.AsyncNetworkBackend):
    async def connect_tcp(
        self,
        host: str,
        port: int,
        timeout: float | None = None,
        local_address: str | None = None,
        socket_options: Iterable[httpcore.SOCKET_OPTION] | None = None,
    ) -> httpcore.AsyncNetworkStream:
        loop = asyncio.get_running_loop()
        try:
            async with asyncio.timeout(timeout):
                addresses: Any = await loop.getaddrinfo(host, port, type=socket.SOCK_STREAM)
                raw = await aiohappyeyeballs.start_connection(addresses, happy_eyeballs_delay=NEXT_ADDRESS_SECONDS)
                _, connected = await loop.create_connection(_Socket, sock=raw)
        except TimeoutError as error:
            raise httpcore.ConnectTimeout from error
        except OSError as error:
            raise httpcore.ConnectError(str(error)) from error
        return _Stream(connected, connected)


class _Socket(asyncio.Protocol, ByteStream):
    """A wait for the other side raises `TimeoutError` after `timeout`. Only reading tells of a broken connection."""

    def __init__(self) -> None:
        self.timeout: float | None = None
        self._unread, self._size = deque[bytes](), 0
        self._end: Exception | None = None
        self._is_full = False
        self._loop = asyncio.get_running_loop()
        self._waiter: asyncio.Future[None] | None = None
        self._timer: asyncio.TimerHandle | None = None
        self._deadline = self._timer_due = math.inf

    @property
    def is_readable(self) -> bool:
        return bool(self._unread or self._end)

    async def receive(self, max_bytes: int = 65536) -> bytes:
        while not self._unread:
            if self._end:
                raise anyio.EndOfStream if isinstance(self._end, EOFError) else self._end
            await self._wait()
        if len(self._unread[0]) > max_bytes:
            await asyncio.sleep(0)  # A fast stream must let the others run.
        data = self._unread.popleft()
        if len(data) > max_bytes:
            self._unread.appendleft(data[max_bytes:])
            data = data[:max_bytes]
        self._size -= len(data)
        if self._size <= MOST_UNREAD < self._size + len(data) and not self._transport.is_closing():
            self._transport.resume_reading()
        return data

    async def send(self, item: bytes) -> None:
        if not self._transport.is_closing():
            self._transport.write(item)
        while self._is_full and not self._end:
            await self._wait()

    async def send_eof(self) -> None:
        self._transport.write_eof()

    async def aclose(self) -> None:
        self._transport.abort()

    def _wait(self) -> asyncio.Future[None]:
        """One timer serves many waits: a new one for each chunk would cost more than parsing it."""
        self._waiter = self._loop.create_future()
        self._deadline = math.inf if self.timeout is None else time.monotonic() + self.timeout
        if self._deadline < self._timer_due:
            self._set_timer(self._deadline)
        return self._waiter

    def _set_timer(self, due: float) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer_due = due
        self._timer = None if due == math.inf else self._loop.call_later(due - time.monotonic(), self._check)

    def _check(self) -> None:
        waiter = self._waiter if self._waiter and not self._waiter.done() else None
        if waiter and time.monotonic() >= self._deadline:
            waiter.set_exception(TimeoutError())
            waiter = None
        self._set_timer(self._deadline if waiter else math.inf)

    def _wake(self) -> None:
        if self._waiter and not self._waiter.done():
            self._waiter.set_result(None)

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)

    def data_received(self, data: bytes) -> None:
        self._unread.append(bytes(data))
        self._size += len(data)
        if self._size > MOST_UNREAD:
            self._transport.pause_reading()
        self._wake()

    def eof_received(self) -> None:
        self._transport.abort()  # Closing would wait for a write that nobody reads.

    def connection_lost(self, exc: Exception | None) -> None:
        self._end = exc or EOFError()
        self._set_timer(math.inf)
        self._wake()

    def pause_writing(self) -> None:
        self._is_full = True

    def resume_writing(self) -> None:
        self._is_full = False
        self._wake()


class _Stream(httpcore.AsyncNetworkStream):
    """`top` is the socket or the TLS over it. Writes wait for the next read, so that a request leaves in one piece."""

    def __init__(self, socket: _Socket, top: ByteStream) -> None:
        self._socket, self._top = socket, top
        self._unsent: list[bytes] = []

    async def write(self, buffer: bytes, timeout: float | None = None) -> None:
        self._unsent.append(buffer)

    async def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        self._socket.timeout = timeout
        try:
            if self._unsent:
                data, self._unsent = b"".join(self._unsent), []
                await self._top.send(data)
            return await self._top.receive(max_bytes)
        except anyio.EndOfStream:
            return b""
        except _BROKEN as error:
            timed_out = isinstance(error, TimeoutError) or isinstance(error.__cause__, TimeoutError)
            raise (httpcore.ReadTimeout if timed_out else httpcore.ReadError)(str(error)) from error

    async def start_tls(
        self, ssl_context: ssl.SSLContext, server_hostname: str | None = None, timeout: float | None = None
    ) -> httpcore.AsyncNetworkStream:
        self._socket.timeout, secured = None, None
        try:
            async with asyncio.timeout(timeout):
                secured = await TLSStream.wrap(
                    self._top,
                    server_side=False,
                    hostname=server_hostname,
                    ssl_context=ssl_context,
                    standard_compatible=False,
                )
        except TimeoutError as error:
            raise httpcore.ConnectTimeout from error
        except (*_BROKEN, anyio.EndOfStream) as error:
            raise httpcore.ConnectError(str(error)) from error
        finally:
            if not secured:
                await self.aclose()
        return _Stream(self._socket, secured)

    async def aclose(self) -> None:
        await self._socket.aclose()

    def get_extra_info(self, info: str) -> Any:
        if info != "is_readable":
            return None
        top = self._top
        in_tls = isinstance(top, TLSStream) and (top._read_bio.pending or top._ssl_object.pending())
        return self._socket.is_readable or bool(in_tls)
