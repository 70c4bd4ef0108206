"""Ends the answer at a stop sequence, for protocols and models that cannot."""

from contextlib import aclosing

from addi_desktop.llm.body import stop_sequences
from addi_desktop.llm.events import Events, Finish, Text, ToolCall, Usage
from addi_desktop.llm.filters.markdown import unfinished_start
from addi_desktop.llm.request import Attempt


def honour_stops(attempt: Attempt, events: Events) -> Events:
    stops = stop_sequences(attempt.body)
    return _cut(events, stops) if stops else events


async def _cut(events: Events, stops: list[str]) -> Events:
    held, index = "", 0
    async with aclosing(events):
        async for event in events:
            if isinstance(event, Text):
                held, index = held + event.text, event.index
                if ends := [(at + len(stop), at) for stop in stops if (at := held.find(stop)) != -1]:
                    yield Text(held[: min(ends)[1]], index)
                    return
                cut = unfinished_start(held, stops)
                event, held = Text(held[:cut], index), held[cut:]
            elif held and isinstance(event, ToolCall | Usage | Finish):
                yield Text(held, index)
                held = ""
            yield event
