"""A provider's keys, in order. With one key it is the plain key field and a button to add another."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QWidget

from addi_desktop.config.parsing import clean_key
from addi_desktop.config.secrets.access import MAX_KEYS, ApiKey, clean_label
from addi_desktop.errors import InvalidInput
from addi_desktop.gui.models.key_input import KeyInput
from addi_desktop.gui.widgets import column, icon_button, label, line_edit, row
from addi_desktop.i18n import Phrase, tr
from addi_desktop.masking import HIDDEN


class KeyEntry(NamedTuple):
    """`text` is the typed key, or `****` for the one that is saved at `place`."""

    text: str = ""
    label: str = ""
    place: int | None = None


class _KeyRow(QWidget):
    def __init__(self, keys: "KeyList") -> None:
        super().__init__()
        self.place: int | None = None
        self.input, self.label, self.state = KeyInput(), line_edit(tr("Label")), label("", "warning")
        self.label.setFixedWidth(74)
        self.up = icon_button("up", "", lambda: keys.move_up(self))
        self.remove = icon_button("delete", "", lambda: keys.remove(self))
        self.setLayout(column(row(self.label, self.input, self.up, self.remove, spacing=2), self.state, spacing=2))
        self.input.edited.connect(keys.edited)
        self.label.textChanged.connect(keys.edited)
        self.input.revealing.connect(keys.revealing)

    def show_as(self, number: int, is_alone: bool) -> None:
        self.input.box.setAccessibleName(tr("API key") if number == 1 else tr("API key {number}", number=number))
        self.label.setAccessibleName(tr("Label of key {number}", number=number))
        self.label.setVisible(not is_alone or bool(self.label.text()))
        self.input.set_removable(is_alone)
        for made, text in (
            (self.up, tr("Move key {number} up", number=number)),
            (self.remove, tr("Remove key {number}", number=number)),
        ):
            made.setAccessibleName(text)
            made.setToolTip(text)
            made.setVisible(not is_alone)
        self.up.setEnabled(number > 1)


class KeyList(QWidget):
    """`raw` is a tuple of `KeyEntry`. `revealing` asks for the saved keys to be put in."""

    edited = Signal()
    revealing = Signal()

    def __init__(self) -> None:
        super().__init__()
        #: The saved keys, masked, in their order.
        self.hints: Sequence[str] = ()
        self.rows = [_KeyRow(self)]
        self._states: Mapping[int, str] = {}
        self._column, self._add = column(*self.rows, spacing=6), icon_button("add", tr("Add another key"), self._append)
        self.setLayout(row(self._column, column(self._add, None), spacing=2))
        self.setFocusProxy(self.rows[0].input.box)

    @property
    def raw(self) -> tuple[KeyEntry, ...]:
        return tuple(KeyEntry(line.input.raw, line.label.text(), line.place) for line in self.rows)

    @raw.setter
    def raw(self, entries: Sequence[KeyEntry]) -> None:
        """Rows stay where they are and their contents move, so the order of tabbing holds."""
        entries = entries or [KeyEntry()]
        with QSignalBlocker(self):
            while len(self.rows) > len(entries):
                self.rows[-1].hide()
                self.rows.pop().deleteLater()
            while len(self.rows) < len(entries):
                last, line = self.rows[-1], _KeyRow(self)
                self.rows.append(line)
                self._column.addWidget(line)
                for before, after in pairwise((last.remove, line.label, *line.input.controls, line.up, line.remove)):
                    self.setTabOrder(before, after)
            for number, (line, entry) in enumerate(zip(self.rows, entries, strict=True), 1):
                line.place, line.input.hint = entry.place, dict(enumerate(self.hints)).get(entry.place or 0, "")
                line.input.raw = entry.text
                line.label.setText(entry.label)
                line.label.setCursorPosition(0)  # A long one shows its start.
                line.show_as(number, len(entries) == 1)
        self._add.setEnabled(len(entries) < MAX_KEYS)
        self.show_states(self._states)
        self.edited.emit()

    def show_states(self, states: Mapping[int, str]) -> None:
        """What is wrong with each saved key, by its place."""
        self._states = states
        for line in self.rows:
            line.state.setText("" if line.place is None else states.get(line.place, ""))
            line.state.setVisible(bool(line.state.text()))

    def hide_keys(self) -> None:
        for line in self.rows:
            line.input.set_shown(False)

    def put_in(self, saved: Sequence[ApiKey]) -> None:
        values: dict[int | None, str] = {place: key.value for place, key in enumerate(saved)}
        self.raw = [e._replace(text=values.get(e.place, HIDDEN)) if e.text == HIDDEN else e for e in self.raw]

    def move_up(self, line: _KeyRow) -> None:
        entries, at = list(self.raw), self.rows.index(line)
        entries.insert(at - 1, entries.pop(at))
        self._rearrange(entries, at - 1)

    def remove(self, line: _KeyRow) -> None:
        entries, at = list(self.raw), self.rows.index(line)
        del entries[at]
        self._rearrange(entries, max(at - 1, 0))

    def _append(self) -> None:
        self._rearrange([*self.raw, KeyEntry()], len(self.rows))

    def _rearrange(self, entries: Sequence[KeyEntry], focus: int) -> None:
        self.hide_keys()
        self.raw = entries
        self.rows[focus].input.setFocus()


def clean_entries(entries: Sequence[KeyEntry]) -> list[KeyEntry]:
    """Without the rows that were left empty."""
    texts = [clean_key(entry.text) for entry in entries]
    cleaned = [KeyEntry(text, clean_label(e.label, texts), e.place) for text, e in zip(texts, entries, strict=True)]
    for number, entry in enumerate(cleaned, 1):
        if not entry.text and entry.label and cleaned[1:]:
            raise InvalidInput(Phrase("Key {number} is empty. Enter it, or remove its row.", number=number))
        if entry.text not in ("", HIDDEN) and entry.text in texts[: number - 1]:
            raise InvalidInput(Phrase("Key {number} is in the list already.", number=number))
    return [entry for entry in cleaned if entry.text]
