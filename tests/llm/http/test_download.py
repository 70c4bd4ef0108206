import pytest

from addi_desktop.errors import AddiError
from addi_desktop.llm.http.download import download
from tests.llm.http.support import sending, whole


async def test_it_goes_through_the_systems_proxy(server, tls, monkeypatch):
    async def greet(reader, writer):
        assert (await reader.readuntil(b"\r\n\r\n")).startswith(b"CONNECT provider.test:443 ")
        writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
        await writer.start_tls(tls)

    monkeypatch.setenv("HTTPS_PROXY", server.url)
    server.greet, server.answer = greet, sending(whole(b"file"))
    assert await download("https://provider.test/api.json", 100) == b"file"


async def test_it_refuses_a_certificate_that_the_system_does_not_trust(server, tls, monkeypatch):
    server.secure(tls)
    server.answer = sending(whole(b"file"))
    assert await download(server.url, 100) == b"file"
    monkeypatch.delenv("SSL_CERT_FILE")
    with pytest.raises(AddiError, match="trusts the certificate"):
        await download(server.url, 100)


async def test_it_follows_no_redirect_out_of_tls(server, tls, upstream):
    server.secure(tls)
    server.answer = sending(f"HTTP/1.1 302 Found\r\nlocation: {upstream.url}\r\ncontent-length: 0\r\n\r\n".encode())
    with pytest.raises(AddiError, match="HTTP 302"):
        await download(server.url, 100)
    assert upstream.requests == []
