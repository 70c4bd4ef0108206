"""Waiting for the system keyring, whose calls can block for as long as its unlock dialog goes unanswered."""

import asyncio
import logging
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

from addi_desktop.errors import AddiError
from addi_desktop.i18n import Phrase

log = logging.getLogger(__name__)
T = TypeVar("T")

#: A call counts as blocked after this long.
BLOCKED_SECONDS = 3.0
#: How long a client's request waits, and how long anything that the user has asked for, who has a password to type.
REQUEST_SECONDS, TYPING_SECONDS = 10.0, 120.0
NO_ANSWER = Phrase(
    "The system keyring is not answering. Unlock it: its dialog may be behind another window. Saved keys are intact."
)


class KeyringCalls:
    """Makes one call at a time, on a thread that the process does not wait for when it ends.

    A call cannot be taken back, so none starts until the one before has returned, even if that was given up on.
    `listeners` are called, from any thread, when `is_blocked` changes.
    """

    def __init__(self) -> None:
        self.is_blocked = False
        self.listeners: list[Callable[[], None]] = []
        #: Whether `for_request` answers clients, rather than a user who has typed a command.
        self.is_serving = False
        self._changed = threading.Condition()
        self._current: Future[Any] | None = None
        self._is_quitting = False
        self._requests = ThreadPoolExecutor(1, "keys for requests")

    def run(self, call: Callable[[], T], writes: bool = False) -> T:
        """A write that has begun is waited for until Addi quits, or it could land on top of another process's."""
        outcome = Future[T]()
        with self._changed:
            self._wait(lambda: self._current is None, TYPING_SECONDS)
            self._current = outcome
            threading.Thread(target=self._make, args=(call, outcome), name="keyring", daemon=True).start()
            self._wait(outcome.done, None if writes else TYPING_SECONDS)
        return outcome.result()

    async def for_request(self, work: Callable[[], T]) -> T:
        """Runs work that reads the keyring. However many wait here, they hold no thread that others need."""
        try:
            async with asyncio.timeout(REQUEST_SECONDS if self.is_serving else None):
                return await asyncio.wrap_future(self._requests.submit(work))
        except TimeoutError:
            raise AddiError("keyring_locked", NO_ANSWER) from None

    def stop_waiting(self) -> None:
        """For quitting: from now on, a blocked call fails all who wait for it. A keyring that answers still works."""
        with self._changed:
            self._is_quitting = True
            self._changed.notify_all()

    def _wait(self, is_over: Callable[[], bool], seconds: float | None) -> None:
        try:
            self._changed.wait_for(lambda: is_over() or (self._is_quitting and self.is_blocked), seconds)
        except KeyboardInterrupt:
            self.stop_waiting()  # Or cleaning up would wait all over again.
            raise
        if not is_over():
            raise AddiError("keyring_locked", NO_ANSWER)

    def _make(self, call: Callable[[], T], outcome: Future[T]) -> None:
        timer = threading.Timer(BLOCKED_SECONDS, self._mark_blocked, [outcome])
        timer.start()
        try:
            outcome.set_result(call())
        except BaseException as error:
            outcome.set_exception(error)
        timer.cancel()
        with self._changed:
            was_blocked, self.is_blocked, self._current = self.is_blocked, False, None
            self._changed.notify_all()
        if was_blocked:
            self._notify()

    def _mark_blocked(self, outcome: Future[Any]) -> None:
        with self._changed:
            if outcome.done():
                return
            self.is_blocked = True
            self._changed.notify_all()
        log.warning("%s", NO_ANSWER)
        self._notify()

    def _notify(self) -> None:
        for listener in tuple(self.listeners):
            listener()
