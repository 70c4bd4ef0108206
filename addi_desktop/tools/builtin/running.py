"""run_in_terminal, get_terminal_output and kill_terminal."""

import asyncio
import itertools
from typing import Annotated

from addi_desktop.errors import AddiError, InvalidInput
from addi_desktop.i18n import Phrase
from addi_desktop.tools.builtin.command_lines import MAX_LENGTH, overwritten_by
from addi_desktop.tools.builtin.dangers import DISCARDS, danger_of
from addi_desktop.tools.builtin.git import tracks
from addi_desktop.tools.builtin.scopes import scopes_of
from addi_desktop.tools.builtin.session import session_in
from addi_desktop.tools.builtin.terminal import Terminal
from addi_desktop.tools.functions import tool
from addi_desktop.tools.types import Approval, Result, ToolContext

MAX_SECONDS = 3600
MAX_RUNNING = 8
MAX_KEPT = 32
_numbers = itertools.count(1)


@tool()
async def run_in_terminal(
    context: ToolContext,
    command: str,
    explanation: Annotated[str, "One sentence for the user."] = "",
    background: Annotated[bool, "Return a terminal id at once, for servers and watchers."] = False,
    timeout_seconds: int = 120,
) -> Result:
    """Runs a command in a new shell in the workspace, once the user approves. It cannot read input."""
    terminals = session_in(context.session).terminals
    if not command.strip() or len(command) > MAX_LENGTH:
        raise InvalidInput(Phrase("A command has from 1 to {most} characters.", most=MAX_LENGTH))
    if background and session_in(context.session).running >= MAX_RUNNING:
        return Result(f"{MAX_RUNNING} terminals are running already. End one with kill_terminal.", is_error=True)
    await context.require(await approval_of(context, command))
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


async def approval_of(context: ToolContext, command: str) -> Approval:
    scopes, danger = await asyncio.to_thread(lambda: (scopes_of(command, context.folder), danger_of(command)))
    if not danger and (replaced := overwritten_by(command)) and await tracks(context, replaced):
        danger = DISCARDS
    names = tuple(dict.fromkeys(scope.name for scope in scopes))
    narrow = {scope.name for scope in scopes if not scope.program}
    wider = {scope.name: scope.program for scope in scopes if scope.name not in narrow}
    return Approval("command", Phrase("Run this command?"), command, names, danger, wider)


def _find(context: ToolContext, name: str) -> Terminal:
    terminals = session_in(context.session).terminals
    if terminal := terminals.get(name.strip()):
        return terminal
    phrase = Phrase("There is no terminal {name}. The ids are: {known}", name=name, known=", ".join(terminals) or "-")
    raise AddiError("no_terminal", phrase)
