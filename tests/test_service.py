import json
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor, wait

import httpx
import pytest

from addi_desktop import service as module
from addi_desktop.errors import AddiError
from addi_desktop.service import Service
from addi_desktop.system.paths import Paths
from tests.support.client import ROOT, add_provider
from tests.support.sockets import free_port


@pytest.fixture
def loaded(monkeypatch):
    """The server takes until this is set to load."""
    event = threading.Event()
    monkeypatch.setattr(module, "_import_server", lambda: event.wait(30))
    return event


@pytest.fixture
def service(loaded):
    service = Service(Paths.find())
    yield service
    loaded.set()
    service.stop()


def test_the_home_is_claimed_at_once_but_the_port_opens_only_when_all_is_loaded(service, loaded):
    start = service.begin(port := free_port(), window=True)
    assert Service(Paths.find()).instance.running().window and not service.host.is_serving
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", port))
    loaded.set()
    start.result()
    assert service.host.is_serving
    assert httpx.get(f"http://127.0.0.1:{port}/v1/models", verify=False).status_code == 401


def test_a_taken_port_is_left_before_editors_and_status_name_one(service, loaded, addi, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken, ThreadPoolExecutor() as threads:
        service.home.set_state(port=taken.getsockname()[1])
        add_provider(service.home, "https://api.example.test/v1")
        service.connections.connect(tmp_path)
        start, status = service.begin(), threads.submit(addi, "status", "--json")
        assert not wait([status], 0.5).done
        loaded.set()
        start.result()
        assert service.host.moved and service.host.port != taken.getsockname()[1]
    assert json.loads(status.result().out)["url"] == service.host.url
    assert f"{service.host.url}/v1/" in (tmp_path / "chatLanguageModels.json").read_text()


def test_stopping_during_the_start_leaves_the_port_and_the_home_free(service, loaded):
    service.begin(port := free_port())
    loaded.set()
    service.stop()
    assert not service.instance.running()
    socket.create_server(("127.0.0.1", port)).close()


def test_a_second_start_is_refused_while_the_first_loads(service):
    service.begin(0)
    with pytest.raises(AddiError, match="already running"):
        Service(Paths.find()).begin(0)


def test_serving_a_request_loads_no_openai_client(home, upstream):
    add_provider(home, upstream.url)
    script = """
import sys, httpx
from addi_desktop.service import Paths, Service
from tests.support.client import request, streamed

(service := Service(Paths.find())).start(0)
headers = {"authorization": f"Bearer {service.home.state.value.token}"}
reply = httpx.post(f"{service.host.url}/v1/chat/completions", headers=headers, json=request(), verify=False)
service.stop()
print(streamed(reply), "openai" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", script], cwd=ROOT).split() == [b"Hello", b"False"]
