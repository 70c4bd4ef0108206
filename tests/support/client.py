"""Setting Addi up and calling it, as tests of any part need to."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

from addi_desktop.config.secrets.access import Access
from addi_desktop.config.state import Lessons, lesson_key
from addi_desktop.config.types import Model, Provider
from addi_desktop.system.files import patiently
from tests.support.systems import SLOWDOWN

ROOT = Path(__file__).parents[2]
KEY = "sk-test-0123456789abcdef9f2e"
EDITOR = {"user-agent": "GitHubCopilotChat/0.79.0"}


def add_provider(home, url, *models, key=KEY, **fields):
    """Saves a provider and returns it as saved. A model is an id or a `Model`; the default is one named `m`."""
    models = [Model(id=model) if isinstance(model, str) else model for model in models or ["m"]]
    provider = Provider(**{"name": "Acme", "api_endpoint": url, **fields})
    home.save_provider(provider, Access(key))
    home.save_models(provider.id, models)
    return home.config.value.provider(provider.id)


def stored_by_0_1_0(model_id):
    """It wrote every box, chosen or not, and gave none an origin."""
    return Model(id=model_id, capabilities={"imageInput": False, "toolCalling": True, "reasoning": False})


def listed_models(service, provider):
    """As the provider's own list states them."""
    offer = service.submit(service.fetch_models(provider)).result()
    return [offered.listed for offered in offer.models if offered.listed]


def teach(home, public_id, *lessons):
    with home.state.edit() as state:
        state.lessons[lesson_key(*home.find(public_id))] = Lessons(entries=lessons)


def request(text="Hi", **fields):
    return {"model": "m", "stream": True, "messages": [{"role": "user", "content": text}], **fields}


def payloads(response):
    return [json.loads(line[6:]) for line in response.text.split("\n") if line.startswith("data: {")]


def streamed(response, field="content"):
    return "".join(c["delta"].get(field, "") for payload in payloads(response) for c in payload.get("choices", []))


def start_addi(*arguments, **options):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    command = [sys.executable, "-m", "addi_desktop", *map(str, arguments)]
    if sys.platform == "win32":
        options["creationflags"] = subprocess.CREATE_NO_WINDOW  # A console of its own, for `ask_to_end`.
    return subprocess.Popen(command, env=os.environ | {"PYTHONPATH": str(ROOT)}, **pipes | options)


def ask_to_end(process):
    """By SIGTERM or, on Windows, where that kills, by Ctrl+C in its console."""
    if sys.platform != "win32":
        process.terminate()
        return
    script = (
        f"from ctypes import windll; k = windll.kernel32; k.FreeConsole(); assert k.AttachConsole({process.pid}); "
        "k.SetConsoleCtrlHandler(None, True); assert k.GenerateConsoleCtrlEvent(0, 0)"
    )
    subprocess.run([sys.executable, "-S", "-c", script], check=True, capture_output=True)


def eventually(condition, seconds=15):
    deadline = time.monotonic() + seconds * SLOWDOWN
    while not (result := patiently(condition)):  # Addi may be replacing a file that it reads.
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.01)
    return result
