"""The real Claude Code, Codex, OpenCode and Copilot CLI, each set up by Connect alone."""

import json
import os
import subprocess
import threading
from pathlib import Path

import pytest

from tests.e2e.conftest import INSTALLED, free_port
from tests.e2e.scripts import GREET, GREETING, add_greeting_tool, following, overflowing, results_in
from tests.support import strict
from tests.support.client import KEY, ROOT, add_provider
from tests.support.upstream import error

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


@pytest.fixture
def workspace(tmp_path):
    (tmp_path / "note.txt").write_text("old\n")
    return tmp_path


@pytest.fixture
def turn(service, addi, workspace):
    addresses = subprocess.check_output(["ip", "-o", "address"], text=True).splitlines()
    assert all(" lo " in line for line in addresses), "The agents call out on start: use `python run.py e2e`"
    add_greeting_tool()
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
    steps = [*editing(agent, str(workspace / "note.txt")), GREET]
    if (agent, kind) == ("claude", strict.Claude):
        steps.insert(-1, ("ToolSearch", {"query": "select:mcp__addi__greet"}))
    provider = following(kind(model="gpt-5.1" if kind is strict.Responses else None), steps)
    provider.install(service.home, upstream)
    said = turn(agent, provider.model)
    assert "All done 完成" in said and "ERROR" not in said
    assert (workspace / "note.txt").read_text() == "新\n"
    assert GREETING in json.dumps(provider.accepted[-1])
    assert provider.refusals == []
    service.journal.flush()
    assert NAMES[agent] in service.journal.last_calls()


def test_codexs_custom_and_searched_tools_work_on_chat(service, upstream, workspace, turn):
    steps = [("apply_patch", {"input": PATCH}), ("tool_search", {"query": "greet"}), GREET]
    provider = following(strict.Kimi(model="gpt-5.5"), steps).install(service.home, upstream)
    assert "All done 完成" in turn("codex", provider.model)
    assert (workspace / "note.txt").read_text() == "新\n"
    assert GREETING in json.dumps(provider.accepted[-1])


def test_codexs_code_tool_and_subagents_work_on_another_wire(service, upstream, turn):
    steps = [
        ("exec", {"input": "text(await tools.mcp__addi__greet({who: 'you'}))"}),
        ("spawn_agent", {"task_name": "helper", "message": "Count the sheep"}),
    ]
    provider = following(strict.Gemini(model="gpt-6.2-sol"), steps).install(service.home, upstream)

    def answer(seen):
        """Only the first agent waits, once it has started the other."""
        said = json.dumps(seen.body["contents"][-1])
        with one_at_a_time:
            if "functionResponse" in said and "spawn_agent" in said:
                steps.append(("wait_agent", {}))
            return provider(seen)

    upstream.answer, one_at_a_time = answer, threading.Lock()
    assert "All done 完成" in turn("codex", provider.model)
    newest = [json.dumps(body["contents"][-1]) for body in provider.accepted]
    assert all(any(words in said for said in newest) for words in (GREETING, "Count the sheep", "FINAL_ANSWER"))
    assert provider.refusals == []


def test_codex_starts_with_another_provider_while_addi_is_off(service, upstream, turn):
    provider = following(strict.Responses(), []).install(service.home, upstream)
    other = f'model_providers.other={{name="o",base_url="{upstream.url}",experimental_bearer_token="{KEY}"}}'
    nobody = f'mcp_servers.addi.url="http://127.0.0.1:{free_port()}/mcp"'
    upstream.answer = lambda seen: provider.reply(seen, seen.body)
    assert "All done 完成" in turn(
        "codex", provider.model, "Hi", "-c", other, "-c", 'model_provider="other"', "-c", nobody
    )


def test_claude_code_goes_on_after_a_pdf_that_the_provider_refuses_and_runs_a_subagent(
    service, upstream, workspace, turn
):
    (paper := workspace / "paper.pdf").write_bytes(b"%PDF-1.1\n%%EOF\n")
    subagent = {"description": "Count", "prompt": "Count the sheep", "subagent_type": "Explore"}
    provider = following(strict.DeepSeek(), [("Read", {"file_path": str(paper)}), ("Agent", subagent)])
    provider.install(service.home, upstream)
    refusal = error(400, "messages[4]: unknown variant `file`, expected `text`")
    upstream.answer = lambda seen: refusal if b"file_data" in seen.raw else provider(seen)
    assert "All done 完成" in turn("claude", provider.model)
    assert "A file was left out" in json.dumps(provider.accepted[-1])
    assert any("Count the sheep" in json.dumps(body["messages"][1]) for body in provider.accepted)


@pytest.mark.parametrize("agent", ARGUMENTS)
def test_an_overflow_is_followed_by_a_compaction(service, upstream, workspace, turn, agent):
    steps = [*editing(agent, str(workspace / "note.txt")), GREET]
    provider, rounds = following(strict.DeepSeek(), steps).install(service.home, upstream), len(steps)
    refused = overflowing(upstream, provider, rounds)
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
