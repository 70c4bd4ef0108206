"""What a reply is made of, whichever protocol carried it."""

from dataclasses import dataclass, field
from typing import Any, Literal

Json = dict[str, Any]
FinishReason = Literal["stop", "length", "tool_calls"]


@dataclass(slots=True)
class Text:
    text: str


@dataclass(slots=True)
class Reasoning:
    text: str


@dataclass(slots=True)
class ToolCall:
    """A whole call. Once out of the pipeline, its id is unique and `arguments` is a JSON object.

    `replay` is like the `Replay` event, for this call alone.
    """

    id: str
    name: str
    arguments: str
    replay: Json | None = None


@dataclass(slots=True)
class Replay:
    """What the provider wants back with this message, in its wire's own terms. It stays inside the pipeline."""

    data: Json


@dataclass(slots=True)
class Usage:
    """`input` includes the cached tokens, and `output` the reasoning."""

    input: int = 0
    output: int = 0
    cached: int = 0
    cache_write: int = 0
    reasoning: int = 0
    estimated: bool = False


@dataclass(slots=True)
class Finish:
    reason: FinishReason


Event = Text | Reasoning | ToolCall | Replay | Usage | Finish


@dataclass
class Reply:
    """The events of one reply, gathered."""

    text_parts: list[str] = field(default_factory=list)
    reasoning_parts: list[str] = field(default_factory=list)
    calls: list[ToolCall] = field(default_factory=list)
    replay: Json = field(default_factory=dict)
    usage: Usage | None = None
    finish: FinishReason = "stop"

    def add(self, event: Event) -> None:
        if isinstance(event, Text):
            self.text_parts.append(event.text)
        elif isinstance(event, Reasoning):
            self.reasoning_parts.append(event.text)
        elif isinstance(event, ToolCall):
            self.calls.append(event)
        elif isinstance(event, Replay):
            self.replay |= event.data
        elif isinstance(event, Usage):
            self.usage = event
        else:
            self.finish = event.reason

    @property
    def text(self) -> str:
        return "".join(self.text_parts)

    @property
    def reasoning(self) -> str:
        return "".join(self.reasoning_parts)
