"""The rule that keeps arguments from being run: a tool that evaluates text takes only plain words.

No value is followed through variables, files or steps. It is enough that a script names an evaluator.
"""

import os
import re
import sys
import unicodedata
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import NamedTuple

from addi_desktop.errors import AddiError
from addi_desktop.i18n import Phrase
from addi_desktop.tools.actions import scripts
from addi_desktop.tools.actions.action import ActionStep, CompositeAction
from addi_desktop.tools.actions.expressions.template import Expression
from addi_desktop.tools.actions.scripts.programs import HOLE, UNKNOWN, Kind
from addi_desktop.tools.actions.shells import Shell, shell_named
from addi_desktop.tools.environment import find_program

IS_WINDOWS = sys.platform == "win32"
#: A script is read once for each option of a choice. A choice with more counts as unknown text.
_MAX_OPTIONS = 20
#: An option that leaves no quote or comment open.
_CLOSED = re.compile(r"""([^'"`#\\]|'[^']*'|"[^"]*")*+""")
#: These run only text of one shape, so they need not narrow a tool to plain words.
_SHAPES = {"arithmetic": r"(?s)[^\[]*+\[(?>.*?(\$[({]|`|[<>]\()).*\]", "options": r"--?[A-Za-z]"}


class _Mention(NamedTuple):
    """`source` is the `uses` that leads to it, if any. `value` is a program, or the fixed file that is run."""

    kind: Kind
    name: str
    value: str
    source: str
    line: int
    shell: Shell | None = None

    @property
    def place(self) -> Phrase:
        if self.source:
            return Phrase("{name} on line {line} of {path}", name=self.name, line=self.line, path=self.source)
        return Phrase("{name} on line {line}", name=self.name, line=self.line)


def is_plain(text: str) -> bool:
    """Marks are part of the letters of many scripts."""
    return text[:1] != "-" and all(c in "._-/:@+," or unicodedata.category(c)[0] in "LMN" for c in text)


class TextRule:
    """`used` reads the actions that the tool uses. As long as all texts are plain words, no script is read."""

    def __init__(self, action: CompositeAction, used: Callable[[], Mapping[str, CompositeAction]] = dict) -> None:
        self._action, self._used = action, used
        self.free = ", ".join(name for name, spec in action.inputs.items() if spec.is_data)

    def enforce(self, texts: Mapping[str, str], environment: Mapping[str, str], folder: Path) -> None:
        """`texts` are arguments by their input's name, or what a stranger can name in git, such as `github.ref`."""
        for name, text in texts.items():
            if is_plain(text):
                continue
            if name not in self._action.inputs and not re.search(rf"(?i){name.replace('.', '[^a-z]+')}\b", self._code):
                continue
            shaped = (m for m in self._mentions if m.kind in _SHAPES and re.match(_SHAPES[m.kind], text))
            if found := self.evaluator(environment, folder) or next(shaped, None):
                raise AddiError("unsafe_argument", _refusal(name, found))
            for mention in self._mentions:
                if mention.shell and _is_garbled(text, mention.shell, mention.value, environment):
                    phrase = Phrase(
                        "PowerShell would not pass {name} unchanged to {place}. No version passes --%, and "
                        "Windows PowerShell 5.1 garbles double quotes and a final backslash, which PowerShell 7 keeps.",
                        name=name,
                        place=mention.place,
                    )
                    raise AddiError("unsafe_argument", phrase)

    def check_variables(self, names: Iterable[str], texts: Mapping[str, str]) -> None:
        """An argument must not choose what is set in GITHUB_ENV, since a variable such as BASH_ENV is run."""
        for variable, (name, text) in product(names, texts.items()):
            entry = re.compile(rf"(?i){re.escape(variable)}(=|<<)")
            if (text.lower() == variable.lower() or entry.search(text)) and not entry.search(self._code):
                phrase = Phrase(
                    "{name} would set the variable {variable}. If it is meant to, mark the input with code: true.",
                    name=name,
                    variable=variable,
                )
                raise AddiError("unsafe_argument", phrase)

    @property
    def runs_files(self) -> bool:
        """Whether the folder that it works in can supply code to it, as `make` and `./check` let it."""
        return any(mention.kind in ("evaluator", "file") for mention in self._mentions)

    def warnings(self) -> Iterator[tuple[int, Phrase]]:
        if self.free and (found := self.evaluator(os.environ, Path())):
            line = next((step.line for step in self._action.steps if step.uses == found.source), 1)
            yield line if found.source else found.line, _refusal(self.free, found)

    def evaluator(self, environment: Mapping[str, str], folder: Path) -> _Mention | None:
        """A fixed file that is named for more than running it could have been written by the tool."""
        named, found = Counter(_names(self._code)), [m for m in self._mentions if m.kind in ("evaluator", "file")]
        runs = Counter(mention.value for mention in found if mention.kind == "file")
        found = [m for m in found if not m.value or named[_names(m.value).pop()] > max(1, runs[m.value])]
        if IS_WINDOWS and not found:
            folders = [folder, *map(Path, environment.get("PATH", "").split(os.pathsep))]
            programs = {mention.value: mention for mention in self._mentions if mention.kind == "program"}
            found = [mention for program, mention in programs.items() if _is_batch(program, folders)]
        return next(iter(found), None)

    @cached_property
    def _actions(self) -> dict[str, CompositeAction]:
        return {"": self._action, **self._used()}

    @cached_property
    def _code(self) -> str:
        """All the text of the tool that can reach a script."""
        templates = [spec.default for each in self._actions.values() for spec in each.inputs.values() if spec.default]
        for step in (step for each in self._actions.values() for step in each.steps):
            templates += (step.run, *step.env.values(), *step.arguments.values())
        return " ".join(part.source if isinstance(part, Expression) else part for t in templates for part in t.parts)

    @cached_property
    def _mentions(self) -> list[_Mention]:
        return [m for source, each in self._actions.items() for step in each.steps for m in self._read(source, step)]

    def _read(self, source: str, step: ActionStep) -> Iterator[_Mention]:
        shell = step.shell.constant
        languages = ("sh", "powershell", "python", "javascript") if shell is None else [shell_named(shell).language]
        if shell and languages == [""]:
            found = scripts.scan("", shell.replace("{0}", "script")).mentions(False)
            yield from (_Mention(k, name, "", source, step.shell.line) for _, k, name, file in found if not file)
        for language in languages:
            most, caller = Counter[_Mention](), shell_named(shell or "") if language == "powershell" else None
            for text in _fillings(self._actions[source], step, UNKNOWN if source else HOLE):
                breaks = [match.start() for match in re.finditer("\n", text) if step.run.is_block]
                most |= Counter(
                    _Mention(kind, name, value, source, step.run.line + bisect_left(breaks, at), caller)
                    for at, kind, name, value in scripts.scan(language, text).mentions(self._action.read_only)
                )
            yield from most.elements()


def objection_to_read_only(action: CompositeAction) -> Phrase | None:
    if any(step.uses for step in action.steps):
        return Phrase("read-only has no effect on a tool with uses, since the other file could change unseen.")
    if code := [name for name, spec in action.inputs.items() if spec.type == "string" and spec.code]:
        return Phrase("read-only has no effect, since {name} is marked as code.", name=code[0])
    if (rule := TextRule(action)).free and (found := rule.evaluator(os.environ, Path())):
        return Phrase(
            "read-only has no effect, since {place} evaluates text and {name} takes free text. "
            "Move that command into a script file, or give the input the type choice, number or boolean.",
            place=found.place,
            name=rule.free,
        )
    return None


def _refusal(name: str, found: _Mention) -> Phrase:
    values = {"name": name, "place": found.place}
    if found.kind == "arithmetic":
        return Phrase("{name} holds something like a[$(command)], which bash could run at {place}.", **values)
    if found.kind == "options":
        return Phrase(
            "{name} starts like an option, which could make {place} run or write something. "
            "In the tool, put -- before it, or join it to its option with =.",
            **values,
        )
    return Phrase(
        "{place} evaluates text, so {name} may only be one plain word: letters, digits and ._-/:@+, with no - first. "
        "For any text, move that command into a script file which the tool names only once, and pass the text as an "
        "argument. If an input is meant to be run, mark it with code: true.",
        **values,
    )


def _fillings(action: CompositeAction, step: ActionStep, argument: str) -> list[str]:
    """The script, with what is known beforehand of each expression."""
    inputs = {name.lower(): spec for name, spec in action.inputs.items()}

    def forms(path: tuple[str, ...]) -> tuple[str, ...]:
        if path in (("github", "action_path"), ("github", "workspace")) or path[:1] == ("runner",):
            return ("~",)
        if not (spec := inputs.get(path[-1]) if path[:-1] == ("inputs",) else None):
            return (UNKNOWN,)
        if 0 < len(spec.options) <= _MAX_OPTIONS and all(map(_CLOSED.fullmatch, spec.options)):
            return spec.options
        return ("1" if spec.type in ("number", "boolean") else argument if spec.is_data else UNKNOWN,)

    parts = [(part,) if isinstance(part, str) else forms(part.node.path) for part in step.run.parts]
    return ["".join(part[n % len(part)] for part in parts) for n in range(max(map(len, parts), default=0))]


def _names(text: str) -> list[str]:
    return ["", *(name.rstrip(".") for name in re.findall(r"[\w.@+-]+", text.lower()))]


def _is_garbled(text: str, shell: Shell, command: str, environment: Mapping[str, str]) -> bool:
    """Cmdlets, functions and PowerShell's own scripts take any text."""
    if not command or command.lower().endswith(".ps1") or not shell.garbles(text, environment):
        return False
    return bool(re.search(r"[/\\]", command) or find_program(command, environment))


def _is_batch(program: str, folders: list[Path]) -> bool:
    """Windows starts these through cmd, which evaluates their arguments."""
    candidates = (f"{folder / program}{suffix}" for folder in folders for suffix in (".exe", ".bat", ".cmd"))
    return next(filter(os.path.isfile, candidates), program).lower().endswith((".bat", ".cmd"))
