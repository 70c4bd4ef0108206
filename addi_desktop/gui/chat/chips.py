"""What holds for the next message, shown above the composer."""

import asyncio
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QLabel

from addi_desktop.gui.context import GuiContext
from addi_desktop.gui.icons import icon
from addi_desktop.gui.widgets import Handler, icon_button, label, row, tooltip
from addi_desktop.i18n import tr
from addi_desktop.tools.builtin.editor import Focus
from addi_desktop.tools.builtin.places import looks_secret


class Chip(QFrame):
    """Something that holds for the next message, until it is dismissed."""

    def __init__(self, text: str, dismissal: str, dismiss: Handler, *before: QLabel) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.text = label(text, wrap=False)
        self.setLayout(layout := row(*before, self.text, icon_button("close", dismissal, dismiss), spacing=4))
        layout.setContentsMargins(8, 0, 0, 0)


def focus_text(focus: Focus) -> str:
    place, text = focus.place, focus.real.name
    if place.text:
        text += f":{place.first}" if place.first == place.last else f":{place.first}-{place.last}"
    return tr("{name} · problems: {count}", name=text, count=len(place.problems)) if place.problems else text


def _unless_secret(focus: Focus | None) -> Focus | None:
    return None if focus and looks_secret(focus.real, focus.place.path) else focus


def _is_new(now: Focus, gone: Focus) -> bool:
    """Another file, or another selection. One whose text an edit has changed or moved is still the same."""
    one, other = now.place, gone.place
    same_lines = bool(other.text) and (one.first, one.last) == (other.first, other.last)
    return now.real != gone.real or not (one.text in ("", other.text) or same_lines)


class EditorChip(Chip):
    """The editor's active file and selection. `focus` is exactly what it shows, and is all that a message takes along.

    It asks the editor when the user comes back to the window, and when what `follow` is told has changed.
    """

    def __init__(self, context: GuiContext) -> None:
        self._icon = QLabel()
        super().__init__("", tr("Leave the editor's file out"), self._dismiss, self._icon)
        self._context = context
        self._workspace: Path | None = None
        #: The folder to ask about, unless there is nothing to ask.
        self._root: Path | None = None
        self._told: object = None
        self._looking: asyncio.Task[None] | None = None
        self._active: Focus | None = None
        self._dismissed: list[Focus] = []
        #: These come before the active file: that of a message under edit, and then what the user asked about.
        self._held: dict[str, Focus | None] = {}
        self.hide()

    @property
    def focus(self) -> Focus | None:
        if self._held:
            return self._held.get("edit", self._held.get("asked"))
        now = self._active
        return now if now and all(_is_new(now, gone) for gone in self._dismissed) else None

    def hold(self, why: str, focus: Focus | None) -> None:
        self._held[why] = focus
        self._show()

    def release(self, why: str) -> None:
        self._held.pop(why, None)
        self._show()

    def sent(self, focus: Focus | None) -> None:
        """What the user asked about goes with one message."""
        if focus and focus == self._held.get("asked"):
            self.release("asked")

    def forget_dismissals(self) -> None:
        self._dismissed.clear()
        self._show()

    def follow(self, workspace: Path | None, has_pin: bool, is_busy: bool) -> None:
        """A turn may have changed the selected text, so its end is a reason to ask too."""
        if workspace != self._workspace:
            self._workspace, self._active = workspace, None
            self._held = {why: None for why in self._held if why == "edit"}
        windows = [(window, window.folders) for window in self._context.service.windows.all]
        if (told := (workspace, has_pin, is_busy, windows)) != self._told:
            self._told, self._root = told, workspace if windows and not has_pin else None
            self.look()

    def look(self) -> None:
        async def ask(root: Path) -> None:
            focus = await self._context.call(self._context.service.agent.editor.focus(root))
            self._active = await asyncio.to_thread(_unless_secret, focus)
            self._show()

        if self._looking:
            self._looking.cancel()
        if self._root:
            self._looking = self._context.spawn(self, ask(self._root))
        else:
            self._active = None
        self._show()

    def _dismiss(self) -> None:
        if "edit" in self._held:
            self._held["edit"] = None
        else:
            self._dismissed += filter(None, (self.focus, self._active))
            self._held.clear()
        self._show()

    def _show(self) -> None:
        if focus := self.focus:
            self._icon.setPixmap(icon("file-code").pixmap(16))
            self.text.setText(self.fontMetrics().elidedText(focus_text(focus), Qt.TextElideMode.ElideMiddle, 260))
            self.setToolTip(tooltip(f"{focus.real}\n\n{focus.place.text[:400]}".strip()))
        self.setVisible(bool(focus))
