"""Where the provider speaks the client's protocol."""

import json
import threading

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from addi_desktop.config.types import Capabilities, Model, ScrubSettings
from addi_desktop.llm.delivery import long_calls
from addi_desktop.server import inference
from tests.support.agents import AGENTS, MessagesAgent, ResponsesAgent, events_in
from tests.support.client import KEY, add_provider
from tests.support.strict import messages, responses
from tests.support.strict.base import named_events
from tests.support.upstream import CUT, Answer, as_json, chunk, ending, error, says

WIRES = {MessagesAgent: "messages", ResponsesAgent: "responses"}
LEAK = '<tool_call>\n{"name": "read_file", "arguments": {"path": "a.py"}}\n</tool_call>'
USAGE = {"input_tokens": 9, "output_tokens": 4, "total_tokens": 13, "output_tokens_details": {"reasoning_tokens": 0}}
USAGE["input_tokens_details"] = {"cached_tokens": 0, "cache_write_tokens": 0}


def document(client, *parts, stop=None):
    """Each part is text, a list with thinking, a pair of a tool and its arguments, or a block as it is."""
    blocks = []
    for at, part in enumerate(parts):
        if isinstance(part, dict):
            block = part
        elif client is MessagesAgent:
            block = {"type": "text", "text": part}
            if isinstance(part, list):
                block = {"type": "thinking", "thinking": part[0], "signature": f"signed {part[0]}"}
            elif isinstance(part, tuple):
                block = {"type": "tool_use", "id": f"toolu_{at}", "name": part[0], "input": part[1]}
        elif isinstance(part, list):
            summary = [{"type": "summary_text", "text": part[0]}]
            block = {"type": "reasoning", "summary": summary, "encrypted_content": f"signed {part[0]}"}
        elif isinstance(part, tuple):
            block = {"type": "function_call", "call_id": f"c{at}", "name": part[0], "arguments": json.dumps(part[1])}
        else:
            content = [{"type": "output_text", "text": part, "annotations": []}]
            block = {"type": "message", "role": "assistant", "status": "completed", "content": content}
        blocks.append(block if client is MessagesAgent else {"id": f"item_{at}_{len(str(part))}"} | block)
    if client is MessagesAgent:
        stop = stop or ("tool_use" if any(isinstance(part, tuple) for part in parts) else "end_turn")
        head = {"id": "msg_1", "type": "message", "role": "assistant", "model": "m", "novelty": 1}
        return head | {"content": blocks, "stop_reason": stop, "usage": {"input_tokens": 9, "output_tokens": 4}}
    head = {"id": "resp_1", "object": "response", "created_at": 1, "model": "m", "novelty": 1, "tools": []}
    end = {"status": "incomplete", "incomplete_details": {"reason": stop}} if stop else {"status": "completed"}
    return head | end | {"parallel_tool_calls": True, "tool_choice": "auto", "output": blocks, "usage": USAGE}


def stream(client, *parts, stop=None):
    whole = document(client, *parts, stop=stop)
    if client is MessagesAgent:
        return [
            {"type": "message_start", "message": whole | {"content": [], "stop_reason": None}},
            {"type": "ping"},
            *(
                event | {"index": at}
                for at, block in enumerate(whole["content"])
                for event in messages.events_of(block)
            ),
            {"type": "message_delta", "delta": {"stop_reason": whole["stop_reason"]}, "usage": {"output_tokens": 4}},
            {"type": "message_stop"},
        ]
    events = [
        ("created", {"response": whole | {"status": "in_progress", "output": []}}),
        *(
            (k, {"output_index": at, **f})
            for at, item in enumerate(whole["output"])
            for k, f in responses.events_of(item)
        ),
        (whole["status"], {"response": whole}),
    ]
    return [{"type": f"response.{kind}", "sequence_number": at, **fields} for at, (kind, fields) in enumerate(events)]


def body_for(client, **fields):
    own = (
        {"max_tokens": 99, "messages": [{"role": "user", "content": "Hi"}]}
        if client is MessagesAgent
        else {"input": "Hi"}
    )
    return {"model": "m", "stream": True} | own | fields


@pytest.fixture(params=AGENTS)
def client(request):
    return request.param


@pytest.fixture
def serve(proxy, upstream, client):
    def serve(*answers, model="m", **fields):
        add_provider(proxy.home, upstream.url, model, wire=WIRES[client], **fields)
        upstream.script(*(named_events(answer) if isinstance(answer, list) else answer for answer in answers))
        return client(proxy)

    return serve


def test_nothing_changes_but_the_model_and_the_key(proxy, upstream, client, serve):
    own = {"type": "server_tool_use" if client is MessagesAgent else "web_search_call", "id": "s", "input": {"q": "x"}}
    parts = (["Hm."], "See `<think>` and a <tag> ", own, " \n", ("read_file", {"path": "é"}), ("unknown", {}))
    events = stream(client, *parts)
    events.insert(4, {"type": "novelty", "value": [1]})
    add_provider(proxy.home, "http://127.0.0.1:9", "m", name="First")
    serve(events, as_json(document(client, *parts)), model=Model(id="m", max_output_tokens=20), name="Second")
    tools = [{"type": "code_execution", "name": "code"}, {"type": "custom", "name": "a" * 70, "input_schema": {}}]
    body = body_for(client, tools=tools, top_p=1, temperature=0.5, novelty={"a": None}, container="c", conversation="c")
    private = ("x-stainless-os", "x-codex-turn-metadata", "x-claude-code-session-id", "session-id", "cookie")
    features = ("user-agent", "anthropic-beta" if client is MessagesAgent else "openai-beta")
    headers = dict.fromkeys((*private, *features), "theirs/1")

    assert events_in(proxy.post(client.path, json=body | {"model": "m@second"}, headers=headers).text) == events
    [seen] = upstream.requests
    assert seen.body == body
    assert [name for name in headers if seen.headers.get(name) == "theirs/1"] == [*features]
    assert KEY in seen.headers.get("x-api-key", seen.headers.get("authorization"))
    assert proxy.home.state.value.token not in str(seen.headers)
    whole = proxy.post(client.path, json=body | {"model": "m@second", "stream": False})
    assert whole.json() == document(client, *parts)


def test_a_header_on_several_lines_goes_on_whole(proxy, upstream, client, serve):
    serve(stream(client, "Fine."))
    name = "anthropic-beta" if client is MessagesAgent else "openai-beta"
    proxy.post(client.path, json=body_for(client), headers=[(name, "a"), (name, "b")])
    assert upstream.requests[0].headers[name] == "a,b"


def test_a_body_that_needs_no_change_goes_on_byte_for_byte(proxy, upstream, client, serve):
    serve(stream(client, "Fine."))
    exact = json.dumps(body_for(client, big=2**70 + 1, note="é"), indent=1).encode()
    proxy.post(client.path, content=exact)
    proxy.post(client.path, content=exact.replace(b"00e9", b"d83d"))
    assert upstream.requests[0].raw == exact
    assert upstream.requests[-1].body["note"] == "\ufffd", "providers refuse half an emoji"


def test_any_ordinary_reply_arrives_as_it_was_sent(proxy, upstream, client, serve):
    guard = ScrubSettings(enabled=True, patterns=["FORBIDDEN"])
    serve(model=Model(id="m", capabilities=Capabilities(scrub_settings=guard)))
    words = st.sampled_from(["a ", "FORBID", "`<think>`", "\n", " <tool", "{", "世界", "`</think>` "])
    text = st.lists(words, max_size=6).map(lambda found: "So " + "".join(found))
    call = st.tuples(st.just("read_file"), st.dictionaries(st.just("path"), text))

    @settings(max_examples=25)
    @given(st.lists(text | text.map(lambda thought: [thought]) | call, max_size=4), text)
    def check(parts, last):
        events, agent = stream(client, *parts, last), client(proxy)
        upstream.script(named_events(events))
        agent.say()
        assert events_in(agent.response.text) == events

    check()


def test_a_finish_that_addi_would_call_a_failure_is_the_clients_to_read(proxy, upstream, client, serve):
    serve(events := stream(client, stop="refusal" if client is MessagesAgent else "content_filter"))
    assert events_in(proxy.post(client.path, json=body_for(client)).text) == events
    assert len(upstream.requests) == 1


def test_an_empty_reply_is_asked_for_again_and_in_the_end_passed_on(proxy, upstream, client, serve, short_backoff):
    serve(events := stream(client))
    assert events_in(proxy.post(client.path, json=body_for(client)).text) == events
    assert len(upstream.requests) == 3


@pytest.mark.parametrize("streams", [True, False])
def test_the_filters_still_do_their_work(upstream, client, serve, streams):
    def reply(*parts):
        upstream.script(named_events(stream(client, *parts)) if streams else as_json(document(client, *parts)))
        agent.history.clear()
        return agent.say(stream=streams)

    guard = ScrubSettings(enabled=True, patterns=["FORBIDDEN"], strategy="stop")
    agent = serve(model=Model(id="m", capabilities=Capabilities(scrub_settings=guard)))
    said = reply(["Plan."], f"Let me look at it first.\n{LEAK}")
    assert (said.thinking, said.text.strip()) == ("Plan.", "Let me look at it first.")
    assert [call[1:] for call in said.calls] == [("read_file", {"path": "a.py"})]
    agent.answer(said, streams)
    assert b"signed Plan." in upstream.requests[-1].raw and b"addi1." not in upstream.requests[-1].raw

    said = reply("<think>Plan.</think>Answer.")
    assert (said.thinking, said.text) == ("Plan.", "Answer.")
    assert [call[1] for call in reply("Look.", ("Read_File", {}), ("read_file", {})).calls] == ["read_file"] * 2
    said = reply("This much is fine, but FORBIDDEN is not.", ("read_file", {}))
    assert said.text.startswith("This much is fine, but") and "guard" in said.text and not said.calls
    assert "FORBIDDEN" not in agent.response.text


@pytest.mark.parametrize("cut", [1, 4, 7])
def test_a_reply_that_breaks_off_while_thinking_goes_on_in_the_same_stream(upstream, client, serve, cut, short_backoff):
    broken = named_events(stream(client, ["A first plan."], "Never")[:cut])
    agent = serve(Answer([*broken.parts, CUT]), stream(client, ["Plan."], "Look.", ("read_file", {"path": "a"})))
    said = agent.say()
    assert said.thinking.endswith("Plan.") and (said.text, len(said.calls)) == ("Look.", 1)
    agent.fields = {"extra_body": {"novelty": 1}}
    agent.answer(said)
    sent = upstream.requests[-1]
    assert b"signed Plan." in sent.raw and b"addi1." not in sent.raw and "novelty" in sent.body


def test_a_whole_reply_becomes_the_stream_that_was_asked_for(upstream, client, serve):
    whole = document(client, ["Plan."], "Look.", ("read_file", {"path": "a"}))
    agent = serve(as_json(whole), model=Model(id="m", streaming=False))
    assert agent.say().text == "Look."
    assert upstream.requests[0].body["stream"] is False
    assert (
        agent.history[-1]["content"] == whole["content"]
        if client is MessagesAgent
        else agent.history[1:] == whole["output"]
    )


def test_a_repair_changes_only_what_was_refused(proxy, upstream, client, serve):
    limit = "max_tokens" if client is MessagesAgent else "max_output_tokens"
    serve(error(400, f"{limit}: 32000 > 8192, which is the maximum allowed number of output tokens"),
          error(400, "context_management: Extra inputs are not permitted"), stream(client, "Fine."))  # fmt: skip
    body = body_for(client, novelty=1, tools=[{"type": "web_search", "name": "web_search"}])
    proxy.post(client.path, json=body | {limit: 32_000, "context_management": {}})
    assert upstream.requests[-1].body == body | {limit: 8192}


def test_the_users_extra_fields_and_headers_are_added(proxy, upstream, client, serve):
    extra = {"reasoning_effort": "low", "top_k": 3, "metadata": {"team": "a"}, "novelty": None}
    serve(stream(client, "Fine."), model=Model(id="m", extra_body=extra), extra_header={"anthropic-beta": "b, a"})
    proxy.post(client.path, json=body_for(client, novelty=1, metadata={"user": "u"}), headers={"anthropic-beta": "a"})
    [seen] = upstream.requests
    assert seen.body.items() >= body_for(client, top_k=3, metadata={"user": "u", "team": "a"}).items()
    assert seen.body["output_config" if client is MessagesAgent else "reasoning"]["effort"] == "low"
    assert not {"novelty", "reasoning_effort", "store", "system"} & seen.body.keys()
    assert seen.headers["anthropic-beta"] == ("a,b" if client is MessagesAgent else "b, a")


def test_a_server_that_knows_less_of_the_protocol_gets_a_translation(proxy, upstream, client, serve, learned):
    serve()
    new = {"role": "system" if client is MessagesAgent else "developer", "content": "Later."}
    body = body_for(client) | {
        "messages" if client is MessagesAgent else "input": [{"role": "user", "content": "A"}, new]
    }
    refusal = error(400, "Invalid literal at 1")
    upstream.answer = lambda seen: refusal if b'"Later."' in seen.raw else named_events(stream(client, "Fine."))
    for count in (2, 4, 5):
        assert "Fine." in proxy.post(client.path, json=body, headers={"anthropic-beta": "a"}).text
        assert len(upstream.requests) == count
    assert learned() == {"rewrite": True}
    assert b"Later." in upstream.requests[-1].raw and "anthropic-beta" not in upstream.requests[-1].headers


@pytest.mark.parametrize(
    "words",
    [
        "messages.1.content.0.tool_use.id: String should match pattern '^[a-zA-Z0-9_-]+$'",
        "Invalid 'input[1].call_id': string too long. Expected a string with maximum length 64.",
    ],
)
def test_another_models_call_id_is_mended_and_costs_other_conversations_nothing(
    proxy, upstream, client, serve, learned, words
):
    serve()
    theirs = "functions.read_file:0" * 4
    if client is MessagesAgent:
        call = {"type": "tool_use", "id": theirs, "name": "read_file", "input": {}}
        result = {"type": "tool_result", "tool_use_id": theirs, "content": "A"}
        field, items = "messages", [{"role": "assistant", "content": [call]}, {"role": "user", "content": [result]}]
    else:
        call = {"type": "function_call", "call_id": theirs, "name": "read_file", "arguments": "{}"}
        field, items = "input", [call, {"type": "function_call_output", "call_id": theirs, "output": "A"}]
    body, fine = body_for(client) | {field: [{"role": "user", "content": "Read"}, *items]}, stream(client, "Fine.")
    upstream.answer = lambda seen: error(400, words) if theirs.encode() in seen.raw else named_events(fine)
    for _ in range(3):
        assert "Fine." in proxy.post(client.path, json=body).text
    assert learned() == {}


def test_a_reply_in_another_protocol_is_a_failure_and_not_the_clients_to_read(proxy, client, serve):
    serve(says("Hello"))
    response = proxy.post(client.path, json=body_for(client))
    assert not response.is_success and "not in the expected form" in response.json()["error"]["message"]


def test_what_refers_to_the_providers_own_state_is_never_left_out(proxy, upstream, client, serve):
    field = "container" if client is MessagesAgent else "previous_response_id"
    serve(error(400, f"Unsupported parameter: {field}", param=field))
    assert proxy.post(client.path, json=body_for(client, **{field: "x"})).status_code == 400
    assert len(upstream.requests) == 1


@pytest.mark.parametrize("namespace", ["read_file", "tools"])
def test_a_group_that_the_provider_makes_up_is_no_part_of_a_name(proxy, upstream, namespace):
    add_provider(proxy.home, upstream.url, wire="responses")
    call = {"type": "function_call", "call_id": "c", "namespace": namespace, "name": "read_file", "arguments": "{}"}
    upstream.script(named_events(stream(ResponsesAgent, call)))
    assert MessagesAgent(proxy).say().calls == [("c", "read_file", {})]


class TestSlowProviders:
    @pytest.fixture(autouse=True)
    def impatient(self, monkeypatch):
        monkeypatch.setattr(long_calls, "HOLD_SECONDS", 0)
        monkeypatch.setattr(inference, "KEEP_ALIVE_SECONDS", 0.01)

    @pytest.fixture
    def until_sent(self, monkeypatch):
        """A pause for the provider, which ends once the client has been sent these bytes."""
        waiting, write = [], inference.Outbox.write

        async def watch(self, data):
            await write(self, data)
            for wanted, event in waiting:
                if wanted in data:
                    event.set()

        monkeypatch.setattr(inference.Outbox, "write", watch)
        return lambda wanted: waiting.append((wanted, threading.Event())) or waiting[-1][1]

    @pytest.mark.parametrize("at", [0, 1, 5])
    def test_keep_alives_are_events_and_spoil_nothing(self, client, serve, until_sent, at):
        parts = named_events(stream(client, ["A long plan."], "Answer.")).parts
        parts = [part for part in parts if b'"ping"' not in part]
        pause = until_sent(b'"ping"' if client is MessagesAgent else b"response.in_progress")
        said = serve(Answer([*parts[:at], pause, *parts[at:]])).say()
        assert pause.is_set() and (said.thinking, said.text) == ("A long plan.", "Answer.")

    def test_a_long_call_is_relayed_while_it_is_written(self, client, serve, until_sent):
        parts = named_events(stream(client, "Look.", ("read_file", {"path": "begun and so on and on"}))).parts
        pause = until_sent(b"begu")
        said = serve(Answer([*parts[:-4], pause, *parts[-4:]])).say()
        assert pause.is_set() and said.calls[0][2] == {"path": "begun and so on and on"}

    def piece(self, index, arguments, name=None):
        function = {"arguments": arguments} | ({"name": name} if name else {})
        return chunk(tool_calls=[{"index": index, "function": function}])

    @pytest.mark.parametrize("rest", [' on", "n": 1.5}', ' on", "n": 1.5,}', ' on", n: 1.5}'])
    def test_a_long_call_is_translated_while_it_is_written_and_still_mended(
        self, proxy, upstream, acme, client, until_sent, rest
    ):
        first, pause = self.piece(0, '{"path": "a"}', "read_file"), until_sent(b"begun")
        start = self.piece(1, '{"path": "\\u4e16 begun and', "read_file")
        upstream.script(
            Answer([first, start, pause, chunk(content="Late."), self.piece(1, rest), *ending("tool_calls")])
        )
        said = client(proxy).say()
        assert pause.is_set() and said.text == "Late." and len({call[0] for call in said.calls}) == 2
        assert [call[2] for call in said.calls] == [{"path": "a"}, {"path": "世 begun and on", "n": 1.5}]

    def test_once_a_call_has_begun_no_other_attempt_is_spliced_on(self, proxy, upstream, acme, client, until_sent):
        upstream.script(Answer([self.piece(0, '{"path": "begun and', "read_file"), until_sent(b"begun"), CUT]))
        tool = {"type": "custom" if client is MessagesAgent else "function", "name": "read_file"}
        events = events_in(proxy.post(client.path, json=body_for(client, tools=[tool])).text)
        assert len(upstream.requests) == 1 and events[-1]["type"] in ("error", "response.failed")
        assert not [event for event in events if event["type"] in ("content_block_stop", "response.output_item.done")]
