import pytest

from addi_desktop.catalog import store
from addi_desktop.catalog.store import CatalogStore
from addi_desktop.errors import AddiError
from tests.support.catalog import entry, source

ONE = source(only=("https://only.test", {"m": entry(1000)}))


def names(catalog):
    return [provider.id for provider in catalog.value.providers]


def test_an_update_reaches_another_process(tmp_path):
    running = CatalogStore(tmp_path)
    assert "deepseek" in names(running) and not running.refresh()
    CatalogStore(tmp_path).replace(b"\xef\xbb\xbf" + ONE + b"\r\n")
    assert running.refresh() and names(running) == ["only"]


@pytest.mark.parametrize(
    "bad", [ONE[:-5], b"", b"[]", b"{}", b'{"error": {"message": "No"}}', b"<html>", ONE + b" " * 999]
)
def test_a_damaged_or_oversized_update_leaves_the_old_one(tmp_path, monkeypatch, bad):
    monkeypatch.setattr(store, "MAX_SOURCE_BYTES", len(ONE) + 10)
    (catalog := CatalogStore(tmp_path)).replace(ONE)
    with pytest.raises(AddiError, match="the old one stays"):
        catalog.replace(bad)
    assert names(catalog) == names(CatalogStore(tmp_path)) == ["only"]


@pytest.mark.parametrize(
    "spoil", [lambda data: data[:-9], lambda data: b"\0" * 9, lambda data: data.replace(b'"saved":"2', b'"saved":"1')]
)
def test_the_shipped_one_stands_in_for_an_update_that_is_damaged_or_older(tmp_path, spoil):
    CatalogStore(tmp_path).replace(ONE)
    (file := tmp_path / "catalog.jsonl").write_bytes(spoil(file.read_bytes()))
    assert "deepseek" in names(CatalogStore(tmp_path))


@pytest.mark.parametrize(
    "bad", [b"[" * 100_000, source(only=("https://only.test", {"\ud800": entry(1)}))], ids=["deep", "not text"]
)
def test_json_that_cannot_be_stored_is_refused(tmp_path, bad):
    with pytest.raises(AddiError, match="the old one stays"):
        CatalogStore(tmp_path).replace(bad)


def test_a_copy_that_powershell_saved_in_utf_16_is_read(tmp_path):
    (catalog := CatalogStore(tmp_path)).replace(ONE.decode().encode("utf-16"))
    assert names(catalog) == ["only"]


def test_an_update_counts_although_the_clock_is_behind(tmp_path, monkeypatch):
    (shipped := tmp_path / "shipped").write_bytes(store.SHIPPED.read_bytes().replace(b'"saved":"2', b'"saved":"3', 1))
    monkeypatch.setattr(store, "SHIPPED", shipped)
    (catalog := CatalogStore(tmp_path)).replace(ONE)
    assert names(catalog) == ["only"]
