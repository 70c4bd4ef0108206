"""How the facts that were looked up meet requests and lessons."""

import pytest

from addi_desktop.config.state import Lesson
from addi_desktop.config.types import OUTPUT, Model, Origin
from tests.support.catalog import know
from tests.support.client import add_provider, teach
from tests.support.upstream import error, says


@pytest.fixture(autouse=True)
def known(proxy):
    know(proxy.home)


def asked(upstream):
    return [seen.body.get("max_tokens") for seen in upstream.requests]


def limits(proxy):
    return proxy.home.knowledge.limits(*proxy.home.find("m"))


@pytest.mark.parametrize(("source", "sent"), [(None, 90_000), ("assumed", 90_000), ("measured", 8192)])
def test_only_a_known_output_limit_cuts_a_request_down(proxy, upstream, ask, source, sent):
    stored = {"max_output_tokens": 8192, "origins": {OUTPUT: Origin(source=source)}} if source else {}
    add_provider(proxy.home, upstream.url, Model(id="m", **stored))
    upstream.script(says("fine"))
    assert (ask(max_tokens=90_000).text, asked(upstream)) == ("fine", [sent])


def test_the_wire_gets_the_thinking_and_the_output_limit_that_count(proxy, upstream, ask):
    add_provider(proxy.home, upstream.url, provider_type="anthropic")
    upstream.script(error(401, "No"))
    ask()
    assert (upstream.requests[0].body["thinking"]["type"], asked(upstream)) == ("enabled", [50_000])


def test_what_the_provider_says_replaces_the_catalogues_limits(proxy, acme, upstream, ask):
    upstream.answer = lambda seen: (
        error(400, "max_tokens must be at most 4096") if seen.body["max_tokens"] > 4096 else says("fine")
    )
    assert ask(max_tokens=50_000).text == ask(max_tokens=50_000).text == "fine"
    assert limits(proxy) == (195_904, 4096, "catalogue", "learned")
    upstream.script(error(400, "request (40000 tokens) exceeds the available context size (32768 tokens)"))
    ask(max_tokens=4096)
    assert limits(proxy) == (28_672, 4096, "learned", "learned")


def test_a_learned_output_limit_is_tested_with_the_catalogues(proxy, acme, upstream, ask):
    teach(proxy.home, "m", Lesson(quirk="output_limit", value=16_384))
    upstream.script(says("fine"))
    assert (ask(max_tokens=16_384).text, asked(upstream)) == ("fine", [50_000])
    assert limits(proxy) == (150_000, 50_000, "catalogue", "catalogue")


def test_a_long_prompt_teaches_no_lower_output_limit(proxy, acme, upstream, ask):
    words = "input length and `max_tokens` exceed context limit: 170000 + 50000 > 200000"
    upstream.answer = lambda seen: error(400, words) if seen.body["max_tokens"] > 30_000 else says("fine")
    assert [ask(max_tokens=50_000).text for _ in range(3)] == ["fine"] * 3
    assert limits(proxy)[:2] == (150_000, 50_000)


@pytest.mark.parametrize(
    ("effort", "extra", "sent"), [("default", None, None), ("default", "high", "high"), ("low", None, "low")]
)
def test_the_effort_default_is_not_sent_on(proxy, upstream, ask, effort, extra, sent):
    add_provider(proxy.home, upstream.url, extra_body={"reasoning_effort": extra} if extra else {})
    upstream.script(says("fine"))
    assert (ask(reasoning_effort=effort).text, upstream.requests[0].body.get("reasoning_effort")) == ("fine", sent)
