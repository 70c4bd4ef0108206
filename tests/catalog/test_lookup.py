import json
from pathlib import Path

import pytest

from addi_desktop.catalog.condense import condense
from addi_desktop.catalog.lookup import Catalog
from addi_desktop.catalog.store import CatalogStore
from tests.support.catalog import entry, source

RELAY = "https://relay.test/v1"
SOURCE = source(
    maker=(
        "https://api.maker.test/api/v4",
        {
            "big-4.5": entry(1000, canonical_model_id="maker/big-4.5"),
            "open-1": entry(2000, open_weights=True, reasoning=True, cost={"input": 1, "output": 2}),
            "fast": entry(3000, canonical_model_id="maker/fast-2"),
            "once-20260101": entry(4000),
            "twice-0101": entry(5000),
            "twice-0202": entry(6000),
            "guest": entry(7000, canonical_model_id="nobody/guest"),
        },
    ),
    maker_coding_plan=("https://api.maker.test/api/coding/v4", {"big-4.5": entry(1001)}),
    a_token_plan=("https://api.maker.test/api/v4", {"big-4.5": entry(1002)}),
    host=(
        "https://${ACCOUNT}.host.test/v1",
        {
            "Maker/Speedy": entry(10, canonical_model_id="maker/fast-2"),
            "x/auto": entry(11, canonical_model_id="maker/fast-2"),
            "big-4.5-latest": entry(14, canonical_model_id="maker/fast-2"),
            "fast-latest": entry(15, canonical_model_id="maker/fast-2"),
            "fast-1k": entry(1000, canonical_model_id="maker/fast-2"),
            "y/auto": entry(12, canonical_model_id="maker/big-4.5"),
        },
    ),
    runtime=("http://127.0.0.1:1234/v1", {"open-1": entry(13)}),
)


def window(address, model_id):
    match = Catalog(condense(SOURCE, "")).find(address, model_id)
    return match and match.model.window


@pytest.mark.parametrize(
    ("address", "model_id", "expected"),
    [
        ("https://api.maker.test/api/v4", "big-4.5", 1000),
        ("https://API.maker.test/api/coding/v4/", " Big-4.5", 1001),
        ("https://api.maker.test/api/anthropic", "big-4.5", 1000),
        ("https://api.maker.test", "guest", 7000),
        ("https://mine.host.test/v1", "Maker/Speedy", 10),
        ("https://mine.host.test/v1", "big-4.5", 1000),
        ("https://api.maker.test.relay.test/api/coding/v4", "guest", None),
    ],
)
def test_the_longest_address_wins_and_a_plan_loses_a_tie(address, model_id, expected):
    assert window(address, model_id) == expected


@pytest.mark.parametrize(
    ("model_id", "expected"),
    [
        *(
            (name, 1000)
            for name in ("Pro/Maker/BIG-4.5", "big-4-5-20260301", "[特价] big-4.5:free", "us.maker.big-4-5-v1:0")
        ),
        *((name, 3000) for name in ("fast", "fast-2", "speedy", "fast-latest")),
        *((name, None) for name in ("big-4.5-latest", "fast-1k")),
        ("once", 4000),
        ("twice-0202", 6000),
        *(
            (name, None)
            for name in ("twice", "twice-0303", "auto", "guest", "big", "big-4", "big-4.5-mini", "my-big-4.5", "")
        ),
    ],
)
def test_behind_a_relay_only_a_clear_match_counts(model_id, expected):
    assert window(RELAY, model_id) == expected


@pytest.mark.parametrize("host", ["127.0.0.1:3000", "localhost:9", "[::1]", "192.168.1.9:4000", "gpu", "gpu.local"])
def test_a_model_that_may_run_locally_has_its_abilities_but_no_window_or_price(host):
    model = Catalog(condense(SOURCE, "")).find(f"http://{host}/v1", "open-1").model
    assert (model.thinking, model.window, model.output, model.prices) == (True, 0, 0, ())
    assert window(f"http://{host}/v1", "big-4.5") == 1000


@pytest.mark.parametrize("host", ["localhost:11434", "gpu.example.com:1234", "192.168.1.9:8000", "gpu:8080"])
def test_a_runtime_gets_no_window_even_under_a_hosted_models_name(host):
    assert window(f"http://{host}/v1", "big-4.5") == 0


def test_a_public_relay_on_a_common_port_is_no_runtime():
    assert window("http://relay.example.com:8080/v1", "big-4.5") == 1000


def test_what_is_kept_of_an_entry():
    tier = {"input": 4, "output": 18, "tier": {"type": "context", "size": 200_000}}
    options = [{"type": "toggle"}, {"type": "effort", "values": ["low", "max"]}, {"type": "budget_tokens", "min": 128}]
    fields = {"cost": {"input": 2, "output": 12, "cache_read": 0.2, "tiers": [tier]}, "reasoning_options": options}
    fields |= {"temperature": False, "provider": {"npm": "@ai-sdk/anthropic"}, "status": "deprecated"}
    models = {"m": entry(9, **fields), "text-embedding-1": entry(9), "odd": entry("many", cost=[]), "bad": 7}
    catalog = Catalog(condense(source(p=(RELAY, models)), ""))
    model = catalog.find(RELAY, "m").model
    assert model.prices == [[0, 2, 12, 0.2, None], [200_000, 4, 18, None, None]]
    assert (model.efforts, model.toggles, model.least_budget) == (["low", "max"], True, 128)
    assert (model.fixed_temperature, model.wire, model.retired) == (True, "messages", True)
    kept = {name: (model.chats, model.window) for name, model in catalog.models_of(catalog.providers[0]).items()}
    assert kept == {"m": (True, 9), "text-embedding-1": (False, 9), "odd": (True, 0)}


def test_every_shipped_model_is_found_at_its_own_provider():
    catalog = CatalogStore(Path("nowhere")).value
    reachable = [p for p in catalog.providers if p.address.startswith("https://") and "{" not in p.address]
    assert len(reachable) > 190
    for provider in reachable:
        for model in catalog.models_of(provider).values():
            assert catalog.find(provider.address, model.id).provider.address == provider.address, json.dumps(model)
