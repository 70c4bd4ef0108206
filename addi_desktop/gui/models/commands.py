"""What can be done to the selected providers and models: the menus, their shortcuts, and undo."""

import asyncio
from collections.abc import Callable, Coroutine
from functools import partial
from typing import Any

from PySide6.QtCore import QPoint
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QBoxLayout, QMenu

from addi_desktop.config.home import Removed
from addi_desktop.config.parsing import clean_key
from addi_desktop.config.types import Model, Provider, required
from addi_desktop.errors import AddiError
from addi_desktop.gui.context import Page
from addi_desktop.gui.dialogs import ask_secret
from addi_desktop.gui.models.fetch import fetch_models
from addi_desktop.gui.models.form_pane import FormPane
from addi_desktop.gui.models.tree import ModelTree
from addi_desktop.gui.models.verify_all import verify_all
from addi_desktop.gui.transfer import Exchange
from addi_desktop.gui.widgets import Banner, action, button, clear, copy_text
from addi_desktop.i18n import tr

Key = QKeySequence.StandardKey


class Commands:
    def __init__(self, page: Page, tree: ModelTree, pane: FormPane, banners: QBoxLayout) -> None:
        self._page, self._tree, self._pane, self._banners, self._home = page, tree, pane, banners, page.home
        self._removed: list[list[Removed]] = []
        self._sorting: dict[tuple[str, str], QAction] = {}

        def command(
            text: str, run: Callable[[], Coroutine[Any, Any, object]], *keys: str | Key, anywhere: bool = False
        ) -> QAction:
            return action(page if anywhere else tree, text, lambda: page.spawn(run()), *keys)

        self.add_provider = command(tr("Add provider"), pane.start_new, "Ctrl+Shift+N", anywhere=True)
        self.add_model = command(tr("Add model"), lambda: pane.start_new(self.provider.id), Key.New, anywhere=True)
        self.fetch_models = command(tr("Fetch models…"), lambda: self.fetch(self.provider.id), "F5", anywhere=True)
        self.verify = command(tr("Verify all models…"), self._verify, "F6", anywhere=True)
        self.edit = command(tr("Edit"), lambda: pane.edit(tree.selected[0], focus=True), "F2", "Return")
        self.set_key = command(tr("Change API key…"), self._set_key, "Ctrl+K", anywhere=True)
        self.duplicate = command(tr("Duplicate"), self._duplicate, "Ctrl+D")
        self.toggle = command("", self._toggle, "Space")
        self.switch = command("", self._switch, "Ctrl+Shift+O")
        self.copy_id = action(tree, tr("Copy model id"), self._copy_ids, Key.Copy)
        self.delete = command(tr("Delete"), self._delete, Key.Delete, "Ctrl+Backspace")
        self.undo = command(tr("Undo delete"), self._undo, Key.Undo, anywhere=True)
        self.add_menu, self.context_menu, self.more_menu = QMenu(page), QMenu(page), QMenu(page)
        self.add_menu.addActions([self.add_provider, self.add_model, self.fetch_models])
        for group in (
            [self.edit, self.set_key, self.toggle, self.switch, self.copy_id, self.verify],
            self.add_menu.actions(),
            [self.duplicate, self.delete, self.undo],
        ):
            self.context_menu.addActions(group)
            self.context_menu.addSeparator()
        self.more_menu.addAction(self.verify)
        orders = {"none": tr("None"), "name": tr("Name"), "input": tr("Input limit"), "output": tr("Output limit")}
        self._add_sorting(tr("Sort by"), "sort_by", orders)
        targets = {"both": tr("Providers and models"), "providers": tr("Providers"), "models": tr("Models")}
        self._add_sorting(tr("Apply sorting to"), "sort_target", targets)
        self.more_menu.addSeparator()
        exchange = Exchange(page, page.context, banners)
        self.import_file = command(tr("Import from a file…"), exchange.import_file, Key.Open, anywhere=True)
        self.import_clipboard = command(tr("Import from the clipboard…"), exchange.import_clipboard, Key.Paste)
        self.export = command(tr("Export…"), exchange.export, "Ctrl+E", anywhere=True)
        self.more_menu.addActions([self.import_file, self.import_clipboard, self.export])
        tree.customContextMenuRequested.connect(self._pop_up)

    @property
    def provider(self) -> Provider:
        """That of the first selected row. The commands that use it are off while there is none."""
        provider = self._home.config.value.provider(self._tree.selected[0][0])
        assert provider
        return provider

    def refresh(self) -> None:
        count, models = len(self._tree.selected), self._models()
        for single in (self.add_model, self.edit, self.set_key, self.duplicate):
            single.setEnabled(count == 1)
        is_on = any(provider.enabled for provider in self._providers())
        for sending in (self.fetch_models, self.verify):
            sending.setEnabled(count == 1 and is_on)
        self.switch.setEnabled(count > 0)
        self.switch.setText(tr("Switch provider off") if is_on or not count else tr("Switch provider on"))
        self.delete.setEnabled(count > 0)
        self.export.setEnabled(bool(self._home.config.value.providers))
        self.undo.setEnabled(bool(self._removed))
        self.copy_id.setEnabled(bool(models))
        self.toggle.setEnabled(bool(models))
        self.toggle.setText(tr("Hide in VS Code") if self._any_shown() else tr("Show in VS Code"))
        for (setting, value), choice in self._sorting.items():
            choice.setChecked(getattr(self._home.config.value.settings, setting) == value)

    async def fetch(self, provider_id: str) -> None:
        provider = self._home.config.value.provider(provider_id)
        added = provider and await fetch_models(self._page, self._page.context, provider)
        if added and not (self._page.service.has_clients or self._pane.is_dirty):
            await self._pane.edit(None)  # The guide shows the step that is left.

    async def fetch_for_newest(self) -> None:
        await self.fetch(self._home.config.value.providers[-1].id)

    def _providers(self) -> list[Provider]:
        ids = {provider_id for provider_id, _ in self._tree.selected}
        return [provider for provider in self._home.config.value.providers if provider.id in ids]

    def _models(self) -> list[Model]:
        refs = set(self._tree.selected)
        every = self._home.config.value.all_models() if refs else ()
        return [model for owner, model in every if (owner.id, model.sid) in refs or (owner.id, None) in refs]

    def _any_shown(self) -> bool:
        return any(model.is_user_selectable for model in self._models())

    def _add_sorting(self, title: str, setting: str, options: dict[str, str]) -> None:
        menu, group = self.more_menu.addMenu(title), QActionGroup(self._page)
        for value, text in options.items():
            choice = self._sorting[setting, value] = menu.addAction(text, partial(self._sort, setting, value))
            choice.setCheckable(True)
            group.addAction(choice)

    def _sort(self, setting: str, value: str) -> None:
        self._page.spawn(asyncio.to_thread(self._home.set_settings, **{setting: value}))

    def _pop_up(self, point: QPoint) -> None:
        self.context_menu.popup(self._tree.viewport().mapToGlobal(point))

    def _copy_ids(self) -> None:
        copy_text("\n".join(model.public_id for model in self._models()))

    async def _verify(self) -> None:
        if await self._pane.may_leave() and self._tree.selected:
            await verify_all(self._page, self._page.context, self.provider)

    async def _toggle(self) -> None:
        await asyncio.to_thread(self._home.set_visible, self._tree.selected, not self._any_shown())

    async def _switch(self) -> None:
        providers = self._providers()
        is_on = any(provider.enabled for provider in providers)
        await asyncio.to_thread(self._home.set_enabled, [provider.id for provider in providers], not is_on)

    async def _set_key(self) -> None:
        provider = self.provider
        text = tr("Paste the key for {provider} ({url}).", provider=provider.name, url=provider.api_endpoint)
        if self._home.vault.access(provider).more_keys:
            text += "\n" + tr("It replaces the first of its keys. Change the others in the provider's form.")
        if key := await ask_secret(self._page, tr("API key"), text, tr("API key"), lambda t: required(clean_key(t))):
            save = partial(self._home.set_key, provider.id, key, provider.api_endpoint)
            await self._page.context.with_keys(self._page, save)

    async def _duplicate(self) -> None:
        ref = self._tree.selected[0]
        if await self._pane.may_leave():
            copy = await self._page.context.with_keys(self._page, partial(self._home.duplicate, ref))
            self._tree.refresh()
            await self._pane.edit(copy, focus=True)

    async def _delete(self) -> None:
        refs = self._tree.selected
        if await self._pane.may_leave():
            self._removed.append(await asyncio.to_thread(self._home.delete, refs))
            self._offer_undo()

    async def _undo(self) -> None:
        removed = self._removed.pop()
        try:
            await asyncio.to_thread(self._home.restore, removed)
        except AddiError:
            self._removed.append(removed)
            raise
        self._offer_undo()

    async def _make_final(self) -> None:
        self._removed.clear()
        self._offer_undo()
        await asyncio.to_thread(self._home.purge)

    def _offer_undo(self) -> None:
        clear(self._banners)
        self._page.refresh()
        if self._removed:
            names = [
                entry.item.title if isinstance(entry.item, Model) else entry.item.name for entry in self._removed[-1]
            ]
            text = (
                tr("Deleted {name}.", name=names[0])
                if len(names) == 1
                else tr("Deleted {count} items.", count=len(names))
            )
            undo = button(tr("Undo"), self.undo.trigger)
            self._banners.addWidget(Banner(text, "info", undo, on_close=lambda: self._page.spawn(self._make_final())))
