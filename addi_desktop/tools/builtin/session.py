"""What the built-in tools keep between the calls of one chat or connection."""

import asyncio
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from addi_desktop.tools.builtin.changes import FileChange
from addi_desktop.tools.builtin.editor import EditorView, Focus
from addi_desktop.tools.builtin.terminal import Terminal
from addi_desktop.tools.process import OUTPUT_LIMIT


@dataclass
class Session:
    #: The write switch. None where there is no such switch, as over MCP: each write then asks.
    may_write: bool | None = None
    pinned: Path | None = None
    editor: EditorView = field(default_factory=EditorView)
    #: What the user has let the model see of the editor's active file. With "live", the editor is asked each time.
    focus: Focus | Literal["live"] | None = None
    #: Characters of one result that the model has room for.
    room: int = OUTPUT_LIMIT
    #: A front end that offers undo puts a list here, and takes the changes from it.
    changes: list[FileChange] | None = None
    terminals: dict[str, Terminal] = field(default_factory=dict)

    @property
    def running(self) -> int:
        """How many background terminals have not ended. Any thread may ask."""
        return sum(not terminal.task.done() for terminal in list(self.terminals.values()))

    async def end_terminals(self) -> None:
        await asyncio.gather(*(terminal.end() for terminal in self.terminals.values()))


def session_in(shared: dict[str, Any]) -> Session:
    session: Session = shared.setdefault(__name__, Session())
    return session
