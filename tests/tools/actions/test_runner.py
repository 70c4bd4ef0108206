import asyncio
import hashlib
import json
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from addi_desktop.errors import AddiError
from addi_desktop.tools.actions.command_files import parse_entries
from addi_desktop.tools.actions.shells import shell_named
from addi_desktop.tools.authoring import STARTER, TEMPLATES
from addi_desktop.tools.types import ToolContext
from tests.support.systems import needs
from tests.tools.support import has_ended, has_line, run, source, until, write

pytestmark = needs("bash")
TYPED = {
    "s": {"required": True},
    "n": {"type": "number", "default": 3},
    "b": {"type": "boolean"},
    "c": {"options": ["A"]},
}
SLEEPER = "sleep 60 & echo $! > pid; echo started; wait"


async def test_arguments_are_taken_as_models_send_them(tmp_path):
    text = source("echo ${{ inputs.s }} ${{ inputs.n }} $INPUT_B ${{ inputs.c }}", inputs=TYPED)
    assert (await run(text, tmp_path, S=[1], n=None, b=True, c="a")).text == "[1] 3 true A\n"
    assert (await run(text, tmp_path, s=5, n=" 2.0", b="False", c="")).text == "5 2 false\n"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({}, "required input is missing: s"),
        ({"s": "", "z": 1}, "no input z. The inputs are: s, n, b, c"),
        ({"s": "", "n": "1; ls"}, "n must be a number"),
        ({"s": "", "n": "Infinity"}, "n must be a number"),
        ({"s": "", "b": "yes"}, "b must be true or false"),
        ({"s": "", "c": "B"}, "c must be one of: A"),
        ({"s": "a\0"}, "null character"),
    ],
)
async def test_wrong_arguments_are_refused_before_any_step(tmp_path, arguments, words):
    with pytest.raises(AddiError, match=words):
        await run(source("touch ran", inputs=TYPED), tmp_path, **arguments)
    assert not (tmp_path / "ran").exists()


async def test_an_argument_over_the_limit_is_named(tmp_path):
    text = source('printf %s "${{ inputs.s }}" | wc -c', inputs=TYPED)
    assert (await run(text, tmp_path, s="a" * 128_000)).text.strip() == "128000"
    assert "over the limit of 128000 bytes" in (await run(text, tmp_path, s="a" * 128_001)).text


async def test_the_extensions_files_keep_working(tmp_path, monkeypatch):
    monkeypatch.setenv("CITY", "Oslo")
    text = source(
        {"id": "a", "run": 'false | true; echo "v=$INPUT_MY_NAME" >> $ADDI_OUTPUT; echo "E=e" >> $ADDI_ENV'},
        {"run": "echo ${{ steps.a.outputs.v }} $E ${{ env.CITY }}; printenv INPUT_MY-NAME"},
        {"if": "inputs.off", "run": "echo the text false"},
        {"if": "${{ inputs.empty }}", "run": "echo empty"},
        inputs={"my-name": {}, "off": {"default": "false"}, "empty": {}},
    )
    assert (await run(text, tmp_path, **{"my-name": "Ada"})).text == "Ada e Oslo\nAda\n"


async def test_a_failure_tells_step_code_and_output(tmp_path):
    text = source("printf before", {"name": "Build", "run": "echo broken >&2; exit 3"}, "echo skipped")
    result = await run(text, tmp_path)
    assert (result.is_error, result.text) == (
        True,
        "Step 2 (Build) failed. It ended with exit code 3.\n\nbefore\nbroken\n",
    )


@pytest.mark.parametrize(
    ("step", "words"),
    [
        ({"shell": "no-such-shell {0}", "run": "a"}, "no-such-shell was not found"),
        ({"working-directory": "nowhere", "run": "a"}, "nowhere does not exist"),
        ({"run": "echo stray >> $GITHUB_OUTPUT"}, "neither name=value nor name<<END: stray"),
        ({"run": "echo 'a<<END' >> $GITHUB_ENV"}, "lacks its closing line END"),
        ({"run": "head -c 2000000 /dev/zero > $GITHUB_OUTPUT"}, "up to 1 MB"),
        ({"run": "echo ${{ fromJSON('?') }}"}, "invalid JSON"),
        ({"uses": "./nowhere"}, "no action.yml"),
        ({"uses": "./loop"}, "in a cycle"),
    ],
)
async def test_other_failures_name_their_cause(tmp_path, step, words):
    write(tmp_path / "loop/action.yaml", {"uses": "./loop/"})
    result = await run(source(step), tmp_path)
    assert result.is_error and result.text.startswith("Step 1") and words in result.text


async def test_output_is_capped_in_the_middle(tmp_path):
    result = await run(source("echo first; head -c 20000000 /dev/zero | tr '\\0' a; echo last"), tmp_path)
    assert result.text.startswith("first\n") and result.text.endswith("last\n")
    assert "output truncated" in result.text and len(result.text) < 61_000


async def test_a_time_out_ends_the_tree_and_lets_clean_up_run(tmp_path):
    steps = (
        SLEEPER,
        "echo next",
        {"if": "failure()", "run": "echo failure"},
        {"if": "always()", "run": "echo cleaned"},
    )
    result = await run(source(*steps, timeout_minutes=0.01), tmp_path)
    assert result.is_error
    assert result.text == "Step 1 timed out: the tool's limit is 0.6 seconds.\n\nstarted\ncleaned\n"
    await until(lambda: has_ended(tmp_path / "pid"))


async def test_cancelling_ends_the_tree(tmp_path):
    task = asyncio.create_task(run(source(SLEEPER, {"if": "cancelled()", "run": "echo $RUNNER_TEMP > temp"}), tmp_path))
    await until(lambda: has_line(tmp_path / "pid"))
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task
    await until(lambda: has_ended(tmp_path / "pid"))
    assert not Path((tmp_path / "temp").read_text().strip()).exists()


async def test_a_background_process_lasts_until_the_tool_ends(tmp_path):
    result = await run(source("sleep 60 & echo $! > pid", "kill -0 $(cat pid) && echo alive"), tmp_path)
    assert result.text == "alive\n"
    await until(lambda: has_ended(tmp_path / "pid"))


async def test_progress_and_live_output(tmp_path):
    seen = []
    context = ToolContext(tmp_path, progress=seen.append, output=seen.append)
    await run(source({"name": "One", "run": "echo a"}, "echo b"), tmp_path, context)
    assert seen == ["Step 1 (One)", "a\n", "Step 2", "b\n"]


@needs("git")
async def test_values_from_git_and_files(tmp_path):
    git = "git -c user.name=a -c user.email=a@example.org"
    script = f"git init -qb 'a$(b)'; {git} commit -qm a --allow-empty; git remote add origin git@example.org:me/it.git"
    subprocess.run(f"{script}; mkdir d; echo 1 > d/a.lock; echo 2 > d/b.lock", shell=True, cwd=tmp_path, check=True)
    text = source(
        "echo ${{ github.ref }} ${{ github.repository }} ${#GITHUB_SHA} ${{ hashFiles('**/*.lock', '!d/b*') }}"
    )
    digest = hashlib.sha256(hashlib.sha256(b"1\n").digest()).hexdigest()
    assert (await run(text, tmp_path)).text == f"refs/heads/a$(b) me/it 40 {digest}\n"


@needs("git")
async def test_without_a_workspace_git_finds_no_repository_further_up(tmp_path, monkeypatch):
    subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    assert "not a git repository" in (await run(source("git status"), tmp_path, ToolContext(None))).text


def test_windows_shells(tmp_path):
    for name in ("cmd", "powershell", "Git/cmd/git", "Git/bin/bash.exe"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch(0o755)

    def command(shell):
        return shell_named(shell, "win32").command(Path("/a b/s"), {"PATH": f"{tmp_path}:{tmp_path}/Git/cmd"}, "win32")

    assert command("cmd") == f'{tmp_path}/cmd /D /E:ON /V:OFF /S /C "CALL "/a b/s""'
    assert command("")[0] == f"{tmp_path}/powershell"
    assert command("Bash")[0] == f"{tmp_path}/Git/bin/bash.exe"


def test_whichever_marker_comes_first_decides():
    assert parse_entries("a=b<<c\n\nd<<e=f\n\n1\ne=f\ng<<E\nE\n", "f") == {"a": "b<<c", "d": "\n1", "g": ""}


@needs("python3")
async def test_the_examples_run(tmp_path):
    assert (await run(STARTER.read_text(), tmp_path, who='"A"', times=2)).text == 'Hello, "A"!\n' * 2
    with closing(sqlite3.connect(tmp_path / "a.db")) as database:
        database.executescript("CREATE TABLE t (n); INSERT INTO t VALUES ('中')")
    text = (TEMPLATES / "query_sqlite.yml").read_text()
    assert json.loads((await run(text, tmp_path, database="a.db", query="SELECT * FROM t")).text) == [{"n": "中"}]
    assert (await run(text, tmp_path, database="a.db", query="VACUUM INTO 'b.db'")).is_error
    assert not (tmp_path / "b.db").exists()


async def test_a_used_action_shows_only_its_declared_outputs(tmp_path):
    step = {"id": "a", "run": "echo hidden=1 >> $GITHUB_OUTPUT"}
    write(tmp_path / "inner/action.yml", step, outputs={"shown": {"value": "${{ steps.a.outputs.hidden }}"}})
    result = await run(source({"id": "a", "uses": "./inner"}, "echo '${{ toJSON(steps.a.outputs) }}'"), tmp_path)
    assert json.loads(result.text) == {"shown": "1"}
