import json

import pytest

from addi_desktop.llm.body import RECALLED
from addi_desktop.llm.events import Reply, Thinking, ToolCall
from addi_desktop.llm.reasoning import ReasoningMemory
from tests.support import strict
from tests.support.client import add_provider
from tests.support.strict.editor import CALL, ROUND, TOOL, USER
from tests.support.upstream import Answer, Upstream, as_json, chunk, ending, error, refuse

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
    assert "without_thinking" not in learned(mock.model)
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


class Binding:
    """Claude as it binds each thinking block to the system text. `named` is whether it says which block it refuses."""

    def __init__(self, named):
        self.named, self.signed_under, self.refusals = named, {}, 0

    def __call__(self, seen):
        body, number = seen.body, len(self.signed_under)
        system = body["system"][0]["text"]
        for at, message in enumerate(body["messages"]):
            if self.signed_under.get(message["content"][0].get("signature"), system) != system:
                self.refusals += 1
                place = f"messages.{at}.content.0: " * self.named
                return error(
                    400, f"{place}Invalid `signature` in `thinking` block. It is bound to another conversation."
                )
        self.signed_under[f"s{number}"] = system
        thinking = {"type": "thinking", "thinking": "Hm", "signature": f"s{number}"}
        use = {"type": "tool_use", "id": f"t{number}", "name": "read_file", "input": {}}
        return as_json({"content": [thinking, use], "stop_reason": "tool_use"})


def signatures(upstream):
    return [b["signature"] for m in upstream.requests[-1].body["messages"] for b in m["content"] if "signature" in b]


@pytest.mark.parametrize("named", [True, False])
@pytest.mark.parametrize("rounds", [1, 12])
def test_refused_thinking_is_forgotten_and_newer_thinking_goes_back(proxy, upstream, ask, named, rounds):
    add_provider(proxy.home, upstream.url, provider_type="anthropic")
    upstream.answer, messages = (claude := Binding(named)), [USER]
    for number, system in enumerate(["old"] * rounds + ["new"] * 3):
        refusals = claude.refusals
        messages += ask("m", [{"role": "system", "content": system}, *messages], tools=[TOOL]).answered()
        assert (claude.refusals > refusals) == (number == rounds)
    assert signatures(upstream) == [f"s{rounds}", f"s{rounds + 1}"]


def test_only_the_block_that_is_named_is_forgotten(proxy, upstream, ask):
    add_provider(proxy.home, upstream.url, provider_type="anthropic")
    upstream.answer, messages = (claude := Binding(named=True)), [{"role": "system", "content": "rules"}, USER]
    for number in range(5):
        claude.signed_under |= {"s1": "other"} if number == 3 else {}
        messages += ask("m", messages, tools=[TOOL]).answered()
    assert (signatures(upstream), claude.refusals) == (["s0", "s2", "s3"], 1)


THOUGHT = [{"type": "thinking", "thinking": [{"type": "text", "text": "Hm"}]}]


@pytest.mark.parametrize(
    ("came", "back"),
    [
        ({"reasoning_content": "Hm"}, {"content": "Yes", "reasoning_content": "Hm"}),
        ({"reasoning": "Hm"}, {"content": "Yes", "reasoning": "Hm"}),
        ({"content": "<think>Hm</think>"}, {"content": "<think>Hm</think>Yes"}),
        ({"content": THOUGHT}, {"content": [*THOUGHT, {"type": "text", "text": "Yes"}]}),
    ],
)
@pytest.mark.parametrize("made", [[], [CALL]])
def test_reasoning_goes_back_in_the_form_in_which_it_came(upstream, ask, acme, came, back, made):
    upstream.script(Answer([chunk(**came), chunk(content="Yes"), chunk(tool_calls=made), *ending()]))
    ask(messages=[USER, *ask().answered(echo=not made), USER])
    assert upstream.requests[1].body["messages"][1] == {"role": "assistant", **back} | (
        {"tool_calls": made} if made else {}
    )


ECHO = [USER, {"role": "assistant", "content": "Yes", "reasoning_content": "Hm"}, USER]


def test_what_the_client_echoes_goes_back_after_a_restart(upstream, ask, acme):
    ask(messages=ECHO)
    assert upstream.requests[0].body["messages"] == ECHO


@pytest.mark.parametrize("words", ["property 'reasoning_content' is unsupported", "Fehlerhafte Anfrage"])
def test_a_provider_that_refuses_the_echo_goes_without(upstream, ask, acme, learned, words):
    refuse(upstream, lambda body: "reasoning_content" in body["messages"][1], words)
    assert ask(messages=ECHO).text == ask(messages=ECHO).text == "fine"
    assert learned() == {"echo_as": "nothing"}
