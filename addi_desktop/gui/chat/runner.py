"""Runs the open chat's turns on the service's loop, and brings their news and questions to the window."""

import asyncio
import time
from collections import deque
from collections.abc import Callable, Coroutine
from itertools import pairwise
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QApplication, QWidget

from addi_desktop.agent.approvals import Answer
from addi_desktop.agent.chat import Chat, ChatEntry
from addi_desktop.agent.chat_log import News
from addi_desktop.agent.conversation import Conversation
from addi_desktop.errors import AddiError
from addi_desktop.gui.chat.items import Question
from addi_desktop.gui.chat.transcript import Transcript
from addi_desktop.gui.context import GuiContext
from addi_desktop.i18n import tr
from addi_desktop.tools.types import Approval

#: Milliseconds between drawings of a reply. It grows if drawing is slow, so the window always has time to spare.
FRAME = 40


class Runner(QObject):
    """Signals: `changed` (a turn began, grew by an entry or ended), `prompted` (its prompt has joined the chat),
    and `key_needed`.
    """

    changed = Signal()
    prompted = Signal()
    key_needed = Signal()

    def __init__(self, context: GuiContext, transcript: Transcript, composer: QWidget) -> None:
        super().__init__(transcript)
        self._context, self._transcript, self._composer = context, transcript, composer
        self._loop, self._news = asyncio.get_running_loop(), deque[News]()
        self._turn: asyncio.Task[None] | None = None
        self._timer = QTimer(self, interval=FRAME)
        self._timer.timeout.connect(self._draw)
        self.open(Chat())

    @property
    def is_busy(self) -> bool:
        return bool(self._turn)

    def open(self, chat: Chat) -> None:
        self._news.clear()
        self.conversation = Conversation(self._context.service.agent, chat, self._news.append, self._ask)

    def begin(self, turn: Coroutine[Any, Any, None], if_refused: Callable[[], object] = lambda: None) -> None:
        """`if_refused` is called if the turn ends without a prompt having joined the chat."""
        self._turn = self._context.spawn(self, self._run(turn, if_refused))
        self._transcript.begin_turn()
        self._composer.setFocus()
        self._timer.start()
        self.changed.emit()

    async def stop(self) -> None:
        await self._context.call(self.conversation.stop())
        if self._turn:
            await asyncio.wait([self._turn])
        self.changed.emit()

    async def undo(self, turn: int) -> None:
        await self._context.call(self.conversation.undo(turn))
        self._draw()
        self._transcript.end_turn()

    async def _run(self, turn: Coroutine[Any, Any, None], if_refused: Callable[[], object]) -> None:
        log, known = self.conversation.chat.log, len(self.conversation.chat.log)
        try:
            await self._context.call(turn)
        except AddiError as error:
            if error.code == "key_file_locked":
                self.key_needed.emit()
            elif not any(entry.role == "notice" and entry.is_error for entry in log[known:]):
                self._context.report(error)
        except Exception as error:
            self._context.report(error)
        self._timer.stop()
        self._draw()
        if not any(entry.role == "user" for entry in log[known:]):
            if_refused()
        self._turn = None
        self._transcript.end_turn()
        self.changed.emit()

    def _draw(self) -> None:
        began, batch = time.perf_counter(), [self._news.popleft() for _ in range(len(self._news))]
        self._transcript.take(batch)
        if roles := {news.role for news in batch if isinstance(news, ChatEntry)}:
            self.changed.emit()
        if "user" in roles:
            self.prompted.emit()
        self._timer.setInterval(max(FRAME, int((time.perf_counter() - began) * 3000)))

    async def _ask(self, approval: Approval) -> Answer:
        """Runs on the service's loop."""
        return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(self._question(approval), self._loop))

    async def _question(self, approval: Approval) -> Answer:
        answer: asyncio.Future[Answer] = self._loop.create_future()
        self._draw()
        card = Question(approval)
        card.answered.connect(lambda choice: None if answer.done() else answer.set_result(choice))
        card.answered.connect(lambda: self._composer.setFocus())
        with self._transcript.asking(card):
            # The question never takes the focus, where Enter could answer it by accident, but is one Tab away.
            for before, after in pairwise([self._composer, *card.buttons]):
                QWidget.setTabOrder(before, after)
            QApplication.alert(self._composer.window())
            # Without the command or path: a notification can show on a locked screen.
            self._context.set_attention("chat", tr("Chat is waiting for your approval."))
            try:
                return await answer
            finally:
                self._context.set_attention("chat", "")
