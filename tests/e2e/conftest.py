"""Real VS Code and a real model. `python run.py e2e` installs both and runs these tests with loopback only."""

import json
import os
import shlex
import shutil
import signal
import socket
import subprocess
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest

from tests.support.client import ROOT, eventually

RIG = Path(__file__).parent / "rig"
INSTALLED = Path(os.environ.get("ADDI_E2E_DIR", ROOT / ".e2e"))
SETTINGS = {
    "workbench.startupEditor": "none",
    "chat.defaultToCopilotHarness": False,
    "chat.editor.preferCopilotHarness": False,
    "css.lint.unknownProperties": "error",
    "files.autoSave": "off",
}


def pytest_collection_modifyitems(items):
    for item in items:
        if item.get_closest_marker("e2e"):
            item.add_marker(pytest.mark.timeout(600))


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def running(command, ready=None, **options):
    with subprocess.Popen(list(map(str, command)), start_new_session=True, text=True, **options) as process:

        def answers():
            assert process.poll() is None, f"{command[0]} ended early"
            with suppress(httpx.TransportError):
                return httpx.get(ready, verify=False).is_success

        try:
            if ready:
                eventually(answers, 120)
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGTERM)


class VSCode:
    """Starts with the first `ask`, so connect `user_dir` before that. Tool calls are allowed as they come up."""

    #: Or "copilot", the default one, which runs without the chat view: see `rig/copilot.js`.
    engine = "local"

    def __init__(self, folder, stack):
        self.user_dir, self.workspace, self._exchange = folder / "data/User", folder / "workspace", folder / "exchange"
        for made in (self.user_dir, self.workspace, self._exchange):
            made.mkdir(parents=True)
        (self.user_dir / "settings.json").write_text(json.dumps(SETTINGS))
        self._folder, self._stack, self._browser, self._turns = folder, stack, None, 0
        shutil.copytree(RIG / "driver", folder / "extensions/addi.driver-0.0.1")
        home, self.command = INSTALLED / "vscode", folder / "bin/code-server"
        words = [home / "node/bin/node", home / "package/out/node/entry.js", "--user-data-dir", self.user_dir.parent]
        words += ["--extensions-dir", folder / "extensions"]
        self.command.parent.mkdir()
        self.command.write_text(f'#!/bin/sh\nexec {shlex.join(map(str, words))} "$@"')
        self.command.chmod(0o755)

    def ask(self, model, prompt, plain=False, same_chat=False):
        """One agent turn, or with `plain` a bare request. Returns `text`, `error` and `screenshot`."""
        return self._take({"model": model, "prompt": prompt, "plain": plain, "sameChat": same_chat})

    def open(self, file, line, typed="", command=""):
        """Types at the line's start, selects it and runs the command. Also returns `actions` and `statusBar`."""
        return self._take({"file": str(file), "line": line, "typed": typed, "command": command})

    def listed(self):
        return subprocess.check_output([self.command, "--list-extensions"], text=True)

    def _take(self, wanted):
        self._browser = self._browser or self._start()
        turn = self._exchange / "next"
        turn.write_text(json.dumps(wanted | {"engine": self.engine}))
        turn.rename(self._exchange / f"turn-{self._turns}.json")
        self._turns += 1
        return SimpleNamespace(**json.loads(self._browser.stdout.readline()))

    def _start(self):
        home, address = INSTALLED / "vscode", f"127.0.0.1:{free_port()}"
        env = os.environ | {"ADDI_E2E_EXCHANGE": str(self._exchange), "NODE_PATH": str(home / "node_modules")}
        env["ADDI_E2E_VSCODE"] = str(home / "package/lib/vscode")
        server = [
            *(self.command, "--bind-addr", address, "--auth", "none"),
            *("--disable-telemetry", "--disable-update-check", "--disable-workspace-trust"),
        ]
        log = self._stack.enter_context((self._folder / "code-server.log").open("w"))
        self._stack.enter_context(running(server, f"http://{address}/healthz", env=env, stdout=log, stderr=log))
        browser = [home / "node/bin/node", RIG / "browser.js", f"http://{address}/?folder={self.workspace}"]
        return self._stack.enter_context(running([*browser, self.engine], env=env, stdout=subprocess.PIPE))


@pytest.fixture
def vscode(tmp_path, monkeypatch):
    addresses = subprocess.check_output(["ip", "-o", "address"], text=True).splitlines()
    assert all(" lo " in line for line in addresses), "VS Code calls out on start: use `python run.py e2e`"
    with ExitStack() as stack:
        editor = VSCode(tmp_path, stack)
        monkeypatch.setenv("PATH", str(editor.command.parent), prepend=os.pathsep)
        yield editor


@pytest.fixture
def llama(tmp_path):
    """Starts llama.cpp with the model `smol` and this context size, and returns its base URL."""

    def serve(context=4096):
        home, port = INSTALLED / "model", free_port()
        command = [
            *(home / "llama/bin/llama-server", "-m", home / "smol.gguf", "--alias", "smol", "--host", "127.0.0.1"),
            *("--port", port, "-c", context, "-np", 1, "--jinja", "--offline"),
            *("--chat-template-file", RIG / "tools.jinja"),
        ]
        log = stack.enter_context((tmp_path / f"llama-{port}.log").open("w"))
        stack.enter_context(running(command, f"http://127.0.0.1:{port}/health", stdout=log, stderr=log))
        return f"http://127.0.0.1:{port}/v1"

    with ExitStack() as stack:
        yield serve
