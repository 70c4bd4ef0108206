"""Mends a request that the provider rejected, and remembers what that showed about the model."""

from contextlib import aclosing
from dataclasses import replace

from addi_desktop.config.parsing import MAX_TOKENS
from addi_desktop.llm.call import Call, Events, Send
from addi_desktop.llm.errors import ProviderError
from addi_desktop.llm.events import Json
from addi_desktop.llm.http.outgoing import Outgoing
from addi_desktop.llm.quirks import lessons
from addi_desktop.llm.quirks.named_limits import read_limit
from addi_desktop.llm.quirks.rejections import Lesson, candidates
from addi_desktop.llm.wires import request_for

MAX_REPAIRS = 8
#: Chat templates refuse with 500, and routers with 404.
_MENDABLE = {"rejected", "server_error", "context_overflow", "no_tools", "wrong_address", "unknown_model"}


async def repair(call: Call, send: Send) -> Events:
    found: dict[str, Lesson] = {}
    refused: list[Outgoing] = []
    while True:
        current = replace(call, lessons=call.lessons | {name: lesson.value for name, lesson in found.items()})
        async with aclosing(send(current)) as events:
            try:
                first = await anext(events)
            except ProviderError as error:
                if error.code not in _MENDABLE:
                    raise
                if named := _named_window(error):
                    await call.learn(named)
                refused.append(request_for(current))
                lesson = _choose(error, current, refused) if len(refused) <= MAX_REPAIRS else None
                if lesson is None:
                    raise
                found[lesson.name] = lesson
                call.did("repaired", lessons.describe(lesson.name, lesson.value))
                continue
            refused.clear()
            # Only a repair that led to an answer is worth keeping.
            if lasting := {name: lesson.value for name, lesson in found.items() if lesson.lasting}:
                await call.learn(lasting)
            yield first
            async for event in events:
                yield event
            return


def _named_window(error: ProviderError) -> Json:
    limit = read_limit(error.words)
    if limit and limit.tokens and limit.tokens <= MAX_TOKENS and limit.kind != "output":
        return {"window" if limit.kind == "window" else "input_limit": limit.tokens}
    return {}


def _choose(error: ProviderError, call: Call, refused: list[Outgoing]) -> Lesson | None:
    """The first candidate that gives a request which the provider has not refused yet."""
    for lesson in candidates(error, call, refused[-1].body or {}):
        if request_for(replace(call, lessons=call.lessons | {lesson.name: lesson.value})) not in refused:
            return lesson
    return None
