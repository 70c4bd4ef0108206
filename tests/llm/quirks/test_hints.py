"""Failures in everyday words, under a status that would mislead."""

import pytest

from addi_desktop.llm.quirks.causes import from_payload
from addi_desktop.llm.quirks.named_limits import read_limit

WORDINGS = {
    "context_overflow": [
        (400, "上下文长度超出限制，请缩短对话后重试"),
        (400, "Prompt 超长"),
        (400, "输入和输出token总数超过限制"),
        (400, "Total tokens of image and text exceed max message tokens."),
        (400, "The conversation is too long for this model."),
        (400, "Token limit exceeded: 140000 > 128000"),
    ],
    "rate_limit": [(400, "请求过于频繁，请稍后再试"), (403, "Concurrency limit reached"), (0, "Request was throttled")],
    "billing": [
        (403, "token quota is not enough"),
        (403, "The free tier of the model has been exhausted."),
        (400, "Your balance is too low"),
        (429, "已达到 5 小时的使用上限。"),
        (429, "Rate limit exceeded: free-models-per-day."),
        (500, "余额不足，请充值后重试"),
    ],
    "auth": [(400, "无效的令牌"), (0, "Unauthorized"), (403, "Your account was closed for violating our terms")],
    "unknown_model": [
        (400, "The model `llama3-70b` has been decommissioned and is no longer supported."),
        (403, "Project `p` does not have access to model `m`"),
        (403, "该令牌无权访问模型 m"),
        (404, "No endpoints found for acme/m."),
    ],
    "content_filter": [(403, "内容审核未通过"), (403, "Your request violates our usage policy"), (500, "检测到敏感词")],
    "client_refused": [(403, "Only Claude Code clients are allowed"), (403, "请使用 Claude Code 客户端访问")],
    "overloaded": [
        (400, "当前服务繁忙，请稍后重试"),
        (503, "Content filter service unavailable"),
        (503, "Authentication failed: auth service timeout"),
        (502, "Failed to check usage limit: redis timeout"),
    ],
    # These only look like one of the above.
    "rejected": [
        (400, "Invalid schema for function 'get_rate_limit': array schema missing items"),
        (400, "tools.3.custom.input_schema.properties.billing_id: invalid"),
        (400, "Bad request: 'user' is too long"),
        (400, "Invalid 'input[1].call_id': string too long."),
        (400, "Max tokens exceeds what is allowed"),
        (400, "logprobs for this model is not supported."),
        (400, "Thinking service temporarily unavailable"),
        (400, "Invalid token id in logit_bias"),
        (400, "字段名大小写敏感，请修改并发送"),
    ],
}


@pytest.mark.parametrize("kind", WORDINGS)
def test_the_kind_that_words_suggest(kind):
    found = {words: from_payload({"error": {"message": words}}, status).kind for status, words in WORDINGS[kind]}
    assert found == dict.fromkeys(found, kind)


def test_only_a_figure_that_is_called_the_limit_is_taken_for_one():
    assert read_limit("输入长度 40000 超过模型最大上下文长度 32768")[:2] == ("window", 32768)
    assert read_limit("Prompt length 40000 exceeds maximum 32768")[:2] == ("input", 32768)
    assert read_limit("Max input tokens: 8192, request input token count: 9000")[:2] == ("input", 8192)
    assert read_limit("`inputs` must have less than 4096 tokens. Given: 5000")[:2] == ("input", 4095)
    assert read_limit("最大输出token数不能超过4096")[:2] == ("output", 4096)
    assert read_limit("输入长度超过限制，当前为 40000") is None
