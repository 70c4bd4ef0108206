"""Colours and the style sheet. Widgets pick a look with their `role` property.

Colour means something: `muted` is secondary, `good` works, `warning` needs a look, `error` failed or destroys, and
`accent` is the main action. The first four are also roles of a label, as are `title`, `heading` and `figure`.
`good_back`, `warning_back`, `error_back` and `info_back` go behind text.
"""

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QFontInfo, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication

from addi_desktop import ASSETS

ICONS = ASSETS / "resources" / "icons"
#: Light, then dark.
_COLOURS = {
    "page": ("#ffffff", "#1f1f1f"),
    "side": ("#f6f7f8", "#181818"),
    "field": ("#ffffff", "#2a2a2b"),
    "button": ("#f0f1f3", "#313133"),
    "hover": ("#e7e9ec", "#3a3a3d"),
    "line": ("#e2e4e8", "#303033"),
    "border": ("#c9cdd3", "#48484c"),
    "text": ("#1f2328", "#dcdcdc"),
    "muted": ("#5f6772", "#9da1a8"),
    "icon": ("#454c55", "#c5c5c5"),
    "disabled": ("#a0a6ae", "#66696e"),
    "accent": ("#0b66c3", "#0e70cf"),
    "danger": ("#c4262e", "#c73a36"),
    "link": ("#0b66c3", "#58a6ff"),
    "selected": ("#dcebfb", "#0d3a61"),
    "good": ("#1a7f37", "#56c271"),
    "warning": ("#8a5c00", "#e0b13e"),
    "error": ("#c4262e", "#f4847c"),
    "info_back": ("#eaf3fd", "#14304a"),
    "good_back": ("#e3f7e8", "#17351f"),
    "warning_back": ("#fff6dc", "#3a3012"),
    "error_back": ("#fdecec", "#42201f"),
}
_ROLES = {
    "page": "Window",
    "field": "Base",
    "side": "AlternateBase ToolTipBase",
    "button": "Button Light Midlight",
    "border": "Mid Dark Shadow",
    "text": "WindowText Text ButtonText ToolTipText HighlightedText",
    "muted": "PlaceholderText",
    "selected": "Highlight",
    "accent": "Accent",
    "link": "Link LinkVisited",
}
#: Left to itself, Qt may fall back on a Japanese or a bold face.
_CHINESE_FONTS = ("Microsoft YaHei UI", "PingFang SC", "Noto Sans CJK SC")
_dark = False


def colour(name: str) -> QColor:
    return QColor(_COLOURS[name][_dark])


def code_font() -> QFont:
    return QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)


def apply(choice: str) -> None:
    """`system`, `light` or `dark`. Widgets that paint with `colour` get a `PaletteChange` event."""
    global _dark
    app, hints = QApplication.instance(), QGuiApplication.styleHints()
    assert isinstance(app, QApplication)
    schemes = {"light": Qt.ColorScheme.Light, "dark": Qt.ColorScheme.Dark}
    hints.setColorScheme(schemes.get(choice, Qt.ColorScheme.Unknown))  # For the title bar.
    dark = schemes.get(choice, hints.colorScheme()) == Qt.ColorScheme.Dark
    if dark == _dark and app.styleSheet():
        return
    _dark, palette = dark, QPalette()
    for name, roles in _ROLES.items():
        for role in roles.split():
            palette.setColor(QPalette.ColorRole[role], colour(name))
            if name == "text":
                palette.setColor(QPalette.ColorGroup.Disabled, QPalette.ColorRole[role], colour("disabled"))
    if not app.styleSheet():
        app.setStyle("Fusion")
        font = app.font()
        font.setFamilies([QFontInfo(font).family(), *_CHINESE_FONTS])
        app.setFont(font)
    app.setPalette(palette)
    values = {name: pair[dark] for name, pair in _COLOURS.items()}
    sheet = (ASSETS / "resources" / "style.qss").read_text("utf-8")
    app.setStyleSheet(sheet % {**values, "icons": ICONS.as_posix(), "title": round(app.font().pointSizeF() * 1.45)})
