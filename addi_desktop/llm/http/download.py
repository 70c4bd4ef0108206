"""Gets a public file, through the system's proxy and with its certificates."""

import asyncio
from contextlib import aclosing

import httpx

from addi_desktop import __version__
from addi_desktop.errors import AddiError
from addi_desktop.i18n import Phrase
from addi_desktop.llm.errors import KINDS
from addi_desktop.llm.http.pool import Pool
from addi_desktop.llm.http.transport import CONNECT_SECONDS, MAX_REDIRECTS, diagnose, proxy_for

SILENT_SECONDS, WHOLE_SECONDS = 30, 180
_HEADERS = {"user-agent": f"Addi-Desktop/{__version__}", "accept-encoding": "gzip"}


async def download(address: str, most: int) -> bytes:
    """The body as it was sent, so perhaps in gzip: httpx would unpack it without a limit. It stops after `most`."""
    url, proxy = httpx.URL(address), None
    timeout = {"connect": CONNECT_SECONDS, "read": SILENT_SECONDS}
    cause: object
    remedy = Phrase("Try again later, or download it in a browser and use that file.")
    try:
        async with asyncio.timeout(WHOLE_SECONDS):
            for _ in range(MAX_REDIRECTS + 1):
                request = httpx.Request("GET", url, headers=_HEADERS, extensions={"timeout": timeout})
                proxy = await asyncio.to_thread(proxy_for, str(url), "")
                async with Pool(proxy) as pool, aclosing(await pool.handle_async_request(request)) as response:
                    if response.is_success:
                        return await _read(response, most)
                cause = f"HTTP {response.status_code}"
                if not response.has_redirect_location:
                    break
                url = url.join(response.headers["location"])
                if url.scheme != request.url.scheme:  # Without TLS, anyone on the way could supply the file.
                    break
    except (httpx.HTTPError, httpx.InvalidURL, OSError) as error:
        fault = diagnose(error, str(url), proxy, answering=False)
        cause = Phrase("it took too long") if fault.kind == "stalled" else fault.words
        remedy = KINDS[fault.kind][1] if fault.kind in ("unknown_host", "connection", "proxy", "tls") else remedy
    phrase = Phrase("{url} could not be downloaded ({cause}). {remedy}", url=address, cause=cause, remedy=remedy)
    raise AddiError("download_failed", phrase)


async def _read(response: httpx.Response, most: int) -> bytes:
    data = bytearray()
    async for chunk in response.aiter_raw():
        data += chunk
        if len(data) > most:
            break
    return bytes(data)
