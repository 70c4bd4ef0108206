"""A lesson needs evidence, holds under its condition, and is tested again."""

import logging

import pytest

from addi_desktop.config.state import Lesson, lesson_key
from addi_desktop.config.types import Model, Origin
from addi_desktop.llm.quirks import lessons
from addi_desktop.llm.quirks.record import Quirks
from tests.support.client import add_provider, teach
from tests.support.strict.editor import TOOL, USER
from tests.support.upstream import Answer, chunk, ending, error, refuse, says

pytestmark = pytest.mark.usefixtures("acme", "short_backoff")
SYSTEM = {"role": "system", "content": "rules"}
USUAL = {"messages": [SYSTEM, USER], "max_tokens": 64_000, "reasoning_effort": "high"}
NO_TOP_P = "top_p is not supported"


@pytest.fixture
def later(monkeypatch):
    """Moves the clock that lessons go by."""
    clock = lessons.time.time

    def move(seconds):
        now = lessons.time.time() - clock() + seconds
        monkeypatch.setattr(lessons, "time", type("Clock", (), {"time": lambda: clock() + now}))

    return move


def sent(upstream, field):
    found = [seen.body.get(field) for seen in upstream.requests]
    upstream.requests.clear()
    return found


@pytest.mark.parametrize(
    ("status", "words", "times"),
    [
        (502, "upstream request failed: timeout (model=m, max_tokens=64000, stream=true)", 6),
        (502, "upstream request failed: connection reset by peer (model=m, max_tokens=64000, stream=true)", 7),
        (502, "上游请求失败 (max_tokens=64000)", 7),
        (500, "Unexpected error while loading the system prompt cache", 2),
        (500, "upstream error (max_tokens=64000)", 6),
        (503, "Thinking is temporarily unavailable, please retry", 1),
        (503, "reasoning_effort 暂时不支持，请稍后重试", 3),
        (500, "Failed to load system prompt cache, try again", 1),
        (500, "reasoning_effort is not supported", 1),
        (429, "max_tokens is too large for your tier right now", 3),
        (500, "This model's maximum context length is 4096 tokens", 1),
    ],
)
def test_a_passing_failure_changes_no_request(proxy, upstream, ask, status, words, times):
    for _ in range(3):
        upstream.script(*[error(status, words)] * times, says("fine"))
        ask(**USUAL)
        assert ask(**USUAL).text == "fine"
    assert len({seen.raw for seen in upstream.requests}) == 1
    assert not proxy.home.state.value.lessons


def test_a_refusal_that_calls_itself_temporary_is_mended_but_never_learned(upstream, ask, learned):
    refuse(upstream, lambda body: "reasoning_effort" in body, "Thinking is temporarily unavailable")
    assert [ask(**USUAL).text for _ in range(3)] == ["fine"] * 3
    assert learned() == {}


def test_one_request_teaches_nothing_and_a_pass_clears_the_suspicion(proxy, upstream, ask):
    for _ in range(3):
        upstream.script(error(400, NO_TOP_P), says("fine"))
        assert ask(top_p=1).text == ask(top_p=1).text == "fine"
        assert sent(upstream, "top_p") == [1, None, 1]
    assert not proxy.home.state.value.lessons


def test_a_request_that_the_repair_would_not_change_is_no_evidence(upstream, ask, learned):
    refuse(upstream, lambda body: "top_p" in body, NO_TOP_P)
    for fields in ({"top_p": 1}, {}, {"top_p": 1}):
        ask(**fields)
    assert learned() == {"drop:top_p": True}


@pytest.mark.parametrize(
    ("needs", "other"),
    [({"stream": False}, {}), ({"tools": [TOOL]}, {}), ({}, {"tools": [TOOL]}), ({"reasoning_effort": "low"}, {})],
)
def test_a_lesson_holds_only_for_requests_like_those_that_needed_it(proxy, upstream, needs, other):
    def post(fields):
        body = {"model": "m", "messages": [USER], "stream": True, "max_tokens": 9000} | fields
        assert "fine" in proxy.post("/v1/chat/completions", json=body).text

    refuse(upstream, lambda body: body["max_tokens"] > 4096, "max_tokens must be at most 4096")
    for _ in range(3):
        post(needs)
    assert sent(upstream, "max_tokens") == [9000, 4096, 9000, 4096, 4096]
    for _ in range(2):
        post(other)
    assert sent(upstream, "max_tokens") == [9000, 4096, 4096]


def test_a_limit_on_unstreamed_requests_does_not_reach_vs_code(proxy, acme):
    teach(proxy.home, "m", Lesson(quirk="output_limit", value=4096, when={"streamed": False}))
    assert proxy.home.knowledge.limits(acme, acme.models[0]).output == 8192


def test_a_limit_on_unstreamed_requests_is_met_by_streaming(proxy, upstream):
    refuse(upstream, lambda body: not body["stream"], "Requests with max_tokens > 4096 must have stream=true")
    reply = proxy.post("/v1/chat/completions", json={"model": "m", **USUAL}).json()
    assert (reply["choices"][0]["message"]["content"], sent(upstream, "max_tokens")) == ("fine", [64_000] * 2)


def test_a_lesson_is_tested_again_ever_more_rarely_and_forgotten_once_it_passes(upstream, ask, learned, later, caplog):
    caplog.set_level(logging.INFO)
    refuse(upstream, lambda body: "top_p" in body, NO_TOP_P)
    ask(top_p=1), ask(top_p=1)
    assert "Learned about m: Leave out top_p" in caplog.text and NO_TOP_P in caplog.text
    upstream.requests.clear()
    for minutes, expected in ((10, [None]), (30, [1, None]), (30, [None]), (30, [1, None])):
        later(minutes * 60)
        assert (ask(top_p=1).text, sent(upstream, "top_p")) == ("fine", expected)
    upstream.script(says("fine"))
    later(86_400)
    ask()
    assert learned() == {"drop:top_p": True}
    ask(top_p=1)
    assert (sent(upstream, "top_p"), learned()) == ([None, 1], {})
    assert "Forgot about m, no longer needed: Leave out top_p" in caplog.text


def test_a_test_that_fails_in_unknown_words_still_gets_its_answer(proxy, upstream, ask, learned):
    teach(proxy.home, "m", Lesson(quirk="drop:top_p"))
    refuse(upstream, lambda body: "top_p" in body, "Nope")
    assert ask(top_p=1).text == ask(top_p=1).text == "fine"
    assert (sent(upstream, "top_p"), learned()) == ([1, None, None], {"drop:top_p": True})


def test_a_test_that_meets_an_outage_proves_nothing(proxy, upstream, ask, learned):
    teach(proxy.home, "m", Lesson(quirk="drop:top_p"))
    upstream.script(error(503, "Down"))
    assert (ask(top_p=1).error["code"], learned()) == ("overloaded", {"drop:top_p": True})


def test_stored_repairs_without_evidence_are_tested_at_once_and_the_sound_ones_stay(proxy, upstream, ask, learned):
    repairs = {"output_limit": 1024, "drop:reasoning_effort": True, "no_system": True, "drop:top_p": True}
    with proxy.home.state.edit() as state:
        state.lessons[lesson_key(*proxy.home.find("m"))] = lessons.Lessons(repairs=repairs)
    refuse(upstream, lambda body: "top_p" in body, NO_TOP_P)
    assert ask(**USUAL, top_p=1).text == ask(**USUAL, top_p=1).text == "fine"
    assert [seen.body["max_tokens"] for seen in upstream.requests] == [64_000, 1024, 64_000]
    assert learned() == {"drop:top_p": True}


@pytest.mark.parametrize(("real", "asked", "after"), [(9000, [8192], 8192), (1024, [8192, 1024], 1024)])
def test_an_output_limit_that_vs_code_was_told_is_still_tested(proxy, acme, upstream, ask, real, asked, after):
    teach(proxy.home, "m", Lesson(quirk="output_limit", value=1024))
    refuse(upstream, lambda body: body["max_tokens"] > real, f"max_tokens must be at most {real}")
    assert ask(max_tokens=100).text == ask(max_tokens=1024).text == "fine"
    assert (sent(upstream, "max_tokens"), proxy.home.knowledge.limits(acme, acme.models[0]).output) == (
        [100, *asked],
        after,
    )


@pytest.mark.parametrize("source", ["typed", "listed", "measured"])
@pytest.mark.parametrize("output", [64_000, None])
def test_a_named_window_never_shrinks_a_model_whose_limits_are_known(proxy, upstream, ask, source, output):
    origins = dict.fromkeys(("maxInputTokens", "maxOutputTokens"), Origin(source=source))
    model = Model(id="known", max_input_tokens=100_000, max_output_tokens=output, origins=origins)
    provider = add_provider(proxy.home, upstream.url, model)
    before = proxy.home.knowledge.limits(provider, provider.models[0])
    upstream.script(error(400, "the model is loaded with context length of only 4096 tokens"), says("fine"))
    assert ask("known", max_tokens=64_000).error["code"] == "context_length_exceeded"
    ask("known", [USER | {"content": "word " * 14_000}], max_tokens=64_000)
    assert sent(upstream, "max_tokens") == [64_000] * 2
    assert proxy.home.knowledge.limits(provider, provider.models[0]) == before


@pytest.mark.parametrize(("typed", "refusals"), [(None, 2), (100_000, 4)])
def test_an_output_limit_beyond_the_window_is_learned_only_where_limits_are_assumed(
    proxy, upstream, ask, typed, refusals
):
    add_provider(proxy.home, upstream.url, Model(id="other", max_input_tokens=typed))
    refuse(upstream, lambda body: body["max_tokens"] > 32_768, "max_tokens cannot be greater than max_model_len=32768")
    assert [ask("other", max_tokens=64_000).text for _ in range(4)] == ["fine"] * 4
    assert sent(upstream, "max_tokens").count(64_000) == refusals


def test_a_window_lapses_a_week_after_it_was_last_named(proxy, ask, learned, later):
    teach(proxy.home, "m", Lesson(quirk="window", value=32_768))
    for days, expected in ((0, {"window": 32_768}), (6, {"window": 32_768}), (2, {})):
        later(days * 86_400)
        assert (ask().text, learned()) == ("Hello", expected)


@pytest.mark.parametrize(
    "words",
    [
        "prompt tokens (120000) + max_tokens (32000) exceeds the total of 131072",
        "输入长度与 max_tokens 之和超过上下文长度 131072",
    ],
)
def test_a_long_prompt_teaches_no_output_limit(upstream, ask, learned, words):
    refuse(upstream, lambda body: body["max_tokens"] > 11_000, words)
    assert ask(max_tokens=32_000).text == ask(max_tokens=32_000).text == "fine"
    assert "output_limit" not in learned()


def test_thinking_with_no_opening_tag_is_expected_only_of_requests_like_those_that_showed_it(upstream, ask, learned):
    upstream.script(says("Hm.\n</think>\n\nYes"))
    assert [ask(reasoning_effort="high").text for _ in range(3)][2] == "Yes"
    upstream.script(Answer([chunk(content="Cut"), *ending("length")]), says("Plain"))
    assert [ask(reasoning_effort="none").text for _ in range(2)] == ["Cut", "Plain"]
    assert learned() == {"opens_thinking": True}


def test_a_window_is_forgotten_when_a_longer_prompt_passes(upstream, ask, learned):
    upstream.script(error(400, "request (5000 tokens) exceeds the available context size (4096 tokens)"))
    ask()
    for prompt, expected in ((4000, {"window": 4096}), (5000, {})):
        upstream.script(Answer([chunk(content="fine"), *ending(prompt=prompt)]))
        ask()
        assert learned() == expected


@pytest.mark.parametrize(
    "words",
    [
        "maximum context length is 32768 tokens. However, you requested 40000 tokens "
        "(32000 in the messages, 8000 in the completion)",
        "invalid params, context window exceeds limit (2013)",
    ],
)
def test_too_little_room_for_an_answer_is_an_overflow(upstream, ask, words):
    refuse(upstream, lambda body: body["max_tokens"] > 768, words)
    assert ask(max_tokens=8000).error["code"] == "context_length_exceeded"
    assert min(sent(upstream, "max_tokens")) >= 1024


def test_a_lesson_outlives_a_restart_stays_with_its_model_and_is_forgotten_alone(proxy, upstream, ask, learned):
    add_provider(proxy.home, upstream.url, "other")
    teach(proxy.home, "m", Lesson(quirk="short_ids"))
    refuse(upstream, lambda body: body["model"] == "m" and "top_p" in body, NO_TOP_P)
    for model in ("m", "m", "m", "other"):
        ask(model, top_p=1)
        proxy.restart()
    lessons.Notebook(proxy.home, *proxy.home.find("m")).forget(Quirks.drop("top_p"))
    ask(top_p=1)
    assert (sent(upstream, "top_p"), learned()) == ([1, None, 1, None, None, 1, 1, None], {"short_ids": True})
