"""A million records of 2,000 models: the Activity page, and the upgrade of 0.1.0's.

Run `python -m tests.benchmarks.activity [FILE]`. The records are kept in FILE, so that later runs need not make them.
"""

import asyncio
import os
import shutil
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path

import httpx
import qasync
from PySide6.QtWidgets import QApplication, QComboBox, QTabBar

from addi_desktop.activity.database import Database
from addi_desktop.config.types import Model, Price
from addi_desktop.gui.activity.requests import Requests
from addi_desktop.gui.context import GuiContext
from addi_desktop.gui.window import Window, import_pages
from addi_desktop.service import Service
from addi_desktop.system.paths import Paths
from tests.support.client import add_provider, request
from tests.support.statistics import OFFERS, as_version_1, made_up
from tests.support.upstream import Upstream

RECORDS, DAYS, MODELS = 1_000_000, 89, 2000
MANY = OFFERS + [("Relay", f"maker/model-{n}", 1, "usd", 1, 50) for n in range(MODELS - len(OFFERS))]


def fill(path):
    now, database = time.time(), Database(path)
    records = made_up((now - n * DAYS * 86_400 / RECORDS for n in range(RECORDS, 0, -1)), MANY)
    while batch := list(islice(records, 50_000)):
        database.add(batch)


def clocks():
    return time.perf_counter(), time.thread_time()


def since(before):
    return [(now - then) * 1000 for now, then in zip(clocks(), before, strict=True)]


async def until(done):
    """Returns the window's pauses in milliseconds, by the clock and of its thread's CPU."""
    pauses = []
    while not (pauses and done()):
        before = clocks()
        await asyncio.sleep(0.005)
        pauses.append(since(before))
    return pauses


def report(title, began, cpu, pauses):
    took = f"{since(began)[0]:,.0f} ms ({(time.process_time() - cpu) * 1000:,.0f} of CPU)"
    print(f"{title}: {took}; longest pause {max(p[0] for p in pauses):.0f} ms ({max(p[1] for p in pauses):.0f} of CPU)")


async def timed(title, window, act):
    began, cpu = clocks(), time.process_time()
    act()
    pauses, tab = [since(began)], window.page.current
    pauses += await until(lambda: not tab.is_loading)
    painting = clocks()
    window.repaint()
    report(title, began, cpu, [*pauses, since(painting)])


async def use_the_page(service, window):
    await asyncio.to_thread(service.start, 0)
    await until(lambda: service.journal.revision)
    await asyncio.to_thread(import_pages)
    await asyncio.sleep(1)
    await timed("open the page", window, lambda: window.open("activity"))
    page = window.page
    overview = page.current
    await timed("30 days", window, overview.cards[30].click)
    await timed("a new record, with 30 days shown", window, lambda: arrive(service, page))
    await timed("all that is kept", window, overview.cards[0].click)
    assert len(overview.table.rows) > MODELS
    await timed(
        "sort by name", window, lambda: overview.table.sortByColumn(0, overview.table.header().sortIndicatorOrder())
    )
    await timed("by client", window, lambda: overview.findChild(QTabBar).setCurrentIndex(2))
    await timed("the list", window, lambda: page.open_tab(Requests))
    requests = page.current
    await timed("a new record in it", window, lambda: arrive(service, page))
    for text, is_found in {
        "absent": False,
        "deepseek": True,
        "失败 余额": True,
        "model-1990 failed": True,
        "e": True,
    }.items():
        await timed(f"search for {text}", window, lambda text=text: requests.search.setText(text))
        assert bool(requests.lines) == is_found
    await timed("failures", window, lambda: requests.show_kind("failures"))
    await timed("tool calls", window, lambda: requests.findChild(QComboBox).setCurrentIndex(2))
    await timed("select a line", window, lambda: requests.table.select(requests.table.rows[0].key))


def arrive(service, page):
    service.journal.database.add(list(made_up([time.time()], seed=4)))
    service.journal.revision += 1
    page.refresh()


def first_reply(service):
    headers, began = {"authorization": f"Bearer {service.home.state.value.token}"}, time.perf_counter()
    url = f"{service.host.url}/v1/chat/completions"
    httpx.post(url, json=request(), headers=headers, verify=False, trust_env=False).raise_for_status()
    assert not service.journal.revision, "the upgrade was over too soon to tell"
    print(f"the first reply during the upgrade: {(time.perf_counter() - began) * 1000:.0f} ms")


async def upgrade(service, _window):
    as_version_1(service.journal.database.path)
    await asyncio.to_thread(service.start, 0)
    began, cpu = clocks(), time.process_time()
    replying = asyncio.ensure_future(asyncio.to_thread(first_reply, service))
    pauses = await until(lambda: service.journal.revision)
    await replying
    assert not service.journal.problem and any(record.usd for record in service.journal.database.records())
    report("the upgrade", began, cpu, pauses)


async def measure(step, records, upstream):
    with tempfile.TemporaryDirectory() as home:
        service = Service(Paths.under(Path(home)))
        priced = (Model(id=model, price=Price(input=1, output=4)) for _, model, *_ in MANY[len(OFFERS) :])
        add_provider(service.home, upstream.url, "m", *priced, key="", id="Relay", name="Relay")
        service.journal.database.path.parent.mkdir(exist_ok=True)
        shutil.copy(records, service.journal.database.path)
        window = Window(GuiContext(service))
        window.show()
        await step(service, window)
        window.context.close()
        window.hide()
        service.stop()


if __name__ == "__main__":
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    with (
        tempfile.TemporaryDirectory() as spare,
        qasync.QSelectorEventLoop(QApplication([])) as loop,
        Upstream() as mock,
    ):
        asyncio.set_event_loop(loop)
        loop.set_default_executor(ThreadPoolExecutor())
        if not (file := Path(sys.argv[1] if sys.argv[1:] else f"{spare}/stats.db")).exists():
            fill(file)
        print(f"database: {file.stat().st_size >> 20} MB")
        for step in (use_the_page, upgrade):
            loop.run_until_complete(measure(step, file, mock))
