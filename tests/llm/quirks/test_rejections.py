import json

import pytest

from addi_desktop.config.limits import limits_of
from addi_desktop.config.types import Model, Origin, Settings
from addi_desktop.llm.quirks.record import QuirkValue
from addi_desktop.llm.routing.repair import MAX_REPAIRS
from tests.support import strict
from tests.support.strict.base import Refusal
from tests.support.strict.editor import IMAGE, PNG, ROUND, TOOL, USER
from tests.support.upstream import Answer, chunk, data, error, refuse, says

pytestmark = pytest.mark.usefixtures("acme", "short_backoff")
SYSTEM = {"role": "system", "content": "rules"}
BLANK = {"role": "assistant", "content": ""}


def roles(body):
    return "".join(message["role"][0] for message in body["messages"])


@pytest.mark.parametrize(
    ("field", "values", "words"),
    [
        ("temperature", (0.1, 0.7), "`temperature` is deprecated for this model"),
        ("temperature", (0.1, 0.7), "temperature must be 1 for this model"),
        ("temperature", (0.1, 0.7), "该模型不支持temperature参数"),
        ("top_p", (0.5, 0.9), "temperature and top_p cannot both be specified for this model. Please use only one."),
        ("top_p", (0.5, 0.9), "topP is fixed at 0.95"),
        ("frequency_penalty", (1, 2), "Penalty is not enabled for this model"),
        ("presence_penalty", (1, 2), "Argument not supported on this model: presencePenalty"),
        ("seed", (1, 2), "Unrecognized request arguments supplied: seed, other"),
        ("top_p", (0.5, 0.9), "Top-p may not be modified"),
        ("temperature", (0.1, 0.7), "Sampling parameters are not supported for this model"),
        ("temperature", (0.1, 0.7), "Unsupported parameter: temperature. Supported: max_tokens, tools"),
        ("seed", (1, 2), "This model does not support the seed parameter"),
        ("n", (1, 1), 'Invalid JSON payload received. Unknown name "n": Cannot find field.'),
        ("store", (True, False), 'Invalid JSON payload received. Unknown name "store": Cannot find field.'),
        ("stream_options", ({"include_usage": True},) * 2, "body.stream_options: Extra inputs are not permitted"),
        ("parallel_tool_calls", (True, False), "litellm.UnsupportedParamsError: parallel_tool_calls"),
        ("reasoning_effort", ("low", "high"), '"m" does not support thinking'),
        ("reasoning_effort", ("low", "high"), "Unsupported parameter: 'reasoning_effort'"),
        ("novel", (1, 2), "property 'novel' is unsupported"),
    ],
)
def test_a_refused_field_is_left_out_from_then_on(upstream, ask, learned, field, values, words):
    refuse(upstream, lambda body: field in body, words)
    for value in (*values, values[0]):
        assert ask(tools=[TOOL], **{"temperature": 1, "max_tokens": 9000, "user": "me", field: value}).text == "fine"
    assert (len(upstream.requests), learned()) == (5, {f"drop:{field}": True})


@pytest.mark.parametrize(
    ("field", "bad", "good", "words"),
    [
        ("temperature", 0, 0.5, "temperature must be in the range (0, 1]"),
        ("temperature", 1.5, 0.5, "temperature: too hot"),
        ("stop", [*"12345"], ["1"], "Invalid 'stop': array too long. Expected an array with maximum length 4"),
    ],
)
def test_a_refused_value_leaves_the_other_values_alone(upstream, ask, field, bad, good, words):
    refuse(upstream, lambda body: body.get(field) == bad, words)
    for value in (bad, bad, bad, good):
        assert ask(**{field: value}).error is None
    assert [seen.body.get(field) for seen in upstream.requests] == [bad, None, bad, None, None, good]


@pytest.mark.parametrize(
    ("words", "condition", "lesson"),
    [
        ("System message must be at the beginning.", lambda b: "s" in roles(b)[1:], "single_system"),
        ("Only one system message is allowed", lambda b: roles(b).count("s") > 1, "single_system"),
        ("messages[5]: 'system' is only allowed at position 0", lambda b: "s" in roles(b)[1:], "single_system"),
        ("Invalid message order: system must precede user", lambda b: "s" in roles(b)[1:], "single_system"),
        ("system 只能出现在第一条", lambda b: "s" in roles(b)[1:], "single_system"),
        ("user和assistant必须交替出现", lambda b: "uu" in roles(b), "alternate"),
        ("不支持连续的user消息", lambda b: "uu" in roles(b), "alternate"),
        ("Adjacent messages cannot have the same role", lambda b: "uu" in roles(b), "alternate"),
        ("A user message must be followed by an assistant message", lambda b: "uu" in roles(b), "alternate"),
        ("消息内容为空", lambda b: BLANK in b["messages"], "fill_empty"),
        ("missing content in message 3", lambda b: BLANK in b["messages"], "fill_empty"),
        ("This model cannot be forced to call a tool", lambda b: b["tool_choice"] != "auto", "no_forced_tool"),
        ("不支持强制调用工具", lambda b: b["tool_choice"] != "auto", "no_forced_tool"),
        (
            "Invalid assistant message: content or tool_calls must be set",
            lambda b: BLANK in b["messages"],
            "fill_empty",
        ),
        ("System role not supported", lambda b: "s" in roles(b), "no_system"),
        (
            "Conversation roles must alternate user/assistant/user/assistant/...",
            lambda b: "uu" in roles(b),
            "alternate",
        ),
        ("does not support successive user or assistant messages", lambda b: "uu" in roles(b), "alternate"),
        ("Unexpected role 'user' after role 'tool'", lambda b: "tu" in roles(b), "alternate"),
        ("Conversation roles must alternate", lambda b: "t" in roles(b), "results_as_user"),
        (
            "the message at position 5 with role 'assistant' must not be empty",
            lambda b: BLANK in b["messages"],
            "fill_empty",
        ),
        ("text content blocks must be non-empty", lambda b: '"content": ""' in json.dumps(b), "fill_empty"),
        ("content is required", lambda b: not all(m.get("content") for m in b["messages"]), "fill_beside_calls"),
        (
            "Tool call id was c1 but must be a-z, A-Z, 0-9, with a length of 9.",
            lambda b: '"c1"' in json.dumps(b),
            "short_ids",
        ),
        ("messages[1].name: Extra inputs are not permitted", lambda b: '"me"' in json.dumps(b), "bare_messages"),
        (
            "The tool_choice parameter does not support being set to required or object in thinking mode",
            lambda b: b["tool_choice"] != "auto",
            "no_forced_tool",
        ),
    ],
)
def test_a_conversation_is_reshaped_and_nothing_is_dropped(upstream, ask, learned, words, condition, lesson):
    picture = {"role": "user", "name": "me", "content": [{"type": "text", "text": "look"}, IMAGE]}
    messages = [SYSTEM, picture, *ROUND, USER, BLANK, SYSTEM | {"content": "late"}, USER | {"content": "last"}]
    refuse(upstream, condition, words, 500 if "alternate" in words else 400)
    for _ in range(2):
        assert ask(messages=messages, tools=[TOOL], tool_choice="required").text == "fine"
    assert lesson in learned() and "Unknown" not in str(QuirkValue(lesson, True).wording)
    sent = upstream.requests[-1]
    assert all(text.encode() in sent.raw for text in ("rules", "look", PNG, "a.py", "ok", "late", "last"))
    assert sent.body["tools"] == [TOOL]
    upstream.requests.clear()
    ask(messages=messages, tools=[TOOL], tool_choice="required")
    assert [seen.raw for seen in upstream.requests] == [sent.raw]


def test_a_template_that_wants_alternation_keeps_its_system_message(proxy, upstream, ask, learned):
    mock = strict.LocalServer().install(proxy.home, upstream)
    for _ in range(2):
        ask(mock.model, [SYSTEM, USER, USER])
    assert (roles(mock.accepted[0]), learned(mock.model)) == ("su", {"alternate": True})


def test_a_model_that_cannot_be_forced_can_still_be_kept_from_tools(upstream, ask):
    refuse(upstream, lambda body: body["tool_choice"] == "required", "Thinking mode does not support this tool_choice")
    for choice in ("required", "required", "none"):
        ask(tools=[TOOL], tool_choice=choice)
    assert upstream.requests[1].body["messages"][-1]["content"] == "Call one of the tools now."
    assert upstream.requests[4].body["tool_choice"] == "none"


def test_a_server_without_tool_choice_is_asked_in_words(upstream, ask):
    refuse(upstream, lambda body: "tool_choice" in body, "Unknown parameter: 'tool_choice'")
    for _ in range(2):
        ask(tools=[TOOL], tool_choice="auto")
    ask(tools=[TOOL], tool_choice={"type": "function", "function": {"name": "read_file"}})
    assert upstream.requests[4].body["messages"][-1]["content"] == "Call the tool `read_file` now."


def test_a_rejection_inside_a_200_is_mended(upstream, ask):
    refusal = Answer([data({"error": {"message": "invalid temperature: only 1 is allowed for this model"}})])
    upstream.script(refusal, says("fine"))
    assert ask(temperature=0).text == "fine"


@pytest.mark.parametrize("status", [403, 500, 502, 503])
def test_a_rejection_under_a_gateways_own_status_is_mended(upstream, ask, status):
    refuse(upstream, lambda body: "top_p" in body, "upstream: top_p is not supported", status)
    assert (ask(top_p=1).text, len(upstream.requests)) == ("fine", 2 if status < 500 else 3)


def test_a_server_that_only_streams_serves_a_client_that_does_not(upstream, proxy):
    refuse(
        upstream, lambda b: not b["stream"], "parameter.enable_thinking must be set to false for non-streaming calls"
    )
    reply = proxy.post("/v1/chat/completions", json={"model": "m", "messages": [USER]}).json()
    assert reply["choices"][0]["message"]["content"] == "fine"


@pytest.mark.parametrize(
    ("words", "limit"),
    [
        ("max_tokens: 64000 > 5000, which is the maximum allowed", 5000),
        ("max_tokens must be less than 5001", 5000),
        ("Requested output length 64000 exceeds the maximum of 5000 output tokens", 5000),
        ("max_tokens is too large", 4096),
        ("max_tokens exceeds what qwen3-32b can produce on tier 2", 4096),
        ("max_tokens cannot exceed 5K", 5000),
        ("64000 is greater than the maximum of 5000 - 'max_tokens'", 4096),
        ("the valid range of max_tokens is [1, 262144]", 4096),
    ],
)
def test_an_output_limit_is_found_whether_or_not_it_is_named(upstream, ask, learned, words, limit):
    refuse(upstream, lambda body: body["max_tokens"] > 5000, words)
    assert ask(max_tokens=64_000).text == ask(max_tokens=64_000).text == "fine"
    assert learned() == {"output_limit": limit}


@pytest.mark.parametrize(
    "refusal",
    [
        error(400, "This model requires max_completion_tokens instead of max_tokens"),
        error(400, "max_tokens is invalid for this model; send max_completion_tokens"),
        error(400, "'max_tokens' has been replaced by 'max_completion_tokens'"),
        error(400, "Invalid parameter max_tokens; did you mean max_completion_tokens?"),
        error(400, "max_tokens is no longer accepted"),
        error(400, "Invalid parameter", param="max_tokens", code="unsupported_parameter"),
    ],
)
def test_the_limit_gets_its_other_name(upstream, ask, learned, refusal):
    for _ in range(2):
        upstream.script(refusal, says("fine"))
        ask(max_tokens=9000)
    assert (upstream.requests[1].body["max_completion_tokens"], list(learned())) == (9000, ["limit_field"])


def test_a_gateways_own_default_limit_is_replaced(upstream, ask):
    refuse(upstream, lambda body: body.get("max_tokens", 64_000) > 5000, "Range of max_tokens should be [1, 5000]")
    assert ask().text == "fine"


def test_a_server_that_knows_neither_name_of_the_limit_gets_none(upstream, ask):
    def answer(seen):
        names = [name for name in seen.body if name.startswith("max_")]
        return error(400, f"Unsupported parameter: {names[0]}") if names else says("fine")

    upstream.answer = answer
    assert [ask(max_tokens=100).text for _ in range(3)] == ["fine"] * 3
    assert len(upstream.requests) == 7


@pytest.mark.parametrize("options", [{"max_tokens": 8000}, {}])
def test_an_overflow_lowers_the_output_of_that_request_alone(upstream, ask, learned, options):
    def answer(seen):
        prompt, output = 30_000 if seen.body["messages"][1:] else 10, seen.body.get("max_tokens", 8000)
        words = f"This model's maximum context length is 32768 tokens. However, you requested {prompt + output} tokens "
        words += f"({prompt} in the messages, {output} in the completion)."
        return error(400, words) if prompt + output > 32_768 else says(str(seen.body.get("max_tokens")))

    upstream.answer = answer
    assert ask(messages=[USER, USER], **options).text == "2768"
    assert ask(**options).text == str(options.get("max_tokens"))
    assert learned() == {"window": 32_768}


def test_an_overflow_without_numbers_is_tried_with_less_output(upstream, ask, learned):
    refuse(upstream, lambda body: body["max_tokens"] > 3000, "invalid params, context window exceeds limit (2013)")
    assert (ask(max_tokens=32_000).text, learned()) == ("fine", {})


def test_a_prompt_that_is_too_long_corrects_the_limit_in_vs_code(proxy, upstream, ask, tmp_path):
    proxy.connections.connect(tmp_path)
    upstream.script(error(400, "request (40000 tokens) exceeds the available context size (32768 tokens)"))
    assert ask(max_tokens=8192).error["code"] == "context_length_exceeded"
    assert len(upstream.requests) == 1
    [entry] = json.loads((tmp_path / "chatLanguageModels.json").read_text())[0]["models"]
    assert (entry["maxInputTokens"], entry["maxOutputTokens"]) == (32_768 - 8192, 8192)


@pytest.mark.parametrize(
    ("source", "known", "expected"),
    [
        ("typed", {"window": 8000}, (100_000, 6000, "typed", "typed")),
        ("assumed", {}, (100_000, 6000, "assumed", "assumed")),
        ("assumed", {"window": 8000}, (6000, 2000, "learned", "learned")),
        ("assumed", {"input_limit": 50_000, "output_limit": 4096}, (50_000, 4096, "learned", "learned")),
    ],
)
def test_only_an_assumed_limit_is_corrected(source, known, expected):
    origins = dict.fromkeys(("maxInputTokens", "maxOutputTokens"), Origin(source=source))
    model = Model(id="m", max_input_tokens=100_000, max_output_tokens=6000, origins=origins)
    assert limits_of(model, Settings(), known) == expected


def test_one_bad_schema_teaches_nothing_about_the_model(upstream, ask, learned):
    words = "Invalid schema for response_format 'x': 'format' is not permitted."
    refuse(upstream, lambda body: body["response_format"]["type"] == "json_schema", words)
    assert ask(response_format={"type": "json_schema", "json_schema": {"name": "x", "schema": {}}}).text == "fine"
    assert learned() == {}


def test_a_model_that_must_think_still_shows_its_thoughts(proxy, upstream, ask):
    class Pro(strict.Gemini):
        def check(self, seen, body):
            if body.get("generationConfig", {}).get("thinkingConfig", {}).get("thinkingLevel") == "MINIMAL":
                raise Refusal("Thinking level MINIMAL is not supported for this model.")

    mock = Pro().install(proxy.home, upstream)
    assert ask(mock.model, reasoning_effort="none").error is None
    assert ask(mock.model, reasoning_effort="high").reasoning
    assert mock.accepted[1]["generationConfig"]["thinkingConfig"]["thinkingLevel"] == "HIGH"


@pytest.mark.parametrize(
    "words",
    [
        "Failed to deserialize the JSON body: messages[0]: unknown variant `image_url`, expected `text`",
        "registry.ollama.ai/library/m does not support tools",
        '"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set',
        "Unknown parameter: 'tools'",
        "Invalid 'messages': array too long",
    ],
)
def test_messages_images_and_tools_are_never_given_up(upstream, ask, learned, words):
    upstream.script(error(400, words))
    assert words in ask(messages=[{"role": "user", "content": [IMAGE]}], tools=[TOOL]).error["message"]
    assert all(PNG.encode() in seen.raw and seen.body["tools"] == [TOOL] for seen in upstream.requests)
    assert learned() == {}


def test_repairs_are_bounded_and_those_that_failed_are_not_kept(upstream, ask, learned):
    upstream.answer = lambda seen: error(400, f"Unknown parameter: '{max(seen.body)}'")
    assert "Unknown parameter" in ask(**{f"z_{number}": 1 for number in range(20)}).error["message"]
    assert (len(upstream.requests), learned()) == (MAX_REPAIRS + 1, {})


@pytest.mark.parametrize(
    ("status", "words"),
    [
        (400, "Provider returned error"),
        (404, "The model is not available from this provider"),
        (400, "Cannot store it"),
    ],
)
def test_what_limits_where_a_prompt_goes_is_never_left_out(upstream, ask, status, words):
    upstream.script(error(status, words))
    fields = {"provider": {"only": ["azure"], "zdr": True}, "store": False}
    assert ask(**fields).error
    assert all(fields.items() <= seen.body.items() for seen in upstream.requests)


@pytest.mark.parametrize(
    "words", ["Repetitive tool calls detected", "max_tokens is not supported", "not in request.tools"]
)
def test_a_rejection_after_the_model_began_is_not_mended_over_and_over(upstream, ask, words):
    upstream.script(Answer([chunk(reasoning_content="Hm"), data({"error": {"code": 400, "message": words}})]))
    assert words in ask(messages=[*ROUND, *ROUND[1:]], tools=[TOOL], max_tokens=9000).error["message"]
    assert len(upstream.requests) <= 3
