import shutil
import subprocess

import pytest

from tests.support.systems import needs

pytestmark = needs("sh")
needs_git = pytest.mark.skipif(not shutil.which("git"), reason="needs git")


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


async def test_a_git_from_the_workspace_asks(bench, monkeypatch):
    monkeypatch.setenv("PATH", str(bench.root / "bin"))
    bench.put({"bin/git": "#!/bin/sh\n: > ran"})
    (bench.root / "bin/git").chmod(0o755)
    assert "approval" in await bench.fails("git_log") and not (bench.root / "ran").exists()
