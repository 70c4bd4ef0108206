"""Finds what is wrong with a tool file, and what is legal but will not do what its author expects."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from addi_desktop.errors import AddiError
from addi_desktop.i18n import Phrase
from addi_desktop.tools.actions import scripts
from addi_desktop.tools.actions.action import ActionStep, CompositeAction
from addi_desktop.tools.actions.document import Problem
from addi_desktop.tools.actions.expressions.syntax import SyntaxNode
from addi_desktop.tools.actions.expressions.template import Expression, Template
from addi_desktop.tools.actions.origins import Origins
from addi_desktop.tools.actions.reader import read_action
from addi_desktop.tools.actions.shells import shell_named
from addi_desktop.tools.actions.text_rule import TextRule
from addi_desktop.tools.actions.uses import all_used

#: What the Addi extension reported, and what GitHub does.
_RENAMED = {
    "os": {"darwin": "macOS", "win32": "Windows"},
    "arch": {"amd64": "X64", "x86_64": "X64", "aarch64": "ARM64"},
}
_OLD_NAME = re.compile(r"\b(darwin|amd64|linux|windows|arm64)\b")
_NEW_NAMES = {"darwin": "macOS", "amd64": "X64", "linux": "Linux", "windows": "Windows", "arm64": "ARM64"}
Finding = tuple[int, Phrase]


def check(data: bytes, workspace: Path | None = None) -> list[Problem]:
    """`workspace` holds the actions that it uses."""
    action, problems = read_action(data)
    if action:
        findings = (*_findings(action), *TextRule(action, partial(all_used, action, workspace)).warnings())
        problems += [Problem(line, phrase, is_error=False) for line, phrase in findings]
    return sorted({str(problem): problem for problem in problems}.values(), key=lambda problem: problem.line)


def _findings(action: CompositeAction) -> Iterator[Finding]:
    if not action.description:
        yield 1, Phrase("Add a description: it is how a model knows when to use this tool.")
    origins, ids = Origins.of_tool(action), set[str]()
    for step in action.steps:
        single = (step.name, step.condition, step.continue_on_error, step.run, step.shell, step.working_directory)
        for template in (*single, *step.env.values(), *step.arguments.values()):
            yield from _references(template, action, ids)
        yield from _script(step, origins.with_env(step.env))
        if step.condition.expressions and len(step.condition.parts) > 1:
            yield (
                step.line,
                Phrase(
                    "This if mixes text with ${{{{ }}}}, so it is text and nearly always passes. Put all of it inside."
                ),
            )
        ids.add(step.id.lower())
        text = " ".join(part for part in step.run.parts if isinstance(part, str))
        if re.search("(GITHUB|ADDI)_ENV", text):
            origins = origins.with_written(re.findall(r"\b(\w+)(?:=|<<)", text))
    for template in action.outputs.values():
        yield from _references(template, action, ids)


def _references(template: Template, action: CompositeAction, ids: set[str]) -> Iterator[Finding]:
    for expression in template.expressions:
        for node in expression.node.walk():
            match node.path:
                case ("inputs", name) if name not in map(str.lower, action.inputs):
                    yield expression.line, Phrase("No input is called {name}, so this is empty.", name=name)
                case ("steps", name) if name not in ids:
                    yield expression.line, Phrase("No earlier step has the id {name}, so this is empty.", name=name)
            for field, old in _renamed(node):
                yield expression.line, _never(field, old, _RENAMED[field][old])


def _renamed(node: SyntaxNode) -> list[tuple[str, str]]:
    fields = [operand.path[1] for operand in node.operands if operand.path in (("runner", "os"), ("runner", "arch"))]
    texts = [str(n.value).lower() for operand in node.operands for n in operand.walk() if n.kind == "literal"]
    return [(field, old) for field in fields for old in _RENAMED[field] if any(old in text for text in texts)]


def _never(field: str, old: str, new: str) -> Phrase:
    return Phrase("runner.{field} is never {old}. As on GitHub, it is {new}.", field=field, old=old, new=new)


def _script(step: ActionStep, origins: Origins) -> Iterator[Finding]:
    parts = step.run.parts
    text = "".join(part.source if isinstance(part, Expression) else part for part in parts)
    for line in text.splitlines():
        if (used := re.search(r"(?i)runner[._](os|arch)", line)) and (old := _OLD_NAME.search(line)):
            yield step.line, _never(used[1].lower(), old[0], _NEW_NAMES[old[0]])
    if step.shell.carries(origins.free):
        yield step.line, Phrase("An argument cannot name the shell. Give that input the type choice.")
    if step.shell.constant is None:
        return
    with suppress(AddiError):
        language = shell_named(step.shell.constant).language
        if language == "javascript" and re.match(r"\s*(node|bun|npx|npm) +[\"'\w./$]", text):
            yield step.line, Phrase("This is a command line, but the shell expects JavaScript. Use shell: bash.")
        filled = [origins.part(part, "1") if isinstance(part, Expression) else part for part in parts]
        for argument in scripts.misplaced(language, filled):
            yield argument.line, scripts.advice(argument)
