import json
import os
import random
import re
import shutil
import subprocess
import threading
import time
from collections import Counter
from pathlib import Path

import pytest

from addi_desktop.activity import capture
from addi_desktop.activity.diagnostics import diagnostics
from addi_desktop.activity.records import unpack
from addi_desktop.config.types import Model
from addi_desktop.system import logs
from addi_desktop.tools.functions import tool
from addi_desktop.tools.types import Result, ToolContext
from tests.support.client import EDITOR, KEY, add_provider, eventually, request, streamed
from tests.support.systems import needs
from tests.support.upstream import CUT, Answer, chunk, data, ending, error, says

CHAT = "/v1/chat/completions"


@pytest.fixture(autouse=True)
def provider(service, upstream):
    return add_provider(service.home, upstream.url, extra_header={"X-Secret": "header-secret", "X-Team": "it's $(id)"})


def records(service, count=1):
    """The oldest first, once there are that many."""

    def stored():
        service.journal.flush()
        found = service.journal.database.records(limit=1000)
        return found[::-1] if len(found) >= count else None

    return eventually(stored)


def test_totals_equal_what_the_provider_counted(service, client, upstream):
    counted, chance = Counter(), random.Random(7)

    def answer(seen):
        kind = seen.body["messages"][0]["content"]
        counted[kind] += 1
        if kind == "ok":
            usage = {"prompt_tokens": chance.randrange(50, 99), "completion_tokens": chance.randrange(1, 40)}
            usage["prompt_tokens_details"] = {"cached_tokens": (cached := chance.randrange(50))}
            counted.update(input=usage["prompt_tokens"], output=usage["completion_tokens"], cached=cached)
            return Answer([chunk(content="x"), chunk("stop"), data({"choices": [], "usage": usage})])
        rest = {"cut": [CUT], "cancelled": [threading.Event()], "silent": [chunk("stop")]}
        return error(401, "no") if kind == "refused" else Answer([chunk(content="some text"), *rest[kind]])

    upstream.answer = answer
    for kind in chance.choices(["ok", "ok", "refused", "cut", "cancelled", "silent"], k=60):
        with client.stream("POST", CHAT, json=request(kind, stream=kind != "ok" or chance.random() < 0.5)) as response:
            next(response.iter_lines()) if kind == "cancelled" else response.read()
    assert Counter(record.outcome for record in records(service, 60))["cancelled"] == counted["cancelled"] > 0
    totals = service.journal.today
    assert (totals.requests, totals.successes) == (60, counted["ok"] + counted["silent"])
    assert totals.errors == counted["refused"] + counted["cut"]
    assert (totals.input, totals.output, totals.cached) == (counted["input"], counted["output"], counted["cached"])
    assert totals.unreported == counted["cut"] + counted["cancelled"] + counted["silent"]


def test_a_record_says_who_asked_and_what_addi_did(service, client, upstream):
    upstream.script(error(400, "Unsupported parameter: 'top_p'", param="top_p"), error(503, "busy"), says("ok"))
    client.post(CHAT, json=request(top_p=1), headers=EDITOR)
    (record,) = records(service)
    assert (record.client, record.provider, record.model, record.actions) == (
        "VS Code",
        "Acme",
        "m",
        "repaired retried",
    )
    assert 0 < record.first_token <= record.seconds
    assert "Leave out top_p" in service.recorder.notes(record)[0]


def test_requests_that_never_left_are_recorded_too(service, client, provider):
    client.post(CHAT, json=request(model="nope"), headers={"user-agent": "curl/8.1"})
    client.post(CHAT, json=request(n=2))
    first, second = records(service, 2)
    assert (first.client, first.model, first.code) == ("curl", "nope", "model_not_found")
    assert (second.provider_id, second.code) == (provider.id, "invalid_input")


def test_the_database_keeps_cause_and_remedy_but_no_quoted_text(service, client, upstream):
    upstream.script(error(402, "Cannot afford 'my private prompt'"))
    client.post(CHAT, json=request("my private prompt"))
    (record,) = records(service)
    assert "my private prompt" in service.recorder.notes(record)[0]
    assert (record.status, "Top up" in str(unpack(record.notes)[0])) == (402, True)
    assert not any(b"private" in path.read_bytes() for path in service.journal.database.path.parent.iterdir())


async def test_records_of_one_tick_of_the_clock_keep_their_own_words(service, client, upstream, monkeypatch):
    """On Windows a tick is 16 ms, and agents send requests and call tools side by side."""

    @tool()
    def fail(context: ToolContext, word: str) -> Result:
        """Fails."""
        return Result(word, is_error=True)

    now = time.time()
    monkeypatch.setattr(time, "time", lambda: now)
    service.recorder.set_capturing(True)
    upstream.answer = lambda seen: error(404, seen.body["messages"][0]["content"])
    for word in ("apple", "pear"):
        client.post(CHAT, json=request(word))
        client.post(CHAT, json=request(model=f"{word}s"))
        await service.registry.call(fail, {"word": word}, ToolContext(None))
    found = records(service, 6)
    words = [re.findall("apple|pear", service.recorder.notes(record)[-1])[0] for record in found]
    assert words == ["apple"] * 3 + ["pear"] * 3
    assert "apple" in service.recorder.captured(found[0]).asked and service.recorder.captured(found[1]) is None


@pytest.mark.parametrize("damage", ["garbage", "no room"])
def test_a_broken_database_fails_no_request_and_can_be_cleared(service, client, damage):
    folder = service.journal.database.path.parent
    service.journal.flush()
    shutil.rmtree(folder)
    if damage == "garbage":
        folder.mkdir()
        service.journal.database.path.write_bytes(b"not a database" * 500)
    else:
        folder.touch()
    assert streamed(client.post(CHAT, json=request())) == "Hello"
    assert "Requests are not affected" in str(eventually(lambda: service.journal.problem))
    if damage == "no room":
        folder.unlink()
    service.recorder.clear()
    client.post(CHAT, json=request())
    assert (len(records(service)), service.journal.problem) == (1, None)


def test_bodies_are_captured_only_on_request_masked_and_bounded(service, client, upstream, monkeypatch):
    client.post(CHAT, json=request())
    assert service.recorder.captured(records(service)[0]) is None
    service.recorder.set_capturing(True)
    monkeypatch.setattr(capture, "MAX_CHARACTERS", 1000)
    client.post(CHAT, json=request(f"{KEY} " * 1000, max_completion_tokens=5))
    captured = service.recorder.captured(records(service, 2)[1])
    assert len(captured.sent) < 1010 and "sk-t***9f2e" in captured.asked and "Hello" in captured.reply
    assert KEY[:12] not in str(captured) and "header-secret" not in str(captured)


@needs("curl")
@needs("bash")
def test_the_curl_command_repeats_the_request_once_given_the_secrets(service, client, upstream):
    service.recorder.set_capturing(True)
    client.post(CHAT, json=request("'$(exit 1)' `x`\nBODY\n中"))
    command = service.recorder.captured(records(service)[0]).curl
    assert KEY not in command
    subprocess.run(["bash", "-c", command], env=os.environ | {"API_KEY": KEY, "X_SECRET": "header-secret"}, check=True)
    first, again = upstream.requests
    assert (again.path, again.body) == (first.path, first.body)
    assert all(again.headers[name] == first.headers[name] for name in ("authorization", "x-secret", "x-team"))


def test_no_file_that_addi_writes_holds_a_key(service, client, upstream, addi, tmp_path, system_keyring, short_backoff):
    secrets = [KEY, "header-secret", "model-secret", "imported-key-123456"]
    (source := system_keyring.path.with_name("in.json")).write_text(
        json.dumps([{"name": "In", "apiEndpoint": upstream.url, "apiKey": secrets[3], "models": [{"id": "i"}]}])
    )
    add_provider(service.home, upstream.url, Model(id="x", extra_header={"X-Token": secrets[2]}))
    service.home.set_settings(log_level="debug")
    service.recorder.set_capturing(True)
    assert [addi("import", source).code, addi("connect", "--user-dir", tmp_path).code] == [0, 0]
    for status in (200, 400, 401, 500):
        upstream.answer = lambda seen, status=status: error(status, f"You sent {seen.headers}")
        for model in "mxi":
            client.post(CHAT, json=request(model=model))
    upstream.answer = lambda seen: Answer([chunk(content=str(seen.headers)), *ending()])
    client.post(CHAT, json=request())
    records(service, 13)
    addi("export", tmp_path / "plain.json")
    addi("export", tmp_path / "sealed.txt", "--password-stdin", stdin="a password")
    (tmp_path / "diagnostics.txt").write_text(diagnostics(service.home), "utf-8")
    service.stop()
    written = [path for folder in (Path.home(), tmp_path) for path in folder.rglob("*") if path.is_file()]
    assert {"addi.log", "stats.db", "plain.json", "sealed.txt", "chatLanguageModels.json"} <= {p.name for p in written}
    assert "sk-t***9f2e" in "".join(logs.read(service.paths.log_file, 0))
    assert [(path.name, s) for path in written for s in secrets if s.encode() in path.read_bytes()] == []


@pytest.mark.parametrize("language", ["en", "zh_CN"])
def test_diagnostics_leave_out_a_prompt_that_an_error_quotes(service, client, upstream, language):
    logs.start_logging(service.paths.log_file)
    service.home.set_settings(language=language)
    upstream.answer = lambda seen: error(400, "Cannot read “my diary” or\nmy letters")
    client.post(CHAT, json=request())
    assert "my diary" in "".join(logs.read(service.paths.log_file, 0))
    text = diagnostics(service.home)
    assert "Request failed" in text and "HTTP 400" in text and not ("diary" in text or "letters" in text)


def test_a_running_app_hears_of_a_commands_requests(service, addi, tmp_path):
    assert addi("ask", "m", "Hi", "--workspace", tmp_path).code == 0
    assert eventually(lambda: service.journal.today.requests) == 1
