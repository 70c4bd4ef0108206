"""Turns a file's bytes into an action, collecting every problem with its line."""

import difflib
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path, PureWindowsPath

from addi_desktop.errors import AddiError
from addi_desktop.i18n import Phrase
from addi_desktop.tools.actions.action import DEFAULT_MINUTES, ActionStep, CompositeAction
from addi_desktop.tools.actions.document import Invalid, Item, Problem, load
from addi_desktop.tools.actions.expressions.syntax import parse
from addi_desktop.tools.actions.expressions.template import Expression, Template, split
from addi_desktop.tools.actions.expressions.values import to_number
from addi_desktop.tools.actions.inputs import TYPES, ActionInput
from addi_desktop.tools.actions.shells import shell_named
from addi_desktop.tools.actions.text_rule import objection_to_read_only

#: Aliases let a small file stand for a huge one, so this counts what is read after following them.
MAX_TEXT = 2_000_000
MAX_MINUTES = 24 * 60
_CONTEXTS = ("inputs", "env", "steps", "github", "runner", "job", "strategy", "matrix")
_TOP = ("name", "description", "author", "branding", "inputs", "outputs", "runs", "timeout-minutes", "read-only")
_INPUT = ("description", "required", "default", "type", "options", "code", "deprecationMessage")
_STEP = ("name", "id", "if", "env", "continue-on-error")
_GIT_VALUES = re.compile(rb"(?i)github(_|\.|\[')(sha|ref|repository)|\(\s*github\s*\)")
Fields = dict[str, Item]


def read_action(data: bytes) -> tuple[CompositeAction | None, list[Problem]]:
    """There is no action if any problem is an error."""
    reader, action = _Reader(), None
    try:
        with reader.noting(1):
            action = reader.action(load(data), bool(_GIT_VALUES.search(data.replace(b"\0", b""))))
    except OverflowError:
        return None, [Problem(1, Phrase("With its aliases filled in, this file is too large."))]
    return None if any(problem.is_error for problem in reader.problems) else action, reader.problems


def refusal(path: Path, problems: Iterable[Problem]) -> AddiError:
    causes = "\n".join(f"{path}: {problem}" for problem in problems if problem.is_error)
    return AddiError("invalid_tool", Phrase("The tool cannot be run.\n{causes}", causes=causes))


class _Reader:
    def __init__(self) -> None:
        self.problems: list[Problem] = []
        self._budget = MAX_TEXT

    @contextmanager
    def noting(self, line: int) -> Iterator[None]:
        try:
            yield
        except AddiError as error:
            self.problems.append(error.problem if isinstance(error, Invalid) else Problem(line, error.phrase))

    def action(self, root: Item, wants_git: bool) -> CompositeAction:
        if not isinstance(root.value, dict) or "runs" not in root.value:
            raise Invalid(root.line, Phrase("A tool needs runs, with using: composite and a list of steps under it."))
        top = self.fields(root, _TOP, strict=False)
        runs = self.fields(top["runs"])
        if (using := self.text(runs.get("using")).strip()).lower() != "composite":
            phrase = Phrase(
                "Addi runs only using: composite, not Docker or Node actions. This file has: {using}",
                using=using or "-",
            )
            raise Invalid(runs.get("using", top["runs"]).key_line, phrase)
        self.fields(top["runs"], ("using", "steps"), strict=False)
        listed = runs.get("steps", top["runs"])
        if not (listed.value and isinstance(listed.value, list)):
            raise Invalid(listed.key_line, Phrase("steps must be a list of one step or more."))
        inputs, outputs, steps = {}, {}, list[ActionStep]()
        for name, item in self.named(top.get("inputs")).items():
            with self.noting(item.key_line):
                inputs[name] = self.input(name, item)
        for name, item in self.named(top.get("outputs")).items():
            with self.noting(item.key_line):
                outputs[name] = self.template(self.fields(item, ("description", "value")).get("value"))
        ids: set[str] = set()
        for item in listed.value:
            with self.noting(item.line):
                steps.append(step := self.step(item))
                if step.id and step.id.lower() in ids:
                    raise Invalid(item.line, Phrase("{name} is given twice.", name=f"id: {step.id}"))
                ids.add(step.id.lower())
        minutes = to_number(self.text(top.get("timeout-minutes")) or DEFAULT_MINUTES)
        if not 0 < minutes <= MAX_MINUTES:
            phrase = Phrase("timeout-minutes must be a number above 0, up to {limit}.", limit=MAX_MINUTES)
            raise Invalid(top["timeout-minutes"].line, phrase)
        name, description = (self.text(top.get(key)).strip() for key in ("name", "description"))
        action = CompositeAction(
            name, description, inputs, outputs, steps, minutes, self.flag(top, "read-only"), wants_git
        )
        is_whole = not any(problem.is_error for problem in self.problems)
        if action.read_only and is_whole and (objection := objection_to_read_only(action)):
            self.problems.append(Problem(top["read-only"].line, objection, is_error=False))
            return replace(action, read_only=False, objection=objection)
        return action

    def input(self, name: str, item: Item) -> ActionInput:
        fields = self.fields(item, _INPUT, strict=False)
        kind = self.text(fields.get("type")).strip().lower() or ("choice" if "options" in fields else "string")
        if kind not in TYPES:
            raise Invalid(
                fields["type"].line, Phrase("{name} must be one of: {options}", name="type", options=", ".join(TYPES))
            )
        listed = fields["options"].value if "options" in fields else None
        options = tuple(dict.fromkeys(map(self.text, listed))) if isinstance(listed, list) else ()
        if (kind == "choice") != bool(options):
            raise Invalid(item.key_line, Phrase("An input of type choice, and no other, has a list of options."))
        given = fields.get("default")
        default = self.template(given, ("github", "runner", "env")) if given and given.value is not None else None
        description = self.text(fields.get("description")).strip()
        spec = ActionInput(
            name, description, kind, self.flag(fields, "required"), default, options, self.flag(fields, "code")
        )
        if given and default and default.constant:
            with self.noting(given.line):
                spec.convert(default.constant)
        return spec

    def step(self, item: Item) -> ActionStep:
        keys = self.fields(item)
        if "run" in keys and "uses" in keys:
            raise Invalid(item.line, Phrase("A step has either run or uses."))
        fields = self.fields(
            item, (*_STEP, *(("uses", "with") if "uses" in keys else ("run", "shell", "working-directory")))
        )
        uses = self.text(fields.get("uses")).strip().replace("\\", "/")
        if not (uses or self.text(fields.get("run"))):
            raise Invalid(item.line, Phrase("A step has either run or uses."))
        if uses and (not uses.startswith("./") or "${{" in uses or PureWindowsPath(uses[2:]).anchor):
            phrase = Phrase(
                "Addi does not fetch remote actions or Docker images. "
                "Copy {name} into the workspace, and name it as ./folder.",
                name=uses,
            )
            raise Invalid(fields["uses"].line, phrase)
        shell = self.template(fields.get("shell"))
        if shell.constant:
            with self.noting(fields["shell"].line):
                shell_named(shell.constant)
        tolerant = self.template(fields.get("continue-on-error"))
        if tolerant.constant:
            self.flag(fields, "continue-on-error")
        env = self.fields(fields.get("env"))
        for name, value in env.items():
            if not name or re.search("[=\0]", name):
                raise Invalid(value.key_line, Phrase("{name} cannot be used as a name.", name=name))
        return ActionStep(
            line=item.line,
            id=self.text(fields.get("id")).strip(),
            name=self.template(fields.get("name")),
            condition=self.condition(fields.get("if")),
            env={name: self.template(value) for name, value in env.items()},
            continue_on_error=tolerant,
            run=self.template(fields.get("run")),
            shell=shell,
            working_directory=self.template(fields.get("working-directory")),
            uses=uses,
            arguments={name: self.template(value) for name, value in self.named(fields.get("with")).items()},
        )

    def fields(self, item: Item | None, known: Collection[str] | None = None, strict: bool = True) -> Fields:
        if item is None or item.value is None:
            return {}
        if not isinstance(item.value, dict):
            raise Invalid(item.line, Phrase("Lines of the form name: value are expected here."))
        self._spend(20 * len(item.value))
        fields, spellings = {}, {} if strict else {key.lower(): key for key in known or ()}
        for written, value in item.value.items():
            # Where an unknown key is only a warning, `Inputs` must not be passed over.
            if (name := spellings.get(written.strip().lower(), written)) in fields:
                raise Invalid(value.key_line, Phrase("{name} is given twice.", name=name))
            if known is not None and name not in known:
                close = difflib.get_close_matches(name.lower(), known, n=1) or known
                phrase = Phrase("{name} is not a key here. Did you mean: {known}", name=name, known=", ".join(close))
                self.problems.append(Problem(value.key_line, phrase, is_error=strict))
            fields[name] = value
        return fields

    def named(self, item: Item | None) -> Fields:
        """Names that differ only in case are the same to an expression."""
        fields, seen = self.fields(item), set()
        for name, value in fields.items():
            if name.lower() in seen:
                raise Invalid(value.key_line, Phrase("{name} is given twice.", name=name))
            if not re.fullmatch(r"\w[\w. -]*", name):
                raise Invalid(value.key_line, Phrase("{name} cannot be used as a name.", name=name))
            seen.add(name.lower())
        return fields

    def text(self, item: Item | None) -> str:
        if item is None or item.value is None:
            return ""
        if not isinstance(item.value, str):
            raise Invalid(item.line, Phrase("Text is expected here. Put it in quotes if it starts with a bracket."))
        self._spend(1 + len(item.value))
        return item.value

    def flag(self, fields: Fields, name: str) -> bool:
        if (word := self.text(fields.get(name)).strip().lower()) not in ("", "true", "false"):
            raise Invalid(fields[name].line, Phrase("{name} must be true or false.", name=name))
        return word == "true"

    def template(self, item: Item | None, contexts: Collection[str] = _CONTEXTS, status: bool = False) -> Template:
        if not item:
            return Template()
        parts: list[str | Expression] = []
        line = start = item.line + item.is_block
        with self.noting(line):
            for plain, source in split(self.text(item)):
                parts += [plain] if plain else []
                line += plain.count("\n") * item.is_block
                if source is not None:
                    with self.noting(line):
                        parts.append(Expression(source, parse(source, contexts, status), line))
        return Template(tuple(parts), start, item.is_block)

    def condition(self, item: Item | None) -> Template:
        if not (item and (text := self.text(item).strip())):
            return Template()
        if "${{" in text:
            return self.template(Item(text, item.line, is_block=item.is_block), status=True)
        with self.noting(item.line):
            return Template((Expression(text, parse(text, _CONTEXTS, status=True), item.line),))
        return Template()

    def _spend(self, size: int) -> None:
        self._budget -= size
        if self._budget < 0:
            raise OverflowError
