"""Dragging the tree's selected rows to another place among their siblings."""

from PySide6.QtCore import QEvent, QObject, QPoint, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QApplication, QFrame

from addi_desktop.config.home import Ref
from addi_desktop.gui.models.tree import ModelTree
from addi_desktop.gui.theme import colour

#: This near the top or the bottom, the tree scrolls.
_EDGE = 20


class Dragging(QObject):
    """`dropped` has the row that they go beside, and whether below it.

    Qt's own dragging would move the items itself, before anything is saved, and runs a nested event loop.
    """

    dropped = Signal(object, bool)

    def __init__(self, tree: ModelTree) -> None:
        super().__init__(tree)
        self._tree, self._viewport = tree, tree.viewport()
        #: The row that the button went down on, and where.
        self._held: tuple[Ref, QPoint] | None = None
        self._point = QPoint()
        self._target: tuple[Ref, bool] | None = None
        self.line = QFrame(self._viewport)
        self.line.hide()
        self._scroller = QTimer(self, interval=50)
        self._scroller.timeout.connect(self._scroll)
        tree.installEventFilter(self)
        self._viewport.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        kind, is_dragging = event.type(), self._scroller.isActive()
        if is_dragging and isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Escape:
            event.accept()  # Or it would be a shortcut.
            if kind == QEvent.Type.KeyPress:
                self._end()
            return True
        if is_dragging and kind == QEvent.Type.FocusOut:
            self._end()
        if not (watched is self._viewport and isinstance(event, QMouseEvent)):
            return False
        self._point = event.position().toPoint()
        if kind == QEvent.Type.MouseButtonPress:
            index, is_plain = self._tree.indexAt(self._point), not event.modifiers()
            is_on_row = self._tree.visualRect(index).contains(self._point)
            self._held = (self._tree.row_at(index).ref, self._point) if is_on_row and is_plain else None
        elif kind == QEvent.Type.MouseMove and event.buttons() == Qt.MouseButton.LeftButton:
            distance = abs((self._point - self._held[1]).y()) if self._held else 0
            if is_dragging or distance >= QApplication.startDragDistance():
                if not is_dragging:
                    self._scroller.start()
                self._aim()
            return True
        elif kind == QEvent.Type.MouseButtonRelease and is_dragging:
            target = self._target
            self._end()
            if target:
                self.dropped.emit(*target)
            return True
        return False

    def _aim(self) -> None:
        """A provider may be dropped on any row, and a model within its provider."""
        tree, self._target = self._tree, None
        index = tree.indexAt(QPoint(self._viewport.width() // 2, self._point.y()))
        if self._held and index.isValid() and self._viewport.rect().contains(self._point):
            held, over, place = self._held[0], tree.row_at(index).ref, tree.visualRect(index)
            is_below = self._point.y() > place.center().y()
            if held[1] and over[1] and over[0] == held[0]:
                self._target = over, is_below
            elif not held[1]:
                self._target = (over[0], None), (is_below := is_below or bool(over[1]))
                while is_below and (below := tree.indexBelow(index)).parent().isValid():
                    index = below
                place = tree.visualRect(index)
            left = place.left() if held[1] else 0
            self.line.setGeometry(left, place.bottom() if is_below else place.top() - 1, place.right() - left, 2)
        self.line.setStyleSheet(f"background: {colour('link').name()}")
        self.line.setVisible(bool(self._target))
        self._viewport.setCursor(Qt.CursorShape.ClosedHandCursor if self._target else Qt.CursorShape.ForbiddenCursor)

    def _scroll(self) -> None:
        if step := (self._point.y() > self._viewport.height() - _EDGE) - (self._point.y() < _EDGE):
            bar = self._tree.verticalScrollBar()
            bar.setValue(bar.value() + step)
            self._aim()

    def _end(self) -> None:
        self._held = self._target = None
        self._scroller.stop()
        self.line.hide()
        self._viewport.unsetCursor()
