"""What leaves for a provider, and what each failure is called."""

import asyncio
import gzip
import socket
from contextlib import aclosing
from pathlib import Path

import pytest

from addi_desktop.config.secrets.access import Credentials
from addi_desktop.config.types import Provider
from addi_desktop.llm.errors import ProviderError
from addi_desktop.llm.http.outgoing import Outgoing, Target
from addi_desktop.llm.http.transport import Transport, chunks_of
from tests.llm.http.support import sending, whole
from tests.support import sockets

NO_GZIP = b"Content-Encoding: gzip\r\nContent-Length: 2\r\n\r\nhi"


@pytest.fixture
async def post():
    async def post(url, proxy="", stall_seconds=20):
        target = Target(Provider(name="Acme", api_endpoint=url), Credentials("", {}, proxy), stall_seconds)
        async with transport.open(target, Outgoing(url, {}, {})) as response, aclosing(chunks_of(response)) as chunks:
            return b"".join([chunk async for chunk in chunks])

    transport = Transport()
    yield post
    await transport.close()


async def failure(asking):
    with pytest.raises(ProviderError) as caught:
        await asking
    return caught.value


async def test_a_request_has_its_url_as_given_and_no_cookie_or_netrc_password(server, post):
    async def repeat_heads(reader, writer):
        while head := await reader.readuntil(b"\r\n\r\n{}"):
            writer.write(whole(head).replace(b"OK\r\n", b"OK\r\nSet-Cookie: a=b\r\n", 1))

    (Path.home() / ".netrc").write_text("default login me password secret")
    server.greet, path = repeat_heads, "/v1/a%2Fb:c@d/%7Ee?f=%2F+g&h=a:b,c"
    first, second = [await post(server.url.replace("127.0.0.1", "localhost") + path) for _ in range(2)]
    assert first == second and first.startswith(f"POST {path} HTTP/1.1\r\n".encode())
    assert b"authorization" not in first.lower()


async def test_a_compressed_reply_is_unpacked(server, post):
    server.answer = sending(whole(gzip.compress(b"hi")).replace(b"OK\r\n", b"OK\r\nContent-Encoding: gzip\r\n", 1))
    assert await post(server.url) == b"hi"


async def test_a_request_that_the_provider_dropped_is_not_sent_again(server, post):
    async def drop(request, writer):
        dropped.append(request)
        writer.close()

    await post(server.url)
    server.answer, dropped = drop, []
    assert (await failure(post(server.url))).code == "connection"
    assert len(dropped) == 1


@pytest.mark.parametrize(
    ("answer", "code"),
    [
        (sending(b""), "stalled"),
        (sending(whole(b"a")[:-5]), "stalled"),
        (sending(whole(b"a")[:-5], lambda writer: writer.close()), "cut"),
        (sending(sockets.STREAM_HEAD + b"zz\r\n"), "unreadable"),
        (sending(b"SSH-2.0-OpenSSH\r\n"), "unreadable"),
        (sending(sockets.STREAM_HEAD[:20], lambda writer: writer.close()), "connection"),
        (sending(b"HTTP/1.1 200 OK\r\n" + NO_GZIP), "unreadable"),
        (sending(b"HTTP/1.1 503 Busy\r\n" + NO_GZIP), "overloaded"),
        *(
            (sending(b"HTTP/1.1 307 Go\r\nLocation: %b\r\nContent-Length: 0\r\n\r\n" % location), "redirect")
            for location in (b"http://[", b"//127.0.0.1:port", b"//127.0.0.1:99999", b"/a\1b")
        ),
    ],
)
async def test_a_broken_reply_is_named(server, post, answer, code):
    server.answer = answer
    assert (await failure(post(server.url, stall_seconds=0.2 if code == "stalled" else 5))).code == code


@pytest.mark.parametrize(
    ("scheme", "replies", "words"),
    [
        ("http", [b"HTTP/1.1 407 No\r\nContent-Length: 0\r\n\r\n"], "407 Proxy Authentication Required"),
        ("http", [b"\5\xff"], "not valid HTTP"),
        ("http", [], "closed"),
        ("socks5", [b"\5\xff"], "takes no password"),
        ("socks5", [b"\5\2", b"\1\1"], "wrong user name or password"),
        ("socks5", [b"\5\2", b"\1\0", b"\5\4\0\1" + bytes(6)], "host unreachable"),
        ("socks5", [b"HTTP/1.1 400 Bad Request\r\n\r\n"], "Malformed reply"),
        ("socks5", [], "Malformed reply"),
    ],
)
async def test_a_proxy_that_refuses_is_blamed_without_its_password(server, post, scheme, replies, words):
    async def refuse(reader, writer):
        await reader.read(65536)
        for reply in replies:
            writer.write(reply)
            await reader.read(65536)
        writer.close()

    server.greet = refuse
    error = await failure(post("https://provider.test", f"{scheme}://me:secret@{server.address}"))
    assert error.code == "proxy" and words in error.words and "secret" not in error.words


async def test_failures_to_connect_are_told_apart(server, post, monkeypatch):
    async def no_such_host(*_, **__):
        raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")

    async def speak_plainly(reader, writer):
        await reader.read(65536)
        writer.write(b"HTTP/1.1 400 Bad Request\r\n\r\n")

    server.greet = speak_plainly
    assert (await failure(post(f"https://{server.address}"))).code == "tls"
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        assert (await failure(post(f"http://{address}"))).code == "local_server"
        for scheme in ("http", "socks5"):
            assert (await failure(post("https://provider.test", f"{scheme}://{address}"))).code == "proxy"
    monkeypatch.setattr(asyncio.get_running_loop(), "getaddrinfo", no_such_host)
    assert (await failure(post("https://provider.test"))).code == "unknown_host"
