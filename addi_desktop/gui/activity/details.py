"""What is known of the selected line of the list."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QPlainTextEdit, QScrollArea

from addi_desktop.activity.recorder import Recorder
from addi_desktop.activity.records import Record, Totals
from addi_desktop.activity.search import VerifyRun
from addi_desktop.activity.summary import cost_text, duration
from addi_desktop.gui.activity.attempts import AttemptTable
from addi_desktop.gui.theme import code_font
from addi_desktop.gui.widgets import button, column, copy_text, frame, label, row
from addi_desktop.i18n import Phrase, tr

_PRICE_SOURCES = {
    "reported": Phrase("The provider reported the cost."),
    "typed": Phrase("The cost is by the price in the model's form."),
    "catalogue": Phrase("The cost is by the catalogue's price at this provider."),
    "maker": Phrase("The cost is by the maker's price, since the catalogue has none at this provider."),
    "plan": Phrase("A plan is not billed by the token."),
    "local": Phrase("A model on your own server costs nothing."),
    "unknown": Phrase("No price is known. You can enter one in the model's form."),
}


class RecordDetails(QScrollArea):
    """`unfolded` asks for the requests of the selected run of Verify."""

    unfolded = Signal()

    def __init__(self, recorder: Recorder) -> None:
        super().__init__(widgetResizable=True)
        self._recorder, self._curl = recorder, ""
        self._title, self._notes, self._figures = label(role="heading"), label(), label(role="muted")
        self._copy = button(tr("Copy as curl"), lambda: copy_text(self._curl))
        self._unfold = button(tr("Show these requests"), self.unfolded.emit)
        self.attempts, self.panes = AttemptTable(), [QPlainTextEdit(readOnly=True) for _ in range(3)]
        columns = []
        for pane, title in zip(self.panes, (tr("The client sent"), tr("The provider got"), tr("Reply")), strict=True):
            pane.setFont(code_font())
            pane.setAccessibleName(title)
            pane.setMinimumHeight(120)
            columns.append(column(label(title, "heading"), pane, spacing=4))
        self._bodies, top = frame(row(*columns)), row(self._title, self._copy, self._unfold)
        top.setStretch(0, 1)
        layout = column(top, self._notes, self._figures, self.attempts, self._bodies, None, spacing=6)
        layout.setContentsMargins(0, 8, 0, 0)
        layout.setStretch(4, 100)
        self.setWidget(frame(layout))
        self.setAccessibleName(tr("Details"))
        self.hide()

    def show_line(self, line: Record | VerifyRun | None) -> None:
        record = line if isinstance(line, Record) else None
        captured = self._recorder.captured(record) if record else None
        texts = self._of_record(record) if record else _of_run(line) if isinstance(line, VerifyRun) else ([], [], [])
        for shown, joint, parts in zip(
            (self._title, self._notes, self._figures), (" · ", "\n", "\n"), texts, strict=True
        ):
            shown.setText(joint.join(filter(None, parts)))
            shown.setVisible(any(parts))
        self.setVisible(bool(line))
        self.attempts.show_tries(record.tries if record else [])
        self._curl = captured.curl if captured and captured.command else ""
        self._copy.setVisible(bool(self._curl))
        self._unfold.setVisible(isinstance(line, VerifyRun))
        self._bodies.setVisible(bool(captured))
        for pane, text in zip(self.panes, captured or ("", "", ""), strict=False):
            pane.setPlainText(text)

    def _of_record(self, record: Record) -> tuple[list[str], list[str], list[str]]:
        cost = cost_text(Totals.of_cost(record.cost)) if record.priced_by != "unknown" else ""
        key = record.key_name and tr("key {name}", name=record.key_name)
        notes = [record.asked and tr("It went to this fallback in place of {model}.", model=record.asked)]
        measured = {
            tr("Input"): record.input and f"{record.input:,}",
            tr("Cached"): record.cached and f"{record.cached:,}",
            tr("Output"): record.output and f"{record.output:,}",
            tr("First token"): duration(record.first_token),
            tr("Speed"): record.speed and tr("{speed} tokens/s", speed=f"{record.speed:.0f}"),
        }
        figures = [" · ".join(f"{name} {value}" for name, value in measured.items() if value)]
        figures += [str(_PRICE_SOURCES[source]) for source in record.priced_by.split()]
        figures += [tr("~ marks an estimate: the provider did not report its usage.")] * record.estimated
        title = [record.model, record.provider, key, duration(record.seconds), cost]
        title += [f"HTTP {record.status}"] * bool(record.status)
        return title, notes + self._recorder.notes(record)[-8:], figures


def _of_run(run: VerifyRun) -> tuple[list[str], list[str], list[str]]:
    note = tr("Verify tries limits on purpose, so its refused requests do not count as failures. Its cost counts.")
    return [tr("Verify & Detect"), ", ".join(run.providers[:8]), cost_text(run.totals)], [], [note]
