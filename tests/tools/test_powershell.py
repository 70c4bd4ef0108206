"""Steps, command lines and the argument rules against a real PowerShell. `run.py windows` installs one."""

import json
import os
import shutil
from pathlib import Path

import pytest

from addi_desktop.errors import AddiError
from addi_desktop.tools import process
from addi_desktop.tools.builtin import terminal
from addi_desktop.tools.builtin.command_lines import is_plain, split
from addi_desktop.tools.builtin.dangers import danger_of
from addi_desktop.tools.types import ToolContext
from tests.support.systems import IS_WINDOWS, needs
from tests.tools.support import run, source, tool

pytestmark = needs("pwsh")
PYTHON = "python" if IS_WINDOWS else "python3"
TABLE = "[pscustomobject]@{ Name = '中文' }"


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "项目 [a] it's $x").mkdir()
    (folder / "show.py").write_text("import json, sys; print(json.dumps(sys.argv[1:]))")
    (folder / "read.py").write_text("import sys; print(ascii(sys.stdin.read().strip())); sys.exit(3)")
    return folder


@pytest.fixture
def command(folder, monkeypatch):
    monkeypatch.setattr(terminal, "shell", lambda environment: "pwsh")

    async def command(line):
        started = terminal.Terminal(ToolContext(folder), line, None)
        await started.task
        return started.report().text

    return command


async def ask_powershell(script, value):
    line = f"$value = $env:VALUE | ConvertFrom-Json; ConvertTo-Json -Depth 4 @({script})"
    done = await process.run(
        ["pwsh", "-NoProfile", "-Command", line], Path(), os.environ | {"VALUE": json.dumps(value)}
    )
    return json.loads(done.output)


async def test_a_step_prints_its_table_and_ends_with_the_last_programs_code(folder):
    result = await run(source({"shell": "pwsh", "run": f"'中文' | {PYTHON} read.py\n{TABLE}"}), folder)
    assert result.text.startswith("Step 1 failed. It ended with exit code 3.")
    assert result.text.split()[-4:] == [ascii("中文"), "Name", "----", "中文"]


async def test_a_step_stops_at_an_error_and_names_its_line_in_plain_text(folder):
    result = await run(source({"shell": "pwsh", "run": f"{TABLE}\nGet-Item nothing\n'af' + 'ter'"}), folder)
    assert result.is_error and "中文" in result.text and "step-1.ps1:2" in result.text
    assert "after" not in result.text and "\x1b" not in result.text


async def test_steps_hand_on_outputs_variables_and_paths(folder):
    first = "Set-StrictMode -Version Latest; 'a=输出' >> $env:GITHUB_OUTPUT; 'B=变量' >> $env:GITHUB_ENV"
    second = "'${{ steps.first.outputs.a }}', $env:B, '${{ github.workspace }}', $PWD.Path"
    steps = ({"id": "first", "shell": "pwsh", "run": first}, {"shell": "pwsh", "run": second})
    assert (await run(source(*steps), folder)).text.splitlines() == ["输出", "变量", str(folder), str(folder)]


async def test_a_program_gets_each_text_as_one_argument(folder):
    texts = ['a" --amend "b', "C:\\a b\\", "", "*", "~", "%PATH% & x", "$(x)\n中文😀", "-n:1.5", "a,b", "a --% b"]
    line = " ".join([PYTHON, "show.py", *(f"${{{{ inputs.x{n} }}}}" for n in range(len(texts)))])
    arguments = {f"x{n}": text for n, text in enumerate(texts)}
    text = source({"shell": "pwsh", "run": line}, inputs={name: {} for name in arguments})
    assert json.loads((await run(text, folder, **arguments)).text) == texts


async def test_the_text_that_stops_parsing_reaches_cmdlets_and_is_refused_for_programs(folder):
    assert (await run(tool("Write-Output §", "pwsh"), folder, x="--%")).text.strip() == "--%"
    with pytest.raises(AddiError, match="would not pass x unchanged"):
        await run(tool(f"{PYTHON} show.py §", "pwsh"), folder, x="--%")


@pytest.mark.parametrize(
    ("line", "code", "shown"),
    [
        (f"'中文' | {PYTHON} read.py # A comment", 3, ascii("中文")),
        (f"using namespace System.IO\n{PYTHON} read.py; {TABLE}", 0, "----\n中文"),
        ("no-such-program; Write-Host 然后; Get-Item nothing", 1, "然后\nGet-Item"),
        ("if (", 1, "Missing"),
    ],
)
async def test_a_command_line_reports_how_its_last_command_ended(command, line, code, shown):
    report = await command(line)
    assert report.startswith(f"Exit code {code}.") and shown in report


@pytest.mark.parametrize(
    ("ending", "code"),
    [("exit", 0), ("if ($true) { & { exit 4 } }", 4), ("throw 'why'", 1), ("Get-Item why -EA Stop", 1), ("break", 0)],
)
async def test_a_table_is_printed_however_the_script_ends(command, folder, ending, code):
    script = f"{TABLE}; {ending}; 'af' + 'ter'"
    report, result = await command(script), await run(source({"shell": "pwsh", "run": script}), folder)
    assert report.startswith(f"Exit code {code}.")
    assert f"exit code {code}." in result.text if code else not result.is_error
    for text in (report, result.text):
        _, table, rest = " ".join(text.split()).partition("Name ---- 中文")
        assert table and "after" not in rest and ("why" in rest if code == 1 else not rest), text


@pytest.mark.parametrize("prologue", ["Remove-Variable * -EA Ignore", "Set-StrictMode -Version Latest"])
@pytest.mark.parametrize("ending", ["", "exit"])
async def test_a_scripts_usual_first_line_does_not_disturb_its_output(command, folder, prologue, ending):
    script = f"{prologue}; {TABLE}; {ending}"
    result = await run(source({"shell": "pwsh", "run": script}), folder)
    assert (await command(script)).split() == ["Exit", "code", "0.", "Name", "----", "中文"]
    assert result.text.split() == ["Name", "----", "中文"] and not result.is_error


@pytest.mark.skipif(not IS_WINDOWS, reason="only on Windows has a tool a console, whose width can be set")
async def test_a_wide_table_keeps_its_columns(command):
    report = await command("[pscustomobject]@{ Path = 'x' * 260; Size = 12 }")
    assert report.split()[-2:] == ["x" * 260, "12"]


async def test_output_is_otherwise_left_as_it_is(command):
    """Through PowerShell's hands, what a program prints would gain a line break."""
    line = f"$null; Get-Job; , (1, 2); {PYTHON} -c 'print(end=chr(97))'; 'b' | Out-Default; 'c'; exit 2"
    assert await command(line) == "Exit code 2.\n1\n2\nab\nc"


async def test_a_command_line_arrives_whole_through_a_launcher_script(command, tmp_path, monkeypatch):
    """conda's `pwsh` is one. On Windows, cmd reads its arguments."""
    real = shutil.which("pwsh")
    name, script = ("pwsh.cmd", f'@"{real}" %*') if IS_WINDOWS else ("pwsh", f'#!/bin/sh\nexec "{real}" "$@"')
    (tmp_path / name).write_text(script)
    (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    assert await command('"a & %PATH% ^"\n\'b\\"\'') == 'Exit code 0.\na & %PATH% ^\nb\\"'


async def test_powershell_finds_no_other_commands_in_a_plain_line():
    pieces = ("'", '"', "''", '""', " --% ", ";", "|", "&&", " & ", ",", "\n", "\x85", "\u2028", "’", "“", " # ", "`")
    lines = [f"one {a} {b} two {c}" for a in pieces for b in (";", "|") for c in pieces]
    lines = [line for line in (*lines, "one --% ' | two '", "one 'a ; b' | two; three") if is_plain(line)]
    script = """foreach ($line in $value) {
        $tree = [Management.Automation.Language.Parser]::ParseInput($line, [ref]$null, [ref]$null)
        $commands = $tree.FindAll({ $args[0] -is [Management.Automation.Language.CommandAst] }, $true)
        , @($commands | ForEach-Object { $_.GetCommandName() }) }"""
    found = await ask_powershell(script, lines)
    assert found[-1] == ["one", "two", "three"]
    for line, names in zip(lines, found, strict=True):
        assert {"one", "two"} & set(names) <= {words[0] for words in split(line)}, line


async def test_every_alias_of_a_destructive_cmdlet_asks():
    cmdlets = ["Remove-Item", "Move-Item", "Copy-Item", "Clear-Content", "Set-Content", "New-Item", "Tee-Object"]
    aliases = await ask_powershell("(Get-Alias | Where-Object Definition -In $value).Name", cmdlets)
    assert "ri" in aliases
    assert [name for name in cmdlets + aliases if not danger_of(f"{name} a -Force")] == []
