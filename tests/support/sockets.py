"""Both ends of HTTP with next to no cost of their own, for load and for measuring."""

import asyncio
import socket
import sys
import time
from contextlib import suppress

import httptools

STREAM_HEAD = b"HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\ntransfer-encoding: chunked\r\n\r\n"
END = b"0\r\n\r\n"


def framed(data):
    return b"%x\r\n%b\r\n" % (len(data), data)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


class Message:
    """A request or a response as far as it has arrived. `pieces` are its body, and `times` when each came."""

    def __init__(self, parser):
        self.parser = parser(self)
        self.headers = {}
        self.path, self.pieces, self.times, self.is_complete = "", [], [], False

    @property
    def body(self):
        return b"".join(self.pieces)

    @property
    def status(self):
        return self.parser.get_status_code()

    async def read_some(self, reader, most=1 << 20):
        if not (data := await reader.read(most)):
            raise ConnectionResetError
        self.parser.feed_data(data)

    async def read(self, reader):
        while not self.is_complete:
            await self.read_some(reader)
        return self

    def on_url(self, url):
        self.path += url.decode()

    def on_header(self, name, value):
        self.headers[name.lower()] = value

    def on_body(self, piece):
        self.pieces.append(piece)
        self.times.append(time.perf_counter())

    def on_message_complete(self):
        self.is_complete = True


def request():
    return Message(httptools.HttpRequestParser)


def response():
    return Message(httptools.HttpResponseParser)


def post(port, path, headers, body):
    fields = {"host": f"127.0.0.1:{port}", "content-type": "application/json", "content-length": len(body), **headers}
    head = "".join(f"{name}: {value}\r\n" for name, value in fields.items())
    return f"POST {path} HTTP/1.1\r\n{head}\r\n".encode() + body


async def serve(answer):
    """Serves on the port named on the command line. `answer` takes the request, the reader and the writer."""

    async def connection(reader, writer):
        with suppress(ConnectionError):
            while not writer.is_closing():
                await answer(await request().read(reader), reader, writer)
        writer.close()

    server = await asyncio.start_server(connection, "127.0.0.1", int(sys.argv[1]), backlog=512, limit=1 << 20)
    await server.serve_forever()
