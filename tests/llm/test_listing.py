import pytest

from addi_desktop.config.types import Provider
from addi_desktop.llm.errors import ProviderError
from addi_desktop.llm.http.outgoing import Target
from addi_desktop.llm.listing import list_models
from tests.support.client import KEY, add_provider, listed_models
from tests.support.upstream import Answer, as_json, error


@pytest.fixture
def listed(proxy, upstream):
    def models(routes, base="/v1", **fields):
        upstream.answer = lambda seen: as_json(routes[seen.path]) if seen.path in routes else error(404, "not found")
        provider = add_provider(proxy.home, upstream.origin + base, **fields)
        return {model.id: model for model in listed_models(proxy, provider)}

    return models


def facts(model):
    abilities = model.capabilities
    return (
        model.context_window,
        model.max_input_tokens,
        model.max_output_tokens,
        abilities.image_input,
        abilities.reasoning,
    )


def test_anthropics_pages_and_capabilities(listed, upstream):
    yes = {"supported": True}
    abilities = {"image_input": yes, "thinking": {"types": {"adaptive": yes}}, "effort": {"low": yes, "max": yes}}
    first = {
        "id": "a",
        "display_name": "A",
        "max_input_tokens": 200_000,
        "max_tokens": 64_000,
        "capabilities": abilities,
    }
    pages = {
        "/v1/models?limit=1000": {"data": [first], "has_more": True, "last_id": "a"},
        "/v1/models?limit=1000&after_id=a": {"data": [{"id": "b", "max_input_tokens": None, "capabilities": None}]},
    }
    models = listed(pages, "", provider_type="anthropic")
    assert (facts(models["a"]), models["a"].reasoning_efforts) == (
        (200_000, None, 64_000, True, True),
        ["low", "max"],
    )
    assert facts(models["b"]) == (None, None, None, False, False)
    assert upstream.requests[1].headers["x-api-key"] == KEY


def test_geminis_pages(listed):
    first = {"name": "models/g", "inputTokenLimit": 1_048_576, "outputTokenLimit": 65_536, "thinking": True}
    rest = [{"name": "models/e", "supportedGenerationMethods": ["embedContent"]}, {"name": "models/h"}]
    pages = {
        "/v1beta/models?pageSize=1000": {"models": [first], "nextPageToken": "a+b"},
        "/v1beta/models?pageSize=1000&pageToken=a%2Bb": {"models": rest},
    }
    models = listed(pages, "/v1beta", provider_type="google")
    assert (list(models), facts(models["g"])) == (["e", "g", "h"], (None, 1_048_576, 65_536, False, True))


def test_a_list_that_pages_in_a_circle_ends(listed):
    pages = {
        "/v1/models": {"data": ["a"], "has_more": True},
        "/v1/models?after=a": {"data": ["b", "a"], "has_more": True},
    }
    assert list(listed(pages)) == ["a", "b"]


@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        ({}, (None, None, None, False, False)),
        ({"max_model_len": 32_768}, (32_768, None, None, False, False)),
        (
            {"context_length": 262_144, "supports_image_in": True, "supports_reasoning": True},
            (262_144, None, None, True, True),
        ),
        (
            {"context_window": 1_000_000, "max_output_tokens": 393_216, "effort": {"supported_levels": ["low"]}},
            (1_000_000, None, 393_216, False, True),
        ),
        (
            {
                "context_length": 1_048_576,
                "top_provider": {"context_length": 32_000, "max_completion_tokens": 1_048_576},
                "architecture": {"input_modalities": ["text", "image"]},
            },
            (1_048_576, None, 262_144, True, False),
        ),
        ({"max_context_length": 32_768, "capabilities": {"reasoning": True}}, (32_768, None, None, False, True)),
        (
            {"context_length": "many", "max_output_tokens": -1, "capabilities": 3, "name": []},
            (None, None, None, False, False),
        ),
    ],
)
def test_limits_and_capabilities_in_a_chat_list(listed, entry, expected):
    assert facts(listed({"/v1/models": {"data": [{"id": "x", **entry}]}})["x"]) == expected


def test_openrouters_efforts(listed):
    entries = [{"id": "x", "reasoning": {"supported_efforts": ["high", "low"]}}, {"id": "y", "reasoning": None}]
    models = listed({"/v1/models": {"data": entries}})
    assert (models["x"].reasoning_efforts, models["y"].reasoning_efforts) == (["high", "low"], [])


async def test_azure_is_not_asked_since_its_list_has_no_deployments():
    provider = Provider(name="Azure", api_endpoint="https://mine.openai.azure.com/openai/v1")
    assert await list_models(None, Target(provider, None, 1)) == []


@pytest.mark.parametrize(
    "routes",
    [
        {"/props": {"default_generation_settings": {"n_ctx": 4096}, "modalities": {"vision": True}}},
        {"/api/ps": {"models": []}, "/api/show": {"parameters": "num_ctx  4096", "capabilities": ["vision"]}},
        {
            "/api/v1/models": {
                "models": [
                    {
                        "key": "x",
                        "max_context_length": 131_072,
                        "loaded_instances": [{"config": {"context_length": 4096}}],
                        "capabilities": {"vision": True},
                    }
                ]
            }
        },
        {"/api/v0/models": {"data": [{"id": "x", "type": "vlm", "loaded_context_length": 4096}]}},
    ],
    ids=["llama.cpp", "Ollama", "LM Studio 0.4", "LM Studio 0.3"],
)
def test_a_local_server_is_asked_for_the_loaded_window(listed, routes):
    model = listed({"/v1/models": {"data": [{"id": "x", "meta": {"n_ctx_train": 131_072}}]}} | routes)["x"]
    assert (model.context_window, model.max_input_tokens) == (4096, None)
    assert model.capabilities.image_input == ("/api/v0/models" not in routes)


@pytest.mark.parametrize(
    ("answer", "kind"),
    [
        (error(401, "No"), "auth"),
        (as_json({"error": "Unexpected endpoint or method. (GET /models)"}), "wrong_address"),
        (as_json({"hello": 1}), "unreadable"),
        (as_json(None), "unreadable"),
        (Answer([b"<html>"]), "unreadable"),
    ],
)
def test_a_list_that_fails_says_why(proxy, upstream, acme, answer, kind):
    upstream.script(answer)
    with pytest.raises(ProviderError) as caught:
        listed_models(proxy, acme)
    assert caught.value.code == kind
