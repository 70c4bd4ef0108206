"""The size of a Messages request: as the provider counts it, if that speaks Messages and does, and else estimated."""

import asyncio
from contextlib import suppress
from dataclasses import replace

from addi_desktop.config.presets import wire_of
from addi_desktop.errors import AddiError
from addi_desktop.llm.body import estimate_prompt
from addi_desktop.llm.events import Json
from addi_desktop.llm.pipeline import Pipeline
from addi_desktop.llm.request import Request
from addi_desktop.llm.routing.route import Policy
from addi_desktop.llm.wires import messages

WAIT_SECONDS = 10
#: The provider refuses a field that has no bearing on the prompt, such as one of the user's extra body.
_COUNTED = (
    *("model", "messages", "system", "tools", "tool_choice", "thinking"),
    *("output_config", "context_management", "mcp_servers", "cache_control"),
)


async def count_tokens(pipeline: Pipeline, request: Request) -> Json:
    estimate = estimate_prompt(messages.SERVED.read(request.body, ()))
    if wire_of(pipeline.home.knowledge.served_by(request.provider, request.model)) == "messages":
        with suppress(AddiError, TimeoutError):
            async with asyncio.timeout(WAIT_SECONDS):
                route = await pipeline.route(request, Policy(alone=True), request.provider, request.model)
                outgoing = route.outgoing(route.body, route.first_quirks)
                body = {name: value for name, value in (outgoing.body or {}).items() if name in _COUNTED}
                url = messages.request.address(route.target, body, "/messages/count_tokens").url
                counted = await pipeline.transport.json(route.target, replace(outgoing, url=url, body=body))
            if isinstance(counted, dict) and type(counted.get("input_tokens")) is int:
                return counted
    return {"input_tokens": estimate}
