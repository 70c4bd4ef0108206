"""An open chat: its switches, its running turn, the versions of its turns, and undo."""

import asyncio
from collections.abc import Callable, Coroutine, Sequence
from pathlib import Path
from typing import Any, Literal

from addi_desktop.agent.agent import Agent
from addi_desktop.agent.approvals import Approvals, Ask
from addi_desktop.agent.chat import Chat, ChatEntry, names_of
from addi_desktop.agent.chat_log import ChatLog, News
from addi_desktop.agent.loop import Turn
from addi_desktop.errors import AddiError, InvalidInput
from addi_desktop.i18n import Phrase
from addi_desktop.tools.builtin.editor import Focus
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
        self.session.editor = agent.editor
        self._allowed_in = chat.header.workspace
        self._turn: asyncio.Task[None] | None = None

    def work_in(self, folder: Path | None) -> None:
        """Moves the chat to another workspace, or to none. Any thread may call it between turns."""
        self._refuse_if_busy()
        header = self.chat.header
        if (folder := folder and folder.resolve()) != header.workspace:
            header.workspace, header.pinned = folder, None
            self._revoke_if_moved()

    async def send(self, text: str, images: Sequence[str] = (), focus: Focus | Literal["live"] | None = None) -> None:
        """One turn. Without text or images it goes on from where the chat stands. It also returns when stopped.

        The model sees no more of the editor's active file than `focus`, unless that is "live".
        """
        await self._run(lambda turn: turn.run(text, images), focus)

    async def resend(
        self, index: int, text: str, images: Sequence[str], focus: Focus | None = None, *, undo_first: bool
    ) -> None:
        """Makes another version of this turn. The present one stays in the chat, with all that followed it.

        `undo_first` takes back the file changes of all those turns. If that fails, nothing is sent.
        """

        async def work(turn: Turn) -> None:
            if undo_first:
                await turn.prepare(images)
                await self._undo(self.chat.standing(index))
            await turn.run(text, images, index)

        if not (text or images):
            raise InvalidInput(Phrase("The prompt is empty."))
        await self._run(work, focus)

    def show(self, line: int) -> None:
        """Goes to the version that holds this line. Files stay as they are. Any thread may call it between turns."""
        self._refuse_if_busy()
        self.chat.show(line)

    async def stop(self) -> None:
        """Ends the request, the running tool and the background terminals."""
        if self._turn:
            if not self._turn.cancelling():
                self._turn.cancel()
            await asyncio.wait([self._turn])
        await self.session.end_terminals()

    async def undo(self, turn: int) -> None:
        """Takes back the file changes of the turn whose prompt is at this index."""
        await self._run(lambda _: self._undo([turn]), None)

    async def _run(
        self, work: Callable[[Turn], Coroutine[Any, Any, None]], focus: Focus | Literal["live"] | None
    ) -> None:
        self._refuse_if_busy()
        self.session.focus = focus
        self._revoke_if_moved()  # The header is open to edits, so `work_in` is not the only way to move.
        self._turn = asyncio.create_task(work(Turn(self._agent, self._log, self.approvals, self._shared)), name="turn")
        try:
            await self._turn
        except asyncio.CancelledError:
            if (task := asyncio.current_task()) and task.cancelling():
                raise

    async def _undo(self, turns: Sequence[int]) -> None:
        """All of them or none. Once begun, it is finished and recorded, even if the turn is stopped."""
        chat = self.chat
        changes = [change for turn in turns for change in chat.changes(turn)]
        paths = {change.path: change.name for change in changes}
        unsaved, unknown = await self.session.editor.typing(paths)
        if unsaved:
            phrase = Phrase(
                "Nothing was undone. First save or revert the editor's unsaved changes to: {paths}",
                paths=", ".join(paths[path] for path in unsaved),
            )
            raise AddiError("unsaved", phrase)
        if unknown:
            phrase = Phrase(
                "Nothing was undone: the editor does not answer, and may have unsaved changes. "
                "Try again when it answers or is closed."
            )
            raise AddiError("unsaved", phrase)

        async def work() -> None:
            await asyncio.to_thread(undo, changes)
            for turn in turns:
                await self._log.add(ChatEntry(role="undo", turn=chat.lines[turn], text=names_of(chat.changes(turn))))

        undoing = asyncio.ensure_future(work())
        try:
            await asyncio.shield(undoing)
        finally:
            await asyncio.wait([undoing])

    def _revoke_if_moved(self) -> None:
        """What was allowed in one folder is not allowed in the next."""
        if self._allowed_in != self.chat.header.workspace:
            self._allowed_in, self.session.may_write = self.chat.header.workspace, False
            self.approvals.for_chat.clear()

    def _refuse_if_busy(self) -> None:
        if self._turn and not self._turn.done():
            raise AddiError("busy", Phrase("Wait for the reply, or stop it."))
