"""A turn is saved where it can be, while the client has no answer yet."""

from itertools import count
from types import SimpleNamespace

import pytest

from addi_desktop.llm.routing import attempts
from tests.support.client import add_provider
from tests.support.streams import STREAMS
from tests.support.strict.editor import CALL, TOOL, USER
from tests.support.upstream import CUT, Answer, as_json, chunk, data, ending, error, refuse, says

QUOTA = "You exceeded your current quota, please check your plan and billing details."
THINKS = chunk(reasoning_content="Hm. ")


@pytest.fixture(autouse=True)
def waits(monkeypatch, acme):
    """The pauses between tries, which take no time."""
    taken = []

    async def sleep(seconds):
        taken.append(seconds)

    monkeypatch.setattr(attempts, "asyncio", SimpleNamespace(sleep=sleep))
    monkeypatch.setattr(attempts, "time", SimpleNamespace(monotonic=lambda: 0))
    return taken


@pytest.mark.parametrize(
    "first",
    [
        error(429, "Slow down"),
        error(500, "Internal error"),
        error(503, "Loading model"),
        Answer([CUT]),
        Answer([chunk(role="assistant"), data({"error": {"type": "overloaded_error", "message": "Overloaded"}})]),
    ],
)
def test_a_passing_failure_is_retried_unseen(upstream, ask, waits, first):
    upstream.script(first, first, says("fine"))
    assert ((shown := ask()).text, shown.calls) == ("fine", [])
    assert 0 < waits[0] < waits[1]


@pytest.mark.parametrize(
    ("first", "cause"),
    [
        (Answer(ending()), "empty_reply"),
        (says("\n", " "), "empty_reply"),
        (Answer([THINKS, *ending()]), "empty_reply"),
        (says("<think>Hm.</think>\n\n"), "empty_reply"),
        (Answer([THINKS, CUT]), "cut"),
        (Answer([chunk(tool_calls=[{"id": "a", "function": {"name": "f", "arguments": "{"}}]), CUT]), "cut"),
        (Answer([THINKS, data({"error": {"code": 429, "message": "Slow down"}})]), "rate_limit"),
        (error(400, "Failed to call a function.", code="tool_use_failed"), "bad_tool_call"),
        (
            Answer([THINKS, chunk(tool_calls=[CALL | {"function": {"name": "f", "arguments": "{"}}]), *ending()]),
            "bad_tool_call",
        ),
    ],
)
def test_a_reply_of_no_use_is_asked_for_again_twice_and_then_fails_clearly(upstream, ask, first, cause):
    upstream.script(first, first, says("fine"))
    assert ((shown := ask(tools=[TOOL])).text, shown.calls, shown.usage["prompt_tokens"]) == ("fine", [], 11)
    upstream.script(first)
    assert ask(tools=[TOOL]).error["code"] == cause
    assert (len(upstream.requests), len({seen.raw for seen in upstream.requests})) == (6, 1)


@pytest.mark.parametrize("wire", STREAMS)
def test_every_wire_asks_again_and_the_record_counts_what_was_billed(proxy, upstream, ask, wire):
    add_provider(proxy.home, upstream.url, "other", wire=wire)
    stream, records = STREAMS[wire], []
    proxy.journal.add = records.append
    empty = Answer([stream.opening, stream.ending])
    upstream.script(empty, error(500, "Oops"), Answer([stream.opening, stream.delta % b"fine", stream.ending]))
    assert ask("other").text == "fine"
    assert [(record.outcome, record.input, record.actions) for record in records] == [("ok", 22, "retried")]


SEARCH = {"type": "server_tool_use", "id": "s", "name": "web_search", "input": {}}


@pytest.mark.parametrize(
    ("wire", "answer", "fields"),
    [
        ("chat", Answer([THINKS, *ending("length")]), {}),
        ("chat", Answer([THINKS, *ending(completion=50)]), {"max_tokens": 50}),
        ("chat", Answer([chunk(refusal="No."), *ending()]), {}),
        ("chat", Answer([chunk("content_filter")]), {}),
        ("chat", Answer([chunk(images=[{"type": "image_url"}]), *ending()]), {}),
        ("chat", Answer(ending()), {"stop": ["\n"]}),
        ("chat", Answer(ending()), {"messages": [USER, {"role": "assistant", "content": "Done."}]}),
        ("messages", as_json({"content": [], "stop_reason": "pause_turn"}), {}),
        ("messages", as_json({"content": [], "stop_reason": "refusal"}), {}),
        ("messages", as_json({"content": [SEARCH], "stop_reason": "end_turn"}), {}),
        ("responses", as_json({"status": "completed", "output": [{"type": "web_search_call"}]}), {}),
        ("gemini", as_json({"candidates": [{"finishReason": "MODEL_ARMOR"}]}), {}),
    ],
)
def test_an_empty_reply_with_a_reason_is_not_asked_for_again(proxy, upstream, ask, wire, answer, fields):
    add_provider(proxy.home, upstream.url, "other", wire=wire)
    upstream.script(answer)
    failure = ask("other", **fields).error
    assert len(upstream.requests) == 1 and (not failure or failure["code"] == "content_filter")


def test_blank_text_before_an_answer_or_a_call_arrives(upstream, ask):
    upstream.script(says("\n", " ", "Hi"), Answer([chunk(content="\n"), chunk(tool_calls=[CALL]), *ending()]))
    assert (ask().text, ask().text) == ("\n Hi", "\n")


@pytest.mark.parametrize(
    "answer",
    [
        error(401, "No"),
        error(402, "No"),
        error(429, QUOTA),
        error(400, "No"),
        Answer([chunk(content="x"), CUT]),
        Answer(
            [chunk(content="x"), chunk(tool_calls=[CALL | {"function": {"name": "f", "arguments": "{"}}]), *ending()]
        ),
    ],
)
def test_keys_billing_and_answers_under_way_are_not_retried(upstream, ask, answer):
    upstream.script(answer, says("again"))
    assert ask().error and len(upstream.requests) == 1


@pytest.mark.parametrize(
    ("seconds", "expected"), [("2", [2] * 10), ("30", [30] * 3), ("60", [60]), ("91", []), ("inf", [])]
)
def test_a_named_wait_is_kept_for_ninety_seconds_in_all(upstream, ask, waits, seconds, expected):
    upstream.script(as_json({}, 429, **{"retry-after": seconds}))
    assert (ask().error["code"], waits) == ("rate_limit", expected)


@pytest.mark.parametrize(
    ("failure", "sends"),
    [(error(500, "Oops"), 3), (error(504, "Timeout"), 1), (error(503, "top_p is not supported"), 1)],
)
def test_after_a_slow_failure_only_a_500_is_sent_again_and_nothing_is_changed(
    upstream, ask, monkeypatch, failure, sends
):
    monkeypatch.setattr(attempts.time, "monotonic", count(step=20).__next__)
    upstream.script(failure)
    assert ask(top_p=1).error and ["top_p" in seen.body for seen in upstream.requests] == [True] * sends


def test_a_quota_that_is_back_soon_is_waited_for(upstream, ask, waits):
    upstream.script(error(429, f"{QUOTA} Please retry in 30.5s."), says("fine"))
    assert (ask().text, waits) == ("fine", [30.5])


def test_the_ninety_seconds_span_repairs(upstream, ask, waits):
    busy = error(429, "Rate limit reached. Please try again in 50s.")
    upstream.script(busy, error(400, "top_p is not supported"), busy, says("late"))
    assert (ask(top_p=1).error["code"], waits) == ("rate_limit", [50])


@pytest.mark.parametrize("status", [429, 500, 503])
def test_with_no_wait_named_it_gives_up_within_fifteen_seconds(upstream, ask, waits, status):
    upstream.script(error(status, "No"))
    assert ask().error and len(waits) == 4 and sum(waits) < 15


@pytest.mark.parametrize("status", [413, 429])
@pytest.mark.parametrize(("prompt", "limits"), [(979, [32_000, 7021]), (7500, [32_000]), (20_000, [32_000])])
def test_a_request_over_the_rate_limit_by_itself_is_made_to_fit_or_fails_at_once(
    upstream, ask, waits, status, prompt, limits
):
    words = f"Request too large for model on tokens per minute (TPM): Limit 8000, Requested {prompt + 32_000}, please"
    refuse(upstream, lambda body: body["max_tokens"] + prompt > 8000, f"{words} try again.", status)
    shown = ask(max_tokens=32_000)
    assert ([seen.body["max_tokens"] for seen in upstream.requests], waits) == (limits, [])
    assert shown.text == "fine" if limits[1:] else "waiting will not help" in shown.error["message"]


def test_a_request_that_fits_the_rate_limit_waits_and_is_not_changed(upstream, ask, waits):
    words = "Rate limit reached on tokens per min (TPM): Limit 30000, Used 28000, Requested 8000. Try again in 11.054s."
    upstream.script(error(429, words), says("fine"))
    assert (ask(max_tokens=7000).text, waits) == ("fine", [11.054])
    assert upstream.requests[0].raw == upstream.requests[1].raw
