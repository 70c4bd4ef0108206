"""How an editor or an agent is shown."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtWidgets import QFrame, QPushButton

from addi_desktop.errors import AddiError
from addi_desktop.gui.widgets import Elided, Item, column, frame, label, row
from addi_desktop.i18n import Phrase

_STATES = {
    "connected": (Phrase("Connected"), "good"),
    "disconnected": (Phrase("Not connected"), "muted"),
    "foreign": (Phrase("Used by another Addi"), "warning"),
    "error": (Phrase("Needs attention"), "error"),
    "absent": (Phrase("Not installed"), "muted"),
    "installed": (Phrase("Installed"), "good"),
    "outdated": (Phrase("Out of date"), "warning"),
    "working": (Phrase("Working…"), "muted"),
}


def card(
    name: str, place: Path, state: str, problem: AddiError | None, buttons: Sequence[QPushButton], *below: Item
) -> QFrame:
    for made in buttons:
        made.setAccessibleDescription(name)
    names = column(Elided(name, "heading"), Elided(place, "muted"), spacing=2)
    top = row(names, label(*_STATES[state], wrap=False), 4, *buttons)
    top.setStretch(0, 1)
    return frame(column(top, *below, *([label(problem)] if problem else []), margin=12), "card")
