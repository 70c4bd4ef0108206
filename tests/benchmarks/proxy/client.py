"""Sends requests like an editor's, times the replies and checks every word of them."""

import asyncio
import time
from typing import NamedTuple

import orjson

from tests.benchmarks.proxy import provider
from tests.support import sockets

SMALL, LARGE = 0, 100
_CODE = "def total(items):\n    return sum(item.price for item in items if item.count > 0)  # in cents\n"
_SCHEMA = {"type": "object", "properties": {name: {"type": "string", "description": _CODE} for name in "abc"}}


class Timing(NamedTuple):
    first_token: float
    whole: float


def body_of(model, turns, chunks, pace, anthropic):
    """Each turn is a tool call and 4 KB of its result. One tool is always offered, so that rescue is at work."""
    messages = [{"role": "user", "content": "Find the fault."}]
    for turn in range(turns):
        call_id, said, result = f"call_{turn}", f"Next I read file {turn}, which has the totals.", _CODE * 38
        if anthropic:
            use = {"type": "tool_use", "id": call_id, "name": "tool_0", "input": {"a": "x"}}
            messages += [
                {"role": "assistant", "content": [{"type": "text", "text": said}, use]},
                {"role": "user", "content": [{"type": "tool_result", "tool_use_id": call_id, "content": result}]},
            ]
        else:
            call = {"id": call_id, "type": "function", "function": {"name": "tool_0", "arguments": '{"a":"x"}'}}
            messages += [
                {"role": "assistant", "content": said, "tool_calls": [call]},
                {"role": "tool", "tool_call_id": call_id, "content": result},
            ]
    messages.append({"role": "user", "content": provider.order(chunks, pace)})
    named = [{"name": f"tool_{number}", "description": _CODE * 2} for number in range(30 if turns else 1)]
    tools = [
        tool | {"input_schema": _SCHEMA}
        if anthropic
        else {"type": "function", "function": tool | {"parameters": _SCHEMA}}
        for tool in named
    ]
    return {"model": model, "stream": True, "max_tokens": 50_000, "messages": messages, "tools": tools}


def as_responses(body):
    items = []
    for message in body["messages"]:
        if message["role"] == "tool":
            items.append(
                {"type": "function_call_output", "call_id": message["tool_call_id"], "output": message["content"]}
            )
        else:
            items.append({"type": "message", "role": message["role"], "content": message["content"]})
            calls = message.get("tool_calls", ())
            items += [{"type": "function_call", "call_id": call["id"], **call["function"]} for call in calls]
    tools = [{"type": "function", **tool["function"]} for tool in body["tools"]]
    return {"model": body["model"], "stream": True, "store": False, "input": items, "tools": tools}


def text_of(body):
    events = (orjson.loads(line[5:]) for line in body.split(b"\n") if line.startswith(b"data: {"))
    deltas = (choice.get("delta") or {} for event in events for choice in event.get("choices", [event]))
    deltas = ({"text": delta} if isinstance(delta, str) else delta for delta in deltas)
    return "".join(delta.get("content") or delta.get("text") or "" for delta in deltas).encode()


async def ask(program, turns=SMALL, chunks=5, pace=0, wire="chat", streams=1, path=None):
    """The timings of that many requests at once. They are built and connected before the clock starts."""
    path = path or program.path
    body = body_of(wire, turns, chunks, pace, path == "/v1/messages")
    body = orjson.dumps(as_responses(body) if path == "/v1/responses" else body)
    request = sockets.post(program.port, path, program.headers, body)
    connections = [await asyncio.open_connection("127.0.0.1", program.port) for _ in range(streams)]
    try:
        await asyncio.sleep(0.002)
        began = time.perf_counter()
        for _, writer in connections:
            writer.write(request)
        async with asyncio.timeout(120):
            replies = await asyncio.gather(*(sockets.response().read(reader) for reader, _ in connections))
    finally:
        for _, writer in connections:
            writer.close()
    timings = []
    for reply in replies:
        assert text_of(reply.body) == b"".join(provider.words(chunks)), f"{program.name}: {reply.body[-600:]}"
        first = next(at for at, piece in zip(reply.times, reply.pieces, strict=True) if provider.FIRST_WORD in piece)
        timings.append(Timing(first - began, reply.times[-1] - began))
    return timings
