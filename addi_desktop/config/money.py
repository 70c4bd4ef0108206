"""Prices and multipliers as people type them, and amounts as they are shown."""

import re
import unicodedata
from decimal import Decimal

from addi_desktop.config.endpoints import visible
from addi_desktop.config.types import MAX_MULTIPLIER, Currency, Price
from addi_desktop.errors import InvalidInput
from addi_desktop.i18n import Phrase

SIGNS: dict[Currency, str] = {"USD": "$", "CNY": "¥"}
#: In the order in which they are looked for, since 美元 contains 元.
_SPELLINGS: dict[Currency, str] = {"USD": r"usd|(?:us)?\$|美元|美金", "CNY": "cny|rmb|yuan|(?:cn)?¥|人民币|元|块"}
_NUMBER = r"\d{1,6}(?:\.\d*)?|\.\d+"
_RATES = ("input", "output", "cached", "cache_write")


def parse_price(text: str) -> Price | None:
    """`¥2 / 8 / 0.4 / 2.5`, in dollars if no currency is named. Either rate for the cache may be blank or `-`."""
    if not (text := _plain(text)):
        return None
    named = []
    for currency, spellings in _SPELLINGS.items():
        text, count = re.subn(spellings, " ", text)
        named += [currency] if count else []
    if len(named) > 1:
        raise InvalidInput(Phrase("Enter all amounts in one currency, dollars or yuan."))
    parts = [part.strip() for part in text.split("/")]
    rates = {name: part for name, part in zip(_RATES, parts, strict=False) if part not in ("", "-")}
    is_whole = {"input", "output"} <= rates.keys() and len(parts) <= len(_RATES)
    if not (is_whole and all(re.fullmatch(_NUMBER, rate) for rate in rates.values())):
        raise InvalidInput(Phrase("Enter two to four amounts in dollars or yuan, such as $3 / 15 / 0.3 or ¥2 / 8."))
    return Price(**{name: float(rate) for name, rate in rates.items()}, currency=named[0] if named else "USD")


def price_text(price: Price | None) -> str:
    if not price:
        return ""
    rates = (getattr(price, name) for name in _RATES)
    return SIGNS[price.currency] + " / ".join("-" if rate is None else number_text(rate) for rate in rates).rstrip(
        " /-"
    )


def parse_multiplier(text: str) -> float:
    """`0.5`, `×0.5`, `0.5x`, `0.5倍` or `50%`; 1 for blank."""
    if match := re.fullmatch(rf"[x×*]?\s*({_NUMBER})\s*([x×倍%]?)", _plain(text) or "1"):
        multiplier = float(Decimal(match[1]) / (100 if match[2] == "%" else 1))
        if multiplier <= MAX_MULTIPLIER:
            return multiplier
    raise InvalidInput(Phrase("Enter a number from 0 to {most}, such as 0.5.", most=MAX_MULTIPLIER))


def number_text(number: float) -> str:
    """Exact, and without an exponent."""
    return f"{Decimal(str(number)).normalize():f}"


def amount_text(amount: float, currency: Currency) -> str:
    """An amount below a cent keeps two digits, so that it does not look free."""
    return SIGNS[currency] + (number_text(float(f"{amount:.2g}")) if 0 < amount < 0.01 else f"{amount:,.2f}")


def _plain(text: str) -> str:
    """A Chinese keyboard writes 。 for a point and 、 for a slash."""
    return unicodedata.normalize("NFKC", visible(text)).lower().replace("。", ".").replace("、", "/")
