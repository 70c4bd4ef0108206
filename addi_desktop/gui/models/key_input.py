"""The key field. A saved key is not loaded into it unless the user asks to see it."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from addi_desktop.gui.widgets import button, row
from addi_desktop.i18n import tr
from addi_desktop.masking import HIDDEN


class KeyInput(QWidget):
    """`raw` is the typed key, or `****` for the saved one. `revealing` asks for the saved one to be put in."""

    edited = Signal()
    revealing = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.box = QLineEdit(echoMode=QLineEdit.EchoMode.Password)
        self._show, self._remove = button(tr("Show"), self._toggle), button(tr("Remove"), self._forget)
        self._keeps_saved, self._is_removable = False, True
        self.controls = (self.box, self._show, self._remove)
        #: The saved key, masked; empty if this computer does not have it.
        self.hint = ""
        self.setLayout(row(*self.controls))
        self.setFocusProxy(self.box)
        self.box.textChanged.connect(self.edited)

    @property
    def raw(self) -> str:
        return self.box.text() or (HIDDEN if self._keeps_saved else "")

    @raw.setter
    def raw(self, key: str) -> None:
        self._keeps_saved = key == HIDDEN
        self.box.setText("" if self._keeps_saved else key)
        saved = tr("{key} (saved; type to replace)", key=self.hint) if self.hint else tr("Not on this computer yet")
        self.box.setPlaceholderText(saved if self._keeps_saved else tr("Paste the key; a local server needs none"))
        self._remove.setVisible(self._keeps_saved and self._is_removable)
        self.edited.emit()

    def set_removable(self, removable: bool) -> None:
        self._is_removable = removable
        self._remove.setVisible(self._keeps_saved and removable)

    def set_shown(self, shown: bool) -> None:
        self.box.setEchoMode(QLineEdit.EchoMode.Normal if shown else QLineEdit.EchoMode.Password)
        self._show.setText(tr("Hide") if shown else tr("Show"))

    def _toggle(self) -> None:
        self.set_shown(shown := self.box.echoMode() == QLineEdit.EchoMode.Password)
        if shown:
            self.revealing.emit()

    def _forget(self) -> None:
        self.raw = ""
