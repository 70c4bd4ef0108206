"""Cuts a reply's bytes into JSON payloads, wherever the network split them."""

import re
from typing import Any

import orjson

from addi_desktop.llm import jsonio
from addi_desktop.llm.errors import Fault
from addi_desktop.llm.jsonio import MAX_PAYLOAD

DONE = object()
#: A surrogate pair's halves, at the end of one string and at the start of another.
_FIRST_HALF = re.compile(rb'(?<!\\)\\ud[89ab][\da-f]{2}(?=")', re.IGNORECASE)
_SECOND_HALF = re.compile(rb'(?<=")(?=\\ud[c-f][\da-f]{2})', re.IGNORECASE)


class Framer:
    """Reads server-sent events or, from a provider that ignores `stream`, one JSON document.

    The first bytes decide which, since providers mislabel both. `is_document` tells.
    """

    def __init__(self) -> None:
        self.is_document: bool | None = None
        self._pending = bytearray()
        self._unfinished = bytearray()
        self._after_cr = False
        self._other = self._half = b""
        self._seen_data = self._in_error = False

    def feed(self, chunk: bytes) -> list[Any]:
        if self.is_document is None:
            chunk = chunk.lstrip(b"\xef\xbb\xbf \t\r\n")
            if not chunk:
                return []
            self.is_document = chunk[:1] in b"{["
        if not self.is_document:
            if self._after_cr or b"\r" in chunk:
                whole, self._after_cr = chunk.removeprefix(b"\n") if self._after_cr else chunk, chunk.endswith(b"\r")
                chunk = whole.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
            *lines, chunk = chunk.split(b"\n")
            if lines:
                if self._pending:
                    lines[0] = bytes(self._pending) + lines[0]
                self._pending[:] = chunk
                return self._lines(lines)
        self._pending += chunk
        if len(self._pending) > MAX_PAYLOAD:
            raise Fault("unreadable", f"> {MAX_PAYLOAD >> 20} MB")
        return []

    def close(self) -> list[Any]:
        rest = bytes(self._pending)
        if self.is_document:
            try:
                return [jsonio.loads(rest), DONE]
            except ValueError:
                raise Fault("unreadable", _excerpt(rest)) from None
        payloads = self._lines([rest])
        if self._other and not self._seen_data:
            raise Fault("unreadable", _excerpt(self._other))
        return payloads

    def _lines(self, lines: list[bytes]) -> list[Any]:
        """A payload is handed on as soon as it parses: some gateways leave out the blank line after it.

        What cannot be read becomes a `Fault` in its place, so that the payloads before it still count.
        """
        payloads: list[Any] = []
        for line in lines:
            if line.startswith(b"data:"):
                self._seen_data = True
                data = line[5:].strip()
                if self._in_error and data:
                    payloads.append({"error": _excerpt(data)})
                elif data == b"[DONE]" and not self._unfinished:
                    payloads.append(DONE)
                elif self._unfinished:
                    self._unfinished += b"\n" + data
                    if len(self._unfinished) > MAX_PAYLOAD:
                        raise Fault("unreadable", f"> {MAX_PAYLOAD >> 20} MB")
                elif data:
                    try:
                        payloads.append(orjson.loads(data))
                    except ValueError:
                        payloads += self._leniently(data)
            elif line.startswith(b"event:"):
                self._in_error = line[6:].strip() == b"error"
            elif not line:
                self._in_error = False
                if self._unfinished:
                    payloads.append(_parsed(bytes(self._unfinished)))
                    self._unfinished.clear()
            elif line.startswith(b"error:"):
                payloads.append({"error": line[6:].decode(errors="replace")})
            elif line.startswith(b"{"):
                payloads.append(_parsed(line))
            elif not line.startswith((b":", b"id:", b"retry:")) and len(self._other) < 2000:
                self._other += line[:2000] + b" "
        return payloads

    def _leniently(self, data: bytes) -> list[Any]:
        """Gateways written in JavaScript cut text inside an emoji. Its first half waits for the second."""
        data, first = _SECOND_HALF.sub(lambda _: self._half, data), _FIRST_HALF.search(data)
        self._half = first[0] if first else b""
        try:
            return [jsonio.loads(_FIRST_HALF.sub(b"", data))]
        except ValueError:
            self._unfinished += data
            return []


def _parsed(data: bytes) -> Any:
    try:
        return jsonio.loads(data)
    except ValueError:
        return Fault("unreadable", _excerpt(data))


def _excerpt(data: bytes) -> str:
    return data[:20_000].decode(errors="replace")
