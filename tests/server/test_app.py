import socket
import threading

import httpx
import pytest

from addi_desktop.config.secrets.access import Access
from addi_desktop.config.types import Model
from addi_desktop.llm.http.transport import proxy_for
from addi_desktop.service import Service
from addi_desktop.system.paths import Paths
from tests.support.client import EDITOR, KEY, add_provider, eventually, payloads, request, streamed
from tests.support.upstream import Answer, Upstream, calls, chunk, ending, error, says

CHAT = "/v1/chat/completions"


@pytest.fixture(autouse=True)
def provider(service, upstream):
    return add_provider(service.home, upstream.url)


def test_a_streamed_reply_arrives_with_a_finish_reason(client, upstream):
    upstream.script(says("Hel", "lo 世界"))
    response = client.post(CHAT, json=request())
    assert streamed(response) == "Hello 世界"
    assert payloads(response)[-1]["choices"][0]["finish_reason"] == "stop"
    assert response.text.endswith("data: [DONE]\n\n")
    assert upstream.requests[0].headers["authorization"] == f"Bearer {KEY}"


def test_images_tools_and_unknown_fields_reach_the_provider(client, upstream):
    upstream.script(calls("look", {"at": "é"}))
    content = [{"type": "text", "text": "?"}, {"type": "image_url", "image_url": {"url": "data:image/png;base64,AA=="}}]
    tools = [{"type": "function", "function": {"name": "look", "parameters": {"type": "object", "properties": {}}}}]
    reply = client.post(CHAT, json=request(content, tools=tools, stream=False, novel=[1])).json()
    sent = upstream.requests[0].body
    assert (sent["messages"][0]["content"], sent["tools"], sent["novel"]) == (content, tools, [1])
    assert reply["choices"][0]["message"]["tool_calls"][0]["function"]["name"] == "look"
    assert reply["usage"]["total_tokens"] == 18


def test_extra_headers_and_bodies_are_sent(service, client, upstream):
    model = Model(id="x", extra_body={"a": "model"}, extra_header={"X-Model": "1"})
    add_provider(service.home, upstream.url, model, extra_body={"a": 1, "b": 2}, extra_header={"X-Api-Key": "s3"})
    client.post(CHAT, json=request(model="x"))
    seen = upstream.requests[0]
    assert (seen.body["a"], seen.body["b"], seen.headers["x-api-key"], seen.headers["x-model"]) == (
        "model",
        2,
        "s3",
        "1",
    )


def test_a_second_model_with_the_same_id_is_told_apart(service, client, upstream):
    add_provider(service.home, upstream.url, name="Other Cloud", key="other-key")
    assert [model["id"] for model in client.get("/v1/models").json()["data"]] == ["m", "m@other-cloud"]
    client.post(CHAT, json=request(model="m@other-cloud"))
    assert (upstream.requests[0].body["model"], upstream.requests[0].headers["authorization"]) == (
        "m",
        "Bearer other-key",
    )


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"authorization": "Bearer wrong"}, 401),
        ({"authorization": "Bearer"}, 401),
        ({"authorization": "Bearer é".encode()}, 401),
        ({"host": "example.test"}, 403),
        ({"host": "127.0.0.1.example.test"}, 403),
        ({"origin": "https://example.test"}, 403),
        ({"origin": "null"}, 403),
        ({"origin": "http://localhost:3000"}, 403),
        ({"sec-fetch-mode": "cors"}, 200),
    ],
)
def test_access(client, upstream, headers, status):
    assert client.get("/v1/models", headers=headers).status_code == status
    assert client.post(CHAT, json=request(), headers=headers).status_code == status
    assert len(upstream.requests) == (status == 200)


def test_an_oversized_body_is_refused_before_it_is_sent(service):
    token = service.home.state.value.token
    with socket.create_connection(("127.0.0.1", service.host.port), timeout=20) as connection:
        head = f"POST {CHAT} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {token}\r\nContent-Length: {65 << 20}"
        connection.sendall(f"{head}\r\n\r\n".encode())
        assert connection.recv(100).startswith(b"HTTP/1.1 413")


def test_an_oversized_body_of_unknown_length_is_refused(client):
    assert client.post(CHAT, content=(b" " * 2**20 for _ in range(65))).status_code == 413


@pytest.mark.parametrize(
    ("content", "status", "cause"),
    [
        (b"{", 400, "invalid JSON at line 1"),
        (b"[]", 400, "model"),
        (b"\xff\xfe\x00", 400, "cannot be read"),
        (b"[" * 100_000, 400, "cannot be read"),
        (b'{"model": "m"}', 400, "messages"),
        (b'{"model": "m", "messages": [{"role": "bard"}]}', 400, "messages[0].role"),
        (b'{"model": "nope", "messages": []}', 404, "nope"),
    ],
    ids=range(7),
)
def test_a_bad_request_names_its_cause(client, content, status, cause):
    response = client.post(CHAT, content=content)
    assert response.status_code == status
    assert cause in response.json()["error"]["message"]


def test_a_hang_up_cancels_the_upstream_request(client, upstream):
    upstream.script(Answer([chunk(content="a"), threading.Event()]))
    with client.stream("POST", CHAT, json=request()) as response:
        next(response.iter_lines())
    assert upstream.requests[0].hung_up.wait(10)


def test_a_hang_up_before_the_first_output_cancels_it_too(service, client, upstream):
    client.post(CHAT, json=request())
    upstream.script(Answer([threading.Event()]))
    with pytest.raises(httpx.ReadTimeout):
        client.post(CHAT, json=request(stream=False), timeout=0.5)
    assert eventually(lambda: upstream.requests[1:])[0].hung_up.wait(10)


def test_edits_and_a_change_of_port_apply_at_once_and_drop_no_stream(service, client, upstream, provider):
    release = threading.Event()
    upstream.script(Answer([chunk(content="a"), release, chunk(content="b"), *ending()]), says("c"))
    with client.stream("POST", CHAT, json=request()) as response:
        service.home.set_key(provider.id, "new-key")
        service.submit(service.move_to(0)).result()
        assert streamed(client.post(service.host.url + CHAT, json=request())) == "c"
        service.home.delete([(provider.id, None)])
        release.set()
        response.read()
    assert streamed(response) == "ab"
    assert upstream.requests[1].headers["authorization"] == "Bearer new-key"


def test_neither_the_token_nor_the_environment_reaches_a_provider(service, client, upstream, provider, monkeypatch):
    for name in ("API_KEY", "ORG_ID", "PROJECT_ID", "ADMIN_KEY", "BASE_URL"):
        monkeypatch.setenv(f"OPENAI_{name}", "from-the-environment")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Extra: from-the-environment")
    service.home.set_key(provider.id, "")
    token = service.home.state.value.token
    assert streamed(client.post(CHAT, json=request(), headers={"x-addi-token": token, "cookie": "a=b"})) == "Hello"
    assert set(upstream.requests[0].headers) <= {
        *("host", "user-agent", "content-type", "content-length", "accept", "accept-encoding", "connection")
    }
    assert token not in str(upstream.requests[0]) and "environment" not in str(upstream.requests[0])


def test_a_key_does_not_follow_a_redirect_to_another_origin(client, upstream):
    with Upstream() as other:
        upstream.script(Answer([], 307, {"location": f"{other.url}/chat/completions"}))
        response = client.post(CHAT, json=request())
    assert other.requests == []
    assert other.url in response.json()["error"]["message"]


def test_a_redirect_within_the_origin_is_followed(client, upstream):
    upstream.script(Answer([], 308, {"location": "/v2/chat/completions"}), says("moved"))
    assert streamed(client.post(CHAT, json=request())) == "moved"


def test_a_key_does_not_follow_an_outside_edit_of_the_config(service, client, upstream):
    path = service.home.config.path
    with Upstream() as other:
        path.write_text(path.read_text().replace(upstream.origin, other.origin))
        response = client.post(CHAT, json=request())
    assert other.requests == upstream.requests == []
    assert response.json()["error"]["code"] == "key_missing"


def test_an_echoed_key_is_masked(client, upstream):
    upstream.script(error(401, f"Incorrect API key provided: {KEY}"))
    response = client.post(CHAT, json=request())
    assert response.status_code == 401
    assert KEY not in response.text and "sk-t***9f2e" in response.text


def test_a_locked_keyring_is_not_a_missing_key(client, system_keyring):
    system_keyring.lock()
    assert client.post(CHAT, json=request()).json()["error"]["code"] == "keyring_locked"
    system_keyring.lock(False)
    assert streamed(client.post(CHAT, json=request())) == "Hello"


def test_a_paused_addi_says_so_in_the_users_language(service, client, upstream):
    service.home.set_settings(language="zh_CN")
    service.host.set_paused(True)
    assert "已暂停" in payloads(client.post(CHAT, json=request(), headers=EDITOR))[0]["error"]["message"]
    assert upstream.requests == []
    assert service.host.last_editor_call


def test_remote_providers_use_the_system_proxy_and_loopback_never_does(service, client, upstream, monkeypatch):
    with Upstream() as proxy:
        monkeypatch.setenv("http_proxy", proxy.origin)
        add_provider(service.home, "http://provider.test/v1", "remote")
        client.post(CHAT, json=request(model="remote"))
        client.post(CHAT, json=request())
    assert [seen.path for seen in proxy.requests] == ["http://provider.test/v1/chat/completions"]
    assert len(upstream.requests) == 1


def test_a_providers_own_proxy_gets_its_password(service, client):
    with Upstream() as proxy:
        provider = add_provider(service.home, "http://provider.test/v1", "remote")
        service.home.save_provider(provider, Access(KEY, proxy=proxy.origin.replace("//", "//me:pass-word@")))
        client.post(CHAT, json=request(model="remote"))
    assert proxy.requests[0].headers["proxy-authorization"] == "Basic bWU6cGFzcy13b3Jk"
    assert "pass-word" not in service.home.state.path.read_text()


def test_choosing_a_proxy(monkeypatch):
    monkeypatch.setenv("all_proxy", "socks://127.0.0.1:7890")
    monkeypatch.setenv("no_proxy", "inside.test")
    assert proxy_for("https://provider.test/v1", "") == "socks5://127.0.0.1:7890"
    assert proxy_for("https://provider.test/v1", "direct") is None
    assert proxy_for("https://inside.test/v1", "") is None
    assert proxy_for("http://[::1]:8000/v1", "http://proxy.test:1") is None


def test_a_taken_port_moves_addi_and_updates_the_editor(service, tmp_path):
    service.connections.connect(tmp_path)
    port = service.host.port
    service.stop()
    with socket.create_server(("127.0.0.1", port)):
        again = Service(Paths.find())
        again.start()
        again.stop()
    assert again.host.port != port
    assert f"moved to {again.host.port}" in str(again.host.moved)
    assert f"{again.host.url}/v1" in (tmp_path / "chatLanguageModels.json").read_text()
