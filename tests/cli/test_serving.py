import json
import socket
import subprocess
import sys
from contextlib import contextmanager

import httpx
import pytest

from addi_desktop.gui.system_libraries import install_command
from addi_desktop.server import ports
from tests.support.client import KEY, ROOT, ask_to_end, eventually, request, start_addi, streamed
from tests.support.systems import only_linux_has


@contextmanager
def running(*arguments):
    with start_addi(*arguments) as process:
        try:
            yield process
        finally:
            ask_to_end(process)
        assert process.wait() == 0


def provider_file(folder, url):
    (folder / "in.json").write_text(
        json.dumps([{"name": "P", "apiEndpoint": url, "apiKey": KEY, "models": [{"id": "m"}]}])
    )
    return folder / "in.json"


def test_a_running_server_follows_the_commands(addi, upstream, tmp_path):
    assert json.loads(addi("status", "--json").out)["running"] is False
    with running("serve", "--port", 0) as server:
        url = server.stdout.readline().split()[-1]
        assert addi("connect", "--user-dir", tmp_path).code == 0
        assert addi("import", provider_file(tmp_path, upstream.url)).code == 0
        status, second = json.loads(addi("status", "--json").out), addi("serve")
        (model,) = json.loads((tmp_path / "chatLanguageModels.json").read_text())[0]["models"]
        response = httpx.post(model["url"], headers=model["requestHeaders"], json=request(), verify=False, timeout=30)
    assert (status["running"], status["url"], status["pid"]) == (True, url, server.pid)
    assert second.code == 1 and "already running" in second.err
    assert streamed(response) == "Hello"
    assert model["requestHeaders"]["Authorization"] == f"Bearer {addi('token').out.strip()}"
    assert [entry["id"] for entry in json.loads(addi("models", "--json").out)] == ["m"]
    assert url in addi("status").out and "not running" in addi("status").out


@only_linux_has("DISPLAY or WAYLAND_DISPLAY to go without")
def test_with_no_display_addi_says_so_and_serves(home, monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    with running() as app:
        assert "no display" in app.stderr.readline()
        assert "Serving on http://127.0.0.1:" in app.stdout.readline()


def test_a_second_launch_knocks_on_the_first_and_ends(addi, home):
    with running():
        eventually(lambda: json.loads(addi("status", "--json").out)["pid"], 40)
        assert addi().code == 0
        eventually(lambda: not (home.paths.state / "knock-window").exists(), 40)


def test_commands_do_not_load_the_heavy_libraries():
    script = "import sys; from addi_desktop.cli import main; main(['models']); print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True).split())
    assert loaded & {"addi_desktop", "PySide6", "mcp", "openai", "yaml"} == {"addi_desktop"}


def test_errors_are_worded_in_the_users_language_whatever_the_console(monkeypatch, tmp_path):
    monkeypatch.setenv("LANGUAGE", "zh_CN")
    for encoding, expected in (("utf-8", "不是文件夹"), ("ascii", "\\u6587\\u4ef6\\u5939")):
        monkeypatch.setenv("PYTHONIOENCODING", encoding)
        with start_addi("connect", "--user-dir", tmp_path / "none") as process:
            out, err = process.communicate()
        assert (process.returncode, out, expected in err, "Traceback" in err) == (1, "", True, False)


def test_a_reserved_range_of_ports_is_jumped(monkeypatch):
    def bind(address, **options):
        if 23_300 <= address[1] < 23_500:
            raise OSError(10013, "forbidden by its access permissions")
        tried.append(address[1])
        return real(("127.0.0.1", 0))

    real, tried = socket.create_server, []
    monkeypatch.setattr(socket, "create_server", bind)
    ports.listen(23_340, may_move=True).close()
    assert tried[0] >= 23_500


@pytest.mark.parametrize(
    ("manager", "packages"),
    [
        ("apt-get", "libegl1 libxcb-cursor0 libxkbcommon-x11-0"),
        ("dnf", "libEGL.so.1()(64bit) libxcb-cursor.so.0()(64bit) libxkbcommon-x11.so.0()(64bit)"),
        ("pacman", "libglvnd libxkbcommon-x11 xcb-util-cursor"),
    ],
)
def test_missing_libraries_are_named_by_their_packages(manager, packages):
    command = install_command(["libxcb-cursor.so.0", "libEGL.so.1", "libxkbcommon-x11.so.0"], manager.__eq__)
    assert (command[0], command[-3:]) == (manager, packages.split())
