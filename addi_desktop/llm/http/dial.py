"""Opens a connection to a provider: TCP, then a proxy's handshake, then TLS."""

import asyncio
import base64
import socket
import ssl
from collections.abc import Awaitable, Callable
from typing import Any

import aiohappyeyeballs
import httpx

from addi_desktop.llm.http.connection import Connection
from addi_desktop.system import tcp

#: How long one of a host's addresses may stay silent before the next is tried beside it.
NEXT_ADDRESS_SECONDS = 0.25
_PORTS = {"http": 80, "https": 443, "socks5": 1080, "socks5h": 1080}

Trust = Callable[[], Awaitable[ssl.SSLContext]]


async def dial(url: httpx.URL, proxy: httpx.Proxy | None, trust: Trust, timeout: float) -> Connection:
    """Each step gets `timeout`. Whatever goes wrong is a `ConnectTimeout`, a `ConnectError` or a `ProxyError`."""
    loop, hop = asyncio.get_running_loop(), proxy.url if proxy else url
    opened: socket.socket | Connection | None = None

    async def secure(connection: Connection, address: httpx.URL) -> None:
        if address.scheme == "https":
            context = await trust()
            async with asyncio.timeout(timeout):
                await connection.start_tls(context, _host(address))

    try:
        async with asyncio.timeout(timeout):
            addresses: Any = await loop.getaddrinfo(_host(hop), _port(hop), type=socket.SOCK_STREAM)
            opened = raw = await aiohappyeyeballs.start_connection(addresses, happy_eyeballs_delay=NEXT_ADDRESS_SECONDS)
        tcp.keep_alive(raw)
        if proxy and _is_socks(proxy):
            async with asyncio.timeout(timeout):
                await _socks(raw, proxy, url)
        _, connection = await loop.create_connection(lambda: Connection(raw), sock=raw)
        opened = connection
        if proxy and not _is_socks(proxy):
            await secure(connection, proxy.url)
            if url.scheme == "https":
                await _tunnel(connection, proxy, url, timeout)
        await secure(connection, url)
        opened = None
        return connection
    except (TimeoutError, httpx.TimeoutException) as error:
        raise httpx.ConnectTimeout("timed out") from error
    except (OSError, httpx.NetworkError, httpx.ProtocolError) as error:
        raise httpx.ConnectError(str(error)) from error
    finally:
        if opened:
            opened.close()


def addressed(request: httpx.Request, proxy: httpx.Proxy | None) -> tuple[bytes, httpx.Headers]:
    """The target and headers to send. Only a proxy that forwards plain HTTP sees them, and so needs its password."""
    url = request.url
    if not proxy or _is_socks(proxy) or url.scheme == "https":
        return url.raw_path, request.headers
    return b"http://" + url.netloc + url.raw_path, httpx.Headers(request.headers.raw + _password(proxy))


async def _tunnel(connection: Connection, proxy: httpx.Proxy, url: httpx.URL, timeout: float) -> None:
    target = url.netloc if url.port else b"%b:%d" % (url.netloc, _port(url))
    async with asyncio.timeout(timeout):
        reply = await connection.send(
            "CONNECT", target, httpx.Headers([(b"Host", target), *_password(proxy)]), b"", timeout
        )
    if not httpx.codes.is_success(reply.status):
        raise httpx.ProxyError(f"{reply.status} {httpx.codes.get_reason_phrase(reply.status)}")


async def _socks(raw: socket.socket, proxy: httpx.Proxy, url: httpx.URL) -> None:
    """The proxy looks the host up, which may be blocked or falsified here."""
    from socksio import ProtocolError, socks5

    loop, state = asyncio.get_running_loop(), socks5.SOCKS5Connection()

    async def ask(request: Any) -> Any:
        state.send(request)
        await loop.sock_sendall(raw, state.data_to_send())
        try:
            return state.receive_data(await loop.sock_recv(raw, 4096))
        except ProtocolError as error:
            raise httpx.ProxyError(str(error)) from error

    method = socks5.SOCKS5AuthMethod["USERNAME_PASSWORD" if proxy.raw_auth else "NO_AUTH_REQUIRED"]
    if (await ask(socks5.SOCKS5AuthMethodsRequest([method]))).method != method:
        raise httpx.ProxyError("it takes no password" if proxy.raw_auth else "it needs a password")
    if proxy.raw_auth and not (await ask(socks5.SOCKS5UsernamePasswordRequest(*proxy.raw_auth))).success:
        raise httpx.ProxyError("wrong user name or password")
    reply = await ask(socks5.SOCKS5CommandRequest.from_address(socks5.SOCKS5Command.CONNECT, (_host(url), _port(url))))
    if reply.reply_code != socks5.SOCKS5ReplyCode.SUCCEEDED:
        raise httpx.ProxyError(reply.reply_code.name.lower().replace("_", " "))


def _password(proxy: httpx.Proxy) -> list[tuple[bytes, bytes]]:
    return [(b"Proxy-Authorization", b"Basic " + base64.b64encode(b":".join(proxy.raw_auth)))] if proxy.raw_auth else []


def _is_socks(proxy: httpx.Proxy) -> bool:
    return proxy.url.scheme.startswith("socks")


def _host(url: httpx.URL) -> str:
    return url.raw_host.decode()


def _port(url: httpx.URL) -> int:
    return url.port or _PORTS[url.scheme]
