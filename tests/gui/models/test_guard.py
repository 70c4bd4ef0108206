import pytest

from addi_desktop.config.types import Model
from addi_desktop.llm.filters.guard import preview
from tests.support.client import add_provider

GUARD = "Keep matching text out of replies"


@pytest.fixture
def edit(user, window, service, upstream):
    def open_form(**fields):
        provider, page = add_provider(service.home, upstream.url, Model(id="m", **fields)), window.open("models")
        page.spawn(page.pane.edit((provider.id, provider.models[0].sid)))
        return user.until(lambda: page.pane.form)

    return open_form


def marked(box):
    return [mark.cursor.selectedText() for mark in box.extraSelections()]


def saved(user, service):
    user.click("Save")
    user.sees("Saved")
    return service.home.find("m")[1]


def test_the_test_area_follows_what_is_typed(user, edit, service):
    edit()
    user.click(GUARD)
    user.sees("Matches: 2")
    user.type("Patterns", "\nCALL (?<tool>\\w+)")
    user.type("Tool name group", "1")
    user.type("Flags", " GI ")
    user.type("Sample reply", "😀 Well, call read_file now")
    user.sees("Tool name: read_file")
    assert marked(user.find("Sample reply")) == ["call read_file", "read_file"]
    assert user.find("Client receives").toPlainText() == "😀 Well, "
    assert "Pattern 2 matches" in user.text() and "forcing the tool read_file" in user.text()
    user.choose("On a match", "Stop the reply")
    user.sees("The reply ends there.")
    assert user.find("Client receives").toPlainText().endswith("stopped this reply.]")
    assert saved(user, service).capabilities.scrub_settings.model_dump() == {
        "enabled": True,
        "patterns": ["CALL (?<tool>\\w+)"],
        "strategy": "stop",
        "flags": "gi",
        "toolNameGroup": 1,
    }


def test_a_syntax_error_is_pointed_at_and_not_saved(user, edit, service):
    form = edit()
    user.click(GUARD)
    user.type("Patterns", "fine\nab[cd")
    user.sees("pattern 2 has an error at character 3: this bracket is never closed")
    user.until(lambda: marked(user.find("Patterns")) == ["["])
    assert not form.is_valid()
    user.type("Patterns", "fine")
    user.type("Flags", "x")
    user.sees("flags may only be")
    assert not form.is_valid()


def test_a_slow_pattern_is_named_while_the_window_goes_on(user, edit, monkeypatch):
    monkeypatch.setattr(preview, "SECONDS", 0.2)
    edit()
    user.click(GUARD)
    user.type("Patterns", "(a|aa)+(?=b)")
    user.type("Sample reply", "a" * 60)
    user.sees("pattern 1 takes too long: (a|aa)+(?=b)")
    user.type("Sample reply", "aab")
    user.sees("Matches: 1")
    assert "too long" not in user.text()


def test_a_ready_pattern_brings_its_group_and_sample(user, edit):
    edit()
    user.click(GUARD)
    menu = user.find("Add a ready pattern").menu()
    menu.aboutToShow.emit()
    menu.actions()[1].trigger()
    user.sees("Tool name: read_file")
    assert "<function=" in user.find("Sample reply").toPlainText()


def test_rescue_can_be_switched_off_and_an_unused_guard_is_not_stored(user, edit, service):
    edit()
    user.click("Turn printed tool calls into real ones")
    model = saved(user, service)
    assert (model.rescue_tool_calls, model.capabilities.scrub_settings) == (False, None)


def test_imported_settings_survive_being_switched_off(user, edit, service):
    form = edit(capabilities={"scrubSettings": {"enabled": True, "patterns": ["a\nb", "("], "future": 1}})
    user.type("Sample reply", "x")
    assert not form.is_dirty
    user.click(GUARD)
    settings = saved(user, service).capabilities.scrub_settings
    assert (settings.enabled, settings.patterns, settings.future) == (False, ["a\\nb", "("], 1)
