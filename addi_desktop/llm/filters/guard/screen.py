"""The guard's filter. It reads the reply before anything else can rewrite it, and ends it at the first match."""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing
from functools import partial

from addi_desktop.config.types import Model, ScrubSettings
from addi_desktop.i18n import tr
from addi_desktop.llm.events import Event, Events, Prose, Text, Thinking, Usage
from addi_desktop.llm.filters.guard.rules import SECONDS, Deadline, Rules, SlowPattern, rules_of
from addi_desktop.llm.filters.guard.scanner import Matched, Scanner
from addi_desktop.llm.filters.markdown import paragraph_after
from addi_desktop.llm.request import Attempt

MAX_RETRIES = 3
#: A scan that needs longer than this moves off the event loop.
_INLINE_SECONDS = 0.001
#: Apart from the loop's own threads, which name look-ups and the keyring wait for.
THREADS = ThreadPoolExecutor(16, "guard")


def guard_of(model: Model) -> ScrubSettings | None:
    settings = model.capabilities.scrub_settings
    return settings if settings and settings.enabled else None


def screen(attempt: Attempt, events: Events) -> Events:
    settings = guard_of(attempt.model)
    return _screen(attempt, events, rules_of(settings)) if settings else events


def screen_again(attempt: Attempt, events: Events) -> Events:
    """Taking the thinking out of an answer gives both a new start and end, which only some patterns can tell."""
    settings = guard_of(attempt.model)
    return screen(attempt, events) if settings and rules_of(settings).looks_around else events


def notice(shown: str) -> str:
    """What ends a stopped reply. It does not quote the pattern, which may be the very text to keep back."""
    return paragraph_after(shown, tr("[Addi's output guard stopped this reply.]"))


class _Clock:
    """Runs one reply's scans: on the loop while they are brief, else in a thread and against a shared allowance."""

    def __init__(self) -> None:
        self._left = SECONDS
        self._busy = 0.0

    async def run(self, scan: Callable[[Deadline], str]) -> str:
        safe = self._quickly(scan)
        return await asyncio.get_running_loop().run_in_executor(THREADS, self._slowly, scan) if safe is None else safe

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


async def _screen(attempt: Attempt, events: Events, rules: Rules) -> Events:
    """Answer and reasoning are scanned apart, since the client joins each of them apart."""
    scanners: dict[type[Prose], Scanner] = {Thinking: Scanner(rules), Text: Scanner(rules)}
    clock, thinking, hit = _Clock(), False, None
    ending: list[Event] = []
    indexes = dict.fromkeys(scanners, attempt.first_index)
    async with aclosing(events):
        async for event in events:
            if not isinstance(event, Prose):
                ending.append(event)
                continue
            indexes[type(event)] = event.index
            if isinstance(event, Thinking):
                thinking = True
            elif thinking and not hit and event.text.strip():  # What the reasoning held back goes before the answer.
                if safe := await clock.run(scanners[Thinking].pause):
                    yield Thinking(safe, indexes[Thinking])
                thinking, hit = False, scanners[Thinking].hit
            scanner = scanners[type(event)]
            if not hit and scanner.lets_pass(event.text):
                yield event
            elif not hit and scanner.add(event.text):
                if safe := await clock.run(partial(scanner.scan, False)):
                    yield event if safe == event.text else type(event)(safe, event.index)
                hit = scanner.hit
            # A reply that is not streamed has been written already, and its usage follows at once.
            if hit and attempt.body.get("stream"):
                break
    for kind, scanner in scanners.items():
        if not scanner.hit and not (hit and kind is Text) and (safe := await clock.run(partial(scanner.scan, True))):
            yield kind(safe, indexes[kind])
        hit = hit or scanner.hit
    if hit:
        ending = [*(event for event in ending if isinstance(event, Usage)), Matched("stop", hit)]
    for event in ending:
        yield event
