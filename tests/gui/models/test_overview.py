import time

import pytest

from addi_desktop.activity.records import Record
from tests.gui.models.test_page import open_form
from tests.support.client import add_provider, request
from tests.support.upstream import error, says


@pytest.fixture
def page(user, window, service, upstream, tmp_path):
    add_provider(service.home, upstream.url, "a", "b", name="<b>Acme</b>")
    page = window.open("models")
    user.sees("Three steps")
    service.connections.connect(tmp_path)
    user.sees("No provider is failing.")
    return page


@pytest.fixture
def ask(client, upstream):
    def ask(answer):
        upstream.answer = lambda seen: answer
        client.post("/v1/chat/completions", json=request(model="b"))

    return ask


def test_it_replaces_the_guide_and_is_a_key_away(user, page, ask):
    assert "Three steps" not in user.text()
    ask(says("Hello"))
    user.sees("Requests today\n1\nCost today\n?\nFailed today\n0")
    open_form(user, page, "a")
    user.press(page.tree, "Esc")
    user.click("Unverified: 2")
    user.sees("2 models selected")
    user.click("Overview")
    user.sees("Clients")
    assert not page.tree.selected


def test_a_refused_key_leads_to_a_new_one(user, page, ask, service):
    for _ in range(2):
        ask(error(401, "Incorrect API key"))
    user.sees("<b>Acme</b> · key refused, resting until")
    user.sees("b · key refused\n<b>Acme</b> · just now · 2 times")
    assert "Check the API key" in user.text()
    user.click("Change API key…")
    user.type("API key", "sk-new")
    user.click("OK")
    user.sees("No provider is failing.")


@pytest.mark.parametrize(
    ("failure", "remedy", "title"),
    [(error(404, "model not found"), "Edit model", "b"), (error(402, "Empty"), "Open provider", "<b>Acme</b>")],
)
def test_a_failure_leads_to_its_form(user, page, ask, failure, remedy, title):
    ask(failure)
    user.click(remedy)
    user.until(lambda: page.pane.form and page.pane.form.title.text() == title)


def test_details_open_the_record(user, window, page, ask):
    ask(error(404, "model not found"))
    user.click("Details")
    assert user.until(lambda: window.page.current.selected).code == "unknown_model"


def test_a_client_that_cannot_be_updated_leads_to_its_page(user, window, page, service, tmp_path):
    (tmp_path / "chatLanguageModels.json").write_text("[oops")
    service.home.set_settings(default_input_tokens=5000)
    user.click("Open Clients")
    assert type(window.page).__name__ == "ClientsPage"


def test_a_burst_of_one_failure_is_counted_in_full_and_hides_no_other(user, page, service):
    provider, now = service.home.config.value.providers[0], time.time()
    failed = Record(now - 2, "Codex", "a", "error", provider_id=provider.id, provider="Old name", code="unknown_model")
    for record in (failed, *(failed._replace(time=now - n / 1000, model="b") for n in range(150))):
        service.journal.add(record)
    user.sees("b · unknown model\n<b>Acme</b> · just now · 150 times")
    assert "a · unknown model" in user.text()
