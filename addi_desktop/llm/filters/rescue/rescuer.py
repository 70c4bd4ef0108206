"""The filter that turns the calls which a model printed into real ones."""

from contextlib import aclosing
from dataclasses import replace

from addi_desktop.i18n import Phrase
from addi_desktop.llm import jsonio
from addi_desktop.llm.body import functions_of
from addi_desktop.llm.events import Event, Events, Finish, Json, Opaque, PartEnd, Prose, Text, Thinking, ToolCall
from addi_desktop.llm.filters.guard.scanner import Matched
from addi_desktop.llm.filters.rescue.copies import any_copied
from addi_desktop.llm.filters.rescue.finder import Finder, Found
from addi_desktop.llm.request import Attempt


def rescue(attempt: Attempt, events: Events) -> Events:
    tools = rescuable(attempt)
    return _rescue(attempt, events, tools) if tools else events


def rescuable(attempt: Attempt) -> dict[str, Json]:
    """The schema of each tool whose calls may be rescued."""
    if not attempt.model.rescue_tool_calls or attempt.body.get("tool_choice") == "none":
        return {}
    return {function["name"]: function["parameters"] for function in functions_of(attempt.body)}


def ends_in_calls(attempt: Attempt, reasoning: str) -> bool:
    """Whether calls would be rescued from a reply that had this reasoning and nothing else."""
    finder = Finder(rescuable(attempt), bare=False)
    finder.feed(Thinking(reasoning))
    finder.close()
    return bool(_own_calls(attempt, finder))


def was_stopped(ending: list[Event]) -> bool:
    """Whether the output limit or the guard ended the reply, and not the model."""
    return any(isinstance(event, Matched) or event == Finish("length") for event in ending)


async def _rescue(attempt: Attempt, events: Events, tools: dict[str, Json]) -> Events:
    """A call in the reasoning may be a draft, so it counts only if no answer and no real call follow."""
    answer = Finder(tools, bare=attempt.body.get("response_format", {}).get("type", "text") == "text")
    reasoning: Finder | None = None
    made, ending = list[ToolCall](), list[Event]()
    async with aclosing(events):
        async for event in events:
            if isinstance(event, Text):
                if reasoning and event.text.strip():
                    for piece in reasoning.release():
                        yield piece
                    reasoning = None
                finder = answer
            elif isinstance(event, Thinking):
                finder = reasoning = reasoning or Finder(tools, bare=False)
            else:
                if isinstance(event, ToolCall):
                    made.append(event)
                elif not isinstance(event, PartEnd | Opaque):
                    ending.append(event)
                elif held := (reasoning and reasoning.held) or answer.held:
                    held.add(event)
                else:
                    yield event
                continue
            if finder.passes(event.text):
                yield event
            else:
                for piece in finder.feed(event):
                    yield piece
    real, finished = len(made), not was_stopped(ending)
    for finder in (reasoning, answer) if reasoning else (answer,):
        rest = finder.close(finished and (finder is answer or not made))
        calls, markup = _own_calls(attempt, finder), finder.release()
        for piece in (*rest, *(event for event in markup if not (calls and isinstance(event, Prose)))):
            yield piece
        index = max([part.index for part in (*markup, *made) if isinstance(part, Prose | ToolCall)], default=0)
        for call in calls:
            if _join(made, real, ToolCall("", call.name, call.arguments, index)):
                attempt.did("rescued", Phrase("A call to {tool} was printed as text", tool=call.name))
    for event in (*made, *ending):
        yield event


def _own_calls(attempt: Attempt, finder: Finder) -> list[Found]:
    found = finder.found
    return [] if found and any_copied(found, attempt.body, rescuable(attempt)) else found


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
