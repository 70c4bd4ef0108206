"""Connections whose packets really vanish, and slow ones that only look like them."""

import asyncio
import ctypes
import socket
import struct
import sys
import time

import httpx
import pytest

from addi_desktop.llm.http import connection, pool
from addi_desktop.system import tcp
from tests.llm.http.support import BODY, client, whole
from tests.support import sockets
from tests.support.systems import only_linux_has, skip_now

SO_ATTACH_FILTER, SO_DETACH_FILTER = 26, 27
#: Other systems take whole seconds.
RECEIPT_SECONDS = 0.2 if sys.platform == "linux" else 1


def deafen(writer):
    """The system drops every packet for the server's socket, and acknowledges none."""
    skip_now(only_linux_has("socket filters, which drop a connection's packets"))
    keep_nothing = ctypes.create_string_buffer(struct.pack("HBBI", 6, 0, 0, 0))
    program = struct.pack("HP", 1, ctypes.addressof(keep_nothing))
    try:
        writer.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, SO_ATTACH_FILTER, program)
    except OSError as error:
        pytest.skip(f"this system allows no socket filter ({error}); try under `unshare -rn`")


@pytest.fixture
def asked(server, monkeypatch):
    """The bodies that reached the server."""

    async def note(request, writer):
        bodies.append(request.body)
        await echo(request, writer)

    monkeypatch.setattr(connection, "RECEIPT_SECONDS", RECEIPT_SECONDS)
    bodies, echo, server.answer = [], server.answer, note
    return bodies


async def warm(http, server, count):
    await asyncio.gather(*(http.post(server.url, content="warm") for _ in range(count)))
    assert len(server.writers) == count


@pytest.mark.parametrize("body", [b"a", BODY], ids=["small", "large"])
async def test_a_request_leaves_dead_connections_for_a_new_one(either_server, asked, body, caplog):
    caplog.set_level("INFO", pool.__name__)
    async with client() as http:
        await warm(http, either_server, 3)
        for writer in either_server.writers:
            deafen(writer)
        replies = [await http.post(either_server.url, content=body)]
        replies += await asyncio.gather(*(http.post(either_server.url, content="b") for _ in range(3)))
    assert [reply.content for reply in replies] == asked[3:] == [body, b"b", b"b", b"b"]
    assert caplog.text.count("was dead") == 1


async def test_the_first_copy_does_not_arrive_when_the_network_returns(server, asked):
    async with client() as http:
        await warm(http, server, 1)
        deafen(server.writers[0])
        await http.post(server.url, content="a")
        server.writers[0].get_extra_info("socket").setsockopt(socket.SOL_SOCKET, SO_DETACH_FILTER, 0)
        await asyncio.sleep(0.7)
    assert asked == [b"warm", b"a"]


async def test_a_provider_that_is_slow_to_answer_is_asked_once(server, asked):
    async def think(request, writer):
        await asyncio.sleep(2.5 * RECEIPT_SECONDS)
        await answer(request, writer)

    async with client() as http:
        await warm(http, server, 1)
        answer, server.answer = server.answer, think
        assert (await http.post(server.url, content="a")).text == "a"
    assert len(server.writers) == 1


async def test_a_provider_that_is_slow_to_read_is_asked_once(server, asked):
    async with client() as http:
        await warm(http, server, 1)
        server.writers[0].transport.pause_reading()
        asyncio.get_running_loop().call_later(3.5 * RECEIPT_SECONDS, server.writers[0].transport.resume_reading)
        assert (await http.post(server.url, content=BODY * 8)).content == BODY * 8
    assert len(server.writers) == 1


async def test_a_connection_that_dies_later_is_noticed_and_only_an_unanswered_request_is_sent_again(
    server, monkeypatch
):
    async def answer(request, writer):
        asked.append(request.body)
        if request.body == b"warm" or asked.count(request.body) > 1:
            writer.write(whole(request.body))
        else:
            writer.write(sockets.STREAM_HEAD if request.body == b"answering" else b"")
            await asyncio.sleep(0.1)
            deafen(writer)

    for name in ("QUIET_SECONDS", "PROBE_SECONDS", "PROBES"):
        monkeypatch.setattr(tcp, name, 1)
    asked, server.answer = [], answer
    async with client() as http:
        await warm(http, server, 3)
        deafen(server.writers[0])  # Skips here, not in the server, if it cannot be done.
        server.writers[0].close()
        await asyncio.sleep(0.05)
        asking = (http.post(server.url, content=state) for state in ("thinking", "answering"))
        thinking, answering = await asyncio.gather(*asking, return_exceptions=True)
    assert thinking.text == "thinking" and isinstance(answering, httpx.ReadError)
    assert sorted(asked[3:]) == [b"answering", b"thinking", b"thinking"]


async def test_a_sleep_counts_as_idle_time(server, monkeypatch):
    async with client() as http:
        await warm(http, server, 2)
        woken = time.time() + pool.IDLE_SECONDS
        monkeypatch.setattr(time, "time", lambda: woken)
        assert (await http.post(server.url, content="a")).text == "a"
    assert len(server.writers) == 3


@pytest.mark.parametrize("method", ["GET", "POST"])
async def test_connections_that_the_other_end_has_forgotten_cost_one_failure_at_most(server, method):
    async def reset_the_old(request, writer):
        if writer not in server.writers[:3]:
            return await echo(request, writer)
        linger = struct.pack("HH" if sys.platform == "win32" else "ii", 1, 0)
        writer.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, linger)
        return writer.transport.abort()

    async with client() as http:
        await warm(http, server, 3)
        echo, server.answer = server.answer, reset_the_old
        if method == "POST":
            with pytest.raises(httpx.ReadError):
                await http.post(server.url, content="a")
        assert (await http.request(method, server.url, content="a")).text == "a"
    assert len(server.writers) == 4
