"""The output guard's live test area."""

import asyncio
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtGui import QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QPlainTextEdit, QTextEdit

from addi_desktop.config.types import ScrubSettings
from addi_desktop.gui.context import GuiContext
from addi_desktop.gui.fields import Field, Rows
from addi_desktop.gui.theme import colour
from addi_desktop.gui.widgets import code_edit, column, frame, label, restyle
from addi_desktop.i18n import tr

if TYPE_CHECKING:
    from addi_desktop.llm.filters.guard.preview import Preview

SAMPLE = 'I will read the file.\n<tool_call>\n{"name": "read_file", "arguments": {"path": "a.py"}}\n</tool_call>'
MAX_SAMPLE = 100_000


class Trial(QObject):
    """The sample is not saved, so it is no field of the form."""

    def __init__(
        self, context: GuiContext, new_row: Callable[[], Rows], patterns: Field, settings: Callable[[], ScrubSettings]
    ) -> None:
        super().__init__(patterns)
        self._context, self._patterns, self._settings = context, patterns, settings
        self._suggested, self._busy = SAMPLE, False
        self.sample, self.received = (
            code_edit(tr("Type or paste a reply to try the patterns on"), 5),
            code_edit(lines=3),
        )
        self.sample.setPlainText(SAMPLE)
        self.received.setReadOnly(True)
        self._found, self._action = label("", "muted", wrap=False), label()
        for title, box, item in (
            (tr("Sample reply"), self.sample, frame(column(self.sample, self._found, spacing=3))),
            (tr("Client receives"), self.received, self.received),
        ):
            box.setAccessibleName(title)
            new_row().place(title, item)
        new_row().place(tr("Action"), self._action)
        self._timer = QTimer(self, singleShot=True, interval=80)
        self._timer.timeout.connect(self._start)
        self.sample.textChanged.connect(self.run_soon)
        self.sample.installEventFilter(self)

    def run_soon(self) -> None:
        self._timer.start()

    def suggest(self, sample: str) -> None:
        """Shows this sample, unless the user has written their own."""
        if self.sample.toPlainText() in ("", self._suggested):
            self.sample.setPlainText(sample)
            self._suggested = sample

    def _start(self) -> None:
        if not self._busy and self._settings().enabled:
            self._busy = True
            self._context.spawn(self, self._run())

    async def _run(self) -> None:
        """In a thread, and one at a time, since a pattern may be slow. A result for older input is not shown."""
        from addi_desktop.llm.filters.guard.preview import preview

        tried = None
        try:
            while tried != (typed := (self._settings(), self.sample.toPlainText())):
                tried, result = typed, await asyncio.to_thread(preview, typed[0], typed[1][:MAX_SAMPLE])
        finally:
            self._busy = False
        self._show(result, *typed)

    def _show(self, result: "Preview", settings: ScrubSettings, sample: str) -> None:
        problem, wrong = result.problem, list[tuple[int, int]]()
        if problem and problem.number and any(map(str.strip, settings.patterns)):
            line = settings.patterns[problem.number - 1]
            start = sum(len(earlier) + 1 for earlier in settings.patterns[: problem.number - 1])
            at = start + min(problem.at or 0, len(line) - 1)
            wrong = [(at, start + len(line) if problem.at is None else at + 1)]
        editor = self._patterns.widget
        assert isinstance(editor, QPlainTextEdit)
        editor.setExtraSelections(_marked(editor, wrong, "error", "page"))
        self._patterns.show_error(problem if problem and problem.number else "")
        matches = _marked(self.sample, result.matches, "selected", "text")
        self.sample.setExtraSelections(matches + _marked(self.sample, result.groups, "warning", "page"))
        found = [tr("Matches: {count}", count=len(result.matches))] if not problem else []
        found += [tr("Tool name: {name}", name=result.tool[:32])] if result.tool else []
        found += [tr("Only the first {count:,} characters are tried.", count=MAX_SAMPLE)] * (len(sample) > MAX_SAMPLE)
        self._found.setText(" · ".join(found))
        self.received.setPlainText(result.received)
        self._action.setText(str(result.action))
        restyle(self._action, "role", "error" if problem else "")

    def eventFilter(self, _watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.PaletteChange:
            self.run_soon()
        return False


def _marked(
    box: QPlainTextEdit, spans: Iterable[tuple[int, int]], back: str, ink: str
) -> list[QTextEdit.ExtraSelection]:
    """Qt counts in UTF-16, where an emoji takes two places."""
    text, look, marks = box.toPlainText(), QTextCharFormat(), []
    look.setBackground(colour(back))
    look.setForeground(colour(ink))
    for span in spans:
        start, end = (len(text[:at].encode("utf-16-le", "surrogatepass")) // 2 for at in span)
        mark, cursor = QTextEdit.ExtraSelection(), QTextCursor(box.document())
        cursor.setPosition(start)
        cursor.setPosition(end, QTextCursor.MoveMode.KeepAnchor)
        mark.cursor, mark.format = cursor, look
        marks.append(mark)
    return marks
