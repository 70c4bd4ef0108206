"""Where an open chat's news go: to the front end at once, and its whole entries also to disk."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass

from addi_desktop.agent.chat import Chat, ChatEntry
from addi_desktop.agent.chats import Chats
from addi_desktop.llm.events import Text, Thinking, ToolCall


@dataclass(frozen=True)
class Printed:
    """Live output of the running tool."""

    text: str


#: Pieces of the reply under way, a call that starts to run, its output, and each entry once it is whole.
News = Text | Thinking | ToolCall | Printed | ChatEntry


class ChatLog:
    """Without `chats`, nothing is saved."""

    def __init__(self, chat: Chat, listener: Callable[[News], None], chats: Chats | None) -> None:
        self.chat, self.tell = chat, listener
        self._chats, self._saved = chats, len(chat.log)

    async def add(self, entry: ChatEntry, instead_of: int | None = None) -> None:
        self.chat.add(entry := self.chat.placed(entry, instead_of))
        self.tell(entry)
        if self._chats:
            saving = asyncio.ensure_future(asyncio.to_thread(self._save, self._chats))
            try:
                await asyncio.shield(saving)
            finally:
                await asyncio.wait([saving])  # The log keeps its order when a turn is stopped here.

    def _save(self, chats: Chats) -> None:
        """Also what an earlier failure, such as a full disk, left unsaved."""
        for entry in self.chat.log[self._saved :]:
            chats.append(self.chat.header, entry)
            self._saved += 1
