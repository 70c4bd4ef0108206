"""The tree of tools by workspace and source, with a switch for each mode."""

from PySide6.QtCore import QEvent, QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from addi_desktop.gui.icons import icon
from addi_desktop.gui.theme import colour
from addi_desktop.gui.tools.rows import ToolRow, mode_title
from addi_desktop.gui.widgets import tooltip
from addi_desktop.i18n import tr
from addi_desktop.tools.types import MODES


class _ToolItem(QTreeWidgetItem):
    def __init__(self, row: ToolRow) -> None:
        super().__init__([row.title])
        self.row = row
        self.setToolTip(0, tooltip("\n".join(filter(None, (row.tip, row.obstacle)))))
        self.setData(0, Qt.ItemDataRole.AccessibleDescriptionRole, row.obstacle)
        if row.obstacle and (row.trusted or not row.file):
            self.setIcon(0, icon("warning"))
        if not row.trusted and row.file:
            self.setForeground(0, colour("muted"))
        for mode, on in row.switches:
            self.setCheckState(1 + MODES.index(mode), Qt.CheckState.Checked if on else Qt.CheckState.Unchecked)


class ToolTree(QTreeWidget):
    """`switched` gives a row, a mode and whether it is now on."""

    switched = Signal(object, str, bool)

    def __init__(self) -> None:
        super().__init__(columnCount=1 + len(MODES))
        self.setHeaderLabels([tr("Tool"), *map(mode_title, MODES)])
        self.setUniformRowHeights(True)
        self.setIndentation(16)
        self.setAccessibleName(tr("Tools"))
        self.setProperty("role", "switches")
        self.header().setStretchLastSection(False)
        self.header().setSectionsMovable(False)
        self.header().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        for index, mode in enumerate(MODES, 1):
            self.setColumnWidth(index, max(36, self.fontMetrics().horizontalAdvance(mode_title(mode)) + 14))
        self._rows: list[ToolRow] = []
        self._words: list[str] = []
        self._is_ahead = False  # A tick is shown that may not have been saved.
        self.item_by_key: dict[str, _ToolItem] = {}
        self.itemChanged.connect(self._ticked)

    @property
    def selected(self) -> ToolRow | None:
        return next((item.row for item in self.selectedItems() if isinstance(item, _ToolItem)), None)

    def row(self, key: str) -> ToolRow | None:
        return self.item_by_key[key].row if key in self.item_by_key else None

    def select(self, key: str | None) -> None:
        """Without a signal."""
        with QSignalBlocker(self):
            self.clearSelection()
            if key in self.item_by_key:
                self.setCurrentItem(self.item_by_key[key])

    def search(self, text: str) -> None:
        """Shows the tools that have every word, in their own or their group's name or description."""
        self._words = text.casefold().split()

        def show(row: ToolRow, above: str) -> bool:
            own = f"{above} {row.title}".casefold()
            found = [child for child in row.children if show(child, own)]
            matches = bool(found) or all(word in f"{own} {row.tip.casefold()}" for word in self._words)
            self.item_by_key[row.key].setHidden(not matches)
            if found and self._words:
                self.item_by_key[row.key].setExpanded(True)
            return matches

        with QSignalBlocker(self):
            for row in self._rows:
                show(row, "")

    def show_rows(self, rows: list[ToolRow]) -> None:
        if rows != self._rows or self._is_ahead:
            self._rows, self._is_ahead = rows, False
            self._build()

    def _build(self) -> None:
        selected, position = self.selected, self.verticalScrollBar().value()
        closed = {key for key, item in self.item_by_key.items() if item.childCount() and not item.isExpanded()}
        bold = self.font()
        bold.setBold(True)
        with QSignalBlocker(self):
            self.clear()
            self.item_by_key = {}

            def add(row: ToolRow, parent: QTreeWidgetItem) -> _ToolItem:
                self.item_by_key[row.key] = item = _ToolItem(row)
                parent.addChild(item)
                for child in row.children:
                    add(child, item)
                item.setExpanded(row.key not in closed)
                return item

            for row in self._rows:
                add(row, self.invisibleRootItem()).setFont(0, bold)
        self.search(" ".join(self._words))
        self.select(selected.key if selected else None)
        self.verticalScrollBar().setValue(position)

    def _ticked(self, item: _ToolItem, column: int) -> None:
        if column:
            self._is_ahead = True
            self.switched.emit(item.row, MODES[column - 1], item.checkState(column) == Qt.CheckState.Checked)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and getattr(self, "_rows", None):
            self._build()
