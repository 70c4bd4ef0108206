"""The Models page: the tree on the left, and on the right the form for what is selected."""

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QStackedWidget

from addi_desktop.config.home import Ref
from addi_desktop.gui.context import GuiContext, Page
from addi_desktop.gui.dialogs import ask
from addi_desktop.gui.models.commands import Commands
from addi_desktop.gui.models.form import Form
from addi_desktop.gui.models.guide import Guide
from addi_desktop.gui.models.model_form import ModelForm
from addi_desktop.gui.models.provider_form import ProviderForm
from addi_desktop.gui.models.tree import ModelTree
from addi_desktop.gui.widgets import action, column, icon_button, list_and_detail, row, search_box
from addi_desktop.i18n import tr


class ModelsPage(Page):
    def __init__(self, context: GuiContext) -> None:
        super().__init__(context)
        self.form: Form | None = None
        self.tree, self.search = ModelTree(self.home), search_box(tr("Search"))
        self.banners = column(spacing=0)
        self.commands = commands = Commands(self)
        self.guide = Guide(
            context,
            commands.add_provider.trigger,
            lambda: self.spawn(commands.fetch_for_newest()),
            commands.import_file.trigger,
        )
        self._stack = QStackedWidget()
        self._stack.addWidget(self.guide)
        add, more = (
            icon_button("add", tr("Add"), commands.add_menu),
            icon_button("more", tr("More"), commands.more_menu),
        )
        top = row(self.search, add, more, margin=8, spacing=2)
        self.setLayout(list_and_detail(self.banners, top, self.tree, self._stack, [290, 600]))
        self.search.textChanged.connect(self.tree.search)
        self.tree.itemSelectionChanged.connect(self._selection_changed)
        action(self, "", self.search.setFocus, QKeySequence.StandardKey.Find)

    @property
    def is_dirty(self) -> bool:
        return bool(self.form and self.form.is_dirty)

    def refresh(self) -> None:
        self.tree.refresh()
        self.guide.refresh()
        if self.form and self.form.is_gone and not self.form.is_dirty:
            self._show(None)
        elif self.form:
            self.form.refresh()
        self.commands.refresh()

    async def may_leave_form(self) -> bool:
        if not (self.form and self.form.is_dirty):
            return True
        answer = await ask(
            self, tr("Save the changes to {name}?", name=self.form.title.text()), tr("Save"), tr("Discard")
        )
        if answer == 2:
            self.form.load()
        return await self.form.save(quietly=True) if answer == 1 else bool(answer)

    async def edit(self, ref: Ref | None, focus: bool = False) -> None:
        """Shows the form for `ref`, or the guide."""
        if not (self.form and self.form.ref == ref):
            if not await self.may_leave_form():
                self.tree.select(*([self.form.ref] if self.form else []))
                return
            self._show(ref and (ModelForm(self.context, *ref) if ref[1] else ProviderForm(self.context, ref[0])))
        self.tree.select(*filter(None, [ref]))
        self.refresh()
        if focus and self.form:
            self.form.setFocus()

    async def start_new(self, provider_id: str | None = None) -> None:
        """Opens an empty form: for a model of this provider, or else for a provider."""
        if await self.may_leave_form():
            self._show(form := ModelForm(self.context, provider_id) if provider_id else ProviderForm(self.context))
            self.tree.select(*([(provider_id, None)] if provider_id else []))
            form.setFocus()

    def _selection_changed(self) -> None:
        self.commands.refresh()
        if len(selected := self.tree.selected) == 1:
            self.spawn(self.edit(selected[0]))

    def _show(self, form: Form | None) -> None:
        if self.form:
            self._stack.removeWidget(self.form)
            self.form.deleteLater()
        self.form = form
        if form:
            self._stack.setCurrentIndex(self._stack.addWidget(form))
            form.saved.connect(self._saved)
            form.abandoned.connect(lambda: self._show(None))
            if isinstance(form, ProviderForm):
                form.fetching.connect(lambda: self.spawn(self._fetch(form)))

    def _saved(self, ref: Ref, is_new: bool) -> None:
        self.tree.refresh()
        self.tree.select(ref)
        self.commands.refresh()
        if is_new and ref[1] is None:
            self.spawn(self.commands.fetch(ref[0]))

    async def _fetch(self, form: ProviderForm) -> None:
        if (form.stored() and not form.is_dirty) or await form.save(quietly=True):
            self._saved(form.ref, is_new=True)
