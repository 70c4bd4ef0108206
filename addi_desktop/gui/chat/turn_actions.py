"""What the user can do with the open chat's turns: send, edit, regenerate, continue, undo and follow a link."""

import asyncio
from functools import partial

from PySide6.QtCore import QObject, QUrl, Signal
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QWidget

from addi_desktop.agent.chat import Chat
from addi_desktop.agent.links import editor_address
from addi_desktop.gui.chat.composer import Draft
from addi_desktop.gui.chat.message_bar import MessageBar
from addi_desktop.gui.chat.picker import ModelPicker
from addi_desktop.gui.chat.runner import Runner
from addi_desktop.gui.chat.transcript import Transcript
from addi_desktop.gui.chat.turn_items import files_of
from addi_desktop.gui.context import GuiContext
from addi_desktop.gui.dialogs import ask
from addi_desktop.i18n import tr


class TurnActions(QObject):
    """Emits `edited` when it has changed the chat's header."""

    edited = Signal()

    def __init__(self, context: GuiContext, runner: Runner, transcript: Transcript, bar: MessageBar) -> None:
        super().__init__(bar)
        self._context, self._runner, self._transcript, self._bar = context, runner, transcript, bar
        wishes, spawn = transcript.wishes, partial(context.spawn, self)
        bar.composer.submitted.connect(self._submit)
        runner.prompted.connect(self._prompted)
        runner.key_needed.connect(lambda: spawn(self._unlock()))
        wishes.edit.connect(lambda turn: bar.begin_edit(turn, self._prompt(turn), self._chat.entries[turn].focus))
        wishes.regenerate.connect(lambda turn: spawn(self._regenerate(turn, self._chat.header.model)))
        wishes.other_model.connect(self._pick_model)
        wishes.version.connect(partial(self.show_line, is_version=True))
        wishes.undo.connect(lambda turn: spawn(runner.undo(turn)))
        wishes.go_on.connect(self._continue)
        wishes.allow_writing.connect(self._allow_writing)
        wishes.open_file.connect(lambda link: spawn(self._open_file(link)))

    def show_line(self, line: int, is_version: bool = False) -> None:
        """Goes to this line of the log, in whichever version it is."""
        chat = self._chat
        if not self._runner.is_busy and line < len(chat.log):
            if line not in chat.lines:
                self._bar.leave_edit()
                self._runner.conversation.show(line)
            index = chat.lines.index(line)
            # The last turn is shown from its end, where its versions' arrows then stay under the pointer.
            at_end = is_version and index == chat.turn_at(len(chat.entries) - 1)
            self._transcript.show_chat(chat, None if at_end else index)
            self._bar.composer.setFocus()
            self.edited.emit()

    @property
    def _chat(self) -> Chat:
        return self._runner.conversation.chat

    def _prompt(self, turn: int) -> Draft:
        return Draft(self._chat.entries[turn].text, tuple(self._chat.entries[turn].images))

    def _prompted(self) -> None:
        self._bar.editor.sent(next(entry.focus for entry in reversed(self._chat.log) if entry.role == "user"))

    def _submit(self) -> None:
        bar = self._bar
        if any(bar.composer.draft) and bar.send.isEnabled() and not self._runner.is_busy:
            if bar.editing is None:
                focus, draft = bar.editor.focus, bar.take()
                self._runner.begin(self._runner.conversation.send(*draft, focus), partial(bar.give_back, draft))
            else:
                self._context.spawn(self, self._send_edit(bar.editing))

    async def _send_edit(self, turn: int) -> None:
        if (undo_first := await self._ask_about_files(turn)) is not None and self._bar.editing == turn:
            focus, draft = self._bar.editor.focus, self._bar.take()
            resend = self._runner.conversation.resend(turn, *draft, focus, undo_first=undo_first)
            self._runner.begin(resend, partial(self._bar.give_back, draft, turn, focus))

    def _pick_model(self, turn: int, anchor: QWidget) -> None:
        picker = ModelPicker(self._context, self._bar, anchor, self._chat.header.model)
        picker.picked.connect(lambda model: self._context.spawn(self, self._regenerate(turn, model)))

    async def _regenerate(self, turn: int, model: str) -> None:
        if (undo_first := await self._ask_about_files(turn)) is not None:
            self._bar.leave_edit()
            header = self._chat.header
            earlier, header.model = header.model, model
            focus = self._chat.entries[turn].focus
            resend = self._runner.conversation.resend(turn, *self._prompt(turn), focus, undo_first=undo_first)
            self._runner.begin(resend, partial(setattr, header, "model", earlier))

    async def _ask_about_files(self, turn: int) -> bool | None:
        """Whether to undo their changes first. None if the turn is not to be sent again after all."""
        chat, answer = self._chat, 2
        if changes := [change for each in chat.standing(turn) for change in chat.changes(each)]:
            names = files_of(changes)
            text = tr(
                "Since this message, the model has changed: {paths}\n\nUndo those changes before it answers again?",
                paths=names if len(names) <= 400 else f"{names[:400]}…",
            )
            answer = await ask(self._bar, text, tr("Undo them first"), tr("Keep them"))
        return answer == 1 if answer and chat is self._chat and not self._runner.is_busy else None

    def _continue(self) -> None:
        if not self._runner.is_busy:
            self._go_on(tr("Continue") if self._chat.ends_with_reply else "")

    def _allow_writing(self) -> None:
        self._runner.conversation.session.may_write = True
        self._go_on(tr("Writing is on now. Go ahead."))

    def _go_on(self, text: str) -> None:
        """“This” is still what the last message took along."""
        focus = next((entry.focus for entry in reversed(self._chat.entries) if entry.role == "user"), None)
        self._runner.begin(self._runner.conversation.send(text, (), focus))

    async def _unlock(self) -> None:
        if await self._context.open_key_file(self._bar):
            self._continue()

    async def _open_file(self, link: str) -> None:
        workspace, connections = self._chat.header.workspace, self._context.service.connections

        def address() -> str:
            connected = self._context.home.state.value.editors
            editors = sorted(connections.editors(), key=lambda editor: str(editor.folder) not in connected)
            return editor_address(workspace, link, editors)

        if not QDesktopServices.openUrl(QUrl(await asyncio.to_thread(address))):
            self._context.failed.emit(tr("The editor could not be started."))
