"""Looks for the API beside an address that serves none, as when a relay's home page was pasted."""

import re
from dataclasses import replace
from urllib.parse import urlsplit

from addi_desktop.config.types import Model
from addi_desktop.errors import AddiError
from addi_desktop.llm.errors import ProviderError
from addi_desktop.llm.http.outgoing import Target
from addi_desktop.llm.http.transport import Transport
from addi_desktop.llm.listing import LIST_SECONDS, list_models
from addi_desktop.llm.quirks.profiles import profile_of
from addi_desktop.llm.wires import wire_for

_VERSIONED = re.compile(r"/v\d\w*(/|$)", re.IGNORECASE)


def finds_nothing(error: AddiError) -> bool:
    """Whether a web page, or nothing, is at the route that was asked for."""
    return isinstance(error, ProviderError) and (
        error.code in ("wrong_address", "unreadable", "redirect") or error.status in (404, 405)
    )


async def api_beside(transport: Transport, target: Target, failure: AddiError) -> Target | None:
    """The target with `/v1` on the same origin, if the API is there and not where `failure` came from.

    Another path of a host may be another product, with another bill. So a path is given up only if it is a web page's,
    and an address that names a version is taken as meant.
    """
    url = urlsplit(target.provider.api_endpoint)
    if not finds_nothing(failure) or _VERSIONED.search(url.path):
        return None
    target = replace(target, stall_seconds=min(target.stall_seconds, LIST_SECONDS))
    for path in dict.fromkeys([f"{url.path}/v1", *(["/v1"] if failure.code == "unreadable" else [])]):
        provider = target.provider.model_copy(update={"api_endpoint": url._replace(path=path).geturl()})
        if await _has_list(transport, beside := replace(target, provider=provider)):
            return None if await _takes_prompts(transport, target) else beside
    return None


async def _has_list(transport: Transport, target: Target) -> bool:
    try:
        await list_models(transport, target, only="")
    except ProviderError as error:
        return error.status == 401
    return True


async def _takes_prompts(transport: Transport, target: Target) -> bool:
    """An API that only lacks a list refuses an empty request in its own words, and bills nothing for it."""
    provider, body = target.provider, {"model": "m", "messages": [], "stream": False, "max_tokens": 1}
    request = wire_for(provider).write(target, Model(id="m"), body, profile_of(provider))
    try:
        await transport.json(target, replace(request, body={}))
    except ProviderError as error:
        return error.status in (400, 422)
    return False
