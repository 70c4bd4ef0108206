"""What the decoders make of streams, however odd and however cut."""

import json
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from addi_desktop.llm.errors import Fault
from addi_desktop.llm.events import Reply
from addi_desktop.llm.jsonio import parse_arguments
from addi_desktop.llm.wires import chat, framing, gemini, messages, responses
from tests.support import strict
from tests.support.client import add_provider
from tests.support.strict.editor import TOOL, USER
from tests.support.upstream import Answer, Seen, as_json, chunk, data, ending

DONE = b"data: [DONE]\n\n"
BODIES = {
    chat: {"messages": [USER], "tools": [TOOL], "stream_options": {"include_usage": True}},
    responses: {"input": [], "tools": [{"type": "function", **TOOL["function"]}], "reasoning": {"summary": "auto"}},
    messages: {"messages": [USER], "tools": [TOOL["function"]], "thinking": {"type": "adaptive"}},
    gemini: {"contents": [], "tools": [{"functionDeclarations": [TOOL["function"]]}]},
}
WIRES = {strict.Responses: responses, strict.Claude: messages, strict.AdaptiveClaude: messages, strict.Gemini: gemini}


def recorded(kind, stream):
    wire, path = WIRES.get(kind, chat), ":streamGenerateContent?alt=sse" if stream else ":generateContent"
    return wire, b"".join(kind().reply(Seen("POST", path, {}, b""), BODIES[wire] | {"stream": stream}).parts)


def decode(wire, parts):
    """The reply so far, and the fault that ended it if any."""
    decoder, reply = wire.WIRE.decoder(0), Reply()
    try:
        for part in parts:
            for event in decoder.feed(part):
                reply.add(event)
        for event in decoder.close():
            reply.add(event)
    except Fault as fault:
        return reply, (fault.kind, fault.words)
    return reply, None


def functions(wire, *parts):
    reply, fault = decode(wire, parts)
    assert fault is None
    return [(call.name, json.loads(call.arguments or "{}")) for call in reply.calls]


@pytest.mark.parametrize("kind", strict.ALL)
@settings(max_examples=25)
@given(data=st.data(), stream=st.booleans(), newline=st.sampled_from([b"\n", b"\r\n", b"\r"]), bom=st.booleans())
def test_no_chunking_changes_a_reply(kind, data, stream, newline, bom):
    wire, clean = recorded(kind, stream)
    raw = b"\xef\xbb\xbf" * bom + clean.replace(b"\r\n", b"\n").replace(b"\n", newline).replace(b"data: ", b"data:")
    size = data.draw(st.sampled_from([1, 2, 7, 64, len(raw)]))
    cuts = sorted({*range(0, len(raw), size), *data.draw(st.lists(st.integers(0, len(raw)), max_size=8)), len(raw)})
    reply, fault = decode(wire, (raw[start:end] for start, end in pairwise(cuts)))
    assert (reply, fault) == decode(wire, [clean])
    assert fault is None and len(reply.calls) == 2


@pytest.mark.parametrize("kind", [strict.DeepSeek, strict.Responses, strict.Claude, strict.Gemini])
@pytest.mark.parametrize("stream", [True, False])
def test_a_reply_that_is_cut_anywhere_fails_or_lacks_nothing(kind, stream):
    wire, raw = recorded(kind, stream)
    whole = decode(wire, [raw])[0]
    for end in range(0, len(raw), 13):
        reply, fault = decode(wire, [raw[:end]])
        assert (fault and not reply.calls) or (reply.text, reply.calls) == (whole.text, whole.calls)


JSON = st.recursive(
    st.none() | st.booleans() | st.integers(-1, 2) | st.sampled_from(["", "x"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["type", "x"]), inner, max_size=2),
    max_leaves=3,
)


def places(value):
    for key in list(value) if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


@given(st.sampled_from([strict.OpenRouter, *WIRES]), st.integers(0, 10_000), JSON)
def test_a_field_of_the_wrong_type_is_a_fault_and_never_a_crash(kind, place, value):
    wire, raw = recorded(kind, stream=True)
    payloads = [json.loads(line[6:]) for line in raw.splitlines() if line.startswith(b"data: {")]
    holder, key = (found := list(places(payloads)))[place % len(found)]
    holder[key] = value
    reply, _ = decode(wire, map(data, payloads))
    texts = [*(piece.text for piece in reply.pieces), *(text for c in reply.calls for text in (c.id, c.name))]
    assert all(isinstance(text, str) for text in texts)


def fragment(index=None, call_id=None, name=None, arguments=None):
    return chunk(tool_calls=[{"index": index, "id": call_id, "function": {"name": name, "arguments": arguments}}])


A, B = '{"a": 1}', '{"b": 2}'
TWO_CALLS = {
    "interleaved": [(0, "x", "f", A[:3]), (1, "y", "f", B[:3]), (0, None, None, A[3:]), (1, None, None, B[3:])],
    "interleaved by id": [
        (None, "x", "f", A[:3]),
        (None, "y", "f", B[:3]),
        (None, "x", "", A[3:]),
        (None, "y", "", B[3:]),
    ],
    "no index or id": [(None, "", "f", A), (None, "", "f", B)],
    "no index, one id": [(None, "x", "f", A), (None, "x", "f", B)],
    "index 0 for all": [(0, "x", "f", A), (0, "y", "f", ""), (0, "", "", B)],
    "one id for all": [(0, "x", "f", A), (1, "x", "f", B)],
    "one id and index for all": [(0, "x", "f", ""), (0, "", "", A), (0, "x", "f", ""), (0, "", "", B)],
    "index only at first": [(0, "x", "f", ""), (None, None, None, A), (1, "y", "f", ""), (None, None, None, B)],
    "a new id each time": [(0, "x", "f", A[:3]), (0, "z", "", A[3:]), (1, "y", "f", B)],
    "the name repeated": [(0, "x", "f", A[:3]), (0, "x", "f", A[3:]), (1, "y", "f", B), (1, "y", "f", "")],
    "sent again at the end": [(0, "x", "f", A[:3]), (0, "", "", A[3:]), (1, "y", "f", B), (0, "x", "f", A)],
    "sent again, spaced differently": [(0, "x", "f", A), (1, "y", "f", B), (1, "y", "f", B.replace(" ", ""))],
    "sent again under a new index": [(0, "x", "f", A), (1, "y", "f", B), (2, "x", "f", A)],
    "sent again in pieces": [(0, "x", "f", A), (0, "", "", A[:3]), (0, "", "", A[3:]), (1, "y", "f", B)],
    "sent again with no id": [(0, "", "f", A[:3]), (0, "", "", A[3:]), (0, "", "f", A), (1, "", "f", B)],
    "sent again with a prefix": [(0, "x", "f", A), (0, "x", "functions.f", A), (1, "y", "f", B)],
    "sent again with an id at last": [(0, "", "f", A), (0, "x", "f", A), (1, "y", "f", B)],
    "ended with no arguments": [(0, "x", "f", A), (0, "", "", "{}"), (1, "y", "f", B), (1, "y", "f", "{}")],
    "restated part-way": [(0, "x", "f", A[:5]), (0, "x", "f", A.replace(" ", "")), (1, "y", "f", B)],
    "all so far each time": [(0, "x", "f", A[:2]), (0, "", "", A[:5]), (0, "", "", A), (1, "y", "f", B)],
    "arguments as objects": [(0, "x", "f", {"a": 1}), (1, "y", "f", {"b": 2})],
    "an empty fragment first": [(7, None, None, None), (0, "x", "f", A), (1, "y", "f", B)],
}


@pytest.mark.parametrize("habit", TWO_CALLS)
def test_chat_calls_come_out_whole_and_in_order(habit):
    parts = [fragment(*fields) for fields in TWO_CALLS[habit]]
    assert functions(chat, *parts, chunk("stop")) == [("f", {"a": 1}), ("f", {"b": 2})]


@pytest.mark.parametrize(
    "fragments", [[(0, "x", "f", A), (1, "y", "f", A)], [(0, "x", "f", A), (0, "y", "f", A)], [(None, "", "f", A)] * 2]
)
def test_a_model_may_make_the_same_call_twice(fragments):
    assert functions(chat, *(fragment(*fields) for fields in fragments), chunk("stop")) == [("f", {"a": 1})] * 2


NESTED = st.recursive(
    st.sampled_from([1, "", "{", '{"a":']), lambda v: st.dictionaries(st.sampled_from("ab"), v), max_leaves=4
)


@given(
    st.dictionaries(st.sampled_from("ab"), NESTED),
    st.sets(st.integers(1, 40)),
    st.sampled_from(["", "x", "whole", "so far"]),
)
def test_arguments_arrive_once_however_they_are_cut_or_restated(arguments, cuts, habit):
    whole = json.dumps(arguments)
    ends = sorted({0, *(cut for cut in cuts if cut < len(whole)), len(whole)})
    pieces = [whole[0 if habit == "so far" else start : end] for start, end in pairwise(ends)]
    parts = [fragment(0, "x", "f", ""), *(fragment(0, habit and "x", None, piece) for piece in pieces)]
    parts += [fragment(0, "x", "f", json.dumps(arguments, separators=(",", ":")))] * (habit == "whole")
    [call] = decode(chat, [*parts, chunk("stop")])[0].calls
    assert parse_arguments(call.arguments) == arguments


@pytest.mark.parametrize("names", [("read", "_file"), ("read", "read_file"), ("read_file", "read_file")])
def test_a_name_may_come_in_pieces_too(names):
    parts = [fragment(0, "x", names[0]), fragment(0, "", names[1], A), chunk("stop")]
    assert functions(chat, *parts) == [("read_file", {"a": 1})]


def test_calls_that_come_only_with_the_repeated_message_are_not_lost():
    call = {"id": "x", "function": {"name": "f", "arguments": A}}
    last = data(
        {"choices": [{"delta": {}, "message": {"content": "a", "tool_calls": [call]}, "finish_reason": "stop"}]}
    )
    assert functions(chat, chunk(content="a"), last) == [("f", {"a": 1})]


def test_responses_calls_without_an_index_are_kept_apart():
    items = [{"type": "function_call", "id": f"fc_{n}", "call_id": f"c{n}", "name": "f"} for n in (0, 1)]
    whole = [item | {"arguments": arguments} for item, arguments in zip(items, (A, B), strict=True)]
    added = [{"type": "response.output_item.added", "item": item} for item in items]
    deltas = [
        {"type": "response.function_call_arguments.delta", "item_id": i["id"], "delta": i["arguments"]} for i in whole
    ]
    done = [{"type": "response.output_item.done", "item": item} for item in whole]
    for events, output in ((added + deltas, []), (added + done, whole), (done[:1], whole), ([], whole)):
        end = {"type": "response.completed", "response": {"output": output}}
        assert functions(responses, *map(data, [*events, end])) == [("f", {"a": 1}), ("f", {"b": 2})]


def test_text_and_reasoning_that_a_server_sends_twice_are_shown_once():
    last = data({"choices": [{"delta": {}, "message": {"content": "ab"}, "finish_reason": "stop"}]})
    mirrored = chunk(reasoning="r", reasoning_content="r", reasoning_details=[{"text": "r"}])
    reply, _ = decode(chat, [mirrored, chunk("", content="a"), chunk(content="b"), last])
    assert (reply.reasoning, reply.text) == ("r", "ab")


FAILED_FINISHES = ("content_filter", "sensitive", "insufficient_system_resource", "aborted", "error")


@pytest.mark.parametrize(
    ("wire", "parts", "cause"),
    [
        *((chat, [chunk(content="x"), chunk(reason), DONE], reason) for reason in FAILED_FINISHES),
        (chat, [chunk("error"), data({"error": {"message": "the cause"}}), DONE], "the cause"),
        (chat, [chunk(content="x"), b'event: error\ndata: {"message": "the cause"}\n\n', DONE], "the cause"),
        (chat, [chunk(content="x"), b"event: error\ndata: the cause\n\n", DONE], "the cause"),
        (chat, [chunk(content="x"), b'error: {"message": "the cause"}\n\n', DONE], "the cause"),
        (chat, [chunk(content="x"), b"data: {broken\n\n", *ending()], "{broken"),
        (chat, [b'{"success": true, "data": {"error": "the cause"}}'], "the cause"),
        (chat, [b'{"detail": "the cause"}'], "the cause"),
        (messages, [data({"type": "error", "error": {"type": "overloaded_error", "message": "Busy"}})], "Busy"),
        (messages, [data({"type": "message_delta", "delta": {"stop_reason": "refusal"}})], "refusal"),
        (responses, [data({"type": "response.failed", "response": {"error": {"message": "the cause"}}})], "the cause"),
        (responses, [b'{"output": [], "incomplete_details": {"reason": "content_filter"}}'], "content_filter"),
        (gemini, [data({"promptFeedback": {"blockReason": "OTHER"}})], "OTHER"),
        (gemini, [data({"candidates": [{"finishReason": "MALFORMED_FUNCTION_CALL"}]})], "MALFORMED_FUNCTION_CALL"),
    ],
)
def test_a_failure_inside_a_200_names_its_cause(wire, parts, cause):
    assert cause in decode(wire, parts)[1][1]


def test_an_endless_line_is_refused(monkeypatch):
    monkeypatch.setattr(framing, "MAX_PAYLOAD", 1000)
    assert decode(chat, [b"data: ", *[b"x" * 100] * 11])[1][0] == "unreadable"


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [("", {}), ("null", {}), ("{'a': True,}", {"a": True}), (json.dumps(A), {"a": 1}), ("{}" + A, {"a": 1})],
)
def test_arguments_with_one_meaning_become_valid_json(upstream, ask, acme, arguments, expected):
    upstream.script(Answer([fragment(0, "x", "f", arguments), fragment(1, "x", "g", B), *ending()]))
    assert ask().functions == [("f", expected), ("g", {"b": 2})]


@pytest.mark.parametrize("arguments", ["", '{"path": "a', '{"path": "a.py"', '{"a": [1,'])
def test_a_call_cut_off_by_the_limit_is_never_completed(upstream, ask, acme, arguments):
    for end in (ending("length"), ending("tool_calls", completion=50)):
        upstream.script(Answer([fragment(0, "x", "f", arguments), *end]))
        assert ((shown := ask(max_tokens=50)).calls, shown.finish) == ([], "length")
    if arguments:
        upstream.script(Answer([fragment(0, "x", "f", arguments), *ending("tool_calls")]))
        assert ask().error["code"] == "bad_tool_call"


def test_a_cut_call_that_claude_closed_is_not_passed_on(proxy, upstream, ask):
    add_provider(proxy.home, upstream.url, provider_type="anthropic")
    block = {"type": "tool_use", "id": "t", "name": "write_file", "input": {"path": "a.py"}}
    upstream.script(as_json({"type": "message", "content": [block], "stop_reason": "max_tokens"}))
    assert ((shown := ask()).calls, shown.finish) == ([], "length")


def written(*pieces):
    opening = {"index": 0, "id": "c", "function": {"name": "f"}}
    rest = ({"index": 0, "function": {"arguments": piece}} for piece in pieces)
    return [*(chunk(tool_calls=[fragment]) for fragment in (opening, *rest)), *ending("tool_calls")]


def test_arguments_that_are_said_again_in_another_spelling_count_once():
    for pieces in (
        ['{"a":"\\u4e2d",', '"b":1}', '{ "b": 1, "a": "中" }'],
        ['{"a":"中","b":1}{"a":"中","b":1}'],
        ["null", '{"a":"中","b":1}'],
    ):
        assert functions(chat, *written(*pieces)) == [("f", {"a": "中", "b": 1})]
    [call] = decode(chat, written('{"a":1}{"a":2}'))[0].calls
    assert parse_arguments(call.arguments) is None


def test_an_emoji_that_a_gateway_cut_in_two_arrives_whole():
    pieces = ("a\ud83d", "\ude00b\ud83d", "\ude01", "\\ud83d", "\ude00")
    assert decode(chat, [*(chunk(content=piece) for piece in pieces), *ending()])[0].text == "a😀b😁\\ud83d\ufffd"
    assert functions(chat, *written('{"a":"\ud83d', '\ude00"}')) == [("f", {"a": "😀"})]


@pytest.mark.parametrize(("reason", "kind"), [("eos", None), ("refusal", "content_filter"), ("error", "server_error")])
def test_a_messages_servers_own_word_for_the_end_is_no_failure(reason, kind):
    reply, fault = decode(messages, [json.dumps({"content": [], "stop_reason": reason}).encode()])
    assert (reply.finish, fault and fault[0]) == ("stop", kind)
