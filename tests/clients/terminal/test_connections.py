import json
import os
import shutil
import stat
import subprocess
import sys
import threading
import tomllib
from pathlib import Path

import pytest

from addi_desktop.clients.editing import file as file_module
from addi_desktop.clients.terminal.connections import AGENTS, AgentConnections
from addi_desktop.clients.terminal.token_command import shell_line, token_command
from addi_desktop.config import jsonc
from addi_desktop.config.state import new_token
from addi_desktop.config.types import Model
from addi_desktop.errors import AddiError
from addi_desktop.service import Service
from addi_desktop.system.paths import Paths
from tests.support.client import KEY, add_provider, eventually
from tests.support.systems import windows_lacks

URL = "https://api.example.test/v1"
CLAUDE, CODEX, OPENCODE, COPILOT = AGENTS.values()
THEIR_KEY = "their-own-key-123"
MANAGED = {
    "model": "opus",
    "env": {"ANTHROPIC_AUTH_TOKEN": THEIR_KEY, "ANTHROPIC_BASE_URL": "https://r.test", "ANTHROPIC_MODEL": "glm"},
}
FILES = {
    "claude": [json.dumps(MANAGED, indent=2), '{"oauthAccount":{"a":1},"mcpServers":{"addi":{"command":"addi"}}}'],
    "codex": ['\ufeff# 我的\r\nmodel = "gpt" # best\r\n\r\n[mcp_servers.addi]\r\ncommand = "addi"\r\n[tui]\r\na = 1'],
    "opencode": ['{\n  // mine\n  "model": "a/b",\n  "enabled_providers": ["a"],\n}\n'],
    "copilot": ["{}", '{"providers": [{"name": "x"}], "models": [{"provider": "x", "id": "m"}]}\n'],
}
each_agent = pytest.mark.parametrize("agent", AGENTS.values(), ids=AGENTS)


@pytest.fixture
def app():
    service = Service(Paths.find())
    add_provider(service.home, URL, "m", Model(id="small", max_input_tokens=30_000, max_output_tokens=2000))
    return service


def write(agent, texts=None):
    for path, text in zip(agent.files(), texts or FILES[agent.name], strict=False):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())


def read(agent, index=0):
    text = agent.files()[index].read_text("utf-8-sig")
    return tomllib.loads(text) if agent is CODEX else jsonc.parse(text).value


def edit(agent, old, new, index=0):
    data = (path := agent.files()[index]).read_bytes()
    assert old.encode() in data
    path.write_bytes(data.replace(old.encode(), new.encode()))


def users_files():
    paths = (path for path in Path.home().rglob("*") if not path.is_relative_to(Paths.find().config))
    return {path: path.is_file() and (path.read_bytes(), path.stat().st_mode) for path in paths}


def all_text(folder=None):
    return "".join(path.read_text("utf-8") for path in (folder or Path.home()).rglob("*.*") if path.is_file())


@each_agent
@pytest.mark.parametrize("has_files", [True, False])
def test_disconnect_leaves_all_as_it_was_after_updates_and_a_restart(app, addi, agent, has_files):
    if has_files:
        write(agent)
    before = users_files()
    assert addi("connect", "--client", agent.name).code == 0
    app.home.set_state(port=4567, token=new_token())
    add_provider(app.home, URL, "later")
    app.agents.switch(agent, "small")
    text = "".join(data[0].decode() for data in users_files().values() if data)
    assert "127.0.0.1:4567" in text and "23340" not in text and KEY not in text
    assert (app.home.state.value.token in text) == (agent is COPILOT)
    status = {client["name"]: client for client in json.loads(addi("status", "--json").out)["clients"]}[agent.name]
    assert (status["state"], status["model"]) == ("connected", "small")
    assert addi("disconnect", "--client", agent.name).code == 0
    assert users_files() == before


def test_claude_code_gets_limits_and_tiers_and_loses_what_would_beat_them(app):
    write(CLAUDE)
    app.agents.connect(CLAUDE, "small")
    env = read(CLAUDE)["env"]
    assert (env["ANTHROPIC_AUTH_TOKEN"], env["ANTHROPIC_API_KEY"], env["ANTHROPIC_MODEL"]) == ("", "", "")
    assert (env["CLAUDE_CODE_MAX_CONTEXT_TOKENS"], env["CLAUDE_CODE_MAX_OUTPUT_TOKENS"]) == ("32000", "2000")
    assert (env["ANTHROPIC_DEFAULT_HAIKU_MODEL"], env["ENABLE_TOOL_SEARCH"]) == ("small", "false")
    assert read(CLAUDE, 1)["mcpServers"]["addi"].keys() == {"type", "url", "headersHelper"}
    add_provider(app.home, URL, "claude-haiku-elsewhere")
    add_provider(app.home, URL, "claude-opus-9", "claude-haiku-9")
    app.agents.switch(CLAUDE, "claude-opus-9")
    env = read(CLAUDE)["env"]
    assert [env[f"ANTHROPIC_DEFAULT_{t}_MODEL"] for t in ("HAIKU", "SONNET")] == ["claude-haiku-9", "claude-opus-9"]
    assert "ENABLE_TOOL_SEARCH" not in env


def test_claude_codes_mark_for_a_long_window_is_no_part_of_the_models_id(app):
    app.agents.connect(CLAUDE, "m")
    edit(CLAUDE, '"model": "m"', '"model": "m[1m]"')
    app.agents.sync()
    assert app.agents.status(CLAUDE)[2:] == ("connected", "m", None) and read(CLAUDE)["model"] == "m[1m]"


def test_codex_searches_the_web_only_over_responses(app):
    write(CODEX, ['web_search = "live"\n'])
    add_provider(app.home, URL, "gpt", wire="responses")
    app.agents.connect(CODEX, "small")
    assert (read(CODEX)["web_search"], read(CODEX)["model_context_window"]) == ("disabled", 30_000)
    assert "approv" not in CODEX.files()[0].read_text("utf-8")
    app.agents.switch(CODEX, "gpt")
    assert read(CODEX)["web_search"] == "live"


def test_codex_waits_for_the_tools_but_does_not_depend_on_them(app):
    app.agents.connect(CODEX)
    assert read(CODEX)["mcp_optional_startup_grace_ms"] == 5000 and "required" not in read(CODEX)["mcp_servers"]["addi"]
    edit(CODEX, "= 5000", "= 1")
    app.agents.connect(CODEX)
    assert read(CODEX)["mcp_optional_startup_grace_ms"] == 1


def test_the_profile_in_force_is_connected_and_no_other(app):
    write(CODEX, ['profile = "a"\n[profiles.a]\nmodel = "x"\nmodel_provider = "y"\n[profiles.b]\nmodel = "z"\n'])
    app.agents.connect(CODEX)
    assert read(CODEX)["profiles"] == {"a": {"model": "m", "model_provider": "addi"}, "b": {"model": "z"}}


def test_what_codex_adds_to_our_entry_stays_and_goes_with_it(app):
    app.agents.connect(CODEX)
    with CODEX.files()[0].open("a") as file:
        file.write('[mcp_servers.addi.tools.t]\napproval_mode = "approve"\n[projects.p]\ntrust_level = "trusted"\n')
    edit(CODEX, "http_headers_helper", "required = true\nhttp_headers_helper")
    edit(CODEX, "/mcp", "/mcp?workspace=w")
    app.home.set_state(port=4567)
    server = read(CODEX)["mcp_servers"]["addi"]
    assert (server["url"], server["required"]) == ("http://127.0.0.1:4567/mcp?workspace=w", True) and server["tools"]
    app.agents.disconnect(CODEX)
    assert read(CODEX) == {"projects": {"p": {"trust_level": "trusted"}}}


def test_opencode_lists_the_models_and_reads_the_token_from_a_file(app):
    (folder := OPENCODE.files()[0].parent).mkdir(parents=True)
    for name in ("opencode.json", "opencode.jsonc"):
        (folder / name).write_text('{"enabled_providers": ["a"]}')
    other = add_provider(app.home, URL, Model(id="n", name="{file:~/.ssh/id}"), "{env:SECRET}")
    app.agents.connect(OPENCODE)
    app.home.set_state(token=new_token())
    provider = read(OPENCODE)["provider"]["addi"]
    assert Path(provider["options"]["apiKey"][6:-1]).read_text() == app.home.state.value.token
    assert provider["models"]["small"]["limit"] == {"context": 32_000, "input": 30_000, "output": 2000}
    assert "{file:~" not in all_text(folder) and "{env:" not in all_text(folder)
    assert read(OPENCODE)["enabled_providers"] == ["a", "addi"] and "addi" not in (folder / "opencode.json").read_text()
    edit(OPENCODE, '"name": "small",', '"name": "small", "options": {"a": 1}, // mine')
    app.home.set_enabled([other.id], False)
    assert list(read(OPENCODE)["provider"]["addi"]["models"]) == ["m", "small"] and "// mine" in all_text(folder)
    add_provider(app.home, URL, *map(str, range(30)))
    models = read(OPENCODE)["provider"]["addi"]["models"]
    assert (len(models), models["small"]["options"]) == (32, {"a": 1})


@each_agent
@pytest.mark.parametrize("is_running", [True, False])
def test_a_model_switched_inside_the_agent_stays_until_disconnect(app, agent, is_running):
    write(agent)
    before = users_files()
    app.agents.connect(agent, "m")
    line = {CLAUDE: '"model": "m"', CODEX: 'model = "m"'}.get(agent, '"addi/m"')
    edit(agent, line, line.removesuffix('m"') + 'small"')
    if is_running:
        app.home.set_state(port=4567)
        app.agents.connect(agent)
        assert read(agent)["model"].endswith("small") and app.agents.status(agent).model == "small"
        assert agent is not CODEX or read(agent)["model_context_window"] == 30_000
    app.agents.disconnect(agent)
    assert users_files() == before


def test_a_running_addi_follows_a_switch_inside_the_agent(service, addi):
    add_provider(service.home, URL, "m", Model(id="small", max_input_tokens=30_000))
    addi("connect", "--client", "codex")
    edit(CODEX, '"m"', '"small"')
    eventually(lambda: read(CODEX)["model_context_window"] == 30_000)


def test_another_providers_model_is_the_users_own(app):
    app.agents.connect(OPENCODE)
    edit(OPENCODE, "addi/m", "other/x")
    app.home.set_state(port=4567)
    assert app.agents.status(OPENCODE)[2:] == ("connected", "", None)
    app.agents.disconnect(OPENCODE)
    assert read(OPENCODE) == {"model": "other/x"}


@each_agent
def test_a_model_that_is_gone_is_reported_and_not_replaced(app, agent):
    write(agent)
    provider = add_provider(app.home, URL, "private")
    app.agents.connect(agent, "private")
    app.home.delete([(provider.id, None)])
    app.home.set_state(port=4567)
    assert read(agent)["model"].endswith("private") and "23340" not in all_text(agent.files()[0].parent)
    assert app.agents.status(agent).problem.code == "model_not_found"
    app.agents.switch(agent, "m")
    assert app.agents.status(agent).state == "connected"


def test_a_replaced_key_is_only_in_the_keyring_and_only_until_disconnect(app, system_keyring):
    write(CLAUDE)
    app.agents.connect(CLAUDE)
    assert THEIR_KEY not in all_text() and THEIR_KEY in str(system_keyring.entries())
    system_keyring.lock()
    with pytest.raises(AddiError, match="locked"):
        app.agents.disconnect(CLAUDE)
    system_keyring.lock(False)
    edit(CLAUDE, '"ANTHROPIC_AUTH_TOKEN": "",', "")
    app.agents.disconnect(CLAUDE)
    assert read(CLAUDE) == MANAGED and THEIR_KEY not in str(system_keyring.entries())


def test_with_no_keyring_a_key_needs_the_key_file_and_other_values_do_not(app, addi, no_keyring, monkeypatch):
    write(CLAUDE)
    before = users_files()
    assert "ADDI_PASSPHRASE" in addi("connect", "--client", "claude").err and users_files() == before
    write(CODEX, ['model = "claude-sonnet-4-5-20250929"\n[model_providers.addi]\nenv_key = "ADDI_TOKEN"\n'])
    assert addi("connect", "--client", "codex").code == 0
    monkeypatch.setenv("ADDI_PASSPHRASE", "a long passphrase")
    assert (addi("connect", "--client", "claude").code, addi("disconnect", "--client", "claude").code) == (0, 0)
    assert read(CLAUDE) == MANAGED


def test_once_another_manager_takes_over_nothing_goes_to_its_address(app):
    write(CLAUDE)
    app.agents.connect(CLAUDE)
    write(CLAUDE, [theirs := '{"env": {"ANTHROPIC_BASE_URL": "https://else.test"}}'])
    app.home.set_state(port=4567)
    assert app.agents.status(CLAUDE).problem.code == "overridden"
    with pytest.raises(AddiError, match="changed since Connect"):
        app.agents.switch(CLAUDE, "small")
    app.agents.disconnect(CLAUDE)
    assert CLAUDE.files()[0].read_text() == theirs


@each_agent
@pytest.mark.parametrize("text", ['{"a": "sk-secret', "[1]", '{"a": 1}'.encode("utf-16").decode("latin-1")])
def test_a_file_that_cannot_be_read_stops_connect_with_nothing_changed(app, addi, agent, text):
    write(agent)
    text = "model_providers = 1" if agent is CODEX and text == "[1]" else text
    agent.files()[-1].write_bytes(text.encode("latin-1"))
    before, result = users_files(), addi("connect", "--client", agent.name)
    assert result.code == 1 and str(agent.files()[-1]) in result.err and "sk-secret" not in result.err
    assert users_files() == before and not AgentConnections(app.home, app.connections).connected


def test_an_update_that_a_damaged_file_held_back_follows_once_it_is_mended(app):
    write(CLAUDE)
    app.agents.connect(CLAUDE)
    edit(CLAUDE, '"a":1', '"a":!', 1)
    app.home.set_state(port=4567)
    assert [problem.code for problem in app.client_problems] == ["editor_file_damaged"]
    edit(CLAUDE, '"a":!', '"a":10', 1)
    app.agents.sync()
    assert ":4567" in read(CLAUDE, 1)["mcpServers"]["addi"]["url"] and not app.client_problems


def test_a_file_that_cannot_be_written_takes_the_others_back(app, monkeypatch, system_keyring):
    write(CLAUDE)
    before = users_files()
    monkeypatch.setattr(os, "access", lambda path, *_, **__: Path(path).name != "settings.json")
    with pytest.raises(AddiError, match="read-only"):
        app.agents.connect(CLAUDE)
    assert users_files() == before and not app.agents.connected and THEIR_KEY not in str(system_keyring.entries())


def test_two_installations_do_not_fight_over_an_agent(app, tmp_path):
    other = Service(Paths.under(tmp_path))
    add_provider(other.home, URL, "theirs")
    other.home.set_state(port=1111)
    for agent in AGENTS.values():
        app.agents.connect(agent)
        other.agents.connect(agent, replace=True)
    before = users_files()
    app.home.set_state(port=4567)
    assert users_files() == before and {status.state for status in app.agents.statuses()} == {"error"}


def test_disconnect_finishes_once_a_damaged_file_is_mended(app):
    write(CLAUDE)
    before = users_files()
    app.agents.connect(CLAUDE)
    edit(CLAUDE, '"a":1', '"a":!', 1)
    with pytest.raises(AddiError):
        app.agents.disconnect(CLAUDE)
    edit(CLAUDE, '"a":!', '"a":1', 1)
    app.home.set_state(port=4567)
    assert read(CLAUDE) == MANAGED and app.agents.status(CLAUDE).state == "error"
    app.agents.disconnect(CLAUDE)
    assert users_files() == before


@pytest.mark.parametrize("then_connects", [True, False])
def test_a_crash_at_any_write_loses_nothing(app, monkeypatch, then_connects):
    class Crash(BaseException):
        pass

    def replace(*arguments):
        if not (left := next(countdown, 0)):
            raise Crash
        return left and real(*arguments)

    write(CLAUDE)
    before, real = users_files(), Path.replace
    for writes in range(100):
        countdown = iter(range(writes, 0, -1))
        with monkeypatch.context() as patch:
            patch.setattr(Path, "replace", replace)
            try:
                (agents := Service(app.paths).agents).connect(CLAUDE)
                agents.disconnect(CLAUDE)
                break
            except Crash:
                pass
        agents = Service(app.paths).agents
        if then_connects:
            agents.connect(CLAUDE)
            assert agents.status(CLAUDE).state == "connected"
        agents.disconnect(CLAUDE)
        assert users_files() == before
    assert 8 < writes < 99


def test_what_claude_code_writes_meanwhile_is_kept(app, monkeypatch):
    def rewrite_under_its_lock():
        waiting.wait()
        edit(CLAUDE, '"a":1', '"a":2', 1)
        lock.rmdir()

    write(CLAUDE)
    (lock := Path.home() / ".claude.json.lock").mkdir()
    waiting, claude = threading.Event(), threading.Thread(target=rewrite_under_its_lock)
    monkeypatch.setattr(file_module, "sleep", lambda _: (waiting.set(), claude.join()))
    claude.start()
    app.agents.connect(CLAUDE)
    assert read(CLAUDE, 1)["oauthAccount"] == {"a": 2} and "url" in read(CLAUDE, 1)["mcpServers"]["addi"]
    assert not lock.exists()


@windows_lacks("file modes")
def test_links_and_modes_stay_and_a_file_with_the_token_is_private(app, tmp_path):
    write(COPILOT)
    for path in COPILOT.files():
        path.chmod(0o664)
        path.symlink_to(path.rename(tmp_path / path.name))
    before = users_files()
    app.agents.connect(COPILOT)
    assert [stat.S_IMODE(path.stat().st_mode) for path in COPILOT.files()] == [0o664, 0o600]
    app.agents.disconnect(COPILOT)
    assert users_files() == before and all(path.is_symlink() for path in COPILOT.files())


@each_agent
def test_its_variable_is_honoured_and_remembered(app, agent, tmp_path, monkeypatch):
    before = users_files()
    app.agents.connect(agent, "small")
    with monkeypatch.context() as patch:
        patch.setenv(agent.variables[0], str(tmp_path / "别处"))
        app.agents.connect(agent)
    app.home.set_state(port=4567)
    assert users_files() == before and ":4567" in all_text(tmp_path) and app.agents.status(agent).model == "small"
    app.agents.disconnect(agent)
    assert not all_text(tmp_path)


@pytest.mark.parametrize("editor_leaves_first", [True, False])
def test_the_shared_entry_stays_while_either_is_connected(app, tmp_path, editor_leaves_first):
    shared = COPILOT.files()[0].with_name("mcp-config.json")
    app.connections.connect(tmp_path)
    app.agents.connect(COPILOT)
    leaving = [lambda: app.agents.disconnect(COPILOT), lambda: app.connections.disconnect(tmp_path)]
    leaving.pop(editor_leaves_first)()
    app.home.set_state(token=new_token())
    assert app.home.state.value.token in shared.read_text()
    leaving.pop()()
    assert not shared.exists()


def test_remove_my_data_disconnects_them_all(app, system_keyring):
    for agent in AGENTS.values():
        write(agent)
    before = users_files()
    for agent in AGENTS.values():
        app.agents.connect(agent)
    app.remove_data()
    assert users_files() == before and not system_keyring.entries()


def test_bad_options_change_nothing(app, addi):
    before = users_files()
    assert "no model with the id x" in addi("connect", "--client", "codex", "--model", "x").err
    assert "--client" in addi("connect", "--model", "m").err
    assert addi("disconnect", "--client", "codex").out == "Codex was not connected.\n"
    app.home.delete([(app.home.config.value.providers[0].id, None)])
    assert "no model" in addi("connect", "--client", "codex").err and users_files() == before


@pytest.mark.parametrize("is_chosen", [True, False])
def test_the_token_command_runs_from_any_folder_and_environment(tmp_path, is_chosen):
    folder = tmp_path / "我的 'home' & (x)"
    paths = Paths.under(folder) if is_chosen else Paths(folder, folder / "state")
    token = Service(paths).home.state.value.token
    (tmp_path / "json.py").write_text("raise SystemExit('a project was run')")
    line = shell_line([*token_command(paths), "--headers"])
    printed = subprocess.check_output(line, shell=True, cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(tmp_path)})
    assert json.loads(printed) == {"Authorization": f"Bearer {token}"} and ("--home" in line) == is_chosen


def test_the_full_token_command_agrees(app, addi, tmp_path):
    token = app.home.state.value.token
    assert json.loads(addi("token", "--headers").out) == {"Authorization": f"Bearer {token}"}
    shutil.copy(app.home.state.path, tmp_path)
    assert addi("token", "--state", tmp_path).out == f"{token}\n"
    assert addi("token", "--state", tmp_path / "none").code == 1


def test_a_frozen_windows_build_names_its_console_program(app, monkeypatch):
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    monkeypatch.setattr(sys, "executable", "C:/Program Files/Addi/addi-desktop.exe")
    line = shell_line(token_command(Paths.under(Path("D:\\张 三"))), "win32")
    assert line == '"C:/Program Files/Addi/addi.exe" --home "D:/张 三" token'
