"""Addi with its waits shortened. For each line on standard input it prints, as JSON, what it holds."""

import asyncio
import gc
import json
import logging
import os
import sys
from pathlib import Path

import psutil

from addi_desktop.config.transfer import read
from addi_desktop.config.transfer.merge import merge
from addi_desktop.llm.http import pool
from addi_desktop.llm.routing import health, retry
from addi_desktop.service import Service
from addi_desktop.system import garbage
from addi_desktop.system.paths import Paths
from tests.benchmarks.proxy.programs import GUARD
from tests.stress.load_provider import keys_of
from tests.support.streams import STREAMS


class Errors(logging.Handler):
    def __init__(self):
        super().__init__(logging.ERROR)
        self.seen = []

    def emit(self, record):
        self.seen.append(self.format(record))


async def holdings():
    process = psutil.Process()
    megabytes = process.memory_info().rss >> 20
    gc.collect()
    return {
        "tasks": len(asyncio.all_tasks()),
        "sockets": len(process.net_connections("tcp")),
        "objects": len(gc.get_objects()),
        "megabytes": megabytes,
    }


def providers(origin):
    """For each wire a guarded model with several keys, and its fallback on the next wire."""
    wires, guard = [*STREAMS], {"scrubSettings": GUARD.model_dump()}
    for wire, other in zip(wires, [*wires[1:], wires[0]], strict=True):
        for name, speaks, fallbacks in ((wire, wire, [f"{wire}-spare"]), (f"{wire}-spare", other, [])):
            model = {"id": name, "capabilities": guard, "fallbacks": fallbacks}
            address = f"{origin}/{name}/v1"
            yield {"name": name, "wire": speaks, "apiEndpoint": address, "apiKeys": keys_of(name), "models": [model]}


def main(home, origin, stall_seconds):
    retry.BACKOFF_SECONDS, pool.IDLE_SECONDS, garbage.QUIET_SECONDS = (0.02, 0.05), 0.3, 0.4
    logging.root.addHandler(errors := Errors())
    os.environ["TEST_KEYRING"] = f"{home}/keyring.json"
    health.FIRST_REST_SECONDS, health.LONGEST_REST_SECONDS = 0.02, 0.2
    service = Service(Paths.under(Path(home)))
    merge(service.home, read.parse(json.dumps([*providers(origin)]).encode()).providers)
    service.home.set_settings(stall_seconds=int(stall_seconds))
    service.start(port=0)
    print(json.dumps([service.host.port, service.home.state.value.token]), flush=True)
    for _ in sys.stdin:
        print(json.dumps(service.submit(holdings()).result() | {"errors": errors.seen}), flush=True)
    service.stop()


if __name__ == "__main__":
    main(*sys.argv[1:])
