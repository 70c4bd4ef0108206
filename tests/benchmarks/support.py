"""What the benchmarks of the window share."""

import asyncio
import os
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import keyring
import qasync
from PySide6.QtWidgets import QApplication

from addi_desktop.service import Service
from addi_desktop.system.paths import Paths
from tests.support.keyrings import FileKeyring
from tests.support.upstream import Upstream


@contextmanager
def scratch():
    """A service in an empty home folder, a provider for it, and that folder."""
    with tempfile.TemporaryDirectory() as folder, Upstream() as upstream:
        os.environ.update(HOME=folder, ADDI_HOME=f"{folder}/addi", TEST_KEYRING=f"{folder}/keyring.json")
        keyring.set_keyring(FileKeyring())
        service = Service(Paths.find())
        yield service, upstream, Path(folder)
        service.stop()


def on_qts_loop(work):
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    with qasync.QSelectorEventLoop(QApplication([])) as loop:
        asyncio.set_event_loop(loop)
        loop.run_until_complete(work)


async def measure(title, act, done, step=lambda: None):
    """How long the window's thread takes to come back to a 5 ms timer, from `act` until a while after `done`.

    The thread's own CPU time is given too, since a busy machine stretches the clock's.
    """
    gaps, work, began, took = [], 0, time.perf_counter(), 0
    while not took or time.perf_counter() - began < took + 0.5:
        clock, cpu = time.perf_counter(), time.thread_time()
        step() if gaps else act()
        await asyncio.sleep(0.005)
        gaps.append((time.perf_counter() - clock) * 1000)
        work = max(work, (time.thread_time() - cpu) * 1000)
        took = took or (time.perf_counter() - began if done() else 0)
    print(f"{title}: done in {took:.2f} s, worst gap {max(gaps):.0f} ms, of CPU {work:.0f} ms")
