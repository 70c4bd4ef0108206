"""Lets a parser be written as if it had the whole text.

A parser is a generator that yields when it needs more. It never goes back, so its time is linear, and what it decides
cannot depend on how the text was cut.
"""

from collections.abc import Generator
from functools import cache
from typing import TypeVar

import regex

T = TypeVar("T")
Parser = Generator[None, None, T]
Match = regex.Match[str]


class NotACall(Exception):
    pass


@cache
def compiled(token: str) -> regex.Pattern[str]:
    return regex.compile(token, regex.DOTALL)


class Reader:
    """A token is a pattern of bounded length, no match of which is the start of another.

    `taken` gathers all that has been read, for as long as it may turn out to be ordinary text.
    """

    def __init__(self) -> None:
        self.text, self.at = "", 0
        self.taken: list[str] = []
        self.ended = False
        #: The model ended the text itself, so a closing marker may be missing only because it was a stop token.
        self.finished = False
        #: The names of tools, as soon as they are read: what tokens captured as `tool`.
        self.names: list[str] = []

    @property
    def exhausted(self) -> bool:
        return self.at == len(self.text)

    def add(self, text: str) -> None:
        self.text, self.at = self.text[self.at :] + text, 0

    def take(self, end: int) -> str:
        piece, self.at = self.text[self.at : end], end
        self.taken.append(piece)
        return piece

    def since(self, start: int) -> str:
        """What has been read since `taken` had this length."""
        return "".join(self.taken[start:])

    def drain(self) -> str:
        text, self.taken = "".join(self.taken), []
        return text

    def space(self) -> Parser[str]:
        pieces = []
        while True:
            blank = compiled(r"\s*").match(self.text, self.at, concurrent=False)
            pieces.append(self.take(blank.end() if blank else self.at))
            if self.ended or not self.exhausted:
                return "".join(pieces)
            yield

    def peek(self, token: str) -> Parser[Match | None]:
        pattern = compiled(token)
        while (found := pattern.match(self.text, self.at, concurrent=False, partial=not self.ended)) and found.partial:
            yield
        if found and (name := found.groupdict().get("tool")):
            self.names.append(name)
        return found

    def accept(self, token: str) -> Parser[Match | None]:
        """The token, if it is next after any space."""
        yield from self.space()
        if found := (yield from self.peek(token)):
            self.take(found.end())
        return found

    def expect(self, token: str) -> Parser[Match]:
        if found := (yield from self.accept(token)):
            return found
        raise NotACall

    def closing(self, token: str) -> Parser[None]:
        if not (yield from self.accept(token)) and not (self.finished and self.exhausted):
            raise NotACall

    def until(self, token: str) -> Parser[tuple[str, str]]:
        """The text before the token, and the token."""
        pattern, pieces = compiled(token), []
        while True:
            found = pattern.search(self.text, self.at, concurrent=False, partial=not self.ended)
            pieces.append(self.take(found.start() if found else len(self.text)))
            if found and not found.partial:
                return "".join(pieces), self.take(found.end())
            if self.ended:
                raise NotACall
            yield

    def value(self, closer: str, following: str) -> Parser[str]:
        """Raw text. A closer that the call does not go on after is part of it, as in a file about such markup."""
        pieces: list[str] = []
        while True:
            text, end = yield from self.until(closer)
            gap = yield from self.space()
            if (yield from self.peek(following)):
                return "".join(pieces) + text
            pieces += (text, end, gap)

    def bracketed(self) -> Parser[str]:
        """A JSON or Python literal, up to the bracket that closes it. Markup outside a string gives it up."""
        yield from self.space()
        start, depth = len(self.taken), 1
        yield from self.expect(r"[\[{(]")
        while depth:
            found = compiled(r"""[\[\]{}()"'<`]""").search(self.text, self.at, concurrent=False)
            self.take(found.start() if found else len(self.text))
            if (found and found[0] in "<`") or (not found and self.ended):
                raise NotACall
            if not found:
                yield
            elif (mark := self.take(found.end())) in "\"'":
                yield from self._string(mark)
            else:
                depth += 1 if mark in "[{(" else -1
        return self.since(start)

    def _string(self, quote: str) -> Parser[None]:
        inside = compiled(rf"(?:[^{quote}\\]++|\\.){{0,1000}}+")
        while True:
            run = inside.match(self.text, self.at, concurrent=False)
            progress = self.take(run.end() if run else self.at)
            if self.text.startswith(quote, self.at):
                self.take(self.at + 1)
                return
            if not progress or self.exhausted:
                if self.ended:
                    raise NotACall
                yield
