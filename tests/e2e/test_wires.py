"""Each wire between real VS Code and a strict provider, and between Addi and the real llama.cpp server."""

import json
from contextlib import ExitStack

import pytest

from addi_desktop.config.types import Model
from tests.support import strict
from tests.support.client import add_provider, listed_models, payloads, request, streamed
from tests.support.upstream import CUT, Answer, Upstream, chunk, error

pytestmark = pytest.mark.e2e
CHAT = "/v1/chat/completions"
SIGNING = (strict.Claude, strict.OpenRouter, strict.Responses, strict.Gemini, strict.GeminiLayer)
WEATHER = {
    "name": "get_weather",
    "description": "The weather in a city",
    "parameters": {"type": "object", "properties": {"city": {"enum": ["Paris", "Rome"]}}, "required": ["city"]},
}


def test_each_provider_completes_a_tool_turn_from_vs_code(service, vscode):
    notes = {vscode.workspace / "note.txt": "marmalade", vscode.workspace / "笔记.txt": "porridge"}
    for path, text in notes.items():
        path.write_text(text)
    calls = [("read_file", {"filePath": str(path), "startLine": 1, "endLine": 1}) for path in notes]
    with ExitStack() as stack:
        mocks = [kind(calls).install(service.home, stack.enter_context(Upstream())) for kind in strict.ALL]
        service.connections.connect(vscode.user_dir)
        for mock in mocks:
            reply = vscode.ask(mock.model, "What do the notes say?")
            assert reply.error is None, mock.model
            assert all(word in reply.text for word in ("The tools said", *notes.values())), mock.model
            assert "think>" not in reply.text
            # VS Code never sees a signature, so its return shows that Addi recognised the conversation.
            asked = next(turn for turn in mock.turns if turn.calls)
            second = json.dumps(mock.accepted[-1], ensure_ascii=False)
            if isinstance(mock, SIGNING):
                assert asked.signature in second, mock.model
            elif mock.shows_reasoning:
                assert asked.reasoning in second, mock.model
        # The same chat goes on with the same model, and then with others.
        for mock in (mocks[-1], *(m for m in mocks if type(m) in (strict.DeepSeek, strict.Claude, strict.Responses))):
            before = len(mock.turns)
            assert vscode.ask(mock.model, "Read them again.", same_chat=True).error is None, mock.model
            assert [bool(turn.calls) for turn in mock.turns[before:]] == [True, False]


@pytest.mark.parametrize("kinds", [(strict.Claude, strict.Responses), (strict.DeepSeek, strict.Gemini)])
def test_vs_code_finishes_a_turn_whose_provider_dies_between_two_tool_rounds(service, vscode, upstream, kinds):
    (note := vscode.workspace / "note.txt").write_text("marmalade")
    first, spare = (kind([("read_file", {"filePath": str(note), "startLine": 1, "endLine": 1})]) for kind in kinds)
    think = spare.think
    spare.think = lambda offered, results, *rest: think(offered, results if spare.turns else [], *rest)
    spare.install(service.home, upstream)
    with Upstream() as dying:
        first.install(service.home, dying)
        dying.answer = lambda seen: Answer([CUT]) if any(turn.calls for turn in first.turns) else first(seen)
        provider, model = service.home.find(first.model)
        service.home.save_models(provider.id, [model.model_copy(update={"fallbacks": [spare.model]})])
        service.connections.connect(vscode.user_dir)
        reply = vscode.ask(first.model, "What does the note say?")
    assert reply.error is None and all(word in reply.text for word in ("The tools said", "marmalade"))
    assert [bool(turn.calls) for turn in (first.turns[-1], *spare.turns[:2])] == [True, True, False]
    crossed = [first.turns[-1].signature, first.turns[-1].reasoning]
    assert not any(text.encode() in seen.raw for text in crossed for seen in upstream.requests)


def test_vs_code_shows_why_a_request_failed(service, vscode, upstream):
    add_provider(service.home, upstream.url)
    service.connections.connect(vscode.user_dir)
    for answer, words in (
        (error(402, "Insufficient Balance"), ("Insufficient Balance", "Top up")),
        (error(401, "Incorrect API key"), ("Incorrect API key", "Check the API key")),
        (error(500, "<500> <b>The GPU</b> [fell](over)"), ("<500> <b>The GPU</b> [fell] (over)", "Try again")),
        (error(400, "prompt is too long: 9 tokens > 8 maximum"), ("prompt is too long", "start a new one")),
        (Answer([chunk(content="Half an ans"), CUT]), ("broke off",)),
        (Answer([chunk(reasoning_content="Hmm"), chunk("sensitive")]), ("sensitive", "Rephrase")),
    ):
        upstream.script(answer)
        shown = vscode.ask("m", "Hello").text
        assert all(word in shown for word in ("Acme", *words)), shown


@pytest.mark.parametrize("wire", ["chat", "messages", "responses"])
def test_a_wire_against_llama_cpp(service, client, llama, wire):
    provider = add_provider(service.home, llama(2048), Model(id="smol"), wire=wire, key="")
    [listed] = listed_models(service, provider)
    assert (listed.id, listed.context_window) == ("smol", 2048)

    def ask(text, **fields):
        body = request(text, model="smol", temperature=0, max_tokens=60, stream_options={"include_usage": True})
        return client.post(CHAT, json=body | fields, timeout=300)

    question = "What is the capital of France?"
    reply = ask(question)
    assert "Paris" in streamed(reply)
    assert payloads(reply)[-1]["usage"]["prompt_tokens"] > 5 and "estimated" not in payloads(reply)[-1]["usage"]
    whole = ask(question, stream=False).json()
    assert "Paris" in whole["choices"][0]["message"]["content"]
    assert whole["usage"]["prompt_tokens_details"]["cached_tokens"] > 0
    assert "Paris" not in streamed(ask(question, stop=["Paris"]))
    assert payloads(ask("Write a long story.", max_tokens=16))[-2]["choices"][0]["finish_reason"] == "length"

    tools, asked = [{"type": "function", "function": WEATHER}], "Call get_weather for Paris."
    reply = ask(asked, tools=tools, tool_choice="required", parallel_tool_calls=False, max_tokens=200)
    [call] = [call for p in payloads(reply) for c in p["choices"] for call in c["delta"].get("tool_calls", ())]
    assert json.loads(call["function"]["arguments"]) == {"city": "Paris"}
    messages = [
        {"role": "user", "content": asked},
        {"role": "assistant", "content": "", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": call["id"], "content": "It is sunny in Paris."},
    ]
    assert payloads(ask("", messages=messages, tools=tools))[-1]["usage"]["completion_tokens"] > 0

    assert ask("word " * 3000).json()["error"]["code"] == "context_length_exceeded"
    limits = service.home.knowledge.limits(provider, provider.models[0])
    assert (limits.input + limits.output, limits.input_source) == (2048, "learned")
