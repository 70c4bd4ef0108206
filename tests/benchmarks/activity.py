"""The Activity page with a million records. Run `python -m tests.benchmarks.activity`."""

import asyncio
import os
import random
import tempfile
import time
from pathlib import Path

import qasync
from PySide6.QtWidgets import QApplication

from addi_desktop.activity.records import Record
from addi_desktop.config.secrets.vault import Access
from addi_desktop.config.types import Provider
from addi_desktop.gui.context import GuiContext
from addi_desktop.gui.window import Window
from addi_desktop.service import Service
from addi_desktop.system.paths import Paths

RECORDS, DAYS, MODELS = 1_000_000, 89, 30


def fill(service):
    service.home.save_provider(Provider(id="p", name="OpenAI", api_endpoint="https://api.openai.com/v1"), Access())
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


async def measure(service):
    window = Window(GuiContext(service))
    window.show()
    await asyncio.sleep(1)
    await timed("open the page", window, lambda: window.open("activity"), lambda: window.page.requests.records)
    page = window.page
    await timed("chart", window, lambda: page.tabs.setCurrentIndex(1), lambda: page.totals.chart.bars)
    await timed("totals after it, with the price list loaded", window, lambda: None, lambda: page.totals.lines)
    began = time.perf_counter()
    assert await asyncio.to_thread(service.journal.database.records, "all", "absent") == []
    print(f"a search that finds nothing: {(time.perf_counter() - began) * 1000:.0f} ms")
    window.context.close()


if __name__ == "__main__":
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    with tempfile.TemporaryDirectory() as home, qasync.QEventLoop(QApplication([])) as loop:
        asyncio.set_event_loop(loop)
        fill(service := Service(Paths.under(Path(home))))
        print(f"database: {service.journal.database.path.stat().st_size >> 20} MB")
        loop.run_until_complete(measure(service))
