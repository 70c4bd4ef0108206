import gzip
import itertools
import json
import tracemalloc

import pytest

from addi_desktop.catalog.store import CatalogStore
from addi_desktop.llm.http import download
from addi_desktop.system.paths import Paths
from tests.support.catalog import entry, source
from tests.support.client import add_provider, eventually
from tests.support.upstream import CUT, Answer

URL = "https://only.test/v1"
OLD = source(old=(URL, {"m": entry(1000)}))
NEW = source(new=(URL, {"m": entry(50_000, 2000, last_updated="2031-02-03")}))
PACKED = {"content-encoding": "gzip"}
LIMIT = 1 << 20


def in_use():
    return [provider.id for provider in CatalogStore(Paths.find().state).value.providers]


@pytest.fixture(autouse=True)
def public(isolated, home, upstream, monkeypatch):
    monkeypatch.setattr("addi_desktop.service.SOURCE_URL", f"{upstream.origin}/api.json")
    for module in ("service", "catalog.store"):
        monkeypatch.setattr(f"addi_desktop.{module}.MAX_SOURCE_BYTES", LIMIT)
    home.catalog.replace(OLD)


@pytest.mark.parametrize(
    "answers",
    [
        [Answer([NEW[:9], NEW[9:]])],
        [Answer([gzip.compress(NEW)], headers=PACKED)],
        [Answer([], 302, {"location": "/moved"}), Answer([NEW])],
    ],
    ids=["plain", "gzip", "redirect"],
)
def test_a_download_replaces_the_catalogue(addi, upstream, answers):
    upstream.script(*answers)
    result = addi("catalog", "update")
    assert (result.code, in_use()) == (0, ["new"]) and "Date: 2031-02-03. Providers: 1." in result.out
    assert upstream.requests[0].path == "/api.json"


@pytest.mark.parametrize("data", [NEW, gzip.compress(NEW)], ids=["plain", "gzip"])
def test_a_file_does_so_with_no_download(addi, upstream, tmp_path, data):
    (file := tmp_path / "目录 copy").write_bytes(data)
    assert (addi("catalog", "update", file).code, in_use(), upstream.requests) == (0, ["new"], [])


def test_a_missing_file_is_named(addi, upstream, tmp_path):
    result = addi("catalog", "update", tmp_path / "gone.json")
    assert (result.code, in_use(), upstream.requests) == (1, ["old"], []) and "gone.json" in result.err


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (Answer([NEW[:-9]]), "not a whole"),
        (Answer([b"<html>Sign in to this network"]), "not a whole"),
        (Answer([gzip.compress(NEW)[:-4]], headers=PACKED), "not a whole"),
        (Answer([gzip.compress(NEW)[:12] + bytes(range(200))], headers=PACKED), "not a whole"),
        (Answer([gzip.compress(gzip.compress(NEW))], headers={"content-encoding": "gzip, gzip"}), "not a whole"),
        (Answer([NEW, CUT]), "closed the connection"),
        (Answer([NEW], 503), "HTTP 503"),
        (Answer([], 302, {"location": "/api.json"}), "HTTP 302"),
        (Answer([NEW, b" " * LIMIT]), "larger than 1 MB"),
        (Answer(itertools.repeat(b" " * 65_536)), "larger than 1 MB"),
    ],
)
def test_a_bad_download_leaves_the_old_one(addi, upstream, answer, cause):
    upstream.script(answer)
    result = addi("catalog", "update")
    assert (result.code, in_use()) == (1, ["old"]) and cause in result.err


def test_so_does_one_that_trickles_without_end(addi, upstream, monkeypatch):
    monkeypatch.setattr(download, "WHOLE_SECONDS", 0.2)
    upstream.script(Answer(itertools.cycle([b" ", 0.01])))
    assert "took too long" in addi("catalog", "update").err and in_use() == ["old"]


def test_an_over_compressed_one_is_never_unpacked_whole(addi, upstream):
    upstream.script(Answer([gzip.compress(NEW + b" " * 40 * LIMIT)], headers=PACKED))
    tracemalloc.start()
    try:
        assert "larger than 1 MB" in addi("catalog", "update").err
        assert tracemalloc.get_traced_memory()[1] < 15 * LIMIT
    finally:
        tracemalloc.stop()
    assert in_use() == ["old"]


@pytest.mark.parametrize("is_running", [True, False])
def test_vs_code_follows_an_update(request, addi, home, upstream, tmp_path, is_running):
    def output_limit():
        return json.loads((tmp_path / "chatLanguageModels.json").read_text())[0]["models"][0]["maxOutputTokens"]

    add_provider(home, URL)
    addi("connect", "--user-dir", tmp_path)
    if is_running:
        service = request.getfixturevalue("service")
    assert output_limit() == 100
    if is_running:
        CatalogStore(service.paths.state).replace(NEW)  # As another process would, but with no editors of its own.
    else:
        upstream.script(Answer([NEW]))
        addi("catalog", "update")
    eventually(lambda: output_limit() == 2000)
