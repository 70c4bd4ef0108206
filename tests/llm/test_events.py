"""A reply keeps the order of its parts, from the provider's bytes to what is written back."""

from hypothesis import given
from hypothesis import strategies as st

from addi_desktop.llm.events import Opaque, PartEnd, Reply, Text, Thinking, ToolCall
from tests.support.client import add_provider
from tests.support.strict.base import named_events
from tests.support.strict.editor import TOOL, USER
from tests.support.upstream import Answer, as_json, data


@given(st.lists(st.sampled_from([Text, Thinking, ToolCall, Opaque]), max_size=6), st.randoms(use_true_random=False))
def test_parts_are_whole_and_in_order_however_their_events_interleave(kinds, chance):
    parts, queues = [], []
    for index, kind in enumerate(kinds):
        if kind in (Text, Thinking):
            parts.append(kind("ab", index, {"signature": index}))
            queues.append([kind("a", index), kind("b", index), PartEnd(kind, index, {"signature": index})])
        else:
            parts.append(Opaque(index, {}) if kind is Opaque else ToolCall("c", "f", "{}", index))
            queues.append([parts[-1]])
    reply = Reply()
    while queues := [queue for queue in queues if queue]:
        reply.add(chance.choice(queues).pop(0))
    assert reply.parts == parts


def second_request(ask, upstream, answer):
    upstream.script(answer)
    shown = ask(tools=[TOOL])
    ask(messages=[USER, *shown.answered(echo=False)], tools=[TOOL])
    return upstream.requests[1].body


BLOCKS = [
    {"type": "thinking", "thinking": "First", "signature": "s1"},
    {"type": "text", "text": "Searching."},
    {"type": "server_tool_use", "id": "w1", "name": "web_search", "input": {"query": "q"}},
    {"type": "web_search_tool_result", "tool_use_id": "w1", "content": []},
    {"type": "tool_use", "id": "t1", "name": "read_file", "input": {"path": "a"}},
    {"type": "redacted_thinking", "data": "d"},
    {"type": "thinking", "thinking": "", "signature": "s2"},
    {"type": "text", "text": "And this."},
    {"type": "tool_use", "id": "t2", "name": "read_file", "input": {"path": "b"}},
]


def test_claudes_blocks_go_back_as_they_came(proxy, upstream, ask):
    add_provider(proxy.home, upstream.url, provider_type="anthropic")
    events = []
    for index, block in enumerate(BLOCKS):
        deltas = [{name: block[name]} for name in ("text", "thinking", "signature") if name in block]
        deltas += [{"partial_json": str(block["input"]).replace("'", '"')}] if "input" in block else []
        blank = {name: type(block[name])() for name in ("text", "thinking", "signature", "input") if name in block}
        events.append({"type": "content_block_start", "index": index, "content_block": block | blank})
        events += [{"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas]
        events.append({"type": "content_block_stop", "index": index})
    events.append({"type": "message_delta", "delta": {"stop_reason": "tool_use"}})
    for answer in (named_events(events), as_json({"content": BLOCKS, "stop_reason": "tool_use"})):
        upstream.requests.clear()
        sent = second_request(ask, upstream, answer)["messages"][1]["content"]
        assert [block | {"id": ""} for block in sent] == [block | {"id": ""} for block in BLOCKS]


def test_text_that_the_client_changed_stands(proxy, upstream, ask):
    add_provider(proxy.home, upstream.url, provider_type="anthropic")
    upstream.script(as_json({"content": BLOCKS, "stop_reason": "tool_use"}))
    said, *results = ask(tools=[TOOL]).answered(echo=False)
    ask(messages=[USER, said | {"content": "Edited"}, *results], tools=[TOOL])
    sent = upstream.requests[1].body["messages"][1]["content"]
    assert sent == [BLOCKS[0], {"type": "text", "text": "Edited"}, *BLOCKS[2:7], BLOCKS[8]]


def test_responses_items_go_back_in_their_order(proxy, upstream, ask):
    add_provider(proxy.home, upstream.url, wire="responses")
    items = [
        {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "e1"},
        {"type": "web_search_call", "id": "ws_1", "status": "completed"},
        {"type": "function_call", "call_id": "c1", "name": "read_file", "arguments": "{}"},
        {"type": "reasoning", "id": "rs_2", "summary": [], "encrypted_content": "e2"},
        {"type": "message", "role": "assistant", "content": [{"text": "Also"}], "phase": "commentary"},
        {"type": "function_call", "call_id": "c2", "name": "read_file", "arguments": "{}"},
    ]
    sent = second_request(ask, upstream, as_json({"status": "completed", "output": items}))["input"]
    assert sent[1:7] == [*items[:4], items[4] | {"content": "Also"}, items[5]]


def test_geminis_parts_go_back_in_their_order(proxy, upstream, ask):
    add_provider(proxy.home, upstream.origin, provider_type="google")
    parts = [
        {"text": "Hm", "thought": True, "thoughtSignature": "czE="},
        {"executableCode": {"language": "PYTHON", "code": "1"}},
        {"functionCall": {"name": "read_file", "args": {"path": "a"}}, "thoughtSignature": "czI="},
        {"text": "Next", "thoughtSignature": "czM="},
    ]
    chunks = [data({"candidates": [{"content": {"parts": [part]}}]}) for part in parts]
    answer = Answer([*chunks, data({"candidates": [{"finishReason": "STOP"}]})])
    assert second_request(ask, upstream, answer)["contents"][1]["parts"] == parts
