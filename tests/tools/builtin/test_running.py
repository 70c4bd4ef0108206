import asyncio

import psutil
import pytest

from addi_desktop.tools.builtin.terminal import shell
from tests.support.client import eventually
from tests.support.systems import needs

pytestmark = needs("bash")
SLEEPER = "sleep 60 & echo $! > pid; echo up; wait"


async def sleeper(bench):
    file = bench.root / "pid"
    return psutil.Process(int(await asyncio.to_thread(eventually, lambda: file.exists() and file.read_text())))


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


async def test_a_command_runs_only_when_approved(bench, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-private")
    command = r"touch ran; printf '\033[31m红\033[0m%s' $OPENAI_API_KEY >&2; exit 3"
    assert "approval" in await bench.fails("run_in_terminal", command=command)
    assert bench.asked[0].subject == command and not (bench.root / "ran").exists()
    bench.agrees = True
    assert await bench.fails("run_in_terminal", command=command) == "Exit code 3.\n红"
    assert len(await bench.ok("run_in_terminal", command="seq 500000")) < 61_000


@pytest.mark.parametrize("how", ["timeout", "cancel"])
async def test_a_foreground_command_ends_with_all_it_started(bench, how):
    bench.agrees = True
    seconds = 1 if how == "timeout" else 60
    task = asyncio.create_task(bench.fails("run_in_terminal", command=SLEEPER, timeout_seconds=seconds))
    child = await sleeper(bench)
    if how == "timeout":
        assert "timeout_seconds" in await task and task.result().endswith("up")
    task.cancel()
    await asyncio.wait([task])
    assert eventually(lambda: has_ended(child))


async def test_a_background_terminal_is_read_and_ended(bench):
    bench.agrees = True
    await bench.ok("run_in_terminal", command=SLEEPER, background=True)
    child, (name,) = await sleeper(bench), bench.session.terminals
    assert (await bench.ok("get_terminal_output", id=name)).endswith(" s.\nup")
    assert "no new output" in await bench.ok("get_terminal_output", id=name, wait_seconds=0)
    assert name in await bench.fails("kill_terminal", id="other")
    assert await bench.ok("kill_terminal", id=name) == "It was ended."
    assert eventually(lambda: has_ended(child))


def test_the_shell_of_each_platform():
    assert shell({"PATH": ""}, "win32") == "powershell"
    assert shell({"PATH": ""}, "darwin") == "/bin/sh"
