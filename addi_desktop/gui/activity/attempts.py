"""The attempts of one request, and the cells that they share with the list of requests."""

from addi_desktop.activity.records import Record, Totals, Try
from addi_desktop.activity.summary import cost_text, duration
from addi_desktop.activity.wording import outcome_text
from addi_desktop.config.parsing import format_tokens
from addi_desktop.gui.activity.tables import Table, TableRow, tinted
from addi_desktop.i18n import tr

#: Further attempts are scrolled to.
MOST_ROWS = 6
OUTCOME_TINTS = {"ok": "muted", "error": "error", "cancelled": "muted"}


class AttemptTable(Table):
    def __init__(self) -> None:
        titles = [tr("Attempt"), tr("Provider"), tr("Model"), tr("Key"), tr("Outcome")]
        titles += [tr("Duration"), tr("Input"), tr("Output"), tr("Cached"), tr("Cost")]
        super().__init__(tr("Attempts"), titles, wide=2, numbers=range(5, 10), spare=(8, 7, 6, 3))
        self.hide()

    def show_tries(self, tries: list[Try]) -> None:
        self.setVisible(bool(tries))
        self.show_rows([_row(number, one) for number, one in enumerate(tries, 1)])
        rows = min(len(tries), MOST_ROWS) * self.sizeHintForRow(0)
        self.setFixedHeight(self.header().sizeHint().height() + rows + 2 * self.frameWidth() + 2)


def usage_cells(used: Record | Try) -> tuple[str, ...]:
    """Input, output, cached tokens and cost."""
    about = "~" if used.estimated else ""
    tokens = (about + format_tokens(count) if count else "" for count in (used.input, used.output, used.cached))
    return *tokens, cost_text(Totals.of_cost(used.cost))


def _row(number: int, one: Try) -> TableRow:
    names = (str(number), one.provider, one.model, one.key_name, outcome_text(one))
    return TableRow(number, (*names, duration(one.seconds), *usage_cells(one)), tinted(OUTCOME_TINTS[one.outcome], 4))
