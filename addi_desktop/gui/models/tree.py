"""The tree of providers and their models."""

from collections.abc import Iterator, Sequence
from itertools import groupby, islice

from PySide6.QtCore import QEvent, QItemSelection, QItemSelectionModel, QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtGui import QHelpEvent
from PySide6.QtWidgets import QToolTip, QTreeWidget, QTreeWidgetItem

from addi_desktop.config.home import Ref
from addi_desktop.gui.models.badges import Badges, Index
from addi_desktop.gui.models.filters import Sieve
from addi_desktop.gui.models.rows import SLICE, ModelRow, model_row, provider_row
from addi_desktop.gui.sorting import name_order
from addi_desktop.gui.widgets import tooltip
from addi_desktop.i18n import tr
from addi_desktop.llm.routing.condition import condition_of
from addi_desktop.service import Service


class _ModelItem(QTreeWidgetItem):
    row: ModelRow


class ModelTree(QTreeWidget):
    """`updated` follows a change of the rows or of the sieve, either of which can change what is selected."""

    updated = Signal()

    def __init__(self, service: Service) -> None:
        super().__init__()
        self._service, self._home, self._sieve = service, service.home, Sieve()
        self._source: object = None
        self._items: dict[Ref, _ModelItem] = {}
        #: Each provider's models, as they are arranged.
        self._order: dict[Ref, list[Ref]] = {}
        self._shown: dict[Ref, None] = {}
        self._selected: list[Ref] | None = None
        self._models: tuple[object, list[Ref]] = None, []
        #: To be selected once their rows are there.
        self._awaited: Sequence[Ref] = ()
        self._steps: Iterator[None] | None = None
        self._resume = QTimer(self, singleShot=True, interval=0)
        self._resume.timeout.connect(self._work)
        self.setHeaderHidden(True)
        self.setUniformRowHeights(True)
        self.setIndentation(18)
        self.setAccessibleName(tr("Providers and models"))
        self.setProperty("role", "flat")
        self.setSelectionMode(QTreeWidget.SelectionMode.ExtendedSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.setItemDelegate(Badges(self, self.row_at))

    @property
    def selected(self) -> list[Ref]:
        """From the top down, without what is filtered out."""
        if self._selected is None:
            marked = self._marked()
            self._selected = [ref for ref in self._shown if ref in marked]
        return self._selected

    @property
    def models(self) -> list[Ref]:
        """The selected models. A provider of which none is selected stands for those of its models that are shown."""
        if self._models[0] is not self.selected:
            self._models = self.selected, []
            for provider_id, refs in groupby(self.selected, lambda ref: ref[0]):
                own = [ref for ref in refs if ref[1]]
                self._models[1].extend(own or (ref for ref in self._order[provider_id, None] if ref in self._shown))
        return self._models[1]

    @property
    def whole(self) -> list[Ref]:
        """`selected`, without providers that a range only runs across: those with some of their models selected."""
        counts = {key: sum(bool(ref[1]) for ref in refs) for key, refs in groupby(self.selected, lambda ref: ref[0])}
        return [ref for ref in self.selected if ref[1] or counts[ref[0]] in (0, len(self._order[ref]))]

    @property
    def shown(self) -> list[Ref]:
        return list(self._shown)

    @property
    def is_loading(self) -> bool:
        """Whether its first rows are still to come."""
        return bool(self._steps) and not self._order

    def shown_rows(self) -> Iterator[ModelRow]:
        return (self._items[ref].row for ref in self._shown)

    def row_of(self, ref: Ref) -> ModelRow:
        return self._items[ref].row

    def row_at(self, index: Index) -> ModelRow:
        item = self.itemFromIndex(index)
        assert isinstance(item, _ModelItem)
        return item.row

    def count_of(self, trait: str = "") -> int:
        """Of all models, shown or not."""
        if not trait:
            return sum(map(len, self._order.values()))
        return sum(trait in self._items[ref].row.traits for models in self._order.values() for ref in models)

    def select(self, *refs: Ref) -> None:
        """Without a signal."""
        self._awaited = refs if self._steps else ()
        wanted = set(refs)
        if wanted != self._marked():
            self._mark(wanted, refs[0] if refs else None)
        if refs and not self._steps:
            self.scrollTo(self.currentIndex())

    def follow_current(self) -> None:
        """Scrolls to it, once the rows are as they are stored."""
        self.refresh()
        self.select(*self.selected)

    def selectAll(self) -> None:
        """Only models, so that nothing is done to those that are filtered out."""
        self._mark({ref for ref in self._shown if ref[1]}, None)
        self.itemSelectionChanged.emit()

    def sift(self, sieve: Sieve) -> None:
        self._sieve = sieve
        self._filter(opens=sieve != Sieve())
        self.updated.emit()

    def refresh(self) -> None:
        config, state = self._home.config.value, self._home.state.value
        source = (
            id(config),  # Spares comparing every model.
            config,
            self._home.catalog.value if config.providers else None,
            state.lessons,
            state.grants,
            state.pending,
            self._home.grants.answers,
            self._service.balances.readings,
            self._service.health.snapshot,
        )
        is_new, self._source = source != self._source, source
        if is_new:
            self._steps = self._follow()
            self._work()

    def _work(self) -> None:
        if self._steps and len(list(islice(self._steps, SLICE))) == SLICE:
            self._resume.start()
        elif self._steps:
            self._steps = None
            if self._awaited:
                self.select(*self._awaited)
            self.updated.emit()

    def _follow(self) -> Iterator[None]:
        home, order, providers = self._home, dict[Ref, list[Ref]](), []
        for provider in home.config.value.providers:
            condition, rows = condition_of(home, self._service.health, provider), []
            for model in provider.models:
                rows.append(self._show(model_row(home, provider, model, condition)))
                yield
            providers.append(self._show(provider_row(home, self._service.balances, provider, condition, rows)))
            order[provider.id, None] = self._sorted(rows, "models")
        order = {ref: order[ref] for ref in self._sorted(providers, "providers")}
        self._filter() if list(order.items()) == list(self._order.items()) else self._arrange(order)

    def _show(self, row: ModelRow) -> ModelRow:
        if not (item := self._items.get(row.ref)):
            item = self._items[row.ref] = _ModelItem()
        elif item.row == row:
            return row
        item.row = row
        item.setText(0, row.title)
        item.setData(0, Qt.ItemDataRole.AccessibleDescriptionRole, row.description)
        return row

    def _arrange(self, order: dict[Ref, list[Ref]]) -> None:
        old, items = self._order, self._items
        marked, position, current = self._marked(), self.verticalScrollBar().value(), self.currentIndex()
        focused = self.row_at(current).ref if current.isValid() else None
        closed = {ref for ref, models in old.items() if models and not items[ref].isExpanded()}
        with QSignalBlocker(self):
            self.selectionModel().clear()
            self.invisibleRootItem().takeChildren()
            for ref, models in order.items():
                if models != old.get(ref):
                    items[ref].takeChildren()
                    items[ref].addChildren([items[model] for model in models])
            self.addTopLevelItems([items[ref] for ref in order])
            for ref in order:
                items[ref].setExpanded(ref not in closed)
        self._order = order
        self._items = {ref: items[ref] for provider, models in order.items() for ref in (provider, *models)}
        self._let_go([item for ref, item in items.items() if ref not in self._items])
        self._filter()
        self._mark(marked, focused)
        self.doItemsLayout()
        self.verticalScrollBar().setValue(position)

    def _let_go(self, items: list[_ModelItem]) -> None:
        """Freeing them takes its time too."""
        del items[-SLICE:]
        if items:
            QTimer.singleShot(0, self, lambda: self._let_go(items))

    def _filter(self, opens: bool = False) -> None:
        items, is_open = self._items, self._sieve == Sieve()
        self._shown, self._selected = {}, None
        with QSignalBlocker(self):
            for ref, models in self._order.items():
                row = items[ref].row
                found = [model for model in models if is_open or self._sieve.admits(row, items[model].row)]
                if found or self._sieve.admits(row, None):
                    self._shown |= dict.fromkeys([ref, *found])
                for each in (ref, *models):
                    if items[each].isHidden() == (each in self._shown):
                        items[each].setHidden(each not in self._shown)
                if found and opens:
                    items[ref].setExpanded(True)

    def _marked(self) -> set[Ref]:
        providers, marked = list(self._order), set[Ref]()
        for run in self.selectionModel().selection().toList():
            parent = run.parent()
            siblings = self._order[providers[parent.row()]] if parent.isValid() else providers
            marked.update(siblings[run.top() : run.bottom() + 1])
        return marked

    def _mark(self, refs: set[Ref], current: Ref | None) -> None:
        """In runs, since Qt's time for single rows grows with the square of their number."""
        selection = QItemSelection()
        for siblings in (list(self._order), *self._order.values()):
            for run in (list(group) for is_in, group in groupby(siblings, refs.__contains__) if is_in):
                selection.select(*(self.indexFromItem(self._items[ref]) for ref in (run[0], run[-1])))
        with QSignalBlocker(self):
            if current and (item := self._items.get(current)):
                self.setCurrentItem(item, 0, QItemSelectionModel.SelectionFlag.NoUpdate)
            self.selectionModel().select(selection, QItemSelectionModel.SelectionFlag.ClearAndSelect)
        self._selected = None

    def _sorted(self, rows: list[ModelRow], kind: str) -> list[Ref]:
        """Names go from A to Z, and limits from the largest down."""
        settings = self._home.config.value.settings
        if settings.sorts(kind) and settings.sort_by == "name":
            rows = sorted(rows, key=lambda row: name_order(row.title))
        elif settings.sorts(kind):
            rows = sorted(rows, key=lambda row: -getattr(row, settings.sort_by))
        return [row.ref for row in rows]

    def selectionChanged(self, selected: QItemSelection, deselected: QItemSelection) -> None:
        self._selected, self._awaited = None, ()
        super().selectionChanged(selected, deselected)

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and (index := self.indexAt(event.pos())).isValid():
            QToolTip.showText(event.globalPos(), tooltip(self.row_at(index).description), self, self.visualRect(index))
            return True
        return super().viewportEvent(event)
