"""Every wire and dialect, from the route to a strict provider and back."""

import json

import pytest

from addi_desktop.config.presets import PRESETS, complete_endpoint, wire_of
from addi_desktop.config.types import Model, Provider
from tests.support import strict
from tests.support.client import KEY, add_provider
from tests.support.strict.base import CACHED, JSON_ANSWER, OUTPUT, PROMPT, REASONING
from tests.support.strict.editor import CALL, IMAGE, PNG, RESULT, ROUND, TOOL, USER
from tests.support.upstream import error

every = pytest.mark.parametrize("kind", strict.ALL)
SYSTEM = {"role": "system", "content": "rules", "copilot_cache_control": {"type": "ephemeral"}}
SCHEMA = {"type": "object", "properties": {"answer": {"type": "object", "properties": {"default": {"type": "object"}}}}}
FORMAT = {"type": "json_schema", "json_schema": {"name": "answer", "schema": SCHEMA}}
FORCED = {"type": "function", "function": {"name": "read_file"}}


@every
@pytest.mark.parametrize("thinking", [True, False])
def test_an_agent_turn_with_what_vs_code_sends(proxy, upstream, ask, kind, thinking):
    mock = kind().install(proxy.home, upstream, thinking)
    options = {"max_completion_tokens": 64_000, "reasoning_effort": "medium"} if thinking else {"temperature": 0.1}
    options |= {"tools": [TOOL], "n": 1, "top_p": 1}
    messages = [SYSTEM, {"role": "user", "content": "context"}, USER]

    first = ask(mock.model, messages, **options)
    assert (first.error, first.text, first.functions) == (None, "Let me look.", mock.calls)
    if thinking and mock.shows_reasoning:
        assert first.reasoning == mock.turns[0].reasoning
    assert first.usage == {
        "prompt_tokens": PROMPT,
        "completion_tokens": OUTPUT,
        "total_tokens": PROMPT + OUTPUT,
        "prompt_tokens_details": {"cached_tokens": CACHED, "cache_write_tokens": 5 * isinstance(mock, strict.Claude)},
        "completion_tokens_details": {"reasoning_tokens": REASONING},
    }

    second = ask(mock.model, [*messages, *first.answered(echo=thinking)], **options)
    assert (second.text, second.finish) == ("The tools said: r0 | r1", "stop")
    sent = json.dumps(mock.accepted[-1], ensure_ascii=False)
    assert all(text in sent for text in ("rules", "context", "hi", "文档"))
    assert not any(name in sent for name in ("copilot_cache_control", "cot_id", "cot_summary", "addi_thought"))

    mock.refusals.clear()
    assert ask(mock.model, [*messages, *first.answered(echo=thinking)], **options).error is None
    assert mock.refusals == []


@every
def test_a_turn_with_streaming_switched_off(proxy, upstream, ask, kind):
    mock = kind().install(proxy.home, upstream)
    provider, model = proxy.home.find(mock.model)
    proxy.home.save_models(provider.id, [model.model_copy(update={"streaming": False})])
    first = ask(mock.model, tools=[TOOL])
    assert (first.text, first.functions, first.usage["completion_tokens"]) == ("Let me look.", mock.calls, OUTPUT)
    assert ask(mock.model, [USER, *first.answered()], tools=[TOOL]).text == "The tools said: r0 | r1"
    assert not any(seen.body.get("stream") or "stream" in seen.path for seen in upstream.requests)


@every
def test_options_that_providers_differ_on(proxy, upstream, ask, kind):
    mock = kind().install(proxy.home, upstream)
    for choice in (FORCED, "required", "auto"):
        assert ask(mock.model, tools=[TOOL], tool_choice=choice).functions == mock.calls
    for effort in ("none", "minimal", "high", "xhigh"):
        assert ask(mock.model, reasoning_effort=effort, max_tokens=5).error is None
    assert ask(mock.model, tools=[TOOL], tool_choice="none", parallel_tool_calls=False).error is None
    assert ask(mock.model, response_format=FORMAT).text == JSON_ANSWER
    assert '"answer' in json.dumps(mock.accepted[-1]).replace("\\", "")
    assert ask(mock.model, stop=["\n", "世", "b", "c", "d", "f"], temperature=0, top_p=0.5).text == "Hello "


@every
def test_an_untidy_history_passes_with_nothing_of_the_users_lost(proxy, upstream, ask, kind):
    mock = kind().install(proxy.home, upstream)
    odd = {"id": "functions.my.tool:0/" + "x" * 60, "function": {"name": "my.tool", "arguments": '{"a": '}}
    messages = [
        {"role": "developer", "content": [{"type": "text", "text": "one"}]},
        {"role": "assistant", "content": "two"},
        {"role": "user", "content": [{"type": "text", "text": ""}, IMAGE]},
        {"role": "assistant", "content": ""},
        {"role": "system", "content": "three"},
        {"role": "tool", "tool_call_id": "orphan", "content": "four"},
        {"role": "assistant", "content": None, "tool_calls": [odd, CALL, CALL | {"id": "unanswered"}]},
        RESULT | {"content": ""},
        {"role": "user", "content": "five"},
        {"role": "tool", "tool_call_id": odd["id"], "content": [{"type": "text", "text": "six"}, IMAGE]},
        {"role": "assistant", "content": "seven"},
        *ROUND,
        {"role": "assistant", "content": "eight"},
    ]
    assert ask(mock.model, messages, tools=[TOOL]).error is None
    sent = json.dumps(mock.accepted[-1])
    assert all(word in sent for word in ("one", "two", "three", "four", "five", "six", "seven", "eight"))
    assert sent.count(PNG) == 2


@every
def test_awkward_tools_are_adapted_and_get_their_names_back(proxy, upstream, ask, kind):
    names = ["7zip", "my.server/读取", "x" * 100, "x" * 101]
    schemas = [
        None,
        {"type": None, "required": None},
        {"anyOf": [{"$ref": "#/$defs/a"}], "$defs": {"a": {"properties": {"inside": {"type": "string"}}}}},
        {"type": "object", "properties": {"list": {"type": "array"}}},
    ]
    tools = [
        {"type": "function", "function": {"name": n, "parameters": s}} for n, s in zip(names, schemas, strict=True)
    ]
    mock = kind().install(proxy.home, upstream)
    think = mock.think

    def call_them_all(offered, *rest):
        mock.calls = [(name, {}) for name in offered]
        return think(offered, *rest)

    mock.think = call_them_all
    first = ask(mock.model, tools=tools)
    assert first.functions == [(name, {}) for name in names]
    assert "inside" in json.dumps(mock.accepted[-1])
    assert ask(mock.model, [USER, *first.answered()], tools=tools).text.endswith("r0 | r1 | r2 | r3")


@every
def test_a_wrong_key_or_model_is_named_and_not_retried(proxy, upstream, ask, kind):
    mock = kind().install(proxy.home, upstream)
    name, mock.model = mock.model, "another"
    assert ask(name).error["code"] == "unknown_model"
    proxy.home.set_key(proxy.home.find(name)[0].id, "wrong-key")
    assert mock.bad_key.message in (failure := ask(name).error)["message"]
    assert (failure["code"], len(upstream.requests)) == ("auth", 2)


@pytest.mark.parametrize("kind", [strict.Claude, strict.OpenRouter])
def test_claudes_cache_marks_follow_the_conversation(proxy, upstream, ask, kind):
    mock = kind().install(proxy.home, upstream, thinking=False)
    ask(mock.model, [SYSTEM, *ROUND], tools=[TOOL])
    body = mock.accepted[0]
    contents = [*filter(None, [body.get("system")]), *(message["content"] for message in body["messages"])]
    assert ["cache_control" in json.dumps(content) for content in contents] == [True, True, False, True]


def test_a_clients_own_cache_marks_stand_alone(proxy, upstream, ask):
    mock = strict.Claude().install(proxy.home, upstream)
    part = {"type": "text", "text": "mine", "cache_control": {"type": "ephemeral", "ttl": "1h"}}
    ask(mock.model, [{"role": "system", "content": [part]}, USER])
    assert mock.accepted[0]["system"] == [part] and json.dumps(mock.accepted[0]).count("cache_control") == 1


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        (strict.Responses, {"reasoning": {"effort": "low", "summary": "auto"}, "store": False}),
        (strict.Claude, {"thinking": {"type": "enabled", "budget_tokens": 2048}}),
        (strict.AdaptiveClaude, {"output_config": {"effort": "low"}}),
        (strict.Gemini, {"generationConfig": {"thinkingConfig": {"includeThoughts": True, "thinkingLevel": "LOW"}}}),
        (strict.Zhipu, {"reasoning_effort": "low", "tool_stream": True}),
    ],
)
def test_the_effort_is_put_in_each_protocols_terms(proxy, upstream, ask, kind, expected):
    mock = kind().install(proxy.home, upstream)
    ask(mock.model, reasoning_effort="low", tools=[TOOL])
    assert {name: mock.accepted[0][name] for name in expected} == expected


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        (strict.OpenAIChat, {"tool_choice": FORCED}),
        (strict.Responses, {"tool_choice": {"type": "function", "name": "read_file"}}),
        (strict.Claude, {"tool_choice": {"type": "tool", "name": "read_file"}}),
        (
            strict.Gemini,
            {"toolConfig": {"functionCallingConfig": {"mode": "ANY", "allowedFunctionNames": ["read_file"]}}},
        ),
    ],
)
def test_a_forced_tool_is_put_in_each_protocols_terms(proxy, upstream, ask, kind, expected):
    mock = kind().install(proxy.home, upstream)
    ask(mock.model, tools=[TOOL], tool_choice=FORCED)
    assert {name: mock.accepted[0][name] for name in expected} == expected


@pytest.mark.parametrize(
    ("provider_type", "endpoint", "wire"),
    [
        ("openai", "https://api.openai.com/v1", "responses"),
        ("openai", "https://eu.api.openai.com/v1", "responses"),
        ("openai", "https://mine.openai.azure.com/openai/v1", "responses"),
        ("openai", "https://api.openai.com.example.test/v1", "chat"),
        ("generic", "https://api.openai.com/v1", "chat"),
        ("anthropic", "https://example.test", "messages"),
        ("google", "https://example.test/v1beta", "gemini"),
        ("google", "https://example.test/v1beta/openai/", "chat"),
        *((name, "https://example.test", "chat") for name in ("deepseek", "zhipu-ai", "minimax")),
    ],
)
def test_the_type_picks_the_wire_unless_the_user_does(provider_type, endpoint, wire):
    provider = Provider(name="p", provider_type=provider_type, api_endpoint=endpoint)
    assert wire_of(provider) == wire
    assert wire_of(provider.model_copy(update={"wire": "messages"})) == "messages"


def test_a_presets_address_is_already_complete():
    endpoints = [preset.endpoint.replace("{resource}", "mine") for preset in PRESETS]
    assert [*map(complete_endpoint, endpoints)] == endpoints
    assert complete_endpoint(" open.bigmodel.cn/ ") == "https://open.bigmodel.cn/api/paas/v4"


@pytest.mark.parametrize(
    ("wire", "base", "path", "header"),
    [
        (
            "chat",
            "/openai/deployments/d?api-version=1",
            "/openai/deployments/d/chat/completions?api-version=1",
            "api-key",
        ),
        ("responses", "/openai/deployments/d?api-version=1", "/openai/v1/responses", "api-key"),
        ("messages", "/anthropic", "/anthropic/v1/messages", "x-api-key"),
        ("messages", "/anthropic/v1/", "/anthropic/v1/messages", "x-api-key"),
        ("gemini", "", "/v1beta/models/m:streamGenerateContent?alt=sse", "x-goog-api-key"),
        ("gemini", "/v1?a=b", "/v1/models/m:streamGenerateContent?a=b&alt=sse", "x-goog-api-key"),
    ],
)
def test_routes_and_key_headers(proxy, upstream, ask, wire, base, path, header):
    add_provider(proxy.home, upstream.origin + base, Model(id="m"), wire=wire)
    upstream.script(error(400, "enough"))
    ask()
    [seen] = upstream.requests
    assert (seen.path, seen.headers[header], "authorization" in seen.headers) == (path, KEY, False)
