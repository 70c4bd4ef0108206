"""The service's own thread and event loop, so that a busy window never stalls a stream."""

import asyncio
import sys
import threading
from collections.abc import Coroutine
from concurrent.futures import Future
from typing import Any, TypeVar

T = TypeVar("T")


def new_event_loop() -> asyncio.AbstractEventLoop:
    """On Windows, asyncio's own stop listening when a client resets early, or else hold only 512 sockets."""
    if sys.platform == "win32":
        import winloop as library
    else:
        import uvloop as library
    loop: asyncio.AbstractEventLoop = library.new_event_loop()
    return loop


class Background:
    def __init__(self) -> None:
        self.loop = new_event_loop()
        self._thread = threading.Thread(target=self.loop.run_forever, name="service", daemon=True)
        self._thread.start()

    def submit(self, work: Coroutine[Any, Any, T]) -> Future[T]:
        """Cancelling the future cancels the work."""
        return asyncio.run_coroutine_threadsafe(work, self.loop)

    def close(self, seconds: float) -> None:
        """Cancels whatever still runs, and gives it this long to clean up."""

        async def wind_down() -> None:
            if tasks := asyncio.all_tasks() - {asyncio.current_task()}:
                for task in tasks:
                    task.cancel()
                await asyncio.wait(tasks, timeout=seconds)

        self.submit(wind_down()).result()
        self.loop.call_soon_threadsafe(self.loop.stop)
        self._thread.join()
        self.loop.close()
