"""The menus and shortcuts of the Models page, and which of them the selection allows."""

import asyncio
from collections.abc import Callable, Coroutine
from functools import partial
from typing import Any

from PySide6.QtCore import QPoint
from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QBoxLayout, QMenu

from addi_desktop.gui.context import Page
from addi_desktop.gui.models.form_pane import FormPane
from addi_desktop.gui.models.history import UndoHistory
from addi_desktop.gui.models.operations import Operations
from addi_desktop.gui.models.tree import ModelTree
from addi_desktop.gui.transfer import Exchange
from addi_desktop.gui.widgets import action, shortcut
from addi_desktop.i18n import Phrase, tr

#: By name: the title and the keys. Qt takes Ctrl for ⌘ on macOS.
COMMANDS = {
    "add_provider": (Phrase("Add provider"), "Ctrl+Shift+N"),
    "add_model": (Phrase("Add model"), "Ctrl+N"),
    "fetch_models": (Phrase("Fetch models…"), "F5"),
    "overview": (Phrase("Overview"), "Alt+Home"),
    "edit": (Phrase("Edit"), "F2"),
    "set_key": (Phrase("Change API key…"), "Ctrl+K"),
    "verify": (Phrase("Verify all models…"), "F6"),
    "toggle": (Phrase("Show or hide in VS Code"), "Space"),
    "switch": (Phrase("Switch provider off or on"), "Ctrl+Shift+O"),
    "add_fallback": (Phrase("Add fallback…"), "Ctrl+Shift+B"),
    "copy_to": (Phrase("Copy to another provider…"), "Ctrl+Shift+D"),
    "duplicate": (Phrase("Duplicate"), "Ctrl+D"),
    "copy_id": (Phrase("Copy model id"), "Ctrl+C"),
    "move_up": (Phrase("Move up"), "Alt+Up"),
    "move_down": (Phrase("Move down"), "Alt+Down"),
    "delete": (Phrase("Delete"), "Del"),
    "undo": (Phrase("Undo"), "Ctrl+Z"),
    "import_file": (Phrase("Import from a file…"), "Ctrl+O"),
    "import_clipboard": (Phrase("Import from the clipboard…"), "Ctrl+V"),
    "export": (Phrase("Export…"), "Ctrl+E"),
}
#: These keys mean something else in a form, so they need the focus in the tree.
_IN_TREE = ("toggle", "copy_id", "move_up", "move_down", "delete", "import_clipboard")
_ALSO_IN_TREE = {"edit": "Return", "delete": "Ctrl+Backspace", "overview": "Esc"}


class Commands:
    def __init__(self, page: Page, tree: ModelTree, pane: FormPane, history: UndoHistory, banners: QBoxLayout) -> None:
        self._page, self._tree, self._history, self._home = page, tree, history, page.home
        self._sorting: dict[tuple[str, str], QAction] = {}
        self.by_name: dict[str, QAction] = {}
        self.operations = do = Operations(page, tree, pane, history)
        exchange = Exchange(page, page.context, banners)

        def command(name: str, run: Callable[[], Coroutine[Any, Any, object]]) -> QAction:
            make = partial(action, tree) if name in _IN_TREE else partial(shortcut, page)
            made = self.by_name[name] = make(str(COMMANDS[name][0]), lambda: page.spawn(run()), COMMANDS[name][1])
            if name in _ALSO_IN_TREE:
                action(tree, "", made.trigger, _ALSO_IN_TREE[name])
            return made

        self.add_provider = command("add_provider", pane.start_new)
        self.add_model = command("add_model", lambda: pane.start_new(tree.selected[0][0]))
        self.fetch_models = command("fetch_models", lambda: self.fetch(tree.selected[0][0]))
        self.overview = command("overview", lambda: pane.edit(None))
        self.edit = command("edit", do.edit)
        self.set_key = command("set_key", lambda: do.set_key(tree.selected[0][0]))
        self.verify = command("verify", do.verify)
        self.toggle, self.switch = command("toggle", do.toggle), command("switch", do.switch)
        self.add_fallback = command("add_fallback", lambda: do.add_fallback(tree.models))
        self.copy_to, self.duplicate = command("copy_to", do.copy_to), command("duplicate", do.duplicate)
        self.copy_id = command("copy_id", do.copy_ids)
        self.move_up = command("move_up", partial(do.shift, down=False))
        self.move_down = command("move_down", partial(do.shift, down=True))
        self.delete, self.undo = command("delete", do.delete), command("undo", history.undo)
        self.import_file = command("import_file", exchange.import_file)
        self.import_clipboard = command("import_clipboard", exchange.import_clipboard)
        self.export = command("export", exchange.export)
        self.fetch = do.fetch
        self.verify.setIconText(tr("Verify…"))
        self.copy_to.setIconText(tr("Copy to…"))
        self.add_fallback.setIconText(self.add_fallback.text())
        pane.bulk_commands = [self.toggle, self.verify, self.add_fallback, self.copy_to]
        self._build_menus()

    def refresh(self) -> None:
        count, has_models, do = len(self._tree.selected), bool(self._tree.models), self.operations
        is_on, is_shown, config = do.is_any_on(), do.is_any_shown(), self._home.config.value
        for single in (self.add_model, self.set_key, self.duplicate):
            single.setEnabled(count == 1)
        for needing_rows in (self.edit, self.switch, self.delete, self.move_up, self.move_down):
            needing_rows.setEnabled(count > 0)
        for needing_models in (self.copy_id, self.toggle, self.add_fallback):
            needing_models.setEnabled(has_models)
        self.fetch_models.setEnabled(count == 1 and is_on)
        self.verify.setEnabled(is_on if count else any(config.offered_models()))
        self.copy_to.setEnabled(has_models and len(config.providers) > 1)
        self.export.setEnabled(bool(config.providers))
        self.undo.setEnabled(self._history.can_undo)
        self.verify.setText(tr("Verify the selected models…") if count > 1 else tr("Verify all models…"))
        self.switch.setText(tr("Switch provider off") if is_on or not count else tr("Switch provider on"))
        self.toggle.setText(tr("Hide in VS Code") if is_shown else tr("Show in VS Code"))
        self.toggle.setIconText(tr("Hide") if is_shown else tr("Unhide"))
        for (setting, value), choice in self._sorting.items():
            choice.setChecked(getattr(config.settings, setting) == value)

    def _build_menus(self) -> None:
        self.add_menu, self.context_menu, self.more_menu = (QMenu(self._page) for _ in range(3))
        self.add_menu.addActions([self.add_provider, self.add_model, self.fetch_models])
        for group in (
            [self.edit, self.toggle, self.verify, self.add_fallback, self.copy_id],
            [self.add_model, self.fetch_models, self.set_key, self.switch],
            [self.move_up, self.move_down, self.duplicate, self.copy_to],
            [self.delete, self.undo],
        ):
            self.context_menu.addActions(group)
            self.context_menu.addSeparator()
        self.more_menu.addActions([self.verify, self.undo])
        orders = {"none": tr("None"), "name": tr("Name"), "input": tr("Input limit"), "output": tr("Output limit")}
        self._add_sorting(tr("Sort by"), "sort_by", orders)
        targets = {"both": tr("Providers and models"), "providers": tr("Providers"), "models": tr("Models")}
        self._add_sorting(tr("Apply sorting to"), "sort_target", targets)
        self.more_menu.addSeparator()
        self.more_menu.addActions([self.import_file, self.import_clipboard, self.export])
        self._tree.customContextMenuRequested.connect(self._pop_up)

    def _add_sorting(self, title: str, setting: str, options: dict[str, str]) -> None:
        menu, group = self.more_menu.addMenu(title), QActionGroup(self._page)
        for value, text in options.items():
            choice = self._sorting[setting, value] = menu.addAction(text, partial(self._sort, setting, value))
            choice.setCheckable(True)
            group.addAction(choice)

    def _sort(self, setting: str, value: str) -> None:
        self._page.spawn(asyncio.to_thread(self._home.set_settings, **{setting: value}))

    def _pop_up(self, point: QPoint) -> None:
        menu = self.context_menu if self._tree.selected else self.add_menu
        menu.popup(self._tree.viewport().mapToGlobal(point))
