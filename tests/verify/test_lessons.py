"""Verify tests every lesson, and says what it really sent."""

import pytest

from addi_desktop.config.state import Lesson
from addi_desktop.llm.quirks.record import DECLARED, Quirks
from tests.support.client import add_provider, teach
from tests.support.upstream import Answer, chunk, ending, error
from tests.verify.provider import Fake

VALUES = {"limit_field": "max_completion_tokens", "output_limit": 1024, "stream": False, "echo_as": "nothing"}
VALUES |= {"drop:temperature": True, "drop:reasoning_effort": ["xhigh"], "drop:novel": [7]}
VALUES |= {name: True for name, quirk in DECLARED.items() if quirk.default is False and quirk.says}
del VALUES["needs_limit"], VALUES["no_cache"], VALUES["opens_thinking"]
del VALUES["rewrite"], VALUES["without_files"]  # Only a client's own request tests the one, and the other never lasts.


@pytest.fixture
def verify(service, upstream):
    provider = add_provider(service.home, upstream.url)

    def run(answer, *lessons):
        upstream.answer = answer
        teach(service.home, "m", *lessons)
        report = service.submit(service.verify(provider, provider.models[0], None, lambda report: None)).result()
        return report, {
            lesson.quirk: lesson for lesson in service.home.state.value.learned(provider, provider.models[0])
        }

    return run


@pytest.mark.parametrize("when", [{}, {"streamed": True, "tools": True}])
def test_every_lesson_that_the_provider_does_not_need_is_forgotten(verify, when):
    lessons = [Lesson(quirk=name, value=value, when=when, learned=1, tested=2e9) for name, value in VALUES.items()]
    report, kept = verify(Fake(), *lessons)
    assert report.value("maxOutputTokens") == 8192
    assert {name: lesson.value for name, lesson in kept.items()}.items() <= {("output_limit", 8192)}
    assert sum(str(note).startswith("No longer needed: ") for note in report.notes) == len(lessons)


def test_a_lesson_that_is_needed_stays_with_the_providers_words_and_one_beyond_reach_is_named(verify):
    fake, words = Fake(), "top_p is not supported"
    report, kept = verify(
        lambda seen: error(400, words) if b"top_p" in seen.raw else fake(seen),
        *(Lesson(quirk=Quirks.drop(field).name) for field in ("top_p", "novel")),
    )
    assert {name: lesson.words for name, lesson in kept.items()} == {"drop:top_p": words, "drop:novel": ""}
    assert sorted(str(note) for note in report.notes) == [
        "Not tested, and left to your next requests: Leave out novel",
        "The provider needs this, so the results hold with it: Leave out top_p",
    ]


def test_thinking_is_asked_for_despite_a_stale_lesson(verify):
    fake = Fake(thinking=Answer([chunk(reasoning_content="Hm"), chunk(content="No"), *ending()]))
    report, kept = verify(fake, Lesson(quirk="drop:reasoning_effort"))
    assert (report.value("reasoning"), kept) == (True, {})


def test_what_could_not_be_sent_is_not_reported_as_tried(verify):
    def answer(seen):
        names = [name for name in (seen.body if seen.raw else ()) if name.startswith(("max_", "reasoning"))]
        return error(400, f"Unsupported parameter: {names[0]}") if names else Fake(limit=None)(seen)

    report, _ = verify(answer)
    assert "refuses a thinking effort" in str(report.steps["thinking"].detail)
    assert report.steps["confirmation"].status == "undecided"
    assert "went without one" in str(report.steps["confirmation"].detail)


@pytest.mark.parametrize(("real", "window"), [(100_000, None), (4096, 4096)])
def test_a_small_learned_window_is_tried(verify, real, window):
    fake = Fake(limit=None)

    def answer(seen):
        if (prompt := seen.raw.count(b" a")) > real:
            return error(400, f"request ({prompt} tokens) exceeds the available context size ({real} tokens)")
        return Answer([chunk(content="OK"), *ending(prompt=prompt)]) if prompt > 100 else fake(seen)

    report, kept = verify(answer, Lesson(quirk="window", value=4096))
    assert (report.value("contextWindow"), "window" in kept) == (window, bool(window))


@pytest.mark.parametrize("poor", [Answer(ending()), error(500, "Oops"), error(400, "No", code="tool_use_failed")])
def test_verify_never_asks_again(verify, upstream, poor):
    verify(Fake(tools=poor))
    asked = [seen.raw for seen in upstream.requests if b"get_weather" in seen.raw]
    assert len(asked) == len(set(asked)) > 0
