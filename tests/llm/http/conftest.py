import asyncio
import datetime
import os
import ssl
import sys
from contextlib import suppress
from types import SimpleNamespace

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from addi_desktop.llm.http import pool
from addi_desktop.system.background import new_event_loop
from tests.support import sockets


def pytest_asyncio_loop_factories():
    """Their transports differ, and Addi runs on libuv's. On Windows, asyncio's hides what it has read ahead."""
    return {"libuv": new_event_loop} | ({} if sys.platform == "win32" else {"asyncio": asyncio.new_event_loop})


@pytest.fixture
def tls(tmp_path, monkeypatch):
    """A server's context for provider.test and localhost, which the client trusts."""

    def trusting(real=pool.trusting_context):
        """Windows and macOS do not read that variable, and the test must not add to their own store."""
        return ssl.create_default_context(cafile=file) if (file := os.environ.get("SSL_CERT_FILE")) else real()

    if sys.platform != "linux":
        monkeypatch.setattr(pool, "trusting_context", trusting)
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.UTC)
    name, day = x509.Name.from_rfc4514_string("CN=provider.test"), datetime.timedelta(1)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    names = x509.SubjectAlternativeName([x509.DNSName("provider.test"), x509.DNSName("localhost")])
    builder = builder.add_extension(names, False)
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
        tasks.append(asyncio.current_task())
        with suppress(OSError, EOFError, asyncio.CancelledError):
            await state.greet(reader, writer)
            while True:
                request = await sockets.request().read(reader)
                await state.answer(request, writer)
        if not writer.is_closing():
            writer.transport.abort()
        state.ended.set()

    def secure(context):
        state.greet = lambda _reader, writer: writer.start_tls(context)
        state.url = f"https://{state.address.replace('127.0.0.1', 'localhost')}"

    tasks = []
    state = SimpleNamespace(writers=[], greet=lambda *_: asyncio.sleep(0), answer=echo, ended=asyncio.Event())
    async with await asyncio.start_server(connection, "127.0.0.1", 0) as listening:
        state.address = f"127.0.0.1:{listening.sockets[0].getsockname()[1]}"
        state.url, state.secure = f"http://{state.address}", secure
        yield state
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks)


@pytest.fixture(params=["http", "https"])
def either_server(request, server):
    if request.param == "https":
        server.secure(request.getfixturevalue("tls"))
    return server
