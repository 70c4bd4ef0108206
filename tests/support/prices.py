"""A small catalogue with prices, which no update of the shipped one changes."""

from tests.support.catalog import entry, source

MAKER, RELAY = "https://api.maker.test/v1", "https://relay.example.test/v1"
_LONG = {"input": 4, "output": 18, "cache_read": 0.4, "tier": {"size": 200_000}}
_FREE = {"input": 0, "output": 0}


def install_prices(home):
    costs = {
        "tiered": {"input": 2, "output": 12, "cache_read": 0.2, "tiers": [_LONG]},
        "cacher": {"input": 3, "output": 15, "cache_read": 0.3, "cache_write": 3.75},
        "stores-free": {"input": 1, "output": 2, "cache_write": 0},
        "priceless": {},
    }
    made = {name: entry(1_000_000, cost=cost, canonical_model_id=f"maker/{name}") for name, cost in costs.items()}
    planned = {name: entry(1000, cost=_FREE) for name in ("tiered", "plan-only")}
    listed = source(
        maker=(MAKER, made),
        maker_plan=("https://api.maker.test/coding/v1", planned),
        other_plan=("https://api.other.test/coding/v1", planned),
    )
    home.catalog.replace(listed)
