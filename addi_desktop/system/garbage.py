"""When memory is reclaimed, and on which thread: seldom while requests run, and once after them."""

import asyncio
import ctypes
import gc
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

#: It looks this long after the last request, and acts if the process has grown by this many bytes.
QUIET_SECONDS, GROWTH = 5.0, 8 * 1024 * 1024
#: The process counts as busy if it uses this much CPU between two looks. A collection waits for so many looks.
LOOK_SECONDS, BUSY_SECONDS, MOST_LOOKS = 0.05, 0.01, 600
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8


def tune() -> None:
    """Before any thread starts."""
    gc.set_threshold(10_000)  # One long request has more objects than the usual 700, and none of them is garbage.
    _glibc("mallopt", _M_ARENA_MAX, 1)  # The heaps that other threads would get cannot be trimmed in full.
    # Else each long request takes its buffers from the system anew, page by page. The `Trimmer` gives them back.
    _glibc("mallopt", _M_MMAP_THRESHOLD, GROWTH)
    _glibc("mallopt", _M_TRIM_THRESHOLD, GROWTH * 2)


@contextmanager
def loading() -> Iterator[None]:
    """For importing large libraries, whose objects all stay: no collection walks them, now or later."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
        gc.freeze()
    finally:
        if was_enabled:
            gc.enable()


def due_generation() -> int | None:
    """The oldest generation that Python would have collected by now, if any."""
    due = [count > limit > 0 for count, limit in zip(gc.get_count(), gc.get_threshold(), strict=True)]
    return (2 if due[2] else int(due[1])) if due[0] else None


class OneThreadCollector:
    """From now on, garbage is collected only by the thread that calls `collect`.

    WORKAROUND: Python collects on whichever thread allocates. Freeing a Qt object on another thread than the window's
    can deadlock, with one thread holding Qt's lock and the other the GIL. There is no way back: a closed window leaves
    the most garbage of all, and the service's threads outlive it.
    """

    def __init__(self) -> None:
        gc.disable()
        self._looks, self._used = 0, 0.0

    def collect(self) -> float:
        """Collects what is due. Returns the seconds until the next call.

        It waits for the process to rest: a save holds several copies of the config, which take long to walk.
        """
        generation = due_generation()
        before, self._used = self._used, time.process_time()
        if generation is None:
            self._looks = 0
            return 60
        if self._used - before > BUSY_SECONDS and self._looks < MOST_LOOKS:
            self._looks += 1
            return LOOK_SECONDS
        self._looks = 0
        gc.collect(generation)
        return 1


class Trimmer:
    """Gives memory back, which neither Python nor glibc does while nothing happens. Belongs to one event loop."""

    def __init__(self, is_busy: Callable[[], bool]) -> None:
        self._is_busy = is_busy
        self._timer: asyncio.TimerHandle | None = None
        self._size = 0

    def postpone(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = asyncio.get_running_loop().call_later(QUIET_SECONDS, self._trim)

    def _trim(self) -> None:
        import psutil

        process = psutil.Process()
        if not self._is_busy() and process.memory_info().rss > self._size + GROWTH:
            if gc.isenabled():  # Otherwise a `OneThreadCollector` has the job.
                gc.collect()
            _glibc("malloc_trim", 0)
            self._size = process.memory_info().rss


def _glibc(name: str, *arguments: int) -> None:
    if sys.platform == "linux" and (function := getattr(ctypes.CDLL(None), name, None)):
        function(*arguments)
