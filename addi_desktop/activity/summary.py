"""Totals by model, provider or client. The page, the CSV file and `addi usage` all get theirs here."""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from datetime import timedelta
from typing import Literal, NamedTuple

from addi_desktop.activity.database import Database, Share, Sums
from addi_desktop.activity.periods import EARLIEST, Span, last_days, midnight, today
from addi_desktop.activity.records import Totals, total
from addi_desktop.config.money import amount_text
from addi_desktop.config.types import Config
from addi_desktop.i18n import tr

Grouping = Literal["model", "provider", "client"]
#: Yuan to the dollar, roughly. It only puts lines in order: no amount is ever converted.
_ORDER_RATE = 7


class Line(NamedTuple):
    """A model at one provider, a provider, or a client. The names that do not apply are empty."""

    provider: str
    model: str
    client: str
    totals: Totals
    last_used: float


def period_of(days: int | None) -> Span:
    """It ends with today. None or 0 is all that is kept, with what was recorded while the clock was ahead."""
    if not days or days > (today() - EARLIEST).days:
        return Span(-math.inf, math.inf)
    return Span(midnight(today() - timedelta(days - 1)), last_days(1)[0].end)


def shares_of(database: Database, days: int | None) -> list[Share]:
    """Today is asked for by itself, so that a new request does not have the earlier days added up again."""
    period, (now,) = period_of(days), last_days(1)
    return database.shares([Span(period.begin, now.begin), Span(now.begin, period.end)])


def summarise(shares: Iterable[Share], config: Config, by: Grouping = "model") -> list[Line]:
    """The costliest first. A provider has its present name, or its last one if it is gone."""
    keys: dict[Grouping, Callable[[Share], Hashable]] = {
        "model": lambda share: (share.provider_id, share.model),
        "provider": lambda share: share.provider_id,
        "client": lambda share: share.client,
    }
    groups, names = defaultdict[Hashable, list[Share]](list), dict[str, str]()
    for share in shares:
        groups[keys[by](share)].append(share)
        names[share.provider_id] = share.provider
    names |= {provider.id: provider.name for provider in config.providers}
    lines = (
        Line(
            names[group[0].provider_id] if by != "client" else "",
            group[0].model if by == "model" else "",
            group[0].client if by == "client" else "",
            total(share.totals for share in group),
            max(share.last_used for share in group),
        )
        for group in groups.values()
    )
    return sorted(lines, key=lambda line: (weight(line.totals), line.totals.requests), reverse=True)


def by_family(lines: Iterable[Line]) -> list[list[Line]]:
    """The lines of each model together, also where a relay puts the maker before its id."""
    families = defaultdict[str, list[Line]](list)
    for line in lines:
        families[line.model.rpartition("/")[2].casefold()].append(line)
    return list(families.values())


def weight(totals: Totals) -> float:
    return totals.usd + totals.cny / _ORDER_RATE


def in_all(parts: Sequence[Sums] | Sequence[Share] | Sequence[Line]) -> Totals:
    return total(part.totals for part in parts)


def cost_text(totals: Totals) -> str:
    """Such as `~$1.27 + ¥3.10 + ?`, where ~ marks estimated tokens and ? the requests without a price."""
    parts = [amount_text(amount, currency) for currency, amount in totals.amounts.items()]
    return "~" * bool(totals.estimated_costs) + " + ".join(parts + ["?"] * bool(totals.unpriced))


def requests_text(count: int) -> str:
    return tr("1 request") if count == 1 else tr("{count} requests", count=f"{count:,}")


def today_text(totals: Totals) -> str:
    """Of `Journal.today`, such as `Today: 214 requests, ¥3.10`."""
    if not totals.requests:
        return tr("Today: no requests")
    if not totals.amounts:
        return tr("Today: {requests}", requests=requests_text(totals.requests))
    return tr("Today: {requests}, {cost}", requests=requests_text(totals.requests), cost=cost_text(totals))


def sum_text(totals: Totals) -> str:
    unpriced = min(totals.unpriced, totals.requests)  # A request can lack a price at several models.
    values = {"cost": cost_text(totals) or "–", "requests": f"{totals.requests:,}", "unpriced": f"{unpriced:,}"}
    if unpriced:
        return tr("Requests: {requests}, of which {unpriced} had no price. Cost in all: {cost}", **values)
    return tr("Requests: {requests}. Cost in all: {cost}", **values)


def tokens_text(totals: Totals, count: int) -> str:
    return f"{'~' * bool(totals.unreported)}{count:,}"


def duration(seconds: float | None) -> str:
    return "" if seconds is None else f"{seconds * 1000:.0f} ms" if seconds < 0.9995 else f"{seconds:.1f} s"


def percent(share: float | None) -> str:
    return "" if share is None else f"{share:.0%}" if share == 0 or share >= 0.1 else f"{share:.1%}"
