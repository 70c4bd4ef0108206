import subprocess

import pytest

from tests.support.systems import needs
from tests.tools.support import program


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


@needs("git")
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


@needs("git")
async def test_a_repositorys_settings_run_nothing_unasked(bench, git):
    mark = bench.root.parent / "ran"
    marker = program(bench.root.parent / "marker", makes=mark).as_posix()
    for name in ("core.fsmonitor", "diff.external", "diff.d.textconv", "diff.d.command", "core.pager"):
        git("config", name, marker)
    for tool in ("git_status", "git_diff", "git_log"):
        await bench.ok(tool)
    assert bench.asked == []
    git("config", "filter.f.clean", marker)
    for tool in ("git_status", "git_diff"):
        assert f"filter.f.clean = {marker}" in await bench.fails(tool)
    assert not mark.exists()
    bench.agrees = True
    await bench.ok("git_diff")
    assert mark.exists()


@needs("git")
async def test_git_says_when_there_is_no_repository(bench, monkeypatch):
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(bench.root.parent))
    assert "not a git repository" in await bench.fails("git_status")


async def test_a_git_from_the_workspace_asks(bench, monkeypatch):
    monkeypatch.setenv("PATH", str(bench.root / "bin"))
    program(bench.root / "bin/git", makes="ran")
    assert "approval" in await bench.fails("git_log") and not (bench.root / "ran").exists()
