"""Questions to the user. They are awaited, never run with `exec`, which would hang the other coroutines."""

import asyncio
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtWidgets import QDialog, QFileDialog, QLayout, QLineEdit, QPushButton, QScrollArea, QWidget
from shiboken6 import isValid

from addi_desktop.config.secrets.crypto import new_password
from addi_desktop.errors import InvalidInput
from addi_desktop.gui.fields import Field, Rows, all_valid
from addi_desktop.gui.widgets import Item, button, column, fit_to_screen, frame, label, restyle, room_for, row
from addi_desktop.i18n import Phrase, tr

#: A dialog's least width, and the height that its row of buttons may take.
_WIDTH, _BUTTONS = 480, 68


async def shown(dialog: QDialog) -> int:
    """Opens the dialog and returns its result. Read it at once afterwards: it is then deleted."""
    done: asyncio.Future[int] = asyncio.get_running_loop().create_future()
    dialog.finished.connect(lambda result: None if done.done() else done.set_result(result))
    dialog.destroyed.connect(lambda: done.cancel())
    if not dialog.testAttribute(Qt.WidgetAttribute.WA_Resized):
        dialog.adjustSize()
    fit_to_screen(dialog)
    dialog.open()
    try:
        return await done
    finally:
        if isValid(dialog):
            dialog.hide()
            dialog.deleteLater()


class _Body(QScrollArea):
    """As large as its content, and scrolls only where that would push the buttons off the screen."""

    def __init__(self, layout: QLayout) -> None:
        super().__init__(widgetResizable=True)
        self._content = layout
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setWidget(frame(layout))

    def sizeHint(self) -> QSize:
        width = self._content.sizeHint().width()
        height = self._content.heightForWidth(max(width, _WIDTH))
        return QSize(width, height if height > 0 else self._content.sizeHint().height())

    def minimumSizeHint(self) -> QSize:
        least, room = self._content.minimumSize(), room_for(self) - QSize(0, _BUTTONS)
        wrapped = self._content.minimumHeightForWidth(max(self.window().width(), _WIDTH))
        return QSize(least.width(), max(least.height(), wrapped)).boundedTo(room)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest:
            self.updateGeometry()
        return super().event(event)


class Dialog(QDialog):
    """Has Cancel, and a default button that accepts once `fields` are valid."""

    def __init__(self, parent: QWidget, title: str, confirm: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setMinimumWidth(_WIDTH)
        self.fields: list[Field] = []
        self.confirm = button(confirm, lambda: self.accept() if all_valid(self.fields) else None, "primary")
        self.confirm.setDefault(True)
        self.cancel = button(tr("Cancel"), self.reject)

    def arrange(self, *items: Item, others: tuple[QPushButton, ...] = ()) -> None:
        body, buttons = column(*items, spacing=12), row(None, self.cancel, *others, self.confirm)
        body.setContentsMargins(20, 20, 20, 4)
        buttons.setContentsMargins(20, 12, 20, 16)
        self.setLayout(column(_Body(body), buttons, spacing=0))


async def ask(parent: QWidget, text: object, *answers: str, risky: bool = False) -> int:
    """The number of the chosen answer, from 1, or 0 for Cancel. The first is the default, unless `risky`."""
    dialog = Dialog(parent, "Addi", answers[0])
    others = (button(answer, partial(dialog.done, number)) for number, answer in enumerate(answers[1:], 2))
    dialog.arrange(label(text), others=tuple(others))
    restyle(dialog.confirm, "role", "danger" if risky else "primary")
    dialog.confirm.setDefault(not risky)
    (dialog.cancel if risky else dialog.confirm).setFocus()
    return await shown(dialog)


async def ask_secret(
    parent: QWidget, title: str, text: object, name: str, parse: Callable[[str], str] = str, new: bool = False
) -> str | None:
    """A `new` password is typed twice."""

    def same(typed: str) -> None:
        if typed != first.raw:
            raise InvalidInput(Phrase("The two entries differ."))

    dialog = Dialog(parent, title, tr("OK"))
    rows = Rows(dialog.fields)
    first = rows.add(name, QLineEdit(echoMode=QLineEdit.EchoMode.Password), new_password if new else parse)
    if new:
        rows.add(tr("Once more"), QLineEdit(echoMode=QLineEdit.EchoMode.Password), same)
    dialog.arrange(label(text), rows)
    return str(first.value) if await shown(dialog) else None


async def pick_folder(parent: QWidget, title: str) -> Path | None:
    dialog = QFileDialog(parent, title, str(Path.home()), fileMode=QFileDialog.FileMode.Directory)
    dialog.setOption(QFileDialog.Option.ShowDirsOnly)
    return Path(dialog.selectedFiles()[0]) if await shown(dialog) else None


async def pick_file(parent: QWidget, title: str, save_as: str = "") -> Path | None:
    dialog = QFileDialog(parent, title, str(Path.home()), fileMode=QFileDialog.FileMode.ExistingFile)
    if save_as:
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setFileMode(QFileDialog.FileMode.AnyFile)
        dialog.selectFile(save_as)
    return Path(dialog.selectedFiles()[0]) if await shown(dialog) else None
