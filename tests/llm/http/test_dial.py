"""Proxies and certificates, against servers on loopback."""

import asyncio

import httpx
import pytest

from tests.llm.http.support import BODY, client, whole

PASSWORD, BASIC = "me:p%40ss@", b"proxy-authorization: basic bwu6cebzcw=="


async def _socks(reader, writer, password):
    assert await reader.readexactly(3) == (b"\5\1\2" if password else b"\5\1\0")
    if password:
        writer.write(b"\5\2")
        assert await reader.readexactly(9) == b"\1\2me\4p@ss"
        writer.write(b"\1\0")
    else:
        writer.write(b"\5\0")
    assert b"provider.test" in await reader.readexactly(20)
    writer.write(b"\5\0\0\1" + bytes(6))


async def _tunnel(reader, writer, password, answer=b"HTTP/1.1 200 OK\r\n\r\n"):
    head = await reader.readuntil(b"\r\n\r\n")
    assert head.startswith(b"CONNECT provider.test:443 ")
    assert (BASIC in head.lower()) == bool(password) and b"secret" not in head
    writer.write(answer)


async def _echo_twice(proxy, url="https://provider.test"):
    async with client(proxy) as http:
        for _ in range(2):
            assert (await http.post(url, content=BODY, headers={"x-key": "secret"})).content == BODY


@pytest.mark.parametrize("password", ["", PASSWORD])
@pytest.mark.parametrize(("scheme", "handshake"), [("http", _tunnel), ("socks5", _socks), ("socks5h", _socks)])
async def test_tls_through_a_proxy(server, tls, scheme, handshake, password):
    async def greet(reader, writer):
        await handshake(reader, writer, password)
        await writer.start_tls(tls)

    server.greet = greet
    await _echo_twice(f"{scheme}://{password}{server.address}")
    assert len(server.writers) == 1


@pytest.mark.parametrize(
    "answer",
    [
        b"HTTP/1.0 200 Connection established\r\nContent-Length: 0\r\n\r\n",
        b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\nConnection: close\r\n\r\n",
    ],
    ids=["length", "chunked"],
)
async def test_tls_inside_a_proxys_tls_whatever_it_says_of_a_body(server, tls, answer):
    async def greet(reader, writer):
        await writer.start_tls(tls)
        await _tunnel(reader, writer, PASSWORD, answer)
        await writer.start_tls(tls)

    server.secure(tls)
    server.greet = greet
    await _echo_twice(server.url.replace("//", f"//{PASSWORD}"))
    assert len(server.writers) == 1


@pytest.mark.parametrize(
    ("scheme", "url", "target"),
    [
        ("http", "http://provider.test:81/a?b", b"http://provider.test:81/a?b"),
        ("socks5", "http://provider.test/a", b"/a"),
        ("http", "https://provider.test/a", b"/a"),
    ],
)
async def test_a_proxys_password_goes_to_the_proxy_alone(server, tls, scheme, url, target):
    async def greet(reader, writer):
        if scheme == "socks5":
            await _socks(reader, writer, PASSWORD)
        elif url.startswith("https"):
            await _tunnel(reader, writer, PASSWORD)
            await writer.start_tls(tls)
        writer.write(whole(await reader.readuntil(b"\r\n\r\n")))

    server.greet = greet
    async with client(f"{scheme}://{PASSWORD}{server.address}") as http:
        head = (await http.get(url)).content
    assert head.startswith(b"GET %b HTTP/1.1" % target)
    assert (BASIC in head.lower()) == target.startswith(b"http")


async def test_tls_checks_the_name(server, tls):
    server.secure(tls)
    async with client() as http:
        with pytest.raises(httpx.ConnectError, match=r"(?i)certificate"):
            await http.post(f"https://{server.address}", content="a")
        assert (await http.post(server.url, content="a")).text == "a"


async def test_a_certificate_counts_as_soon_as_it_is_installed(server, tls, monkeypatch):
    server.secure(tls)
    async with client() as http:
        with monkeypatch.context() as before, pytest.raises(httpx.ConnectError, match=r"(?i)certificate"):
            before.delenv("SSL_CERT_FILE")
            await http.post(server.url, content="a")
        assert (await http.post(server.url, content="a")).text == "a"


@pytest.mark.parametrize("proxy", [None, "http", "https", "socks5"])
async def test_a_silent_handshake_times_out_and_closes(server, proxy):
    server.greet = lambda reader, _writer: reader.read()
    async with client(proxy and f"{proxy}://{server.address}", timeout=0.2) as http:
        with pytest.raises(httpx.ConnectTimeout):
            await http.get("https://provider.test" if proxy else f"https://{server.address}")
        await asyncio.wait_for(server.ended.wait(), 10)


@pytest.mark.parametrize("proxy", [None, "http", "socks5"])
async def test_a_cancelled_handshake_closes(server, proxy):
    async def listen(reader, _writer):
        await reader.read(1)
        asking.cancel()
        await reader.read()

    server.greet = listen
    async with client(proxy and f"{proxy}://{server.address}") as http:
        asking = asyncio.create_task(http.get("https://provider.test" if proxy else f"https://{server.address}"))
        await asyncio.wait_for(server.ended.wait(), 10)
        assert asking.cancelled()
