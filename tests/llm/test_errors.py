import json
import time
from email.utils import formatdate

import pytest

from addi_desktop.config.types import Provider
from addi_desktop.llm.errors import ProviderError
from addi_desktop.llm.quirks.causes import from_response

QUOTA = "You exceeded your current quota, please check your plan and billing details."
RETRY_INFO = {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "13s"}


def failure(status, body, address="example.test", **headers):
    raw = body if isinstance(body, bytes) else json.dumps(body).encode()
    return ProviderError(Provider(name="Acme", api_endpoint=address), from_response(status, headers, raw))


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
        (499, {"error": {"message": "The operation was cancelled.", "status": "CANCELLED"}}, "overloaded"),
        (409, {"error": {"message": "Another request holds the lock"}}, "overloaded"),
        (409, {"error": {"message": "Insufficient balance"}}, "billing"),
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
        (
            403,
            {"error": {"message": "Kimi For Coding is currently only available for Coding Agents"}},
            "client_refused",
        ),
        (405, {"error": {"message": "Coding Plan is currently only available for Coding Agents"}}, "client_refused"),
        (401, {"error": {"message": "该套餐仅限在 Claude Code 等编程工具中使用"}}, "client_refused"),
        (403, {"error": {"message": "This model is only available to paid accounts"}}, "auth"),
        (429, {"error": {"details": [{"violations": [{"quotaId": "RequestsPerDay-Free"}]}, RETRY_INFO]}}, "billing"),
        (502, {"error": {"message": "upstream request failed: timeout (max_tokens=64000)"}}, "overloaded"),
        (200, {"code": "MALFORMED_FUNCTION_CALL", "message": "x"}, "bad_tool_call"),
        (200, {"code": "MODEL_ARMOR", "message": "x"}, "content_filter"),
        (502, {"error": {"message": "Upstream returned status 400: bad seed"}}, "rejected"),
        (502, {"error": {"message": "Invalid response from the upstream server"}}, "overloaded"),
        (403, {"error": {"message": "Unsupported parameter: 'seed'"}}, "rejected"),
        (403, {"error": {"message": "No access", "type": "invalid_request_error"}}, "auth"),
        (403, b"<!DOCTYPE html><title>Just a moment...</title>", "region"),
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
    assert failure(429, {"error": {"message": "Slow", "retry_after": 7.5}}).wait == 7.5
    assert failure(429, {"error": {"message": "Slow", "retry_after_ms": 1500}}).wait == 1.5


@pytest.mark.parametrize(
    ("words", "seconds"),
    [
        ("Please try again in 11.054s. Visit our site", 11.054),
        ("Please try again in 1m12.5s", 72.5),
        ("Try again in 250ms.", 0.25),
        ("Please retry after 20 seconds.", 20),
        ("retry in 300 milliseconds", 0.3),
        ("Wait 2 minutes", 120),
        ("请求过于频繁，请 5 秒后重试", 5),
        ("请等待1分钟", 60),
        ("請 30 秒後重試", 30),
        ("Try again in a minute", 60),
        ("Retry-After: 30 seconds", 30),
        ("Available in about 30 seconds", 30),
        ("请于 15 秒 后重试", 15),
        ("Wait at least 10 seconds", 10),
        ("Rate limited for 20s", 20),
        ("Retry 20 seconds later", 20),
        ("Limit: 3 requests in 20s", None),
        ("Try again in 2 months", None),
        ("Try again in a while", None),
    ],
)
def test_a_wait_in_words(words, seconds):
    assert failure(429, {"error": {"message": words}}).wait == seconds


@pytest.mark.parametrize(
    ("address", "hinted"),
    [
        ("open.bigmodel.cn", True),
        ("https://relay.test/coding/v1", True),
        ("api.deepseek.com", False),
        ("a.xyz.ai", False),
    ],
)
def test_only_a_maker_of_coding_plans_gets_the_hint_about_them(address, hinted):
    assert ("coding plan" in str(failure(402, {}, address))) is hinted
