"""Small widgets. Whatever text they are given stays text: Qt would otherwise guess that some of it is HTML."""

import html
from collections.abc import Callable, Iterable
from functools import partial

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QAction, QGuiApplication, QKeySequence, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QMenu,
    QPlainTextEdit,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QSplitter,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from addi_desktop.gui.icons import icon
from addi_desktop.gui.theme import code_font
from addi_desktop.i18n import tr

#: In `row` and `column`, None is a stretch and a number is that much space.
Item = QWidget | QLayout | int | None
Handler = Callable[[], object]


def restyle(widget: QWidget, name: str, value: object) -> None:
    """Sets a property that the style sheet reads."""
    if widget.property(name) != value:
        widget.setProperty(name, value)
        if widget.testAttribute(Qt.WidgetAttribute.WA_WState_Polished):
            widget.style().unpolish(widget)
            widget.style().polish(widget)


def tooltip(text: object) -> str:
    return f"<p style='white-space:pre-wrap'>{html.escape(str(text))}</p>" if text else ""


def menu_text(text: str) -> str:
    """In a menu, & would mark a shortcut and a tab would start a column."""
    return " ".join(text.split()).replace("&", "&&")


def copy_text(text: str) -> None:
    QGuiApplication.clipboard().setText(text)


def room_for(window: QWidget) -> QSize:
    """The screen, less the task bar and a window's frame."""
    return window.screen().availableSize() - QSize(8, 40)


def fit_to_screen(window: QWidget) -> None:
    window.resize(window.size().boundedTo(room_for(window)))


def label(text: object = "", role: str = "", wrap: bool = True) -> QLabel:
    """Roles: title, heading, figure, muted, good, warning, error."""
    made = QLabel(textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    made.setText(str(text))
    made.setProperty("role", role)
    made.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    made.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    if wrap:  # A long word, such as a path, must not widen the window.
        made.setMinimumWidth(40)
    return made


class Elided(QLabel):
    """One line that takes the width it is given."""

    def __init__(self, text: object = "", role: str = "") -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self.setText(str(text))
        self.setProperty("role", role)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def paintEvent(self, _event: QPaintEvent) -> None:
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideMiddle, self.width())
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment(), text)


def button(text: str, handler: Handler | None = None, role: str = "") -> QPushButton:
    """Roles: primary, danger, flat."""
    made = QPushButton(text.replace("&", "&&"), autoDefault=False)
    made.setProperty("role", role)
    if role == "flat":  # A click would leave a frame around it.
        made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    if handler:
        made.clicked.connect(lambda: handler())
    return made


def icon_button(name: str, text: str, does: Handler | QMenu) -> QToolButton:
    made = QToolButton()
    made.setToolTip(text)
    made.setAccessibleName(text)
    made.setIcon(icon(name))
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    if isinstance(does, QMenu):
        does.aboutToHide.connect(partial(made.setAttribute, Qt.WidgetAttribute.WA_UnderMouse, False))
        made.setMenu(does)
        made.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
    else:
        made.clicked.connect(lambda: does())
    return made


def action(owner: QWidget, text: str, handler: Handler, *keys: str | QKeySequence.StandardKey) -> QAction:
    """Its shortcuts work while the focus is in `owner`."""
    made = QAction(text, owner, shortcutContext=Qt.ShortcutContext.WidgetWithChildrenShortcut)
    made.setShortcuts([QKeySequence(key) for key in keys])
    made.setShortcutVisibleInContextMenu(True)
    made.triggered.connect(lambda: handler())
    owner.addAction(made)
    return made


def shortcut(owner: QWidget, text: str, handler: Handler, *keys: str | QKeySequence.StandardKey) -> QAction:
    """An action whose keys work wherever the focus is, for as long as `owner` is shown."""
    made = action(owner, text, handler, *keys)
    made.setShortcutContext(Qt.ShortcutContext.WindowShortcut)
    return made


def line_edit(placeholder: str = "") -> QLineEdit:
    return QLineEdit(placeholderText=placeholder)


def search_box(name: str) -> QLineEdit:
    made = QLineEdit(placeholderText=name, clearButtonEnabled=True)
    made.setAccessibleName(name)
    made.findChildren(QToolButton)[0].setIcon(icon("close"))
    return made


def code_edit(placeholder: str = "", lines: int = 3) -> QPlainTextEdit:
    made = QPlainTextEdit(placeholderText=placeholder, tabChangesFocus=True)
    made.setFont(code_font())
    made.setFixedHeight(made.fontMetrics().lineSpacing() * lines + 20)
    return made


class Choice(QComboBox):
    """Options are (value, text). Scrolling the page past it does not change it."""

    def __init__(self, options: Iterable[tuple[object, object]] = ()) -> None:
        super().__init__(maxVisibleItems=16, minimumContentsLength=10)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        for value, text in options:
            self.addItem(str(text), value)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


def row(*items: Item, margin: int = 0, spacing: int = 8) -> QBoxLayout:
    return _fill(QHBoxLayout(), items, margin, spacing)


def column(*items: Item, margin: int = 0, spacing: int = 8) -> QBoxLayout:
    return _fill(QVBoxLayout(), items, margin, spacing)


def frame(layout: QLayout, role: str = "") -> QFrame:
    """Roles: card, side, bar, footer."""
    made = QFrame()
    made.setProperty("role", role)
    made.setLayout(layout)
    return made


def scrolling(layout: QLayout, width: int = 860) -> QScrollArea:
    """A page's body: it scrolls down, never sideways, and its lines stay short enough to read."""
    body = frame(layout)
    body.setMaximumWidth(width)
    area = QScrollArea(widgetResizable=True)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(body)
    return area


def scroll_to(widget: QWidget) -> None:
    """Once what has just been shown is laid out."""

    def scroll() -> None:
        for area in widget.window().findChildren(QScrollArea):
            if area.isAncestorOf(widget):
                area.ensureWidgetVisible(widget, 0, 80)

    QTimer.singleShot(0, widget, scroll)


def list_and_detail(banners: QLayout, top: QLayout, items: QWidget, detail: QWidget, sizes: list[int]) -> QBoxLayout:
    """A page with a list on the left, under `top`, and on the right what is selected in it."""
    splitter = QSplitter(childrenCollapsible=False, handleWidth=1)
    splitter.addWidget(frame(column(top, items, spacing=0)))
    splitter.addWidget(detail)
    splitter.setStretchFactor(1, 1)
    splitter.setSizes(sizes)
    layout = column(banners, splitter, spacing=0)
    layout.setStretch(1, 1)
    return layout


def clear(layout: QLayout) -> None:
    while layout.count() and (item := layout.takeAt(0)):  # A form layout warns when asked for an item that it lacks.
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()
        elif inner := item.layout():
            clear(inner)


class Banner(QFrame):
    """A message across the top of a page. Kinds: info, warning, error."""

    def __init__(self, text: object, kind: str, *buttons: QPushButton, on_close: Handler | None = None) -> None:
        super().__init__()
        self.setProperty("role", f"{kind}_back")
        self.message = label(text)
        layout = row(self.message, *buttons, icon_button("close", tr("Dismiss"), on_close) if on_close else 0)
        layout.setContentsMargins(16, 6, 8, 6)
        layout.setStretch(0, 1)
        self.setLayout(layout)


class Fold(QWidget):
    """A section that opens on request."""

    def __init__(self, title: str, layout: QLayout) -> None:
        super().__init__()
        self.body, self.toggle = frame(layout), button(title, lambda: self.set_open(self.body.isHidden()), "flat")
        self.setLayout(column(row(self.toggle, None), self.body))
        self.set_open(False)

    def set_open(self, is_open: bool) -> None:
        self.body.setVisible(is_open)
        self.toggle.setIcon(icon("down" if is_open else "right"))


def _fill(layout: QBoxLayout, items: Iterable[Item], margin: int, spacing: int) -> QBoxLayout:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    for item in items:
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, int):
            layout.addSpacing(item)
        elif isinstance(item, QLayout):
            layout.addLayout(item)
        else:
            layout.addWidget(item)
    return layout
