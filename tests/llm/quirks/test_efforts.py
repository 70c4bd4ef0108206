"""Thinking does what was chosen, in each vendor's terms."""

import pytest

from addi_desktop.config.secrets.access import Access
from addi_desktop.config.types import Model, Provider
from addi_desktop.llm.request import Request
from addi_desktop.llm.routing.route import Policy
from tests.support.client import KEY, add_provider, request
from tests.support.strict.editor import ROUND
from tests.support.upstream import as_json, error, refuse

ANTHROPIC = {"api_endpoint": "https://api.anthropic.com", "provider_type": "anthropic"}
GOOGLE = {"api_endpoint": "https://generativelanguage.googleapis.com/v1beta", "provider_type": "google"}
ZHIPU = {"api_endpoint": "https://open.bigmodel.cn/api/paas/v4", "provider_type": "zhipu-ai"}
DEEPSEEK = {"api_endpoint": "https://api.deepseek.com", "provider_type": "deepseek"}
DASHSCOPE = {"api_endpoint": "https://dashscope.aliyuncs.com/compatible-mode/v1"}
SILICONFLOW = {"api_endpoint": "https://api.siliconflow.cn/v1"}
OPENROUTER = {"api_endpoint": "https://openrouter.ai/api/v1"}
RELAY, LOCAL = {"api_endpoint": "https://relay.test/v1"}, {"api_endpoint": "http://localhost:11434/v1"}
OFF = {"thinking": {"type": "disabled"}}
LOW = {"thinking": {"type": "adaptive", "display": "summarized"}, "output_config": {"effort": "low"}}


@pytest.fixture
def written(proxy):
    """What would go out. Nothing is sent."""

    def write(provider, model, **fields):
        model = Model(id=model) if isinstance(model, str) else model
        asked = Request(Provider(name="p", **provider), model, request(**fields))
        route = proxy.submit(proxy.pipeline.route(asked, Policy(access=Access(KEY)), asked.provider, model)).result()
        return route.outgoing(route.body, route.profile)

    return write


def thinking_in(body):
    names = ("thinking", "output_config", "reasoning_effort", "reasoning", "enable_thinking")
    return {name: body[name] for name in names if name in body} | body.get("generationConfig", {}).get(
        "thinkingConfig", {}
    )


@pytest.mark.parametrize(
    ("provider", "model", "effort", "expected"),
    [
        *((ANTHROPIC, f"claude-{name}", "none", OFF) for name in ("sonnet-5", "opus-5", "haiku-5-5", "sonnet-6")),
        (ANTHROPIC, "claude-sonnet-5-5", "none", {"thinking": {"type": "between_tools"}}),
        *((ANTHROPIC, f"claude-{name}", "none", LOW) for name in ("opus-5-5", "fable-5-1")),
        *((ANTHROPIC, f"claude-{name}", "none", {}) for name in ("opus-4-7", "sonnet-4-5", "3-5-haiku")),
        (GOOGLE, "gemini-3.1-pro-preview", "none", {"includeThoughts": True, "thinkingLevel": "LOW"}),
        (GOOGLE, "gemini-3.8-flash", "minimal", {"includeThoughts": True, "thinkingLevel": "LOW"}),
        (GOOGLE, "gemini-3.5-flash", "none", {"includeThoughts": True, "thinkingLevel": "MINIMAL"}),
        (GOOGLE, "gemini-2.5-pro", "none", {"thinkingBudget": 128}),
        (GOOGLE, "gemini-2.5-flash-lite", "none", {"thinkingBudget": 0}),
        *(
            (where, "glm-5.3", asked, {"reasoning_effort": taken})
            for where in (ZHIPU, LOCAL)
            for asked, taken in (
                ("none", "low"),
                ("minimal", "low"),
                ("medium", "high"),
                ("high", "high"),
                ("xhigh", "max"),
            )
        ),
        (ZHIPU, "glm-5.2", "none", OFF),
        (DEEPSEEK, "deepseek-flash", "none", OFF),
        (DEEPSEEK, "deepseek-flash", "medium", {"reasoning_effort": "medium"}),
        *((RELAY, name, "none", OFF) for name in ("kimi-k2.5", "moonshotai/Kimi-K2.6", "MiniMax-M3")),
        (RELAY | {"wire": "messages"}, "MiniMax-M3", "none", OFF),
        (RELAY, "MiniMax-M3.1-Flash", "none", {"reasoning_effort": "low"}),
        (RELAY, "kimi-k3", "none", {"reasoning_effort": "low"}),
        (RELAY, "gpt-5", "none", {"reasoning_effort": "minimal"}),
        (RELAY, "gpt-5.4", "none", {"reasoning_effort": "none"}),
        (RELAY, "gpt-5.1", "max", {"reasoning_effort": "high"}),
        (RELAY, "gpt-5.1", "minimal", {"reasoning_effort": "low"}),
        (RELAY, "unheard-of", "xhigh", {"reasoning_effort": "xhigh"}),
        (RELAY, "gpt-5", "auto", {"reasoning_effort": "auto"}),
        (RELAY, Model(id="gpt-5", reasoning_efforts=["xhigh"]), "xhigh", {"reasoning_effort": "xhigh"}),
        (OPENROUTER, "moonshotai/kimi-k2.6", "none", {"reasoning_effort": "none"}),
        (LOCAL, "kimi-k2.6:cloud", "none", {"reasoning_effort": "none"}),
        (LOCAL, "qwen3:32b", "none", {"reasoning_effort": "none"}),
        *((DASHSCOPE, name, "none", {"enable_thinking": False}) for name in ("qwen-plus", "qwen9-new", "kimi-k2.6")),
        (SILICONFLOW, "Qwen/Qwen3-32B", "high", {"enable_thinking": True, "reasoning_effort": "high"}),
        (SILICONFLOW, "Qwen/Qwen3-VL-32B-Thinking", "high", {"reasoning_effort": "high"}),
    ],
)
def test_the_effort_in_each_vendors_terms(written, provider, model, effort, expected):
    assert thinking_in(written(provider, model, reasoning_effort=effort).body) == expected


@pytest.mark.parametrize(("provider", "model"), [(DASHSCOPE, "qwen-plus"), (ZHIPU, "glm-5.3"), (RELAY, "kimi-k2.6")])
def test_with_no_choice_the_model_keeps_its_default(written, provider, model):
    assert thinking_in(written(provider, model).body) == {}


def test_a_fixed_temperature_is_not_sent_unless_the_user_set_one(written):
    assert "temperature" not in written(RELAY, "kimi-k3", temperature=0.1).body
    assert written(RELAY | {"extra_body": {"temperature": 1}}, "kimi-k3").body["temperature"] == 1
    assert written(RELAY, "gpt-4o", temperature=0.1).body["temperature"] == 0.1


def test_a_model_that_needs_its_reasoning_gets_it_from_the_first_request(written):
    sent = [written(RELAY, model, messages=ROUND).body["messages"][1] for model in ("kimi-k3", "gpt-4o")]
    assert ["reasoning_content" in message for message in sent] == [True, False]


def test_each_model_takes_its_own_wire_at_the_same_origin_unless_the_user_chose_one(proxy, written):
    catalog = proxy.home.catalog.value
    [zen] = [provider for provider in catalog.providers if provider.id == "opencode"]
    by_wire = {model.wire: model.id for model in catalog.models_of(zen).values()}
    urls = {wire: written({"api_endpoint": zen.address}, model).url for wire, model in by_wire.items()}
    assert urls[None] == f"{zen.address}/chat/completions" and urls["responses"] == f"{zen.address}/responses"
    assert urls["messages"] == "https://opencode.ai/inference/anthropic/v1/messages"
    plan = {"api_endpoint": "https://opencode.ai/inference/go/openai/v1"}
    assert written(plan, "claude-opus-4-5").url == f"{plan['api_endpoint']}/chat/completions"
    for provider in ({"api_endpoint": zen.address, "wire": "chat"}, {"api_endpoint": "https://opencode.ai:8443/v1"}):
        assert written(provider, by_wire["messages"]).url == f"{provider['api_endpoint']}/chat/completions"


@pytest.mark.parametrize(
    ("asked", "taken", "words", "tried"),
    [
        ("none", "minimal", "'reasoning_effort' does not support 'none' with this model.", 2),
        ("none", "low", "Unsupported value: 'reasoning_effort' does not support '{}' with this model.", 3),
        ("none", "low", "该模型始终思考，不支持关闭思考；请使用 low、high 或 max。", 2),
        (
            "xhigh",
            "max",
            "This model does not support effort level 'xhigh'. Supported levels: high, low, max, medium.",
            2,
        ),
        ("none", "minimal", "Reasoning is mandatory for this endpoint and cannot be disabled.", 2),
    ],
)
def test_a_refused_effort_becomes_the_nearest_and_leaves_the_others_alone(
    upstream, ask, acme, asked, taken, words, tried
):
    fine = upstream.answer
    upstream.answer = lambda seen: (
        fine(seen)
        if (sent := seen.body.get("reasoning_effort")) in (taken, "high", None)
        else error(400, words.format(sent))
    )
    for effort in (asked, asked, asked, "high"):
        assert ask(reasoning_effort=effort).error is None
    assert [seen.body.get("reasoning_effort") for seen in upstream.requests][tried * 2 - 1 :] == [taken, taken, "high"]


def test_a_model_that_takes_no_effort_at_all_gets_none(upstream, ask, acme):
    refuse(upstream, lambda body: "reasoning_effort" in body, "Unrecognized request argument: reasoning_effort")
    assert (ask(reasoning_effort="none").text, len(upstream.requests)) == ("fine", 2)


@pytest.mark.parametrize(("takes", "expected"), [("between_tools", {"thinking": {"type": "between_tools"}}), ("", LOW)])
def test_a_later_claude_that_refuses_disabled_thinks_as_little_as_it_can(proxy, upstream, ask, takes, expected):
    def answer(seen):
        if (kind := seen.body.get("thinking", {"type": "adaptive"})["type"]) in ("adaptive", takes):
            return as_json({"content": [{"type": "text", "text": "ok"}], "stop_reason": "end_turn"})
        return error(400, f'"thinking.type.{kind}" is not supported for this model. Use "thinking.type.adaptive".')

    add_provider(proxy.home, upstream.url, "claude-opus-7", provider_type="anthropic")
    upstream.answer = answer
    assert ask("claude-opus-7", reasoning_effort="none").text == "ok"
    assert thinking_in(upstream.requests[-1].body) == expected
