"""A provider that fails in the way that each request names. Every word that it sends has the request's number.

The first step of the path says which provider it is. It prints any key that is not that provider's.
"""

import asyncio
import itertools
import random
import re
import socket
import struct
import sys

import orjson

from addi_desktop.system.background import new_event_loop
from tests.support import sockets
from tests.support.sockets import END, STREAM_HEAD, framed
from tests.support.streams import stream_for

_refused = set()


def keys_of(provider):
    return [f"sk-{provider}-{number}-0123456789" for number in range(3)]


def words(number, kind):
    count, padding = (1000, b"." * 4000) if kind == "long" else (1 + number % 40, b"")
    return [b"r%d-%d%b " % (number, index, padding) for index in range(count)]


def _reset(writer):
    writer.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    writer.transport.abort()


def _refuse(writer, status, number):
    body = orjson.dumps({"error": {"message": f"No luck for r{number}-0"}})
    writer.write(b"HTTP/1.1 %d No\r\ncontent-length: %d\r\n\r\n%b" % (status, len(body), body))


async def _repeat(writer, data, pause):
    while not writer.is_closing():
        writer.write(data)
        await writer.drain()
        await asyncio.sleep(pause)


async def answer(request, reader, writer):
    _, order, _ = request.body.split(b"@@")
    kind, number = order.decode().split()[0], int(order.split()[1])
    stream, chance = stream_for(request.path.partition("/v1")[2]), random.Random(number)
    deltas = [stream.delta % word for word in words(number, kind)]
    whole = stream.opening + b"".join(deltas) + stream.ending
    begun = STREAM_HEAD + framed(stream.opening + b"".join(deltas[: chance.randrange(len(deltas))]) + b"\n")
    provider = request.path.split("/")[1]
    [key] = re.findall(r"sk-[\w-]+", repr(request.headers) + request.path)
    if key not in keys_of(provider):
        print(f"{provider} got the key {key}", flush=True)
    match kind:
        case "last_key_works" if key != keys_of(provider)[-1]:
            _refuse(writer, chance.choice((401, 402, 429)), number)
        case "fallback_works" if not provider.endswith("-spare"):
            if status := chance.choice((0, 401, 402, 429, 500, 503)):
                _refuse(writer, status, number)
            else:
                _reset(writer)
        case "busy_once" if number not in _refused:
            _refused.add(number)
            _refuse(writer, 503, number)
        case "plain" | "long" | "busy_once" | "last_key_works" | "fallback_works":
            writer.write(STREAM_HEAD + framed(whole) + END)
        case "in_pieces":
            data = STREAM_HEAD + b"".join(map(framed, filter(None, [stream.opening, *deltas, stream.ending]))) + END
            cuts = [0, *sorted(chance.sample(range(1, len(data)), 8)), len(data)]
            for start, end in itertools.pairwise(cuts):
                await asyncio.sleep(0.005)
                if not writer.is_closing():
                    writer.write(data[start:end])
        case "second_reply":  # Whoever gets this connection next must not take it for theirs.
            other = stream.opening + stream.delta % b"r0-0 " + stream.ending
            writer.write(STREAM_HEAD + framed(whole) + END + STREAM_HEAD + framed(other) + END)
        case "refusal":
            _refuse(writer, chance.choice((400, 401, 404, 429, 500, 503)), number)
        case "reset_at_once":
            _reset(writer)
        case "reset":
            writer.write(begun)
            await asyncio.sleep(0.01)
            if not writer.is_closing():
                _reset(writer)
        case "cut":
            writer.write(begun + chance.choice((b"", END, framed(deltas[0][:-9]) + END)))
            writer.close()
        case "stall":
            writer.write(chance.choice((b"", STREAM_HEAD[:20], begun)))
            await reader.read()
        case "not_http":
            writer.write(chance.randbytes(300) + b"\r\n\r\n")
        case "garbage":
            noise = chance.choice((chance.randbytes(500), b'data: {"choices": 7', b"data: " + b"[" * 5000, b"<html>"))
            writer.write(begun + framed(noise + b"\n\n") + END)
        case "bad_framing":
            writer.write(begun + b"zz\r\n" + whole)
        case "bad_gzip":
            writer.write(STREAM_HEAD.replace(b"OK\r\n", b"OK\r\ncontent-encoding: gzip\r\n") + framed(whole) + END)
        case "endless_header":
            writer.write(STREAM_HEAD[:-4])
            await _repeat(writer, b"x" * 20_000, 0)
        case "endless_line":
            writer.write(begun + framed(b"data: "))
            await _repeat(writer, framed(b"x" * 200_000), 0)
        case "dripping_line":
            writer.write(begun + framed(b"data: "))
            await _repeat(writer, framed(b"x"), 0.1)
        case "dripping_header":
            writer.write(STREAM_HEAD[:-4])
            await _repeat(writer, b"x", 0.1)
        case "dripping_error":
            writer.write(STREAM_HEAD.replace(b"200 OK", b"400 No"))
            await _repeat(writer, framed(b"x"), 0.1)
        case "only_comments":
            writer.write(begun)
            await _repeat(writer, framed(b": wait\n\n"), 0.1)


#: Each kind, and how often it comes. Those that are `SOUND` must end in the right answer, and the others in an error.
SOUND = {"plain": 300, "in_pieces": 200, "busy_once": 30, "second_reply": 30, "long": 5}
SOUND |= {"last_key_works": 60, "fallback_works": 100}
BROKEN = {
    **dict.fromkeys(("refusal", "reset_at_once", "reset", "cut", "garbage", "not_http", "bad_framing", "bad_gzip"), 40),
    "stall": 30,
    "endless_header": 10,
    "endless_line": 1,
    **dict.fromkeys(("dripping_line", "dripping_header", "dripping_error", "only_comments"), 10),
}
#: These must be named so, since any other name has them sent again.
UNREADABLE = {"not_http", "bad_framing", "bad_gzip", "endless_header"}

if __name__ == "__main__":
    with asyncio.Runner(loop_factory=new_event_loop if sys.platform == "win32" else None) as runner:
        runner.run(sockets.serve(answer))  # On Windows, a reset would end the listener of asyncio's own loop.
