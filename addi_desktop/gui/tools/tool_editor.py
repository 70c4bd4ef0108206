"""Edits one tool file, and checks it as it is typed."""

import asyncio
import codecs
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from addi_desktop.errors import AddiError
from addi_desktop.gui.context import GuiContext
from addi_desktop.gui.dialogs import ask
from addi_desktop.gui.theme import colour
from addi_desktop.gui.tools.code import CodeBox
from addi_desktop.gui.widgets import button, column, label, restyle, row, shortcut
from addi_desktop.i18n import tr
from addi_desktop.system.files import write_atomic
from addi_desktop.tools.actions.checker import check
from addi_desktop.tools.actions.document import MAX_BYTES, read_bytes


class ToolEditor(QWidget):
    """`checked` gives the file's bytes as they would be saved, shortly after each change."""

    checked = Signal(bytes)

    def __init__(self, context: GuiContext, path: Path, workspace: Path | None) -> None:
        super().__init__()
        self._context, self._path, self._workspace = context, path, workspace
        self._stored: bytes | None = None
        self._loaded = ""
        self.box, self.status = CodeBox(), label()
        self.problems = QListWidget()
        self.problems.setWordWrap(True)
        self.problems.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.problems.setStyleSheet("QListView::item { padding: 2px 0; }")  # Qt wraps as if there were no padding.
        self.problems.setMaximumHeight(self.fontMetrics().height() * 7)
        self.problems.setAccessibleName(tr("Problems"))
        self.problems.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._save = button(tr("Save"), lambda: context.spawn(self, self.save()), "primary")
        self._revert = button(tr("Discard"), partial(self.load, discard=True))
        footer = row(self.status, self._revert, self._save)
        footer.setStretch(0, 1)
        layout = column(self.box, self.problems, footer)
        layout.setStretch(0, 1)
        layout.setContentsMargins(0, 10, 0, 0)
        self.setLayout(layout)
        self._timer = QTimer(self, singleShot=True, interval=200)
        self._timer.timeout.connect(lambda: context.spawn(self, self._check()))
        self.box.textChanged.connect(self._edited)
        for signal in (self.problems.itemClicked, self.problems.itemActivated):
            signal.connect(lambda item: self.box.go_to(item.data(Qt.ItemDataRole.UserRole)))
        shortcut(self, "", self._save.click, QKeySequence.StandardKey.Save)
        self.problems.hide()
        self.load(discard=True)

    @property
    def is_dirty(self) -> bool:
        return self.box.text != self._loaded

    @property
    def data(self) -> bytes:
        """With the byte order mark and the line ends that the file had."""
        stored = self._stored or b""
        if not self.is_dirty:
            return stored
        data = self.box.text.encode("utf-8-sig" if stored.startswith(codecs.BOM_UTF8) else "utf-8", "replace")
        return data.replace(b"\n", b"\r\n") if b"\r\n" in stored else data

    def load(self, discard: bool = False) -> None:
        """Follows the file, unless that would lose typed text."""
        data = self._on_disk()
        if not discard and (self.is_dirty or data == self._stored):
            return
        text, line = (data or b"").decode("utf-8-sig", "replace"), self.box.textCursor().blockNumber()
        self._stored = data
        self.box.setReadOnly("\ufffd" in text or len(data or b"") > MAX_BYTES)  # Saving would damage it.
        self.box.setPlainText(text)
        self._loaded = self.box.text
        self.box.verticalScrollBar().setValue(max(0, line - 5))
        self._edited()
        self._timer.start(0)

    async def save(self) -> bool:
        question = tr("{path} was changed or removed outside Addi.", path=self._path)
        if self._on_disk() != self._stored and not await ask(self, question, tr("Save anyway")):
            return False
        data, text = self.data, self.box.text
        await asyncio.to_thread(write_atomic, self._path, data)
        self._stored, self._loaded = data, text
        self._edited()
        self._context.poke()
        return True

    def _on_disk(self) -> bytes | None:
        try:
            return read_bytes(self._path)
        except AddiError:
            return None

    def _edited(self) -> None:
        self._save.setEnabled(self.is_dirty)
        self._revert.setEnabled(self.is_dirty)
        self._timer.start(200)

    async def _check(self) -> None:
        data = self.data
        problems = await asyncio.to_thread(check, data, self._workspace)
        if data != self.data:
            return
        self.box.mark(problems)
        self.problems.clear()
        self.problems.setVisible(bool(problems))
        for problem in problems[:100]:
            item = QListWidgetItem(str(problem), self.problems)
            item.setData(Qt.ItemDataRole.UserRole, problem.line)
            item.setForeground(colour("error" if problem.is_error else "warning"))
        errors = sum(problem.is_error for problem in problems)
        counts = tr("Errors: {errors}. Warnings: {warnings}.", errors=errors, warnings=len(problems) - errors)
        self.status.setText(counts if problems else tr("No problems found."))
        restyle(self.status, "role", "error" if errors else "warning" if problems else "good")
        self.checked.emit(data)
