import os
import sys
from pathlib import Path

import pytest

from tests.support.systems import needs, skip_now
from tests.tools import support


@pytest.mark.parametrize(
    ("program", "name", "content", "expected"),
    [
        ("python", "-a.py", "x = 1\ndef (:\n", "-a.py:2: invalid syntax [python]"),
        ("ruff", "a.py", "x = 1\nprint(y)\n", "a.py:2: F821 Undefined name `y` [ruff]"),
        ("node", "a.js", "let a;\nlet = = 1;\n", "a.js:2: SyntaxError"),
        ("bash", "a.sh", "true\nfi\n", "a.sh:2: syntax error"),
        ("python", "a.json", '{\n"a": }', "a.json:2: Expecting value"),
        (
            "python",
            "tsconfig.app.json",
            '{ // Allowed here.\n"a": [1,],\n"b": }',
            "tsconfig.app.json:3: Expecting value",
        ),
        ("python", "a.toml", "a = 1\nb = = 1\n", "a.toml:2: Invalid value"),
    ],
)
async def test_real_checkers_give_file_line_and_message(bench, monkeypatch, program, name, content, expected):
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    skip_now(needs(program))
    bench.put({name: content})
    report = await bench.ok("get_errors", path=name)
    assert report.startswith("Checked with: ") and f"\n{expected}" in report and "no errors" not in report


async def test_no_verdict_without_a_checker_that_ran(bench, monkeypatch):
    monkeypatch.setenv("PATH", "")
    bench.put({"a.xyz": "", "a.ts": ""})
    support.program(bench.root / "node_modules/.bin/tsc", "crashed", code=2, makes="ran")
    assert "No checker ran" in await bench.fails("get_errors", path="a.xyz")
    report = await bench.fails("get_errors", path="a.ts")
    assert "approval" in report and "eslint did not check it: it is not installed" in report
    assert not (bench.root / "ran").exists()
    bench.agrees = True
    assert "exit code 2: crashed" in await bench.fails("get_errors", path="a.ts")
    ignored = "  0:0  warning  File ignored because no matching configuration was supplied"
    support.program(bench.root / "node_modules/.bin/tsc", "/w/b.ts")
    support.program(bench.root / "node_modules/.bin/eslint", ignored)
    report = await bench.fails("get_errors", path="a.ts")
    assert "do not include this file" in report and "File ignored" in report


async def test_even_a_harmless_checker_asks_when_the_workspace_supplies_it(bench, monkeypatch):
    monkeypatch.setenv("PATH", "")
    bench.put({"a.py": ""})
    support.program(bench.root / ".venv/bin/ruff")
    assert "approval" in await bench.fails("get_errors", path="a.py")
    bench.agrees = True
    assert (await bench.ok("get_errors", path="a.py")).startswith("Checked with: ruff.\nThey found no errors.")
