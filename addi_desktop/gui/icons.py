"""Icons: VS Code's Codicons, drawn from their font at the size and in the theme of the moment."""

import csv
from functools import cache

from PySide6.QtCore import QPoint, QRect, QSize, Qt
from PySide6.QtGui import QIcon, QIconEngine, QPainter, QPainterPath, QPixmap, QRawFont

from addi_desktop import ASSETS
from addi_desktop.gui.theme import ICONS, colour

CODICONS = ASSETS / "resources" / "codicons"
#: Larger than any use, since a font rounds its outlines to the size asked for.
_SIZE = 256
#: What stands for each of Addi's own words.
_MEANINGS = {
    "models": "sparkle",
    "provider": "cloud",
    "chat": "comment-discussion",
    "activity": "graph",
    "clients": "plug",
    "settings": "settings-gear",
    "back": "discard",
    "delete": "trash",
    "hidden": "eye-closed",
    "more": "ellipsis",
    "up": "chevron-up",
    "down": "chevron-down",
    "right": "chevron-right",
}
_TINTS = {"warning": "warning", "error": "error", "pass": "good", "hidden": "muted"}


@cache
def icon(name: str, tint: str = "") -> QIcon:
    """`name` is in codicon.csv or is one of Addi's words above. `tint` names a colour of the theme."""
    return QIcon(_Glyph(_outline(_MEANINGS.get(name, name)), tint or _TINTS.get(name, "icon")))


@cache
def logo() -> QIcon:
    return QIcon(str(ICONS / "addi.svg"))


@cache
def _font() -> tuple[QRawFont, dict[str, str]]:
    rows = csv.reader((CODICONS / "codicon.csv").read_text("utf-8").splitlines())
    return QRawFont((CODICONS / "codicon.ttf").read_bytes(), _SIZE), {row[0]: row[1] for row in rows}


def _outline(name: str) -> QPainterPath:
    font, characters = _font()
    return font.pathForGlyph(font.glyphIndexesForString(characters[name])[0]).translated(0, _SIZE)


class _Glyph(QIconEngine):
    def __init__(self, outline: QPainterPath, tint: str) -> None:
        super().__init__()
        self._outline, self._tint = outline, tint
        self._clones: list[_Glyph] = []

    def clone(self) -> QIconEngine:
        """Python owns what this returns, and would free it under the icon that asked."""
        self._clones.append(made := _Glyph(self._outline, self._tint))
        return made

    def paint(self, painter: QPainter, rect: QRect, mode: QIcon.Mode, _state: QIcon.State) -> None:
        side = min(rect.width(), rect.height())
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.translate(rect.x() + (rect.width() - side) // 2, rect.y() + (rect.height() - side) // 2)
        painter.scale(side / _SIZE, side / _SIZE)
        painter.fillPath(self._outline, colour("disabled" if mode == QIcon.Mode.Disabled else self._tint))
        painter.restore()

    def pixmap(self, size: QSize, mode: QIcon.Mode, state: QIcon.State) -> QPixmap:
        made = QPixmap(size)
        made.fill(Qt.GlobalColor.transparent)
        if not made.isNull():
            with QPainter(made) as painter:
                self.paint(painter, QRect(QPoint(), size), mode, state)
        return made
