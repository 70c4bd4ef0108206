"""Badges, filters, and what is done to many models at once."""

import asyncio

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication

from addi_desktop.config.types import Model, Origin
from addi_desktop.gui.models import tree
from tests.gui.models.test_page import models, open_form, select, titles
from tests.support.client import add_provider, request
from tests.support.upstream import error

SHIFT, LEFT = Qt.KeyboardModifier.ShiftModifier, Qt.MouseButton.LeftButton
SEES = {"imageInput": True}


@pytest.fixture
def home(service):
    return service.home


@pytest.fixture
def page(window, home, upstream):
    a = Model(id="a", context_window=1_000_000, max_output_tokens=900, capabilities=SEES | {"reasoning": True})
    b = Model(id="b", max_output_tokens=900, capabilities=SEES, origins={"imageInput": Origin(source="measured")})
    c = Model(id="c", max_output_tokens=900, is_user_selectable=False, extra_header={"X-Api-Key": "header-secret"})
    add_provider(home, upstream.url, a, b, c, id="One", name="One")
    add_provider(home, "https://two.example.test/v1", "x", "y", id="Two", name="Two")
    page = window.open("models")
    page.refresh()
    return page


def tick(page, text):
    next(choice for choice in page.filters.menu.actions() if choice.text() == text).trigger()


def select_range(user, page, first, last):
    open_form(user, page, first)
    select(user, page, last, SHIFT)
    user.sees("models selected")
    return page.pane.form


def shows(user, page, expected):
    user.until(lambda: " ".join(titles(page)) == expected)


def undo(user, page):
    user.until(lambda: not asyncio.all_tasks())
    user.press(user.window.sidebar, "Ctrl+Z")
    user.sees("Undone")


def test_badges_are_painted_and_said_in_words(page):
    rows = {row.title: row.description.splitlines()[-1] for row in page.tree.shown_rows()}
    assert [rows[name] for name in "abc"] == [
        "1M · Tools · Vision · Thinking · Unverified",
        "~128k · Tools · Vision",
        "~128k · Tools · Hidden · Unverified",
    ]

    def badges(name):
        place = page.tree.visualItemRect(page.tree.findItems(name, Qt.MatchFlag.MatchRecursive)[0])
        return page.tree.viewport().grab(place.adjusted(place.width() - 60, 0, 0, 0)).toImage()

    assert badges("a") != badges("b") != badges("x") == badges("y")


@pytest.mark.parametrize(
    ("choices", "expected"),
    [
        (["Vision", "Unverified"], "One a"),
        (["Hidden", "Not hidden"], "One a b Two x y"),
        (["Window of 200k or more"], "One a"),
        (["Hidden", "Thinking"], ""),
    ],
)
def test_filters_combine(user, page, choices, expected):
    for text in choices:
        tick(page, text)
    assert " ".join(titles(page)) == expected and ("of 5 models" if expected else "No model matches") in user.text()
    user.click("Show all models")
    assert len(titles(page)) == 7


def test_failing_models_stay_so_while_they_get_a_fallback(user, page, home, client, upstream):
    upstream.answer = lambda seen: error(404, "model not found")
    for name in "ab":
        client.post("/v1/chat/completions", json=request(model=name))
    tick(page, "Failing")
    shows(user, page, "One a b")
    user.press(page.tree, "Ctrl+A")
    user.click("Add fallback…")
    user.sees("the prompt goes to the model that you pick")
    user.type("Search", "two Y")
    user.click("Add")
    user.sees("Added a fallback to 2 models.")
    assert [model.fallbacks for model in models(home)] == [["y"], ["y"], [], [], []]
    assert titles(page) == ["One", "a", "b"]
    undo(user, page)
    assert not any(model.fallbacks for model in models(home))


def test_mixed_values_are_shown_as_such_and_only_what_is_changed_is_saved(user, page, home):
    form, before = select_range(user, page, "a", "c"), models(home)
    window, output = user.find("Context window"), user.find("Output limit")
    assert (window.text(), window.placeholderText(), output.text()) == ("", "Mixed", "900")
    assert [user.find(name).checkState().name for name in ("Tools", "Vision")] == ["Checked", "PartiallyChecked"]
    for state in ("Checked", "Unchecked", "PartiallyChecked"):
        user.click("Vision")
        assert user.find("Vision").checkState().name == state
    user.type("Context window", "5")
    user.type("Context window", "")
    assert not form.is_dirty
    user.click("Thinking")
    user.click("Output limit: clear for all of them")
    user.type("Input limit", "lots")
    user.type("If it fails", "X, nobody")
    user.click("Save")
    user.sees("No model has the id nobody.")
    assert "Enter a whole number" in user.text() and models(home) == before
    user.type("Input limit", "64k")
    user.type("If it fails", "X, a")
    user.press(page.tree, "Ctrl+S")
    user.sees("Edited 3 models.")
    found = [(m.context_window, m.max_input_tokens, m.max_output_tokens, m.fallbacks) for m in models(home)[:2]]
    assert found == [(1_000_000, 64_000, None, ["x"]), (None, 64_000, None, ["x", "a"])]
    assert [(m.tick("reasoning"), m.tick("imageInput")) for m in models(home)[1:3]] == [(True, True), (True, False)]
    undo(user, page)
    assert models(home) == before
    user.until(lambda: output.text() == "900")


def test_undo_says_when_it_spares_a_later_edit(user, page, home):
    select_range(user, page, "a", "b")
    user.type("Output limit", "5k")
    user.click("Save")
    user.sees("Edited 2 models.")
    home.save_models("One", [models(home)[0].model_copy(update={"max_output_tokens": 7})])
    user.click("Undo")
    user.sees("was left as it is (1)")
    assert [model.max_output_tokens for model in models(home)[:2]] == [7, 900]


def test_what_is_filtered_out_or_only_crossed_is_not_touched(user, page, home):
    user.type("Search", "one b")
    open_form(user, page, "One")
    user.press(page.tree, "Space")
    user.sees("Hid b.")
    user.click("Show all models")
    select_range(user, page, "c", "x")
    user.press(page.tree, "Del")
    shows(user, page, "One a b Two y")
    assert [model.is_user_selectable for model in models(home)] == [True, False, True]
    undo(user, page)
    user.press(page.tree, "Ctrl+Z")
    user.until(lambda: [model.is_user_selectable for model in models(home)] == [True, True, False, True, True])


def test_copying_to_another_provider(user, page, home):
    select_range(user, page, "b", "c")
    for said in ("Copied 2 models to Two.", "Two has these models already."):
        user.click("Copy to…")
        user.click("Copy")
        user.sees(said)
    assert " ".join(titles(page)) == "One a b c Two x y b c" and not models(home)[-1].extra_header
    undo(user, page)
    shows(user, page, "One a b c Two x y")


def test_verify_takes_the_selected_models_of_any_provider(user, page):
    select_range(user, page, "c", "x")
    user.click("Verify…")
    user.sees("Ticked: 2")
    assert [user.front.list.topLevelItem(at).text(0) for at in (0, 1)] == ["c", "x"]


def test_the_keyboard_moves_rows_and_keeps_them_selected(user, page, home):
    open_form(user, page, "a")
    for _ in range(3):
        user.press(page.tree, "Alt+Down")
    shows(user, page, "One b c a Two x y")
    assert page.tree.selected == [page.pane.form.ref] and page.tree.currentItem().text(0) == "a"
    open_form(user, page, "Two")
    user.press(page.tree, "Alt+Up")
    shows(user, page, "Two x y One b c a")
    undo(user, page)
    home.set_settings(sort_by="name")
    user.press(page.tree, "Alt+Up")
    user.click("Stop sorting")
    user.until(lambda: home.config.value.settings.sort_by == "none")
    shows(user, page, "One b c a Two x y")


@pytest.mark.parametrize(
    ("first", "last", "over", "cancels", "expected"),
    [
        ("a", "b", "c", False, "One c a b Two x y"),
        ("One", "One", "x", False, "Two x y One a b c"),
        ("a", "a", "x", False, "One a b c Two x y"),
        ("a", "a", "c", True, "One a b c Two x y"),
    ],
)
def test_dragging(user, page, qtbot, first, last, over, cancels, expected):
    def point(title):
        return page.tree.visualItemRect(page.tree.findItems(title, Qt.MatchFlag.MatchRecursive)[0]).center()

    open_form(user, page, first)
    select(user, page, last, SHIFT)
    view, end, selected = page.tree.viewport(), point(over) + QPoint(0, 4), page.tree.selected
    qtbot.mousePress(view, LEFT, pos=point(first))
    qtbot.mouseMove(view, end)
    if cancels:
        user.press(page.tree, "Esc")
    assert page.dragging.line.isVisible() == (expected != "One a b c Two x y")
    qtbot.mouseRelease(view, LEFT, pos=end)
    user.until(lambda: not asyncio.all_tasks())
    assert (" ".join(titles(page)), page.tree.selected) == (expected, selected)


def test_a_long_list_arrives_in_slices_and_a_row_can_be_asked_for_meanwhile(user, window, page, home, monkeypatch):
    monkeypatch.setattr(tree, "SLICE", 1)
    tick(page, "Hidden")
    home.save_models("Two", [Model(id="z")])
    page.refresh()
    assert "z" not in titles(page)
    offers = {offer.title: offer.key for offer in page.offers(page.context)}
    window.reveal("models", offers["z"])
    user.until(lambda: page.tree.selected == [offers["z"]] == page.pane.form.refs)
    window.reveal("models", offers["Copy model id"])
    user.until(lambda: QApplication.clipboard().text() == "z")


def test_shortcuts_work_from_the_sidebar_but_not_from_another_page(user, window, page):
    user.press(window.sidebar, "Ctrl+F")
    assert page.filters.search.hasFocus()
    window.open("settings")
    user.press(window.sidebar, "Ctrl+Shift+N")
    QApplication.processEvents()
    assert not page.pane.form


def test_quitting_offers_to_save_what_was_typed_for_several(user, window, page, home):
    select_range(user, page, "a", "b")
    user.type("Output limit", "700")
    with user.qtbot.waitSignal(window.context.ended):
        window.leave()
        user.sees("Save the changes to the selected models?")
        user.click("Save")
    assert [model.max_output_tokens for model in home.config.value.providers[0].models] == [700, 700, 900]
