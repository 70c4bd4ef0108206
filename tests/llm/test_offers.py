import pytest

from addi_desktop.catalog import lookup
from addi_desktop.config.types import Model
from addi_desktop.llm.errors import ProviderError
from addi_desktop.llm.offers import _NOT_FOR_CHAT
from tests.support.catalog import entry, source
from tests.support.client import add_provider
from tests.support.upstream import as_json, error

YEAR = 365 * 86_400


@pytest.fixture
def fetch(proxy, upstream):
    def offered(*entries, provider=None):
        upstream.answer = lambda seen: as_json({"data": entries}) if seen.path == "/v1/models" else error(404, "No")
        provider = provider or add_provider(proxy.home, upstream.url, key="")
        models = proxy.submit(proxy.fetch_models(provider)).result().models
        return {model.id: model for model in models if model.id != "m"}

    return offered


@pytest.fixture
def catalogued(proxy, upstream, monkeypatch):
    """Puts the mock in the catalogue, as a public provider with these models."""
    monkeypatch.setattr(lookup, "is_local", lambda host: False)
    return lambda **models: proxy.home.catalog.replace(source(mock=(upstream.url, models)))


def test_models_that_do_not_chat_are_told_by_the_list_the_catalogue_or_their_name(fetch, catalogued):
    catalogued(painter=entry(1, modalities={"output": ["image"]}), flux=entry(1))
    chats = [
        *({"id": name} for name in ("flux", "wanda-7b", "watts-2", "image-makers/talker", "acme-vision")),
        {"id": "image-reader", "capabilities": {"completion_chat": True}},
        {"id": "auto", "architecture": {"output_modalities": ["text", "image"]}},
    ]
    others = [
        *({"id": name} for name in ("painter", "Acme-Embedding-9", "acme-tts", "Wan-AI/Wan2.2-T2V", "dall-e-9")),
        {"id": "a", "supportedGenerationMethods": ["embedContent"]},
        {"id": "b", "capabilities": {"completion_chat": False}},
        {"id": "c", "architecture": {"output_modalities": ["image"]}},
        {"id": "d", "type": "rerank"},
    ]
    assert {name for name, model in fetch(*chats, *others).items() if model.chats} == {model["id"] for model in chats}


def test_no_chat_model_in_the_catalogue_would_be_hidden_for_its_name(home):
    catalog = home.catalog.value
    ids = [
        model.id
        for provider in catalog.providers
        for model in catalog.models_of(provider).values()
        if model.tools and model.chats
    ]
    assert len(ids) > 1000 and [name for name in ids if _NOT_FOR_CHAT.search(name.rpartition("/")[2])] == []


def test_retired_models(fetch, catalogued):
    catalogued(old=entry(1, status="deprecated"), revived=entry(1, status="deprecated"))
    retired = [{"id": "old"}, {"id": "a", "lifecycle": "retired"}, {"id": "b", "shutdown_date": "2020-01-01"}]
    alive = [
        {"id": "revived", "lifecycle": "active"},
        {"id": "c", "deprecation": "2199-01-01T12:00:00Z"},
        {"id": "d", "expiration_date": None, "shutdown_date": ["x"], "created": 1e99},
    ]
    assert {name for name, model in fetch(*retired, *alive).items() if model.retired} == {"old", "a", "b"}


def test_the_newest_come_first(fetch, catalogued):
    catalogued(known=entry(1, release_date="2024-06-01"))
    entries = [{"id": "a"}, {"id": "b", "created": 53 * YEAR}, {"id": "c", "created_at": "2025-01-01T00:00:00Z"}]
    assert list(fetch(*entries, {"id": "known", "created": 0})) == ["c", "known", "b", "a"]


def test_one_date_for_all_says_nothing(fetch, catalogued):
    catalogued(b=entry(1, release_date="2020-01-01"), c=entry(1, release_date="2021-01-01"))
    offered = fetch(*({"id": name, "created": 56 * YEAR} for name in "abc"))
    assert [(name, model.released) for name, model in offered.items()] == [
        ("c", "2021-01-01"),
        ("b", "2020-01-01"),
        ("a", ""),
    ]


def test_fetching_again_marks_what_is_new_and_what_is_gone(fetch, proxy, upstream):
    def marks(*ids):
        return [(name, model.mark) for name, model in fetch(*ids, provider=provider).items() if model.mark]

    provider = add_provider(proxy.home, upstream.url, "used", "by-hand", "llama")
    assert marks("used", "other", "llama:latest") == [("by-hand", "unlisted")]
    now = ("z", "llama:latest")
    assert marks(*now) == [("z", "new"), ("by-hand", "unlisted"), ("used", "gone"), ("other", "gone")]
    assert marks(*now) == [("by-hand", "unlisted"), ("used", "gone")]
    marks()  # An empty list is more likely a hiccup than a new start.
    assert marks(*now, "used") == [("by-hand", "unlisted")]
    assert proxy.home.config.value.providers == [provider]


def test_a_damaged_memory_does_not_withhold_the_list(fetch, proxy):
    (proxy.paths.state / "listed.json").write_text("{")
    assert list(fetch("a")) == ["a"]


def test_the_catalogue_stands_in_for_a_missing_list_only_at_a_presets_address(proxy, upstream, catalogued):
    def offer(url):
        return proxy.submit(proxy.fetch_models(add_provider(proxy.home, url))).result()

    catalogued(known=entry(1000))
    upstream.script(error(404, "Not found"))
    found = offer(upstream.url)
    assert found.from_catalogue and [model.listed for model in found.models] == [Model(id="known")]
    with pytest.raises(ProviderError):
        offer(f"{upstream.origin}/v2")
    upstream.script(error(401, "Bad key"))
    with pytest.raises(ProviderError):
        offer(upstream.url)
