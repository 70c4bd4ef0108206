"""The Models page: the tree on the left, and on the right the form for what is selected, or the overview."""

import asyncio
from collections.abc import Iterator
from functools import cached_property

from PySide6.QtCore import QTimer
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QWidget

from addi_desktop.config.home import Ref
from addi_desktop.gui.context import GuiContext, Offer, Page
from addi_desktop.gui.models.commands import COMMANDS, Commands
from addi_desktop.gui.models.dragging import Dragging
from addi_desktop.gui.models.filters import Filters
from addi_desktop.gui.models.form_pane import FormPane
from addi_desktop.gui.models.guide import Guide
from addi_desktop.gui.models.history import UndoHistory
from addi_desktop.gui.models.overview import HomeOverview
from addi_desktop.gui.models.remedies import Remedies
from addi_desktop.gui.models.tree import ModelTree
from addi_desktop.gui.models.troubles import Troubles
from addi_desktop.gui.widgets import action, column, frame, icon_button, list_and_detail, row, shortcut
from addi_desktop.i18n import tr


class ModelsPage(Page):
    def __init__(self, context: GuiContext) -> None:
        super().__init__(context)
        self._asked: set[object] = set()
        self.tree, self.filters, self.history = ModelTree(self.service), Filters(), UndoHistory(context)
        self.pane, banners = FormPane(context, self.tree, self.history), column(spacing=0)
        self.commands = commands = Commands(self, self.tree, self.pane, self.history, banners)
        self.guide = Guide(
            context,
            commands.add_provider.trigger,
            lambda: self.spawn(commands.fetch(self.home.config.value.providers[-1].id)),
            commands.import_file.trigger,
        )
        self.pane.addWidget(QWidget())  # Until it is known what belongs there.
        self.pane.addWidget(self.guide)
        self.dragging, self._troubles, search = Dragging(self.tree), Troubles(context), self.filters.search
        top = row(
            icon_button("home", tr("Overview"), commands.overview.trigger),
            search,
            self.filters.button,
            icon_button("add", tr("Add"), commands.add_menu),
            icon_button("more", tr("More"), commands.more_menu),
            margin=8,
            spacing=2,
        )
        listing = frame(column(self.filters, self.tree, self.history, spacing=0))
        detail = frame(column(self._troubles, self.pane, spacing=0))
        self.setLayout(list_and_detail(banners, top, listing, detail, [336, 480]))
        self.filters.changed.connect(self.tree.sift)
        self.tree.itemSelectionChanged.connect(self._selection_changed)
        self.tree.updated.connect(self._rows_changed)
        self.dragging.dropped.connect(lambda beside, after: self.spawn(commands.operations.move(beside, after)))
        self.history.changed.connect(self.refresh)
        self.pane.saved.connect(self._saved)
        self.pane.switched.connect(self.refresh)
        shortcut(self, "", self._find, QKeySequence.StandardKey.Find)
        action(search, "", self.tree.setFocus, "Down")
        action(search, "", self.filters.show_only, "Esc")

    @staticmethod
    def offers(context: GuiContext) -> Iterator[Offer]:
        for provider in context.home.config.value.providers:
            yield Offer(provider.name, (provider.id, None), provider.api_endpoint, "provider")
            for model in provider.models:
                name = context.home.knowledge.facts(provider, model).name.value
                detail = provider.name if name == model.public_id else f"{provider.name} · {model.public_id}"
                yield Offer(name, (provider.id, model.sid), detail, "models")
        for key, (title, keys) in COMMANDS.items():
            yield Offer(str(title), key, keys=keys)

    def reveal(self, key: object) -> None:
        if isinstance(key, tuple):
            if key not in self.tree.shown:
                self.filters.show_only()
            self.tree.setFocus()
            self.spawn(self.pane.edit(key))
        elif (command := self.commands.by_name[str(key)]).isEnabled():
            command.trigger()
        else:
            self.history.say(tr("“{command}” does not apply to what is selected.", command=COMMANDS[str(key)][0]))

    @cached_property
    def overview(self) -> HomeOverview:
        made = HomeOverview(self.context, Remedies(self, self.commands.operations), self._show_unverified)
        self.pane.addWidget(made)
        return made

    @property
    def is_dirty(self) -> bool:
        return self.pane.is_dirty

    async def may_quit(self) -> bool:
        return await self.pane.may_leave()

    def refresh(self) -> None:
        self._confirm_keys()
        self.tree.refresh()
        self.pane.refresh()
        if self.tree.is_loading:  # Building the overview as well would make the first opening too long a pause.
            QTimer.singleShot(30, self, self._follow_selection)
        else:
            self._follow_selection()

    def _follow_selection(self) -> None:
        self.commands.refresh()
        self._troubles.show_for(self.pane.form.ref if self.pane.form else None)
        if not self.pane.form:
            is_set_up = all(self.guide.steps_done)
            self.pane.setCurrentWidget(shown := self.overview if is_set_up else self.guide)
            shown.refresh()
            if is_set_up:
                self.overview.show_unverified(self.tree.count_of("unverified"))

    def _rows_changed(self) -> None:
        """Selected rows may have left the view or come back. A form for one stays when its row is filtered out."""
        self.filters.show_count(sum(bool(sid) for _, sid in self.tree.shown), self.tree.count_of())
        form, count = self.pane.form, len(self.tree.selected)
        if self.pane.is_dirty or (form and form.ref[0] and count < 2):
            self._follow_selection()
        else:
            self._selection_changed()

    def _find(self) -> None:
        self.filters.search.setFocus()
        self.filters.search.selectAll()

    def _show_unverified(self) -> None:
        self.filters.show_only("unverified")
        self.tree.selectAll()
        self.tree.setFocus()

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
        self._follow_selection()
        if self.tree.selected or self.pane.form:
            self.spawn(self.pane.follow())

    def _saved(self, ref: Ref, is_new: bool) -> None:
        self.tree.refresh()
        if ref[0]:
            self.tree.select(ref)
        self._rows_changed()
        if is_new and ref[1] is None:
            self.spawn(self.commands.fetch(ref[0]))
