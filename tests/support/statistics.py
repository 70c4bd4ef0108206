"""Statistics as 0.1.0 kept them."""

import sqlite3
from contextlib import closing

from addi_desktop.activity.records import Record, Totals


def as_version_1(path, *statements):
    """Takes the later columns out of a database, and then runs the statements on it."""
    later = {"records": Record._fields[19:], "days": Totals._fields[11:]}
    drops = [f"ALTER TABLE {table} DROP COLUMN {column}" for table, columns in later.items() for column in columns]
    with closing(sqlite3.connect(path)) as db:
        db.executescript(";".join([*drops, "PRAGMA user_version = 1", *statements]))
