"""GitHub's semantics. tests/e2e/test_tools.py holds nektos/act to the same results."""

import shutil
from pathlib import Path

import pytest

from addi_desktop.tools.actions.reader import read_action
from addi_desktop.tools.actions.runner import run_action
from addi_desktop.tools.types import ToolContext
from tests.support.systems import needs

COMPOSITES = Path(__file__).parent / "composites"
EXPECTED = {
    "inputs": "success: World no 22:22 1.10 [] true",
    "heredocs": "success: one\n\n  END\nthree=3|1+1=2<<3|2|",
    "env": "success: own,,own|,later,later,a b|later, overridden",
    "path": "success: second",
    "conditions": "success: success skipped skipped success success",
    "status": "failure: kept failure skipped success success skipped skipped",
    "tolerance": "success: failure success success skipped success",
    "shells": "success: failure success failure success 42 huB",
    "folders": "success: /made/a b folders/action.yml",
    "nested": "success: outer one no 22:22 1.10 [set] true|World no 22:22 1.10 [] true|outer",
    "nested-failure": "success: failure success []",
    "functions": 'success: a+b 2.5 {x} true fallback true "a\\"b" 255',
    "hashes": "success: bd222050252384e92856fccad34ff9842ed411f042ca3209bf9fc5e3bd447872 []",
}


@needs("python3")
@pytest.mark.parametrize("name", [pytest.param(n, marks=[needs("bash")] * (n == "shells")) for n in EXPECTED])
async def test_outputs(name, tmp_path):
    workspace = shutil.copytree(COMPOSITES, tmp_path / "workspace")
    path = workspace / name / "action.yml"
    result = await run_action(read_action(path.read_bytes())[0], path, {}, ToolContext(workspace), lambda _: True)
    assert f"{'failure' if result.is_error else 'success'}: {result.details['outputs']['result']}" == EXPECTED[name]
