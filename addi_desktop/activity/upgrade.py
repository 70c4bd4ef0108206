"""Gives the statistics of version 1, which hold no cost, theirs at today's prices.

The records are priced by SQLite itself. A million calls back into Python would compete with the window and with
replies for the interpreter.
"""

import sqlite3
from collections import defaultdict

from addi_desktop.activity.pricing import Tariff, tariff_of
from addi_desktop.activity.records import Totals
from addi_desktop.config.home import Home
from addi_desktop.config.types import Model
from addi_desktop.llm.events import Usage

#: A provider's id and a model's.
Pair = tuple[str, str]

_OF_RECORDS = {"usd": "0", "cny": "0", "priced_by": "''", "cost_estimated": "0"}
_OF_RECORDS |= {"asked": "''", "key_name": "''", "attempts": "''"}
_OF_DAYS = ("usd", "cny", "priced", "unpriced", "estimated_costs", "passed_on")
_AMOUNT = """(
    max(0, records.input - records.cached - records.cache_write) * tiers.input + records.cached * tiers.cached
    + records.cache_write * tiers.cache_write + records.output * tiers.output
)"""
#: As `Tariff.cost`.
_PRICE = f"""
    UPDATE records SET (usd, cny, priced_by, cost_estimated) = (
        SELECT (currency = 'USD') * {_AMOUNT}, (currency = 'CNY') * {_AMOUNT}, source, estimated AND {_AMOUNT} > 0
        FROM tiers WHERE tiers.provider_id = records.provider_id AND tiers.model = records.model
            AND above < max(1, records.input)
        ORDER BY above DESC LIMIT 1
    ) WHERE NOT is_tool AND (input OR output)
"""
#: As `Totals.of`. A record's day is the first whose last use is not before it, whatever the time zone was then.
_SUM = """
    SELECT provider_id, model, (
        SELECT day FROM ends WHERE ends.provider_id = records.provider_id AND ends.model = records.model
            AND last_used >= time
        ORDER BY last_used LIMIT 1
    ) AS day, count(*), sum(outcome = 'ok'), sum(outcome = 'error'),
        sum(input * (NOT estimated)), sum(output * (NOT estimated)),
        sum(cached * (NOT estimated)), sum(cache_write * (NOT estimated)),
        sum(estimated), sum(input * estimated), sum(output * estimated), sum(seconds * (outcome = 'ok')),
        total(usd), total(cny), sum(priced_by NOT IN ('', 'unknown')), sum(priced_by = 'unknown'), sum(cost_estimated)
    FROM records WHERE NOT is_tool GROUP BY provider_id, model, day
"""


def add_costs(db: sqlite3.Connection, home: Home) -> None:
    """Within the caller's transaction."""
    if not home.config.value.providers:
        home.config.check()  # Pricing by a config that cannot be read would leave every record without a price.
    pairs = db.execute("SELECT provider_id, model FROM days UNION SELECT provider_id, model FROM records")
    tariffs = {pair: _tariff(home, *pair) for pair in pairs}
    _price_records(db, tariffs)
    _price_days(db, tariffs)


def _tariff(home: Home, provider_id: str, model_id: str) -> Tariff:
    if not (provider := home.config.value.provider(provider_id)):
        return Tariff("unknown")
    typed = next((model for model in provider.models if model.id == model_id and model.price), None)
    return tariff_of(home, provider, typed or Model.model_construct(id=model_id))


def _price_records(db: sqlite3.Connection, tariffs: dict[Pair, Tariff]) -> None:
    for column, default in _OF_RECORDS.items():
        db.execute(f"ALTER TABLE records ADD COLUMN {column} DEFAULT {default}")
    db.execute(
        "CREATE TEMP TABLE tiers (provider_id, model, above, input, output, cached, cache_write, source, currency, "
        "PRIMARY KEY (provider_id, model, above)) WITHOUT ROWID"
    )
    rows = ((*pair, *tier, tariff.source, tariff.currency) for pair, tariff in tariffs.items() for tier in tariff.tiers)
    db.executemany("INSERT INTO tiers VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)
    db.execute(_PRICE)


def _price_days(db: sqlite3.Connection, tariffs: dict[Pair, Tariff]) -> None:
    """A day costs what its records do, and what the rest of its totals do, if some records are gone."""
    days = {(row[1], row[2], row[0]): Totals(*row[5:]) for row in db.execute("SELECT * FROM days")}
    db.execute("CREATE TEMP TABLE ends AS SELECT provider_id, model, last_used, day FROM days")
    db.execute("CREATE INDEX temp.by_end ON ends (provider_id, model, last_used, day)")
    recorded = {row[:3]: Totals(*row[3:]) for row in db.execute(_SUM)}
    gone = defaultdict[Pair, int](int)
    for key, totals in days.items():
        gone[key[:2]] += totals.requests - recorded.get(key, Totals()).requests
    for column in _OF_DAYS:
        db.execute(f"ALTER TABLE days ADD COLUMN {column} DEFAULT 0")
    changes = ", ".join(f"{column} = ?" for column in _OF_DAYS)
    for key, totals in days.items():
        found = recorded.get(key, Totals())
        if gone[key[:2]] > 0 and totals.requests > found.requests:
            rest = Totals._make(max(0, whole - part) for whole, part in zip(totals, found, strict=True))
            found = found.plus(_priced(rest, tariffs[key[:2]]))
        values = (*(getattr(found, column) for column in _OF_DAYS), *key)
        db.execute(f"UPDATE days SET {changes} WHERE provider_id = ? AND model = ? AND day = ?", values)


def _priced(totals: Totals, tariff: Tariff) -> Totals:
    """The costs alone, of requests of which only the sums are known."""
    if not (totals.all_input or totals.all_output):
        return Totals()
    requests = max(1, totals.successes, totals.unreported)
    usage = Usage(totals.all_input, totals.all_output, totals.cached, totals.cache_write)
    usage.estimated = totals.unreported > 0
    return Totals.of_cost(tariff.cost(usage, requests), requests)
