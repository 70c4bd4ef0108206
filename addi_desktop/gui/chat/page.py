"""The Chat page."""

import asyncio
from collections.abc import Callable, Iterator
from pathlib import Path

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent

from addi_desktop.agent.chat import Chat, Header
from addi_desktop.agent.conversation import Conversation
from addi_desktop.agent.history import tokens_held
from addi_desktop.gui.chat.chat_list import ChatList
from addi_desktop.gui.chat.markdown import split
from addi_desktop.gui.chat.message_bar import MessageBar
from addi_desktop.gui.chat.runner import Runner
from addi_desktop.gui.chat.setup_bar import SetupBar
from addi_desktop.gui.chat.transcript import Transcript
from addi_desktop.gui.chat.turn_actions import TurnActions
from addi_desktop.gui.context import GuiContext, Offer, Page
from addi_desktop.gui.dialogs import ask
from addi_desktop.gui.widgets import button, column, frame, label, row, shortcut
from addi_desktop.i18n import tr
from addi_desktop.tools.builtin.editor import EditorRequest, Focus
from addi_desktop.tools.builtin.places import outside_workspace
from addi_desktop.tools.workspaces import existing_folder


class ChatPage(Page):
    def __init__(self, context: GuiContext) -> None:
        super().__init__(context)
        self._saved, self._switching = self.service.agent.chats, asyncio.Lock()
        self.chats, self.setup, self.transcript = ChatList(context), SetupBar(context), Transcript()
        self.bar = MessageBar(context)
        self.composer = self.bar.composer
        self._runner = Runner(context, self.transcript, self.composer)
        self._actions = TurnActions(context, self._runner, self.transcript, self.bar)
        self._arrange()
        self.setFocusProxy(self.composer)
        self.chats.new_wanted.connect(lambda: self.spawn(self._switch(None)))
        self.chats.chosen.connect(lambda match: self.spawn(self._switch(match.header, match.line)))
        self.chats.delete_wanted.connect(lambda header: self.spawn(self._delete(header)))
        self.setup.edited.connect(self._edited)
        self.setup.folder_chosen.connect(self._move)
        self.setup.rename_wanted.connect(self.chats.retitle)
        self.setup.export_wanted.connect(self.chats.export)
        self.setup.delete_wanted.connect(self.chats.delete_wanted)
        self.bar.mode.activated.connect(self._choose_mode)
        self.bar.write.toggled.connect(self._switch_writing)
        self.bar.stop_wanted.connect(lambda: self.spawn(self._runner.stop()))
        self._actions.edited.connect(self._edited)
        self._runner.changed.connect(self.refresh)
        self._runner.prompted.connect(self.chats.put_first)
        shortcut(self, "", self.chats.new_wanted.emit, "Ctrl+N")
        self._open(Chat())
        self.spawn(self._start())

    @property
    def conversation(self) -> Conversation:
        return self._runner.conversation

    @property
    def is_dirty(self) -> bool:
        return bool(self._runner.is_busy or self.conversation.session.running or self.bar.holds_text)

    @staticmethod
    def offers(context: GuiContext) -> Iterator[Offer]:
        yield Offer(tr("New chat"), "new", keys="Ctrl+N")
        yield Offer(tr("Search chats"), "search")
        for header in context.service.agent.chats.headers():
            yield Offer(
                header.title or tr("Untitled"), header, header.workspace.name if header.workspace else "", "chat"
            )

    def reveal(self, key: object) -> None:
        commands: dict[object, Callable[[], object]] = {
            "new": self.chats.new_wanted.emit,
            "search": self.chats.search.setFocus,
        }
        if isinstance(key, EditorRequest):
            self.spawn(self._ask_about(key))
        else:
            self.spawn(self._switch(key)) if isinstance(key, Header) else commands[key]()

    def refresh(self) -> None:
        header, bar, busy, session = self._header, self.bar, self._runner.is_busy, self.conversation.session
        self.setup.refresh(busy)
        self.setup.recent = [header.workspace for header in self.chats.headers]
        self.composer.workspace = header.workspace
        bar.editor.follow(header.workspace, bool(header.pinned), busy)
        bar.mode.setCurrentIndex(bar.mode.findData(header.mode))
        bar.mode.setEnabled(not busy)
        bar.write.setChecked(bool(session.may_write))
        bar.write.setEnabled(header.mode == "agent" and bool(header.workspace))
        bar.send.setVisible(not busy)
        bar.send.setEnabled(bool(facts := self.setup.facts))
        bar.halt.setVisible(busy or bool(session.running))
        bar.progress.setVisible(busy)
        bar.meter.setVisible(bool(facts and self.transcript.chat.entries))
        if facts:
            bar.meter.show_tokens(tokens_held(self.transcript.chat), facts.limits.input)
        is_empty = not (busy or self.conversation.chat.entries)
        self._welcome.setVisible(is_empty)
        self.transcript.setVisible(not is_empty)
        self.transcript.offer_writing(bar.write.isEnabled() and not session.may_write)
        self._add_model.setVisible(not facts)
        self._hint.setText(self._advice())

    @property
    def _header(self) -> Header:
        return self.conversation.chat.header

    def _arrange(self) -> None:
        self._hint = label(role="muted")
        self._add_model = button(tr("Go to Models"), lambda: self.context.opened.emit("models"), "primary")
        welcome = column(None, label(tr("Chat"), "title"), self._hint, row(self._add_model, None), None)
        welcome.setContentsMargins(64, 8, 64, 8)
        self._welcome = frame(welcome)
        top = frame(column(self.setup, margin=8), "header")
        body = column(top, self._welcome, self.transcript, self.bar, spacing=0)
        body.setStretch(1, 1)
        body.setStretch(2, 1)
        self.setLayout(row(self.chats, body, spacing=0))

    def _advice(self) -> str:
        if not self.setup.facts:
            return tr("Add a model first, then try it here.")
        if not self._header.workspace:
            return tr("Type below to try the model. Choose a folder above, and it can also work with your code.")
        return tr(
            "In Ask mode the model reads the workspace. In Agent mode it can also run commands that you approve, "
            "and edit files once you allow writing. Each turn's edits can be undone."
        )

    def _open(self, chat: Chat) -> None:
        self.bar.leave_edit()
        if not self.bar.holds_text:  # A draft moves to this chat as it was, without its chip.
            self.bar.editor.forget_dismissals()
        self._runner.open(chat)
        self.chats.replace_opened(chat.header)
        self.setup.header = chat.header
        self.transcript.show_chat(chat)
        self.refresh()
        self.composer.setFocus()

    async def _start(self) -> None:
        """Takes over the model and the workspace of the last chat."""
        header, untouched = self._header, self._header.model_copy()
        async with self._switching:
            await asyncio.gather(self.chats.load(), asyncio.to_thread(split, ""))  # The first parse loads the parser.
        if self.chats.headers and self._header == untouched and not self._runner.is_busy:
            last = self.chats.headers[0]
            self.conversation.work_in(last.workspace)
            header.model, header.mode = last.model, last.mode
        self.refresh()

    async def _switch(self, header: Header | None, line: int | None = None) -> None:
        async with self._switching:
            if not (header and header.id == self._header.id):
                question = tr("The model is still working in this chat.")
                if self._runner.is_busy and not await ask(self, question, tr("Stop and leave")):
                    self.chats.mark_opened()
                    return
                chat = await asyncio.to_thread(self._saved.load, header) if header else _fresh(self._header)
                await self._runner.stop()
                self._open(chat)
            if line is not None:
                self._actions.show_line(line)

    async def _ask_about(self, request: EditorRequest) -> None:
        """A chat that has begun in another workspace stays there, and a new one is opened."""
        async with self._switching:
            root = await asyncio.to_thread(existing_folder, request.folder)
            if not (focus := await asyncio.to_thread(Focus.within, root, request.place)):
                raise outside_workspace(request.place.path)
        if root != self._header.workspace:
            if self._runner.is_busy or self.conversation.chat.entries:
                before = self.conversation
                await self._switch(None)
                if self.conversation is before:
                    return
            self._move(root)
        self.bar.leave_edit()
        self.bar.editor.hold("asked", focus)
        self.composer.setFocus()

    async def _delete(self, header: Header) -> None:
        question = tr("Delete the chat “{title}”? Its edits stay, and can no longer be undone.", title=header.title)
        if await ask(self, question, tr("Delete"), risky=True):
            if header.id == self._header.id:
                await self._runner.stop()
                self._open(_fresh(self._header))
            await self.chats.remove(header)

    def _edited(self) -> None:
        self.refresh()
        if self._header.updated:
            self.spawn(asyncio.to_thread(self._saved.save, self._header))

    def _move(self, folder: Path | None) -> None:
        self.conversation.work_in(folder)
        self._edited()

    def _choose_mode(self) -> None:
        self._header.mode = self.bar.mode.currentData()
        self._edited()

    def _switch_writing(self, is_on: bool) -> None:
        self.conversation.session.may_write = is_on
        self.refresh()

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.WindowActivate, QEvent.Type.Show):
            self.bar.editor.look()
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Not a shortcut, which would take Escape away from the list of completions."""
        if event.key() == Qt.Key.Key_Escape and self._runner.is_busy:
            self.bar.stop_wanted.emit()
        elif event.key() == Qt.Key.Key_Escape and self.bar.editing is not None:
            self.bar.cancel_edit()
        else:
            event.ignore()


def _fresh(like: Header) -> Chat:
    return Chat(Header(model=like.model, workspace=like.workspace, mode=like.mode))
