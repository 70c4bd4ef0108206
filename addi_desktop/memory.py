"""When memory is reclaimed: seldom while requests run, and once after them."""

import asyncio
import gc
import sys

#: It looks this long after the last activity, and acts if the process has grown by this many bytes.
QUIET_SECONDS, GROWTH = 5.0, 16 * 1024 * 1024


def collect_less_often() -> None:
    """A long request alone holds more objects than Python's threshold of 700, and none of them is garbage."""
    if gc.isenabled():
        gc.set_threshold(10_000)


class Trimmer:
    """Gives memory back, which neither Python nor glibc does while nothing happens. Belongs to one event loop."""

    def __init__(self) -> None:
        self._timer: asyncio.TimerHandle | None = None
        self._size = 0

    def postpone(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = asyncio.get_running_loop().call_later(QUIET_SECONDS, self._trim)

    def _trim(self) -> None:
        import ctypes

        import psutil

        process = psutil.Process()
        if process.memory_info().rss > self._size + GROWTH:
            if gc.isenabled():  # With a window, only its thread may collect, and it has.
                gc.collect()
            if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
                trim(0)
            self._size = process.memory_info().rss
