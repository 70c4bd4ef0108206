"""Puts a model's arguments into a script's literals, byte for byte.

A scanner reads the script with a hole for each value. Into a literal or a command's argument, the value goes by
reference or fully escaped. Anywhere else only a number or a boolean is accepted. What the script then does with the
value is not followed: see `text_rule`.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from addi_desktop.errors import AddiError
from addi_desktop.i18n import Phrase
from addi_desktop.tools.actions.scripts.literals import JavaScript, Python
from addi_desktop.tools.actions.scripts.posix import Posix
from addi_desktop.tools.actions.scripts.powershell import PowerShell
from addi_desktop.tools.actions.scripts.programs import HOLE
from addi_desktop.tools.actions.scripts.scan import Cmd, ScriptScanner, Value

_PLAIN = re.compile(r"-?[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]+)?|[Tt]rue|[Ff]alse")
LANGUAGES = {"sh": Posix, "powershell": PowerShell, "python": Python, "javascript": JavaScript, "cmd": Cmd}


class Argument(NamedTuple):
    """The value of the expression `source`. It is not `free` if the author listed its values, or marked it as code."""

    source: str
    line: int
    text: str = ""
    free: bool = True
    optional: bool = True


Parts = Sequence[str | Argument]


def scan(language: str, text: str) -> ScriptScanner:
    scanner = LANGUAGES.get(language, ScriptScanner)(text)
    try:
        scanner.scan()
    except RecursionError:
        return scan("", text)
    return scanner


def misplaced(language: str, parts: Parts) -> list[Argument]:
    """The free arguments that stand outside a literal, or as the command."""
    scanner, holes = _with_holes(language, parts)
    found = (parts[index] for at, index in holes.items() if at not in scanner.spots)
    return [part for part in found if isinstance(part, Argument) and part.free]


def advice(argument: Argument) -> Phrase:
    return Phrase(
        "{expression} stands outside a literal or as the command, so it may only be a number, true or false. "
        "For other text, make it a quoted argument or read the input's INPUT_ variable. "
        "If it is meant to be run, mark the input with code: true.",
        expression=f"${{{{ {argument.source} }}}}",
    )


def render(language: str, parts: Parts) -> tuple[str, dict[str, str]]:
    """The script, and the environment variables that it refers to."""
    parts = list(parts)
    while True:
        scanner, holes = _with_holes(language, parts)
        arguments = {at: part for at, index in holes.items() if isinstance(part := parts[index], Argument)}
        if not (pasted := {at: argument for at, argument in arguments.items() if at not in scanner.spots}):
            break
        for at, argument in pasted.items():  # What is pasted here is then read as part of the script.
            if argument.free and not _PLAIN.fullmatch(argument.text):
                phrase = Phrase("Line {line}: {cause}", line=argument.line, cause=advice(argument))
                raise AddiError("unsafe_argument", phrase)
            parts[holes[at]] = argument.text
    names: dict[str, str] = {}
    edits, variables = list(scanner.edits), {}
    for at, argument in arguments.items():
        name = names.setdefault(argument.text, f"ADDI_VALUE_{len(names) + 1}")
        edits.append((at, at + 1, scanner.spots[at](Value(argument.text, name, argument.optional))))
        if language in ("sh", "powershell"):
            variables[name] = argument.text
    pieces, done = [], 0
    for start, end, text in sorted(edits, key=lambda edit: edit[:2]):
        pieces += [scanner.text[done:start], text]
        done = end
    return "".join(pieces) + scanner.text[done:], variables


def _with_holes(language: str, parts: Parts) -> tuple[ScriptScanner, dict[int, int]]:
    """Also gives the index of the part at each hole."""
    text = "".join(part.replace(HOLE, "") if isinstance(part, str) else HOLE for part in parts)
    indexes = [index for index, part in enumerate(parts) if isinstance(part, Argument)]
    scanner = scan(language, text) if indexes else ScriptScanner(text)
    return scanner, dict(zip(scanner.holes(0, len(text)), indexes, strict=True))
