"""Runs one `run` step."""

import asyncio
import os
import sys
from collections.abc import Mapping
from pathlib import Path

from addi_desktop.errors import AddiError
from addi_desktop.i18n import Phrase
from addi_desktop.tools.actions import scripts
from addi_desktop.tools.actions.action import ActionStep
from addi_desktop.tools.actions.command_files import CommandFiles
from addi_desktop.tools.actions.expressions.template import Expression, carries
from addi_desktop.tools.actions.expressions.values import to_text
from addi_desktop.tools.actions.scope import Scope
from addi_desktop.tools.actions.shells import shell_named
from addi_desktop.tools.process import Process

#: Bytes in one environment variable, just under what the system takes.
MAX_VARIABLE = 32_000 if sys.platform == "win32" else 128_000


async def run_step(step: ActionStep, scope: Scope, outputs: dict[str, str]) -> None:
    """Fills `outputs` even if the step fails."""
    job = scope.job
    command, folder, environment, files = await asyncio.to_thread(_prepare, step, scope)
    process = job.processes.enter_context(Process(command, folder, environment, job.write))
    try:
        code = await process.wait()
    except asyncio.CancelledError:
        process.end()
        raise
    if summary := files.text("STEP_SUMMARY"):
        job.end_line()
        job.write(summary)
    outputs |= files.entries("OUTPUT")
    job.rule.check_variables(written := files.entries("ENV"), job.texts)
    job.written |= {name: value for name, value in written.items() if name.upper() != "NODE_OPTIONS"}
    job.folders = list(dict.fromkeys([*reversed(files.folders()), *job.folders]))
    if code:
        raise AddiError("step_failed", Phrase("It ended with exit code {code}.", code=code))


def _prepare(step: ActionStep, scope: Scope) -> tuple[list[str] | str, Path, dict[str, str], CommandFiles]:
    job = scope.job
    if step.shell.carries(scope.origins.free):
        raise AddiError(
            "unsafe_argument", Phrase("An argument cannot name the shell. Give that input the type choice.")
        )
    shell = shell_named(scope.text(step.shell))
    folder = job.workspace / scope.text(step.working_directory)
    if not folder.is_dir():
        raise AddiError("no_folder", Phrase("The working directory {path} does not exist.", path=folder))
    # An input that was left out is no word at all, as on GitHub; one that was given as empty text is an empty word.
    empty = [("inputs", name.lower()) for name, value in scope.given.items() if not value and len(scope.callers) == 1]

    def fill(expression: Expression) -> str | scripts.Argument:
        return scope.origins.part(expression, to_text(scope.value(expression)), not carries(expression.node, empty))

    parts = [part if isinstance(part, str) else fill(part) for part in step.run.parts]
    job.data.update(part.text for part in parts if isinstance(part, scripts.Argument))
    text, values = scripts.render(shell.language, parts)
    job.count += 1
    script = job.temp / f"step-{job.count}{shell.suffix}"
    script.write_bytes(shell.encode(text))
    files = CommandFiles(job.temp / f"step-{job.count}", job.data)
    # The shell's settings win over Addi's own environment, since the output is read as UTF-8, but not over the tool's.
    settings = {name: text for name, text in shell.variables(script).items() if name not in scope.env | job.written}
    environment = scope.environment() | settings | files.variables | values
    environment["ADDI_SCRIPT"] = str(script)
    _check_sizes(environment)
    job.rule.enforce(job.texts, environment, folder)  # Again, with this step's PATH and the values from git.
    if sys.getfilesystemencoding() != "utf-8":  # The tool's own texts are UTF-8 like its script, whatever the locale.
        own = {*scope.inputs.values(), *scope.env.values(), *job.written.values(), *values.values()}
        recoded = {text: os.fsdecode(text.encode(errors="surrogateescape")) for text in own}
        environment = {name: recoded.get(text, text) for name, text in environment.items()}
    return shell.command(script, environment), folder, environment, files


def _check_sizes(environment: Mapping[str, str]) -> None:
    for name, value in environment.items():
        if len(value.encode(errors="replace")) > MAX_VARIABLE:
            phrase = Phrase(
                "The value for {name} is over the limit of {limit} bytes. Pass it in a file.",
                name=name,
                limit=MAX_VARIABLE,
            )
            raise AddiError("too_large", phrase)
