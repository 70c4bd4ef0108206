import json
import re
import zipfile
from pathlib import Path

import pytest

from addi_desktop.companion import packing
from addi_desktop.companion.packing import SOURCE, Extension
from addi_desktop.errors import AddiError
from addi_desktop.system.paths import Paths


def test_the_command_writes_a_vsix_that_is_bound_to_this_home_and_holds_no_token(addi, home, tmp_path):
    file = tmp_path / "a b.VSIX"
    assert addi("extension", file).code == 0
    with zipfile.ZipFile(file) as archive:
        files = {name: archive.read(name).decode() for name in archive.namelist()}
    bound, manifest = (json.loads(files[f"extension/{name}.json"]) for name in ("installation", "package"))
    assert bound["state"] == str(home.paths.state) and bound["command"][-2:] == ["--home", str(home.paths.config)]
    assert f"extension/{manifest['main']}" in files and manifest["version"] in files["extension.vsixmanifest"]
    assert home.state.value.token not in "".join(files.values())


def test_it_overwrites_no_other_kind_of_file(addi, tmp_path):
    (file := tmp_path / "notes.md").write_text("mine")
    done = addi("extension", file)
    assert (done.code, file.read_text()) == (1, "mine") and ".vsix" in done.err


def test_every_text_is_in_both_languages():
    def keys(name):
        return set(json.loads((SOURCE / name).read_bytes()))

    code = "".join(path.read_text("utf-8") for path in SOURCE.glob("*.js"))
    assert set(re.findall(r"\bt\('([^']+)'", code)) == keys("l10n/bundle.l10n.zh-cn.json")
    named = set(re.findall(r'"%(\w+)%"', (SOURCE / "package.json").read_text("utf-8")))
    assert named == keys("package.nls.json") == keys("package.nls.zh-cn.json")


def test_a_moved_addi_updates_it_and_removing_my_data_uninstalls_it(service, code_command, monkeypatch):
    def state():
        return [install.state for install in service.extensions.all()]

    assert state() == ["absent"]
    service.extensions.install(*service.extensions.all())
    first = (code_command / "installed").read_text()
    assert state() == ["installed"]
    monkeypatch.setattr(packing, "own_command", lambda: ["elsewhere"])
    assert state() == ["outdated"]
    service.extensions.install(*service.extensions.all())
    assert state() == ["installed"] and (code_command / "installed").read_text() != first
    service.remove_data()
    assert not (code_command / "installed").exists()


def test_another_homes_extension_stays(service, code_command, tmp_path):
    service.extensions.install(*service.extensions.all())
    other = Extension(Paths.under(tmp_path))
    (code_command / "installed").write_text(f"{other.id}@{other.version}")
    service.extensions.remove_all()
    assert (code_command / "installed").exists() and not service.home.state.value.extensions


def test_one_installed_by_hand_is_known_from_the_editors_list(service, code_command, tmp_path):
    (file := Path.home() / ".vscode/extensions/extensions.json").parent.mkdir(parents=True)
    own, other = Extension(service.home.paths), Extension(Paths.under(tmp_path))
    for version, state in {own.version: "installed", f"{own.version}0": "outdated", other.version: "absent"}.items():
        file.write_text(json.dumps([{"identifier": {"id": own.id}, "version": version}]))
        assert [install.state for install in service.extensions.all()] == [state]
    file.write_text("[1")
    assert [install.state for install in service.extensions.all()] == ["absent"]


def test_a_failure_gives_the_editors_words_and_an_editor_that_was_never_chosen_is_not_run(service, code_command):
    (code_command / "broken").touch()
    with pytest.raises(AddiError, match="--install-extension failed: The disk is full"):
        service.extensions.install(*service.extensions.all())
    service.extensions.remove_all()
    assert not service.home.state.value.extensions
