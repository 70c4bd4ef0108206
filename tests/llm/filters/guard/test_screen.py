import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from addi_desktop.config.types import Capabilities, Model, ScrubSettings
from addi_desktop.llm.filters.guard import earlier, scanner, screen
from tests.support.client import add_provider, eventually, payloads, request, streamed
from tests.support.upstream import Answer, calls, chunk, ending, error, says

CHAT = "/v1/chat/completions"
NOTICE = "[Addi's output guard stopped this reply.]"
SCHEMA = {"type": "object", "properties": {"path": {"type": "string"}}}
TOOLS = [{"type": "function", "function": {"name": "read_file", "parameters": SCHEMA}}]
LEAK = '<tool_call>{"name":"read_file","arguments":{"path":"a.py"}}</tool_call>'
SLOW = r"(a|aa)+(?=b)"


@pytest.fixture
def guard(service, upstream):
    def add(*patterns, **settings):
        scrub = ScrubSettings(**{"enabled": True, "patterns": list(patterns), **settings})
        add_provider(service.home, upstream.url, Model(id="m", capabilities=Capabilities(scrub_settings=scrub)), "free")

    return add


def called(response):
    deltas = (choice["delta"] for payload in payloads(response) for choice in payload.get("choices", []))
    return [call["function"]["name"] for delta in deltas for call in delta.get("tool_calls", [])]


def test_stop_ends_the_reply_with_a_notice_and_hangs_up(guard, client, upstream):
    guard(r"sk-\d+", strategy="stop")
    upstream.script(Answer([*(chunk(content=c) for c in "Key: sk-123 and"), threading.Event()]))
    response = client.post(CHAT, json=request())
    assert streamed(response) == f"Key: \n\n{NOTICE}"
    assert payloads(response)[-1]["choices"][0]["finish_reason"] == "stop"
    assert upstream.requests[0].hung_up.wait(10)


def test_a_reply_that_is_not_streamed_is_covered_and_keeps_its_usage(guard, client, upstream):
    guard("secret", strategy="stop")
    upstream.script(says("```\na secret b"))
    reply = client.post(CHAT, json=request(stream=False)).json()
    assert reply["choices"][0]["message"]["content"] == f"```\na \n```\n\n{NOTICE}"
    assert reply["usage"]["total_tokens"] == 18


@pytest.mark.parametrize(
    ("pattern", "parts", "reasoning"),
    [
        ("secret", [chunk(reasoning_content="a sec"), chunk(reasoning_content="ret"), chunk(content="Hi")], "a "),
        (r"sec\w+", [chunk(reasoning_content="a secret"), chunk(content="Hi")], "a "),
        ("secret", [chunk(content="<think>a sec"), chunk(content="ret</think>Hi")], "a "),
        ("^secret", [chunk(content="<think>sec"), chunk(content="ret</think>Hi")], ""),
        ("^secret", [chunk(content="<think>a</think>sec"), chunk(content="ret")], "a"),
    ],
)
def test_reasoning_is_covered_and_the_notice_is_in_the_answer(guard, client, upstream, pattern, parts, reasoning):
    guard(pattern, strategy="stop")
    upstream.script(Answer([*parts, *ending()]))
    response = client.post(CHAT, json=request())
    assert (streamed(response, "reasoning_content"), streamed(response)) == (reasoning, NOTICE)


def test_a_match_cannot_slip_through_between_interleaved_pieces(guard, client, upstream):
    guard("secret", strategy="stop")
    upstream.script(Answer([chunk(content="sec"), chunk(reasoning_content="hm"), chunk(content="ret"), *ending()]))
    assert streamed(client.post(CHAT, json=request())) == NOTICE


def test_reasoning_that_ends_like_the_start_of_a_match_comes_before_the_answer(guard, client, upstream):
    guard("secret", strategy="stop")
    upstream.script(Answer([chunk(reasoning_content="one sec"), chunk(content="Hi"), *ending()]))
    response = client.post(CHAT, json=request())
    assert (streamed(response, "reasoning_content"), streamed(response)) == ("one sec", "Hi")
    assert response.text.rindex("reasoning_content") < response.text.index('"Hi"')


@pytest.mark.parametrize(("more", "reasoning"), [("ret", "one sec"), ("ond", "one second")])
def test_reasoning_that_resumes_is_neither_repeated_nor_let_through(guard, client, upstream, more, reasoning):
    guard("secret", strategy="stop")
    parts = [chunk(reasoning_content="one sec"), chunk(content="Hi"), chunk(reasoning_content=more)]
    upstream.script(Answer([*parts, *ending()]))
    assert streamed(client.post(CHAT, json=request()), "reasoning_content") == reasoning


def test_text_that_cannot_match_arrives_before_the_reply_ends(guard, client, upstream):
    guard()
    go_on = threading.Event()
    upstream.script(Answer([chunk(content="1 < 2 <tool"), go_on, chunk(content="box"), *ending()]))
    with client.stream("POST", CHAT, json=request()) as response:
        lines = response.iter_lines()
        assert '"content":"1 < 2 "' in next(lines)
        go_on.set()
        assert '"content":"<toolbox"' in "".join(lines)


def test_retry_forces_the_captured_tool_and_adds_up_usage(guard, client, upstream):
    guard(r'<tool_call>\{"name":"(\w+)"', tool_name_group=1)
    second = Answer([chunk(content="Let me look. "), *calls("read_file", {"path": "b.py"}).parts])
    upstream.script(says("Let me look. ", LEAK), second)
    response = client.post(CHAT, json=request(tools=TOOLS, stream_options={"include_usage": True}))
    assert (streamed(response), called(response)) == ("Let me look. ", ["read_file"])
    assert "b.py" in response.text and "a.py" not in response.text
    assert upstream.requests[1].body["tool_choice"] == {"type": "function", "function": {"name": "read_file"}}
    assert payloads(response)[-1]["usage"]["completion_tokens"] > 7


@pytest.mark.parametrize(
    ("fields", "choice"),
    [({"tools": TOOLS}, "required"), ({"tools": TOOLS, "tool_choice": "none"}, "none"), ({}, None)],
)
def test_retry_without_an_offered_name(guard, client, upstream, fields, choice):
    guard(r"CALL (\w+);", tool_name_group=1)
    upstream.script(says("CALL other;"), says("Fine"))
    assert streamed(client.post(CHAT, json=request(**fields))) == "Fine"
    assert upstream.requests[1].body.get("tool_choice") == choice


def test_retry_asks_in_words_where_forcing_is_refused(guard, client, upstream):
    def answer(seen):
        if seen.body.get("tool_choice", "auto") != "auto":
            return error(400, "Thinking mode does not support this tool_choice")
        return calls("read_file", {}) if "Call one of the tools" in seen.raw.decode() else says(LEAK)

    guard()
    upstream.answer = answer
    assert called(client.post(CHAT, json=request(tools=TOOLS))) == ["read_file"]


def test_after_three_retries_there_is_a_clear_error(guard, client, upstream):
    guard()
    upstream.script(says("Looking now. ", LEAK))
    response = client.post(CHAT, json=request(tools=TOOLS))
    assert streamed(response) == "Looking now. "
    assert "pattern 1 after 3 retries" in payloads(response)[-1]["error"]["message"]
    assert "<tool" not in response.text
    assert ["Call one of the tools" in seen.raw.decode() for seen in upstream.requests] == [False, False, True, True]


def test_a_retry_inside_thinking_starts_afresh(guard, client, upstream):
    guard("secret")
    upstream.script(says("<think>First this. ", "secret"), says("<think>First this. Then that.</think>", "Done"))
    response = client.post(CHAT, json=request())
    assert (streamed(response, "reasoning_content"), streamed(response)) == ("First this. Then that.", "Done")


@pytest.mark.parametrize("pattern", ["<tool_call>", "</tool_call>", "a.py"])
def test_the_users_rule_wins_over_rescue(guard, client, upstream, pattern):
    guard(pattern, strategy="stop")
    upstream.script(says(*LEAK))
    response = client.post(CHAT, json=request(tools=TOOLS))
    assert called(response) == [] and streamed(response).endswith(NOTICE)


def test_rescue_still_works_beside_an_unrelated_rule(guard, client, upstream):
    guard("secret")
    upstream.script(says(*LEAK))
    assert called(client.post(CHAT, json=request(tools=TOOLS))) == ["read_file"]


@pytest.mark.parametrize(("flags", "cleaned"), [("gi", "a  b "), ("i", "a  b X1")])
def test_only_the_assistants_earlier_messages_are_cleaned(guard, client, upstream, flags, cleaned):
    guard(r"x\d", flags=flags)
    said = [("system", "x1"), ("user", "x1"), ("assistant", "a x1 b X1"), ("user", "x1")]
    said += [("assistant", [{"type": "text", "text": "x1"}]), ("user", "x1")]
    client.post(CHAT, json=request(messages=[{"role": role, "content": content} for role, content in said]))
    sent = [message["content"] for message in upstream.requests[0].body["messages"]]
    assert sent == ["x1", "x1", cleaned, "x1", "(empty)", "x1"]


def test_a_guard_that_is_switched_off_does_nothing(guard, client, upstream):
    guard("Hello", "(", enabled=False)
    assert streamed(client.post(CHAT, json=request())) == "Hello"


def test_a_broken_pattern_stops_the_request_before_it_is_billed(guard, client, upstream):
    guard("ok", "(oops")
    response = client.post(CHAT, json=request())
    assert response.status_code == 502 and "pattern 2 has an error at character 1" in response.text
    assert not upstream.requests


def test_a_slow_pattern_is_named_and_holds_up_no_other_stream(guard, client, upstream):
    guard(SLOW)
    client.post(CHAT, json=request(model="free"))
    upstream.answer = lambda seen: says("a" * 60 + "!" if seen.body["model"] == "m" else "Hello")
    with ThreadPoolExecutor() as pool:
        slow = pool.submit(client.post, CHAT, json=request())
        eventually(lambda: len(upstream.requests) == 2)
        assert streamed(client.post(CHAT, json=request(model="free"))) == "Hello"
        assert not slow.done()
    assert slow.result().status_code == 502 and SLOW in slow.result().json()["error"]["message"]


def test_a_slow_pattern_in_earlier_messages_is_named(guard, client, monkeypatch):
    monkeypatch.setattr(earlier, "SECONDS", 0.05)
    guard(SLOW)
    response = client.post(CHAT, json=request(messages=[{"role": "assistant", "content": "a" * 60}]))
    assert SLOW in response.json()["error"]["message"]


def test_a_scan_that_moves_off_the_loop_gives_the_same_reply(guard, client, upstream, monkeypatch):
    monkeypatch.setattr(screen, "_INLINE_SECONDS", 0)
    monkeypatch.setattr(scanner, "_BRIEF_SECONDS", 0)
    guard("secret", strategy="stop")
    upstream.script(says(*"a second secret"))
    assert streamed(client.post(CHAT, json=request())) == f"a second \n\n{NOTICE}"
