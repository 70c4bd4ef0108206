"""What a chat works with: its model, its workspace and its pinned file."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFileDialog, QMenu, QPushButton, QWidget

from addi_desktop.agent.chats import Header
from addi_desktop.config.types import Model
from addi_desktop.gui.chat.dialogs import edit_approvals, edit_model_settings
from addi_desktop.gui.context import GuiContext
from addi_desktop.gui.dialogs import pick_folder, shown
from addi_desktop.gui.icons import icon
from addi_desktop.gui.widgets import Choice, button, icon_button, row, tooltip
from addi_desktop.i18n import tr
from addi_desktop.tools.builtin.places import inside

NAME_WIDTH = 150


class SetupBar(QWidget):
    """Edits `header` in place and emits `edited`. A workspace it only asks for, with `folder_chosen`.

    `recent` are the folders to offer.
    """

    edited = Signal()
    folder_chosen = Signal(object)

    def __init__(self, context: GuiContext) -> None:
        super().__init__()
        self._context, self.header = context, Header()
        self.recent: list[Path] = []
        self._listed: object = None
        self._models = Choice()
        self._models.setAccessibleName(tr("Model"))
        self._models.setMaximumWidth(300)
        self._models.activated.connect(self._choose_model)
        self._folder = _menu_button("folder", tr("Workspace"))
        self._folder.menu().aboutToShow.connect(self._list_folders)
        self._pin = button("", lambda: context.spawn(self, self._pick_file()), "flat")
        self._pin.setIcon(icon("pin"))
        self._pin.setAccessibleName(tr("Pinned file"))
        self._unpin = icon_button("close", tr("Unpin"), partial(self.pin, None))
        more, store = QMenu(self), context.service.agent.preferences
        more.addAction(tr("Lasting approvals"), lambda: context.spawn(self, edit_approvals(self, store)))
        self._settings = icon_button("settings", tr("Chat settings"), self._edit_settings)
        ending = (self._folder, self._pin, self._unpin, icon_button("more", tr("More"), more))
        self.setLayout(layout := row(self._models, self._settings, None, *ending, spacing=4))
        layout.setStretch(0, 4)

    @property
    def model(self) -> Model | None:
        found = self._context.home.config.value.find(self.header.model)
        return found[1] if found and found[0].enabled else None

    def refresh(self) -> None:
        header, home = self.header, self._context.home
        if (source := (home.config.value.providers, home.catalog.value)) != self._listed:
            self._listed = source
            self._models.clear()
            for provider, model in home.config.value.offered_models():
                self._models.addItem(f"{home.facts(provider, model).name.value} · {provider.name}", model.public_id)
        if not (self.model or header.updated):  # A saved chat never goes to another provider unasked.
            header.model = self._models.itemData(0) or header.model
        self._models.setPlaceholderText(tr("Choose a model"))
        self._models.setCurrentIndex(self._models.findData(header.model))
        self._settings.setEnabled(bool(self.model))
        _name(self._folder, header.workspace, tr("Choose a folder"))
        _name(self._pin, header.pinned, tr("Pin a file"))
        self._pin.setEnabled(bool(header.workspace))
        self._unpin.setVisible(bool(header.pinned))

    def work_in(self, folder: Path | None) -> None:
        self.folder_chosen.emit(folder)

    def pin(self, file: Path | None) -> None:
        root = self.header.workspace
        self.header.pinned = inside(root, str(file)) if root and file else None
        self.edited.emit()

    def _choose_model(self) -> None:
        self.header.model = self._models.currentData()
        self.edited.emit()

    def _edit_settings(self) -> None:
        context = self._context
        if found := context.home.config.value.find(self.header.model):
            context.spawn(
                self, edit_model_settings(self, context.service.agent.preferences, context.home.facts(*found))
            )

    def _list_folders(self) -> None:
        menu = self._folder.menu()
        menu.clear()
        menu.addAction(tr("Choose a folder…"), lambda: self._context.spawn(self, self._pick_folder()))
        menu.addAction(tr("No workspace"), lambda: self.work_in(None))
        menu.addSeparator()
        for folder in self.recent[:10]:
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
    text = target.fontMetrics().elidedText(
        (path.name or str(path)) if path else otherwise, Qt.TextElideMode.ElideMiddle, NAME_WIDTH
    )
    target.setText(text.replace("&", "&&"))
    target.setToolTip(tooltip(path))
