import asyncio
import json
import os
import sys
import time
from pathlib import Path

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QPushButton

from addi_desktop.config.home import Home
from addi_desktop.config.state import Lesson
from addi_desktop.config.types import Model
from tests.support.client import KEY, add_provider, teach
from tests.support.upstream import as_json, error

URL = "https://api.example.test/v1"


@pytest.fixture
def home(service):
    return service.home


@pytest.fixture
def page(window):
    return window.open("models")


def titles(page):
    return [row.title for row in page.tree.shown_rows()]


def select(user, page, title, modifier=Qt.KeyboardModifier.NoModifier):
    user.until(lambda: title in titles(page))
    place = page.tree.visualItemRect(page.tree.findItems(title, Qt.MatchFlag.MatchRecursive)[0]).center()
    user.qtbot.mouseClick(page.tree.viewport(), Qt.MouseButton.LeftButton, modifier, pos=place)


def open_form(user, page, title):
    select(user, page, title)
    return user.until(lambda: page.pane.form and page.pane.form.title.text() == title and page.pane.form)


def models(home):
    return [model for _, model in home.config.value.all_models()]


def test_first_run_leads_from_nothing_to_a_connected_editor(user, home, upstream):
    base = {"win32": "", "darwin": "Library/Application Support"}.get(sys.platform, ".config")  # APPDATA is the home.
    folder = Path.home() / base / "Code/User"
    folder.mkdir(parents=True)
    listed = {"id": "big", "context_length": 200_000, "architecture": {"input_modalities": ["image"]}}
    upstream.script(as_json({"data": [listed, *({"id": f"small-{n}"} for n in range(20))]}))
    user.click("Add provider")
    user.type("Name", " Acme ")
    user.type("Endpoint", f"  {upstream.url}/chat/completions/ ")
    user.type("API key", f"Bearer {KEY}\n")
    user.click("Save")
    user.sees("0 of 21 ticked")
    user.type("Search models", "BIG")
    user.click("Tick all")
    user.click("Add")
    user.click("Connect…")
    user.click("Connect")
    user.sees("Connected")
    assert (upstream.requests[0].path, upstream.requests[0].headers["authorization"]) == ("/v1/models", f"Bearer {KEY}")
    (entry,) = json.loads((folder / "chatLanguageModels.json").read_text())[0]["models"]
    assert (entry["id"], entry["vision"], entry["maxInputTokens"] + entry["maxOutputTokens"]) == ("big", True, 200_000)


def test_a_failed_fetch_says_why_and_can_be_tried_again(user, page, home, upstream):
    upstream.script(error(401, f"<b>Invalid API key</b> {KEY}"), as_json({"data": [{"id": "m"}, {"id": "new"}]}))
    add_provider(home, upstream.url)
    open_form(user, page, "Acme")
    user.click("Fetch models…")
    user.sees("<b>Invalid API key</b> sk-t***9f2e")
    user.click("Try again")
    user.sees("1 of 2 ticked")
    user.click("Add")
    user.until(lambda: [model.id for model in models(home)] == ["m", "new"])


def test_a_preset_fills_the_form_but_keeps_a_typed_name(user, page):
    user.click("Add provider")
    user.choose("Preset", "DeepSeek")
    user.choose("Preset", "Zhipu (China)")
    assert (page.pane.form.name.raw, page.pane.form.type.raw) == ("Zhipu (China)", "zhipu-ai")
    user.type("Name", "Mine")
    user.choose("Preset", "Ollama")
    assert (page.pane.form.name.raw, page.pane.form.endpoint.raw) == ("Mine", "http://localhost:11434/v1")


def test_errors_show_inline_and_nothing_is_saved(user, page, service):
    user.click("Add provider")
    user.type("Endpoint", f"localhost:{service.host.port}/v1")
    user.click("Advanced")
    user.type("Extra body", "{oops")
    user.click("Advanced")
    user.click("Save")
    user.sees("This cannot be empty.")
    assert "is Addi's own address" in user.text()
    user.type("Name", "x")
    user.type("Endpoint", URL)
    user.click("Save")
    user.sees("invalid JSON at line 1")
    assert service.home.config.value.providers == []


def test_limits_are_read_as_typed_and_unknown_ones_are_assumed(user, page, home):
    add_provider(home, URL)
    open_form(user, page, "Acme")
    user.press(page.tree, "Ctrl+N")
    user.type("Model id", "gpt-x")
    user.type("Input limit", "1M")
    user.type("Output limit", "?")
    user.click("Vision")
    assert [page.pane.form.facts.sources[name].text() for name in ("maxInputTokens", "maxOutputTokens")] == [
        "typed",
        "assumed",
    ]
    user.click("Save")
    user.sees("Saved")
    model = models(home)[1]
    assert (model.max_input_tokens, model.max_output_tokens, model.capabilities.image_input) == (1_000_000, None, True)
    assert (model.family, model.version, page.tree.selected[0][1]) == ("Addi", "1.0.0", model.sid)
    assert page.pane.form.facts.fields["maxOutputTokens"].widget.placeholderText() == "8,192"


@pytest.mark.parametrize(
    ("answer", "name", "showing"), [("Save", "New", "b"), ("Discard", "", "b"), ("Cancel", "", "a")]
)
def test_typed_text_is_not_lost_without_asking(user, page, home, answer, name, showing):
    add_provider(home, URL, "a", "b")
    open_form(user, page, "a")
    user.type("Name", "New")
    select(user, page, "b")
    user.sees("Save the changes to a?")
    user.click(answer)
    user.until(lambda: page.pane.form.id.raw == showing and page.tree.selected == [page.pane.form.ref])
    assert models(home)[0].name == name
    assert page.is_dirty == (answer == "Cancel")


def test_a_change_from_elsewhere_reaches_a_clean_form_but_not_typed_text(user, page, home):
    provider = add_provider(home, URL)
    form = open_form(user, page, "m")
    home.save_models(provider.id, [provider.models[0].model_copy(update={"name": "Outside"})])
    user.until(lambda: form.facts.fields["name"].raw == "Outside")
    user.type("Name", "Mine")
    home.save_models(provider.id, [provider.models[0].model_copy(update={"name": "Again"})])
    user.until(lambda: "Again" in titles(page))
    assert form.facts.fields["name"].raw == "Mine"


def test_the_key_is_masked_until_its_owner_asks(user, page, home):
    add_provider(home, URL, extra_header={"X-Api-Key": "header-secret"})
    form = open_form(user, page, "Acme")
    assert (form.keys.rows[0].input.box.text(), form.headers.raw) == ("", "X-Api-Key: ****")
    assert form.keys.rows[0].input.box.placeholderText().startswith("sk-t***9f2e")
    user.click("Show")
    user.until(lambda: form.keys.rows[0].input.box.displayText() == KEY)
    assert (form.headers.raw, form.is_dirty) == ("X-Api-Key: header-secret", False)


def test_a_saved_key_moves_to_another_host_only_on_request(user, page, home, system_keyring):
    add_provider(home, URL)
    form = open_form(user, page, "Acme")
    user.type("Endpoint", "https://other.example.test/v1")
    user.click("Save")
    user.sees("belong to https://api.example.test:443")
    user.click("Show")
    user.until(lambda: form.key.raw[0].text == KEY)
    user.click("Save")
    user.sees("Saved")
    assert [name.split()[-1] for name in system_keyring.entries()] == ["https://other.example.test:443"]


def test_quick_edit_and_removal_of_the_key(user, page, home, system_keyring):
    provider = add_provider(home, URL)
    open_form(user, page, "Acme")
    user.press(page.tree, "Ctrl+K")
    user.sees("Paste the key for Acme")
    user.type("API key", " second-key \n")
    user.click("OK")
    user.until(lambda: next(page.tree.shown_rows()).detail == "****-key")
    assert home.vault.credentials(provider).key == "second-key"
    user.click("Remove")
    user.click("Save")
    user.sees("Saved")
    assert system_keyring.entries() == {}


def test_delete_can_be_undone_until_it_is_final(user, page, home, system_keyring):
    provider = add_provider(home, URL)
    open_form(user, page, "Acme")
    user.press(page.tree, "Del")
    user.sees("Deleted Acme.")
    assert titles(page) == [] and page.pane.form is None
    user.press(page.tree, "Ctrl+Z")
    user.until(lambda: home.config.value.providers == [provider])
    assert home.vault.credentials(provider).key == KEY
    open_form(user, page, "Acme")
    user.press(page.tree, "Del")
    user.until(lambda: user.find("Undo"))
    user.click("Dismiss")
    user.until(lambda: not system_keyring.entries())


def test_duplicate_hide_and_copy_id(user, page, home):
    add_provider(home, URL)
    open_form(user, page, "Acme")
    user.press(page.tree, "Ctrl+D")
    user.until(lambda: page.pane.form.title.text() == "Acme copy")
    user.press(page.tree, "Ctrl+C")
    user.until(lambda: QApplication.clipboard().text() == "m@acme-copy")
    user.press(page.tree, "Space")
    user.until(lambda: [model.is_user_selectable for model in models(home)] == [True, False])
    assert home.vault.credentials(home.config.value.providers[1]).key == KEY


def test_showing_a_provider_again_leaves_hidden_what_was_hidden_before(user, page, home):
    def space(expected):
        user.press(page.tree, "Space")
        user.until(lambda: "".join(model.id for model in models(home) if model.is_user_selectable) == expected)
        user.until(lambda: not asyncio.all_tasks())

    add_provider(home, URL, *"abcd")
    open_form(user, page, "a")
    select(user, page, "b", Qt.KeyboardModifier.ControlModifier)
    space("cd")
    open_form(user, page, "Acme")
    space("")
    space("cd")
    space("")
    open_form(user, page, "a")
    space("a")


def test_that_is_remembered_over_a_restart(home):
    provider = add_provider(home, URL, *"ab")
    home.set_visible([(provider.id, provider.models[0].sid)], False)
    home.set_visible([(provider.id, None)], False)
    (again := Home(home.paths)).set_visible([(provider.id, None)], True)
    assert [model.is_user_selectable for model in models(again)] == [False, True]


def test_the_form_follows_how_many_are_selected(user, page, home):
    add_provider(home, URL, *"abcde")
    open_form(user, page, "a")
    select(user, page, "e", Qt.KeyboardModifier.ShiftModifier)
    user.sees("5 models selected")
    assert not user.find("Model id")
    select(user, page, "d", Qt.KeyboardModifier.ShiftModifier)
    user.sees("4 models selected")
    user.type("Search", "b")
    user.until(lambda: user.find("Model id"))
    assert page.tree.selected == [page.pane.form.ref]


@pytest.mark.parametrize(("answer", "limit", "count"), [("Save", 5000, 3), ("Discard", None, 3), ("Cancel", None, 1)])
def test_selecting_more_first_settles_what_was_typed_for_one(user, page, home, answer, limit, count):
    add_provider(home, URL, *"abc")
    open_form(user, page, "a")
    user.type("Input limit", "5k")
    select(user, page, "c", Qt.KeyboardModifier.ShiftModifier)
    user.sees("Save the changes to a?")
    user.click(answer)
    user.until(lambda: len(page.tree.selected) == count == len(page.pane.form.refs))
    assert [model.max_input_tokens for model in models(home)] == [limit, None, None] and "Saved" not in user.text()


@pytest.mark.parametrize(
    ("by", "target", "expected"),
    [
        ("none", "both", "z b A y c"),
        ("name", "both", "y c z A b"),
        ("name", "providers", "y c z b A"),
        ("input", "models", "z A b y c"),
        ("input", "both", "y c z A b"),
        ("output", "both", "z b A y c"),
    ],
)
def test_sorting(user, page, home, by, target, expected):
    def model(name, *limits):
        return Model(id=name, max_input_tokens=limits[0], max_output_tokens=limits[1])

    add_provider(home, URL, model("b", 1, 9), model("A", 2, 1), name="z")
    add_provider(home, URL, model("c", 3, 5), name="y")
    home.set_settings(sort_by=by, sort_target=target)
    page.refresh()
    assert titles(page) == expected.split()


def test_search_looks_at_providers_and_models(user, page, home):
    add_provider(home, URL, "fast", "slow")
    add_provider(home, URL, "Fastest", name="Other")
    page.refresh()
    user.type("Search", " FAST ")
    assert titles(page) == ["Acme", "fast", "Other", "Fastest"]
    user.type("Search", "acme slow")
    assert titles(page) == ["Acme", "slow"]


def test_lessons_are_listed_and_can_be_forgotten_one_at_a_time(user, page, home):
    add_provider(home, URL)
    evidence = {"words": "<b>No</b> top_p", "learned": time.time() - 3 * 86_400, "when": {"streamed": False}}
    stored = [Lesson(quirk="window", value=32_000), Lesson(quirk="drop:top_p", **evidence)]
    teach(home, "m", *stored, Lesson(quirk="short_ids", suspected=True))
    form = open_form(user, page, "m")
    for text in ("Leave out top_p", "Learned 3 days ago · not streamed", "“<b>No</b> top_p”", "not yet tested"):
        user.sees(text)
    assert "short" not in user.text()
    assert form.facts.sources["maxInputTokens"].text() == "learned"
    form.lessons.findChild(QPushButton).click()
    user.until(lambda: "context window is" not in user.text())
    user.sees("Leave out top_p")  # The rows are built anew, and shown a moment later.
    assert form.facts.sources["maxInputTokens"].text() == "assumed"


def test_without_a_keyring_a_key_file_is_offered(no_keyring, user, home, upstream):
    user.sees("No keyring was found")
    user.click("Add provider")
    user.type("Name", "Acme")
    user.type("Endpoint", upstream.url)
    user.type("API key", KEY)
    user.click("Save")
    user.type("Passphrase", "correct horse")
    user.type("Once more", "correct hoarse")
    user.click("OK")
    user.sees("The two entries differ.")
    user.type("Once more", "correct horse")
    user.click("OK")
    user.until(lambda: upstream.requests)
    assert upstream.requests[0].headers["authorization"] == f"Bearer {KEY}"
    assert not any(KEY.encode() in f.read_bytes() for f in Path(os.environ["ADDI_HOME"]).rglob("*") if f.is_file())


def test_fetching_fills_in_what_a_saved_model_lacks(user, page, home, upstream):
    listed = {"context_length": 32_000, "max_output_tokens": 2000, "input_modalities": ["image"]}
    upstream.script(as_json({"data": [{"id": "bare", **listed}, {"id": "typed", **listed}]}))
    add_provider(home, upstream.url, "bare", Model(id="typed", max_input_tokens=5000))
    open_form(user, page, "Acme")
    user.click("Fetch models…")
    user.sees("2 of 2 ticked")
    user.click("Add")
    user.until(lambda: home.knowledge.describe_models()[0]["imageInput"])
    assert [(m["maxInputTokens"], m["maxOutputTokens"]) for m in home.knowledge.describe_models()] == [
        (30_000, 2000),
        (5000, 2000),
    ]


@pytest.mark.parametrize(
    ("field", "text", "cause"),
    [
        ("Extra headers", "X-Other-Key: ****", "No value is saved"),
        ("Extra body", '{"auth": [{"api_key": "abcdefghijk"}]}', "auth looks like a secret"),
        ("Key variable", "gsk_abcdef1234567890ABCDEF", "Enter the name"),
    ],
)
def test_a_slip_neither_loses_a_secret_nor_saves_one_in_clear(user, page, home, system_keyring, field, text, cause):
    add_provider(home, URL, extra_header={"X-Api-Key": "header-secret"})
    entries = system_keyring.entries()
    open_form(user, page, "Acme")
    user.type(field, text)
    user.click("Save")
    user.sees(cause)
    assert system_keyring.entries() == entries


def test_what_the_keyring_has_lost_shows_in_the_tree_and_the_forms(user, window, home, system_keyring):
    model = Model(id="m", extra_header={"X-Auth": "secret"})
    provider = add_provider(Home(home.paths), "https://api.example.test/v1", model)
    system_keyring.path.unlink()
    page = window.open("models")
    user.until(lambda: [row.detail for row in page.tree.shown_rows()][:1] == ["needs key"])
    for sid in (provider.models[0].sid, None):
        page.spawn(page.pane.edit((provider.id, sid)))
        user.until(lambda sid=sid: page.pane.form and page.pane.form.ref[1] == sid)
        user.sees("Needs key. Missing on this computer: API key, X-Auth.")
    assert "saved" not in page.pane.form.keys.rows[0].input.box.placeholderText()
    user.type("API key", "sk-entered-again")
    user.click("Save")
    user.sees("Needs key. Missing on this computer: X-Auth.")


def test_saving_a_provider_that_was_deleted_elsewhere_brings_it_back_whole(user, page, home, tmp_path):
    home.config.use_folder(tmp_path)
    provider = add_provider(home, URL, "m", "n")
    form = open_form(user, page, "Acme")
    user.type("Description", "Mine")
    with home.config.edit() as config:
        config.providers.clear()
    user.until(lambda: titles(page) == [])
    user.click("Save")
    user.until(lambda: not form.is_dirty)
    assert home.config.value.providers == [provider.model_copy(update={"description": "Mine"})]
    assert home.vault.credentials(provider).key == KEY


def test_a_secret_in_the_address_is_hidden_and_follows_to_a_new_host_only_once_shown(user, page, home):
    add_provider(home, f"{URL}?code=secret-0123456789", key="")
    form = open_form(user, page, "Acme")
    assert form.endpoint.raw == f"{URL}?code=****"
    user.type("Endpoint", "https://other.test/v1?code=****")
    user.click("Save")
    user.sees("The saved secrets belong to")
    user.click("Show")
    user.until(lambda: form.endpoint.raw == "https://other.test/v1?code=secret-0123456789")
