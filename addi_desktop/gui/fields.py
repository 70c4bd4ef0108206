"""Labelled inputs that check what is typed and say, right below it, what is wrong."""

from collections.abc import Callable
from functools import partial
from typing import Any, Protocol, runtime_checkable

from PySide6.QtCore import QEvent, QObject, Qt, Signal, SignalInstance
from PySide6.QtWidgets import QCheckBox, QComboBox, QFormLayout, QLineEdit, QPlainTextEdit, QWidget

from addi_desktop.errors import AddiError
from addi_desktop.gui.widgets import Fold, Item, column, frame, label, restyle, row, scroll_to

LABEL_WIDTH = 124


@runtime_checkable
class FieldWidget(Protocol):
    """What a widget of our own needs to serve as a field. `raw` is compared to tell whether it was edited."""

    raw: Any

    @property
    def edited(self) -> SignalInstance: ...


class Field(QObject):
    """`raw` is what the widget holds, and `value` what `parse` makes of it. `parse` raises `AddiError`."""

    edited = Signal()

    def __init__(self, widget: QWidget, parse: Callable[[Any], Any] = lambda raw: raw, hint: object = "") -> None:
        super().__init__(widget)
        self.widget, self.parse, self.note = widget, parse, label()
        self.error, self._hint = "", hint
        self._get, self._set, changed = _accessors(widget)
        changed.connect(self._changed)
        (widget.focusProxy() or widget).installEventFilter(self)

    @property
    def raw(self) -> Any:
        return self._get()

    @raw.setter
    def raw(self, raw: Any) -> None:
        if raw != self.raw:
            self._set(raw)

    @property
    def value(self) -> Any:
        return self.parse(self.raw)

    def check(self) -> bool:
        try:
            self.parse(self.raw)
        except AddiError as error:
            self.show_error(error)
        else:
            self.show_error("")
        return not self.error

    def set_hint(self, hint: object) -> None:
        self._hint = hint
        self.show_error(self.error)

    def show_error(self, error: object) -> None:
        self.error = str(error)
        self.note.setText(self.error or str(self._hint))
        self.note.setVisible(bool(self.note.text() and self.note.parent()))
        restyle(self.note, "role", "error" if self.error else "muted")
        target = self.widget.focusProxy() or self.widget
        restyle(target, "invalid", bool(self.error))
        target.setAccessibleDescription(self.note.text())

    def focus(self) -> None:
        parent = self.widget.parentWidget()
        while parent:
            if isinstance(parent, Fold):
                parent.set_open(True)
            parent = parent.parentWidget()
        self.widget.setFocus()
        scroll_to(self.widget)

    def _changed(self) -> None:
        if self.error:
            self.check()
        self.edited.emit()

    def eventFilter(self, _watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.FocusOut and self.raw:
            self.check()
        return False


class Rows(QFormLayout):
    """Labels on the left. Every field made here joins `fields`."""

    def __init__(self, fields: list[Field]) -> None:
        super().__init__()
        self.fields = fields
        self.setContentsMargins(0, 0, 0, 0)
        self.setHorizontalSpacing(8)
        self.setVerticalSpacing(10)
        self.setLabelAlignment(Qt.AlignmentFlag.AlignLeft)
        self.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)

    def add(
        self,
        title: str,
        widget: QWidget,
        parse: Callable[[Any], Any] = lambda raw: raw,
        *beside: Item,
        hint: object = "",
    ) -> Field:
        field = Field(widget, parse, hint)
        (widget.focusProxy() or widget).setAccessibleName(title)
        self.place(title, frame(column(row(widget, *beside), field.note, spacing=3)))
        field.show_error("")
        self.fields.append(field)
        return field

    def ticks(self, title: str, *texts: str) -> list[Field]:
        made = [Field(QCheckBox(text)) for text in texts]
        for field in made:
            field.widget.setMinimumHeight(field.widget.fontMetrics().height() + 12)
        self.place(title, row(*(field.widget for field in made), None, spacing=16))
        self.fields += made
        return made

    def place(self, title: str, item: Item) -> None:
        caption = label(title, wrap=False)
        caption.setMinimumWidth(LABEL_WIDTH)
        caption.setFixedHeight(caption.fontMetrics().height() + 12)
        self.addRow(caption, row(item))


def all_valid(fields: list[Field]) -> bool:
    """Shows every error, and goes to the first."""
    wrong = [field for field in fields if not field.check()]
    if wrong:
        wrong[0].focus()
    return not wrong


def _show_from_start(box: QLineEdit, text: str) -> None:
    box.setText(text)
    box.setCursorPosition(0)


def _accessors(widget: QWidget) -> tuple[Callable[[], Any], Callable[[Any], object], SignalInstance]:
    if isinstance(widget, QLineEdit):
        return widget.text, partial(_show_from_start, widget), widget.textChanged
    if isinstance(widget, QPlainTextEdit):
        return widget.toPlainText, widget.setPlainText, widget.textChanged
    if isinstance(widget, QCheckBox):
        return widget.isChecked, widget.setChecked, widget.toggled
    if isinstance(widget, QComboBox) and widget.isEditable():
        return widget.currentText, widget.setCurrentText, widget.currentTextChanged
    if isinstance(widget, QComboBox):
        return (
            widget.currentData,
            lambda data: widget.setCurrentIndex(widget.findData(data)),
            widget.currentIndexChanged,
        )
    assert isinstance(widget, FieldWidget)
    return lambda: widget.raw, lambda raw: setattr(widget, "raw", raw), widget.edited
