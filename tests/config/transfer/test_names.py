import json

import pytest

from addi_desktop.config.transfer import merge, read
from addi_desktop.config.transfer.names import FileNames
from addi_desktop.config.types import Model
from tests.config.transfer.support import URL, record
from tests.support.client import add_provider
from tests.support.links import meant

FILE = {
    "providers": [record({"id": "m", "fallbacks": ["x", "x@q"]}, {"id": "x"}), record({"id": "x"}, id="q", name="Q")],
    "settings": {"visionModel": "x"},
}
FILES = {"P/m": ["P/x", "Q/x"], "vision": ["P/x"]}
SAVED = {"Saved/own": ["Saved/x"], "vision": ["Saved/x"]}


@pytest.fixture(autouse=True)
def saved(home):
    add_provider(home, URL, "x", Model(id="own", fallbacks=["x"]), name="Saved", id="saved")
    home.set_settings(vision_model="x")


@pytest.mark.parametrize("options", [(), ("--replace",)])
def test_names_follow_the_files_models_and_undo_brings_back_the_saved_ones(home, load, addi, options):
    for _ in range(2):
        assert "left out" not in load(FILE, *options).out
        assert meant(home.config.value) == ({} if options else SAVED) | FILES
    assert addi("import", "--undo").code == 0
    home.refresh()
    assert meant(home.config.value) == SAVED


@pytest.mark.parametrize("provider_id", ["saved", "p1"])
def test_a_model_that_takes_a_removed_ones_id_or_sid_does_not_take_its_place(home, load, addi, provider_id):
    models = {"id": "other", "sid": home.find("x")[1].sid, "publicId": "x"}
    load([record(models, id=provider_id)], "--replace")
    assert meant(home.config.value) == {}
    addi("import", "--undo")
    home.refresh()
    assert meant(home.config.value) == SAVED


def test_a_name_may_mean_a_saved_model_and_one_that_fits_none_is_reported(home, load):
    models = [{"id": "m", "Fallbacks": [" OWN ", "typo", "N"]}, {"id": "n", "fallbacks": "m"}]
    out = load({"providers": [record(*models, Enabled="false")], "settings": {"vision_model": "nobody"}}).out
    assert "m: fallbacks: typo was left out" in out and "visionModel: nobody was left out" in out
    assert "changes from" not in out and "not carried over" not in out
    add_provider(home, URL, "typo", "nobody")
    assert meant(home.config.value) == SAVED | {"P/m": ["Saved/own", "P/n"], "P/n": ["P/m"]}
    assert not home.config.value.provider("p1").enabled


def test_skipping_and_keeping_both_as_the_window_does(home):
    (p, q), settings = read.parse(json.dumps(FILE).encode())
    file = FileNames([p, q])
    notes = merge.merge(home, [q], settings=settings, file=file)
    assert meant(home.config.value) == SAVED and "visionModel: x was left out" in str(notes[0])
    merge.merge(home, [p], settings=settings, file=file)
    assert meant(home.config.value) == SAVED | FILES
    change = merge.preview(home, p, file)
    assert change.is_same
    merge.merge(home, [merge.as_copy(change)], file=file)
    assert meant(home.config.value) == SAVED | FILES | {"P copy/m": ["P copy/x", "Q/x"]}


def test_an_export_comes_back_whole_where_its_ids_are_taken(home, load, addi, tmp_path):
    home.set_enabled(["saved"], False)
    told = addi("export", out := tmp_path / "out.json")
    assert "left out, among them that x describes images" in told.out + told.err
    assert "links" not in out.read_text()
    load([record({"id": "x"})], "--replace")
    load(out.read_text())
    assert meant(home.config.value) == {"Saved/own": ["Saved/x"]} and not home.config.value.provider("saved").enabled
