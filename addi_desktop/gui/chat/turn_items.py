"""What surrounds a turn: its prompt, and after it its figures, its versions and its undo."""

import base64
from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QFrame, QLabel, QWidget

from addi_desktop.agent.chat import Chat, names_of
from addi_desktop.agent.figures import figures_of
from addi_desktop.gui.chat.chips import focus_text
from addi_desktop.gui.chat.items import BLOCK_HEIGHT
from addi_desktop.gui.chat.text_views import TextView
from addi_desktop.gui.widgets import Elided, button, column, copy_text, frame, icon_button, label, restyle, row, tooltip
from addi_desktop.i18n import tr
from addi_desktop.tools.builtin.changes import FileChange


class Wishes(QObject):
    """What the user asks for in the transcript. A number is a turn, but that of `version` is a line of the log."""

    edit = Signal(int)
    regenerate = Signal(int)
    #: With the button that was pressed.
    other_model = Signal(int, QWidget)
    version = Signal(int)
    undo = Signal(int)
    go_on = Signal()
    allow_writing = Signal()
    open_file = Signal(str)
    _barred = Signal(bool)

    are_barred = False

    def bar(self, barred: bool) -> None:
        self.are_barred = barred
        self._barred.emit(barred)

    def between_turns(self, widget: QWidget) -> QWidget:
        """Has it disabled while a turn runs."""
        widget.setDisabled(self.are_barred)
        self._barred.connect(widget.setDisabled)
        return widget


def thumbnail(data_url: str, side: int) -> QPixmap:
    picture = QPixmap()
    picture.loadFromData(base64.b64decode(data_url.partition(",")[2]))
    return picture.scaled(side, side, Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation)


def prompt_item(chat: Chat, turn: int, wishes: Wishes) -> QWidget:
    entry = chat.entries[turn]
    pictures = [QLabel(pixmap=thumbnail(url, 96)) for url in entry.images]
    text = TextView(entry.text, BLOCK_HEIGHT if len(entry.text) > 1500 else 0)
    body = column(text, *([row(*pictures, None)] if pictures else []), margin=5)
    if entry.focus:
        body.addWidget(Elided(focus_text(entry.focus), "muted"))
    was_edited = any(chat.log[line].text != entry.text for line in chat.versions(turn))
    edit = wishes.between_turns(icon_button("edit", tr("Edit message"), partial(wishes.edit.emit, turn)))
    tools = row(*(_versions(chat, turn, wishes) if was_edited else ()), edit, spacing=0)
    layout = row(body, column(tools, None, spacing=0), margin=5, spacing=0)
    layout.setStretch(0, 1)
    return frame(layout, "prompt")


def turn_footer(chat: Chat, turn: int, wishes: Wishes) -> QWidget:
    answer = chat.answer(turn)
    figures = label(figures_of(answer), "muted")
    figures.setToolTip(tooltip(figures_of(answer, in_full=True)))
    text = "\n\n".join(entry.text for entry in answer if entry.role == "assistant" and entry.text.strip())
    copy = [icon_button("copy", tr("Copy reply"), partial(copy_text, text))] if text else []
    again = icon_button("refresh", tr("Regenerate"), partial(wishes.regenerate.emit, turn))
    other = icon_button("models", tr("Regenerate with another model"), lambda: wishes.other_model.emit(turn, other))
    layout = row(figures, *_versions(chat, turn, wishes), *copy, *map(wishes.between_turns, (again, other)), spacing=0)
    layout.setStretch(0, 1)
    return frame(layout)


def _versions(chat: Chat, turn: int, wishes: Wishes) -> list[QWidget]:
    if len(lines := chat.versions(turn)) < 2:
        return []
    at = lines.index(chat.lines[turn])

    def step(name: str, text: str, to: int) -> QWidget:
        made = icon_button(name, text, lambda: wishes.version.emit(lines[to]))
        made.setEnabled(0 <= to < len(lines))
        return made

    earlier, later = step("chevron-left", tr("Previous version"), at - 1), step("right", tr("Next version"), at + 1)
    count = label(f"{at + 1} / {len(lines)}", "muted", wrap=False)
    return [wishes.between_turns(frame(row(earlier, count, later, spacing=0)))]


def files_of(changes: Sequence[FileChange]) -> str:
    """Folders are named only if nothing else changed."""
    return names_of(
        [change for change in changes if "folder" not in (change.before.kind, change.after.kind)] or changes
    )


def offer(text: str, remedy: str, apply: Callable[[], object]) -> QWidget:
    layout = row(label(text), button(remedy, apply, "primary"), margin=8)
    layout.setStretch(0, 1)
    return frame(layout, "question")


class UndoBar(QFrame):
    def __init__(self, chat: Chat, turn: int, wishes: Wishes) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self._names = files_of(chat.changes(turn))
        self._text = Elided(tr("Changed: {paths}", paths=self._names))
        self._button = wishes.between_turns(button(tr("Undo"), partial(wishes.undo.emit, turn)))
        self.setLayout(layout := row(self._text, self._button))
        self.setMinimumHeight(self._button.sizeHint().height() + 10)
        layout.setContentsMargins(10, 4, 4, 4)
        layout.setStretch(0, 1)
        if chat.is_undone(turn):
            self.mark_undone()

    def mark_undone(self) -> None:
        self._text.setText(tr("Undone: {paths}", paths=self._names))
        restyle(self._text, "role", "muted")
        self._button.hide()
