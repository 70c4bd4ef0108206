import json
import random

import pytest

from addi_desktop.config.money import amount_text, parse_multiplier, parse_price, price_text
from addi_desktop.config.types import Model, Price
from addi_desktop.errors import InvalidInput
from tests.support.client import add_provider

YUAN = Price(input=2, output=8, cached=0.4, currency="CNY")
WRITES = Price(input=3, output=15, cache_write=3.75)


@pytest.mark.parametrize(
    ("price", "texts"),
    [
        (
            YUAN,
            [
                "¥2 / 8 / 0.4",
                "￥２／８／０．４",
                "2元/8元/0.4元",
                "2、8、0。4 块",
                "\ufeffRMB 2 / 8 / .4\r\n",
                "2/8/0.4 cny",
            ],
        ),
        (WRITES, ["$3 / $15 / - / $3.75", "3/15//3.75", "3美元 / 15美元 / / 3.75美元", "US＄3 / 15. / - / 3.75"]),
        (Price(input=0, output=0), ["0/0", "0 / 0 /"]),
        (None, ["", " \u200b"]),
    ],
)
def test_a_price_is_read_as_people_type_it(price, texts):
    assert [parse_price(text) for text in texts] == [price] * len(texts)


@pytest.mark.parametrize("text", ["3", "¥", "/ 15", "1/2/3/4/5", "€3 / 15", "0,5 / 2", "-1 / 2", "1e3 / 2", "1元5 / 2"])
def test_an_unclear_price_is_refused(text):
    with pytest.raises(InvalidInput, match="two to four amounts"):
        parse_price(text)


def test_two_currencies_in_one_price_are_refused():
    with pytest.raises(InvalidInput, match="one currency"):
        parse_price("$3 / 15元")


def test_a_price_is_read_back_as_it_was_shown():
    chance = random.Random(3)
    for _ in range(200):
        rates = [round(chance.random() * 10 ** chance.randrange(-6, 5), 8) for _ in range(4)]
        cache = {name: rates.pop() for name in ("cached", "cache_write") if chance.random() < 0.5}
        price = Price(input=rates[0], output=rates[1], currency=chance.choice(["USD", "CNY"]), **cache)
        assert parse_price(price_text(price)) == price


def test_a_multiplier_is_read_as_people_type_it():
    assert {parse_multiplier(text) for text in ("0.35", " ×.35", "0.35X", "０。３５ 倍", "35％")} == {0.35}
    assert (parse_multiplier(" "), parse_multiplier("0")) == (1, 0)
    for text in ("-1", "1001", "0,5", "¥0.5", "nan", "5折"):
        with pytest.raises(InvalidInput, match="from 0 to 1000"):
            parse_multiplier(text)


def test_a_small_amount_does_not_look_free():
    shown = [amount_text(amount, "USD") for amount in (0, 0.0000113, 0.00456, 1234.567)]
    assert shown == ["$0.00", "$0.000011", "$0.0046", "$1,234.57"]


@pytest.fixture
def prices(home):
    prices = [YUAN, WRITES, Price(input=1, output=2)]
    models = (Model(id=str(number), price=price) for number, price in enumerate(prices))
    add_provider(home, "https://relay.example.test/v1", *models, price_multiplier=0.5)
    return prices


def test_the_field_that_0_1_0_reads_holds_only_what_it_understands(home, prices, addi, tmp_path):
    addi("export", tmp_path / "out.json")
    stored = json.loads(home.config.path.read_bytes())
    for (provider,) in (stored["providers"], json.loads((tmp_path / "out.json").read_bytes())):
        assert [model.get("price") and model["price"]["output"] for model in provider["models"]] == [None, None, 2]
    assert [model.price for _, model in home.config.value.all_models()] == prices


def test_a_price_typed_later_in_0_1_0_replaces_one_in_yuan(home, prices):
    stored = json.loads(home.config.path.read_bytes())
    stored["providers"][0]["models"][0]["price"] = {"input": 5, "output": 6, "cached": None}
    home.config.path.write_text(json.dumps(stored))
    home.refresh()
    assert home.find("0")[1].price == Price(input=5, output=6)
    home.set_settings(theme="dark")
    assert "CNY" not in home.config.path.read_text()


def test_prices_and_the_multiplier_survive_export_and_import(home, prices, addi, tmp_path):
    addi("export", tmp_path / "out.json")
    home.delete([(home.config.value.providers[0].id, None)])
    assert "not carried over" not in addi("import", tmp_path / "out.json").err
    home.refresh()
    (provider,) = home.config.value.providers
    assert ([model.price for model in provider.models], provider.price_multiplier) == (prices, 0.5)


@pytest.mark.parametrize(("currency", "imported"), [(" cny", [YUAN]), ("EUR", [])])
def test_an_imported_price_may_name_its_currency(home, addi, tmp_path, currency, imported):
    model = {"id": "m", "price": {"Input": "２", "output": 8, "cached": 0.4, "Currency": currency}}
    provider = {"name": "Acme", "apiEndpoint": "https://api.example.test/v1", "models": [model]}
    (tmp_path / "in.json").write_text(json.dumps([provider]))
    done = addi("import", tmp_path / "in.json")
    home.refresh()
    assert [model.price for _, model in home.config.value.all_models()] == imported
    assert ("price.currency" in done.err) == (not imported)
