"""The real companion extension in Node.js, with a stand-in for VS Code."""

import io
import json
import os
import shutil
import subprocess
import sys
import zipfile
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import pytest

from addi_desktop.companion.packing import Extension
from addi_desktop.system.paths import Paths
from tests.support.client import eventually

#: Keeps what it installs in the file `installed`, and fails while there is a file `broken`.
_COMMAND = """
import json, pathlib, sys, zipfile
here = pathlib.Path(__file__).parent
installed = here / "installed"
if (here / "broken").exists():
    sys.exit("The disk is full.")
match sys.argv[1:]:
    case ["--install-extension", file, "--force"]:
        installed.write_text("{publisher}.{name}@{version}".format_map(
            json.loads(zipfile.ZipFile(file).read("extension/package.json"))))
    case ["--list-extensions", "--show-versions"]:
        print("other.one@1.0.0", installed.read_text() if installed.exists() else "", sep="\\n")
    case ["--uninstall-extension", name] if installed.read_text().startswith(f"{name}@"):
        installed.unlink()
    case _:
        sys.exit("Unknown option")
"""


class EditorWindow:
    """Its methods are those of `editor` in vscode.js."""

    def __init__(self, process, folder):
        self.process, self.folder = process, folder

    def __getattr__(self, name):
        return partial(self._call, name)

    def _call(self, *words):
        print(json.dumps(words, default=str), file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())


@pytest.fixture
def open_window(tmp_path_factory):
    """Opens a window on a folder. Given a service, it waits for the link. Addi's command leaves the file `started`."""
    if not (node := shutil.which("node")):
        pytest.skip("the extension needs Node.js")

    def start(workspace, service=None, trusted=True):
        unpacked = tmp_path_factory.mktemp("vsix")
        zipfile.ZipFile(io.BytesIO(Extension(Paths.find()).packed())).extractall(unpacked)
        bound = (folder := unpacked / "extension") / "installation.json"
        stand_in = [node, "-e", "require('fs').writeFileSync(process.argv[1], process.cwd())", str(folder / "started")]
        bound.write_text(json.dumps(json.loads(bound.read_text()) | {"command": stand_in}))
        command = [node, Path(__file__).with_name("vscode.js"), folder]
        process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8")
        stack.enter_context(process)
        stack.callback((folder / "thaw").touch)
        known = service and service.windows.all
        (window := EditorWindow(process, folder)).start(workspace, trusted)
        if service:
            eventually(lambda: any(new.folders or not trusted for new in service.windows.all if new not in known))
        return window

    with ExitStack() as stack:
        yield start


@pytest.fixture
def code_command(tmp_path_factory, monkeypatch):
    """The folder of a stand-in for `code`, which is the only editor found."""
    (folder := tmp_path_factory.mktemp("bin")).joinpath("cli.py").write_text(_COMMAND)
    run = f'"{sys.executable}" -IS "{folder / "cli.py"}"'
    (folder / "code.cmd").write_text(f"@{run} %*")
    (folder / "code").write_text(f'#!/bin/sh\nexec {run} "$@"')
    (folder / "code").chmod(0o755)
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.defpath}")
    monkeypatch.setattr("addi_desktop.companion.installs._EDITORS", {"code": ("VS Code", "VS Code", ".vscode")})
    return folder
