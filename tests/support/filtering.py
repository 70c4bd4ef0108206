"""Sends a reply's events through the whole chain of filters, with no provider."""

import json
from dataclasses import dataclass, field

from addi_desktop.config.types import Model
from addi_desktop.llm.events import Finish, Reply, Text
from addi_desktop.llm.filters.chain import FILTERS
from addi_desktop.llm.http.outgoing import Outgoing
from addi_desktop.llm.quirks.record import Quirks
from addi_desktop.llm.request import Attempt
from tests.support.strict.editor import TOOL, USER


@dataclass
class Filtered:
    events: list = field(default_factory=list)
    reply: Reply = field(default_factory=Reply)
    #: The text that had come out when each further event was asked for.
    so_far: list = field(default_factory=list)
    #: What the reply showed about `opens_thinking`.
    evidence: bool | None = None

    @property
    def result(self):
        calls = [(call.name, json.loads(call.arguments)) for call in self.reply.calls]
        return self.reply.reasoning, self.reply.text, calls


async def filtered(pieces, finish="stop", opens_thinking=False, messages=(USER,), tools=(TOOL,)):
    """Each piece is an event, or text."""
    out, written = Filtered(), ""

    async def provider():
        for piece in pieces:
            yield Text(piece) if isinstance(piece, str) else piece
            out.so_far.append(written)
        yield Finish(finish)

    body, quirks = {"messages": list(messages), "tools": list(tools)}, Quirks({"opens_thinking": opens_thinking})
    attempt, events = Attempt(None, Model(id="m"), quirks, body, Outgoing("", {}, {"max_tokens": 999})), provider()
    for apply in FILTERS:
        events = apply(attempt, events)
    async for event in events:
        out.events.append(event)
        out.reply.add(event)
        written += getattr(event, "text", "")
    out.evidence = dict(attempt.shown).get("opens_thinking")
    return out


async def however_cut(text, **options):
    """The reasoning, answer and calls, which must be the same whether the text comes whole or letter by letter."""
    whole, letters = await filtered([text], **options), await filtered(text, **options)
    assert (whole.result, whole.evidence) == (letters.result, letters.evidence)
    return whole.result
