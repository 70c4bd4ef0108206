"""The right side of the page: one tool, or a group with the recent calls."""

import asyncio
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QFile, QSignalBlocker, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QCheckBox, QMenu, QTabWidget, QWidget

from addi_desktop.errors import AddiError
from addi_desktop.gui.context import GuiContext
from addi_desktop.gui.dialogs import ask
from addi_desktop.gui.tools.recent_calls import RecentCalls
from addi_desktop.gui.tools.rows import ToolRow, mode_title
from addi_desktop.gui.tools.run_panel import RunPanel
from addi_desktop.gui.tools.tool_editor import ToolEditor
from addi_desktop.gui.widgets import Banner, Elided, Handler, button, clear, column, icon_button, label, row
from addi_desktop.i18n import Phrase, tr
from addi_desktop.system.files import patiently
from addi_desktop.tools.discovery import ToolFile
from addi_desktop.tools.types import MODES, Mode, Tool


def _move_to_trash(path: str) -> None:
    if not QFile(path).moveToTrash():
        raise PermissionError(path)


class View(QWidget):
    def __init__(self, context: GuiContext, shown: ToolRow) -> None:
        super().__init__()
        self.context, self.registry, self.shown = context, context.service.registry, shown
        self.title, self.calls, self._banners = Elided("", "title"), RecentCalls(self.registry), column(spacing=1)
        self._drawn: ToolRow | None = None

    @property
    def is_dirty(self) -> bool:
        return False

    async def may_leave(self) -> bool:
        return True

    def refresh(self, shown: ToolRow) -> None:
        self.shown = shown
        self.title.setText(shown.title)
        if shown != self._drawn:
            self._drawn = shown
            clear(self._banners)
            for banner in self._notices():
                self._banners.addWidget(banner)

    def change(self, work: Callable[[], object]) -> None:
        async def apply() -> None:
            try:
                await asyncio.to_thread(work)
            finally:
                self.context.poke()

        self.context.spawn(self.context, apply())

    def _notices(self) -> list[Banner]:
        if not (folder := self.shown.workspace) or self.shown.trusted:
            return []
        text = tr(
            "This workspace's tools are not served. They can run any program as you, so read them before you trust it."
        )
        trust = partial(self.change, partial(self.registry.workspaces.set_trusted, folder, True))
        return [Banner(text, "warning", button(tr("Trust"), trust, "primary"))]


class GroupView(View):
    def __init__(self, context: GuiContext, shown: ToolRow, new_tool: Handler, add_workspace: Handler) -> None:
        super().__init__(context, shown)
        workspaces, folder = self.registry.workspaces, shown.workspace
        text = tr(
            "Put a GitHub composite action in ~/.addi, or in a workspace's .addi/public or .addi/private, "
            "and Chat and the connected clients can call it."
        )
        if shown.key == "":
            text = tr("Built-in tools serve the Chat page. Most are off for MCP, since VS Code has its own.")
        buttons = [button(tr("New tool…"), new_tool, "primary" if shown.trusted else "")]
        self._distrust = button(tr("Stop trusting"))
        if folder:
            self._distrust.clicked.connect(lambda: self.change(partial(workspaces.set_trusted, folder, False)))
            buttons += [
                self._distrust,
                button(tr("Remove from list"), lambda: self.change(partial(workspaces.forget, folder))),
            ]
        else:
            buttons.append(button(tr("Add workspace…"), add_workspace))
        head = (self.title, Elided(shown.tip, "muted") if shown.tip else 0, self._banners, label(text, "muted"))
        layout = column(*head, row(*buttons, None), 12, label(tr("Recent calls"), "heading"), self.calls, margin=16)
        layout.setStretchFactor(self.calls, 1)
        self.setLayout(layout)

    def refresh(self, shown: ToolRow) -> None:
        super().refresh(shown)
        if shown.workspace:
            self._distrust.setVisible(shown.trusted)
        self.calls.refresh()


class ToolView(View):
    def __init__(self, context: GuiContext, shown: ToolRow) -> None:
        super().__init__(context, shown)
        self.editor = ToolEditor(context, shown.file.path, shown.workspace) if shown.file else None
        self.panel, self.tabs = RunPanel(context, self._tool, shown.workspace), QTabWidget()
        self._switches = {mode: QCheckBox(mode_title(mode)) for mode in MODES}
        for mode, box in self._switches.items():
            box.toggled.connect(partial(self._switch, mode))
        self._switches["ask"].setToolTip(tr("Ask mode has only read-only tools."))
        heading = row(self.title)
        if self.editor:
            self.tabs.addTab(self.editor, "YAML")
            self.editor.checked.connect(self._follow_text)
            menu = QMenu(self)
            menu.addAction(tr("Show folder"), self._show_folder)
            menu.addAction(tr("Move to trash"), lambda: context.spawn(self, self._delete()))
            heading.addWidget(icon_button("more", tr("More"), menu))
        self.tabs.addTab(self.panel, tr("Run"))
        self.tabs.addTab(self.calls, tr("Recent calls"))
        about = Elided(shown.file.path, "muted") if shown.file else label(" ".join(shown.tip.split()), "muted")
        switches = row(label(tr("Offered in"), wrap=False), *self._switches.values(), None, spacing=16)
        layout = column(heading, about, self._banners, switches, self.tabs, margin=16)
        layout.setStretchFactor(self.tabs, 1)
        self.setLayout(layout)

    @property
    def is_dirty(self) -> bool:
        return bool(self.panel.task or (self.editor and self.editor.is_dirty))

    async def may_leave(self) -> bool:
        if self.panel.task and not await ask(self, tr("{name} is still running.", name=self.shown.title), tr("Stop")):
            return False
        if not (self.editor and self.editor.is_dirty):
            return True
        answer = await ask(self, tr("Save the changes to {name}?", name=self.shown.title), tr("Save"), tr("Discard"))
        return await self.editor.save() if answer == 1 else bool(answer)

    def refresh(self, shown: ToolRow) -> None:
        super().refresh(shown)
        for mode, box in self._switches.items():
            with QSignalBlocker(box):
                box.setEnabled(mode in dict(shown.switches))
                box.setChecked(dict(shown.switches).get(mode, False))
        if self.editor:
            self.editor.load()
        if shown.tool and not (self.editor and self.editor.is_dirty):
            self.panel.show_form(shown.tool.schema)
        self.calls.refresh(shown.title)

    def _notices(self) -> list[Banner]:
        notices, file, tool = super()._notices(), self.shown.file, self.shown.tool
        if tool and self.shown.obstacle:
            notices.append(Banner(self.shown.obstacle, "warning"))
        if tool and file and file.require().read_only:
            toggle = partial(self.change, partial(self.registry.approve_read_only, file, not tool.read_only))
            if tool.read_only:
                text, answer = (
                    tr("Approved as read-only: it runs without asking, until its file changes."),
                    tr("Revoke"),
                )
            else:
                text, answer = (
                    tr("This tool says that it only reads. Approve it, and it runs without asking."),
                    tr("Approve"),
                )
            notices.append(Banner(text, "info", button(answer, toggle)))
        return notices

    def _switch(self, mode: Mode, on: bool) -> None:
        if tool := self.shown.tool:
            self.change(partial(self.registry.switch, tool, mode, on))

    def _follow_text(self, data: bytes) -> None:
        if self.shown.file and (typed := ToolFile.parse(self.shown.file.path, self.shown.file.source, data)).action:
            self.panel.show_form(typed.schema)

    def _tool(self) -> Tool:
        """What the editor holds, saved or not."""
        if self.editor and (file := self.shown.file):
            return self.registry.tool_of(ToolFile.parse(file.path, file.source, self.editor.data))
        assert self.shown.tool
        return self.shown.tool

    def _show_folder(self) -> None:
        if self.shown.file:
            QDesktopServices.openUrl(QUrl.fromLocalFile(self.shown.file.path.parent))

    async def _delete(self) -> None:
        if self.shown.file and await ask(
            self, tr("Move {path} to the trash?", path=self.shown.key), tr("Move to trash"), risky=True
        ):
            try:
                await asyncio.to_thread(patiently, _move_to_trash, self.shown.key)
            except PermissionError:
                raise AddiError(
                    "no_trash",
                    Phrase("{path} cannot be moved to the trash, and is left as it is.", path=self.shown.key),
                ) from None
            self.context.poke()
