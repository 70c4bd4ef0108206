"""What an attempt costs: what its provider reported, or else its tokens at the model's rates."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import urlsplit

from addi_desktop.activity.records import Cost, PriceSource
from addi_desktop.catalog.lookup import RUNTIME_PORTS, is_local
from addi_desktop.config.home import Home
from addi_desktop.config.types import Currency, Model, Provider

if TYPE_CHECKING:
    from addi_desktop.llm.events import Usage
    from addi_desktop.llm.request import Attempt

#: A relay's ways to reach a model at another price than its maker's.
_ROUTE = re.compile(r"[:-](free|flex|spot|(ultra)?fast|highspeed)$", re.IGNORECASE)
_RUNTIME = re.compile(r"ollama|lm ?studio|vllm|llama\.?cpp", re.IGNORECASE)


class Tier(NamedTuple):
    """What one token costs, of a prompt that has more than `above`."""

    above: float = 0
    input: float = 0
    output: float = 0
    cached: float = 0
    cache_write: float = 0

    @classmethod
    def of(cls, row: Sequence[float | None], multiplier: float) -> "Tier":
        """From a row in the catalogue's form. Without a rate of their own, the cache's tokens are ordinary input."""
        above, *rates = ((row[1] or 0) if value is None else value for value in row)
        return cls(above, *(rate * multiplier / 1e6 for rate in rates))


class Tariff(NamedTuple):
    source: PriceSource
    tiers: Sequence[Tier] = (Tier(),)
    currency: Currency = "USD"

    def cost(self, usage: "Usage", requests: int = 1) -> Cost:
        """With several `requests`, `usage` is their sum, and only their average can choose the tier."""
        tier = max((tier for tier in self.tiers if usage.input > tier.above * requests), default=self.tiers[0])
        amount = (
            max(0, usage.input - usage.cached - usage.cache_write) * tier.input
            + usage.cached * tier.cached
            + usage.cache_write * tier.cache_write
            + usage.output * tier.output
        )
        usd, cny = (amount, 0.0) if self.currency == "USD" else (0.0, amount)
        is_rough = usage.estimated or (requests > 1 and len(self.tiers) > 1)
        return Cost(usd, cny, self.source, amount > 0 and is_rough)


def cost_of(home: Home, attempt: "Attempt") -> Cost:
    """At the attempt's own provider and model, and in the tier of its own prompt."""
    if not attempt.is_billable:
        return Cost()
    if (usage := attempt.usage).cost is not None:
        return Cost(usage.cost, priced_by="reported")
    return tariff_of(home, attempt.target.provider, attempt.model).cost(usage)


def tariff_of(home: Home, provider: Provider, model: Model) -> Tariff:
    multiplier = provider.price_multiplier
    if price := model.price:
        row = (0, price.input, price.output, price.cached, price.cache_write)
        return Tariff("typed", [Tier.of(row, multiplier)], price.currency)
    if _is_plan(home, provider.api_endpoint):
        return Tariff("plan")
    if _runs_locally(provider, model):
        return Tariff("local")
    match = home.knowledge.public(provider, model)
    # A plan's entry says nothing of the price outside the plan, nor a maker's of a relay's own route.
    if not match or not match.model.prices or match.provider.is_plan:
        return Tariff("unknown")
    if (route := _ROUTE.search(model.id)) and route[1].lower() not in match.model.id.lower():
        return Tariff("unknown")
    # The catalogue has 0 for cache writes where they cost nothing extra.
    tiers = [Tier.of((*row[:4], row[4] or None), multiplier) for row in match.model.prices]
    return Tariff("catalogue" if match.by_address else "maker", tiers)


def _runs_locally(provider: Provider, model: Model) -> bool:
    """Relays run on local hosts too, so the port or the name must be a runtime's. Ollama passes on its cloud models."""
    address = urlsplit(provider.api_endpoint)
    is_runtime = address.port in RUNTIME_PORTS or bool(_RUNTIME.search(provider.name))
    return is_runtime and is_local(address.hostname or "") and not model.id.endswith((":cloud", "-cloud"))


def _is_plan(home: Home, address: str) -> bool:
    """Whatever the model. A host may also sell by the token at a path that the catalogue does not list."""
    nearest = next(iter(home.catalog.value.providers_at(address)), None)
    if not (nearest and nearest.is_plan):
        return False
    return address.startswith(nearest.address) or bool(re.search("coding|plan", address, re.IGNORECASE))
