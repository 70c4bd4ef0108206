"""The provider behind every program. A request says how many chunks it wants, and how far apart."""

import asyncio
import itertools
import time

import uvloop

from tests.support import sockets
from tests.support.streams import stream_for

_PROSE = b"Once| the| parser| reads| `items`|,| it| asks| whether| a| <| b|,| and| returns| [|0|]|.| Done|!| "
FIRST_WORD = b"Once"


def words(count):
    return itertools.islice(itertools.cycle(_PROSE.split(b"|")), count)


def order(chunks, pace):
    return f"@@{chunks} {pace}@@"


async def answer(request, _reader, writer):
    body = request.body
    end = body.rindex(b"@@")
    chunks, pace = body[body.rindex(b"@@", 0, end) + 2 : end].split()
    stream, began = stream_for(request.path), time.monotonic()
    writer.write(sockets.STREAM_HEAD + (stream.opening and sockets.framed(stream.opening)))
    for number, word in enumerate(words(int(chunks)), 1):
        writer.write(sockets.framed(stream.delta % word))
        await writer.drain()
        if float(pace):
            await asyncio.sleep(began + number * float(pace) - time.monotonic())
    writer.write(sockets.framed(stream.ending) + sockets.END)


if __name__ == "__main__":
    uvloop.run(sockets.serve(answer))
