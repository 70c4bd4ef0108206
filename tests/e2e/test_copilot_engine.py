"""Copilot's runtime, VS Code's default engine, through VS Code's own relay and with the entries that Connect wrote."""

import json

import pytest

from tests.e2e.scripts import GREET, GREETING, add_greeting_tool, following, overflowing, results_in
from tests.support import strict

pytestmark = pytest.mark.e2e


def test_a_turn_with_an_edit_and_a_yaml_tool_and_then_one_that_overflows(service, upstream, vscode):
    """One test, since VS Code is slow to start. The tool is called first, since this runtime may drop it later."""
    (note := vscode.workspace / "note.txt").write_text("old\n")
    steps = [GREET, ("edit", {"path": str(note), "old_str": "old", "new_str": "新"})]
    provider = following(strict.DeepSeek(), steps).install(service.home, upstream)
    add_greeting_tool()
    service.connections.connect(vscode.user_dir)
    vscode.engine = "copilot"
    turn = vscode.ask(provider.model, "Greet me, and change the note.")
    assert turn.error is None and turn.text.count("Working.") == 2 and turn.text.endswith("All done 完成")
    assert note.read_text() == "新\n" and GREETING in json.dumps(provider.accepted[-1])
    assert [*service.journal.last_calls()] == ["VS Code"]

    steps += [("view", {"path": str(note)}), ("edit", {"path": str(note), "old_str": "新", "new_str": "newer"})]
    refused = overflowing(upstream, provider, rounds=2)
    turn = vscode.ask(provider.model, "Change it again.")
    assert turn.error is None and turn.text.endswith("All done 完成") and note.read_text() == "newer\n"
    assert refused and results_in(upstream.requests[-1]) < 2
    assert provider.refusals == []
