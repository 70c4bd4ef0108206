"""Tries the Debian package as a user without Python would. Run `python3 packaging/smoke.py dist/*.deb`.

It installs nothing. The package is unpacked into a temporary folder, and runs with a home folder, a display,
a session bus and a keyring of its own. Screenshots go to build/smoke/.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
import urllib.request
import zipfile
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT))
from tests.support.upstream import Upstream, says  # noqa: E402

SHOTS = ROOT / "build/smoke"
PAGES = ("models", "tools", "chat", "activity", "clients", "settings")
KEY = "sk-smoke-0123456789abcdef"
GPL_ONLY = re.compile(r"(?i)readline|Qt6?(VirtualKeyboard|Charts|Graphs|Lottie|Quick|Qml|WaylandCompositor|HttpServer)")
TOOL = """name: show_env
description: Prints its environment.
runs:
  using: composite
  steps:
    - shell: sh
      run: env
"""


def check(passed, claim, evidence=""):
    if not passed:
        sys.exit(f"FAILED: {claim}\n{evidence}")
    print(f"ok: {claim}")


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120, **options)
    if done.returncode:
        sys.exit(f"FAILED: {command}\n{done.stderr}")
    return done.stdout.strip()


def wait_for(condition, what):
    deadline = time.monotonic() + 60
    while not (result := condition()):
        if time.monotonic() > deadline:
            sys.exit(f"FAILED: no sign of {what}")
        time.sleep(0.3)
    return result


@contextmanager
def started(*command, **options):
    with subprocess.Popen(command, text=True, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


def ask_bus(name, *call):
    return run("dbus-send", "--session", "--print-reply", f"--dest={name}", f"/{name.replace('.', '/')}", *call)


def keyring_entries():
    search = ("org.freedesktop.Secret.Service.SearchItems", "dict:string:string:application,Python keyring library")
    return ask_bus("org.freedesktop.secrets", *search).count("object path")


class Addi:
    """The unpacked program, with nothing on its PATH but itself, a shell, env and ldd."""

    def __init__(self, folder):
        (programs := folder / "bin").mkdir()
        for name in ("sh", "env", "ldd"):
            (programs / name).symlink_to(shutil.which(name))
        self.env = {name: os.environ[name] for name in ("HOME", "DISPLAY", "DBUS_SESSION_BUS_ADDRESS")} | {
            "PATH": f"{folder}/root/usr/bin:{programs}",
            "LANG": "C.UTF-8",
            "LD_LIBRARY_PATH": str(folder / "own-libraries"),
            "OPENAI_API_KEY": "sk-from-the-environment",
        }
        self.program, self.session, self.kept = "addi", {}, ("LD_LIBRARY_PATH", "PATH")

    def __call__(self, *arguments):
        return run(self.program, *arguments, env=self.env)

    def post(self, route, body):
        url = json.loads(self("status", "--json"))["url"]
        headers = {"authorization": f"Bearer {self('token')}", "accept": "application/json, text/event-stream"}
        headers |= {"content-type": "application/json", **self.session}
        request = urllib.request.Request(url + route, json.dumps(body).encode(), headers)
        with urllib.request.urlopen(request, timeout=60) as r:
            self.session |= {name: value for name, value in r.headers.items() if name == "mcp-session-id"}
            return [json.loads(line[6:]) for line in r.read().decode().splitlines() if line.startswith("data: {")]

    def mcp(self, method, **params):
        return self.post("/mcp", {"jsonrpc": "2.0", "id": method, "method": method, "params": params})[-1]["result"]


def inspect(root):
    entry = (root / "usr/share/applications/addi-desktop.desktop").read_text("utf-8")
    program, icon = (re.search(f"(?m)^{key}=(.*)", entry)[1] for key in ("Exec", "Icon"))
    icons = list(root.glob(f"usr/share/icons/hicolor/*/apps/{icon}.*"))
    check((root / "usr/bin" / program).is_file() and icons, "the desktop entry's program and icon are there")
    check((root / "usr/share/doc/addi-desktop/licenses/qt").is_dir(), "its documentation links to the licences")
    inspect_bundle(root / "usr/lib/addi-desktop")


def inspect_bundle(root):
    found = [path.name for path in root.rglob("*") if GPL_ONLY.search(path.name)]
    check(not found, "no GPL-only library is inside", found)
    texts = ("qt/LGPL-3.0.txt", "qt/ICU.txt", "python/LICENSE.txt", "models.dev/LICENSE", "codicons", "openai")
    check(all((root / "_internal/licenses" / text).exists() for text in texts), "licences are inside")
    check(any(root.rglob("resources/catalog/models.jsonl")), "the catalogue is inside")
    check(any(root.rglob("resources/companion/extension.js")), "the companion extension is inside")


def picture(window, path):
    """Saves the window, and returns a digest of the page alone, without the sidebar and the status bar."""
    run("import", "-window", window, path)
    return run("convert", path, "-shave", "160x50", "-format", "%#", "info:")


def open_pages(language):
    window = run("xdotool", "search", "--sync", "--onlyvisible", "--name", "^Addi$").split()[0]
    run("xdotool", "windowfocus", "--sync", window)
    digests = []
    for number, page in enumerate(PAGES, 1):
        run("xdotool", "key", f"ctrl+{number}")
        path = SHOTS / f"{language}-{page}.png"
        wait_for(lambda path=path: picture(window, path) not in digests, f"the page {page}")
        time.sleep(1)
        digests.append(picture(window, path))
    return digests


def check_environment(addi, text, how):
    seen = dict(line.split("=", 1) for line in text.splitlines() if "=" in line)
    stray = [name for name, value in seen.items() if re.search("_PYI|_ORIG|API_KEY|_internal", f"{name}={value}")]
    kept = all(seen.get(name) == addi.env[name] for name in addi.kept)
    check(kept and not stray, f"a YAML tool run {how} gets the user's environment, without keys", text)


def check_extension(addi, file):
    addi("extension", file)
    with zipfile.ZipFile(file) as packed:
        manifest = json.loads(packed.read("extension/package.json"))
        code = packed.read(f"extension/{manifest['main'].removeprefix('./')}")
    check(b"activate" in code, "addi extension writes the companion extension", manifest)


def use(addi, upstream):
    body = {"model": "m", "stream": True, "messages": [{"role": "user", "content": "Hi"}]}
    reply = addi.post("/v1/chat/completions", body)
    text = "".join(choice["delta"].get("content", "") for chunk in reply for choice in chunk.get("choices", []))
    check(text == "你好", "a request is proxied", reply)
    check(upstream.requests[-1].headers["authorization"] == f"Bearer {KEY}", "it has the key from the keyring")
    addi.mcp("initialize", protocolVersion="2025-11-25", capabilities={}, clientInfo={"name": "smoke", "version": "1"})
    addi.post("/mcp", {"jsonrpc": "2.0", "method": "notifications/initialized"})
    check("show_env" in [tool["name"] for tool in addi.mcp("tools/list")["tools"]], "MCP lists the YAML tool")
    check_environment(addi, addi.mcp("tools/call", name="show_env", arguments={})["content"][0]["text"], "over MCP")


def session(folder):
    addi, home, pages = Addi(folder), Path.home(), {}
    check(not any(shutil.which(name, path=addi.env["PATH"]) for name in ("python", "python3")), "PATH has no Python")
    (home / ".addi").mkdir()
    (home / ".addi/show_env.yml").write_text(TOOL)
    check_environment(addi, addi("tools", "run", home / ".addi/show_env.yml"), "by the command")
    check_extension(addi, folder / "addi.vsix")
    with Upstream(lambda seen: says("你", "好")) as upstream:
        provider = {"name": "Acme", "apiEndpoint": upstream.url, "apiKey": KEY, "models": [{"id": "m"}]}
        (folder / "providers.json").write_text(json.dumps([provider]))
        addi("import", folder / "providers.json")
        in_clear = [path for path in home.rglob("*") if path.is_file() and KEY.encode() in path.read_bytes()]
        check(keyring_entries() == 1 and not in_clear, "the key is in GNOME Keyring, and nowhere in clear", in_clear)
        check(addi("ask", "m", "Hi") == "你好", "addi ask runs an agent turn")
        addi("connect", "--client", "claude")
        helper = json.loads((home / ".claude/settings.json").read_bytes())["apiKeyHelper"]
        check(run("/bin/sh", "-c", helper, env={}) == addi("token"), "an agent's command prints the token")
        addi("disconnect", "--client", "claude")
        with started("addi", "serve", "--port", "0", env=addi.env, stdout=subprocess.PIPE) as server:
            check("Serving on" in server.stdout.readline(), "addi serve starts")
        for language in ("zh_CN", "en"):
            with started("addi", env=addi.env | {"LANGUAGE": language}, stderr=subprocess.PIPE) as app:
                if language == "zh_CN":
                    wait_for(lambda: json.loads(addi("status", "--json"))["running"], "the app")
                    use(addi, upstream)
                pages[language] = open_pages(language)
                loaded = Path(f"/proc/{app.pid}/maps").read_text()
                wanted = (f"{folder}/root/usr/lib/addi-desktop/_internal/libpython", "libqsvgicon", "qtbase_zh_CN.qm")
                check(all(name in loaded for name in wanted), "it loads its own Python, SVG icons and Qt's Chinese")
                run("xdotool", "key", "ctrl+q")
                errors = app.communicate(timeout=30)[1]
                check((app.returncode, errors) == (0, ""), f"every page opens in {language}, and Ctrl+Q quits", errors)
    check(len({*pages["zh_CN"], *pages["en"]}) == 2 * len(PAGES), "no page looks in Chinese as it does in English")
    log = next(home.rglob("addi.log")).read_text("utf-8")
    check(not re.search(" (WARNING|ERROR) ", log), "the log has no warning", log)


def main(package):
    SHOTS.mkdir(parents=True, exist_ok=True)
    quiet = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with (
        tempfile.TemporaryDirectory(prefix="addi-smoke-") as name,
        started("Xvfb", "-displayfd", "1", "-screen", "0", "1280x800x24", "-noreset", **quiet) as display,
    ):
        folder = Path(name).resolve()
        run("dpkg-deb", "--extract", package, folder / "root")
        inspect(folder / "root")
        env = {"PATH": os.environ["PATH"], "DISPLAY": f":{display.stdout.readline().strip()}", "LANG": "C.UTF-8"}
        for variable, part in (("HOME", "home"), ("XDG_RUNTIME_DIR", "run")):
            (folder / part).mkdir(mode=0o700)
            env[variable] = str(folder / part)
        return subprocess.call(["dbus-run-session", sys.executable, "-u", __file__, "--inside", folder], env=env)


def inside(folder):
    daemon = ("gnome-keyring-daemon", "--foreground", "--unlock", "--components=secrets")
    with started(*daemon, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as keyring:
        keyring.stdin.write("password")
        keyring.stdin.close()
        names = ("org.freedesktop.DBus", "org.freedesktop.DBus.ListNames")
        wait_for(lambda: "org.freedesktop.secrets" in ask_bus(*names), "the keyring")
        session(folder)


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["--inside", folder]:
            inside(Path(folder))
        case [package]:
            sys.exit(main(package))
        case _:
            sys.exit(__doc__)
