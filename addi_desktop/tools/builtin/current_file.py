"""get_current_file_path, and how a model is told what the user is looking at."""

import asyncio
from pathlib import Path

from addi_desktop.tools.builtin.editor import Focus, real_within
from addi_desktop.tools.builtin.places import allow_secret, inside, looks_secret, shown
from addi_desktop.tools.builtin.session import session_in
from addi_desktop.tools.builtin.text import lines_of
from addi_desktop.tools.functions import tool
from addi_desktop.tools.types import Result, ToolContext

MAX_TABS = 30


@tool(read_only=True)
async def get_current_file_path(context: ToolContext) -> Result:
    """The file that the user means by "this": the pinned one, or else the editor's active file with its selection."""
    session, root = session_in(context.session), context.folder
    if session.pinned:
        return Result(shown(root, await asyncio.to_thread(inside, root, str(session.pinned))))
    if not (focus := await session.editor.focus(root) if session.focus == "live" else session.focus):
        return Result("No file is pinned, and Addi cannot see the editor's open file. Ask the user.", is_error=True)
    text = await described(context, focus)
    tabs = await asyncio.to_thread(_other_tabs, root, focus)
    return Result(f"{text}\nAlso open: {', '.join(tabs)}" if tabs else text)


async def described(context: ToolContext, focus: Focus) -> str:
    """The file's name on the first line, and then the selection and its problems. A likely secret asks first."""
    place, real = focus.place, await asyncio.to_thread(inside, context.folder, str(focus.real))
    if looks_secret(real, place.path):
        await allow_secret(context, real)
    lines = [name := shown(context.folder, real)]
    if place.is_unsaved:
        lines.append("It has unsaved changes, and these lines are the editor's.")
    lines += (f"The editor reports {problem.told(name)}" for problem in place.problems[:20])
    if place.text:
        text = place.text[: session_in(context.session).room // 2]
        lines.append(f"Lines {place.first}-{place.last} are selected:")
        lines += (f"{number}\t{line}" for number, line in enumerate(lines_of(text), place.first))
        lines += ["[The selection goes on. Read the rest with read_file.]"] * (place.is_cut or text != place.text)
    elif place.first:
        lines.append(f"The cursor is on line {place.first}.")
    return "\n".join(lines)


def _other_tabs(root: Path, focus: Focus) -> list[str]:
    reals = ((real_within(root, path), path) for path in focus.tabs)
    names = (shown(root, real) for real, path in reals if real and real != focus.real and not looks_secret(real, path))
    return list(dict.fromkeys(names))[:MAX_TABS]
