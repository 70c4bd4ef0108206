"""The window's longest pause in each action on 2,000 models. Run `python -m tests.benchmarks.models [ROUNDS]`."""

import asyncio
import sys
import time
from statistics import median

from PySide6.QtWidgets import QApplication, QDialog

from addi_desktop.gui.context import GuiContext
from addi_desktop.gui.window import Window, import_pages
from tests.benchmarks.support import on_qts_loop, scratch
from tests.support.client import add_provider
from tests.support.upstream import as_json

PROVIDERS, EACH = 4, 500


async def longest_pause(action):
    """By the clock and in the thread's own CPU time, in ms, until the window has had nothing to do for a while."""
    gaps, quiet = [], 0
    asyncio.get_running_loop().call_soon(action)
    while quiet < 20:
        began, used = time.perf_counter(), time.thread_time()
        await asyncio.sleep(0.002)
        gaps.append(((time.perf_counter() - began) * 1000, (time.thread_time() - used) * 1000))
        is_working = len(asyncio.all_tasks()) > 1 + bool(QApplication.activeModalWidget())
        quiet = 0 if is_working or gaps[-1][1] > 2 else quiet + 1
    return tuple(map(max, zip(*gaps, strict=True)))


def actions(window):
    page = window.open("models")
    tree, commands, filters = page.tree, page.commands, page.filters

    def dialog():
        return next(each for each in window.findChildren(QDialog) if each.isVisible())

    def save():
        page.pane.form.inputs["maxOutputTokens"][0].raw = "4k"
        page.spawn(page.pane.form.save())

    yield "select one", lambda: page.reveal(tree.shown[5])
    yield "move it", commands.move_down.trigger
    yield "its fallback menu", lambda: page.pane.form.fallbacks.menu.aboutToShow.emit()
    yield "a provider in it", lambda: page.pane.form.fallbacks.menu.actions()[-1].menu().aboutToShow.emit()
    yield "select a provider", lambda: page.reveal(tree.shown[0])
    yield "move it down", commands.move_down.trigger
    yield "fetch its list", commands.fetch_models.trigger
    yield "close the list", lambda: dialog().reject()
    yield "open Copy to", commands.copy_to.trigger
    yield "copy 500", lambda: dialog().accept()
    yield "undo that", commands.undo.trigger
    yield "search", lambda: filters.search.setText("model-7")
    yield "filter", lambda: filters.show_only("failing")
    yield "clear the filter", filters.show_only
    yield "select all", tree.selectAll
    yield "edit all", save
    yield "undo the edit", commands.undo.trigger
    yield "hide all", commands.toggle.trigger
    yield "undo the hiding", commands.undo.trigger
    yield "open Add fallback", commands.add_fallback.trigger
    yield "give all a fallback", lambda: dialog().accept()
    yield "undo the fallback", commands.undo.trigger
    yield "open Verify", commands.verify.trigger
    yield "close it", lambda: dialog().reject()
    yield "delete all", commands.delete.trigger
    yield "undo the deletion", commands.undo.trigger
    yield "sort by name", lambda: page.spawn(asyncio.to_thread(page.home.set_settings, sort_by="name"))
    yield "stop sorting", lambda: page.spawn(asyncio.to_thread(page.home.set_settings, sort_by="none"))
    yield "overview", commands.overview.trigger


async def measure(service, rounds):
    window, pauses = Window(context := GuiContext(service)), {}
    context.failed.connect(lambda text: print("FAILED:", text))
    window.open("settings")
    await asyncio.to_thread(import_pages)
    await asyncio.sleep(1.5)
    pauses["open the page"] = [await longest_pause(lambda: window.open("models"))]
    for _ in range(rounds):
        for name, action in actions(window):
            pauses.setdefault(name, []).append(await longest_pause(action))
        assert len(window.page.tree.shown) == PROVIDERS * (EACH + 1)
    for name, runs in pauses.items():
        clock, cpu = map(median, zip(*runs, strict=True))
        print(f"{name}: {clock:.0f} ms, of which CPU {cpu:.0f}; at worst {max(runs)[0]:.0f}")
    context.close()


def main(rounds=3):
    with scratch() as (service, upstream, folder):
        for number in range(PROVIDERS):
            ids = (f"maker{number}/model-{each}" for each in range(EACH))
            add_provider(service.home, upstream.url, *ids, name=f"Provider {number}")
        listed = as_json({"data": [{"id": f"maker0/model-{each}", "context_length": 9000} for each in range(EACH)]})
        upstream.answer = lambda seen: listed
        (editor := folder / "User").mkdir()
        service.connections.connect(editor)
        service.start(port=0)
        on_qts_loop(measure(service, int(rounds)))


if __name__ == "__main__":
    main(*sys.argv[1:])
