import socket
import struct
import sys
import threading
from contextlib import ExitStack

from addi_desktop.errors import AddiError
from addi_desktop.i18n import Phrase
from addi_desktop.server import host, ports
from tests.support.client import eventually


def test_clients_that_reset_before_they_are_accepted_do_not_end_it(service, client, caplog):
    async def stall():
        stalled.set()
        done.wait()

    stalled, done = threading.Event(), threading.Event()
    service.submit(stall())
    stalled.wait()
    for sent in (b"", b"GET /v1/mod") * 20:
        with socket.create_connection(("127.0.0.1", service.host.port)) as rude:
            rude.setsockopt(
                socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("HH" if sys.platform == "win32" else "ii", 1, 0)
            )
            rude.sendall(sent)
    done.set()
    assert client.get("/v1/models").status_code == 200
    assert [record.message for record in caplog.records if record.levelname in ("WARNING", "ERROR")] == []


def test_a_thousand_connections_are_held(service):
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, 4096), hard))
    with ExitStack() as stack:
        address = "127.0.0.1", service.host.port
        clients = [stack.enter_context(socket.create_connection(address, 30)) for _ in range(1000)]
        for client in clients:
            client.sendall(b"GET /v1/models HTTP/1.1\r\nhost: %b:%d\r\n\r\n" % (address[0].encode(), address[1]))
        assert {client.recv(12) for client in clients} == {b"HTTP/1.1 401"}


def test_a_listener_that_the_system_ends_is_shown_as_such_and_opened_again(service, client, monkeypatch):
    async def lose():
        service.host._listeners[-1].servers[0].close()  # As the loop does when it cannot accept any more.

    def refuse(*_):
        raise AddiError("port_unavailable", Phrase("No buffer space"))

    eventually(lambda: client.get("/v1/models").is_success)
    monkeypatch.setattr(host, "REOPEN_SECONDS", 0.02)
    with monkeypatch.context() as patch:
        patch.setattr(ports, "listen", refuse)
        service.submit(lose()).result()
        eventually(lambda: service.host.is_lost and not service.host.is_serving)
    eventually(lambda: service.host.is_serving and not service.host.is_lost)
    assert client.get("/v1/models", headers={"connection": "close"}).status_code == 200
