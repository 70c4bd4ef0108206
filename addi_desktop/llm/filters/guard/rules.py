"""A model's guard settings, compiled."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import regex

from addi_desktop.config.types import ScrubSettings
from addi_desktop.errors import AddiError
from addi_desktop.i18n import Phrase
from addi_desktop.llm.filters.guard.javascript import PatternSyntaxError, translate

#: What an empty list stands for, as in the extension.
DEFAULT_PATTERNS = (r"<\s*/?\s*tool_call[^>]*>", r"<\s*/?\s*function_call[^>]*>")
#: How long the patterns may work on one reply, or on one request's earlier messages.
SECONDS = 2.0

Match = regex.Match[str]


class BadPattern(AddiError):
    """`number` counts from 1, and is 0 for the flags. `at` is where in the pattern the fault is, if anywhere."""

    def __init__(self, phrase: Phrase, number: int, at: int | None = None) -> None:
        super().__init__("guard_failed", phrase)
        self.number, self.at = number, at


class SlowPattern(BadPattern):
    def __init__(self, rule: "Rule") -> None:
        phrase = Phrase(
            "Output guard pattern {number} takes too long: {pattern} — Simplify it, or limit its repeats.",
            number=rule.number,
            pattern=rule.pattern,
        )
        super().__init__(phrase, rule.number)


class Deadline:
    """When searching must end. A long search lets other threads run; a brief one is cheaper if it does not."""

    __slots__ = ("end", "shares")

    def __init__(self, seconds: float, shares: bool = True) -> None:
        self.end, self.shares = time.perf_counter() + seconds, shares


@dataclass(frozen=True)
class Rule:
    """`twin` can never match, so a partial search with it finds the first place that more text could change.

    Its atomic group keeps it from trying the longer matches that a lazy repeat would never take.
    """

    number: int
    pattern: str
    compiled: regex.Pattern[str]
    twin: regex.Pattern[str]

    def search(self, using: regex.Pattern[str], text: str, at: int, partial: bool, deadline: Deadline) -> Match | None:
        try:
            if (left := deadline.end - time.perf_counter()) > 0:
                return using.search(text, at, None, deadline.shares, partial, left)
        except (TimeoutError, MemoryError):
            pass
        raise SlowPattern(self)

    def matches(self, text: str, at: int, deadline: Deadline) -> Iterator[Match]:
        """An empty match has nothing to keep from the client, and does not count."""
        while at < len(text) and (found := self.search(self.compiled, text, at, False, deadline)):
            if found.end() > found.start():
                yield found
            at = max(found.end(), found.start() + 1)


@dataclass(frozen=True)
class Rules:
    rules: tuple[Rule, ...]
    every_match: bool
    behind: int | None
    looks_around: bool

    def remove(self, text: str, deadline: Deadline) -> str:
        for rule in self.rules:
            if not rule.search(rule.compiled, text, 0, False, deadline):
                continue
            kept, at = [], 0
            for found in rule.matches(text, 0, deadline):
                kept.append(text[at : found.start()])
                at = found.end()
                if not self.every_match:
                    break
            text = "".join(kept) + text[at:]
        return text


def rules_of(settings: ScrubSettings) -> Rules:
    """Raises `BadPattern`: a guard that skipped a pattern would let through what it was meant to stop."""
    return _compile(tuple(settings.patterns), "".join(settings.flags.lower().split()) or "g")


@lru_cache(maxsize=64)
def _compile(patterns: tuple[str, ...], flags: str) -> Rules:
    if not set(flags) <= set("dgimsuvy"):
        raise BadPattern(Phrase("The output guard's flags may only be the letters d, g, i, m, s, u, v and y."), 0)
    options = regex.V1 | (regex.IGNORECASE if "i" in flags else 0)
    rules, behind, looks_around = [], list[int | None](), False
    for number, pattern in enumerate(patterns if any(map(str.strip, patterns)) else DEFAULT_PATTERNS, 1):
        if not pattern.strip():
            continue
        try:
            source, needs, looks = translate(pattern, flags)
            # WORKAROUND: `regex` misses that a repeated group reached the end, unless a character must follow.
            one_more = "(?s:.)" if regex.search(r"\)[*+?{]", pattern) else ""
            compiled, twin = (
                regex.compile(f"(?-f:{form})", options, cache_pattern=False)
                for form in (source, f"(?>{source}){one_more}(?!)")
            )
        except PatternSyntaxError as error:
            raise _unusable(number, error.cause, error.at) from None
        except regex.error as error:
            raise _unusable(number, str(error).partition(" at position")[0], 0) from None
        rules.append(Rule(number, pattern, compiled, twin))
        behind.append(needs)
        looks_around |= looks
    return Rules(tuple(rules), "g" in flags, None if None in behind else max(filter(None, behind)), looks_around)


def _unusable(number: int, cause: object, at: int) -> BadPattern:
    phrase = Phrase(
        "Output guard pattern {number} has an error at character {column}: {cause}.",
        number=number,
        column=at + 1,
        cause=cause,
    )
    return BadPattern(phrase, number, at)
