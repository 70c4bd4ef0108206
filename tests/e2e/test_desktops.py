"""The window on real Linux desktops, from the checkout and from the newest package in dist/.

They need Debian's weston, fcitx5, fcitx5-pinyin, dbus, xdotool and xvfb, and none of what `run.py e2e` downloads.
"""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import psutil
import pytest
from PySide6.QtGui import QImage

from addi_desktop.config.home import Home
from tests.e2e.conftest import free_port, running
from tests.support.client import ROOT, add_provider, eventually
from tests.support.systems import needs

pytestmark = [pytest.mark.e2e, *map(needs, ("weston", "fcitx5", "Xvfb", "xdotool", "dbus-daemon"))]
PINYIN = "[Groups/0]\nName=Default\nDefault Layout=us\nDefaultIM=pinyin\n"
PINYIN += "[Groups/0/Items/0]\nName=keyboard-us\n[Groups/0/Items/1]\nName=pinyin\n[GroupOrder]\n0=Default\n"


@pytest.fixture(scope="module", params=["checkout", "package"])
def program(request, tmp_path_factory):
    if request.param == "checkout":
        return [sys.executable, ROOT / "addi_desktop/__main__.py"]
    if not (packages := sorted(ROOT.glob("dist/*.deb"), key=os.path.getmtime)):
        pytest.skip("needs a package: run packaging/build.py")
    subprocess.run(["dpkg-deb", "--extract", packages[-1], root := tmp_path_factory.mktemp("package")], check=True)
    return [root / "usr/bin/addi"]


class Desktop:
    """A session with a bus of its own. Nothing in it can reach the real one's display or keyring."""

    def __init__(self, stack, folder):
        self._stack, self._folder = stack, folder
        self.env = {name: os.environ[name] for name in ("PATH", "HOME", "ADDI_HOME")} | {
            "LANG": "C.UTF-8",
            "LANGUAGE": "zh_CN",
            "XDG_RUNTIME_DIR": stack.enter_context(tempfile.TemporaryDirectory()),  # A socket's path must be short.
            "PYTHON_KEYRING_BACKEND": "keyring.backends.fail.Keyring",
        }
        self.env["DBUS_SESSION_BUS_ADDRESS"] = self._first_line("dbus-daemon", "--session", "--print-address")

    def start(self, *command, **options):
        options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL} | options
        return self._stack.enter_context(running(command, env=self.env, cwd=self._folder, **options))

    def run(self, *command):
        return subprocess.check_output(command, env=self.env, cwd=self._folder, text=True, timeout=120).strip()

    def _first_line(self, *command):
        return self.start(*command, stdout=subprocess.PIPE).stdout.readline().strip()

    def start_x11(self):
        number = self._first_line("Xvfb", "-displayfd", "1", "-screen", "0", "1280x900x24", "-noreset")
        self.env["DISPLAY"] = f":{number}"

    def start_weston(self, backend):
        # On a busy machine, a letter would repeat before its release arrives.
        (settings := self._folder / "weston.ini").write_text("[keyboard]\nrepeat-delay=2000\n")
        options = (f"--config={settings}", "--use-pixman", "--debug", "--width=1280", "--height=900", "--socket=weston")
        self.start("weston", f"--backend={backend}-backend.so", *options)
        eventually(Path(self.env["XDG_RUNTIME_DIR"], "weston").exists, 60)
        self.env |= {"WAYLAND_DISPLAY": "weston", "XDG_SESSION_TYPE": "wayland"}

    def start_fcitx(self):
        """With the variables that Debian's im-config sets."""
        (settings := Path.home() / ".config/fcitx5").mkdir(parents=True)
        (settings / "profile").write_text(PINYIN)
        self.env |= {"QT_IM_MODULE": "fcitx", "XMODIFIERS": "@im=fcitx"}
        self.fcitx = self.start("fcitx5", "--disable=wayland,waylandim")
        names = ("--session", "--print-reply", "--dest=org.freedesktop.DBus", "/", "org.freedesktop.DBus.ListNames")
        eventually(lambda: "org.freedesktop.portal.IBus" in self.run("dbus-send", *names), 60)

    def start_addi(self, program):
        self.app = self.start(*program, stderr=subprocess.PIPE)
        eventually(lambda: '"running": true' in self.run(*program, "status", "--json"), 120)
        self.settle()

    def settle(self):
        """Waits until Addi and the input method have had nothing to do for a while."""
        processes = [psutil.Process(each.pid) for each in (self.app, getattr(self, "fcitx", self.app))]

        def is_idle():
            before = sum(sum(process.cpu_times()[:2]) for process in processes)
            for _ in range(10):
                time.sleep(0.05)
                if any(process.status() == psutil.STATUS_RUNNING for process in processes):
                    return False
            return sum(sum(process.cpu_times()[:2]) for process in processes) - before < 0.03

        eventually(is_idle, 120)

    def focus(self, *which):
        self.run("xdotool", "search", "--sync", "--onlyvisible", *which, "windowfocus", "--sync")

    def press(self, *keys):
        """Each is a key's name, or else text to type."""
        for key in keys:
            self.run("xdotool", "key" if "+" in key or key[0].isupper() else "type", key)
            self.settle()

    def hold(self, key):
        self.run("xdotool", "keydown", key, "sleep", "3", "keyup", key)
        self.settle()

    def complaints_at_exit(self):
        """Qt also says that these desktops have no tray."""
        lines = self.app.communicate(timeout=60)[1].splitlines()
        assert self.app.returncode == 0
        return [line for line in lines if not line.startswith("QDBusTrayIcon")]

    def colours_on_weston(self):
        self.run("weston-screenshooter")
        image = QImage(str(max(self._folder.glob("wayland-screenshot*.png"))))
        return [image.pixel(x, y) for x in range(0, image.width(), 8) for y in range(0, image.height(), 8)]


@pytest.fixture
def desktop(tmp_path, home):
    with home.state.edit() as state:
        state.port = free_port()
    with ExitStack() as stack:
        yield Desktop(stack, tmp_path)


def test_the_window_opens_on_wayland_without_x11(desktop, program):
    desktop.start_weston("headless")
    desktop.start_addi(program)
    white = 0xFFFFFFFF
    eventually(lambda: (colours := desktop.colours_on_weston()).count(white) > len(colours) / 3, 60)
    assert "libxdg-shell" in Path(f"/proc/{desktop.app.pid}/maps").read_text()
    desktop.run(*program)  # A second launch brings up the first.
    desktop.settle()
    desktop.app.terminate()
    assert desktop.complaints_at_exit() == []


@pytest.mark.parametrize("display", ["x11", "wayland"])
def test_chinese_is_typed_with_fcitx_and_only_a_second_enter_sends_or_saves(desktop, program, display, home, upstream):
    add_provider(home, upstream.url, "qq", key="")
    desktop.start_x11()
    desktop.start_fcitx()
    if display == "wayland":
        desktop.start_weston("x11")  # A headless Weston has no keyboard.
        desktop.focus("--class", "weston")
    desktop.start_addi(program)
    if display == "x11":
        desktop.focus("--name", "^Addi$")
    desktop.settle()

    desktop.press("ctrl+3", "ctrl+space", "nihao ", "abc", "Return")
    assert not upstream.requests
    desktop.press("Return")
    assert eventually(lambda: upstream.requests)[0].body["messages"][-1]["content"] == "你好abc"

    def name():
        return Home(home.paths).find("qq")[1].name

    desktop.press("ctrl+space", "ctrl+p", "qq", "Return", "F2", "Tab", "ctrl+space", "moxing ", "abc")
    desktop.hold("Return")
    assert not name()
    desktop.press("Return")
    assert eventually(name) == "模型abc"
    desktop.press("ctrl+q")
    assert desktop.complaints_at_exit() == []
