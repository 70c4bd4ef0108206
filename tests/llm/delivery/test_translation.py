"""What a client of Messages or Responses sends, as a Chat provider gets it, and the errors that it gets back."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from addi_desktop import i18n
from addi_desktop.errors import InvalidInput
from addi_desktop.llm.wires import SERVED
from tests.support.agents import AGENTS, SCHEMA, MessagesAgent, ResponsesAgent, events_in
from tests.support.client import EDITOR, add_provider, request
from tests.support.upstream import Answer, as_json, calls, chunk, ending, error, says

PIXEL = "data:image/png;base64,AAAA"
CLAUDE_CODE, CODEX = {"user-agent": "claude-cli/2.1.358 (external, cli)"}, {"user-agent": "codex_exec/0.177.4"}
COPILOT_CLI, OPENCODE = {"user-agent": "OpenAI/JS 5.20.1", "x-initiator": "user"}, {"user-agent": "opencode/1.19.5"}
HI = [{"role": "user", "content": "Hi"}]
BODIES = {
    "/v1/chat/completions": request(),
    "/v1/messages": {"model": "m", "stream": True, "max_tokens": 99, "messages": HI},
    "/v1/responses": {"model": "m", "stream": True, "input": "Hi"},
}


def text(words, kind="text", **fields):
    return {"type": kind, "text": words, **fields}


IMAGE = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "AAAA"}}
FROM_CLAUDE_CODE = {
    "model": "m",
    "max_tokens": 32_000,
    "system": [
        text("x-anthropic-billing-header: cc_version=2"),
        text("Be brief.", cache_control={"type": "ephemeral"}),
    ],
    "messages": [
        {"role": "user", "content": [text("Look"), IMAGE]},
        {"role": "system", "content": "The folder is /p."},
        {
            "role": "assistant",
            "content": [
                {"type": "server_tool_use", "id": "s", "name": "web_search", "input": {}},
                text("Searching."),
                {"type": "tool_use", "id": "a", "name": "ToolSearch", "input": {"query": "x"}},
                {"type": "tool_use", "id": "b", "name": "Read", "input": {}},
            ],
        },
        {
            "role": "user",
            "content": [
                {
                    "type": "tool_result",
                    "tool_use_id": "a",
                    "content": [{"type": "tool_reference", "tool_name": "Late"}],
                },
                {"type": "tool_result", "tool_use_id": "b", "content": "No such file", "is_error": True},
            ],
        },
        {"role": "system", "content": [{"type": "tool_addition", "tool": {"type": "tool_reference", "name": "Late"}}]},
    ],
    "tools": [
        {"name": "Read", "description": "Reads.", "input_schema": SCHEMA},
        {"name": "Late", "input_schema": SCHEMA, "defer_loading": True},
        {"name": "DeferredToolPlaceholder", "input_schema": SCHEMA, "defer_loading": True},
        {"type": "web_search_20250305", "name": "web_search"},
    ],
    "tool_choice": {"type": "any", "disable_parallel_tool_use": True},
    "thinking": {"type": "adaptive", "display": "omitted"},
    "output_config": {"effort": "high"},
    "context_management": {"edits": []},
    "metadata": {"user_id": "device"},
    "stop_sequences": ["END"],
}
PATCH = {
    "type": "custom",
    "name": "apply_patch",
    "format": {"type": "grammar", "syntax": "lark", "definition": "start: X"},
}
GROUP = {
    "type": "namespace",
    "name": "mcp__addi",
    "tools": [{"type": "function", "name": "greet", "parameters": SCHEMA}],
}
FROM_CODEX = {
    "model": "m",
    "input": [
        {"type": "additional_tools", "tools": [{"type": "namespace", "name": "functions", "tools": [PATCH]}]},
        {"type": "message", "role": "developer", "content": [text("One.", "input_text")]},
        {"type": "message", "role": "developer", "content": "Two."},
        {"role": "user", "content": [{"type": "input_image", "image_url": PIXEL, "detail": "auto"}]},
        {"type": "web_search_call", "id": "w"},
        {"type": "tool_search_call", "call_id": "a", "execution": "client", "arguments": {"query": "greet"}},
        {"type": "tool_search_output", "call_id": "a", "execution": "client", "tools": [GROUP]},
        {"type": "message", "role": "assistant", "content": [text("Both.", "output_text")]},
        {"type": "function_call", "call_id": "b", "namespace": "mcp__addi", "name": "greet", "arguments": "{}"},
        {"type": "custom_tool_call", "call_id": "c", "name": "apply_patch", "input": '*** "Patch"'},
        {"type": "function_call_output", "call_id": "b", "output": [text("Hello", "input_text")]},
        {"type": "custom_tool_call_output", "call_id": "c", "output": "Done"},
    ],
    "tools": [{"type": "tool_search", "execution": "client", "parameters": SCHEMA}, {"type": "web_search"}],
    "reasoning": {"effort": "low", "context": "all_turns"},
    "store": False,
    "client_metadata": {"x-codex-installation-id": "device"},
}


def called(message):
    return [(call["id"], *call["function"].values()) for call in message["tool_calls"]]


def test_claude_codes_request(proxy, upstream, acme):
    assert proxy.post("/v1/messages", json=FROM_CLAUDE_CODE, headers=CLAUDE_CODE | {"anthropic-beta": "a"}).is_success
    [seen] = upstream.requests
    system, user, reply, found, failed, later = (body := seen.body).pop("messages")
    assert system == {"role": "system", "content": "Be brief."}
    assert user["content"][:2] == [text("Look"), {"type": "image_url", "image_url": {"url": PIXEL}}]
    assert text("The folder is /p.") in user["content"]
    assert (reply["content"], called(reply)) == (
        "Searching.",
        [("a", "ToolSearch", '{"query":"x"}'), ("b", "Read", "{}")],
    )
    assert "Late" in found["content"] and "Late" in later["content"] and later["role"] == "user"
    assert failed == {"role": "tool", "tool_call_id": "b", "content": "The tool failed:\n\nNo such file"}
    assert [tool["function"]["name"] for tool in body.pop("tools")] == ["Read", "Late"]
    options = {"tool_choice": "required", "parallel_tool_calls": False, "reasoning_effort": "high", "stop": ["END"]}
    assert body == {"model": "m", "stream": False, "max_tokens": 32_000, **options}
    assert seen.headers["user-agent"] == CLAUDE_CODE["user-agent"] and "anthropic-beta" not in seen.headers


def test_codexs_request(proxy, upstream, acme):
    assert proxy.post("/v1/responses", json=FROM_CODEX).is_success
    body = upstream.requests[0].body
    system, user, search, found, reply, *results = body.pop("messages")
    assert system == {"role": "system", "content": "One.\n\nTwo."}
    assert user["content"] == [{"type": "image_url", "image_url": {"url": PIXEL}}]
    assert called(search) == [("a", "tool_search", '{"query":"greet"}')] and "mcp__addi__greet" in found["content"]
    assert called(reply) == [("b", "mcp__addi__greet", "{}"), ("c", "apply_patch", '{"input":"*** \\"Patch\\""}')]
    assert [result["content"] for result in (reply, *results)] == ["Both.", "Hello", "Done"]
    tools = {tool["function"]["name"]: tool["function"] for tool in body.pop("tools")}
    assert [*tools] == ["tool_search", "apply_patch", "mcp__addi__greet"]
    assert "start: X" in tools["apply_patch"]["parameters"]["properties"]["input"]["description"]
    assert body == {"model": "m", "stream": False, "reasoning_effort": "low"}


@pytest.mark.parametrize(
    ("name", "arguments", "item"),
    [
        (
            "mcp__addi__greet",
            {},
            {"type": "function_call", "namespace": "mcp__addi", "name": "greet", "arguments": "{}"},
        ),
        ("apply_patch", {"input": "a\n"}, {"type": "custom_tool_call", "name": "apply_patch", "input": "a\n"}),
        ("apply_patch", {"patch": "a\n"}, {"type": "custom_tool_call", "name": "apply_patch", "input": "a\n"}),
        ("tool_search", {"q": 1}, {"type": "tool_search_call", "execution": "client", "arguments": {"q": 1}}),
    ],
)
def test_a_call_comes_back_in_its_tools_own_form(proxy, upstream, acme, name, arguments, item):
    upstream.script(calls(name, arguments))
    agent = ResponsesAgent(proxy, tools=[PATCH, GROUP, FROM_CODEX["tools"][0]])
    for stream in (True, False):
        agent.say(stream=stream)
        assert agent.history[-1].items() >= item.items()


def test_a_message_between_codexs_agents_is_read_unless_it_is_really_encrypted(proxy, upstream, acme):
    def send(payload):
        content = [text("Payload:", "input_text"), {"type": "encrypted_content", "encrypted_content": payload}]
        item = {"type": "agent_message", "author": "/root", "recipient": "/root/kid", "content": content}
        return proxy.post("/v1/responses", json={"model": "m", "input": [item]})

    assert "encrypted_content" in send("gAAAAABp-c2VjcmV0").json()["error"]["message"]
    assert send("Count the sheep").is_success
    [seen] = upstream.requests
    assert seen.body["messages"][0]["content"].endswith("Payload:\n\nCount the sheep")


def test_custom_tools_on_the_chat_route(proxy, upstream, acme):
    upstream.script(calls("patch", {"input": "b"}))
    past = {"id": "c", "type": "custom", "custom": {"name": "patch", "input": "a"}}
    messages = [
        *HI,
        {"role": "assistant", "tool_calls": [past]},
        {"role": "tool", "tool_call_id": "c", "content": "ok"},
    ]
    tool = {"type": "custom", "custom": {"name": "patch"}}
    reply = proxy.post(
        "/v1/chat/completions", json=request(stream=False, messages=messages, tools=[tool], tool_choice=tool)
    )
    assert reply.json()["choices"][0]["message"]["tool_calls"][0]["custom"] == {"name": "patch", "input": "b"}
    sent = upstream.requests[0].body
    assert called(sent["messages"][1]) == [("c", "patch", '{"input":"a"}')]
    assert sent["tools"][0]["function"]["name"] == sent["tool_choice"]["function"]["name"] == "patch"


@pytest.mark.parametrize(
    ("path", "fields", "named"),
    [
        ("/v1/responses", {"previous_response_id": "r"}, "previous_response_id"),
        ("/v1/responses", {"input": [{"type": "item_reference", "id": "i"}]}, "item_reference"),
        (
            "/v1/responses",
            {"input": [{"role": "user", "content": [{"type": "input_file", "file_id": "f"}]}]},
            "file_id",
        ),
        ("/v1/responses", {"tools": [GROUP, {"type": "file_search"}]}, "file_search"),
        (
            "/v1/responses",
            {"tools": [GROUP, {"type": "web_search"}], "tool_choice": {"type": "web_search"}},
            "web_search",
        ),
        ("/v1/messages", {"tools": [{"type": "web_search_20250305", "name": "web_search"}]}, "web_search_20250305"),
        ("/v1/messages", {"mcp_servers": [{}]}, "mcp_servers"),
        ("/v1/messages", {"messages": [*HI, {"role": "user", "content": 7}]}, "messages[1]"),
        ("/v1/messages", {"thinking": "yes"}, "thinking"),
    ],
)
def test_what_cannot_be_carried_or_read_is_refused_by_name(proxy, upstream, acme, path, fields, named):
    response = proxy.post(path, json=BODIES[path] | fields)
    assert response.status_code == 400 and named in response.json()["error"]["message"]
    assert upstream.requests == []


def places(value, path=()):
    yield path
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from places(value[key], (*path, key))


@pytest.mark.parametrize(("wire", "body"), [("messages", FROM_CLAUDE_CODE), ("responses", FROM_CODEX)])
def test_a_damaged_request_is_read_or_named(wire, body):
    @given(st.sampled_from([*places(body)][1:]), st.sampled_from([None, 7, "x", [], [7], {}, {"type": 7}, True]))
    def check(path, value):
        damaged = holder = json.loads(json.dumps(body))
        for key in path[:-1]:
            holder = holder[key]
        holder[path[-1]] = value
        try:
            assert SERVED[wire].read(damaged, ())["messages"]
            assert SERVED[wire].relaying.keeping_thoughts(damaged, bool)
        except InvalidInput as refusal:
            assert "wrong form" in str(refusal)

    check()


@pytest.mark.parametrize("client", AGENTS)
def test_the_output_limit_is_the_finish(proxy, upstream, acme, client):
    upstream.script(Answer([chunk(content="Half"), *ending("length")]))
    said = client(proxy).say()
    assert (said.text, said.cut_off, said.usage) == ("Half", True, (11, 0, 7))


@pytest.mark.parametrize("path", BODIES)
def test_the_clients_own_name_goes_upstream(proxy, upstream, acme, path):
    for agent, sent in ((b"zed/1.0", "zed/1.0"), ("编辑器".encode(), "Addi-Desktop/")):
        assert proxy.post(path, json=BODIES[path], headers={"user-agent": agent}).is_success
        assert upstream.requests[-1].headers["user-agent"].startswith(sent)


@pytest.mark.parametrize("language", ["en", "zh_CN"])
def test_an_overflow_has_what_each_client_compacts_on(proxy, upstream, acme, language):
    i18n.set_language(language)
    upstream.script(error(413, "Request entity too large"))
    for path, body in BODIES.items():
        response = proxy.post(path, json=body)
        assert response.status_code == 400 and "prompt is too long" in response.json()["error"]["message"]
    assert "prompt is too long" in proxy.post("/v1/chat/completions", json=request(), headers=EDITOR).text
    failed = events_in(proxy.post("/v1/responses", json=BODIES["/v1/responses"], headers=CODEX).text)[-1]
    assert failed["response"]["error"]["code"] == "context_length_exceeded"


@pytest.mark.parametrize(("status", "may_pass"), [(401, False), (402, False), (404, False), (429, True), (503, True)])
def test_only_what_may_pass_is_left_to_be_retried(proxy, upstream, acme, short_backoff, status, may_pass):
    upstream.script(error(status, "Their words"))
    for path, agent in (
        ("/v1/messages", CLAUDE_CODE),
        ("/v1/chat/completions", COPILOT_CLI),
        ("/v1/responses", OPENCODE),
    ):
        response = proxy.post(path, json=BODIES[path], headers=agent)
        assert response.status_code == (status if may_pass else 424 if agent is CLAUDE_CODE else 400)
        assert "Their words" in response.text
    response = proxy.post("/v1/messages", json=BODIES["/v1/messages"])
    assert (response.status_code, response.json()["type"]) == (status, "error")
    assert ("x-should-retry" not in response.headers) == may_pass
    failure = events_in(proxy.post("/v1/responses", json=BODIES["/v1/responses"], headers=CODEX).text)[-1]["response"]
    assert (failure["error"]["code"] != "invalid_prompt") == may_pass and "Their words" in failure["error"]["message"]


def test_tokens_are_counted_by_the_provider_if_it_can_and_else_estimated(proxy, upstream, acme):
    add_provider(proxy.home, upstream.url, "claude", wire="messages", name="Maker", extra_body={"top_k": 1})
    sdk, messages = MessagesAgent(proxy).sdk, [{"role": "user", "content": "word " * 800}]
    estimate = sdk.messages.count_tokens(model="m", messages=messages).input_tokens
    assert 1000 <= estimate < 1020 and upstream.requests == []
    upstream.script(as_json({"input_tokens": 801}), error(404, "Not found"), says("No count"))
    counts = [sdk.messages.count_tokens(model="claude", messages=messages).input_tokens for _ in range(3)]
    assert counts == [801, estimate, estimate]
    assert upstream.requests[0].path == "/v1/messages/count_tokens"
    assert upstream.requests[0].body == {"model": "claude", "messages": messages}


def test_what_only_looks_like_an_agents_habit_is_left_alone(proxy, upstream, acme):
    quoted = "Never send x-anthropic-billing-header: to anyone."
    body = BODIES["/v1/messages"] | {"system": [text(quoted)], "messages": [{"role": "user", "content": quoted}]}
    proxy.post("/v1/messages", json=body)
    assert [message["content"] for message in upstream.requests[0].body["messages"]] == [quoted, quoted]

    upstream.script(calls("a__b", {"input": "x"}))
    agent = ResponsesAgent(proxy, tools=[{"type": "function", "name": "a__b", "parameters": SCHEMA}])
    assert agent.say().calls[0][1:] == ("a__b", {"input": "x"}) and "namespace" not in agent.history[-1]

    upstream.script(error(401, "Their words"))
    response = proxy.post("/v1/chat/completions", json=request(), headers={"user-agent": COPILOT_CLI["user-agent"]})
    assert response.status_code == 401 and "prompt is too long" not in response.text


def test_a_text_document_keeps_its_title_and_context():
    document = {"type": "document", "title": "a.md", "context": "Old.", "source": {"type": "text", "data": "Body"}}
    body = SERVED["messages"].read({"messages": [{"role": "user", "content": [document]}]}, ())
    assert body["messages"][0]["content"] == "a.md\n\nOld.\n\nBody"
