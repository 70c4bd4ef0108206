"""The Models page: the tree on the left, and on the right the form for what is selected."""

import asyncio

from PySide6.QtGui import QKeySequence

from addi_desktop.config.home import Ref
from addi_desktop.gui.context import GuiContext, Page
from addi_desktop.gui.models.commands import Commands
from addi_desktop.gui.models.form_pane import FormPane
from addi_desktop.gui.models.guide import Guide
from addi_desktop.gui.models.tree import ModelTree
from addi_desktop.gui.models.troubles import Troubles
from addi_desktop.gui.widgets import action, column, frame, icon_button, label, list_and_detail, row, search_box
from addi_desktop.i18n import tr


class ModelsPage(Page):
    def __init__(self, context: GuiContext) -> None:
        super().__init__(context)
        self._asked: set[object] = set()
        self.tree, self.search = (
            ModelTree(self.home, self.service.balances, self.service.health),
            search_box(tr("Search")),
        )
        self.pane, banners = FormPane(context, self.tree), column(spacing=0)
        self.commands = commands = Commands(self, self.tree, self.pane, banners)
        self.guide = Guide(
            context,
            commands.add_provider.trigger,
            lambda: self.spawn(commands.fetch_for_newest()),
            commands.import_file.trigger,
        )
        self._count, hint = (
            label(role="title"),
            tr("Select one to edit it. Right-click to hide, show or delete them all."),
        )
        self._several = frame(column(self._count, label(hint, "muted"), None, margin=20))
        self.pane.addWidget(self.guide)
        self.pane.addWidget(self._several)
        add, more = (
            icon_button("add", tr("Add"), commands.add_menu),
            icon_button("more", tr("More"), commands.more_menu),
        )
        top = row(self.search, add, more, margin=8, spacing=2)
        self._troubles = Troubles(context)
        detail = frame(column(self._troubles, self.pane, spacing=0))
        self.setLayout(list_and_detail(banners, top, self.tree, detail, [290, 600]))
        self.search.textChanged.connect(self._search)
        self.tree.itemSelectionChanged.connect(self._selection_changed)
        self.pane.saved.connect(self._saved)
        self.pane.switched.connect(self.refresh)
        action(self, "", self.search.setFocus, QKeySequence.StandardKey.Find)

    @property
    def is_dirty(self) -> bool:
        return self.pane.is_dirty

    def refresh(self) -> None:
        self._confirm_keys()
        self.tree.refresh()
        self.guide.refresh()
        self.pane.refresh()
        self._follow_selection()

    def _follow_selection(self) -> None:
        self.commands.refresh()
        self._troubles.show_for(self.pane.form.ref if self.pane.form else None)
        if not self.pane.form:
            count = len(self.tree.selected)
            self._count.setText(tr("{count} selected", count=count))
            self.pane.setCurrentWidget(self._several if count > 1 else self.guide)

    def _search(self, text: str) -> None:
        """Rows that come back into view may be selected still."""
        self.tree.search(text)
        if len(self.tree.selected) > 1 or not self.pane.form:
            self._selection_changed()

    def _confirm_keys(self) -> None:
        """Asks the keychain once whether it still has each key. Asking again could show its dialog again and again."""

        async def look_up() -> None:
            await asyncio.to_thread(vault.look_up, unasked.values())
            self.context.poke()

        vault = self.home.vault
        providers = vault.unconfirmed(self.home.config.value.providers)
        marks = {(p.id, vault.grant(p).revision, vault.key_file.is_locked): p for p in providers}
        if unasked := {mark: provider for mark, provider in marks.items() if mark not in self._asked}:
            self._asked.update(unasked)
            self.spawn(look_up())

    def _selection_changed(self) -> None:
        """A form edits one row, so none is shown beside several."""
        self._follow_selection()
        if len(selected := self.tree.selected) == 1:
            self.spawn(self.pane.edit(selected[0]))
        elif selected and self.pane.form:
            self.spawn(self.pane.put_away())

    def _saved(self, ref: Ref, is_new: bool) -> None:
        self.tree.refresh()
        self.tree.select(ref)
        self.commands.refresh()
        if is_new and ref[1] is None:
            self.spawn(self.commands.fetch(ref[0]))
