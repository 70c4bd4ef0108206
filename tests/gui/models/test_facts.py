import pytest
from PySide6.QtWidgets import QScrollArea

from addi_desktop.config.types import INPUT, OUTPUT, THINKING, VISION, WINDOW, Model, Origin
from tests.support.catalog import entry, know
from tests.support.client import add_provider, stored_by_0_1_0


@pytest.fixture
def home(service):
    know(service.home)
    return service.home


@pytest.fixture
def edit(user, window, home):
    def open_form(model="m", address="https://relay.example.com/v1"):
        provider, page = add_provider(home, address, model), window.open("models")
        page.refresh()
        page.spawn(page.pane.edit((provider.id, provider.models[0].sid)))
        return user.until(lambda: page.pane.form)

    return open_form


def sources(form):
    return {name: source.text() for name, source in form.facts.sources.items()}


def saved(user, home):
    user.click("Save")
    user.sees("Saved")
    return home.config.value.providers[0].models[0]


@pytest.mark.parametrize("model", [Model(id="m"), stored_by_0_1_0("m")])
def test_saving_stores_only_what_was_changed(user, edit, home, model):
    edit(model)
    before = home.find("m")[1]
    user.click("Streaming")
    assert saved(user, home) == before.model_copy(update={"streaming": False})


def test_open_values_follow_the_id_and_the_catalogue(user, edit, home):
    form = edit("other")
    assert "does not know this model" in user.text() and not user.find("Vision").isChecked()
    user.type("Model id", "M")
    assert set(sources(form).values()) == {"catalogue"} and user.find("Vision").isChecked()
    assert [user.find(name).placeholderText() for name in ("Name", "Input limit")] == ["Seer", "150,000"]
    user.sees("m, as its maker maker serves it · fixed temperature")
    saved(user, home)
    know(home, fields=entry(9100))
    form.refresh()
    assert not (user.find("Vision").isChecked() or form.is_dirty)


def test_a_typed_value_can_go_back_to_its_source(user, edit, home):
    form = edit()
    before = home.find("m")[1]
    user.click("Vision")
    user.type("Context window", "64k")
    user.type("Output limit", "60k")
    assert sources(form)[OUTPUT] == "typed" and "Cut to 32,000, to fit the window." in user.text()
    saved(user, home)
    facts = home.knowledge.facts(*home.find("m")).by_field()
    assert (facts[VISION], facts[WINDOW], facts[THINKING]) == ((False, "typed"), (64_000, "typed"), (True, "catalogue"))
    user.click("Vision: go back to on (catalogue)")
    user.click("Context window: go back to 200,000 (catalogue)")
    user.click("Output limit: go back to 50,000 (catalogue)")
    assert user.find("Vision").isChecked() and saved(user, home) == before


def test_what_was_found_for_one_id_is_not_kept_for_another(user, edit, home):
    model = Model(id="other", context_window=9000, max_input_tokens=8000, max_output_tokens=1000)
    model.origins[INPUT] = Origin(source="measured")
    model.set_tick(VISION, False, Origin(source="listed"))
    form = edit(model)
    before = sources(form)
    user.type("Model id", "m")
    assert [sources(form)[name] for name in (WINDOW, INPUT, VISION, OUTPUT)] == [*["catalogue"] * 3, "typed"]
    user.type("Model id", "other")
    assert sources(form) == before and not form.is_dirty


def test_the_rows_fit_a_small_window(user, edit, window):
    window.resize(960, 540)
    model = stored_by_0_1_0("m").model_copy(update={"name": "Mine", "max_input_tokens": 9000, "context_window": 9000})
    area = edit(model).findChild(QScrollArea)
    user.sees("The typed limits do not fit the window of 9,000 tokens.")
    user.until(lambda: area.widget().width() <= area.viewport().width())
    assert area.widget().minimumSizeHint().width() * 1.1 <= area.viewport().width(), "no room for a wider font"


def test_a_models_own_protocol_is_named(user, edit, home):
    know(home, fields=entry(9000, provider={"npm": "@ai-sdk/anthropic"}))
    edit(address="https://api.maker.example/v1")
    user.sees("m at maker · spoken to over Anthropic Messages")
