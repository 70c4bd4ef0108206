"""The SQLite file of records and their sums."""

import json
import math
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import date, timedelta
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from addi_desktop.activity import schema
from addi_desktop.activity.periods import EARLIEST, Span, midnight, today
from addi_desktop.activity.records import Label, Record, Totals
from addi_desktop.activity.schema import RECORD, VERSION
from addi_desktop.errors import AddiError, file_errors
from addi_desktop.i18n import Phrase
from addi_desktop.system.files import delete

T = TypeVar("T")
#: How long to wait for another process that is upgrading the file.
UPGRADE_SECONDS = 120
_CREATE = (
    "PRAGMA journal_mode = WAL",
    *(schema.RECORDS, schema.LABELS, schema.SUMS, *schema.INDEXES),
    f"PRAGMA user_version = {VERSION}",
)
_SUMS = ", ".join(f"ifnull(sum({name}), 0)" for name in Totals._fields)
_TOTALS = f"SELECT {_SUMS} FROM sums WHERE start >= ? AND start < ?"
#: Beside one `max`, SQLite takes the other plain columns from that row: here the provider's latest name.
_SHARES = f"""
    SELECT provider_id, model, client, provider, max(last_used), {_SUMS} FROM sums WHERE start >= ? AND start < ?
    GROUP BY provider_id, model, client ORDER BY max(last_used)
"""
_COUNT = "SELECT count(*) FROM records WHERE time >= ? AND time < ?"
_OF_LABELS = "INDEXED BY by_label WHERE label IN (SELECT value FROM json_each(?))"


class Share(NamedTuple):
    """What one client used of one model."""

    provider_id: str
    model: str
    client: str
    provider: str
    last_used: float
    totals: Totals


class Sums(NamedTuple):
    span: Span
    totals: Totals


class Database:
    """Every method blocks and opens its own connection, so any thread or process may call it.

    Until `upgrade` is through with a file of version 1, it reads as empty and cannot be added to.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self._kept: dict[tuple[str, Sequence[float]], tuple[object, Any]] = {}

    def upgrade(self, convert: Callable[[sqlite3.Connection], None]) -> None:
        """One transaction, so a kill leaves version 1 whole, and readers do not wait."""
        with self._open(UPGRADE_SECONDS) as db:
            if _version(db) < VERSION:
                db.execute("BEGIN IMMEDIATE")
                if _version(db) < VERSION:  # Another process may have been first.
                    convert(db)
                    db.execute(f"PRAGMA user_version = {VERSION}")

    def add(self, records: Sequence[Record]) -> None:
        labels = [Label.of(record) for record in records]
        shares = (share for record in records if not record.is_tool for share in record.shares())
        with self._open() as db:
            db.executemany(schema.ADD_LABEL, set(labels))
            db.executemany(schema.ADD_RECORD, (record + label for record, label in zip(records, labels, strict=True)))
            db.executemany(
                schema.ADD_SUMS, ((r.time, r.provider_id, r.model, r.client, r.provider, *t) for r, t in shares)
            )

    def labels(self) -> dict[int, Label]:
        def made(rows: Iterable[Any]) -> dict[int, Label]:
            return {row[0]: Label._make(row[1:]) for row in rows}

        return self._keeping("SELECT * FROM labels", "SELECT count(*), max(id) FROM labels", [()], made)[0]

    def records(self, labels: Sequence[int] | None = None, limit: int = 200, before: float = math.inf) -> list[Record]:
        """Those with any of the labels. The one that began last is first."""
        where, values = ("WHERE", ()) if labels is None else (f"{_OF_LABELS} AND", (json.dumps(labels),))
        ids = f"SELECT id FROM records {where} time < ? ORDER BY time DESC LIMIT ?"
        query = f"SELECT {RECORD} FROM records WHERE id IN ({ids}) ORDER BY time DESC"
        return [Record._make(row) for row in self._read(query, *values, before, limit)]

    def records_at(self, times: Sequence[float]) -> list[Record]:
        query = f"SELECT {RECORD} FROM records WHERE time IN ({', '.join('?' * len(times))})"
        return [Record._make(row) for row in self._read(query, *times)]

    def latest(self, labels: Sequence[int], span: Span) -> list[tuple[Record, int]]:
        """For each of the labels that occurs in the span: its latest record, and how many it has."""
        query = f"""
            SELECT {RECORD}, count FROM records JOIN (
                SELECT id, max(time), count(*) AS count FROM records
                {_OF_LABELS} AND time >= ? AND time < ? GROUP BY label
            ) USING (id) ORDER BY time DESC
        """
        return [(Record._make(row[:-1]), row[-1]) for row in self._read(query, json.dumps(labels), *span)]

    def last_calls(self, since: float) -> dict[str, float]:
        """When each client's latest request began."""
        query = "SELECT client, max(last_used) FROM sums WHERE start > ? GROUP BY client"
        return dict(self._read(query, since - schema.QUARTER))

    def first_day(self) -> date:
        """Of the sums, or today if there are none."""
        found = self._read("SELECT start FROM sums ORDER BY start LIMIT 1")
        return max(date.fromtimestamp(found[0][0]), EARLIEST) if found else today()

    def sums(self, spans: Sequence[Span]) -> list[Sums]:
        return list(map(Sums, spans, self._keeping(_TOTALS, _COUNT, spans, lambda rows: Totals(*next(iter(rows), ())))))

    def shares(self, spans: Sequence[Span]) -> list[Share]:
        """Of one span after the other, each in the order of their last use."""
        return list(chain(*self._keeping(_SHARES, _COUNT, spans, lambda rows: list(map(_share, rows)))))

    def verified(self, span: Span) -> list[Share]:
        """Verify's shares of each quarter of an hour that was last used in the span, the latest first."""
        query = f"""
            SELECT provider_id, model, client, provider, last_used, {schema.TOTALS} FROM sums INDEXED BY verified
            WHERE client = 'verify' AND start > ?1 - {schema.QUARTER} AND last_used >= ?1 AND last_used < ?2
            ORDER BY last_used DESC
        """
        return [_share(row) for row in self._read(query, *span)]

    def prune(self, days: int) -> None:
        """Keeps today and the days before it, that many in all, and notes that Addi was used today.

        A clock that has jumped cannot be told from a long absence. So only days of use make a record older, and a
        jump in either direction counts as one. The days before the first one that was noted all count.
        """
        now = today()
        with self._open() as db:
            db.execute("CREATE TABLE IF NOT EXISTS used (number INTEGER PRIMARY KEY, day UNIQUE)")
            db.execute(
                "INSERT INTO used (day) SELECT date(time, 'unixepoch', 'localtime') FROM records "
                "WHERE NOT EXISTS (SELECT * FROM used) ORDER BY time DESC LIMIT 1"
            )
            db.execute("INSERT OR IGNORE INTO used (day) VALUES (?)", (str(now),))
            # One day more than asked for, since today may be the wrong one.
            used = [day for (day,) in db.execute("SELECT day FROM used ORDER BY number DESC LIMIT ?", (days + 1,))]
            first = min(now - timedelta(days - 1), date.fromisoformat(min(used)) - timedelta(days + 1 - len(used)))
            begin = midnight(max(first, EARLIEST))
            db.execute("DELETE FROM sums WHERE start < ?", (begin,))
            if db.execute("DELETE FROM records WHERE time < ?", (begin,)).rowcount:
                db.execute("DELETE FROM labels WHERE NOT EXISTS (SELECT * FROM records WHERE label = labels.id)")
        self._kept = {}

    def clear(self) -> None:
        """Deletes the files, which also works when they are damaged."""
        with file_errors(self.path):
            for suffix in ("", "-wal", "-shm"):
                delete(Path(f"{self.path}{suffix}"))
        self._kept = {}

    def _read(self, query: str, *values: object) -> list[Any]:
        with self._open() as db:
            return db.execute(query, values).fetchall() if _version(db) == VERSION else []

    def _keeping(
        self, query: str, check: str, each: Sequence[Sequence[float]], make: Callable[[Iterable[Any]], T]
    ) -> list[T]:
        """The query's result for each of the values. It runs again only if the result of `check` has changed."""
        results, kept = [], self._kept
        with self._open() as db:
            if _version(db) < VERSION:
                return [make(()) for _ in each]
            for values in each:
                state, key = db.execute(check, values).fetchone(), (query, values)
                if key not in kept or kept[key][0] != state:
                    kept[key] = state, make(db.execute(query, values))
                results.append(kept[key][1])
        return results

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
                db.executescript(";".join([*(() if version else _CREATE), "PRAGMA synchronous = NORMAL"]))
                yield db
        except (sqlite3.Error, OSError) as error:
            phrase = Phrase(
                "Statistics cannot be kept ({cause}). Requests are not affected. Free some disk space, or clear them.",
                cause=error,
            )
            raise AddiError("stats_failed", phrase) from error


def _share(row: Sequence[Any]) -> Share:
    return Share._make((*row[:5], Totals._make(row[5:])))


def _version(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])
