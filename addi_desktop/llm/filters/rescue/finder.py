"""Finds the calls that a text ends with, as it streams."""

from collections.abc import Mapping
from typing import NamedTuple

from addi_desktop.llm import jsonio
from addi_desktop.llm.events import Event, Json, Prose
from addi_desktop.llm.filters.held import Held
from addi_desktop.llm.filters.markdown import Position, is_code_indent
from addi_desktop.llm.filters.rescue.arguments import typed
from addi_desktop.llm.filters.rescue.forms import FORMS, TRAILER, Leak, Leaks, unmarked
from addi_desktop.llm.filters.rescue.introductions import introduces_quotation
from addi_desktop.llm.filters.rescue.reader import NotACall, Parser, Reader, compiled
from addi_desktop.llm.quirks.tool_names import best_fit

_MARKER = "|".join(f"({marker})" for marker in FORMS)
_PARSERS = list(FORMS.values())
#: Values that Python or JSON cannot hold fail with these.
_UNUSABLE = (NotACall, ValueError, TypeError, RecursionError)


class Found(NamedTuple):
    """A call, with its arguments as JSON and the text that it was written as."""

    name: str
    arguments: str
    markup: str


class Finder:
    """Reads the answer or the reasoning of one reply, and holds what may still be calls at its end.

    `tools` maps each offered name to its schema. With `bare`, calls with no marker count if they are the whole text.
    """

    def __init__(self, tools: Mapping[str, Json], bare: bool = True) -> None:
        self.held = Held()
        #: The text so far ends inside a call's markup, be it a quoted one.
        self.in_call = False
        #: The calls that the text ended with. Their markup is still held.
        self.found: list[Found] = []
        self._tools = tools
        self._reader, self._position = Reader(), Position()
        #: The place in `held` up to which all is ordinary text, and whether what follows may be meant as calls.
        self._said, self._meant = 0, True
        self._idle = self._marked = False
        self._parser = self._read(bare)

    def passes(self, text: str) -> bool:
        """Takes text that needs no reading, as nearly all does. Any other must go to `feed`."""
        if self._idle and "<" not in text and "[" not in text and "]" not in text:
            self._position.advance(text)
            return True
        return False

    def feed(self, piece: Prose) -> list[Event]:
        self.held.add(piece)
        self._reader.add(piece.text)
        return self._step()

    def close(self, finished: bool = True) -> list[Event]:
        """`finished` is false if the text was cut off, so that nobody knows what would have come last."""
        self._reader.ended, self._reader.finished = True, finished
        return self._step()

    def release(self) -> list[Event]:
        return self.held.release(self.held.added)

    def _step(self) -> list[Event]:
        self._idle = False
        next(self._parser, None)
        return self.held.release(self._said) if self._may_be_calls() else self.release()

    def _may_be_calls(self) -> bool:
        if names := self._reader.names:
            self._meant = self._meant and all(self._offered(name) for name in names)
            names.clear()
        return self._meant

    def _read(self, bare: bool) -> Parser[None]:
        reader, position, markers = self._reader, self._position, compiled(_MARKER)
        if bare and not is_code_indent((yield from reader.space())):
            self._end_with((yield from self._form(unmarked(reader), 0)))
            if not self._meant:
                yield from self._run()
        self._marked = True
        while not self.found:
            marker = markers.search(reader.text, reader.at, concurrent=False, partial=not reader.ended)
            reader.take(marker.start() if marker else len(reader.text))
            self._say()
            if not marker or not marker[0]:
                if reader.ended:
                    return
                self._idle = True
                yield
            elif position.fence:
                reader.take(reader.at + 1)
            else:
                self._meant = self.held.released <= self._said and not self._is_quoted()
                if marker.partial:
                    yield
                else:
                    self._end_with((yield from self._run()))

    def _run(self) -> Parser[list[Found]]:
        """Calls in a row, which count together or not at all.

        Those that are not meant are read too, though not held, so that no marker inside one is taken for a call.
        """
        reader, calls = self._reader, list[Found]()
        while True:
            if marker := (yield from reader.peek(_MARKER)):
                start = len(reader.taken)
                reader.take(marker.end())
                more = yield from self._form(_PARSERS[(marker.lastindex or 0) - 1](reader), start)
                if self._may_be_calls() and not more:
                    return []
                calls += more
            elif trailer := (yield from reader.peek(TRAILER)):
                reader.take(trailer.end())
            else:
                return calls
            yield from reader.space()

    def _form(self, parser: Leaks, start: int) -> Parser[list[Found]]:
        self.in_call = True
        try:
            leaks = yield from parser
            markup = self._reader.since(start)
            self._reader.names += [leak.name for leak in leaks]
            return [self._call(leak, markup) for leak in leaks] if self._may_be_calls() else []
        except _UNUSABLE:
            return []
        finally:
            self.in_call = False

    def _end_with(self, calls: list[Found]) -> None:
        if self._may_be_calls() and self._reader.finished and self._reader.exhausted:
            self.found = calls

    def _is_quoted(self) -> bool:
        position = self._position
        return position.mid_sentence or position.set_apart or introduces_quotation(position.lead)

    def _offered(self, name: str) -> str:
        """Only a marker makes it safe to guess at a misspelt name."""
        if self._marked and name not in self._tools:
            name = best_fit(name, {known: known for known in self._tools})
        return next((known for known in (name, name.removeprefix("functions.")) if known in self._tools), "")

    def _call(self, leak: Leak, markup: str) -> Found:
        name = self._offered(leak.name)
        return Found(name, jsonio.dumps(typed(leak.arguments, self._tools[name])), leak.markup or markup)

    def _say(self) -> None:
        text = self._reader.drain()
        self._said += len(text)
        self._position.advance(text)
