"""What a home takes along besides its keys."""

import shutil
from pathlib import Path

import pytest

from addi_desktop.clients.terminal.connections import AGENTS
from addi_desktop.service import Service
from addi_desktop.system import autostart
from addi_desktop.system.paths import Paths
from tests.support.client import add_provider


@pytest.fixture
def open_at(tmp_path, monkeypatch):
    def open_at(name):
        monkeypatch.setenv("ADDI_HOME", str(tmp_path / name))
        return Service(Paths.find())

    return open_at


@pytest.fixture
def first(open_at, tmp_path):
    add_provider((service := open_at("a")).home, "https://api.example.test/v1", id="p")
    (tmp_path / "editor").mkdir()
    service.connections.connect(tmp_path / "editor")
    autostart.set_enabled(True)
    return service.home.state.value


def test_a_copy_leaves_the_originals_editors_and_login_entry_alone(first, open_at, tmp_path):
    files = list((tmp_path / "editor").iterdir())
    before = [file.read_bytes() for file in files], autostart.stored()
    shutil.copytree(tmp_path / "a", tmp_path / "ab")
    (copy := open_at("ab")).home.delete([("p", None)])
    copy.remove_data()
    assert ([file.read_bytes() for file in files], autostart.stored()) == before
    own = copy.home.state.value
    assert own.token != first.token and own.installation != first.installation
    assert (open_at("ab").home.state.value.token, open_at("a").home.state.value.token) == (own.token, first.token)


def agents_files():
    paths = [*(path for agent in AGENTS.values() for path in agent.files()), Path.home() / ".copilot/mcp-config.json"]
    return {path: path.read_text("utf-8") for path in paths}


def test_a_copy_leaves_the_originals_agents_alone_and_a_moved_home_points_them_at_itself(open_at, tmp_path):
    add_provider((service := open_at("first")).home, "https://api.example.test/v1")
    for agent in AGENTS.values():
        service.agents.connect(agent)
    before = agents_files()
    shutil.copytree(tmp_path / "first", tmp_path / "copy")
    (copy := open_at("copy")).home.set_state(port=4567)
    assert not (copy.agents.connected or copy.home.state.value.shared_server)
    copy.remove_data()
    assert agents_files() == before

    (tmp_path / "first").rename(tmp_path / "moved")
    (moved := open_at("moved")).agents.sync()
    assert [status.state for status in moved.agents.statuses()] == ["connected"] * 4
    assert sum("first" in text for text in before.values()) == 4
    assert agents_files() == {path: text.replace("first", "moved") for path, text in before.items()}


@pytest.mark.parametrize("left_behind", ["nothing", "a link", "a new home"])
def test_a_moved_home_keeps_its_editors_and_starts_at_login(first, open_at, tmp_path, left_behind):
    (tmp_path / "a").rename(tmp_path / "b 乙")
    if left_behind == "a link":
        (tmp_path / "a").symlink_to(tmp_path / "b 乙")
    elif left_behind == "a new home":
        open_at("a")
    assert open_at("b 乙").home.state.value == first
    assert str(tmp_path / "b 乙") in autostart.stored().decode()


def test_moving_another_home_leaves_the_login_entry_alone(first, open_at, tmp_path):
    before = autostart.stored()
    open_at("other").paths.config.rename(tmp_path / "moved")
    open_at("moved")
    assert autostart.stored() == before
