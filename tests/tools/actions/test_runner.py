import asyncio
import hashlib
import json
import os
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
from tests.support.systems import IS_WINDOWS, SLOWDOWN, needs
from tests.tools.support import SLEEPER, has_ended, has_line, python, run, source, until, write, writes

TYPED = {
    "s": {"required": True},
    "n": {"type": "number", "default": 3},
    "b": {"type": "boolean"},
    "c": {"options": ["A"]},
}


def says(text, **fields):
    return python(f'print("{text}")', **fields)


async def test_arguments_are_taken_as_models_send_them(tmp_path):
    text = source(
        python("print('${{ inputs.s }} ${{ inputs.n }}', os.environ['INPUT_B'], '${{ inputs.c }}')"), inputs=TYPED
    )
    assert (await run(text, tmp_path, S=[1], n=None, b=True, c="a")).text == "[1] 3 true A\n"
    assert (await run(text, tmp_path, s=5, n=" 2.0", b="False", c="")).text == "5 2 false \n"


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
        await run(source(python("open('ran', 'w')"), inputs=TYPED), tmp_path, **arguments)
    assert not (tmp_path / "ran").exists()


async def test_an_argument_over_the_limit_is_named(tmp_path):
    text, limit = source(python("print(len('${{ inputs.s }}'))"), inputs=TYPED), 32_000 if IS_WINDOWS else 128_000
    assert (await run(text, tmp_path, s="a" * limit)).text == f"{limit}\n"
    assert f"over the limit of {limit} bytes" in (await run(text, tmp_path, s="a" * (limit + 1))).text


async def test_the_extensions_files_keep_working(tmp_path, monkeypatch):
    monkeypatch.setenv("CITY", "Oslo")
    text = source(
        python(writes("ADDI_OUTPUT", "'v=' + os.environ['INPUT_MY_NAME']"), id="a"),
        python(writes("ADDI_ENV", "'E=e'")),
        {"run": "exit 0" if IS_WINDOWS else "false | true"},
        python("print('${{ steps.a.outputs.v }}', os.environ['E'], '${{ env.CITY }}')"),
        python("print(os.environ['INPUT_MY-NAME'])"),
        says("the text false") | {"if": "inputs.off"},
        says("empty") | {"if": "${{ inputs.empty }}"},
        inputs={"my-name": {}, "off": {"default": "false"}, "empty": {}},
    )
    assert (await run(text, tmp_path, **{"my-name": "Ada"})).text == "Ada e Oslo\nAda\n"


async def test_a_failure_tells_step_code_and_output(tmp_path):
    text = source(
        python("print(end='before')"), python("os.write(2, b'broken\\n'); sys.exit(3)", name="Build"), says("skipped")
    )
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
        (python(writes("GITHUB_OUTPUT", "'stray'")), "neither name=value nor name<<END: stray"),
        (python(writes("GITHUB_ENV", "'a<<END'")), "lacks its closing line END"),
        (python(writes("GITHUB_OUTPUT", "'a' * 2_000_000")), "up to 1 MB"),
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
    result = await run(source(python("print('first'); print('a' * 20_000_000, 'last')")), tmp_path)
    assert result.text.startswith("first\n") and result.text.endswith("last\n")
    assert "output truncated" in result.text and len(result.text) < 61_000


async def test_a_time_out_ends_the_tree_and_lets_clean_up_run(tmp_path):
    steps = (SLEEPER, says("next"), says("failure") | {"if": "failure()"}, says("cleaned") | {"if": "always()"})
    result = await run(source(*steps, timeout_minutes=0.01 * SLOWDOWN), tmp_path)
    assert result.is_error
    assert result.text == f"Step 1 timed out: the tool's limit is {0.6 * SLOWDOWN:g} seconds.\n\nso far\ncleaned\n"
    await until(lambda: has_ended(tmp_path / "pid"))


async def test_cancelling_ends_the_tree(tmp_path):
    cleaning = python("with open('temp', 'w') as file: file.write(os.environ['RUNNER_TEMP'])") | {"if": "cancelled()"}
    task = asyncio.create_task(run(source(SLEEPER, cleaning), tmp_path))
    await until(lambda: has_line(tmp_path / "pid"))
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task
    await until(lambda: has_ended(tmp_path / "pid"))
    assert not Path((tmp_path / "temp").read_text().strip()).exists()


async def test_a_background_process_lasts_until_the_tool_ends(tmp_path):
    def look(step):
        ended.append((tmp_path / "pid").exists() and has_ended(tmp_path / "pid"))

    ended, leaving = [], SLEEPER | {"run": SLEEPER["run"].removesuffix("; child.wait()")}
    result = await run(source(leaving, says("a"), says("b")), tmp_path, ToolContext(tmp_path, progress=look))
    assert (result.text, ended) == ("so far\na\nb\n", [False] * 3)
    await until(lambda: has_ended(tmp_path / "pid"))


async def test_progress_and_live_output(tmp_path):
    seen = []
    context = ToolContext(tmp_path, progress=seen.append, output=seen.append)
    await run(source(python("os.write(1, b'a\\n')", name="One"), python("os.write(1, b'b\\n')")), tmp_path, context)
    assert seen == ["Step 1 (One)", "a\n", "Step 2", "b\n"]


@needs("git")
async def test_values_from_git_and_files(tmp_path):
    identity = "-c user.name=a -c user.email=a@example.org"
    for words in (
        "init -qb a$(b)",
        f"{identity} commit -qm a --allow-empty",
        "remote add origin git@example.org:me/it.git",
    ):
        subprocess.run(["git", *words.split()], cwd=tmp_path, check=True)
    (tmp_path / "d").mkdir()
    (tmp_path / "d/a.lock").write_bytes(b"1\n")
    (tmp_path / "d/b.lock").write_bytes(b"2\n")
    text = source(
        python(
            "print('${{ github.ref }} ${{ github.repository }}', len(os.environ['GITHUB_SHA']),"
            " '${{ hashFiles('**/*.lock', '!d/b*') }}')"
        )
    )
    digest = hashlib.sha256(hashlib.sha256(b"1\n").digest()).hexdigest()
    assert (await run(text, tmp_path)).text == f"refs/heads/a$(b) me/it 40 {digest}\n"


@needs("git")
async def test_without_a_workspace_git_finds_no_repository_further_up(tmp_path, monkeypatch):
    subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    assert (
        "not a git repository"
        in (await run(source(python("os.system('git status')")), tmp_path, ToolContext(None))).text
    )


def test_windows_shells(tmp_path):
    cmd, powershell, git = (tmp_path / f"{name}{'.exe' * IS_WINDOWS}" for name in ("cmd", "powershell", "Git/cmd/git"))
    bash, script = tmp_path / "Git/bin/bash.exe", Path("/a b/s")
    for path in (cmd, powershell, git, bash):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(0o755)

    def command(shell):
        return shell_named(shell, "win32").command(script, {"PATH": f"{tmp_path}{os.pathsep}{git.parent}"}, "win32")

    assert command("cmd") == f'{cmd} /D /E:ON /V:OFF /S /C "CALL "{script}""'
    assert command("")[0] == str(powershell)
    assert command("Bash")[0] == str(bash)


def test_whichever_marker_comes_first_decides():
    assert parse_entries("a=b<<c\n\nd<<e=f\n\n1\ne=f\ng<<E\nE\n", "f") == {"a": "b<<c", "d": "\n1", "g": ""}


@needs("python3")
async def test_the_examples_run(tmp_path):
    assert (await run(STARTER.read_text(), tmp_path, who='"A"', times=2)).text == f'Hello, "A"!{os.linesep}' * 2
    with closing(sqlite3.connect(tmp_path / "a.db")) as database:
        database.executescript("CREATE TABLE t (n); INSERT INTO t VALUES ('中')")
    text = (TEMPLATES / "query_sqlite.yml").read_text()
    assert json.loads((await run(text, tmp_path, database="a.db", query="SELECT * FROM t")).text) == [{"n": "中"}]
    assert (await run(text, tmp_path, database="a.db", query="VACUUM INTO 'b.db'")).is_error
    assert not (tmp_path / "b.db").exists()


async def test_a_used_action_shows_only_its_declared_outputs(tmp_path):
    step = python(writes("GITHUB_OUTPUT", "'hidden=1'"), id="a")
    write(tmp_path / "inner/action.yml", step, outputs={"shown": {"value": "${{ steps.a.outputs.hidden }}"}})
    result = await run(
        source({"id": "a", "uses": "./inner"}, python("print('''${{ toJSON(steps.a.outputs) }}''')")), tmp_path
    )
    assert json.loads(result.text) == {"shown": "1"}
