"""Tells the registry's listeners when tool files change."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import aclosing, suppress

from addi_desktop.system.watch import changes_in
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
    try:
        folders = await asyncio.to_thread(registry.refresh)
        while True:
            watched, watch = folders, asyncio.create_task(_watch(folders, wake.set), name="tool folders")
            watch.add_done_callback(lambda _: wake.set())
            try:
                while folders == watched and not watch.done():
                    await wake.wait()
                    wake.clear()
                    folders = await asyncio.to_thread(registry.refresh)
            finally:
                watch.cancel()
                await asyncio.wait([watch])
    finally:
        registry.listeners.remove(changed)


async def _watch(folders: set[str], changed: Callable[[], None]) -> None:
    """Each folder is watched on its own, never a whole workspace or home folder."""
    try:
        async with aclosing(changes_in(folders, _matters)) as changes:
            async for _ in changes:
                changed()
    except (OSError, RuntimeError) as error:
        log.warning("Tool folders cannot be watched: %s", error)
        await asyncio.sleep(60)


def _matters(path: str) -> bool:
    return path.lower().endswith((".yml", ".yaml", "tools.json")) or ".addi" in path
