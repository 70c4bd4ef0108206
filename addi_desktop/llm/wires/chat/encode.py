"""Encodes a reply or an error in OpenAI Chat form, the way that VS Code reads them."""

import secrets
import time
from collections.abc import Callable

import orjson

from addi_desktop.errors import AddiError
from addi_desktop.llm.events import Event, Finish, Json, Reply, Text, Thinking, ToolCall, Usage
from addi_desktop.llm.wires import custom_tools
from addi_desktop.llm.wires.encoding import message_of

DONE = b"data: [DONE]\n\n"


def error_body(error: AddiError) -> Json:
    code = "context_length_exceeded" if error.code == "context_overflow" else error.code
    return {"error": {"message": message_of(error), "type": "addi_error", "code": code}}


class ChatEncoder:
    """VS Code ignores a call's index, loses text that shares a chunk with a call, and needs a finish reason."""

    def __init__(self, body: Json, author: Callable[[], str]) -> None:
        options = body.get("stream_options")
        unique = secrets.token_hex(12)
        self._head = {"id": f"chatcmpl-{unique}", "created": int(time.time()), "model": body.get("model", "")}
        self._cot_id: Callable[[], str] = lambda: f"{author()}-{unique[:8]}"
        self._open = b"data: " + orjson.dumps(self._head | {"object": "chat.completion.chunk"})[:-1]
        self._text = (
            self._open.replace(b"%", b"%%")
            + b',"choices":[{"index":0,"delta":{"content":%b},"finish_reason":null}]}\n\n'
        )
        self._with_usage = isinstance(options, dict) and bool(options.get("include_usage"))
        self._usage: Usage | None = None
        self._calls = 0
        self._role: Json | None = {"role": "assistant"}
        self._reply = None if body.get("stream") is True else Reply()
        self._tools = body.get("tools")

    def chunk(self, event: Event) -> bytes:
        if self._reply:
            self._reply.add(event)
            return b""
        if isinstance(event, Text):
            if not self._role:
                return self._text % orjson.dumps(event.text)
            return self._delta({"content": event.text})
        if isinstance(event, Thinking):
            return self._delta({"reasoning_content": event.text, "cot_id": self._cot_id()})
        if isinstance(event, ToolCall):
            self._calls += 1
            return self._delta({"tool_calls": [{"index": self._calls - 1, **_call(event)}]})
        if isinstance(event, Usage) and self._with_usage:
            self._usage = event
        if not isinstance(event, Finish):
            return b""
        usage = (
            b'%b,"choices":[],"usage":%b}\n\n' % (self._open, orjson.dumps(_usage(self._usage))) if self._usage else b""
        )
        return self._delta({}, event.reason) + usage + DONE

    def progress(self) -> bytes:
        return b""

    def keep_alive(self) -> bytes:
        return b": keep-alive\n\n"

    def failure(self, error: AddiError) -> bytes:
        """After any content, VS Code shows an error only if a finish comes before it."""
        return (
            (b"" if self._role else self._delta({}, "error")) + b"data: %b\n\n" % orjson.dumps(error_body(error)) + DONE
        )

    def whole(self) -> Json:
        """Only a whole reply has a form for the call of a custom tool. In a stream it stays a function's."""
        reply = self._reply or Reply()
        message: Json = {"role": "assistant", "content": reply.text or (None if reply.calls else "")}
        if reasoning := reply.reasoning:
            message |= {"reasoning_content": reasoning, "cot_id": self._cot_id()}
        if reply.calls:
            custom = {tool["custom"]["name"] for tool in self._tools or () if tool.get("type") == "custom"}
            message["tool_calls"] = [_custom_call(call) if call.name in custom else _call(call) for call in reply.calls]
        choice = {"index": 0, "message": message, "finish_reason": reply.finish}
        return self._head | {"object": "chat.completion", "choices": [choice], "usage": _usage(reply.usage or Usage())}

    def _delta(self, delta: Json, finish: str | None = None) -> bytes:
        if self._role:
            delta, self._role = self._role | delta, None
        choice = {"index": 0, "delta": delta, "finish_reason": finish}
        return b'%b,"choices":[%b]}\n\n' % (self._open, orjson.dumps(choice))


def _call(call: ToolCall) -> Json:
    return {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments}}


def _custom_call(call: ToolCall) -> Json:
    text = custom_tools.input_of(orjson.loads(call.arguments))
    return {"id": call.id, "type": "custom", "custom": {"name": call.name, "input": text}}


def _usage(usage: Usage) -> Json:
    return {
        "prompt_tokens": usage.input,
        "completion_tokens": usage.output,
        "total_tokens": usage.input + usage.output,
        "prompt_tokens_details": {"cached_tokens": usage.cached, "cache_write_tokens": usage.cache_write},
        "completion_tokens_details": {"reasoning_tokens": usage.reasoning},
        **({"estimated": True} if usage.estimated else {}),
    }
