"""The pool and its sockets, against servers and proxies on loopback."""

import asyncio
import datetime
import ssl
import sys
from contextlib import suppress
from types import SimpleNamespace

import httpx
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from addi_desktop.llm.http import pool
from tests.support import sockets

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="elsewhere the system decides whom to trust")
BODY = bytes(range(256)) * 8192


@pytest.fixture
def tls(tmp_path, monkeypatch):
    """A server's context for provider.test, which the client trusts."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.UTC)
    name, day = x509.Name.from_rfc4514_string("CN=provider.test"), datetime.timedelta(1)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    builder = builder.add_extension(x509.SubjectAlternativeName([x509.DNSName("provider.test")]), False)
    pem, path = serialization.Encoding.PEM, tmp_path / "provider.pem"
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path.write_bytes(builder.sign(key, hashes.SHA256()).public_bytes(pem) + private)
    monkeypatch.setenv("SSL_CERT_FILE", str(path))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(path)
    return context


@pytest.fixture
async def server():
    """Echoes each body. `greet` runs first on each connection, and `answer` can be replaced."""

    async def echo(request, writer):
        writer.write(sockets.STREAM_HEAD + sockets.framed(request.body) + sockets.END)

    async def connection(reader, writer):
        state.writers.append(writer)
        with suppress(OSError):
            await state.greet(reader, writer)
            while True:
                request = await sockets.request().read(reader)
                await state.answer(request, writer)
        writer.close()
        state.ended.set()

    state = SimpleNamespace(writers=[], greet=lambda *_: asyncio.sleep(0), answer=echo, ended=asyncio.Event())
    async with await asyncio.start_server(connection, "127.0.0.1", 0) as listening:
        state.address = f"127.0.0.1:{listening.sockets[0].getsockname()[1]}"
        state.url = f"http://{state.address}"
        yield state


def client(proxy=None, timeout=20):
    return httpx.AsyncClient(transport=pool.Pool(proxy), trust_env=False, timeout=timeout)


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


@pytest.mark.parametrize("spoil", [lambda w: w.close(), lambda w: w.write(sockets.STREAM_HEAD + sockets.END)])
async def test_a_connection_that_closed_or_spoke_unasked_is_not_used_again(server, spoil):
    async with client() as http:
        await http.post(server.url, content="a")
        spoil(server.writers[0])
        await asyncio.sleep(0.05)
        assert (await http.post(server.url, content="b")).text == "b"
    assert len(server.writers) == 2


@pytest.mark.parametrize("secure", [False, pytest.param(True, marks=linux_only)])
@pytest.mark.parametrize("together", [True, False])
async def test_a_second_reply_is_never_taken_for_the_next_answer(server, tls, secure, together):
    async def twice(request, writer):
        replies = [sockets.STREAM_HEAD + sockets.framed(body) + sockets.END for body in (request.body, b"stale")]
        for data in [b"".join(replies)] if together else replies:
            writer.write(data)

    server.answer = twice
    if secure:
        server.greet, server.url = lambda _reader, writer: writer.start_tls(tls), f"https://{server.address}"
    async with client() as http:
        for text in "ab":
            assert (
                await http.post(server.url, content=text, extensions={"sni_hostname": "provider.test"})
            ).text == text


async def test_a_provider_waits_for_a_reader_and_loses_nothing(server):
    sent = []

    async def flood(_request, writer):
        writer.write(sockets.STREAM_HEAD)
        for _ in range(20):
            writer.write(sockets.framed(BODY))
            await writer.drain()
            sent.append(BODY)
        writer.write(sockets.END)

    server.answer = flood
    async with client() as http, http.stream("POST", server.url, content="a") as reply:
        await asyncio.sleep(0.2)
        assert len(sent) < 10
        assert await reply.aread() == BODY * 20


async def _tunnel(reader, writer):
    assert (await reader.readuntil(b"\r\n\r\n")).startswith(b"CONNECT provider.test:443 ")
    writer.write(b"HTTP/1.1 200 OK\r\n\r\n")


async def _socks(reader, writer):
    await reader.readexactly(3)
    writer.write(b"\5\0")
    assert b"provider.test" in await reader.readexactly(20)
    writer.write(b"\5\0\0\1" + bytes(6))


@linux_only
@pytest.mark.parametrize(("scheme", "handshake"), [("http", _tunnel), ("socks5", _socks)])
async def test_tls_through_a_proxy(server, tls, scheme, handshake):
    async def greet(reader, writer):
        await handshake(reader, writer)
        await writer.start_tls(tls)

    server.greet = greet
    async with client(f"{scheme}://{server.address}") as http:
        for _ in range(2):
            assert (await http.post("https://provider.test", content=BODY)).content == BODY
    assert len(server.writers) == 1


@linux_only
async def test_tls_checks_the_name_and_notices_silence(server, tls):
    server.greet = lambda _reader, writer: writer.start_tls(tls)
    url, named = f"https://{server.address}", {"sni_hostname": "provider.test"}
    async with client() as http:
        with pytest.raises(httpx.ConnectError, match="CERTIFICATE_VERIFY_FAILED"):
            await http.post(url, content="a")
        assert (await http.post(url, content="a", extensions=named)).text == "a"
        server.answer = lambda *_: asyncio.sleep(0)
        with pytest.raises(httpx.ReadTimeout):
            await http.post(url, content="a", extensions=named, timeout=0.05)


async def test_a_silent_handshake_times_out_and_closes(server):
    server.greet = lambda reader, _writer: reader.read()
    async with client(timeout=0.3) as http:
        with pytest.raises(httpx.ConnectTimeout):
            await http.get(f"https://{server.address}")
        await asyncio.wait_for(server.ended.wait(), 10)
