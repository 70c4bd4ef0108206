"""Failures that people have reported with other gateways and clients. Leaked tool calls are tested with the rescue."""

import json

import pytest

from tests.support import strict
from tests.support.client import add_provider, listed_models
from tests.support.strict.base import named_events
from tests.support.strict.editor import CALL, ROUND, TOOL, USER
from tests.support.upstream import CUT, Answer, as_json, chunk, data, ending, error, says

DONE = b"data: [DONE]\n\n"


@pytest.mark.parametrize("provider_type", ["deepseek", "generic"])
def test_reasoning_is_passed_back_also_after_a_restart(proxy, upstream, ask, provider_type):
    def answer(seen):
        if len(messages := seen.body["messages"]) == 1:
            return Answer([chunk(reasoning_content="plan"), chunk(tool_calls=[CALL]), *ending("tool_calls")])
        if "reasoning_content" not in messages[1]:
            return error(400, "The reasoning_content in the thinking mode must be passed back to the API.")
        return says(f"got '{messages[1]['reasoning_content']}'")

    add_provider(proxy.home, upstream.url, provider_type=provider_type)
    upstream.answer = answer
    assert ask().calls == [CALL]
    assert ask(messages=ROUND).text == "got 'plan'"
    proxy.restart()
    assert ask(messages=ROUND).text == "got ' '"


def test_geminis_signature_returns_on_its_part(proxy, upstream, ask):
    part = {"functionCall": {"name": "read_file", "args": {"path": "a.py"}}, "thoughtSignature": "c2ln"}
    add_provider(proxy.home, upstream.origin, provider_type="google")
    upstream.script(Answer([data({"candidates": [{"content": {"parts": [part]}, "finishReason": "STOP"}]})]))
    ask(messages=[USER, *ask().answered()])
    assert upstream.requests[1].body["contents"][1] == {"role": "model", "parts": [part]}


def test_copilots_sampling_is_dropped_for_kimi(proxy, upstream, ask):
    mock = strict.Kimi().install(proxy.home, upstream)
    for refusals in (2, 4, 4):
        assert ask(mock.model, temperature=0.1, top_p=1).error is None
        assert len(mock.refusals) == refusals


def test_azure_gets_max_completion_tokens_alone(proxy, upstream, ask):
    mock = strict.OpenAIChat().install(proxy.home, upstream)
    for _ in range(2):
        ask(mock.model, max_tokens=100)
    ask(mock.model, max_tokens=100, max_completion_tokens=200)
    limits = [{name: value for name, value in seen.body.items() if "max" in name} for seen in upstream.requests]
    assert limits == [{"max_tokens": 100}, {"max_completion_tokens": 100}] * 2 + [{"max_completion_tokens": 200}]


@pytest.mark.parametrize("field", ["parametersJsonSchema", "parameters"])
def test_gemini_takes_a_schema_with_additional_properties(proxy, upstream, ask, field):
    items = {"anyOf": [{"type": "object", "additionalProperties": False}]}
    schema = {"type": "object", "properties": {"const": {"type": "array", "items": items}}}
    mock = strict.Gemini().install(proxy.home, upstream)
    mock.schema_fields = {field}
    assert ask(mock.model, tools=[{"type": "function", "function": {"name": "f", "parameters": schema}}]).error is None
    assert mock.accepted[0]["tools"][0]["functionDeclarations"][0][field]["properties"]["const"]["type"] == "array"


def test_deepseeks_output_limit_is_clamped_and_remembered(proxy, upstream, ask):
    mock = strict.DeepSeek().install(proxy.home, upstream)
    for _ in range(3):
        ask(mock.model, max_tokens=64_000)
    assert [seen.body["max_tokens"] for seen in upstream.requests] == [64_000, 8192, 64_000, 8192, 8192]


def test_ollamas_loaded_window_counts_not_the_trained_one(proxy, upstream, acme):
    routes = {
        "/v1/models": {"data": [{"id": "m"}]},
        "/api/show": {"model_info": {"general.architecture": "q", "q.context_length": 262_144}},
        "/api/ps": {"models": [{"name": "m", "context_length": 16_384}]},
    }
    upstream.answer = lambda seen: as_json(routes[seen.path]) if seen.path in routes else error(404, "not found")
    [model] = listed_models(proxy, acme)
    assert model.context_window == 16_384
    assert model.origins["contextWindow"].evidence == "loaded_context_length: 16384"


def test_claude_is_cached_without_copilots_private_mark(proxy, upstream, ask):
    mock = strict.Claude().install(proxy.home, upstream)
    ask(mock.model, [{"role": "system", "content": "rules", "copilot_cache_control": {"type": "ephemeral"}}, USER])
    assert mock.accepted[0]["system"] == [{"type": "text", "text": "rules", "cache_control": {"type": "ephemeral"}}]
    assert "copilot_cache_control" not in json.dumps(mock.accepted)


def test_a_gateways_envelope_is_unwrapped(upstream, ask, acme):
    choice = {"message": {"content": "x", "tool_calls": [CALL]}, "finish_reason": "tool_calls"}
    for envelope in ({"success": True}, {"code": "0", "msg": "success"}):
        upstream.script(as_json(envelope | {"data": {"choices": [choice]}}))
        assert ((shown := ask(tools=[TOOL])).text, shown.calls) == ("x", [CALL])


@pytest.mark.parametrize(
    ("parts", "cause"),
    [
        ([chunk(content="x"), CUT], "broke off"),
        ([chunk(content="x")], "broke off"),
        ([b'{"choices":null,"base_resp":{"status_code":1039,"status_msg":"token limit"}}'], "token limit"),
        ([chunk("network_error"), DONE], "network_error"),
        ([data({"error": {"code": 502, "message": "upstream gone"}})], "upstream gone"),
    ],
)
def test_no_reply_ends_without_a_reason_or_a_cause(upstream, ask, acme, short_backoff, parts, cause):
    upstream.script(Answer(parts))
    assert cause in ask().error["message"]


def test_a_call_without_arguments_arrives(proxy, upstream, ask):
    add_provider(proxy.home, upstream.url, provider_type="anthropic")
    block = {"type": "tool_use", "id": "t1", "name": "ping", "input": {}}
    events = [
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "tool_use"}},
    ]
    upstream.script(named_events(events))
    assert ask().functions == [("ping", {})]
