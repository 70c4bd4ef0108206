"""Verify & Detect for a model that the catalogue knows."""

import json

import pytest

from addi_desktop.config.types import WINDOW, Model, Origin
from tests.support.catalog import know
from tests.support.client import add_provider
from tests.support.upstream import Answer, chunk, ending, says
from tests.verify.provider import Fake


@pytest.fixture
def verified(addi, home, upstream):
    """Verifies and saves a model, and gives the report, what counts afterwards, and what is stored."""

    def verified(fake, *options, **fields):
        add_provider(home, upstream.url, Model(id="m", **fields))
        upstream.answer = fake
        report = json.loads(addi("verify", "m", "--save", "--json", *options).out)
        home.refresh()
        return report, json.loads(addi("models", "--json").out)[0], home.find("m")[1]

    return verified


def test_what_is_measured_wins_and_the_rest_stays_looked_up(verified, home):
    know(home)
    _, model, stored = verified(Fake(limit=16_384, image=says("I cannot see images.")))
    assert (model["maxInputTokens"], model["maxOutputTokens"], model["imageInput"]) == (183_616, 16_384, False)
    assert (model["sources"]["imageInput"], model["sources"]["maxInputTokens"]) == ("measured", "catalogue")
    assert (stored.context_window, stored.max_input_tokens, stored.name) == (None, None, "")


def test_an_easy_question_does_not_switch_thinking_off(verified, home):
    know(home)
    report, model, stored = verified(Fake())
    assert (report["reasoning"], model["reasoning"], stored.capabilities.reasoning) == (None, True, False)


def test_the_catalogues_output_limit_shares_a_found_window_without_being_stored(verified, home):
    know(home)
    report, model, stored = verified(Fake(limit=None, listed={"context_length": 128_000}))
    for limits in (report, model):
        assert (limits["maxInputTokens"], limits["maxOutputTokens"]) == (78_000, 50_000)
    assert (stored.context_window, stored.max_input_tokens, stored.max_output_tokens) == (128_000, None, None)


def test_a_model_that_turns_out_to_think_gets_room_for_it(verified):
    thinks = Answer([chunk(reasoning_content="Hm"), chunk(content="No"), *ending("stop")])
    report, model, _ = verified(Fake(limit=None, listed={"context_length": 200_000}, thinking=thinks))
    assert report["maxOutputTokens"] == model["maxOutputTokens"] == 32_000
    assert report["steps"][1]["detail"] == "Input 168,000, output 32,000."


@pytest.mark.parametrize(("options", "window"), [(["--keep-typed"], 50_000), ([], 128_000)])
def test_a_typed_window_is_replaced_only_with_consent(verified, options, window):
    fake, origins = Fake(listed={"context_length": 128_000}), {WINDOW: Origin(source="typed")}
    _, model, _ = verified(fake, *options, context_window=50_000, origins=origins)
    assert model["contextWindow"] == model["maxInputTokens"] + model["maxOutputTokens"] == window
