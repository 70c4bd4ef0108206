"""Addi beside a direct connection, a bare relay and its peers. It exits with 1 if a target is missed.

It needs Linux, Xvfb, trayer, curl, and the peers that install.sh puts into a folder. So that no peer can call out, it
runs only where loopback is the only network:

    unshare -rn sh -c 'ip link set lo up && python -m tests.benchmarks.proxy PEERS'
"""

import argparse
import compileall
import os
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import psutil
import uvloop

from tests.benchmarks.proxy import growth, presence, programs, traffic
from tests.benchmarks.proxy.report import Report
from tests.support.client import ROOT

TRAFFIC = {
    "first-token": traffic.first_token,
    "same-protocol": traffic.same_protocol,
    "chunks": traffic.chunks,
    "crowd": traffic.crowd,
}
PARTS = (*TRAFFIC, "memory", "launch", "first-use", "idle", "growth")


async def run(folder, peers, parts):
    with programs.direct(folder).running() as direct:
        await direct.listening()
        origin = f"http://127.0.0.1:{direct.port}"
        proxies = [
            programs.addi(folder / "headless", origin, "serve"),
            programs.relay(folder, origin),
            programs.litellm(folder, origin, peers),
            *programs.others(folder, origin, peers),
        ]
        windowed = programs.addi(folder / "windowed", origin)
        report = Report([program.name for program in (*proxies, direct)])
        with ExitStack() as stack:
            for program in proxies if parts & {*TRAFFIC, "memory"} else ():
                await presence.warm_up(stack.enter_context(program.running()))
            for name, measure in TRAFFIC.items():
                if name in parts:
                    await measure(report, [*proxies, direct])
            if "memory" in parts:
                await presence.memory(report, proxies, windowed)
        if "launch" in parts:
            await presence.launch(report, proxies, windowed)
        if "first-use" in parts:
            await presence.first_use(report, folder, origin)
        if "idle" in parts:
            await presence.idle(report, programs.addi(folder / "hidden", origin, start_hidden=True))
        if "growth" in parts:
            await growth.measure(report, folder, origin)
    return report.missed


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("peers", type=Path)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    options = parser.parse_args()
    if [name for name, interface in psutil.net_if_stats().items() if interface.isup] != ["lo"]:
        parser.error("loopback must be up, and no other network: see --help")
    os.environ["PYTHON_KEYRING_BACKEND"] = "keyring.backends.fail.Keyring"
    compileall.compile_dir(ROOT / "addi_desktop", quiet=1)  # As installing it would, and as the peers are.
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(bool(uvloop.run(run(Path(folder), options.peers.resolve(), set(options.only)))))


main()
