"""An open chat: its switches, its running turn, and undo."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from addi_desktop.agent.approvals import Approvals, Ask
from addi_desktop.agent.chats import Chat, ChatEntry, Chats
from addi_desktop.agent.preferences import Preferences
from addi_desktop.config.store import Store
from addi_desktop.errors import AddiError
from addi_desktop.i18n import Phrase
from addi_desktop.llm.events import Reasoning, Text, ToolCall
from addi_desktop.system.paths import Paths
from addi_desktop.tools.builtin.changes import undo
from addi_desktop.tools.builtin.session import session_in

if TYPE_CHECKING:
    from addi_desktop.llm.pipeline import Pipeline
    from addi_desktop.tools.registry import Registry


@dataclass(frozen=True)
class Printed:
    """Live output of the running tool."""

    text: str


#: Pieces of the reply under way, a call that starts to run, its output, and each entry once it is whole.
News = Text | Reasoning | ToolCall | Printed | ChatEntry


class Agent:
    """What all chats share. The pipeline and the registry are slow to import, so they are asked for when needed."""

    def __init__(self, paths: Paths, pipeline: Callable[[], "Pipeline"], registry: Callable[[], "Registry"]) -> None:
        self.pipeline, self.registry = pipeline, registry
        self.chats = Chats(paths.state / "chats")
        self.preferences = Store(Preferences, paths.state / "chat.json", paths.state)


class Conversation:
    """Its coroutines run on the service's loop, where it also calls `listener` and `ask`.

    The write switch is `session.may_write`. It starts off, also in a resumed chat, and counts from the next write.
    """

    def __init__(
        self, agent: Agent, chat: Chat, listener: Callable[[News], None], ask: Ask | None = None, saved: bool = True
    ) -> None:
        self.agent, self.chat, self.tell = agent, chat, listener
        self.approvals = Approvals(agent.preferences, ask)
        self.shared: dict[str, Any] = {}
        self.session = session_in(self.shared)
        self.session.may_write, self.session.changes = False, []
        self._saved, self._logged = saved, len(chat.entries)
        self._turn: asyncio.Task[None] | None = None

    async def send(self, text: str, images: Sequence[str] = ()) -> None:
        """One turn. Without text or images it goes on from where the chat stands. It also returns when stopped."""
        from addi_desktop.agent.loop import Turn

        self._refuse_if_busy()
        self._turn = asyncio.create_task(Turn(self).run(text, images), name="turn")
        try:
            await self._turn
        except asyncio.CancelledError:
            if (task := asyncio.current_task()) and task.cancelling():
                raise

    async def stop(self) -> None:
        """Ends the request, the running tool and the background terminals."""
        from addi_desktop.tools.builtin.terminal import end_terminals

        if self._turn:
            if not self._turn.cancelling():
                self._turn.cancel()
            await asyncio.wait([self._turn])
        await end_terminals(self.session)

    async def undo(self, turn: int) -> None:
        """Takes back the file changes of the turn whose prompt is at this index."""
        self._refuse_if_busy()
        changes = self.chat.changes(turn)
        await asyncio.to_thread(undo, changes)
        await self.add(
            ChatEntry(role="undo", turn=turn, text=", ".join(dict.fromkeys(change.name for change in changes)))
        )

    async def add(self, entry: ChatEntry) -> None:
        self.chat.entries.append(entry)
        self.tell(entry)
        if self._saved:
            saving = asyncio.ensure_future(asyncio.to_thread(self._log))
            try:
                await asyncio.shield(saving)
            finally:
                await asyncio.wait([saving])  # The log keeps its order when a turn is stopped here.

    def _log(self) -> None:
        """Also what an earlier failure, such as a full disk, left unsaved."""
        for entry in self.chat.entries[self._logged :]:
            self.agent.chats.append(self.chat.header, entry)
            self._logged += 1

    def _refuse_if_busy(self) -> None:
        if self._turn and not self._turn.done():
            raise AddiError("busy", Phrase("Wait for the reply, or stop it."))
