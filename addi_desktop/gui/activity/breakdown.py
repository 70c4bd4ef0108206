"""The table of totals by model, provider or client."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import Qt

from addi_desktop.activity import summary
from addi_desktop.activity.records import Totals
from addi_desktop.activity.summary import Grouping, Line, cost_text, duration, percent, tokens_text
from addi_desktop.activity.wording import client_name
from addi_desktop.gui.activity.tables import Table, TableRow, clock, tinted
from addi_desktop.gui.sorting import name_order
from addi_desktop.i18n import Phrase, tr

#: The columns after the name: the title, the figure by which it sorts, and that figure in words.
_COLUMNS: list[tuple[Phrase, Callable[[Totals], float | None], Callable[[Totals], str]]] = [
    (Phrase("Cost"), summary.weight, cost_text),
    (Phrase("Requests"), lambda t: t.requests, lambda t: f"{t.requests:,}"),
    (Phrase("Failed"), lambda t: t.failed, lambda t: f"{t.failed:,}" if t.failed else ""),
    (Phrase("Passed on"), lambda t: t.passed_on, lambda t: f"{t.passed_on:,}" if t.passed_on else ""),
    (Phrase("Input"), lambda t: t.all_input, lambda t: tokens_text(t, t.all_input)),
    (Phrase("Output"), lambda t: t.all_output, lambda t: tokens_text(t, t.all_output)),
    (Phrase("Cache hits"), lambda t: t.hit_rate, lambda t: percent(t.hit_rate)),
    (Phrase("First token"), lambda t: t.first_token, lambda t: duration(t.first_token)),
    (Phrase("Tokens/s"), lambda t: t.speed, lambda t: f"{t.speed:.0f}" if t.speed else ""),
]
_INDENT = "\N{EM SPACE}"


class Breakdown(Table):
    def __init__(self) -> None:
        titles = [tr("Name"), *(str(title) for title, _, _ in _COLUMNS), tr("Last used")]
        super().__init__(tr("Totals"), titles, wide=0, numbers=range(1, len(titles)), spare=(10, 4, 6, 5))
        self.headerItem().setToolTip(4, tr("Requests that failed here and went on to a fallback"))
        self.header().setSectionsClickable(True)
        self.header().setSortIndicator(1, Qt.SortOrder.DescendingOrder)
        self.header().sectionClicked.connect(lambda: self.header().setSortIndicatorShown(True))

    @property
    def order(self) -> tuple[int, bool]:
        """The column, and whether the largest is first."""
        header = self.header()
        return header.sortIndicatorSection(), header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder


def rows_of(lines: Sequence[Line], by: Grouping, whole: Totals, order: tuple[int, bool]) -> list[TableRow]:
    """The sum of all comes first. A model that several providers served has its sum, and under it a row for each."""

    def key(line: Line) -> Any:
        if order[0] == 0:
            return name_order(_name(line, by))
        return line.last_used if order[0] > len(_COLUMNS) else _COLUMNS[order[0] - 1][1](line.totals) or 0

    ordered = sorted(lines, key=key, reverse=order[1])
    groups = summary.by_family(ordered) if by == "model" else [[line] for line in ordered]
    rows = [_row(tr("In all"), _joined(lines)._replace(totals=whole))._replace(key="", is_bold=True)] if lines else []
    for head, group in sorted(((_joined(g), g) for g in groups), key=lambda pair: key(pair[0]), reverse=order[1]):
        rows.append(_row(_name(head, by), head))
        for line in group if group[1:] else ():
            name = line.provider if line.model == head.model else f"{line.provider} · {line.model}"
            part = _row(_INDENT + name, line)
            rows.append(part._replace(tints=tinted("muted", *range(len(part.cells))) + part.tints))
    return rows


def _joined(lines: Sequence[Line]) -> Line:
    if not lines[1:]:
        return lines[0]
    model = min((line.model for line in lines), key=len)
    return Line("", model, "", summary.in_all(lines), max(line.last_used for line in lines))


def _name(line: Line, by: Grouping) -> str:
    if by == "client":
        return str(client_name(line.client))
    return " · ".join(filter(None, (line.model, line.provider))) or tr("Unknown models")


def _row(name: str, line: Line) -> TableRow:
    cells = (name, *(text(line.totals) for _, _, text in _COLUMNS), clock(line.last_used))
    return TableRow(line[:3], cells, tinted("error", 3))
