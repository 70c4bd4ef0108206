"""Encodes a reply or an error in Messages form."""

import secrets

import orjson

from addi_desktop.errors import AddiError
from addi_desktop.i18n import Phrase
from addi_desktop.llm import jsonio
from addi_desktop.llm.body import picked, without
from addi_desktop.llm.errors import status_of
from addi_desktop.llm.events import Finish, Json, Prose, Text, Thinking, ToolCall, Usage
from addi_desktop.llm.wires.encoding import BlockEncoder, Role, message_of, named_event

_ERRORS = {
    400: "invalid_request_error",
    401: "authentication_error",
    402: "billing_error",
    403: "permission_error",
    404: "not_found_error",
    413: "request_too_large",
    429: "rate_limit_error",
}
_STOPS = {"length": "max_tokens", "tool_calls": "tool_use"}
_KINDS: dict[str, type[Prose]] = {"text": Text, "thinking": Thinking}
#: The type of each kind's delta, and its field.
_DELTAS = {
    Text: ("text_delta", "text"),
    Thinking: ("thinking_delta", "thinking"),
    ToolCall: ("input_json_delta", "partial_json"),
}
_ENDING = ("stop_reason", "stop_sequence", "stop_details", "container")


def error_body(error: AddiError) -> Json:
    status = status_of(error)
    kind = _ERRORS.get(status, "invalid_request_error" if status < 500 else "api_error")
    kind = "overloaded_error" if error.code == "overloaded" else kind
    return {"type": "error", "error": {"type": kind, "message": message_of(error), "code": error.code}}


class MessagesEncoder(BlockEncoder):
    def __init__(self, body: Json) -> None:
        super().__init__(body)
        self._message: Json = {
            "id": f"msg_{secrets.token_hex(12)}",
            "type": "message",
            "role": "assistant",
            "model": body.get("model", ""),
            "content": [],
            "stop_reason": None,
            "stop_sequence": None,
            "usage": {"input_tokens": 0, "output_tokens": 0},
        }
        self._started = False
        #: How many blocks the client has, and had before the attempt that is being relayed.
        self._count = self._offset = 0
        self._blocks: list[Json] = []
        self._pieces: list[str] = []

    def begin(self, kind: type[Text | Thinking]) -> bytes:
        thinking = {"type": "thinking", "thinking": "", "signature": ""}
        return self._begin({"type": "text", "text": ""} if kind is Text else thinking)

    def begin_call(self, call: ToolCall) -> bytes:
        return self._begin({"type": "tool_use", "id": call.id, "name": call.name, "input": {}})

    def extend(self, kind: type[Prose | ToolCall], text: str) -> bytes:
        self._pieces.append(text)
        name, field = _DELTAS[kind]
        return self._delta({"type": name, field: text})

    def end(self, kind: type[Prose | ToolCall], signature: str) -> bytes:
        if kind is not ToolCall and self._blocks:
            self._blocks[-1] |= {_DELTAS[kind][1]: "".join(self._pieces)} | (
                {"signature": signature} if signature else {}
            )
        return (self._delta({"type": "signature_delta", "signature": signature}) if signature else b"") + self._stop()

    def end_call(self, call: ToolCall, as_streamed: bool) -> bytes:
        if not as_streamed:
            raise AddiError("bad_tool_call", Phrase("The model wrote a tool call that cannot be used. Try again."))
        self._blocks[-1]["input"] = orjson.loads(call.arguments)
        return self._stop()

    def add(self, block: Json) -> bytes:
        """Clients take text, thinking and input from deltas alone."""
        if kind := _KINDS.get(block["type"]):
            field = block["type"]
            out = self._begin(block | {field: ""}) + self.extend(kind, block.get(field) or "")
            return out + self.end(kind, block.get("signature") or "")
        out = self._begin(block | {"input": {}} if "input" in block else block)
        self._blocks[-1] = block
        return out + (self.extend(ToolCall, jsonio.dumps(block["input"])) if "input" in block else b"") + self._stop()

    def sealed(self, token: str) -> Json:
        return {"type": "redacted_thinking", "data": token}

    def finish(self, finish: Finish, usage: Usage) -> bytes:
        counts = {
            "input_tokens": max(0, usage.input - usage.cached - usage.cache_write),
            "output_tokens": usage.output,
            "cache_read_input_tokens": usage.cached,
            "cache_creation_input_tokens": usage.cache_write,
        }
        return self._ending({"stop_reason": _STOPS.get(finish.reason, "end_turn"), "stop_sequence": None}, counts)

    def role(self, payload: Json) -> Role:
        kind = payload.get("type")
        if kind == "content_block_start":
            return "leads" if payload["content_block"]["type"] in _KINDS else "starts"
        if kind in ("message_start", "ping", None):
            return "leads"
        return "ends" if kind in ("message_delta", "message_stop") else "continues"

    def resume(self) -> bytes:
        self._offset = self._count
        return self.close()

    def relay(self, payload: Json) -> bytes:
        kind = payload.get("type")
        if self._offset and "index" in payload:
            payload = payload | {"index": payload["index"] + self._offset}
        if kind == "content_block_start":
            self._count, self._blocks = payload["index"] + 1, []
            self.relayed(_KINDS.get(payload["content_block"]["type"], ToolCall))
        elif kind == "content_block_stop":
            self.relayed(None)
        elif kind == "message_start":
            if self._started:
                return b"".join(map(self.add, payload["message"].get("content") or ()))
            self._started, self._count = True, len(payload["message"].get("content") or ())
        return named_event(payload)

    def unfold(self, document: Json) -> bytes:
        self._message |= without(document, "content", *_ENDING)
        blocks = b"".join(map(self.add, document.get("content") or ()))
        return blocks + self._ending(picked(document, *_ENDING), self._message["usage"])

    def keep_alive(self, will_relay: bool) -> bytes:
        return named_event({"type": "ping"})

    def failure(self, error: AddiError) -> bytes:
        return named_event(error_body(error))

    def whole(self) -> Json:
        return self._message | {"content": self._blocks}

    def _start(self) -> bytes:
        started, self._started = self._started, True
        return b"" if started else named_event({"type": "message_start", "message": self._message})

    def _begin(self, block: Json) -> bytes:
        self._blocks.append(block)
        self._count, self._pieces = self._count + 1, []
        payload = {"type": "content_block_start", "index": self._count - 1, "content_block": block}
        return self._start() + named_event(payload)

    def _delta(self, delta: Json) -> bytes:
        return named_event({"type": "content_block_delta", "index": self._count - 1, "delta": delta})

    def _stop(self) -> bytes:
        return named_event({"type": "content_block_stop", "index": self._count - 1})

    def _ending(self, delta: Json, usage: Json) -> bytes:
        out = self._start() + named_event({"type": "message_delta", "delta": delta, "usage": usage})
        self._message |= delta | {"usage": usage}
        return out + named_event({"type": "message_stop"})
