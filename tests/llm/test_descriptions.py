import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from addi_desktop.config.types import VISION, Capabilities, Model, Origin
from addi_desktop.llm import descriptions
from addi_desktop.llm.routing import failover
from tests.support.client import add_provider
from tests.support.strict.editor import IMAGE, PNG, ROUND, USER
from tests.support.upstream import Answer, Upstream, error, says

SHOWN = {"role": "user", "content": [{"type": "text", "text": "What is wrong?"}, IMAGE]}
LATER = [SHOWN, *ROUND[1:2], ROUND[2] | {"content": [IMAGE]}, USER]


@pytest.fixture
def eyes(proxy, acme):
    with Upstream(lambda seen: Answer([0.05, *says("A red error.").parts])) as server:
        add_provider(
            proxy.home, server.url, Model(id="eyes", capabilities=Capabilities(image_input=True), fallbacks=["m"])
        )
        proxy.home.set_settings(vision_model="eyes")
        yield server


def test_an_image_is_described_once_and_only_the_image_goes_there(upstream, ask, eyes):
    with ThreadPoolExecutor() as pool:
        assert [shown.text for shown in pool.map(lambda _: ask(messages=[SHOWN]), range(3))] == ["Hello"] * 3
    ask(messages=LATER)
    [asked] = eyes.requests
    assert PNG.encode() in asked.raw and b"What is wrong" not in asked.raw
    assert [seen.raw.count(b"A red error.") for seen in upstream.requests] == [1, 1, 1, 2]
    assert all(b"What is wrong" in seen.raw and PNG.encode() not in seen.raw for seen in upstream.requests)


@pytest.mark.parametrize("broken", ["fails", "deleted", "off"])
def test_if_describing_fails_the_turn_goes_on_with_a_note_and_the_next_tries_again(proxy, upstream, ask, eyes, broken):
    eyes.script(*[error(402, "No balance")] * (broken == "fails"), says("A red error."))
    proxy.home.set_settings(vision_model="gone" if broken == "deleted" else "eyes")
    proxy.home.set_enabled(ids := [proxy.home.find("eyes")[0].id], broken != "off")
    assert ask(messages=[SHOWN]).text == "Hello"
    assert len(eyes.requests) == (broken == "fails")
    proxy.home.set_enabled(ids, True)
    proxy.home.set_settings(vision_model="eyes")
    ask(messages=[SHOWN])
    first, second = upstream.requests
    assert b"could not be described" in first.raw and b"A red error." in second.raw


def test_a_failing_describer_is_not_asked_for_every_image_and_the_newest_goes_first(ask, eyes, monkeypatch):
    monkeypatch.setattr(descriptions, "AT_ONCE", 1)
    eyes.script(error(400, "Too wide"), error(402, "No balance"))
    images = [{"type": "image_url", "image_url": {"url": f"data:image/png;base64,AAA{n}"}} for n in range(9)]
    assert ask(messages=[USER | {"content": [image]} for image in images]).text == "Hello"
    assert {seen.body["messages"][0]["content"][1]["image_url"]["url"][-1] for seen in eyes.requests} == {"8", "7"}


def test_a_silent_describer_holds_up_one_turn_briefly_and_the_next_not_at_all(ask, eyes, monkeypatch):
    monkeypatch.setattr(failover, "RESPONSE_SECONDS", 0.2)
    monkeypatch.setattr(failover, "is_local", lambda host: False)
    eyes.script(Answer([threading.Event()]))
    assert [ask(messages=[SHOWN]).text for _ in range(2)] == ["Hello"] * 2
    assert len(eyes.requests) == 1 and eyes.requests[0].hung_up.wait(10)


@pytest.mark.parametrize("is_known", [True, False])
def test_a_describer_that_is_known_to_be_blind_gets_no_image(proxy, upstream, ask, eyes, is_known):
    blind = Model(id="blind")
    if is_known:
        blind.set_tick(VISION, False, Origin(source="measured"))
    add_provider(proxy.home, eyes.url, blind)
    proxy.home.set_settings(vision_model="blind")
    ask(messages=[SHOWN])
    assert (not eyes.requests, b"could not be described" in upstream.requests[0].raw) == (is_known, is_known)


def test_nothing_is_described_unless_it_is_set_and_needed(proxy, upstream, ask, eyes):
    add_provider(proxy.home, upstream.url, Model(id="sighted", capabilities=Capabilities(image_input=True)))
    ask("sighted", [SHOWN])
    proxy.submit(proxy.verify(*proxy.home.find("m"), None, lambda report: None)).result()
    proxy.home.set_settings(vision_model="")
    ask(messages=[SHOWN])
    assert eyes.requests == [] and all(PNG.encode() in upstream.requests[at].raw for at in (0, -1))
