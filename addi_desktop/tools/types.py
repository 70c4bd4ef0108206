"""What a tool is, what it is given and what it returns."""

import threading
import time
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from addi_desktop.errors import AddiError
from addi_desktop.i18n import Phrase
from addi_desktop.tools.environment import clean_environment

#: Where a tool can be offered. Each has its own switch.
Mode = Literal["ask", "agent", "mcp"]
MODES: tuple[Mode, ...] = ("ask", "agent", "mcp")


@dataclass(frozen=True)
class Result:
    """The model reads `text`. `details` is for front ends alone."""

    text: str
    is_error: bool = False
    details: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Approval:
    """A question for the user. `subject` is the exact command, path or address that it is about.

    A standing approval covers it only if it covers every one of `scopes` (such as program names) for this `kind`,
    and never if there is a `danger`. A scope is also covered by an approval of the one that `wider` gives for it.
    """

    kind: str
    question: Phrase
    subject: str = ""
    scopes: tuple[str, ...] = ()
    danger: Phrase | None = None
    wider: Mapping[str, str] = field(default_factory=dict)


async def decline(_approval: Approval) -> bool:
    return False


def _ignore(_text: str) -> None:
    pass


@dataclass
class ToolContext:
    """One call's surroundings. The mode is `manual` when the user runs the tool by hand.

    `progress` takes a short status and `output` the next piece of live output; call both on the loop.
    A call is stopped by cancelling its task, which also sets `cancelled` for work in threads.
    `session` is shared by the calls of one chat or connection, for tools that keep state.
    """

    workspace: Path | None
    mode: Mode | Literal["manual"] = "manual"
    approver: Callable[[Approval], Awaitable[bool]] = decline
    progress: Callable[[str], None] = _ignore
    output: Callable[[str], None] = _ignore
    session: dict[str, Any] = field(default_factory=dict)
    #: Why the client has no workspace of its own.
    reason: Phrase | None = None
    #: Every folder that the client has open or may name, where there can be several.
    roots: tuple[Path, ...] = ()
    #: The variables for child processes. The registry fills this in.
    environment: Callable[[], dict[str, str]] = clean_environment
    cancelled: threading.Event = field(default_factory=threading.Event, init=False)
    #: The seconds spent waiting for the user, which are no part of the call's duration.
    waited: float = field(default=0, init=False)

    @property
    def folder(self) -> Path:
        """The workspace, for a tool that cannot work without one."""
        if self.workspace is None:
            raise AddiError("no_workspace", self.reason or Phrase("This tool needs a workspace, and none is chosen."))
        return self.workspace

    async def require(self, approval: Approval) -> None:
        """Returns only if the user agrees."""
        asked = time.perf_counter()
        try:
            agreed = await self.approver(approval)
        finally:
            self.waited += time.perf_counter() - asked
        if not agreed:
            phrase = Phrase("This needs the user's approval, which was not given: {what}", what=approval.subject)
            raise AddiError("declined", phrase)


@dataclass(frozen=True)
class Tool:
    """`run` may raise `AddiError`: the registry turns it into an error result.

    `modes` are those in which it is on until the user says otherwise. Only a `read_only` tool can be on in Ask mode.
    A YAML tool has a `path`, and a `workspace` unless it is global.
    """

    name: str
    description: str
    schema: Mapping[str, Any]
    run: Callable[[Mapping[str, Any], ToolContext], Awaitable[Result]]
    read_only: bool = False
    modes: frozenset[Mode] = frozenset({"ask", "agent"})
    path: Path | None = None
    workspace: Path | None = None

    @property
    def key(self) -> str:
        """What its switches are stored under."""
        return str(self.path or self.name)


@dataclass(frozen=True)
class FinishedCall:
    """A finished call, as the registry reports it to its listeners. `started` is in seconds since the epoch."""

    tool: str
    mode: str
    workspace: Path | None
    arguments: Mapping[str, Any]
    started: float
    seconds: float
    result: Result
    cancelled: bool = False
