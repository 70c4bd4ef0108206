"""What the script scanners share: a cursor, the places for values, and which of them reach code."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

#: Stands in a script where a value belongs. No script can hold it.
HOLE = "\0"
#: What can hold a value: a hole (by position), a variable, or a file (as `>name`).
Carrier = int | str


class Value(NamedTuple):
    """`variable` is the environment variable that holds `text`. If `optional`, an empty bare word disappears."""

    text: str
    variable: str
    optional: bool


Spot = Callable[[Value], str]


class ScriptScanner:
    """Reads a script once. A hole is safe only if it was given a spot and nothing leads from it to code.

    `spots` say how to write the value at each hole, and `edits` what else to change (start, end, new text).
    At `operands` a value that starts with a dash would be an option that runs code.
    `computed` is what arithmetic reads. It is code too, but may come from a variable that holds a program's `results`.
    """

    def __init__(self, text: str) -> None:
        self.text, self.at = text, 0
        self.spots: dict[int, Spot] = {}
        self.edits: list[tuple[int, int, str]] = []
        self.operands: set[Carrier] = set()
        self.code: set[Carrier] = set()
        self.computed: set[Carrier] = set()
        self.results: set[Carrier] = set()
        self.flows: defaultdict[Carrier, set[Carrier]] = defaultdict(set)

    def scan(self) -> None:
        """In a language that Addi does not know, no place is safe."""

    def unsafe(self) -> set[int]:
        reached = self._leading_to(self.code, set()) | self._leading_to(self.computed, self.results)
        return {at for at in self.holes(0, len(self.text)) if at in reached or at not in self.spots}

    def _leading_to(self, ends: set[Carrier], barriers: set[Carrier]) -> set[Carrier]:
        reached, waiting = set(ends), list(ends)
        while waiting:
            waiting += (new := self.flows[waiting.pop()] - reached - barriers)
            reached |= new
        return reached

    def holes(self, start: int, end: int) -> list[int]:
        return [match.start() for match in re.compile(HOLE).finditer(self.text, start, end)]

    def take(self, pattern: str) -> str:
        """Moves past the pattern, if it is next, and returns the text."""
        match = re.compile(pattern, re.DOTALL).match(self.text, self.at)
        self.at = match.end() if match else self.at
        return match[0] if match else ""

    def sees(self, pattern: str) -> bool:
        return bool(re.compile(pattern, re.DOTALL).match(self.text, self.at))

    def more(self) -> bool:
        return self.at < len(self.text)

    def place(self, spot: Spot) -> int:
        """Moves past the hole that is next."""
        self.spots[self.at] = spot
        self.at += 1
        return self.at - 1

    def comment(self, pattern: str) -> bool:
        start = self.at
        found = self.take(pattern)
        self.spots.update(dict.fromkeys(self.holes(start, self.at), lambda _: ""))
        return bool(found)

    def escape(self, start: int, end: int, pattern: str, prefix: str) -> None:
        self.edits += [(m.start(), m.start(), prefix) for m in re.compile(pattern).finditer(self.text, start, end)]


def union(groups: Iterable[Iterable[Carrier]]) -> set[Carrier]:
    return {carrier for group in groups for carrier in group}
