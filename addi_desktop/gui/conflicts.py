"""Asks which value to keep of each field that was changed on two computers at once."""

import asyncio
import json
from typing import Any

from PySide6.QtCore import QPoint, QSize, Qt
from PySide6.QtWidgets import QButtonGroup, QFrame, QRadioButton, QWidget

from addi_desktop.config.sync.merge import Edit, Route
from addi_desktop.config.sync.store import FieldConflict
from addi_desktop.config.types import Config
from addi_desktop.gui.context import GuiContext
from addi_desktop.gui.dialogs import Dialog, shown
from addi_desktop.gui.widgets import Elided, column, frame, label, row, scrolling
from addi_desktop.i18n import Phrase, tr

MOST_ASKED, MOST_CHARACTERS = 100, 2000
#: Stored names as the forms word them. Any other shows as it is stored.
_FIELDS = {
    "settings": Phrase("Settings"),
    "language": Phrase("Language"),
    "theme": Phrase("Theme"),
    "defaultInputTokens": Phrase("Input limit"),
    "defaultOutputTokens": Phrase("Output limit"),
    "stallSeconds": Phrase("Time-out"),
    "logLevel": Phrase("Log level"),
    "statsDays": Phrase("Keep statistics"),
    "sortBy": Phrase("Sort by"),
    "sortTarget": Phrase("Apply sorting to"),
    "name": Phrase("Name"),
    "apiEndpoint": Phrase("Endpoint"),
    "providerType": Phrase("Type"),
    "wire": Phrase("Protocol"),
    "defaultModel": Phrase("Default model"),
    "description": Phrase("Description"),
    "website": Phrase("Website"),
    "extraHeader": Phrase("Extra headers"),
    "extraBody": Phrase("Extra body"),
    "id": Phrase("Model id"),
    "family": Phrase("Family"),
    "version": Phrase("Version"),
    "maxInputTokens": Phrase("Input limit"),
    "maxOutputTokens": Phrase("Output limit"),
    "capabilities": Phrase("Capabilities"),
    "toolCalling": Phrase("Tools"),
    "imageInput": Phrase("Vision"),
    "reasoning": Phrase("Thinking"),
    "scrubSettings": Phrase("Output guard"),
    "patterns": Phrase("Patterns"),
    "reasoningEfforts": Phrase("Thinking efforts"),
    "streaming": Phrase("Streaming"),
    "isUserSelectable": Phrase("Show in VS Code"),
    "price": Phrase("Price"),
    "priceMultiplier": Phrase("Price multiplier"),
    "currency": Phrase("Currency"),
    "input": Phrase("Input"),
    "output": Phrase("Output"),
}
_SETTINGS = {
    "system": Phrase("Follow the system"),
    "light": Phrase("Light"),
    "dark": Phrase("Dark"),
    "en": "English",
    "zh_CN": "简体中文",
}


async def ask_about_conflicts(parent: QWidget, context: GuiContext) -> None:
    store = context.home.config
    asked = store.conflicts()[:MOST_ASKED]
    dialog = ConflictDialog(parent, store.value, asked)
    if await shown(dialog):
        await asyncio.to_thread(store.decide, dialog.chosen, asked)


class ConflictDialog(Dialog):
    def __init__(self, parent: QWidget, config: Config, conflicts: list[FieldConflict]) -> None:
        super().__init__(parent, tr("Changed on two computers"), tr("Keep selected"))
        self._groups: list[tuple[FieldConflict, QButtonGroup]] = []
        intro = tr("All other changes have been merged. What you choose here applies on every computer.")
        cards = [self._card(config, conflict) for conflict in conflicts]
        self.arrange(label(intro, "muted"), scrolling(column(*cards, None), 2000))
        self.resize(620, min(500, 150 + 110 * len(cards)))

    @property
    def chosen(self) -> dict[Route, Edit]:
        return {conflict.route: list(conflict.values)[group.checkedId()] for conflict, group in self._groups}

    def _card(self, config: Config, conflict: FieldConflict) -> QFrame:
        group = QButtonGroup(self)
        for number, value in enumerate(conflict.values.values()):
            group.addButton(_Option(_worded(conflict.route, value), is_in_use=number == 0), number)
        self._groups.append((conflict, group))
        title = Elided(title_of(config, conflict), "heading")
        return frame(column(title, *group.buttons(), margin=12, spacing=3), "card")


class _Option(QRadioButton):
    """Its text is in a layout, since a button's own cannot wrap and an address must be seen whole."""

    def __init__(self, text: str, is_in_use: bool) -> None:
        super().__init__()
        self.setAccessibleName(text)
        self.setChecked(is_in_use)
        labels = label(text), label(tr("In use") if is_in_use else "", "muted", wrap=False)
        for made in labels:
            made.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        line = row(24, *labels)
        line.setStretch(1, 1)
        line.setContentsMargins(0, 3, 0, 3)
        self.setLayout(line)

    def sizeHint(self) -> QSize:
        return QWidget.sizeHint(self)

    def minimumSizeHint(self) -> QSize:
        return QWidget.minimumSizeHint(self)

    def hitButton(self, point: QPoint) -> bool:
        return self.rect().contains(point)


def title_of(config: Config, conflict: FieldConflict) -> str:
    names, route = conflict.names(config)
    ours = 1 if route[:1] in (("extraHeader",), ("extraBody",)) else len(route)
    return " › ".join([*names, *(str(_FIELDS.get(name, name)) for name in route[:ours]), *route[ours:]])


def _worded(route: Route, value: Any) -> str:
    if isinstance(value, bool):
        return tr("On") if value else tr("Off")
    if value in (None, "", [], {}):
        return tr("(blank)")
    if isinstance(value, str):
        return str(_SETTINGS.get(value, value) if route[0] == "settings" else value[:MOST_CHARACTERS])
    return f"{value:,}" if isinstance(value, int) else json.dumps(value, ensure_ascii=False)[:MOST_CHARACTERS]
