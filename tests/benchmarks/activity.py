"""A million records: the upgrade of 0.1.0's, and the Activity page. Run `python -m tests.benchmarks.activity`."""

import asyncio
import os
import random
import tempfile
import time
from pathlib import Path

import httpx
import qasync
from PySide6.QtWidgets import QApplication

from addi_desktop.activity.records import Record
from addi_desktop.config.types import Model, Price
from addi_desktop.gui.context import GuiContext
from addi_desktop.gui.window import Window
from addi_desktop.service import Service
from addi_desktop.system.paths import Paths
from tests.support.client import add_provider, request
from tests.support.statistics import as_version_1
from tests.support.upstream import Upstream

RECORDS, DAYS, MODELS = 1_000_000, 89, 30


def fill(service):
    models = (Model(id=f"gpt-{n}", price=Price(input=1, output=n)) for n in range(MODELS))
    add_provider(service.home, "https://api.openai.com/v1", *models, key="", id="p", name="OpenAI")
    chance, now = random.Random(1), time.time()
    sample = Record(0, "VS Code", "", "ok", False, "p", "OpenAI", seconds=3, first_token=0.5, input=20_000, output=300)
    for start in range(0, RECORDS, 50_000):
        moments = (now - (RECORDS - n) * DAYS * 86_400 / RECORDS for n in range(start, start + 50_000))
        service.journal.database.add(
            [sample._replace(time=t, model=f"gpt-{chance.randrange(MODELS)}") for t in moments]
        )


async def timed(title, window, act, done):
    began = time.perf_counter()
    act()
    while not done():
        await asyncio.sleep(0.001)
    window.repaint()
    print(f"{title}: {(time.perf_counter() - began) * 1000:.0f} ms")


def first_reply(service):
    headers, began = {"authorization": f"Bearer {service.home.state.value.token}"}, time.perf_counter()
    url = f"{service.host.url}/v1/chat/completions"
    httpx.post(url, json=request(), headers=headers, verify=False, trust_env=False).raise_for_status()
    assert not service.journal.revision, "the upgrade was over too soon to tell"
    print(f"the first reply during the upgrade: {(time.perf_counter() - began) * 1000:.0f} ms")


async def upgrade(service):
    await asyncio.to_thread(service.start, 0)
    began, cpu, longest = time.perf_counter(), time.process_time(), 0
    replying = asyncio.ensure_future(asyncio.to_thread(first_reply, service))
    while not service.journal.revision:
        before = time.perf_counter()
        await asyncio.sleep(0.005)
        longest = max(longest, time.perf_counter() - before)
    await replying
    assert service.journal.today.usd
    print(f"the upgrade: {time.perf_counter() - began:.1f} s, {time.process_time() - cpu:.1f} s of CPU")
    print(f"the window's longest pause during it: {longest * 1000:.0f} ms")


async def measure(service):
    window = Window(GuiContext(service))
    window.show()
    await asyncio.sleep(1)
    await upgrade(service)
    await timed("open the page", window, lambda: window.open("activity"), lambda: window.page.requests.records)
    page = window.page
    await timed("chart", window, lambda: page.tabs.setCurrentIndex(1), lambda: page.totals.chart.bars)
    await timed("totals after it", window, lambda: None, lambda: page.totals.lines)
    began = time.perf_counter()
    assert await asyncio.to_thread(service.journal.database.records, "all", "absent") == []
    print(f"a search that finds nothing: {(time.perf_counter() - began) * 1000:.0f} ms")
    window.context.close()


if __name__ == "__main__":
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    with tempfile.TemporaryDirectory() as home, qasync.QEventLoop(QApplication([])) as loop, Upstream() as upstream:
        asyncio.set_event_loop(loop)
        fill(service := Service(Paths.under(Path(home))))
        as_version_1(service.journal.database.path)
        add_provider(service.home, upstream.url, key="")
        loop.run_until_complete(measure(service))
        service.stop()
        print(f"database: {service.journal.database.path.stat().st_size >> 20} MB")
