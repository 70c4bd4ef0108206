"""The SQLite file. Sums by day are kept as records arrive, so no page has to add up the records."""

import sqlite3
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import date, timedelta
from pathlib import Path
from typing import NamedTuple

from addi_desktop.activity.records import Record, Totals, Try
from addi_desktop.errors import AddiError, file_errors
from addi_desktop.i18n import Phrase
from addi_desktop.system.files import delete

VERSION = 2
#: How long to wait for another process that is upgrading the file.
UPGRADE_SECONDS = 120
_COLUMNS = ", ".join("id INTEGER PRIMARY KEY" if name == "id" else name for name in Record._fields)
_SUMS = ", ".join(Totals._fields)
_SCHEMA = f"""
    PRAGMA journal_mode = WAL;
    CREATE TABLE IF NOT EXISTS records ({_COLUMNS});
    CREATE INDEX IF NOT EXISTS by_time ON records (time);
    CREATE TABLE IF NOT EXISTS days (
        day, provider_id, model, provider, last_used, {_SUMS}, PRIMARY KEY (day, provider_id, model)
    ) WITHOUT ROWID;
    PRAGMA user_version = {VERSION};
"""
_INSERT = f"INSERT INTO records VALUES ({', '.join('?' * len(Record._fields))})"
_ADD = f"""
    INSERT INTO days VALUES ({", ".join("?" * (5 + len(Totals._fields)))})
    ON CONFLICT (day, provider_id, model) DO UPDATE
    SET provider = excluded.provider, last_used = max(last_used, excluded.last_used),
        {", ".join(f"{name} = {name} + excluded.{name}" for name in Totals._fields)}
"""
_SEARCHED = "client || ' ' || provider || ' ' || model || ' ' || code || ' ' || status || ' ' || actions"
_NAMES = ", ".join(f"'$[{Try._fields.index(name)}]'" for name in ("provider", "model", "key_name", "code"))
_SEARCHED_ATTEMPTS = f"""CASE WHEN asked = '' AND key_name = '' AND attempts = '' THEN '' ELSE
    ' ' || asked || ' ' || key_name || ' '
    || ifnull((SELECT group_concat(json_extract(value, {_NAMES})) FROM json_each(nullif(attempts, ''))), '')
END"""
FILTERS = {
    "all": "1",
    "requests": "NOT is_tool",
    "tools": "is_tool",
    "failures": "outcome = 'error'",
    "helped": "actions != ''",
}


class Day(NamedTuple):
    """One model's requests on one local day."""

    day: str
    provider_id: str
    model: str
    provider: str
    last_used: float
    totals: Totals


def day_of(moment: float) -> str:
    return time.strftime("%Y-%m-%d", time.localtime(moment))


def first_of_last(days: int | None) -> date:
    """The first day of a period that ends today. None is all time."""
    return date.fromordinal(max(1, date.today().toordinal() + 1 - days)) if days else date.min


def _before(day: str, days: int) -> str:
    return str(date.fromisoformat(day) - timedelta(days))


class Database:
    """Every method blocks and opens its own connection, so any thread or process may call it.

    Until `upgrade` is through with a file of version 1, it can be read, without costs, but not added to.
    """

    def __init__(self, path: Path) -> None:
        self.path = path

    def upgrade(self, add_costs: Callable[[sqlite3.Connection], None]) -> None:
        """One transaction, so a kill leaves version 1 whole, and readers do not wait."""
        with self._open(UPGRADE_SECONDS) as db:
            if _version(db) < VERSION:
                db.execute("BEGIN IMMEDIATE")
                if _version(db) < VERSION:  # Another process may have been first.
                    add_costs(db)
                    db.execute(f"PRAGMA user_version = {VERSION}")

    def add(self, records: Sequence[Record]) -> None:
        shares = (share for record in records if not record.is_tool for share in record.shares())
        with self._open() as db:
            db.executemany(_INSERT, records)
            db.executemany(
                _ADD, ((day_of(r.time), r.provider_id, r.model, r.provider, r.time, *totals) for r, totals in shares)
            )

    def records(self, kind: str = "all", search: str = "", limit: int = 200) -> list[Record]:
        """The newest first. Each word of `search` must be in the client, providers, models, codes or actions."""
        words = search.lower().split()[:10]
        values = (*words, limit)
        with self._open() as db:
            text = f"lower({_SEARCHED} || {_SEARCHED_ATTEMPTS})" if _version(db) > 1 else f"lower({_SEARCHED})"
            where = " AND ".join([FILTERS[kind], *[f"instr({text}, ?)"] * len(words)])
            rows = db.execute(f"SELECT * FROM records WHERE {where} ORDER BY id DESC LIMIT ?", values)
            return [Record(*row) for row in rows]

    def failures(self, since: float = 0, limit: int = 5) -> list[Record]:
        """The latest failed requests, the newest first. Verify's are left out: it provokes failures."""
        with self._open() as db:
            where = "outcome = 'error' AND NOT is_tool AND client != 'verify' AND time >= ?"
            rows = db.execute(f"SELECT * FROM records WHERE {where} ORDER BY time DESC LIMIT ?", (since, limit))
            return [Record(*row) for row in rows]

    def last_calls(self, since: float) -> dict[str, float]:
        """When each client's latest request began."""
        with self._open() as db:
            query = "SELECT client, max(time) FROM records WHERE time > ? AND NOT is_tool GROUP BY client"
            return dict(db.execute(query, (since,)))

    def days(self, since: str = "") -> list[Day]:
        with self._open() as db:
            rows = db.execute("SELECT * FROM days WHERE day >= ? ORDER BY day", (since,))
            return [Day._make((*row[:5], Totals(*row[5:]))) for row in rows]

    def prune(self, days: int) -> None:
        """Keeps today and the days before it, that many in all, and notes that Addi was used today.

        A clock that has jumped cannot be told from a long absence. So only days of use make a record older, and a
        jump in either direction counts as one. The days before the first one that was noted all count.
        """
        today = day_of(time.time())
        with self._open() as db:
            db.execute("CREATE TABLE IF NOT EXISTS used (number INTEGER PRIMARY KEY, day UNIQUE)")
            db.execute(
                "INSERT INTO used (day) SELECT date(time, 'unixepoch', 'localtime') FROM records "
                "WHERE NOT EXISTS (SELECT * FROM used) ORDER BY time DESC LIMIT 1"
            )
            db.execute("INSERT OR IGNORE INTO used (day) VALUES (?)", (today,))
            # One day more than asked for, since today may be the wrong one.
            used = [day for (day,) in db.execute("SELECT day FROM used ORDER BY number DESC LIMIT ?", (days + 1,))]
            first = min(_before(today, days - 1), _before(min(used), days + 1 - len(used)))
            db.execute("DELETE FROM records WHERE time < strftime('%s', ?, 'utc') + 0", (first,))
            db.execute("DELETE FROM days WHERE day < ?", (first,))

    def clear(self) -> None:
        """Deletes the files, which also works when they are damaged."""
        with file_errors(self.path):
            for suffix in ("", "-wal", "-shm"):
                delete(Path(f"{self.path}{suffix}"))

    @contextmanager
    def _open(self, patience: float = 10) -> Iterator[sqlite3.Connection]:
        try:
            self.path.parent.mkdir(exist_ok=True)
            with closing(sqlite3.connect(self.path, timeout=patience)) as db, db:
                if (version := _version(db)) > VERSION:
                    phrase = Phrase(
                        "{path} was written by a newer Addi and is left as it is. Update Addi.", path=self.path
                    )
                    raise AddiError("file_newer", phrase)
                db.executescript(f"{'' if version else _SCHEMA} PRAGMA synchronous = NORMAL;")
                yield db
        except (sqlite3.Error, OSError) as error:
            phrase = Phrase(
                "Statistics cannot be kept ({cause}). Requests are not affected. Free some disk space, or clear them.",
                cause=error,
            )
            raise AddiError("stats_failed", phrase) from error


def _version(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])
