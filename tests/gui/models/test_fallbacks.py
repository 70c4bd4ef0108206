import pytest

from addi_desktop.config.types import Model
from tests.gui.models.test_page import open_form
from tests.support.catalog import know
from tests.support.client import add_provider
from tests.support.links import change, meant, ref_of

URL = "https://api.example.test/v1"


@pytest.fixture
def home(service):
    add_provider(service.home, URL, Model(id="m", name="Main"), name="A", id="a")
    add_provider(service.home, URL, "other", "maker/M", name="B")
    return service.home


@pytest.fixture
def page(home, window):
    return window.open("models")


def offers(fallbacks):
    fallbacks.menu.aboutToShow.emit()
    return {action.text(): action for action in fallbacks.menu.actions() if action.text()}


def test_add_reorder_and_remove_by_keyboard(user, page, home):
    add_provider(home, URL, "m", name="Off", enabled=False)
    fallbacks = open_form(user, page, "Main").fallbacks
    assert list(offers(fallbacks)) == ["The same model elsewhere", "maker/M · B", "B"] and fallbacks.raw == []
    offers(fallbacks)["maker/M · B"].trigger()
    menu = offers(fallbacks)["B"].menu()
    for _ in range(2):
        menu.aboutToShow.emit()
    (other,) = menu.actions()
    other.trigger()
    user.press(fallbacks.list, "Alt+Up")
    user.click("Save")
    user.sees("Saved")
    assert meant(home.config.value) == {"A/m": ["B/other", "B/maker/M"]}
    user.press(fallbacks.list, "Del")
    user.click("Save")
    user.until(lambda: meant(home.config.value) == {"A/m": ["B/maker/M"]})


def test_the_catalogue_finds_the_same_model_under_another_id(home):
    know(home, "seer-2")
    add_provider(home, URL, "seer-2-20260101", "seer-3", name="C")
    assert [m.id for _, m in home.knowledge.same_elsewhere(home.find("m")[0], "seer-2")] == ["seer-2-20260101"]


def test_an_unsaved_choice_does_not_pass_to_a_model_that_took_its_id(user, page, home):
    fallbacks = open_form(user, page, "Main").fallbacks
    offers(fallbacks)["maker/M · B"].trigger()
    change(home, "maker/M", id="renamed")
    add_provider(home, URL, "maker/M", name="C")
    user.click("Save")
    user.until(lambda: home.find("m")[1].fallbacks)
    assert meant(home.config.value) == {"A/m": ["B/renamed"]}
    home.delete([ref_of(home, "renamed")])
    user.until(lambda: fallbacks.raw == [])


def test_a_provider_is_switched_off_in_the_tree_and_on_in_its_form(user, page, home):
    open_form(user, page, "A")
    user.press(page.tree, "Ctrl+Shift+O")
    user.until(lambda: next(page.tree.shown_rows()).detail == "switched off")
    user.until(lambda: not page.pane.form.enabled.raw)
    assert not page.commands.verify.isEnabled()
    user.click("Switched on")
    user.click("Save")
    user.until(lambda: home.config.value.provider("a").enabled and page.commands.verify.isEnabled())
