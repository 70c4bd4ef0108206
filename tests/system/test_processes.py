"""Addi as a process of its own, and its children, on any system."""

import sys

import psutil
import pytest

from tests.support.client import add_provider, eventually, start_addi
from tests.tools.support import SLEEPER, has_ended, has_line, python, run, source, write


@pytest.fixture
def legacy_locale(monkeypatch):
    """As on Windows, where Python's pipes are in the system's code page."""
    monkeypatch.delenv("PYTHONIOENCODING", raising=False)
    monkeypatch.delenv("PYTHONUTF8", raising=False)
    if sys.platform != "win32":
        monkeypatch.setenv("LC_ALL", "C")
        monkeypatch.setenv("PYTHONUTF8", "0")


def test_piped_output_is_utf_8(home, legacy_locale):
    add_provider(home, "https://a.test/v1", name="你好")
    with start_addi("models") as process:
        assert "你好" in process.communicate()[0]


async def test_a_python_that_a_shell_starts_prints_utf_8(tmp_path, legacy_locale):
    (tmp_path / "hello.py").write_text("print('你好')", "utf-8")
    step = {"shell": "cmd" if sys.platform == "win32" else "sh", "run": f'"{sys.executable}" hello.py'}
    assert (await run(source(step), tmp_path)).text.strip() == "你好"


async def test_the_workspace_arrives_in_a_literal_as_it_is(tmp_path):
    (folder := tmp_path / "new 项目").mkdir()
    step = python('print("${{ github.workspace }}")')
    assert (await run(source(step), folder)).text.strip() == str(folder)


def test_tools_end_when_addi_is_killed(tmp_path):
    with start_addi("tools", "run", write(tmp_path / "tool.yml", SLEEPER), cwd=tmp_path) as addi:
        eventually(lambda: has_line(tmp_path / "pid"), 40)
        tool = psutil.Process(int((tmp_path / "pid").read_text()))
        addi.kill()
        try:
            eventually(lambda: has_ended(tmp_path / "pid"), 5)
        except AssertionError:
            tool.kill()
            raise
