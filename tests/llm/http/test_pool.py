"""Which connections are used again, against a server on loopback."""

import asyncio
import time

import pytest

from addi_desktop.llm.http import pool
from tests.llm.http.support import client, sending, whole


async def test_connections_are_used_again_however_many_there_are(server):
    async with client() as http:
        for _ in range(3):
            replies = await asyncio.gather(*(http.post(server.url, content=str(n)) for n in range(40)))
            assert [reply.text for reply in replies] == [str(n) for n in range(40)]
    assert len(server.writers) == 40


async def test_an_idle_connection_closes_by_itself(server, monkeypatch):
    monkeypatch.setattr(pool, "IDLE_SECONDS", 0.05)
    async with client() as http:
        await http.post(server.url, content="a")
        await asyncio.wait_for(server.ended.wait(), 10)


@pytest.mark.parametrize("spoil", [lambda w: w.close(), lambda w: w.write(whole(b"stale"))], ids=["closes", "speaks"])
@pytest.mark.parametrize("loop_is_busy", [False, True])
async def test_a_connection_that_closed_or_spoke_unasked_is_not_used_again(either_server, spoil, loop_is_busy):
    async with client() as http:
        await http.post(either_server.url, content="a")
        spoil(either_server.writers[0])
        await asyncio.sleep(0 if loop_is_busy else 0.05)
        time.sleep(0.01)
        assert (await http.post(either_server.url, content="b")).text == "b"
    assert len(either_server.writers) == 2


@pytest.mark.parametrize("surplus", [whole(b"stale"), b"HTTP/1.1 2", b"noise"], ids=["whole", "begun", "noise"])
@pytest.mark.parametrize("together", [True, False])
async def test_a_second_reply_is_never_taken_for_the_next_answer(either_server, surplus, together):
    async def twice(request, writer):
        for data in [whole(request.body) + surplus] if together else [whole(request.body), surplus]:
            writer.write(data)

    either_server.answer = twice
    async with client() as http:
        for text in "ab":
            assert (await http.post(either_server.url, content=text)).text == text
    assert len(either_server.writers) == 2


async def test_a_reply_that_was_left_unfinished_ends_its_connection(either_server):
    echo, either_server.answer = either_server.answer, sending(whole(b"a")[:-5])
    async with client() as http:
        async with http.stream("POST", either_server.url, content="a"):
            either_server.answer = echo
        await asyncio.wait_for(either_server.ended.wait(), 10)
        assert (await http.post(either_server.url, content="b")).text == "b"


async def test_a_server_that_says_it_will_close_is_believed(server):
    server.answer = sending(b"HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: 1\r\n\r\na")
    async with client() as http:
        assert [(await http.get(server.url)).text for _ in range(2)] == ["a", "a"]
    assert len(server.writers) == 2
