import socket
import threading

import pytest

from addi_desktop.config.types import Model
from addi_desktop.llm.routing import retry
from addi_desktop.server import inference
from tests.support.client import EDITOR, add_provider, payloads, request, streamed
from tests.support.strict.editor import CALL, TOOL, USER, ask
from tests.support.upstream import Answer, as_json, chunk, data, ending, error, says

CHAT = "/v1/chat/completions"
WIRES = ("chat", "responses", "messages", "gemini")


@pytest.fixture(autouse=True)
def acme(service, upstream, monkeypatch):
    monkeypatch.setattr(retry, "BACKOFF_SECONDS", (0.001,))
    monkeypatch.setattr(inference, "KEEP_ALIVE_SECONDS", 0.05)
    return add_provider(service.home, upstream.url)


def test_vs_code_gets_the_cause_in_a_form_that_it_shows_and_others_get_the_status(client, upstream):
    for status in (400, 401, 402, 403, 404, 422, 429, 500, 502, 503):
        upstream.script(error(status, "Its own words"))
        assert f"Acme: “HTTP {status} Its own words” — " in ask(client).error["message"]
        assert client.post(CHAT, json=request(stream=False), headers=EDITOR).status_code == 400
        other = client.post(CHAT, json=request())
        assert other.status_code == status and "Its own words" in other.json()["error"]["message"]


def test_other_clients_are_told_how_long_to_wait(client, upstream):
    upstream.script(as_json({}, 429, **{"retry-after": "600"}))
    assert client.post(CHAT, json=request()).headers["retry-after"] == "600"


def test_an_error_inside_a_200_gets_a_status(client, upstream):
    upstream.script(as_json({"choices": None, "base_resp": {"status_code": 1008, "status_msg": "no balance"}}))
    assert client.post(CHAT, json=request()).status_code == 402


def test_the_remedy_is_in_the_users_language(service, client, upstream):
    service.home.set_settings(language="zh_CN")
    upstream.script(error(402, "Insufficient Balance"))
    assert all(words in ask(client).error["message"] for words in ("Acme", "Insufficient Balance", "充值"))


@pytest.mark.parametrize("wire", WIRES)
def test_a_stopped_local_server_and_a_web_page_are_named(service, client, upstream, wire):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        add_provider(service.home, f"http://127.0.0.1:{unused.getsockname()[1]}/v1", "off", wire=wire)
        assert "Start the local server" in ask(client, "off").error["message"]
    add_provider(service.home, upstream.url, "page", wire=wire)
    upstream.script(Answer([b"<!doctype html>\n<title>Sign in</title>"], 200, {"content-type": "text/html"}))
    assert "“Sign in” — The reply is not in the expected form" in ask(client, "page").error["message"]


@pytest.mark.parametrize("before", [[], [chunk(content="a")]])
def test_silence_is_filled_with_comments(client, upstream, before):
    release = threading.Event()
    upstream.script(Answer([*before, release, chunk(content="b"), *ending()]))
    with client.stream("POST", CHAT, json=request(), headers=EDITOR) as response:
        lines = response.iter_lines()
        assert ": keep-alive" in lines and ": keep-alive" in lines
        release.set()
        assert "data: [DONE]" in lines


def test_vs_code_is_kept_waiting_before_the_provider_has_answered_at_all(client, upstream):
    release = threading.Event()
    upstream.answer = lambda seen: release.wait(30) and error(402, "Late")
    with client.stream("POST", CHAT, json=request(), headers=EDITOR) as response:
        lines = response.iter_lines()
        assert next(lines) == ": keep-alive"
        release.set()
        assert "Late" in next(line for line in lines if line.startswith("data:"))


def test_a_stall_is_an_error_even_behind_pings(service, client, upstream):
    object.__setattr__(service.home.config.value.settings, "stall_seconds", 0.3)
    release = threading.Event()
    for answer in (
        lambda seen: release.wait(30) and says("too late"),
        lambda seen: Answer([chunk(content="a"), release]),
        lambda seen: Answer([chunk(content="a"), *[b": wait\n\n", data({"type": "ping"}), 0.02] * 1000]),
    ):
        upstream.answer = answer
        assert ask(client).error["code"] == "stalled"
    release.set()


def test_missing_usage_is_estimated_and_says_so(client, upstream):
    upstream.script(Answer([chunk(content="four words of text"), chunk("stop")]))
    usage = ask(client).usage
    assert usage["estimated"] and usage["prompt_tokens"] > 0 and usage["completion_tokens"] > 0
    assert all("usage" not in payload for payload in payloads(client.post(CHAT, json=request())))


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({"tool_choice": {"function": None}}, "tool_choice"),
        ({"response_format": {"type": "json_schema", "json_schema": "x"}}, "response_format"),
        ({"tools": [TOOL, "x"]}, "tools[1]"),
        ({"stop": [1]}, "stop"),
        ({"max_completion_tokens": "many"}, "max_tokens"),
        ({"messages": [USER | {"content": [{"type": "file", "file": 1}]}]}, "messages[0].content"),
        ({"messages": [USER | {"tool_calls": [CALL]}]}, "messages[0].tool_calls"),
        ({"n": 2}, "n must be 1"),
    ],
)
def test_a_malformed_field_is_named(service, client, upstream, fields, named):
    add_provider(service.home, upstream.url, Model(id="claude"), provider_type="anthropic")
    response = client.post(CHAT, json=request(model="claude", tools=[TOOL]) | fields)
    assert response.status_code == 400 and named in response.json()["error"]["message"]
    assert upstream.requests == []


def test_after_text_vs_code_also_gets_the_cause_as_text(client, upstream):
    failure = data({"error": {"code": 402, "message": "Pay <img src=x> ![a][b]"}})
    upstream.script(Answer([chunk(content="```py\nx ="), failure]))
    shown = ask(client)
    assert shown.text.startswith(
        "```py\nx =\n```\n\n[Addi: this reply broke off. Acme: “HTTP 402 Pay \\<img src=x\\> !\\[a"
    )
    assert shown.error["code"] == "billing"
    assert streamed(client.post(CHAT, json=request())) == "```py\nx ="
    upstream.script(Answer([chunk(reasoning_content="Hm"), failure]))
    assert ask(client).text == ""
