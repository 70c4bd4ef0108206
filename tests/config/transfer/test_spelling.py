import json

import pytest

from addi_desktop.config.transfer import read
from tests.config.transfer.support import URL, record
from tests.support.client import KEY


def parsed(content):
    return read.parse(json.dumps(content).encode()).providers


def ours(word=str, name=str, figure=lambda value: value):
    options = {name("topP"): figure(0.5), "seed": figure(3), "toolChoice": word("auto"), "reasoningEffort": word("low")}
    guard = {name("enabled"): True, "strategy": word("stop")}
    model = {name("rid"): "m", name("options"): options, "capabilities": {name("scrubSettings"): guard}}
    model |= {"reasoningEfforts": [word("high")], name("maxInputTokens"): figure(9000)}
    provider = {name("name"): "P", name("apiEndpoint"): URL, name("apiKey"): KEY, name("models"): [model]}
    provider |= {name("providerType"): word("openai-responses"), "wire": word("chat")}
    return {name("version"): figure(1), name("providers"): [provider]}


def vs_codes(word=str, name=str, figure=lambda value: value):
    model = {name("id"): "m", name("url"): URL, name("vision"): True, name("modelOptions"): {"top_p": figure(1)}}
    custom = {"name": "G", name("vendor"): "customendpoint", name("apiType"): word("messages"), name("models"): [model]}
    return [custom, {"name": "O", name("vendor"): word("openrouter")}]


def full_width(text):
    return "".join(chr(ord(letter) + 0xFEE0) for letter in text)


@pytest.mark.parametrize("file", [ours, vs_codes])
@pytest.mark.parametrize("retype", [str.upper, str.lower, " {} ".format, "{}.".format, full_width])
def test_names_and_keywords_mean_the_same_however_they_are_typed(file, retype):
    assert parsed(file(retype, retype)) == parsed(file())


@pytest.mark.parametrize("file", [ours, vs_codes])
@pytest.mark.parametrize("figure", [str, float])
def test_numbers_as_text_or_with_a_point(file, figure):
    assert [e.provider.model_dump_json() for e in parsed(file(figure=figure))] == [
        entry.provider.model_dump_json() for entry in parsed(file())
    ]


def test_bodies_and_ids_stay_as_they_are_typed():
    body = {"Name": "AUTO", "temperature": "1", "seed": 1.0}
    (model,) = parsed([record({"id": "Stop.", "extraBody": body, "reasoningEfforts": ["Ultra"]})])[0].provider.models
    assert (model.id, json.dumps(model.extra_body), model.reasoning_efforts) == ("Stop.", json.dumps(body), ["Ultra"])


def test_what_cannot_be_read_is_named():
    (entry,) = parsed([record({"id": "m", "options": {"temperature": "n/a"}}, apikey="other", apiKey=KEY)])
    assert (entry.key, entry.provider.models[0].extra_body) == (KEY, {})
    assert "temperature was left out" in str(entry.notes) and "not carried over: apikey" in str(entry.notes)
    models = [{"id": "m", "url": URL, "apiType": "novel"}, {"id": "nowhere"}]
    (entry,) = parsed([{"name": "\x1b[32mMy\x1b[0m\tgroup", "vendor": "customendpoint", "models": models}])
    assert entry.provider.name == "My group"
    assert "unknown type novel" in str(entry.notes) and "not carried over: nowhere" in str(entry.notes)


@pytest.mark.parametrize(
    ("fields", "expected"), [({"baseUrl": URL}, ""), ({"website": URL}, "https://api.openai.com/v1")]
)
def test_a_key_goes_to_the_types_usual_address_only_if_the_file_names_no_other(fields, expected):
    (entry,) = parsed([record(providerType="openai", apiEndpoint=None, apiKey=KEY, **fields)])
    assert entry.provider.api_endpoint == expected
