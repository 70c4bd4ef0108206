"""Searching 50,000 files, and the Chat page with 300 messages. Run `python -m tests.benchmarks.chat`."""

import asyncio
import os
import statistics
import tempfile
import time
from pathlib import Path

import keyring
import qasync
from PySide6.QtWidgets import QApplication

from addi_desktop.agent.chat import ChatEntry, Header
from addi_desktop.gui.context import GuiContext
from addi_desktop.gui.window import Window
from addi_desktop.service import Service
from addi_desktop.system.paths import Paths
from addi_desktop.tools.types import ToolContext
from tests.support.client import add_provider
from tests.support.keyrings import FileKeyring
from tests.support.upstream import Answer, Upstream, chunk, ending

CODE = "def total(items):\n    return sum(item.price for item in items if item.count > 0)  # in cents\n"
REPLY = f"The **total** comes from `items`, as this shows. {'More words follow. ' * 12}\n\n- one\n- two\n\n```python\n{CODE * 6}```\n\n"  # noqa: E501


async def search(service, root):
    for folder in range(1000):
        (parent := root / f"package{folder // 50}/module{folder}").mkdir(parents=True)
        for file in range(50):
            (parent / f"file{file}.py").write_text(CODE * 20)
    (root / ".gitignore").write_text("".join(f"*.tmp{n}\n/out{n}/\n" for n in range(50)))
    tools = {tool.name: tool for tool in service.registry.builtins}

    def call(name, **arguments):
        return service.registry.call(tools[name], arguments, ToolContext(root))

    for name, arguments in (
        ("find_files", {"pattern": "*.rs"}),
        ("search_code", {"query": "absent_name"}),
        ("search_code", {"query": r"class \w+Error", "is_regex": True}),
    ):
        runs = []
        for _ in range(3):
            began = time.perf_counter()
            assert (await call(name, **arguments)).text.startswith("No ")
            runs.append(time.perf_counter() - began)
        print(f"{name} {arguments}: {statistics.median(runs):.2f} s")
    task = asyncio.ensure_future(call("search_code", query="absent_name"))
    await asyncio.sleep(0.3)
    task.cancel()
    began = time.perf_counter()
    await asyncio.get_running_loop().shutdown_default_executor()
    print(f"cancelled search, until its thread is free: {(time.perf_counter() - began) * 1000:.0f} ms")


async def measure(title, step, done):
    """How long the window's thread takes to come back to a 5 ms timer."""
    gaps = []
    while not (gaps and done()):
        began = time.perf_counter()
        step()
        await asyncio.sleep(0.005)
        gaps.append((time.perf_counter() - began) * 1000)
    gaps.sort()
    print(f"{title}: median {gaps[len(gaps) // 2]:.0f}, 99% {gaps[len(gaps) * 99 // 100]:.0f}, worst {gaps[-1]:.0f} ms")


async def chat(service, upstream):
    header = Header(model="m", title="Long")
    for _ in range(150):
        service.agent.chats.append(header, ChatEntry(role="user", text="How is the total worked out?"))
        service.agent.chats.append(header, ChatEntry(role="assistant", text=REPLY))
    window = Window(context := GuiContext(service))
    window.resize(1024, 640)
    page = window.open("chat")
    bar, text = page.transcript.verticalScrollBar(), REPLY * 20
    page.composer.setPlainText("Warm up")
    page.composer.submitted.emit()
    while page.is_dirty:
        await asyncio.sleep(0.05)
    upstream.script(
        Answer([*(p for i in range(0, len(text), 16) for p in (chunk(content=text[i : i + 16]), 0.005)), *ending()])
    )

    async def stream(title):
        page.transcript.follow()
        page.composer.setPlainText("Again")
        page.composer.submitted.emit()
        await measure(title, lambda: None, lambda: not page.is_dirty)
        assert page.conversation.chat.entries[-1].text == text

    began = time.perf_counter()
    page.chats.chosen.emit(header)
    while not bar.maximum():
        await asyncio.sleep(0.005)
    print(f"open 300 messages: {(time.perf_counter() - began) * 1000:.0f} ms")
    await stream(f"stream {len(text):,} characters")
    await measure(
        "scroll to the top", lambda: bar.setValue(bar.value() - 60), lambda: not (page.transcript._first or bar.value())
    )
    await measure("scroll back down", lambda: bar.setValue(bar.value() + 60), lambda: bar.value() == bar.maximum())
    await stream("stream with every message built")
    context.close()


def main():
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    with tempfile.TemporaryDirectory() as folder, Upstream() as upstream:
        os.environ.update(ADDI_HOME=f"{folder}/addi", TEST_KEYRING=f"{folder}/keyring.json")
        keyring.set_keyring(FileKeyring())
        service = Service(Paths.find())
        add_provider(service.home, upstream.url)
        asyncio.run(search(service, Path(folder, "tree")))
        with qasync.QEventLoop(QApplication([])) as loop:
            loop.run_until_complete(chat(service, upstream))
        service.stop()


if __name__ == "__main__":
    main()
