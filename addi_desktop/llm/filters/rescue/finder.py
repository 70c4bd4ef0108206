"""Separates leaked calls from the text around them, as it streams."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from addi_desktop.llm import jsonio
from addi_desktop.llm.events import Json, Text, Thinking, ToolCall
from addi_desktop.llm.filters.markdown import Position
from addi_desktop.llm.filters.rescue.arguments import typed
from addi_desktop.llm.filters.rescue.forms import FORMS, Leak, Leaks, harmony_call, unmarked
from addi_desktop.llm.filters.rescue.reader import NotACall, Parser, Reader, compiled

_HARMONY = r"<\|start\|>assistant|<\|channel\|>"
_HARMONY_END = r"<\|(?:end|return)\|>"
_MARKER = "|".join(f"({marker})" for marker in (*FORMS, _HARMONY, _HARMONY_END))
_PARSERS = list(FORMS.values())
_MAY_START_MARKER = re.compile(r"[<\[\]]")
_EXAMPLE = re.compile(
    r"(?:\bfor (?:example|instance)\b|\be\.g\.|\bhere(?:'s| is) an example\b|\blooks? like this\b"
    r"|\b(?:would|might) (?:write|print|emit|output|send|look like)\b|例如|比如|举例|举个例子)[^.!?。！？]*$"
    r"|(?:^\W*(?:\w+ )?(?:examples?|format|syntax)|(?<![\w./-])(?:examples?|format|syntax)(?=[\s*]*[:：])"
    r"|\b(?:format|syntax) is(?: as follows)?|\blike (?:this|so)|\bsuch as|\blooks? like"
    r"|(?:示例|例子|格式)(?:如下|是|为)?)[\s:：*]*$",
    re.IGNORECASE,
)
#: "Let me see what it looks like:" ends like the introduction of an example, and is none.
_INTENT = re.compile(
    r"(?:\blet(?: me|'s)|\bI(?:'ll| will| need to))\s+(?!show|give|demonstrate|illustrate)[^.!?。！？]*$"
    r"|(?:让我|我来|我先)(?![举演展给])[^。！？]*$",
    re.IGNORECASE,
)
_OPEN_QUOTE = re.compile(r"“[^”]*$|「[^」]*$|(?<!\w)['‘]$")
#: Values that Python or JSON cannot hold fail with these.
_UNUSABLE = (NotACall, ValueError, TypeError, RecursionError)


@dataclass
class Found:
    """`markup` is the text that the calls were written as."""

    calls: list[ToolCall]
    markup: str


Piece = Text | Thinking | Found


class Finder:
    """Reads the answer or the reasoning of one reply. `tools` maps each offered name to its schema."""

    def __init__(self, tools: Mapping[str, Json], kind: type[Text | Thinking] = Text, bare: bool = True) -> None:
        #: The text so far ends inside what may be a call.
        self.in_call = False
        self._tools, self._kind = tools, kind
        self._reader, self._position = Reader(), Position()
        self._out: list[Piece] = []
        self._idle = self._in_harmony = self._after_example = False
        self._parser = self._read(bare)

    def feed(self, text: str) -> list[Piece]:
        if self._idle and not _MAY_START_MARKER.search(text):
            self._say(text)
        else:
            self._reader.add(text)
            self._idle = False
            next(self._parser, None)
        out, self._out = self._out, []
        return out

    def close(self, finished: bool = True) -> list[Piece]:
        """`finished` is false if the reply was cut off."""
        self._reader.ended, self._reader.finished, self._idle = True, finished, False
        return self.feed("")

    def _read(self, bare: bool) -> Parser[None]:
        reader, markers = self._reader, compiled(_MARKER)
        if bare:
            yield from reader.space()
            yield from self._try(unmarked(reader, self._tools))
        while True:
            found = markers.search(reader.text, reader.at, concurrent=False, partial=not reader.ended)
            reader.take(found.start() if found else len(reader.text))
            self._say(reader.drain())
            if not found or found.partial:
                if reader.ended:
                    return
                self._idle = reader.exhausted
                yield
                continue
            reader.take(found.end())
            index = (found.lastindex or 0) - 1
            if self._position.fence or self._position.head.lstrip().startswith(">"):
                continue
            if index < len(_PARSERS):
                yield from self._try(_PARSERS[index](reader))
            elif index == len(_PARSERS):
                yield from self._harmony_header()
            elif self._in_harmony:
                reader.drain()
                self._position = Position()

    def _try(self, parser: Leaks) -> Parser[None]:
        """A quoted call is read to its end too, so that no marker inside it is taken for a call of its own."""
        reader, before = self._reader, self._position.tail.rstrip()[-1:]
        self.in_call = True
        try:
            calls = [self._call(leak) for leak in (yield from parser)]
        except _UNUSABLE:
            return
        finally:
            self.in_call = False
        if not calls:
            return
        markup = reader.drain()
        gap = yield from reader.space()
        follows = bool((yield from reader.peek(_MARKER)))
        mid_sentence = (before.isalnum() or before in tuple(",，(（")) and "\n" not in gap and not follows
        if self._is_quoted() or (mid_sentence and not reader.exhausted):
            self._say(markup)
            self._after_example = True
        else:
            self._out.append(Found(calls, markup + (reader.drain() if follows or reader.exhausted else "")))
            self._position = Position()

    def _harmony_header(self) -> Parser[None]:
        """gpt-oss wraps all that it says: the channel `analysis` is reasoning, and a recipient makes a call."""
        reader = self._reader
        header = yield from reader.peek(r"(?:[\w =.-]|<\|(?:channel|constrain)\|>){0,200}<\|message\|>")
        if not header:
            return
        reader.take(header.end())
        recipient = re.search(r"to=([\w.-]+)", header[0])
        if self._in_harmony or not self._is_quoted():
            self._in_harmony, self._position = True, Position()
            self._kind = Thinking if "analysis" in header[0] and not recipient else Text
            if not recipient:
                reader.drain()
        if recipient:
            yield from self._try(harmony_call(reader, recipient[1]))

    def _is_quoted(self) -> bool:
        position = self._position
        line, indented = position.tail, position.head.isspace() and len(position.head.expandtabs(4)) >= 4
        lead = line.strip() or position.previous
        return bool(
            self._after_example
            or position.in_code
            or (indented and position.previous)
            or line.count('"') % 2
            or _OPEN_QUOTE.search(line)
            or (_EXAMPLE.search(lead) and not _INTENT.search(lead))
        )

    def _call(self, leak: Leak) -> ToolCall:
        name = leak.name if leak.name in self._tools else leak.name.removeprefix("functions.")
        if (schema := self._tools.get(name)) is None:
            raise NotACall
        return ToolCall("", name, jsonio.dumps(typed(leak.arguments, schema, schema)))

    def _say(self, text: str) -> None:
        if text:
            self._after_example = self._after_example and text.isspace()
            self._position.advance(text)
            self._out.append(self._kind(text))
