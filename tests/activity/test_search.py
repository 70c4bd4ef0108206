import time

import pytest

from addi_desktop import i18n
from addi_desktop.activity.journal import Journal
from addi_desktop.activity.periods import Span
from addi_desktop.activity.recorder import Recorder
from addi_desktop.activity.records import Record, Try, pack
from addi_desktop.activity.search import Query, VerifyRun, failures, find
from addi_desktop.config.types import Config, Provider
from addi_desktop.errors import AddiError
from addi_desktop.i18n import Phrase
from addi_desktop.llm.errors import KINDS

CONFIG = Config(providers=[Provider(id="p", name="Renamed", api_endpoint="https://api.example.test/v1")])


def record(moment, model, outcome="ok", client="Codex", **fields):
    return Record(moment, client, model, outcome, **{"provider_id": "q", "provider": "Acme"} | fields)


@pytest.fixture
def journal(home):
    journal = Journal(home)
    tries = [
        Try("s", "深度", "first", "Work", "error", "overloaded", 1, input=4010),
        Try("q", "Acme", "next", "", "ok", "", 1),
    ]
    journal.database.add(
        [
            record(2, "slow", "error", code="auth", status=401, notes=pack([KINDS["auth"][1]])),
            record(1, "Éclair", client="", provider_id="p"),
            record(3, "lint", is_tool=True, client="mcp", provider=""),
            record(4, "50%", actions="rescued"),
            record(5, "", asked="first", actions="switched").with_attempts(tries),
        ]
    )
    yield journal
    journal.close()


@pytest.fixture
def found(journal, home):
    def found(*query, **more):
        lines = find(journal.database, found.recorder, CONFIG, Query(*query, **more))
        return [line.totals.requests if isinstance(line, VerifyRun) else line.model for line in lines]

    found.recorder = Recorder(home, journal)
    return found


def test_lines_are_in_the_order_in_which_they_began_and_can_be_filtered(found):
    assert found() == ["next", "50%", "lint", "slow", "Éclair"]
    assert [found(kind) for kind in ("tools", "failures", "helped")] == [["lint"], ["slow"], ["next", "50%"]]
    assert found(limit=2, before=4) == ["lint", "slow"]


@pytest.mark.parametrize("language", ["en", "zh_CN"])
def test_it_finds_the_shown_words_of_both_languages(found, language):
    i18n.set_language(language)
    expected = {
        "slow": ["Failed · key refused", "失败", "HTTP 401", "４０１", "check the api key", "密钥"],
        "Éclair": [" acme ÉCLAIR", "chat", "聊天", "renamed"],
        "lint": ["Tool: lint", "工具：lint", "mcp"],
        "50%": ["%", "rescued"],
        "next": ["first → next", "深度", "work overloaded", "已切换", "过载"],
    }
    for model, texts in expected.items():
        assert {text: found("all", text) for text in texts} == {text: [model] for text in texts}
    assert not any(found("all", text) for text in ("' OR 1 --", "4010", "slow succeeded", "{name}", "error"))


def test_it_finds_the_words_that_are_only_in_memory(found, journal):
    found.recorder.refused("Codex", "gone", None, AddiError("rejected", Phrase("{words}", words="My diary")))
    journal.flush()
    assert (found("all", "diary codex"), found("tools", "diary"), found("all", "diary acme")) == (["gone"], [], [])


def test_verify_is_one_line_a_sitting_and_has_a_filter_of_its_own(found, journal):
    probes = [record(880 + n, f"m{n % 3}", "error", "verify") for n in range(300)]
    journal.database.add([*probes, record(9000, "m0", client="verify"), record(5000, "between")])
    assert found(limit=4) == [1, "between", 300, "next"]
    assert [found("all", text) for text in ("验证", "verify m2", "m7")] == [[1, 300], [300], []]
    assert (found("failures"), len(found("verify", limit=999))) == (["slow"], 301)


def test_failures_that_are_alike_are_counted_together(journal):
    now = time.time()
    limited = [record(now - n, "m", "error", f"client {n % 2}", code="rate_limit") for n in (1, 2, 3, 999)]
    others = [record(now - 5, "m", "error", code="auth"), record(now, "m", "error", "verify", code="rejected")]
    journal.database.add([*limited, *others, record(now, "lint", "error", is_tool=True)])
    listed = failures(journal.database, CONFIG, Span(now - 10, now + 1))
    assert [(one.code, one.time, times) for one, times in listed] == [("rate_limit", now - 1, 3), ("auth", now - 5, 1)]
