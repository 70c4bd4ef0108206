"""The box that a prompt is typed in, with `@` completion and pasted images."""

import asyncio
import base64
import heapq
import re
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QBuffer, QMimeData, QSize, QStringListModel, Qt, Signal
from PySide6.QtGui import QIcon, QImage, QKeyEvent, QTextCursor
from PySide6.QtWidgets import QCompleter, QPlainTextEdit

from addi_desktop.agent.mentions import START, written
from addi_desktop.gui.chat.turn_items import thumbnail
from addi_desktop.gui.context import GuiContext
from addi_desktop.gui.widgets import clear, icon_button, row
from addi_desktop.i18n import tr
from addi_desktop.tools.builtin.walk import walk

MAX_IMAGES = 8
MAX_SIDE = 1568
MAX_PNG_BYTES = 1024 * 1024
MAX_LISTED = 100_000
_IMAGE_FILES = (".png", ".jpg", ".jpeg", ".gif", ".bmp", ".webp")
_ENTER = (Qt.Key.Key_Return, Qt.Key.Key_Enter)


def data_url(image: QImage) -> str:
    """PNG, which keeps a screenshot's text sharp, unless that is large, as with a photograph."""
    if max(image.width(), image.height()) > MAX_SIDE:
        smooth = Qt.TransformationMode.SmoothTransformation
        image = image.scaled(MAX_SIDE, MAX_SIDE, Qt.AspectRatioMode.KeepAspectRatio, smooth)
    for kind in ("png", "jpeg"):
        image.save(buffer := QBuffer(), kind)  # type: ignore[call-overload]
        if buffer.size() <= MAX_PNG_BYTES:
            break
    return f"data:image/{kind};base64,{base64.b64encode(buffer.data().data()).decode()}"


def best_matches(paths: list[str], typed: str, count: int = 12) -> list[str]:
    """Names that start with what was typed come first, then short paths."""
    typed = typed.lower().replace("\\", "/")
    found = (path for path in paths if typed in path.lower())
    return heapq.nsmallest(
        count, found, lambda path: (not path.rstrip("/").rpartition("/")[2].lower().startswith(typed), len(path))
    )


class Draft(NamedTuple):
    """A message before it is sent, as `Conversation.send` takes it."""

    text: str = ""
    images: tuple[str, ...] = ()

    def plus(self, other: "Draft") -> "Draft":
        return Draft("\n\n".join(filter(None, (self.text, other.text))), self.images + other.images)


class Composer(QPlainTextEdit):
    """Enter emits `submitted`. The owner places `strip`, the row of pasted images, and sets `workspace`."""

    submitted = Signal()

    def __init__(self, context: GuiContext) -> None:
        hint = tr("Ask anything. @ inserts a file, and Shift+Enter starts a new line.")
        super().__init__(placeholderText=hint, tabChangesFocus=True)
        self.setAccessibleName(tr("Message"))
        self.workspace: Path | None = None
        self.images: list[str] = []
        self.strip = row()
        self._context = context
        self._paths: list[str] | None = None
        self._options = QStringListModel(self)
        self.completer = QCompleter(self._options, self)
        self.completer.setCompletionMode(QCompleter.CompletionMode.UnfilteredPopupCompletion)
        self.completer.setWidget(self)
        self.completer.activated.connect(self._complete)
        self.textChanged.connect(self._suggest)
        self.document().documentLayout().documentSizeChanged.connect(self._fit)
        self._fit()

    @property
    def draft(self) -> Draft:
        return Draft(self.toPlainText().strip(), tuple(self.images))

    @draft.setter
    def draft(self, draft: Draft) -> None:
        self.setPlainText(draft.text)
        self.moveCursor(QTextCursor.MoveOperation.End)
        self.set_images(list(draft.images))

    def set_images(self, images: list[str]) -> None:
        self.images = images
        clear(self.strip)
        for index, url in enumerate(images):
            without = partial(self.set_images, images[:index] + images[index + 1 :])
            self.strip.addWidget(remove := icon_button("close", tr("Remove this image"), without))
            remove.setIcon(QIcon(thumbnail(url, 96)))
            remove.setIconSize(QSize(48, 48))
        if images:
            self.strip.addStretch(1)

    def _fit(self) -> None:
        lines = min(max(int(self.document().size().height()), 2), 7)
        self.setFixedHeight(self.fontMetrics().lineSpacing() * lines + 22)

    def _typed_mention(self) -> str | None:
        cursor = self.textCursor()
        cursor.movePosition(QTextCursor.MoveOperation.StartOfBlock, QTextCursor.MoveMode.KeepAnchor)
        match = re.search(START + r'([^\s"@:]*)$', cursor.selectedText()[-400:])
        return match[1] if match and self.workspace else None

    def _suggest(self) -> None:
        typed, popup = self._typed_mention(), self.completer.popup()
        assert popup
        if typed is None:
            self._paths = None  # The next mention lists the files anew.
        elif self._paths is None and self.workspace:
            self._paths = []
            self._context.spawn(self, self._list(self.workspace))
        options = best_matches(self._paths or [], typed or "")
        self._options.setStringList(options)
        if options and options != [typed]:
            place = self.cursorRect()
            place.setWidth(420)
            self.completer.complete(place)
            popup.setCurrentIndex(self.completer.completionModel().index(0, 0))
        else:
            popup.hide()

    async def _list(self, root: Path) -> None:
        paths = await asyncio.to_thread(lambda: [path for path, _ in islice(walk(root, root), MAX_LISTED)])
        if self._paths is not None:
            self._paths = paths
            self._suggest()

    def _complete(self, path: str) -> None:
        if (typed := self._typed_mention()) is not None:
            cursor = self.textCursor()
            cursor.setPosition(
                cursor.position() - len(f"@{typed}".encode("utf-16-le")) // 2, cursor.MoveMode.KeepAnchor
            )
            cursor.insertText(f"{written(path)} ")

    def _pasted_images(self, source: QMimeData) -> list[QImage]:
        files = [url.toLocalFile() for url in source.urls() if url.toLocalFile().lower().endswith(_IMAGE_FILES)]
        # Spreadsheets offer a picture of the copied cells as well as their text.
        is_picture = source.hasImage() and (source.hasUrls() or not source.text().strip())
        images = [QImage(file) for file in files] or ([QImage(source.imageData())] if is_picture else [])
        return [image for image in images if not image.isNull()]

    def keyPressEvent(self, event: QKeyEvent) -> None:
        popup = self.completer.popup()
        if popup and popup.isVisible() and event.key() in (*_ENTER, Qt.Key.Key_Tab, Qt.Key.Key_Escape):
            event.ignore()  # Leaves it to the completer.
        elif event.key() not in _ENTER:
            super().keyPressEvent(event)
        elif event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.insertPlainText("\n")
        else:
            self.submitted.emit()

    def canInsertFromMimeData(self, source: QMimeData) -> bool:
        return source.hasImage() or source.hasUrls() or super().canInsertFromMimeData(source)

    def insertFromMimeData(self, source: QMimeData) -> None:
        if not (images := self._pasted_images(source)):
            super().insertFromMimeData(source)
        elif len(self.images) + len(images) > MAX_IMAGES:
            self._context.failed.emit(tr("A message can hold {count} images.", count=MAX_IMAGES))
        else:
            self.set_images(self.images + [data_url(image) for image in images])
