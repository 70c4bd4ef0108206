"""Secrets that are part of a provider's address."""

import json

import pytest

from addi_desktop.config.home import Home
from addi_desktop.system.paths import Paths
from tests.config.transfer.support import PASSWORD, URL, record
from tests.support.client import add_provider, request, streamed

SECRET = "Zm9v%2BYmFy0123456789=="
IN_PATH = "sk-0123456789abcdef"


def stored(home):
    return "".join(file.read_text("utf-8") for file in home.paths.config.rglob("*.json"))


def address(home):
    fresh = Home(home.paths)
    return fresh.vault.reveal(fresh.config.value.providers[0])[0].api_endpoint


@pytest.mark.parametrize("tail", [f"?code={SECRET}", f"?sv=2024&SIG={SECRET}&auth_token={IN_PATH}", f"/{IN_PATH}"])
def test_it_is_sent_but_not_stored(service, client, upstream, tail):
    add_provider(service.home, upstream.url + tail, key="")
    assert streamed(client.post("/v1/chat/completions", json=request())) == "Hello"
    assert upstream.requests[-1].path.replace("/chat/completions", "") == f"/v1{tail}"
    assert "0123456789" not in stored(service.home)


@pytest.mark.parametrize(
    "url",
    [
        f"{URL}?api-version=2024-10-21&code=en&barcode=0123456789",
        "https://gateway.test/v1/0123456789abcdef0123456789abcdef/task-0123456789abcdef",
        f"https://{IN_PATH}/v1",
    ],
)
def test_what_only_looks_like_one_stays(home, system_keyring, url):
    assert (add_provider(home, url, key="").api_endpoint, system_keyring.entries()) == (url, {})


def test_only_an_encrypted_export_has_it(addi, home, tmp_path, monkeypatch):
    plain, sealed, url = tmp_path / "plain", tmp_path / "sealed", f"{URL}?code={SECRET}"
    home.config.path.write_text(json.dumps({"providers": [record(apiEndpoint=url)]}))  # As 0.1.0 stored it.
    assert addi("export", plain).code == addi("export", sealed, "--password-stdin", stdin=PASSWORD).code == 0
    assert SECRET not in plain.read_text()
    assert (addi("import", plain).code, address(home)) == (0, url)
    assert (addi("import", plain).code, address(home)) == (0, url)
    monkeypatch.setenv("ADDI_HOME", str(tmp_path / "fresh"))
    assert "needs its key entered on this computer (code)" in addi("import", plain).out
    assert addi("export", sealed, "--password-stdin", stdin=PASSWORD).code == 1
    addi("import", sealed, "--password-stdin", stdin=PASSWORD)
    assert address(fresh := Home(Paths.find())) == url and SECRET not in stored(fresh)


def test_an_import_replaces_it_aloud_and_never_takes_it_elsewhere(addi, home, tmp_path):
    def load(url):
        (tmp_path / "in").write_text(json.dumps([record(apiEndpoint=url)]))
        return addi("import", tmp_path / "in").out

    add_provider(home, f"{URL}?code={SECRET}", id="p1", key="")
    assert "replaced the saved one (code)" in load(f"{URL}?code=another-secret")
    assert "(code)" in load("https://elsewhere.test?code=****")
    assert address(home) == "https://elsewhere.test?code=****"
    assert SECRET not in load(f"https://third.test?code={SECRET}")


def test_it_is_no_part_of_the_id_of_a_provider_from_vs_code(addi, home, tmp_path):
    models = [{"id": "m", "url": f"{URL}/chat/completions?code={SECRET}"}]
    (tmp_path / "in").write_text(json.dumps([{"name": "Mine", "vendor": "customendpoint", "models": models}]))
    assert addi("import", tmp_path / "in").code == 0
    assert address(home) == f"{URL}?code={SECRET}" and SECRET not in stored(home)
