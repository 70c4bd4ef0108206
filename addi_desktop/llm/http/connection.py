"""One connection, straight on the event loop, which carries one request at a time."""

import asyncio
import re
import socket
import ssl
import time
from collections.abc import AsyncGenerator
from typing import cast

import httpx

from addi_desktop.llm.http.reply import HttpReply
from addi_desktop.system import tcp

#: Past this much unread, the socket is left alone, so that the provider has to wait.
MOST_UNREAD = 128 * 1024
#: The most that a reader gets before the other tasks have had their turn.
MOST_AT_ONCE = 64 * 1024
#: How long a connection that is used again has to acknowledge a request, which is sent several times in that while.
RECEIPT_SECONDS = 4
_HEADER = re.compile(rb"[\w!#$%&'*+.^`|~-]+: [^\r\n\0]*")


class Vanished(httpx.ReadError):
    """The network lost the connection before any of the reply. The server neither closed nor refused it."""


class Connection(asyncio.Protocol):
    #: The socket's transport, and that or the TLS over it.
    _tcp: asyncio.Transport
    _transport: asyncio.Transport

    def __init__(self, sock: socket.socket) -> None:
        """The socket that the transport offers would be copied for each call."""
        self._socket, self._loop = sock, asyncio.get_running_loop()
        self._reply: HttpReply | None = None
        self._is_closed = self._is_paused = False
        self._waiter: asyncio.Future[None] | None = None
        self._timer: asyncio.TimerHandle | None = None
        self._timeout = self._waiting_since = 0.0

    @property
    def is_reusable(self) -> bool:
        return not self._tcp.is_closing() and self._reply is not None and self._reply.keeps_alive

    def has_news(self) -> bool:
        """Whether the system holds bytes, or an end, that a busy loop has not passed on yet."""
        try:
            self._socket.recv(1, socket.MSG_PEEK)
        except OSError as error:
            return not isinstance(error, BlockingIOError)
        return True

    async def start_tls(self, context: ssl.SSLContext, host: str) -> None:
        self._reply = None
        secured = await self._loop.start_tls(self._transport, self, context, server_hostname=host)
        self._transport = cast(asyncio.Transport, secured)

    async def send(self, method: str, target: bytes, headers: httpx.Headers, body: bytes, timeout: float) -> HttpReply:
        """Returns once the headers are in. From here on, `timeout` is the longest silence."""
        lines = [b"%b: %b" % header for header in headers.raw]
        if not all(map(_HEADER.fullmatch, lines)):
            raise httpx.LocalProtocolError("a header is not one line of text")
        if self._is_closed or self._tcp.is_closing():
            raise httpx.WriteError("the server closed the connection")
        self._stop_timer()
        call_off = self._reply and tcp.expect_receipt(self._socket, RECEIPT_SECONDS, self._give_up)
        self._reply = reply = HttpReply()
        self._timeout = timeout
        head = b"\r\n".join([b"%b %b HTTP/1.1" % (method.encode(), target), *lines, b"\r\n"])
        self._transport.writelines((head, body))
        try:
            while not reply.status:
                reply.raise_failure()
                await self._wait()
        finally:
            if call_off:
                call_off()
        return reply

    async def chunks(self, reply: HttpReply) -> AsyncGenerator[bytes, None]:
        """All that arrived before a failure comes before it."""
        body = reply.body
        while body or not reply.is_over:
            if not body:
                await self._wait()
            elif len(body) > MOST_AT_ONCE:
                await asyncio.sleep(0)
            if chunk := bytes(body[:MOST_AT_ONCE]):
                del body[:MOST_AT_ONCE]
                if self._is_paused and len(body) <= MOST_UNREAD:
                    self._pause(False)
                yield chunk
        reply.raise_failure()

    def close(self) -> None:
        if not self._is_closed:
            self._transport.abort()  # Closing would wait for a write that nobody reads.
            if self._reply:
                self._reply.fail(httpx.CloseError, "the connection was closed")
            self.connection_lost(None)

    def _give_up(self) -> None:
        if self._reply:
            self._reply.fail(Vanished, "the request was not acknowledged")
        self.close()

    def _pause(self, paused: bool) -> None:
        if paused != self._is_paused and not self._is_closed:
            self._is_paused = paused
            (self._transport.pause_reading if paused else self._transport.resume_reading)()

    def _wait(self) -> asyncio.Future[None]:
        """One timer serves many waits: a new one for each chunk would cost more than parsing it."""
        self._waiter, self._waiting_since = self._loop.create_future(), time.monotonic()
        if not self._timer:
            self._timer = self._loop.call_later(self._timeout, self._check_silence)
        return self._waiter

    def _check_silence(self) -> None:
        self._timer = None
        if self._reply and self._waiter and not self._waiter.done():
            if (left := self._waiting_since + self._timeout - time.monotonic()) > 0:
                self._timer = self._loop.call_later(left, self._check_silence)
            else:
                self._reply.fail(httpx.ReadTimeout, "timed out")
                self.close()

    def _stop_timer(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None

    def _wake(self) -> None:
        if self._waiter and not self._waiter.done():
            self._waiter.set_result(None)

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = self._tcp = cast(asyncio.Transport, transport)

    def data_received(self, data: bytes) -> None:
        """Bytes that nobody asked for end the connection, so that they are never taken for the next answer."""
        reply = self._reply
        if not reply or reply.is_over:
            self._loop.call_soon(self.close)  # The TLS layer that calls this is not done with its transport.
        if reply:
            reply.feed(data)
            self._pause(len(reply.body) > MOST_UNREAD and not reply.is_over)
            self._wake()

    def eof_received(self) -> None:
        if self._reply:
            self._reply.feed_eof()
        self._wake()
        if self._transport is self._tcp:  # TLS ends by itself.
            self.close()

    def resume_writing(self) -> None:
        self._wake()  # The time that an upload took was no silence.

    def connection_lost(self, exc: Exception | None) -> None:
        self._is_closed = True
        if self._reply and exc:
            by_server = self._reply.has_begun or isinstance(exc, ConnectionResetError | BrokenPipeError | ssl.SSLError)
            self._reply.fail(httpx.ReadError if by_server else Vanished, str(exc), exc)
        elif self._reply:
            self._reply.feed_eof()
        self._stop_timer()
        self._wake()
