"""Separates the reasoning at the start of a text from its answer, as it streams: think tags, and gpt-oss's channels."""

import re
from collections.abc import Callable, Mapping
from itertools import islice

from addi_desktop.llm.events import Event, Json, Prose, Reply, Text, Thinking
from addi_desktop.llm.filters.held import Held
from addi_desktop.llm.filters.markdown import THINK_TAGS, Position, is_balanced, is_code_indent
from addi_desktop.llm.filters.rescue.finder import Finder
from addi_desktop.llm.filters.rescue.forms import HARMONY_HEADER, HARMONY_START
from addi_desktop.llm.filters.rescue.reader import Match, Parser, Reader, compiled

_OPENING = f"<({THINK_TAGS})>"
_LONE_CLOSING = "</(think|mm:think)>"
_HEADER = f"(?:{HARMONY_START}){HARMONY_HEADER}"
_MESSAGE_END = r"<\|(?:end|return)\|>"
#: What follows a tag only if it is being named.
_NAMED = r" ?[,;:)\]，。；：）、]|\.[^.\w]| \|| (?:tags?|blocks?|is|and)\W| 标签"
#: The sentence seems to go on, though reasoning and answers may start like this too.
_GOES_ON = rf" [\p{{Ll}}\p{{Lo}}]|\.$|{_NAMED}"
_QUOTE_ENDS = r"""["'”’」»*`]++(?!\w)|\\"""
#: Too little to tell that from.
_TOO_LITTLE = re.compile(r"[ .]?")
#: How far after a closing tag the end of the code around it is looked for, and how many such tags get a second look.
_LOOKAHEAD, _MOST_RECONSIDERED = 500, 20


class Splitter:
    """With `opened`, the chat template has written the opening tag. `tools` gives those whose calls may be leaked."""

    def __init__(self, opened: bool, tools: Callable[[], Mapping[str, Json]]) -> None:
        self.opened = opened
        self.held = Held()
        #: All further text is the answer, and need not be fed.
        self.done = False
        self.saw_opening = False
        #: The name in the tags, and the index of the part in which the thinking starts.
        self.tag = ""
        self.thought_at: int | None = None
        #: While reasoning is open and nothing has been answered: its pieces as they came, with what opened it.
        self.unclosed: list[Prose] = []
        self._tools = tools
        self._reader, self._position = Reader(), Position()
        self._out: list[Event] = []
        self._place = self._opening_length = 0
        self._answered_at: int | None = None
        #: What ends the reasoning, which is in a channel unless a tag opened it.
        self._closing = rf"{_MESSAGE_END}(?=\s*{_HEADER})"
        #: What text without a `<` is, while nothing is held.
        self._idle: type[Prose] | None = None
        #: Reads the reasoning only when a lone closing tag turns up. It has had so many pieces, and then that tag.
        self._finder: Finder | None = None
        self._fed = (0, 0)
        self._parser = self._read()

    @property
    def unclosed_thought(self) -> str:
        return "".join([piece.text for piece in self.unclosed])[self._opening_length :]

    def feed(self, piece: Text) -> list[Event]:
        if self._idle and "<" not in piece.text:
            self._position.advance(piece.text)
            return [self._as(self._idle, piece)]
        self.held.add(piece)
        self._reader.add(piece.text)
        return self._step()

    def close(self) -> list[Event]:
        self._reader.ended = True
        return self._step()

    def missed_answer(self, whole: bool) -> str | None:
        """What follows a closing marker that was taken for a quotation, now that no other has come.

        Unless one was surely due, it counts only after code that was left open.
        """
        thought = self.unclosed_thought
        is_due = whole and self.saw_opening and not compiled(_GOES_ON).match(thought)
        markers = compiled(f"{self._closing}(?!{_NAMED}|{_QUOTE_ENDS})").finditer(thought)
        for marker in islice(markers, _MOST_RECONSIDERED):
            if is_balanced(rest := thought[marker.end() :]) and (is_due or not is_balanced(thought)):
                return rest.lstrip()
        return None

    def take_back(self) -> list[Event]:
        """What was taken for reasoning and never closed, as the answer."""
        self.tag = ""
        return list(Reply(self.unclosed).parts)

    def _step(self) -> list[Event]:
        self._idle = None
        next(self._parser, None)
        out, self._out = self._out, []
        return [*out, *self.held.release(self.held.added)] if self.done else out

    def _read(self) -> Parser[None]:
        reader = self._reader
        at_margin = not is_code_indent((yield from reader.space()))
        if at_margin and (header := (yield from self._opening(_HEADER))):
            yield from self._channels(header)
        elif at_margin and (tag := (yield from self._opening(_OPENING))):
            yield from self._blocks(tag)
        elif self.opened and not reader.exhausted:
            self.tag = "think"
            yield from self._thought(_LONE_CLOSING, lone=True)
        self.done = True

    def _opening(self, token: str) -> Parser[Match | None]:
        found = yield from self._reader.peek(token)
        if not found or (yield from self._reader.peek(f"(?:{token})(?:{_NAMED})")):
            return None
        self.saw_opening = True
        return found

    def _blocks(self, tag: Match | None) -> Parser[None]:
        reader = self._reader
        while tag:
            self.tag = tag[1]
            self._open(len(tag[0]))
            if again := (yield from reader.peek(rf"\s{{0,2}}{tag[0]}")):  # The server's, and then the model's own.
                self._open(len(again[0]))
            gap = yield from self._thought(f"</({self.tag})>", lone=False)
            tag = None if is_code_indent(gap) else (yield from self._opening(_OPENING))

    def _thought(self, closing: str, lone: bool) -> Parser[str]:
        """Returns the space after the closing tag."""
        reader, self._closing = self._reader, closing
        while tag := (yield from self._until(closing, Thinking)):
            if (yield from self._closes(tag[0], lone)):
                self.tag = tag[1]
                reader.take(reader.at + len(tag[0]))
                gap = yield from reader.space()
                # The first line of the answer keeps its indentation.
                self._pass(None, keep=len(gap.rpartition("\n")[2]) if "\n" in gap and not reader.exhausted else 0)
                self._close_thought()
                return gap
            reader.take(reader.at + len(tag[0]))
        return ""

    def _closes(self, tag: str, lone: bool) -> Parser[bool]:
        """After an opening tag a closing one is due, so it counts unless it is in code, or both sides say that it is
        only being named. A lone one counts only if neither does.
        """
        position, reader = self._position, self._reader
        if not lone:
            if position.enclosed and not (yield from self._is_left_open(position.end_of_code)):
                return False
            return not (position.set_apart or position.mid_sentence) or not (yield from self._goes_on(len(tag)))
        if position.set_apart or (yield from self._goes_on(len(tag))) or self._in_call(tag):
            return False
        after = reader.text[reader.at + len(tag) :][:1]
        if position.mid_sentence:
            return after.isalnum()
        before = next((piece.text[-1] for piece in reversed(self.unclosed) if piece.text), "")
        return not compiled(r"\p{Lo}{2}").match(before + after)  # Chinese has no spaces to tell by.

    def _is_left_open(self, end: str) -> Parser[bool]:
        """Reasoning is sloppy Markdown. Code in it was left open if `end` does not come soon, or only starts more."""
        reader = self._reader
        while end:
            ahead = reader.text[reader.at : reader.at + _LOOKAHEAD]
            _, found, rest = ahead.partition(end)
            if rest or reader.ended or len(ahead) == _LOOKAHEAD:
                return not found or (end[0] != "<" and rest[:1].isascii() and rest[:1].isalnum())
            yield
        return False

    def _channels(self, header: Match) -> Parser[None]:
        """The channel `analysis` is reasoning. A message with a recipient is a call, which is left whole for rescue."""
        reader = self._reader
        while "to=" not in header[0]:
            kind = Thinking if "analysis" in header[0] else Text
            self._open(len(header[0]))
            if kind is Text:
                self._close_thought()
            while True:
                if not (marker := (yield from self._until(f"{_MESSAGE_END}|{HARMONY_START}", kind))):
                    return
                end = None if self._position.enclosed else (yield from reader.peek(_MESSAGE_END))
                if end:
                    reader.take(end.end())
                    yield from reader.space()
                    if reader.exhausted:
                        self._pass(None)
                        self._close_thought()
                        return
                elif self._position.set_apart or self._position.mid_sentence:
                    reader.take(reader.at + len(marker[0]))
                    continue
                if following := (yield from reader.peek(_HEADER)):
                    break
                if not end:
                    reader.take(reader.at + len(marker[0]))
            header = following
            self._pass(None)
            self._close_thought()
        if self._answered_at is not None:  # The call is no part of the last line.
            self._out.append(Text("\n", self._answered_at))

    def _until(self, token: str, kind: type[Prose]) -> Parser[Match | None]:
        """Passes text on as `kind`, up to the token, which in an answer is outside code. None at the end."""
        reader, pattern = self._reader, compiled(token)
        while True:
            found = pattern.search(reader.text, reader.at, concurrent=False, partial=not reader.ended)
            reader.take(found.start() if found else len(reader.text))
            self._pass(kind)
            if not found or not found[0]:
                if reader.ended:
                    return None
                self._idle = kind
                yield
            elif kind is Text and self._position.enclosed:
                reader.take(reader.at + 1)
            elif found.partial:
                yield
            else:
                return found

    def _goes_on(self, skipped: int) -> Parser[bool]:
        reader = self._reader
        while not reader.ended and _TOO_LITTLE.fullmatch(reader.text, reader.at + skipped):
            yield
        return bool(compiled(_GOES_ON).match(reader.text, reader.at + skipped, concurrent=False))

    def _in_call(self, tag: str) -> bool:
        """Whether the tag is in the arguments of a leaked call."""
        self._finder = self._finder or Finder(self._tools())
        (pieces, ahead), self._fed = self._fed, (len(self.unclosed), len(tag))
        self._finder.feed(Text("".join([piece.text for piece in self.unclosed[pieces:]])[ahead:] + tag))
        return self._finder.in_call

    def _open(self, length: int) -> None:
        self._reader.take(self._reader.at + length)
        self._pass(None)
        self._opening_length = sum(len(piece.text) for piece in self.unclosed)

    def _close_thought(self) -> None:
        self.unclosed, self._position = [], Position()

    def _pass(self, kind: type[Prose] | None, keep: int = 0) -> None:
        """Gives out what has been read as `kind`, or drops it as markup."""
        text = self._reader.drain()
        self._place += len(text)
        if kind:
            self._position.advance(text)
        for event in self.held.release(self._place - keep):
            if not isinstance(event, Text):
                self._out.append(event)
            elif kind:
                self._out.append(self._as(kind, event))
            elif self._answered_at is None:
                self.unclosed.append(event)

    def _as(self, kind: type[Prose], piece: Text) -> Prose:
        if kind is Text:
            self._answered_at = piece.index
            return piece
        if self._answered_at is None:
            self.unclosed.append(piece)
        if self.thought_at is None:
            self.thought_at = piece.index
        return Thinking(piece.text, piece.index)
