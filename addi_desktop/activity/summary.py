"""Totals for each provider and model with their cost, in words and as a CSV file."""

import csv
import io
import re
import time
from collections import defaultdict
from collections.abc import Iterable
from functools import reduce
from typing import NamedTuple

from addi_desktop.activity.database import Day
from addi_desktop.activity.records import Totals
from addi_desktop.config.money import amount_text
from addi_desktop.config.types import Config
from addi_desktop.i18n import tr


class Line(NamedTuple):
    """One model, or with no `model` a provider and its `models`."""

    provider: str
    model: str
    totals: Totals
    last_used: float
    models: tuple["Line", ...] = ()


def summarise(days: Iterable[Day], config: Config) -> list[Line]:
    grouped: defaultdict[str, defaultdict[str, list[Day]]] = defaultdict(lambda: defaultdict(list))
    for day in days:
        grouped[day.provider_id][day.model].append(day)
    lines = []
    for provider_id, by_model in grouped.items():
        saved, newest = config.provider(provider_id), max((d for ds in by_model.values() for d in ds), key=_last_used)
        name, models = saved.name if saved else newest.provider, []
        for model, parts in by_model.items():
            models.append(Line(name, model, _sum(part.totals for part in parts), max(map(_last_used, parts))))
        models.sort(key=lambda line: -line.totals.requests)
        lines.append(Line(name, "", in_all(models), newest.last_used, tuple(models)))
    return sorted(lines, key=lambda line: -line.totals.requests)


def in_all(lines: Iterable[Line]) -> Totals:
    return _sum(line.totals for line in lines)


def cost_text(totals: Totals) -> str:
    """Such as `~$1.27 + ¥3.10 + ?`, where ~ marks estimated tokens and ? the requests without a price."""
    parts = [amount_text(amount, currency) for currency, amount in totals.amounts.items()]
    return "~" * bool(totals.estimated_costs) + " + ".join(parts + ["?"] * bool(totals.unpriced))


def sum_text(totals: Totals) -> str:
    unpriced = min(totals.unpriced, totals.requests)  # A request can lack a price at several models.
    values = {"cost": cost_text(totals) or "–", "requests": f"{totals.requests:,}", "unpriced": f"{unpriced:,}"}
    if unpriced:
        return tr("Requests: {requests}, of which {unpriced} had no price. Cost in all: {cost}", **values)
    return tr("Requests: {requests}. Cost in all: {cost}", **values)


def today_text(totals: Totals) -> str:
    """Of `Journal.today`, such as `Today: 214 requests, ¥3.10`."""
    if not totals.requests:
        return tr("Today: no requests")
    count = tr("1 request") if totals.requests == 1 else tr("{count} requests", count=f"{totals.requests:,}")
    if not totals.amounts:
        return tr("Today: {requests}", requests=count)
    return tr("Today: {requests}, {cost}", requests=count, cost=cost_text(totals))


def to_csv(lines: Iterable[Line]) -> bytes:
    """One row for each model. The byte order mark makes spreadsheets read it as UTF-8."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(
        [
            *(tr("Provider"), tr("Model"), tr("Requests"), tr("Successes"), tr("Errors"), tr("Error rate")),
            *(tr("Input tokens"), tr("Output tokens"), tr("Cached tokens"), tr("Cache hit rate")),
            *(tr("Requests without reported usage"), tr("Estimated input tokens"), tr("Estimated output tokens")),
            *(tr("Average seconds"), tr("Last used"), tr("Estimated cost (USD)"), tr("Estimated cost (CNY)")),
            *(tr("Requests without a price"), tr("Requests priced by estimated tokens"), tr("Requests passed on")),
        ]
    )
    for line in (model for provider in lines for model in provider.models):
        t, last_used = line.totals, time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(line.last_used))
        counts = (t.requests, t.successes, t.errors, t.error_rate, t.input, t.output, t.cached, t.hit_rate)
        cells = (*counts, t.unreported, t.estimated_input, t.estimated_output, t.latency, last_used)
        numbers = (f"{cell:.4f}" if isinstance(cell, float) else cell for cell in cells)
        amounts = (f"{t.amounts[code]:.6f}" if code in t.amounts else "" for code in ("USD", "CNY"))
        names = (_as_text(line.provider), _as_text(line.model))
        writer.writerow([*names, *numbers, *amounts, t.unpriced, t.estimated_costs, t.passed_on])
    return text.getvalue().encode("utf-8-sig")


def _as_text(cell: str) -> str:
    """Keeps a spreadsheet from taking a name as a formula, also where it splits rows at semicolons or tabs."""
    return re.sub(r"(^|[;\t\r\n])(?=[\s\"]*[=+\-@＝＋－＠])", r"\1'", cell)


def _sum(parts: Iterable[Totals]) -> Totals:
    return reduce(Totals.plus, parts, Totals())


def _last_used(day: Day) -> float:
    return day.last_used
