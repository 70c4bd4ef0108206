"""usage."""

import argparse
import unicodedata
from typing import Any, get_args

from addi_desktop.activity import summary
from addi_desktop.activity.records import Totals
from addi_desktop.activity.summary import Line, cost_text, duration, percent, tokens_text
from addi_desktop.cli.console import Commands, command, print_json, say, warn
from addi_desktop.i18n import tr
from addi_desktop.service import Service


def register(commands: Commands) -> None:
    parser = command(commands, "usage", usage, tr("print requests, tokens and costs by model"))
    parser.add_argument("--days", type=_days, metavar="N", help=tr("only the last N days; 1 is today"))
    parser.add_argument("--by", choices=get_args(summary.Grouping), default="model", help=tr("what a line is of"))
    parser.add_argument("--json", action="store_true", help=tr("print JSON"))


def _days(text: str) -> int:
    if not text.strip().isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(tr("Enter a whole number of days, 1 or more."))
    return int(text)


def usage(service: Service, options: argparse.Namespace) -> None:
    service.journal.upgrade()
    shares, config = summary.shares_of(service.journal.database, options.days), service.home.config.value
    if options.json:
        report = _fields(summary.in_all(shares))
        for by in get_args(summary.Grouping):
            report[f"{by}s"] = [
                _names(line, by) | _fields(line.totals) for line in summary.summarise(shares, config, by)
            ]
        print_json(report)
    elif lines := summary.summarise(shares, config, options.by):
        titles = (tr("Requests"), tr("Failed"), tr("Input"), tr("Output"), tr("Cache hits"), tr("First token"))
        last = {"model": tr("Model"), "provider": tr("Provider"), "client": tr("Client")}[options.by]
        rows = ((*_cells(line.totals), " · ".join(filter(None, _names(line, options.by).values()))) for line in lines)
        _print_table([(*titles, tr("Tokens/s"), tr("Cost"), last), *rows])
        say(f"\n{summary.sum_text(summary.in_all(shares))}")
    else:
        warn(tr("There are no requests in this period."))


def _names(line: Line, by: summary.Grouping) -> dict[str, str]:
    from addi_desktop.activity.wording import client_name

    if by == "client":
        return {"client": str(client_name(line.client))}
    return {"model": line.model, "provider": line.provider} if by == "model" else {"provider": line.provider}


def _fields(totals: Totals) -> dict[str, Any]:
    return {
        "requests": totals.requests,
        "errors": totals.errors,
        "failedRequests": totals.failed,
        "passedOnRequests": totals.passed_on,
        "inputTokens": totals.all_input,
        "outputTokens": totals.all_output,
        "cachedTokens": totals.cached,
        "cacheWriteTokens": totals.cache_write,
        "cost": totals.amounts,
        "unpricedRequests": totals.unpriced,
        "estimatedCostRequests": totals.estimated_costs,
        "estimatedUsageRequests": totals.unreported,
        "cacheHitRate": totals.hit_rate,
        "firstTokenSeconds": totals.first_token,
        "tokensPerSecond": totals.speed,
    }


def _cells(totals: Totals) -> tuple[str, ...]:
    tokens = (tokens_text(totals, count) for count in (totals.all_input, totals.all_output))
    rates = (percent(totals.hit_rate), duration(totals.first_token), f"{totals.speed:.0f}" if totals.speed else "")
    return f"{totals.requests:,}", f"{totals.failed:,}", *tokens, *rates, cost_text(totals)


def _print_table(rows: list[tuple[str, ...]]) -> None:
    """Figures are aligned right. The last column is a name, which is put on one line."""
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]
    for *figures, name in rows:
        cells = (" " * (width - _width(cell)) + cell for cell, width in zip(figures, widths, strict=False))
        say("  ".join([*cells, " ".join(name.split())]))


def _width(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in text)
