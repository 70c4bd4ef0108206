"""Searching 50,000 files, and the Chat page with 500 chats. Run `python -m tests.benchmarks.chat [files] [page]`."""

import asyncio
import shutil
import statistics
import sys
import time
from pathlib import Path

from PySide6.QtWidgets import QLineEdit, QPushButton

from addi_desktop.agent.chat import ChatEntry, Header
from addi_desktop.agent.search import FoundChat
from addi_desktop.gui.chat.picker import ModelPicker
from addi_desktop.gui.context import GuiContext
from addi_desktop.gui.window import Window, import_pages
from addi_desktop.llm.events import ToolCall
from addi_desktop.tools.builtin.changes import FileChange, Snapshot
from addi_desktop.tools.types import ToolContext
from tests.benchmarks.support import measure, on_qts_loop, scratch
from tests.support.client import add_provider
from tests.support.upstream import Answer, chunk, ending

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


def fill(service):
    """498 chats of 20 turns, each with a call and its result; one of 300 messages; one with the longest diff."""
    chats, call = service.agent.chats, ToolCall("c", "read_file", '{"path": "cart.py"}')
    prompt, reply = ChatEntry(role="user", text="How is it worked out?"), ChatEntry(role="assistant", text=REPLY)
    calling = ChatEntry(role="assistant", calls=[call]), ChatEntry(role="tool", call_id="c", text=CODE * 40)
    for entry in (prompt, *calling, reply) * 20:
        chats.append(usual := Header(id="usual", model="m", title="Usual"), entry)
    folder = service.paths.state / "chats"
    for number in range(497):
        chats.save(Header(id=f"{number}", model="m", title=f"Chat {number}", updated=time.time() - number * 20_000))
        shutil.copy(folder / "usual.jsonl", folder / f"{number}.jsonl")
    for entry in (prompt, reply) * 150:
        chats.append(long := Header(id="long", model="m", title="Long"), entry)
    change = FileChange.between(Path("a.py"), "a.py", Snapshot(), Snapshot("file", CODE.encode() * 1000), moved=False)
    for entry in (prompt, calling[0], ChatEntry(role="tool", call_id="c", changes=[change]), reply):
        chats.append(wide := Header(id="wide", model="m", title="Diff"), entry)
    return usual, long, wide


async def chat(service, upstream):
    usual, long, wide = fill(service)
    window = Window(context := GuiContext(service))
    window.resize(1024, 640)
    window.open("settings")
    await context.call(asyncio.to_thread(lambda: (service.agent.pipeline(), service.agent.registry())))
    await asyncio.to_thread(import_pages)
    await asyncio.sleep(1)
    await measure("open the page", lambda: window.open("chat"), lambda: window.page.chats.list.lines)
    page, text = window.page, REPLY * 20
    bar, listed, wishes = page.transcript.verticalScrollBar(), page.chats, page.transcript.wishes
    upstream.script(
        Answer([*(p for i in range(0, len(text), 16) for p in (chunk(content=text[i : i + 16]), 0.005)), *ending()])
    )

    async def visit(title, header):
        def is_open():
            return page.transcript.chat.header.id == header.id and bar.maximum()

        await measure(title, lambda: listed.chosen.emit(FoundChat(header)), is_open)

    async def stream(title, act=page.composer.submitted.emit):
        known = len(page.conversation.chat.log)
        await measure(title, act, lambda: len(page.conversation.chat.log) > known and not page.is_dirty)
        assert page.conversation.chat.entries[-1].text == text

    async def find(title, query, count):
        await measure(title, lambda: listed.search.setText(query), lambda: len(listed.list.lines) == count)

    await find("search, no match", "absent", 0)
    await find("search, every chat matches", "cents", 500)
    await find("search, by title", "chat 496", 1)
    await find("end the search", "", 500)
    model = next(each for each in page.findChildren(QPushButton) if each.accessibleName() == "Model")
    await measure("open the model picker", model.click, lambda: page.findChild(ModelPicker).list.lines)
    picker = page.findChild(ModelPicker)
    box = picker.findChild(QLineEdit)
    await measure("filter it", lambda: box.setText("model-1999"), lambda: len(picker.list.lines) == 1)
    picker.close()
    await visit("open the first chat", usual)
    await visit("open a diff of 2,000 lines", wide)
    await visit("open 300 messages", long)
    page.composer.setPlainText("Again")
    await stream(f"stream {len(text):,} characters")
    await stream("regenerate them", lambda: wishes.regenerate.emit(300))
    await measure("show the other version", lambda: wishes.version.emit(300), lambda: True)
    for title, by, done in (
        ("scroll to the top", -60, lambda: not (page.transcript._first or bar.value())),
        ("scroll back down", 60, lambda: bar.value() == bar.maximum()),
    ):
        await measure(title, lambda: None, done, lambda by=by: bar.setValue(bar.value() + by))
    page.composer.setPlainText("Again")
    await stream("stream with every message built")
    await visit("leave that chat", usual)
    context.close()


def main():
    with scratch() as (service, upstream, folder):
        add_provider(service.home, upstream.url, "m", *(f"model-{number}" for number in range(1, 2000)))
        parts = sys.argv[1:] or ["files", "page"]
        if "files" in parts:
            asyncio.run(search(service, folder / "tree"))
        if "page" in parts:
            on_qts_loop(chat(service, upstream))


if __name__ == "__main__":
    main()
