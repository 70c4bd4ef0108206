import pytest

from addi_desktop.clients.trial import try_connection
from addi_desktop.errors import AddiError
from tests.support.client import add_provider
from tests.support.sockets import free_port
from tests.support.upstream import CUT, Answer, Upstream, as_json, chunk, ending, error, says

LISTED = as_json({"object": "list", "data": [{"id": "m"}]})


@pytest.fixture
def run(service, upstream):
    add_provider(service.home, upstream.url, "m", "n")
    return lambda model="n": service.submit(service.try_connection(model)).result()


def test_it_lists_and_streams_without_passing_for_vs_code(run, service, upstream):
    assert run().models == 2
    (sent,) = (seen.body for seen in upstream.requests)
    assert (sent["model"], sent["stream"], sent["max_tokens"]) == ("n", True, 32)
    assert service.host.last_editor_call is None


def test_a_model_that_spends_the_few_tokens_on_thinking_has_answered(run, upstream):
    upstream.script(Answer([chunk(reasoning_content="Well"), *ending("length")]))
    assert run().models == 2


@pytest.mark.parametrize(
    ("answer", "words"), [(error(401, "Bad key"), "Bad key"), (Answer([chunk(content="O"), 0.1, CUT]), "Acme")]
)
def test_a_providers_failure_comes_in_addis_words(run, upstream, answer, words):
    upstream.script(answer)
    with pytest.raises(AddiError, match=words) as raised:
        run()
    assert "{" not in str(raised.value) and len(upstream.requests) == 1


def test_addis_own_refusals_are_named(run, service):
    with pytest.raises(AddiError, match=r"^The test failed. Addi has no model with the id gone"):
        run("gone")
    service.host.set_paused(True)
    with pytest.raises(AddiError, match=r"^The test failed. Addi is paused"):
        run()


async def test_a_closed_port_is_named():
    with pytest.raises(AddiError, match=f"did not answer at {(url := f'http://127.0.0.1:{free_port()}/v1')}"):
        await try_connection(url, "token", "m")


@pytest.mark.parametrize("last", [[], [0.1, CUT]])
async def test_a_reply_without_an_end_fails(upstream, last):
    upstream.script(LISTED, Answer([chunk(content="O"), *last]))
    with pytest.raises(AddiError):
        await try_connection(upstream.url, "token", "m")


async def test_the_environment_neither_diverts_nor_joins_the_requests(upstream, monkeypatch):
    upstream.script(LISTED, says("OK"))
    with Upstream() as elsewhere:
        for name in ("OPENAI_BASE_URL", "http_proxy", "HTTP_PROXY", "ALL_PROXY"):
            monkeypatch.setenv(name, elsewhere.origin)
        for name in ("OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
            monkeypatch.setenv(name, "ambient")
        lines = ("authorization: ambient", "user-agent: ambient", "Host: ambient", "X-Other: ambient 文")
        monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "\n".join(lines))
        await try_connection(upstream.url, "token", "m")
        assert not elsewhere.requests
    assert [seen.headers["authorization"] for seen in upstream.requests] == ["Bearer token"] * 2
    assert "ambient" not in str([seen.headers for seen in upstream.requests])


async def test_a_redirect_is_not_followed(upstream):
    with Upstream() as elsewhere:
        upstream.script(Answer([], 307, {"location": elsewhere.url}))
        with pytest.raises(AddiError, match="did not answer"):
            await try_connection(upstream.url, "token", "m")
        assert not elsewhere.requests
