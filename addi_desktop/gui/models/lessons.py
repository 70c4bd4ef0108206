"""What Addi has learned about a model, in its form."""

import asyncio
import time
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QBoxLayout, QWidget

from addi_desktop.config.state import Lesson
from addi_desktop.config.types import Model, Provider
from addi_desktop.gui.context import GuiContext
from addi_desktop.gui.widgets import button, clear, column, frame, label, row
from addi_desktop.i18n import tr
from addi_desktop.llm.quirks.lessons import Notebook, condition_words, quirk_of


def age(lesson: Lesson) -> str:
    minutes = int(max(0, time.time() - lesson.learned) // 60)
    if not lesson.learned:
        return tr("From an earlier version, not yet tested")
    if minutes < 1:
        return tr("Learned just now")
    if minutes < 120:
        return tr("Learned {count} min ago", count=minutes)
    if minutes < 48 * 60:
        return tr("Learned {count} hours ago", count=minutes // 60)
    return tr("Learned {count} days ago", count=minutes // (24 * 60))


class LessonList(QWidget):
    """Hidden while there is none."""

    def __init__(self, context: GuiContext) -> None:
        super().__init__()
        self._context, self._rows = context, column(spacing=12)
        self._shown: object = None
        heading = label(tr("Learned from the provider's rejections"), "heading")
        self.setLayout(column(frame(column(heading, self._rows, margin=12), "card")))

    def show_for(self, provider: Provider, model: Model) -> None:
        home = self._context.home
        lessons = home.state.value.learned(provider, model)
        self.setVisible(bool(lessons))
        if (shown := [(lesson, age(lesson)) for lesson in lessons]) != self._shown:
            self._shown = shown
            clear(self._rows)
            for lesson in lessons:
                self._rows.addWidget(frame(self._row(lesson, Notebook(home, provider, model))))

    def _row(self, lesson: Lesson, notebook: Notebook) -> QBoxLayout:
        wording = quirk_of(lesson).wording
        facts = [age(lesson), *map(str, condition_words(lesson))]
        text = column(label(wording), label(" · ".join(facts), "muted"), spacing=2)
        if lesson.words:
            text.addWidget(label(f"“{lesson.words}”", "muted"))
        forget = button(tr("Forget"), partial(self._forget, lesson, notebook))
        forget.setAccessibleDescription(str(wording))
        line = row(text, forget)
        line.setStretch(0, 1)
        line.setAlignment(forget, Qt.AlignmentFlag.AlignTop)
        return line

    def _forget(self, lesson: Lesson, notebook: Notebook) -> None:
        self._context.spawn(self, asyncio.to_thread(notebook.forget, quirk_of(lesson)))
