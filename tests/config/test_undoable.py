import random

import pytest

from addi_desktop.config import undoable
from addi_desktop.config.secrets.access import Access
from addi_desktop.config.shared import MIXED, common, stored_value
from addi_desktop.config.types import Model, Origin, Price
from addi_desktop.errors import AddiError
from tests.support.client import KEY, add_provider
from tests.support.sync import Computer, exchange

A, B = "https://a.example.test/v1", "https://b.example.test/v1"
MEASURED, LISTED = Origin(source="measured", evidence="seen"), Origin(source="listed", evidence="said")


def refs(home, *names):
    return [(provider.id, model.sid) for provider, model in map(home.config.value.find, names)]


def model(home, name):
    return home.config.value.find(name)[1]


def retype(home, name, /, **values):
    provider, old = home.config.value.find(name)
    home.save_models(provider.id, [old.model_copy(update=values)])


def order(home):
    return " ".join("".join(m.id for m in provider.models) for provider in home.config.value.providers)


@pytest.fixture
def two(home):
    add_provider(home, A, *"abcd", id="A", name="A")
    add_provider(home, B, *"xy", id="B", name="B", key="sk-of-the-other")
    return home


def test_only_the_given_values_are_set_and_they_count_as_typed(home):
    listed = Model(id="a", context_window=9000, max_input_tokens=8000, origins={"maxInputTokens": LISTED}, family="F")
    add_provider(home, A, listed, Model(id="b", max_output_tokens=50), "c")
    before = home.config.value
    done = undoable.set_values(home, refs(home, "a", "b"), {"maxInputTokens": 5000, "imageInput": True})
    a, b, c = (home.knowledge.facts(*home.config.value.find(name)) for name in "abc")
    assert (a.window, a.limits[::2], b.tick("imageInput")) == ((9000, "listed"), (5000, "typed"), (True, "typed"))
    assert (a.model.family, b.model.max_output_tokens, c.model) == ("F", 50, before.find("c")[1])
    assert common(stored_value(one.model, "maxInputTokens") for one in (a, b)) == 5000
    assert common(stored_value(one.model, "imageInput") for one in (a, c)) is MIXED
    assert (done.undo(), home.config.value) == (0, before)


def test_undo_keeps_what_was_edited_since_and_takes_back_the_rest(two):
    done = undoable.set_values(two, refs(two, *"abc"), {"maxOutputTokens": 100, "family": "F"})
    retype(two, "a", max_output_tokens=7, name="Mine")
    retype(two, "c", id="other")
    assert done.undo() == 2
    found = [(m.name, m.max_output_tokens, m.family) for m in (model(two, name) for name in ("a", "b", "other"))]
    assert found == [("Mine", 7, "Addi"), ("", None, "Addi"), ("", 100, "F")]


def test_undo_keeps_what_another_computer_changed(tmp_path):
    here = Computer(tmp_path / "here")
    add_provider(here.home, A, *"ab")
    there = Computer(tmp_path / "there", here)
    done = undoable.set_values(here.home, refs(here.home, *"ab"), {"maxOutputTokens": 100})
    exchange(here, there)
    retype(there.home, "b", max_output_tokens=7)
    here.file.write_bytes(there.data)  # It has not been noticed yet.
    assert done.undo() == 1
    exchange(here, there)
    assert [model(there.home, name).max_output_tokens for name in "ab"] == [None, 7] and not there.conflicts


def test_a_fallback_comes_last_once_and_never_for_itself(two):
    retype(two, "a", fallbacks=["y", "typo"])
    retype(two, "b", fallbacks=["x", "y"])
    done = undoable.add_fallback(two, refs(two, *"abcx"), *refs(two, "x"))
    assert [model(two, name).fallbacks for name in "abcx"] == [["y", "typo", "x"], ["x", "y"], ["x"], []]
    assert done.refs == refs(two, *"ac")
    retype(two, "y", id="renamed")
    assert (done.undo(), model(two, "a").fallbacks, model(two, "c").fallbacks) == (0, ["renamed", "typo"], [])
    with pytest.raises(AddiError, match="deleted"):
        undoable.add_fallback(two, refs(two, "a"), ("B", "gone"))


def test_a_copy_takes_no_secret_and_claims_no_finding(two, system_keyring):
    origins = {"maxOutputTokens": MEASURED, "contextWindow": MEASURED, "imageInput": MEASURED}
    source = Model(
        id="m",
        name="Mine",
        context_window=9000,
        max_input_tokens=5000,
        max_output_tokens=900,
        origins=origins,
        capabilities={"imageInput": True},
        extra_header={"X-Api-Key": "header-secret", "X-Team": "red"},
        price=Price(input=1, output=2),
        fallbacks=["a"],
    )
    two.save_models("A", [source, Model(id="x")])
    entries = system_keyring.entries()
    done = undoable.copy_to(two, refs(two, "m", "x@a"), "B")
    provider, copy = two.config.value.find("m@b")
    assert (done.refs, order(two), system_keyring.entries()) == (refs(two, "m@b"), "abcdmx xym", entries)
    sent = two.vault.credentials(provider, copy)
    assert (sent.key, sent.headers) == ("sk-of-the-other", {"X-Team": "red"})
    assert (copy.name, copy.price, copy.fallbacks, copy.is_verified) == ("Mine", None, [], False)
    facts = two.knowledge.facts(provider, copy)
    assert (facts.window, facts.limits, facts.vision) == (None, (5000, 900, "typed", "assumed"), True)
    assert two.vault.credentials(*two.config.value.find("m")).headers["X-Api-Key"] == "header-secret"


def test_what_was_found_at_one_provider_gives_way_to_the_catalogue_at_another(two):
    blind = Model(id="gpt-4o", max_output_tokens=9, origins={"maxOutputTokens": MEASURED})
    blind.set_tick("imageInput", False, MEASURED)
    two.save_models("A", [blind])
    undoable.copy_to(two, refs(two, "gpt-4o"), "B")
    facts = two.knowledge.facts(*two.config.value.find("gpt-4o@b"))
    assert (facts.tick("imageInput"), facts.limits.output_source) == ((True, "catalogue"), "catalogue")


def test_undoing_a_copy_spares_those_that_were_edited_or_named_since(two):
    done = undoable.copy_to(two, refs(two, *"abc"), "B")
    retype(two, "a@b", name="Mine")
    retype(two, "d", fallbacks=["b@b"])
    assert (done.undo(), order(two)) == (2, "abcd xyab")


@pytest.mark.parametrize("new_key", ["", "sk-entered-since"])
def test_undoing_a_duplicate_erases_its_key_unless_that_is_new(two, system_keyring, new_key):
    retype(two, "a", fallbacks=["b"])
    done = undoable.duplicate(two, ("A", None))
    if new_key:
        two.save_provider(two.config.value.provider(done.refs[0][0]), Access(new_key))
    assert done.undo() == bool(new_key)
    two.purge()
    assert len(two.config.value.providers) == len(system_keyring.entries()) == 2 + bool(new_key)
    assert two.vault.credentials(two.config.value.provider("A")).key == KEY


def test_moving_and_shifting(two):
    undoable.move(two, refs(two, *"adx"), *refs(two, "c"), after=False)
    assert order(two) == "badc xy"
    undoable.move(two, [("A", None)], ("B", None), after=True)
    undoable.shift(two, refs(two, *"bdy"), down=False, among=refs(two, *"abcdxy"))
    assert order(two) == "yx bdac"
    undoable.shift(two, refs(two, "b"), down=True, among=refs(two, *"bc"))
    assert order(two) == "yx cdab"
    assert not undoable.shift(two, refs(two, "b"), down=True, among=refs(two, *"abcd")).refs


def test_undoing_a_move_goes_around_additions_but_not_over_a_later_order(two):
    first = undoable.move(two, refs(two, "d"), *refs(two, "a"), after=False)
    two.save_models("A", [Model(id="e")])
    two.delete(refs(two, "b"))
    assert (first.undo(), order(two)) == (0, "acde xy")
    second = undoable.move(two, refs(two, "d"), *refs(two, "a"), after=False)
    undoable.move(two, refs(two, "c"), *refs(two, "a"), after=False)
    assert (second.undo(), order(two)) == (1, "dcae xy")


def test_a_deleted_model_whose_provider_has_gone_does_not_hold_back_the_others(two):
    done = undoable.delete(two, refs(two, *"ax"))
    two.delete([("B", None)])
    assert (done.undo(), order(two)) == (1, "abcd")


@pytest.mark.parametrize("seed", range(4))
def test_any_series_of_changes_is_undone_in_full(two, seed):
    chance, steps = random.Random(seed), []
    for _ in range(12):
        before = two.config.value
        every = [(provider.id, one.sid) for provider, one in before.all_models()]
        some, one, flag = chance.sample(every, min(3, len(every))), chance.choice(every), chance.random() < 0.5
        values = {"reasoning": chance.choice([None, flag]), "version": "", "contextWindow": chance.choice([None, 9000])}
        action, *arguments = chance.choice(
            [
                (undoable.set_values, some, values | {"fallbacks": [" ".join(one)]}),
                (undoable.add_fallback, some, one),
                (undoable.set_visible, some, flag),
                (undoable.set_enabled, [one[0]], flag),
                (undoable.copy_to, some, one[0]),
                (undoable.duplicate, one),
                (undoable.delete, some[2:]),
                (undoable.move, some, one, flag),
                (undoable.shift, some, flag, every),
            ]
        )
        steps.append((before, action(two, *arguments)))
    for before, done in reversed(steps):
        assert (done.undo(), two.config.value.providers) == (0, before.providers)
