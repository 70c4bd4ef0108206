from dataclasses import replace
from functools import reduce
from types import SimpleNamespace

import pytest
from pytest import approx

from addi_desktop.activity.pricing import cost_of, tariff_of
from addi_desktop.activity.records import Cost, Totals
from addi_desktop.activity.summary import cost_text
from addi_desktop.config.types import Model, Price, Provider
from addi_desktop.llm.events import Usage
from tests.support import catalog
from tests.support.client import add_provider, eventually, request
from tests.support.prices import MAKER, RELAY, install_prices
from tests.support.upstream import CUT, Answer, as_json, chunk, data, ending, error

M = 1_000_000
YUAN = Price(input=2, output=8, cached=0.4, cache_write=2.5, currency="CNY")


@pytest.fixture
def cost(home):
    def cost(address, model, usage, price=None, multiplier=1):
        provider = Provider(name="p", api_endpoint=address, price_multiplier=multiplier)
        return tariff_of(home, provider, Model(id=model, price=price)).cost(usage)

    install_prices(home)
    return cost


@pytest.mark.parametrize(
    ("model", "usage", "dollars"),
    [
        ("tiered", Usage(200_000, 1000), 0.4 + 0.012),
        ("tiered", Usage(200_001, 1000), 0.800004 + 0.018),
        ("tiered", Usage(300_000, 0, cached=250_000), 0.2 + 0.1),
        ("tiered", Usage(100_000, 0, cache_write=100_000), 0.2),
        ("cacher", Usage(6 * M, M, cached=2 * M, cache_write=3 * M, reasoning=M), 3 + 0.6 + 11.25 + 15),
        ("stores-free", Usage(3 * M, 0, cached=M, cache_write=M), 3),
    ],
)
def test_tiers_and_the_cache_have_their_rates(cost, model, usage, dollars):
    assert cost(MAKER, model, usage) == (approx(dollars), 0, "catalogue", False)


def test_behind_a_relay_the_makers_price_counts_times_the_multiplier(cost):
    assert cost(RELAY, "Maker/Cacher", Usage(M, M), multiplier=0.5) == (approx(9), 0, "maker", False)


def test_a_typed_price_wins_over_the_catalogue_and_keeps_its_currency(cost):
    usage = Usage(3 * M, M, cached=M, cache_write=M)
    assert cost(MAKER, "cacher", usage, YUAN, 2) == (0, approx(2 * (2 + 0.4 + 2.5 + 8)), "typed", False)
    assert cost(MAKER, "cacher", usage, Price(input=1, output=0)).usd == approx(3)
    assert cost(MAKER, "cacher", usage, Price(input=1, output=0, cached=0, cache_write=0)).usd == approx(1)


@pytest.mark.parametrize(
    ("address", "model", "source"),
    [
        ("https://api.maker.test/coding/v1", "tiered", "plan"),
        ("https://api.maker.test/coding/v1", "cacher", "plan"),
        ("https://api.other.test/coding/anthropic", "unlisted", "plan"),
        ("https://api.other.test/v1", "tiered", "unknown"),
        (MAKER, "plan-only", "unknown"),
        (MAKER, "priceless", "unknown"),
        (RELAY, "unlisted", "unknown"),
        (RELAY, "cacher:free", "unknown"),
    ],
)
def test_a_plan_is_free_which_is_not_the_same_as_having_no_price(cost, address, model, source):
    found = cost(address, model, Usage(M, M, estimated=True))
    assert found == Cost(priced_by=source)
    assert cost_text(Totals.of_cost(found)) == {"plan": "$0.00", "unknown": "?"}[source]


@pytest.mark.parametrize(
    ("model", "source"),
    [("m-fast", "unknown"), ("M-Free", "unknown"), ("m-eu", "maker"), ("x/quick-fast", "maker")],
)
def test_a_relays_route_with_a_price_of_its_own_does_not_get_the_makers(home, cost, model, source):
    def of(name):
        return catalog.entry(9, cost={"input": 1, "output": 2}, canonical_model_id=f"maker/{name}")

    routes = {f"m-{route}": of("m") for route in ("fast", "free", "eu")}
    made = {name: of(name) for name in ("m", "quick-fast")}
    home.catalog.replace(catalog.source(maker=(MAKER, made), seller=("https://seller.test", routes)))
    assert cost(RELAY, model, Usage(M, 0)).priced_by == source
    assert cost("https://seller.test", "m-fast", Usage(M, 0)).priced_by == "catalogue"


def test_a_relay_with_coding_in_its_name_is_no_plan(cost):
    assert cost("https://coding.example.test/v1", "cacher", Usage(M, 0)).usd == approx(3)


def test_each_attempt_is_priced_where_it_went(home, cost):
    def attempt(address, model, usage):
        target = SimpleNamespace(provider=Provider(name="p", api_endpoint=address))
        return SimpleNamespace(target=target, model=model, usage=usage, is_billable=True)

    usage = Usage(M, 0)
    attempts = [
        attempt(MAKER, Model(id="cacher"), usage),
        attempt(RELAY, Model(id="m", price=YUAN), replace(usage, estimated=True)),
        attempt(RELAY, Model(id="m"), usage),
    ]
    found = reduce(Cost.plus, (cost_of(home, attempt) for attempt in attempts))
    assert cost_text(Totals.of_cost(found)) == "~$3.00 + ¥2.00 + ?"


@pytest.fixture
def ask(service, client, upstream):
    """Sends one request, which gets these answers in turn, and returns its record."""

    def ask(model, *answers):
        def stored():
            service.journal.flush()
            return service.journal.database.records()

        before = len(stored())
        upstream.script(*answers)
        client.post("/v1/chat/completions", json=request(model=model))
        return eventually(lambda: stored()[: -before or None])[0]

    install_prices(service.home)
    return ask


def reply(prompt, completion, text="Hi"):
    return Answer([chunk(content=text), *ending(prompt=prompt, completion=completion)])


def test_a_long_and_a_short_request_each_have_their_own_tier(service, upstream, ask):
    add_provider(service.home, upstream.url, "tiered")
    ask("tiered", reply(300_000, 1000))
    ask("tiered", reply(20_000, 1000))
    assert cost_text(service.journal.today) == "$1.27"


def test_two_attempts_do_not_add_up_to_a_higher_tier_and_a_refusal_is_free(service, upstream, ask):
    add_provider(service.home, upstream.url, "tiered")
    record = ask("tiered", reply(150_000, 0, ""), reply(150_000, 1000))
    assert (record.input, record.cost) == (300_000, (approx(0.612), 0, "maker", False))
    assert ask("tiered", error(401, "no")).cost == Cost()
    assert (service.journal.today.priced, service.journal.today.unpriced) == (1, 0)


def test_a_later_price_leaves_earlier_costs_alone(service, upstream, ask):
    provider = add_provider(service.home, upstream.url)
    for price in (None, Price(input=1, output=0), YUAN):
        service.home.save_models(provider.id, [provider.models[0].model_copy(update={"price": price})])
        ask("m", reply(M, 1))
    assert (cost_text(service.journal.today), service.journal.today.unpriced) == ("$1.00 + ¥2.00 + ?", 1)


@pytest.mark.parametrize("end", [chunk("stop"), CUT])
def test_a_cost_from_estimated_tokens_says_so(service, upstream, ask, end):
    add_provider(service.home, upstream.url, "cacher")
    assert ask("cacher", Answer([chunk(content="Some text"), end])).usd > 0
    assert cost_text(service.journal.today).startswith("~$0.0")


def upstream_cost(amount):
    return {"cost_details": {"upstream_inference_cost": amount}}


@pytest.mark.parametrize(
    ("fields", "dollars"),
    [
        ({"cost": 0.5, "is_byok": False, **upstream_cost(0.5)}, 0.5),
        ({"cost": 0.5, **upstream_cost(0.1)}, 0.5),
        ({"cost": 0, "is_byok": False, **upstream_cost(None)}, 0),
        ({"cost": 0.05, "is_byok": True, **upstream_cost(1)}, 1.05),
        ({"cost_in_usd_ticks": 1_641_500}, 0.00016415),
        ({"cost": 0.05, "is_byok": True, **upstream_cost(None)}, None),
        ({"cost": 0.5}, 0.5),
        *(({"cost": odd, "is_byok": False, "cost_details": odd}, None) for odd in (-1, "free", True, [], 1e300)),
    ],
)
def test_a_reported_cost_wins_without_the_multiplier(service, upstream, ask, fields, dollars):
    add_provider(service.home, upstream.url, Model(id="m", price=YUAN), price_multiplier=3)
    usage = {"prompt_tokens": M, "completion_tokens": M, **fields}
    record = ask("m", Answer([chunk(content="Hi"), chunk("stop"), data({"choices": [], "usage": usage})]))
    expected = (0, approx(30), "typed", False) if dollars is None else (approx(dollars), 0, "reported", False)
    assert (record.outcome, record.cost) == ("ok", expected)


@pytest.mark.parametrize("wire", ["messages", "responses"])
def test_a_cost_is_also_reported_over_other_protocols(service, upstream, ask, wire):
    add_provider(service.home, upstream.url, wire=wire)
    usage = {"input_tokens": 5, "output_tokens": 1, "cost": 0.25, "is_byok": False}
    output = [{"type": "message", "content": [{"type": "output_text", "text": "Hi"}]}]
    bodies = {
        "messages": {"content": [{"type": "text", "text": "Hi"}], "stop_reason": "end_turn"},
        "responses": {"object": "response", "status": "completed", "output": output},
    }
    assert ask("m", as_json(bodies[wire] | {"usage": usage})).cost == Cost(0.25, priced_by="reported")


def test_a_sum_of_usage_has_a_cost_only_if_every_part_has():
    known = Usage(5, 1, cost=0.25)
    assert [(Usage() + known + other).cost for other in (known, Usage(5, 1))] == [0.5, None]


@pytest.mark.parametrize(
    ("name", "address", "model", "price", "shown"),
    [
        ("Mine", "http://localhost:11434/v1", "qwen3:8b", None, "$0.00"),
        ("Mine", "http://192.168.1.20:1234/v1", "qwen3-8b", None, "$0.00"),
        ("llama.cpp", "http://localhost:8080/v1", "qwen3-8b", None, "$0.00"),
        ("Ollama", "http://localhost:11434/v1", "qwen3:8b", YUAN, "¥2.00"),
        ("Ollama", "http://localhost:11434/v1", "gpt-oss:120b-cloud", None, "?"),
        ("Ollama", "https://ollama.example.com/v1", "qwen3:8b", None, "?"),
        ("Relay", "http://localhost:8080/v1", "qwen3-8b", None, "?"),
    ],
)
def test_a_model_on_the_users_own_server_is_free_and_one_behind_a_relay_is_not(
    home, name, address, model, price, shown
):
    install_prices(home)
    tariff = tariff_of(home, Provider(name=name, api_endpoint=address), Model(id=model, price=price))
    assert cost_text(Totals.of_cost(tariff.cost(Usage(M, 0)))) == shown
