"""A chat: a log that only grows, in which an edited or regenerated turn stands beside its earlier versions."""

import uuid
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AliasChoices, Field, PlainSerializer

from addi_desktop.activity.records import Cost
from addi_desktop.config.store import Document, Stored
from addi_desktop.llm.events import ToolCall, Usage
from addi_desktop.tools.builtin.changes import FileChange
from addi_desktop.tools.builtin.editor import Focus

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
    #: What the user sent along from the editor. `attached` has it in words.
    focus: Focus | None = None
    images: list[str] = Field(default_factory=list)
    reasoning: str = ""
    calls: list[SavedCall] = Field(default_factory=list)
    #: The names of the model that answered and of its provider, as they were then.
    model: str = ""
    provider: str = ""
    #: Who reasoned, in the pipeline's terms.
    author: str = ""
    usage: Usage | None = None
    #: Our own count of the request's tokens, to set against `usage`.
    estimate: int = 0
    #: From the first piece of the reply to the last, or from the request if it came in one piece.
    seconds: float = 0
    #: From the request to the end of the reply.
    elapsed: float = 0
    cost: Cost = Cost()
    call_id: str = ""
    #: The code of the error that a call ended with.
    code: str = ""
    #: "changes" in version 1. 0.1.0 checks no chat's version, and under that name would misread their new form.
    changes: list[FileChange] = Field(
        default_factory=list, validation_alias=AliasChoices("edits", "changes"), serialization_alias="edits"
    )
    #: The line of the prompt whose turn was undone.
    turn: int = 0
    #: The line that this one follows, if that is not the one before it. The start of the chat is -1.
    after: int | None = None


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
    #: The line at which the shown version ends, if that is not the last.
    shown: int | None = None


class Chat:
    """`log` has every entry, each at its *line*. `entries` are those of the shown version, which the model gets, and
    `lines` are their lines. A turn goes by the index of its prompt in `entries`.
    """

    def __init__(self, header: Header | None = None, log: Iterable[ChatEntry] = ()) -> None:
        self.header, self.log = header or Header(), list(log)
        shown = self.header.shown
        self._end_at(shown if shown is not None and 0 <= shown < len(self.log) else len(self.log) - 1)

    @property
    def was_refused_a_write(self) -> bool:
        """In its last turn, by the write switch, and with no change made after that."""
        for entry in reversed(self.entries):
            if entry.role == "user" or entry.changes or entry.code == "writing_off":
                return entry.code == "writing_off"
        return False

    @property
    def ends_with_reply(self) -> bool:
        """Providers refuse a request that ends with their own words, so going on then takes another prompt."""
        said = (entry.role for entry in reversed(self.entries) if entry.role in ("user", "assistant", "tool"))
        return next(said, "") == "assistant"

    def copy(self) -> "Chat":
        return Chat(self.header.model_copy(), self.log)

    def placed(self, entry: ChatEntry, instead_of: int | None = None) -> ChatEntry:
        """The entry, ready to be added at the end of what is shown, or as another version of a turn."""
        after = (self.lines[:instead_of] or [-1])[-1]
        return entry if after == len(self.log) - 1 else entry.model_copy(update={"after": after})

    def add(self, entry: ChatEntry) -> None:
        self.log.append(entry)
        self._move_to(len(self.log) - 1)

    def show(self, line: int) -> None:
        """Shows the newest version that holds this line, unless the shown one does."""
        if line not in self.lines:
            following = {line}
            for later in range(line + 1, len(self.log)):
                if self._before(later) in following:
                    following.add(later)
            self._move_to(max(following))

    def versions(self, turn: int) -> list[int]:
        """The lines of the prompts of all its versions, oldest first."""
        after = self._before(self.lines[turn])
        return [line for line, entry in enumerate(self.log) if entry.role == "user" and self._before(line) == after]

    def turn_at(self, index: int) -> int | None:
        return next((turn for turn in range(index, -1, -1) if self.entries[turn].role == "user"), None)

    def answer(self, turn: int) -> list[ChatEntry]:
        """All that follows the prompt, up to the next."""
        later = range(turn + 1, len(self.entries))
        return self.entries[turn + 1 : next((index for index in later if self.entries[index].role == "user"), None)]

    def changes(self, turn: int) -> list[FileChange]:
        return [change for entry in self.answer(turn) for change in entry.changes]

    def is_undone(self, turn: int) -> bool:
        return any(entry.role == "undo" and entry.turn == self.lines[turn] for entry in self.log)

    def standing(self, first: int) -> list[int]:
        """The turns, from this one on, whose file changes have not been undone."""
        turns = (index for index in range(first, len(self.entries)) if self.entries[index].role == "user")
        return [turn for turn in turns if self.changes(turn) and not self.is_undone(turn)]

    def prompt_of(self, line: int) -> int:
        """The line of the prompt that this one answers."""
        while line >= 0 and self.log[line].role != "user":
            line = self._before(line)
        return line

    def _before(self, line: int) -> int:
        after = self.log[line].after
        return after if after is not None and -1 <= after < line else line - 1

    def _move_to(self, end: int) -> None:
        """What was shortened for one version says nothing of where another parts from it."""
        header, earlier = self.header, self.lines
        self._end_at(end)
        shared = len(set(earlier) & set(self.lines))
        header.slimmed, header.trimmed = min(header.slimmed, shared), min(header.trimmed, shared)
        header.shown = None if end == len(self.log) - 1 else end

    def _end_at(self, line: int) -> None:
        lines = []
        while line >= 0:
            lines.append(line)
            line = self._before(line)
        self.lines, self.entries = lines[::-1], [self.log[line] for line in reversed(lines)]


def names_of(changes: Iterable[FileChange]) -> str:
    return ", ".join(dict.fromkeys(change.name for change in changes))
