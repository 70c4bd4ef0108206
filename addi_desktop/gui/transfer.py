"""Import, with its preview and undo, and export."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QBoxLayout, QFrame, QPushButton, QWidget

from addi_desktop.config.endpoints import masked_address
from addi_desktop.config.secrets.access import Access
from addi_desktop.config.transfer import merge, read
from addi_desktop.config.transfer.extension import Incoming
from addi_desktop.config.transfer.merge import ProviderChange
from addi_desktop.config.transfer.names import FileNames
from addi_desktop.config.transfer.undo import undo
from addi_desktop.config.transfer.write import export
from addi_desktop.config.types import Model
from addi_desktop.errors import AddiError
from addi_desktop.gui.context import GuiContext
from addi_desktop.gui.dialogs import Dialog, ask, ask_secret, pick_file, shown
from addi_desktop.gui.widgets import Banner, Choice, Elided, button, clear, column, frame, label, row, scrolling
from addi_desktop.i18n import Phrase, tr
from addi_desktop.masking import HIDDEN

MOST_NAMES, MOST_NOTES = 12, 200


class ImportPreview(Dialog):
    def __init__(self, parent: QWidget, changes: list[ProviderChange], settings: list[Phrase]) -> None:
        super().__init__(parent, tr("Import"), tr("Import"))
        self._choices: list[tuple[ProviderChange, Choice]] = []
        intro = tr("Check each address: your prompts and that provider's key will be sent there.")
        cards = [self._card(change) for change in changes] or [frame(row(label(tr("The file has no providers."))))]
        self.arrange(label(intro, "muted"), scrolling(column(*map(label, settings), *cards, None), 2000))
        self.resize(720, 520)

    @property
    def chosen(self) -> list[Incoming]:
        ways: dict[str, Callable[[ProviderChange], Incoming]] = {
            "take": lambda change: change.incoming,
            "both": merge.as_copy,
            "unite": merge.united,
        }
        return [ways[pick](change) for change, choice in self._choices if (pick := choice.currentData()) != "skip"]

    def _card(self, change: ProviderChange) -> QFrame:
        new = change.incoming.provider
        options = [("take", tr("Add")), ("skip", tr("Skip"))]
        if change.is_same:
            options = [("skip", tr("Already here"))]
        elif change.before:
            options = [("take", tr("Overwrite")), ("both", tr("Keep both")), ("skip", tr("Skip"))]
            if change.removed_models:
                options.insert(0, ("unite", tr("Merge")))
        choice = Choice(options)
        choice.setAccessibleName(new.name)
        choice.setEnabled(len(options) > 1)
        self._choices.append((change, choice))
        top = row(column(Elided(new.name, "heading"), label(masked_address(new.api_endpoint)), spacing=2), choice)
        top.setStretch(0, 1)
        lines = [label(text, role) for text, role in ([] if change.is_same else _differences(change))]
        lines += [label(note, "muted") for note in change.incoming.notes[:MOST_NOTES]]
        return frame(column(top, *lines, margin=12, spacing=4), "card")


def _differences(change: ProviderChange) -> Iterator[tuple[str, str]]:
    """Each as a line and its role."""
    new, (old, access) = change.incoming.provider, change.before or (None, Access())
    if old:
        before, after = old.model_dump(exclude={"models"}), new.model_dump(exclude={"models"})
        fields = [name for name in after if name != "hasApiKey" and after[name] != before.get(name)]
        yield tr("Differs from the saved provider {name}.", name=old.name), ""
        if fields:
            yield tr("Changed fields: {names}", names=_some(fields)), ""
        if old.api_endpoint != new.api_endpoint:
            yield tr("Its address was {url}.", url=masked_address(old.api_endpoint)), "warning"
    if change.leaves_key_behind:
        yield tr("The saved key does not follow to the new address."), "warning"
    if change.replaced:
        yield tr("The file's key replaces the saved one ({fields}).", fields=_some(change.replaced)), "warning"
    elif change.incoming.key and access.key in ("", HIDDEN):
        yield tr("The file has its key."), ""
    ids = {"sid", "public_id", "links", "extra_header"}
    saved = {model.id: model for model in (old.models if old else ())}

    def differs(model: Model) -> bool:
        kept = ids | {name for name in ("family", "version") if not getattr(model, name)}
        return model.model_dump(exclude=kept) != saved[model.id].model_dump(exclude=kept)

    if names := [model.id for model in new.models if model.id not in saved]:
        yield tr("New models: {names}", names=_some(names)), ""
    if names := [model.id for model in new.models if model.id in saved and differs(model)]:
        yield tr("Changed models: {names}", names=_some(names)), ""
    if names := [model.id for model in change.removed_models]:
        yield tr("Merge keeps these models, and Overwrite removes them: {names}", names=_some(names)), "warning"


def _some(names: Sequence[str]) -> str:
    return ", ".join(names[:MOST_NAMES]) + (f" … (+{len(names) - MOST_NAMES})" if len(names) > MOST_NAMES else "")


class Exchange:
    """Results show as a banner in `banners`."""

    def __init__(self, parent: QWidget, context: GuiContext, banners: QBoxLayout) -> None:
        self._parent, self._context, self._home, self._banners = parent, context, context.home, banners

    async def import_file(self) -> None:
        if path := await pick_file(self._parent, tr("Import")):
            await self._import(await asyncio.to_thread(read.read_file, path))

    async def import_clipboard(self) -> None:
        await self._import(QGuiApplication.clipboard().text().encode())

    async def review(self, conflict: Path) -> None:
        if await self._import(await asyncio.to_thread(read.read_file, conflict)):
            await asyncio.to_thread(self._home.config.settle, conflict)
            self._context.poke()

    async def export(self) -> None:
        text = tr("Without keys, the Addi extension can read the file too. With keys, it is encrypted with a password.")
        answer, password = await ask(self._parent, text, tr("Without keys"), tr("With keys…")), None
        if answer == 2:
            text = tr("Choose a password for the file. It cannot be opened without it.")
            password = await ask_secret(self._parent, tr("Export"), text, tr("Password"), new=True)
        name = "addi-config.encrypted.txt" if password else "addi-config.json"
        if (answer == 1 or password) and (path := await pick_file(self._parent, tr("Export"), name)):
            notes = await self._context.with_keys(self._parent, partial(export, self._home, path, password))
            self._announce("\n".join(map(str, (tr("Exported to {path}.", path=path), *notes))))

    async def _import(self, data: bytes) -> bool:
        if (contents := await self._open(data)) is None:
            return False
        settings = merge.setting_changes(self._home.config.value.settings, contents.settings)
        file = FileNames(contents.providers)
        dialog = ImportPreview(self._parent, await self._preview(contents.providers, file), settings)
        if not await shown(dialog):
            return False
        if (chosen := dialog.chosen) or settings:
            apply = partial(merge.merge, self._home, chosen, settings=contents.settings, file=file)
            notes = await self._context.with_keys(self._parent, apply)
            count = sum(len(entry.provider.models) for entry in chosen)
            text = tr("Imported. Providers: {providers}. Models: {models}.", providers=len(chosen), models=count)
            text = "\n".join(map(str, (text, *notes[:MOST_NAMES])))
            self._announce(text, button(tr("Undo"), lambda: self._context.spawn(self._parent, self._undo())))
        return True

    async def _open(self, data: bytes) -> read.Contents | None:
        password = None
        while True:
            try:
                return await asyncio.to_thread(read.parse, data, password)
            except AddiError as error:
                if error.code not in ("password_needed", "wrong_password"):
                    raise
                text = str(error) if password is not None else tr("The file is encrypted. Enter its password.")
            if (password := await ask_secret(self._parent, tr("Import"), text, tr("Password"))) is None:
                return None

    async def _preview(self, incoming: list[Incoming], file: FileNames) -> list[ProviderChange]:
        return await self._context.with_keys(
            self._parent, lambda: [merge.preview(self._home, i, file) for i in incoming]
        )

    async def _undo(self) -> None:
        notes = await self._context.with_keys(self._parent, partial(undo, self._home))
        clear(self._banners)
        if notes:
            self._announce("\n".join(map(str, (tr("The import was undone."), *notes[:MOST_NAMES]))))

    def _announce(self, text: str, *buttons: QPushButton) -> None:
        clear(self._banners)
        self._banners.addWidget(Banner(text, "info", *buttons, on_close=partial(clear, self._banners)))
