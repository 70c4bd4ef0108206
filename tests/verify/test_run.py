import json
import socket
import threading
from concurrent.futures import CancelledError

import pytest

from addi_desktop.config.secrets.access import Access, ApiKey
from addi_desktop.config.state import Lessons, lesson_key
from addi_desktop.config.types import Model, Origin, Provider
from addi_desktop.llm.routing.retry import Patience
from addi_desktop.service import Service
from addi_desktop.system.paths import Paths
from addi_desktop.verify import prober
from tests.support import strict
from tests.support.client import KEY, add_provider, eventually, request
from tests.support.upstream import Answer, as_json, chunk, data, ending, error, says
from tests.verify.provider import RANGE, Fake

LEAK = '<tool_call>{"name":"get_weather","arguments":{"city":"Paris"}}</tool_call>'
THINKS_ON = Answer([chunk(reasoning_content="Hm"), *ending("length")])


@pytest.fixture(autouse=True)
def no_retries(monkeypatch):
    monkeypatch.setattr(prober, "PATIENCE", Patience(0, 0, 0))


@pytest.fixture
def run(upstream):
    """Verifies values that have not been saved."""
    service = Service(Paths.find())

    def verify(answer, url=None, access=None, **fields):
        upstream.answer = answer
        provider = Provider(name="Acme", api_endpoint=url or upstream.url)
        model = Model(**{"id": "m", **fields})
        return service.submit(service.verify(provider, model, access or Access(KEY), lambda report: None)).result()

    yield verify
    service.stop()


@pytest.mark.parametrize("status", [200, 404])
def test_an_address_that_serves_a_web_page_is_told_where_the_api_is(run, upstream, status):
    page, api = Answer([b"<!doctype html><title>Relay</title>"], status, {"content-type": "text/html"}), Fake()
    report = run(lambda seen: api(seen) if seen.path.startswith("/v1/") else page, upstream.origin)
    assert report.error == "wrong_address" and api.billed == 0
    assert f"{upstream.origin} serves no API, but {upstream.url} does." in str(report.steps["connection"].detail)


def limits(report):
    return tuple(map(report.value, ("contextWindow", "maxInputTokens", "maxOutputTokens")))


def test_a_dead_first_key_changes_no_finding_and_is_not_tried_for_every_probe(run, upstream):
    fake = Fake(listed={"context_length": 128_000})
    access = Access("dead", more_keys=(ApiKey(KEY),))
    report = run(lambda seen: fake(seen) if KEY in seen.headers["authorization"] else error(401, "No"), access=access)
    assert (limits(report), report.value("toolCalling"), report.notes) == ((128_000, 119_808, 8192), True, [])
    assert sum(seen.method == "POST" and "dead" in seen.headers["authorization"] for seen in upstream.requests) == 1


def test_a_reply_within_one_tick_of_windows_clock_is_timed(run, monkeypatch):
    monkeypatch.setattr("time.monotonic", lambda: 1000.0)
    report = run(Fake())
    assert report.tokens_per_second > 0


def test_a_whole_run(run, upstream):
    fake = Fake(listed={"context_length": 128_000})
    report = run(fake)
    assert limits(report) == (128_000, 119_808, 8192)
    assert {name: (found.value, found.source) for name, found in report.findings.items() if "ax" not in name} == {
        "contextWindow": (128_000, "listed"),
        "toolCalling": (True, "measured"),
        "imageInput": (True, "measured"),
        "reasoning": (False, "measured"),
    }
    assert "[1, 8192]" in str(report.findings["maxOutputTokens"].evidence)
    assert report.first_token_ms > 0 and report.tokens_per_second > 0 and not report.notes
    assert (fake.asked[0], fake.asked[-1]) == (16, 8192)
    assert report.requests == len(fake.asked) and 500 < report.tokens < 1000
    assert max(len(seen.raw) for seen in upstream.requests) < 1000


@pytest.mark.parametrize(
    "refusal",
    [
        "max_tokens is too large: {M}. This model supports at most {N} completion tokens, whereas you provided {M}.",
        "max_tokens: {M} > {N}, which is the maximum allowed number of output tokens for claude-opus-4-5-20251101",
        "Unable to submit request because it has a maxOutputTokens value of {M} but the supported range is from 1"
        " (inclusive) to {X} (exclusive). Update the value and try again.",
        RANGE,
        "max_tokens参数非法：限制数值范围[1,{N}]",
        "The max_tokens parameter is illegal.：限制数值范围［1，{N}］",
        "invalid params, model[MiniMax-M3] does not support max tokens > {N} (2013)",
        "<400> InternalError.Algo.InvalidParameter: Range of max_tokens should be [1, {N}]",
        "The parameter max_tokens specified in the request is not valid: integer above maximum value, expected a"
        " value \\u003c= {N}, but got {M} instead.",
    ],
)
def test_a_refusal_that_names_the_output_limit(run, refusal):
    fake = Fake(12_345, refusal)
    assert limits(run(fake)) == (None, None, 12_345)
    assert fake.asked[2] == 12_345


@pytest.mark.parametrize(
    "refusal",
    [
        "max_tokens (current value: {M}) must be between 0 and {N}",
        "max_tokens ({M}) have exceeded max_seq_len ({N}) limit.",
        "This endpoint's maximum context length is {N} tokens. However, you requested about {T} tokens (1 of text"
        " input, {M} in the output).",
        "max_tokens={M} cannot be greater than max_model_len=max_total_tokens={N}. Please request fewer output tokens.",
        "max_tokens={M} cannot be greater than max_model_len={N}. Please request fewer output tokens.",
        "'max_tokens' or 'max_completion_tokens' is too large: {M}. This model's maximum context length is {N} tokens"
        " and your request has 9 input tokens ({M} > {N} - 9).",
        "This model's maximum context length is {N} tokens. However, you requested {T} tokens (1 in the messages, {M}"
        " in the completion). Please reduce the length of the messages or completion.",
        "This model's maximum context length is {N} tokens. However, you requested {M} output tokens and your prompt"
        " contains at least 1 input tokens, for a total of at least {T} tokens.",
        "input length and `max_tokens` exceed context limit: 9 + {M} > {N}",
        "Your request exceeded model token limit: {N} (requested: {T})",
        "invalid params, context window exceeds limit (2013)",
    ],
)
def test_a_refusal_that_means_the_window(run, refusal):
    assert limits(run(Fake(65_536, refusal))) == (65_536, 57_344, 8192)


@pytest.mark.parametrize("limit", [300, 4096, 12_345, 128_000, 393_216])
def test_a_refusal_without_a_number_is_bisected_cheaply(run, limit):
    fake = Fake(limit, "Bad request")
    report = run(fake)
    assert limit - 256 < report.value("maxOutputTokens") <= limit
    assert fake.billed < 1000 and report.requests < 28


def test_a_named_or_listed_limit_that_is_not_kept_is_not_believed(run):
    assert limits(run(Fake(32_768, RANGE.format(N=262_144))))[2] == 32_768
    report = run(Fake(4096, listed={"context_length": 128_000, "max_output_tokens": 16_000}))
    assert limits(report) == (128_000, 123_904, 4096)


@pytest.mark.parametrize("kind", [strict.OpenAIChat, strict.Zhipu, strict.Responses, strict.Claude, strict.Gemini])
def test_each_protocol_takes_the_probes(service, upstream, kind):
    mock = kind(calls=[("get_weather", {"city": "Paris"})]).install(service.home, upstream, thinking=False)
    provider, model = service.home.find(mock.model)
    report = service.submit(service.verify(provider, model, None, lambda report: None)).result()
    assert [report.value(name) for name in ("toolCalling", "reasoning", "imageInput")] == [True, True, False]
    assert report.value("maxOutputTokens") == (None if kind is strict.Responses else mock.max_output)
    assert report.steps["confirmation"].status == "yes"


def test_listed_limits_need_no_oversized_request(run):
    fake = Fake(listed={"context_length": 128_000, "max_output_tokens": 8000})
    assert run(fake).findings["maxOutputTokens"].source == "listed"
    assert max(fake.asked) == 8000


def test_a_server_that_accepts_anything_is_undecided_and_hung_up_on(run, upstream):
    endless = Answer([chunk(content="OK"), threading.Event()])
    report = run(Fake(None, plain=lambda body: endless if body["max_tokens"] > 9000 else says("OK")), id="m-thinking")
    assert limits(report) == (None, None, None) and report.steps["limits"].status == "undecided"
    assert next(s for s in upstream.requests if b"16777216" in s.raw).hung_up.wait(10)


def test_the_loaded_window_counts_and_a_small_one_gets_a_warning(run):
    routes = {
        "/api/show": {"model_info": {"general.architecture": "q", "q.context_length": 262_144}},
        "/api/ps": {"models": [{"name": "m", "context_length": 16_384}]},
    }
    report = run(Fake(None, routes=routes))
    assert limits(report) == (16_384, 8192, 8192)
    assert report.findings["maxOutputTokens"].source == "assumed"
    assert "agent prompt" in str(report.notes[0])


def test_a_rate_limit_during_the_search_decides_nothing(run):
    fake = Fake(50_000, "Bad request")
    report = run(lambda seen: error(429, "Too many requests") if len(fake.asked) == 4 else fake(seen))
    assert limits(report) == (None, None, None)


@pytest.mark.parametrize(
    ("kind", "answer", "expected"),
    [
        ("image", says("I see no image."), False),
        ("image", says("Red"), False),
        ("image", says("Red, green, blue or yellow"), False),
        ("image", error(500, "image input is not supported - hint: you may need to provide the mmproj"), False),
        ("image", error(400, "messages[0]: unknown variant `image_url`, expected `text`"), False),
        ("image", error(429, "Too many requests"), None),
        ("image", error(500, "Internal error"), None),
        ("image", THINKS_ON, None),
        ("tools", says("It is sunny."), False),
        ("tools", error(400, '"auto" tool choice requires --enable-auto-tool-choice to be set'), False),
        ("tools", error(400, "registry.ollama.ai/library/m does not support tools"), False),
        ("tools", error(429, "Too many requests"), None),
        ("tools", THINKS_ON, None),
        ("tools", lambda body: says(LEAK) if body["max_tokens"] > 1000 else THINKS_ON, True),
        ("thinking", THINKS_ON, True),
        ("thinking", says("<think>Hm</think>No"), True),
        ("thinking", error(429, "Too many requests"), None),
    ],
)
def test_abilities(run, kind, answer, expected):
    name = {"image": "imageInput", "tools": "toolCalling", "thinking": "reasoning"}[kind]
    report = run(Fake(**{kind: answer}))
    assert report.value(name) is expected
    for before in (True, False):
        saved = report.applied(Model(id="m", capabilities={name: before}))
        assert saved.capabilities.model_dump()[name] is (before if expected is None else expected)


def test_a_time_out_decides_nothing(run, monkeypatch):
    def hang(body):
        monkeypatch.setattr(prober, "PROBE_SECONDS", 60)
        return Answer([threading.Event()])

    def hurry(body):
        monkeypatch.setattr(prober, "PROBE_SECONDS", 0.3)
        return says(LEAK)

    assert run(Fake(tools=hurry, image=hang)).steps["vision"].status == "undecided"


def test_a_rescued_call_counts_and_says_so(run):
    found = run(Fake(tools=says(LEAK))).findings["toolCalling"]
    assert found.value and "rescued" in str(found.evidence)
    found = run(Fake(tools=says(LEAK)), rescue_tool_calls=False).findings["toolCalling"]
    assert not found.value and "Turn on rescue" in str(found.evidence)


@pytest.mark.parametrize(
    ("answer", "code", "remedy"),
    [
        (error(401, f"Incorrect API key provided: {KEY}"), "auth", "Check the API key"),
        (error(404, "Not Found"), "wrong_address", "address and protocol"),
        (as_json({"error": "Unexpected endpoint or method. (POST /chat/completions)"}), "wrong_address", "/v1"),
        (error(404, "The model `m` does not exist"), "unknown_model", "model id"),
        (error(429, "Insufficient balance or no resource package.", code="1113"), "billing", "Top up"),
    ],
)
def test_each_failure_to_connect_has_its_remedy(run, answer, code, remedy):
    report = run(lambda seen: answer)
    assert (report.reachable, report.error, list(report.steps)) == (False, code, ["connection"])
    assert remedy in str(report.steps["connection"].detail) and KEY not in json.dumps(report.as_json())


def test_failures_of_the_network_are_told_apart(run, upstream):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{closed.getsockname()[1]}"
        assert run(Fake(), address).error == "local_server"
        assert run(Fake(), "http://provider.invalid/v1", Access(KEY, proxy=address)).error == "proxy"
    with socket.create_server(("127.0.0.1", 0)) as plain:

        def refuse():
            with plain.accept()[0] as connection:
                connection.recv(65_536)
                connection.sendall(b"HTTP/1.1 400 Bad Request\r\n\r\n")

        threading.Thread(target=refuse, daemon=True).start()
        assert run(Fake(), f"https://127.0.0.1:{plain.getsockname()[1]}").error == "tls"


def test_a_bare_404_beside_a_working_list_is_the_model_id(run):
    report = run(Fake(listed={"id": "acme-large"}, plain=error(404, "Not Found")), id="acme-larg")
    assert report.error == "unknown_model" and "acme-large" in str(report.notes[0])


def test_an_answer_from_another_model_is_pointed_out(run):
    answer = Answer([data({"model": "Other-3", "choices": [{"delta": {"content": "OK"}}]}), *ending()])
    assert "came from Other-3" in str(run(Fake(plain=answer)).notes[0])


@pytest.mark.parametrize(
    ("key", "fields", "kept"), [("****", {}, True), ("another", {}, False), ("****", {"extra_body": {"a": 1}}, False)]
)
def test_repairs_are_kept_only_for_saved_values(service, upstream, key, fields, kept):
    fake, refusal = Fake(), error(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
    upstream.answer = lambda seen: refusal if b'"max_tokens"' in seen.raw else fake(seen)
    provider = add_provider(service.home, upstream.url)
    model = provider.models[0].model_copy(update=fields)
    report = service.submit(service.verify(provider, model, Access(key), lambda report: None)).result()
    assert report.value("maxOutputTokens") == 8192
    assert sum(b'"max_tokens"' in seen.raw for seen in upstream.requests) == 1
    assert bool(service.home.state.value.lessons) is kept


def test_cancelling_hangs_up(service, upstream):
    upstream.answer, seen = Fake(tools=Answer([threading.Event()])), []
    provider = add_provider(service.home, upstream.url)
    future = service.submit(service.verify(provider, provider.models[0], None, seen.append))
    eventually(lambda: upstream.requests and b"get_weather" in upstream.requests[-1].raw)
    future.cancel()
    with pytest.raises(CancelledError):
        future.result()
    assert upstream.requests[-1].hung_up.wait(10)
    assert [step.status for step in seen[-1].steps.values()] == ["yes", "undecided", "running"]


def test_typed_limits_change_only_with_consent_and_the_rest_makes_room(run):
    report = run(Fake(listed={"context_length": 100_000}))

    def saved(consent=False, **fields):
        model = report.applied(Model(id="m", **fields), consent)
        return model.max_input_tokens, model.max_output_tokens

    assert saved(max_output_tokens=2000) == (98_000, 2000)
    assert saved(max_input_tokens=99_000) == (99_000, 1000)
    assert saved(True, max_input_tokens=99_000, max_output_tokens=2000) == (91_808, 8192)
    assert saved(max_output_tokens=2000, origins={"maxOutputTokens": Origin(source="listed")}) == (91_808, 8192)
    assert report.conflicts(Model(id="m", max_output_tokens=2000)) == [("maxOutputTokens", 2000, 8192)]


def test_a_window_that_was_known_before_still_has_to_hold_both_limits(run):
    known = Model(
        id="m", context_window=20_000, max_input_tokens=15_000, origins={"maxInputTokens": {"source": "listed"}}
    )
    assert run(Fake()).applied(known).max_output_tokens == 5000


@pytest.mark.parametrize(("listed", "window"), [({}, 50_000), ({"context_length": 90_000}, 90_000)])
def test_a_learned_window_serves_until_the_provider_states_another(service, upstream, listed, window):
    upstream.answer = Fake(listed=listed)
    provider = add_provider(service.home, upstream.url)
    with service.home.state.edit() as state:
        state.lessons[lesson_key(provider, provider.models[0])] = Lessons(repairs={"window": 50_000})
    report = service.submit(service.verify(provider, provider.models[0], None, lambda report: None)).result()
    assert limits(report) == (window, window - 8192, 8192)
    assert [lesson.value for lesson in service.home.state.value.learned(provider, provider.models[0])] == [window]


def test_typed_limits_that_cannot_work_are_pointed_out(run):
    report = run(Fake(listed={"context_length": 100_000}), max_input_tokens=90_000, max_output_tokens=64_000)
    assert [str(note)[:24] for note in report.notes] == ["The provider refuses the", "The typed limits do not "]


def test_the_command_reports_and_saves(service, upstream, addi, client):
    upstream.answer = Fake(listed={"context_length": 100_000}, image=error(429, "Too many requests"))
    add_provider(service.home, upstream.url, Model(id="m", max_output_tokens=64_000))

    def stored():
        service.home.refresh()
        return service.home.find("m")[1].max_output_tokens

    result = addi("verify", "m", "--json")
    found = json.loads(result.out)
    names = ("reachable", "imageInput", "toolCalling", "maxInputTokens", "maxOutputTokens")
    assert (result.code, [found[name] for name in names], stored()) == (0, [True, None, True, 91_808, 8192], 64_000)
    assert found["evidence"]["maxOutputTokens"]["source"] == "measured"
    assert "kept the typed 64,000" in addi("verify", "m", "--save", "--keep-typed").err and stored() == 64_000
    result = addi("verify", "m", "--save")
    assert "Output limit: 8,192 (measured)" in result.out and "replaced the typed 64,000" in result.err
    assert stored() == 8192
    assert client.post("/v1/chat/completions", json=request(max_tokens=64_000)).is_success


def test_the_command_fails_with_the_cause(service, upstream, addi):
    upstream.script(error(401, "Incorrect API key"))
    add_provider(service.home, upstream.url)
    result = addi("verify", "m", "--json", "--save")
    assert (result.code, json.loads(result.out)["reachable"]) == (1, False) and "Check the API key" in result.err


def test_long_thinking_without_an_opening_tag_is_not_taken_for_the_answer(run):
    fake = Fake()

    def answer(seen):
        reply = fake(seen)
        if not seen.path.endswith("/chat/completions") or reply.status != 200:
            return reply
        rest = [chunk(content="</think>"), *reply.parts] if seen.body["max_tokens"] > 500 else ending("length")
        return Answer([chunk(content="Let me see."), *rest])

    report = run(answer)
    assert [report.value(name) for name in ("toolCalling", "imageInput", "reasoning")] == [True] * 3


def test_a_leaked_call_that_is_cut_off_leaves_tools_undecided(run):
    report = run(Fake(tools=Answer([chunk(content=LEAK[:30]), *ending("length")])))
    assert report.steps["tools"].status == "undecided"
