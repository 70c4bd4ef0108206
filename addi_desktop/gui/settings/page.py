"""The Settings page. A change applies as soon as it is made."""

import asyncio
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QLineEdit, QWidget

from addi_desktop import __version__
from addi_desktop.config.parsing import parse_tokens
from addi_desktop.config.state import new_token
from addi_desktop.config.types import Settings, one_line
from addi_desktop.errors import AddiError, InvalidInput
from addi_desktop.gui.context import GuiContext, Offer, Page
from addi_desktop.gui.dialogs import ask
from addi_desktop.gui.fields import Field, Rows
from addi_desktop.gui.settings.catalog import CatalogSection
from addi_desktop.gui.settings.data import DataSection
from addi_desktop.gui.settings.vision import VisionChoice
from addi_desktop.gui.widgets import Choice, Item, button, column, frame, label, line_edit, row, scroll_to, scrolling
from addi_desktop.i18n import Phrase, tr
from addi_desktop.system import autostart

FIELD_WIDTH = 240
#: By the name of a setting, what Ctrl+P calls it.
_FOUND_AS = {
    "language": Phrase("Language"),
    "theme": Phrase("Theme"),
    "start_at_login": Phrase("Start at login"),
    "start_hidden": Phrase("Start hidden in the tray"),
    "default_input_tokens": Phrase("Default limits"),
    "default_model_family": Phrase("New models"),
    "vision_model": Phrase("Images for models without vision"),
    "port": Phrase("Port"),
    "stall_seconds": Phrase("Time-out"),
    "log_level": Phrase("Log level"),
    "stats_days": Phrase("Keep statistics"),
}


def whole_number(least: int, most: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not (text.strip().isdecimal() and len(text) < 20 and least <= int(text) <= most):
            raise InvalidInput(Phrase("Enter a whole number from {least} to {most}.", least=least, most=most))
        return int(text)

    return parse


def _section(title: str, about: str, content: Item) -> QWidget:
    layout = column(label(title, "heading"), *([label(about, "muted")] if about else []), 6, content, spacing=4)
    layout.setContentsMargins(0, 14, 0, 6)
    return frame(layout, "footer")


class SettingsPage(Page):
    def __init__(self, context: GuiContext) -> None:
        super().__init__(context)
        self.fields: dict[str, Field] = {}
        self._loaded: dict[str, object] = {}
        self._saving = asyncio.Lock()
        look, limits, new, serving = Rows([]), Rows([]), Rows([]), Rows([])
        system = ("system", tr("Follow the system"))
        self._add(look, "language", tr("Language"), Choice([system, ("en", "English"), ("zh_CN", "简体中文")]))
        self._add(look, "theme", tr("Theme"), Choice([system, ("light", tr("Light")), ("dark", tr("Dark"))]))
        self._add(limits, "default_input_tokens", tr("Input limit"), line_edit(), parse_tokens)
        self._add(limits, "default_output_tokens", tr("Output limit"), line_edit(), parse_tokens)
        self._add(new, "default_model_family", tr("Family"), line_edit(), one_line)
        self._add(new, "default_model_version", tr("Version"), line_edit(), one_line)
        images, self._vision = Rows([]), VisionChoice(self.home)
        self._add(images, "vision_model", tr("Described by"), self._vision)
        hint = tr("Connected editors are updated. Run Reload Window in them afterwards.")
        self._add(serving, "port", tr("Port"), line_edit(), whole_number(1024, 65535), hint)
        hint = tr("Seconds that a provider may stay silent before the request fails.")
        self._add(serving, "stall_seconds", tr("Time-out"), line_edit(), whole_number(1, 86_400), hint)
        levels = [("debug", tr("Debug")), ("info", tr("Info")), ("warning", tr("Warning")), ("error", tr("Error"))]
        self._add(serving, "log_level", tr("Log level"), Choice(levels))
        self.fields["start_at_login"], self.fields["start_hidden"] = ticks = look.ticks(
            tr("Start-up"), tr("Start at login"), tr("Start hidden in the tray")
        )
        for name, tick in zip(("start_at_login", "start_hidden"), ticks, strict=True):
            tick.edited.connect(partial(self._changed, name))
        renew = button(tr("Renew…"), lambda: self.spawn(self._renew_token()))
        serving.place(tr("Local token"), row(renew, None))
        self.catalog, self.data = CatalogSection(context), DataSection(context)
        hint = tr("Days that requests stay on the Activity page. Days on which Addi is not used do not count.")
        self._add(self.data.rows, "stats_days", tr("Keep statistics"), line_edit(), whole_number(1, 3650), hint)
        body = column(
            *(label(tr("Settings"), "title"), 4, look, 6),
            _section(tr("Default limits"), tr("Assumed for a model whose own limits are not known."), limits),
            _section(tr("New models"), tr("Given to a model that is added without its own."), new),
            _section(
                tr("Images for models without vision"),
                tr("Another model describes each image, and its words take the image's place."),
                images,
            ),
            _section(tr("Catalogue of public models"), "", self.catalog),
            _section(tr("Serving"), "", serving),
            _section(tr("Your data"), "", self.data),
            *(12, label(f"Addi Desktop {__version__}", "muted"), None),
            margin=24,
        )
        self.setLayout(column(scrolling(body)))

    @property
    def is_dirty(self) -> bool:
        return self.catalog.is_dirty

    def refresh(self) -> None:
        self.catalog.refresh()
        self.data.refresh()
        self._vision.refresh()
        self.fields["vision_model"].set_hint(self._vision.hint)
        values = dict(self.home.config.value.settings) | {
            "stats_days": self.home.config.stats_days,
            "port": self.service.host.port,
            "start_at_login": autostart.is_enabled(),
            "start_hidden": self.home.state.value.start_hidden,
        }
        for name, field in self.fields.items():
            raw = values[name]
            if isinstance(field.widget, QLineEdit):
                raw = f"{raw:,}" if name.endswith("tokens") else str(raw)
            if raw != self._loaded.get(name) and not self._saving.locked():
                with QSignalBlocker(field):
                    field.raw = self._loaded[name] = raw

    @staticmethod
    def offers(context: GuiContext) -> Iterator[Offer]:
        for name, title in _FOUND_AS.items():
            yield Offer(str(title), ("field", name), icon="settings")
        yield Offer(tr("Use the light theme"), ("theme", "light"))
        yield Offer(tr("Use the dark theme"), ("theme", "dark"))
        yield Offer(tr("Update the catalogue from models.dev"), ("command", "catalog"))
        yield Offer(tr("Sync through a folder…"), ("command", "sync"))
        yield Offer(tr("Renew the local token…"), ("command", "token"))

    def reveal(self, key: object) -> None:
        match key:
            case ("field", str(name)):
                self.fields[name].focus()
            case ("theme", choice):
                self.fields["theme"].raw = choice
            case ("command", "catalog"):
                scroll_to(self.catalog)
                self.catalog.download.click()
            case ("command", "sync"):
                self.data.sync.click()
            case ("command", "token"):
                self.spawn(self._renew_token())

    def _add(
        self, rows: Rows, name: str, title: str, widget: QWidget, parse: Callable[[str], object] = str, hint: str = ""
    ) -> None:
        widget.setFixedWidth(FIELD_WIDTH)
        field = self.fields[name] = rows.add(title, widget, parse, None, hint=hint)
        done = widget.editingFinished if isinstance(widget, QLineEdit) else field.edited
        done.connect(partial(self._changed, name))

    def _changed(self, name: str) -> None:
        field = self.fields[name]
        if (not isinstance(field.widget, QLineEdit) or field.widget.isModified()) and field.check():
            self.spawn(self._save(name, field, field.value))

    async def _save(self, name: str, field: Field, value: object) -> None:
        try:
            async with self._saving:
                await self._store(name, value)
        except AddiError as error:
            if isinstance(field.widget, QLineEdit):  # What was typed stays, to be corrected.
                field.show_error(error)
                return
            self.context.report(error)
        self._loaded.pop(name, None)
        self.context.poke()

    async def _store(self, name: str, value: Any) -> None:
        if name == "port":
            if value != self.service.host.port:
                await self.context.call(self.service.move_to(value))
        elif name == "start_at_login":
            await asyncio.to_thread(autostart.set_enabled, value)
        elif name == "start_hidden":
            await asyncio.to_thread(self.home.set_state, start_hidden=value)
        else:
            value = Settings.model_fields[name].default if value is None else value
            await asyncio.to_thread(self.home.set_settings, **{name: value})
        if name == "stats_days":
            await asyncio.to_thread(self.service.journal.flush)

    async def _renew_token(self) -> None:
        text = tr(
            "The old token stops working at once. Connected clients are updated and need Reload Window or a restart; "
            "others need the new token from the Clients page."
        )
        if await ask(self, text, tr("Renew"), risky=True):
            await asyncio.to_thread(self.home.set_state, token=new_token())
