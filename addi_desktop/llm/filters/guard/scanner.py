"""Finds the first match in text that arrives in pieces, and releases only what can be no part of one."""

from copy import copy
from dataclasses import dataclass
from typing import NamedTuple

from addi_desktop.llm.events import Finish
from addi_desktop.llm.filters.guard.rules import Deadline, Match, Rule, Rules

#: Past this much held text, a scan waits until the text has grown by a sixteenth, which keeps the total time linear.
_LONG_HOLD = 2048
#: WORKAROUND: a partial search of plain prose can take quadratic time, so a long piece is read a slice at a time.
_SLICE = 128
#: A search that takes longer is no short cut.
_BRIEF_SECONDS = 0.00005


class Hit(NamedTuple):
    rule: Rule
    match: Match

    def captured(self, group: int | None) -> str:
        return (self.match[group] or "").strip() if group is not None and group <= self.match.re.groups else ""


@dataclass(slots=True)
class Matched(Finish):
    """Ends a reply that the guard has cut short."""

    hit: Hit


class Scanner:
    """Once there is a `hit`, everything before it has been released and the scanner has finished."""

    def __init__(self, rules: Rules) -> None:
        self.hit: Hit | None = None
        self._rules = rules
        #: The held text starts at `_at`. What comes before has been released, and is there to look behind at.
        self._text, self._at = "", 0
        #: What has not been looked at yet starts at `_next`.
        self._waiting, self._next = "", 0
        self._due = 0
        self._safe: list[str] = []
        #: This much of the held text has been released already, at a pause.
        self._early = 0

    def lets_pass(self, piece: str) -> bool:
        """Takes the piece if nothing is held and no match can start in it, as with nearly all. Otherwise, `add` it."""
        at, behind = self._at, self._rules.behind
        if at < len(self._text) or self._next < len(self._waiting) or self._early or not behind or len(piece) > _SLICE:
            return False
        text = self._text + piece
        try:
            for rule in self._rules.rules:
                found = rule.compiled.search(text, at, None, False, True, _BRIEF_SECONDS)
                if found and not (found.partial and found.start() == len(text)):
                    return False
        except (TimeoutError, MemoryError):
            return False
        self._text = text[-behind:]
        self._at = len(self._text)
        return True

    def add(self, text: str) -> bool:
        """Whether a scan is due."""
        self._waiting, self._next = self._waiting[self._next :] + text, 0
        return len(self._waiting) >= self._due

    def scan(self, final: bool, deadline: Deadline) -> str:
        """The text that has become safe. After `SlowPattern` it may be tried again with more time."""
        while not self.hit:
            end = len(self._waiting) if final else self._next + max(_SLICE, self._due)
            self._step(self._text + self._waiting[self._next : end], final, deadline)
            self._next = end
            if end >= len(self._waiting):
                break
        safe, self._safe = "".join(self._safe), []
        early, self._early = self._early, max(0, self._early - len(safe))
        return safe[early:]

    def pause(self, deadline: Deadline) -> str:
        """Scans as if the text had ended. Should it go on after all, a match across the pause is still a hit."""
        ended = copy(self)
        ended._safe = self._safe.copy()
        safe = ended.scan(True, deadline)
        self.hit, self._early = ended.hit, self._early + len(safe)
        return safe

    def _step(self, text: str, final: bool, deadline: Deadline) -> None:
        at, safe, hit = self._at, len(text), None
        for rule in self._rules.rules:
            if not final:
                # With no whole match anywhere, which is the common case, one search finds the unfinished one.
                unsettled = rule.search(rule.compiled, text, at, True, deadline)
                whole = unsettled is not None and not unsettled.partial
                if whole:
                    unsettled = rule.search(rule.twin, text, at, True, deadline)
                if unsettled and unsettled.start() < safe:
                    safe, hit = unsettled.start(), None
                if not whole:
                    continue
            if (found := next(rule.matches(text, at, deadline), None)) and found.start() < safe:
                safe, hit = found.start(), Hit(rule, found)
        behind = self._rules.behind
        cut = safe - behind if behind is not None and safe > behind else 0
        held = len(text) - safe
        self._text, self._at, self.hit = text[cut:], safe - cut, hit
        self._due = held // 16 if held > _LONG_HOLD else 0
        self._safe.append(text[at:safe])
