import json
import time

import pytest

from addi_desktop.activity.journal import Journal
from addi_desktop.activity.records import Record
from addi_desktop.config.types import Model, Price
from tests.support.client import add_provider
from tests.support.statistics import as_version_1


@pytest.fixture
def database(home):
    usual = Record(time.time(), "VS Code", "m", "ok", provider_id="p", provider="Acme", input=1000, output=10)
    usual = usual._replace(seconds=2.5, first_token=0.5)
    database = Journal(home).database
    database.add(
        [
            usual._replace(usd=0.1, priced_by="typed"),
            usual._replace(usd=0.2, priced_by="typed", estimated=True, cost_estimated=True),
            usual._replace(model="深\x1b[2J\n度", cny=3.1, priced_by="typed", time=time.time() - 3 * 86_400),
            usual._replace(model="local", priced_by="unknown"),
            usual._replace(model="lint", is_tool=True),
        ]
    )
    return database


def test_json_keeps_currencies_apart_and_counts_requests_without_a_price(addi, database):
    usage = json.loads(addi("usage", "--json").out)
    assert (usage["requests"], usage["inputTokens"], usage["outputTokens"]) == (4, 4000, 40)
    assert usage["cost"] == {"USD": 0.3, "CNY": 3.1}
    assert (usage["unpricedRequests"], usage["estimatedCostRequests"]) == (1, 1)
    costs = {model["model"]: model["cost"] for model in usage["models"]}
    assert (costs["m"], costs["local"]) == ({"USD": 0.3}, {})


@pytest.mark.parametrize(("days", "requests"), [(1, 3), ("２", 3), (7, 4), (10**30, 4)])
def test_days_count_back_from_today(addi, database, days, requests):
    assert json.loads(addi("usage", "--json", "--days", days).out)["requests"] == requests


@pytest.mark.parametrize("days", ["0", "-1", "1.5", "week"])
def test_other_days_are_refused(addi, capsys, days):
    with pytest.raises(SystemExit, match="2"):
        addi("usage", "--days", days)
    assert "whole number of days" in capsys.readouterr().err


def test_the_table(addi, database):
    assert addi("usage").out.splitlines() == [
        "Requests  Failed   Input  Output  Cache hits  First token  Tokens/s    Cost  Model",
        "       1       0   1,000      10          0%       500 ms         5   ¥3.10  深[2J 度 · Acme",
        "       2       0  ~2,000     ~20          0%       500 ms         5  ~$0.30  m · Acme",
        "       1       0   1,000      10          0%       500 ms         5       ?  local · Acme",
        "",
        "Requests: 4, of which 1 had no price. Cost in all: ~$0.30 + ¥3.10 + ?",
    ]


@pytest.mark.parametrize(("by", "name"), [("provider", "Acme"), ("client", "VS Code")])
def test_by_provider_and_by_client(addi, database, by, name):
    assert addi("usage", "--by", by).out.splitlines()[1].endswith(f"~$0.30 + ¥3.10 + ?  {name}")
    (line,) = json.loads(addi("usage", "--json").out)[f"{by}s"]
    assert (line[by], line["requests"], line["firstTokenSeconds"], line["tokensPerSecond"]) == (name, 4, 0.5, 5)


def test_with_no_requests(addi):
    assert "no requests" in addi("usage").err
    usage = json.loads(addi("usage", "--json").out)
    assert (usage["requests"], usage["cost"], usage["models"]) == (0, {}, [])


def test_it_prices_the_records_of_0_1_0_if_the_app_has_not(addi, home, database):
    add_provider(home, "https://api.example.test/v1", Model(id="m", price=Price(input=1000, output=0)), id="p")
    as_version_1(database.path)
    assert json.loads(addi("usage", "--json").out)["cost"] == {"USD": 2}
