"""Encodes a reply or an error in Responses form."""

import secrets
import time
from functools import cached_property

import orjson

from addi_desktop.errors import AddiError
from addi_desktop.llm.body import picked
from addi_desktop.llm.errors import may_pass
from addi_desktop.llm.events import Finish, Json, Prose, Text, Thinking, ToolCall, Usage
from addi_desktop.llm.wires import custom_tools
from addi_desktop.llm.wires.encoding import BlockEncoder, Role, message_of, named_event
from addi_desktop.llm.wires.responses.tools import SEARCH, GroupedTool, offered_in

_KINDS: dict[str, type[Prose]] = {"message": Text, "reasoning": Thinking}
_OPENING = ("created", "in_progress", "queued")
_ENDING = ("completed", "incomplete", "failed", "done")
#: For each type of item: its id's prefix, the events that stream it, and the field that they fill.
_STREAMS = {
    "message": ("msg", "output_text", "text"),
    "reasoning": ("rs", "reasoning_summary_text", "text"),
    "function_call": ("fc", "function_call_arguments", "arguments"),
    "custom_tool_call": ("ctc", "custom_tool_call_input", "input"),
    "tool_search_call": ("tsc", "", ""),
}
_PROSE_DELTAS = ("output_text.delta", "reasoning_summary_text.delta", "reasoning_text.delta")


class ResponsesEncoder(BlockEncoder):
    def __init__(self, body: Json) -> None:
        super().__init__(body)
        self._response: Json = {
            "id": f"resp_{secrets.token_hex(12)}",
            "object": "response",
            "created_at": int(time.time()),
            "model": body.get("model", ""),
            "status": "in_progress",
            "output": [],
            "parallel_tool_calls": body.get("parallel_tool_calls") is not False,
            "tool_choice": "auto",
            "tools": [],
        }
        self._started = self._skips_opening = self._renumbers = False
        self._sequence = -1
        #: The client may go on from the provider's id for the response.
        self._is_stored = body.get("store") is not False
        #: The finished items, and how many the client has seen begin: by now, and before the attempt being relayed.
        self._items: list[Json] = []
        self._count = self._offset = 0
        self._earlier: list[Json] = []
        #: The open item, the events that stream it, the fields that they share, and its text so far.
        self._item: Json = {}
        self._stream = ""
        self._place: Json = {}
        self._pieces: list[str] = []

    @cached_property
    def _tools(self) -> dict[str, GroupedTool]:
        return {offered.flat_name: offered for offered in offered_in(self.body) if offered.is_clients}

    def begin(self, kind: type[Text | Thinking]) -> bytes:
        if kind is Text:
            return self._begin({"type": "message", "role": "assistant", "status": "in_progress", "content": []})
        return self._begin({"type": "reasoning", "summary": []})

    def begin_call(self, call: ToolCall) -> bytes:
        tool, group = self._tools.get(call.name, GroupedTool({"type": "function", "name": call.name}, {}))
        item: Json = {
            "call_id": call.id,
            "status": "in_progress",
            **picked(tool, "name"),
            **picked(group, name="namespace"),
        }
        if tool["type"] == SEARCH:
            return self._begin({"type": "tool_search_call", "execution": "client", "arguments": {}, **item})
        if tool["type"] == "custom":
            return self._begin({"type": "custom_tool_call", "input": "", **item})
        return self._begin({"type": "function_call", "arguments": "", **item})

    def text_of_call(self, call: ToolCall) -> str:
        if call.name in self._tools and self._tools[call.name].tool["type"] == "custom":
            return custom_tools.input_of(orjson.loads(call.arguments))
        return super().text_of_call(call)

    def extend(self, kind: type[Prose | ToolCall], text: str) -> bytes:
        out = b"" if self._stream or kind is ToolCall else self._begin_part(kind)
        self._pieces.append(text)
        return out + (self._event(f"{self._stream}.delta", **self._place, delta=text) if self._stream else b"")

    def end(self, kind: type[Prose | ToolCall], signature: str) -> bytes:
        """A call that was cut off is never done, so that no client runs it."""
        if kind is ToolCall:
            return b""
        out, text, parts = b"", "".join(self._pieces), []
        if self._stream:
            parts, out = [self._content(text)], self._event(f"{self._stream}.done", **self._place, text=text)
            out += self._part_event("done", text)
        field = "summary" if self._stream == "reasoning_summary_text" else "content"
        done = {"encrypted_content": signature} if kind is Thinking else {"status": "completed"}
        return out + self._done(self._item | done | ({field: parts} if parts else {}))

    def end_call(self, call: ToolCall, as_streamed: bool) -> bytes:
        item = self._item | {"status": "completed"}
        if not self._stream:
            return self._done(item | {"arguments": orjson.loads(call.arguments)})
        said = {_STREAMS[item["type"]][2]: "".join(self._pieces) if as_streamed else self.text_of_call(call)}
        name = picked(item, "name") if item["type"] == "function_call" else {}
        return self._event(f"{self._stream}.done", **self._place, **name, **said) + self._done(item | said)

    def add(self, block: Json) -> bytes:
        """Clients show text as its deltas come."""
        if block["type"] != "message":
            return self._begin(block) + self._done(self._item)
        text = "".join(part.get("text") or part.get("refusal") or "" for part in block.get("content") or ())
        out = self._begin(block | {"content": []}) + self.extend(Text, text)
        return out + self._event("output_text.done", **self._place, text=text) + self._done(self._item | block)

    def sealed(self, token: str) -> Json:
        return {"type": "reasoning", "summary": [], "encrypted_content": token}

    def finish(self, finish: Finish, usage: Usage) -> bytes:
        counts = {
            "input_tokens": usage.input,
            "input_tokens_details": {"cached_tokens": usage.cached, "cache_write_tokens": usage.cache_write},
            "output_tokens": usage.output,
            "output_tokens_details": {"reasoning_tokens": usage.reasoning},
            "total_tokens": usage.input + usage.output,
        }
        if finish.reason == "length":
            return self._ending("incomplete", usage=counts, incomplete_details={"reason": "max_output_tokens"})
        return self._ending("completed", usage=counts)

    def role(self, payload: Json) -> Role:
        kind = _kind_of(payload)
        if kind in ("output_item.added", "output_item.done") and payload["item"]["type"] not in _KINDS:
            return "starts"
        if kind in (*_OPENING, "keepalive", "output_item.added", "content_part.added", "reasoning_summary_part.added"):
            return "leads"
        if not kind:  # It may be of another protocol, and then no client could read it.
            return "leads"
        return "ends" if kind in _ENDING else "continues"

    def resume(self) -> bytes:
        out = self.close()
        self._offset, self._earlier, self._skips_opening = self._count, self._items.copy(), self._started
        self._renumbers = self._started
        return out

    def relay(self, payload: Json) -> bytes:
        kind = _kind_of(payload)
        if self._offset and "output_index" in payload:
            payload = payload | {"output_index": payload["output_index"] + self._offset}
        if kind in _PROSE_DELTAS:
            if not self._stream:
                self._stream = kind.removesuffix(".delta")
            self._place = picked(payload, "item_id", "output_index", "content_index", "summary_index", "logprobs")
            self._pieces.append(payload["delta"])
        elif kind == "output_item.added":
            self._item, self._stream, self._pieces, self._count = payload["item"], "", [], self._count + 1
            self.relayed(_KINDS.get(self._item["type"], ToolCall))
        elif kind == "output_item.done":
            self._items.append(payload["item"])
            self._count = max(self._count, len(self._items))
            self.relayed(None)
        elif kind in _OPENING:
            if self._skips_opening:
                return b""
            self._started, self._response = True, self._response | (payload.get("response") or {})
        elif kind in _ENDING and self._skips_opening:
            response = payload["response"] | ({} if self._is_stored else picked(self._response, "id"))
            payload = payload | {"response": response | {"output": [*self._earlier, *(response.get("output") or ())]}}
        if type(number := payload.get("sequence_number")) is int:
            self._sequence = self._sequence + 1 if self._renumbers else number
            payload = payload if number == self._sequence else payload | {"sequence_number": self._sequence}
        return named_event(payload)

    def unfold(self, document: Json) -> bytes:
        self._response |= document | {"status": "in_progress", "output": []}
        items = b"".join(map(self.add, document.get("output") or ()))
        return items + self._ending("incomplete" if document.get("status") == "incomplete" else "completed")

    def keep_alive(self, will_relay: bool) -> bytes:
        """Codex does not count a comment. An event names the response, though, which a stored one's provider must."""
        if will_relay and self._is_stored and not self._started:
            return b": keep-alive\n\n"
        return self._event("in_progress", response=self._response)

    def failure(self, error: AddiError) -> bytes:
        """Codex shows the message of each of these, and tries again unless the prompt is at fault."""
        code = "rate_limit_exceeded" if error.code == "rate_limit" else "server_error"
        if not may_pass(error):
            code = "context_length_exceeded" if error.code == "context_overflow" else "invalid_prompt"
        return self._ending("failed", error={"code": code, "message": message_of(error)})

    def whole(self) -> Json:
        return self._response

    def _event(self, kind: str, **fields: object) -> bytes:
        started, self._started, self._renumbers = self._started, True, True
        out = b"" if started else self._event("created", response=self._response)
        self._sequence += 1
        return out + named_event({"type": f"response.{kind}", "sequence_number": self._sequence, **fields})

    def _begin(self, item: Json) -> bytes:
        prefix, stream, _ = _STREAMS.get(item["type"], ("item", "", ""))
        self._item = {"id": f"{prefix}_{secrets.token_hex(12)}"} | item
        self._stream, self._pieces = "" if item["type"] in _KINDS else stream, []
        self._place = {"item_id": self._item["id"], "output_index": self._count}
        self._count += 1
        return self._event("output_item.added", output_index=self._count - 1, item=self._item)

    def _begin_part(self, kind: type[Prose | ToolCall]) -> bytes:
        self._stream = _STREAMS["message" if kind is Text else "reasoning"][1]
        self._place = {"item_id": self._item.get("id", ""), "output_index": self._count - 1}
        self._place |= {"content_index": 0, "logprobs": []} if kind is Text else {"summary_index": 0}
        return self._part_event("added", "")

    def _content(self, text: str) -> Json:
        if self._stream == "output_text":
            return {"type": "output_text", "text": text, "annotations": []}
        return {"type": "summary_text" if "summary" in self._stream else "reasoning_text", "text": text}

    def _part_event(self, what: str, text: str) -> bytes:
        kind = "reasoning_summary_part" if "summary" in self._stream else "content_part"
        place = picked(self._place, "item_id", "output_index", "content_index", "summary_index")
        return self._event(f"{kind}.{what}", **place, part=self._content(text))

    def _done(self, item: Json) -> bytes:
        self._items.append(item)
        return self._event("output_item.done", output_index=self._count - 1, item=item)

    def _ending(self, status: str, **fields: object) -> bytes:
        ended = self._response | {"status": status, "output": self._items, **fields}
        out, self._response = self._event(status, response=ended), ended
        return out


def _kind_of(payload: Json) -> str:
    return str(payload.get("type", "")).removeprefix("response.")
