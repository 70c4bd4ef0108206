"""The right side of the Models page: one form at a time, which is never left with unsaved text unasked."""

import asyncio

from PySide6.QtCore import Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QStackedWidget

from addi_desktop.config.home import Ref
from addi_desktop.config.presets import all_presets
from addi_desktop.gui.context import GuiContext
from addi_desktop.gui.dialogs import ask
from addi_desktop.gui.models.form import Form
from addi_desktop.gui.models.history import UndoHistory
from addi_desktop.gui.models.preset_input import PresetInput
from addi_desktop.gui.models.provider_form import ProviderForm
from addi_desktop.gui.models.rows import TURN_SECONDS
from addi_desktop.gui.models.tree import ModelTree
from addi_desktop.i18n import tr


class FormPane(QStackedWidget):
    """It keeps the tree's selection on its form. Without a form, it shows another of its widgets.

    Signals: `saved` (the form's ref, and whether that is new), `switched` (`edit` has shown what was asked for).
    """

    saved = Signal(object, bool)
    switched = Signal()

    def __init__(self, context: GuiContext, tree: ModelTree, history: UndoHistory) -> None:
        super().__init__()
        self._context, self._tree, self._history = context, tree, history
        #: Those that the form for several models has as buttons.
        self.bulk_commands: list[QAction] = []
        self.form: Form | None = None

    @property
    def is_dirty(self) -> bool:
        return bool(self.form and self.form.is_dirty)

    def refresh(self) -> None:
        if self.form and self.form.is_gone and not self.form.is_dirty:
            self._show(None)
        elif self.form:
            self.form.refresh()

    async def may_leave(self) -> bool:
        if not (self.form and self.form.is_dirty):
            return True
        answer = await ask(self, self.form.question, tr("Save"), tr("Discard"))
        if answer == 2:
            self.form.load()
        return await self.form.save(quietly=True) if answer == 1 else bool(answer)

    async def edit(self, ref: Ref | None, focus: bool = False) -> None:
        """Shows the form for `ref`, or none."""
        if not (self.form and self.form.ref == ref):
            if not await self.may_leave():
                self._tree.select(*(self.form.refs if self.form else []))
                return
            if not ref:
                self._show(None)
            elif not await self._build(ref):
                return
        self._tree.select(*filter(None, [ref]))
        self.switched.emit()
        if focus and self.form:
            self.form.setFocus()

    async def follow(self) -> None:
        """Goes by the selection as it is when this runs, which may be a few clicks later."""
        if len(selected := self._tree.selected) == 1:
            await self.edit(selected[0])
        elif selected or (self.form and not self.form.ref[0]):
            await self._edit_many()

    async def _edit_many(self) -> None:
        """Shows the form for the selected models, or none, and leaves the selection as it is."""
        from addi_desktop.gui.models.bulk_form import BulkForm, in_common

        home, selected, refs = self._context.home, self._tree.selected, self._tree.models
        if self.form and self.form.refs == refs:
            return
        if not await self.may_leave():
            self._tree.select(*(self.form.refs if self.form else []))
        else:
            found = await asyncio.to_thread(in_common, home, home.config.value, refs)
            if selected == self._tree.selected and not self.is_dirty:
                self._show(
                    BulkForm(self, self._context, self._history, self.bulk_commands, refs, found) if refs else None
                )
        self.switched.emit()

    async def start_new(self, provider_id: str | None = None) -> None:
        """Opens an empty form: for a model of this provider, or else for a provider."""
        if await self.may_leave():
            form = self._model_form(provider_id) if provider_id else ProviderForm(self, self._context, self._presets())
            self._show(form)
            self._tree.select(*([(provider_id, None)] if provider_id else []))
            form.setFocus()

    def _model_form(self, provider_id: str, sid: str | None = None) -> Form:
        from addi_desktop.gui.models.model_form import ModelForm

        return ModelForm(self, self._context, provider_id, sid)

    def _presets(self) -> PresetInput:
        return PresetInput(all_presets(self._context.home.catalog.value))

    async def _build(self, ref: Ref) -> bool:
        """The window gets a turn after each step of building a form. What the user does meanwhile wins."""
        before = self.form, self._tree.selected
        if ref[1]:
            form = self._model_form(*ref)
        else:
            presets = self._presets()
            await asyncio.sleep(TURN_SECONDS)
            form = ProviderForm(self, self._context, presets, ref[0])
        await asyncio.sleep(TURN_SECONDS)
        is_wanted = before == (self.form, self._tree.selected) and not self.is_dirty
        self._show(form) if is_wanted else form.deleteLater()
        return is_wanted

    def _show(self, form: Form | None) -> None:
        if self.form:
            self.removeWidget(self.form)
            self.form.hide()
            self.form.deleteLater()
        self.form = form
        if form:
            self.setCurrentIndex(self.addWidget(form))
            form.saved.connect(self.saved)
            form.abandoned.connect(lambda: self._context.spawn(self, self._abandon()))
            if isinstance(form, ProviderForm):
                form.fetching.connect(lambda: self._context.spawn(self, self._fetch(form)))

    async def _abandon(self) -> None:
        self._show(None)
        self.switched.emit()
        await self.follow()

    async def _fetch(self, form: ProviderForm) -> None:
        if (form.stored() and not form.is_dirty) or await form.save(quietly=True):
            self.saved.emit(form.ref, True)
