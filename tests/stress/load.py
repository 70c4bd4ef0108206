"""Mixed requests against a provider that fails in every way. Run `python -m tests.stress.load [COUNT]`.

Each must end in the right answer or a clear error and hold no other request's words, and no key may reach another
provider. Afterwards Addi must have the tasks, sockets and memory that it had before, and have logged no error.
It exits with 1 otherwise.
"""

import asyncio
import json
import os
import sys
import tempfile
import time
from collections import Counter
from contextlib import asynccontextmanager, closing, suppress

from addi_desktop.system.text import configure_output
from tests.stress.load_client import Client, Job, jobs
from tests.support.client import ROOT
from tests.support.sockets import free_port
from tests.support.streams import STREAMS
from tests.support.systems import IS_WINE

CLIENTS = 100
#: What may stay: the notes on the latest 500 requests, caches, and what the allocator keeps for next time.
SPARE = {"tasks": 0, "sockets": 0, "objects": 10_000, "megabytes": 20}
if IS_WINE:  # Its heap gives back nothing that lies between blocks in use.
    del SPARE["megabytes"]


@asynccontextmanager
async def _started(module, *arguments):
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    environment["PYTHON_KEYRING_BACKEND"] = "tests.support.keyrings.FileKeyring"
    pipes = {"stdin": asyncio.subprocess.PIPE, "stdout": asyncio.subprocess.PIPE, "limit": 1 << 26}
    command = [sys.executable, "-m", f"tests.stress.{module}", *map(str, arguments)]
    process = await asyncio.create_subprocess_exec(*command, env=environment, **pipes)
    try:
        yield process
    finally:
        with suppress(ProcessLookupError):
            process.kill()
        await process.wait()


async def _holdings(addi, settled):
    """Once `settled`, or after ten seconds."""
    deadline = time.monotonic() + 10
    while True:
        await asyncio.sleep(1)
        addi.stdin.write(b"\n")
        held = json.loads(await asyncio.wait_for(addi.stdout.readline(), 30))
        if settled(held) or time.monotonic() > deadline:
            return held


def _grown(before, after):
    return [f"{name} did not go back" for name, spare in SPARE.items() if after[name] > before[name] + spare]


async def _work(address, waiting, outcomes, problems, clients):
    async def work():
        with closing(Client(*address)) as client:
            for job in waiting:
                try:
                    outcomes[await client.do(job)] += 1
                except (AssertionError, OSError, ValueError) as error:
                    problems.append(f"{job}: {error!r}")
                if len(problems) > 50:
                    return

    await asyncio.gather(*(work() for _ in range(clients)))


async def run(count, stall_seconds=2):
    """How the requests ended, what Addi held before and after, and what went wrong."""
    outcomes, problems, port = Counter(), [], free_port()
    with tempfile.TemporaryDirectory() as home:
        async with (
            _started("load_provider", port) as provider,
            _started("load_server", home, f"http://127.0.0.1:{port}", stall_seconds) as addi,
        ):
            address = json.loads(await addi.stdout.readline())
            loading = (Job(1, "plain", "reads", wire, True, True) for wire in STREAMS)
            await _work(address, loading, Counter(), problems, 1)
            before = await _holdings(addi, lambda held: held["sockets"] == 1)
            await _work(address, jobs(range(2, count + 2)), outcomes, problems, CLIENTS)
            after = await _holdings(addi, lambda held: not _grown(before, held))
            provider.kill()
            problems += (await provider.stdout.read()).decode().splitlines()
    held = {name: (before[name], after[name]) for name in SPARE}
    return outcomes, held, problems + _grown(before, after) + after["errors"]


def main(count=10_000):
    configure_output()
    began = time.monotonic()
    outcomes, held, problems = asyncio.run(run(int(count)))
    print(f"{outcomes.total():,} requests in {time.monotonic() - began:.0f} s")
    print(*(f"{number:7,} {outcome}" for outcome, number in outcomes.most_common()), sep="\n")
    print(*(f"{name}: {before:,} → {after:,}" for name, (before, after) in held.items()), *problems, sep="\n")
    return bool(problems)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
