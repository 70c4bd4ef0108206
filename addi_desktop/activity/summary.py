"""Totals for each provider and model with their cost, and those as a CSV file."""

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
from addi_desktop.config.types import Config
from addi_desktop.i18n import tr


class Line(NamedTuple):
    """One model, or with no `model` a provider and its `models`.

    `cost` is in US dollars, and None if no price is known. `is_partial` means that some usage has no price.
    """

    provider: str
    model: str
    totals: Totals
    last_used: float
    cost: float | None
    is_partial: bool = False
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
            totals = _sum(part.totals for part in parts)
            models.append(
                Line(name, model, totals, max(map(_last_used, parts)), cost(config, provider_id, model, totals))
            )
        models.sort(key=lambda line: -line.totals.requests)
        costs = [line.cost for line in models if line.cost is not None]
        partial = any(line.cost is None and line.totals.all_input for line in models)
        totals = _sum(line.totals for line in models)
        lines.append(Line(name, "", totals, newest.last_used, sum(costs) if costs else None, partial, tuple(models)))
    return sorted(lines, key=lambda line: -line.totals.requests)


def cost(config: Config, provider_id: str, model_id: str, totals: Totals) -> float | None:
    """By the user's own price, or else by the price list for the provider's address."""
    if not (provider := config.provider(provider_id)):
        return None
    if price := next((model.price for model in provider.models if model.id == model_id and model.price), None):
        cached = totals.cached * (price.input if price.cached is None else price.cached)
        return ((totals.all_input - totals.cached) * price.input + cached + totals.all_output * price.output) / 1e6
    if not provider.api_endpoint or "coding" in provider.api_endpoint:  # A coding plan is not billed by the token.
        return None
    from genai_prices import Usage, calc_price

    # Some prices rise with the size of one request, so the average request is priced, not the sum.
    count = max(1, totals.successes, totals.unreported)
    counts = (totals.all_input, totals.all_output, totals.cached, totals.cache_write)
    names = ("input_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens")
    average = Usage(**{name: tokens // count for name, tokens in zip(names, counts, strict=True)})
    try:
        return float(calc_price(average, model_id, provider_api_url=provider.api_endpoint).total_price) * count
    except (LookupError, ValueError):
        return None


def to_csv(lines: Iterable[Line]) -> bytes:
    """One row for each model. The byte order mark makes spreadsheets read it as UTF-8."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(
        [
            *(tr("Provider"), tr("Model"), tr("Requests"), tr("Successes"), tr("Errors"), tr("Error rate")),
            *(tr("Input tokens"), tr("Output tokens"), tr("Cached tokens"), tr("Cache hit rate")),
            *(tr("Requests without reported usage"), tr("Estimated input tokens"), tr("Estimated output tokens")),
            *(tr("Average seconds"), tr("Last used"), tr("Estimated cost (USD)")),
        ]
    )
    for line in (model for provider in lines for model in provider.models):
        t, last_used = line.totals, time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(line.last_used))
        counts = (t.requests, t.successes, t.errors, t.error_rate, t.input, t.output, t.cached, t.hit_rate)
        cells = (*counts, t.unreported, t.estimated_input, t.estimated_output, t.latency, last_used, line.cost)
        numbers = (f"{cell:.4f}" if isinstance(cell, float) else cell for cell in cells)
        writer.writerow([_as_text(line.provider), _as_text(line.model), *numbers])
    return text.getvalue().encode("utf-8-sig")


def _as_text(cell: str) -> str:
    """Keeps a spreadsheet from taking a name as a formula, also where it splits rows at semicolons or tabs."""
    return re.sub(r"(^|[;\t\r\n])(?=[\s\"]*[=+\-@＝＋－＠])", r"\1'", cell)


def _sum(parts: Iterable[Totals]) -> Totals:
    return reduce(Totals.plus, parts, Totals())


def _last_used(day: Day) -> float:
    return day.last_used
