"""The tree of providers and their models."""

from collections.abc import Iterator
from typing import NamedTuple

from PySide6.QtCore import QEvent, QSignalBlocker, Qt
from PySide6.QtGui import QBrush
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from addi_desktop.config.facts import Facts
from addi_desktop.config.home import Home, Ref
from addi_desktop.config.parsing import format_tokens
from addi_desktop.config.types import Model, Provider
from addi_desktop.gui.icons import icon
from addi_desktop.gui.theme import colour
from addi_desktop.gui.widgets import tooltip
from addi_desktop.i18n import tr
from addi_desktop.llm.balance.balances import Balances
from addi_desktop.llm.errors import cause_text
from addi_desktop.llm.routing.condition import condition_of, trouble_text
from addi_desktop.llm.routing.health import Health, Rest

_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class ModelRow(NamedTuple):
    ref: Ref
    title: str
    detail: str
    tip: str
    icon: str
    input: int
    output: int
    children: tuple["ModelRow", ...] = ()
    #: Its health in full. The search leaves this out.
    state: str = ""


class _ModelItem(QTreeWidgetItem):
    def __init__(self, row: ModelRow) -> None:
        super().__init__()
        self.setTextAlignment(1, _RIGHT)
        self.show(row)

    def show(self, row: ModelRow) -> None:
        self.row = row
        self.setText(0, row.title)
        self.setText(1, row.detail)
        self.setToolTip(0, tooltip(f"{row.state}\n{row.tip}".strip()))
        self.setToolTip(1, tooltip(row.state))
        self.setData(0, Qt.ItemDataRole.AccessibleDescriptionRole, row.state)
        self.setForeground(1, colour("warning" if row.icon == "warning" else "muted"))
        self.setData(0, Qt.ItemDataRole.DecorationRole, icon(row.icon) if row.icon else None)
        self.setData(0, Qt.ItemDataRole.ForegroundRole, QBrush(colour("muted")) if row.icon == "hidden" else None)


class ModelTree(QTreeWidget):
    def __init__(self, home: Home, balances: Balances, health: Health) -> None:
        super().__init__(columnCount=2)
        self.setHeaderHidden(True)
        self.setUniformRowHeights(True)
        self.setIndentation(18)
        self.setAccessibleName(tr("Providers and models"))
        self.setProperty("role", "flat")
        self.setSelectionMode(QTreeWidget.SelectionMode.ExtendedSelection)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.header().setStretchLastSection(False)
        self.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self._home, self._health, self._words = home, health, list[str]()
        self._source: object = None
        self._balances = balances
        self._rows: list[ModelRow] = []
        self._items: dict[Ref, _ModelItem] = {}

    @property
    def selected(self) -> list[Ref]:
        return [item.row.ref for item in self.selectedItems() if isinstance(item, _ModelItem) and not item.isHidden()]

    def shown_rows(self) -> Iterator[ModelRow]:
        return (item.row for item in self._items.values() if not item.isHidden())

    def select(self, *refs: Ref) -> None:
        """Without a signal."""
        with QSignalBlocker(self):
            items = [self._items[ref] for ref in refs if ref in self._items]
            self.clearSelection()
            if items:
                self.setCurrentItem(items[0])
            for item in items:
                item.setSelected(True)

    def search(self, text: str) -> None:
        """Shows the models that have every word, in their own or their provider's name or id."""
        self._words = text.casefold().split()
        with QSignalBlocker(self):
            for provider in self._rows:
                own = f"{provider.title} {provider.tip}".casefold()
                found = False
                for row in provider.children:
                    matches = self._matches(f"{own} {row.title} {row.tip}".casefold())
                    self._items[row.ref].setHidden(not matches)
                    found |= matches
                self._items[provider.ref].setHidden(not (found or self._matches(own)))
                if found and self._words:
                    self._items[provider.ref].setExpanded(True)

    def refresh(self) -> None:
        config, state = self._home.config.value, self._home.state.value
        catalog = self._home.catalog.value if config.providers else None
        source = (
            config,
            catalog,
            state.lessons,
            state.grants,
            state.pending,
            self._home.grants.answers,
            self._balances.readings,
            self._health.snapshot,
        )
        if source != self._source:
            self._source = source
            rows = self._sorted([self._with_balance(p, self._provider_row(p)) for p in config.providers], "providers")
            old, self._rows = self._rows, rows
            if [row.ref for row in _flat(rows)] != [row.ref for row in _flat(old)]:
                self._build()
            elif rows != old:
                self._update()

    def _update(self) -> None:
        with QSignalBlocker(self):
            for row in _flat(self._rows):
                if row != (item := self._items[row.ref]).row:
                    item.show(row)
        self._fit()
        if self._words:
            self.search(" ".join(self._words))

    def _fit(self) -> None:
        details = {item.row.detail for item in self._items.values()}
        self.setColumnWidth(1, max(map(self.fontMetrics().horizontalAdvance, details), default=0) + 14)

    def _build(self) -> None:
        selected, position = self.selected, self.verticalScrollBar().value()
        closed = {ref for ref, item in self._items.items() if item.childCount() and not item.isExpanded()}
        with QSignalBlocker(self):
            self.clear()
            self._items = {row.ref: _ModelItem(row) for row in _flat(self._rows)}
            for provider in self._rows:
                item = self._items[provider.ref]
                item.addChildren([self._items[row.ref] for row in provider.children])
                font = self.font()
                font.setBold(True)
                item.setFont(0, font)
                self.addTopLevelItem(item)
                item.setExpanded(provider.ref not in closed)
        self._fit()
        self.search(" ".join(self._words))
        self.select(*selected)
        self.verticalScrollBar().setValue(position)

    def _matches(self, text: str) -> bool:
        return all(word in text for word in self._words)

    def _provider_row(self, provider: Provider) -> ModelRow:
        vault, condition = self._home.vault, condition_of(self._home, self._health, provider)
        rows = [self._model_row(provider, model, condition.troubles) for model in provider.models]
        models = self._sorted(rows, "models")
        key = tr("variable") if vault.grant(provider).key_variable else vault.hint(provider)
        detail = key if condition.state == "ok" else condition.brief
        mark = {"ok": "", "off": "hidden"}.get(condition.state, "warning")
        state = "\n".join(map(trouble_text, condition.troubles[:8])) or condition.text
        largest = (max((row.input for row in models), default=0), max((row.output for row in models), default=0))
        tip = f"{provider.api_endpoint}\n{provider.description}".strip()
        return ModelRow((provider.id, None), provider.name, detail, tip, mark, *largest, tuple(models), state)

    def _model_row(self, provider: Provider, model: Model, troubles: tuple[Rest, ...]) -> ModelRow:
        facts = self._home.facts(provider, model)
        limits = facts.limits
        detail = ("~" if limits.input_source == "assumed" else "") + format_tokens(limits.input)
        tip = f"{model.public_id}\n{' · '.join(abilities_of(facts))}".strip()
        mark = "" if provider.enabled and model.is_user_selectable else "hidden"
        row = ModelRow((provider.id, model.sid), facts.name.value, detail, tip, mark, limits.input, limits.output)
        own = [rest for rest in troubles if rest.model == model.id]
        if own and all(any(rest.covers(model, key) for rest in troubles) for key in range(own[0].keys)):
            state = "\n".join(map(trouble_text, own))
            return row._replace(detail=cause_text(own[-1].cause), icon="warning", state=state)
        return row

    def _with_balance(self, provider: Provider, row: ModelRow) -> ModelRow:
        """It takes the place of the masked key, but not of a warning."""
        reading = self._balances.of(provider)
        return row._replace(detail=reading.text) if reading and reading.text and not row.icon else row

    def _sorted(self, rows: list[ModelRow], kind: str) -> list[ModelRow]:
        """Names go from A to Z, and limits from the largest down."""
        settings = self._home.config.value.settings
        if settings.sort_by == "none" or settings.sort_target not in (kind, "both"):
            return rows
        if settings.sort_by == "name":
            return sorted(rows, key=lambda row: row.title.casefold())
        return sorted(rows, key=lambda row: -getattr(row, settings.sort_by))

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and getattr(self, "_rows", None):
            self._build()


def _flat(rows: list[ModelRow]) -> list[ModelRow]:
    return [row for provider in rows for row in (provider, *provider.children)]


def abilities_of(has: Facts) -> list[str]:
    named = ((tr("Tools"), has.tools), (tr("Vision"), has.vision), (tr("Thinking"), has.thinking))
    return [name for name, present in named if present]
