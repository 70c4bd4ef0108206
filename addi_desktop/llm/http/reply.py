"""One HTTP reply as far as it has arrived. httptools parses it; there is no I/O here."""

import re

import httptools
import httpx

#: How much may arrive with no body in it: headers, trailers and the like.
MOST_FRAMING = 100 * 1024
_LENGTH = re.compile(rb"content-length:\s*(\d++)(?:\s*,\s*\1)*", re.IGNORECASE)


class Unreadable(httpx.RemoteProtocolError):
    """The server did answer, and would probably answer in the same way again."""


class HttpReply:
    """`status` is 0 until the headers are whole. The reader takes what it has read out of `body`."""

    def __init__(self) -> None:
        self.status = 0
        self.headers: list[tuple[bytes, bytes]] = []
        self.body = bytearray()
        self.has_begun = self.is_complete = False
        #: Whether the connection can carry another request.
        self.keeps_alive = False
        self._failure: tuple[type[httpx.TransportError], str, Exception | None] | None = None
        self._framing = 0
        #: The unfinished line of the headers, once there is a status line, and the length that they have stated.
        self._line: bytes | None = None
        self._length = b""
        self.on_body = self.body.extend
        self._parser: httptools.HttpResponseParser | None = httptools.HttpResponseParser(self)
        # Home-made servers err in these ways. They can confuse only a reader that passes the framing on.
        self._parser.set_dangerous_leniencies(
            lenient_headers=True,
            lenient_version=True,
            lenient_chunked_length=True,
            lenient_optional_cr_before_lf=True,
            lenient_spaces_after_chunk_size=True,
        )

    @property
    def is_over(self) -> bool:
        return self._parser is None

    def feed(self, data: bytes) -> None:
        self.has_begun, had = True, len(self.body)
        try:
            rest = data if self.status or not self._parser else self._feed_headers(self._parser, data)
            if self._parser:
                self._parser.feed_data(rest)
            elif rest:
                raise httptools.HttpParserError("more than was asked for")
        except (httptools.HttpParserError, httptools.HttpParserUpgrade) as error:
            self.fail(Unreadable, f"not valid HTTP: {error}")
        self._framing = 0 if len(self.body) > had else self._framing + len(data)
        if self._framing > MOST_FRAMING:
            self.fail(Unreadable, "the headers are too long")

    def _feed_headers(self, parser: httptools.HttpResponseParser, data: bytes) -> bytes:
        """Leaves out a length that a gateway has repeated, for which the parser has no leniency. Returns the rest."""
        data, start = (self._line or b"") + data, 0
        while not self.status and (end := data.find(b"\n", start) + 1):
            line, start, self._line = data[start:end], end, b""
            if not (stated := _LENGTH.fullmatch(line.rstrip())):
                parser.feed_data(line)
            elif stated[1] != self._length:
                self._length = stated[1]
                parser.feed_data(b"content-length: %b\r\n" % stated[1])
        if self.status or self._line is None:  # What is no HTTP may never end a line.
            return data[start:]
        self._line = data[start:]
        return b""

    def feed_eof(self) -> None:
        """A body with no stated length ends with its connection."""
        if self.status and not self.is_over:
            headers = httpx.Headers(self.headers)
            chunked = headers.get("transfer-encoding", "").lower().endswith("chunked")
            self.is_complete = not chunked and "content-length" not in headers
        self.fail(httpx.RemoteProtocolError, "the server closed the connection before its reply was complete")

    def fail(self, kind: type[httpx.TransportError], words: str, cause: Exception | None = None) -> None:
        """The first failure counts. After a whole reply it only spoils the connection."""
        if not self.is_over and not self.is_complete:
            self._failure = kind, words, cause
        self._parser, self.keeps_alive = None, False

    def raise_failure(self) -> None:
        """The exception is not kept: its traceback would hold the request's buffers until the next collection."""
        if self._failure:
            kind, words, cause = self._failure
            raise kind(words) from cause

    def on_message_begin(self) -> None:
        if self.is_over:
            raise httptools.HttpParserError("a second reply")
        self.headers, self._length = [], b""

    def on_header(self, name: bytes, value: bytes) -> None:
        if not self.status:
            self.headers.append((name, value.strip()))

    def on_headers_complete(self) -> None:
        if self._parser and (status := self._parser.get_status_code()) >= 200:  # Those below precede the real one.
            self.status = status

    def on_message_complete(self) -> None:
        if self._parser and self.status:
            self.is_complete, self.keeps_alive, self._parser = True, self._parser.should_keep_alive(), None
