import json
import os
import signal

import pytest

from addi_desktop.system.paths import Paths
from addi_desktop.tools.registry import Registry
from tests.server.mcp.support import NEW, names, over_http
from tests.support.client import ask_to_end, eventually, start_addi
from tests.support.systems import IS_WINDOWS, needs
from tests.tools.support import PWD, SLEEPER, global_folder, has_ended, has_line, python, write


@pytest.fixture(autouse=True)
def in_workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_list_trust_and_approve(addi, tmp_path):
    assert "no tools yet" in addi("tools", "list").out
    path = write(tmp_path / ".addi/public/a.yml", "echo", description="Does a.", read_only=True)
    write(global_folder() / "b.yml", {"uses": "a/b@v1"})
    listed = addi("tools", "list").out
    assert all(words in listed for words in (f"a  {path}", "Does a.", "not trusted", "line 7: error"))
    assert addi("tools", "trust").code == addi("tools", "approve", ".addi/public/a.yml").code == 0
    assert "trusted" not in addi("tools", "list").out
    assert Registry(Paths.find()).tools("mcp", [tmp_path])[-1].read_only
    addi("tools", "trust", "--revoke")
    assert "not trusted" in addi("tools", "list").out


def test_check(addi, tmp_path):
    warned = addi("tools", "check", write(tmp_path / "a.yml", {"run": "a", "if": "runner.os == 'darwin'"}))
    assert warned.code == 0 and "line 8: warning" in warned.out
    broken = addi("tools", "check", write(tmp_path / "a.yml", "${{ 1 1 }}"))
    assert broken.code == 1 and "a.yml: line 7: error" in broken.err
    assert "nowhere.yml" in addi("tools", "check", "nowhere.yml").err


def test_a_tool_that_evaluates_is_reported_refused_and_not_approved(addi, tmp_path):
    path = write(tmp_path / "a.yml", 'make V="${{ inputs.x }}"', inputs={"x": {}}, read_only=True)
    checked, done = addi("tools", "check", path), addi("tools", "run", path, "--input", "x=a; touch RAN")
    approved = addi("tools", "approve", path)
    assert (checked.code, done.code, approved.code) == (0, 1, 1)
    assert all("make on line 11 evaluates text" in text for text in (checked.out, done.err, approved.err))
    assert "is valid" not in checked.out and "code: true" in done.err


def test_run(addi, tmp_path):
    write(tmp_path / "inner/action.yml", PWD)
    path = write(
        tmp_path / "a.yml", python("print('${{ inputs.x }}')"), {"uses": "./inner"}, inputs={"x": {"required": True}}
    )
    done = addi("tools", "run", path, "--input", "x=a=b; c")
    assert (done.code, done.out) == (0, f"a=b; c\n{tmp_path}\n")
    failed = addi("tools", "run", path)
    assert (failed.code, failed.out) == (1, "") and "missing: x" in failed.err
    assert not Registry(Paths.find()).workspaces.is_trusted(tmp_path)


@needs("python3")
def test_text_arrives_as_utf_8_in_any_locale(tmp_path, monkeypatch):
    city = "$env:CITY" if IS_WINDOWS else "$CITY"
    step = {"env": {"CITY": "Zürich"}, "run": f'echo "{city} ${{{{ inputs.x }}}}" > made'}
    printing = {"shell": "python", "run": "print('é')"}
    for name, value in {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}.items():
        monkeypatch.setenv(name, value)
    with start_addi(
        "tools", "run", write(tmp_path / "a.yml", step, printing, inputs={"x": {"default": "中"}})
    ) as process:
        assert process.communicate() == ("é\n", "")
    assert (tmp_path / "made").read_bytes() == f"Zürich 中{os.linesep}".encode()


@pytest.mark.parametrize("name", ["SIGTERM"] if IS_WINDOWS else ["SIGTERM", "SIGHUP"])
def test_terminating_the_command_ends_the_tool(tmp_path, name):
    with start_addi("tools", "run", write(tmp_path / "a.yml", SLEEPER)) as process:
        eventually(lambda: has_line(tmp_path / "pid"))
        ask_to_end(process) if name == "SIGTERM" else process.send_signal(signal.SIGHUP)
        assert "Traceback" not in process.communicate()[1]
    eventually(lambda: has_ended(tmp_path / "pid"))


def test_a_client_that_leaves_ends_its_tools(tmp_path):
    write(global_folder() / "slow.yml", SLEEPER)
    hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}}
    with start_addi("mcp", "--workspace", tmp_path) as process:
        for number, (method, params) in enumerate([("initialize", hello), ("tools/call", {"name": "slow"})]):
            print(json.dumps({"jsonrpc": "2.0", "id": number, "method": method, "params": params}), file=process.stdin)
        process.stdin.flush()
        eventually(lambda: has_line(tmp_path / "pid"))
        process.stdin.close()
        process.wait(20)
        assert process.stderr.read() == ""
    eventually(lambda: has_ended(tmp_path / "pid"))


async def test_serve_trusts_a_workspace_for_that_run(addi, tmp_path):
    write(tmp_path / ".addi/public/a.yml", "echo")
    token = addi("token").out.strip()
    with start_addi("serve", "--port", 0, "--workspace", ".") as process:
        try:
            async with over_http(process.stdout.readline().split()[-1], token, NEW) as client:
                assert await names(client) == {"a"}
        finally:
            process.terminate()
        assert process.communicate()[1] == ""
    assert not Registry(Paths.find()).workspaces.is_trusted(tmp_path)


def test_the_mcp_command_can_be_ended_while_it_waits_for_input():
    hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}}
    with start_addi("mcp") as process:
        print(json.dumps({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": hello}), file=process.stdin)
        process.stdin.flush()
        assert "serverInfo" in process.stdout.readline()
        ask_to_end(process)
        assert process.wait(20) == 130
