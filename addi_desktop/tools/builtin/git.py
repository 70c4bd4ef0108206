"""git_status, git_diff and git_log. Settings of a repository that name programs are disarmed or asked about."""

import asyncio
import glob
import os
import re
from pathlib import Path
from typing import Annotated

from addi_desktop.errors import AddiError
from addi_desktop.i18n import Phrase
from addi_desktop.tools import process
from addi_desktop.tools.builtin.places import Relative, holds_secrets, inside, readable, shown, supplies
from addi_desktop.tools.environment import find_program
from addi_desktop.tools.functions import tool
from addi_desktop.tools.types import Approval, ToolContext

SECONDS = 60
_SETTINGS = (
    "core.fsmonitor=false",
    f"core.hooksPath={os.devnull}",
    "core.quotePath=false",
    "color.ui=false",
    "color.status=false",
    "log.showSignature=false",
    "safe.bareRepository=explicit",
)
#: A partial clone would otherwise fetch what it lacks, with a transport that the repository chooses.
_VARIABLES = {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}
_DIFF = ("diff", "--no-ext-diff", "--no-textconv", "--no-renames", "--no-color", "--relative", "--submodule=short")
#: Looking inside a submodule would bring its settings into play.
_SHALLOW = "--ignore-submodules=dirty"


@tool(read_only=True)
async def git_status(context: ToolContext) -> str:
    """The branch, and the changed and untracked files."""
    await _check_repository(context, filters=True)
    return await _git(context, "status", "--short", "--branch", _SHALLOW, "--", ".")


@tool(read_only=True)
async def git_diff(
    context: ToolContext,
    path: Relative = ".",
    staged: bool = False,
    revision: Annotated[str, "Compare with this commit instead of the index."] = "",
) -> str:
    """Uncommitted changes as a unified diff."""
    real = await readable(context, path)
    await _check_repository(context, filters=True)
    command = [*_DIFF, _SHALLOW, *["--cached"] * staged]
    if revision := revision.strip():
        commit = await _git(context, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}")
        command.append(commit.strip())
    paths, root = ["--", _literal(context, real)], context.folder.resolve()
    names = (await _git(context, *command, "--name-only", "-z", *paths, limit=1 << 26)).split("\0")[:-1]
    secrets = await asyncio.to_thread(lambda: [n for n in names if root / n != real and holds_secrets(root / n)])
    text = await _git(context, *command, *paths, *(f":(exclude,literal){name}" for name in secrets))
    note = f"\n[Left out as likely secrets; name one as the path to see it: {', '.join(secrets)}]" * bool(secrets)
    return (text + note).strip("\n") or "No changes."


@tool(read_only=True)
async def git_log(context: ToolContext, path: Relative = ".", count: int = 20) -> str:
    """The latest commits."""
    real = await asyncio.to_thread(inside, context.folder, path)
    await _check_repository(context, filters=False)
    options = (f"--max-count={min(max(count, 1), 200)}", "--date=short", "--format=%h %ad %an: %s", "--no-patch")
    return await _git(context, "log", *options, "--", _literal(context, real)) or "No commits."


async def tracks(context: ToolContext, names: list[str]) -> bool:
    """Whether the repository may have a file with one of these names, in any folder. Nobody is asked anything."""
    program = await asyncio.to_thread(find_program, "git", context.environment())
    if not program or supplies(context.folder, program):
        return bool(program)
    patterns = (":(top,glob,icase)**/" + ("*" if "$" in name else glob.escape(name)) for name in names)
    try:
        return bool(await _git(context, "ls-files", "--", *patterns))
    except AddiError as error:
        return error.code == "timeout"


def _literal(context: ToolContext, real: Path) -> str:
    return f":(literal){shown(context.folder, real)}"


async def _check_repository(context: ToolContext, filters: bool) -> None:
    """Filters cannot be turned off without changing what counts as changed."""
    program = await asyncio.to_thread(find_program, "git", context.environment())
    if program and supplies(context.folder, program):
        question = Phrase("Run this program? It is inside the workspace.")
        await context.require(Approval("workspace_code", question, program, (program,)))
    top = (await _git(context, "rev-parse", "--show-toplevel")).rstrip("\n")
    if not context.folder.resolve().is_relative_to(await asyncio.to_thread(Path(top).resolve)):
        raise AddiError("outside_workspace", Phrase("The repository's files are outside the workspace."))
    if filters:
        fields = (await _git(context, "config", "--list", "--show-scope", "-z", limit=1 << 26)).split("\0")
        own = [
            setting.replace("\n", " = ", 1)
            for scope, setting in zip(fields[::2], fields[1::2], strict=False)
            if scope not in ("system", "global") and re.match(r"filter\..*\.(clean|smudge|process)\n", setting)
        ]
        if own:
            question = Phrase("This repository's settings make git run these commands. Allow that?")
            scopes = tuple(f"{context.folder}: {setting}" for setting in own)
            await context.require(Approval("workspace_code", question, "\n".join(own), scopes))


async def _git(context: ToolContext, *arguments: str, limit: int = process.OUTPUT_LIMIT) -> str:
    command = ["git", "--no-pager", *(word for setting in _SETTINGS for word in ("-c", setting)), *arguments]
    try:
        async with asyncio.timeout(SECONDS):
            done = await process.run(command, context.folder, context.environment() | _VARIABLES, limit)
    except TimeoutError:
        phrase = Phrase("{program} did not finish within {seconds} seconds.", program="git", seconds=SECONDS)
        raise AddiError("timeout", phrase) from None
    if done.code:
        raise AddiError("git_failed", Phrase("git failed: {cause}", cause=done.errors.strip() or done.code))
    return done.output
