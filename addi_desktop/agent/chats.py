"""Saved chats. Each is a small header, and a log to which every entry adds one line."""

import logging
import os
import time
import uuid
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AliasChoices, Field, PlainSerializer

from addi_desktop.config.store import Document, Stored
from addi_desktop.errors import file_errors
from addi_desktop.llm.events import ToolCall, Usage
from addi_desktop.system.files import delete, patiently, read_file, read_optional, write_atomic
from addi_desktop.tools.builtin.changes import FileChange

log = logging.getLogger(__name__)

VERSION = 2
#: Signatures are never written to disk.
SavedCall = Annotated[ToolCall, PlainSerializer(lambda c: {"id": c.id, "name": c.name, "arguments": c.arguments})]


class ChatEntry(Stored):
    """It never changes once made. A notice is for the user alone; the model hears of an `undo` in the next turn."""

    role: Literal["user", "assistant", "tool", "notice", "undo"]
    text: str = ""
    is_error: bool = False
    #: What goes to the model before the user's text: the tree, mentioned files, notes.
    attached: str = ""
    images: list[str] = Field(default_factory=list)
    reasoning: str = ""
    calls: list[SavedCall] = Field(default_factory=list)
    #: Who reasoned, in the pipeline's terms.
    author: str = ""
    usage: Usage | None = None
    #: Our own count of the request's tokens, to set against `usage`.
    estimate: int = 0
    #: From the first piece of the reply to the last, or from the request if it came in one piece.
    seconds: float = 0
    call_id: str = ""
    #: "changes" in version 1. 0.1.0 checks no chat's version, and under that name would misread their new form.
    changes: list[FileChange] = Field(
        default_factory=list, validation_alias=AliasChoices("edits", "changes"), serialization_alias="edits"
    )
    #: The index of the user's entry whose turn was undone.
    turn: int = 0


class Header(Document):
    """Before the index `slimmed`, tool results go out shortened; before `trimmed`, everything else does too."""

    version: int = Field(default=VERSION, le=VERSION)
    id: str = Field(default_factory=lambda: uuid.uuid4().hex)
    title: str = ""
    updated: float = 0
    model: str = ""
    workspace: Path | None = None
    pinned: Path | None = None
    mode: Literal["ask", "agent"] = "agent"
    slimmed: int = 0
    trimmed: int = 0


@dataclass
class Chat:
    header: Header = field(default_factory=Header)
    entries: list[ChatEntry] = field(default_factory=list)

    def changes(self, turn: int) -> list[FileChange]:
        """Those of the turn that starts at this index."""
        found = []
        for entry in self.entries[turn + 1 :]:
            if entry.role == "user":
                break
            found += entry.changes
        return found


class Chats:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def headers(self) -> list[Header]:
        """Newest first."""
        found = []
        for path in self._folder.glob("*.json"):
            try:
                found.append(Header.model_validate_json(read_file(path)).model_copy(update={"id": path.stem}))
            except (OSError, ValueError):
                log.warning("The chat %s cannot be read, and is left as it is", path)
        return sorted(found, key=lambda header: -header.updated)

    def load(self, header: Header) -> Chat:
        """A line that a crash cut short becomes an empty notice, so that the others keep their indexes."""
        entries = []
        for line in (read_optional(self._log(header)) or b"").split(b"\n"):
            try:
                entries += [ChatEntry.model_validate_json(line)] if line else []
            except ValueError:
                log.warning("An entry of the chat %s cannot be read", header.id)
                entries.append(ChatEntry(role="notice"))
        return Chat(header.model_copy(), entries)

    def append(self, header: Header, entry: ChatEntry) -> None:
        with file_errors(path := self._log(header)):
            self._folder.parent.mkdir(0o700, parents=True, exist_ok=True)
            self._folder.mkdir(0o700, exist_ok=True)
            header.version, header.updated = VERSION, time.time()
            self.save(header)
            with patiently(lambda: open(path, "ab", opener=lambda name, flags: os.open(name, flags, 0o600))) as file:
                # 0.1.0 fails on a field of `usage` that it does not know. The statistics have the cost.
                file.write(b"\n" + entry.model_dump_json(exclude_defaults=True, exclude={"usage": {"cost"}}).encode())

    def save(self, header: Header) -> None:
        write_atomic(self._log(header).with_suffix(".json"), header.model_dump_json().encode())

    def delete(self, header: Header) -> None:
        for path in (self._log(header), self._log(header).with_suffix(".json")):
            with file_errors(path):
                delete(path)

    def _log(self, header: Header) -> Path:
        return self._folder / f"{header.id}.jsonl"
