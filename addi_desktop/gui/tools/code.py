"""A text box for YAML: highlighting, line numbers, indentation and marked problems."""

import re
from collections.abc import Sequence

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent, QPainter, QResizeEvent, QSyntaxHighlighter, QTextCursor, QTextFormat
from PySide6.QtWidgets import QPlainTextEdit, QTextEdit, QWidget

from addi_desktop.gui.theme import code_font, colour
from addi_desktop.i18n import tr
from addi_desktop.tools.actions.document import Problem

_KEY = re.compile(r"\s*(?:- +)*([\w.-]+):(?=\s|$)")
_VALUE = re.compile(r"""(?P<good>(?<!\w)("(\\.|[^"\\])*+"|'[^']*+'))|(?P<muted>(?<!\S)#.*)""")
_EXPRESSION = re.compile(r"\$\{\{.*?\}\}")
_OPENS_BLOCK = re.compile(r"\s+[|>][-+\d]*\s*(#.*)?$")


class _Highlighter(QSyntaxHighlighter):
    """A line's state is the indentation of the key whose block of text it opens or is in."""

    def highlightBlock(self, text: str) -> None:
        def paint(start: int, end: int, name: str) -> None:
            first, last = (len(text[:at].encode("utf-16-le", "replace")) // 2 for at in (start, end))
            self.setFormat(first, last - first, colour(name))

        text, state = text[:2000], self.previousBlockState()
        if state < 0 or (text.strip() and len(text) - len(text.lstrip()) <= state):
            key = _KEY.match(text)
            state = key.start(1) if key and _OPENS_BLOCK.match(text, key.end()) else -1
            if key:
                paint(*key.span(1), "link")
            for match in _VALUE.finditer(text):
                paint(*match.span(), "good" if match["good"] else "muted")
        for match in _EXPRESSION.finditer(text):
            paint(*match.span(), "warning")
        self.setCurrentBlockState(state)


class CodeBox(QPlainTextEdit):
    def __init__(self) -> None:
        super().__init__(lineWrapMode=QPlainTextEdit.LineWrapMode.NoWrap)
        self.setFont(code_font())
        self.setAccessibleName("YAML")
        self.setAccessibleDescription(tr("Tab indents. Press Escape to leave the editor."))
        self._highlighter, self._gutter = _Highlighter(self.document()), QWidget(self)
        self._gutter.installEventFilter(self)
        self.setViewportMargins(self.fontMetrics().horizontalAdvance("0000") + 6, 0, 0, 0)
        self.updateRequest.connect(lambda *_: self._gutter.update())

    @property
    def text(self) -> str:
        """`toPlainText` would turn no-break spaces into plain ones."""
        return self.document().toRawText().replace("\u2029", "\n")

    def mark(self, problems: Sequence[Problem]) -> None:
        marks = []
        for problem in sorted(problems, key=lambda problem: problem.is_error):
            mark = QTextEdit.ExtraSelection()
            mark.cursor = self._cursor_at(problem.line)
            mark.format.setBackground(colour("error_back" if problem.is_error else "warning_back"))
            mark.format.setProperty(QTextFormat.Property.FullWidthSelection, True)
            marks.append(mark)
        self.setExtraSelections(marks)

    def go_to(self, line: int) -> None:
        self.setTextCursor(self._cursor_at(line))
        self.setFocus()

    def _cursor_at(self, line: int) -> QTextCursor:
        return QTextCursor(self.document().findBlockByNumber(min(line, self.blockCount()) - 1))

    def _indent(self, outward: bool) -> None:
        cursor = self.textCursor()
        block, end = self.document().findBlock(cursor.selectionStart()), cursor.selectionEnd()
        last = self.document().findBlock(end - cursor.hasSelection()).blockNumber()
        cursor.beginEditBlock()
        while block.isValid() and block.blockNumber() <= last:
            line = QTextCursor(block)
            if outward:
                for _ in range(min(2, len(block.text()) - len(block.text().lstrip(" ")))):
                    line.deleteChar()
            else:
                line.insertText("  ")
            block = block.next()
        cursor.endEditBlock()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            QWidget.focusNextPrevChild(self.window(), True)
        elif self.isReadOnly():
            super().keyPressEvent(event)
        elif event.key() in (Qt.Key.Key_Tab, Qt.Key.Key_Backtab):
            self._indent(outward=event.key() == Qt.Key.Key_Backtab)
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            before = self.textCursor().block().text()[: self.textCursor().positionInBlock()]
            depth = len(before) - len(before.lstrip(" -")) + 2 * before.endswith((":", ": |", ": >"))
            self.insertPlainText("\n" + " " * depth)
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        view, width = self.viewport().geometry(), self.viewportMargins().left()
        self._gutter.setGeometry(view.left() - width, view.top(), width, view.height())

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and hasattr(self, "_highlighter"):
            self._highlighter.rehighlight()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() != QEvent.Type.Paint or watched is not self._gutter:
            return super().eventFilter(watched, event)
        with QPainter(self._gutter) as painter:
            painter.setPen(colour("disabled"))
            painter.setFont(self.font())
            block = self.firstVisibleBlock()
            while block.isValid():
                box = self.blockBoundingGeometry(block).translated(self.contentOffset()).toRect()
                if box.top() > self.height():
                    break
                number = str(block.blockNumber() + 1)
                painter.drawText(
                    0, box.top(), self._gutter.width() - 8, box.height(), Qt.AlignmentFlag.AlignRight, number
                )
                block = block.next()
        return True
