"""What an answer is made of: replies, tool calls and questions."""

import json
import re
from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QWidget

from addi_desktop.agent.approvals import Answer, can_stand
from addi_desktop.agent.chat import ChatEntry
from addi_desktop.agent.export import subject_of
from addi_desktop.agent.history import UNANSWERED
from addi_desktop.gui.chat.text_views import Code, CodeCard, MarkdownView, TextView
from addi_desktop.gui.icons import icon
from addi_desktop.gui.widgets import (
    Elided,
    Item,
    button,
    clear,
    column,
    label,
    restyle,
    row,
    tooltip,
)
from addi_desktop.i18n import tr
from addi_desktop.llm.events import ToolCall
from addi_desktop.tools.types import Approval

#: Pixels, past which a block scrolls by itself.
BLOCK_HEIGHT = 260
LIVE_OUTPUT = 8000
_INVISIBLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u200b-\u200f\u2028-\u202e\u2060-\u2069\ufeff]")


class Section(QWidget):
    """One line that unfolds. Its content is built when it is first opened."""

    def __init__(self, title: str, summary: str, content: Callable[[], Sequence[Item]]) -> None:
        super().__init__()
        self._content, self._body = content, column()
        self.is_open = False
        self.toggle, self.state = button(title, lambda: self.set_open(not self.is_open), "flat"), label(wrap=False)
        top = row(self.toggle, Elided(summary, "muted"), self.state)
        top.setStretch(1, 1)
        self.setLayout(column(top, self._body, spacing=2))
        self.set_open(False)

    def set_open(self, is_open: bool) -> None:
        self.is_open = is_open
        self.toggle.setIcon(icon("down" if is_open else "right"))
        clear(self._body)
        if is_open:
            self._body.addLayout(column(*self._content()))


class ReplyItem(QWidget):
    def __init__(self, open_file: Callable[[str], object]) -> None:
        super().__init__()
        self._text = self._reasoning = ""
        self._thinking: Section | None = None
        self._thoughts: TextView | None = None
        self._markdown = MarkdownView()
        self._markdown.file_clicked.connect(lambda link: open_file(link))
        self._markdown.hide()
        self.setLayout(layout := column(self._markdown, spacing=2))
        self._layout = layout

    def extend(self, text: str, reasoning: str, live: bool = True) -> None:
        self._text += text
        self._reasoning += reasoning
        if reasoning and not self._thinking:
            self._thinking = Section(tr("Thinking"), "", self._show_thoughts)
            self._layout.insertWidget(0, self._thinking)
        elif self._thinking and self._thinking.is_open and self._thoughts:
            self._thoughts.append_text(reasoning)
        if self._text.strip() and (text or not live):
            self._markdown.show_text(self._text, live)
            self._markdown.show()

    def finish(self, entry: ChatEntry) -> None:
        self.extend(entry.text[len(self._text) :], entry.reasoning[len(self._reasoning) :], live=False)
        self.setVisible(bool(entry.text.strip() or entry.reasoning))

    def _show_thoughts(self) -> list[Item]:
        self._thoughts = TextView(self._reasoning.lstrip(), BLOCK_HEIGHT, "thoughts")
        return [self._thoughts]


class CallItem(Section):
    """`figures` are those of the reply that made the call."""

    def __init__(self, call: ToolCall, figures: str = "") -> None:
        self._arguments = json.loads(call.arguments)
        self._result: ChatEntry | None = None
        self._output: Code | None = None
        self._printed = ""
        super().__init__(call.name[:64], subject_of(call), self._details)
        self.toggle.setToolTip(tooltip(figures))
        self.set_waiting(False)

    def set_waiting(self, waiting: bool) -> None:
        if not self._result:
            self._set_state(tr("Waiting for you") if waiting else tr("Running…"), "muted")

    def print(self, text: str) -> None:
        self._printed = (self._printed + text)[-LIVE_OUTPUT:]
        if self.is_open and self._output and len(self._output.text) + len(text) < 2 * LIVE_OUTPUT:
            self._output.append_text(text)
        elif self.is_open or not self._output:
            self.set_open(True)

    def finish(self, result: ChatEntry) -> None:
        self._result = result
        lines = [line[:1] for change in result.changes for line in change.diff.split("\n")]
        refusals = {"declined": tr("Declined"), "writing_off": tr("Writing is off")}
        if result.is_error and result.text == UNANSWERED:
            self._set_state(tr("Cancelled"), "muted")
        elif result.code in refusals:
            self._set_state(refusals[result.code], "muted")
        elif result.is_error:
            self._set_state(tr("Failed"), "error")
        elif any(lines):
            self._set_state(f"+{lines.count('+')} −{lines.count('-')}", "good")
        else:
            self._set_state("", "muted")
        self.set_open(any(lines) or (self.is_open and not self._printed))

    def _set_state(self, text: str, role: str) -> None:
        self.state.setText(text)
        restyle(self.state, "role", role)

    def _details(self) -> list[Item]:
        result = self._result
        if result and (diffs := [change for change in result.changes if change.diff]):
            return [CodeCard(change.name, change.hunks, "diff", BLOCK_HEIGHT, change.patch) for change in diffs]
        cards: list[Item] = []
        if self._arguments and (result or not self._printed):
            given = "\n".join(f"{name}: {value}" for name, value in self._arguments.items())
            cards.append(CodeCard(tr("Arguments"), given, most=BLOCK_HEIGHT))
        if result or self._printed:
            card = CodeCard(tr("Result"), "" if not result else result.text, most=BLOCK_HEIGHT)
            if not result:
                self._output = card.code
                card.code.append_text(self._printed)
                card.code.moveCursor(card.code.textCursor().MoveOperation.End)
            cards.append(card)
        return cards


class Question(QFrame):
    """An approval. The subject is shown whole, with invisible characters spelled out."""

    answered = Signal(str)

    def __init__(self, approval: Approval) -> None:
        super().__init__()
        self.setProperty("role", "question")
        subject = Code(_INVISIBLE.sub(lambda match: ascii(match[0])[1:-1], approval.subject))
        choices: dict[Answer, str] = {"once": tr("Allow once")}
        notes: list[Item] = []
        if approval.danger:
            notes.append(label(tr("Dangerous. {reason}", reason=approval.danger), "error"))
        elif can_stand(approval):
            choices |= {"chat": tr("Allow in this chat"), "always": tr("Always allow")}
            covered = ", ".join(" ".join(scope.split())[:200] for scope in approval.scopes)
            notes.append(label(tr("A lasting approval covers: {scopes}", scopes=covered), "muted"))
        choices["no"] = tr("Decline")
        self.buttons = buttons = [
            button(text, partial(self.answered.emit, answer), "primary" * (answer == "once" and not approval.danger))
            for answer, text in choices.items()
        ]
        self.setLayout(column(label(approval.question, "heading"), subject, *notes, row(*buttons, None), margin=12))
