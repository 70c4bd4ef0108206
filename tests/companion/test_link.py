import asyncio
import json
import socket
import threading
from contextlib import suppress

import pytest

from addi_desktop.companion.address import KEY_HEADER, LinkFile, proof_of
from addi_desktop.companion.relayed import RelayedWindows
from addi_desktop.config.state import new_token
from addi_desktop.service import Service
from addi_desktop.system.paths import Paths
from addi_desktop.tools.builtin.editor import EditorView
from tests.support.client import add_provider, eventually, request
from tests.support.upstream import calls, error, says

RUNNING, STOPPED = "$(check) Addi", "$(debug-disconnect) Addi"
FOLDERS = {"question": {"about": "folders"}}


def test_a_window_finds_addi_once_it_starts_and_again_after_a_restart(open_window, tmp_path):
    window = open_window(tmp_path)
    assert window.status() == STOPPED and not Paths.find().state.exists()
    for _ in range(2):
        service = Service(Paths.find())
        try:
            service.start(port=0)
            eventually(lambda: window.status() == RUNNING)
        finally:
            service.stop()
        eventually(lambda: window.status() == STOPPED)
    assert window.shown() == []


def test_it_follows_a_new_port_and_a_new_token(open_window, service, tmp_path):
    open_window(tmp_path, service)
    for change in (
        lambda: service.submit(service.move_to(0)).result(),
        lambda: service.home.set_state(token=new_token()),
    ):
        (old,) = service.windows.all
        change()
        eventually(lambda old=old: [bool(new.folders) and new is not old for new in service.windows.all] == [True])


def test_the_status_bar_names_the_failing_provider(open_window, service, client, upstream, tmp_path):
    window = open_window(tmp_path, service)
    service.host.set_paused(True)
    eventually(lambda: window.status() == "$(debug-pause) Addi")
    service.host.set_paused(False)
    add_provider(service.home, upstream.url, name="$(bug) Acme")
    upstream.script(error(401, "bad key"))
    client.post("/v1/chat/completions", json=request())
    eventually(lambda: window.status() == r"$(warning) Addi: \$(bug) Acme is failing")


def test_opening_addi_starts_it_outside_the_workspace_or_says_why_not(open_window, service, tmp_path):
    window = open_window(tmp_path, service)
    eventually(lambda: window.status() == RUNNING)
    window.run("addi.open")
    assert "without a window" in window.shown()[0]
    service.stop()
    eventually(lambda: window.status() == STOPPED)
    window.run("addi.open")
    started = window.folder / "started"
    assert eventually(lambda: started.exists() and started.read_text()) != str(tmp_path)


def test_a_question_waits_for_the_addi_that_it_started(open_window, tmp_path):
    (file := tmp_path / "a.txt").write_bytes(b"marmalade\n")
    (window := open_window(tmp_path)).open(file, 1, 1)
    window.run("addi.ask")
    eventually((window.folder / "started").exists)
    service, asked = Service(Paths.find()), []
    service.windows.open_listeners.append(asked.append)
    try:
        service.start(port=0)
        assert [(each.folder, each.place.text) for each in eventually(lambda: asked)] == [(tmp_path, "marmalade\n")]
    finally:
        service.stop()


async def test_a_command_waits_only_once_for_an_addi_that_is_frozen(home, monkeypatch):
    windows = RelayedWindows(home)
    with socket.create_server(("127.0.0.1", 0)) as server:
        LinkFile(home.paths.state).write(server.getsockname()[1])
        for seconds in (0.05, 600):
            monkeypatch.setattr("addi_desktop.companion.relayed.SECONDS", seconds)
            assert await windows.ask({"about": "unsaved"}, None) == []


async def test_a_command_that_gives_up_on_a_window_knows_it_and_asks_again(open_window, service, tmp_path, monkeypatch):
    (file := tmp_path / "a.txt").touch()
    (window := open_window(tmp_path, service)).freeze()
    editor = EditorView(RelayedWindows(service.home).ask)
    monkeypatch.setattr("addi_desktop.companion.windows.ANSWER_SECONDS", 600)
    monkeypatch.setattr("addi_desktop.companion.relayed.SECONDS", 1)
    assert (await editor.typing([file])).unknown == [file]
    (window.folder / "thaw").touch()
    window.open(file)
    monkeypatch.setattr("addi_desktop.companion.relayed.SECONDS", 60)
    assert (await editor.focus(tmp_path)).real == file


def test_another_files_problem_is_not_pinned_on_the_active_one(open_window, tmp_path):
    (file := tmp_path / "a.txt").touch()
    (window := open_window(tmp_path)).open(file)
    window.report(tmp_path / "b.txt", [1, "wrong"])
    window.quickFix(tmp_path / "b.txt")
    assert "only about a file" in window.shown()[0]


@pytest.mark.parametrize("caller", ["extension", "command"])
def test_another_program_on_the_old_port_gets_no_secret_even_with_addis_proof(caller, home, open_window, tmp_path):
    token, link, heard = home.state.value.token, LinkFile(home.paths.state), []

    def squat():
        with server.accept()[0] as peer, suppress(ConnectionError):
            heard.append(head := peer.recv(9999).decode())
            proof = proof_of(token, port + 1, head.split()[-1])
            peer.sendall(f"HTTP/1.1 401 Unauthorized\r\nx-addi-proof: {proof}\r\ncontent-length: 0\r\n\r\n".encode())
            heard.append(peer.recv(9999).decode())

    with socket.create_server(("127.0.0.1", 0)) as server:
        link.write(port := server.getsockname()[1])
        (thread := threading.Thread(target=squat, daemon=True)).start()
        if caller == "extension":
            open_window(tmp_path)
        else:
            assert asyncio.run(RelayedWindows(home).ask({"about": "folders"}, None)) == []
        thread.join()
    assert heard[0].startswith("HEAD") and not any(heard[1:]) and token not in heard[0] and link.key not in heard[0]


@pytest.mark.parametrize("path", ["/editor/link", "/editor/ask"])
def test_the_routes_need_the_token_and_this_runs_key_and_refuse_web_pages(service, client, path):
    key = {KEY_HEADER: service.host.link.key}
    wrong = [
        {},
        key | {"authorization": "Bearer x"},
        key | {"origin": "https://a.example"},
        key | {"host": "a.example"},
    ]
    assert [client.post(path, json=FOLDERS, headers=headers).status_code for headers in wrong] == [403, 401, 403, 403]
    assert client.post(path, json=FOLDERS, headers=key).status_code == 200


def test_nonsense_is_refused_and_not_logged(service, client, caplog):
    key = {KEY_HEADER: service.host.link.key}
    assert client.post("/editor/ask", content="{", headers=key).status_code == 400
    client.post("/editor/link", content='{"id": "hunter2"}\n', headers=key)
    assert not service.windows.all and "ValidationError" in caplog.text and "hunter2" not in caplog.text


def test_addi_ask_sees_the_editor_and_leaves_unsaved_typing_alone(open_window, service, upstream, addi, tmp_path):
    add_provider(service.home, upstream.url)
    (file := tmp_path / "a.txt").write_text("saved\n")
    window = open_window(tmp_path, service)
    window.open(file, 1, 1)
    window.type("typed\n")
    upstream.script(calls("get_current_file_path", {}), calls("delete_file", {"path": "a.txt"}, "c1"), says("Ok"))
    assert addi("ask", "m", "fix this", "--workspace", tmp_path, "--allow-write").code == 0
    seen, refused = (m["content"] for m in upstream.requests[-1].body["messages"] if m["role"] == "tool")
    assert seen.startswith("a.txt\n") and seen.endswith("1\ttyped") and "unsaved changes" in refused and file.exists()
    assert "typed" not in json.dumps(upstream.requests[0].body["messages"])
