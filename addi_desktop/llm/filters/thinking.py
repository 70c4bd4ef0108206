"""Turns `<think>` blocks in the answer into reasoning."""

import re
from collections.abc import Iterator, Mapping
from contextlib import aclosing

from addi_desktop.llm.events import Event, Events, Finish, Json, Opaque, PartEnd, Prose, Text, Thinking
from addi_desktop.llm.filters.guard.scanner import Matched
from addi_desktop.llm.filters.markdown import Position, unfinished_start
from addi_desktop.llm.filters.rescue.finder import Finder
from addi_desktop.llm.filters.rescue.rescuer import rescuable
from addi_desktop.llm.quirks.record import Quirks
from addi_desktop.llm.request import Attempt

_NAMES = ("think", "mm:think", "thinking", "thought")
_MARKERS = tuple(f"<{slash}{name}>" for name in _NAMES for slash in ("", "/"))
_TAG = re.compile(f"<(/?)({'|'.join(_NAMES)})>")
_OPENING_TICK = re.compile(r"[\s(\x80-\U0010ffff]`")


class ThinkSplitter:
    """A tag counts at the start of a line or straight after a sentence, outside code; elsewhere it is only mentioned.

    With `hold`, text is kept back until it is known whether a lone closing tag makes it reasoning. If that tag is
    `expected`, it counts wherever it stands. A tag in the arguments of a leaked call to one of `tools` is left there.
    """

    def __init__(self, hold: bool, expected: bool = False, tools: Mapping[str, Json] | None = None) -> None:
        self.tag = ""
        self.saw_lone_close = False
        self._inside = self._after_block = self._mentioned = False
        self._buffer = ""
        self._held: list[str] | None = [] if hold else None
        self._position = Position()
        self._lead: list[str] | None = []
        self._expected, self._tools = expected, tools
        self._last_two = ""
        #: Reads the answer only when a tag turns up, which in most replies is never.
        self._finder: Finder | None = None
        self._unread: list[str] = []

    def feed(self, text: str) -> Iterator[Prose]:
        self._buffer += text
        start = 0
        for match in _TAG.finditer(self._buffer):
            yield from self._emit(self._buffer[start : match.start()])
            start = match.end()
            if self._in_call(match[0]) or not self._is_tag(closing=bool(match[1]), name=match[2]):
                yield from self._emit(match[0])
                self._unread.clear()
                continue
            self._finder, self._last_two = None, ""
            if match[1] and not self._inside:
                self.saw_lone_close = True
                yield Thinking("".join(self._held or ()))
                self._held, self._position = None, Position()
            yield from self.release()
            self.tag, self._inside, self._after_block = match[2], not match[1], bool(match[1])
            self._lead = self._lead and []
        rest = self._buffer[start:]
        cut = unfinished_start(rest, _MARKERS) if "<" in rest else len(rest)
        self._buffer = rest[cut:]
        yield from self._emit(rest[:cut])

    def release(self, kind: type[Prose] = Text) -> Iterator[Prose]:
        """Stops waiting for a lone closing tag."""
        held, self._held = self._held, None
        if held:
            yield kind("".join(held))

    def close(self, held_is: type[Prose] = Text) -> Iterator[Prose]:
        rest, self._buffer = self._buffer, ""
        yield from self._emit(rest)
        yield from self.release(held_is)
        if self._lead:
            yield Text("".join(self._lead))
            self._lead = None

    def _in_call(self, tag: str) -> bool:
        if self._inside or not self._tools:
            return False
        self._finder = self._finder or Finder(self._tools)
        self._finder.feed("".join(self._unread) + tag)
        self._unread.clear()
        return self._finder.in_call

    def _is_tag(self, closing: bool, name: str) -> bool:
        if _OPENING_TICK.match(self._last_two):
            return False
        if self._inside:
            return closing and name == self.tag
        ends_thinking = closing and not self.tag and "think" in name.split(":")
        if ends_thinking and self._expected and self._held is not None:
            return True
        before = self._position.tail
        if self._position.in_code:
            return False
        if closing:
            return ends_thinking and not self._mentioned and self._ends_thought(before)
        if self._lead is not None or self._after_block:
            return True
        if name == "think" and (not before or before[-1] in ".!?。！？"):
            return True
        self._mentioned = True
        return False

    @staticmethod
    def _ends_thought(before: str) -> bool:
        return not before.strip() or before[-1] in ".!?。！？)" or (before[-1].isascii() and before[-1].isalnum())

    def _emit(self, text: str) -> Iterator[Prose]:
        self._last_two = (self._last_two + text)[-2:]
        if self._inside:
            if text:
                yield Thinking(text)
            return
        if self._after_block:
            text = text.lstrip("\r\n") if self._lead is None else text.lstrip()
            self._after_block = not text
        if not text:
            return
        if self._lead is not None:  # Blank text before an opening tag is no answer.
            self._lead.append(text)
            if text.isspace():
                return
            text, self._lead = "".join(self._lead), None
        self._position.advance(text)
        if self._tools:
            self._unread.append(text)
        if self._held is None:
            yield Text(text)
        else:
            self._held.append(text)


async def split_thinking(attempt: Attempt, events: Events) -> Events:
    known = attempt.quirks.opens_thinking
    expected = known or attempt.quirks.may_open_thinking
    streamed = attempt.body.get("stream") and attempt.model.streaming
    splitter, ending = ThinkSplitter(expected or not streamed, expected, rescuable(attempt)), list[Event]()
    index, thought_at = attempt.first_index, None
    async with aclosing(events):
        async for event in events:
            if isinstance(event, Prose) and event.index != index:
                for piece in splitter.release():
                    yield type(piece)(piece.text, index)
                index = event.index
            if isinstance(event, Text):
                for piece in splitter.feed(event.text):
                    piece.index = index
                    yield piece
                thought_at = index if thought_at is None and splitter.tag else thought_at
            elif isinstance(event, Thinking | PartEnd | Opaque):
                for piece in splitter.release() if isinstance(event, Thinking) else ():
                    yield type(piece)(piece.text, index)
                yield event
            else:
                ending.append(event)
    cut_short = any(isinstance(event, Matched) or event == Finish("length") for event in ending)
    for piece in splitter.close(Thinking if known and cut_short else Text):
        yield type(piece)(piece.text, index)
    if thought_at is not None:
        yield PartEnd(Thinking, thought_at, {"tag": splitter.tag})
    if splitter.saw_lone_close and not known:
        attempt.shown.append(Quirks.opens_thinking(True))
    for event in ending:
        yield event
