import asyncio
import gc
import threading

import pytest
from PySide6.QtCore import Qt

from addi_desktop.config.types import Model
from addi_desktop.llm.routing.retry import Patience
from addi_desktop.verify import prober
from tests.support.client import add_provider
from tests.support.upstream import Answer, error, says
from tests.verify.provider import Fake

LIMITS = ("maxInputTokens", "maxOutputTokens")
VERIFY = "Verify && Detect"


@pytest.fixture
def edit(user, window, service, upstream, monkeypatch):
    """Saves models, and opens the form of the first."""
    monkeypatch.setattr(prober, "PATIENCE", Patience(0, 0, 0))

    def open_form(answer, *models):
        upstream.answer = answer
        provider, page = add_provider(service.home, upstream.url, *models), window.open("models")
        page.refresh()
        page.spawn(page.pane.edit((provider.id, provider.models[0].sid)))
        return user.until(lambda: page.pane.form)

    return open_form


def stored(service):
    return [model for _, model in service.home.config.value.all_models()]


def test_unsaved_values_are_verified_and_the_form_is_filled_in(user, edit, service, upstream):
    form = edit(Fake(listed={"id": "new", "context_length": 100_000}, tools=says("<b>No</b>")))
    user.type("Model id", "new")
    user.click(VERIFY)
    user.sees("Unsaved changes")
    user.until(lambda: form.facts.fields["maxInputTokens"].raw == "91,808")
    user.sees("Output limit 8,192 (measured). The provider answered")
    assert "<b>No</b>" in user.text() and "Tokens used" in user.text()
    assert [form.facts.sources[name].text() for name in LIMITS] == ["listed", "measured"]
    assert (upstream.requests[0].body["model"], stored(service)[0].id) == ("new", "m")
    user.click("Save")
    (model,) = user.until(lambda: [model for model in stored(service) if model.id == "new"])
    assert (model.context_window, model.capabilities.image_input, model.capabilities.tool_calling) == (
        100_000,
        True,
        False,
    )
    assert model.origins["imageInput"].source == "measured"


def test_a_run_that_only_confirms_the_values_can_still_be_saved(user, edit, service):
    edit(Fake(None), Model(id="m", capabilities={"imageInput": True}))
    user.click(VERIFY)
    user.sees("is accepted")
    user.click("Save")
    user.until(lambda: stored(service)[0].source_of("toolCalling") == "measured")


@pytest.mark.parametrize(("answer", "limits"), [("Replace", ["91,808", "8,192"]), ("Keep mine", ["98,000", "2,000"])])
def test_a_typed_limit_is_replaced_only_with_consent(user, edit, answer, limits):
    form = edit(Fake(listed={"context_length": 100_000}))
    user.type("Output limit", "2k")
    user.click(VERIFY)
    user.sees("Output limit: you typed 2,000, and 8,192 was found.")
    user.click(answer)
    assert [form.facts.fields[name].raw for name in LIMITS] == limits
    assert "you typed" not in user.text()


def test_stopping_hangs_up_and_changes_nothing(user, edit, upstream):
    form = edit(Fake(tools=Answer([threading.Event()])))
    user.click(VERIFY)
    user.until(lambda: upstream.requests and b"get_weather" in upstream.requests[-1].raw)
    user.sees("Running…")
    user.click("Stop")
    user.sees("Cancelled")
    user.until(upstream.requests[-1].hung_up.is_set)
    assert user.find(VERIFY) and not form.is_dirty


def test_leaving_the_form_hangs_up(user, edit, upstream, window):
    edit(Fake(plain=Answer([threading.Event()])))
    user.click(VERIFY)
    user.until(lambda: upstream.requests)
    window.page.spawn(window.page.pane.edit(None))
    user.until(upstream.requests[0].hung_up.is_set)


def test_findings_are_not_given_to_another_model(user, edit):
    go_on = threading.Event()
    form = edit(Fake(thinking=Answer([go_on, *says("No").parts])))
    user.click(VERIFY)
    user.type("Model id", "other")
    go_on.set()
    user.sees("no longer names m")
    assert form.facts.fields["maxOutputTokens"].raw == ""


def test_garbage_is_collected_on_the_windows_thread_alone(user, edit):
    """A run allocates on the service's thread while the window discards widgets, and freeing those there deadlocks."""
    edit(Fake())
    threads = []
    gc.callbacks.append(lambda phase, info: threads.append(threading.current_thread()))
    try:
        user.click(VERIFY)
        user.sees("is accepted")
        kept = [[] for _ in range(10_000)]
        user.window.context.poke()
        user.until(lambda: threads and kept)
    finally:
        gc.callbacks.pop()
    assert set(threads) == {threading.main_thread()}


def test_a_failure_shows_its_remedy(user, edit):
    form = edit(lambda seen: error(401, "Incorrect API key"))
    user.click(VERIFY)
    user.sees("Check the API key")
    user.until(lambda: user.find(VERIFY))
    assert not form.is_dirty


@pytest.mark.parametrize("consent", [False, True])
def test_a_whole_provider(user, edit, service, upstream, window, consent):
    fake, gone = Fake(), error(404, "The model does not exist")
    models = Model(id="m", max_output_tokens=100), "gone", "b", Model(id="hidden", is_user_selectable=False)
    edit(lambda seen: gone if b'"gone"' in seen.raw else fake(seen), *models)
    before = stored(service)
    window.page.commands.verify.trigger()
    user.sees("Ticked: 3")
    assert not upstream.requests
    user.click("Start")
    user.until(lambda: user.find("Save"))
    rows = [user.front.list.topLevelItem(index) for index in range(4)]
    assert [row.text(2) for row in rows] == ["Passed", "Failed · unknown model", "Passed", ""]
    assert rows[0].foreground(2) != rows[1].foreground(2) and user.front.list.currentItem() is rows[1]
    user.sees("2 passed\n1 failed")
    user.sees("Check the model id")
    if consent:
        user.click("Also replace the typed limits that differ (1)")
    user.click("Save")
    user.until(lambda: stored(service)[2].max_output_tokens)
    assert [model.max_output_tokens for model in stored(service)] == [8192 if consent else 100, None, 8192, None]
    assert [model.is_verified for model in stored(service)] == [True, False, True, False]
    user.click("Undo")
    user.until(lambda: stored(service) == before)


def test_verify_all_says_what_it_may_cost_and_gives_its_room_to_the_list(user, edit, upstream, window):
    price = {"input": 10, "output": 100}
    dear = (
        Model(id="a", price=price),
        Model(id="b", price=price | {"currency": "CNY"}, capabilities={"reasoning": True}),
    )
    edit(Fake(), *dear, *(f"unknown-{number}" for number in range(42)))
    user.press(window.sidebar, "F6")
    user.sees("Ticked: 44, about 45,000 tokens. That costs about $0.03 + ¥0.13, or up to $1.12 + ¥1.12")
    table = user.front.list
    assert "for lack of a price: 42." in user.text() and table.height() > user.front.height() * 0.6
    table.topLevelItem(1).setCheckState(0, Qt.CheckState.Unchecked)
    user.sees("Ticked: 43, about 43,000 tokens. That costs about $0.03, or")
    user.click("Tick none")
    assert not user.find("Start") and not upstream.requests


@pytest.mark.parametrize("moves", [False, True])
def test_findings_are_not_dropped_unasked_nor_saved_for_another_address(user, edit, service, window, moves):
    provider = edit(Fake()).provider
    window.page.commands.verify.trigger()
    user.click("Start")
    user.until(lambda: user.find("Save"))
    if moves:
        with service.home.config.edit() as config:
            config.provider(provider.id).api_endpoint = "https://other.example.test/v1"
    user.click("Cancel")
    user.sees("Save what has been found so far?")
    user.click("Save")
    user.until(lambda: user.front is window and not asyncio.all_tasks())
    assert stored(service)[0].is_verified != moves
