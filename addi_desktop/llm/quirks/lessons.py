"""Keeps the quirks that were learned about one model, for as long as there is evidence for them.

A repair that one request needed is only suspected. A second makes it a lesson, which holds for requests like those
two. From time to time a request goes out without it, and the lesson is forgotten if that passes.
"""

import asyncio
import logging
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace

from addi_desktop.config.home import Home
from addi_desktop.config.state import Lesson, Lessons, lesson_key
from addi_desktop.config.types import Model, Provider
from addi_desktop.errors import AddiError
from addi_desktop.i18n import Phrase
from addi_desktop.llm.events import Json
from addi_desktop.llm.quirks.record import Quirks, QuirkValue, replaces

log = logging.getLogger(__name__)

#: A lesson is tested again after as long as it has held so far, within these bounds.
FIRST_TEST_SECONDS, LONGEST_SECONDS = 15 * 60, 7 * 86_400
MOST_LESSONS, MOST_WORDS = 50, 300

_CONDITIONS = {
    ("streamed", True): Phrase("streamed"),
    ("streamed", False): Phrase("not streamed"),
    ("tools", True): Phrase("with tools"),
    ("tools", False): Phrase("without tools"),
    ("effort", True): Phrase("with a thinking effort"),
    ("effort", False): Phrase("without a thinking effort"),
    ("thinkingOff", True): Phrase("with thinking off"),
}


def condition_of(body: Json) -> dict[str, bool]:
    """The facts about a request on which a rejection may depend."""
    effort = body.get("reasoning_effort")
    thinking = {"effort": effort not in (None, "none"), "thinkingOff": effort == "none"}
    return {"streamed": bool(body.get("stream")), "tools": "tools" in body, **thinking}


def condition_words(lesson: Lesson) -> list[Phrase]:
    return [words for fact, words in _CONDITIONS.items() if fact in lesson.when.items()]


def quirk_of(lesson: Lesson) -> QuirkValue:
    return QuirkValue(lesson.quirk, lesson.value)


def is_due(lesson: Lesson) -> bool:
    """A clock that was put back makes it due too."""
    interval = min(max(lesson.tested - lesson.learned, FIRST_TEST_SECONDS), LONGEST_SECONDS)
    return not 0 <= time.time() - lesson.tested < interval


def has_lapsed(lesson: Lesson) -> bool:
    return bool(lesson.tested) and abs(time.time() - lesson.tested) > LONGEST_SECONDS


@dataclass
class Evidence:
    """What one request showed. Quirks come with the provider's words."""

    when: dict[str, bool] = field(default_factory=dict)
    #: It was rejected without these, and answered with them.
    needed: list[tuple[QuirkValue, str]] = field(default_factory=list)
    #: It was answered without these.
    needless: list[QuirkValue] = field(default_factory=list)
    #: Limits that the provider stated outright, which need no second request.
    stated: list[tuple[QuirkValue, str]] = field(default_factory=list)

    def applied(self, lessons: Iterable[Lesson]) -> list[Lesson]:
        kept, now = [lesson for lesson in lessons if quirk_of(lesson) not in self.needless], time.time()
        for quirk, words in (*self.needed, *self.stated):
            is_stated = (quirk, words) in self.stated
            when = {} if is_stated else self.when
            earlier = next((lesson for lesson in kept if quirk_of(lesson) == quirk), None)
            lesson = Lesson(quirk=quirk.name, value=quirk.value, when=when, learned=now, tested=now)
            lesson.words, lesson.suspected = words[:MOST_WORDS], not (earlier or is_stated)
            if earlier and earlier.learned:  # Otherwise it was stored with no evidence, and so with no condition.
                lesson.when = dict(sorted(earlier.when.items() & when.items()))
                lesson.learned = now if earlier.suspected else min(earlier.learned, now)
            kept = [other for other in kept if other is not earlier and not _replaces(lesson, other)] + [lesson]
        return kept[-MOST_LESSONS:]


def _replaces(lesson: Lesson, other: Lesson) -> bool:
    return replaces(quirk_of(lesson), quirk_of(other)) and (other.suspected or not lesson.suspected)


class Notebook:
    """The lessons about one model at one address."""

    def __init__(self, home: Home, provider: Provider, model: Model) -> None:
        self._home, self._provider, self._model, self._key = home, provider, model, lesson_key(provider, model)

    @property
    def lessons(self) -> list[Lesson]:
        """Suspected ones included."""
        stored = self._home.state.value.lessons.get(self._key)
        return stored.entries if stored else []

    def admits(self, quirk: QuirkValue) -> bool:
        """Whether a request may be given this quirk."""
        return True

    def assumed_output(self) -> int:
        """The output limit that would count if none had been learned: the catalogue's, or the assumed one."""
        learned = {lesson.quirk: lesson.value for lesson in self.lessons if lesson.quirk != Quirks.output_limit.name}
        return replace(self._home.knowledge.facts(self._provider, self._model), learned=learned).limits.output

    async def note(self, evidence: Evidence) -> None:
        if evidence.needed or evidence.stated or any(quirk_of(lesson) in evidence.needless for lesson in self.lessons):
            try:
                await asyncio.to_thread(self._edit, evidence.applied, "no longer needed")
            except AddiError as error:
                log.warning("What was learned about %s could not be kept: %s", self._model.id, error)

    def forget(self, quirk: QuirkValue) -> None:
        """This blocks."""
        self._edit(Evidence(needless=[quirk]).applied, "at the user's wish")

    def _edit(self, change: Callable[[list[Lesson]], list[Lesson]], why_forgotten: str) -> None:
        with self._home.state.edit() as state:
            before = state.lessons.pop(self._key, Lessons()).entries
            if after := change(before):
                state.lessons[self._key] = Lessons(entries=after)
        held, holds = ([quirk_of(lesson) for lesson in side if not lesson.suspected] for side in (before, after))
        for lesson in after:
            if not lesson.suspected and quirk_of(lesson) not in held:
                wording = quirk_of(lesson).wording
                log.info("Learned about %s: %s, when %s (“%s”)", self._model.id, wording, lesson.when, lesson.words)
        for quirk in held:
            if quirk not in holds:
                log.info("Forgot about %s, %s: %s", self._model.id, why_forgotten, quirk.wording)
