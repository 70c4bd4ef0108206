"""Ctrl+P with 2,000 models and 500 chats. Run `python -m tests.benchmarks.palette`."""

import asyncio

from addi_desktop.agent.chats import ChatEntry, Header
from addi_desktop.gui.context import GuiContext
from addi_desktop.gui.palette import Palette
from addi_desktop.gui.window import Window
from tests.benchmarks.support import measure, on_qts_loop, scratch
from tests.support.client import add_provider


async def search(service):
    window = Window(context := GuiContext(service))
    window.open("settings")
    await asyncio.sleep(2)

    for title in ("first opening", "second opening"):
        await measure(title, window.find_anything, lambda: not window.findChildren(Palette)[-1].is_loading)
    palette = window.findChildren(Palette)[-1]
    texts = [text[:end] for text in ("about cart 49", "mdl399", "model-4-39") for end in range(1, len(text) + 1)]
    await measure("typing", palette.box.clear, lambda: not texts, lambda: texts and palette.box.setText(texts.pop(0)))
    assert palette.list.item(0).text() == "model-4-39"
    context.close()


def main():
    with scratch() as (service, upstream, _):
        for number in range(5):
            add_provider(service.home, upstream.url, *(f"model-{number}-{n}" for n in range(400)), name=f"P{number}")
        for number in range(500):
            service.agent.chats.append(Header(title=f"About cart {number}"), ChatEntry(role="user", text="Hi"))
        on_qts_loop(search(service))


if __name__ == "__main__":
    main()
