"""An open chat: its switches, its running turn, and undo."""

import asyncio
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from addi_desktop.agent.agent import Agent
from addi_desktop.agent.approvals import Approvals, Ask
from addi_desktop.agent.chat_log import ChatLog, News
from addi_desktop.agent.chats import Chat, ChatEntry
from addi_desktop.agent.loop import Turn
from addi_desktop.errors import AddiError
from addi_desktop.i18n import Phrase
from addi_desktop.tools.builtin.session import session_in
from addi_desktop.tools.builtin.undo import undo


class Conversation:
    """Its coroutines run on the service's loop, where it also calls `listener` and `ask`.

    The write switch is `session.may_write`. It starts off, also in a resumed chat, and counts from the next write.
    It and the approvals for this chat hold in one workspace only.
    """

    def __init__(
        self, agent: Agent, chat: Chat, listener: Callable[[News], None], ask: Ask | None = None, saved: bool = True
    ) -> None:
        self.chat, self._agent = chat, agent
        self._log = ChatLog(chat, listener, agent.chats if saved else None)
        self.approvals = Approvals(agent.preferences, ask)
        self._shared: dict[str, Any] = {}
        self.session = session_in(self._shared)
        self.session.may_write, self.session.changes = False, []
        self._allowed_in = chat.header.workspace
        self._turn: asyncio.Task[None] | None = None

    def work_in(self, folder: Path | None) -> None:
        """Moves the chat to another workspace, or to none. Any thread may call it between turns."""
        self._refuse_if_busy()
        header = self.chat.header
        if (folder := folder and folder.resolve()) != header.workspace:
            header.workspace, header.pinned = folder, None
            self._revoke_if_moved()

    async def send(self, text: str, images: Sequence[str] = ()) -> None:
        """One turn. Without text or images it goes on from where the chat stands. It also returns when stopped."""
        self._refuse_if_busy()
        self._revoke_if_moved()  # The header is open to edits, so `work_in` is not the only way to move.
        turn = Turn(self._agent, self._log, self.approvals, self._shared)
        self._turn = asyncio.create_task(turn.run(text, images), name="turn")
        try:
            await self._turn
        except asyncio.CancelledError:
            if (task := asyncio.current_task()) and task.cancelling():
                raise

    async def stop(self) -> None:
        """Ends the request, the running tool and the background terminals."""
        if self._turn:
            if not self._turn.cancelling():
                self._turn.cancel()
            await asyncio.wait([self._turn])
        await self.session.end_terminals()

    async def undo(self, turn: int) -> None:
        """Takes back the file changes of the turn whose prompt is at this index."""
        self._refuse_if_busy()
        changes = self.chat.changes(turn)
        await asyncio.to_thread(undo, changes)
        await self._log.add(
            ChatEntry(role="undo", turn=turn, text=", ".join(dict.fromkeys(change.name for change in changes)))
        )

    def _revoke_if_moved(self) -> None:
        """What was allowed in one folder is not allowed in the next."""
        if self._allowed_in != self.chat.header.workspace:
            self._allowed_in, self.session.may_write = self.chat.header.workspace, False
            self.approvals.for_chat.clear()

    def _refuse_if_busy(self) -> None:
        if self._turn and not self._turn.done():
            raise AddiError("busy", Phrase("Wait for the reply, or stop it."))
