"""A tool loop in each served protocol, with each strict provider."""

import json

import pytest

from addi_desktop.config.types import Model
from tests.support import strict
from tests.support.agents import AGENTS, MessagesAgent, ResponsesAgent
from tests.support.client import add_provider
from tests.support.strict.base import CACHED, OUTPUT, PROMPT
from tests.support.upstream import CUT, Answer, Upstream, error

THINKING = {
    MessagesAgent: {"thinking": {"type": "enabled", "budget_tokens": 2048}},
    ResponsesAgent: {"reasoning": {"effort": "low", "summary": "auto"}},
}
SIGNING = (strict.OpenRouter, strict.GeminiLayer, strict.Responses, strict.Claude, strict.AdaptiveClaude, strict.Gemini)


@pytest.mark.parametrize("kind", strict.ALL)
@pytest.mark.parametrize("client", AGENTS)
def test_a_tool_loop_goes_on_with_its_thinking_after_a_restart(proxy, upstream, client, kind):
    provider = kind().install(proxy.home, upstream)
    for stream in (True, False):
        agent = client(proxy, provider.model, **THINKING[client])
        said = agent.say("Read both.", stream)
        turn = provider.turns[-1]
        assert (said.text, [call[1:] for call in said.calls]) == ("Let me look.", provider.calls)
        assert said.thinking == (turn.reasoning if provider.shows_reasoning else "")
        assert said.usage in ((PROMPT, CACHED, OUTPUT), (PROMPT, 0, OUTPUT))
        if stream:
            proxy.restart()
        provider.refusals.clear()
        assert agent.answer(said, stream).text == "The tools said: {'path': 'a.py'} | {'path': '文档/é.md'}"
        sent = json.dumps(provider.accepted[-1], ensure_ascii=False)
        assert (turn.signature if kind in SIGNING else turn.reasoning) in sent or not provider.shows_reasoning
        assert "addi1." not in sent and "addi_" not in sent
        assert not [words for words in provider.refusals if "signature" in words or "reasoning_content" in words]


@pytest.mark.parametrize("second", [strict.Claude, strict.Responses, strict.Kimi])
@pytest.mark.parametrize("first", [strict.Claude, strict.Responses])
@pytest.mark.parametrize("client", AGENTS)
def test_thinking_never_reaches_a_fallback_nor_comes_back_from_it(
    proxy, upstream, client, first, second, short_backoff
):
    with Upstream() as other:
        asked = first().install(proxy.home, upstream)
        spare = second(model=f"{second.model}-latest").install(proxy.home, other)
        saved, model = proxy.home.find(asked.model)
        proxy.home.save_models(saved.id, [model.model_copy(update={"fallbacks": [spare.model]})])
        agent = client(proxy, asked.model, **THINKING[client])
        said = agent.say()
        upstream.script(error(503, "Overloaded"))
        assert agent.answer(said).text.startswith("The tools said")
        said = agent.say("Again.")
        upstream.answer = asked
        proxy.health.wake(saved)
        assert agent.answer(said).text.startswith("The tools said")
    assert len(asked.turns) == len(spare.turns) == 2
    for writer, reader in ((asked, other), (spare, upstream)):
        got = " ".join(json.dumps(seen.body, ensure_ascii=False) for seen in reader.requests)
        assert not [turn for turn in writer.turns if turn.signature in got or turn.reasoning in got]
        assert "addi1." not in got


@pytest.mark.parametrize("client", AGENTS)
@pytest.mark.parametrize("kind", [strict.Claude, strict.Responses])
def test_thinking_that_the_provider_refuses_is_refused_only_once(proxy, upstream, client, kind):
    provider = kind().install(proxy.home, upstream)
    agent = client(proxy, provider.model, **THINKING[client])
    said = agent.say()
    provider.turns[0].signature = "rotated"
    assert agent.answer(said).text.startswith("The tools said")
    assert provider.refusals
    provider.refusals.clear()
    assert agent.say("More.").calls
    assert provider.refusals == []


@pytest.mark.parametrize("token", ["addi1.", "addi1.%%%", "addi1.WzFd", "addi1.WyJhIixbWzFdXSx7fV0=", "someone's"])
def test_a_damaged_or_foreign_signature_is_left_out(proxy, upstream, token):
    add_provider(proxy.home, upstream.url, Model(id="m"))
    agent = MessagesAgent(proxy)
    thought = {"type": "thinking", "thinking": "Secret plan", "signature": token}
    agent.history += [{"role": "user", "content": "A"}, {"role": "assistant", "content": [thought]}]
    assert agent.say().text == "Hello"
    assert b"Secret plan" not in upstream.requests[0].raw


@pytest.mark.parametrize("client", AGENTS)
def test_what_a_failed_attempt_signed_goes_to_no_other_model(proxy, upstream, client, short_backoff):
    def breaks_off_after_thinking(seen):
        parts = [part.replace(b'"rs_', b'"rs_0') for part in signer(seen).parts]
        return Answer([*parts[: next(at for at, part in enumerate(parts) if b'"message"' in part)], CUT])

    with Upstream() as second, Upstream() as third:
        asked = strict.Responses(model="asked").install(proxy.home, upstream)
        signer = strict.Responses(model="signer").install(proxy.home, second, thinking=False)
        last = strict.Responses(model="last").install(proxy.home, third)
        saved, model = proxy.home.find("asked")
        proxy.home.save_models(saved.id, [model.model_copy(update={"fallbacks": ["signer", "last"]})])
        upstream.script(error(503, "Overloaded"))
        second.answer = breaks_off_after_thinking
        agent = client(proxy, "asked")
        said = agent.say()
        assert signer.turns and agent.answer(said).text.startswith("The tools said")
        assert last.refusals == [] and last.turns[0].signature in json.dumps(last.accepted[-1])
        upstream.answer = asked
        proxy.health.wake(saved)
        assert agent.say().calls and asked.turns and asked.refusals == []
