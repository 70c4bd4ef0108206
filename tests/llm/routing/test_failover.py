"""A turn survives a dead provider, and a prompt goes only where the user said."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from itertools import permutations
from types import SimpleNamespace

import pytest

from addi_desktop.config.secrets.access import Access, ApiKey
from addi_desktop.config.types import Capabilities, Model, ScrubSettings
from addi_desktop.llm.routing import failover, health
from addi_desktop.llm.routing.health import Health
from tests.support import strict
from tests.support.client import KEY, add_provider, eventually, request
from tests.support.strict.editor import TOOL, USER
from tests.support.upstream import CUT, Answer, Upstream, as_json, chunk, ending, error, says

pytestmark = pytest.mark.usefixtures("short_backoff")
DOWN = error(503, "Down")


@pytest.fixture
def add(proxy):
    """Adds a provider with one model and a server of its own, which says the model's id."""
    with ExitStack() as stack:

        def add(name, *fallbacks, provider=None, **fields):
            server = stack.enter_context(Upstream(lambda seen: says(name)))
            model = Model(id=name, fallbacks=list(fallbacks), **fields)
            server.provider = add_provider(
                proxy.home, server.url, model, key=f"{KEY}-{name}", name=name.upper(), **provider or {}
            )
            return server

        yield add


@pytest.fixture
def later(monkeypatch):
    """Moves the clock that rests go by."""
    now = [1e9]
    monkeypatch.setattr(health, "time", SimpleNamespace(time=lambda: now[0]))
    return lambda seconds: now.append(now.pop() + seconds)


@pytest.fixture
def alerts(proxy):
    proxy.health.alert_listeners.append((told := []).append)
    return told


@pytest.mark.parametrize(
    ("failure", "sends"),
    [
        (DOWN, 2),
        (error(500, "Oops"), 2),
        (as_json({}, 503, **{"retry-after": "30"}), 1),
        (as_json({}, 429, **{"retry-after": "30"}), 1),
        (error(429, "Slow down"), 1),
        (error(402, "Insufficient Balance"), 1),
        (error(401, "Invalid API key"), 1),
        (error(404, "The model `a` does not exist"), 1),
        (Answer([CUT]), 2),
        (Answer([chunk(reasoning_content="Hm"), CUT]), 2),
    ],
)
def test_an_ill_provider_gives_way_at_once_and_each_gets_its_own_key(add, ask, failure, sends):
    first, second = add("a", "b"), add("b")
    first.script(failure)
    assert (ask("a").text, len(first.requests)) == ("b", sends)
    assert (second.requests[0].body["model"], second.requests[0].headers["authorization"]) == ("b", f"Bearer {KEY}-b")


@pytest.mark.parametrize(
    "failure",
    [
        error(400, "Bad request"),
        error(400, "No", code="content_filter"),
        error(403, 'm requires moderation on OpenAI. Your input was flagged for "harassment".'),
        error(403, "Content violates usage guidelines. Failed check: SAFETY_CHECK_TYPE_BIO"),
        error(500, "Refused", code="sensitive_words_detected"),
        error(400, "[{'type': 'missing', 'msg': 'Field required', 'input': {'content': 'Fix the rate limit'}}]"),
        error(400, "prompt is too long: 9000 tokens > 8000 maximum"),
        Answer([chunk(content="Half"), CUT]),
    ],
)
def test_a_wrong_request_or_a_begun_answer_is_not_sent_elsewhere(add, ask, failure):
    first, second = add("a", "b"), add("b")
    first.script(failure)
    assert ask("a").error and second.requests == []


def test_only_the_named_models_are_tried_and_the_error_gives_each_cause(add, ask):
    first, second, third = add("a", "gone", "a", "b", "b"), add("b", "c"), add("c")
    first.script(error(402, "No balance"))
    second.script(error(401, "Wrong key"))
    failure = ask("a").error
    assert failure["code"] == "billing" and all(words in failure["message"] for words in ("No balance", "Wrong key"))
    assert [len(server.requests) for server in (first, second, third)] == [1, 1, 0]


def test_a_fallback_that_cannot_serve_the_request_is_skipped(add, ask):
    first = add("a", "small", "toolless", "off", "smaller", "b")
    skipped = [add("small", max_input_tokens=100), add("toolless", capabilities=Capabilities(tool_calling=False))]
    skipped.append(add("off", provider={"enabled": False}))
    add("smaller").script(error(400, "prompt is too long: 300 tokens > 200 maximum"))
    add("b"), first.script(DOWN)
    assert ask("a", [USER | {"content": "word " * 200}], tools=[TOOL]).text == "b"
    assert [server.requests for server in skipped] == [[], [], []]


def test_the_error_says_why_each_fallback_was_skipped(add, ask):
    add("a", "small", "off").script(error(402, "No balance"), error(400, "Bad request"))
    add("small", max_input_tokens=100), add("off", provider={"enabled": False})
    long = [USER | {"content": "word " * 200}]
    failure = ask("a", long).error
    assert failure["code"] == "billing" and "off → Skipped, since its provider is switched off" in failure["message"]
    assert "small → Skipped, since the prompt is over its input limit of 100 tokens" in failure["message"]
    assert "Skipped" not in ask("a", long).error["message"]


@pytest.mark.parametrize(("is_local", "text"), [(False, "b"), (True, "")])
def test_a_limit_that_is_only_assumed_rules_out_no_remote_fallback(proxy, add, ask, monkeypatch, is_local, text):
    monkeypatch.setattr(failover, "is_local", lambda host: is_local)
    proxy.home.set_settings(default_input_tokens=1000)
    add("a", "b").script(DOWN), add("b")
    assert ask("a", [USER | {"content": "word " * 2000}]).text == text


def test_a_file_counts_by_its_likely_pages_and_not_as_text(add, ask):
    add("a", "b").script(DOWN), add("b", max_input_tokens=100_000)
    file = {"type": "file", "file": {"filename": "a.pdf", "file_data": "data:application/pdf;base64," + "A" * 600_000}}
    assert ask("a", [USER | {"content": [file]}]).text == "b"


def test_a_fallback_that_cannot_carry_the_request_or_answers_nothing_gives_way(add, ask):
    add("a", "deaf", "mute", "b").script(DOWN), add("b")
    deaf = add("deaf", provider={"wire": "messages"})
    add("mute").script(says())
    sound = {"type": "input_audio", "input_audio": {"data": "AAAA", "format": "wav"}}
    assert (ask("a", [USER | {"content": [sound]}]).text, deaf.requests) == ("b", [])


@pytest.mark.parametrize("refusal", [error(400, "Bad request"), error(400, "No", code="content_filter")])
@pytest.mark.parametrize("rests", [True, False])
def test_a_fallbacks_refusal_leaves_the_model_that_was_asked_for_and_no_other(add, ask, refusal, rests):
    first, second, third = add("a", "b", "c"), add("b"), add("c")
    first.script(DOWN, DOWN, says("a"))
    assert not rests or ask("a").text == "b"
    second.script(refusal)
    assert (ask("a").text, third.requests) == ("a", [])


def test_a_slow_model_is_waited_for_once_its_fallbacks_have_failed(add, ask, monkeypatch):
    monkeypatch.setattr(failover, "RESPONSE_SECONDS", 0.05)
    monkeypatch.setattr(failover, "is_local", lambda host: False)
    add("a", "b").script(Answer([threading.Event()]), Answer([0.1, *says("late").parts]))
    add("b").script(DOWN)
    assert ask("a").text == "late"


def test_a_missing_key_gives_way_too(proxy, add, ask, system_keyring):
    first, _ = add("a", "b"), add("b")
    proxy.home.save_provider(first.provider, replace(proxy.home.vault.access(first.provider), key_variable="UNSET_KEY"))
    assert ask("a").text == "b"


def test_each_attempt_has_its_own_models_limit_body_and_guard(add, ask):
    guard = Capabilities(scrub_settings=ScrubSettings(enabled=True, patterns=["b"], strategy="stop"))
    first = add("a", "b", extra_body={"only_a": 1}, extra_header={"x-api-secret": "a-secret-value"})
    second = add("b", max_output_tokens=500, capabilities=guard)
    first.script(error(400, "top_p is not supported"), DOWN)
    assert "guard stopped" in ask("a", max_tokens=9000, top_p=1).text
    [seen] = second.requests
    assert (seen.body["max_tokens"], seen.body["top_p"]) == (500, 1)
    assert "only_a" not in seen.body and "x-api-secret" not in seen.headers


@pytest.mark.parametrize("kinds", [*permutations([strict.DeepSeek, strict.Claude, strict.Responses, strict.Gemini], 2)])
def test_a_tool_loop_changes_model_midway_and_back_and_no_reasoning_crosses(proxy, ask, kinds):
    with Upstream() as one, Upstream() as other:
        first, second = (kind().install(proxy.home, server) for kind, server in zip(kinds, (one, other), strict=True))
        provider, model = proxy.home.find(first.model)
        proxy.home.save_models(provider.id, [model.model_copy(update={"fallbacks": [second.model]})])
        for mock in (first, second):
            mock.think = lambda offered, results, wants_json, think=mock.think: think(offered, [])
        messages = [USER]
        for answer in (first, lambda seen: DOWN, first):
            one.answer = answer
            proxy.health.wake(proxy.home.find(first.model)[0])
            shown = ask(first.model, messages, tools=[TOOL])
            assert shown.error is None
            messages += shown.answered()
        assert (len(first.turns), len(second.turns)) == (2, 1)
        for mock, elsewhere in ((first, other), (second, one)):
            secrets = [text.encode() for turn in mock.turns for text in (turn.reasoning, turn.signature)]
            assert not any(secret in seen.raw for secret in secrets for seen in elsewhere.requests)


def test_reasoning_that_comes_back_with_no_author_does_not_cross_either(proxy, add, ask):
    first, second = add("a", "b"), add("b")
    echo = lambda text: [USER, {"role": "assistant", "content": "Yes", "reasoning_content": text}, USER]  # noqa: E731
    first.script(DOWN)
    second.script(Answer([chunk(reasoning_content="B's thought"), chunk(content="Yes"), *ending()]))
    ask("a", echo("A's thought"))
    proxy.health.wake(first.provider)
    ask("a", echo("B's thought"))
    assert [b"thought" in seen.raw for seen in (first.requests[0], first.requests[-1], *second.requests)] == [
        True,
        False,
        False,
        True,
    ]


@pytest.mark.parametrize(("wait", "text"), [("0.05", "a"), ("600", "")])
def test_a_wait_that_was_passed_over_is_kept_once_nothing_else_is_left(add, ask, wait, text):
    first, second = add("a", "b"), add("b")
    first.script(as_json({}, 429, **{"retry-after": wait}), says("a"))
    second.script(error(402, "No balance"))
    assert (ask("a").text, len(second.requests)) == (text, 1)


@pytest.mark.parametrize(
    ("is_local", "stream", "text"), [(False, True, "b"), (True, True, "late"), (False, False, "late")]
)
def test_only_a_remote_stream_must_begin_soon(proxy, add, monkeypatch, is_local, stream, text):
    monkeypatch.setattr(failover, "RESPONSE_SECONDS", 0.1)
    monkeypatch.setattr(failover, "is_local", lambda host: is_local)
    first, _ = add("a", "b"), add("b")
    first.script(Answer([b": wait\n\n", 0.4, *says("late").parts]))
    assert f'"content":"{text}"' in proxy.post("/v1/chat/completions", json=request(model="a", stream=stream)).text


def test_a_stream_that_has_begun_may_take_its_time(add, ask, monkeypatch):
    monkeypatch.setattr(failover, "RESPONSE_SECONDS", 1)
    monkeypatch.setattr(failover, "is_local", lambda host: False)
    first, _ = add("a", "b"), add("b")
    first.script(Answer([chunk(role="assistant"), 1.2, *says("late").parts]))
    assert ask("a").text == "late"


def test_what_failed_rests_for_ever_longer_and_the_user_is_told_once(proxy, add, ask, later, alerts):
    first, _ = add("a", "b"), add("b")
    first.script(error(402, "No balance"))
    for seconds, sends in ((0, 1), (59, 1), (2, 2), (119, 2), (2, 3)):
        later(seconds)
        assert (ask("a").text, len(first.requests)) == ("b", sends)
    assert ["No balance" in alerts[0], "b answers in its place" in alerts[1], len(alerts)] == [True, True, 2]
    proxy.health.close()
    assert [rest.cause for rest in Health(proxy.home).troubles(proxy.home.find("a")[0])] == ["billing"]
    first.script(says("a"), error(402, "No balance"))
    later(241)
    assert (ask("a").text, proxy.health.troubles(first.provider)) == ("a", [])
    assert (ask("a").text, len(alerts)) == ("b", 4)


def test_after_a_rest_one_request_tries_and_the_others_stay_away(add, ask, later):
    first, _, release = add("a", "b"), add("b"), threading.Event()
    first.script(error(401, "No"), Answer([release, *says("a").parts]))
    ask("a")
    later(61)
    with ThreadPoolExecutor() as pool:
        trial = pool.submit(ask, "a")
        eventually(lambda: len(first.requests) == 2)
        assert ask("a").text == "b"
        release.set()
        assert trial.result().text == ask("a").text == "a"


def test_resting_never_blocks_the_only_way(add, ask):
    alone, first, second = add("m"), add("a", "b"), add("b")
    for server, name in ((alone, "m"), (first, "a")):
        server.script(error(401, "No"), says("back"))
        second.script(error(401, "No"))
        assert ask(name).error and ask(name).text == "back"


@pytest.mark.parametrize("how", ["edit", "key", "try now"])
def test_an_edit_or_try_now_ends_the_rest(proxy, add, ask, how):
    first, _ = add("a", "b"), add("b")
    first.script(error(401, "No"), says("a"))
    assert ask("a").text == ask("a").text == "b"
    {
        "edit": lambda: proxy.home.save_models(first.provider.id, [Model(id="more")]),
        "key": lambda: proxy.home.set_key(first.provider.id, "sk-another-0123456789"),
        "try now": lambda: proxy.health.wake(first.provider),
    }[how]()
    assert ask("a").text == "a"


@pytest.mark.parametrize(
    ("failure", "sibling"),
    [
        (error(404, "model not found"), "a"),
        (error(429, "Slow down"), "a"),
        (error(503, "No channel for model-1"), "a"),
        (error(503, "No channel for model-10"), "b"),
        (error(402, "No balance"), "b"),
    ],
)
def test_a_fault_of_one_model_rests_only_that_model(proxy, add, ask, failure, sibling):
    first, _ = add("a", "b"), add("b")
    proxy.home.save_models(first.provider.id, [Model(id="model-1", fallbacks=["b"])])
    first.answer = lambda seen: failure if seen.body["model"] == "model-1" else says("a")
    assert (ask("model-1").text, ask("a").text) == ("b", sibling)


def test_verify_uses_no_fallback_and_leaves_health_alone(proxy, add, alerts):
    first, second = add("a", "b"), add("b")
    first.script(error(401, "No"))
    report = proxy.submit(proxy.verify(*proxy.home.find("a"), None, lambda report: None)).result()
    assert (report.error, second.requests, proxy.health.troubles(first.provider), alerts) == ("auth", [], [], [])


@pytest.fixture
def keyed(proxy, add):
    """A provider with three keys. `bad` has the answers for those that fail."""
    server = add("a")
    keys = (ApiKey("one", "Work"), ApiKey("two"), ApiKey("three"))
    proxy.home.save_provider(server.provider, Access().with_keys(keys))
    server.bad, server.used = {}, lambda: [seen.headers["authorization"].split()[1] for seen in server.requests]
    server.answer = lambda seen: server.bad.get(server.used()[-1]) or says("a")
    return server


@pytest.mark.parametrize("failure", [as_json({}, 429, **{"retry-after": "30"}), error(402, "Empty"), error(401, "No")])
def test_a_key_gives_way_to_the_next_and_requests_stay_on_that(keyed, ask, later, failure):
    keyed.bad = {"one": failure}
    assert [ask("a").text for _ in range(3)] == ["a"] * 3
    keyed.bad = {}
    later(61)
    ask("a")
    assert keyed.used() == ["one", "two", "two", "two", "one"]


def test_overload_is_no_reason_to_change_keys(keyed, ask):
    keyed.bad = {"one": DOWN}
    assert (ask("a").error["code"], keyed.used()) == ("overloaded", ["one"] * 5)


def test_a_dead_key_does_not_hide_what_is_wrong_with_the_request(keyed, ask):
    keyed.bad = {"one": error(401, "No"), "two": error(400, "This model's maximum context length is 10 tokens")}
    assert ask("a").error["code"] == "context_length_exceeded"


def test_a_provider_that_echoes_the_other_keys_leaks_none(keyed, proxy, ask, caplog):
    keys = [f"sk-number-{number}-0123456789abc{number}" for number in range(3)]
    proxy.home.save_provider(keyed.provider, Access().with_keys([ApiKey(key) for key in keys]))
    keyed.bad = dict.fromkeys(keys, error(401, f"Not one of {' '.join(keys)}"))
    shown = ask("a").error["message"] + caplog.text + str(proxy.health.troubles(proxy.home.find("a")[0]))
    assert keyed.used() == keys and "sk-n***abc2" in shown and "0123456789" not in shown


def test_when_every_key_fails_the_error_names_each(keyed, ask):
    keyed.bad = dict.fromkeys(("one", "two", "three"), error(402, "Empty"))
    assert all(f"a ({name})" in ask("a").error["message"] for name in ("Work", "#2", "#3"))


def test_keys_with_the_same_label_each_have_their_cause(proxy, keyed, ask):
    proxy.home.save_provider(keyed.provider, Access().with_keys([ApiKey("one", "Work"), ApiKey("two", "Work")]))
    keyed.bad = {"one": error(402, "Empty"), "two": error(401, "Revoked")}
    assert all(words in ask("a").error["message"] for words in ("Empty", "Revoked"))
