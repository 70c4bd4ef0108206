import pytest

from addi_desktop.config.secrets.access import Access, ApiKey
from tests.gui.models.test_page import URL, open_form
from tests.support.client import KEY, add_provider, request
from tests.support.upstream import error, says

B, C = "sk-second-0123456789-bbbb", "sk-third-0123456789-cccc"


@pytest.fixture
def home(service):
    return service.home


@pytest.fixture
def page(window):
    return window.open("models")


def several(home, url=URL):
    provider = add_provider(home, url)
    home.save_provider(provider, Access(KEY, more_keys=(ApiKey(B, "Spare"), ApiKey(C))))
    return provider


def saved(user, home, provider):
    user.click("Save")
    user.sees("Saved")
    return home.vault.reveal(home.config.value.provider(provider.id))[1].keys


def test_one_key_is_one_field_until_another_is_added(user, page, home):
    provider = add_provider(home, URL)
    open_form(user, page, "Acme")
    assert not (user.find("Label of key 1") or user.find("Remove key 1"))
    user.click("Add another key")
    user.type("API key 2", B)
    user.type("Label of key 2", B)
    user.click("Save")
    user.sees("cannot hold a key")
    user.type("Label of key 2", " Spare ")
    user.click("Add another key")
    assert saved(user, home, provider) == (ApiKey(KEY), ApiKey(B, "Spare"))


def test_keys_are_moved_and_removed_without_being_shown(user, page, home):
    provider, form = several(home), open_form(user, page, "Acme")
    user.click("Move key 3 up")
    user.click("Remove key 1")
    assert [row.input.box.placeholderText()[:11] for row in form.keys.rows] == ["sk-t***cccc", "sk-s***bbbb"]
    assert saved(user, home, provider) == (ApiKey(C), ApiKey(B, "Spare"))


def test_all_move_to_another_host_only_on_request(user, page, home):
    provider, form = several(home), open_form(user, page, "Acme")
    user.type("Endpoint", "https://other.example.test/v1")
    user.type("API key", "new")
    user.click("Save")
    user.sees("belong to https://api.example.test:443")
    user.click("Show")
    user.until(lambda: form.key.raw[2].text == C)
    assert saved(user, home, provider) == (ApiKey("new"), ApiKey(B, "Spare"), ApiKey(C))


def test_saving_other_fields_keeps_keys_that_arrived_meanwhile(user, page, home):
    provider = add_provider(home, URL)
    open_form(user, page, "Acme")
    user.type("Description", "Typed")
    home.save_provider(provider, Access(B, more_keys=(ApiKey(C),)))
    assert saved(user, home, provider) == (ApiKey(B), ApiKey(C))
    user.until(lambda: (box := user.find("API key 2")) and "cccc" in box.placeholderText())
    assert "Saved" in user.text()


def test_each_key_shows_its_own_state(user, page, home, upstream, client):
    several(home, upstream.url)
    answers = {KEY: error(402, "Empty"), B: error(401, "No"), C: says("Hi")}
    upstream.answer = lambda seen: answers[seen.headers.get("authorization", C).split()[-1]]
    form = open_form(user, page, "Acme")
    client.post("/v1/chat/completions", json=request())
    user.until(lambda: [row.state.text() for row in form.keys.rows] == ["no balance", "key refused", ""])
