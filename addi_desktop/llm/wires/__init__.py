"""One module a protocol."""

import re

from addi_desktop.config.presets import wire_of
from addi_desktop.config.types import Provider, WireName
from addi_desktop.llm.call import Call
from addi_desktop.llm.http.outgoing import Outgoing
from addi_desktop.llm.quirks import lessons, reshaping
from addi_desktop.llm.wires import chat, gemini, messages, responses
from addi_desktop.llm.wires.base import Wire

_WIRES: dict[WireName, Wire] = {"chat": chat, "responses": responses, "messages": messages, "gemini": gemini}
_SHORT_ID = re.compile(r"[A-Za-z0-9]{9}")


def wire_for(provider: Provider) -> Wire:
    return _WIRES[wire_of(provider)]


def request_for(call: Call) -> Outgoing:
    """The call as its provider will get it, with every lesson applied."""
    wire = wire_for(call.provider)
    streams = call.lessons.get("stream", call.model.streaming and call.body.get("stream", False))
    body = call.body | {"stream": streams}
    if wire is messages or "needs_limit" in call.lessons:
        body.setdefault("max_tokens", call.limits.output)
    body = lessons.apply_to_options(body, call.lessons, call.probe)
    paired = reshaping.pair_tool_results(body["messages"], _SHORT_ID if "short_ids" in call.lessons else wire.VALID_ID)
    if wire in (chat, gemini):
        paired = reshaping.lift_tool_images(paired)
    request = wire.encode(call, body | {"messages": lessons.apply_to_messages(paired, call.lessons)})
    return Outgoing(request.url, request.headers, lessons.apply_drops(request.body or {}, call.lessons))
