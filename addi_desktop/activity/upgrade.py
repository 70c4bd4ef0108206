"""Converts the statistics of version 1, which hold no cost and are summed by day. They get today's prices.

SQLite itself does the work. A million calls back into Python would compete with the window and with
replies for the interpreter.
"""

import sqlite3

from addi_desktop.activity import schema
from addi_desktop.activity.pricing import Tariff, tariff_of
from addi_desktop.activity.records import SHORTEST_WRITING, Label, Totals, without_figures
from addi_desktop.config.home import Home
from addi_desktop.config.types import Model
from addi_desktop.llm.events import Usage

#: A provider's id and a model's.
Pair = tuple[str, str]

_OF_RECORDS = {"usd": "0", "cny": "0", "priced_by": "''", "cost_estimated": "0"}
_OF_RECORDS |= {"asked": "''", "key_name": "''", "attempts": "''"}
_OF_RECORDS |= {"label INTEGER": "0"}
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
#: As `Label.of`.
_LABEL = ", ".join(f"records.{name}" for name in Label._fields[:-2])
_LABEL += ", CASE records.notes WHEN '' THEN '' ELSE without_figures(records.notes) END, ''"
_TIMED = "outcome = 'ok' AND client != 'verify' AND first_token IS NOT NULL"
_WROTE = f"{_TIMED} AND seconds - first_token > {SHORTEST_WRITING} AND output > 1"
#: As `Totals.of`.
_TOTALS = f"""
    count(*), sum(outcome = 'ok'), sum(outcome = 'error' AND client != 'verify'),
    sum(input * (NOT estimated)), sum(output * (NOT estimated)),
    sum(cached * (NOT estimated)), sum(cache_write * (NOT estimated)),
    sum(estimated), sum(input * estimated), sum(output * estimated), sum(seconds * (outcome = 'ok')),
    total(usd), total(cny), sum(priced_by NOT IN ('', 'unknown')), sum(priced_by = 'unknown'), sum(cost_estimated),
    0, sum(outcome = 'error' AND client = 'verify'), sum({_TIMED}), total(first_token * ({_TIMED})),
    sum(output * ({_WROTE})), total((seconds - first_token) * ({_WROTE}))
"""
_SUM = f"""
    INSERT INTO sums SELECT CAST(time / {schema.QUARTER} AS INTEGER) * {schema.QUARTER} AS start,
        provider_id, model, client, provider, max(time), {_TOTALS}
    FROM records WHERE NOT is_tool GROUP BY start, provider_id, model, client
"""
#: Models whose days count more requests than there are records.
_OUTLIVED = """
    SELECT provider_id, model FROM (
        SELECT provider_id, model, requests FROM days UNION ALL SELECT provider_id, model, -requests FROM sums
    ) GROUP BY provider_id, model HAVING sum(requests) > 0
"""


def convert(db: sqlite3.Connection, home: Home) -> None:
    """Within the caller's transaction."""
    if not home.config.value.providers:
        home.config.check()  # Pricing by a config that cannot be read would leave every record without a price.
    pairs = db.execute("SELECT provider_id, model FROM days UNION SELECT provider_id, model FROM records")
    tariffs = {pair: _tariff(home, *pair) for pair in pairs}
    _price_records(db, tariffs)
    db.create_function("without_figures", 1, without_figures, deterministic=True)
    for statement in (
        schema.LABELS,
        f"INSERT OR IGNORE INTO labels ({schema.LABEL}) SELECT {_LABEL} FROM records",
        f"UPDATE records SET label = (SELECT id FROM labels WHERE ({schema.LABEL}) = ({_LABEL}))",
        *(schema.SUMS, _SUM, *schema.INDEXES),
    ):
        db.execute(statement)
    for pair in db.execute(_OUTLIVED).fetchall():
        _keep_days(db, pair, tariffs[pair])
    db.execute("DROP TABLE days")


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


def _keep_days(db: sqlite3.Connection, pair: Pair, tariff: Tariff) -> None:
    """What a day counts beyond its records goes to the time of its last use, and to an unknown client.

    A record's day is the first whose last use is not before it, whatever the time zone was then.
    """
    earlier, of_pair = 0, "WHERE provider_id = ? AND model = ?"
    for day in db.execute(f"SELECT * FROM days {of_pair} ORDER BY last_used", pair).fetchall():
        provider, last_used, whole = day[3], day[4], Totals(*day[5:])
        query = f"SELECT {_TOTALS} FROM records {of_pair} AND NOT is_tool AND time > ? AND time <= ?"
        found = Totals._make(value or 0 for value in db.execute(query, (*pair, earlier, last_used)).fetchone())
        if whole.requests > found.requests:
            found = found._replace(errors=found.errors + found.verify_errors)
            rest = Totals._make(max(0, a - b) for a, b in zip(whole, found, strict=True))
            db.execute(schema.ADD_SUMS, (last_used, *pair, "?", provider, *rest.plus(_priced(rest, tariff))))
        earlier = last_used


def _priced(totals: Totals, tariff: Tariff) -> Totals:
    """The costs alone, of requests of which only the sums are known."""
    if not (totals.all_input or totals.all_output):
        return Totals()
    requests = max(1, totals.successes, totals.unreported)
    usage = Usage(totals.all_input, totals.all_output, totals.cached, totals.cache_write)
    usage.estimated = totals.unreported > 0
    return Totals.of_cost(tariff.cost(usage, requests), requests)
