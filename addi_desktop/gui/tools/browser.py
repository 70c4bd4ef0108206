"""The content of the Tools page: the tree on the left, and on the right what is selected."""

import asyncio
from functools import partial
from pathlib import Path

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QMenu, QStackedWidget

from addi_desktop.gui.context import GuiContext, Page
from addi_desktop.gui.dialogs import pick_folder
from addi_desktop.gui.tools.details import GroupView, ToolView, View
from addi_desktop.gui.tools.new_tool import new_tool
from addi_desktop.gui.tools.rows import ToolRow, read_rows
from addi_desktop.gui.tools.tree import ToolTree
from addi_desktop.gui.widgets import (
    Banner,
    button,
    clear,
    column,
    icon_button,
    list_and_detail,
    row,
    search_box,
    shortcut,
)
from addi_desktop.i18n import tr
from addi_desktop.tools import watch
from addi_desktop.tools.types import Mode

#: The key of the view that is shown while nothing is selected.
_OVERVIEW = "?"


class Browser(Page):
    def __init__(self, context: GuiContext) -> None:
        super().__init__(context)
        self.registry = registry = self.service.registry
        self.tree, self.search, self._stack = ToolTree(), search_box(tr("Search")), QStackedWidget()
        self._prompts, self._prompted = column(spacing=1), object()
        self._loading = asyncio.Lock()
        self._is_queued = False
        menu = QMenu(self)
        menu.addAction(shortcut(self, tr("New tool…"), self._new_tool, QKeySequence.StandardKey.New))
        menu.addAction(tr("Add workspace…"), self._add_workspace)
        top = row(self.search, icon_button("add", tr("Add"), menu), margin=8, spacing=2)
        self.setLayout(list_and_detail(self._prompts, top, self.tree, self._stack, [310, 560]))
        self.view = self._open(None)
        self.search.textChanged.connect(self.tree.search)
        self.tree.itemSelectionChanged.connect(self._selection_changed)
        self.tree.switched.connect(self._switch)
        shortcut(self, "", self.search.setFocus, QKeySequence.StandardKey.Find)

        def poke(*_call: object) -> None:
            context.poke()

        for listeners in (registry.listeners, registry.call_listeners):
            listeners.append(poke)
            self.destroyed.connect(lambda _=None, listeners=listeners: listeners.remove(poke))
        self.service.submit(watch.start(registry))

    @property
    def is_dirty(self) -> bool:
        return self.view.is_dirty

    def refresh(self) -> None:
        if not self._is_queued:
            self._is_queued = True
            self.spawn(self._load())

    async def may_quit(self) -> bool:
        return await self.view.may_leave()

    def reveal(self, key: object) -> None:
        match key:
            case ("command", "new"):
                self._new_tool()
            case ("command", "workspace"):
                self._add_workspace()
            case ("row", str(found)):
                self.tree.setFocus()
                self.spawn(self._reveal(found))

    async def show_key(self, key: str) -> None:
        if key != self.view.shown.key and await self.view.may_leave():
            self._replace(self.tree.row(key))
        self.tree.select(self.view.shown.key)

    async def _load(self) -> None:
        async with self._loading:
            self._is_queued = False
            rows = await asyncio.to_thread(read_rows, self.registry)
            self.tree.show_rows(rows)
            self._show_prompts(rows)
            shown = self.tree.row(self.view.shown.key)
            if shown or self.view.is_dirty or self.view.shown.key == _OVERVIEW:
                self.view.refresh(shown or self.view.shown)
            else:
                self._replace(None)

    def _show_prompts(self, rows: list[ToolRow]) -> None:
        """For each folder that an editor has opened, that has tools, and that the user has not decided on."""
        state = self.registry.state
        undecided = [r.workspace for r in rows if r.children and not r.trusted and r.key not in state.value.workspaces]
        if (undecided, str(state.problem)) == self._prompted:
            return
        self._prompted = undecided, str(state.problem)
        clear(self._prompts)
        if state.problem:
            self._prompts.addWidget(Banner(state.problem, "error"))
        for folder in filter(None, undecided[:3]):
            review = button(tr("Review"), partial(self._go, str(folder)))
            refuse = button(tr("Do not trust"), partial(self._distrust, folder))
            text = tr("{path} has tools of its own. They are served once you trust it.", path=folder)
            self._prompts.addWidget(Banner(text, "info", review, refuse))

    def _open(self, shown: ToolRow | None) -> View:
        shown = shown or ToolRow(_OVERVIEW, tr("Your scripts as tools"))
        is_tool = shown.file or shown.tool
        view = (
            ToolView(self.context, shown)
            if is_tool
            else GroupView(self.context, shown, self._new_tool, self._add_workspace)
        )
        self._stack.setCurrentIndex(self._stack.addWidget(view))
        view.refresh(shown)
        return view

    def _replace(self, shown: ToolRow | None) -> None:
        self._stack.removeWidget(self.view)
        self.view.deleteLater()
        self.view = self._open(shown)

    def _selection_changed(self) -> None:
        if selected := self.tree.selected:
            self._go(selected.key)

    def _go(self, key: str) -> None:
        self.spawn(self.show_key(key))

    def _switch(self, shown: ToolRow, mode: Mode, on: bool) -> None:
        if shown.tool:
            self.view.change(partial(self.registry.switch, shown.tool, mode, on))

    def _distrust(self, folder: Path) -> None:
        self.view.change(partial(self.registry.workspaces.set_trusted, folder, False))

    def _new_tool(self) -> None:
        async def create() -> None:
            if path := await new_tool(self, self.registry.workspaces.all(), self.view.shown.source):
                await self._reveal(path)

        self.spawn(create())

    def _add_workspace(self) -> None:
        async def add() -> None:
            if folder := await pick_folder(self, tr("Add workspace…")):
                workspaces = self.registry.workspaces
                await self._reveal(
                    await asyncio.to_thread(workspaces.set_trusted, folder, workspaces.is_trusted(folder.resolve()))
                )

        self.spawn(add())

    async def _reveal(self, key: Path | str) -> None:
        self.search.clear()
        await self._load()
        await self.show_key(str(key))
