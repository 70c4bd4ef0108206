"""What every page shares: the service, news of its changes, and a way to do slow work."""

import asyncio
import logging
import sys
from collections.abc import Callable, Coroutine, Iterable
from typing import Any, NamedTuple, TypeVar

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QWidget

from addi_desktop.config.types import Provider
from addi_desktop.errors import AddiError, unexpected
from addi_desktop.gui.dialogs import ask, ask_secret
from addi_desktop.i18n import tr
from addi_desktop.masking import scrub
from addi_desktop.service import Service
from addi_desktop.system.garbage import OneThreadCollector

log = logging.getLogger(__name__)
T = TypeVar("T")
#: Each time that Qt calls into Python while another thread computes, the window waits this long for the GIL. One
#: repaint does so dozens of times, and Python's own figure is 5 ms.
SWITCH_SECONDS = 0.0002


class GuiContext(QObject):
    """Signals: `changed` (a burst of changes gives one), `failed` (a message to show), `opened` (a page's name),
    `revealed` (a page's name and a key for its `reveal`), `called` (a page's name and why it needs the user),
    `summoned` (the user wants the window), `ended` (the app is to quit).
    """

    changed = Signal()
    failed = Signal(str)
    opened = Signal(str)
    revealed = Signal(str, object)
    called = Signal(str, str)
    summoned = Signal()
    ended = Signal()
    _poked = Signal()

    def __init__(self, service: Service) -> None:
        super().__init__()
        sys.setswitchinterval(SWITCH_SECONDS)
        self.service, self.home = service, service.home
        #: Known shortly after the start: looking for a keyring is slow.
        self.has_keyring = True
        #: By the name of a page, why it needs the user.
        self.attention: dict[str, str] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._timer = QTimer(self, singleShot=True, interval=15)
        self._timer.timeout.connect(self.changed)
        self._poked.connect(self._schedule, Qt.ConnectionType.QueuedConnection)
        self._garbage = OneThreadCollector()
        self._collector = QTimer(self, singleShot=True)
        self._collector.timeout.connect(self._collect)
        self._collector.start(1000)
        service.listeners.append(self.poke)
        service.health.billing_listeners.append(self._ran_out)
        service.windows.open_listeners.append(self._open_for_editor)
        self.spawn(self, self._look_for_keyring())

    def poke(self) -> None:
        """Has `changed` emitted soon. Any thread may call it."""
        self._poked.emit()

    def set_attention(self, page: str, why: str) -> None:
        """Marks the page in the sidebar and the tray until `why` is empty, and notifies a user who is elsewhere."""
        if why != self.attention.get(page, ""):
            if why:
                self.attention[page] = why
                self.called.emit(page, why)
            else:
                del self.attention[page]
            self.poke()

    def spawn(self, owner: QObject, work: Coroutine[Any, Any, object]) -> asyncio.Task[None]:
        """Runs a coroutine on the window's thread for as long as `owner` exists, and shows its failure."""

        async def guarded() -> None:
            try:
                await work
            except Exception as error:
                self.report(error)

        def ended(_task: object) -> None:
            self._tasks.discard(task)
            work.close()
            QObject.disconnect(link)

        task = asyncio.ensure_future(guarded())
        link = owner.destroyed.connect(lambda: task.cancel())
        self._tasks.add(task)
        task.add_done_callback(ended)
        return task

    async def call(self, work: Coroutine[Any, Any, T]) -> T:
        """Runs a coroutine on the service's loop. Cancelling this cancels that."""
        return await asyncio.wrap_future(self.service.submit(work))

    async def with_keys(self, parent: QWidget, work: Callable[[], T]) -> T:
        """Runs blocking work that may need secrets, asking for the key file's passphrase if it turns out to."""
        try:
            return await asyncio.to_thread(work)
        except AddiError as error:
            if error.code not in ("no_keyring", "key_file_locked") or not await self.open_key_file(parent):
                raise
        return await asyncio.to_thread(work)

    async def open_key_file(self, parent: QWidget) -> bool:
        key_file = self.home.vault.key_file
        is_new = not key_file.path.exists()
        text = tr("Enter the passphrase of Addi's key file.")
        if is_new:
            text = tr(
                "This system has no usable keyring, so Addi can keep keys in a file encrypted with a passphrase. "
                "You enter it at each start. A provider can also read its key from an environment variable instead."
            )
        while passphrase := await ask_secret(parent, tr("Key file"), text, tr("Passphrase"), new=is_new):
            try:
                await asyncio.to_thread(key_file.unlock, passphrase)
            except AddiError as error:
                text = str(error)
            else:
                self.poke()
                return True
        return False

    def report(self, error: BaseException) -> None:
        if not isinstance(error, AddiError):
            log.error("Unexpected failure", exc_info=error)
            error = unexpected(error)
        self.failed.emit(scrub(str(error)))

    def close(self) -> None:
        self.blockSignals(True)  # News that is still on its way would start work that the loop never runs.
        self.service.keyring_calls.stop_waiting()  # The window's loop waits for its threads when it closes.
        self.service.listeners.remove(self.poke)
        self.service.health.billing_listeners.remove(self._ran_out)
        self.service.windows.open_listeners.remove(self._open_for_editor)
        self._timer.stop()
        self._collector.stop()
        for task in self._tasks:
            task.cancel()

    def _open_for_editor(self, request: object) -> None:
        self.revealed.emit("chat", request) if request else self.summoned.emit()

    def _ran_out(self, provider: Provider) -> None:
        """Only the window shows a balance, so without one nothing is asked."""
        self.service.submit(self.service.balances.ran_out(provider))

    def _schedule(self) -> None:
        if not self._timer.isActive():
            self._timer.start()
        if self._collector.remainingTime() > 1000:
            self._collector.start(1000)

    def _collect(self) -> None:
        """Each second while there is garbage, and rarely once the app is idle."""
        self._collector.start(round(self._garbage.collect() * 1000))

    async def _look_for_keyring(self) -> None:
        self.has_keyring = await asyncio.to_thread(self.home.vault.keyring.exists)
        self.poke()


class Offer(NamedTuple):
    """A row of Ctrl+P. Choosing it opens the page that offered it and passes `key` to its `reveal`."""

    title: str
    key: object
    #: Shown beside the title, and searched too.
    detail: str = ""
    #: An item's icon. A command has none.
    icon: str = ""
    #: A command's shortcut, such as Ctrl+N.
    keys: str = ""


class Page(QWidget):
    """A page of the window. It is built when first shown, and built anew after a change of language."""

    def __init__(self, context: GuiContext) -> None:
        super().__init__()
        self.context, self.service, self.home = context, context.service, context.home

    @property
    def is_dirty(self) -> bool:
        """Whether it holds unsaved text or running work. Such a page is not rebuilt, and quitting asks first."""
        return False

    async def may_quit(self) -> bool:
        """Asked of a dirty page. One that can save its work offers to."""
        return bool(await ask(self, tr("This page has unsaved or unfinished work."), tr("Quit anyway"), risky=True))

    def refresh(self) -> None:
        """Called when the page is shown, and after each change in the service while it is."""

    @staticmethod
    def offers(context: GuiContext) -> Iterable[Offer]:
        """Its items and commands. Called on another thread each time Ctrl+P opens, without building the page."""
        return ()

    def reveal(self, key: object) -> None:
        """Shows the item or runs the command. The page has just been shown, perhaps for the first time."""

    def spawn(self, work: Coroutine[Any, Any, object]) -> asyncio.Task[None]:
        return self.context.spawn(self, work)
