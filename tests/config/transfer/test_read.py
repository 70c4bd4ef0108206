import base64
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from addi_desktop.config.transfer import read
from addi_desktop.config.types import ScrubSettings
from addi_desktop.errors import AddiError
from tests.config.transfer.support import PASSWORD, SCHEME_A, SCHEME_B, URL, key_of, record
from tests.support.client import KEY


def parsed(*records):
    return read.parse(json.dumps(records).encode()).providers


@pytest.mark.parametrize("content", [SCHEME_A, SCHEME_B], ids="AB")
def test_the_extensions_encrypted_exports(load, home, content):
    assert "--password-stdin" in load(content).err
    assert "password is wrong" in load(content, password="other").err
    assert home.config.value.providers == []
    assert load(content, password=PASSWORD).code == 0
    assert key_of(home) == "sk-test"


def test_an_empty_password_takes_a_1x_export_without_its_keys(load, home):
    assert load(SCHEME_B, password="").code == 0
    assert key_of(home) == ""


def test_a_provider_without_an_address_sends_its_key_nowhere(load, home):
    assert "gives no address" in load(SCHEME_A, password=PASSWORD).out
    with pytest.raises(AddiError, match="no address yet"):
        home.vault.credentials(home.config.value.providers[0])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_plain_and_base64_files_as_editors_save_them(encoding):
    text = json.dumps([record(name="名")], indent=2, ensure_ascii=False)
    for content in (text, f"b64:{base64.encodebytes(text.encode()).decode()}"):
        assert read.parse(f"\n {content}\n".replace("\n", "\r\n").encode(encoding)).providers == parsed(
            record(name="名")
        )


def test_a_fenced_paste_and_untidy_names():
    text = json.dumps([record(name=" My\tnew\r\nname", providerType="Ｇｏｏｇｌｅ")])
    assert read.parse(f"```json\r\n{text}\r\n```".encode()).providers == parsed(
        record(name="My new name", providerType="google")
    )


def test_a_key_of_an_unknown_type_is_not_sent_to_a_guessed_address():
    (incoming,) = parsed(record(providerType="novel", apiEndpoint=None, apiKey=KEY))
    assert incoming.provider.api_endpoint == ""


def test_the_oldest_models_and_their_request_parameters():
    guard = {"enabled": True, "patterns": ["<x>"], "strategy": "stop", "toolNameGroup": 1}
    old = {"id": "m", "imageInput": True, "toolCalling": 0, "maxInputTokens": 9000, "maxOutputTokens": "4k"}
    old |= {"requestAdditional": '{"topP": 0.5, "stream": false, "x": 1}', "capabilities": {"scrubSettings": guard}}
    (incoming,) = parsed(record(old, id=1727, apiEndpoint=f"{URL}/chat/completions", apiKey=f"Bearer {KEY}\n"))
    (model,) = incoming.provider.models
    assert (incoming.provider.id, incoming.provider.api_endpoint, incoming.key) == ("1727", URL, KEY)
    assert (model.capabilities.image_input, model.capabilities.tool_calling, model.streaming) == (True, False, False)
    assert (model.max_input_tokens, model.max_output_tokens, model.extra_body) == (9000, 4000, {"x": 1, "top_p": 0.5})
    assert model.capabilities.scrub_settings == ScrubSettings.model_validate(guard)


def test_1x_models_keep_their_meaning_and_what_is_left_is_listed():
    own = {"id": "local", "rid": "up", "capabilities": {"vision": True, "audioInput": True}, "extraBody": '{"b": 2}'}
    own |= {"options": {"temperature": 1, "providerOptions": {"x": 1}}, "extraHeader": "{oops"}
    fields = {"providerType": "anthropic-messages", "extraBody": '{"a": 1}', "options": {"temperature": 0, "seed": 3}}
    (incoming,) = parsed(record(own, {"id": "local2", "rid": "up"}, **fields))
    first, second = incoming.provider.models
    assert (first.id, first.capabilities.image_input, incoming.provider.provider_type) == ("up", True, "anthropic")
    assert incoming.provider.extra_body | first.extra_body == {"b": 2, "temperature": 1, "seed": 3}
    assert incoming.provider.extra_body | second.extra_body == {"a": 1, "temperature": 0, "seed": 3}
    assert all(word in str(incoming.notes) for word in ("audioInput", "providerOptions", "extraHeader was left out"))


@pytest.mark.parametrize("pair", [(4028, 1024), (80_000, 128_000), (256_000, 512_000)])
def test_the_extensions_guesses_become_assumed_defaults(load, home, pair):
    assert "guess" in load([record({"id": "m", "maxInputTokens": pair[0], "maxOutputTokens": pair[1]})]).out
    (model,) = home.knowledge.describe_models()
    assert (model["maxInputTokens"], model["maxOutputTokens"], model["limitSources"]["input"]) == (
        128_000,
        8192,
        "assumed",
    )


def test_vs_codes_own_file(load, home):
    first = {"id": "a", "name": "A", "url": "https://a.test", "vision": True, "toolCalling": True, "thinking": True}
    first |= {"contextWindow": 32_000, "maxOutputTokens": 2000, "modelOptions": {"temperature": 1, "top_p": None}}
    first |= {"requestHeaders": {"Authorization": f"Bearer {KEY}", "X-Key": "${apiKey}"}, "editTools": ["apply-patch"]}
    second = {"id": "b", "url": "https://b.test/x/messages"}
    ours = {"id": "m", "url": "http://127.0.0.1:1/v1/chat/completions", "requestHeaders": {"X-Addi-Installation": "1"}}
    groups = [
        {"name": "Mine", "vendor": "customendpoint", "apiKey": "${input:chat.lm.secret.1}", "models": [first, second]},
        {"name": "Ollama", "vendor": "ollama", "url": "http://box:11434"},
        {"name": "Addi", "vendor": "customendpoint", "models": [ours]},
    ]
    out = load(groups).out
    assert load(f"// mine\n{json.dumps(groups)[:-1]}, /* end */ ]").code == 0
    providers = home.config.value.providers
    assert [(p.name, p.api_endpoint, p.provider_type) for p in providers] == [
        ("Mine", "https://a.test/v1", "generic"),
        ("Mine (b.test)", "https://b.test/x", "anthropic"),
        ("Ollama", "http://box:11434/v1", "generic"),
    ]
    model = providers[0].models[0]
    assert (model.extra_body, model.extra_header) == ({"temperature": 1}, {"Authorization": "****", "X-Key": "****"})
    assert (home.knowledge.limits(providers[0], model)[:2], model.capabilities.reasoning) == ((30_000, 2000), True)
    assert all(words in out for words in ("editTools", "Mine needs its key", "API key, X-Key", "Addi: this group"))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (" \n", "it is empty"),
        ("{}", "no list of providers"),
        ('{"version": 2, "providers": []}', "newer"),
        ("b64:A", "damaged"),
        ("[" * 100_000, "nested too deeply"),
        ([record(extraBody=json.loads("[" * 100 + "]" * 100))], "nested too deeply"),
        (" " * (read.MAX_BYTES + 1), "larger than 16 MB"),
        ('[{"name": "\\ud800", "models": []}]', "does not allow"),
        ([record(apiKey=KEY), record(id="p2", apiEndpoint="ftp://x")], "Provider 2 (P)"),
        ([record(apiKey=KEY), record({"id": "m", "maxInputTokens": -1}, id="p2")], "model 1: maxInputTokens"),
        ([record(apiKey=KEY), record(id="p2", apiEndpoint="localhost:23340/v1")], "own address"),
        ([record(), record()], "same id"),
    ],
    ids=range(12),
)
def test_a_bad_file_names_the_cause_and_changes_nothing(load, home, system_keyring, content, cause):
    result = load(content)
    assert (result.code, cause in result.err) == (1, True), result.err
    assert (home.config.value.providers, system_keyring.entries()) == ([], {})


NAMES = ["id", "rid", "name", "models", "capabilities", "options", "vendor", "url", "apiKey", "apiEndpoint", "origins"]
NAMES += ["extraHeader", "extraBody", "requestHeaders", "requestAdditional", "toolCalling", "maxInputTokens", "apiType"]
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.sampled_from(["", "x", "{}", URL]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(NAMES), inner, max_size=3),
    max_leaves=5,
)
FIELDS = st.dictionaries(st.sampled_from(NAMES), JSON, max_size=2)


@given(FIELDS, FIELDS, st.sampled_from([{}, {"vendor": "customendpoint"}]))
def test_any_shape_is_imported_or_refused_clearly(provider, model, kind):
    try:
        result = parsed(record({"id": "m", "url": URL} | model) | kind | provider)
    except AddiError as error:
        assert str(error)
    else:
        assert all(incoming.provider.name for incoming in result)


def test_an_odd_field_is_left_out_and_listed_without_refusing_the_file():
    model = {"id": "m", "version": 1, "maxInputTokens": 1126.4, "extraBody": {"api_key": KEY, "max_tokens": 5}}
    headers = {"X-Title": "我的应用", "Connection": "close", "X-Team": "a"}
    odd, keyed = parsed(
        record(model, apiKey="你的密钥", extraHeader=headers), record(id="2", apiEndpoint=f"{URL}?key={KEY}")
    )
    (model,) = odd.provider.models
    assert (model.version, model.max_input_tokens, model.extra_body) == ("1", 1126, {"max_tokens": 5})
    assert (odd.key, odd.provider.has_api_key, odd.provider.extra_header) == ("", True, {"X-Team": "a"})
    assert all(f"{name} was left out" in str(odd.notes) for name in ("apiKey", "X-Title", "Connection", "api_key"))
    assert (keyed.provider.api_endpoint, keyed.key) == (URL, KEY)
