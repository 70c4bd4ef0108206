"""Ends the answer at a stop sequence, for protocols and models that cannot."""

from contextlib import aclosing

from addi_desktop.llm.body import stop_sequences
from addi_desktop.llm.call import Call, Events, Send
from addi_desktop.llm.events import Reasoning, Text
from addi_desktop.llm.filters.markdown import unfinished_start


def honour_stops(call: Call, send: Send) -> Events:
    stops = stop_sequences(call.body)
    return _cut(send(call), stops) if stops else send(call)


async def _cut(events: Events, stops: list[str]) -> Events:
    held = ""
    async with aclosing(events):
        async for event in events:
            if isinstance(event, Text):
                held += event.text
                if ends := [(at + len(stop), at) for stop in stops if (at := held.find(stop)) != -1]:
                    yield Text(held[: min(ends)[1]])
                    return
                cut = unfinished_start(held, stops)
                event, held = Text(held[:cut]), held[cut:]
            elif held and not isinstance(event, Reasoning):
                yield Text(held)
                held = ""
            yield event
