"""The filter that turns the calls which a model printed into real ones."""

from collections.abc import Iterator
from contextlib import aclosing
from dataclasses import replace

from addi_desktop.i18n import Phrase
from addi_desktop.llm import jsonio
from addi_desktop.llm.body import functions_of
from addi_desktop.llm.events import Event, Events, Finish, Json, Opaque, PartEnd, Prose, Text, Thinking, ToolCall
from addi_desktop.llm.filters.guard.scanner import Matched
from addi_desktop.llm.filters.rescue.finder import Finder, Found, Piece
from addi_desktop.llm.request import Attempt


def rescue(attempt: Attempt, events: Events) -> Events:
    tools = rescuable(attempt)
    return _rescue(attempt, events, tools) if tools or attempt.quirks.harmony else events


def rescuable(attempt: Attempt) -> dict[str, Json]:
    """The schema of each tool whose calls may be rescued."""
    if not attempt.model.rescue_tool_calls or attempt.body.get("tool_choice") == "none":
        return {}
    return {function["name"]: function["parameters"] for function in functions_of(attempt.body)}


class Rescuer:
    """A call in the reasoning may be a draft. It counts only if it is the last thing that the model says."""

    def __init__(self, tools: dict[str, Json], bare: bool) -> None:
        self.calls: list[ToolCall] = []
        self._tools = tools
        self._answer = Finder(tools, bare=bare)
        self._thinking: Finder | None = None
        self._drafts: list[Found] = []

    def feed(self, event: Prose) -> Iterator[Prose]:
        if isinstance(event, Thinking):
            self._thinking = self._thinking or Finder(self._tools, Thinking, bare=False)
            yield from self._thought(self._thinking.feed(event.text))
            return
        if self._thinking and event.text.strip():
            yield from self.end_thinking()
        for piece in self._answer.feed(event.text):
            if isinstance(piece, Found):
                self.calls += piece.calls
            else:
                yield piece

    def end_thinking(self) -> Iterator[Prose]:
        if self._thinking:
            yield from self._thought(self._thinking.close())
            yield from self._drop_drafts()
            self._thinking = None

    def close(self, finished: bool, made_calls: bool) -> Iterator[Prose]:
        if self._thinking:
            yield from self._thought(self._thinking.close(finished))
        if made_calls or not finished:
            yield from self._drop_drafts()
        for piece in (*self._drafts, *self._answer.close(finished)):
            if isinstance(piece, Found):
                self.calls += piece.calls
            else:
                yield piece

    def _thought(self, pieces: list[Piece]) -> Iterator[Prose]:
        for piece in pieces:
            if isinstance(piece, Found):
                self._drafts.append(piece)
            else:
                yield from self._drop_drafts()
                yield piece

    def _drop_drafts(self) -> Iterator[Prose]:
        drafts, self._drafts = self._drafts, []
        return (Thinking(draft.markup) for draft in drafts)


async def _rescue(attempt: Attempt, events: Events, tools: dict[str, Json]) -> Events:
    bare = attempt.body.get("response_format", {}).get("type", "text") == "text"
    rescuer, made, ending = Rescuer(tools, bare), list[ToolCall](), list[Event]()
    index = attempt.first_index
    async with aclosing(events):
        async for event in events:
            if isinstance(event, Prose):
                if event.index != index and isinstance(event, Text):
                    for piece in rescuer.end_thinking() if event.text.strip() else ():
                        yield type(piece)(piece.text, index)
                index = event.index
                for piece in rescuer.feed(event):
                    piece.index = index
                    yield piece
            elif isinstance(event, PartEnd | Opaque):
                yield event
            elif isinstance(event, ToolCall):
                made.append(event)
            else:
                ending.append(event)
    guarded, real = any(isinstance(event, Matched) for event in ending), len(made)
    for piece in rescuer.close(not guarded and Finish("length") not in ending, bool(made)):
        yield type(piece)(piece.text, index)
    index = max([index, *(call.index for call in made)])
    for leaked in () if guarded else rescuer.calls:
        if _join(made, real, replace(leaked, index=index)):
            attempt.did("rescued", Phrase("A call to {tool} was printed as text", tool=leaked.name))
    for event in (*made, *ending):
        yield event


def _join(made: list[ToolCall], real: int, leaked: ToolCall) -> bool:
    """Whether the leak adds anything to the `real` first calls. Some servers send both, the call being empty."""
    namesakes = [(i, jsonio.parse_arguments(made[i].arguments)) for i in range(real) if made[i].name == leaked.name]
    arguments = jsonio.loads(leaked.arguments)
    if any(known == arguments for _, known in namesakes):
        return False
    if (empty := next((index for index, known in namesakes if known == {}), None)) is None:
        made.append(leaked)
    else:
        made[empty] = replace(made[empty], arguments=leaked.arguments)
    return True
