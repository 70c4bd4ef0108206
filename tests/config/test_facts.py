import json

import pytest

from addi_desktop.catalog.lookup import Catalog
from addi_desktop.catalog.store import SHIPPED
from addi_desktop.config.facts import completed
from addi_desktop.config.types import (
    EFFORTS,
    INPUT,
    OUTPUT,
    THINKING,
    TOOLS,
    VISION,
    WINDOW,
    Capabilities,
    Model,
    Origin,
)
from tests.support.catalog import SEER, entry, know, source
from tests.support.client import add_provider

ACME, RELAY = "https://api.acme.example/v1", "https://relay.example.com/v1"


@pytest.fixture
def imported(addi, tmp_path):
    """Imports models at an address, and gives what `addi models` then says of them."""

    def imported(address=None, models=()):
        if address:
            record = {"name": "P", "apiEndpoint": address, "models": models}
            (tmp_path / "in.json").write_text(json.dumps([record]))
            assert addi("import", tmp_path / "in.json").code == 0
        return json.loads(addi("models", "--json").out)

    return imported


@pytest.fixture
def seer(home):
    home.catalog.replace(source(acme=(ACME, {"seer": SEER})))


@pytest.mark.parametrize(
    ("provider_id", "address"),
    [
        ("openai", "https://api.openai.com/v1"),
        ("deepseek", "https://api.deepseek.com/v1"),
        ("zhipuai", "https://open.bigmodel.cn/api/paas/v4"),
        ("zai", "https://api.z.ai/api/paas/v4"),
        ("alibaba", "https://dashscope-intl.aliyuncs.com/compatible-mode/v1"),
        ("alibaba-cn", "https://dashscope.aliyuncs.com/compatible-mode/v1"),
        ("minimax", "https://api.minimax.io/v1"),
        ("minimax-cn", "https://api.minimaxi.com/v1"),
        ("siliconflow", "https://api.siliconflow.com/v1"),
        ("siliconflow-cn", "https://api.siliconflow.cn/v1"),
        ("deepseek", RELAY),
        ("moonshotai", RELAY),
        ("xai", RELAY),
    ],
)
def test_public_models_imported_by_id_alone_have_their_facts(imported, provider_id, address):
    catalog = Catalog(SHIPPED.read_bytes())
    (provider,) = (provider for provider in catalog.providers if provider.id == provider_id)
    public = [model for model in catalog.models_of(provider).values() if model.tools]
    models = imported(address, [{"id": model.id} for model in public])
    wrong = [
        known.id
        for known, model in zip(public, models, strict=True)
        if (model["contextWindow"], model["imageInput"], model["reasoning"], model["toolCalling"])
        != (known.window, known.vision, known.thinking, True)
    ]
    print(f"{provider_id} at {address}: {len(public) - len(wrong)} of {len(public)}")
    assert public and len(wrong) <= 0.03 * len(public), wrong
    for model in models:
        assert model["maxInputTokens"] + model["maxOutputTokens"] <= model["contextWindow"]
        assert model["maxInputTokens"] >= model["contextWindow"] / 2
        assert model["limitSources"] == {"input": "catalogue", "output": "catalogue"}


def test_every_fact_comes_with_its_source(seer, imported):
    known, unknown = imported(ACME, [{"id": "seer"}, {"id": "other"}])
    facts = {"name": "Seer", "contextWindow": 200_000, "maxInputTokens": 150_000, "maxOutputTokens": 50_000}
    facts |= {"imageInput": True, "toolCalling": True, "reasoning": True, "reasoningEfforts": ["none", "low", "high"]}
    assert facts.items() <= known.items() and known["sources"] == dict.fromkeys(facts, "catalogue")
    assert unknown["sources"] == dict.fromkeys(facts, "assumed")
    assert [unknown[name] for name in facts] == ["other", None, 128_000, 8192, False, True, False, []]


def test_only_what_a_file_leaves_out_is_open_also_after_an_export(seer, imported, addi, home, tmp_path):
    before = imported(ACME, [{"id": "seer", "maxOutputTokens": 1000, "capabilities": {"imageInput": False}}])
    typed = {name for name, source in before[0]["sources"].items() if source != "catalogue"}
    assert (typed, before[0]["imageInput"], before[0]["reasoning"]) == ({"maxOutputTokens", VISION}, False, True)
    home.refresh()
    stored = home.config.value.providers
    assert addi("export", tmp_path / "out.json").code == addi("import", "--undo").code == 0
    assert imported() == [] and addi("import", tmp_path / "out.json").code == 0
    home.refresh()
    assert (imported(), home.config.value.providers) == (before, stored)


def test_an_update_reaches_a_model_and_its_copy_since_nothing_is_stored(seer, home, imported):
    provider = add_provider(home, ACME, "seer")
    home.duplicate((provider.id, provider.models[0].sid))
    assert not [word for word in ("Seer", "catalogue", "50000", "high") if word in home.config.path.read_text()]
    home.catalog.replace(source(acme=(ACME, {"seer": entry(9000, tool_call=False)})))
    assert [(m["contextWindow"], m[VISION], m[TOOLS]) for m in imported()] == [(9000, False, False)] * 2


def test_a_tick_that_was_changed_in_the_file_is_typed(seer, home):
    model = Model(id="seer", capabilities=Capabilities(tool_calling=False), origins={TOOLS: Origin(source="assumed")})
    assert home.knowledge.facts(add_provider(home, ACME), model).tick(TOOLS) == (False, "typed")


def test_models_that_would_share_a_name_keep_their_ids(imported):
    ids = ["deepseek/deepseek-v4-pro", "deepseek/deepseek-v4-pro:free", "moonshotai/kimi-k3"]
    assert [model["name"] for model in imported(RELAY, [{"id": name} for name in ids])] == [*ids[:2], "Kimi K3"]


@pytest.mark.parametrize(
    ("model_id", "efforts"),
    [
        ("deepseek-v4-pro", "none low high max"),
        ("kimi-k2.6", "none high"),
        ("kimi-k2.7-code", ""),
        ("glm-5.3", "low high max"),
        ("gpt-4o", ""),
        ("gpt-5.1", "none low medium high"),
        ("gemini-2.5-pro", "low medium high"),
        ("claude-haiku-4-5", "none low medium high"),
        ("claude-opus-4-8", "none low medium high xhigh max"),
        ("claude-opus-5-5", "low medium high xhigh max"),
    ],
)
def test_none_is_offered_where_thinking_can_be_switched_off(imported, model_id, efforts):
    assert imported(RELAY, [{"id": model_id}])[0]["reasoningEfforts"] == efforts.split()


def test_a_list_fills_in_only_what_is_open():
    said = Origin(source="listed", evidence="so")
    listed = Model(id="m", max_input_tokens=900, max_output_tokens=100, context_window=1000)
    listed.origins |= {"maxInputTokens": said, "maxOutputTokens": said}
    listed.set_tick(VISION, True, said)
    listed.set_tick(THINKING, False, said)
    assert completed(Model(id="m"), listed) == listed
    typed = Model(id="m", max_input_tokens=5, max_output_tokens=6)
    typed.set_tick(VISION, False)
    typed.set_tick(THINKING, True)
    assert completed(typed, listed) == typed


def stating(source, window=None, most_input=None, output=None, efforts=(), vision=None):
    """A model whose values all have this source."""
    values = {WINDOW: window, INPUT: most_input, OUTPUT: output, EFFORTS: list(efforts)}
    origins = {name: Origin(source=source) for name, value in values.items() if value}
    model = Model.model_validate({"id": "m", **values, "origins": origins})
    if vision is not None:
        model.set_tick(VISION, vision, Origin(source=source))
    return model


@pytest.mark.parametrize("source", ["listed", "learned", "measured", "typed"])
def test_a_new_list_replaces_all_but_what_was_typed_or_measured(source):
    saved = stating(source, 4096, 3072, 1024, ["low"], vision=True)
    listed = stating("listed", 65_536, None, 4096, ["low", "high"], vision=False)
    assert completed(saved, listed) == (saved if source in ("measured", "typed") else listed)


@pytest.mark.parametrize(("window", "limits"), [(65_536, (57_344, 8192)), (2048, (1536, 512))])
def test_the_shares_of_an_old_window_go_with_it(home, window, limits):
    saved = stating("listed", None, 3072)  # As 0.1.0 stored it: the window's origin is the input's.
    saved.context_window, saved.max_output_tokens, saved.origins[OUTPUT] = 4096, 1024, Origin(source="assumed")
    assert home.knowledge.limits(add_provider(home, ACME), completed(saved, stating("listed", window)))[:2] == limits


def test_a_typed_input_limit_stays_when_the_listed_window_changes():
    saved = stating("listed", 4096)
    saved.max_input_tokens = 3000
    model = completed(saved, stating("listed", 65_536, 60_000))
    assert (model.context_window, model.max_input_tokens, model.source_of(INPUT)) == (65_536, 3000, "typed")


def test_a_list_that_says_the_same_or_less_changes_nothing():
    saved = stating("listed", 4096, 3072, 1024, ["low"], vision=True)
    same = stating("listed", 4096, None, 1024, ["low"], vision=True)
    same.origins |= {name: Origin(source="listed", evidence="in other words") for name in (WINDOW, OUTPUT, VISION)}
    assert completed(saved, same) == completed(saved, Model(id="m")) == saved


@pytest.mark.parametrize(
    ("of_provider", "of_model", "wire"), [({}, {}, "messages"), ({"seed": 1}, {}, None), ({}, {"seed": 1}, None)]
)
def test_an_extra_body_keeps_a_model_on_its_providers_protocol(home, of_provider, of_model, wire):
    know(home, fields=entry(9000, provider={"npm": "@ai-sdk/anthropic"}))
    model = Model(id="m", extra_body=of_model)
    provider = add_provider(home, "https://api.maker.example/v1", model, extra_body=of_provider)
    assert home.knowledge.served_by(provider, model).wire == wire
