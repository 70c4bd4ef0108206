"""Helpers for filters that read a reply as it streams."""

import re
from collections.abc import Iterable

_FENCE = re.compile(r"[ \t>]*(?:[-*+] |\d+\. )?(`{3,}|~{3,})([^`]*)$")
_KEPT = 200


class Position:
    """Where the Markdown read so far has left off, in constant space."""

    def __init__(self) -> None:
        self.fence = ""
        #: The start and the end of the current line.
        self.head = self.tail = ""
        #: The end of the last line before it that was not blank.
        self.previous = ""
        self._ticks = 0

    @property
    def in_code(self) -> bool:
        return bool(self.fence) or self._ticks % 2 == 1

    def advance(self, text: str) -> None:
        *ended, rest = text.split("\n")
        for line in ended:
            self._extend(line)
            if match := _FENCE.match(self.head):
                if not self.fence:
                    self.fence = match[1]
                elif match[1].startswith(self.fence) and not match[2].strip():
                    self.fence = ""
            self.previous = self.tail.strip() or self.previous
            self.head, self.tail, self._ticks = "", "", 0
        self._extend(rest)

    def _extend(self, text: str) -> None:
        if "`" in text:
            self._ticks += len(re.findall("`+", text)) - (self.tail[-1:] == "`" == text[0])
        if len(self.head) < _KEPT:
            self.head += text[: _KEPT - len(self.head)]
        self.tail = (self.tail + text)[-_KEPT:]


def unfinished_start(text: str, markers: Iterable[str]) -> int:
    """Where an ending of `text` begins that could still grow into a marker; its length if there is none."""
    start = len(text)
    for marker in markers:
        at = text.find(marker[0], max(0, len(text) - len(marker) + 1))
        while at != -1 and at < start:
            if marker.startswith(text[at:]):
                start = at
                break
            at = text.find(marker[0], at + 1)
    return start
