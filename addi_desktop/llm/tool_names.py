"""Gives tools names that every provider takes, and gives the client its own names back."""

import hashlib
import re
from contextlib import aclosing
from dataclasses import replace

from addi_desktop.llm.body import forced_name, functions_of
from addi_desktop.llm.call import Call, Events, Send
from addi_desktop.llm.events import Json, ToolCall

_VALID = re.compile(r"[A-Za-z_][A-Za-z0-9_-]{0,63}")


def rename_tools(call: Call, send: Send) -> Events:
    body = call.body
    past = (c["function"] for message in body["messages"] for c in message.get("tool_calls", ()))
    invalid = {f["name"] for f in (*functions_of(body), *past) if not _VALID.fullmatch(f["name"])}
    if not invalid:
        return send(call)
    names = {name: _valid_name(name) for name in invalid}

    def renamed(holder: Json) -> Json:
        name = holder.get("function", {}).get("name")
        return holder | {"function": holder["function"] | {"name": names[name]}} if name in names else holder

    messages = [
        m | {"tool_calls": [*map(renamed, m["tool_calls"])]} if "tool_calls" in m else m for m in body["messages"]
    ]
    body = body | {"messages": messages}
    if "tools" in body:
        body["tools"] = [*map(renamed, body["tools"])]
    if forced_name(body):
        body["tool_choice"] = renamed(body["tool_choice"])
    return _restore(send(replace(call, body=body)), {new: old for old, new in names.items()})


async def _restore(events: Events, names: dict[str, str]) -> Events:
    async with aclosing(events):
        async for event in events:
            yield replace(event, name=names.get(event.name, event.name)) if isinstance(event, ToolCall) else event


def _valid_name(name: str) -> str:
    plain = re.sub(r"^(?=[\d-])|[^A-Za-z0-9_-]", "_", name)
    return f"{plain[:55] or '_'}_{hashlib.blake2s(name.encode(), digest_size=4).hexdigest()}"
