"""What it costs to have the program there: its start, its memory, and its work while nothing happens."""

import asyncio
import shutil
import time
from contextlib import asynccontextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

from addi_desktop.tools.authoring import TEMPLATES, templates
from tests.benchmarks.proxy import programs
from tests.benchmarks.proxy.client import LARGE, ask
from tests.benchmarks.proxy.screen import screen
from tests.benchmarks.proxy.traffic import in_turns
from tests.server.mcp.support import NEW, OLD, over_http

IDLE_SECONDS = 30
#: An agent starts its turn without the tools of a server that is a second or two late.
PROMPT_SECONDS = 0.3
PROTOCOLS = {"2025-11-25": OLD, "2026-07-28": NEW}


async def warm_up(program):
    await program.listening()
    for wire in program.wires:
        for turns in (0, LARGE, 0):
            await ask(program, turns, wire=wire)


@asynccontextmanager
async def mcp_client(addi, mode=OLD):
    """VS Code keeps one connected, which has the tool folders watched. Yields the names of the tools."""
    token = addi.headers["authorization"].split()[1]
    async with over_http(f"http://127.0.0.1:{addi.port}", token, mode) as client:
        yield {tool.name for tool in (await client.list_tools()).tools}


async def launch(report, proxies, windowed):
    async def measure(program):
        began = time.perf_counter()
        with program.running():
            await program.listening()
            if program.name != "ready":
                await ask(program)
            return time.perf_counter() - began

    async def with_window(program):
        with screen(program) as painted:
            if program.name == "reply":
                return await measure(program)
            began = time.perf_counter()
            with program.running():
                await painted()
                return time.perf_counter() - began

    litellm = next(program for program in proxies if program.name == "LiteLLM")
    extra = [replace(litellm, name="ready"), replace(windowed, name="window"), replace(windowed, name="reply")]
    times = await in_turns([*proxies, *extra], 3, lambda p: with_window(p) if p.home == windowed.home else measure(p))
    start = {"LiteLLM": times["ready"]}
    report.share("Launch to painted window (LiteLLM: to its open port), s", start | {"Addi": times["window"]}, 8)
    report.share("Launch to first reply, with the window (likewise), s", start | {"Addi": times["reply"]}, 3)
    report.share("Launch to first reply, headless (likewise), s", times | start, 10)


async def first_use(report, folder, origin):
    """Each figure is from a launch of its own, in which nothing else has been asked."""

    async def measure(use, addi):
        with screen(addi), addi.running():
            await addi.listening()
            began = time.perf_counter()
            return await use(addi) - began

    async def reply(addi):
        await ask(addi)
        return time.perf_counter()

    async def tool_list(mode, addi):
        async with mcp_client(addi, mode) as tools:
            assert {path.stem for path in templates()} <= tools
            return time.perf_counter()

    uses = {"reply": reply} | {f"MCP tool list, {name}": partial(tool_list, mode) for name, mode in PROTOCOLS.items()}
    for kind, arguments in (("headless", ["serve"]), ("with the window", [])):
        addi = programs.addi(folder / f"first-use {kind}", origin, *arguments)
        shutil.copytree(TEMPLATES, addi.home / ".addi")
        for what, use in uses.items():
            figures = await in_turns([addi], 5, partial(measure, use))
            title = f"From the open port to the first {what}, {kind}, s"
            report.row(title, figures, f"< {PROMPT_SECONDS}", met=figures["Addi"] < PROMPT_SECONDS)


async def memory(report, proxies, windowed):
    """After whatever the programs have served so far."""
    addi = next(program for program in proxies if program.name == "Addi")
    async with mcp_client(addi):
        figures = {program.name: program.megabytes() for program in proxies if program.name != "direct"}
    report.share("Memory, headless, MB", figures, 3)
    with screen(windowed) as painted, windowed.running():
        await painted()
        await warm_up(windowed)
        await ask(windowed, chunks=100, pace=0.02, streams=64)
        async with mcp_client(windowed):
            report.share("Memory, window open, MB", {"LiteLLM": figures["LiteLLM"], "Addi": windowed.megabytes()}, 2)


async def idle(report, hidden):
    with screen(hidden, tray=True), hidden.running():
        await warm_up(hidden)
        async with mcp_client(hidden):
            await asyncio.sleep(12)
            cpu, wakings = hidden.cpu_seconds(), _wakings(hidden)
            await asyncio.sleep(IDLE_SECONDS)
            share, wakings = (hidden.cpu_seconds() - cpu) / IDLE_SECONDS * 100, _wakings(hidden) - wakings
    report.row("Idle in the tray, % of a core", {"Addi": share}, "< 0.2", f"{share:.3f}", share < 0.2)
    title = f"Idle in the tray, wakings of any thread in {IDLE_SECONDS} s"
    report.row(title, {"Addi": wakings}, "no polling: < 10", met=wakings < 10)


def _wakings(program):
    threads = Path(f"/proc/{program.process.pid}/task").glob("*/status")
    lines = (line for status in threads for line in status.read_text().splitlines())
    return sum(int(line.split()[1]) for line in lines if line.startswith("voluntary_ctxt_switches"))
