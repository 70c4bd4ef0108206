"""Tries the built Windows program, with the checkout's Python: `python packaging/smoke_windows.py FOLDER`.

It installs nothing. FOLDER is copied to a path with spaces and Chinese, and runs with a home folder of its own.
The one key that it puts in Credential Manager is deleted at the end. Screenshots go to build/smoke/.
"""

import ctypes
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
import tomllib
from contextlib import contextmanager
from pathlib import Path

from PySide6.QtGui import QGuiApplication
from smoke import (
    KEY,
    PAGES,
    SHOTS,
    Addi,
    Upstream,
    check,
    check_extension,
    inspect_bundle,
    says,
    started,
    use,
    wait_for,
)

import tests.support.systems  # noqa: F401 - under Wine, it lists the drives for PowerShell.

TOOL = """name: show_env
description: Prints its environment.
runs:
  using: composite
  steps:
    - shell: pwsh
      run: 'Get-ChildItem env: | ForEach-Object { "$($_.Name.ToUpper())=$($_.Value)" }'
"""
USER32 = ctypes.windll.user32


class WindowsAddi(Addi):
    """Nothing is on its PATH but Windows and PowerShell."""

    def __init__(self, folder):
        self.program, self.home, self.session = folder / "程序 (x64)/addi.exe", folder / "张 三", {}
        self.home.mkdir()
        shell = Path(shutil.which("pwsh") or shutil.which("powershell")).parent
        self.env = {name: os.environ[name] for name in ("SYSTEMROOT", "COMSPEC", "PATHEXT", "TEMP")} | {
            "PATH": rf"{shell};{os.environ['SYSTEMROOT']}\system32",
            "ADDI_HOME": str(self.home / "addi 数据"),
            "OPENAI_API_KEY": "sk-from-the-environment",
            "POWERSHELL_TELEMETRY_OPTOUT": "1",
            **dict.fromkeys(("USERPROFILE", "APPDATA"), str(self.home)),
        }
        self.kept = ("ADDI_HOME",)  # PowerShell adds to PATH.


def check_agents(addi):
    """Each command is run as its agent runs it: by Node's shell, by Codex's, or by none."""
    for client in ("claude", "codex"):
        addi("connect", "--client", client)
    claude = json.loads((addi.home / ".claude/settings.json").read_bytes())["apiKeyHelper"]
    claude_mcp = json.loads((addi.home / ".claude.json").read_bytes())["mcpServers"]["addi"]["headersHelper"]
    codex = tomllib.loads((addi.home / ".codex/config.toml").read_text("utf-8"))
    auth, codex_mcp = codex["model_providers"]["addi"]["auth"], codex["mcp_servers"]["addi"]["http_headers_helper"]
    headers = json.dumps({"Authorization": f"Bearer {(token := addi('token'))}"})
    bare, cmd = {"SYSTEMROOT": os.environ["SYSTEMROOT"]}, os.environ["COMSPEC"]
    for name, command, wanted in (
        ("Claude Code's apiKeyHelper", f'{cmd} /d /s /c "{claude}"', token),
        ("Claude Code's headersHelper", f'{cmd} /d /s /c "{claude_mcp}"', headers),
        ("Codex's auth command", [auth["command"], *auth["args"]], token),
        ("Codex's http_headers_helper", f'{cmd} /Q /D /C "{codex_mcp}"', headers),
    ):
        done = subprocess.run(command, env=bare, capture_output=True, text=True, timeout=120)
        check((done.returncode, done.stdout.strip()) == (0, wanted), f"{name} prints the token", done)


def press(key):
    for code, flags in ((0x11, 0), (ord(key), 0), (ord(key), 2), (0x11, 2)):  # Ctrl; 2 lets go.
        USER32.keybd_event(code, 0, flags, 0)


def open_pages(language):
    window = wait_for(lambda: USER32.IsWindowVisible(found := USER32.FindWindowW(None, "Addi")) and found, "the window")
    USER32.SetForegroundWindow(window)

    def picture(path):
        image = QGuiApplication.primaryScreen().grabWindow(window).toImage()
        image.save(str(path))
        page = image.copy(160, 50, image.width() - 320, image.height() - 100)
        return bytes(page.constBits())

    pictures = []
    for number, page in enumerate(PAGES, 1):
        press(str(number))
        path = SHOTS / f"windows-{language}-{page}.png"
        wait_for(lambda path=path: picture(path) not in pictures, f"the page {page}")
        time.sleep(2)
        pictures.append(picture(path))
    return pictures


@contextmanager
def imported(addi, upstream):
    provider = {"name": "提供商", "apiEndpoint": upstream.url, "apiKey": KEY, "models": [{"id": "m"}]}
    (file := addi.home / "providers.json").write_text(json.dumps([provider]))
    addi("import", file)
    file.unlink()
    try:
        yield
    finally:
        addi("import", "--undo")


def session(addi):
    pages = {}
    (addi.home / ".addi").mkdir()
    (addi.home / ".addi/show_env.yml").write_text(TOOL)
    check_extension(addi, addi.home / "扩展.vsix")
    with Upstream(lambda seen: says("你", "好")) as upstream, imported(addi, upstream):
        in_clear = [path for path in addi.home.rglob("*") if path.is_file() and KEY.encode() in path.read_bytes()]
        check(not in_clear, "the key is nowhere in clear", in_clear)
        check(addi("ask", "m", "Hi") == "你好", "addi ask runs an agent turn, and pipes UTF-8")
        check_agents(addi)
        for client in ("claude", "codex"):
            addi("disconnect", "--client", client)
        with started(addi.program, "serve", "--port", "0", env=addi.env, stdout=subprocess.PIPE) as server:
            check("http://" in server.stdout.buffer.readline().decode(), "addi serve starts")
        for language in ("zh_CN", "en"):
            with started(addi.program.with_name("addi-desktop.exe"), env=addi.env | {"LANGUAGE": language}) as app:
                wait_for(lambda: json.loads(addi("status", "--json"))["running"], "the app")
                if language == "zh_CN":
                    use(addi, upstream)
                pages[language] = open_pages(language)
                press("Q")
                check(app.wait(60) == 0, f"every page opens in {language}, and Ctrl+Q quits")
    check(len({*pages["zh_CN"], *pages["en"]}) == 2 * len(PAGES), "no page looks in Chinese as it does in English")
    log = next(addi.home.rglob("addi.log")).read_text("utf-8")
    check(not re.search(" (WARNING|ERROR) ", log), "the log has no warning", log)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    sys.stdout.reconfigure(encoding="utf-8", line_buffering=True)
    SHOTS.mkdir(parents=True, exist_ok=True)
    application = QGuiApplication(["smoke", "-platform", "windows"])
    with tempfile.TemporaryDirectory(prefix="addi-smoke-") as name:
        addi = WindowsAddi(Path(name))
        shutil.copytree(sys.argv[1], addi.program.parent, copy_function=shutil.copyfile)  # Wine 8 lacks CopyFile2.
        inspect_bundle(addi.program.parent)
        session(addi)
