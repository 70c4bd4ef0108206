"""Back-pressure, silence and ends, against a server on loopback."""

import asyncio

import httpx
import pytest

from tests.llm.http.support import BODY, client, sending, whole
from tests.support import sockets


async def test_a_provider_waits_for_a_reader_and_loses_nothing(either_server):
    sent = []

    async def flood(_request, writer):
        writer.write(sockets.STREAM_HEAD)
        for _ in range(20):
            writer.write(sockets.framed(BODY))
            await writer.drain()
            sent.append(BODY)
        writer.write(sockets.END)

    echo, either_server.answer = either_server.answer, flood
    async with client() as http:
        async with http.stream("POST", either_server.url, content="a") as reply:
            await asyncio.sleep(0.2)
            assert len(sent) < 10
            assert await reply.aread() == BODY * 20
        either_server.answer = echo
        assert (await http.post(either_server.url, content="b")).text == "b"
    assert len(either_server.writers) == 1


@pytest.mark.parametrize("size", [1, 300_000, len(BODY)])
async def test_a_body_that_ends_with_its_connection_reaches_a_late_reader(either_server, size):
    either_server.answer = sending(b"HTTP/1.0 200 OK\r\n\r\n" + BODY[:size], lambda writer: writer.close())
    async with client() as http, http.stream("GET", either_server.url) as reply:
        await asyncio.sleep(0.05)
        assert await reply.aread() == BODY[:size]


@pytest.mark.parametrize(
    ("rest", "then"), [(b"", lambda writer: writer.close()), (b"zz\r\n", None)], ids=["closed", "misframed"]
)
async def test_what_came_before_a_failure_is_read_before_it(either_server, rest, then):
    either_server.answer, read = sending(sockets.STREAM_HEAD + sockets.framed(b"paid for") + rest, then), []
    async with client(timeout=2) as http, http.stream("GET", either_server.url) as reply:
        await asyncio.sleep(0.05)
        with pytest.raises((httpx.RemoteProtocolError, httpx.ReadError)):
            async for chunk in reply.aiter_bytes():
                read.append(chunk)
    assert read == [b"paid for"]


@pytest.mark.parametrize("said", [b"", sockets.STREAM_HEAD[:20], whole(b"a")[:-5]], ids=["nothing", "head", "body"])
async def test_silence_times_out_and_closes(either_server, said):
    async with client() as http:
        await http.post(either_server.url, content="a")
        either_server.answer = sending(said)
        with pytest.raises(httpx.ReadTimeout):
            await http.post(either_server.url, content="a", timeout=0.05)
        await asyncio.wait_for(either_server.ended.wait(), 10)


async def test_neither_a_long_reply_nor_a_slow_reader_is_silence(server):
    async def drip(_request, writer):
        writer.write(sockets.STREAM_HEAD)
        for _ in range(60):
            writer.write(sockets.framed(b"a"))
            await asyncio.sleep(0.01)
        writer.write(sockets.END)

    server.answer = drip
    async with client(timeout=0.4) as http:
        assert (await http.get(server.url)).text == "a" * 60
        server.answer = sending(whole(BODY))
        async with http.stream("GET", server.url) as reply:
            await asyncio.sleep(0.5)
            assert await reply.aread() == BODY


async def test_a_refusal_that_comes_during_the_upload_is_read(either_server):
    secure = either_server.greet

    async def refuse(reader, writer):
        await secure(reader, writer)
        await reader.readuntil(b"\r\n\r\n")
        writer.write(b"HTTP/1.1 413 Too Large\r\nConnection: close\r\nContent-Length: 2\r\n\r\nno")
        await asyncio.Event().wait()

    either_server.greet = refuse
    async with client() as http:
        reply = await http.post(either_server.url, content=BODY * 10)
    assert (reply.status_code, reply.text) == (413, "no")


@pytest.mark.parametrize("header", [{"x-a": "b\r\nx-c: d"}, {"x-a": "b\nc"}, {"x-a: b\r\nx-c": "d"}, {"x a": "b"}])
async def test_a_header_cannot_add_lines(server, header):
    async with client() as http:
        with pytest.raises(httpx.LocalProtocolError):
            await http.post(server.url, content="a", headers=header)
