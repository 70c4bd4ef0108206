"""read_file and list_dir."""

import asyncio
from pathlib import Path
from typing import Annotated

from addi_desktop.errors import file_errors
from addi_desktop.tools.builtin.places import Relative, inside, readable
from addi_desktop.tools.builtin.session import session_in
from addi_desktop.tools.builtin.text import TextFile, lines_of
from addi_desktop.tools.functions import tool
from addi_desktop.tools.process import OUTPUT_LIMIT
from addi_desktop.tools.types import Result, ToolContext

MAX_LINES = 2000
MAX_LINE = 2000
MAX_ENTRIES = 1000


def excerpt(real: Path, name: str, first: int = 1, last: int = 0, limit: int = OUTPUT_LIMIT) -> Result:
    return _numbered(TextFile.read(real, name).text, name, first, last, limit)


def _numbered(content: str, name: str, first: int, last: int, limit: int) -> Result:
    """Numbered lines, and where to go on if they are not all."""
    lines = lines_of(content)
    first = max(first, 1)
    if not lines:
        return Result(f"{name} is empty.")
    if first > len(lines) or 0 < last < first:
        return Result(f"That range is empty: {name} has lines 1 to {len(lines)}.", is_error=True)
    last = min(last if last > 0 else len(lines), len(lines))
    numbered: list[str] = []
    for number, line in enumerate(lines[first - 1 : min(last, first - 1 + MAX_LINES)], first):
        cut = f" [... {len(line) - MAX_LINE} more characters]" if len(line) > MAX_LINE else ""
        text = f"{number}\t{line[:MAX_LINE]}{cut}"
        if (limit := limit - len(text) - 1) < 100 and numbered:
            break
        numbered.append(text)
    if (following := first + len(numbered)) <= last:
        numbered.append(f"[{name} has {len(lines)} lines. Go on with start_line={following}.]")
    return Result("\n".join(numbered))


@tool(read_only=True)
async def read_file(
    context: ToolContext,
    path: Relative,
    start_line: int = 1,
    end_line: Annotated[int, "Inclusive; 0 is the end."] = 0,
    unsaved: Annotated[bool, "The editor's unsaved text, if any."] = False,
) -> Result:
    """Reads a text file. Each line starts with its number and a tab, which are not part of the file."""
    real, session = await readable(context, path), session_in(context.session)
    typed, extent = (await session.editor.typing([real])).unsaved.get(real), (start_line, end_line, session.room)
    if typed and unsaved and (text := await session.editor.unsaved_text(typed)) is not None:
        result = await asyncio.to_thread(_numbered, text, path, *extent)
        note = "This is the editor's unsaved text. Edits go to the saved file, which differs."
    else:
        result = await asyncio.to_thread(excerpt, real, path, *extent)
        more = "The editor did not give them." if unsaved else "To see them, read it with unsaved=true."
        note = f"This is the saved file. It has unsaved changes in the editor. {more}"
    return Result(f"[{note}]\n{result.text}", result.is_error) if typed else result


@tool(read_only=True)
def list_dir(context: ToolContext, path: Relative = ".") -> str:
    """Lists a folder. Names of folders end in a slash."""
    with file_errors(Path(path)):
        entries = sorted(inside(context.folder, path).iterdir())
    names = [entry.name + "/" * entry.is_dir() for entry in entries[:MAX_ENTRIES]]
    if len(entries) > MAX_ENTRIES:
        names.append(f"[{len(entries) - MAX_ENTRIES} more. Use find_files.]")
    return "\n".join(names).encode(errors="replace").decode() or "The folder is empty."
