"""The form for several models. Only the fields that are changed in it are saved."""

import asyncio
import json
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QPushButton, QWidget

from addi_desktop.config import undoable
from addi_desktop.config.home import Home, Ref
from addi_desktop.config.money import parse_price, price_text
from addi_desktop.config.parsing import parse_body, parse_tokens
from addi_desktop.config.shared import (
    BODY,
    FALLBACKS,
    FAMILY,
    MIXED,
    PRICE,
    SHARED,
    SHOWN,
    SOURCED,
    STREAMING,
    VERSION,
    common,
    stored_value,
)
from addi_desktop.config.types import EFFORTS, THINKING, TOOLS, VISION, WINDOW, Config, one_line
from addi_desktop.gui.context import GuiContext
from addi_desktop.gui.fields import Field, Rows
from addi_desktop.gui.models.facts import parse_efforts
from addi_desktop.gui.models.form import Form
from addi_desktop.gui.models.history import UndoHistory
from addi_desktop.gui.models.shared_inputs import SharedInput, SharedText, SharedTick
from addi_desktop.gui.widgets import Elided, Fold, column, label, row
from addi_desktop.i18n import tr
from addi_desktop.verify.report import FIGURES

_TEXTS: dict[str, Callable[[Any], str]] = {
    **dict.fromkeys(FIGURES, "{:,}".format),
    **dict.fromkeys((EFFORTS, FALLBACKS), ", ".join),
    **dict.fromkeys((FAMILY, VERSION), str),
    PRICE: price_text,
    BODY: partial(json.dumps, ensure_ascii=False),
}


class InCommon(NamedTuple):
    """By the fields' names: what the models store, and what counts for them."""

    models: int
    providers: list[str]
    stored: dict[str, Any]
    counting: dict[str, Any]


def in_common(home: Home, config: Config, refs: Sequence[Ref]) -> InCommon:
    pairs = list(undoable.models_in(config, refs))
    stored = {name: common(stored_value(model, name) for _, model in pairs) for name in SHARED}
    facts = [home.knowledge.facts(*pair).by_field() for pair in pairs]
    counting = {name: common(one[name].value for one in facts) for name in SOURCED}
    return InCommon(len(pairs), list(dict.fromkeys(p.name for p, _ in pairs)), stored, stored | counting)


class BulkForm(Form):
    def __init__(
        self,
        parent: QWidget,
        context: GuiContext,
        history: UndoHistory,
        commands: Sequence[QAction],
        refs: Sequence[Ref],
        found: InCommon,
    ) -> None:
        self._found = found
        super().__init__(parent, context, ("", None))
        self.refs, self._history = list(refs), history
        self._read: Config | None = None
        self.inputs: dict[str, tuple[Field, SharedInput]] = {}
        main, more = Rows(self.fields), Rows(self.fields)
        for name, title in FIGURES.items():
            self._add_text(main, name, str(title), parse_tokens, tr("Unknown") if name == WINDOW else "")
        ticks = {TOOLS: tr("Tools"), VISION: tr("Vision"), THINKING: tr("Thinking")}
        self._add_ticks(main, tr("Capabilities"), ticks)
        self._add_text(main, EFFORTS, tr("Thinking efforts"), parse_efforts, tr("Such as low, medium, high"))
        self._add_ticks(main, tr("Options"), {SHOWN: tr("Show in VS Code"), STREAMING: tr("Streaming")})
        self._add_text(main, FALLBACKS, tr("If it fails"), self._parse_fallbacks, tr("Model ids, in order"))
        self._add_text(more, FAMILY, tr("Family"), one_line)
        self._add_text(more, VERSION, tr("Version"), one_line)
        self._add_text(more, PRICE, tr("Price"), parse_price, "$3 / 15 / 0.3 / 3.75")
        self._add_text(more, BODY, tr("Extra body"), parse_body, '{"temperature": 0.7}')
        self._providers, hint = Elided("", "muted"), label(tr("Only the fields that you change are saved."), "muted")
        buttons = row(*map(_CommandButton, commands), None, spacing=6)
        self.arrange(self._providers, buttons, 4, main, Fold(tr("Advanced"), more), hint)
        self.setFocusProxy(self.fields[0].widget)

    @property
    def question(self) -> str:
        return tr("Save the changes to the selected models?")

    def stored(self) -> InCommon | None:
        return self._found if self._found.models else None

    def fill(self) -> None:
        count = self._found.models
        self.title.setText(tr("{count:,} models selected", count=count) if count != 1 else tr("1 model selected"))
        self._providers.setText(" · ".join(self._found.providers))
        for name, (_, widget) in self.inputs.items():
            widget.load(*(_raw(name, values[name]) for values in (self._found.stored, self._found.counting)))

    async def write(self) -> None:
        values = {name: field.value for name, (field, widget) in self.inputs.items() if widget.raw != widget.loaded}
        work = partial(undoable.set_values, self.home, self.refs, values)
        await self._history.run(work, lambda what: tr("Edited {what}.", what=what))
        await self._look()

    def refresh(self) -> None:
        async def follow() -> None:
            await self._look()
            Form.refresh(self)

        if self._read is not self.home.config.value:
            self.context.spawn(self, follow())

    async def _look(self) -> None:
        config = self._read = self.home.config.value
        found = await asyncio.to_thread(in_common, self.home, config, self.refs)
        if config is self._read:
            self._found = found

    def _add_text(self, rows: Rows, name: str, title: str, parse: Callable[[str], object], example: str = "") -> None:
        widget = SharedText(title, example)
        field = rows.add(title, widget, lambda raw: raw if raw == widget.loaded else parse(raw))
        self.inputs[name] = field, widget

    def _add_ticks(self, rows: Rows, title: str, texts: dict[str, str]) -> None:
        ticks = {name: SharedTick(text, can_be_open=name in SOURCED) for name, text in texts.items()}
        for name, tick in ticks.items():
            self.fields.append(field := Field(tick))
            self.inputs[name] = field, tick
        rows.place(title, column(*ticks.values(), spacing=0))

    def _parse_fallbacks(self, text: str) -> list[str]:
        return undoable.links_of(self.home.config.value, text)


class _CommandButton(QPushButton):
    def __init__(self, command: QAction) -> None:
        super().__init__(autoDefault=False)
        self._command = command
        self.clicked.connect(command.trigger)
        command.changed.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        self.setText(self._command.iconText())
        self.setEnabled(self._command.isEnabled())


def _raw(name: str, value: Any) -> Any:
    if name not in _TEXTS or value is MIXED:
        return value
    return _TEXTS[name](value) if value else ""
