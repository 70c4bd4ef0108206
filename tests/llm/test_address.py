import pytest

from addi_desktop.llm.errors import ProviderError
from tests.support.client import KEY, add_provider
from tests.support.upstream import Answer, Upstream, as_json, error

PAGE = Answer([b"<!doctype html><title>Relay</title>"], headers={"content-type": "text/html"})
LIST, MISSING = as_json({"data": [{"id": "m"}]}), error(404, "Not found")


@pytest.fixture
def found(proxy, upstream):
    """The path at which the list is found."""

    def fetch(path, routes, otherwise, **fields):
        upstream.answer = lambda seen: routes.get(seen.path, otherwise)
        provider = add_provider(proxy.home, upstream.origin + path, **fields)
        offer = proxy.submit(proxy.fetch_models(provider)).result()
        assert proxy.home.config.value.provider(provider.id) == provider
        return offer.provider.api_endpoint.removeprefix(upstream.origin)

    return fetch


@pytest.mark.parametrize(
    ("pasted", "otherwise", "api"),
    [
        ("", PAGE, "/v1"),
        ("", MISSING, "/v1"),
        ("", error(404, "Route GET:/models not found"), "/v1"),
        ("", as_json({"error": "Unexpected endpoint or method. (GET /models)"}), "/v1"),
        ("/api", MISSING, "/api/v1"),
        ("/console/token", PAGE, "/v1"),
    ],
)
def test_v1_is_tried_where_no_api_answers(found, upstream, pasted, otherwise, api):
    assert found(pasted, {f"{api}/models": LIST}, otherwise) == api
    assert {seen.headers["authorization"] for seen in upstream.requests} == {f"Bearer {KEY}"}


@pytest.mark.parametrize(
    ("fields", "route"),
    [
        ({"wire": "responses"}, "/v1/models"),
        ({"provider_type": "anthropic"}, "/v1/models?limit=1000"),
        ({"provider_type": "google"}, "/v1/models?pageSize=1000"),
    ],
)
def test_on_every_wire(found, fields, route):
    assert found("/console", {route: LIST}, PAGE, **fields) == "/v1"


def test_a_query_stays(found):
    assert found("?team=a", {"/v1/models?team=a": LIST}, PAGE) == "/v1?team=a"


def test_an_address_that_works_is_left_alone(found, upstream):
    assert found("", {"/models": LIST, "/v1/models": LIST}, MISSING) == ""
    assert not any(seen.path == "/v1/models" for seen in upstream.requests)


@pytest.mark.parametrize(
    ("pasted", "routes", "otherwise"),
    [
        ("/coding/v3", {}, PAGE),
        ("/plan", {}, MISSING),
        ("", {"/chat/completions": error(400, "model is required")}, PAGE),
        ("", {}, error(401, "Bad key")),
        ("", {}, error(503, "Down")),
        ("", {"/v1/models": PAGE}, PAGE),
    ],
    ids=["versioned", "another product", "only lacks a list", "wrong key", "down", "nothing there either"],
)
def test_other_failures_move_nothing(found, pasted, routes, otherwise):
    with pytest.raises(ProviderError):
        found(pasted, {"/v1/models": LIST} | routes, otherwise)


def test_a_key_that_is_refused_at_v1_is_named_as_the_cause(found):
    with pytest.raises(ProviderError, match="Check the API key"):
        found("", {"/v1/models": error(401, "Bad key")}, PAGE)


def test_no_other_origin_is_asked(found):
    with Upstream(lambda seen: LIST) as other:
        with pytest.raises(ProviderError, match="Keys do not follow redirects"):
            found("", {}, Answer([], 302, {"location": f"{other.url}/models"}))
        assert other.requests == []
