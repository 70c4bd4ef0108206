"""What the script scanners share: a cursor, the places for values, and the commands that were read."""

import re
from collections.abc import Callable
from typing import NamedTuple

from addi_desktop.tools.actions.scripts.programs import HOLE, UNKNOWN, Kind, Word, from_program, mentions

#: Variables that name a folder or file which no argument chooses.
FIXED_PATHS = r"(?i:(env:)?((GITHUB|ADDI|RUNNER)_[A-Z_]+|HOME|USERPROFILE|PWD)|PSScriptRoot)"


class Value(NamedTuple):
    """`variable` is the environment variable that holds `text`. If `optional`, an empty bare word disappears."""

    text: str
    variable: str
    optional: bool


Spot = Callable[[Value], str]


class ScriptScanner:
    """Reads a script once. `spots` say how to write a value at each hole that takes any text.

    `edits` are what else must change for that: a start, an end and the new text.
    """

    #: Where the command in a value such as `a[$(command)]` is run, and what evaluates text other than a command.
    computing = r"(?!)"
    evaluating = r"\b(system|exec|execute|eval|popen\d?|spawn|qx|shell_exec|passthru)\b|`|%x\W"

    def __init__(self, text: str) -> None:
        self.text, self.at = text, 0
        self.spots: dict[int, Spot] = {}
        self.edits: list[tuple[int, int, str]] = []
        self.commands: list[list[Word]] = []
        self._prose = bytearray(len(text))

    def scan(self) -> None:
        """In a language that Addi does not know, no hole gets a spot, and each line may be a command."""
        for line in re.finditer(r"[^\n&|;()]+", self.text):
            words = re.compile(r"[^\s\"'@,]+").finditer(self.text, *line.span())
            self.command([Word(word.start(), word[0]) for word in words])

    def mentions(self, read_only: bool) -> list[tuple[int, Kind, str, str]]:
        """Where each thing is named, its kind, its spelling, and the program or the fixed file."""
        found = [(w.start, kind, value) for words in self.commands for w, kind, value in mentions(words, read_only)]
        patterns: dict[Kind, str] = {"evaluator": self.evaluating, "arithmetic": self.computing}
        for kind, pattern in patterns.items():
            found += ((m.start(), kind, "") for m in re.finditer(pattern, self.text) if not self._prose[m.start()])
        return [(at, kind, self._spelling(at), value) for at, kind, value in sorted(found)]

    def _spelling(self, at: int) -> str:
        word = re.split(r"[\s;|&,)\]]|(?<=\w)\(", self.text[at : at + 200].lstrip())[0].strip("'\"`")
        return re.sub(f"[{HOLE}{UNKNOWN}]", "${{ }}", word)

    def command(self, words: list[Word]) -> None:
        starts = [0, *(at + 1 for at, word in enumerate(words) if word.text in ("-exec", "-execdir", "-ok"))]
        for start, end in zip(starts, [*starts[1:], None], strict=True):
            self.commands.append(words[start:end])
            for program in from_program(words[start:end])[:1]:
                self.refuse(program.holes)

    def refuse(self, holes: list[int]) -> None:
        for at in holes:
            self.spots.pop(at, None)

    def holes(self, start: int, end: int) -> list[int]:
        return [match.start() for match in re.compile(HOLE).finditer(self.text, start, end)]

    def take(self, pattern: str) -> str:
        """Moves past the pattern, if it is next, and returns the text."""
        match = re.compile(pattern, re.DOTALL).match(self.text, self.at)
        self.at = match.end() if match else self.at
        return match[0] if match else ""

    def prose(self, pattern: str) -> str:
        """Takes text that is no code."""
        found = self.take(pattern)
        self._prose[self.at - len(found) : self.at] = b"\1" * len(found)
        return found

    def comment(self, pattern: str) -> bool:
        start, found = self.at, self.prose(pattern)
        self.spots.update(dict.fromkeys(self.holes(start, self.at), lambda _: ""))
        return bool(found)

    def variable(self, name: str) -> str:
        """What a word holds in its place."""
        return "~" if re.fullmatch(FIXED_PATHS, name) else UNKNOWN

    def sees(self, pattern: str) -> bool:
        return bool(re.compile(pattern, re.DOTALL).match(self.text, self.at))

    def more(self) -> bool:
        return self.at < len(self.text)

    def place(self, word: Word, spot: Spot) -> None:
        """Moves past the hole that is next."""
        self.spots[self.at] = spot
        word.holes.append(self.at)
        word.text += self.take(HOLE)

    def escape(self, start: int, end: int, pattern: str, prefix: str) -> None:
        self.edits += [(m.start(), m.start(), prefix) for m in re.compile(pattern).finditer(self.text, start, end)]


class Cmd(ScriptScanner):
    """It reads a line again after filling in `%NAME%`, and after `!NAME!` in these."""

    evaluating = rf"(?i)(?<![\w%])%(?!{FIXED_PATHS}%|errorlevel%)\w[^%\n]*%|\w%\w+%|\bcall\b|\bfor /f|!\w+![^!\n]*\|"
