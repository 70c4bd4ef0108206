"""What the wires share to decode a reply."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

import orjson

from addi_desktop.llm import jsonio
from addi_desktop.llm.errors import Fault
from addi_desktop.llm.events import (
    Event,
    Finish,
    FinishReason,
    Heard,
    Json,
    Opaque,
    Part,
    PartialCall,
    Prose,
    ToolCall,
    Usage,
)
from addi_desktop.llm.quirks.causes import check_payload
from addi_desktop.llm.wires.framing import DONE, Framer

_NOT_SPACE = re.compile(r"\S")


class Decoder(ABC):
    """Turns the bytes of one reply into events, and raises `Fault` for a reply that failed or broke off.

    Text and thinking come out as they arrive. Tool calls, usage and the finish come out of `close`.
    """

    def __init__(self, first_index: int = 0) -> None:
        self.calls: list[PartialCall] = []
        self.usage: Usage | None = None
        self.finish: FinishReason | None = None
        #: A failure to raise at the end, unless the provider goes on to name a better cause.
        self.failure: Fault | None = None
        self.model = ""
        #: The provider has marked the end of the reply.
        self.done = False
        #: How many payloads have come that were more than keep-alives.
        self.payloads = 0
        #: An event has come out.
        self.spoke = False
        #: The client gets the payloads: each comes out before its events, and no finish reason is an error.
        self.relays = False
        self.first_index = first_index
        self._index = first_index - 1
        self._open: type[Part] | None = None
        self._framer = Framer()
        self._last: Json = {}

    @abstractmethod
    def read(self, payload: Json) -> Iterator[Event]:
        """Takes one event of a stream, or a whole reply."""

    def read_end(self) -> Iterator[Event]:
        """Ends the parts that are still open."""
        return iter(())

    def feed(self, chunk: bytes) -> Iterator[Event | Heard]:
        return self._events(self._framer.feed(chunk))

    def close(self) -> Iterator[Event | Heard]:
        if not self.done:
            yield from self._events(self._framer.close())
        if self.failure:
            raise self.failure
        if not self.finish and not (self.done and (self.spoke or self.calls)):
            raise Fault("unreadable", jsonio.dumps(self._last) if self._last else "") if self.done else Fault("cut")
        yield from self.read_end()
        made: set[object] = set()
        for call in self.calls:
            arguments = "".join(call.fragments) if self.finish == "length" else _arguments(call.fragments)
            meaning = orjson.dumps(
                jsonio.parse_arguments(arguments) or arguments.strip("{} "), option=orjson.OPT_SORT_KEYS
            )
            # Some servers send a finished call once more at the end, or its id and name alone.
            if (call.name or call.fragments) and (call.id, call.name, meaning) not in made:
                made |= {(call.id, call.name, meaning), (call.id, call.name, b'""')} if call.id else set()
                yield ToolCall(call.id, call.name, arguments, call.index, call.native)
        if self.usage:
            yield self.usage
        yield Finish(self.finish or "stop")

    def place(self, kind: type[Part]) -> int:
        """The index for what comes next, where the provider gives none. Prose extends a part of its own kind."""
        if kind is not self._open:
            self._index += 1
            self._open = None if kind in (ToolCall, Opaque) else kind
        return self._index

    def end_part(self) -> None:
        self._open = None

    def piece(self, kind: type[Prose], value: Any) -> Prose:
        return kind(text(value), self.place(kind))

    def _events(self, payloads: list[Any]) -> Iterator[Event | Heard]:
        for payload in payloads:
            if self.done:
                return
            if payload is DONE:
                self.done = True
                return
            for item in payload if isinstance(payload, list) else (payload,):
                try:
                    check_payload(item)
                    if isinstance(item.get("data"), dict):
                        check_payload(item := item["data"])
                    if item.get("type") in ("ping", "keepalive"):
                        if self.relays:
                            yield Heard(item)
                        continue
                    self.payloads += 1
                    self._last = item
                    events: Iterable[Event] = self.read(item)
                    if self.relays:
                        begun, events = len(self.calls), list(events)
                        yield Heard(item, events, self.calls[begun:], bool(self._framer.is_document))
                    for event in events:
                        self.spoke = True
                        yield event
                except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError):
                    raise Fault("unreadable", jsonio.dumps(item)) from None


def _arguments(fragments: list[str]) -> str:
    """The fragments joined, unless the last restates the others: in full, or each time as all that there is so far."""
    joined = "".join(fragments)
    if jsonio.parse_arguments(joined) is not None:
        return joined
    if once := _said_once(joined):
        return once
    if len(fragments) < 2 or not fragments[-1].lstrip().startswith("{"):
        return joined
    *earlier, last = ("".join(fragment.split()) for fragment in fragments)
    if last == "{}" and jsonio.parse_arguments("".join(fragments[:-1])):
        return "".join(fragments[:-1])
    return fragments[-1] if last.startswith("".join(earlier)) or all(map(last.startswith, earlier)) else joined


def _said_once(text: str) -> str:
    """The first of several whole values in a row, if they all mean the same, however each is spelt."""
    values, first, end, decoder = [], "", 0, json.JSONDecoder(strict=False)
    with suppress(ValueError, RecursionError):
        while start := _NOT_SPACE.search(text, end):
            value, end = decoder.raw_decode(text, start.start())
            if value not in (None, {}):  # These stand for arguments that have not come yet.
                values.append(value)
                first = first or text[start.start() : end]
        return first if all(value == values[0] for value in values) else ""
    return ""


def count(usage: Json | None, *names: str) -> int:
    """The first of these token counts that the provider gives."""
    for name in names:
        if usage and (value := usage.get(name)):
            return int(value)
    return 0


def text(value: Any) -> str:
    if value and not isinstance(value, str):
        raise TypeError
    return value or ""


def arguments_text(value: Any) -> str:
    return value if isinstance(value, str) else "" if value is None else jsonio.dumps(value)


def openai_usage(usage: Json) -> Usage | None:
    """Of either OpenAI protocol. Some servers send zeros when they do not know."""
    inputs = usage.get("prompt_tokens_details") or usage.get("input_tokens_details")
    outputs = usage.get("completion_tokens_details") or usage.get("output_tokens_details")
    prompt, total = count(usage, "prompt_tokens", "input_tokens"), count(usage, "total_tokens")
    completion = count(usage, "completion_tokens", "output_tokens")
    if not (prompt or completion or total):
        return None
    return Usage(
        input=prompt or max(0, total - completion),
        output=max(completion, total - prompt if prompt else 0),
        cached=count(inputs, "cached_tokens")
        or count(usage, "prompt_cache_hit_tokens", "cached_tokens", "num_cached_tokens"),
        cache_write=count(inputs, "cache_write_tokens"),
        reasoning=count(outputs, "reasoning_tokens") or count(usage, "reasoning_tokens"),
        cost=reported_cost(usage),
    )


def reported_cost(usage: Json) -> float | None:
    """In US dollars, as xAI or OpenRouter report it. Gateways in front of OpenRouter may pass on `cost` alone."""
    if (ticks := _amount(usage.get("cost_in_usd_ticks"))) is not None:
        return ticks / 1e10
    cost, details = _amount(usage.get("cost")), usage.get("cost_details")
    details = details if isinstance(details, dict) else {}
    if cost is None or not usage.get("is_byok"):
        return cost
    # With the user's own key, `cost` is only OpenRouter's fee, and the model's provider bills the rest.
    upstream = _amount(details.get("upstream_inference_cost"))
    return None if upstream is None else cost + upstream


def _amount(value: Any) -> float | None:
    return float(value) if type(value) in (int, float) and 0 <= value < 1e15 else None
