"""Puts a model's arguments into a script as data, never as code.

A scanner reads the script with a hole for each value. Where it finds a place that takes any text, the value goes there
by reference or fully escaped. Anywhere else only a number or a boolean is accepted.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from addi_desktop.errors import AddiError
from addi_desktop.i18n import Phrase
from addi_desktop.tools.actions.scripts.literals import JavaScript, Python
from addi_desktop.tools.actions.scripts.posix import Posix
from addi_desktop.tools.actions.scripts.powershell import PowerShell
from addi_desktop.tools.actions.scripts.scan import HOLE, ScriptScanner, Value

_PLAIN = re.compile(r"-?[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]+)?|[Tt]rue|[Ff]alse")
#: Each language's scanner, and how it reads an environment variable.
_LANGUAGES: dict[str, tuple[type[ScriptScanner], str]] = {
    "sh": (Posix, '"$VALUE"'),
    "powershell": (PowerShell, "$env:VALUE"),
    "python": (Python, 'os.environ["VALUE"]'),
    "javascript": (JavaScript, "process.env.VALUE"),
    "cmd": (ScriptScanner, "!VALUE! (setlocal EnableDelayedExpansion)"),
    "": (ScriptScanner, "VALUE"),
}


class Argument(NamedTuple):
    """The value of the expression `source`. It is not `free` if the author listed every value that it can have."""

    source: str
    text: str = ""
    free: bool = True
    optional: bool = True


Parts = Sequence[str | Argument]


def unsafe_places(language: str, parts: Parts) -> list[int]:
    """The indexes of the arguments that stand where they could be run."""
    scanner, holes = _scan(language, parts)
    return sorted(holes[at] for at in scanner.unsafe())


def advice(language: str, source: str) -> Phrase:
    return Phrase(
        "{expression} stands where its text could run as code, so it may only be a number, true or false. "
        "For other text, add this to the step and read {variable} in the script:\nenv:\n  VALUE: {expression}",
        expression=f"${{{{ {source} }}}}",
        variable=_LANGUAGES[language][1],
    )


def render(language: str, parts: Parts) -> tuple[str, dict[str, str]]:
    """The script, and the environment variables that it refers to."""
    parts = list(parts)
    while True:
        scanner, holes = _scan(language, parts)
        arguments = {at: part for at, index in holes.items() if isinstance(part := parts[index], Argument)}
        if not (unsafe := sorted(scanner.unsafe())):
            break
        for at in unsafe:  # What is pasted here is then read as part of the script.
            if arguments[at].free and not _PLAIN.fullmatch(arguments[at].text):
                raise AddiError("unsafe_argument", advice(language, arguments[at].source))
            parts[holes[at]] = arguments[at].text
    names: dict[str, str] = {}
    edits, variables = list(scanner.edits), {}
    for at, argument in arguments.items():
        if at in scanner.operands and re.match(r"-(?![0-9])[A-Za-z-]", argument.text) and argument.free:
            raise AddiError("unsafe_argument", advice(language, argument.source))
        name = names.setdefault(argument.text, f"ADDI_VALUE_{len(names) + 1}")
        edits.append((at, at + 1, scanner.spots[at](Value(argument.text, name, argument.optional))))
        if language in ("sh", "powershell"):
            variables[name] = argument.text
    pieces, done = [], 0
    for start, end, text in sorted(edits, key=lambda edit: edit[:2]):
        pieces += [scanner.text[done:start], text]
        done = end
    return "".join(pieces) + scanner.text[done:], variables


def _scan(language: str, parts: Parts) -> tuple[ScriptScanner, dict[int, int]]:
    """Also gives the index of the part at each hole."""
    texts = [part.replace(HOLE, "") if isinstance(part, str) else HOLE for part in parts]
    scanner = _LANGUAGES[language][0]("".join(texts))
    indexes = [index for index, part in enumerate(parts) if isinstance(part, Argument)]
    if indexes:
        try:
            scanner.scan()
        except RecursionError:
            scanner = ScriptScanner(scanner.text)
    return scanner, dict(zip(scanner.holes(0, len(scanner.text)), indexes, strict=True))
