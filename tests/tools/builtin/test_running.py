import asyncio

import pytest

from addi_desktop.tools.builtin.terminal import shell
from tests.support.systems import IS_WINDOWS, SLOWDOWN
from tests.tools.support import SLEEPER, has_ended, has_line, python_command, until


@pytest.fixture
def sleeper(bench):
    bench.put({"sleeper.py": SLEEPER["run"]})
    bench.agrees = True
    return python_command("sleeper.py")


async def test_a_command_runs_only_when_approved(bench, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-private")
    script = "open('ran', 'w'); os.write(2, ('\\033[31m红\\033[0m' + os.getenv('OPENAI_API_KEY', '')).encode())"
    bench.put({"red.py": f"import os; {script}; os._exit(3)", "long.py": "print(list(range(500_000)))"})
    command = python_command("red.py")
    assert "approval" in await bench.fails("run_in_terminal", command=command)
    assert bench.asked[0].subject == command and not (bench.root / "ran").exists()
    bench.agrees = True
    assert await bench.fails("run_in_terminal", command=command) == "Exit code 3.\n红"
    assert len(await bench.ok("run_in_terminal", command=python_command("long.py"))) < 61_000


@pytest.mark.parametrize("how", ["timeout", "cancel"])
async def test_a_foreground_command_ends_with_all_it_started(bench, sleeper, how):
    seconds = (2 * SLOWDOWN if IS_WINDOWS else 1) if how == "timeout" else 60  # PowerShell is slow to start.
    task = asyncio.create_task(bench.fails("run_in_terminal", command=sleeper, timeout_seconds=seconds))
    await until(lambda: has_line(bench.root / "pid"))
    if how == "timeout":
        assert "timeout_seconds" in await task and task.result().endswith("so far")
    task.cancel()
    await asyncio.wait([task])
    await until(lambda: has_ended(bench.root / "pid"))


async def test_a_background_terminal_is_read_and_ended(bench, sleeper):
    await bench.ok("run_in_terminal", command=sleeper, background=True)
    (name,) = bench.session.terminals
    await until(lambda: has_line(bench.root / "pid"))
    assert (await bench.ok("get_terminal_output", id=name)).endswith(" s.\nso far")
    assert "no new output" in await bench.ok("get_terminal_output", id=name, wait_seconds=0)
    assert name in await bench.fails("kill_terminal", id="other")
    assert await bench.ok("kill_terminal", id=name) == "It was ended."
    await until(lambda: has_ended(bench.root / "pid"))


def test_the_shell_of_each_platform():
    assert shell({"PATH": ""}, "win32") == "powershell"
    assert shell({"PATH": ""}, "darwin") == "/bin/sh"
