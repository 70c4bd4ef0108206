"""Decodes a Responses reply."""

from collections.abc import Iterator
from typing import Any

from addi_desktop.llm.body import picked
from addi_desktop.llm.events import Event, Json, Opaque, Part, PartEnd, PartialCall, Prose, Text, Thinking, ToolCall
from addi_desktop.llm.quirks.causes import from_finish, from_payload
from addi_desktop.llm.wires.decoding import Decoder, arguments_text, openai_usage, text
from addi_desktop.llm.wires.responses.tools import flat_name


class ResponsesDecoder(Decoder):
    """Deltas give text as it comes. Finished items give the rest, and any text that came without deltas."""

    def __init__(self, first_index: int = 0) -> None:
        super().__init__(first_index)
        self._streamed: dict[type[Part], int] = {}
        #: The provider numbers its items.
        self._numbered = True
        self._finished: set[str] = set()
        self._known: dict[tuple[str, object], PartialCall] = {}

    def read(self, payload: Json) -> Iterator[Event]:
        kind = payload.get("type", "").removeprefix("response.")
        if kind in ("output_text.delta", "refusal.delta"):
            yield self._delta(Text, payload["delta"], payload.get("output_index"))
        elif kind in ("reasoning_summary_text.delta", "reasoning_text.delta"):
            yield self._delta(Thinking, payload["delta"], payload.get("output_index"))
        elif kind == "reasoning_summary_part.added" and payload.get("summary_index"):
            yield self._delta(Thinking, "\n\n", payload.get("output_index"))
        elif kind == "output_item.added" and payload["item"]["type"] == "function_call":
            call = self._call(payload["item"], payload.get("output_index"))
            self._known |= dict.fromkeys(_call_keys(payload), call)
        elif kind == "function_call_arguments.delta" and self.calls:
            (self._find(payload) or self.calls[-1]).fragments.append(text(payload["delta"]))
        elif kind == "function_call_arguments.done" and self.calls and payload.get("arguments"):
            (self._find(payload) or self.calls[-1]).fragments = [arguments_text(payload["arguments"])]
        elif kind == "output_item.done":
            self._finished.add(payload["item"]["type"])
            yield from self._item(payload["item"], payload.get("output_index"), self._find(payload))
        elif kind in ("completed", "incomplete", "failed", "done"):
            yield from self._end({"status": kind} | payload["response"])
        elif not kind and "output" in payload:
            yield from self._end(payload)

    def _end(self, response: Json) -> Iterator[Event]:
        reason = (response.get("incomplete_details") or {}).get("reason") or response.get("status")
        if response.get("error"):
            raise from_payload(response["error"])
        is_known = reason in ("completed", "done", "max_output_tokens", "max_tokens", None)
        if not (is_known or (self.relays and reason != "failed")):
            raise from_finish(str(reason))
        streamed = iter(self.calls.copy())
        for number, item in enumerate(response.get("output") or ()):
            if item["type"] == "function_call":
                yield from self._item(item, number, next(streamed, None))
            elif item["type"] not in self._finished:
                yield from self._item(item, number, None)
        self.model = str(response.get("model") or "")
        self.usage = openai_usage(response.get("usage") or {})
        self.finish, self.done = "length" if str(reason).startswith("max_") else "stop" if is_known else "pause", True

    def _index_of(self, kind: type[Part], number: int | None) -> int:
        self._numbered &= number is not None
        return self.first_index + number if self._numbered and number is not None else self.place(kind)

    def _delta(self, kind: type[Prose], value: Any, number: int | None) -> Prose:
        self._streamed[kind] = index = self._index_of(kind, number)
        return kind(text(value), index)

    def _item(self, item: Json, number: int | None, call: PartialCall | None) -> Iterator[Event]:
        if item["type"] == "function_call":
            call = call or self._call(item, number)
            call.fragments = [arguments_text(item["arguments"])] if item.get("arguments") else call.fragments
            return
        if item["type"] not in ("message", "reasoning"):
            yield Opaque(self._index_of(Opaque, number), item)
            return
        kind: type[Prose] = Text if item["type"] == "message" else Thinking
        index = self._index_of(kind, number) if self._numbered or kind not in self._streamed else self._streamed[kind]
        self.end_part()
        if kind is Text:
            written = "".join(text(part.get("text") or part.get("refusal")) for part in item.get("content") or ())
            native = picked(item, "phase")
        else:
            written = "\n\n".join(part["text"] for part in item.get("summary") or item.get("content") or ())
            # An item with neither would be looked up by its id, and nothing is stored there.
            is_whole = item.get("encrypted_content") or item.get("content")
            native = picked(item, "type", "id", "summary", "content", "encrypted_content") if is_whole else {}
        if written and kind not in self._streamed:
            yield kind(written, index)
        if native := {name: value for name, value in native.items() if value is not None}:
            yield PartEnd(kind, index, native)

    def _find(self, payload: Json) -> PartialCall | None:
        return next((self._known.get(key) for key in _call_keys(payload)), None)

    def _call(self, item: Json, number: int | None) -> PartialCall:
        name = flat_name(self.relays and item.get("namespace"), text(item["name"]))  # Addi itself offers no groups.
        self.calls.append(PartialCall(self._index_of(ToolCall, number), text(item.get("call_id")), name))
        return self.calls[-1]


def _call_keys(payload: Json) -> list[tuple[str, object]]:
    """What ties an event to its call, best first. llama.cpp gives no index, and some gateways change the item's id."""
    item = payload.get("item") or {}
    keys = {
        "index": payload.get("output_index"),
        "call": item.get("call_id"),
        "item": payload.get("item_id") or item.get("id"),
    }
    return [(name, value) for name, value in keys.items() if value is not None]
