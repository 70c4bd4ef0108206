"""Addi at one size and at ten times that size. Each figure is from a fresh process."""

import asyncio
import json
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

from tests.benchmarks.proxy import programs
from tests.benchmarks.proxy.client import LARGE, ask

#: Ten times, and a fifth more for caches and noise. Quadratic growth would be a hundred times.
LINEAR = 12
#: What people take for immediate, in milliseconds.
RESPONSIVE = 100


def _grows(report, title, small, large, floor=0):
    """Figures below `floor` are lost in the noise."""
    ratio = large / max(small, floor)
    report.row(title, {"Addi": (small, large)}, "linear", f"{ratio:.1f}×", ratio <= LINEAR)


async def _request(addi, **size):
    """The CPU time, and by how much the peak of memory rose."""
    with addi.running():
        await addi.listening()
        await ask(addi)
        samples, _, before = [], await addi.settled_cpu_seconds(), addi.megabytes()
        for _ in range(5):
            cpu = addi.cpu_seconds()
            await ask(addi, **size)
            samples.append((await addi.settled_cpu_seconds() - cpu) * 1000)
        status = Path(f"/proc/{addi.process.pid}/status").read_text()
        return median(samples), int(status.split("VmHWM:")[1].split()[0]) / 1024 - before


async def _start(addi):
    began = time.perf_counter()
    with addi.running():
        await addi.listening()
        await ask(addi)
        return (time.perf_counter() - began) * 1000, addi.megabytes()


async def measure(report, folder, origin):
    addi = programs.addi(folder / "growth", origin, "serve")
    for title, name, size in (("400 KB → 4 MB request", "turns", LARGE), ("2,000 → 20,000 chunks", "chunks", 2000)):
        cpu, memory = zip(*[await _request(addi, **{name: size * times}) for times in (1, 10)], strict=True)
        _grows(report, f"{title}, CPU ms", *cpu)
        _grows(report, f"{title}, peak memory added, MB", *memory, floor=1)
    starts = [await _start(programs.addi(folder / f"{n}", origin, "serve", models=n)) for n in (200, 2000)]
    for title, figures in zip(("launch to first reply, ms", "memory, MB"), zip(*starts, strict=True), strict=True):
        _grows(report, f"200 → 2,000 models, {title}", *figures)
    small, large = [await asyncio.to_thread(_window, origin, models) for models in (200, 2000)]
    _grows(report, "200 → 2,000 models, a save that reaches VS Code, ms", small.pop("save"), large.pop("save"))
    for action, pause in large.items():
        title = f"2,000 models, longest pause of the window: {action}, ms"
        report.row(title, {"Addi": pause}, f"< {RESPONSIVE}", met=pause < RESPONSIVE)


def _window(origin, models):
    return json.loads(subprocess.check_output([sys.executable, "-m", f"{__package__}.window", origin, str(models)]))
