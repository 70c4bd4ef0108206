"""Rescue in the pipeline."""

from collections.abc import Iterator
from contextlib import aclosing
from dataclasses import replace

from addi_desktop.i18n import Phrase
from addi_desktop.llm import jsonio
from addi_desktop.llm.body import functions_of
from addi_desktop.llm.call import Call, Events, Send
from addi_desktop.llm.events import Event, Finish, Json, Reasoning, Text, ToolCall
from addi_desktop.llm.filters.guard.scanner import Matched
from addi_desktop.llm.filters.rescue.finder import Finder, Found, Piece


def rescue(call: Call, send: Send) -> Events:
    """gpt-oss needs reading even without tools, since the same markup sets its reasoning apart."""
    tools = rescuable(call)
    return _rescue(call, send, tools) if tools or "gpt-oss" in call.model.id.lower() else send(call)


def rescuable(call: Call) -> dict[str, Json]:
    """The schema of each tool whose calls may be rescued."""
    if not call.model.rescue_tool_calls or call.body.get("tool_choice") == "none":
        return {}
    return {function["name"]: function["parameters"] for function in functions_of(call.body)}


class Rescuer:
    """A call in the reasoning may be a draft. It counts only if it is the last thing that the model says."""

    def __init__(self, tools: dict[str, Json], bare: bool) -> None:
        self.calls: list[ToolCall] = []
        self._tools = tools
        self._answer = Finder(tools, bare=bare)
        self._thinking: Finder | None = None
        self._drafts: list[Found] = []

    def feed(self, event: Text | Reasoning) -> Iterator[Event]:
        if isinstance(event, Reasoning):
            self._thinking = self._thinking or Finder(self._tools, Reasoning, bare=False)
            yield from self._thought(self._thinking.feed(event.text))
            return
        if self._thinking and event.text.strip():
            yield from self._thought(self._thinking.close())
            yield from self._drop_drafts()
            self._thinking = None
        for piece in self._answer.feed(event.text):
            if isinstance(piece, Found):
                self.calls += piece.calls
            else:
                yield piece

    def close(self, finished: bool, made_calls: bool) -> Iterator[Event]:
        if self._thinking:
            yield from self._thought(self._thinking.close(finished))
        if made_calls or not finished:
            yield from self._drop_drafts()
        for piece in (*self._drafts, *self._answer.close(finished)):
            if isinstance(piece, Found):
                self.calls += piece.calls
            else:
                yield piece

    def _thought(self, pieces: list[Piece]) -> Iterator[Event]:
        for piece in pieces:
            if isinstance(piece, Found):
                self._drafts.append(piece)
            else:
                yield from self._drop_drafts()
                yield piece

    def _drop_drafts(self) -> Iterator[Event]:
        drafts, self._drafts = self._drafts, []
        return (Reasoning(draft.markup) for draft in drafts)


async def _rescue(call: Call, send: Send, tools: dict[str, Json]) -> Events:
    bare = call.body.get("response_format", {}).get("type", "text") == "text"
    rescuer, made, ending = Rescuer(tools, bare), list[ToolCall](), list[Event]()
    async with aclosing(send(call)) as events:
        async for event in events:
            if isinstance(event, Text | Reasoning):
                for piece in rescuer.feed(event):
                    yield piece
            elif isinstance(event, ToolCall):
                made.append(event)
            else:
                ending.append(event)
    guarded, real = any(isinstance(event, Matched) for event in ending), len(made)
    for piece in rescuer.close(not guarded and Finish("length") not in ending, bool(made)):
        yield piece
    for leaked in () if guarded else rescuer.calls:
        if _join(made, real, leaked):
            call.did("rescued", Phrase("A call to {tool} was printed as text", tool=leaked.name))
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
