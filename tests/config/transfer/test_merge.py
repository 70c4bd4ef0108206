import pytest

from addi_desktop.config.secrets.access import Access
from addi_desktop.config.types import Model
from addi_desktop.errors import AddiError
from tests.config.transfer.support import URL, record
from tests.support.client import KEY, add_provider


def test_importing_twice_adds_nothing(load, home):
    content = [{"name": "No id", "apiEndpoint": URL, "apiKey": KEY, "models": [{"id": "m"}, {"id": "m"}]}]
    load(content)
    once = home.config.path.read_bytes()
    load(content)
    assert home.config.path.read_bytes() == once


def test_a_file_without_keys_leaves_them_alone_but_never_moves_them(load, home):
    load([record(apiKey=KEY, extraHeader={"X-Token": "header-secret"})])
    load([record(name="Renamed")])
    credentials = home.vault.credentials(home.config.value.providers[0])
    assert (credentials.key, credentials.headers) == (KEY, {"X-Token": "header-secret"})
    assert "needs its key" in load([record(apiEndpoint="https://elsewhere.test/v1")]).out
    with pytest.raises(AddiError, match="never sent here"):
        home.vault.credentials(home.config.value.providers[0])


@pytest.mark.parametrize("blank", ["", "  ", None])
def test_a_file_whose_secrets_were_blanked_leaves_the_saved_ones_alone(load, home, blank):
    def content(key, token, auth, team):
        model = {"id": "m", "extraHeader": {"X-Auth": auth}}
        return [record(model, apiKey=key, extraHeader={"X-Token": token, "X-Team": team})]

    load(content(KEY, "header-secret", "model-secret", "a"))
    assert load(content(blank, blank, blank, "")).code == 0
    credentials = home.vault.credentials(*home.find("m"))
    assert credentials.key == KEY
    assert credentials.headers == {"X-Token": "header-secret", "X-Auth": "model-secret", "X-Team": ""}


@pytest.mark.parametrize("fields", [{"keyVariable": "SECRET"}, {"apiKeyEnv": "SECRET"}, {"apiKey": "${env:SECRET}"}])
def test_a_file_cannot_name_a_variable_as_its_key(load, home, monkeypatch, fields):
    monkeypatch.setenv("SECRET", "from-the-environment")
    assert "not " in load([record(**fields)]).out
    access = home.vault.reveal(home.config.value.providers[0])[1]
    assert access.key in ("", "****") and not access.key_variable


@pytest.mark.parametrize(
    ("fields", "replaced"),
    [
        ({"apiKey": "sk-older-0123456789"}, "API key"),
        ({"extraHeader": {"x-token": "older-secret"}}, "X-Token"),
        ({"models": [{"id": "m", "extraHeader": {"X-Auth": "older-secret"}}]}, "X-Auth"),
        ({"apiKey": "sk-older-0123456789", "apiEndpoint": "https://elsewhere.test/v1"}, "API key"),
        ({"apiKey": KEY, "extraHeader": {"x-token": "header-secret", "X-Other-Key": "new-secret"}}, None),
        ({"apiKey": "****", "extraHeader": {"x-token": "****"}}, None),
        ({"name": "Renamed"}, None),
    ],
)
def test_an_import_says_which_secret_it_replaced_and_only_then(load, home, fields, replaced):
    model = Model(id="m", extra_header={"X-Auth": "model-secret"})
    add_provider(home, URL, model, id="p1", extra_header={"X-Token": "header-secret"})
    out = load([record(**fields)]).out
    assert (f"replaced the saved one ({replaced})" in out and "--undo" in out) if replaced else "replaced" not in out
    assert ("its address is now https://elsewhere.test/v1" in out) == ("apiEndpoint" in fields)
    assert "secret" not in out and "0123456789" not in out and (replaced or "needs" not in out)


def test_a_key_in_place_of_a_variable_is_a_replacement_and_a_first_key_is_not(load, home):
    provider = add_provider(home, URL, id="p1", key="")
    assert "replaced" not in load([record(apiKey=KEY)]).out
    home.save_provider(provider, Access(key_variable="ACME_KEY"))
    assert "replaced the saved one (ACME_KEY)" in load([record(apiKey=KEY)]).out


@pytest.mark.parametrize("value", ["${env:TOKEN}", "Bearer $TOKEN", "%TOKEN%", "sk-a***9f2e"])
def test_a_stand_in_for_a_header_is_asked_for_and_never_replaces_the_real_one(load, home, value):
    assert "needs its key entered on this computer (X-Token)" in load([record(extraHeader={"X-Token": value})]).out
    load([record(extraHeader={"X-Token": "real$TOKEN***-{x}", "X-Price": "$USD"})])
    load([record(extraHeader={"X-Token": value, "X-Price": "$USD"})])
    headers = home.vault.credentials(home.config.value.providers[0]).headers
    assert headers == {"X-Token": "real$TOKEN***-{x}", "X-Price": "$USD"}
