import json
import time
from email.utils import formatdate
from types import SimpleNamespace

import pytest

from addi_desktop.config.types import Provider
from addi_desktop.llm.errors import ProviderError
from addi_desktop.llm.quirks.causes import from_response
from addi_desktop.llm.routing import attempts
from tests.support.upstream import CUT, Answer, as_json, chunk, data, error, says

QUOTA = "You exceeded your current quota, please check your plan and billing details."
RETRY_INFO = {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "13s"}


def failure(status, body, **headers):
    raw = body if isinstance(body, bytes) else json.dumps(body).encode()
    return ProviderError(Provider(name="Acme", api_endpoint="example.test"), from_response(status, headers, raw))


@pytest.mark.parametrize(
    ("status", "body", "kind"),
    [
        (401, {"error": {"message": "invalid api key (2049)"}}, "auth"),
        (401, {"error": {"message": "Sign in for a higher rate limit"}}, "auth"),
        (400, [{"error": {"code": 400, "message": "API key not valid. Please pass a valid API key."}}], "auth"),
        (200, {"code": 1000, "msg": "身份验证失败。", "success": False}, "auth"),
        (403, {"error": {"code": "unsupported_country_region_territory", "message": "No."}}, "region"),
        (402, {"error": {"message": "Requires more credits, or fewer max_tokens: at most 10"}}, "billing"),
        (429, {"error": {"message": QUOTA, "code": "insufficient_quota"}}, "billing"),
        (429, {"error": {"code": "1113", "message": "Insufficient balance or no resource package."}}, "billing"),
        (429, {"error": {"message": "Your account is suspended", "type": "exceeded_current_quota_error"}}, "billing"),
        (429, {"error": {"message": "该令牌额度已用尽"}}, "billing"),
        (400, {"error": {"message": "Your credit balance is too low to access the Anthropic API."}}, "billing"),
        (200, {"base_resp": {"status_code": 2056, "status_msg": "used up"}}, "billing"),
        (429, {"error": {"message": QUOTA, "status": "RESOURCE_EXHAUSTED", "details": [RETRY_INFO]}}, "rate_limit"),
        (429, {"error": {"message": "Your max_tokens would exceed 30000 tokens a minute"}}, "rate_limit"),
        (200, {"base_resp": {"status_code": 1002, "status_msg": "slow down"}}, "rate_limit"),
        (529, {"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}}, "overloaded"),
        (502, b"<html><style>p {}</style><body><h1>Bad Gateway</h1></body></html>", "overloaded"),
        (400, {"error": {"code": "1211", "message": "模型不存在"}}, "unknown_model"),
        (404, b"404 page not found", "wrong_address"),
        (200, {"error": "Unexpected endpoint or method. (POST /chat/completions)"}, "wrong_address"),
        (400, {"error": {"code": "1301", "message": "敏感内容"}}, "content_filter"),
        (413, {"error": {"type": "request_too_large", "message": "Too big"}}, "context_overflow"),
        (400, {"error": {"message": "unknown variant `image_url`, expected `text`"}}, "no_vision"),
        (400, {"error": {"message": "Function calling is not enabled for models/gemma"}}, "no_tools"),
        (422, {"detail": [{"loc": ["body", "x"], "msg": "Extra inputs are not permitted"}]}, "rejected"),
        (500, b"", "server_error"),
        (502, {"error": {"message": "Upstream returned status 400: bad seed"}}, "rejected"),
        (502, {"error": {"message": "Invalid response from the upstream server"}}, "overloaded"),
        (403, {"error": {"message": "Unsupported parameter: 'seed'"}}, "rejected"),
        (403, {"error": {"message": "No access", "type": "invalid_request_error"}}, "auth"),
    ],
)
def test_the_kind_of_a_failure(status, body, kind):
    assert failure(status, body).code == kind


def test_the_message_has_the_provider_its_words_as_text_and_a_remedy():
    raw = json.dumps({"error": {"message": "No {credit}: ![x](y)"}})
    nested = failure(402, {"error": {"message": "Provider returned error", "metadata": {"raw": raw}}})
    assert str(nested).startswith("Acme: “HTTP 402 Provider returned error: No {credit}: ![x] (y)” — Top up")
    assert failure(502, b"<html><script>x()</script><h1>Bad Gateway</h1>").words == "Bad Gateway"
    assert len(str(failure(500, b"x" * 60_000))) < 1000


def test_the_wait_is_read_in_each_of_its_forms():
    assert failure(429, {}, **{"retry-after": "3"}).wait == 3
    assert failure(429, {}, **{"retry-after": "3", "retry-after-ms": "2500"}).wait == 2.5
    assert 50 < failure(429, {}, **{"retry-after": formatdate(time.time() + 100, usegmt=True)}).wait <= 100
    assert failure(429, {"error": {"details": [RETRY_INFO]}}).wait == 13
    assert failure(429, {}, **{"retry-after": "soon"}).wait is None


@pytest.fixture
def waits(monkeypatch, acme):
    """The pauses between tries, which take no time."""
    taken = []

    async def sleep(seconds):
        taken.append(seconds)

    monkeypatch.setattr(attempts, "asyncio", SimpleNamespace(sleep=sleep))
    monkeypatch.setattr(attempts, "time", SimpleNamespace(monotonic=lambda: 0))
    return taken


@pytest.mark.parametrize(
    "first",
    [
        error(429, "Slow down"),
        error(503, "Loading model"),
        Answer([CUT]),
        Answer([chunk(role="assistant"), data({"error": {"type": "overloaded_error", "message": "Overloaded"}})]),
        Answer([chunk(tool_calls=[{"id": "a", "function": {"name": "f", "arguments": "{"}}]), CUT]),
    ],
)
def test_a_passing_failure_is_retried_unseen(upstream, ask, waits, first):
    upstream.script(first, first, says("fine"))
    assert ((shown := ask()).text, shown.calls) == ("fine", [])
    assert 0 < waits[0] < waits[1]


@pytest.mark.parametrize(("seconds", "expected"), [("2", [2, 2]), ("6", [6, 6]), ("16", []), ("inf", [])])
def test_retry_after_is_honoured_for_fifteen_seconds_in_all(upstream, ask, waits, seconds, expected):
    upstream.script(as_json({}, 429, **{"retry-after": seconds}))
    assert ask().error["code"] == "rate_limit"
    assert waits[:2] == expected and sum(waits) <= 15


def test_the_fifteen_seconds_span_repairs(upstream, ask, waits):
    busy = as_json({}, 429, **{"retry-after": "10"})
    upstream.script(busy, error(400, "top_p is not supported"), busy, says("late"))
    assert (ask(top_p=1).error["code"], waits) == ("rate_limit", [10])


@pytest.mark.parametrize(
    "answer",
    [
        error(401, "No"),
        error(402, "No"),
        error(429, QUOTA),
        error(400, "No"),
        Answer([chunk(content="x"), CUT]),
        Answer([chunk(reasoning_content="x"), data({"error": {"code": 429, "message": "Slow down"}})]),
    ],
)
def test_keys_billing_and_replies_under_way_are_not_retried(upstream, ask, waits, answer):
    upstream.script(answer, says("again"))
    assert ask().error and len(upstream.requests) == 1
