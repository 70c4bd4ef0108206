"""Decodes a Messages reply."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from addi_desktop.llm import jsonio
from addi_desktop.llm.body import picked
from addi_desktop.llm.events import Event, FinishReason, Json, Opaque, PartEnd, PartialCall, Text, Thinking, Usage
from addi_desktop.llm.quirks.causes import from_finish, is_failure
from addi_desktop.llm.wires.decoding import Decoder, arguments_text, count, reported_cost, text

#: Gateways let Chat's reasons through.
_FINISHES: dict[str, FinishReason] = {
    **dict.fromkeys(("end_turn", "stop_sequence", "tool_use", "stop", "tool_calls"), "stop"),
    **dict.fromkeys(("max_tokens", "length"), "length"),
    "pause_turn": "pause",
}


@dataclass
class _Block:
    """A content block as far as it has come. `pieces` are its thinking or its input."""

    index: int
    native: Json
    pieces: list[str] = field(default_factory=list)
    call: PartialCall | None = None


class MessagesDecoder(Decoder):
    def __init__(self, first_index: int = 0) -> None:
        super().__init__(first_index)
        self._blocks: dict[int, _Block] = {}
        self._counts: Json = {}

    def read(self, payload: Json) -> Iterator[Event]:
        kind = payload.get("type")
        if kind == "content_block_delta":
            yield from self._delta(payload["index"], payload["delta"])
        elif kind == "content_block_start":
            yield from self._start(payload["index"], payload["content_block"])
        elif kind == "content_block_stop":
            yield from self._stop(payload.get("index"))
        elif kind == "message_delta":
            self._note(payload["delta"] | picked(payload, "usage"))
        elif kind == "message_stop":
            self.done = True
        elif kind == "message_start" or "content" in payload:
            message = payload["message"] if kind == "message_start" else payload
            self.model = str(message.get("model") or "")
            for index, block in enumerate(message.get("content") or ()):
                yield from self._start(index, block)
                yield from self._stop(index) if kind != "message_start" else ()
            self._note(message)
            if self.finish == "length" and self.calls and message["content"][-1]["type"] == "tool_use":
                self.calls[-1].fragments = []  # A whole reply closes the input of a call that was cut off.

    def read_end(self) -> Iterator[Event]:
        for number in list(self._blocks):
            yield from self._stop(number)

    def _start(self, number: int, native: Json) -> Iterator[Event]:
        yield from self._stop(number)
        kind = text(native["type"])
        block = self._blocks[number] = _Block(self.first_index + number, native)
        if kind == "tool_use":
            given = [arguments_text(native["input"])] if native.get("input") else []
            block.call = PartialCall(block.index, text(native.get("id")), text(native["name"]), given)
            self.calls.append(block.call)
        elif kind in ("text", "thinking"):
            yield from self._delta(number, picked(native, kind))

    def _delta(self, number: int, delta: Json) -> Iterator[Event]:
        if piece := delta.get("text"):
            yield Text(text(piece), self.first_index + number)
        elif piece := delta.get("thinking"):
            if number not in self._blocks:
                self._blocks[number] = _Block(self.first_index + number, {"type": "thinking"})
            self._blocks[number].pieces.append(text(piece))
            yield Thinking(piece, self.first_index + number)
        elif not (block := self._blocks.get(number)):
            return
        elif piece := delta.get("signature"):
            block.native = block.native | {"signature": (block.native.get("signature") or "") + piece}
        elif piece := delta.get("partial_json"):
            block.pieces.append(text(piece))
            if block.call:
                block.call.fragments = block.pieces

    def _stop(self, number: Any) -> Iterator[Event]:
        """A call stays open, since some gateways send more of it after its stop."""
        if not (block := self._blocks.get(number)) or block.call:
            return
        native, written = self._blocks.pop(number).native, "".join(block.pieces)
        if native["type"] == "redacted_thinking":
            yield PartEnd(Thinking, block.index, picked(native, "type", "data"))
        elif native["type"] == "thinking":
            if native.get("signature"):
                yield PartEnd(Thinking, block.index, picked(native, "type", "signature") | {"thinking": written})
        elif native["type"] != "text":
            yield Opaque(block.index, native | ({"input": jsonio.parse_arguments(written) or {}} if written else {}))

    def _note(self, message: Json) -> None:
        usage = message.get("usage") or {}
        self._counts |= {name: value for name, value in usage.items() if value}
        if counts := self._counts:
            read, written = (count(counts, f"cache_{name}_input_tokens") for name in ("read", "creation"))
            prompt = count(counts, "input_tokens") + read + written
            thinking = count(counts.get("output_tokens_details"), "thinking_tokens")
            self.usage = Usage(
                prompt, count(counts, "output_tokens"), read, written, thinking, cost=reported_cost(usage)
            )
        if reason := message.get("stop_reason"):
            if is_failure(reason) and not self.relays:
                raise from_finish(reason, text((message.get("stop_details") or {}).get("explanation")))
            self.finish = _FINISHES.get(reason, "pause" if self.relays else "stop")
