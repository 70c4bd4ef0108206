"""The programs under comparison, each a process with a home folder of its own, listening on 127.0.0.1."""

import asyncio
import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import psutil

from addi_desktop.config.home import Home
from addi_desktop.config.secrets.access import Access
from addi_desktop.config.types import Capabilities, Model, Provider, ScrubSettings
from addi_desktop.system.paths import Paths
from tests.support.client import KEY, ROOT
from tests.support.sockets import free_port
from tests.support.streams import STREAMS

GUARD = ScrubSettings(enabled=True, patterns=[r"<\s*/?\s*tool_call[^>]*>"])
_PINNED_NODE = ["node", "-r", Path(__file__).with_name("loopback.cjs")]


@dataclass
class Program:
    name: str
    home: Path
    port: int
    command: list
    environment: dict = field(default_factory=dict)
    headers: dict = field(default_factory=lambda: {"authorization": f"Bearer {KEY}"})
    path: str = "/v1/chat/completions"
    wires: tuple = ("chat",)
    process: psutil.Popen | None = None

    @contextmanager
    def running(self):
        self.home.mkdir(exist_ok=True)
        environment = {"PATH": os.environ["PATH"], "HOME": str(self.home), "LANG": "C.UTF-8"} | self.environment
        with (self.home / "output").open("w") as output:
            self.process = psutil.Popen(
                [*map(str, self.command)], cwd=self.home, env=environment, stdout=output, stderr=subprocess.STDOUT
            )
        try:
            yield self
        finally:
            with suppress(psutil.NoSuchProcess):
                for process in self._family():
                    process.kill()
            self.process.wait()

    async def listening(self):
        while True:
            assert self.process.poll() is None, (self.home / "output").read_text()
            with suppress(ConnectionError):
                (await asyncio.open_connection("127.0.0.1", self.port))[1].close()
                return
            await asyncio.sleep(0.005)

    def cpu_seconds(self):
        """From Linux's clock for each process, since /proc counts only hundredths of a second."""
        return sum(time.clock_gettime(~process.pid << 3 | 2) for process in self._family())

    async def settled_cpu_seconds(self):
        """Waits for the work that follows a reply, such as statistics."""
        before = -1
        while (now := self.cpu_seconds()) - before > 0.01:
            before = now
            await asyncio.sleep(0.3)
        return now

    def megabytes(self):
        return sum(process.memory_info().rss for process in self._family()) / 2**20

    def _family(self):
        return [*self.process.children(recursive=True), self.process]


def _own(name, folder, module, *arguments):
    port = free_port()
    command = [sys.executable, "-m", f"{__package__}.{module}", port, *arguments]
    return Program(name, folder / module, port, command, {"PYTHONPATH": str(ROOT)})


def direct(folder):
    return _own("direct", folder, "provider")


def relay(folder, origin):
    return _own("bare relay", folder, "relay", f"{origin}/v1")


def fill(home, origin, models):
    """A guarded model named after each wire, and plain ones up to that number."""
    for wire in STREAMS:
        provider = Provider(name=wire, wire=wire, api_endpoint=f"{origin}/v1")
        home.save_provider(provider, Access(key_variable="PROVIDER_KEY"))
        plain = [Model(id=f"{wire}-{number}") for number in range(models // len(STREAMS) - 1)]
        home.save_models(provider.id, [Model(id=wire, capabilities=Capabilities(scrub_settings=GUARD)), *plain])


def addi(folder, origin, *arguments, models=0, **state):
    home, port = Home(Paths.under(folder / "addi")), free_port()
    fill(home, origin, models)
    home.set_state(port=port, **state)
    environment = {"PYTHONPATH": str(ROOT), "ADDI_HOME": str(folder / "addi"), "PROVIDER_KEY": KEY}
    headers = {"authorization": f"Bearer {home.state.value.token}"}
    command = [sys.executable, "-m", "addi_desktop", *arguments]
    return Program("Addi", folder, port, command, environment, headers, wires=tuple(STREAMS))


def litellm(folder, origin, peers):
    routes = {
        "chat": ("openai/fake", f"{origin}/v1"),
        "responses": ("openai/responses/fake", f"{origin}/v1"),
        "messages": ("anthropic/fake", origin),
        "gemini": ("gemini/fake", f"{origin}/v1"),
    }
    models = [
        {"model_name": wire, "litellm_params": {"model": model, "api_base": base, "api_key": KEY}}
        | {"model_info": {"supports_native_streaming": True}}
        for wire, (model, base) in (routes | {"openai-responses": routes["chat"]}).items()
    ]
    config, port = folder / "litellm.yaml", free_port()
    config.write_text(json.dumps({"model_list": models, "general_settings": {"master_key": KEY}}))
    local = ("MODEL_COST_MAP", "ANTHROPIC_BETA_HEADERS", "AUTOROUTER_PRESETS", "BLOG_POSTS", "POLICY_TEMPLATES")
    environment = {f"LITELLM_LOCAL_{name}": "True" for name in local}
    environment |= {"LITELLM_TELEMETRY_DISABLED": "true", "LITELLM_LOG": "ERROR"}
    command = [peers / "litellm/bin/litellm", "--config", config, "--host", "127.0.0.1", "--port", port]
    return Program("LiteLLM", folder / "litellm", port, command, environment, wires=tuple(routes))


def others(folder, origin, peers):
    """Those that are installed."""
    modules = peers / "node/node_modules"
    if (script := modules / "@portkey-ai/gateway/build/start-server.js").exists():
        port = free_port()
        program = Program("Portkey", folder / "portkey", port, [*_PINNED_NODE, script, f"--port={port}", "--headless"])
        program.headers |= {"x-portkey-provider": "openai", "x-portkey-custom-host": f"{origin}/v1"}
        yield program
    if (script := modules / "@musistudio/claude-code-router/dist/cli.js").exists():
        port, config = free_port(), folder / "router/.claude-code-router/config.json"
        provider = {"name": "p", "api_base_url": f"{origin}/v1/chat/completions", "api_key": KEY, "models": ["fake"]}
        settings = {"HOST": "127.0.0.1", "PORT": port, "LOG": False, "Providers": [provider]}
        config.parent.mkdir(parents=True)
        config.write_text(json.dumps(settings | {"Router": {"default": "p,fake"}}))
        command, temporary = [*_PINNED_NODE, script, "start"], {"TMPDIR": str(folder / "router")}
        yield Program("claude-code-router", folder / "router", port, command, temporary, path="/v1/messages")
