"""Inputs for a value of several models. `raw` is `MIXED` while they differ, and None or blank where it is open."""

from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QCheckBox, QWidget

from addi_desktop.config.shared import MIXED
from addi_desktop.gui.widgets import icon_button, label, line_edit, row
from addi_desktop.i18n import tr

_STATES = {True: Qt.CheckState.Checked, False: Qt.CheckState.Unchecked, MIXED: Qt.CheckState.PartiallyChecked}


class SharedInput(QWidget):
    """`load` takes what is stored, and what counts if that is open."""

    edited = Signal()
    blank: Any = None

    def __init__(self, title: str) -> None:
        super().__init__()
        self.loaded: Any = self.blank
        self._raw: Any = self.blank
        self._counting: Any = None
        self._back = icon_button("back", tr("{field}: clear for all of them", field=title), self._open)

    @property
    def raw(self) -> Any:
        return self._raw

    @raw.setter
    def raw(self, raw: Any) -> None:
        self._raw = raw
        self._show()
        self.edited.emit()

    def load(self, stored: Any, counting: Any = None) -> None:
        self.loaded, self._counting = stored, counting
        self.raw = stored

    def _open(self) -> None:
        self.setFocus()  # The button that has it is about to go.
        self.raw = self.blank

    def _show(self) -> None:
        raise NotImplementedError


class SharedText(SharedInput):
    """Emptying it goes back to mixed, so that a slip of the hand clears nothing."""

    blank = ""

    def __init__(self, title: str, example: str = "") -> None:
        super().__init__(title)
        self.box, self._example = line_edit(), example
        self.box.textEdited.connect(self._typed)
        self.setLayout(row(self.box, self._back, spacing=4))
        self.setFocusProxy(self.box)

    def _typed(self, text: str) -> None:
        self.raw = MIXED if not text and self.loaded is MIXED else text

    def _show(self) -> None:
        if (text := "" if self.raw is MIXED else self.raw) != self.box.text():
            self.box.setText(text)
            self.box.setCursorPosition(0)
        counting = self._counting if self.loaded == "" else None
        otherwise = tr("Each its own") if counting is MIXED else counting or self._example
        self.box.setPlaceholderText(tr("Mixed") if self.raw is MIXED else otherwise)
        self._back.setVisible(self.raw != "")


class SharedTick(SharedInput):
    """Clicks go through on, off and back to what was loaded, if that was mixed."""

    def __init__(self, title: str, can_be_open: bool) -> None:
        super().__init__(title)
        self.box, self._note, self._can_be_open = QCheckBox(title), label("", "muted", wrap=False), can_be_open
        self.box.setMinimumSize(140, self.fontMetrics().height() + 12)
        self.box.clicked.connect(self._clicked)
        self.setLayout(row(self.box, self._note, self._back, None))
        self.setFocusProxy(self.box)

    @property
    def _shown(self) -> Any:
        if self.raw is None:
            return self._counting if self.loaded is None else MIXED
        return self._counting if self.raw is MIXED else self.raw

    def _clicked(self) -> None:
        was_mixed = self._counting is MIXED
        self.raw = self.loaded if was_mixed and self.raw is False else self._shown is not True

    def _show(self) -> None:
        with QSignalBlocker(self.box):
            self.box.setCheckState(_STATES[self._shown])
        is_opened = self.raw is None and self.loaded is not None
        self._note.setText(tr("Each its own") if is_opened else tr("Mixed") if self._shown is MIXED else "")
        self._back.setVisible(self._can_be_open and self.raw is not None)
