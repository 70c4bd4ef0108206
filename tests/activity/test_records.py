"""A request counts once, and its tokens, cost and errors count where they arose."""

import json

import pytest

from addi_desktop.activity.database import Database
from addi_desktop.activity.records import Record, Try
from addi_desktop.config.types import Model, Price
from tests.support.client import add_provider, eventually, request
from tests.support.upstream import CUT, Answer, chunk, data, error, says

CHAT = "/v1/chat/completions"
BILLED = Answer(
    [chunk(reasoning_content="Hm"), data({"choices": [], "usage": {"prompt_tokens": 100, "completion_tokens": 5}}), CUT]
)


@pytest.fixture
def send(service, client, upstream):
    """Asks for `a`, which fails so and has `b` as its fallback, and returns the record as stored."""
    add_provider(service.home, upstream.url, Model(id="a", fallbacks=["b"], price=Price(input=1e4, output=0)), name="A")
    add_provider(service.home, upstream.url, Model(id="b", price=Price(input=1e6, output=0, currency="CNY")), name="B")
    database = Database(service.journal.database.path)

    def send(failure, fallback=None):
        upstream.answer = lambda seen: failure if seen.body["model"] == "a" else fallback or says("b")
        count = len(database.records())
        client.post(CHAT, json=request("my diary", model="a"))
        return eventually(lambda: service.journal.flush() or (len(found := database.records()) > count and found[0]))

    return send


def usage(addi):
    found = json.loads(addi("usage", "--json").out)
    fields = ("requests", "errors", "passedOnRequests", "inputTokens", "cost")
    return {line.get("model"): [line[name] for name in fields] for line in (found, *found["models"])}


def test_each_model_has_its_own_bill(send, addi):
    record = send(BILLED)
    *failed, answered = record.tries
    assert {(t.provider, t.model, t.outcome, t.code, t.input) for t in failed} == {("A", "a", "error", "cut", 100)}
    assert (answered.provider, answered.outcome, answered.input, answered.cny) == ("B", "ok", 11, 11)
    count = len(failed)
    assert (record.asked, record.model, record.input, record.usd) == ("a", "b", 100 * count + 11, count)
    assert usage(addi) == {
        None: [1, 1, 1, 100 * count + 11, {"USD": count, "CNY": 11}],
        "a": [0, 1, 1, 100 * count, {"USD": count}],
        "b": [1, 0, 0, 11, {"CNY": 11}],
    }


def test_a_resting_model_is_billed_and_blamed_for_nothing(send, addi):
    send(error(402, "Empty"))
    record = send(error(402, "Empty"))
    assert (record.asked, record.provider, record.actions, record.attempts) == ("a", "B", "switched", "")
    assert (usage(addi)["a"], usage(addi)["b"]) == ([0, 1, 1, 0, {}], [2, 0, 0, 22, {"CNY": 22}])


def test_when_all_fail_each_has_an_error_and_no_words_are_stored(send, addi, service):
    record = send(error(402, "Cannot afford my diary"), error(401, "No key for my diary"))
    assert [(one.model, one.code) for one in record.tries] == [("a", "billing"), ("b", "auth")]
    assert [usage(addi)[model][:2] for model in (None, "a", "b")] == [[1, 2], [0, 1], [1, 1]]
    assert not any(b"diary" in path.read_bytes() for path in service.journal.database.path.parent.iterdir())


def test_one_attempt_adds_nothing_to_its_record(send):
    record = send(says("a"))
    assert (record.model, record.asked, record.key_name, record.attempts, record.actions) == ("a", "", "", "", "")


def tried(*models):
    tries = [Try(model, model.upper(), model, "Work", "error", "overloaded", 10, input=4010) for model in models]
    return Record(1, "", "", "ok", seconds=10 * len(models)).with_attempts(tries)


@pytest.mark.parametrize(
    ("models", "expected"),
    [
        ("aa", {"a": (1, 0, 0, 20)}),
        ("ab", {"a": (0, 1, 1, None), "b": (1, 0, 0, 10)}),
        ("aba", {"a": (1, 0, 0, 20), "b": (0, 1, 1, None)}),
    ],
)
def test_a_model_that_answers_in_the_end_has_no_error_and_only_its_own_time(models, expected):
    shares = {share.model: (t.requests, t.errors, t.error_rate, t.latency) for share, t in tried(*models).shares()}
    assert shares == expected


def test_a_fallback_is_not_charged_with_the_wait_for_the_model_before_it():
    tries = [Try("a", "A", "a", "", "error", "cut", 8, output=900), Try("b", "B", "b", "", "ok", "", 3, output=100)]
    record = Record(1, "", "", "ok", seconds=12, first_token=10).with_attempts(tries)
    assert [(t.first_token, t.speed) for _, t in record.shares()] == [(None, None), (1, 50)]
    # Here the first token was thinking, of the model that failed.
    assert record._replace(first_token=2).speed is None
