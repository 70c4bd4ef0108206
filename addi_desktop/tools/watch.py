"""Tells the registry's listeners when tool files change."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import suppress

from addi_desktop.tools.registry import Registry

log = logging.getLogger(__name__)


async def start(registry: Registry) -> None:
    """From now on, for as long as the loop runs. A second call does nothing."""
    if registry.watcher is None or registry.watcher.done():
        registry.watcher = asyncio.create_task(_follow(registry), name="tool files")
        await asyncio.to_thread(registry.refresh)


async def _follow(registry: Registry) -> None:
    loop, wake = asyncio.get_running_loop(), asyncio.Event()

    def changed() -> None:
        with suppress(RuntimeError):  # The loop has closed.
            loop.call_soon_threadsafe(wake.set)

    registry.listeners.append(changed)
    watch: _Watch | None = None
    try:
        while True:
            wake.clear()
            folders = await asyncio.to_thread(registry.refresh)
            if watch and watch.folders == folders and not watch.is_stale:
                await wake.wait()
                continue
            if watch:
                watch.stop.set()
            watch = _Watch(folders, wake.set)
            await asyncio.sleep(0)  # It is watching now, and the next round finds what changed meanwhile.
    finally:
        registry.listeners.remove(changed)
        if watch:
            watch.stop.set()
            await asyncio.wait([watch.task])


class _Watch:
    """Each folder is watched on its own, never a whole workspace or home folder."""

    def __init__(self, folders: set[str], changed: Callable[[], None]) -> None:
        self.folders, self.is_stale = folders, False
        self.stop = asyncio.Event()  # Cancelling the task would not reach its thread.
        self.task = asyncio.create_task(self._run(changed), name="tool folders")

    def _matters(self, _change: object, path: str) -> bool:
        return path in self.folders or path.lower().endswith((".yml", ".yaml", "tools.json")) or ".addi" in path

    async def _run(self, changed: Callable[[], None]) -> None:
        from watchfiles import awatch

        try:
            async for changes in awatch(
                *self.folders,
                recursive=False,
                watch_filter=self._matters,
                debounce=300,
                step=100,
                rust_timeout=0,
                stop_event=self.stop,
                ignore_permission_denied=True,
            ):
                self.is_stale |= any(path in self.folders for _, path in changes)  # It may have been replaced.
                changed()
        except (OSError, RuntimeError) as error:
            log.warning("Tool folders cannot be watched: %s", error)
            await asyncio.sleep(0.1 if isinstance(error, FileNotFoundError) else 60)
            self.is_stale = True
            changed()
