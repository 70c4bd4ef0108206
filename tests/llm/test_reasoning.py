import json

import pytest

from addi_desktop.llm.body import RECALLED
from addi_desktop.llm.events import Reply, Thinking, ToolCall
from addi_desktop.llm.reasoning import ReasoningMemory
from tests.support import strict
from tests.support.strict.editor import CALL, ROUND, TOOL, USER
from tests.support.upstream import Upstream

SIGNING = [strict.Claude, strict.AdaptiveClaude, strict.OpenRouter, strict.Responses, strict.Gemini, strict.GeminiLayer]
REMEMBERING = [kind for kind in strict.ALL if kind is not strict.OpenAIChat]


def replayed(mock):
    """The numbers of the replies whose reasoning or signature is in the last request."""
    sent = json.dumps(mock.accepted[-1], ensure_ascii=False)
    return [turn.number for turn in mock.turns if turn.signature in sent or turn.reasoning in sent]


@pytest.mark.parametrize("kind", REMEMBERING)
def test_reasoning_returns_to_its_own_conversation_and_survives_a_restart(proxy, upstream, ask, kind):
    mock = kind().install(proxy.home, upstream)
    openings = [[USER], [USER], [USER | {"content": "another"}]]
    firsts = [ask(mock.model, opening, tools=[TOOL]) for opening in openings]
    for number, (opening, first) in enumerate(zip(openings, firsts, strict=True), 1):
        ask(mock.model, [*opening, *first.answered(echo=False)], tools=[TOOL])
        assert replayed(mock) == [number]
    proxy.restart()
    for echo in (False, True):
        assert ask(mock.model, [USER, *firsts[0].answered(echo)], tools=[TOOL]).text == "The tools said: r0 | r1"


def test_each_model_can_take_over_a_turn_and_never_sees_anothers_reasoning(proxy, ask):
    with Upstream() as upstream:
        mocks = {kind.model: kind().install(proxy.home, upstream) for kind in strict.ALL}
        messages = []
        for number, mock in enumerate([*mocks.values(), *reversed(mocks.values())]):
            if number == len(mocks):
                proxy.restart()
            upstream.answer = mock
            assert ask(mock.model, messages or [USER], tools=[TOOL]).error is None, mock.model
            own = [text for turn in mock.turns for text in (turn.reasoning, turn.signature)]
            others = {text for m in mocks.values() for turn in m.turns for text in (turn.reasoning, turn.signature)}
            assert not any(text.encode() in upstream.requests[-1].raw for text in others - {*own}), mock.model
            messages = [USER, *ask(mock.model, tools=[TOOL]).answered()]


def test_a_reused_id_is_told_apart_within_a_conversation(proxy, upstream, ask):
    mock = strict.LocalServer().install(proxy.home, upstream)
    think = mock.think
    mock.think = lambda offered, results, wants_json: think(offered, [])
    messages = [USER]
    for _ in range(3):
        messages += ask(mock.model, messages, tools=[TOOL]).answered(echo=False)
    ask(mock.model, messages, tools=[TOOL])
    assert len({message["tool_call_id"] for message in messages if message["role"] == "tool"}) == 6
    assistants = [message for message in mock.accepted[-1]["messages"] if message["role"] == "assistant"]
    assert [message["reasoning"] for message in assistants] == [turn.reasoning for turn in mock.turns[:3]]


def test_an_id_from_elsewhere_recalls_nothing(proxy, upstream, ask):
    mock = strict.LocalServer().install(proxy.home, upstream)
    answered = ask(mock.model, tools=[TOOL]).answered(echo=False)
    ask(mock.model, [USER | {"content": "another"}, *answered])
    assert replayed(mock) == []
    answered[0]["tool_calls"][0]["function"]["arguments"] = "{}"
    ask(mock.model, [USER, *answered])
    assert replayed(mock) == []


def test_recall_survives_what_an_editor_rewrites(proxy, upstream, ask):
    mock = strict.Responses([("read_file", {"b": 1.0, "a": "é"})]).install(proxy.home, upstream)
    answered = ask(mock.model, [{"role": "system", "content": "5 tools"}, USER], tools=[TOOL]).answered(echo=False)
    answered[0]["tool_calls"][0]["function"]["arguments"] = '{"a":"\\u00e9","b":1}'
    as_parts = USER | {"content": [{"type": "text", "text": "hi"}]}
    ask(mock.model, [{"role": "system", "content": "6 tools"}, as_parts, *answered])
    assert replayed(mock) == [1]


def test_geminis_signature_survives_a_summary_of_the_conversation(proxy, upstream, ask):
    mock = strict.Gemini().install(proxy.home, upstream)
    ask(mock.model, [USER | {"content": "summary"}, *ask(mock.model, tools=[TOOL]).answered(echo=False)])
    assert replayed(mock) == [1]


@pytest.mark.parametrize("kind", SIGNING)
def test_a_stale_signature_concerns_that_request_alone(proxy, upstream, ask, learned, kind):
    mock = kind().install(proxy.home, upstream)
    first = ask(mock.model, tools=[TOOL])
    mock.turns[0].signature = "b3RoZXI="
    assert ask(mock.model, [USER, *first.answered()], tools=[TOOL]).text == "The tools said: r0 | r1"
    assert "no_thoughts" not in learned(mock.model)
    ask(mock.model, [USER, *ask(mock.model, tools=[TOOL]).answered()], tools=[TOOL])
    assert replayed(mock) == [3]


def test_memory_is_bounded_and_keeps_what_is_in_use():
    memory = ReasoningMemory(max_bytes=50_000)

    def recalls(text):
        return any(RECALLED in message for message in memory.recall([USER | {"content": text}, *ROUND[1:]], "me"))

    for number in range(50):
        reply = Reply([Thinking("x" * 5000)], [ToolCall("c1", **CALL["function"], index=1)])
        memory.keep(reply, [USER | {"content": str(number)}], "me")
        assert memory.size <= 50_000
        assert recalls("0")
    assert [recalls("1"), recalls("49")] == [False, True]
