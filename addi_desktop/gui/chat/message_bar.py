"""The foot of the page: the next message, what goes with it, and the switches that it runs under."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QFrame, QProgressBar

from addi_desktop.gui.chat.chips import Chip, EditorChip
from addi_desktop.gui.chat.composer import Composer, Draft
from addi_desktop.gui.chat.meter import Meter
from addi_desktop.gui.context import GuiContext
from addi_desktop.gui.dialogs import ask
from addi_desktop.gui.widgets import Choice, button, column, row
from addi_desktop.i18n import tr
from addi_desktop.tools.builtin.editor import Focus


class MessageBar(QFrame):
    """`chips` is the row above the composer. While a sent message is edited, `editing` is its turn."""

    stop_wanted = Signal()

    def __init__(self, context: GuiContext) -> None:
        super().__init__()
        self.setProperty("role", "footer")
        self._context, self.composer, self.meter = context, Composer(context), Meter()
        self.editing: int | None = None
        #: What the composer held before the edit, and the message as it was sent.
        self._aside = self._original = Draft()
        self._chip = Chip(tr("Editing a message. The earlier version is kept."), tr("Cancel editing"), self.cancel_edit)
        self._chip.hide()
        self.editor = EditorChip(context)
        self.chips = row(self._chip, self.editor)
        self.mode = Choice([("ask", tr("Ask")), ("agent", tr("Agent"))])
        self.mode.setAccessibleName(tr("Mode"))
        self.mode.setMinimumContentsLength(5)
        self.write = QCheckBox(tr("Allow writing"))
        self.send = button(tr("Send"), self.composer.submitted.emit, "primary")
        self.halt = button(tr("Stop"), self.stop_wanted.emit)
        self.progress = QProgressBar(maximum=0, textVisible=False)
        self.progress.setFixedWidth(48)
        controls = row(self.mode, self.write, None, self.progress, self.meter, self.halt, self.send, spacing=12)
        self.setLayout(
            column(row(self.chips, None), self.composer.strip, self.composer, controls, margin=10, spacing=6)
        )

    @property
    def holds_text(self) -> bool:
        return any(self.composer.draft) or any(self._aside)

    def begin_edit(self, turn: int, message: Draft, focus: Focus | None) -> None:
        self.leave_edit()
        self.editor.hold("edit", focus)
        self.editing, self._aside, self._original = turn, self.composer.draft, message
        self.composer.draft = message
        self._chip.show()
        self.composer.setFocus()

    def take(self) -> Draft:
        """The message to send. What an edit had put aside comes back."""
        draft, self.composer.draft = self.composer.draft, self._aside
        self.editing, self._aside = None, Draft()
        self.editor.release("edit")
        self._chip.hide()
        return draft

    def give_back(self, draft: Draft, turn: int | None = None, focus: Focus | None = None) -> None:
        """One that was taken, and could not be sent. What has been typed since stays too."""
        if turn is None:
            self.composer.draft = draft.plus(self.composer.draft)
        else:
            self.begin_edit(turn, draft, focus)
            self._original = Draft()

    def leave_edit(self) -> None:
        """When the turn goes out of sight. If it was changed, that text stays in the composer."""
        if self.editing is not None and (draft := self.take()) != self._original:
            self.give_back(draft)

    def cancel_edit(self) -> None:
        async def cancel() -> None:
            is_changed = any(self.composer.draft) and self.composer.draft != self._original
            if not is_changed or await ask(
                self, tr("Discard your changes to this message?"), tr("Discard"), risky=True
            ):
                self.take()
            self.composer.setFocus()

        self._context.spawn(self, cancel())
