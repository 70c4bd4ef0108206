"""The real Claude Code, Codex, OpenCode and Copilot CLI, each set up by Connect alone."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from tests.e2e.conftest import INSTALLED
from tests.support import strict
from tests.support.client import ROOT, add_provider
from tests.support.upstream import error
from tests.tools.support import global_folder, write

pytestmark = pytest.mark.e2e

#: One turn without questions, in which the agent may edit files and call Addi's tools.
ARGUMENTS = {
    "claude": ["-p", "--allowedTools", "Read,Edit,mcp__addi", "--"],
    "codex": [
        *("exec", "--skip-git-repo-check", "--sandbox", "danger-full-access"),
        *("-c", 'mcp_servers.addi.default_tools_approval_mode="approve"'),
    ],
    "opencode": ["run", "--"],
    "copilot": ["--silent", "--allow-all-tools", "--prompt"],
}
NAMES = {"claude": "Claude Code", "codex": "Codex", "opencode": "OpenCode", "copilot": "Copilot CLI"}
PATCH = "*** Begin Patch\n*** Update File: note.txt\n@@\n-old\n+新\n*** End Patch\n"
OVERFLOW = "This model's maximum context length is 65536 tokens. However, your messages resulted in 70000 tokens."


def editing(agent, path):
    """The calls with which this agent changes the file, one a round."""
    return {
        "claude": [
            ("Read", {"file_path": path}),
            ("Edit", {"file_path": path, "old_string": "old", "new_string": "新"}),
        ],
        "codex": [("exec_command", {"cmd": f"apply_patch <<'END'\n{PATCH}END\n"})],
        "opencode": [("read", {"filePath": path}), ("edit", {"filePath": path, "oldString": "old", "newString": "新"})],
        "copilot": [("edit", {"path": path, "old_str": "old", "new_str": "新"})],
    }[agent]


def following(provider, steps):
    """Has the provider's model make these calls in turn, each once a tool is offered whose name ends so."""
    think = provider.think

    def next_step(offered, _results, wants_json=False):
        turn = think([], [], wants_json)
        if name := next((name for name in offered if steps and name.endswith(steps[0][0])), None):
            turn.calls = [(name, steps.pop(0)[1])]
        turn.text = "Working." if steps or turn.calls else "All done 完成"
        return turn

    provider.think, provider.max_output = next_step, 128_000
    return provider


@pytest.fixture
def workspace(tmp_path):
    (tmp_path / "note.txt").write_text("old\n")
    return tmp_path


@pytest.fixture
def turn(service, addi, workspace):
    addresses = subprocess.check_output(["ip", "-o", "address"], text=True).splitlines()
    assert all(" lo " in line for line in addresses), "The agents call out on start: use `python run.py e2e`"
    write(global_folder() / "greet.yml", "echo Greetings from YAML to ${{ inputs.who }}", inputs={"who": {}})
    agents, connected = INSTALLED / "agents", set()

    def turn(agent, model, prompt="Change the note, and greet me.", *more):
        if (agent, model) not in connected:
            assert addi("connect", "--client", agent, "--model", model).code == 0
            connected.add((agent, model))
        environment = {"HOME": str(Path.home()), "PWD": str(workspace), "LANG": "C.UTF-8", "PYTHONPATH": str(ROOT)}
        environment["PATH"] = f"{agents / 'node/bin'}{os.pathsep}{os.defpath}"
        command = [agents / "node_modules/.bin" / agent, *ARGUMENTS[agent], *more, prompt]
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        return subprocess.run(command, cwd=workspace, env=environment, text=True, timeout=240, **pipes).stdout

    return turn


@pytest.mark.parametrize(
    ("agent", "kind"),
    [
        *((agent, strict.DeepSeek) for agent in ARGUMENTS),
        *((agent, kind) for agent in ("claude", "codex") for kind in (strict.Claude, strict.Responses, strict.Gemini)),
    ],
)
def test_a_turn_with_an_edit_and_a_yaml_tool(service, upstream, workspace, turn, agent, kind):
    steps = [*editing(agent, str(workspace / "note.txt")), ("greet", {"who": "you"})]
    if (agent, kind) == ("claude", strict.Claude):
        steps.insert(-1, ("ToolSearch", {"query": "select:mcp__addi__greet"}))
    provider = following(kind(model="gpt-5.1" if kind is strict.Responses else None), steps)
    provider.install(service.home, upstream)
    assert "All done 完成" in turn(agent, provider.model)
    assert (workspace / "note.txt").read_text() == "新\n"
    assert "Greetings from YAML to you" in json.dumps(provider.accepted[-1])
    assert provider.refusals == []
    assert NAMES[agent] in service.journal.last_calls()


def test_codexs_custom_and_searched_tools_work_on_chat(service, upstream, workspace, turn):
    steps = [("apply_patch", {"input": PATCH}), ("tool_search", {"query": "greet"}), ("greet", {"who": "you"})]
    provider = following(strict.Kimi(model="gpt-5.5"), steps).install(service.home, upstream)
    assert "All done 完成" in turn("codex", provider.model)
    assert (workspace / "note.txt").read_text() == "新\n"
    assert "Greetings from YAML to you" in json.dumps(provider.accepted[-1])


@pytest.mark.parametrize("agent", ARGUMENTS)
def test_an_overflow_is_followed_by_a_compaction(service, upstream, workspace, turn, agent):
    """The provider refuses the conversation once it holds every round, unless it is asked for a summary."""
    steps = [*editing(agent, str(workspace / "note.txt")), ("greet", {"who": "you"})]
    provider, refused = following(strict.DeepSeek(), steps).install(service.home, upstream), []

    rounds = len(steps)

    def results_in(seen):
        return [message["role"] for message in seen.body["messages"]].count("tool")

    def answer(seen):
        if results_in(seen) >= rounds and "summar" not in str(seen.body["messages"][-1]).lower():
            refused.append(seen)
            return error(400, OVERFLOW)
        return provider(seen)

    upstream.answer = answer
    said = turn(agent, provider.model)
    if agent == "codex":  # It ends the turn, and compacts before the next.
        assert "context window" in said
        said = turn(agent, provider.model, "Go on.", "resume", "--last")
    assert refused and "All done 完成" in said
    assert results_in(upstream.requests[-1]) < rounds


@pytest.mark.parametrize("agent", ARGUMENTS)
def test_a_wrong_key_is_shown_at_once(service, upstream, turn, agent):
    add_provider(service.home, upstream.url)
    upstream.script(error(401, "Incorrect API key provided."))
    said = turn(agent, "m")
    assert "Incorrect API key provided." in said and "Check the API key" in said
    assert len(upstream.requests) <= 2, "one for the turn, and at most one on the side"
