"""Totals as a CSV file."""

import csv
import io
import re
import time
from collections.abc import Iterable

from addi_desktop.activity.summary import Grouping, Line
from addi_desktop.activity.wording import client_name
from addi_desktop.config.money import number_text
from addi_desktop.i18n import tr

#: Where a spreadsheet would see a formula begin, also one that splits rows at semicolons or tabs.
_FORMULA = r"(^|[;\t\r\n])(?=[\s\"]*[=+\-@＝＋－＠])"
#: What it would turn into a number, a date or a truth value.
_VALUE = r"^(?=\s*(?:[\d.][\d\s.,:/%+e-]*|true|false)\s*$)"


def to_csv(lines: Iterable[Line], by: Grouping = "model") -> bytes:
    """The byte order mark makes spreadsheets read it as UTF-8."""
    text = io.StringIO()
    writer = csv.writer(text)
    titles = {"model": (tr("Provider"), tr("Model")), "provider": (tr("Provider"),), "client": (tr("Client"),)}
    writer.writerow(
        [
            *(*titles[by], tr("Requests"), tr("Successes"), tr("Errors"), tr("Error rate")),
            *(tr("Input tokens"), tr("Output tokens"), tr("Cached tokens"), tr("Cache hit rate")),
            *(tr("Requests without reported usage"), tr("Estimated input tokens"), tr("Estimated output tokens")),
            *(tr("Average seconds"), tr("Last used"), tr("Estimated cost (USD)"), tr("Estimated cost (CNY)")),
            *(tr("Requests without a price"), tr("Requests priced by estimated tokens"), tr("Requests passed on")),
            *(tr("Failed requests"), tr("Seconds to the first token"), tr("Tokens a second")),
        ]
    )
    for line in lines:
        t, last_used = line.totals, time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(line.last_used))
        names = (str(client_name(line.client)),) if by == "client" else (line.provider, line.model)[: len(titles[by])]
        cells = (
            *(t.requests, t.successes, t.errors, t.error_rate, t.input, t.output, t.cached, t.hit_rate),
            *(t.unreported, t.estimated_input, t.estimated_output, t.latency, last_used),
            *(number_text(t.amounts[code]) if code in t.amounts else "" for code in ("USD", "CNY")),
            *(t.unpriced, t.estimated_costs, t.passed_on, t.failed, t.first_token, t.speed),
        )
        writer.writerow([*map(_as_text, names), *(f"{c:.4f}" if isinstance(c, float) else c for c in cells)])
    return text.getvalue().encode("utf-8-sig")


def _as_text(cell: str) -> str:
    return re.sub(f"{_FORMULA}|{_VALUE}", r"\1'", cell, flags=re.IGNORECASE)
