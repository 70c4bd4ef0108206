"""What the provider form and the model form share."""

import json
from collections.abc import Mapping
from typing import Any, TypeVar

from PySide6.QtCore import QEvent, Signal
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QApplication, QPushButton, QWidget
from shiboken6 import isValid

from addi_desktop.config.home import Ref
from addi_desktop.config.parsing import parse_body, parse_headers
from addi_desktop.config.sync.merge import rebased
from addi_desktop.config.types import Model, Provider
from addi_desktop.errors import AddiError, InvalidInput
from addi_desktop.gui.context import GuiContext
from addi_desktop.gui.fields import Field, Rows, all_valid
from addi_desktop.gui.widgets import (
    Elided,
    Item,
    action,
    button,
    code_edit,
    column,
    frame,
    label,
    restyle,
    row,
    scrolling,
    shortcut,
)
from addi_desktop.i18n import Phrase, tr
from addi_desktop.masking import HIDDEN, scrub

ItemT = TypeVar("ItemT", Provider, Model)


class Form(QWidget):
    """Edits what `ref` names, or something new.

    Signals: `saved` (the ref, and whether it is new), `abandoned` (something new was given up).
    """

    saved = Signal(object, bool)
    abandoned = Signal()

    def __init__(self, parent: QWidget, context: GuiContext, ref: Ref) -> None:
        super().__init__(parent)
        self.context, self.home, self.ref = context, context.home, ref
        #: What the tree has selected beside it.
        self.refs = [ref]
        self.fields: list[Field] = []
        self.title, self.message = Elided("", "title"), label()
        self._needs = label("", "warning")
        self._revert_button = button(tr("Cancel") if self.stored() is None else tr("Revert"), self._revert)
        self._save_button = button(tr("Save"), self._start_saving, "primary")
        self._clean: list[object] = []
        self._loaded: object = None
        self._saving = False
        self.saved_headers: Mapping[str, str] = {}
        action(self, "", self._start_saving, "Return", "Enter")
        shortcut(self, "", self._start_saving, QKeySequence.StandardKey.Save)

    def stored(self) -> object:
        """What is saved now, or None."""
        raise NotImplementedError

    def fill(self) -> None:
        """Puts the saved values, or the defaults, in the fields."""
        raise NotImplementedError

    async def write(self) -> None:
        raise NotImplementedError

    @property
    def question(self) -> str:
        """Asked before it is left with unsaved changes."""
        return tr("Save the changes to {name}?", name=self.title.text())

    @property
    def is_dirty(self) -> bool:
        return [field.raw for field in self.fields] != self._clean

    @property
    def is_gone(self) -> bool:
        return self._loaded is not None and self.stored() is None

    def arrange(self, *items: Item, buttons: tuple[QPushButton, ...] = ()) -> None:
        """The items go in last: each time that widgets get a new ancestor, Qt applies the style sheet anew."""
        self._area = scrolling(body := column(margin=20))
        self.setLayout(whole := column(self._area, spacing=0))
        body.addLayout(column(self.title, self._needs, 4, *items, None))
        footer = row(*buttons, self.message, self._revert_button, self._save_button, margin=10)
        footer.setStretch(len(buttons), 1)
        whole.addWidget(frame(footer, "footer"))
        for field in self.fields:
            field.edited.connect(self._edited)
        self.load()

    def add_extras(self, rows: Rows) -> tuple[Field, Field]:
        hint = tr("One Name: value on each line. Secret values are kept with the key and shown as ****.")
        return (
            rows.add(tr("Extra headers"), code_edit("X-Team: research", 2), self._parse_headers, hint=hint),
            rows.add(
                tr("Extra body"),
                code_edit('{"temperature": 0.7}'),
                parse_body,
                hint=tr("JSON added to each request."),
            ),
        )

    def load(self) -> None:
        self._loaded = self.stored()
        self.fill()
        self._show_needs()
        for field in self.fields:
            field.show_error("")
        self.mark_clean()

    def mark_clean(self) -> None:
        self._clean = [field.raw for field in self.fields]
        self._edited()

    def refresh(self) -> None:
        """Follows changes from elsewhere, unless that would overwrite something typed."""
        self._show_needs()
        if not (self.is_dirty or self._saving) and self.stored() not in (self._loaded, None):
            was_just_saved = self.message.text() == tr("Saved")  # The masks of further keys come a moment later.
            self.load()
            if was_just_saved:
                self.say(tr("Saved"), "good")

    def is_valid(self) -> bool:
        if all_valid(self.fields):
            return True
        QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)  # The errors take up room.
        self._area.ensureWidgetVisible(next(field.widget for field in self.fields if field.error), 0, 70)
        return False

    async def save(self, quietly: bool = False) -> bool:
        if self._saving or not self.is_valid():
            return False
        self._saving, focus = True, self.focusWidget()
        self._area.setEnabled(False)  # A keyring can take its time, and what was typed meanwhile would be lost.
        try:
            is_new = self._loaded is None
            await self.write()
        except AddiError as error:
            self.say(scrub(str(error)), "error")
            return False
        finally:
            self._saving = False
            if isValid(self):
                self._area.setEnabled(True)
                (focus or self).setFocus()
        self._revert_button.setText(tr("Revert"))
        self.load()
        self.say(tr("Saved"), "good")
        if not quietly:
            self.saved.emit(self.ref, is_new)
        return True

    def say(self, text: str, role: str = "muted") -> None:
        self.message.setText(text)
        restyle(self.message, "role", role)

    def _show_needs(self) -> None:
        provider = self.home.config.value.provider(self.ref[0])
        missing = self.home.vault.missing(provider, provider.model(self.ref[1] or "")) if provider else []
        self._needs.setText(tr("Needs key. Missing on this computer: {fields}.", fields=", ".join(missing)))
        self._needs.setVisible(bool(missing))

    def _parse_headers(self, text: str) -> dict[str, str]:
        headers = parse_headers(text)
        for name, value in headers.items():
            if value == HIDDEN and name not in self.saved_headers:
                raise InvalidInput(Phrase("No value is saved under the name {name}. Enter it in full.", name=name))
        return headers

    def _start_saving(self) -> None:
        self.context.spawn(self, self.save())

    def _revert(self) -> None:
        self.abandoned.emit() if self.stored() is None else self.load()

    def _edited(self) -> None:
        dirty = self.is_dirty
        for made in (self._revert_button, self._save_button):
            made.setEnabled(dirty or self._loaded is None)
        self.say(tr("Unsaved changes") if dirty else "")


def only_typed(loaded: ItemT, draft: ItemT, stored: ItemT | None) -> ItemT:
    """A form with unsaved text does not follow changes from elsewhere, and saving it must not undo them."""
    if stored in (None, loaded):
        return draft
    return draft.model_validate(rebased(*(item.model_dump() for item in (loaded, draft, stored) if item)))


def headers_text(headers: Mapping[str, str]) -> str:
    return "\n".join(f"{name}: {value}" for name, value in headers.items())


def body_text(body: Mapping[str, Any]) -> str:
    return json.dumps(body, ensure_ascii=False, indent=2 if len(body) > 1 else None) if body else ""
