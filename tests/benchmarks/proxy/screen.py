"""An X server whose pixels can be read, so that a window counts only once it is painted."""

import asyncio
import mmap
import shutil
import subprocess
import time
from contextlib import ExitStack, contextmanager


@contextmanager
def _started(command, **options):
    with subprocess.Popen(command, stderr=subprocess.DEVNULL, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def screen(program, tray=False):
    """Gives the program a display, and yields a function that waits until something is drawn on it."""
    # Only an abstract socket, which belongs to this network namespace and so cannot clash with a real display's.
    options = "-displayfd 1 -nolisten tcp -nolisten unix -nocursor -noreset -screen 0 1280x800x24 -fbdir"
    with ExitStack() as stack:
        server = stack.enter_context(_started(["Xvfb", *options.split(), program.home], stdout=subprocess.PIPE))
        program.environment["DISPLAY"] = display = f":{int(server.stdout.readline())}"
        if tray:
            stack.enter_context(_started([shutil.which("trayer")], env={"DISPLAY": display, "HOME": program.home}))
            time.sleep(1)
        file = stack.enter_context((program.home / "Xvfb_screen0").open("rb"))
        pixels = stack.enter_context(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))

        async def painted():
            async with asyncio.timeout(60):
                while len(set(pixels[8192::401])) < 10:
                    await asyncio.sleep(0.005)

        yield painted
