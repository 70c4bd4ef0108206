"""Takes records without waiting, and writes them on a thread of its own."""

import logging
import sqlite3
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress

from addi_desktop.activity.database import Database
from addi_desktop.activity.periods import Span, last_days
from addi_desktop.activity.records import Record, Totals
from addi_desktop.config.home import Home
from addi_desktop.errors import AddiError

log = logging.getLogger(__name__)

#: Records are gathered this long, so that a burst is one transaction.
GATHER_SECONDS = 0.25
#: If the disk is full or cannot keep up, the oldest of this many waiting records is dropped.
MOST_WAITING = 50_000
#: A conversion looks whether to go on after this many of SQLite's steps, some ten times a second.
CHECK_STEPS = 1_000_000


class Journal:
    """`changed` is called, from any thread, when the stored figures or `problem` change."""

    def __init__(self, home: Home, changed: Callable[[], None] = lambda: None) -> None:
        self.database = Database(home.paths.state / "stats" / "stats.db")
        self.problem: AddiError | None = None
        #: Goes up with every change, for those who show the figures.
        self.revision = 0
        self._home, self._changed = home, changed
        self._waiting: deque[Record] = deque(maxlen=MOST_WAITING)
        self._unwritten: deque[Record] = deque(maxlen=MOST_WAITING)
        self._wake, self._closing, self._writing = threading.Event(), threading.Event(), threading.Lock()
        self._thread: threading.Thread | None = None
        self._starting = threading.Lock()
        self._pruned: object = None
        self._today: tuple[Span | None, Totals] = None, Totals()
        self._last_calls: dict[str, float] = {}

    @property
    def today(self) -> Totals:
        """It never blocks. On a new day, or in a new time zone, the figures follow with the next change."""
        (now,), (span, totals) = last_days(1), self._today
        if span in (now, None):
            return totals
        self._today = now, Totals()
        self._write_soon()
        return Totals()

    def last_calls(self) -> dict[str, float]:
        """By client. It blocks. After the first time it reads only the latest hours, in which long requests end."""
        known = self._last_calls
        since = min(max(known.values(), default=0), time.time()) - 2 * 3600
        with suppress(AddiError):
            self._last_calls = known | self.database.last_calls(since)
        return self._last_calls

    def add(self, record: Record) -> None:
        self._waiting.append(record)
        self._write_soon()

    def flush(self) -> None:
        """Writes what waits, and applies the retention setting. It blocks, and never raises."""
        with self._writing:
            self._unwritten += [self._waiting.popleft() for _ in range(len(self._waiting))]
            (today,) = last_days(1)
            try:
                self.upgrade()
                self._prune(today)
                self.database.add(self._unwritten)
                self._unwritten.clear()
                self._today = today, self.database.sums([today])[0].totals
                self.problem = None
            except AddiError as error:
                if self._is_dispensable:
                    return
                if not self.problem:
                    log.warning("%s", error)
                self.problem = error
            self.revision += 1
        self._changed()

    def upgrade(self) -> None:
        """Converts the statistics of 0.1.0, if that has not been done. It blocks."""

        def convert(db: sqlite3.Connection) -> None:
            from addi_desktop.activity import upgrade

            db.set_progress_handler(lambda: self._is_dispensable, CHECK_STEPS)
            upgrade.convert(db, self._home)

        self.database.upgrade(convert)

    def clear(self) -> None:
        with self._writing:
            self._waiting.clear()
            self._unwritten.clear()
            self._pruned, self._last_calls = None, {}
            self.database.clear()
        self.flush()

    def close(self) -> None:
        self._closing.set()
        self._wake.set()
        if self._thread:
            self._thread.join()
        if self._waiting or self._unwritten:
            self.flush()

    @property
    def _is_dispensable(self) -> bool:
        """Addi is ending and has nothing to record, so a conversion can be left to the next start."""
        return self._closing.is_set() and not (self._waiting or self._unwritten)

    def _write_soon(self) -> None:
        self._wake.set()
        with self._starting:
            if not self._thread:
                self._thread = threading.Thread(target=self._run, name="journal", daemon=True)
                self._thread.start()

    def _prune(self, today: Span) -> None:
        config, days = self._home.config, self._home.config.stats_days
        # A config that cannot be read may ask for more than the default that stands in for it.
        if self._pruned == (today, days) or config.problem or self._home.state.problem:
            return
        if days != self._home.state.value.stats_days:
            self._home.set_state(stats_days=days)
        self.database.prune(days)
        self._pruned = today, days

    def _run(self) -> None:
        while self._wake.wait() and not self._closing.wait(GATHER_SECONDS):
            self._wake.clear()
            try:
                self.flush()
            except Exception:
                self._unwritten.clear()  # One of them may be the cause.
                log.exception("Records could not be written")
            if self._closing.is_set():
                return
