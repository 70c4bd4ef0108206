"""Decodes an OpenAI Chat reply."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import orjson

from addi_desktop.llm.body import picked, text_of
from addi_desktop.llm.events import Event, Json, Opaque, PartEnd, PartialCall, Prose, Text, Thinking, ToolCall
from addi_desktop.llm.quirks.causes import from_finish, from_payload, is_failure
from addi_desktop.llm.wires.decoding import Decoder, arguments_text, openai_usage, text

_REASONING_FIELDS = ("reasoning_content", "reasoning", "reasoning_text")
#: Generated media, and tools that the provider ran.
_OPAQUE_FIELDS = ("images", "audio", "executed_tools")
_LENGTH = re.compile(r"length|max_\w*tokens|model_length", re.IGNORECASE)


class ChatDecoder(Decoder):
    def __init__(self, first_index: int = 0) -> None:
        super().__init__(first_index)
        self._by_index: dict[Any, PartialCall] = {}
        self._details: list[tuple[Json, list[str]]] = []
        #: Where the reasoning starts, and how it came.
        self._thought_at: int | None = None
        self._form: Json = {}

    def read(self, payload: Json) -> Iterator[Event]:
        self.model = self.model or str(payload.get("model") or "")
        choice: Json = (payload.get("choices") or ({},))[0]
        if choice.get("error"):
            raise from_payload(choice)
        # Some servers repeat the whole message in the last chunk of a stream.
        if delta := choice.get("delta") or (not (self.spoke or self.calls) and choice.get("message")):
            if len(delta) > 1 or "content" not in delta:
                yield from self._read_extras(delta)
            if isinstance(content := delta.get("content"), list):
                yield from self._read_parts(content)
            elif content:
                yield self.piece(Text, content)
        if not self.calls and (message := choice.get("message")):
            yield from self._read_extras(picked(message, "tool_calls"))
        if usage := payload.get("usage") or choice.get("usage"):
            self.usage = openai_usage(usage) or self.usage
        if reason := choice.get("finish_reason"):
            if is_failure(reason) and reason != "error":
                raise from_finish(reason)
            if reason == "error":  # The cause may follow in a chunk of its own.
                self.failure = from_finish(reason, text(choice.get("native_finish_reason")))
            elif self.finish != "length":
                self.finish = "length" if _LENGTH.fullmatch(reason) else "stop"

    def read_end(self) -> Iterator[Event]:
        details = [detail | ({_text_key(detail): "".join(texts)} if texts else {}) for detail, texts in self._details]
        if native := self._form | ({"reasoning_details": details} if details else {}):
            yield PartEnd(Thinking, self._thought_at or self.first_index, native)

    def _thought(self, value: str) -> Prose:
        piece = self.piece(Thinking, value)
        self._thought_at = piece.index if self._thought_at is None else self._thought_at
        return piece

    def _read_parts(self, parts: list[Json]) -> Iterator[Event]:
        for part in parts:
            if thinking := part.get("thinking"):
                self._form["parts"] = True
                yield self._thought(text_of({"content": thinking}))
            elif part.get("text"):
                yield self.piece(Text, part["text"])

    def _read_extras(self, delta: Json) -> Iterator[Event]:
        """Reasoning may be mirrored in several fields, and is shown once."""
        shown = "".join([self._add_detail(detail) for detail in delta.get("reasoning_details") or ()])
        for field in _REASONING_FIELDS:
            if isinstance(reasoning := delta.get(field), str) and reasoning:
                self._form.setdefault("field", field)
                shown = reasoning
                break
        if shown:
            yield self._thought(shown)
        if refusal := delta.get("refusal"):
            yield self.piece(Text, refusal)
        if blocks := {name: delta[name] for name in _OPAQUE_FIELDS if delta.get(name)}:
            yield Opaque(self.place(Opaque), blocks)
        legacy = [{"function": delta["function_call"]}] if delta.get("function_call") else []
        for fragment in delta.get("tool_calls") or legacy:
            self._add_fragment(fragment)
        if delta.get("extra_content") and self.calls and not self.calls[0].native:
            self.calls[0].native = {"extra_content": delta["extra_content"]}

    def _add_detail(self, detail: Json) -> str:
        """Joins the streamed pieces of each block, whose signature comes with the last."""
        piece = text(detail.get(_text_key(detail)))
        last = self._details[-1][0] if self._details else {}
        same = all(last.get(name) == detail.get(name) for name in ("type", "index"))
        if last and same and "data" not in detail and not last.get("signature"):
            last.update({name: value for name, value in detail.items() if value})
        else:
            self._details.append((dict(detail), []))
        if piece:
            self._details[-1][1].append(piece)
        return piece

    def _add_fragment(self, fragment: Json) -> None:
        """Servers omit `index`, give every call index 0, repeat or blank the id, and give all calls one id."""
        function, index = fragment.get("function") or {}, fragment.get("index")
        call_id, name = str(fragment.get("id") or ""), text(function.get("name"))
        piece = arguments_text(function.get("arguments"))
        call = self.calls[-1] if index is None and self.calls else self._by_index.get(index)
        if call and call_id and call.id not in ("", call_id):
            earlier = next((other for other in self.calls if other.id == call_id), None)
            call = earlier or (None if name else call)
        if call is None and not name and self.calls:
            call = next((other for other in self.calls if other.id == call_id), None) if call_id else self.calls[-1]
        if call and call.name and call.fragments:
            if name.removeprefix("functions.") not in ("", call.name.removeprefix("functions.")):
                call = None
            elif (name or piece.startswith('{"')) and _opens_again(call, piece):
                # It may be the same call once more, which `close` tells by its id and its arguments.
                if len(call.fragments) > 1 or (call_id and index is not None):
                    call.id = call.id or call_id or f"call_{call.index}"
                name, call_id, call = call.name, call_id or call.id, None
        if call is None:
            call = PartialCall(self.place(ToolCall))
            self.calls.append(call)
        self._by_index[index] = call
        call.id = call.id or call_id
        if not (call.name and call.fragments):  # A name comes in pieces, or each time as all that there is so far.
            call.name = name if name.startswith(call.name) else call.name + name
        if piece:
            call.fragments.append(piece)
        if extra := fragment.get("extra_content"):
            call.native = {"extra_content": extra}


def _opens_again(call: PartialCall, piece: str) -> bool:
    """Whether an object starts after arguments that are already whole."""
    with suppress(ValueError):
        if piece.startswith("{") and call.fragments[-1].rstrip().endswith("}"):
            return bool(orjson.loads("".join(call.fragments)))
    return False


def _text_key(detail: Json) -> str:
    return "summary" if "summary" in detail else "text"
