"""The model form."""

import re
from contextlib import suppress
from functools import partial

from addi_desktop.config.endpoints import visible
from addi_desktop.config.money import parse_price, price_text
from addi_desktop.config.parsing import parse_tokens
from addi_desktop.config.types import Model, Origin, Provider, new_id, required
from addi_desktop.errors import AddiError
from addi_desktop.gui.context import GuiContext
from addi_desktop.gui.fields import Field, Rows
from addi_desktop.gui.models.form import Form, body_text, headers_text
from addi_desktop.gui.models.guard import GuardEditor
from addi_desktop.gui.models.lessons import LessonList
from addi_desktop.gui.models.verify import VerifyPanel
from addi_desktop.gui.widgets import Fold, label, line_edit, tooltip
from addi_desktop.i18n import tr
from addi_desktop.verify.report import SOURCES


def parse_efforts(text: str) -> list[str]:
    return list(dict.fromkeys(re.findall(r"[\w-]+", text.lower())))


class ModelForm(Form):
    """`figures` are the fields that have an origin, by their stored name."""

    def __init__(self, context: GuiContext, provider_id: str, sid: str | None = None) -> None:
        super().__init__(context, (provider_id, sid or new_id()))
        self._provider = self.home.config.value.provider(provider_id)
        self._base = Model.model_construct(id="", sid=self.ref[1] or "")
        #: For each figure, a value and where it came from. Any other value was typed.
        self._origins: dict[str, tuple[object, Origin | None]] = {}
        #: A model id, and the context window that is known for it.
        self._window: tuple[str, int | None] = ("", None)
        main, more = Rows(self.fields), Rows(self.fields)
        self.id = main.add(tr("Model id"), line_edit(tr("As the provider spells it")), required)
        self.name = main.add(tr("Name"), line_edit(tr("Shown in VS Code; the id if blank")), visible)
        self.figures: dict[str, Field] = {}
        self.sources = {name: label("", "muted", wrap=False) for name in ("maxInputTokens", "maxOutputTokens")}
        for (name, source), title in zip(self.sources.items(), (tr("Input limit"), tr("Output limit")), strict=True):
            self.figures[name] = main.add(title, line_edit(), parse_tokens, source, None)
            self.figures[name].widget.setFixedWidth(140)
        ticks = main.ticks(tr("Capabilities"), tr("Tools"), tr("Vision"), tr("Thinking"))
        self.figures.update(zip(("toolCalling", "imageInput", "reasoning"), ticks, strict=True))
        self.efforts = main.add(tr("Thinking efforts"), line_edit("low, medium, high"), parse_efforts)
        self.shown, self.streaming = main.ticks(tr("Options"), tr("Show in VS Code"), tr("Streaming"))
        self.verify = VerifyPanel(
            context, lambda: (self.provider, self.draft()) if self.is_valid() else None, self._adopt
        )
        self.fields.append(Field(self.verify))
        self.guard = GuardEditor(context, self.fields)
        self.family = more.add(tr("Family"), line_edit("Addi"), lambda text: visible(text) or "Addi")
        self.version = more.add(tr("Version"), line_edit("1.0.0"), lambda text: visible(text) or "1.0.0")
        hint = tr(
            "For a million tokens, in $ or ¥: input / output / cache read / cache write. Blank uses the catalogue."
        )
        self.price = more.add(tr("Price"), line_edit("$3 / 15 / 0.3 / 3.75"), parse_price, hint=hint)
        self.headers, self.body = self.add_extras(more)
        self.advanced, self.lessons = Fold(tr("Advanced"), more), LessonList(context)
        for field in self.figures.values():
            field.edited.connect(self._show_sources)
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
        self.title.setText(model.title or tr("New model"))
        self.id.raw, self.name.raw, self.family.raw, self.version.raw = (
            model.id,
            model.name,
            model.family,
            model.version,
        )
        self.id.set_hint(tr("Clients ask for it as {id}", id=model.public_id) if model.public_id != model.id else "")
        self._adopt(model)
        self.guard.fill(model)
        self.saved_headers = model.extra_header
        self.price.raw = price_text(model.price)
        self.efforts.raw = ", ".join(model.reasoning_efforts)
        self.shown.raw, self.streaming.raw = model.is_user_selectable, model.streaming
        self.headers.raw, self.body.raw = headers_text(model.extra_header), body_text(model.extra_body)
        self.lessons.show_for(self.provider, self._base)

    def _adopt(self, model: Model) -> None:
        values, self._window = model.model_dump() | model.capabilities.model_dump(), (model.id, model.context_window)
        for name in self.figures:
            self.set_figure(name, values[name], model.origins.get(name))

    def set_figure(self, name: str, value: int | bool | None, origin: Origin | None) -> None:
        self._origins[name] = value, origin
        if isinstance(value, bool):
            self.figures[name].widget.setToolTip(tooltip(origin and f"{SOURCES[origin.source]}: {origin.evidence}"))
        self.figures[name].raw = value if isinstance(value, bool) else f"{value:,}" if value else ""
        self._show_sources()

    def draft(self) -> Model:
        """The model as the form has it. The fields must be valid."""
        base, figures = self.stored() or self._base, {name: field.value for name, field in self.figures.items()}
        origins = {name: origin for name, origin in base.origins.items() if name not in figures}
        origins |= {
            name: origin for name, (value, origin) in self._origins.items() if origin and figures[name] == value
        }
        abilities = {
            "tool_calling": figures["toolCalling"],
            "image_input": figures["imageInput"],
            "reasoning": figures["reasoning"],
        }
        values = {
            "id": self.id.value,
            "name": self.name.value,
            "family": self.family.value,
            "version": self.version.value,
            "max_input_tokens": figures["maxInputTokens"],
            "max_output_tokens": figures["maxOutputTokens"],
            "context_window": self._window[1] if self._window[0] == self.id.value else None,
            "capabilities": base.capabilities.model_copy(update=abilities),
            "origins": origins,
            "reasoning_efforts": self.efforts.value,
            "is_user_selectable": self.shown.value,
            "streaming": self.streaming.value,
            "price": self.price.value,
            "extra_header": self.headers.value,
            "extra_body": self.body.value,
        }
        return self.guard.applied(base.model_copy(update=values))

    async def write(self) -> None:
        await self.context.with_keys(self, partial(self.home.save_models, self.ref[0], [self.draft()]))

    def refresh(self) -> None:
        super().refresh()
        self._show_sources()
        self.lessons.show_for(self.provider, self._base)

    def _show_sources(self) -> None:
        self.efforts.widget.setEnabled(self.figures["reasoning"].raw)
        with suppress(AddiError):
            typed = {name: self.figures[name].value for name in self.sources}
            known = {n: origin for n, (value, origin) in self._origins.items() if origin and typed.get(n) == value}
            values = {"max_input_tokens": typed["maxInputTokens"], "max_output_tokens": typed["maxOutputTokens"]}
            limits = self.home.limits(self.provider, self._base.model_copy(update={**values, "origins": known}))
            for index, (name, source) in enumerate(self.sources.items()):
                source.setText(str(SOURCES[(limits.input_source, limits.output_source)[index]]))
                source.setToolTip(tooltip(known[name].evidence if name in known else ""))
                self.figures[name].widget.setProperty("placeholderText", f"{limits[index]:,}")
