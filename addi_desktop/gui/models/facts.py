"""The rows of the model form whose values have a source. An open one shows what counts, and stores nothing."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from pydantic.alias_generators import to_snake
from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QCheckBox, QWidget

from addi_desktop.config.endpoints import visible
from addi_desktop.config.home import Home
from addi_desktop.config.limits import Fact
from addi_desktop.config.parsing import parse_tokens
from addi_desktop.config.presets import wire_of
from addi_desktop.config.types import (
    EFFORTS,
    INPUT,
    NAME,
    OUTPUT,
    THINKING,
    TICKS,
    TOOLS,
    VISION,
    WINDOW,
    Model,
    Origin,
    Provider,
)
from addi_desktop.errors import AddiError
from addi_desktop.gui.fields import Field, Rows
from addi_desktop.gui.models.provider_form import WIRES
from addi_desktop.gui.widgets import column, icon_button, label, line_edit, row, tooltip
from addi_desktop.i18n import Phrase, tr
from addi_desktop.verify.report import FIGURES, SOURCES

_TITLES = {
    NAME: Phrase("Name"),
    **FIGURES,
    TOOLS: Phrase("Tools"),
    VISION: Phrase("Vision"),
    THINKING: Phrase("Thinking"),
    EFFORTS: Phrase("Thinking efforts"),
}
_BLANKS = {NAME: Phrase("Shown in VS Code"), WINDOW: Phrase("Unknown"), EFFORTS: Phrase("Such as low, medium, high")}
_VALUE_WIDTH = 140


def parse_efforts(text: str) -> list[str]:
    return list(dict.fromkeys(re.findall(r"[\w-]+", text.lower())))


class _Tick(QWidget):
    """A check box whose `raw` is None until somebody chooses, whatever it shows meanwhile."""

    edited = Signal()

    def __init__(self, text: str) -> None:
        super().__init__()
        self.box, self._raw = QCheckBox(text), None
        self.box.setMinimumHeight(self.fontMetrics().height() + 12)
        self.box.toggled.connect(partial(setattr, self, "raw"))
        self.setLayout(row(self.box))
        self.setFocusProxy(self.box)

    @property
    def raw(self) -> Any:
        return self._raw

    @raw.setter
    def raw(self, raw: Any) -> None:
        self._raw = raw
        self.edited.emit()

    def show_value(self, value: bool) -> None:
        with QSignalBlocker(self.box):
            self.box.setChecked(value)


class FactRows:
    """`fields` and `sources` go by the stored names. `provider` gives the model's provider as it is now."""

    def __init__(self, home: Home, provider: Callable[[], Provider], model_id: Field, rows: Rows) -> None:
        self._home, self._provider, self._id = home, provider, model_id
        #: The model that the fields were filled from. A value that differs from its own was typed.
        self._filled = Model.model_construct(id="")
        #: What was listed or measured for that model, while the form names another.
        self._set_aside: set[str] = set()
        self.fields: dict[str, Field] = {}
        self.sources = {name: label("", "muted", wrap=False) for name in _TITLES}
        self._backs = {name: icon_button("back", "", partial(self._open, name)) for name in _TITLES}
        self._add_text(rows, NAME, visible)
        for name in FIGURES:
            self._add_text(rows, name, parse_tokens, _VALUE_WIDTH)
        ticks = column(spacing=0)
        for name in (TOOLS, VISION, THINKING):
            self.fields[name] = Field(tick := _Tick(str(_TITLES[name])))
            rows.fields.append(self.fields[name])
            tick.setFixedWidth(_VALUE_WIDTH)
            ticks.addLayout(row(tick, self.sources[name], self._backs[name], None))
        rows.place(tr("Capabilities"), ticks)
        self._add_text(rows, EFFORTS, parse_efforts)
        self._entry = label("", "muted")
        self._entry.setContentsMargins(0, 2, 0, 0)
        rows.place(tr("Catalogue"), self._entry)
        model_id.edited.connect(self._follow_id)
        for field in self.fields.values():
            field.edited.connect(self.refresh)

    def fill(self, model: Model) -> None:
        self._filled, self._set_aside = model, set()
        for name, field in self.fields.items():
            field.raw = _raw(name, _stored(model, name))
        self.refresh()

    def applied(self, base: Model, opened: str = "") -> Model:
        """`base` with the rows' values, but with `opened` left open. A row with an error counts as open."""
        model = base.model_copy(update={"id": visible(self._id.raw)}, deep=True)
        for name, field in self.fields.items():
            value = field.parse(_raw(name, None))
            with suppress(AddiError):
                value = value if name == opened else field.value
            is_typed = value != _stored(self._filled, name) or (name not in TICKS and not value)
            model.origins.pop(name, None)
            if name not in TICKS:
                setattr(model, to_snake(name), value)
            elif value is None:
                model.open_tick(name)
                continue
            else:
                setattr(model.capabilities, TICKS[name][0], value)
            # With no origin, a tick could be one that nobody chose, and a window one that was listed.
            typed = Origin(source="typed") if name in TICKS or (name == WINDOW and value) else None
            if origin := typed if is_typed else self._origin(name):
                model.origins[name] = origin
        return model

    def refresh(self) -> None:
        provider, model = self._provider(), self.applied(self._filled)
        facts = self._home.knowledge.facts(provider, model).by_field()
        for name, (value, source) in facts.items():
            widget, stored = self.fields[name].widget, _stored(model, name)
            if isinstance(widget, _Tick):
                widget.show_value(value)
            else:
                widget.setProperty("placeholderText", _raw(name, value) or str(_BLANKS[name]))
            if name in FIGURES:
                is_cut = stored not in (None, value)
                self.fields[name].set_hint(tr("Cut to {count:,}, to fit the window.", count=value) if is_cut else "")
            self.sources[name].setText(str(SOURCES[source]) if value or name in TICKS else "")
            self.sources[name].setToolTip(tooltip(model.origins[name].evidence if name in model.origins else ""))
            self._backs[name].setVisible(stored is not None)
            if stored is not None:
                self._name_back(
                    name, self._home.knowledge.facts(provider, self.applied(self._filled, name)).by_field()[name]
                )
        self.fields[EFFORTS].widget.setEnabled(facts[THINKING].value)
        window, needed = facts[WINDOW].value, facts[INPUT].value + facts[OUTPUT].value
        if window and needed > window:
            text = tr("The typed limits do not fit the window of {window:,} tokens.", window=window)
            self.fields[OUTPUT].set_hint(text)
        self._entry.setText(_entry_of(self._home, provider, model))

    def _add_text(self, rows: Rows, name: str, parse: Callable[[str], object], width: int = 0) -> None:
        beside = (self.sources[name], self._backs[name], *([None] if width else []))
        self.fields[name] = rows.add(str(_TITLES[name]), box := line_edit(), parse, *beside)
        if width:
            box.setFixedWidth(width)

    def _origin(self, name: str) -> Origin | None:
        origins = self._filled.origins
        return origins.get(name) or (origins.get(INPUT) if name == WINDOW else None)

    def _open(self, name: str) -> None:
        self.fields[name].widget.setFocus()  # The button that has it is about to go.
        self.fields[name].raw = _raw(name, None)

    def _name_back(self, name: str, fact: Fact[Any]) -> None:
        shown = (tr("on") if fact.value else tr("off")) if name in TICKS else _raw(name, fact.value) or tr("blank")
        text = tr(
            "{field}: go back to {value} ({source})", field=_TITLES[name], value=shown, source=SOURCES[fact.source]
        )
        self._backs[name].setToolTip(tooltip(text))
        self._backs[name].setAccessibleName(text)

    def _follow_id(self) -> None:
        """What was listed or measured says nothing of another model."""
        is_same = visible(self._id.raw) == self._filled.id
        for name, field in self.fields.items():
            filled, blank = _raw(name, _stored(self._filled, name)), _raw(name, None)
            is_found = origin.source != "typed" if (origin := self._origin(name)) else name == WINDOW
            if is_same and name in self._set_aside and field.raw == blank:
                field.raw = filled
            elif not is_same and is_found and name not in self._set_aside and field.raw == filled:
                self._set_aside.add(name)
                field.raw = blank
        if is_same:
            self._set_aside.clear()
        self.refresh()


def _stored(model: Model, name: str) -> Any:
    """None if it is open."""
    if model.source_of(name) == "assumed":
        return None
    return model.tick(name) if name in TICKS else getattr(model, to_snake(name)) or None


def _raw(name: str, value: Any) -> Any:
    if name in TICKS:
        return value
    return "" if not value else ", ".join(value) if name == EFFORTS else value if name == NAME else f"{value:,}"


def _entry_of(home: Home, provider: Provider, model: Model) -> str:
    """Which entry the catalogue's values are from, and what it says that has no row."""
    if not (match := home.knowledge.public(provider, model)):
        return tr("It does not know this model.") if model.id else tr("It fills in what you leave open.")
    public, wire = match.model, wire_of(home.knowledge.served_by(provider, model))
    names = {"model": public.id, "provider": match.provider.name}
    parts = {
        tr("{model} at {provider}", **names): match.by_address,
        tr("{model}, as its maker {provider} serves it", **names): not match.by_address,
        tr("spoken to over {protocol}", protocol=WIRES[wire]): wire != wire_of(provider),
        tr("fixed temperature"): public.fixed_temperature,
        tr("needs its reasoning sent back"): bool(public.reasoning_field),
        tr("retired"): public.retired and match.by_address,
    }
    return " · ".join(text for text, holds in parts.items() if holds)
