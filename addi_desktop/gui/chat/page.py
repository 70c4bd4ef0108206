"""The Chat page."""

import asyncio
import time
from collections import deque
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QCheckBox, QProgressBar

from addi_desktop.agent.approvals import Answer
from addi_desktop.agent.chat_log import News
from addi_desktop.agent.chats import Chat, ChatEntry, Header
from addi_desktop.agent.conversation import Conversation
from addi_desktop.errors import AddiError
from addi_desktop.gui.chat.chat_list import ChatList
from addi_desktop.gui.chat.composer import Composer
from addi_desktop.gui.chat.items import Question
from addi_desktop.gui.chat.setup_bar import SetupBar
from addi_desktop.gui.chat.transcript import Transcript
from addi_desktop.gui.context import GuiContext, Page
from addi_desktop.gui.dialogs import ask
from addi_desktop.gui.widgets import Choice, action, button, column, frame, label, row
from addi_desktop.i18n import tr
from addi_desktop.tools.types import Approval

#: Milliseconds between drawings of a reply. It grows if drawing is slow, so the window always has time to spare.
FRAME = 40


class ChatPage(Page):
    def __init__(self, context: GuiContext) -> None:
        super().__init__(context)
        self._agent, self._loop = self.service.agent, asyncio.get_running_loop()
        self._news: deque[News] = deque()
        self._turn: asyncio.Task[None] | None = None
        self._draft: tuple[str, list[str]] | None = None
        self._timer = QTimer(self, interval=FRAME)
        self._timer.timeout.connect(self._draw)
        self.chats, self.setup, self.transcript = ChatList(), SetupBar(context), Transcript()
        self.composer = Composer(context)
        self._arrange()
        self.chats.new_wanted.connect(lambda: self.spawn(self._switch(None)))
        self.chats.chosen.connect(lambda header: self.spawn(self._switch(header)))
        self.chats.delete_wanted.connect(lambda header: self.spawn(self._delete(header)))
        self.setup.edited.connect(self._edited)
        self.setup.folder_chosen.connect(self._move)
        self.composer.submitted.connect(self._submit)
        self.transcript.undo_wanted.connect(lambda turn: self.spawn(self._undo(turn)))
        self.transcript.continue_wanted.connect(self._continue)
        action(self, "", self.chats.new_wanted.emit, "Ctrl+N")
        self._open(Chat())
        self.spawn(self._start())

    @property
    def is_dirty(self) -> bool:
        return bool(
            self._turn
            or self.conversation.session.running
            or self.composer.toPlainText().strip()
            or self.composer.images
        )

    def refresh(self) -> None:
        header, busy = self._header, bool(self._turn)
        self.setup.refresh()
        self.composer.workspace = header.workspace
        self._mode.setCurrentIndex(self._mode.findData(header.mode))
        self._write.setChecked(bool(self.conversation.session.may_write))
        self._write.setEnabled(header.mode == "agent" and bool(header.workspace))
        for widget in (self.setup, self._mode):
            widget.setEnabled(not busy)
        self._send.setVisible(not busy)
        self._send.setEnabled(bool(self.setup.model))
        self._halt.setVisible(busy or bool(self.conversation.session.running))
        self._progress.setVisible(busy)
        is_empty = not (busy or self.conversation.chat.entries)
        self._welcome.setVisible(is_empty)
        self.transcript.setVisible(not is_empty)
        self._add_model.setVisible(not self.setup.model)
        self._hint.setText(self._advice())

    @property
    def _header(self) -> Header:
        return self.conversation.chat.header

    def _arrange(self) -> None:
        self._mode = Choice([("ask", tr("Ask")), ("agent", tr("Agent"))])
        self._mode.setAccessibleName(tr("Mode"))
        self._mode.activated.connect(self._choose_mode)
        self._write = QCheckBox(tr("Allow writing"))
        self._write.toggled.connect(lambda on: setattr(self.conversation.session, "may_write", on))
        self._send, self._halt = button(tr("Send"), self._submit, "primary"), button(tr("Stop"), self._stop)
        self._progress = QProgressBar(maximum=0, textVisible=False)
        self._progress.setFixedWidth(80)
        self._hint = label(role="muted")
        self._add_model = button(tr("Go to Models"), lambda: self.context.opened.emit("models"), "primary")
        welcome = column(None, label(tr("Chat"), "title"), self._hint, row(self._add_model, None), None, margin=64)
        self._welcome = frame(welcome)
        controls = row(self._mode, self._write, None, self._progress, self._halt, self._send, spacing=12)
        bottom = frame(column(self.composer.strip, self.composer, controls, margin=12), "footer")
        body = column(frame(column(self.setup, margin=8), "header"), self._welcome, self.transcript, bottom, spacing=0)
        body.setStretch(1, 1)
        body.setStretch(2, 1)
        self.setLayout(row(self.chats, body, spacing=0))

    def _advice(self) -> str:
        if not self.setup.model:
            return tr("Add a model first, then try it here.")
        if not self._header.workspace:
            return tr("Type below to try the model. Choose a folder above, and it can also work with your code.")
        return tr(
            "In Ask mode the model reads the workspace. In Agent mode it can also run commands that you approve, "
            "and edit files once you allow writing. Each turn's edits can be undone."
        )

    def _open(self, chat: Chat) -> None:
        self.conversation = Conversation(self._agent, chat, self._news.append, self._ask)
        self.setup.header = chat.header
        self.refresh()
        self.transcript.show_chat(chat.entries)
        self.composer.setFocus()

    async def _start(self) -> None:
        """Takes over the model and the workspace of the last chat."""
        untouched = self._header.model_copy()
        await self._list()
        if self.chats.headers and self._header == untouched and not self._turn:
            self._open(_fresh(self.chats.headers[0]))

    async def _list(self) -> None:
        headers = await asyncio.to_thread(self._agent.chats.headers)
        self.chats.show_chats(headers, self._header)
        self.setup.recent = list(dict.fromkeys(header.workspace for header in headers if header.workspace))

    async def _switch(self, header: Header | None) -> None:
        if header and header.id == self._header.id:
            return
        if not self._turn or await ask(self, tr("The model is still working in this chat."), tr("Stop and leave")):
            chat = await asyncio.to_thread(self._agent.chats.load, header) if header else _fresh(self._header)
            await self._close()
            self._open(chat)
        await self._list()

    async def _close(self) -> None:
        await self.context.call(self.conversation.stop())
        if self._turn:
            await asyncio.wait([self._turn])

    async def _delete(self, header: Header) -> None:
        question = tr("Delete the chat “{title}”? Its edits stay, and can no longer be undone.", title=header.title)
        if await ask(self, question, tr("Delete")):
            if header.id == self._header.id:
                await self._close()
                self._open(_fresh(self._header))
            await asyncio.to_thread(self._agent.chats.delete, header)
            await self._list()

    def _edited(self) -> None:
        self.refresh()
        if self._header.updated:
            self.spawn(self._save())

    async def _save(self) -> None:
        await asyncio.to_thread(self._agent.chats.save, self._header)
        await self._list()

    def _move(self, folder: Path | None) -> None:
        self.conversation.work_in(folder)
        self._edited()

    def _choose_mode(self) -> None:
        self._header.mode = self._mode.currentData()
        self._edited()

    def _submit(self) -> None:
        text, images = self.composer.toPlainText().strip(), self.composer.images
        if (text or images) and self.setup.model and not self._turn:
            self._draft = text, images
            self.composer.clear()
            self.composer.set_images([])
            self._begin(text, images)

    def _continue(self) -> None:
        """Providers refuse a request that ends with their own words."""
        said = [entry.role for entry in self.conversation.chat.entries if entry.role in ("user", "assistant", "tool")]
        if not self._turn:
            self._begin(tr("Continue") if said[-1:] == ["assistant"] else "", [])

    def _begin(self, text: str, images: Sequence[str]) -> None:
        self._turn = self.spawn(self._run(text, images))
        self.transcript.begin_turn()
        self.composer.setFocus()
        self._timer.start()
        self.refresh()

    async def _run(self, text: str, images: Sequence[str]) -> None:
        entries, known = self.conversation.chat.entries, len(self.conversation.chat.entries)
        try:
            await self.context.call(self.conversation.send(text, images))
        except AddiError as error:
            if error.code == "key_file_locked":
                self.spawn(self._unlock())
            elif not any(entry.role == "notice" and entry.is_error for entry in entries[known:]):
                self.context.report(error)
        except Exception as error:
            self.context.report(error)
        self._timer.stop()
        self._draw()
        if self._draft:  # The prompt never joined the chat.
            self.composer.insertPlainText(self._draft[0])
            self.composer.set_images(self._draft[1] + self.composer.images)
        self._turn = self._draft = None
        self.transcript.end_turn()
        self.refresh()
        await self._list()

    async def _unlock(self) -> None:
        if await self.context.open_key_file(self):
            self._continue()

    def _stop(self) -> None:
        async def stop() -> None:
            await self._close()
            self.refresh()

        self.spawn(stop())

    def _draw(self) -> None:
        began, batch = time.perf_counter(), [self._news.popleft() for _ in range(len(self._news))]
        if any(isinstance(news, ChatEntry) and news.role == "user" for news in batch):
            self._draft = None
            others = [header for header in self.chats.headers if header.id != self._header.id]
            self.chats.show_chats([self._header, *others], self._header)
        self.transcript.take(batch)
        self._timer.setInterval(max(FRAME, int((time.perf_counter() - began) * 3000)))

    async def _undo(self, turn: int) -> None:
        await self.context.call(self.conversation.undo(turn))
        self._draw()
        self.transcript.end_turn()

    async def _ask(self, approval: Approval) -> Answer:
        """Runs on the service's loop."""
        return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(self._question(approval), self._loop))

    async def _question(self, approval: Approval) -> Answer:
        answer: asyncio.Future[Answer] = self._loop.create_future()
        self._draw()
        card = Question(approval)
        card.answered.connect(lambda choice: None if answer.done() else answer.set_result(choice))
        card.answered.connect(lambda: self.composer.setFocus())
        with self.transcript.asking(card):
            # The question never takes the focus, where Enter could answer it by accident, but is one Tab away.
            for before, after in pairwise([self.composer, *card.buttons]):
                self.setTabOrder(before, after)
            QApplication.alert(self.window())
            return await answer

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Not a shortcut, which would take Escape away from the list of completions."""
        self._stop() if event.key() == Qt.Key.Key_Escape and self._turn else event.ignore()


def _fresh(like: Header) -> Chat:
    return Chat(Header(model=like.model, workspace=like.workspace, mode=like.mode))
