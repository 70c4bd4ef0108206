"""Reads the body and the headers of a request that names a model."""

import orjson
from starlette.datastructures import Headers
from starlette.types import Receive

from addi_desktop.config.store import describe
from addi_desktop.errors import AddiError, InvalidInput
from addi_desktop.i18n import Phrase
from addi_desktop.llm import jsonio
from addi_desktop.llm.events import Json
from addi_desktop.llm.wires.reading import malformed

MAX_BODY = 64 * 1024 * 1024


async def read_body(headers: Headers, receive: Receive, keep_raw: bool = False) -> tuple[Json, bytes] | None:
    """The body, and its bytes if they are wanted and needed no mending. None if the client has hung up."""
    pieces, size, declared = list[bytes](), 0, int(headers.get("content-length", 0))
    while max(declared, size) <= MAX_BODY:
        message = await receive()
        if message["type"] == "http.disconnect":
            return None
        pieces.append(message.get("body", b""))
        size += len(pieces[-1])
        if not message.get("more_body") and size <= MAX_BODY:
            pieces, message = [b"".join(pieces)], {}  # Else the body is in memory twice.
            body, raw = _parsed(pieces.pop())
            return body, raw if keep_raw else b""
    raise AddiError("too_large", Phrase("The request is larger than {size} MB.", size=MAX_BODY >> 20))


def _parsed(data: bytes) -> tuple[Json, bytes]:
    try:
        body = orjson.loads(data)
    except ValueError:
        try:
            body, data = jsonio.loads(data), b""
        except (ValueError, RecursionError) as error:
            raise unreadable(error) from None
    if not isinstance(body, dict) or not isinstance(body.get("model"), str):
        raise malformed("model")
    return body, data


def unreadable(error: ValueError | RecursionError) -> InvalidInput:
    return InvalidInput(Phrase("The request cannot be read: {cause}.", cause=describe(error)))


def joined(headers: Headers) -> dict[str, str]:
    """A header on several lines, as `anthropic-beta` may be, is one list."""
    whole: dict[str, str] = {}
    for name, value in headers.items():
        whole[name] = f"{whole[name]},{value}" if name in whole else value
    return whole
