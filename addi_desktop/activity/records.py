"""What is kept of one request or tool call, and the sums over many."""

import json
import re
from collections.abc import Iterable, Sequence
from functools import reduce
from typing import Any, Literal, NamedTuple

from addi_desktop.config.types import Currency
from addi_desktop.errors import AddiError
from addi_desktop.i18n import Phrase

#: The client of Verify & Detect's requests, as `llm/request.py` names it. Importing that would delay the launch.
VERIFY = "verify"
#: A reply that was written in less time than this came in one piece, and tells nothing of the speed.
SHORTEST_WRITING = 0.05
Outcome = Literal["ok", "error", "cancelled"]
#: "maker" is the catalogue's price at the model's maker, which stands in behind a relay.
PriceSource = Literal["reported", "typed", "catalogue", "maker", "plan", "local", "unknown"]
#: The values of a phrase that are Addi's or the config's. Any other text could quote a prompt or a reply.
_STORABLE = {"provider", "origin", "url", "variable", "field", "value", "seconds", "tool", "name"}


class Cost(NamedTuple):
    """Of one attempt or of several. Currencies are never converted.

    `priced_by` has each `PriceSource` that was used, and is empty if there was nothing to bill. `cost_estimated` means
    that an amount rests on estimated tokens.
    """

    usd: float = 0
    cny: float = 0
    priced_by: str = ""
    cost_estimated: bool = False

    def plus(self, other: "Cost") -> "Cost":
        sources = " ".join(dict.fromkeys(f"{self.priced_by} {other.priced_by}".split()))
        return Cost(self.usd + other.usd, self.cny + other.cny, sources, self.cost_estimated or other.cost_estimated)


class Try(NamedTuple):
    """What is kept of one attempt. Its place in a row is stored, so a new field goes last."""

    provider_id: str
    provider: str
    model: str
    key_name: str
    outcome: Outcome
    code: str
    seconds: float
    input: int = 0
    output: int = 0
    cached: int = 0
    cache_write: int = 0
    estimated: bool = False
    usd: float = 0
    cny: float = 0
    priced_by: str = ""
    cost_estimated: bool = False

    @property
    def cost(self) -> Cost:
        return Cost(self.usd, self.cny, self.priced_by, self.cost_estimated)


class Record(NamedTuple):
    """A request to `model`, or with `is_tool` a call of the tool of that name. Times are in seconds.

    `actions` are the kinds of what Addi did, and `notes` is that and any error as `pack` writes them.
    `estimated` means that the provider did not report the tokens. Four fields after `id` are those of `Cost`.

    The provider, model and key are those of the last attempt, and `asked` is the model that it stood in for, if any.
    Tokens and cost are those of all attempts. `attempts` has their rows as JSON, if there were several.
    """

    time: float
    client: str
    model: str
    outcome: Outcome
    is_tool: bool = False
    provider_id: str = ""
    provider: str = ""
    code: str = ""
    status: int = 0
    seconds: float = 0
    first_token: float | None = None
    input: int = 0
    output: int = 0
    cached: int = 0
    cache_write: int = 0
    estimated: bool = False
    actions: str = ""
    notes: str = ""
    id: int | None = None
    usd: float = 0
    cny: float = 0
    priced_by: str = ""
    cost_estimated: bool = False
    asked: str = ""
    key_name: str = ""
    attempts: str = ""

    @property
    def cost(self) -> Cost:
        return Cost(self.usd, self.cny, self.priced_by, self.cost_estimated)

    @property
    def tries(self) -> list[Try]:
        """Empty unless there were several."""
        return [Try(*row) for row in json.loads(self.attempts)] if self.attempts else []

    def with_attempts(self, tries: Sequence[Try]) -> "Record":
        rows = json.dumps(tries, ensure_ascii=False, separators=(",", ":")) if tries[1:] else ""
        return self._after(tries)._replace(attempts=rows)

    def _after(self, tries: Sequence[Try]) -> "Record":
        """This request, if these were its attempts."""
        last = tries[-1]
        return self._replace(
            provider_id=last.provider_id,
            provider=last.provider,
            model=last.model,
            key_name=last.key_name,
            input=sum(one.input for one in tries),
            output=sum(one.output for one in tries),
            cached=sum(one.cached for one in tries),
            cache_write=sum(one.cache_write for one in tries),
            estimated=any(one.estimated for one in tries),
            **reduce(Cost.plus, (one.cost for one in tries))._asdict(),
        )

    def shares(self) -> list[tuple["Record", "Totals"]]:
        """What it adds to the totals of each model that was tried. The request itself counts at the last one."""
        by_model: dict[tuple[str, str], list[Try]] = {}
        for one in self.tries:
            by_model.setdefault((one.provider_id, one.model), []).append(one)
        if len(by_model) < 2:
            return [(self, Totals.of(self, self.pace))]
        last = self._after(by_model.pop((self.provider_id, self.model)))
        lost = sum(one.seconds for tries in by_model.values() for one in tries)
        failed = (self._after(tries)._replace(outcome="error") for tries in by_model.values())
        return [
            *((share, Totals.of(share, Pace())._replace(requests=0, errors=1, passed_on=1)) for share in failed),
            (last, Totals.of(last._replace(seconds=max(0, self.seconds - lost)), self.pace)),
        ]

    @property
    def pace(self) -> "Pace":
        """Of the last attempt alone: earlier ones, and the waits between them, say nothing of its provider's speed."""
        last = self.tries[-1] if self.attempts else self
        if self.first_token is None or (waited := self.first_token - (self.seconds - last.seconds)) < 0:
            return Pace()
        writing = self.seconds - self.first_token
        return Pace(1, waited, *((last.output, writing) if writing > SHORTEST_WRITING and last.output > 1 else ()))

    @property
    def speed(self) -> float | None:
        return Totals(**self.pace._asdict()).speed


class Pace(NamedTuple):
    """How long `timed` replies took to begin, and how many tokens were then written in how long."""

    timed: int = 0
    waiting_seconds: float = 0
    written: int = 0
    writing_seconds: float = 0


class Label(NamedTuple):
    """What a record shares with many others: its words, without its figures.

    `tried` has the provider, model, key and code of each attempt, as JSON, if there were several.
    """

    is_tool: bool
    client: str
    provider_id: str
    provider: str
    model: str
    asked: str
    key_name: str
    outcome: Outcome
    code: str
    status: int
    actions: str
    notes: str
    tried: str

    @classmethod
    def of(cls, record: Record) -> "Label":
        tried = sorted({(one.provider, one.model, one.key_name, one.code) for one in record.tries})
        names = (getattr(record, name) for name in cls._fields[:-2])
        return cls._make((*names, without_figures(record.notes), json.dumps(tried) if tried else ""))

    @property
    def is_verify(self) -> bool:
        return self.client == VERIFY and not self.is_tool

    @property
    def is_failure(self) -> bool:
        """Of a request that somebody waited for. Verify provokes failures."""
        return self.outcome == "error" and not self.is_tool and not self.is_verify


class Totals(NamedTuple):
    """Sums over requests. The token counts are those reported; estimates for the `unreported` requests are apart.

    `priced`, `unpriced` and `estimated_costs` count requests. One that used no tokens is in none of them.
    `passed_on` are requests that failed here and went on to another model. They are among `errors`, but not `requests`.
    Verify's requests count with their tokens and cost, but not their `Pace`, and their failures are `verify_errors`.
    """

    requests: int = 0
    successes: int = 0
    errors: int = 0
    input: int = 0
    output: int = 0
    cached: int = 0
    cache_write: int = 0
    unreported: int = 0
    estimated_input: int = 0
    estimated_output: int = 0
    success_seconds: float = 0
    usd: float = 0
    cny: float = 0
    priced: int = 0
    unpriced: int = 0
    estimated_costs: int = 0
    passed_on: int = 0
    verify_errors: int = 0
    timed: int = 0
    waiting_seconds: float = 0
    written: int = 0
    writing_seconds: float = 0

    @classmethod
    def of_cost(cls, cost: Cost, requests: int = 1) -> "Totals":
        sources = set(cost.priced_by.split())
        return cls(
            usd=cost.usd,
            cny=cost.cny,
            priced=requests * bool(sources - {"unknown"}),
            unpriced=requests * ("unknown" in sources),
            estimated_costs=requests * cost.cost_estimated,
        )

    @classmethod
    def of(cls, record: Record, pace: Pace) -> "Totals":
        ok, failed, is_verify = record.outcome == "ok", record.outcome == "error", record.client == VERIFY
        counts = cls.of_cost(record.cost)._replace(
            requests=1,
            successes=ok,
            errors=failed and not is_verify,
            verify_errors=failed and is_verify,
            success_seconds=record.seconds * ok,
            **(pace if ok and not is_verify else Pace())._asdict(),
        )
        if record.estimated:
            return counts._replace(unreported=1, estimated_input=record.input, estimated_output=record.output)
        return counts._replace(
            input=record.input, output=record.output, cached=record.cached, cache_write=record.cache_write
        )

    def plus(self, other: "Totals") -> "Totals":
        return Totals._make(a + b for a, b in zip(self, other, strict=True))

    @property
    def amounts(self) -> dict[Currency, float]:
        """Empty if nothing had a price, which is not the same as free."""
        amounts: dict[Currency, float] = {"USD": self.usd, "CNY": self.cny}
        amounts = {code: round(amount, 9) for code, amount in amounts.items() if amount}
        return amounts or ({"USD": 0} if self.priced else {})

    @property
    def failed(self) -> int:
        """The requests whose client got an error."""
        return self.errors - self.passed_on

    @property
    def all_input(self) -> int:
        return self.input + self.estimated_input

    @property
    def all_output(self) -> int:
        return self.output + self.estimated_output

    @property
    def error_rate(self) -> float | None:
        return self.errors / asked if (asked := self.requests + self.passed_on) else None

    @property
    def hit_rate(self) -> float | None:
        return self.cached / self.input if self.input else None

    @property
    def latency(self) -> float | None:
        return self.success_seconds / self.successes if self.successes else None

    @property
    def first_token(self) -> float | None:
        return self.waiting_seconds / self.timed if self.timed else None

    @property
    def speed(self) -> float | None:
        """Output tokens a second."""
        return self.written / self.writing_seconds if self.writing_seconds else None


def total(parts: Iterable[Totals]) -> Totals:
    return Totals(*map(sum, zip(*parts, strict=True)))


def pack(phrases: list[Phrase]) -> str:
    """As JSON, so that they can be worded in whatever language the user has later."""

    def plain(value: Any, name: str = "") -> Any:
        if isinstance(value, Phrase | AddiError):
            phrase = value.phrase if isinstance(value, AddiError) else value
            return [phrase.source, {key: plain(inner, key) for key, inner in phrase.values.items()}]
        return value if isinstance(value, int | float) else str(value)[:200] if name in _STORABLE else "…"

    return json.dumps([plain(phrase) for phrase in phrases]) if phrases else ""


def without_figures(notes: str) -> str:
    """Packed notes with 0 for each number, such as a wait."""
    return re.sub(r'(?<=": )[\d.]+', "0", notes)


def unpack(notes: str) -> list[Phrase]:
    def revived(value: Any) -> Any:
        return Phrase(value[0], **{k: revived(v) for k, v in value[1].items()}) if isinstance(value, list) else value

    return [revived(entry) for entry in json.loads(notes or "[]")]
