"""Days and hours in the time zone of the moment. A day can have 23 or 25 hours."""

import time
from datetime import date, datetime, timedelta
from itertools import pairwise
from typing import NamedTuple

from addi_desktop.system import time_zone

#: Windows has no local time before 1970.
EARLIEST = date(1971, 1, 1)


class Span(NamedTuple):
    """In seconds since the epoch, without its `end`."""

    begin: float
    end: float

    def hours(self) -> list["Span"]:
        return [Span(begin, min(begin + 3600, self.end)) for begin in range(int(self.begin), int(self.end), 3600)]


def today() -> date:
    time_zone.refresh()
    return date.fromtimestamp(time.time())


def midnight(day: date) -> float:
    """When the day begins."""
    return datetime(day.year, day.month, day.day).timestamp()


def last_days(count: int) -> list[Span]:
    """They end with today."""
    last = today()
    return [Span(*ends) for ends in pairwise(midnight(last + timedelta(n)) for n in range(1 - count, 2))]
