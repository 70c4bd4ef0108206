"""Quitting while busy, and unexpected exceptions. Run `python -m tests.stress.quit` on Linux.

Addi runs as a process of its own, with streams under way and a YAML tool and a background terminal started over MCP.
Their children ignore SIGTERM, and one has left its session. Once Addi has gone, none of them may be left.
"""

import argparse
import asyncio
import json
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from pathlib import Path

import httpx
import psutil

from addi_desktop import cli
from addi_desktop.service import Service
from addi_desktop.system.paths import Paths
from tests.support.client import ROOT, add_provider, request, streamed
from tests.support.upstream import Answer, Upstream, chunk, says
from tests.tools.support import python_command, source

WAYS = ["serve SIGTERM", "serve SIGINT", "serve SIGHUP", "window SIGTERM", "window SIGHUP", "window Quit"]
FAULTS = {"serve": ["request", "task", "thread"], "window": ["request", "task", "thread", "slot"]}
STREAMS, SECONDS = 8, 40
ANNOUNCEMENT = "Addi failed unexpectedly"
STUBBORN = """import os, signal, subprocess, sys, time
for name in {"SIGTERM", "SIGHUP", "SIGINT"} & vars(signal).keys():
    signal.signal(getattr(signal, name), signal.SIG_IGN)
if not sys.argv[1:]:
    subprocess.Popen([sys.executable, "-S", __file__, "child"], start_new_session=True)
open(f"{os.getpid()}.pid", "w").close()
time.sleep(120)
"""
COMMAND = python_command("stubborn.py")
TOOL = source(COMMAND)


def puppet(arguments):
    """Addi as it is, except that it takes orders on standard input and repeats its banners on standard error."""
    begin = Service.begin

    def started(service, port=None, window=False):
        (start := begin(service, 0, window)).result()
        loop = asyncio.get_event_loop() if window else None
        if window:
            find("Window").context.failed.connect(lambda _: print(*find("Window").notices.texts, file=sys.stderr))
        threading.Thread(target=obey, args=(service, loop), daemon=True).start()
        print("ready")
        return start

    Service.begin = started
    return cli.main(arguments)


def find(kind):
    from PySide6.QtWidgets import QApplication

    return next((w for w in QApplication.allWidgets() if type(w).__name__ == kind and w.isVisible()), None)


def obey(service, loop):
    def fail(*_):
        raise type(f"{order.title()}Fault", (Exception,), {})

    async def failing():
        fail()

    async def start_task():
        asyncio.ensure_future(failing())  # noqa: RUF006 - nobody is to ask for its result.

    async def in_window():
        from PySide6.QtCore import QTimer

        window = find("Window")
        if order == "slot":
            QTimer.singleShot(0, window, fail)
        elif order == "chat":
            page = window.open("chat")
            await until(lambda: page.setup.facts, "a model in the chat")
            page.composer.setPlainText("Hold on")
            page.composer.submitted.emit()
        else:
            window.status.quit.click()
            (await until(lambda: find("Dialog"), "the question before quitting")).confirm.click()

    while order := os.read(0, 100).decode().strip():
        if order == "request":
            service.home.find = lambda _: vars(service.home).pop("find") and fail()
        elif order == "task":
            service.submit(start_task())
        elif order == "thread":
            threading.Thread(target=fail).start()
        else:
            asyncio.run_coroutine_threadsafe(in_window(), loop)
        print("done")


async def until(condition, what):
    deadline = time.monotonic() + SECONDS
    while not (result := condition()):
        assert time.monotonic() < deadline, f"no sign of {what}"
        await asyncio.sleep(0.02)
    return result


class App:
    def __init__(self, folder, upstream):
        self.folder, self.upstream, self.errors = folder, upstream, folder / "stderr"
        self.service = Service(Paths.find())
        add_provider(self.service.home, upstream.url)

    async def hear(self, word):
        while (line := await asyncio.wait_for(self.process.stdout.readline(), SECONDS)).strip() != word:
            assert line, f"Addi has ended: {self.errors.read_text()}"

    async def order(self, word):
        self.process.stdin.write(f"{word}\n".encode())
        await self.hear(b"done")


@asynccontextmanager
async def running(kind, folder):
    """The environment must name a home folder and a keyring for tests."""

    def answer(seen):
        return Answer([chunk(content="So"), 120]) if b"Hold on" in seen.raw else says("Hello")

    (folder / "tmp").mkdir()
    env = os.environ | {"PYTHONPATH": str(ROOT), "QT_QPA_PLATFORM": "offscreen", "TMPDIR": str(folder / "tmp")}
    with Upstream(answer) as upstream, (app := App(folder, upstream)).errors.open("w") as errors:
        command = [sys.executable, "-m", __spec__.name, "--puppet", *(["serve"] if kind == "serve" else [])]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": errors}
        app.process = await asyncio.create_subprocess_exec(*command, env=env, **pipes)
        try:
            await app.hear(b"ready")
            app.service.home.refresh()
            app.state = app.service.home.state.value
            headers = {"authorization": f"Bearer {app.state.token}", "accept": "application/json, text/event-stream"}
            options = {"base_url": app.state.url, "headers": headers, "timeout": SECONDS, "trust_env": False}
            async with httpx.AsyncClient(**options, verify=False) as app.client:
                yield app
        finally:
            with suppress(ProcessLookupError):
                app.process.kill()
            await app.process.wait()


async def start_tools(app, stack):
    """Plain requests, since the SDK's client raises when its server goes away."""

    def message(**fields):
        return {"url": "/mcp", "params": {"workspace": str(app.folder)}, "json": {"jsonrpc": "2.0", **fields}}

    registry = app.service.registry
    (app.folder / "stubborn.py").write_text(STUBBORN)
    (app.folder / ".addi/public").mkdir(parents=True)
    (app.folder / ".addi/public/linger.yml").write_text(TOOL)
    registry.workspaces.set_trusted(app.folder, True)
    registry.switch(next(tool for tool in registry.builtins if tool.name == "run_in_terminal"), "mcp", True)
    hello = {"protocolVersion": "2025-11-25", "capabilities": {"elicitation": {}}}
    hello["clientInfo"] = {"name": "stress", "version": "1"}
    response = await app.client.post(**message(id=1, method="initialize", params=hello))
    app.client.headers["mcp-session-id"] = response.headers["mcp-session-id"]
    await app.client.post(**message(method="notifications/initialized"))
    terminal = {"name": "run_in_terminal", "arguments": {"command": COMMAND, "background": True}}
    async with app.client.stream("POST", **message(id=2, method="tools/call", params=terminal)) as response:
        async for line in response.aiter_lines():
            if "elicitation/create" in line:
                approval = {"action": "accept", "content": {}}
                await app.client.post(**message(id=json.loads(line[6:])["id"], result=approval))
    tool = message(id=3, method="tools/call", params={"name": "linger", "arguments": {}})
    await stack.enter_async_context(app.client.stream("POST", **tool))
    await until(lambda: len(list(app.folder.glob("*.pid"))) == 4, "the tools' processes")


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


async def quit_while_busy(way, folder):
    kind, how = way.split()
    async with running(kind, folder) as app, AsyncExitStack() as stack:
        await start_tools(app, stack)
        for _ in range(STREAMS):
            await stack.enter_async_context(app.client.stream("POST", "/v1/chat/completions", json=request("Hold on")))
        if kind == "window":
            await app.order("chat")
            await until(lambda: len(app.upstream.requests) > STREAMS, "the chat's request")
        children, began = psutil.Process(app.process.pid).children(recursive=True), time.monotonic()
        try:
            assert {int(path.stem) for path in folder.glob("*.pid")} <= {child.pid for child in children}
            await app.order("quit") if how == "Quit" else app.process.send_signal(getattr(signal, how))
            code = await asyncio.wait_for(app.process.wait(), SECONDS)
            seconds = time.monotonic() - began
            assert code == 0, f"the exit code is {code}, and {sum(map(is_alive, children))} processes are left"
            await until(lambda: not any(map(is_alive, children)), "the end of the tools' processes")
        finally:
            for child in filter(is_alive, children):
                child.kill()
        await until(lambda: all(seen.hung_up.is_set() for seen in app.upstream.requests), "the end of the streams")
        assert not list((folder / "tmp").glob("addi-*")), "a tool's temporary folder is left"
        said = app.errors.read_text() + app.service.paths.log_file.read_text()
        assert "Traceback" not in said and " ERROR " not in said, said
    return f"{len(children)} processes and {len(app.upstream.requests)} streams ended in {seconds:.1f} s"


async def survive_faults(kind, folder):
    async with running(kind, folder) as app:
        for place in FAULTS[kind]:
            name, log = f"{place.title()}Fault", app.service.paths.log_file
            await app.order(place)
            if place == "request":
                response = await app.client.post("/v1/chat/completions", json=request())
                assert response.is_error and f"{ANNOUNCEMENT} ({name})" in response.text, response.text
            await until(lambda n=name, log=log: log.exists() and n in log.read_text(), f"{name} in the log")
            await until(lambda n=name: f"{ANNOUNCEMENT} ({n})" in app.errors.read_text(), f"{name} being shown")
            assert streamed(await app.client.post("/v1/chat/completions", json=request())) == "Hello"
    return f"logged, shown and survived in a {', a '.join(FAULTS[kind])}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=1)
    trials = [*((quit_while_busy, way) for way in WAYS), *((survive_faults, kind) for kind in FAULTS)]
    for name in [name for name in os.environ if name.startswith(("XDG_", "ADDI_", "COPILOT_"))]:
        del os.environ[name]
    failed = False
    for trial, name in trials * parser.parse_args().rounds:
        with tempfile.TemporaryDirectory() as home:
            (folder := Path(home).resolve() / "work").mkdir()
            os.environ.update(HOME=home, LANGUAGE="en", TEST_KEYRING=f"{home}/keyring.json")
            os.environ["PYTHON_KEYRING_BACKEND"] = "tests.support.keyrings.FileKeyring"
            try:
                print(f"{name}: {asyncio.run(trial(name, folder))}")
            except (AssertionError, TimeoutError) as error:
                print(f"{name}: FAILED: {error!r}")
                failed = True
    return failed


if __name__ == "__main__":
    sys.exit(puppet(sys.argv[2:]) if sys.argv[1:2] == ["--puppet"] else main())
