"""get_errors: the editor's problems for a file, or those that the checkers for its language find."""

import asyncio
import json
import os
import re
import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from addi_desktop.config import jsonc
from addi_desktop.errors import AddiError
from addi_desktop.i18n import Phrase
from addi_desktop.tools import process
from addi_desktop.tools.builtin.places import Relative, readable, shown, supplies
from addi_desktop.tools.builtin.session import session_in
from addi_desktop.tools.builtin.text import TextFile, read_bytes
from addi_desktop.tools.environment import find_program, find_python
from addi_desktop.tools.functions import tool
from addi_desktop.tools.types import Approval, Result, ToolContext

SECONDS = 120
MAX_PROBLEMS = 100
_USUAL = r"^(?:vet: )?(?P<file>(?:\w:)?[^:\n]+?)[:(](?P<line>\d+)(?:[:,]\d+)?\)?:? (?:- )?(?P<message>.+)"
_COMPILE = (
    "import sys\ntry: compile(open(sys.argv[1], 'rb').read(), sys.argv[1], 'exec')\n"
    "except SyntaxError as e: sys.exit('%s:%d: %s' % (sys.argv[1], e.lineno or 1, e.msg))"
)
_OWN_PROGRAMS = (".venv/bin", ".venv/Scripts", "venv/bin", "venv/Scripts", "node_modules/.bin")


@dataclass(frozen=True)
class Checker:
    """In `command`, FILE and FOLDER stand for the file. `runs_code` if it may load plugins or build scripts.

    Output that matches `no_verdict` shows that it could not judge the file, as does output without the file's name
    from a checker that `lists_files`.
    """

    name: str
    suffixes: str
    command: tuple[str, ...]
    runs_code: bool = False
    pattern: str = _USUAL
    no_verdict: str = ""
    lists_files: bool = False


def _checker(suffixes: str, command: str, **options: Any) -> Checker:
    return Checker(command.split()[0], suffixes, tuple(command.split()), **options)


CHECKERS = (
    Checker("python (syntax only)", ".py .pyi", ("python", "-I", "-S", "-X", "utf8", "-c", _COMPILE, "FILE")),
    _checker(".py .pyi", "ruff check --no-fix --no-fix-only --no-cache --output-format=concise FILE"),
    _checker(".py .pyi", f"mypy --no-pretty --no-color-output --cache-dir={os.devnull} FILE", runs_code=True),
    _checker(".py .pyi", "pyright FILE", runs_code=True),
    Checker(
        "node (syntax only)",
        ".js .mjs .cjs",
        ("node", "--check", "FILE"),
        pattern=r"^(?P<file>.+):(?P<line>\d+)\n(?:.*\n)+?(?P<message>\w*Error: .+)",
        no_verdict=r"Error: .*(outside a module|token '<'|token 'export')",  # Written for a bundler.
    ),
    _checker(".ts .tsx .mts .cts", "tsc --noEmit --pretty false --listFiles", runs_code=True, lists_files=True),
    _checker(
        ".js .jsx .mjs .cjs .ts .tsx .vue",
        "eslint --no-color FILE",
        runs_code=True,
        pattern=r"^ +(?P<line>\d+):\d+ +(?P<message>.+)",
        no_verdict=r"File ignored .*",
    ),
    _checker(".go", "go vet FOLDER", runs_code=True),
    _checker(".rs", "cargo check --quiet --message-format=short", runs_code=True),
    _checker(".sh .bash", "shellcheck --format=gcc FILE"),
    Checker(
        "bash (syntax only)",
        ".sh .bash",
        ("bash", "-n", "FILE"),
        pattern=r"^(?P<file>.+?): \S+ (?P<line>\d+): (?P<message>.+)",
    ),
)
_PARSERS: dict[str, Callable[[str], object]] = {".json": json.loads, ".jsonc": jsonc.parse, ".toml": tomllib.loads}
#: Their readers allow comments and trailing commas.
_WITH_COMMENTS = re.compile(r"(^|/)(\.vscode/.*|[tj]sconfig[^/]*|\.?devcontainer|\.eslintrc|deno|turbo)\.json$")


@tool(read_only=True)
async def get_errors(context: ToolContext, path: Relative) -> Result:
    """A file's problems, from the user's editor or else the installed linters and compilers, as file:line: message."""
    real = await readable(context, path)
    name, report = shown(context.folder, real), await session_in(context.session).editor.problems(context.folder, real)
    if not (report and (report.problems or report.is_open)):
        return await _check(context, real, path)
    lines = _capped([problem.told(name) for problem in report.problems], report.more)
    lines.insert(0, "The editor reports these problems:" if lines else f"The editor reports no problems in {name}.")
    if report.is_unsaved:
        lines.append("That is for the editor's text, which has unsaved changes.")
    # Mere notes, such as a spell checker's, do not show that the editor knows the language.
    if report.is_current and any(problem.severity != "info" for problem in report.problems):
        return Result("\n".join(lines))
    if not report.is_current:
        lines.append("It may not have checked the file as it is now.")
    checked = await _check(context, real, path)
    # An editor with no support for the language reports nothing either, so its silence alone is no verdict.
    if checked.is_error and (report.problems or report.is_current):
        return Result("\n".join([*lines, "No other checker ran."]))
    return Result("\n".join([*lines, checked.text]), checked.is_error)


def _capped(problems: list[str], more: int = 0) -> list[str]:
    more += len(problems[MAX_PROBLEMS:])
    return problems[:MAX_PROBLEMS] + [f"[{more} more]"] * bool(more)


async def _check(context: ToolContext, real: Path, path: str) -> Result:
    name, suffix = shown(context.folder, real), real.suffix.lower()
    suffix = ".jsonc" if _WITH_COMMENTS.search(name.lower()) else suffix
    data = await asyncio.to_thread(read_bytes, real, path)
    ran, notes, problems = [], [], []
    if parse := _PARSERS.get(suffix):
        ran.append(f"{suffix[1:]} (syntax only)")
        try:
            await asyncio.to_thread(parse, TextFile.decode(data, path).text)
        except ValueError as error:
            line = re.search(r"line (\d+)", str(error))
            problems.append(f"{name}:{line[1] if line else len(data.splitlines())}: {error}")
    for checker in (checker for checker in CHECKERS if suffix in checker.suffixes.split()):
        outcome = await _run(context, checker, name)
        if isinstance(outcome, str):
            notes.append(f"{checker.name} did not check it: {outcome}")
        else:
            ran.append(checker.name)
            problems += outcome
    if not ran:
        return Result("\n".join([f"No checker ran, so nothing is known about {name}.", *notes]), is_error=True)
    problems = _capped(problems)
    return Result("\n".join([f"Checked with: {', '.join(ran)}.", *(problems or ["They found no errors."]), *notes]))


async def _run(context: ToolContext, checker: Checker, name: str) -> list[str] | str:
    """The problems, or why there is no verdict."""
    root, environment = context.folder.resolve(), context.environment()
    if not (program := await asyncio.to_thread(_find, checker.command[0], root, environment)):
        return "it is not installed."
    places = {"FILE": f"./{name}", "FOLDER": f"./{Path(name).parent.as_posix()}"}
    command = [program, *(places.get(word, word) for word in checker.command[1:])]
    if program.lower().endswith((".cmd", ".bat")) and re.search(r'[&|<>^%!"()]', name):
        return "cmd would take part of the file's name as a command."
    try:
        if checker.runs_code or supplies(root, program):
            question = Phrase("Run this checker? It may run the workspace's own code.")
            subject = " ".join(command).replace(_COMPILE, "...")
            await context.require(Approval("workspace_code", question, subject, (f"{root}: {checker.name}",)))
        context.progress(checker.name)
        async with asyncio.timeout(SECONDS):
            done = await process.run(command, root, environment | {"NO_COLOR": "1"})
    except AddiError as error:
        return str(error)
    except TimeoutError:
        return f"it did not finish within {SECONDS} seconds."
    text = f"{done.output}\n{done.errors}".replace("\r\n", "\n")
    if checker.no_verdict and (reason := re.search(checker.no_verdict, text)):
        return reason[0]
    if checker.lists_files and not done.code and f"/{name}\n" not in text:
        return "the project's settings do not include this file."
    problems = []
    for match in re.finditer(checker.pattern, text, re.MULTILINE):
        file = match.groupdict().get("file", name).strip().removeprefix(f"{root}{os.sep}").removeprefix("./")
        problems.append(f"{file}:{match['line']}: {match['message'].strip()[:400]} [{checker.command[0]}]")
    return problems if problems or not done.code else f"it failed with exit code {done.code}: {text.strip()[:1000]}"


def _find(name: str, root: Path, environment: dict[str, str]) -> str | None:
    """Prefers the workspace's own, which knows its dependencies. Syntax alone can be checked by any Python."""
    if name == "python":
        return find_python(environment)
    own = {"PATH": os.pathsep.join(str(root / folder) for folder in _OWN_PROGRAMS)}
    return find_program(name, own) or find_program(name, environment)
