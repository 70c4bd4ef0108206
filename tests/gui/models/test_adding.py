"""Presets and Fetch."""

import asyncio

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QApplication

from tests.support.catalog import entry, source
from tests.support.client import KEY, add_provider
from tests.support.upstream import Answer, as_json, error


@pytest.fixture
def home(service):
    return service.home


@pytest.fixture
def page(window):
    return window.open("models")


@pytest.fixture
def form(user, page, service, monkeypatch):
    monkeypatch.setattr(service, "fetch_models", None)  # Presets have real addresses, and nothing may be sent there.
    user.click("Add provider")
    return user.until(lambda: page.pane.form)


@pytest.fixture
def fetch(user, page, home):
    def open_dialog(says="ticked"):
        page.spawn(page.commands.fetch(home.config.value.providers[0].id))
        user.sees(says)
        return user.front

    return open_dialog


def listing(upstream, *entries, otherwise=error(404, "Not found")):  # noqa: B008
    upstream.answer = lambda seen: as_json({"data": entries}) if seen.path == "/v1/models" else otherwise


def rows(dialog):
    items = map(dialog.list.topLevelItem, range(dialog.list.topLevelItemCount()))
    return [[item.text(index) for index in range(item.columnCount())] for item in items if not item.isHidden()]


def saved(home):
    return [model.id for _, model in home.config.value.all_models()]


@pytest.mark.parametrize(("typed", "name"), [(" GROQ", "Groq"), ("bigmodel.cn/api/cod", "Zhipu Coding Plan (China)")])
def test_a_preset_is_searched_by_name_or_address_and_picked_by_return(qtbot, user, form, home, typed, name):
    user.type("Preset", typed)
    qtbot.keyClick(user.until(QApplication.activePopupWidget), Qt.Key.Key_Return)
    user.until(lambda: not asyncio.all_tasks())
    assert form.name.raw == form.presets.choice.currentText() == name
    assert form.endpoint.raw.startswith("https://") and home.config.value.providers == []


def test_its_documentation_opens_on_request(user, form, monkeypatch):
    monkeypatch.setattr(QDesktopServices, "openUrl", (opened := []).append)
    assert not user.find("Documentation")
    user.choose("Preset", "Groq")
    user.click("Documentation")
    assert opened == ["https://console.groq.com/docs/models"]


def test_a_part_in_braces_is_asked_for_and_never_saved(user, form, home):
    user.choose("Preset", "Cloudflare Workers AI")
    user.type("Cloudflare account id", "a/../b")
    assert not form.is_valid() and "Replace {cloudflare_account_id} in the address" in user.text()
    user.type("Cloudflare account id", " Abc123 ")
    assert form.endpoint.raw == "https://api.cloudflare.com/client/v4/accounts/Abc123/ai/v1" and form.is_valid()
    user.choose("Preset", "Ollama")
    assert not user.find("Cloudflare account id")


def test_azure_asks_for_its_resource_and_then_for_deployment_names(user, form, home):
    user.choose("Preset", "Azure OpenAI")
    user.type("Resource name", "https://Mine.openai.azure.com/")
    user.click("Save")
    user.sees("Azure does not list your deployments")
    user.click("Add")
    user.sees("This cannot be empty.")
    user.type("Deployment names", " gpt-5\r\n\r\nprod-chat，gpt-5 ")
    user.click("Add")
    user.until(lambda: saved(home) == ["gpt-5", "prod-chat"])
    assert home.config.value.providers[0].api_endpoint == "https://mine.openai.azure.com/openai/v1"


@pytest.mark.parametrize("answer", ["Add", "Cancel"])
def test_the_endpoint_moves_to_v1_once_the_user_agrees(user, fetch, home, upstream, answer):
    listing(upstream, "m", otherwise=Answer([b"<!doctype html>"]))
    add_provider(home, upstream.origin)
    fetch(f"{upstream.origin} serves no API, but {upstream.url} does.")
    user.click(answer)
    user.until(lambda: user.front is user.window and not asyncio.all_tasks())
    [provider] = home.config.value.providers
    assert provider.api_endpoint == (upstream.url if answer == "Add" else upstream.origin)
    assert home.vault.credentials(provider).key == KEY


def test_other_kinds_are_neither_shown_nor_added_unless_asked_for(user, fetch, home, upstream):
    listing(upstream, "m", "talker", "acme-embed", {"id": "old", "lifecycle": "retired"})
    add_provider(home, upstream.url)
    dialog = fetch("1 of 2 ticked")
    assert [row[:2] for row in rows(dialog)] == [["m", "Added"], ["talker", ""]]
    user.click(everything := "Show embedding, speech, image and retired models (2)")
    assert [row[1] for row in rows(dialog)] == ["Not for chat", "Added", "Retired", ""]
    user.click("Tick all")
    user.sees("3 of 4 ticked")
    user.click(everything)
    user.click("Add")
    user.until(lambda: saved(home) == ["m", "talker"])


def test_fetching_again_follows_a_model_that_was_reloaded_with_a_larger_window(user, fetch, home, upstream):
    add_provider(home, upstream.url)
    for window in (4096, 65_536):
        listing(upstream, {"id": "m", "max_model_len": window})
        assert rows(fetch())[0][:2] == ["m", "Changed"]
        user.click("Add")
        user.until(lambda: user.front is user.window and not asyncio.all_tasks())
        assert home.knowledge.describe_models()[0]["contextWindow"] == window
    assert rows(fetch())[0][:2] == ["m", "Added"]


def test_the_catalogues_facts_are_shown_and_only_the_lists_are_saved(user, fetch, home, upstream):
    known = entry(200_000, 50_000, reasoning=True, cost={"input": 0.075, "output": 1200}, release_date="2026-01-02")
    home.catalog.replace(source(maker=("https://maker.test", {"known": known | {"canonical_model_id": "maker/known"}})))
    listing(upstream, {"id": "m"}, {"id": "known", "context_length": 150_000})
    add_provider(home, upstream.url)
    assert rows(fetch()) == [
        ["known", "", "100k", "50k", "Tools · Thinking", "$0.075 / $1200", "2026-01-02"],
        ["m", "Added", "?", "?", "Tools", "", ""],
    ]
    user.click("Add")
    _, model = user.until(lambda: home.config.value.find("known"))
    assert (model.context_window, model.max_input_tokens, model.max_output_tokens) == (150_000, None, None)
    assert (model.price, model.capabilities.reasoning, model.source_of("contextWindow")) == (None, False, "listed")


def test_fetching_again_shows_what_is_new_and_gone_and_deletes_nothing(user, fetch, home, upstream):
    listing(upstream, "m", "a")
    add_provider(home, upstream.url)
    fetch().reject()
    listing(upstream, "a", "b")
    dialog = fetch("Since last time: 1 new, 1 gone")
    assert [row[:2] for row in rows(dialog)] == [["b", "New"], ["m", "Gone"], ["a", ""]]
    user.click("Add")
    user.until(lambda: saved(home) == ["m", "b", "a"])
