"""Read-only text that is as tall as it needs to be: plain, code and Markdown."""

import math
import re
import time
from concurrent.futures import Future, wait
from itertools import groupby
from urllib.parse import unquote

from PySide6.QtCore import QEvent, QSizeF, Qt, QTimer, QUrl, Signal
from PySide6.QtGui import QCursor, QDesktopServices, QTextBlockFormat, QTextCharFormat, QTextCursor, QTextOption
from PySide6.QtWidgets import QFrame, QTextBrowser, QToolTip, QWidget

from addi_desktop.gui.chat.highlight import coloured, line_background
from addi_desktop.gui.chat.markdown import FILE, Piece, is_web_link, split
from addi_desktop.gui.theme import code_font, colour
from addi_desktop.gui.widgets import Elided, column, copy_text, icon_button, row, tooltip
from addi_desktop.i18n import tr

#: Code that is still arriving is coloured only while it is this short, and again when it is whole.
LIVE_CHARACTERS = 2000
#: Longer code in a block that scrolls is put in once the block has its width, so that it is laid out only once.
LATE_CHARACTERS = 30_000
#: Seconds of building, after which the window gets its turn.
SLICE = 0.015
_SHEET = """
p, ul, ol {{ margin-top: 4px; margin-bottom: 6px; }}
h1, h2 {{ font-size: large; margin-top: 10px; margin-bottom: 4px; }}
h3, h4, h5, h6 {{ font-size: medium; margin-top: 8px; margin-bottom: 4px; }}
code {{ font-family: '{code}', monospace; background-color: {button}; }}
a {{ color: {link}; }}
blockquote {{ color: {muted}; margin-left: 14px; }}
table {{ border-collapse: collapse; margin-top: 8px; }}
td, th {{ border: 1px solid {border}; padding: 3px 8px; }}
"""


class TextView(QTextBrowser):
    """Plain text. It scrolls only past `most` pixels, and never loads anything."""

    def __init__(self, text: str = "", most: int = 0, role: str = "bare") -> None:
        super().__init__(openLinks=False)
        self.setUndoRedoEnabled(False)
        self.text, self._most = "", most
        self.setProperty("role", role)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus if most else Qt.FocusPolicy.ClickFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        if not most:
            self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setWordWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        self.document().setDocumentMargin(0)
        self.document().documentLayout().documentSizeChanged.connect(self._fit)
        self.setFixedHeight(self.fontMetrics().height())
        self.append_text(text)

    def append_text(self, text: str) -> None:
        bar, cursor = self.verticalScrollBar(), QTextCursor(self.document())
        follows = bool(self.text) and bar.value() == bar.maximum()
        self.text += text
        cursor.movePosition(QTextCursor.MoveOperation.End)
        cursor.insertText(text, QTextCharFormat())
        if follows:
            bar.setValue(bar.maximum())

    def render_text(self) -> None:
        """Draws `text` again, for those that put the theme's colours into it."""

    def _fit(self, size: QSizeF) -> None:
        if height := math.ceil(size.height()):
            self.setFixedHeight(min(height, self._most or height))

    def loadResource(self, _kind: int, _name: QUrl | str) -> bytes:
        return b""

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.StyleChange and vars(self).get("text"):
            self.render_text()


class Prose(TextView):
    file_clicked = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.document().setIndentWidth(22)
        self.anchorClicked.connect(self._open)
        self.highlighted.connect(lambda url: QToolTip.showText(QCursor.pos(), tooltip(_file(url) or url.toString())))

    def show_piece(self, piece: Piece, _live: bool = False) -> None:
        if piece.text != self.text:
            self.text = piece.text
            self.render_text()
            self.setFocusPolicy(Qt.FocusPolicy.StrongFocus if "<a " in self.text else Qt.FocusPolicy.ClickFocus)

    def render_text(self) -> None:
        colours = {name: colour(name).name() for name in ("button", "link", "muted", "border")}
        self.document().setDefaultStyleSheet(_SHEET.format(code=code_font().family(), **colours))
        self.setHtml(self.text.rstrip())

    def _open(self, url: QUrl) -> None:
        if link := _file(url):
            self.file_clicked.emit(link)
        elif is_web_link(url.toString()):
            QDesktopServices.openUrl(url)


def _file(url: QUrl) -> str:
    address = bytes(url.toEncoded().data()).decode()
    return unquote(address.removeprefix(FILE)) if address.startswith(FILE) else ""


class Code(TextView):
    def __init__(self, text: str = "", language: str = "", most: int = 0) -> None:
        super().__init__(most=most)
        self.language, self._coloured = language, True
        self._colours = Future[list[tuple[str, str]]]()
        self._later = QTimer(self, singleShot=True, interval=30)
        self._later.timeout.connect(self._colour_when_known)
        self.setFont(code_font())
        self.setTabStopDistance(4 * self.fontMetrics().horizontalAdvance(" "))
        if most and len(text) > LATE_CHARACTERS:
            QTimer.singleShot(30, self, lambda: self.show_piece(Piece(text, language)))
        else:
            self.show_piece(Piece(text, language))

    def show_piece(self, piece: Piece, live: bool = False) -> None:
        if live and len(piece.text) > LIVE_CHARACTERS and piece.text.startswith(self.text):
            self.append_text(piece.text[len(self.text) :])
            self._later.stop()
            self._coloured = False
        elif piece != (self.text, self.language) or not self._coloured:
            self.text, self.language, self._coloured = piece.text, piece.language or "", True
            self.render_text()

    def render_text(self) -> None:
        """Colours that take a while follow the text."""
        self._colours.cancel()
        self._colours = coloured(self.text, self.language)
        if not wait([self._colours], SLICE).done:
            self._write([(self.text, "")])
        self._colour_when_known()

    def _colour_when_known(self) -> None:
        self._later.stop()
        self._write(self._colours.result()) if self._colours.done() else self._later.start()

    def _write(self, stretches: list[tuple[str, str]]) -> None:
        looks = {name: QTextCharFormat() for name in {name for _, name in stretches}}
        for name in filter(None, looks):
            looks[name].setForeground(colour(name))
        cursor = QTextCursor(self.document())
        cursor.beginEditBlock()
        cursor.select(QTextCursor.SelectionType.Document)
        cursor.removeSelectedText()
        for text, name in stretches:
            cursor.insertText(text, looks[name])
        first, blocks = 0, self.document().findBlockByNumber
        for name, run in groupby(
            re.split(r"\r\n|[\n\r\u2029]", self.text) if self.language == "diff" else (), line_background
        ):
            count, shape = len(list(run)), QTextBlockFormat()
            if name:
                shape.setBackground(colour(name))
            cursor.setPosition(blocks(first).position())
            cursor.setPosition(blocks(first + count - 1).position(), QTextCursor.MoveMode.KeepAnchor)
            cursor.setBlockFormat(shape)
            first += count
        cursor.endEditBlock()


class CodeCard(QFrame):
    """Code under a caption, with a button that copies it, or `copied` if that is given."""

    def __init__(self, caption: str = "", text: str = "", language: str = "", most: int = 0, copied: str = "") -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.code, self._caption = Code(text, language, most), Elided(caption, "muted")
        top = row(self._caption, icon_button("copy", tr("Copy code"), lambda: copy_text(copied or self.code.text)))
        top.setStretch(0, 1)
        self.setLayout(layout := column(top, self.code, spacing=0))
        layout.setContentsMargins(10, 2, 4, 8)

    def show_piece(self, piece: Piece, live: bool = False) -> None:
        self._caption.setText(piece.language or "")
        self.code.show_piece(piece, live)


class MarkdownView(QWidget):
    """While text arrives, only its end is parsed and drawn again. A long text is drawn a slice at a time."""

    file_clicked = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self._views: list[Prose | CodeCard] = []
        #: The pieces of the whole text, how many are drawn, and how many and how much of the text are settled.
        self._pieces: list[Piece] = []
        self._drawn = self._settled = self._settled_length = 0
        self._is_live = False
        self._later = QTimer(self, singleShot=True, interval=5)
        self._later.timeout.connect(self._draw)
        self.setLayout(layout := column())
        self._layout = layout

    def show_text(self, text: str, live: bool = False) -> None:
        """`text` is all of it so far."""
        settled, length, rest = split(text[self._settled_length :], settle=live)
        self._pieces[self._settled :] = settled + rest
        self._drawn, self._is_live = min(self._drawn, self._settled), live
        self._settled += len(settled)
        self._settled_length += length
        self._keep(len(self._pieces))
        self._draw()

    def _draw(self) -> None:
        deadline = time.perf_counter() + SLICE
        for index in range(self._drawn, len(self._pieces)):
            if time.perf_counter() > deadline:
                self._later.start()
                return
            piece = self._pieces[index]
            kind = Prose if piece.language is None else CodeCard
            if index < len(self._views) and not isinstance(self._views[index], kind):
                self._keep(index)
            if index == len(self._views):
                self._views.append(view := kind())
                self._layout.addWidget(view)
                if isinstance(view, Prose):
                    view.file_clicked.connect(self.file_clicked)
            self._views[index].show_piece(piece, self._is_live and index == len(self._pieces) - 1)
            self._drawn = index + 1

    def _keep(self, count: int) -> None:
        while len(self._views) > count:
            (view := self._views.pop()).hide()
            view.deleteLater()
