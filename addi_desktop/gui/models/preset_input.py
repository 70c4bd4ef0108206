"""Choosing a preset: a list that can be searched, its documentation, and the parts of its address to fill in."""

import re
from contextlib import suppress
from functools import partial
from itertools import pairwise

from PySide6.QtCore import QEvent, QModelIndex, Qt, QTimer, Signal
from PySide6.QtGui import QDesktopServices, QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QCompleter, QLineEdit, QWidget

from addi_desktop.config.endpoints import visible
from addi_desktop.config.presets import BLANK, PRESETS, Preset
from addi_desktop.errors import InvalidInput
from addi_desktop.gui.fields import Field, Rows
from addi_desktop.gui.widgets import Choice, button, column, frame, line_edit, row, tooltip
from addi_desktop.i18n import Phrase, tr

_SEARCHED = Qt.ItemDataRole.UserRole + 1


class _SearchedChoice(Choice):
    """Typing narrows the list to the presets with that text in their name, in either language, or in their address."""

    def __init__(self, presets: list[Preset]) -> None:
        super().__init__(enumerate(preset.name for preset in presets))
        for index, preset in enumerate(presets):
            english = preset.name.source if isinstance(preset.name, Phrase) else ""
            self.setItemData(index, f"{preset.name}\n{english}\n{preset.endpoint.partition('//')[2]}", _SEARCHED)
            self.setItemData(index, tooltip(preset.endpoint), Qt.ItemDataRole.ToolTipRole)
        self.insertSeparator(len(PRESETS))
        self._box = QLineEdit(placeholderText=tr("Search {count} services, or leave blank", count=len(presets)))
        self.setLineEdit(self._box)
        self.setInsertPolicy(Choice.InsertPolicy.NoInsert)
        self.setCompleter(None)  # type: ignore[arg-type]
        self._matches = QCompleter(self.model(), self, completionRole=_SEARCHED, maxVisibleItems=12)
        self._matches.setFilterMode(Qt.MatchFlag.MatchContains)
        self._matches.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        self._matches.setWidget(self)
        self._matches.activated[QModelIndex].connect(self._pick)  # type: ignore[index]
        self._box.textEdited.connect(self._search)

    def event(self, event: QEvent) -> bool:
        """During a search, Return picks a preset. It would otherwise save the form."""
        is_return = isinstance(event, QKeyEvent) and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if is_return and event.type() == QEvent.Type.ShortcutOverride and self._box.isModified():
            event.accept()
            return True
        return super().event(event)

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        if not self._box.isModified():
            QTimer.singleShot(0, self._box, self._box.selectAll)  # After the click, so that typing starts anew.

    def focusOutEvent(self, event: QFocusEvent) -> None:
        if event.reason() != Qt.FocusReason.PopupFocusReason:
            self._box.setText(self.itemText(self.currentIndex()))
        super().focusOutEvent(event)

    def _search(self, text: str) -> None:
        self._matches.setCompletionPrefix(visible(text))
        self._matches.complete()
        if popup := self._matches.popup():
            popup.setCurrentIndex(self._matches.completionModel().index(0, 0))

    def _pick(self, match: QModelIndex) -> None:
        self.setCurrentIndex(self.findData(match.data(Qt.ItemDataRole.UserRole)))
        self._box.setText(self.itemText(self.currentIndex()))
        self._box.selectAll()
        self.activated.emit(self.currentIndex())


class PresetInput(QWidget):
    """Signals: `chosen` (a preset), `filled` (its address, with the parts that have been typed so far)."""

    chosen = Signal(object)
    filled = Signal(str)

    def __init__(self, presets: list[Preset]) -> None:
        super().__init__()
        self.presets, self.choice = presets, _SearchedChoice(presets)
        self._preset: Preset | None = None
        self._parts: dict[str, Field] = {}
        self._parts_frame = QWidget(self)
        self._documentation = button(tr("Documentation"), self._open_documentation)
        self.choice.setAccessibleName(tr("Preset"))
        self.choice.activated.connect(self._choose)
        rows, line = Rows([]), row(self.choice, self._documentation)
        line.setStretch(0, 1)
        rows.place(tr("Preset"), line)
        self._column = column(rows, self._parts_frame)
        self.setLayout(self._column)
        self.setFocusProxy(self.choice)

    def show_for(self, endpoint: str) -> None:
        """Shows the preset that has this address, if there is one."""
        index = next((index for index, preset in enumerate(self.presets) if preset.is_at(endpoint)), None)
        self.choice.setCurrentIndex(-1 if index is None else self.choice.findData(index))
        self._show(None if index is None else self.presets[index], [])

    def _choose(self) -> None:
        preset = self.presets[self.choice.currentData()]
        self._show(preset, BLANK.findall(preset.endpoint))
        self.chosen.emit(preset)

    def _show(self, preset: Preset | None, parts: list[str]) -> None:
        self._preset, self._parts, rows = preset, {}, Rows([])
        self._documentation.setEnabled(bool(preset and preset.documentation))
        self._documentation.setToolTip(tooltip(preset and preset.documentation))
        for name in dict.fromkeys(parts):
            title = tr("Resource name") if name == "resource" else name.replace("_", " ").capitalize()
            hint = tr("Takes the place of {part} in the endpoint.", part=f"{{{name}}}")
            self._parts[name] = rows.add(title, line_edit(), partial(self._part, name), hint=hint)
            self._parts[name].edited.connect(self._fill)
        self._parts_frame.hide()
        self._parts_frame.deleteLater()
        self._parts_frame = frame(column(rows))
        self._column.addWidget(self._parts_frame)
        self._parts_frame.setVisible(bool(parts))
        for before, after in pairwise([self._documentation, *(field.widget for field in self._parts.values())]):
            self.setTabOrder(before, after)

    def _part(self, name: str, text: str) -> str:
        """For a part of the host, the whole address may be pasted."""
        assert self._preset
        text = visible(text)
        if host := re.search(rf"//\{{{name}\}}([^/]*)", self._preset.endpoint):
            text = text.lower().split("://")[-1].partition("/")[0].removesuffix(host[1])
        if not re.fullmatch(r"[\w-]+(\.[\w-]+)*", text, re.ASCII):
            raise InvalidInput(Phrase("Use only letters, digits, dots, hyphens and underscores."))
        return text

    def _fill(self) -> None:
        assert self._preset
        address = self._preset.endpoint
        for name, field in self._parts.items():
            with suppress(InvalidInput):
                address = address.replace(f"{{{name}}}", field.value)
        self.filled.emit(address)

    def _open_documentation(self) -> None:
        if self._preset:
            QDesktopServices.openUrl(self._preset.documentation)
