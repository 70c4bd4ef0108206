from concurrent.futures import ThreadPoolExecutor

import pytest

from addi_desktop.config.types import Capabilities, Model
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


def test_nothing_is_described_unless_it_is_set_and_needed(proxy, upstream, ask, eyes):
    add_provider(proxy.home, upstream.url, Model(id="sighted", capabilities=Capabilities(image_input=True)))
    ask("sighted", [SHOWN])
    proxy.submit(proxy.verify(*proxy.home.find("m"), None, lambda report: None)).result()
    proxy.home.set_settings(vision_model="")
    ask(messages=[SHOWN])
    assert eyes.requests == [] and all(PNG.encode() in upstream.requests[at].raw for at in (0, -1))
