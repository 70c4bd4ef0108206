"""The family and version of new models."""

import json

import pytest

from addi_desktop.config.types import Model
from tests.config.transfer.support import URL, record
from tests.support.client import add_provider

SETTINGS = {"defaultModelFamily": "Team", "defaultModelVersion": "2"}


def given(home):
    return {model.id: (model.family, model.version) for _, model in home.config.value.all_models()}


def test_new_models_get_them_however_they_are_added_and_older_ones_stay(home, load):
    add_provider(home, URL, "old")
    home.set_settings(default_model_family="Team", default_model_version="2")
    add_provider(home, URL, "saved", Model(id="own", family="Addi"), default_model="default")
    load([record({"id": "imported"})])
    stored = json.loads(home.config.path.read_text())
    assert stored["settings"].items() >= SETTINGS.items()
    stored["providers"][0]["models"].append({"id": "by hand"})
    home.config.path.write_text(json.dumps(stored))
    home.refresh()
    new = dict.fromkeys(("saved", "default", "imported", "by hand"), ("Team", "2"))
    assert given(home) == new | {"old": ("Addi", "1.0.0"), "own": ("Addi", "2")}


@pytest.mark.parametrize("settings", [SETTINGS, {"default_model_family": " Team ", "DefaultModelVersion": 2}])
def test_an_import_sets_them_for_its_own_models_too_and_undo_takes_that_back(home, load, addi, settings):
    before = home.config.value.settings
    models = [{"id": "bare"}, {"id": "own", "family": "Mine"}]
    result = load({"providers": [record(*models)], "settings": settings | {"theme": "dark"}})
    assert "defaultModelFamily changes from Addi to Team" in result.out
    assert given(home) == {"bare": ("Team", "2"), "own": ("Mine", "2")}
    assert home.config.value.settings.model_dump() == before.model_dump() | SETTINGS
    home.set_settings(default_model_version="3")
    assert addi("import", "--undo").code == 0
    home.refresh()
    assert home.config.value.settings.model_dump() == before.model_dump() | {"defaultModelVersion": "3"}


def test_importing_a_model_again_does_not_make_it_new(home, load):
    load([record({"id": "m"})])
    load({"providers": [record({"id": "m"})], "settings": SETTINGS})
    assert given(home) == {"m": ("Addi", "1.0.0")}


@pytest.mark.parametrize("settings", [[], {"defaultModelFamily": ["x"]}, {"defaultModelVersion": "1\n2"}])
def test_unusable_settings_stop_the_import(home, load, settings):
    result = load({"providers": [record()], "settings": settings})
    assert result.code == 1 and next(iter(settings), "settings") in result.err and not given(home)


def test_in_a_synced_config_too_a_later_default_changes_no_model(home, tmp_path):
    home.config.use_folder(tmp_path)
    home.set_settings(default_model_family="Team")
    add_provider(home, URL)
    home.set_settings(default_model_family="Later")
    assert json.loads(home.config.path.read_text())["providers"][0]["models"][0]["family"] == "Team"
