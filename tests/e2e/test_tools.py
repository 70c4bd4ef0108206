import json
import os
import shutil
import subprocess

import pytest

from tests.support.client import add_provider
from tests.support.systems import needs
from tests.support.upstream import calls, says
from tests.tools.actions.test_composites import COMPOSITES, EXPECTED
from tests.tools.support import global_folder, write

pytestmark = pytest.mark.e2e


def test_vs_code_calls_a_tool_and_sees_one_added_later(service, vscode, upstream):
    def answer(seen):
        last = seen.body["messages"][-1]
        if last["role"] == "tool":
            return says("The tool said: ", str(last["content"]))
        offered = [tool["function"]["name"] for tool in seen.body.get("tools", ())]
        return calls(wanted, {"who": "it's $(me)"}, wanted) if wanted in offered else says(f"{wanted} is not offered")

    inputs = {"who": {"required": True}}
    write(vscode.workspace / ".addi/public/greet.yml", "echo Hello ${{ inputs.who }} > made; cat made", inputs=inputs)
    service.registry.workspaces.set_trusted(vscode.workspace, True)
    service.registry.workspaces.set_trusted(vscode.user_dir, True)  # With two, only its roots can tell VS Code's.
    upstream.answer, wanted = answer, "mcp_addi_greet"
    add_provider(service.home, upstream.url)
    service.connections.connect(vscode.user_dir)
    assert "The tool said: Hello it's $(me)" in vscode.ask("m", "Greet me.").text
    assert (vscode.workspace / "made").read_text() == "Hello it's $(me)\n"

    write(global_folder() / "later.yml", "echo Goodbye '${{ inputs.who }}'", inputs=inputs)
    wanted = "mcp_addi_later"
    assert "The tool said: Goodbye it's $(me)" in vscode.ask("m", "Use the new tool.").text
    offered = [tool["function"]["name"] for seen in upstream.requests[-1:] for tool in seen.body["tools"]]
    assert sum("greet" in name for name in offered) == 1, "VS Code reads both files, and must take them for one server"


@needs("act")
def test_act_gives_the_same_outputs(tmp_path):
    """Each action has a job of its own, as each has a call of its own in Addi."""
    shutil.copytree(COMPOSITES, tmp_path / "actions")
    record = {
        "shell": "bash",
        "env": {"RESULT": "${{ steps.it.outputs.result }}", "OUTCOME": "${{ steps.it.outcome }}"},
    }
    jobs = {
        name: {
            "runs-on": "host",
            "steps": [
                {"run": f"cp -r '{tmp_path}/actions/.' ."},
                {"id": "it", "uses": f"./{name}", "continue-on-error": True},
                record | {"run": f"printf '%s: %s' \"$OUTCOME\" \"$RESULT\" > '{tmp_path}/{name}.txt'"},
            ],
        }
        for name in EXPECTED
    }
    (tmp_path / "workflow.yml").write_text(json.dumps({"on": "push", "jobs": jobs}))
    options = [
        "-P",
        "host=-self-hosted",
        "--container-daemon-socket",
        "-",
        "--no-cache-server",
        "--action-offline-mode",
    ]
    environment = os.environ | {"ACT_DISABLE_VERSION_CHECK": "1"}
    subprocess.run(["act", "-W", "../workflow.yml", *options], cwd=tmp_path / "actions", env=environment, check=True)
    assert {name: (tmp_path / f"{name}.txt").read_text() for name in EXPECTED} == EXPECTED
