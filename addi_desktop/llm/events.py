"""What a reply is made of, whichever protocol carried it: parts, and the events that build them.

A part's `index` is its place in the reply. Text and thinking stream in pieces: the first piece with an index starts the
part, later ones extend it, and a `PartEnd` ends it with its signature. A call or an opaque block comes whole, and may
come after parts that stand behind it. Parts that a filter cuts out of one part share that part's index.

`native` is what the provider wants back with a part, in its wire's own terms. Only that wire reads it.
"""

from collections.abc import AsyncGenerator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from operator import attrgetter
from typing import Any, Literal

Json = dict[str, Any]
FinishReason = Literal["stop", "length", "tool_calls", "pause"]


@dataclass(slots=True)
class Text:
    text: str
    index: int = 0
    native: Json | None = None


@dataclass(slots=True)
class Thinking:
    """Redacted or encrypted thinking has no text, only its `native` form."""

    text: str
    index: int = 0
    native: Json | None = None


@dataclass(slots=True)
class ToolCall:
    """Once out of the pipeline, its id is unique and `arguments` is a JSON object."""

    id: str
    name: str
    arguments: str
    index: int = 0
    native: Json | None = None


@dataclass
class PartialCall:
    """A call as far as the provider has written it."""

    index: int
    id: str = ""
    name: str = ""
    fragments: list[str] = field(default_factory=list)
    native: Json | None = None


@dataclass(slots=True)
class Opaque:
    """A block that only its own protocol understands, such as a web search that the provider ran."""

    index: int
    native: Json


Prose = Text | Thinking
Part = Prose | ToolCall | Opaque


@dataclass(slots=True)
class PartEnd:
    kind: type[Prose]
    index: int
    native: Json


@dataclass(slots=True)
class Usage:
    """`input` includes the cached tokens, and `output` the reasoning."""

    input: int = 0
    output: int = 0
    cached: int = 0
    cache_write: int = 0
    reasoning: int = 0
    estimated: bool = False
    #: In US dollars, if the provider reported it for all of these tokens.
    cost: float | None = None

    def __add__(self, other: "Usage") -> "Usage":
        costs = [usage.cost for usage in (self, other) if usage.input or usage.output]
        return Usage(
            self.input + other.input,
            self.output + other.output,
            self.cached + other.cached,
            self.cache_write + other.cache_write,
            self.reasoning + other.reasoning,
            self.estimated or other.estimated,
            sum(filter(None, costs)) if costs and None not in costs else None,
        )


@dataclass(slots=True)
class Finish:
    reason: FinishReason


Event = Part | PartEnd | Usage | Finish
Events = AsyncGenerator[Event, None]


@dataclass(slots=True)
class Heard:
    """One payload as the provider sent it, with the events that it gave and the calls that it began."""

    payload: Json
    events: Sequence[Event] = ()
    calls: Sequence[PartialCall] = ()
    is_document: bool = False


@dataclass
class Reply:
    """The events of one reply, gathered."""

    pieces: list[Prose] = field(default_factory=list)
    calls: list[ToolCall] = field(default_factory=list)
    opaque: list[Opaque] = field(default_factory=list)
    ends: list[PartEnd] = field(default_factory=list)
    usage: Usage | None = None
    finish: FinishReason = "stop"

    def add(self, event: Event) -> None:
        if isinstance(event, Prose):
            self.pieces.append(event)
        elif isinstance(event, ToolCall):
            self.calls.append(event)
        elif isinstance(event, Opaque):
            self.opaque.append(event)
        elif isinstance(event, PartEnd):
            self.ends.append(event)
        elif isinstance(event, Usage):
            self.usage = event
        else:
            self.finish = event.reason

    @property
    def text(self) -> str:
        return "".join([piece.text for piece in self.pieces if isinstance(piece, Text)])

    @property
    def reasoning(self) -> str:
        return "".join([piece.text for piece in self.pieces if isinstance(piece, Thinking)])

    @property
    def parts(self) -> list[Part]:
        """Whole, and in the order in which the provider wrote them."""
        runs = groupby(sorted(self.pieces, key=attrgetter("index")), lambda piece: (type(piece), piece.index))
        prose = [kind("".join([piece.text for piece in run]), index) for (kind, index), run in runs]
        by_place = {(type(part), part.index): part for part in prose}
        for end in self.ends:
            if not (part := by_place.get((end.kind, end.index))):
                prose.append(part := end.kind("", end.index))
            part.native = (part.native or {}) | end.native
        parts: list[Part] = [*prose, *self.opaque, *self.calls]
        return sorted(parts, key=attrgetter("index"))
