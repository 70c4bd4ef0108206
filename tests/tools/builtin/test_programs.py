"""The tools that start programs: the terminal, git and the checkers."""

import asyncio
import os
import shutil
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from addi_desktop.tools.builtin.terminal import shell
from tests.support.client import eventually

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="uses POSIX commands")
needs_git = pytest.mark.skipif(not shutil.which("git"), reason="needs git")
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
    assert shell({"PATH": ""}, "win32")[0] == "powershell"
    assert shell({"PATH": ""}, "darwin") == ["/bin/sh", "-c"]


@pytest.fixture
def git(bench):
    def run(*arguments):
        identity = ["-c", "user.name=T", "-c", "user.email=t@example.com"]
        subprocess.run(["git", *identity, *arguments], cwd=bench.root, check=True, capture_output=True)

    bench.put(
        {"src/文.txt": "one\n", ".env": "KEY=1\n", "top.txt": "one\n", ".gitattributes": "*.txt diff=d filter=f\n"}
    )
    for command in ("init", "add .", "commit -m First"):
        run(*command.split())
    bench.put({"src/文.txt": "two\n", ".env": "KEY=hunter2\n", "top.txt": "six\n"})
    return run


@needs_git
async def test_git_tools_show_the_workspace_without_its_secrets(bench, git):
    assert " M src/文.txt" in await bench.ok("git_status")
    assert (await bench.ok("git_log")).strip().endswith("T: First")
    diff = await bench.ok("git_diff", revision="HEAD")
    assert "-one\n+two" in diff and "hunter2" not in diff and diff.endswith(".env]")
    assert await bench.ok("git_diff", staged=True) == "No changes."
    assert "approval" in await bench.fails("git_diff", path=".env")
    for revision in ("--output=made", "HEAD:.env"):
        assert "git failed" in await bench.fails("git_diff", revision=revision)
    bench.root /= "src"
    assert "top.txt" not in await bench.ok("git_diff") + await bench.ok("git_status")


@needs_git
async def test_a_repositorys_settings_run_nothing_unasked(bench, git):
    mark = bench.root.parent / "ran"
    for name in ("core.fsmonitor", "diff.external", "diff.d.textconv", "diff.d.command", "core.pager"):
        git("config", name, f"touch {mark}; true")
    for tool in ("git_status", "git_diff", "git_log"):
        await bench.ok(tool)
    assert bench.asked == []
    git("config", "filter.f.clean", f"touch {mark}; cat")
    for tool in ("git_status", "git_diff"):
        assert "filter.f.clean = touch" in await bench.fails(tool)
    assert not mark.exists()
    bench.agrees = True
    await bench.ok("git_diff")
    assert mark.exists()


@needs_git
async def test_git_says_when_there_is_no_repository(bench, monkeypatch):
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(bench.root.parent))
    assert "not a git repository" in await bench.fails("git_status")


@pytest.mark.parametrize(
    ("program", "name", "content", "expected"),
    [
        ("python3", "-a.py", "x = 1\ndef (:\n", "-a.py:2: invalid syntax [python]"),
        ("ruff", "a.py", "x = 1\nprint(y)\n", "a.py:2: F821 Undefined name `y` [ruff]"),
        ("node", "a.js", "let a;\nlet = = 1;\n", "a.js:2: SyntaxError"),
        ("bash", "a.sh", "true\nfi\n", "a.sh:2: syntax error"),
        ("sh", "a.json", '{\n"a": }', "a.json:2: Expecting value"),
        ("sh", "tsconfig.app.json", '{ // Allowed here.\n"a": [1,],\n"b": }', "tsconfig.app.json:3: Expecting value"),
        ("sh", "a.toml", "a = 1\nb = = 1\n", "a.toml:2: Invalid value"),
    ],
)
async def test_real_checkers_give_file_line_and_message(bench, monkeypatch, program, name, content, expected):
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    if not shutil.which(program):
        pytest.skip(f"needs {program}")
    bench.put({name: content})
    report = await bench.ok("get_errors", path=name)
    assert report.startswith("Checked with: ") and f"\n{expected}" in report and "no errors" not in report


async def test_no_verdict_without_a_checker_that_ran(bench, monkeypatch):
    monkeypatch.setenv("PATH", "")
    bench.put({"a.xyz": "", "a.ts": "", "node_modules/.bin/tsc": "#!/bin/sh\n: > ran\necho crashed\nexit 2"})
    (bench.root / "node_modules/.bin/tsc").chmod(0o755)
    assert "No checker ran" in await bench.fails("get_errors", path="a.xyz")
    report = await bench.fails("get_errors", path="a.ts")
    assert "approval" in report and "eslint did not check it: it is not installed" in report
    assert not (bench.root / "ran").exists()
    bench.agrees = True
    assert "exit code 2: crashed" in await bench.fails("get_errors", path="a.ts")
    ignored = "  0:0  warning  File ignored because no matching configuration was supplied"
    bench.put(
        {"node_modules/.bin/tsc": "#!/bin/sh\necho /w/b.ts", "node_modules/.bin/eslint": f"#!/bin/sh\necho '{ignored}'"}
    )
    (bench.root / "node_modules/.bin/eslint").chmod(0o755)
    report = await bench.fails("get_errors", path="a.ts")
    assert "do not include this file" in report and "File ignored" in report


async def test_a_git_from_the_workspace_asks(bench, monkeypatch):
    monkeypatch.setenv("PATH", str(bench.root / "bin"))
    bench.put({"bin/git": "#!/bin/sh\n: > ran"})
    (bench.root / "bin/git").chmod(0o755)
    assert "approval" in await bench.fails("git_log") and not (bench.root / "ran").exists()


async def test_even_a_harmless_checker_asks_when_the_workspace_supplies_it(bench, monkeypatch):
    monkeypatch.setenv("PATH", "")
    bench.put({"a.py": "", ".venv/bin/ruff": "#!/bin/sh\n"})
    (bench.root / ".venv/bin/ruff").chmod(0o755)
    assert "approval" in await bench.fails("get_errors", path="a.py")
    bench.agrees = True
    assert (await bench.ok("get_errors", path="a.py")).startswith("Checked with: ruff.\nThey found no errors.")
