"""The model form."""

from functools import partial

from PySide6.QtWidgets import QWidget

from addi_desktop.config.endpoints import visible
from addi_desktop.config.money import parse_price, price_text
from addi_desktop.config.types import Model, Provider, new_id, required
from addi_desktop.gui.context import GuiContext
from addi_desktop.gui.fields import Field, Rows
from addi_desktop.gui.models.facts import FactRows
from addi_desktop.gui.models.fallbacks import FallbackList
from addi_desktop.gui.models.form import Form, body_text, headers_text, only_typed
from addi_desktop.gui.models.guard import GuardEditor
from addi_desktop.gui.models.lessons import LessonList
from addi_desktop.gui.models.verify import VerifyPanel
from addi_desktop.gui.widgets import Fold, line_edit
from addi_desktop.i18n import tr


class ModelForm(Form):
    def __init__(self, parent: QWidget, context: GuiContext, provider_id: str, sid: str | None = None) -> None:
        super().__init__(parent, context, (provider_id, sid or new_id()))
        self._provider = self.home.config.value.provider(provider_id)
        self._base = Model.model_construct(id="", sid=self.ref[1] or "")
        main, more = Rows(self.fields), Rows(self.fields)
        self.id = main.add(tr("Model id"), line_edit(tr("As the provider spells it")), required)
        self.facts = FactRows(self.home, lambda: self.provider, self.id, main)
        self.shown, self.streaming = main.ticks(tr("Options"), tr("Show in VS Code"), tr("Streaming"))
        self.fallbacks = FallbackList(self.home, self.ref, lambda: (self.provider, visible(self.id.raw)))
        main.add(tr("If it fails"), self.fallbacks, hint=tr("These answer in its place, in order, and get the prompt."))
        self.verify = VerifyPanel(
            context, lambda: (self.provider, self.draft()) if self.is_valid() else None, self.facts.fill
        )
        self.fields.append(Field(self.verify))
        self.guard = GuardEditor(context, self.fields)
        settings = self.home.config.value.settings
        self.family = more.add(tr("Family"), line_edit(settings.default_model_family), visible)
        self.version = more.add(tr("Version"), line_edit(settings.default_model_version), visible)
        hint = tr(
            "For a million tokens, in $ or ¥: input / output / cache read / cache write. Blank uses the catalogue."
        )
        self.price = more.add(tr("Price"), line_edit("$3 / 15 / 0.3 / 3.75"), parse_price, hint=hint)
        self.headers, self.body = self.add_extras(more)
        self.advanced, self.lessons = Fold(tr("Advanced"), more), LessonList(context)
        self.arrange(main, self.verify, self.guard, self.lessons, self.advanced)
        self.advanced.set_open(bool(self.headers.raw or self.body.raw))
        self.setFocusProxy(self.id.widget)

    @property
    def provider(self) -> Provider:
        """As saved, or as it last was."""
        self._provider = self.home.config.value.provider(self.ref[0]) or self._provider
        assert self._provider
        return self._provider

    def stored(self) -> Model | None:
        provider = self.home.config.value.provider(self.ref[0])
        return provider.model(self.ref[1] or "") if provider else None

    def fill(self) -> None:
        model = self._base = self.stored() or self._base
        self.title.setText(self.home.knowledge.facts(self.provider, model).name.value or tr("New model"))
        self.id.raw, self.family.raw, self.version.raw = model.id, model.family, model.version
        self.id.set_hint(tr("Clients ask for it as {id}", id=model.public_id) if model.public_id != model.id else "")
        self.facts.fill(model)
        self.fallbacks.fill(model)
        self.guard.fill(model)
        self.saved_headers = model.extra_header
        self.price.raw = price_text(model.price)
        self.shown.raw, self.streaming.raw = model.is_user_selectable, model.streaming
        self.headers.raw, self.body.raw = headers_text(model.extra_header), body_text(model.extra_body)
        self.lessons.show_for(self.provider, self._base)

    def draft(self) -> Model:
        """The model as the form has it. The fields must be valid."""
        base = self.facts.applied(self.stored() or self._base)
        values = {
            "family": self.family.value,
            "version": self.version.value,
            "is_user_selectable": self.shown.value,
            "streaming": self.streaming.value,
            "price": self.price.value,
            "extra_header": self.headers.value,
            "extra_body": self.body.value,
        }
        return self.guard.applied(self.fallbacks.applied(base.model_copy(update=values)))

    async def write(self) -> None:
        model = only_typed(self._base, self.draft(), self.stored())
        await self.context.with_keys(self, partial(self.home.save_models, self.ref[0], [model]))

    def refresh(self) -> None:
        super().refresh()
        self.facts.refresh()
        self.fallbacks.refresh()
        self.lessons.show_for(self.provider, self._base)
