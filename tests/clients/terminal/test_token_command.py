import json
import shutil
import subprocess
import sys
import venv
from pathlib import Path

import addi_desktop
from addi_desktop.clients.terminal.token_command import shell_line, token_command
from addi_desktop.config.home import Home
from addi_desktop.system.paths import Paths


def test_it_runs_from_an_installation_whose_path_has_spaces_and_chinese(tmp_path, monkeypatch):
    folder = tmp_path / "张 三 (工作)"
    venv.create(folder / "env", symlinks=sys.platform != "win32")
    (package := folder / "addi_desktop").mkdir()
    for name in ("__init__.py", "__main__.py", "quick_token.py"):
        shutil.copy(Path(addi_desktop.__file__).with_name(name), package)
    python = "Scripts/pythonw.exe" if sys.platform == "win32" else "bin/python"
    monkeypatch.setattr(sys, "executable", str(folder / "env" / python))
    monkeypatch.setattr(addi_desktop, "__file__", str(package / "__init__.py"))
    token = (home := Home(Paths.under(folder / "主 目录"))).state.value.token
    command = token_command(home.paths)
    assert subprocess.check_output(command, text=True).strip() == token
    printed = subprocess.check_output(shell_line([*command, "--headers"]), shell=True)
    assert json.loads(printed) == {"Authorization": f"Bearer {token}"}


def test_it_waits_for_a_state_that_is_held(addi, holder, tmp_path):
    state = Home(Paths.under(tmp_path)).state
    holder.for_a_moment(state.path)
    assert addi("token", "--state", state.path.parent).out == f"{state.value.token}\n"
