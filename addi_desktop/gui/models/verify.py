"""Verify & Detect in the model form."""

import asyncio
from collections.abc import Callable

from PySide6.QtCore import QPoint, Qt, QTimer, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QGridLayout, QProgressBar, QScrollArea, QWidget

from addi_desktop.config.types import Model, Provider
from addi_desktop.gui.context import GuiContext
from addi_desktop.gui.models.marks import Mark
from addi_desktop.gui.widgets import button, clear, column, frame, label, row
from addi_desktop.i18n import Phrase, tr
from addi_desktop.verify.report import FIGURES, SOURCES, TITLES, Report, Status

#: For each status: its icon, the icon's colour, and the word that a screen reader says.
LOOKS: dict[Status, tuple[str, str, Phrase]] = {
    "running": ("sync", "muted", Phrase("Running…")),
    "yes": ("check", "good", Phrase("Passed")),
    "no": ("dash", "muted", Phrase("Not supported")),
    "undecided": ("question", "warning", Phrase("Undecided")),
    "failed": ("error", "error", Phrase("Failed")),
}


async def watch(
    context: GuiContext, parent: QWidget, provider: Provider, model: Model, show: Callable[[Report], None]
) -> Report:
    """Verifies on the service's loop, and calls `show` on the window's thread until it ends or is cancelled."""
    loop, task = asyncio.get_running_loop(), asyncio.current_task()

    def deliver(report: Report) -> None:
        if task and not (task.cancelling() or task.done()):
            show(report)

    def post(report: Report) -> None:
        loop.call_soon_threadsafe(deliver, report)

    while True:
        report = await context.call(context.service.verify(provider, model, None, post))
        if report.error != "key_file_locked" or not await context.open_key_file(parent):
            return report


class Steps(QWidget):
    """The steps of a report, with each figure's source and evidence."""

    def __init__(self) -> None:
        super().__init__()
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setHorizontalSpacing(8)
        self._grid.setVerticalSpacing(4)
        self._grid.setColumnStretch(2, 1)

    def show_report(self, report: Report, running: bool) -> None:
        """A step that was under way when the run was cancelled is shown as cancelled."""
        clear(self._grid)
        lines: list[tuple[Status | None, object, object, str]] = []
        for name, status, detail in report.steps.values():
            if status == "running":
                lines.append((status, TITLES[name], LOOKS[status][2] if running else tr("Cancelled"), "muted"))
                continue
            lines.append((status, TITLES[name], detail, "error" if status == "failed" else ""))
            for figure, title in FIGURES.items() if name == "limits" else ():
                if found := report.findings.get(figure):
                    values = {"title": title, "value": found.value, "source": SOURCES[found.source]}
                    lines.append(
                        (None, "", tr("{title} {value:,} ({source}). {why}", **values, why=found.evidence), "muted")
                    )
        lines += [(None, "", note, "warning") for note in report.notes]
        lines += [(None, "", report.cost, "muted")] if report.tokens else []
        for index, (state, heading, text, role) in enumerate(lines):
            if state:
                mark = Mark(*LOOKS[state][:2])
                mark.setAccessibleName(str(LOOKS[state][2]))
                self._grid.addWidget(mark, index, 0, Qt.AlignmentFlag.AlignTop)
                self._grid.addWidget(label(heading, wrap=False), index, 1, Qt.AlignmentFlag.AlignTop)
            words = label(text, role)
            words.setAlignment(Qt.AlignmentFlag.AlignTop)
            self._grid.addWidget(words, index, 2)


class VerifyPanel(QFrame):
    """`subject` gives the values in the form, or None while they have errors. `adopt` puts a model's figures in it.

    It serves as a field whose `raw` counts those times, since new evidence for the same values is worth saving too.
    """

    edited = Signal()

    def __init__(
        self, context: GuiContext, subject: Callable[[], tuple[Provider, Model] | None], adopt: Callable[[Model], None]
    ) -> None:
        super().__init__()
        self._context, self._subject, self._adopt = context, subject, adopt
        self.raw = 0
        self._task: asyncio.Task[None] | None = None
        self._report, self._verified = Report(), ""
        self._hint = label(tr("Tests the values above and fills in the form. Uses about 1,000 tokens."), "muted")
        self._button = button(tr("Verify & Detect"), self._toggle)
        self._progress, self._steps = QProgressBar(maximum=len(TITLES), textVisible=False), Steps()
        self._question = label()
        self._agree = button("", lambda: self._fill(self._agree.property("replaces")))
        offer = row(self._question, self._agree, button(tr("Keep mine"), self._decline), margin=8)
        offer.setStretch(0, 1)
        self._offer, heading = frame(offer, "warning_back"), row(self._button, self._hint)
        heading.setStretch(1, 1)
        self.setProperty("role", "card")
        self.setLayout(column(heading, self._progress, self._offer, self._steps, margin=12))
        for part in (self._progress, self._offer, self._steps):
            part.hide()

    def _toggle(self) -> None:
        """One button starts and stops, so that the keyboard focus stays on it."""
        if self._task and not self._task.done():
            self._task.cancel()
            self._set_running(False)
        elif subject := self._subject():
            self._report, self._verified = Report(), subject[1].id
            self._offer.hide()
            self._button.setFocus()
            self._set_running(True)
            self._task = self._context.spawn(self, self._run(*subject))

    async def _run(self, provider: Provider, model: Model) -> None:
        try:
            self._report = await watch(self._context, self, provider, model, self._show)
        except Exception:
            self._set_running(False)
            raise
        self._set_running(False)
        if self._report.reachable:
            self._fill(replace_typed=False)

    def _show(self, report: Report) -> None:
        self._report = report
        self._progress.setValue(sum(step.status != "running" for step in report.steps.values()))
        self._steps.show_report(report, running=True)

    def _set_running(self, running: bool) -> None:
        self._button.setText(tr("Stop") if running else tr("Verify & Detect").replace("&", "&&"))
        self._progress.setVisible(running)
        self._progress.setValue(0)
        self._steps.show_report(self._report, running)
        self._steps.show()

    def _fill(self, replace_typed: bool) -> None:
        """Goes by the form as it is now, since the user may have typed on during the run."""
        self._offer.hide()
        subject = self._subject()
        if not subject or subject[1].id != self._verified:
            text = tr(
                "The form has an error, or no longer names {model}, so it was not filled in.", model=self._verified
            )
            self._ask(text, tr("Fill in"), replaces=False)
            return
        model = subject[1]
        self._adopt(self._report.applied(model, replace_typed))
        self.raw += 1
        self.edited.emit()
        if not replace_typed and (conflicts := self._report.conflicts(model)):
            lines = (
                tr(
                    "{limit}: you typed {typed:,}, and {found:,} was found.",
                    limit=FIGURES[name],
                    typed=typed,
                    found=found,
                )
                for name, typed, found in conflicts
            )
            self._ask("\n".join(lines), tr("Replace"), replaces=True)

    def _ask(self, text: str, answer: str, replaces: bool) -> None:
        self._question.setText(text)
        self._agree.setText(answer)
        self._agree.setProperty("replaces", replaces)
        self._offer.show()

    def _decline(self) -> None:
        self._offer.hide()
        self._button.setFocus()

    def _follow(self) -> None:
        """Keeps new steps in view, unless the user has gone on to something else."""
        area = self.parentWidget()
        while area and not isinstance(area, QScrollArea):
            area = area.parentWidget()
        if isinstance(area, QScrollArea) and self._button.hasFocus():
            top, bar = self.mapTo(area, QPoint()).y(), area.verticalScrollBar()
            hidden = top + self.height() + 12 - area.viewport().height()
            bar.setValue(bar.value() + max(0, min(hidden, top - 12)))

    def resizeEvent(self, _event: QResizeEvent) -> None:
        QTimer.singleShot(50, self, self._follow)  # The page grows a few rounds of layout later.
