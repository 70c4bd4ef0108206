"""What a chat works with: its model, its workspace and its pinned file."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFileDialog, QMenu, QPushButton, QWidget

from addi_desktop.agent.chat import Header
from addi_desktop.config.facts import Facts
from addi_desktop.gui.chat.dialogs import edit_approvals, edit_model_settings
from addi_desktop.gui.chat.picker import ModelPicker
from addi_desktop.gui.context import GuiContext
from addi_desktop.gui.dialogs import pick_folder, shown
from addi_desktop.gui.icons import icon
from addi_desktop.gui.widgets import button, icon_button, row, tooltip
from addi_desktop.i18n import tr
from addi_desktop.tools.builtin.places import inside

NAME_WIDTH, MODEL_WIDTH = 90, 190


class SetupBar(QWidget):
    """Edits `header` in place and emits `edited`. A workspace it only asks for, with `folder_chosen`.

    `recent` are the folders to offer. The other signals carry the header.
    """

    edited = Signal()
    folder_chosen = Signal(object)
    rename_wanted = Signal(object)
    export_wanted = Signal(object)
    delete_wanted = Signal(object)

    def __init__(self, context: GuiContext) -> None:
        super().__init__()
        self._context, self.header = context, Header()
        self.recent: list[Path | None] = []
        self._model = button("", self._pick_model)
        self._model.setAccessibleName(tr("Model"))
        self._model.setIcon(icon("down"))
        self._model.setLayoutDirection(Qt.LayoutDirection.RightToLeft)  # The arrow follows the name.
        self._folder = _menu_button("folder", tr("Workspace"))
        self._folder.menu().aboutToShow.connect(self._list_folders)
        self._pin = button("", lambda: context.spawn(self, self._pick_file()), "flat")
        self._pin.setIcon(icon("pin"))
        self._pin.setAccessibleName(tr("Pinned file"))
        self._unpin = icon_button("close", tr("Unpin"), partial(self.pin, None))
        more, store = QMenu(self), context.service.agent.preferences
        self._of_saved = [
            more.addAction(tr("Rename…"), lambda: self.rename_wanted.emit(self.header)),
            more.addAction(tr("Export as Markdown…"), lambda: self.export_wanted.emit(self.header)),
            more.addAction(tr("Delete chat"), lambda: self.delete_wanted.emit(self.header)),
        ]
        more.addSeparator()
        more.addAction(tr("Lasting approvals"), lambda: context.spawn(self, edit_approvals(self, store)))
        self._settings = icon_button("settings", tr("Chat settings"), self._edit_settings)
        ending = (self._folder, self._pin, self._unpin, icon_button("more", tr("More"), more))
        self.setLayout(row(self._model, self._settings, None, *ending, spacing=4))

    @property
    def facts(self) -> Facts | None:
        """Of the chat's model, if it can be used."""
        found = self._context.home.config.value.find(self.header.model)
        return self._context.home.knowledge.facts(*found) if found and found[0].enabled else None

    def refresh(self, busy: bool) -> None:
        header, config = self.header, self._context.home.config.value
        if not (self.facts or header.updated):  # A saved chat never goes to another provider unasked.
            header.model = next((model.public_id for _, model in config.offered_models()), header.model)
        facts, found = self.facts, config.find(header.model)
        name = f"{facts.name.value} · {found[0].name}" if facts and found else tr("Choose a model")
        _caption(self._model, name, MODEL_WIDTH)
        self._model.setToolTip(tooltip(name))
        self._model.setAccessibleDescription(name)
        for widget in (self._model, self._folder, self._unpin):
            widget.setEnabled(not busy)
        for item in self._of_saved:
            item.setEnabled(bool(header.updated))
        self._settings.setEnabled(bool(facts) and not busy)
        _name(self._folder, header.workspace, tr("Choose a folder"))
        _name(self._pin, header.pinned, tr("Pin a file"))
        self._pin.setEnabled(bool(header.workspace) and not busy)
        self._unpin.setVisible(bool(header.pinned))

    def work_in(self, folder: Path | None) -> None:
        self.folder_chosen.emit(folder)

    def pin(self, file: Path | None) -> None:
        root = self.header.workspace
        self.header.pinned = inside(root, str(file)) if root and file else None
        self.edited.emit()

    def _pick_model(self) -> None:
        ModelPicker(self._context, self, self._model, self.header.model).picked.connect(self._choose_model)

    def _choose_model(self, public_id: str) -> None:
        self.header.model = public_id
        self.edited.emit()

    def _edit_settings(self) -> None:
        if facts := self.facts:
            self._context.spawn(self, edit_model_settings(self, self._context.service.agent.preferences, facts))

    def _list_folders(self) -> None:
        menu = self._folder.menu()
        menu.clear()
        menu.addAction(tr("Choose a folder…"), lambda: self._context.spawn(self, self._pick_folder()))
        menu.addAction(tr("No workspace"), lambda: self.work_in(None))
        menu.addSeparator()
        for folder in list(dict.fromkeys(filter(None, self.recent)))[:10]:
            menu.addAction(str(folder).replace("&", "&&"), partial(self.work_in, folder))

    async def _pick_folder(self) -> None:
        if folder := await pick_folder(self, tr("Workspace")):
            self.work_in(folder)

    async def _pick_file(self) -> None:
        existing = QFileDialog.FileMode.ExistingFile
        dialog = QFileDialog(self, tr("Pin a file"), str(self.header.workspace), fileMode=existing)
        if await shown(dialog):
            self.pin(Path(dialog.selectedFiles()[0]))


def _menu_button(icon_name: str, name: str) -> QPushButton:
    made = button("", role="flat")
    made.setIcon(icon(icon_name))
    made.setAccessibleName(name)
    made.setMenu(QMenu(made))
    return made


def _name(target: QPushButton, path: Path | None, otherwise: str) -> None:
    _caption(target, path.name or str(path), NAME_WIDTH) if path else target.setText(otherwise)
    target.setToolTip(tooltip(path))


def _caption(target: QPushButton, text: str, width: int) -> None:
    target.setText(target.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, width).replace("&", "&&"))
