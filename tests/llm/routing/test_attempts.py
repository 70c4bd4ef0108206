from copy import deepcopy

from addi_desktop.llm.request import Request
from tests.support.client import request
from tests.support.strict.editor import ROUND, TOOL
from tests.support.upstream import error, says


def test_each_attempt_is_built_from_the_unchanged_request_and_keeps_its_outcome(proxy, upstream, acme, short_backoff):
    body = request(messages=ROUND, tools=[TOOL], top_p=1, tool_choice="required")
    asked = Request(acme, acme.models[0], deepcopy(body))
    upstream.script(error(429, "Slow"), error(400, "Forced tool_choice is refused"), error(400, "No top_p"), says("Hi"))

    async def run():
        return [event async for event in proxy.pipeline.run(asked)]

    assert proxy.submit(run()).result()[0].text == "Hi"
    assert asked.body == body
    outcomes = [(attempt.outcome, attempt.cause) for attempt in asked.attempts]
    assert outcomes == [("failed", "rate_limit"), ("failed", "rejected"), ("failed", "rejected"), ("answered", "")]
    assert [attempt.outgoing.body for attempt in asked.attempts] == [seen.body for seen in upstream.requests]
    assert [len(seen.body["messages"]) - len(ROUND) for seen in upstream.requests] == [0, 0, 1, 1]


def test_a_5xx_is_sent_again_once_before_it_is_blamed_on_the_key(upstream, ask, acme, short_backoff):
    upstream.script(error(500, "Invalid API key"), says("Hi"))
    assert ask().text == "Hi"
    upstream.script(error(500, "Invalid API key"))
    assert ask().error["code"] == "auth"
    assert len(upstream.requests) == 4
