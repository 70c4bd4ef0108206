"""Prints, as JSON, how long the window's thread is held up with many models and with VS Code connected."""

import asyncio
import json
import os
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import orjson
import qasync
from PySide6.QtWidgets import QApplication

from addi_desktop.gui.context import GuiContext
from addi_desktop.gui.window import Window
from addi_desktop.service import Service
from addi_desktop.system.paths import Paths
from tests.benchmarks.proxy import programs
from tests.benchmarks.proxy.client import LARGE, body_of
from tests.support.client import KEY


async def longest_pause(work):
    """In milliseconds, during the work and the redrawing after it: the median of five runs."""

    async def finish():
        await work()
        await asyncio.sleep(0.2)

    pauses = []
    for _ in range(5):
        task, gaps = asyncio.ensure_future(finish()), []
        while not task.done():
            began = time.perf_counter()
            await asyncio.sleep(0.002)
            gaps.append(time.perf_counter() - began)
        task.result()
        pauses.append(max(gaps) * 1000)
    return median(pauses)


async def measure(service, large_request):
    window, home, saves = Window(GuiContext(service)), service.home, []
    window.show()
    await asyncio.sleep(1)
    box = window.page.filters.search

    async def search():
        for text in ("c", "chat-1", "nothing", ""):
            box.setText(text)
            await asyncio.sleep(0.03)

    async def save():
        provider, began = home.config.value.providers[0], time.perf_counter()
        model = provider.models[1].model_copy(update={"name": f"Name {len(saves)}"})
        await asyncio.to_thread(home.save_models, provider.id, [model])
        saves.append((time.perf_counter() - began) * 1000)

    async def stream():
        token = f"authorization: Bearer {home.state.value.token}"
        command = ["curl", "-s", "-H", token, "--json", f"@{large_request}", f"{service.host.url}/v1/chat/completions"]
        process = await asyncio.create_subprocess_exec(*command, "-o", reply := large_request.with_name("reply"))
        await process.wait()
        assert b'"finish_reason":"stop"' in reply.read_bytes()

    actions = {"searching": search, "saving a model": save, "a 4 MB request with 20,000 chunks": stream}
    figures = {name: await longest_pause(work) for name, work in actions.items()}
    window.context.close()
    return figures | {"save": median(saves)}


def main(origin, models):
    with tempfile.TemporaryDirectory() as name:
        os.environ.update(QT_QPA_PLATFORM="offscreen", HOME=name, PROVIDER_KEY=KEY)
        os.environ["PYTHON_KEYRING_BACKEND"] = "keyring.backends.fail.Keyring"
        service = Service(Paths.under((home := Path(name)) / "addi"))
        programs.fill(service.home, origin, int(models))
        (home / "User").mkdir()
        service.connections.connect(home / "User")
        (home / "request").write_bytes(orjson.dumps(body_of("chat", LARGE * 10, 20_000, 0, anthropic=False)))
        service.start(port=0)
        with qasync.QEventLoop(QApplication([])) as loop:
            asyncio.set_event_loop(loop)
            print(json.dumps(loop.run_until_complete(measure(service, home / "request"))))
        service.stop()


if __name__ == "__main__":
    main(*sys.argv[1:])
