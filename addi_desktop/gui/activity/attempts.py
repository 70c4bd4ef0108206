"""The attempts of one request, and the cells that they share with the list of requests."""

from PySide6.QtWidgets import QTreeWidgetItem

from addi_desktop.activity.records import Outcome, Record, Totals, Try
from addi_desktop.activity.summary import cost_text
from addi_desktop.config.parsing import format_tokens
from addi_desktop.gui.activity.tables import Table, duration
from addi_desktop.gui.theme import colour
from addi_desktop.i18n import Phrase, tr
from addi_desktop.llm.errors import cause_text

#: Further attempts are scrolled to.
MOST_ROWS = 4
_OUTCOMES = {"ok": Phrase("Succeeded"), "error": Phrase("Failed"), "cancelled": Phrase("Cancelled")}


class AttemptTable(Table):
    def __init__(self) -> None:
        titles = [tr("Attempt"), tr("Provider"), tr("Model"), tr("Key"), tr("Outcome")]
        titles += [tr("Duration"), tr("Input"), tr("Output"), tr("Cached"), tr("Cost")]
        super().__init__(tr("Attempts"), titles, wide=2, numbers=range(5, 10))
        self.setRootIsDecorated(False)
        self.hide()

    def show_tries(self, tries: list[Try]) -> None:
        self.clear()
        for number, one in enumerate(tries, 1):
            figures = (duration(one.seconds), *token_cells(one), cost_text(Totals.of_cost(one.cost)))
            item = self.line([str(number), one.provider, one.model, one.key_name, "", *figures])
            show_outcome(item, 4, one.outcome, f" · {cause_text(one.code)}" if one.code else "")
            self.addTopLevelItem(item)
        self.setColumnHidden(3, not any(one.key_name for one in tries))
        self.setVisible(bool(tries))
        rows = min(len(tries), MOST_ROWS) * self.sizeHintForRow(0)
        bars = self.header().sizeHint().height() + self.horizontalScrollBar().sizeHint().height()
        self.setFixedHeight(bars + rows + 2 * self.frameWidth() + 2)
        self.fit()


def token_cells(used: Record | Try) -> list[str]:
    about = "~" if used.estimated else ""
    return [about + format_tokens(count) if count else "" for count in (used.input, used.output, used.cached)]


def show_outcome(item: QTreeWidgetItem, column: int, outcome: Outcome, ending: str) -> None:
    item.setText(column, f"{_OUTCOMES[outcome]}{ending}")
    item.setForeground(column, colour({"ok": "good", "error": "error", "cancelled": "muted"}[outcome]))
