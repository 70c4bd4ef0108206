"""run_in_terminal, get_terminal_output and kill_terminal."""

import asyncio
import itertools
import re
import sys
import time
from collections.abc import Callable, Mapping
from typing import Annotated

from addi_desktop.errors import AddiError, InvalidInput
from addi_desktop.i18n import Phrase
from addi_desktop.tools.builtin.command_lines import MAX_LENGTH, danger_of, scopes_of
from addi_desktop.tools.builtin.session import Session, session_in
from addi_desktop.tools.environment import find_program
from addi_desktop.tools.functions import tool
from addi_desktop.tools.process import Output, Process
from addi_desktop.tools.types import Approval, Result, ToolContext

MAX_SECONDS = 3600
MAX_RUNNING = 8
MAX_KEPT = 32
_QUIET = {"NO_COLOR": "1", "TERM": "dumb", "PAGER": "cat", "GIT_TERMINAL_PROMPT": "0", "PYTHONUNBUFFERED": "1"}
_ESCAPES = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)|\r(?=\n)")
_numbers = itertools.count(1)


def shell(environment: Mapping[str, str], platform: str = sys.platform) -> list[str]:
    """The words before the command line."""
    if platform == "win32":
        program = "pwsh" if find_program("pwsh", environment) else "powershell"
        return [program, "-NoProfile", "-NonInteractive", "-Command"]
    return ["bash" if find_program("bash", environment) else "/bin/sh", "-c"]


class Terminal:
    """One command. It ends with its task, so nothing outlives the service's loop."""

    def __init__(self, context: ToolContext, command: str, echo: Callable[[str], None] | None) -> None:
        self._output, self._echo, self._began = Output(), echo, time.monotonic()
        environment = context.environment() | _QUIET
        if sys.platform == "win32":
            command = f"[Console]::OutputEncoding = [Text.Encoding]::UTF8; {command}"
        self._process = Process([*shell(environment), command], context.folder, environment, self._write)
        self.task = asyncio.create_task(self._process.wait(), name="terminal")
        self.task.add_done_callback(lambda _: self._process.end())

    def report(self) -> Result:
        """How it stands, and the output since the last report."""
        text, self._output = _ESCAPES.sub("", str(self._output)).rstrip(), Output()
        if not self.task.done():
            return Result(f"Still running after {time.monotonic() - self._began:.0f} s.\n{text or '(no new output)'}")
        if self.task.cancelled():
            return Result(f"It was ended.\n{text}".rstrip())
        return Result(f"Exit code {self.task.result()}.\n{text or '(no output)'}", is_error=bool(self.task.result()))

    async def end(self) -> None:
        self._process.end()
        self.task.cancel()
        await asyncio.wait([self.task])

    def _write(self, text: str) -> None:
        self._output.write(text)
        if self._echo:
            self._echo(_ESCAPES.sub("", text))


async def end_terminals(session: Session) -> None:
    await asyncio.gather(*(terminal.end() for terminal in session.terminals.values()))


@tool()
async def run_in_terminal(
    context: ToolContext,
    command: str,
    explanation: Annotated[str, "One sentence for the user."] = "",
    background: Annotated[bool, "Return a terminal id at once, for servers and watchers."] = False,
    timeout_seconds: int = 120,
) -> Result:
    """Runs a command in a new shell in the workspace, once the user approves. It cannot read input."""
    folder, terminals = context.folder, session_in(context.session).terminals
    if not command.strip() or len(command) > MAX_LENGTH:
        raise InvalidInput(Phrase("A command has from 1 to {most} characters.", most=MAX_LENGTH))
    if background and session_in(context.session).running >= MAX_RUNNING:
        return Result(f"{MAX_RUNNING} terminals are running already. End one with kill_terminal.", is_error=True)
    scopes, danger = await asyncio.to_thread(lambda: (scopes_of(command, folder), danger_of(command)))
    await context.require(Approval("command", Phrase("Run this command?"), command, scopes, danger))
    terminal = Terminal(context, command, None if background else context.output)
    if background:
        for ended in [name for name, old in terminals.items() if old.task.done()][:-MAX_KEPT]:
            del terminals[ended]
        terminals[name := f"t{next(_numbers)}"] = terminal
        return Result(f"Started in the terminal with id {name}. Read it with get_terminal_output.")
    seconds = min(max(timeout_seconds, 1), MAX_SECONDS)
    try:
        finished, _ = await asyncio.wait([terminal.task], timeout=seconds)
    finally:
        await terminal.end()
    if finished:
        return terminal.report()
    advice = f"It ran past timeout_seconds ({seconds}). Allow more, or run it in the background."
    return Result(f"{advice} {terminal.report().text}", is_error=True)


@tool(read_only=True, modes=["agent"])
async def get_terminal_output(
    context: ToolContext, id: str, wait_seconds: Annotated[int, "Wait up to this long for it to end."] = 1
) -> Result:
    """A background terminal's state, and its output since the last look."""
    terminal = _find(context, id)
    await asyncio.wait([terminal.task], timeout=min(max(wait_seconds, 0), MAX_SECONDS))
    return terminal.report()


@tool()
async def kill_terminal(context: ToolContext, id: str) -> str:
    """Ends a background terminal, and all that it started."""
    terminal = _find(context, id)
    await terminal.end()
    return terminal.report().text


def _find(context: ToolContext, name: str) -> Terminal:
    terminals = session_in(context.session).terminals
    if terminal := terminals.get(name.strip()):
        return terminal
    phrase = Phrase("There is no terminal {name}. The ids are: {known}", name=name, known=", ".join(terminals) or "-")
    raise AddiError("no_terminal", phrase)
