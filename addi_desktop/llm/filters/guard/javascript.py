"""Rewrites a JavaScript pattern for the `regex` module, so that it matches what it matches in JavaScript."""

import re
from contextlib import suppress
from typing import NamedTuple

import regex

from addi_desktop.i18n import Phrase

MAX_LENGTH = 4000
MAX_DEPTH = 30
#: The engine unrolls the least count of each repeat, so nested counts multiply into memory.
MAX_UNROLLED = 20_000

_LINE_END = r"\n\r\u2028\u2029"
_WORD = "[0-9A-Za-z_]"
_SETS = {
    "d": "0-9",
    "w": _WORD[1:-1],
    "s": r"\t-\r \xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff",
}
_CONTROLS = {"t": "\t", "n": "\n", "v": "\v", "f": "\f", "r": "\r", "b": "\b"}
_BOUNDARIES = {
    r"\b": f"(?:(?<!{_WORD})(?={_WORD})|(?<={_WORD})(?!{_WORD}))",
    r"\B": f"(?:(?<={_WORD})(?={_WORD})|(?<!{_WORD})(?!{_WORD}))",
}
_NAME = r"(?!\d)[\w$]+"
_CAPTURES = re.compile(rf"\\.|\[(?:\\.|[^\]\\])*\]|(\((?!\?)|\(\?<({_NAME})>)", re.DOTALL)
_REPEAT = r"(?:[*+?]|\{(\d+)(?:,(\d*))?\})\??"


class PatternSyntaxError(Exception):
    def __init__(self, cause: Phrase, at: int) -> None:
        super().__init__(cause, at)
        self.cause, self.at = cause, at


class Translation(NamedTuple):
    """`behind` is how much earlier text a match can depend on, or None for any amount.

    A pattern that `looks_around` depends on where the text starts or ends, or on what stands beside the match.
    """

    source: str
    behind: int | None
    looks_around: bool


def translate(pattern: str, flags: str) -> Translation:
    """The flag `i` is left to the caller. Group numbers stay as they are."""
    if len(pattern) > MAX_LENGTH:
        raise PatternSyntaxError(Phrase("it is longer than {count} characters", count=MAX_LENGTH), MAX_LENGTH)
    parser = _Parser(pattern, flags)
    source, _ = parser.alternatives(flags, 0)
    if parser.at < len(pattern):
        raise PatternSyntaxError(Phrase("this bracket closes nothing"), parser.at)
    return Translation(rf"\A(?:{source})" if "y" in flags else source, parser.behind, parser.looks_around)


class _Parser:
    def __init__(self, pattern: str, flags: str) -> None:
        self.pattern, self.at, self.nested_sets = pattern, 0, "v" in flags
        self.names = [found[2] for found in _CAPTURES.finditer(pattern) if found[1]]
        self.behind: int | None = 1
        self.looks_around = "y" in flags
        self._opened, self._closed = 0, set[int]()

    def take(self, token: str) -> re.Match[str] | None:
        if found := re.compile(token, re.DOTALL).match(self.pattern, self.at):
            self.at = found.end()
        return found

    def alternatives(self, flags: str, depth: int) -> tuple[str, int]:
        """The translation, and its size once unrolled."""
        parts, size = [], 0
        while self.at < len(self.pattern) and self.pattern[self.at] != ")":
            if self.take(r"\|"):
                parts.append("|")
                continue
            if assertion := self.take(r"[$^]|\\[bB]"):
                parts.append(self._assertion(assertion[0], flags))
                continue
            atom, weight = self._atom(flags, depth)
            if repeat := self.take(_REPEAT):
                if max(len(repeat[1] or ""), len(repeat[2] or "")) > 9:
                    raise PatternSyntaxError(Phrase("it repeats too many times"), repeat.start())
                if repeat[2] and int(repeat[2]) < int(repeat[1]):
                    raise PatternSyntaxError(Phrase("this range is out of order"), repeat.start())
                atom, weight = atom + repeat[0], weight * (int(repeat[1] or repeat[0][0] == "+") + 1)
            parts.append(atom)
            size += weight
            if size > MAX_UNROLLED:
                raise PatternSyntaxError(Phrase("it repeats too many times"), self.at - 1)
        return "".join(parts), max(size, 1)

    def _assertion(self, token: str, flags: str) -> str:
        self.looks_around = self.looks_around or token in "^$"
        other = f"[^{_LINE_END}]" if "m" in flags else "(?s:.)"
        return _BOUNDARIES.get(token) or (f"(?<!{other})" if token == "^" else f"(?!{other})")

    def _atom(self, flags: str, depth: int) -> tuple[str, int]:
        start = self.at
        if self.take(_REPEAT):
            raise PatternSyntaxError(Phrase("there is nothing to repeat"), start)
        if self.take(r"\("):
            return self._group(start, flags, depth + 1)
        if self.take(r"\."):
            return "(?s:.)" if "s" in flags else f"[^{_LINE_END}]", 1
        if self.take(r"\["):
            return self._set(start, depth + 1), 1
        return self._reference() or self._named_set() or _literal(self._character()), 1

    def _group(self, start: int, flags: str, depth: int) -> tuple[str, int]:
        if depth > MAX_DEPTH:
            raise PatternSyntaxError(Phrase("it is nested too deeply"), start)
        number = 0
        if look := self.take(r"\?<?[=!]"):
            opening, self.looks_around = f"({look[0]}", True
        elif switch := self.take(r"\?([ims]*)(?:-([ims]+))?:"):
            flags = "".join({*flags, *switch[1]} - set(switch[2] or ""))
            opening = "(?i:" if "i" in flags else "(?-i:"
        elif self.take(rf"\?<{_NAME}>|(?!\?)"):
            opening, number = "(", self._opened + 1
            self._opened = number
        else:
            raise PatternSyntaxError(Phrase("JavaScript has no such group; flags have their own field"), start)
        inner, size = self.alternatives(flags, depth)
        if not self.take(r"\)"):
            raise PatternSyntaxError(Phrase("this bracket is never closed"), start)
        self._closed.add(number)
        if opening.startswith("(?<") and self.behind is not None:
            unbounded = re.search(r"[*+{]|\\[k1-9]", self.pattern[start : self.at])
            self.behind = None if unbounded else self.behind + self.at - start
        return f"{opening}{inner})", size

    def _reference(self) -> str:
        """In JavaScript a group that has not matched stands for the empty string."""
        start = self.at
        if any(self.names) and (named := self.take(rf"\\k<({_NAME})>")):
            numbers = [number for number, name in enumerate(self.names, 1) if name == named[1]]
            if not numbers:
                raise PatternSyntaxError(Phrase("no group has this name"), start)
        elif (numbered := self.take(r"\\([1-9][0-9]{0,8})")) and int(numbered[1]) <= len(self.names):
            numbers = [int(numbered[1])]
        else:
            self.at = start
            return ""
        return "(?:" + "".join(rf"(?({n})\g<{n}>)" for n in numbers if n in self._closed) + ")"

    def _named_set(self) -> str:
        if found := self.take(r"\\[dwsDWS]"):
            return f"[{'^' * found[0].isupper()}{_SETS[found[0][1].lower()]}]"
        if found := self.take(r"\\[pP]\{[\w=]+\}"):
            with suppress(regex.error):
                return str(regex.compile(found[0]).pattern)
            raise PatternSyntaxError(Phrase("Unicode has no such property"), found.start())
        return ""

    def _set(self, start: int, depth: int) -> str:
        if depth > MAX_DEPTH:
            raise PatternSyntaxError(Phrase("it is nested too deeply"), start)
        negated, items = bool(self.take(r"\^")), []
        while not self.take(r"\]"):
            at = self.at
            if at == len(self.pattern):
                raise PatternSyntaxError(Phrase("this bracket is never closed"), start)
            if self.nested_sets and (token := self.take(r"\[|--|&&")):
                items.append(self._set(at, depth + 1) if token[0] == "[" else token[0])
            elif named := self._named_set():
                items.append(named)
            else:
                low = self._character()
                dash = r"-(?![-\]])" if self.nested_sets else r"-(?!\]|\\[dwsDWS]|\\[pP]\{|\Z)"
                high = self._character() if self.take(dash) else low
                if high < low:
                    raise PatternSyntaxError(Phrase("this range is out of order"), at)
                items.append(_literal(low) if high == low else f"{_literal(low)}-{_literal(high)}")
        if not items:
            return "(?s:.)" if negated else "(?!)"
        # WORKAROUND: `regex` misreads a set that holds a class and its opposite, as in the common [\s\S].
        if not {"--", "&&"} & set(items) and any(_opposite(item) in items for item in items):
            return "(?!)" if negated else "(?s:.)"
        return f"[{'^' * negated}{''.join(items)}]"

    def _character(self) -> str:
        if found := self.take(r"(?i:\\u(d[89ab][0-9a-f]{2})\\u(d[c-f][0-9a-f]{2}))"):
            return bytes.fromhex(found[1] + found[2]).decode("utf-16-be")
        if found := self.take(r"\\(x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|u\{0*(?:10|[0-9a-fA-F]?)[0-9a-fA-F]{1,4}\})"):
            return chr(int(found[1][1:].strip("{}"), 16))
        if found := self.take(r"\\([0-3][0-7]{0,2}|[4-7][0-7]?)"):
            return chr(int(found[1], 8))
        if found := self.take(r"\\c([A-Za-z])"):
            return chr(ord(found[1]) % 32)
        if found := self.take(r"\\([^c])|([^\\]|\\(?=c))"):
            return found[2] or _CONTROLS.get(found[1], found[1])
        raise PatternSyntaxError(Phrase("nothing follows this backslash"), self.at)


def _literal(character: str) -> str:
    return character if character.isalnum() else f"\\U{ord(character):08x}"


def _opposite(item: str) -> str:
    return "[" + item[2:] if item.startswith("[^") else r"\p" + item[2:] if item.startswith(r"\P") else ""
