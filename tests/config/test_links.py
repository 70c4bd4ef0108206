"""A name in `fallbacks` or `visionModel` stays with its model."""

import json

import pytest

from addi_desktop.config.home import Home
from addi_desktop.config.types import Model
from addi_desktop.system.paths import Paths
from tests.support.client import add_provider
from tests.support.links import change, meant, ref_of
from tests.support.sync import Computer, edited_by_hand, exchange, saved_by_0_1_0

URL = "https://api.example.test/v1"
ALL = {"A/m": ["B/x", "B/y", "B/z"], "vision": ["B/x"]}


def fill(home):
    add_provider(home, URL, "x", "y", "z", name="B", id="b")
    add_provider(home, URL, Model(id="m", fallbacks=["x", "y", "z"]), name="A", id="a")
    home.set_settings(vision_model="x")


@pytest.mark.parametrize("doomed", [["x"], ["z", "x"], ["x", "m"], None])
def test_deleting_frees_no_name_for_a_new_model_and_undo_brings_all_back(home, doomed):
    fill(home)
    removed = home.delete([ref_of(home, name) for name in doomed] if doomed else [("b", None)])
    add_provider(home, URL, "x", name="C")
    left = [f"B/{name}" for name in "xyz" if doomed and name not in doomed and "m" not in doomed]
    assert meant(home.config.value) == ({"A/m": left} if left else {})
    home.restore(removed)
    assert meant(home.config.value) == ALL and home.config.value.settings.vision_model == "x@b"


def test_undo_leaves_what_was_chosen_since(home):
    fill(home)
    removed = home.delete([ref_of(home, "x")])
    add_provider(home, URL, "x", name="C")
    home.set_settings(vision_model="y")
    change(home, "m", fallbacks=["x"])
    home.restore(removed)
    assert meant(home.config.value) == {"A/m": ["B/x", "C/x"], "vision": ["B/y"]}


def test_names_follow_a_new_upstream_id_and_not_a_copy(home):
    fill(home)
    change(home, "x", id="w")
    add_provider(home, URL, "x", name="C")
    home.duplicate(("b", None))
    home.duplicate(("a", None))
    targets = ["B/w", "B/y", "B/z"]
    assert meant(home.config.value) == {"A/m": targets, "A copy/m": targets, "vision": ["B/w"]}


@pytest.mark.parametrize("typed", [["x", "Y"], [" X ", "", "y", "x", "m"], "x, y", "x\uff0cy"])
def test_names_are_read_as_people_type_them(home, typed):
    models = [{"id": "m", "fallbacks": typed}, {"id": "x", "fallbacks": None}, {"id": "y"}]
    provider = {"name": "A", "apiEndpoint": URL, "enabled": " False ", "models": models}
    home.config.path.write_text(json.dumps({"providers": [provider], "settings": {"visionModel": " Y "}}))
    home.refresh()
    assert meant(home.config.value) == {"A/m": ["A/x", "A/y"], "vision": ["A/y"]}
    assert not home.config.value.providers[0].enabled


def test_a_name_that_fits_no_model_or_two_stays_as_typed(home):
    add_provider(home, URL, "Xy", "xY", Model(id="m", fallbacks=["typo", "xy", "xY"]))
    model = home.find("m")[1]
    assert (model.fallbacks, list(model.links)) == (["typo", "xy", "xY"], ["xY"])


def test_a_model_that_0_1_0_put_in_anothers_place_gets_no_prompts(home):
    def swap(raw):
        raw["providers"][1]["models"].append(raw["providers"][0]["models"].pop(0) | {"sid": "new"})

    fill(home)
    home.config.path.write_bytes(saved_by_0_1_0(home.config.path.read_bytes(), swap))
    home.refresh()
    assert meant(home.config.value) == {"A/m": ["B/y", "B/z"]}


@pytest.mark.parametrize("fate", ["deleted", "renamed"])
def test_a_name_given_while_another_computer_gave_it_away(tmp_path, fate):
    a = Computer(tmp_path / "a")
    add_provider(a.home, URL, "m", "x", name="A")
    b = Computer(tmp_path / "b", a)
    change(a.home, "m", fallbacks=["x"])
    a.home.set_settings(vision_model="x")
    b.home.delete([ref_of(b.home, "x")]) if fate == "deleted" else change(b.home, "x", id="w")
    add_provider(b.home, URL, "x", name="Other")
    exchange(a, b)
    assert meant(a.config) == meant(b.config) == ({} if fate == "deleted" else {"A/m": ["A/w"], "vision": ["A/w"]})
    assert a.conflicts == b.conflicts == {}


def test_two_computers_that_gave_out_one_id_each_keep_their_own_model(home, tmp_path):
    other = Home(Paths.under(tmp_path / "other"))
    (folder := tmp_path / "cloud").mkdir()
    for name, each in (("A", home), ("B", other)):
        add_provider(each, URL, "x", Model(id=name, fallbacks=["x"]), name=name)
        add_provider(each, URL, Model(id="s", sid=f"s{name}"), Model(id="t", fallbacks=["s"]), name="Both", id="both")
        each.config.use_folder(folder)
    home.refresh()
    expected = {"A/A": ["A/x"], "B/B": ["B/x"], "Both/t": ["Both/s"]}
    assert meant(home.config.value) == meant(other.config.value) == expected


def test_a_provider_typed_into_the_synced_file_keeps_its_fallbacks(tmp_path):
    a = Computer(tmp_path / "a")
    b = Computer(tmp_path / "b", a)
    typed = {"name": "A", "apiEndpoint": URL, "models": [{"id": "m", "fallbacks": ["x"]}, {"id": "x"}]}
    a.receive(edited_by_hand(a.data, lambda raw: raw.update(providers=[typed])))
    exchange(a, b)
    assert meant(a.config) == meant(b.config) == {"A/m": ["A/x"]}
