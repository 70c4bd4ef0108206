"""A history that the provider refuses does not end the chat."""

import json

import pytest

from tests.support.client import add_provider
from tests.support.strict.editor import CALL, ROUND, TOOL, USER
from tests.support.upstream import as_json, error, refuse, says

pytestmark = pytest.mark.usefixtures("acme", "short_backoff")
NO_VISION = "Failed to deserialize the JSON body: messages[0]: unknown variant `image_url`, expected `text`"
REPLY = {"role": "assistant", "content": "Seen."}


def picture(number, role="user"):
    image = {"type": "image_url", "image_url": {"url": f"data:image/png;base64,PIC{number}="}}
    return {"role": role, "content": [{"type": "text", "text": f"look {number}"}, image]}


def pictures_in(body):
    return [number for number in range(9) if f"PIC{number}=" in json.dumps(body)]


def tool_round(number, path="a.py"):
    call = {
        "id": f"c{number}",
        "type": "function",
        "function": {"name": "read_file", "arguments": f'{{"path":"{path}"}}'},
    }
    result = {"role": "tool", "tool_call_id": call["id"], "content": f"result {number}"}
    return [{"role": "assistant", "content": f"try {number}", "tool_calls": [call]}, result]


def calls_in(body):
    return [call["id"] for message in body["messages"] for call in message.get("tool_calls", ())]


@pytest.mark.parametrize(
    "messages",
    [
        [picture(0), REPLY, USER],
        [picture(0), USER],
        [*ROUND[:2], ROUND[2] | {"content": picture(0)["content"]}],
    ],
)
@pytest.mark.parametrize(("status", "words"), [(400, NO_VISION), (500, "image input is not supported - hint: mmproj")])
def test_an_earlier_image_gives_way_to_a_note_at_a_blind_model(upstream, ask, learned, messages, status, words):
    refuse(upstream, pictures_in, words, status)
    assert ask(messages=messages).text == ask(messages=messages).text == "fine"
    assert all(text in upstream.requests[-1].raw for text in (b"look 0", b"An image was left out"))
    assert learned() == {}


@pytest.mark.parametrize(
    "words",
    [
        "messages.content.type 参数非法，取值范围 ['text']",
        "The model is not a VLM (Vision Language Model). Please use text-only prompts.",
        "messages[0].content must be a string",
        "当前模型不是多模态模型",
    ],
)
def test_a_blind_model_need_not_name_the_image(upstream, ask, learned, words):
    refuse(upstream, pictures_in, words)
    assert ask(messages=[picture(0), REPLY, USER]).text == "fine"
    assert b"An image was left out" in upstream.requests[-1].raw
    assert words in ask(messages=[picture(0), REPLY, picture(1)]).error["message"]
    assert learned() == {}


PDF = {"role": "user", "content": [{"type": "file", "file": {"file_data": "data:application/pdf;base64,PDF="}}]}


@pytest.mark.parametrize(
    "words",
    [
        "messages[3]: unknown variant `file`, expected `text`",
        "unsupported content[].type",
        "messages.content.type 参数非法",
        "The document has no pages.",
    ],
)
def test_a_file_that_is_refused_does_not_end_the_conversation(upstream, ask, learned, words):
    refuse(upstream, lambda body: "PDF=" in json.dumps(body), words)
    read = [picture(0), ROUND[1], ROUND[2] | {"content": PDF["content"]}]
    for messages in (read, [*read, REPLY, USER], [PDF, REPLY, picture(0)]):
        assert ask(messages=messages).text == "fine"
        assert b"A file was left out" in upstream.requests[-1].raw and pictures_in(upstream.requests[-1].body) == [0]
    assert words in ask(messages=[*read, REPLY, PDF]).error["message"]
    assert learned() == {}


@pytest.mark.parametrize("words", ["The profile is incomplete.", "Invalid image file.", NO_VISION])
def test_a_file_stays_when_something_else_is_refused(upstream, ask, words):
    refuse(upstream, pictures_in, words)
    ask(messages=[PDF, REPLY, picture(0), REPLY, USER])
    assert all(b"PDF=" in seen.raw for seen in upstream.requests)


@pytest.mark.parametrize("before", [[picture(0), REPLY], ROUND])
def test_an_image_that_was_just_attached_is_never_left_out(upstream, ask, before):
    refuse(upstream, pictures_in, NO_VISION)
    assert ask(messages=[*before, picture(1)]).error["code"] == "no_vision"
    assert len(upstream.requests) == 1


@pytest.mark.parametrize(
    ("words", "kept"),
    [
        ("At most 4 image(s) may be provided in one request.", [2, 3, 4, 5]),
        ("Too many images in request: 6, maximum allowed: 4.", [2, 3, 4, 5]),
        ("图片数量最多4张", [2, 3, 4, 5]),
        ("too many images", [3, 4, 5]),
    ],
)
def test_of_too_many_images_the_newest_stay(upstream, ask, words, kept):
    refuse(upstream, lambda body: len(pictures_in(body)) > 4, words)
    assert ask(messages=[message for n in range(6) for message in (REPLY, picture(n))][1:]).text == "fine"
    assert pictures_in(upstream.requests[-1].body) == kept


def test_only_the_image_that_is_named_goes(proxy, upstream, ask):
    add_provider(proxy.home, upstream.url, "claude", provider_type="anthropic")
    words = "messages.2.content.1.image.source.base64: image exceeds 5 MB maximum: 6000000 bytes > 5242880 bytes"
    upstream.script(
        error(400, words), as_json({"content": [{"type": "text", "text": "ok"}], "stop_reason": "end_turn"})
    )
    assert ask("claude", [picture(0), REPLY, picture(1), REPLY, picture(2), REPLY, USER]).text == "ok"
    assert pictures_in(upstream.requests[-1].body) == [0, 2]


def test_a_loop_is_quoted_and_its_newest_round_and_every_result_stay(upstream, ask):
    refuse(
        upstream, lambda body: len(calls_in(body)) > 4, "Repetitive tool calls detected in the conversation history."
    )
    messages = [USER, *tool_round(0, "b.py"), *(message for n in range(1, 6) for message in tool_round(n))]
    assert ask(messages=messages, tools=[TOOL]).text == "fine"
    last = upstream.requests[-1]
    assert (len(upstream.requests), calls_in(last.body), last.body["tools"]) == (2, ["c0", "c5"], [TOOL])
    assert all(f"{word} {n}".encode() in last.raw for n in range(6) for word in ("try", "result"))
    assert b"so it is quoted" in last.raw


@pytest.mark.parametrize(
    "words",
    [
        "The toolConfig field must be defined when using toolUse and toolResult content blocks.",
        "Anthropic doesn't support tool calling without `tools=` param specified.",
        "this model does not support tools",
    ],
)
def test_tool_rounds_in_a_request_without_tools_are_quoted(upstream, ask, words):
    refuse(upstream, lambda body: calls_in(body) and "tools" not in body, words)
    messages = [USER, *tool_round(0), USER | {"content": "Summarize"}]
    for _ in range(2):
        assert ask(messages=messages).text == "fine"
        assert all(text in upstream.requests[-1].raw for text in (b"result 0", b"a.py", b"Summarize"))
    ask(messages=messages, tools=[TOOL])
    assert upstream.requests[-1].body["messages"] == messages


def test_arguments_that_are_not_json_do_not_poison_the_chat(upstream, ask):
    broken = CALL | {"function": {"name": "read_file", "arguments": '{"path": "a'}}
    words = 'The "function.arguments" parameter of the code model must be in JSON format.'
    upstream.script(error(400, words), says("fine"))
    assert ask(messages=[USER, ROUND[1] | {"tool_calls": [broken]}, ROUND[2], *tool_round(2)]).text == "fine"
    calls = [call for message in upstream.requests[1].body["messages"] for call in message.get("tool_calls", ())]
    assert [json.loads(call["function"]["arguments"]) for call in calls] == [
        {"arguments": '{"path": "a'},
        {"path": "a.py"},
    ]


@pytest.mark.parametrize("words", ["Invalid value for 'user'", "Bad request", "The image of our company forbids it"])
def test_a_rejection_of_something_else_is_not_blamed_on_tool_rounds(upstream, ask, words):
    upstream.script(error(400, words))
    assert words in ask(messages=[USER, *tool_round(0), *tool_round(1)], tools=[TOOL]).error["message"]
    assert all(len(calls_in(seen.body)) == 2 for seen in upstream.requests)


@pytest.mark.parametrize("takes", [None, "(empty)"])
def test_ark_gets_whichever_form_of_empty_content_it_takes(upstream, ask, takes):
    words = "The request failed because it is missing `input.content.text` parameter."
    upstream.answer = lambda seen: (
        says("fine") if seen.body["messages"][1].get("content") == takes else error(400, words, code="MissingParameter")
    )
    assert ask(messages=ROUND, tools=[TOOL]).text == "fine"


def test_unknown_words_get_one_try_with_the_form_normalised(upstream, ask):
    messages = [*ROUND, USER | {"content": [{"type": "text", "text": "more"}]}, {"role": "system", "content": "late"}]
    refuse(upstream, lambda body: body["messages"][-1]["role"] == "system", "Fehlerhafte Anfrage")
    assert ask(messages=messages, temperature=0.2).text == "fine"
    assert all(text in upstream.requests[1].raw for text in (b"hi", b"a.py", b"ok", b"more", b"late", b"0.2"))
    upstream.script(error(400, "Fehlerhafte Anfrage"))
    assert ask(messages=messages).error and ask().error
    assert len(upstream.requests) == 2 + 2 + 1
