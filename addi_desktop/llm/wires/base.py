"""What the wires share. A wire only translates: a call to a request, and a reply's payloads to events."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Protocol
from urllib.parse import urlencode, urlsplit

from addi_desktop.llm import jsonio
from addi_desktop.llm.body import without
from addi_desktop.llm.call import Call
from addi_desktop.llm.errors import Fault, check_payload
from addi_desktop.llm.events import Event, Finish, FinishReason, Json, Replay, ToolCall, Usage
from addi_desktop.llm.http.outgoing import Outgoing, Target
from addi_desktop.llm.wires.framing import DONE, Framer

#: Fields of a Chat body that another wire either translates or has no use for. All others pass through.
CHAT_FIELDS = (
    *("model", "messages", "tools", "tool_choice", "parallel_tool_calls", "max_tokens", "stop", "stream", "n"),
    *("stream_options", "response_format", "reasoning_effort", "temperature", "top_p", "top_k", "seed", "user"),
    *("frequency_penalty", "presence_penalty", "logit_bias", "logprobs", "top_logprobs", "prediction", "verbosity"),
    *("store", "metadata", "prompt_cache_key", "service_tier", "modalities"),
)
THINKING_BUDGETS = {"minimal": 1024, "low": 2048, "medium": 8192, "high": 16_384, "xhigh": 24_576, "max": 24_576}
#: Gemini's stand-in for a signature that is lost.
NO_SIGNATURE = "c2tpcF90aG91Z2h0X3NpZ25hdHVyZV92YWxpZGF0b3I="


@dataclass
class PartialCall:
    id: str = ""
    name: str = ""
    fragments: list[str] = field(default_factory=list)
    replay: Json | None = None


class Decoder(ABC):
    """Turns the bytes of one reply into events, and raises `Fault` for a reply that failed or broke off.

    Text and reasoning come out as they arrive. Tool calls, usage and the finish come out of `close`.
    """

    def __init__(self) -> None:
        self.calls: list[PartialCall] = []
        self.replay: Json = {}
        self.usage: Usage | None = None
        self.finish: FinishReason | None = None
        #: A failure to raise at the end, unless the provider goes on to name a better cause.
        self.failure: Fault | None = None
        self.model = ""
        #: The provider has marked the end of the reply.
        self.done = False
        #: How many payloads have come that were more than keep-alives.
        self.payloads = 0
        #: Text or reasoning has come out.
        self.spoke = False
        self._framer = Framer()
        self._last: Json = {}

    @abstractmethod
    def read(self, payload: Json) -> Iterator[Event]:
        """Takes one event of a stream, or a whole reply."""

    def feed(self, chunk: bytes) -> Iterator[Event]:
        return self._events(self._framer.feed(chunk))

    def close(self) -> Iterator[Event]:
        if not self.done:
            yield from self._events(self._framer.close())
        if self.failure:
            raise self.failure
        if not self.finish and not (self.done and (self.spoke or self.calls)):
            raise Fault("unreadable", jsonio.dumps(self._last) if self._last else "") if self.done else Fault("cut")
        for call in self.calls:
            if call.name or call.fragments:
                yield ToolCall(call.id, call.name, "".join(call.fragments), call.replay)
        if replay := self.to_replay():
            yield Replay(replay)
        if self.usage:
            yield self.usage
        yield Finish(self.finish or "stop")

    def to_replay(self) -> Json:
        return self.replay

    def _events(self, payloads: list[Any]) -> Iterator[Event]:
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
                        continue
                    self.payloads += 1
                    self._last = item
                    for event in self.read(item):
                        self.spoke = True
                        yield event
                except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError):
                    raise Fault("unreadable", jsonio.dumps(item)) from None


class Wire(Protocol):
    """A module of this package."""

    VALID_ID: re.Pattern[str]

    def encode(self, call: Call, body: Json) -> Outgoing: ...
    def decoder(self) -> Decoder: ...
    def list_models(self, target: Target, previous_page: Json | None) -> Outgoing | None: ...


def url_of(endpoint: str, route: str, **query: str) -> str:
    """The route under the endpoint, which keeps its query string."""
    url = urlsplit(endpoint)
    return url._replace(path=url.path + route, query="&".join(filter(None, (url.query, urlencode(query))))).geturl()


def key_header(target: Target, name: str, prefix: str = "") -> dict[str, str]:
    return {name: prefix + target.credentials.key} if target.credentials.key else {}


def picked(body: Json, *names: str, **renamed: str) -> Json:
    return {new: body[old] for old, new in (*zip(names, names, strict=True), *renamed.items()) if old in body}


def unknown_fields(body: Json) -> Json:
    return without(body, *CHAT_FIELDS)


def wants_thinking(call: Call, body: Json) -> bool:
    effort = body.get("reasoning_effort")
    return effort != "none" and (bool(effort) or call.model.capabilities.reasoning)


def count(usage: Json | None, *names: str) -> int:
    """The first of these token counts that the provider gives."""
    return next((int(value) for name in names if (value := (usage or {}).get(name))), 0)


def text(value: Any) -> str:
    if value and not isinstance(value, str):
        raise TypeError
    return value or ""


def arguments_text(value: Any) -> str:
    return value if isinstance(value, str) else "" if value is None else jsonio.dumps(value)


def arguments_object(call: Json) -> Json:
    """A past call's arguments. What is not an object is handed back as text, since some protocols need an object."""
    raw = call["function"]["arguments"]
    parsed = jsonio.parse_arguments(raw)
    return {"arguments": raw} if parsed is None else parsed


def add_turn(turns: list[Json], role: str, key: str, parts: list[Json]) -> None:
    """Protocols with alternating roles take neighbours of one role as a single turn."""
    if turns and turns[-1]["role"] == role:
        turns[-1][key] += parts
    else:
        turns.append({"role": role, key: parts})
