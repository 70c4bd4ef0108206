"""The vendors' SDKs as a check on the strict mocks and on the wires."""

import json

import pytest

from tests.support import strict
from tests.support.client import KEY
from tests.support.strict.base import OUTPUT, PROMPT
from tests.support.strict.chat import Chat
from tests.support.strict.editor import IMAGE, TOOL, USER
from tests.support.strict.sdk_types import mismatches

FUNCTION = TOOL["function"]
CHATS = [kind for kind in strict.ALL if issubclass(kind, Chat) and kind is not strict.GeminiLayer]


@pytest.fixture
def bodies(proxy, upstream, ask):
    """What a wire sends for requests that between them use every feature."""

    def sent_to(kind):
        mock = kind().install(proxy.home, upstream)
        messages = [
            {"role": "system", "content": "rules"},
            {"role": "user", "content": [{"type": "text", "text": "?"}, IMAGE]},
        ]
        options = {"tools": [TOOL], "reasoning_effort": "high", "max_tokens": 9000, "parallel_tool_calls": False}
        messages += ask(mock.model, messages, **options).answered()
        messages[-1]["content"] = [{"type": "text", "text": "a picture"}, IMAGE]
        ask(mock.model, messages, **options)
        for choice in ("none", "required", {"type": "function", "function": {"name": "read_file"}}):
            ask(mock.model, tools=[TOOL], tool_choice=choice, stop="END")
        wanted = {"name": "answer", "schema": FUNCTION["parameters"]}
        ask(mock.model, response_format={"type": "json_schema", "json_schema": wanted})
        ask(mock.model, response_format={"type": "json_object"}, reasoning_effort="none")
        assert len(mock.accepted) == 7
        return mock.accepted

    return sent_to


def openai_client(url, key=KEY):
    import openai

    return openai.OpenAI(base_url=url, api_key=key, max_retries=0, _strict_response_validation=True)


@pytest.mark.parametrize("kind", CHATS)
def test_openai_parses_the_chat_mocks(upstream, kind):
    upstream.answer = mock = kind()
    options = {"model": mock.model, "messages": [USER], "tools": [TOOL], "reasoning_effort": "none"}
    with openai_client(upstream.origin + mock.base) as sdk:
        with sdk.chat.completions.stream(**options, stream_options={"include_usage": True}) as stream:
            gathered = stream.get_final_completion()
        for reply in (gathered, sdk.chat.completions.create(**options)):
            calls = reply.choices[0].message.tool_calls
            assert [(call.function.name, json.loads(call.function.arguments)) for call in calls] == mock.calls
            assert reply.usage.total_tokens == PROMPT + OUTPUT


def test_openai_parses_the_responses_mock(upstream):
    upstream.answer = mock = strict.Responses()
    options = {"model": mock.model, "tools": [{"type": "function", **FUNCTION}], "reasoning": {"summary": "auto"}}
    with openai_client(upstream.url) as sdk:
        with sdk.responses.stream(input=[USER], **options) as stream:
            gathered = stream.get_final_response()
        for turn, reply in enumerate((gathered, sdk.responses.create(input=[USER], **options))):
            assert reply.output[0].summary[0].text == mock.turns[turn].reasoning
            assert [(item.name, json.loads(item.arguments)) for item in reply.output[2:]] == mock.calls
            assert (reply.output_text, reply.usage.total_tokens) == ("Let me look.", PROMPT + OUTPUT)


def test_anthropic_parses_the_messages_mock_and_completes_a_turn(upstream):
    anthropic = pytest.importorskip("anthropic")
    upstream.answer = mock = strict.AdaptiveClaude()
    tools = [{"name": "read_file", "input_schema": FUNCTION["parameters"]}]
    options = {"model": mock.model, "max_tokens": 2000, "tools": tools, "thinking": {"type": "adaptive"}}
    # Its own client sets keep-alive options that Wine refuses.
    access = {"base_url": upstream.origin, "api_key": KEY, "http_client": pytest.importorskip("httpx2").Client()}
    with anthropic.Anthropic(**access, _strict_response_validation=True) as sdk:
        with sdk.messages.stream(messages=[USER], **options) as stream:
            first = stream.get_final_message()
        assert (first.content[0].thinking, first.usage.output_tokens) == (mock.turns[0].reasoning, OUTPUT)
        assert [(block.name, block.input) for block in first.content[2:]] == mock.calls
        results = [{"type": "tool_result", "tool_use_id": block.id, "content": "ok"} for block in first.content[2:]]
        messages = [USER, {"role": "assistant", "content": first.content}, {"role": "user", "content": results}]
        assert sdk.messages.create(messages=messages, **options).content[1].text == "The tools said: ok | ok"
        with pytest.raises(anthropic.BadRequestError, match="tool_result"):
            sdk.messages.create(messages=messages[:2], **options)


def test_google_parses_the_gemini_mock_and_completes_a_turn(upstream):
    genai = pytest.importorskip("google.genai")
    upstream.answer = mock = strict.Gemini()
    config = {"tools": [{"function_declarations": [{"name": "read_file"}]}]}
    with genai.Client(
        api_key=KEY, vertexai=False, http_options={"base_url": upstream.origin, "api_version": "v1beta"}
    ) as sdk:
        chunks = list(sdk.models.generate_content_stream(model=mock.model, contents="hi", config=config))
        parts = [part for chunk in chunks for part in chunk.parts if part.function_call]
        assert [(part.function_call.name, part.function_call.args) for part in parts] == mock.calls
        assert chunks[-1].usage_metadata.total_token_count == PROMPT + OUTPUT
        result = {"function_response": {"name": "read_file", "response": {"output": "ok"}}}
        contents = ["hi", genai.types.Content(role="model", parts=parts), {"role": "user", "parts": [result] * 2}]
        reply = sdk.models.generate_content(model=mock.model, contents=contents, config=config)
        assert reply.text == "The tools said: ok | ok"
        parts[0].thought_signature = None
        with pytest.raises(genai.errors.ClientError, match="missing a thought_signature"):
            sdk.models.generate_content(model=mock.model, contents=contents, config=config)


def test_openais_types_accept_the_chat_wire(bodies):
    from openai.types.chat.completion_create_params import CompletionCreateParamsStreaming as Params

    for body in bodies(strict.OpenAIChat):
        assert mismatches(body, Params) == []
    assert mismatches(body | {"messages": [{"role": "tool", "content": 1}], "novel": 1}, Params)[1:]


def test_openais_types_accept_the_responses_wire(bodies):
    from openai.types.responses.response_create_params import ResponseCreateParamsStreaming as Params

    for body in bodies(strict.Responses):
        assert mismatches(body, Params) == []


@pytest.mark.parametrize("kind", [strict.Claude, strict.AdaptiveClaude])
def test_anthropics_types_accept_the_messages_wire(bodies, kind):
    types = pytest.importorskip("anthropic.types.message_create_params")
    for body in bodies(kind):
        assert mismatches(body, types.MessageCreateParamsStreaming) == []


def test_googles_types_accept_the_gemini_wire(bodies):
    types = pytest.importorskip("google.genai.types")
    models = {
        **dict.fromkeys(("contents", "systemInstruction"), types.Content),
        "tools": types.Tool,
        "toolConfig": types.ToolConfig,
        "generationConfig": types.GenerationConfig,
    }
    for name, value in (field for body in bodies(strict.Gemini) for field in body.items()):
        for item in value if isinstance(value, list) else [value]:
            parsed = models[name].model_validate_json(json.dumps(item))
            assert parsed.model_dump(mode="json", by_alias=True, exclude_none=True) == item


def test_openai_parses_what_addi_sends(service, upstream):
    mock = strict.Claude().install(service.home, upstream)
    options = {"model": mock.model, "messages": [USER], "tools": [TOOL]}
    with openai_client(f"{service.host.url}/v1", service.home.state.value.token) as sdk:
        with sdk.chat.completions.stream(**options, stream_options={"include_usage": True}) as stream:
            gathered = stream.get_final_completion()
        for reply in (gathered, sdk.chat.completions.create(**options)):
            message = reply.choices[0].message
            assert (message.content, len(message.tool_calls), reply.usage.prompt_tokens) == ("Let me look.", 2, PROMPT)
