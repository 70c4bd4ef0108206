"""Makes a record of each request, however it ends."""

import logging
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from addi_desktop.activity.journal import Journal
from addi_desktop.activity.pricing import cost_of
from addi_desktop.activity.records import Outcome, Record, Try, pack, unpack
from addi_desktop.config.home import Home
from addi_desktop.config.types import Model, Provider
from addi_desktop.errors import AddiError, unexpected
from addi_desktop.i18n import Phrase
from addi_desktop.masking import scrub
from addi_desktop.system.clock import unique_time

if TYPE_CHECKING:
    from addi_desktop.activity.capture import Capture
    from addi_desktop.llm.request import Attempt, Request
    from addi_desktop.tools.types import FinishedCall

log = logging.getLogger(__name__)

#: How many of the latest records keep, in memory, their providers' own words, and how many their bodies.
KEPT_NOTES, KEPT_CAPTURES = 500, 20
_OUTCOMES: dict[str, Outcome] = {"answered": "ok", "failed": "error"}


class Recorder:
    def __init__(self, home: Home, journal: Journal) -> None:
        self.capturing = False
        self.under_way = 0
        self._home, self._journal = home, journal
        self._notes: dict[float, Sequence[object]] = {}
        self._captures: dict[float, Capture] = {}

    @contextmanager
    def recording(self, request: "Request") -> Iterator[Callable[[], None]]:
        """Surrounds a request, and gives a function to call at its first token."""
        began, clock, first = unique_time(), time.perf_counter(), list[float]()
        failure: Exception | None = None
        self.under_way += 1
        try:
            yield lambda: first.append(time.perf_counter() - clock)
        except Exception as error:
            failure = error
            raise
        finally:
            self.under_way -= 1
            answered = request.attempts and request.attempts[-1].outcome == "answered"
            outcome: Outcome = "error" if failure else "ok" if answered else "cancelled"
            provider, seconds = request.provider, time.perf_counter() - clock
            record = Record(began, request.client, request.model.id, outcome, False, provider.id, provider.name)
            try:
                self._finish(
                    record._replace(seconds=seconds, first_token=first[0] if first else None), request, failure
                )
            except Exception:
                log.exception("A request could not be recorded")

    def refused(self, client: str, asked: str, found: tuple[Provider, Model] | None, error: AddiError) -> None:
        """For a request that failed before it could be sent."""
        record = Record(unique_time(), client, found[1].id if found else scrub(asked[:100]), "error", code=error.code)
        if found:
            record = record._replace(provider_id=found[0].id, provider=found[0].name)
        self._add(record, [error.phrase])

    def tool_called(self, call: "FinishedCall") -> None:
        outcome: Outcome = "cancelled" if call.cancelled else "error" if call.result.is_error else "ok"
        if outcome == "error":
            _keep(self._notes, call.started, [call.result.text[-2000:]], KEPT_NOTES)
        self._journal.add(Record(call.started, call.mode, call.tool, outcome, is_tool=True, seconds=call.seconds))

    def notes(self, record: Record) -> list[str]:
        """What Addi did, and the cause and remedy of a failure."""
        return [scrub(str(note)) for note in self._notes.get(record.time) or unpack(record.notes)]

    def noted_times(self) -> list[float]:
        """Of the records whose `notes` have more words than are stored."""
        return list(self._notes)

    def captured(self, record: Record) -> "Capture | None":
        return self._captures.get(record.time)

    def set_capturing(self, capturing: bool) -> None:
        self.capturing = capturing
        self._captures.clear()

    def clear(self) -> None:
        self._notes.clear()
        self._captures.clear()
        self._journal.clear()

    def _finish(self, record: Record, request: "Request", failure: Exception | None) -> None:
        actions = request.actions
        notes, kinds = [action.detail for action in actions], [action.kind for action in actions]
        if failure:
            known = failure if isinstance(failure, AddiError) else unexpected(failure)
            notes.append(known.phrase)
            record = record._replace(code=known.code, status=getattr(failure, "status", 0))
        if self.capturing:
            from addi_desktop.activity.capture import capture

            _keep(self._captures, record.time, capture(request), KEPT_CAPTURES)
        if tries := [self._try(attempt) for attempt in request.attempts]:
            record = record.with_attempts(tries)
        if (record.provider_id, record.model) != (request.provider.id, request.model.id):
            record = record._replace(asked=request.model.public_id)
            kinds.append("switched")  # While a model rests, no attempt goes to it.
        self._add(record._replace(actions=" ".join(dict.fromkeys(kinds))), notes)

    def _try(self, attempt: "Attempt") -> Try:
        provider, outcome = attempt.target.provider, _OUTCOMES.get(attempt.outcome, "cancelled")
        key_name, seconds = attempt.key_name and scrub(attempt.key_name), round(attempt.seconds, 3)
        kept = Try(provider.id, provider.name, attempt.model.id, key_name, outcome, attempt.cause, seconds)
        if not attempt.is_billable:
            return kept
        used = attempt.usage
        return kept._replace(
            input=used.input,
            output=used.output,
            cached=used.cached,
            cache_write=used.cache_write,
            estimated=used.estimated,
            **cost_of(self._home, attempt)._asdict(),
        )

    def _add(self, record: Record, notes: list[Phrase]) -> None:
        if notes:
            _keep(self._notes, record.time, notes, KEPT_NOTES)
        self._journal.add(record._replace(notes=scrub(pack(notes)) if notes else ""))


def _keep(entries: dict[float, Any], key: float, value: object, most: int) -> None:
    entries[key] = value
    if len(entries) > most:
        del entries[next(iter(entries))]
