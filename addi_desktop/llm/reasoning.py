"""Remembers the reasoning behind tool calls, which providers need back and clients lose."""

import hashlib
import secrets
from collections import OrderedDict
from contextlib import aclosing
from dataclasses import dataclass, replace

import orjson

from addi_desktop.config.state import lesson_key
from addi_desktop.config.types import Model, Provider
from addi_desktop.llm import jsonio
from addi_desktop.llm.body import THOUGHT, Thought, parts_of, without
from addi_desktop.llm.call import Call, Events, Send
from addi_desktop.llm.events import Finish, Json, Replay, Reply, Text, ToolCall, Usage

MAX_BYTES = 32 * 1024 * 1024
_ENTRY_OVERHEAD = 600
_OWN_ID = "call_addi"
_ECHOED_TEXT = ("reasoning_content", "reasoning", "cot_summary", "reasoning_text")
_ECHOED = (*_ECHOED_TEXT, "cot_id", "reasoning_opaque", "reasoning_details")


@dataclass
class _Entry:
    author: str
    function: bytes
    thought: Thought
    replay: Json | None
    size: int


def author_of(provider: Provider, model: Model) -> str:
    """Names the model that reasoned. Clients get it as `cot_id`, and VS Code sends it back with the text."""
    return f"addi-{hashlib.blake2s(lesson_key(provider, model).encode(), digest_size=6).hexdigest()}"


class ReasoningMemory:
    """An entry is found by the call's id together with a digest of what the user said before it.

    An id alone would not do, since some servers call everything `call_0`. When even the digest is the same, the later
    call is given a new id, and such an id is enough by itself. The system prompt is left out, since VS Code rewrites it
    whenever the tools change. The oldest entries go first.
    """

    def __init__(self, max_bytes: int = MAX_BYTES) -> None:
        self._entries: OrderedDict[tuple[bytes, str], _Entry] = OrderedDict()
        self._max_bytes = max_bytes
        self.size = 0

    async def __call__(self, call: Call, send: Send) -> Events:
        author = author_of(call.provider, call.model)
        said, messages = hashlib.sha256(), []
        for message in call.body["messages"]:
            if message["role"] == "assistant":
                message = self._recall(message, said.digest(), author)
            elif message["role"] == "user":
                said.update(orjson.dumps(parts_of(message)))
            messages.append(message)
        reply = Reply()
        async with aclosing(send(replace(call, body=call.body | {"messages": messages}))) as events:
            async for event in events:
                if isinstance(event, Text | Usage):
                    yield event
                    continue
                reply.add(event)
                if isinstance(event, Finish):
                    thought = Thought(reply.reasoning, reply.replay)
                    taken = {"", *(made["id"] for message in messages for made in message.get("tool_calls", ()))}
                    for index, made in enumerate(reply.calls):
                        yield self._keep(made, thought if index == 0 else Thought(), said.digest(), author, taken)
                if not isinstance(event, ToolCall | Replay):
                    yield event

    def _recall(self, message: Json, said: bytes, author: str) -> Json:
        thought, calls = None, []
        if not message.keys().isdisjoint(_ECHOED):
            echo = next((text for name in _ECHOED_TEXT if isinstance(text := message.get(name), str) and text), "")
            if echo and str(message.get("cot_id") or author).startswith(author):
                thought = Thought(echo)
            message = without(message, *_ECHOED)
        for made in message.get("tool_calls", ()):
            entry = self._entries.get(key := _key(said, made["id"]))
            if entry and entry.function == _digest(made["function"]["name"], made["function"]["arguments"]):
                self._entries.move_to_end(key)
                if entry.author != author:
                    thought = None
                elif entry.thought.text or entry.thought.replay:
                    thought = entry.thought
                if entry.author == author and entry.replay:
                    made = made | {THOUGHT: entry.replay}
            calls.append(made)
        if calls != message.get("tool_calls", []):
            message = message | {"tool_calls": calls}
        return message | {THOUGHT: thought} if thought else message

    def _keep(self, made: ToolCall, thought: Thought, said: bytes, author: str, taken: set[str]) -> ToolCall:
        size = _ENTRY_OVERHEAD + len(orjson.dumps([thought, made.replay, made.id]))
        entry = _Entry(author, _digest(made.name, made.arguments), thought, made.replay, size)
        call_id = made.id
        if call_id in taken or self._entries.get(_key(said, call_id), entry) != entry:
            call_id = _OWN_ID + secrets.token_hex(12)
        taken.add(call_id)
        if (key := _key(said, call_id)) not in self._entries:
            self._entries[key] = entry
            self.size += size
        while self.size > self._max_bytes:
            self.size -= self._entries.popitem(last=False)[1].size
        return ToolCall(call_id, made.name, made.arguments)


def _key(said: bytes, call_id: str) -> tuple[bytes, str]:
    return b"" if call_id.startswith(_OWN_ID) else said, call_id


def _digest(name: str, arguments: str) -> bytes:
    """Clients parse the arguments and write them anew, so only their meaning can be compared."""
    return hashlib.sha256(
        orjson.dumps([name, _plain(jsonio.parse_arguments(arguments))], option=orjson.OPT_SORT_KEYS)
    ).digest()


def _plain(value: object) -> object:
    """JavaScript writes 1.0 as 1."""
    if isinstance(value, dict):
        return {name: _plain(item) for name, item in value.items()}
    if isinstance(value, list):
        return [_plain(item) for item in value]
    return float(value) if type(value) is int else value
