"""The editor windows that are linked to this process, and putting a question to them."""

import asyncio
import itertools
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from addi_desktop.tools.builtin.editor import EditorRequest

#: With the way there and back, a window that does not answer costs under two seconds.
ANSWER_SECONDS = 1.8
_FOLDERS = {"id": 0, "question": {"about": "folders"}}


class LinkedWindow:
    """`outbox` has what is to be sent to it."""

    def __init__(self) -> None:
        self.outbox = asyncio.Queue[dict[str, Any]]()
        self.folders: list[Path] = []
        self._numbers = itertools.count(1)
        self._waiting: dict[int, asyncio.Future[Any]] = {}
        self._is_silent = False
        #: What it last said of these still counts while it is silent.
        self._last: dict[str, Any] = {"unsaved": [], "focused": 0}
        self.outbox.put_nowait(_FOLDERS)

    def nearness(self, root: Path) -> int:
        """How deep the innermost of its folders that holds `root` is. 0 if none does."""
        return max((len(folder.parts) for folder in self.folders if root.is_relative_to(folder)), default=0)

    async def ask(self, question: dict[str, str]) -> Any:
        """Once it has let a question pass, it is not waited for until it is heard from again."""
        if not self._is_silent:
            self._waiting[number := next(self._numbers)] = answer = asyncio.get_running_loop().create_future()
            self.outbox.put_nowait({"id": number, "question": question})
            try:
                return await asyncio.wait_for(answer, ANSWER_SECONDS)
            except TimeoutError:
                self._is_silent = True
                self.outbox.put_nowait(_FOLDERS)  # It may be stuck on that one question alone.
            finally:
                del self._waiting[number]
        return self._last | {"isSilent": True, "folders": list(map(str, self.folders))}

    async def hear(self, number: int, answer: dict[str, Any] | None) -> None:
        self._is_silent = False
        self._last |= {name: answer[name] for name in self._last if answer and name in answer}
        if (waiting := self._waiting.get(number)) and not waiting.done():
            waiting.set_result(answer)
        elif answer and number == 0:
            self.folders = await asyncio.to_thread(lambda: [Path(os.path.realpath(f)) for f in answer["folders"]])

    def leave(self) -> None:
        for waiting in self._waiting.values():
            if not waiting.done():
                waiting.set_result(None)


class LinkedWindows:
    """Used on the service's loop; any thread may read `all`.

    `open_listeners` are called there when the user opens Addi from a window, with what they ask about, if anything.
    """

    def __init__(self, changed: Callable[[], None]) -> None:
        self.all: tuple[LinkedWindow, ...] = ()
        self.open_listeners: list[Callable[[EditorRequest | None], None]] = []
        self.changed = changed

    @contextmanager
    def joined(self) -> Iterator[LinkedWindow]:
        self.all += (window := LinkedWindow(),)
        try:
            yield window
        finally:
            self.all = tuple(other for other in self.all if other is not window)
            window.leave()
            self.changed()

    async def ask(self, question: dict[str, str], root: Path | None) -> list[Any]:
        """The answers of those that have this folder open, or else the nearest above it; without a folder, of all."""
        nearness = {window: window.nearness(root) if root else 1 for window in self.all}
        asked = (window for window, near in nearness.items() if near and near == max(nearness.values()))
        return [answer for answer in await asyncio.gather(*(window.ask(question) for window in asked)) if answer]
