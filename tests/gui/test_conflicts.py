import pytest

from addi_desktop.config.types import Model
from tests.support.client import add_provider
from tests.support.sync import Computer

URL = "https://api.example.test/v1"


@pytest.fixture
def there(service, tmp_path):
    """Another computer, whose file `arrive` brings here."""
    there = Computer(tmp_path / "there")
    add_provider(there.home, URL, Model(id="m", sid="s"), id="p")
    (file := tmp_path / "addi-desktop.json").write_bytes(there.data)
    service.home.config.use_folder(tmp_path)
    there.arrive = lambda: (file.write_bytes(there.data), service.home.refresh())
    return there


def change(home, provider=(), model=()):
    with home.config.edit() as config:
        for item, fields in ((config.providers[0], provider), (config.providers[0].models[0], model)):
            for name, value in dict(fields).items():
                setattr(item, name, value)


def test_each_conflict_is_asked_about_and_the_choice_is_kept(user, service, there):
    for home, limit, host in ((service.home, 1000, "a"), (there.home, 2000, "b")):
        change(home, {"api_endpoint": f"https://{host}.test"}, {"max_input_tokens": limit})
    there.arrive()
    user.sees("Acme › Endpoint (+1)")
    user.click("Choose…")
    user.click("Cancel")
    user.click("Choose…")
    user.sees("Acme › m › Input limit")
    for answer in ("https://a.test", "2,000", "Keep selected"):
        user.click(answer)
    user.until(lambda: user.front is user.window and "two computers" not in user.text())
    (provider,) = service.home.config.value.providers
    assert (provider.api_endpoint, provider.models[0].max_input_tokens) == ("https://a.test", 2000)


def open_form(user, window, ref):
    page = window.open("models")
    page.spawn(page.pane.edit(ref))
    user.until(lambda: page.pane.form)


@pytest.mark.parametrize("sid", [None, "s"])
def test_saving_a_form_does_not_undo_what_arrived_while_it_was_being_filled_in(user, window, service, there, sid):
    open_form(user, window, ("p", sid))
    user.type("Name", "Typed")
    change(there.home, {"description": "Arrived"}, {"max_input_tokens": 2000})
    there.arrive()
    user.click("Save")
    user.sees("Saved")
    (provider,) = service.home.config.value.providers
    assert (provider.description, provider.models[0].max_input_tokens) == ("Arrived", 2000)
    assert (provider.models[0] if sid else provider).name == "Typed"


def test_a_key_being_typed_is_not_saved_for_an_address_that_has_just_arrived(user, window, service, there):
    open_form(user, window, ("p", None))
    user.type("API key", "sk-meant-for-the-old-address")
    change(there.home, {"api_endpoint": "https://elsewhere.test"})
    there.arrive()
    user.click("Save")
    user.sees("has just been changed to https://elsewhere.test")
    assert service.home.grants.all() == [] and user.find("Endpoint").text() == "https://elsewhere.test"
