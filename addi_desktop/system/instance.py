"""One serving process for each home folder."""

import json
import os
from collections.abc import Sequence
from contextlib import suppress
from typing import Literal, NamedTuple

from filelock import FileLock, Timeout

from addi_desktop.errors import AddiError, file_errors
from addi_desktop.i18n import Phrase
from addi_desktop.system.files import patiently, read_optional, write_atomic
from addi_desktop.system.paths import Paths

Topic = Literal["window", "stats"]
#: How long another process waits for this one to open its port.
START_SECONDS = 30


class Running(NamedTuple):
    pid: int = 0
    window: bool = False
    #: The names of its environment variables that have a value.
    variables: Sequence[str] = ()

    def has_variable(self, name: str) -> bool:
        return (name.upper() if os.name == "nt" else name) in self.variables


class Instance:
    """The system drops the lock with its process, so a crash leaves nothing stale."""

    def __init__(self, paths: Paths) -> None:
        self._lock = FileLock(paths.state / "instance.lock", thread_local=False)
        self._starting = FileLock(paths.state / "starting.lock", thread_local=False)
        self._description = paths.state / "instance.json"
        self._folder = paths.state

    def acquire(self, window: bool) -> None:
        with file_errors(self._folder):
            try:
                self._lock.acquire(timeout=0.3)  # Long enough to outlast another process's `running`.
            except Timeout:
                pid = (self.running() or Running()).pid
                phrase = Phrase("Addi is already running (process {pid}). Stop it first.", pid=pid)
                raise AddiError("already_running", phrase) from None
            self._starting.acquire()
        variables = [name for name, value in os.environ.items() if value.strip()]
        with suppress(AddiError):  # A full disk must not keep Addi from serving.
            write_atomic(self._description, json.dumps([os.getpid(), window, variables]).encode())

    def started(self) -> None:
        """The port is open, or will not be."""
        self._starting.release()

    def wait_until_started(self) -> None:
        with suppress(Timeout), FileLock(self._starting.lock_file, timeout=START_SECONDS):
            pass

    def release(self) -> None:
        self.started()
        self._lock.release()

    def running(self) -> Running | None:
        with file_errors(self._folder), suppress(Timeout), FileLock(self._lock.lock_file, timeout=0.05):
            return None
        return Running(*json.loads(read_optional(self._description) or "[]"))

    def knock(self, about: Topic) -> None:
        """Tells the running instance, which watches the folder, to show its window or to read the statistics again."""
        with suppress(OSError):
            (self._folder / f"knock-{about}").touch()

    def was_knocked(self, about: Topic) -> bool:
        with suppress(OSError):
            patiently((self._folder / f"knock-{about}").unlink)
            return True
        return False
