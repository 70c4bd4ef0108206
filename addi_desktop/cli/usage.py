"""usage."""

import argparse
import unicodedata
from typing import Any

from addi_desktop.activity.database import first_of_last
from addi_desktop.activity.records import Totals
from addi_desktop.activity.summary import cost_text, in_all, sum_text, summarise
from addi_desktop.cli.console import Commands, command, print_json, say, warn
from addi_desktop.i18n import tr
from addi_desktop.service import Service


def register(commands: Commands) -> None:
    parser = command(commands, "usage", usage, tr("print requests, tokens and costs by model"))
    parser.add_argument("--days", type=_days, metavar="N", help=tr("only the last N days; 1 is today"))
    parser.add_argument("--json", action="store_true", help=tr("print JSON"))


def _days(text: str) -> int:
    if not text.strip().isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(tr("Enter a whole number of days, 1 or more."))
    return int(text)


def usage(service: Service, options: argparse.Namespace) -> None:
    service.journal.upgrade()
    days = service.journal.database.days(str(first_of_last(options.days)))
    providers = summarise(days, service.home.config.value)
    lines, totals = [line for provider in providers for line in provider.models], in_all(providers)
    if options.json:
        models = [{"model": line.model, "provider": line.provider, **_fields(line.totals)} for line in lines]
        print_json({**_fields(totals), "models": models})
    elif not lines:
        warn(tr("There are no requests in this period."))
    else:
        titles = (tr("Requests"), tr("Input"), tr("Output"), tr("Cost"), tr("No price"), tr("Model"))
        names = (" · ".join(filter(None, (line.model, line.provider))) for line in lines)
        _print_table([titles, *((*_cells(line.totals), name) for line, name in zip(lines, names, strict=True))])
        say(f"\n{sum_text(totals)}")


def _fields(totals: Totals) -> dict[str, Any]:
    return {
        "requests": totals.requests,
        "errors": totals.errors,
        "passedOnRequests": totals.passed_on,
        "inputTokens": totals.all_input,
        "outputTokens": totals.all_output,
        "cachedTokens": totals.cached,
        "cacheWriteTokens": totals.cache_write,
        "cost": {currency: round(amount, 10) for currency, amount in totals.amounts.items()},
        "unpricedRequests": totals.unpriced,
        "estimatedCostRequests": totals.estimated_costs,
        "estimatedUsageRequests": totals.unreported,
    }


def _cells(totals: Totals) -> tuple[str, ...]:
    about = "~" if totals.unreported else ""
    tokens = (f"{about}{count:,}" for count in (totals.all_input, totals.all_output))
    return f"{totals.requests:,}", *tokens, cost_text(totals), f"{totals.unpriced:,}"


def _print_table(rows: list[tuple[str, ...]]) -> None:
    """Figures are aligned right. The last column is a name, which is put on one line."""
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]
    for *figures, name in rows:
        cells = (" " * (width - _width(cell)) + cell for cell, width in zip(figures, widths, strict=False))
        say("  ".join([*cells, " ".join(name.split())]))


def _width(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in text)
