"""Finds records by the words that are shown for them, in either language."""

import json
import math
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from addi_desktop.activity.database import Database, Share
from addi_desktop.activity.periods import Span
from addi_desktop.activity.recorder import Recorder
from addi_desktop.activity.records import VERIFY, Label, Outcome, Record, Totals, total, unpack
from addi_desktop.activity.schema import QUARTER
from addi_desktop.activity.wording import ACTIONS, OUTCOMES, client_name, subject
from addi_desktop.config.types import Config
from addi_desktop.i18n import Phrase, in_chinese
from addi_desktop.llm.errors import cause_of

FILTERS: dict[str, Callable[[Label], bool]] = {
    "all": lambda label: not label.is_verify,
    "requests": lambda label: not (label.is_tool or label.is_verify),
    "tools": lambda label: label.is_tool,
    "failures": lambda label: label.outcome == "error" and not label.is_verify,
    "helped": lambda label: bool(label.actions) and not label.is_verify,
    "verify": lambda label: label.is_verify,
}


class Query(NamedTuple):
    """`kind` is one of `FILTERS`. Every word of `text` must be there."""

    kind: str = "all"
    text: str = ""
    limit: int = 200
    before: float = math.inf


class VerifyRun(NamedTuple):
    """Verify's requests of one sitting. `time` is that of the last."""

    time: float
    models: tuple[str, ...]
    providers: tuple[str, ...]
    totals: Totals


class Failure(NamedTuple):
    """The latest of `times` requests that failed alike."""

    record: Record
    times: int


def find(database: Database, recorder: Recorder, config: Config, query: Query) -> list[Record | VerifyRun]:
    """The latest first, and with their providers' present names. Among everything, Verify's are one line a sitting."""
    words, wanted, names = _folded(query.text).split(), FILTERS[query.kind], _names(config)

    folded = {provider_id: _folded(name) for provider_id, name in names.items()}

    def matches(label: Label, more: str = "") -> bool:
        return wanted(label) and (
            not words or _has(words, f"{_text(label)} {folded.get(label.provider_id, '')} {more}")
        )

    labels = [number for number, label in database.labels().items() if matches(label)]
    records = set(database.records(labels, query.limit, query.before))
    if words:  # A provider's own words are only in memory.
        noted = database.records_at([moment for moment in recorder.noted_times() if moment < query.before])
        records.update(record for record in noted if matches(Label.of(record), _in_both(recorder.notes(record))))
    found: list[Record | VerifyRun] = [_renamed(record, names) for record in records]
    if query.kind == "all":
        since = min(record.time for record in records) if len(records) >= query.limit else 0
        runs = _runs(database.verified(Span(since - 4 * QUARTER, query.before)), names)
        found += [run for run in runs if _has(words, _in_both([client_name(VERIFY), *run.models, *run.providers]))]
    return sorted(found, key=lambda line: line.time, reverse=True)[: query.limit]


def failures(database: Database, config: Config, span: Span) -> list[Failure]:
    """By provider, model and cause, the latest first."""
    labels, names = [number for number, label in database.labels().items() if label.is_failure], _names(config)
    alike: dict[tuple[str, str, str], Failure] = {}
    for record, count in database.latest(labels, span):
        key = record.provider_id, record.model, record.code
        latest, times = alike.get(key, (_renamed(record, names), 0))
        alike[key] = Failure(latest, times + count)
    return list(alike.values())


def _runs(shares: Iterable[Share], names: dict[str, str]) -> list[VerifyRun]:
    """A pause of more than a quarter of an hour ends a sitting."""
    sittings: list[list[Share]] = []
    for share in shares:
        if not sittings or sittings[-1][-1].last_used - share.last_used > QUARTER:
            sittings.append([])
        sittings[-1].append(share)
    return [
        VerifyRun(
            sitting[0].last_used,
            tuple(model for _, model in dict.fromkeys((share.provider_id, share.model) for share in sitting)),
            tuple(dict.fromkeys(names.get(share.provider_id, share.provider) for share in sitting)),
            total(share.totals for share in sitting),
        )
        for sitting in sittings
    ]


def _names(config: Config) -> dict[str, str]:
    return {provider.id: provider.name for provider in config.providers}


def _renamed(record: Record, names: dict[str, str]) -> Record:
    return record._replace(provider=names.get(record.provider_id, record.provider))


def _has(words: Sequence[str], text: str) -> bool:
    return all(word in text for word in words)


@lru_cache(maxsize=100_000)
def _text(label: Label) -> str:
    told = _told(label.client, label.outcome, label.code, label.status, label.actions, label.notes, label.tried)
    return f"{_in_both([subject(label), label.provider, label.key_name])} {told}"


@lru_cache(maxsize=1000)
def _told(client: str, outcome: Outcome, code: str, status: int, actions: str, notes: str, tried: str) -> str:
    """The words that the labels of many models share."""
    words = [client_name(client), OUTCOMES[outcome], cause_of(code), f"HTTP {status}" * bool(status)]
    for *names, cause in json.loads(tried or "[]"):
        words += [*names, cause_of(cause)]
    return _in_both([*words, *(ACTIONS[kind] for kind in actions.split()), *unpack(notes)])


def _in_both(words: Iterable[object]) -> str:
    return " ".join(
        f"{_templates(word.source)} {_in_both(word.values.values())}"
        if isinstance(word, Phrase)
        else _folded(str(word))
        for word in words
    )


@lru_cache(maxsize=1000)
def _templates(source: str) -> str:
    return _folded(re.sub(r"\{.*?\}", " ", f"{source} {in_chinese(source)}"))


@lru_cache(maxsize=10_000)
def _folded(text: str) -> str:
    """Without case, without a Chinese keyboard's wide forms, and without the marks that join a line's words."""
    return re.sub("[·→:,()“”。]", " ", unicodedata.normalize("NFKC", text).casefold())
