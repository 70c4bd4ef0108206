"""The guard in the pipeline.

`screen` reads the reply as the provider wrote it, before anything else can rewrite it, and ends it at the first match.
`guard` stands further out and decides what follows, so that each attempt has its thinking and its leaked calls read
afresh, and the notice is never taken for part of either.
"""

import asyncio
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing
from dataclasses import astuple, replace
from functools import partial

from addi_desktop.config.types import Model, ScrubSettings
from addi_desktop.errors import AddiError
from addi_desktop.i18n import Phrase, tr
from addi_desktop.llm.body import (
    EMPTY,
    THOUGHT,
    estimate_prompt,
    estimate_tokens,
    forced_name,
    functions_of,
    solid_parts,
)
from addi_desktop.llm.call import Call, Events, Send
from addi_desktop.llm.events import Event, Finish, Json, Reasoning, Text, Usage
from addi_desktop.llm.filters.guard.repeats import Repeats
from addi_desktop.llm.filters.guard.rules import SECONDS, Deadline, Rules, SlowPattern, rules_of
from addi_desktop.llm.filters.guard.scanner import Matched, Scanner
from addi_desktop.llm.filters.markdown import Position
from addi_desktop.llm.quirks.lessons import unforced

MAX_RETRIES = 3
#: A scan that needs longer than this moves off the event loop.
_INLINE_SECONDS, _INLINE_HISTORY_SECONDS = 0.001, 0.003
#: Apart from the loop's own threads, which name look-ups and the keyring wait for.
_threads = ThreadPoolExecutor(16, "guard")


def guard(call: Call, send: Send) -> Events:
    settings = _settings(call.model)
    return _attempts(call, send, settings) if settings else send(call)


def screen(call: Call, send: Send) -> Events:
    settings = _settings(call.model)
    return _screen(call, send, rules_of(settings)) if settings else send(call)


def screen_again(call: Call, send: Send) -> Events:
    """Taking the thinking out of an answer gives both a new start and end, which only some patterns can tell."""
    settings = _settings(call.model)
    return screen(call, send) if settings and rules_of(settings).looks_around else send(call)


def notice(shown: str) -> str:
    """What ends a stopped reply. It does not quote the pattern, which may be the very text to keep back."""
    position = Position()
    position.advance(shown + "\n")
    ending = f"\n{position.fence}" if position.fence else ""
    return (f"{ending}\n\n" if shown.strip() else "") + tr("[Addi's output guard stopped this reply.]")


def _settings(model: Model) -> ScrubSettings | None:
    settings = model.capabilities.scrub_settings
    return settings if settings and settings.enabled else None


async def _attempts(call: Call, send: Send, settings: ScrubSettings) -> Events:
    rules, asked = rules_of(settings), call.body
    if any(message["role"] == "assistant" for message in asked["messages"]):
        try:
            cleaned = _cleaned(asked["messages"], rules, Deadline(_INLINE_HISTORY_SECONDS, False))
        except SlowPattern:
            cleaned = await asyncio.get_running_loop().run_in_executor(_threads, _cleaned, asked["messages"], rules)
        asked = asked | {"messages": cleaned}
    shown: dict[type[Text | Reasoning], list[str]] = {Reasoning: [], Text: []}
    body, spent = asked, list[Usage]()
    for attempt in range(MAX_RETRIES + 1):
        repeats = {kind: Repeats("".join(parts)) for kind, parts in shown.items() if parts}
        ending: list[Event] = []
        async with aclosing(send(replace(call, body=body))) as events:
            async for event in events:
                if not isinstance(event, Text | Reasoning):
                    ending.append(event)
                    continue
                if repeats:
                    if isinstance(event, Text) and Reasoning in repeats and (rest := repeats[Reasoning].close()):
                        shown[Reasoning].append(rest)
                        yield Reasoning(rest)
                    if type(event) in repeats:
                        event = type(event)(repeats[type(event)].feed(event.text))
                if event.text:
                    shown[type(event)].append(event.text)
                    yield event
        for kind, unseen in repeats.items():
            if rest := unseen.close():
                shown[kind].append(rest)
                yield kind(rest)
        hit = next((event.hit for event in ending if isinstance(event, Matched)), None)
        if not (hit or spent):
            break
        guess = Usage(estimate_prompt(body), estimate_tokens([*shown.values(), hit and hit.match[0]]), estimated=True)
        spent.append(next((event for event in ending if isinstance(event, Usage)), guess))
        if not hit:
            break
        if settings.strategy == "stop":
            call.did("stopped", Phrase("Output guard pattern {number} matched", number=hit.rule.number))
            ending = [Text(notice("".join(shown[Text]))), Finish("stop")]
            break
        if attempt == MAX_RETRIES:
            phrase = Phrase(
                "The reply still matched output guard pattern {number} after {count} retries."
                " Try again, or change the guard in Addi.",
                number=hit.rule.number,
                count=MAX_RETRIES,
            )
            raise AddiError("guard_failed", phrase)
        call.did("retried", Phrase("Output guard pattern {number} matched", number=hit.rule.number))
        body = _forced(
            asked, hit.captured(settings.tool_name_group), attempt > 0 and "no_forced_tool" not in call.lessons
        )
    for event in _with_total(ending, spent):
        yield event


def _forced(body: Json, captured: str, also_in_words: bool) -> Json:
    """The client's own choice stands. Some servers ignore `tool_choice` without a word, and need to be told."""
    if "tools" not in body or body.get("tool_choice") == "none":
        return body
    offered = {function["name"] for function in functions_of(body)}
    name = forced_name(body) or (captured if captured in offered else "")
    choice = {"tool_choice": {"type": "function", "function": {"name": name}} if name else "required"}
    return (unforced(body | choice) if also_in_words else body) | choice


def _with_total(ending: list[Event], spent: list[Usage]) -> Iterator[Event]:
    yield from (event for event in ending if not (spent and isinstance(event, Usage)))
    if spent:
        *counts, estimated = map(sum, zip(*map(astuple, spent), strict=True))
        yield replace(Usage(*counts), estimated=bool(estimated))  # type: ignore[arg-type]


def _cleaned(messages: list[Json], rules: Rules, brief: Deadline | None = None) -> list[Json]:
    deadline = brief or Deadline(SECONDS)

    def clean(message: Json) -> Json:
        content = message.get("content")
        if isinstance(content, str):
            content = rules.remove(content, deadline)
        elif content:
            content = [p | {"text": rules.remove(p["text"], deadline)} if p["type"] == "text" else p for p in content]
        if content != message.get("content"):
            message = message | {"content": content}
            if not solid_parts(message):
                message["content"] = "" if "tool_calls" in message else EMPTY
        if thought := message.get(THOUGHT):
            message = message | {THOUGHT: replace(thought, text=rules.remove(thought.text, deadline))}
        return message

    return [clean(message) if message["role"] == "assistant" else message for message in messages]


class _Clock:
    """Runs one reply's scans: on the loop while they are brief, else in a thread and against a shared allowance."""

    def __init__(self) -> None:
        self._left = SECONDS
        self._busy = 0.0

    async def run(self, scan: Callable[[Deadline], str]) -> str:
        safe = self._quickly(scan)
        return await asyncio.get_running_loop().run_in_executor(_threads, self._slowly, scan) if safe is None else safe

    def _quickly(self, scan: Callable[[Deadline], str]) -> str | None:
        if self._busy > _INLINE_SECONDS:
            return None
        deadline = Deadline(_INLINE_SECONDS, False)
        try:
            safe = scan(deadline)
        except SlowPattern:
            return None
        # Many scans in one burst add up, so those above a twentieth of the limit count towards it.
        self._busy = max(0.0, self._busy + time.perf_counter() - deadline.end + 0.95 * _INLINE_SECONDS)
        return safe

    def _slowly(self, scan: Callable[[Deadline], str]) -> str:
        began = time.thread_time()
        safe = scan(Deadline(self._left))
        if (spent := time.thread_time() - began) > _INLINE_SECONDS:
            self._left -= spent
        self._busy = 0
        return safe


async def _screen(call: Call, send: Send, rules: Rules) -> Events:
    """Answer and reasoning are scanned apart, since the client joins each of them apart."""
    scanners: dict[type[Text | Reasoning], Scanner] = {Reasoning: Scanner(rules), Text: Scanner(rules)}
    clock, thinking, hit = _Clock(), False, None
    ending: list[Event] = []
    async with aclosing(send(call)) as events:
        async for event in events:
            if not isinstance(event, Text | Reasoning):
                ending.append(event)
                continue
            if isinstance(event, Reasoning):
                thinking = True
            elif thinking and not hit and event.text.strip():  # What the reasoning held back goes before the answer.
                if safe := await clock.run(scanners[Reasoning].pause):
                    yield Reasoning(safe)
                thinking, hit = False, scanners[Reasoning].hit
            if not hit and (scanner := scanners[type(event)]).add(event.text):
                if safe := await clock.run(partial(scanner.scan, False)):
                    yield event if safe == event.text else type(event)(safe)
                hit = scanner.hit
            # A reply that is not streamed has been written already, and its usage follows at once.
            if hit and call.body.get("stream"):
                break
    for kind, scanner in scanners.items():
        if not scanner.hit and not (hit and kind is Text) and (safe := await clock.run(partial(scanner.scan, True))):
            yield kind(safe)
        hit = hit or scanner.hit
    if hit:
        ending = [*(event for event in ending if isinstance(event, Usage)), Matched("stop", hit)]
    for event in ending:
        yield event
