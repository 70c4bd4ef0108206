"""What is kept of one request or tool call, and the sums over many."""

import json
from collections.abc import Sequence
from functools import reduce
from typing import Any, Literal, NamedTuple

from addi_desktop.config.types import Currency
from addi_desktop.errors import AddiError
from addi_desktop.i18n import Phrase

Outcome = Literal["ok", "error", "cancelled"]
#: "maker" is the catalogue's price at the model's maker, which stands in behind a relay.
PriceSource = Literal["reported", "typed", "catalogue", "maker", "plan", "unknown"]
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
            return [(self, Totals.of(self))]
        last = self._after(by_model.pop((self.provider_id, self.model)))
        lost = sum(one.seconds for tries in by_model.values() for one in tries)
        failed = (self._after(tries)._replace(outcome="error") for tries in by_model.values())
        return [
            *((share, Totals.of(share)._replace(requests=0, passed_on=1)) for share in failed),
            (last, Totals.of(last._replace(seconds=max(0, self.seconds - lost)))),
        ]

    @property
    def speed(self) -> float | None:
        """Output tokens a second, where the reply took long enough to tell."""
        writing = self.seconds - (self.first_token or self.seconds)
        return self.output / writing if writing > 0.05 and self.output > 1 else None


class Totals(NamedTuple):
    """Sums over requests. The token counts are those reported; estimates for the `unreported` requests are apart.

    `priced`, `unpriced` and `estimated_costs` count requests. One that used no tokens is in none of them.
    `passed_on` are requests that failed here and went on to another model. They are among `errors`, but not `requests`.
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
    def of(cls, record: Record) -> "Totals":
        ok = record.outcome == "ok"
        counts = cls.of_cost(record.cost)._replace(
            requests=1, successes=ok, errors=record.outcome == "error", success_seconds=record.seconds * ok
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
        return {code: amount for code, amount in amounts.items() if amount} or ({"USD": 0} if self.priced else {})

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


def pack(phrases: list[Phrase]) -> str:
    """As JSON, so that they can be worded in whatever language the user has later."""

    def plain(value: Any, name: str = "") -> Any:
        if isinstance(value, Phrase | AddiError):
            phrase = value.phrase if isinstance(value, AddiError) else value
            return [phrase.source, {key: plain(inner, key) for key, inner in phrase.values.items()}]
        return value if isinstance(value, int | float) else str(value)[:200] if name in _STORABLE else "…"

    return json.dumps([plain(phrase) for phrase in phrases]) if phrases else ""


def unpack(notes: str) -> list[Phrase]:
    def revived(value: Any) -> Any:
        return Phrase(value[0], **{k: revived(v) for k, v in value[1].items()}) if isinstance(value, list) else value

    return [revived(entry) for entry in json.loads(notes or "[]")]
