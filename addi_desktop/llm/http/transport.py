"""HTTP to providers: the pools, proxies, certificates and redirects."""

import asyncio
import socket
import ssl
import urllib.request
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing, asynccontextmanager, suppress
from functools import lru_cache
from typing import Any, cast
from urllib.parse import urljoin, urlsplit

import httpx
import orjson

from addi_desktop.config.endpoints import DIRECT, clean_proxy, host_of, is_loopback, origin, with_address_secrets
from addi_desktop.llm import jsonio
from addi_desktop.llm.errors import Fault, ProviderError
from addi_desktop.llm.http.outgoing import Outgoing, Target, headers_for
from addi_desktop.llm.http.pool import Pool
from addi_desktop.llm.http.reply import Unreadable
from addi_desktop.llm.jsonio import MAX_PAYLOAD
from addi_desktop.llm.quirks.causes import check_payload, from_response

CONNECT_SECONDS = 10
MAX_ERROR_BYTES = 64 * 1024
MAX_REDIRECTS = 3
_ACCEPTED = {"accept": "*/*", "accept-encoding": "gzip, deflate", "connection": "keep-alive"}
_UNREADABLE = (Unreadable, httpx.DecodingError)
_parsed = lru_cache(256)(httpx.URL)


def proxy_for(url: str, setting: str) -> str | None:
    if setting == DIRECT or is_loopback(host_of(url)):
        return None
    if setting:
        return setting
    system = urllib.request.getproxies()
    proxy = system.get(urlsplit(url).scheme) or system.get("all")
    if not proxy or urllib.request.proxy_bypass(urlsplit(url).netloc):
        return None
    return clean_proxy(proxy.replace("socks://", "socks5://"))


class Transport:
    """Belongs to one event loop."""

    def __init__(self) -> None:
        self._pools: dict[str | None, Pool] = {}

    @asynccontextmanager
    async def open(self, target: Target, request: Outgoing) -> AsyncIterator[httpx.Response]:
        """Yields a 2xx response. Any failure, also a `Fault` raised while reading it, becomes a `ProviderError`."""
        proxy = proxy_for(request.url, target.credentials.proxy)
        response = None
        try:
            async with asyncio.timeout(target.patience_seconds):
                response = await self._send(target, request, proxy)
            yield response
        except Fault as fault:
            raise ProviderError(target.provider, fault) from None
        except (httpx.HTTPError, httpx.InvalidURL, OSError) as error:
            raise ProviderError(target.provider, diagnose(error, request.url, proxy, bool(response))) from None
        finally:
            if response:
                await response.aclose()

    async def json(self, target: Target, request: Outgoing, may_hold_error: bool = True) -> Any:
        async with self.open(target, request) as response:
            data = await _read(response, MAX_PAYLOAD)
            try:
                payload = jsonio.loads(data)
            except ValueError:
                raise Fault("unreadable", data[:20_000].decode(errors="replace")) from None
            if may_hold_error and not isinstance(payload, list):
                check_payload(payload)
            return payload

    async def close(self) -> None:
        while self._pools:
            await self._pools.popitem()[1].aclose()

    async def _send(self, target: Target, request: Outgoing, proxy: str | None) -> httpx.Response:
        """No `httpx.AsyncClient` stands between: it would add only cookies and the environment's settings."""
        pool = self._pools.get(proxy) or self._pools.setdefault(proxy, Pool(proxy))
        url, headers = request.url, _ACCEPTED | headers_for(target, request)
        method, content = ("GET", None) if request.body is None else ("POST", request.raw or orjson.dumps(request.body))
        timeout = {"connect": min(CONNECT_SECONDS, target.stall_seconds), "read": target.stall_seconds}
        for _ in range(MAX_REDIRECTS + 1):
            if origin(url) != origin(target.provider.api_endpoint):
                break
            real = _parsed(with_address_secrets(url, secrets) if (secrets := target.credentials.address) else url)
            built = httpx.Request(method, real, headers=headers, content=content, extensions={"timeout": timeout})
            response = await pool.handle_async_request(built)
            if response.is_success:
                return response
            async with aclosing(response):
                if not response.has_redirect_location:
                    raise await _refusal(response)
            url = _redirected(url, response.headers["location"])
        raise Fault("redirect", f"→ {url}")


def chunks_of(response: httpx.Response) -> AsyncGenerator[bytes, None]:
    """A body that is not compressed skips httpx's two layers of decoding."""
    body: Any = response.aiter_bytes() if "content-encoding" in response.headers else response.stream
    return cast(AsyncGenerator[bytes, None], aiter(body))


def _redirected(url: str, location: str) -> str:
    try:
        url = urljoin(url, location)
        origin(url)
        _parsed(url)
    except (ValueError, httpx.InvalidURL):
        raise Fault("redirect", f"→ {location}") from None
    return url


async def _refusal(response: httpx.Response) -> Fault:
    """The status counts even if the words cannot be read."""
    words = b""
    with suppress(*_UNREADABLE):
        words = await _read(response, MAX_ERROR_BYTES)
    return from_response(response.status_code, response.headers, words)


async def _read(response: httpx.Response, most: int) -> bytes:
    data = bytearray()
    async for chunk in response.aiter_bytes():
        data += chunk
        if len(data) > most:
            break
    return bytes(data)


def diagnose(error: BaseException, url: str, proxy: str | None, answering: bool) -> Fault:
    causes = [error]
    while (cause := causes[-1].__cause__ or causes[-1].__context__) and cause not in causes:
        causes.append(cause)
    words = next((text for cause in reversed(causes) if (text := str(cause))), type(error).__name__)
    connecting = isinstance(error, httpx.ConnectError | httpx.ConnectTimeout)
    if isinstance(error, httpx.ReadTimeout | TimeoutError):
        return Fault("stalled")
    if isinstance(error, _UNREADABLE):
        return Fault("unreadable", str(error))
    if answering:
        return Fault("cut", words)
    if not isinstance(error, httpx.TimeoutException) and any(isinstance(cause, ssl.SSLError) for cause in causes):
        return Fault("tls", words)
    if proxy and (connecting or isinstance(error, httpx.ProxyError)):
        return Fault("proxy", f"{origin(proxy)} {words}")
    if any(isinstance(cause, socket.gaierror) for cause in causes):
        return Fault("unknown_host", host_of(url))
    if connecting and is_loopback(host_of(url)):
        return Fault("local_server", origin(url))
    return Fault("connection", f"{origin(url)} {words}")
