"""The tables of the statistics.

`sums` has the totals of each quarter of an hour, so that nothing has to add up the records. Every time zone's days and
hours begin at one, so they stay right when the zone changes.

`labels` has each combination of names and outcomes once. A search reads those, in place of the records.
"""

from addi_desktop.activity.records import Label, Record, Totals

VERSION = 2
QUARTER = 900
RECORD, LABEL, TOTALS = (", ".join(kind._fields) for kind in (Record, Label, Totals))
_COLUMNS = ", ".join("id INTEGER PRIMARY KEY" if name == "id" else name for name in Record._fields)

RECORDS = f"CREATE TABLE IF NOT EXISTS records ({_COLUMNS}, label INTEGER)"
LABELS = f"CREATE TABLE IF NOT EXISTS labels (id INTEGER PRIMARY KEY, {LABEL}, UNIQUE ({LABEL}))"
SUMS = f"""
    CREATE TABLE IF NOT EXISTS sums (
        start, provider_id, model, client, provider, last_used, {TOTALS},
        PRIMARY KEY (start, provider_id, model, client)
    ) WITHOUT ROWID
"""
INDEXES = (
    "CREATE INDEX IF NOT EXISTS by_time ON records (time)",
    "CREATE INDEX IF NOT EXISTS by_label ON records (label, time)",
    "CREATE INDEX IF NOT EXISTS verified ON sums (start) WHERE client = 'verify'",
)


def _marks(count: int) -> str:
    return ", ".join("?" * count)


ADD_LABEL = f"INSERT OR IGNORE INTO labels ({LABEL}) VALUES ({_marks(len(Label._fields))})"
#: Takes a record's values and then its label's.
ADD_RECORD = f"""
    INSERT INTO records ({RECORD}, label)
    SELECT {_marks(len(Record._fields))}, id FROM labels WHERE ({LABEL}) = ({_marks(len(Label._fields))})
"""
#: Takes a time, the three names of the key, the provider's name and the totals.
ADD_SUMS = f"""
    INSERT INTO sums
    VALUES (CAST(?1 / {QUARTER} AS INTEGER) * {QUARTER}, ?2, ?3, ?4, ?5, ?1, {_marks(len(Totals._fields))})
    ON CONFLICT (start, provider_id, model, client) DO UPDATE
    SET provider = excluded.provider, last_used = max(last_used, excluded.last_used),
        {", ".join(f"{name} = {name} + excluded.{name}" for name in Totals._fields)}
"""
