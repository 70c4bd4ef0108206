import json
from pathlib import Path

import pytest

from addi_desktop.clients.vscode.connections import Connections
from addi_desktop.config import jsonc
from addi_desktop.config.types import Capabilities, Model
from addi_desktop.errors import AddiError
from tests.support.catalog import entry, know
from tests.support.client import add_provider


@pytest.fixture
def connections(home):
    return Connections(home)


@pytest.fixture
def copilot():
    return Path.home() / ".copilot/mcp-config.json"


def server(path):
    (servers,) = (
        value for key, value in jsonc.parse(path.read_text("utf-8")).value.items() if key.lower().endswith("servers")
    )
    return servers["addi"]


def test_both_engines_get_the_server(connections, home, tmp_path, copilot):
    connections.connect(tmp_path)
    state = home.state.value
    headers = {"Authorization": f"Bearer {state.token}", "X-Addi-Installation": state.installation}
    mine = {"type": "http", "url": f"{state.url}/mcp", "headers": headers}
    assert json.loads((tmp_path / "mcp.json").read_text()) == {"servers": {"addi": mine}}
    assert json.loads(copilot.read_text()) == {"mcpServers": {"addi": mine | {"tools": ["*"]}}}
    connections.disconnect(tmp_path)
    assert not copilot.exists() and not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "text",
    [
        "",
        "{}",
        '{"servers": {}}',
        '\ufeff// mine\r\n{\r\n  "inputs": [], // none\r\n}\r\n',
        '{\n\t"servers": {\n\t\t"other": {"command": "x"} // kept\n\t},\n\t"inputs": []\n}',
    ],
)
def test_disconnecting_restores_every_byte(connections, tmp_path, text):
    path = tmp_path / "mcp.json"
    path.write_bytes(text.encode())
    connections.connect(tmp_path)
    connected = path.read_bytes()
    connections.connect(tmp_path)
    assert server(path)["type"] == "http" and path.read_bytes() == connected
    connections.disconnect(tmp_path)
    assert path.read_bytes() == text.encode()


def test_the_shared_entry_goes_with_the_last_editor(connections, tmp_path, monkeypatch):
    monkeypatch.setenv("COPILOT_HOME", str(tmp_path / "copilot"))
    editors = [tmp_path / "a", tmp_path / "b"]
    for editor in editors:
        editor.mkdir()
        connections.connect(editor)
    for editor in editors:
        assert server(tmp_path / "copilot/mcp-config.json")
        assert connections.disconnect(editor)
    assert not (tmp_path / "copilot/mcp-config.json").exists()


def test_a_new_port_keeps_the_users_additions_and_passes_a_damaged_file(connections, home, tmp_path, copilot):
    connections.connect(tmp_path)
    copilot.write_text(copilot.read_text().replace('/mcp"', '/mcp?workspace=/w"').replace('"*"', '"one"'))
    (tmp_path / "mcp.json").write_text("{")
    add_provider(home, "http://127.0.0.1:1")
    with home.state.edit() as state:
        state.port = 4242
    connections.sync()
    assert (server(copilot)["url"], server(copilot)["tools"]) == ("http://127.0.0.1:4242/mcp?workspace=/w", ["one"])
    assert ":4242/" in (tmp_path / "chatLanguageModels.json").read_text()
    assert "mcp.json cannot be read" in str(connections.problems[str(tmp_path)])


@pytest.mark.parametrize(
    "text", ["{", "[]", '{"servers": []}', '{"servers": {"addi": 1}}', '{"servers": {"addi": {}}}']
)
def test_a_file_that_is_damaged_or_someone_elses_is_left_alone(connections, tmp_path, copilot, text):
    (tmp_path / "mcp.json").write_text(text)
    with pytest.raises(AddiError, match=r"mcp\.json"):
        connections.connect(tmp_path)
    assert (tmp_path / "mcp.json").read_text() == text and copilot.exists()


def test_replacing_takes_over_an_entry_of_another_kind(connections, tmp_path):
    (tmp_path / "mcp.json").write_text('{"servers": {"addi": {"type": "stdio", "command": "addi", "args": ["mcp"]}}}')
    connections.connect(tmp_path, replace=True)
    assert server(tmp_path / "mcp.json").keys() == {"type", "url", "headers"}


def test_a_change_noticed_while_updating_reaches_every_editor(connections, home, tmp_path, monkeypatch):
    editors = [tmp_path / "a", tmp_path / "b"]
    for editor in editors:
        editor.mkdir()
        connections.connect(editor)
    changes = iter([None, "late"])

    def refresh():
        if model := next(changes, None):
            add_provider(home, "http://127.0.0.1:1", model)

    monkeypatch.setattr(home, "refresh", refresh)
    connections.sync()
    assert all("late" in (editor / "chatLanguageModels.json").read_text() for editor in editors)


def offered(folder):
    return json.loads((folder / "chatLanguageModels.json").read_text())[0]["models"]


def test_the_models_follow_the_catalogue(connections, home, tmp_path):
    def facts():
        return [offered(tmp_path)[0][name] for name in ("name", "vision", "thinking", "maxInputTokens")]

    know(home)
    add_provider(home, "https://relay.example.com/v1")
    connections.connect(tmp_path)
    connections.sync()
    assert facts() == ["Seer", True, True, 150_000]
    know(home, fields=entry(9100))
    connections.sync()
    assert facts() == ["m", False, False, 9000]


def test_one_name_at_two_providers_is_told_apart(connections, home, tmp_path):
    know(home)
    add_provider(home, "https://relay.example.com/v1", "m")
    add_provider(home, "https://other.example.com/v1", "maker/m", name="Other")
    connections.connect(tmp_path)
    assert [model["name"] for model in offered(tmp_path)] == ["Seer", "Seer (Other)"]


@pytest.mark.parametrize(
    ("model_id", "typed", "efforts", "unasked"),
    [
        ("deepseek-v4-pro", "", "default none low high max", "default"),
        ("kimi-k2.6", "", "default none high", "default"),
        ("gemini-3.1-pro-preview", "", "default low medium high", "default"),
        ("gpt-5.1", "", "none low medium high", "medium"),
        ("own", "high low", "high low", "high"),
        ("own", "none low medium", "none low medium", "medium"),
        ("own", "none high", "default none high", "default"),
    ],
)
def test_the_effort_that_vs_code_picks_by_itself_takes_nothing_away(
    connections, home, tmp_path, model_id, typed, efforts, unasked
):
    own = {"reasoning_efforts": typed.split(), "capabilities": Capabilities(reasoning=True)} if typed else {}
    add_provider(home, "https://relay.example.com/v1", Model(id=model_id, **own))
    connections.connect(tmp_path)
    (model,) = offered(tmp_path)
    listed = model["supportsReasoningEffort"]
    picked = model.get("defaultReasoningEffort") or ("medium" if "medium" in listed else listed[0])
    assert (listed, picked) == (efforts.split(), unasked)
