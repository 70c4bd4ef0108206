"""What Addi adds to a tool call, how fast it lists 500 tools, and how soon a new file reaches a client.

Run it from the checkout: python -m tests.benchmarks.tools
"""

import asyncio
import gc
import os
import statistics
import subprocess
import tempfile
import time
from functools import partial
from pathlib import Path

import psutil
from mcp import types

from addi_desktop.system.garbage import QUIET_SECONDS
from addi_desktop.tools.authoring import STARTER
from tests.server.mcp.support import NEW, OLD, over_http, text
from tests.support.client import start_addi
from tests.tools.support import write

TOOLS = 500
IDLE_SECONDS = 10


async def timed(work):
    start = time.perf_counter()
    await work()
    return (time.perf_counter() - start) * 1000


async def median(work, rounds):
    return statistics.median([await timed(work) for _ in range(rounds)])


async def overhead(client, script):
    """Against the same script started directly, in turns so that both see the same load."""

    async def direct():
        assert subprocess.run(["bash", "-e", script], capture_output=True).stdout == b"hello\n"

    async def through_addi():
        assert await text(client, "one_step", word="hello") == "hello\n"

    await through_addi()
    return statistics.median([await timed(through_addi) - await timed(direct) for _ in range(60)])


async def measure(home, connect, process):
    while process.cpu_percent(0.5) > 5:  # The server loads its model client after it starts.
        pass
    folder, script = home / ".addi", home / "direct.sh"
    script.write_text("echo hello\n")
    write(folder / "one_step.yml", "echo ${{ inputs.word }}", inputs={"word": {}})
    for mode in (OLD, NEW):
        async with connect(mode) as client:
            print(f"{mode}: a one-step tool takes {await overhead(client, script):.1f} ms more than bash alone")
    changed = asyncio.Event()

    async def on_message(message):
        if isinstance(message, types.ToolListChangedNotification):
            changed.set()

    async def add(number):
        changed.clear()
        (folder / f"t{number}.yml").write_text(STARTER.read_text().replace("name: hello", f"name: t{number}"))
        await changed.wait()

    for number in range(TOOLS - 1):
        (folder / f"t{number}.yml").write_text(STARTER.read_text().replace("name: hello", f"name: t{number}"))
    for mode in (OLD, NEW):
        async with connect(mode) as client:
            first = await timed(client.list_tools)
            assert len((await client.list_tools()).tools) >= TOOLS
            later = await median(client.list_tools, 30)
            print(f"{mode}: {TOOLS} tools are listed in {later:.0f} ms (first: {first:.0f} ms)")
            print(f"{mode}: among them, the one-step tool takes {await overhead(client, script):.1f} ms more")
    async with connect(OLD, message_handler=on_message) as client:
        await client.list_tools()
        await asyncio.sleep(1)
        slowest = max([await timed(partial(add, TOOLS + number)) for number in range(10)])
        print(f"A new file is announced after {slowest:.0f} ms at most")
        await asyncio.sleep(QUIET_SECONDS + 1)  # Giving memory back is the last of the work above.
        before = sum(process.cpu_times()[:2])
        await asyncio.sleep(IDLE_SECONDS)
        print(f"Idle with a client listening: {(sum(process.cpu_times()[:2]) - before) / IDLE_SECONDS:.1%} of a core")


def main():
    with tempfile.TemporaryDirectory() as name:
        gc.freeze()  # The client's own garbage collections are not Addi's time.
        os.environ |= {"HOME": name, "USERPROFILE": name, "ADDI_HOME": f"{name}/addi", "LANGUAGE": "en"}
        token = start_addi("token").communicate()[0].strip()
        workspace = tempfile.mkdtemp(dir=name)
        with start_addi("serve", "--port", 0, "--workspace", workspace) as server:
            try:
                connect = partial(over_http, server.stdout.readline().split()[-1], token, workspace=workspace)
                asyncio.run(measure(Path(name), connect, psutil.Process(server.pid)))
            finally:
                server.terminate()


if __name__ == "__main__":
    main()
