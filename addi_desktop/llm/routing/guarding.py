"""What follows a match of the output guard: a notice, or another attempt that must call a tool.

It stands outside the filters, so that each attempt has its thinking and its leaked calls read afresh, and the notice is
never taken for part of either.
"""

from contextlib import aclosing

from addi_desktop.config.types import ScrubSettings
from addi_desktop.errors import AddiError
from addi_desktop.i18n import Phrase
from addi_desktop.llm.body import forced_name, functions_of
from addi_desktop.llm.events import Event, Events, Finish, Json, Prose, Text, Thinking, Usage
from addi_desktop.llm.filters.guard.earlier import cleaned
from addi_desktop.llm.filters.guard.repeats import Repeats
from addi_desktop.llm.filters.guard.rules import rules_of
from addi_desktop.llm.filters.guard.scanner import Matched
from addi_desktop.llm.filters.guard.screen import MAX_RETRIES, notice
from addi_desktop.llm.quirks.options import choice_in_words
from addi_desktop.llm.routing.attempts import Attempts
from addi_desktop.llm.routing.route import Route


async def guarded(route: Route, attempts: Attempts, settings: ScrubSettings) -> Events:
    asked = body = route.body | {"messages": await cleaned(route.body["messages"], rules_of(settings))}
    shown: dict[type[Prose], list[str]] = {Thinking: [], Text: []}
    spent, index = Usage(), 0
    for retries in range(MAX_RETRIES + 1):
        repeats = {kind: Repeats("".join(parts)) for kind, parts in shown.items() if parts}
        ending: list[Event] = []
        async with aclosing(attempts.answer(body)) as events:
            async for event in events:
                if isinstance(event, Usage):
                    spent += event
                    continue
                if not isinstance(event, Prose):
                    ending.append(event)
                    continue
                if repeats:
                    if isinstance(event, Text) and Thinking in repeats and (rest := repeats[Thinking].close()):
                        shown[Thinking].append(rest)
                        yield Thinking(rest, index)
                    if type(event) in repeats:
                        event = type(event)(repeats[type(event)].feed(event.text), event.index)
                index = event.index
                if event.text:
                    shown[type(event)].append(event.text)
                    yield event
        for kind, unseen in repeats.items():
            if rest := unseen.close():
                shown[kind].append(rest)
                yield kind(rest, index)
        if not isinstance(finish := ending.pop(), Matched):
            break
        attempt, number = route.request.attempts[-1], finish.hit.rule.number
        matched = Phrase("Output guard pattern {number} matched", number=number)
        if settings.strategy == "stop":
            attempt.did("stopped", matched)
            ending, finish = [Text(notice("".join(shown[Text])), index)], Finish("stop")
            break
        if retries == MAX_RETRIES:
            phrase = Phrase(
                "The reply still matched output guard pattern {number} after {count} retries."
                " Try again, or change the guard in Addi.",
                number=number,
                count=MAX_RETRIES,
            )
            raise AddiError("guard_failed", phrase)
        attempt.did("retried", matched)
        captured = finish.hit.captured(settings.tool_name_group)
        body = _forced(asked, captured, retries > 0 and not attempt.quirks.no_forced_tool)
    for event in (*ending, spent, finish):
        yield event


def _forced(body: Json, captured: str, also_in_words: bool) -> Json:
    """The client's own choice stands. Some servers ignore `tool_choice` without a word, and need to be told."""
    if "tools" not in body or body.get("tool_choice") == "none":
        return body
    offered = {function["name"] for function in functions_of(body)}
    name = forced_name(body) or (captured if captured in offered else "")
    choice = {"tool_choice": {"type": "function", "function": {"name": name}} if name else "required"}
    return (choice_in_words(body | choice) if also_in_words else body) | choice
