"""Where providers tell their balance, and in what unit. A figure whose unit is not known is never given."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce
from typing import Any

from addi_desktop.config.money import SIGNS, amount_text
from addi_desktop.config.types import Currency
from addi_desktop.i18n import Phrase

Amount = tuple[float, Currency]


@dataclass(frozen=True)
class Balance:
    """Of one key. Without amounts, the note says why."""

    amounts: tuple[Amount, ...] = ()
    note: Phrase | str = ""

    @property
    def text(self) -> str:
        return " + ".join("−" * (figure < 0) + amount_text(abs(figure), unit) for figure, unit in self.amounts)


@dataclass(frozen=True)
class BalanceSource:
    """A GET of `path` at the provider's origin, with the key as a bearer token. The fields are within `inside`."""

    path: str
    #: An object, or a list with one for each currency.
    inside: str
    left: str
    #: None if each object names its own, in `currency`.
    currency: Currency | None
    #: A field to subtract.
    spent: str = ""
    #: A field that is true if `left` does not count.
    unlimited: str = ""
    #: What one of its units is worth.
    rate: float = 1
    note: Phrase | str = ""

    def read(self, payload: Any) -> Balance:
        found, amounts = _at(payload, self.inside), list[Amount]()
        if self.unlimited and _at(found, self.unlimited) is True:
            return Balance(note=Phrase("this key has no limit of its own"))
        for entry in found if isinstance(found, list) else [found]:
            currency = next((known for known in SIGNS if known == (self.currency or _at(entry, "currency"))), None)
            left, spent = _figure(_at(entry, self.left)), _figure(_at(entry, self.spent)) if self.spent else 0
            if currency and left is not None and spent is not None:
                amounts.append(((left - spent) * self.rate, currency))
        return Balance(tuple([amount for amount in amounts if amount[0]] or amounts[:1]), self.note if amounts else "")


_OF_THE_KEY, _NO_VOUCHERS = Phrase("left of this key's limit"), Phrase("vouchers not included")

#: By host. Where several sources answer, the lowest counts.
SOURCES: dict[str, Sequence[BalanceSource]] = {
    "api.deepseek.com": [BalanceSource("/user/balance", "balance_infos", "total_balance", None)],
    "api.moonshot.cn": [BalanceSource("/v1/users/me/balance", "data", "available_balance", "CNY")],
    "api.moonshot.ai": [BalanceSource("/v1/users/me/balance", "data", "available_balance", "USD")],
    "api.siliconflow.cn": [BalanceSource("/v1/user/info", "data", "totalBalance", "CNY", note=_NO_VOUCHERS)],
    "openrouter.ai": [
        # Documented for management keys only, so it may be refused.
        BalanceSource("/api/v1/credits", "data", "total_credits", "USD", spent="total_usage"),
        BalanceSource("/api/v1/key", "data", "limit_remaining", "USD", note=_OF_THE_KEY),
    ],
}

#: new-api counts in quota, and tells here, without a key, what its operator has made that worth.
RELAY_STATUS = "/api/status"


def relay_source(status: Any) -> BalanceSource | None:
    """None unless it is new-api, and shows its users dollars or yuan."""
    shown, per_dollar = _at(status, "data.quota_display_type"), _figure(_at(status, "data.quota_per_unit")) or 0
    currency = next((known for known in SIGNS if known == shown), None)
    exchange = (_figure(_at(status, "data.usd_exchange_rate")) or 0) if currency == "CNY" else 1
    if not (currency and per_dollar > 0 and exchange > 0):
        return None
    rate = exchange / per_dollar
    return BalanceSource(
        "/api/usage/token/",
        "data",
        "total_available",
        currency,
        unlimited="unlimited_quota",
        rate=rate,
        note=_OF_THE_KEY,
    )


def _at(value: Any, path: str) -> Any:
    return reduce(lambda inner, step: inner.get(step) if isinstance(inner, dict) else None, path.split("."), value)


def _figure(value: Any) -> float | None:
    """Some providers write their numbers as text."""
    with suppress(ValueError, OverflowError):
        if type(value) in (int, float, str) and math.isfinite(figure := float(value)):
            return figure
    return None
