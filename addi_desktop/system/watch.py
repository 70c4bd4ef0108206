"""Waits for changes in folders. Nothing runs until the system reports one."""

import asyncio
import os
import sys
from collections.abc import AsyncGenerator, Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path

#: Changes are gathered until there has been none for this long, but for no more than this many times as long.
QUIET_SECONDS, MOST_WAITS = 0.1, 3


async def changes_in(
    folders: Iterable[Path | str], matters: Callable[[str], bool] = bool
) -> AsyncGenerator[None, None]:
    """Yields once it is watching, and then when something that `matters` has changed directly in one of the folders.

    It ends when one of the folders is missing, or is deleted, moved or replaced, since its watch is then void.
    """
    watched = await asyncio.to_thread(set, map(os.path.realpath, folders))
    loop, changed = asyncio.get_running_loop(), asyncio.Event()
    is_void = False

    def noticed(path: str) -> None:
        nonlocal is_void
        is_void |= path in watched
        if is_void or matters(path):
            with suppress(RuntimeError):  # The loop has closed.
                loop.call_soon_threadsafe(changed.set)

    # One thread starts and stops it, so that a stop comes after the start even if this is cancelled in between.
    thread, observing = ThreadPoolExecutor(1, "watch"), ExitStack()
    try:
        try:
            await loop.run_in_executor(thread, _observe, observing, watched, noticed)
        except FileNotFoundError:
            await asyncio.sleep(QUIET_SECONDS)  # Callers start again at once.
            return
        if sys.platform != "linux":  # Elsewhere the watch takes effect on a thread of its own, which gives no sign.
            await asyncio.sleep(QUIET_SECONDS)
        while not is_void:
            yield
            await changed.wait()
            for _ in range(MOST_WAITS):
                changed.clear()
                await asyncio.sleep(QUIET_SECONDS)
                if not changed.is_set():
                    break
    finally:
        thread.submit(observing.close)
        thread.shutdown(wait=False)


if sys.platform == "win32":

    def _observe(stack: ExitStack, folders: set[str], noticed: Callable[[str], None]) -> None:
        from addi_desktop.system.watch_windows import watching

        for folder in folders:
            with suppress(PermissionError):
                stack.enter_context(watching(folder, noticed))

else:

    def _observe(stack: ExitStack, folders: set[str], noticed: Callable[[str], None]) -> None:
        from watchdog import events, observers

        class Handler(events.FileSystemEventHandler):
            def dispatch(self, event: events.FileSystemEvent) -> None:
                if not isinstance(event, events.DirModifiedEvent):  # That only repeats a change to one of its files.
                    for path in filter(None, (event.src_path, event.dest_path)):
                        noticed(os.fsdecode(path))

        # The named kinds keep Linux from reporting each read too, and their base lets through all that it does report.
        kinds = [events.FileCreatedEvent, events.FileModifiedEvent, events.FileDeletedEvent, events.FileSystemEvent]
        observer = observers.Observer()
        observer.start()
        stack.callback(observer.stop)
        for folder in folders:
            with suppress(PermissionError):
                observer.schedule(Handler(), folder, event_filter=kinds)
