import json

import pytest

from addi_desktop.config.types import Model
from tests.support.client import add_provider, request
from tests.support.upstream import Answer, calls, chunk, ending, says

SCHEMA = {"type": "object", "properties": {"path": {"type": "string"}}}
TOOLS = [{"type": "function", "function": {"name": "read_file", "parameters": SCHEMA}}]
BARE = '{"name":"read_file","arguments":{"path":"a.py"}}'
LEAK = f"<tool_call>{BARE}</tool_call>"
CALL = ("read_file", {"path": "a.py"})


@pytest.fixture
def ask(service, client, upstream):
    add_provider(service.home, upstream.url, "m", Model(id="off", rescue_tool_calls=False))

    def send(answer, **fields):
        upstream.script(answer)
        body = request(**{"tools": TOOLS, "stream": False, **fields})
        choice = client.post("/v1/chat/completions", json=body).json()["choices"][0]
        message, made = choice["message"], choice["message"].get("tool_calls", [])
        assert len({call["id"] for call in made} - {""}) == len(made)
        assert choice["finish_reason"] == ("tool_calls" if made else "stop")
        found = [(call["function"]["name"], json.loads(call["function"]["arguments"])) for call in made]
        return message.get("reasoning_content", ""), message["content"] or "", found

    return send


def test_leaked_calls_become_real_with_no_second_request(ask, upstream):
    assert ask(says("Looking.\n", *LEAK, LEAK)) == ("", "Looking.\n", [CALL, CALL])
    assert len(upstream.requests) == 1


@pytest.mark.parametrize("fields", [{"model": "off"}, {"tool_choice": "none"}, {"tools": []}])
def test_when_there_is_no_rescue(ask, fields):
    assert ask(says(LEAK), **fields) == ("", LEAK, [])


def test_json_that_was_asked_for_stays_an_answer(ask):
    assert ask(says(BARE), response_format={"type": "json_object"}) == ("", BARE, [])


def test_bare_json_after_thinking_is_the_whole_answer(ask):
    assert ask(says("<think>Hm.</think>\n", BARE)) == ("Hm.", "", [CALL])


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [({}, [CALL]), (CALL[1], [CALL]), ({"path": "b.py"}, [("read_file", {"path": "b.py"}), CALL])],
)
def test_markup_beside_a_real_call(ask, arguments, expected):
    assert ask(Answer([chunk(content=LEAK), *calls("read_file", arguments).parts])) == ("", "", expected)


def test_a_call_that_ends_the_thinking_is_rescued(ask):
    assert ask(Answer([chunk(reasoning_content=f"Hm.\n{LEAK}\n"), *ending()])) == ("Hm.\n", "", [CALL])
    assert ask(says(f"<think>Hm.\n{LEAK}</think>\n")) == ("Hm.\n", "", [CALL])


@pytest.mark.parametrize(("more", "answer", "made"), [("\nNo.", "Done.", []), ("", "No need.", []), ("", LEAK, [CALL])])
def test_a_draft_in_the_thinking_stays_thinking(ask, more, answer, made):
    parts = [chunk(reasoning_content=LEAK + more), chunk(content=answer), *ending()]
    assert ask(Answer(parts)) == (LEAK + more, "" if made else answer, made)


def test_a_tool_that_was_renamed_for_the_provider_gets_its_name_back(ask, upstream):
    tools = [{"type": "function", "function": {"name": "fs.read", "parameters": SCHEMA}}]
    ask(says("Hi"), tools=tools)
    sent = upstream.requests[0].body["tools"][0]["function"]["name"]
    assert ask(says(LEAK.replace("read_file", sent)), tools=tools)[2] == [("fs.read", CALL[1])]
